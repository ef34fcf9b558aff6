//! A call as frameworks see it, and the choice of who handles it.

use std::rc::Rc;

use callweave_facts::{Family, FileId};
use callweave_index::Symbol;
use callweave_resolve::Evidence;

use super::values::Thing;
use super::{Machine, Value};
use crate::frameworks::Framework;
use crate::routers::RouterId;
use crate::sketch::{BLOCK, Expr, Invocation};
use crate::survey::{DEFAULT, GLOBALS, Origin, has};

#[derive(Clone)]
pub(crate) struct Call<'w> {
    pub file: FileId,
    pub line: u32,
    /// The callee's last name: as its package spells it, where an import renames it. Empty if it has none.
    pub name: String,
    pub origin: Option<Origin>,
    pub target: Option<Symbol<'w>>,
    pub callee: Value<'w>,
    /// What stands before the dot, else the object around a bare call.
    pub receiver: Value<'w>,
    pub is_bare: bool,
    pub arguments: Vec<Value<'w>>,
    pub keywords: Vec<(Rc<str>, Value<'w>)>,
}

impl<'w> Call<'w> {
    /// Nothing, if there is no such argument.
    pub fn at(&self, place: usize) -> Value<'w> {
        self.arguments.get(place).copied().unwrap_or(Value::Nothing)
    }

    pub fn from(&self, place: usize) -> &[Value<'w>] {
        self.arguments.get(place..).unwrap_or_default()
    }

    pub fn keyword(&self, name: &str) -> Option<Value<'w>> {
        let mut keywords = self.keywords.iter();
        keywords.rfind(|it| *it.0 == *name).map(|it| it.1)
    }

    /// An argument that may be given by place or by any of some names.
    pub fn get(&self, place: usize, names: &str) -> Value<'w> {
        let named = names.split(' ').find_map(|it| self.keyword(it));
        named.unwrap_or_else(|| self.at(place))
    }

    pub fn block(&self) -> Option<Value<'w>> {
        self.keyword(BLOCK)
    }

    pub fn is(&self, framework: &Framework) -> bool {
        (self.origin.as_ref()).is_some_and(|it| framework.owns(&it.package))
    }

    /// Its path within its package.
    pub fn path(&self) -> &str {
        self.origin.as_ref().map_or("", |it| &it.name)
    }
}

