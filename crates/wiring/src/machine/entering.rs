//! Following a call into the project's own function.

use callweave_facts::DefinitionFlags;
use callweave_index::Symbol;

use super::values::{Thing, is_variable};
use super::{Call, CodeId, Frame, Machine, Value};
use crate::sketch::{Expr, Kind, Takes};

/// Of calls within calls. Set-up code is shallow, and what lies deeper is the program itself.
const MOST_ENTERED: usize = 24;
/// A call through an interface with more implementations is not about routes.
const MOST_IMPLEMENTATIONS: usize = 100;

impl<'w> Machine<'w> {
    pub(super) fn is_eager(&mut self, call: &Call<'w>) -> bool {
        if call.origin.is_some() && call.target.is_none() && !matches!(call.callee, Value::Code(_))
        {
            return false;
        }
        let is_marked = match (self.peek(call.callee), call.target) {
            (Value::Code(id), _) => self.is_code_marked(id),
            (_, Some(it)) => self.is_symbol_marked(it),
            _ => false,
        };
        let keywords = call.keywords.iter().map(|it| it.1);
        let mut given = call.arguments.iter().copied().chain(keywords);
        if self.seeks_requests {
            return is_marked && given.any(|it| self.holds_path(it));
        }
        let is_near = call
            .target
            .is_some_and(|it| !self.survey.marks(it.file).is_empty());
        is_marked
            || is_near && self.frame.ambient.is_some()
            || given.chain([call.receiver]).any(|it| self.holds_router(it))
    }

    fn is_symbol_marked(&self, symbol: Symbol<'w>) -> bool {
        let definition = symbol.definition();
        (self.survey).is_marked(symbol.file, definition.first_line..=definition.last_line)
    }

    pub(super) fn is_code_marked(&self, id: CodeId) -> bool {
        let code = &self.codes[id.0];
        (self.survey).is_marked(code.frame.file, code.declaration.lines())
    }

    fn holds_router(&mut self, value: Value<'w>) -> bool {
        let is_router = |it: &Value<'_>| matches!(it, Value::Router(_) | Value::Entry(_));
        match self.peek(value) {
            Value::Object(id) => {
                let fields = self.objects[id].fields.clone();
                fields.into_iter().any(|it| is_router(&self.peek(it.1)))
            }
            Value::List(id) => self.lists[id].iter().any(is_router),
            other => is_router(&other),
        }
    }

    fn holds_path(&mut self, value: Value<'w>) -> bool {
        let is_string =
            matches!(value, Value::Text(_)) || matches!(self.thing(value), Some(Thing::Joined(_)));
        is_string && self.text(value).is_some_and(|it| it.contains('/'))
    }

    /// `None` if nothing is known of what it gives.
    pub(super) fn make_call(&mut self, call: &Call<'w>) -> Option<Value<'w>> {
        if let Some(result) = self.literal(call) {
            return Some(result);
        }
        if call.target.is_none_or(|_| call.origin.is_some())
            && let Some(result) = self.lazy_builtin(call)
        {
            return Some(result);
        }
        if call.origin.is_some() && call.target.is_some() {
            // A framework's own code is known by its file here, and is not followed.
            return None;
        }
        if call.origin.is_some() && !call.is_bare && self.class_of(call.receiver).is_some() {
            // A method of a base from outside, as `super` names it.
            return None;
        }
        if let Some(declared) = call
            .target
            .filter(|it| it.has(DefinitionFlags::ABSTRACT) && !is_variable(*it))
        {
            let mut results = Vec::new();
            for method in declared.overrides().into_iter().take(MOST_IMPLEMENTATIONS) {
                if self.is_symbol_marked(method)
                    && let Value::Code(code) = self.force(Value::Symbol(method))
                {
                    results.push(self.enter(code, call, Some(call.receiver)));
                }
            }
            return Some(self.either(results));
        }
        let Value::Code(code) = self.force(call.callee) else {
            return None;
        };
        let is_named = !self.declaration(code).name.text.is_empty();
        Some(match self.declaration(code).kind {
            Kind::Class => self.construct(code, call),
            _ => self.enter(code, call, is_named.then_some(call.receiver)),
        })
    }

    /// Calls a function that a framework was handed. `this` is the object that a builder's block runs on.
    pub fn call_back(
        &mut self,
        function: Value<'w>,
        this: Option<Value<'w>>,
        arguments: &[Value<'w>],
    ) -> Value<'w> {
        let Value::Code(code) = self.force(function) else {
            return Value::Unknown;
        };
        let bound = match self.thing(function) {
            Some(&Thing::Member { of, .. }) => Some(of),
            _ => None,
        };
        self.enter(
            code,
            &self.call_to(function, arguments.to_vec()),
            this.or(bound),
        )
    }

    pub(super) fn enter(
        &mut self,
        id: CodeId,
        call: &Call<'w>,
        this: Option<Value<'w>>,
    ) -> Value<'w> {
        let key = self.key_of(id);
        if self.stack.len() >= MOST_ENTERED
            || self.stack.contains(&key)
            || self.declaration(id).kind != Kind::Function
        {
            return Value::Unknown;
        }
        self.runs.note_entry(key, self.frame.run);
        let (declaration, outer) = (self.declaration(id), self.codes[id.0].frame);
        let frame = Frame {
            scope: self.new_scope(Some(outer.scope)),
            this: this.unwrap_or(outer.this),
            file: outer.file,
            is_conditional: false,
            ..self.frame
        };
        self.stack.push(key);
        if self.runs.site.is_none_or(|it| it.2 >= self.stack.len()) {
            self.runs.site = (call.line > 0).then_some((call.file, call.line, self.stack.len()));
        }
        let first_return = self.returns.len();
        let last = self.within(frame, |m| {
            m.bind_parameters(id, call);
            m.evaluate(&declaration.body)
        });
        self.runs.site.take_if(|it| it.2 == self.stack.len());
        self.stack.pop();
        let mut results = self.returns.split_off(first_return);
        if results.is_empty() || self.framework_of(last).is_some() || matches!(last, Value::List(_))
        {
            results.push(last);
        }
        results.reverse();
        self.either(results)
    }

    fn bind_parameters(&mut self, id: CodeId, call: &Call<'w>) {
        let declaration = self.declaration(id);
        if let Some(name) = &declaration.receiver {
            self.bind(self.frame.scope, name, self.frame.this);
        }
        let (mut rest, mut keywords) = (call.arguments.iter().copied(), call.keywords.clone());
        for parameter in &declaration.parameters {
            let name = match &parameter.pattern {
                Expr::Name(word) => &*word.text,
                _ => "",
            };
            let named = keywords
                .iter()
                .position(|it| *it.0 == *name.trim_start_matches('$'));
            let given = match parameter.takes {
                Takes::Receiver
                    if !call.is_bare && call.arguments.len() < declaration.parameters.len() =>
                {
                    Some(call.receiver)
                }
                Takes::Rest => Some(self.new_list(rest.by_ref().collect())),
                Takes::Keywords => {
                    let record = self.new_object(Thing::Record);
                    (keywords.drain(..)).for_each(|it| self.set_field(record, it.0, it.1));
                    Some(record)
                }
                _ => named
                    .map(|it| keywords.remove(it).1)
                    .or_else(|| rest.next()),
            };
            let default = || parameter.default.as_ref();
            let value = given.or_else(|| default().map(|it| self.evaluate(it)));
            let value = value.unwrap_or_else(|| self.new_object(Thing::Opaque(name)));
            self.assign(&parameter.pattern, value, true);
        }
    }
}
