//! Jupyter notebooks.
//!
//! The code cells are joined into one module and walked as Python. Every line and offset is then moved to where it
//! stands in the notebook's JSON.

mod cells;
mod json;

use callweave_facts::{
    BindingFlags, Builder, FileFacts, Language, Lines, ReferenceKind, ScopeId, ScopeKind, Space,
    StrId, Term, TermId,
};
use ruff_python_ast::{IpyEscapeKind, Stmt};
use ruff_python_parser::{Mode, ParseOptions, parse_cells_unchecked};
use ruff_text_size::{TextRange, TextSize};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::IgnoredAny;

use super::{Extractor, start};
use crate::nesting;
use cells::Code;
use json::Value;

/// Starts the specifier of a file that `%run` names.
pub(super) const RUN: &str = "<run>";

/// A use of a name within a function, with what the module's variable of that name holds once the cell has run.
struct Deferred {
    term: TermId,
    held: TermId,
    /// How many bindings there are by then.
    bindings: usize,
}

pub(super) fn extract(path: &str, text: &str) -> FileFacts {
    let (code, title) = match read(text) {
        Ok(read) => read,
        Err((at, message)) => {
            let mut out = Builder::new(path, Language::Jupyter, text);
            out.fault(at, &message);
            return out.finish();
        }
    };
    let offset = |at: usize| TextSize::new(at as u32);
    let ranges = code
        .cells
        .iter()
        .map(|it| TextRange::new(offset(it.start), offset(it.end)));
    let parsed = parse_cells_unchecked(&code.text, ranges, &ParseOptions::from(Mode::Ipython));
    let mut extractor = Extractor::new(path, Language::Jupyter, &code.text, parsed.errors());
    // No usual runner collects tests from a notebook.
    extractor.is_test_file = false;
    extractor.out.facts_mut().summary = extractor.out.summary(&title);
    let (mut rest, mut deferred) = (&parsed.syntax().body[..], Vec::new());
    for cell in &code.cells {
        let (own, later) = rest.split_at(rest.partition_point(|it| start(it) <= cell.end as u32));
        extractor.cell(own, &mut deferred);
        rest = later;
    }
    extractor.doubt_redefined(&deferred);
    let mut facts = extractor.finish();
    relocate(&mut facts, &code, text);
    facts
}

/// A notebook's Python and its title; else where and why it cannot be read.
fn read(text: &str) -> Result<(Code, String), (u32, String)> {
    if let Err(error) = serde_json::from_str::<IgnoredAny>(text) {
        let before = text
            .split_inclusive('\n')
            .take(error.line().saturating_sub(1));
        let at: usize = before.map(str::len).sum();
        let message = if text[at..].starts_with("<<<<<<<") {
            "the notebook has a merge conflict".to_owned()
        } else {
            format!("the notebook is not valid JSON: {error}")
        };
        return Err((at as u32, message));
    }
    let notebook = Value::at(text, 0);
    let Some(cells) = notebook.get("cells").filter(|it| it.is_list()) else {
        return Err((
            0,
            "the notebook is not in format 4: it has no list of cells".to_owned(),
        ));
    };
    let is_python = |language: Option<&str>| {
        language.is_none_or(|it| it.to_ascii_lowercase().contains("python"))
    };
    let kernel = notebook.get("metadata").and_then(|it| {
        it.string_at(&["kernelspec", "language"])
            .or_else(|| it.string_at(&["language_info", "name"]))
    });
    let (mut code, mut title) = (Code::default(), None);
    for cell in cells.items() {
        match cell.string_at(&["cell_type"]) {
            Some("code")
                if is_python(kernel)
                    && is_python(cell.string_at(&["metadata", "vscode", "languageId"])) =>
            {
                code.add_cell(&Code::of(cell))
            }
            Some("markdown") if title.is_none() => {
                let prose = Code::of(cell).text;
                let heading = prose.lines().find(|it| it.starts_with('#'));
                title = heading.map(|it| it.trim_start_matches('#').to_owned());
            }
            _ => {}
        }
    }
    // An escape may have hidden a bracket from the check of the file.
    nesting::check(&code.text, usize::MAX).map_err(|it| (0, it.to_string()))?;
    Ok((code, title.unwrap_or_default()))
}

