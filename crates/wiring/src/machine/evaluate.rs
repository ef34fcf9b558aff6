//! Walking a sketch.

use std::rc::Rc;

use super::values::Thing;
use super::{Frame, Machine, Value};
use crate::sketch::Expr;

/// A loop over more is over data, and registers nothing.
const MOST_TURNS: usize = 1_000;

impl<'w> Machine<'w> {
    pub(super) fn evaluate(&mut self, expr: &'w Expr) -> Value<'w> {
        self.step(|m| m.evaluate_here(expr))
    }

    fn evaluate_all(&mut self, all: &'w [Expr]) -> Vec<Value<'w>> {
        all.iter().map(|it| self.evaluate(it)).collect()
    }

    fn evaluate_here(&mut self, expr: &'w Expr) -> Value<'w> {
        match expr {
            Expr::Unknown => Value::Unknown,
            Expr::Nothing => Value::Nothing,
            Expr::Flag(flag) => Value::Flag(*flag),
            Expr::Text(text) => self.new_text(text),
            Expr::Pattern(pattern) => self.new_text(&crate::paths::from_regex(pattern)),
            Expr::This => self.frame.this,
            Expr::Name(word) => self.name(word),
            Expr::Member(_, word) if *word.text == *"dirname" && is_import_meta(self, expr) => {
                self.own_folder()
            }
            Expr::Member(of, word) => {
                let of = self.evaluate(of);
                self.member(of, &word.text, self.target(word))
            }
            Expr::Index(of, key) => {
                let (of, key) = (self.evaluate(of), self.evaluate(key));
                self.new_object(Thing::Indexed(of, key))
            }
            Expr::Join(parts) => {
                let parts = self.evaluate_all(parts);
                self.new_object(Thing::Joined(parts.into()))
            }
            Expr::Call(invocation) => self.invoke(invocation),
            Expr::List(items) => {
                let items = self.evaluate_all(items);
                self.new_list(items)
            }
            Expr::Record(pairs) => self.record(pairs),
            Expr::Spread(inner) => {
                let inner = self.evaluate(inner);
                self.new_object(Thing::Spread(inner))
            }
            Expr::Declare(index) => self.declare(*index),
            Expr::Assign {
                target,
                value,
                is_new,
            } => {
                let value = self.evaluate(value);
                self.assign(target, value, *is_new);
                value
            }
            Expr::Return(value) => {
                let value = self.evaluate(value);
                self.returns.push(value);
                Value::Unknown
            }
            Expr::Loop {
                pattern,
                over,
                body,
            } => {
                let over = self.evaluate(over);
                let turn = |m: &mut Self, item| {
                    m.assign(pattern, item, true);
                    m.evaluate(body)
                };
                let turns = self.turns(over).into_iter();
                let results = turns.map(|it| turn(self, it)).collect();
                self.new_list(results)
            }
            Expr::Steps(steps) => self.evaluate_all(steps).pop().unwrap_or_default(),
            Expr::Scope(steps) => {
                let frame = Frame {
                    scope: self.new_scope(Some(self.frame.scope)),
                    ..self.frame
                };
                self.within(frame, |m| m.evaluate_all(steps).pop().unwrap_or_default())
            }
            Expr::Either(branches) => {
                let frame = Frame {
                    is_conditional: true,
                    ..self.frame
                };
                let values = self.within(frame, |m| m.evaluate_all(branches));
                self.either(values)
            }
        }
    }

    /// What a loop runs over: once with an unknown, if that is not a known list.
    pub(super) fn turns(&mut self, over: Value<'w>) -> Vec<Value<'w>> {
        let over = self.force(over);
        let mut items = match over {
            Value::List(_) => self.items(over),
            _ if self.is_record(over) => self.fields(over).into_iter().map(|it| it.1).collect(),
            _ => Vec::new(),
        };
        items.truncate(MOST_TURNS);
        if items.is_empty() {
            items.push(self.new_object(Thing::Opaque("")));
        }
        items
    }

    pub(super) fn either(&mut self, mut values: Vec<Value<'w>>) -> Value<'w> {
        values.retain(|it| !matches!(it, Value::Unknown | Value::Nothing));
        match values[..] {
            [] => Value::Unknown,
            [only] => only,
            _ => self.new_object(Thing::Either(values.into())),
        }
    }

    fn record(&mut self, pairs: &'w [(Expr, Expr)]) -> Value<'w> {
        let record = self.new_object(Thing::Record);
        for (key, value) in pairs {
            let fields = match value {
                Expr::Spread(inner) => {
                    let inner = self.evaluate(inner);
                    let inner = self.peek(inner);
                    match self.is_record(inner) {
                        true => self.fields(inner),
                        false => Vec::new(),
                    }
                }
                _ => {
                    let key = self.evaluate(key);
                    vec![(Rc::from(self.path_text(key)), self.evaluate(value))]
                }
            };
            for (name, value) in fields {
                self.set_field(record, name, value);
            }
        }
        record
    }

    pub(super) fn assign(&mut self, target: &'w Expr, mut value: Value<'w>, is_new: bool) {
        match target {
            Expr::Name(word) => {
                let own = Some(self.frame.scope).filter(|_| is_new);
                let Some(scope) = own.or_else(|| self.scope_with(&word.text)) else {
                    match self.target(word) {
                        Some(global) => _ = self.globals.insert(global, value),
                        None => self.bind(self.frame.scope, &word.text, value),
                    }
                    return;
                };
                // A default that a setting may replace is the best that is known.
                if let Some(before @ Value::Text(_)) = self.local(scope, &word.text)
                    && self.frame.is_conditional
                {
                    value = self.either(vec![before, value]);
                }
                self.bind(scope, &word.text, value);
            }
            Expr::Member(of, word) => {
                let of = self.evaluate(of);
                let of = self.peek(of);
                self.set_field(of, (*word.text).into(), value);
                if let (Value::Router(router), Some(framework)) = (of, self.framework_of(of)) {
                    (framework.set)(self, router, &word.text, value);
                }
            }
            Expr::Index(of, key) => {
                let (of, key) = (self.evaluate(of), self.evaluate(key));
                match (self.peek(of), key) {
                    (Value::List(id), Value::Unknown) => self.lists[id].push(value),
                    (of, Value::Text(id)) => self.set_field(of, self.texts[id].clone(), value),
                    _ => {}
                }
            }
            Expr::List(targets) => {
                for (place, target) in targets.iter().enumerate() {
                    let key = self.new_text(&place.to_string());
                    let part = self.new_object(Thing::Indexed(value, key));
                    let part = match value {
                        Value::List(id) => self.lists[id].get(place).copied().unwrap_or(part),
                        _ => part,
                    };
                    self.assign(target, part, is_new);
                }
            }
            Expr::Record(pairs) => {
                for (key, target) in pairs {
                    let Expr::Text(key) = key else { continue };
                    // The graph knows what a destructured import is.
                    if !matches!(value, Value::Module(_)) {
                        let part = self.member(value, key, None);
                        self.assign(target, part, is_new);
                    }
                }
            }
            _ => {}
        }
    }
}

fn is_import_meta(machine: &Machine<'_>, expr: &Expr) -> bool {
    let before = expr.word().zip(machine.graph.text(machine.frame.file));
    let before = before.and_then(|(word, text)| text.as_str().get(..word.offset as usize));
    before.is_some_and(|it| it.ends_with("import.meta."))
}
