//! Settling calls from the occurrences in SCIP indexes.

use std::convert::Infallible;
use std::path::{Path, PathBuf};

use callweave_facts::FileId;
use callweave_index::Graph;
use protobuf::Message;
use rustc_hash::{FxHashMap, FxHashSet};
use scip::symbol::{is_local_symbol, parse_symbol};
use scip::types::descriptor::Suffix;
use scip::types::{Document, Index, Occurrence, Symbol, SymbolRole};

use super::documents::{base_folder, fit, path_in, place};
use super::write::TOOL;
use crate::Findings;
use crate::doubts::doubts;
use crate::findings::Meaning;
use crate::positions::Encoding;

/// Parsing a symbol takes time by the square of its length, and no real one comes near this.
const MOST_SYMBOL_BYTES: usize = 4_096;

pub struct ScipIndex {
    index: Index,
    /// The file that it was read from.
    origin: PathBuf,
}

/// What some indexes settle. A symbol that one defines may be called in another.
pub struct ScipImport {
    /// For each tool.
    pub findings: Vec<Findings>,
    /// Paths as written that are not those of source files of the project.
    pub unmatched: Vec<String>,
    /// Files whose text is not the one that was indexed.
    pub outdated: Vec<String>,
}

/// A document that is of a file as it is now.
struct Matched<'i> {
    tool: &'i str,
    document: &'i Document,
    file: FileId,
    encoding: Encoding,
}

/// A local symbol means something only in its own file.
type Name<'i> = (&'i str, Option<FileId>);

struct Definitions<'i, 'g> {
    meanings: FxHashMap<Name<'i>, Vec<Meaning<'g>>>,
    /// Those that the indexes are of. What they have and do not define is not known to be outside.
    own_packages: FxHashSet<String>,
}

impl ScipIndex {
    pub fn parse(bytes: &[u8], origin: &Path) -> Result<Self, String> {
        let index = Index::parse_from_bytes(bytes)
            .map_err(|cause| format!("it is not a SCIP index ({cause})"))?;
        if index.documents.is_empty() {
            return Err("it is not a SCIP index, or has no documents".to_owned());
        }
        if index.metadata.tool_info.name == TOOL {
            return Err("Callweave wrote it, so its guesses would pass for proof".to_owned());
        }
        let origin = origin.canonicalize().unwrap_or_default();
        Ok(Self { index, origin })
    }
}

impl ScipImport {
    pub fn of(graph: &Graph, root: &Path, indexes: &[ScipIndex]) -> Self {
        let mut import = Self {
            findings: Vec::new(),
            unmatched: Vec::new(),
            outdated: Vec::new(),
        };
        let matched: Vec<Matched<'_>> = indexes
            .iter()
            .flat_map(|it| import.documents(graph, root, it))
            .collect();
        let definitions = Definitions::of(graph, indexes, &matched);
        let mut seen = FxHashSet::default();
        for it in matched.iter().filter(|it| seen.insert(it.file)) {
            let known = import
                .findings
                .iter()
                .position(|known| known.tool == it.tool);
            let place = known.unwrap_or_else(|| {
                import.findings.push(Findings::new(it.tool));
                import.findings.len() - 1
            });
            it.settle(graph, &definitions, &mut import.findings[place]);
        }
        import
    }

    fn documents<'i>(
        &mut self,
        graph: &Graph,
        root: &Path,
        ScipIndex { index, origin }: &'i ScipIndex,
    ) -> Vec<Matched<'i>> {
        let folder = base_folder(graph, root, index, origin);
        let tool = Some(&*index.metadata.tool_info.name)
            .filter(|it| !it.is_empty())
            .unwrap_or("scip");
        let mut matched = Vec::new();
        for document in &index.documents {
            let file = path_in(&folder, document).and_then(|it| graph.files().find(&it));
            let Some(file) = file.filter(|&it| graph.files()[it].language.is_some()) else {
                self.unmatched.push(document.relative_path.clone());
                continue;
            };
            match fit(document, graph, file) {
                Some(encoding) => matched.push(Matched {
                    tool,
                    document,
                    file,
                    encoding,
                }),
                None => self.outdated.push(graph.files()[file].path.clone()),
            }
        }
        matched
    }
}

