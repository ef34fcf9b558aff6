use std::cmp::Reverse;
use std::collections::BTreeSet;

use callweave_documents::Library;
use callweave_facts::{
    DefinitionFlags, DefinitionKind, FileId, FileRole, Language, SyntaxFault, Visibility,
};
use callweave_index::{Symbol, on_workers};
use callweave_languages::{Part, outline_of};
use callweave_resolve::{EdgeKind, Target};
use serde::Serialize;

use super::{REACH, around};
use crate::answer::{Card, Excerpt, Page, count};
use crate::documents::FileRelations;
use crate::operations::refs::imports_of;

const DEPENDENCIES_DIVISOR: usize = 5;
/// Data or markup up to this length says more in itself than in outline.
const MOST_LINES_WITHOUT_OUTLINE: usize = 60;

#[derive(Serialize)]
pub(super) struct FileView {
    file: String,
    language: Option<Language>,
    role: FileRole,
    lines: u32,
    summary: String,
    syntax_error: Option<SyntaxFault>,
    outline: Vec<Entry>,
    /// The outline of data or markup.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    parts: Vec<Part>,
    /// Given when there is no outline, or when a line outside any symbol was asked for.
    source: Option<Excerpt>,
    imports: BTreeSet<String>,
    packages: BTreeSet<String>,
    imported_by: Vec<String>,
    #[serde(flatten)]
    documents: FileRelations,
}

#[derive(Serialize)]
struct Entry {
    #[serde(flatten)]
    card: Card,
    /// How many symbols stand around it.
    depth: usize,
}

impl FileView {
    pub fn of(library: &Library<'_>, id: FileId, line: Option<u32>) -> Self {
        let (graph, documents) = (
            library.graph,
            FileRelations::of(library, id, line.is_none()),
        );
        let (files, file) = (graph.files(), &graph.files()[id]);
        let mut outline: Vec<Entry> = graph
            .symbols(id)
            .filter(|&it| is_outlined(it))
            .map(|symbol| Entry {
                card: Card::of(symbol),
                depth: symbol.outwards().count() - 1,
            })
            .collect();
        outline.sort_by_key(|it| it.card.line);
        let range = match line {
            Some(line) => Some(line.saturating_sub(REACH).max(1)..=file.lines.min(line + REACH)),
            None => outline.is_empty().then_some(1..=file.lines),
        };
        let text = graph
            .text(id)
            .filter(|_| line.is_none() && outline.is_empty());
        let parts = text
            .map(|it| on_workers(|| outline_of(&file.path, it.as_str())))
            .unwrap_or_default();
        let telling = line.into_iter().flat_map(around);

        let (mut imports, mut packages) = (BTreeSet::new(), BTreeSet::new());
        let links = graph.links(id);
        for link in
            links.filter(|it| matches!(it.edge.kind, EdgeKind::Import | EdgeKind::TypeImport))
        {
            let imported = match link.edge.target {
                Target::Symbol(symbol) => Some(symbol.file),
                Target::File(file) => Some(file),
                _ => None,
            };
            let imported = imported.filter(|&it| it != id).and_then(|it| files.get(it));
            imports.extend(imported.map(|it| it.path.clone()));
            imports.extend(link.folder().map(|it| format!("{it}/")));
            packages.extend(
                link.outside()
                    .map(|it| it.package.clone())
                    .filter(|it| !it.is_empty()),
            );
        }
        let mut importers: Vec<FileId> =
            imports_of(graph, &[id]).iter().map(|it| it.file).collect();
        importers.dedup();
        importers.sort_by_key(|&it| files[it].role);
        Self {
            file: file.path.clone(),
            language: file.language,
            role: file.role,
            lines: file.lines,
            summary: graph.facts(id).map_or("", |it| &it[it.summary]).to_owned(),
            syntax_error: file.fault.clone().or_else(|| documents.fault.clone()),
            outline,
            parts,
            source: range.and_then(|range| {
                Some(Excerpt::new(graph.text(id)?, range, telling).redacted(library.document(id)))
            }),
            imports,
            packages,
            imported_by: importers
                .into_iter()
                .map(|it| files[it].path.clone())
                .collect(),
            documents,
        }
    }

