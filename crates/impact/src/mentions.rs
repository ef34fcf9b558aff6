//! The places that name a symbol only in text: mocks, strings, comments and docs.

use callweave_facts::{FileId, FileRole, Term, file_name, folder_of};
use callweave_index::words::Word;
use callweave_index::{Symbol, on_workers};
use rayon::prelude::*;
use serde::Serialize;

/// What a line that replaces a name for a test has in it.
const MOCKING: [&str; 7] = ["patch", "setattr", "mock", "Mock", "spyOn", "stub", "spy("];
/// How far above a string the call that it belongs to may start.
const CALL_LINES: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MentionKind {
    Mock,
    String,
    Comment,
    Doc,
}

pub struct TextMention {
    pub file: FileId,
    pub line: u32,
    pub kind: MentionKind,
    /// Whether the name of its type or its module stands beside it.
    pub is_qualified: bool,
}

/// By path and line. A name that others share counts only beside that of its type or its module, and a
/// plain word only where it is written as code.
pub fn mentions_of(symbol: Symbol<'_>) -> Vec<TextMention> {
    let word = Word::of(symbol.name().trim_matches('_'));
    let files = symbol.graph.files_with(word).into_iter();
    mentions_in(symbol, &Vec::from_iter(files.map(|it| it.0)))
}

/// The same, in some files only.
pub fn mentions_in(symbol: Symbol<'_>, files: &[FileId]) -> Vec<TextMention> {
    let (graph, name) = (symbol.graph, symbol.name());
    let relatives = [symbol.overridden(), symbol.overrides(), vec![symbol]].concat();
    let rivals: Vec<Symbol<'_>> = graph
        .symbols_named(name)
        .filter(|it| it.stands_alone() && !relatives.contains(it))
        .collect();
    let (is_shared, uses) = (
        !rivals.is_empty() || !symbol.stands_alone(),
        symbol.use_count(),
    );
    // In docs, a call of a shared name is of the one that is used most.
    let is_best_known = rivals.iter().all(|it| it.use_count() < uses);
    let qualifier = symbol
        .holder()
        .map_or_else(|| module_name(symbol.path()), Symbol::name);
    let is_plain_word = !name
        .chars()
        .skip(1)
        .any(|it| it == '_' || it.is_uppercase());
    let in_file = |&file: &FileId| {
        let Some(text) = graph.text(file) else {
            return Vec::new();
        };
        let mut found: Vec<TextMention> = Vec::new();
        for at in whole_words(text.as_str(), name) {
            let line = text.line_of(at as u32);
            let (before, after) = (&text.as_str()[..at], &text.as_str()[at + name.len()..]);
            let near = || (line.saturating_sub(CALL_LINES)..=line).map(|it| text.line(it));
            let is_quoted = before.ends_with(['"', '\'']) && after.starts_with(['"', '\'']);
            let is_qualified = whole_words(text.line(line), qualifier).next().is_some()
                || is_quoted && near().any(|it| whole_words(it, qualifier).next().is_some());
            let is_code = before.ends_with(['.', '`', ':']) || after.starts_with(['(', '`']);
            let is_shown = is_best_known
                && graph.files()[file].role == FileRole::Document
                && before.ends_with('.')
                && after.starts_with('(');
            if (is_shared && !is_qualified && !is_shown)
                || (is_plain_word && !is_code && !is_quoted)
            {
                continue;
            }
            let kind = match graph.facts(file) {
                None if graph.files()[file].role == FileRole::Document => MentionKind::Doc,
                None => MentionKind::String,
                Some(facts) => {
                    let is_named = facts
                        .references
                        .iter()
                        .any(|it| it.line == line && &facts[it.name] == name)
                        || facts
                            .symbols()
                            .any(|(_, it)| it.line == line && &facts[it.name] == name);
                    let covers = |it: callweave_facts::Span| it.range().contains(&at);
                    let is_string = !facts.definitions.iter().any(|it| covers(it.doc))
                        && (is_quoted
                            || facts
                                .terms
                                .iter()
                                .any(|it| matches!(it, Term::Text(span) if covers(*span))));
                    if is_string && near().any(|it| MOCKING.iter().any(|word| it.contains(word))) {
                        MentionKind::Mock
                    } else if is_named || is_string && is_plain_word && !is_qualified {
                        continue;
                    } else if is_string {
                        MentionKind::String
                    } else if facts.definitions.iter().any(|it| covers(it.doc))
                        || is_comment(text.line(line), name)
                    {
                        MentionKind::Comment
                    } else {
                        continue;
                    }
                }
            };
            if found.last().is_none_or(|it| it.line != line) {
                found.push(TextMention {
                    file,
                    line,
                    kind,
                    is_qualified,
                });
            }
        }
        found
    };
    on_workers(|| files.par_iter().flat_map_iter(in_file).collect())
}

fn is_comment(line: &str, name: &str) -> bool {
    let before = line.split(name).next().unwrap_or_default();
    before.contains("//")
        || before.contains("# ")
        || before.contains("/*")
        || before.trim_start().starts_with("* ")
}

fn module_name(path: &str) -> &str {
    match file_name(path).split('.').next().unwrap_or_default() {
        "__init__" | "index" | "mod" => file_name(folder_of(path)),
        stem => stem,
    }
}

/// The offsets at which `word` stands, not as part of a longer one.
pub fn whole_words<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = usize> + 't {
    let is_part = |it: char| it.is_alphanumeric() || it == '_';
    let starts = text
        .match_indices(word)
        .map(|it| it.0)
        .filter(move |_| !word.is_empty());
    starts.filter(move |&at| {
        !text[..at].ends_with(is_part) && !text[at + word.len()..].starts_with(is_part)
    })
}
