//! Where one file's text spells the names that are sought, and whether the graph explains that.

use std::cell::LazyCell;

use callweave_facts::{
    BindingFlags, DefinitionId, DefinitionKind, FileFacts, FileId, FileRole, Lines, ScopeId, Span,
    Term, file_name,
};
use callweave_index::Graph;
use callweave_index::words::identifiers;
use callweave_languages::usage_of;
use callweave_resolve::{EdgeKind, Evidence, Site, Target};
use rustc_hash::{FxHashMap, FxHashSet};

use super::unit::{Units, export_scopes};
use super::web::Node;

/// Translations, lock files, pictures and logs name code without using it.
const IDLE_ENDINGS: [&str; 10] = [
    ".po",
    ".pot",
    ".lock",
    "-lock.json",
    "-lock.yaml",
    ".sum",
    ".svg",
    ".map",
    ".patch",
    ".diff",
];
const IDLE_NAMES: [&str; 6] = [
    "CHANGE",
    "HISTORY",
    "NEWS",
    "AUTHORS",
    "RECORD",
    "callweave.toml",
];
const QUOTES: [char; 3] = ['"', '\'', '`'];
/// What stands between a piece of a name and the rest of it, in a string.
const BEFORE_A_HOLE: [&str; 13] = [
    "'.", "\".", "\" .", "{", "$", "%s", "%(", "#{", "\" +", "' +", "\"+", "'+", "' .",
];
const AFTER_A_HOLE: [&str; 6] = ["}", "+ \"", "+ '", "+\"", "+'", ". '"];
/// A line is judged by its start. One of data may be megabytes long.
const MOST_LINE_BYTES: usize = 400;

/// The identifier by which a name is searched for: `save!` and `#save` are found as `save`.
pub(super) fn key_of(name: &str) -> Option<&str> {
    identifiers(name).map(|it| it.1).max_by_key(|it| it.len())
}

#[derive(Default)]
pub(super) struct Sought<'g>(
    FxHashMap<&'g str, Meanings<'g>>,
    /// The names in which case does not matter, by their lower case.
    FxHashMap<String, &'g str>,
);

#[derive(Default)]
struct Meanings<'g> {
    is_name: bool,
    /// Each with the whole stem, which ends in the identifier, and whether that is its folder's.
    files: Vec<(&'g str, bool, FileId)>,
}

impl<'g> Sought<'g> {
    pub fn add_name(&mut self, key: &'g str, ignores_case: bool) {
        self.1
            .extend(ignores_case.then(|| (key.to_lowercase(), key)));
        self.0.entry(key).or_default().is_name = true;
    }

