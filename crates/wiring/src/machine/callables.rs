//! Code that is named by a string.

use callweave_facts::Family;
use callweave_index::Symbol;

use super::handlers::handler_at;
use super::{Machine, Value};

impl<'w> Machine<'w> {
    /// What one of PHP's callables names: `'f'`, `'A::f'`, `[A::class, 'f']` or `[$this, 'f']`. Else the value itself.
    pub fn callable(&mut self, value: Value<'w>) -> Value<'w> {
        if self.is_code(value) {
            return value;
        }
        let found = match (self.text(value), &self.items(value)[..]) {
            (Some(text), _) => match text.split_once("::") {
                Some((class, name)) => self
                    .named(Family::Php, class)
                    .and_then(|it| method_of(it, name)),
                None => self.named(Family::Php, &text),
            },
            (_, &[owner, name]) => {
                let name = self.path_text(name);
                let class = self.class_symbol(owner);
                let method = class.and_then(|it| method_of(it, &name));
                return method
                    .or(class)
                    .map_or_else(|| self.new_text(&name), Value::Symbol);
            }
            _ => None,
        };
        found.map_or(value, Value::Symbol)
    }

    fn class_symbol(&mut self, owner: Value<'w>) -> Option<Symbol<'w>> {
        let direct = self
            .symbol_of(owner)
            .filter(|it| it.definition().kind.is_type());
        if direct.is_none() && self.written(owner) == "__CLASS__" {
            return self
                .class_of(self.frame.this)
                .and_then(|it| self.symbol_of(Value::Code(it)));
        }
        direct.or_else(|| match self.text(owner) {
            Some(name) => self.named(Family::Php, &name),
            None => self
                .class_of(owner)
                .and_then(|it| self.symbol_of(Value::Code(it))),
        })
    }

    /// The function or the class whose whole name ends so; the one with the shortest such name.
    pub fn named(&self, family: Family, path: &str) -> Option<Symbol<'w>> {
        let wanted: Vec<&str> = path
            .split(['\\', ':', '.'])
            .filter(|it| !it.is_empty())
            .collect();
        let (graph, name) = (self.graph, *wanted.last()?);
        let named = graph.symbols_named(name).filter(|it| {
            let is_member =
                it.parent().is_some() && !it.definition().kind.is_type() && it.holder().is_some();
            it.facts.language.family() == family
                && !is_member
                && !it.definition().kind.is_variable()
        });
        let whole = |it: Symbol<'w>| {
            let own = it.facts.name_path(it.local);
            let around = it
                .namespace()
                .unwrap_or_default()
                .split(['.', '\\', ':'])
                .filter(|it| !it.is_empty());
            let around: Vec<&str> = around.collect();
            let shared = (0..own.len())
                .rev()
                .find(|&count| around.ends_with(&own[..count]))
                .unwrap_or(0);
            [&around[..], &own[shared..]].concat()
        };
        let fitting = named
            .map(|it| (whole(it), it))
            .filter(|it| it.0.ends_with(&wanted));
        fitting
            .min_by_key(|it| (it.1.role(), it.0.len()))
            .map(|it| it.1)
    }
}

/// Its own, or the nearest that it inherits.
pub(crate) fn method_of<'g>(class: Symbol<'g>, name: &str) -> Option<Symbol<'g>> {
    let own = class
        .members()
        .into_iter()
        .find(|it| it.name() == name && it.definition().kind.is_function());
    own.or_else(|| {
        let parts = handler_at(class).parts.into_iter();
        parts
            .filter_map(|it| class.graph.symbol(it))
            .find(|it| it.name() == name)
    })
}