    pub fn write(&self, page: &mut Page) {
        let lines = count(self.lines as usize, "line");
        page.line(format_args!("{}  {lines}  {}", self.file, self.summary));
        if let Some(SyntaxFault { line, message }) = &self.syntax_error {
            page.line(format_args!(
                "syntax error at line {line}, so symbols may be missing: {message}"
            ));
        }
        let is_short = self.lines as usize <= MOST_LINES_WITHOUT_OUTLINE;
        let is_outlined = self.documents.write_outline(page, is_short);
        match &self.source {
            _ if is_outlined && self.parts.is_empty() => {}
            Some(source) if source.len() > MOST_LINES_WITHOUT_OUTLINE && !self.parts.is_empty() => {
                self.write_parts(page)
            }
            Some(source) => {
                let lines = page.allow(source.len(), 1);
                source.write(page, lines);
            }
            None => self.write_outline(page),
        }
        page.gap();
        page.row(
            "imports",
            &Vec::from_iter(&self.imports),
            DEPENDENCIES_DIVISOR,
        );
        page.row(
            "packages",
            &Vec::from_iter(&self.packages),
            DEPENDENCIES_DIVISOR,
        );
        page.row("imported by", &self.imported_by, 2 * DEPENDENCIES_DIVISOR);
        self.documents.write(page);
    }

    /// Inner parts give way first.
    fn write_parts(&self, page: &mut Page) {
        let mut kept: Vec<&Part> = self.parts.iter().collect();
        kept.sort_by_key(|it| it.depth);
        kept.truncate(page.allow(kept.len(), 1));
        kept.sort_by_key(|it| (it.line, it.depth));
        for Part {
            title,
            line,
            end_line,
            depth,
        } in &kept
        {
            let lines = if line == end_line {
                line.to_string()
            } else {
                format!("{line}-{end_line}")
            };
            page.line(format_args!("  {}{lines}  {title}", "  ".repeat(*depth)));
        }
        if kept.len() < self.parts.len() {
            page.line(format_args!(
                "  +{} more parts",
                self.parts.len() - kept.len()
            ));
        }
    }

    /// Variables give way first, then private and inner symbols.
    fn write_outline(&self, page: &mut Page) {
        let mut kept: Vec<&Entry> = self.outline.iter().collect();
        kept.sort_by_key(|it| {
            let is_aside = it.card.role != self.role
                || it.card.kind.is_variable()
                || it.card.kind == DefinitionKind::Variant;
            (
                is_aside,
                it.depth,
                !it.card.kind.is_type(),
                Reverse(it.card.visibility),
            )
        });
        kept.truncate(page.allow(kept.len(), 1));
        kept.sort_by_key(|it| it.card.line);
        for Entry { card, depth } in &kept {
            // The members of an `impl` block have no holder above them to take their owner's name from.
            let is_bare = card.signature.is_empty() || card.name.ends_with(&card.signature);
            let own_name = card.name.rsplit(['.', ':']).next().unwrap_or_default();
            let text = match (is_bare, *depth == 0 && own_name != card.name) {
                (true, _) if !card.signature.is_empty() => card.signature.clone(),
                (true, _) => card.name.clone(),
                (false, true) => format!("{}  {}", card.name, card.brief()),
                (false, false) => card.brief(),
            };
            page.line(format_args!(
                "  {}{}  {text}",
                "  ".repeat(*depth),
                card.lines()
            ));
        }
        if kept.len() < self.outline.len() {
            page.line(format_args!(
                "  +{} more symbols",
                self.outline.len() - kept.len()
            ));
        }
    }
}

fn is_outlined(symbol: Symbol<'_>) -> bool {
    let is_local_variable =
        symbol.has(DefinitionFlags::LOCAL) && symbol.definition().kind.is_variable();
    // A header is made of prototypes.
    let is_prototype = symbol.facts.binds_late
        && (symbol.definition().visibility != Visibility::Private || symbol.parent().is_some());
    !is_local_variable && (is_prototype || !symbol.has(DefinitionFlags::OVERLOAD))
}