    pub fn add_file(&mut self, stem: &'g str, folder: &'g str, file: FileId) {
        for (whole, is_folder) in [(stem, false), (folder, true)] {
            if let Some((at, last)) = identifiers(whole).last() {
                self.0.entry(last).or_default().files.push((
                    &whole[..at + last.len()],
                    is_folder,
                    file,
                ));
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Manner {
    /// By an exact edge.
    Explained,
    Bare,
    Quoted,
    InMacro,
}

pub(super) struct Sighting<'g> {
    pub key: &'g str,
    pub from: Node,
    pub line: u32,
    pub manner: Manner,
}

/// The start or the end of a name that is put together.
pub(super) struct Fragment {
    pub text: String,
    pub is_start: bool,
    /// By a macro, and not at run time.
    pub is_pasted: bool,
    pub from: Node,
    pub line: u32,
}

#[derive(Default)]
pub(super) struct Found<'g> {
    pub names: Vec<Sighting<'g>>,
    /// From where, on which line, and which file.
    pub files: Vec<(Node, u32, FileId)>,
    pub fragments: Vec<Fragment>,
}

pub(super) fn search<'g>(units: &Units<'_>, sought: &Sought<'g>, file: FileId) -> Found<'g> {
    let (graph, mut found) = (units.graph, Found::default());
    let entry = &graph.files()[file];
    let is_idle = entry.language.is_none()
        && (entry.role == FileRole::Document && !entry.path.contains("templates/")
            || IDLE_ENDINGS.iter().any(|it| entry.path.ends_with(it))
            || IDLE_NAMES
                .iter()
                .any(|it| file_name(&entry.path).starts_with(it)));
    if is_idle || sought.0.is_empty() {
        return found;
    }
    let (unit, facts) = (units.get(file), graph.facts(file));
    let read = unit.is_none().then(|| graph.read(file)).flatten();
    let text = unit.map_or(read.as_deref().unwrap_or_default(), |it| it.text.as_str());
    let lines = LazyCell::new(|| Lines::new(text));
    let layout = LazyCell::new(|| facts.map(Layout::of));
    let mut claims = None;
    let (mut seen, mut seen_files) = (FxHashSet::default(), FxHashSet::default());
    for (at, word) in identifiers(text) {
        let (before, after) = (&text[..at], &text[at + word.len()..]);
        let fragment = facts.and_then(|_| fragment_of(before, word, after));
        // Python renames `__x` to `_Class__x`.
        let unmangled = || {
            sought
                .0
                .get_key_value(&word[word.strip_prefix('_')?.find("__")? + 1..])
        };
        let folded = || {
            sought.0.get_key_value(
                *facts
                    .filter(|it| usage_of(it.language).ignores_case)
                    .and_then(|_| sought.1.get(&word.to_lowercase()))?,
            )
        };
        let meant = sought
            .0
            .get_key_value(word)
            .or_else(unmangled)
            .or_else(folded);
        if meant.is_none() && fragment.is_none() {
            continue;
        }
        let line = lines.line_of(at as u32);
        let within = layout.as_ref().and_then(|it| it.definition_at(at));
        let written = lines.text(text, line);
        let written = written[..written.floor_char_boundary(MOST_LINE_BYTES)].trim_start();
        let mut from = unit.map_or(units.outsider(file), |it| it.node_around(within));
        let is_directive = facts.is_some_and(|it| {
            usage_of(it.language)
                .directives
                .iter()
                .any(|it| written.starts_with(it))
        });
        if let (Some(facts), Some(layout), false) = (facts, layout.as_ref(), is_directive) {
            let is_comment = layout.is_in_doc(at)
                || usage_of(facts.language)
                    .comments
                    .iter()
                    .any(|it| written.starts_with(it));
            match is_comment {
                true if written.starts_with(">>>") => from = Node::TESTS,
                // Annotations and types may stand in comments.
                true if !written.contains('@') && !written.contains("type:") => continue,
                _ => {}
            }
        }
        found
            .fragments
            .extend(fragment.map(|(text, is_start, is_pasted)| Fragment {
                text: text.to_owned(),
                is_start,
                is_pasted,
                from,
                line,
            }));
        let Some((&key, meanings)) = meant else {
            continue;
        };
        let claims = claims.get_or_insert_with(|| Claims::of(graph, file, sought));
        for &(stem, is_folder, target) in meanings.files.iter().filter(|it| it.2 != file) {
            let Some(before) = text[..at + word.len()].strip_suffix(stem) else {
                continue;
            };
            if !claims.imports.contains(&line)
                && names_file(before, after, is_folder, facts.is_some())
                && seen_files.insert((from, target))
            {
                found.files.push((from, line, target));
            }
        }
        let is_quoted = before.ends_with(QUOTES) && after.starts_with(QUOTES);
        let is_in_macro = facts
            .zip(within)
            .is_some_and(|(facts, id)| facts[id].kind == DefinitionKind::Macro);
        let manner = match () {
            () if !meanings.is_name => continue,
            () if is_quoted => Manner::Quoted,
            () if take(&mut claims.declarations, (line, key)) => continue,
            () if is_in_macro || is_directive => Manner::InMacro,
            () if take(&mut claims.uses, (line, key)) => Manner::Explained,
            () if within.is_none() && claims.exported.contains(key) => continue,
            () => Manner::Bare,
        };
        if seen.insert((key, from, manner)) {
            found.names.push(Sighting {
                key,
                from,
                line,
                manner,
            });
        }
    }
    found
}

fn take<'g>(counts: &mut FxHashMap<(u32, &'g str), u32>, place: (u32, &'g str)) -> bool {
    counts
        .get_mut(&place)
        .filter(|it| **it > 0)
        .map(|it| *it -= 1)
        .is_some()
}

/// Whether a stem is written as a path or a module's name is. A folder's must go on with something computed.
fn names_file(before: &str, after: &str, is_folder: bool, is_code: bool) -> bool {
    let starts = before.ends_with(['/', '.', '\\']) || before.ends_with(QUOTES);
    if !is_folder {
        let is_whole = !before.ends_with(|it: char| it.is_alphanumeric() || "-_".contains(it))
            && !after.starts_with('-');
        let is_in_string = || {
            after.starts_with(['.', ':', '/', '?'])
                && before
                    .rsplit('\n')
                    .next()
                    .is_some_and(|it| it.contains(QUOTES))
        };
        let is_data =
            !is_code && (starts || after.starts_with(['.', ':']) || before.ends_with("-m "));
        return is_whole
            && (is_data
                || before.ends_with("mod ")
                || starts && (after.starts_with(QUOTES) || is_in_string()));
    }
    let rest = after.strip_prefix(['/', '.']);
    starts
        && (after.starts_with(QUOTES) && is_code
            || rest
                .is_some_and(|it| it.starts_with(['$', '{', '%', '*']) || it.starts_with(QUOTES)))
}

/// The piece, whether it starts the name, and whether a macro pastes it.
fn fragment_of<'t>(before: &str, word: &'t str, after: &str) -> Option<(&'t str, bool, bool)> {
    let (last, next) = (before.as_bytes().last()?, after.as_bytes().first()?);
    if matches!(
        (last, next),
        (b' ' | b'.' | b'(', b'(' | b'.' | b',' | b')')
    ) && !before.ends_with("## ")
    {
        return None;
    }
    if after.starts_with("##") || after.starts_with(" ## ") || before.ends_with("[<") {
        return Some((word, true, true));
    }
    if before.ends_with("##") || before.ends_with(" ## ") || after.starts_with(">]") {
        return Some((word, false, true));
    }
    let is_joint = |it: &str| it.starts_with('_') || it.starts_with(char::is_uppercase);
    if before.ends_with(QUOTES) && BEFORE_A_HOLE.iter().any(|it| after.starts_with(it))
        || before.ends_with(QUOTES)
            && word.ends_with('_')
            && after.starts_with(QUOTES)
            && !word.starts_with("__")
    {
        Some((word, true, false))
    } else if !after.starts_with(QUOTES) {
        None
    } else if *last == b'%' {
        word.strip_prefix('s')
            .filter(|it| is_joint(it))
            .map(|it| (it, false, false))
    } else {
        (is_joint(word) && AFTER_A_HOLE.iter().any(|it| before.ends_with(it)))
            .then_some((word, false, false))
    }
}

