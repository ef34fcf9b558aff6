//! From a value that was registered to the code that it runs, and the wrappers around that.

use std::rc::Rc;

use callweave_facts::{FileId, file_name};
use callweave_index::Symbol;
use callweave_resolve::EdgeKind;

use super::values::{Thing, is_variable};
use super::{Call, Machine, Value};
use crate::guards::{Guard, access_of};
use crate::route::Handler;
use crate::sketch::Kind;
use crate::survey::has;

const MOST_WRAPPERS: usize = 12;
/// These only fit a handler to its framework.
const ADAPTERS: &str = "HandlerFunc WrapF WrapH WrapHandler from_fn from_fn_with_state fp fastifyPlugin \
    partial StripPrefix method_decorator Depends Security";
/// These give their receiver, fit to be a handler.
const BINDERS: &str = "bind as_view ServeHTTP into_make_service";
const MOST_ANCESTORS: usize = 40;
/// Enough for a role or a permission.
const MOST_DETAIL_BYTES: usize = 60;

pub(crate) struct Unwrapped<'w> {
    pub inner: Value<'w>,
    /// Outermost first.
    pub wrappers: Vec<Rc<Call<'w>>>,
}

impl<'w> Machine<'w> {
    pub fn unwrap(&mut self, value: Value<'w>) -> Unwrapped<'w> {
        let plain = Unwrapped {
            inner: value,
            wrappers: Vec::new(),
        };
        self.unwrapped(value, MOST_WRAPPERS).unwrap_or(plain)
    }

    /// `None` unless it comes down to a router or to code.
    fn unwrapped(&mut self, value: Value<'w>, left: usize) -> Option<Unwrapped<'w>> {
        let left = left.checked_sub(1)?;
        let found = |inner| {
            let wrappers = Vec::new();
            Some(Unwrapped { inner, wrappers })
        };
        match (value, self.thing(value).cloned()) {
            (Value::Router(_), _) => return found(value),
            (Value::Code(id), _) if self.declaration(id).kind != Kind::Field => {
                return found(value);
            }
            (_, Some(Thing::Called(call))) => {
                return self.step(|m| m.unwrapped_call(value, &call, left));
            }
            (_, Some(Thing::Either(all))) => {
                return all.iter().find_map(|&it| self.unwrapped(it, left));
            }
            (_, Some(Thing::Member { of, name, .. })) if has(BINDERS, &name) => {
                return self.unwrapped(of, left);
            }
            _ => {}
        }
        let symbol = self.symbol_of(value);
        if symbol.is_some_and(|it| !is_variable(it)) {
            let decorated = self.peek(value);
            return found(if matches!(decorated, Value::Router(_)) {
                decorated
            } else {
                value
            });
        }
        let next = self.next(value, true).filter(|&it| it != value)?;
        let mut held = self.unwrapped(next, left)?;
        // A variable gives its name to the function that it holds.
        if let (Some(symbol), Value::Code(id)) = (symbol, held.inner)
            && self.name_of(id).is_empty()
            && self.file_of(id) == symbol.file
        {
            held.inner = Value::Symbol(symbol);
        }
        Some(held)
    }

    fn unwrapped_call(
        &mut self,
        value: Value<'w>,
        call: &Rc<Call<'w>>,
        left: usize,
    ) -> Option<Unwrapped<'w>> {
        let is_near = call
            .target
            .is_some_and(|it| !self.survey.marks(it.file).is_empty());
        let result = self
            .next(value, is_near && call.origin.is_none())
            .filter(|&it| it != value);
        let made = result.and_then(|it| self.unwrapped(it, left));
        if let Some(made) = made.filter(|it| matches!(it.inner, Value::Router(_))) {
            return Some(made);
        }
        let binds = has(BINDERS, &call.name);
        let given = if binds {
            &[call.receiver][..]
        } else {
            &call.arguments
        };
        let is_factory = |m: &Self, it| {
            let made = m.call_behind(it).filter(|it| it.target.is_some());
            made.is_some_and(|it| it.name.to_lowercase().contains("handle"))
        };
        let inner = given.iter().rev().find_map(|&it| self.unwrapped(it, left));
        let mut inner = inner.or_else(|| {
            let inner = *given.iter().find(|&&it| binds || is_factory(self, it))?;
            let wrappers = Vec::new();
            Some(Unwrapped { inner, wrappers })
        })?;
        inner.wrappers.insert(0, call.clone());
        Some(inner)
    }

    /// Those that a function which makes a handler puts around it.
    pub(super) fn wrappers_within(&mut self, made: Value<'w>) -> Vec<Rc<Call<'w>>> {
        let is_factory = self.call_behind(made).is_some_and(|it| it.target.is_some());
        let result = is_factory
            .then(|| self.next(made, true))
            .flatten()
            .filter(|&it| it != made);
        result
            .map(|it| self.unwrap(it).wrappers)
            .unwrap_or_default()
    }

    /// What has no place in the project is placed at `file` and `line`.
    pub fn handler(&mut self, value: Value<'w>, file: FileId, line: u32) -> Handler {
        if let Value::Module(module) = value
            && let own @ Value::Code(_) = self.force(value)
        {
            let handler = self.handler(own, file, line);
            let stem = file_name(self.path(module))
                .split('.')
                .next()
                .unwrap_or_default();
            return Handler {
                name: if handler.symbol.is_some() {
                    handler.name.clone()
                } else {
                    stem.to_owned()
                },
                ..handler
            };
        }
        let factory = self
            .call_behind(value)
            .and_then(|it| it.target.or(self.symbol_of(it.callee)));
        let class = match self.thing(value) {
            Some(&Thing::Instance(class)) => self.symbol_of(Value::Code(class)),
            _ => None,
        };
        if let Some(symbol) = self.symbol_of(value).or(factory).or(class) {
            return handler_at(symbol);
        }
        let mut handler = Handler::outside(self.written(value), file, line);
        if let Value::Code(id) = value {
            let (file, lines) = (self.file_of(id), self.declaration(id).lines());
            let is_it = |it: &Symbol<'_>| {
                let own = it.definition();
                own.kind.is_function()
                    && (own.line, own.last_line) == (*lines.start(), *lines.end())
            };
            if let Some(named) = self.graph.symbols(file).find(is_it) {
                return handler_at(named);
            }
            (handler.file, handler.line, handler.last_line) =
                (file, *lines.start(), Some(*lines.end()));
        }
        handler
    }

    pub fn guard(&mut self, value: Value<'w>) -> Guard {
        let mut value = value;
        while let Some(adapter) = self.call_behind(value).filter(|it| has(ADAPTERS, &it.name)) {
            value = adapter
                .arguments
                .last()
                .copied()
                .unwrap_or(adapter.get(0, "dependency"));
        }
        match self.call_behind(value) {
            Some(call) => self.guard_by(&call),
            None => self.guard_named(value, String::new()),
        }
    }

    /// A wrapper or an annotation, with the first string that it is given.
    pub fn guard_by(&mut self, call: &Call<'w>) -> Guard {
        if let Some(factory) = self.call_behind(call.callee) {
            return self.guard_by(&factory);
        }
        if has(ADAPTERS, &call.name) && call.at(0) != Value::Nothing {
            return self.guard(call.at(0));
        }
        let first = call.keywords.first().map_or(call.at(0), |it| {
            call.arguments.first().copied().unwrap_or(it.1)
        });
        // Middleware from outside may be given a key or a password, which no answer prints.
        let is_own =
            call.target.is_some() || call.name.starts_with(char::is_uppercase) && call.is_bare;
        let detail = match first {
            Value::Text(id)
                if is_own
                    && self.texts[id].len() <= MOST_DETAIL_BYTES
                    && !self.texts[id].is_empty() =>
            {
                format!("({})", self.texts[id])
            }
            _ => String::new(),
        };
        self.guard_named(call.callee, detail)
    }

    fn guard_named(&mut self, value: Value<'w>, detail: String) -> Guard {
        let handler = self.handler(value, self.frame.file, 0);
        let own = Some(handler.clone()).filter(|it| it.last_line.is_some());
        Guard {
            access: access_of(self.graph, &handler.name, own.as_ref()),
            name: handler.name + &detail,
            code: own,
        }
    }

    pub fn guards(&mut self, values: &[Value<'w>]) -> Vec<Guard> {
        let all = self.flat(values).into_iter();
        all.map(|it| self.guard(it)).collect()
    }

    pub fn decorator_guards(&mut self, function: Value<'w>) -> Vec<Guard> {
        let Value::Code(code) = self.force(function) else {
            return Vec::new();
        };
        let decorators = self.annotations(code);
        decorators.iter().map(|it| self.guard_by(it)).collect()
    }

    /// Whether a value is plainly a function or a class.
    pub fn is_code(&self, value: Value<'w>) -> bool {
        matches!(value, Value::Code(id) if self.declaration(id).kind != Kind::Field)
            || self.symbol_of(value).is_some_and(|it| !is_variable(it))
    }

    pub fn guards_by(&mut self, wrappers: &[Rc<Call<'w>>]) -> Vec<Guard> {
        let real = wrappers
            .iter()
            .filter(|it| !has(ADAPTERS, &it.name) && !has(BINDERS, &it.name));
        real.map(|it| self.guard_by(it)).collect()
    }
}

/// A class handles a request with all of its methods.
pub(crate) fn handler_at(symbol: Symbol<'_>) -> Handler {
    let (definition, mut parts) = (symbol.definition(), Vec::<Symbol<'_>>::new());
    let (mut classes, mut next) = (vec![symbol], 0);
    while let Some(&class) = classes
        .get(next)
        .filter(|_| definition.kind.is_type() && next < MOST_ANCESTORS)
    {
        let mut own = class.members();
        own.retain(|it| it.definition().kind.is_function());
        parts.extend(own);
        let bases = class
            .bases()
            .into_iter()
            .filter(|it| it.edge.kind == EdgeKind::Inherit);
        let new: Vec<_> = bases
            .filter_map(|it| it.target())
            .filter(|it| !classes.contains(it))
            .collect();
        classes.extend(new);
        next += 1;
    }
    Handler {
        name: symbol.qualified_name(),
        file: symbol.file,
        line: definition.line,
        last_line: Some(definition.last_line),
        symbol: Some(symbol.id()),
        parts: parts.into_iter().map(Symbol::id).collect(),
    }
}