impl<'a> Extractor<'a> {
    fn cell(&mut self, body: &'a [Stmt], deferred: &mut Vec<Deferred>) {
        let first = self.out.facts().terms.len();
        for statement in body {
            match statement {
                Stmt::IpyEscapeCommand(magic) if magic.kind == IpyEscapeKind::Magic => {
                    self.magic(&magic.value, start(statement))
                }
                _ => self.block(std::slice::from_ref(statement)),
            }
        }
        let (last, bindings) = (
            self.out.facts().terms.len(),
            self.out.facts().bindings.len(),
        );
        let mut held: FxHashMap<StrId, TermId> = FxHashMap::default();
        for term in (first..last).map(TermId::new) {
            if let Term::Free { name, scope, .. } = self.out[term]
                && self
                    .scopes_from(scope)
                    .any(|it| self.out[it].kind == ScopeKind::Function)
            {
                let held = *held.entry(name).or_insert_with(|| {
                    let name = self.out[name].to_owned();
                    self.out.silent_name(&name, Space::VALUE | Space::TYPE)
                });
                deferred.push(Deferred {
                    term,
                    held,
                    bindings,
                });
            }
        }
    }

    /// `%run` leaves a script's or a notebook's names behind, as a star import does.
    fn magic(&mut self, command: &str, at: u32) {
        let mut words = command.split_whitespace().filter(|it| !it.starts_with('-'));
        if let (Some("run"), Some(path)) = (words.next(), words.next()) {
            let path = path.trim_matches(['"', '\'']);
            let (module, name) = (
                self.out.module(&[RUN, path].concat()),
                self.out.intern(path),
            );
            self.out.refer(module, name, ReferenceKind::Import, at);
            self.out.glob(ScopeId::ROOT, module, false);
        }
    }

    fn scopes_from(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&it| self.out[it].parent)
    }

    /// In a module, a function sees a name's last definition. A notebook's functions run between its cells, so
    /// where a later cell defines a name again, the definition of the function's own time is likelier.
    fn doubt_redefined(&mut self, deferred: &[Deferred]) {
        let (mut local, mut extents) = (FxHashSet::default(), FxHashMap::default());
        for (index, binding) in self.out.facts().bindings.iter().enumerate() {
            if binding.flags.contains(BindingFlags::NARROWING) {
                continue;
            } else if binding.scope == ScopeId::ROOT {
                let (_, last, is_defined) =
                    extents.entry(binding.name).or_insert((index, index, false));
                *last = index;
                *is_defined |= !binding.flags.contains(BindingFlags::ALIAS);
            } else if !self.out[binding.scope].kind.is_outward() {
                local.insert((binding.scope, binding.name));
            }
        }
        for it in deferred {
            if let Term::Free { name, scope, .. } = self.out[it.term]
                && let Some(&(first, last, true)) = extents.get(&name)
                && first < last
                && it.bindings <= last
                && !self
                    .scopes_from(scope)
                    .any(|scope| local.contains(&(scope, name)))
            {
                self.out[it.term] = Term::Likely(it.held);
            }
        }
    }
}

fn relocate(facts: &mut FileFacts, code: &Code, text: &str) {
    let breaks = memchr::memchr_iter(b'\n', code.text.as_bytes()).map(|at| at as u32 + 1);
    let real = Lines::new(text);
    let lines: Vec<u32> = [0, 0]
        .into_iter()
        .chain(breaks)
        .map(|it| real.line_of(code.origin(it)))
        .collect();
    let move_line = |line: &mut u32| *line = lines.get(*line as usize).copied().unwrap_or(1);
    for it in &mut facts.definitions {
        [it.span, it.header, it.doc] = [it.span, it.header, it.doc].map(|it| code.span(it));
        [&mut it.first_line, &mut it.line, &mut it.last_line]
            .into_iter()
            .for_each(move_line);
    }
    facts
        .references
        .iter_mut()
        .for_each(|it| move_line(&mut it.line));
    facts
        .fault
        .iter_mut()
        .for_each(|it| move_line(&mut it.line));
    for term in &mut facts.terms {
        if let Term::Text(span) = term {
            *span = code.span(*span);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::extract;

    #[test]
    fn spans_are_those_of_the_json() {
        let text = r#"{"cells": [{"cell_type": "code", "source": "s = \"\ud83d\ude00é\"\ndef f(a=\"x\"):\n  pass"}]}"#;
        let facts = extract("a.ipynb", text);
        assert!(
            facts.definitions[1]
                .header
                .of(text)
                .starts_with(r#"def f(a=\"x\")"#)
        );
        assert!(facts.definitions[1].span.of(text).ends_with("pass"));
    }

    #[test]
    fn a_fault_names_its_cause() {
        let fault = |text| extract("a.ipynb", text).fault.unwrap();
        assert!(
            fault("{\"cells\": [")
                .message
                .contains("not valid JSON: EOF")
        );
        assert!(
            fault("{\"worksheets\": []}")
                .message
                .contains("not in format 4")
        );
        let conflict = fault("{\n<<<<<<< ours\n}");
        assert_eq!(
            (conflict.line, conflict.message.contains("merge conflict")),
            (2, true)
        );
    }
}