/// How many occurrences of each sought name the graph accounts for, by line.
#[derive(Default)]
struct Claims<'g> {
    /// With the uses of local variables.
    declarations: FxHashMap<(u32, &'g str), u32>,
    uses: FxHashMap<(u32, &'g str), u32>,
    /// The names in a list of exports.
    exported: FxHashSet<&'g str>,
    /// The lines of the imports that lead somewhere.
    imports: FxHashSet<u32>,
}

impl<'g> Claims<'g> {
    fn of(graph: &Graph, file: FileId, sought: &Sought<'g>) -> Self {
        let mut claims = Self::default();
        let Some(facts) = graph.facts(file) else {
            return claims;
        };
        let key = |name: &str| {
            let is_plain = name
                .bytes()
                .all(|it| it.is_ascii_alphanumeric() || it == b'_');
            sought
                .0
                .get_key_value(if is_plain { name } else { key_of(name)? })
                .map(|it| *it.0)
        };
        let is_local = |term| match facts[term] {
            Term::Bound { bindings, .. } => facts.bindings_in(bindings).iter().all(|&it| {
                !facts[facts[it].scope].kind.is_outward()
                    && !facts[it].flags.contains(BindingFlags::ALIAS)
            }),
            _ => false,
        };
        let definitions = facts.definitions.iter().map(|it| (it.line, it.name));
        let locals = facts
            .references
            .iter()
            .filter(|it| is_local(it.term))
            .map(|it| (it.line, it.name));
        for (line, name) in definitions.chain(locals) {
            key(&facts[name])
                .into_iter()
                .for_each(|it| *claims.declarations.entry((line, it)).or_default() += 1);
        }
        let mut last = None;
        for edge in &graph.edges(file).edges {
            let Site::Reference(id) = edge.site else {
                continue;
            };
            let reference = &facts[id];
            if matches!(edge.kind, EdgeKind::Import | EdgeKind::TypeImport)
                && edge.evidence != Evidence::Unresolved
            {
                claims.imports.insert(reference.line);
            }
            let is_named_import =
                edge.evidence == Evidence::External && edge.kind == EdgeKind::Import;
            let Some(name) = key(&facts[reference.name]) else {
                continue;
            };
            // An edge to something of another name has gone through an alias, which may be the one sought.
            let is_direct = || match edge.target {
                Target::Symbol(it) => graph
                    .symbol(it)
                    .is_some_and(|it| key(it.name()) == Some(name)),
                _ => true,
            };
            if (edge.evidence == Evidence::Exact && is_direct() || is_named_import)
                && last.replace(id) != Some(id)
            {
                *claims.uses.entry((reference.line, name)).or_default() += 1;
            }
        }
        let scopes = export_scopes(facts)
            .into_iter()
            .filter(|&it| it != ScopeId::ROOT);
        claims.exported.extend(
            scopes
                .flat_map(|it| facts.members(it))
                .filter_map(|&it| key(&facts[facts[it].name])),
        );
        claims
    }
}

/// A file's definitions and doc comments by offset.
struct Layout<'f> {
    facts: &'f FileFacts,
    definitions: Vec<DefinitionId>,
    docs: Vec<Span>,
}

impl<'f> Layout<'f> {
    fn of(facts: &'f FileFacts) -> Self {
        let mut definitions: Vec<DefinitionId> = facts.symbols().map(|it| it.0).collect();
        definitions.sort_by_key(|&it| facts[it].span.start);
        let mut docs: Vec<Span> = facts
            .definitions
            .iter()
            .map(|it| it.doc)
            .filter(|it| !it.is_empty())
            .collect();
        docs.sort_by_key(|it| it.start);
        Self {
            facts,
            definitions,
            docs,
        }
    }

    fn definition_at(&self, at: usize) -> Option<DefinitionId> {
        let facts = self.facts;
        let begun = &self.definitions[..self
            .definitions
            .partition_point(|&it| facts[it].span.start as usize <= at)];
        std::iter::successors(begun.last().copied(), |&it| facts[it].parent)
            .find(|&it| facts[it].span.range().contains(&at))
    }

    fn is_in_doc(&self, at: usize) -> bool {
        let begun = &self.docs[..self.docs.partition_point(|it| it.start as usize <= at)];
        begun.last().is_some_and(|it| it.range().contains(&at))
    }
}