fn parsed(symbol: &str) -> Option<Symbol> {
    (symbol.len() <= MOST_SYMBOL_BYTES).then(|| parse_symbol(symbol).ok())?
}

fn defines(occurrence: &Occurrence) -> bool {
    occurrence.symbol_roles & SymbolRole::Definition as i32 != 0
}

impl<'i> Matched<'i> {
    fn name(&self, occurrence: &'i Occurrence) -> Name<'i> {
        (
            &occurrence.symbol,
            is_local_symbol(&occurrence.symbol).then_some(self.file),
        )
    }

    fn settle<'g>(
        &self,
        graph: &'g Graph,
        definitions: &Definitions<'i, 'g>,
        findings: &mut Findings,
    ) {
        let Some(text) = graph.text(self.file) else {
            return;
        };
        let mut uses: FxHashMap<_, Vec<&Occurrence>> = FxHashMap::default();
        for occurrence in self
            .document
            .occurrences
            .iter()
            .filter(|it| !defines(it) && !it.symbol.is_empty())
        {
            uses.entry(place(occurrence)).or_default().push(occurrence);
        }
        let Ok(()) = findings.add_file(
            graph,
            self.file,
            &doubts(graph, self.file),
            |doubt, byte| {
                let column = |byte| self.encoding.column(text.line(doubt.line), byte);
                let found = uses.get(&Some((
                    doubt.line,
                    column(byte)..column(byte + doubt.name.len()),
                )));
                let meanings = found
                    .into_iter()
                    .flatten()
                    .flat_map(|it| definitions.meanings(self.name(it), doubt.name));
                Ok::<_, Infallible>(meanings.collect())
            },
        );
    }
}

impl<'i, 'g> Definitions<'i, 'g> {
    fn of(graph: &'g Graph, indexes: &[ScipIndex], matched: &[Matched<'i>]) -> Self {
        let mut meanings: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for it in matched {
            for occurrence in it.document.occurrences.iter().filter(|it| defines(it)) {
                let meaning = place(occurrence).map_or(Meaning::Unknown, |(line, columns)| {
                    Meaning::at(graph, it.file, line, columns.start, it.encoding)
                });
                meanings
                    .entry(it.name(occurrence))
                    .or_default()
                    .push(meaning);
            }
        }
        let documents = indexes.iter().flat_map(|it| &it.index.documents);
        let first_defined = documents.filter_map(|it| {
            it.occurrences
                .iter()
                .find(|it| defines(it) && !is_local_symbol(&it.symbol))
        });
        let own_packages = first_defined
            .filter_map(|it| Some(parsed(&it.symbol)?.package.name.clone()))
            .collect();
        Self {
            meanings,
            own_packages,
        }
    }

    /// An edit that moves no column passes for the indexed text, so the symbol must also be spelled like the call.
    fn meanings(&self, name: Name<'i>, spelled: &str) -> Vec<Meaning<'g>> {
        let symbol = parsed(name.0).unwrap_or_default();
        // A constructor's name follows its class's.
        let is_spelled = name.1.is_some()
            || symbol
                .descriptors
                .iter()
                .rev()
                .take(2)
                .any(|it| it.name == spelled);
        match self.meanings.get(&name) {
            Some(meanings) if is_spelled => meanings.clone(),
            None if is_spelled
                && name.1.is_none()
                && !self.own_packages.contains(&symbol.package.name) =>
            {
                let module = symbol.descriptors.iter().rfind(|it| {
                    matches!(
                        it.suffix.enum_value(),
                        Ok(Suffix::Namespace | Suffix::Package)
                    )
                });
                let file = module.map_or(String::new(), |it| it.name.clone());
                let package = match &*symbol.package.name {
                    // The language's own library, which the compiler carries.
                    "typescript" if file.starts_with("lib.") => "",
                    name => name.trim_start_matches("@types/"),
                };
                vec![Meaning::Outside {
                    package: package.to_owned(),
                    file,
                }]
            }
            _ => vec![Meaning::Unknown],
        }
    }
}
