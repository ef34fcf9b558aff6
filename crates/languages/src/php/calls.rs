//! Calls and constructions, and the calls that define something: `define`, and Pest's tests.

use callweave_facts::{
    DefinitionFlags, DefinitionId, DefinitionKind, ReferenceKind, ScopeId, Space, Term, TermId,
    Visibility,
};

use super::classes::SELF;
use super::expressions::is_name;
use super::{Extractor, callee_name, is_among_tests, passed, quoted};
use crate::syntax::Node;

/// The functions that take another's name in a string, each with that argument's position.
const CALLERS_BY_NAME: &[(&str, usize)] = &[
    ("add_action", 1),
    ("add_filter", 1),
    ("array_filter", 1),
    ("array_map", 0),
    ("array_reduce", 1),
    ("array_walk", 1),
    ("call_user_func", 0),
    ("call_user_func_array", 0),
    ("preg_replace_callback", 1),
    ("register_shutdown_function", 0),
    ("set_error_handler", 0),
    ("set_exception_handler", 0),
    ("spl_autoload_register", 0),
    ("uasort", 1),
    ("uksort", 1),
    ("usort", 1),
];

/// What containers call the function or the method that gives an instance of the class that it is passed.
const LOCATORS: &[&str] = &["app", "get", "make", "resolve"];

impl<'t> Extractor<'t> {
    pub(super) fn arguments(&mut self, call: Node<'t>) -> Vec<TermId> {
        let lower = |argument: Node<'t>| {
            let written = argument.children().next_back()?;
            let value = self.expression(written);
            Some(match argument.field("name") {
                Some(name) => self.out.keyword(name.text(), value),
                None if written.kind() == "variadic_unpacking" => {
                    self.out.term(Term::Spread(value))
                }
                None => value,
            })
        };
        let list = call.part("arguments").into_iter().flat_map(Node::children);
        list.filter_map(lower).collect()
    }

    /// `f(...)` calls nothing: it is the function as a value.
    fn call(&mut self, callee: TermId, node: Node<'t>, at: u32) -> TermId {
        if (node.part("arguments")).is_some_and(|it| it.has("variadic_placeholder")) {
            return callee;
        }
        let arguments = self.arguments(node);
        let call = self.out.call(callee, &arguments, at);
        self.assertion(node);
        match arguments.first().map(|&it| &self.out[it]) {
            Some(&Term::ClassOf(instance)) if LOCATORS.contains(&callee_name(node)) => {
                let located = self.out.likely(instance);
                self.out.first(&[call, located])
            }
            _ => call,
        }
    }

    pub(super) fn method_call(&mut self, node: Node<'t>) -> TermId {
        let of = match node.field("scope") {
            None => self.part(node, "object"),
            scope => self.scope(scope),
        };
        let name = node.field("name");
        let callee = self.member(of, name, Space::VALUE);
        self.call(callee, node, name.unwrap_or(node).start())
    }

    pub(super) fn function_call(&mut self, node: Node<'t>) -> TermId {
        let Some(function) = node.field("function") else {
            return self.walk(node);
        };
        let at = function.start();
        if !is_name(function) {
            let value = self.value(function);
            let method = self.out.silent_member(value, "__invoke", Space::VALUE);
            let callee = self.out.first(&[method, value]);
            if function.kind() == "variable_name" {
                self.mention(callee, function.text(), ReferenceKind::Read, at);
            }
            return self.call(callee, node, at);
        }
        let test = self.pest_test(node);
        test.into_iter()
            .for_each(|it| self.out.enter_definition(it));
        let callee = self.path(function.text(), Space::VALUE, at);
        let call = self.call(callee, node, at);
        test.into_iter().for_each(|_| self.out.leave_definition());
        self.defined_constant(node);
        self.named_callback(node);
        call
    }

    pub(super) fn creation(&mut self, node: Node<'t>) -> TermId {
        let Some(class) = node.children().next() else {
            return TermId::UNKNOWN;
        };
        let (at, name) = (class.start(), class.text());
        let is_final = self.class.as_ref().is_some_and(|it| it.is_final);
        let (callee, instance) = match name {
            _ if class.kind() == "anonymous_class" => return self.anonymous_class(class),
            "self" | "static" if self.knows_self() => {
                let own = self.out.silent_name(SELF, Space::TYPE);
                match name {
                    "static" if !is_final => (self.out.likely(own), Some(self.this())),
                    _ => (own, None),
                }
            }
            "self" | "static" => (self.scope(Some(class)), Some(self.this())),
            "parent" => (self.out.term(Term::ClassOf(self.parent())), None),
            _ if is_name(class) => {
                let path = self.path(name, Space::TYPE, at);
                let (call, plain) = (self.call(path, node, at), self.silent_instance(path));
                return self.out.first(&[call, plain]);
            }
            // A name in a variable may be that of any subclass.
            _ => {
                let named = self.scope(Some(class));
                (self.out.likely(named), None)
            }
        };
        if is_name(class) || class.kind() == "variable_name" {
            self.mention(callee, name, ReferenceKind::Read, at);
        }
        let call = self.call(callee, node, at);
        instance.unwrap_or(call)
    }

    /// It is named as Pest reports it: the title of `it('adds')` is "it adds".
    fn pest_test(&mut self, call: Node<'t>) -> Option<DefinitionId> {
        let prefix = match callee_name(call) {
            "it" => "it ",
            "test" | "describe" | "arch" => "",
            _ => return None,
        };
        let title = passed(call).next().filter(|_| self.class.is_none())?;
        let text = quoted(title).filter(|_| is_among_tests(&self.out.facts().path))?;
        let name = format!("{prefix}{}", text.replace("\\'", "'").replace("\\\"", "\""));
        let id = self
            .out
            .define(&name, DefinitionKind::TestCase, call.span(), title.start());
        self.out[id].header.end = title.span().end;
        self.out[id].flags |= DefinitionFlags::TEST;
        self.out[id].visibility = Visibility::Private;
        Some(id)
    }

    /// `define('NAME', …)` makes a global constant, in whatever namespace it stands.
    fn defined_constant(&mut self, call: Node<'t>) {
        let Some(written) = passed(call)
            .next()
            .filter(|_| callee_name(call) == "define")
        else {
            return;
        };
        if let Some(name) = quoted(written).filter(|it| !it.is_empty() && !it.contains('\\')) {
            self.out.enter_scope(ScopeId::ROOT);
            let id = self
                .out
                .define(name, DefinitionKind::Constant, call.span(), written.start());
            self.out[id].header.end = written.span().end;
            self.bind_constant(name, id, Some(TermId::UNKNOWN));
            self.out.close_scope();
        }
    }

    fn named_callback(&mut self, call: Node<'t>) {
        let caller = CALLERS_BY_NAME.iter().find(|it| it.0 == callee_name(call));
        let written = caller.and_then(|it| passed(call).nth(it.1));
        let Some((written, name)) = written.zip(written.and_then(quoted)) else {
            return;
        };
        let parts: Vec<&str> = name.split('\\').filter(|it| !it.is_empty()).collect();
        if let Some(last) = parts.last() {
            let function = self.whole(&parts.join("."), Space::VALUE);
            self.mention(function, last, ReferenceKind::Read, written.start());
        }
    }
}
