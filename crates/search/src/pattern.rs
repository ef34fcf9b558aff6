//! Searching by the shape of code, with ast-grep's patterns.

use std::borrow::Cow;

use ast_grep_core::matcher::PatternBuilder;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc, TSLanguage};
use ast_grep_core::{AstGrep, Language, Pattern, PatternError};
use callweave_facts::FileId;
use callweave_index::{Graph, on_workers};
use callweave_languages::{Grammar, grammar_of};
use rayon::prelude::*;

use crate::{BadQuery, Filter, Line};

/// Stands for `$` where a name cannot start with that. Any letter that code does not use would do.
const STAND_IN: char = 'µ';
/// Matching a pattern recurses through it.
const MOST_PATTERN_BYTES: usize = 4_096;

#[derive(Clone)]
struct Syntax(&'static Grammar);

impl Language for Syntax {
    fn expando_char(&self) -> char {
        STAND_IN
    }

    fn pre_process_pattern<'q>(&self, pattern: &'q str) -> Cow<'q, str> {
        let marked = pattern.char_indices().map(|(at, character)| {
            let after = pattern[at..].trim_start_matches('$');
            let is_variable = after.starts_with(|it: char| it.is_ascii_uppercase() || it == '_')
                || pattern[..pattern.len() - after.len()].ends_with("$$$");
            if character == '$' && is_variable {
                STAND_IN
            } else {
                character
            }
        });
        marked.collect::<String>().into()
    }

    fn kind_to_id(&self, kind: &str) -> u16 {
        self.get_ts_language().id_for_node_kind(kind, true)
    }

    fn field_to_id(&self, field: &str) -> Option<u16> {
        self.get_ts_language()
            .field_id_for_name(field)
            .map(Into::into)
    }

    fn build_pattern(&self, builder: &PatternBuilder) -> Result<Pattern, PatternError> {
        builder.build(|source| StrDoc::try_new(source, self.clone()))
    }
}

impl LanguageExt for Syntax {
    fn get_ts_language(&self) -> TSLanguage {
        (self.0.language)()
    }
}

impl Syntax {
    /// `None` if the pattern is not one piece of code in this language.
    fn compile(&self, pattern: &str) -> Option<Pattern> {
        let parses = |code: &str| {
            let tree = AstGrep::try_new(&self.pre_process_pattern(code), self.clone()).ok()?;
            let is_sound = tree.root().dfs().all(|it| !it.is_error());
            is_sound.then_some(tree)
        };
        // Alone, a piece of a body may be taken for a declaration, or not parse at all.
        if let Some((before, after)) = self.0.body {
            let code = [before, pattern, after].concat();
            let start = before.len();
            let place = start..start + self.pre_process_pattern(pattern).len();
            let kind = parses(&code).and_then(|tree| {
                Some(
                    tree.root()
                        .dfs()
                        .filter(|it| it.range() == place && it.is_named())
                        .last()?
                        .kind()
                        .into_owned(),
                )
            });
            if let Some(kind) = kind.filter(|_| {
                pattern.contains(|it: char| it.is_ascii_punctuation() && !"$_".contains(it))
            }) {
                return Pattern::contextual(&code, &kind, self.clone()).ok();
            }
        }
        Pattern::try_new(pattern, self.clone())
            .ok()
            .filter(|it| !it.has_error())
    }
}

/// Whether a pattern is one piece of code in the language of a path.
pub fn is_pattern(path: &str, pattern: &str) -> bool {
    let grammar = grammar_of(path).filter(|_| pattern.len() <= MOST_PATTERN_BYTES);
    on_workers(|| grammar.is_some_and(|it| Syntax(it).compile(pattern).is_some()))
}

/// The first line of each match, by path and line.
pub fn by_pattern<'g>(
    graph: &'g Graph,
    pattern: &str,
    filter: &Filter,
) -> Result<Vec<Line<'g>>, BadQuery> {
    by_pattern_in(graph, graph.files().ids(), pattern, filter)
}

/// The same, among some files.
pub fn by_pattern_in<'g>(
    graph: &'g Graph,
    files: &[FileId],
    pattern: &str,
    filter: &Filter,
) -> Result<Vec<Line<'g>>, BadQuery> {
    if pattern.len() > MOST_PATTERN_BYTES {
        return Err(BadQuery::Pattern(format!(
            "it has more than {MOST_PATTERN_BYTES} bytes"
        )));
    }
    let admitted = files
        .iter()
        .map(|&it| (it, &graph.files()[it]))
        .filter(|(_, file)| filter.admits_file(file));
    let files: Vec<(FileId, &Grammar)> = admitted
        .filter_map(|(id, file)| Some((id, grammar_of(&file.path)?)))
        .collect();
    on_workers(|| {
        let mut compiled: Vec<(&Grammar, Option<Pattern>)> = Vec::new();
        for &(_, grammar) in &files {
            if !compiled.iter().any(|it| std::ptr::eq(it.0, grammar)) {
                compiled.push((grammar, Syntax(grammar).compile(pattern)));
            }
        }
        if !files.is_empty() && compiled.iter().all(|it| it.1.is_none()) {
            return Err(BadQuery::Pattern(
                "it is not one whole expression, statement or declaration in any language searched"
                    .to_owned(),
            ));
        }
        let found = files.par_iter().filter_map(|&(file, grammar)| {
            let pattern = compiled
                .iter()
                .find(|it| std::ptr::eq(it.0, grammar))?
                .1
                .as_ref()?;
            let text = graph
                .read(file)
                .filter(|it| it.contains(&*pattern.fixed_string()))?;
            let tree = AstGrep::try_new(&text, Syntax(grammar)).ok()?;
            let mut rows: Vec<usize> = tree
                .root()
                .find_all(pattern)
                .map(|it| it.start_pos().line())
                .collect();
            rows.dedup();
            let all: Vec<&str> = text.lines().collect();
            let lines = rows.into_iter().filter_map(|row| {
                Line::admitted(graph, file, row as u32 + 1, all.get(row)?, filter)
            });
            Some(lines.collect::<Vec<_>>())
        });
        Ok(found.flatten_iter().collect())
    })
}
