//! Working out what a thing is.

use callweave_index::Symbol;

use super::values::{Thing, is_variable};
use super::{Frame, HOLE, Machine, Value};
use crate::sketch::Kind;
use crate::survey::has;

/// Names that stand for one another, as aliases and re-exports do, may do so in a circle.
const MOST_HOPS: usize = 30;

impl<'w> Machine<'w> {
    /// As far as it can be known, whatever must be read and entered for that.
    pub fn force(&mut self, value: Value<'w>) -> Value<'w> {
        self.resolve(value, true)
    }

    /// As far as it is known from the marked files, and from calls that have been made.
    pub fn peek(&mut self, value: Value<'w>) -> Value<'w> {
        self.resolve(value, false)
    }

    fn resolve(&mut self, mut value: Value<'w>, is_deep: bool) -> Value<'w> {
        for _ in 0..MOST_HOPS {
            match self.next(value, is_deep) {
                Some(next) if next != value => value = next,
                _ => break,
            }
        }
        value
    }

    /// One step of the way.
    pub(super) fn next(&mut self, value: Value<'w>, is_deep: bool) -> Option<Value<'w>> {
        let may_read = |m: &Self, file| is_deep || !m.survey.marks(file).is_empty();
        self.step(|m| match value {
            Value::Symbol(it) if may_read(m, it.file) || m.globals.contains_key(&it) => {
                m.value_of(it)
            }
            Value::Module(file) if may_read(m, file) => m.whole_export(file),
            Value::Code(id) if m.declaration(id).kind == Kind::Field => m.field_value(id),
            Value::Object(id) => m.objects[id].result.or_else(|| m.work_out(id, is_deep)),
            _ => None,
        })
    }

    fn work_out(&mut self, id: usize, is_deep: bool) -> Option<Value<'w>> {
        let thing = self.objects[id].thing.clone();
        // While it is being worked out, a thing that meets itself is unknown.
        self.objects[id].result = Some(Value::Unknown);
        let (found, is_final) = match thing {
            Thing::Member { of, name, target } => {
                (self.find_member(of, &name, target, is_deep), false)
            }
            Thing::Indexed(of, key) => (self.element(of, key, is_deep), false),
            Thing::Joined(parts) => (self.join(&parts, is_deep), true),
            Thing::Either(all) => {
                let all: Vec<_> = all.iter().map(|&it| self.resolve(it, is_deep)).collect();
                let best = all.into_iter().rev().max_by_key(|&it| self.worth(it));
                (best.filter(|&it| is_deep || self.worth(it) > 1), is_deep)
            }
            Thing::Called(call) if is_deep => {
                let frame = Frame {
                    run: self.objects[id].run,
                    file: call.file,
                    ..self.frame
                };
                let result = self.within(frame, |m| m.make_call(&call));
                (result.or(Some(Value::Object(id))), true)
            }
            _ => (None, false),
        };
        self.objects[id].result = found.filter(|_| is_final);
        found
    }

    /// Among the values that something may have, the higher is taken.
    fn worth(&self, value: Value<'w>) -> u8 {
        match (value, self.thing(value)) {
            (Value::Router(_), _) => 5,
            (Value::Text(id), _) if self.texts[id].contains(HOLE) => 2,
            (Value::Text(_), _) => 4,
            (Value::List(_) | Value::Code(_), _)
            | (_, Some(Thing::Record | Thing::Instance(_))) => 3,
            (Value::Unknown | Value::Nothing, _) => 0,
            _ => 1,
        }
    }

    pub(super) fn member(
        &mut self,
        of: Value<'w>,
        name: &str,
        target: Option<Symbol<'w>>,
    ) -> Value<'w> {
        self.own_field(of, name).unwrap_or_else(|| {
            self.new_object(Thing::Member {
                of,
                name: name.into(),
                target,
            })
        })
    }

    fn find_member(
        &mut self,
        of: Value<'w>,
        name: &str,
        target: Option<Symbol<'w>>,
        is_deep: bool,
    ) -> Option<Value<'w>> {
        if let Some(code) = target.filter(|&it| !is_variable(it) || it.parent().is_none()) {
            return Some(Value::Symbol(code));
        }
        if let Value::Module(file) = of
            && (is_deep || !self.survey.marks(file).is_empty())
            && let Some(found) = self.member_of_module(file, name)
        {
            return Some(found);
        }
        let of = self.resolve(of, is_deep);
        if let (Value::List(id), Some(field)) = (of, target) {
            // A struct that is written without its type and its keys.
            let fields = field
                .parent()?
                .members()
                .into_iter()
                .filter(|&it| is_variable(it));
            let mut pairs = fields.zip(&self.lists[id]);
            return pairs.find(|it| it.0 == field).map(|it| *it.1);
        }
        if let Some(framework) = self.framework_of(of) {
            return has(framework.views, name).then_some(of);
        }
        let found = self.field(of, name).or(target.map(Value::Symbol));
        found.or_else(|| is_deep.then(|| self.setting(of, name)).flatten())
    }

    /// What a framework hands out under a name of its own, as it does a project's settings.
    fn setting(&mut self, of: Value<'w>, name: &str) -> Option<Value<'w>> {
        let origin = self.origin_of(of)?;
        let mut all = self.survey.frameworks.iter();
        let framework = all.find(|it| !origin.package.is_empty() && it.owns(&origin.package))?;
        (framework.setting)(self, self.frame.file, origin.leaf(), name)
    }

    /// Of a value that has been worked out.
    pub fn field(&mut self, of: Value<'w>, name: &str) -> Option<Value<'w>> {
        self.own_field(of, name)
            .or_else(|| match (of, self.thing(of)) {
                (Value::Code(class), _) | (_, Some(&Thing::Instance(class))) => {
                    self.inherited(class, name)
                }
                (Value::Module(file), _) => self.member_of_module(file, name),
                _ => None,
            })
    }

    /// A field of a record, an object or a class; nothing if it has none.
    pub fn get(&mut self, of: Value<'w>, name: &str) -> Value<'w> {
        let of = self.force(of);
        self.field(of, name).unwrap_or(Value::Nothing)
    }

    fn element(&mut self, of: Value<'w>, key: Value<'w>, is_deep: bool) -> Option<Value<'w>> {
        let Value::Text(key) = self.resolve(key, is_deep) else {
            return None;
        };
        let key = self.texts[key].clone();
        match self.resolve(of, is_deep) {
            list @ Value::List(_) => self.items(list).get(key.parse::<usize>().ok()?).copied(),
            known => self.field(known, &key).or_else(|| {
                let (survey, file, written) = (self.survey, self.frame.file, self.written(of));
                let name = written.rsplit('.').next().filter(|_| is_deep)?;
                survey
                    .frameworks_of(file)
                    .find_map(|it| (it.setting)(self, file, name, &key))
            }),
        }
    }

    fn join(&mut self, parts: &[Value<'w>], is_deep: bool) -> Option<Value<'w>> {
        let parts: Vec<_> = parts.iter().map(|&it| self.resolve(it, is_deep)).collect();
        if parts
            .iter()
            .any(|it| matches!(it, Value::List(_) | Value::Router(_)))
        {
            let spread = parts
                .into_iter()
                .map(|it| self.new_object(Thing::Spread(it)));
            let spread = spread.collect();
            return Some(self.new_list(spread));
        }
        let is_text = |it: &Value<'_>| matches!(it, Value::Text(_));
        if !parts.iter().any(is_text) || !(is_deep || parts.iter().all(is_text)) {
            return None;
        }
        let mut text = String::new();
        for part in parts {
            match part {
                Value::Text(id) => text.push_str(&self.texts[id]),
                _ if text.ends_with(HOLE) => {}
                _ => text.push(HOLE),
            }
        }
        Some(self.new_text(&text))
    }

    /// Makes a value that could not be worked out stand for another from now on.
    pub(super) fn settle(&mut self, unknown: Value<'w>, known: Value<'w>) {
        let last = self.peek(unknown);
        for value in [unknown, last] {
            match (value, self.thing(value).cloned()) {
                (_, Some(Thing::Member { of, name, .. })) => {
                    let of = self.peek(of);
                    self.set_field(of, name, known);
                }
                (Value::Symbol(symbol), _) if symbol.parent().is_none() => {
                    self.globals.insert(symbol, known);
                }
                (Value::Code(id), _) => self.codes[id.0].value = Some(known),
                _ => {}
            }
            if let Value::Object(id) = value {
                self.objects[id].result = Some(known);
            }
        }
    }
}
