//! Types in YARD's tags. Nothing checks them, so they are only likely.

use callweave_facts::{Space, Term, TermId};

use super::{Extractor, ROOT, model};

/// Of a type as written. It bounds the recursion too.
const MOST_BYTES: usize = 200;

/// Each tag's types and name, from `@tag [Types] name` or `@tag name [Types]`.
fn tags<'d>(doc: &'d str, tag: &'d str) -> impl Iterator<Item = (&'d str, &'d str)> {
    doc.lines().filter_map(move |line| {
        let rest = line
            .trim_start_matches(['#', ' ', '\t'])
            .strip_prefix(tag)?;
        let (before, rest) = rest.split_once('[')?;
        let (types, after) = rest.split_once(']')?;
        let name = before
            .split_whitespace()
            .chain(after.split_whitespace())
            .next();
        (types.len() <= MOST_BYTES)
            .then_some((types, name.unwrap_or_default().trim_matches([':', '*'])))
    })
}

/// The parts of a list between the commas that no bracket holds.
fn split(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_i32;
    let parts = list.split(move |it| {
        depth +=
            i32::from(matches!(it, '<' | '(' | '{')) - i32::from(matches!(it, '>' | ')' | '}'));
        it == ',' && depth <= 0
    });
    parts.map(str::trim).filter(|it| !it.is_empty())
}

impl Extractor<'_> {
    pub(super) fn tagged(&mut self, doc: &str, tag: &str, name: Option<&str>) -> Option<TermId> {
        let (types, _) = tags(doc, tag).find(|it| name.is_none_or(|name| name == it.1))?;
        Some(self.documented(types))
    }

    pub(super) fn all_tagged(&mut self, doc: &str, tag: &str) -> Vec<TermId> {
        tags(doc, tag).map(|it| self.documented(it.0)).collect()
    }

    fn documented(&mut self, types: &str) -> TermId {
        let value = self.any_of(&types.replace("=>", "|"));
        self.out.likely(value)
    }

    fn any_of(&mut self, list: &str) -> TermId {
        let all = self.types(list);
        self.out.union(&all)
    }

    pub(super) fn types(&mut self, list: &str) -> Vec<TermId> {
        split(list).map(|it| self.type_spelled(it)).collect()
    }

    fn type_spelled(&mut self, text: &str) -> TermId {
        let (name, rest) = text.split_at(text.find(['<', '(', '{']).unwrap_or(text.len()));
        let inner = rest
            .get(1..rest.len().saturating_sub(1))
            .unwrap_or_default();
        let is_model = self.out.facts().path == model::PACKAGE;
        match name.trim() {
            "nil" | "void" => TermId::NOTHING,
            "self" => self.here.holder.instance,
            "Boolean" | "true" | "false" => self.out.builtin("TrueClass", &[]),
            "" | "Array" if rest.starts_with('(') => {
                let parts = self.types(inner);
                self.out.tuple(&parts)
            }
            "Class" if !inner.is_empty() => {
                let instance = self.any_of(inner);
                self.out.term(Term::ClassOf(instance))
            }
            "Hash" => {
                let arguments = match inner.split_once('|') {
                    Some((key, value)) => vec![self.any_of(key), self.any_of(value)],
                    None => self.types(inner),
                };
                self.out.builtin("Hash", &arguments)
            }
            name if is_model && name.len() == 1 && name != "?" => {
                let parameter = self.out.silent_name(name, Space::TYPE);
                self.instance_of(parameter, &[])
            }
            name if name != ROOT
                && name.trim_start_matches(':').starts_with(char::is_uppercase) =>
            {
                let arguments = Vec::from_iter((!inner.is_empty()).then(|| self.any_of(inner)));
                let class = self.constant_spelled(name);
                self.instance_of(class, &arguments)
            }
            _ => TermId::UNKNOWN,
        }
    }
}