impl<'w> Machine<'w> {
    /// A keyword, or a field of a record among the arguments; nothing if there is none.
    pub fn option(&mut self, call: &Call<'w>, name: &str) -> Value<'w> {
        let in_record = |m: &mut Self, &argument| {
            let record = m.peek(argument);
            m.own_field(record, name).filter(|_| m.is_record(record))
        };
        let given = call.keyword(name);
        let given = given.or_else(|| call.arguments.iter().find_map(|it| in_record(self, it)));
        given.unwrap_or(Value::Nothing)
    }

    pub fn is_decorating(&self, call: &Call<'w>) -> bool {
        self.graph
            .text(call.file)
            .is_some_and(|it| it.line(call.line).trim_start().starts_with('@'))
    }

    pub fn option_text(&mut self, call: &Call<'w>, name: &str) -> Option<String> {
        let value = self.option(call, name);
        (value != Value::Nothing).then(|| self.path_text(value))
    }

    pub(super) fn invoke(&mut self, invocation: &'w Invocation) -> Value<'w> {
        let call = self.prepare(invocation);
        self.dispatch(call)
    }

    pub(super) fn prepare(&mut self, invocation: &'w Invocation) -> Call<'w> {
        let mut call = self.call_of(&invocation.callee, invocation.line);
        for (keyword, expr) in &invocation.arguments {
            let value = self.evaluate(expr);
            match (keyword, self.thing(value)) {
                (Some(keyword), _) => call.keywords.push(((**keyword).into(), value)),
                (None, Some(&Thing::Spread(inner))) => match self.peek(inner) {
                    list @ Value::List(_) => call.arguments.extend(self.items(list)),
                    record if self.is_record(record) => call.keywords.extend(self.fields(record)),
                    _ => call.arguments.push(value),
                },
                (None, _) => call.arguments.push(value),
            }
        }
        call
    }

    /// With no arguments so far.
    pub(super) fn call_of(&mut self, callee: &'w Expr, line: u32) -> Call<'w> {
        let (value, receiver, word) = match callee {
            Expr::Member(of, word) => {
                let of = self.evaluate(of);
                (
                    self.member(of, &word.text, self.target(word)),
                    Some(of),
                    Some(word),
                )
            }
            Expr::Name(word) => (self.name(word), None, Some(word)),
            Expr::Index(of, _) => return self.call_of(of, line),
            other => (self.evaluate(other), None, None),
        };
        let links = word.map(|it| self.links(it)).unwrap_or_default();
        let mut call = self.call_to(value, Vec::new());
        let origin = links.iter().find_map(|&it| self.survey.origin(it));
        let is_own = links.iter().any(|it| it.edge.evidence == Evidence::Exact);
        call.origin = origin.or(call.origin.filter(|_| !is_own));
        call.target = call.target.or(word.and_then(|it| self.target(it)));
        call.name = match (&call.origin, word) {
            (Some(it), Some(word)) if it.package == GLOBALS => &word.text,
            (Some(it), _) if it.name.is_empty() && self.call_behind(value).is_none() => DEFAULT,
            (Some(it), Some(_)) if receiver.is_none() => it.leaf(),
            (_, word) => word.map_or("", |it| &it.text),
        }
        .to_owned();
        (call.line, call.is_bare) = (line, receiver.is_none());
        call.receiver = receiver.unwrap_or(self.frame.this);
        call
    }

    /// A call that the source does not spell.
    pub(super) fn call_to(&self, callee: Value<'w>, arguments: Vec<Value<'w>>) -> Call<'w> {
        Call {
            file: self.frame.file,
            line: 0,
            name: String::new(),
            origin: self.origin_of(callee),
            target: self
                .symbol_of(callee)
                .filter(|_| !matches!(callee, Value::Code(_))),
            callee,
            receiver: Value::Unknown,
            is_bare: true,
            arguments,
            keywords: Vec::new(),
        }
    }

    /// A place in a file, for what is registered by convention.
    pub fn call_at(&self, file: FileId) -> Call<'w> {
        Call {
            file,
            line: 1,
            ..self.call_to(Value::Unknown, Vec::new())
        }
    }

    pub fn call_here(&self) -> Call<'w> {
        self.call_at(self.frame.file)
    }

    pub(super) fn dispatch(&mut self, mut call: Call<'w>) -> Value<'w> {
        if let Some(result) = self.eager_builtin(&call) {
            return result;
        }
        if let Value::Entry(entry) = call.callee {
            return (self.routers.framework_of(entry).apply)(self, entry, &call);
        }
        self.inherit_origin(&mut call);
        if let Some(result) = self.by_framework(&call) {
            return result;
        }
        let is_eager = self.is_eager(&call);
        let value = self.new_object(Thing::Called(call.into()));
        if is_eager {
            self.next(value, true);
        }
        value
    }

    /// A project's own subclass of a framework's router is made as that is.
    fn inherit_origin(&mut self, call: &mut Call<'w>) {
        let class = call.target.or_else(|| self.symbol_of(call.callee));
        let Some(class) =
            class.filter(|it| it.definition().kind.is_type() && call.origin.is_none())
        else {
            return;
        };
        let mut bases = class
            .bases()
            .into_iter()
            .filter_map(|it| self.survey.origin(it));
        let is_router = |it: &Origin| {
            let mut frameworks = self.survey.frameworks_of(call.file);
            frameworks.any(|one| one.owns(&it.package) && has(one.routers, it.leaf()))
        };
        if let Some(origin) = bases.find(is_router) {
            call.name = origin.leaf().to_owned();
            call.origin = Some(origin);
        }
    }

    pub(super) fn framework_of(&self, value: Value<'w>) -> Option<&'static Framework> {
        match value {
            Value::Router(router) => Some(self.routers[router].framework),
            Value::Entry(entry) => Some(self.routers.framework_of(entry)),
            _ => None,
        }
    }

    fn by_framework(&mut self, call: &Call<'w>) -> Option<Value<'w>> {
        let has_implicit_this = matches!(self.family(call.file), Some(Family::Jvm | Family::Ruby));
        let mut receiver = match call.is_bare && !has_implicit_this {
            true => Value::Unknown,
            false => self.peek(call.receiver),
        };
        let survey = self.survey;
        let owners = || {
            survey
                .frameworks_of(call.file)
                .filter(|it| call.is(it) || has(it.loose, &call.name))
        };
        if self.framework_of(receiver).is_none() {
            if let Some(result) = owners().find_map(|it| (it.call)(self, call)) {
                return Some(result);
            }
            let is_method = !call.is_bare || has_implicit_this;
            let framework = owners().find(|it| is_method && it.is_on_router(call))?;
            receiver = self.force(call.receiver);
            if self.framework_of(receiver).is_none() {
                receiver = Value::Router(self.adopt(framework, call));
            }
        }
        let framework = self.framework_of(receiver)?;
        let is_own = call.origin.is_none()
            && (call.target.is_some() || matches!(call.callee, Value::Code(_)));
        if is_own && (call.is_bare || !has(framework.triggers, &call.name)) {
            return None;
        }
        let result = match receiver {
            Value::Router(router) => (framework.method)(self, router, call),
            Value::Entry(entry) => (framework.refine)(self, entry, call),
            _ => None,
        };
        let is_view = has(framework.views, &call.name);
        result.or((is_view || framework.is_fluent && !call.is_bare).then_some(receiver))
    }

    /// A router for a receiver that is known to be one, though not where it comes from.
    pub fn adopt(&mut self, framework: &'static Framework, call: &Call<'w>) -> RouterId {
        let router = self.routers.add(framework);
        self.routers[router].is_app = call
            .path()
            .split('.')
            .rev()
            .nth(1)
            .is_some_and(|it| has(framework.apps, it));
        self.settle(call.receiver, Value::Router(router));
        router
    }
}
