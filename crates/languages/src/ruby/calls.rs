//! Calls, with or without parentheses, and the ones that name a method or a file.

use callweave_facts::{ReferenceKind, Signature, Space, Term, TermId};

use super::literals::{arguments, spelling};
use super::{Extractor, Side, lists};
use crate::syntax::Node;

/// With an argument, these give an array rather than an element.
const TAKING: &str = "first last pop shift sample min max";

/// What these give by convention, whatever their receiver.
const CONVERSIONS: [(&str, &str); 6] = [
    ("to_s", "String"),
    ("to_sym", "Symbol"),
    ("to_i", "Integer"),
    ("to_f", "Float"),
    ("to_a", "Array"),
    ("to_h", "Hash"),
];

impl<'t> Extractor<'t> {
    /// A local, else a call.
    pub(super) fn bare_name(&mut self, name: &'t str, at: u32) -> TermId {
        if self.is_local(name) {
            return self.out.silent_name(name, Space::VALUE);
        }
        if let Some(parameter) = self.implicit_parameter(name) {
            return parameter;
        }
        let callee = self.callee(None, name, at);
        let call = self.out.call(callee, &[], at);
        self.result(name, call)
    }

    fn callee(&mut self, receiver: Option<TermId>, name: &str, at: u32) -> TermId {
        match receiver {
            Some(of) => self.out.member(of, name, Space::VALUE, at),
            None => {
                let method = self.free(name, self.out.scope(), Space::VALUE);
                self.written(method, name, at)
            }
        }
    }

    /// The value of a call with no receiver.
    fn result(&mut self, name: &str, call: TermId) -> TermId {
        match name {
            "raise" | "fail" => TermId::NOTHING,
            _ => self.in_example(name, call),
        }
    }

    pub(super) fn send(&mut self, of: TermId, name: &str, arguments: &[TermId], at: u32) -> TermId {
        let callee = self.callee(Some(of), name, at);
        self.out.call(callee, arguments, at)
    }

    pub(super) fn super_method(&mut self, word: Node<'t>) -> TermId {
        let method = match self.here.method.zip(self.here.this_side) {
            Some((name, side)) => {
                let mut of = self.out.term(Term::Super(self.here.holder.members));
                if side == Side::Class {
                    of = self.out.term(Term::ClassOf(of));
                }
                let method = self.out.silent_member(of, name, Space::VALUE);
                // Wrapped, so that what is not found is not guessed at: the likeliest guess is the method itself.
                self.out.first(&[method])
            }
            None => self.out.first(&[]),
        };
        self.written(method, "super", word.start())
    }

    pub(super) fn call(&mut self, node: Node<'t>) -> TermId {
        if let Some(class) = self.made_class(None, node) {
            return class;
        }
        let (method, written) = (node.field("method"), node.field("receiver"));
        let (name, at) = method.map_or(("call", node.start()), |it| (it.text(), it.start()));
        let receiver = written.map(|it| self.expression(it));
        let callee = match method.filter(|it| it.kind() == "super" && written.is_none()) {
            Some(word) => self.super_method(word),
            None => self.callee(receiver, name, at),
        };
        let is_macro = self.here.is_body && written.is_none_or(|it| it.kind() == "self");
        if self.suite(name, node) || (is_macro && name == "scope" && self.named_scope(node)) {
            let rest = self.spread();
            self.out.call(callee, &[rest], at);
            return TermId::UNKNOWN;
        }
        let mut given = self.arguments(arguments(node));
        let has_walked_block = is_macro && self.class_macro(name, node);
        if self.here.is_body
            && written
                .is_some_and(|it| matches!(it.text(), "singleton_class" | "self.singleton_class"))
        {
            self.singleton_attributes(name, node);
        }
        if let Some(block) = node.field("block").filter(|_| !has_walked_block) {
            let value = self.block_of(name, node, receiver, block);
            let place = given
                .iter()
                .take_while(|&&it| !matches!(self.out[it], Term::Spread(_)))
                .count();
            given.insert(place, self.out.keyword(Signature::TRAILING, value));
        }
        if name == "super" && node.field("arguments").is_none() {
            given.push(self.spread());
        }
        let named = self.named_by_literal(name, node, receiver, &given);
        let call = self.out.call(callee, &given, at);
        match name {
            "include" | "extend" | "prepend" => {
                self.mix(name, node, receiver.unwrap_or(self.here.this), &given)
            }
            "require" | "require_relative" | "load" | "autoload" if written.is_none() => {
                self.require(name, node)
            }
            "create_table" if self.out.facts().path.ends_with("db/schema.rb") => self.table(node),
            "call" if written.is_some_and(|it| self.is_own_block(it.text())) => {
                self.yielded(&given)
            }
            _ => {}
        }
        match (named, receiver) {
            (Some(named), _) => named,
            (_, Some(of)) if arguments(node).next().is_some() && lists(TAKING, name) => {
                self.out.likely(of)
            }
            (_, Some(_)) if let Some((_, class)) = CONVERSIONS.iter().find(|it| it.0 == name) => {
                let converted = self.out.builtin(class, &[]);
                let converted = self.out.likely(converted);
                self.out.first(&[call, converted])
            }
            (_, Some(of)) => self.record_from(name, node, of, call),
            (_, None) => {
                let call = self.record_from(name, node, self.here.this, call);
                self.result(name, call)
            }
        }
    }

    /// Spreads come last. Keywords count as one too, since they may fill a positional parameter as a hash.
    pub(super) fn arguments(&mut self, nodes: impl Iterator<Item = Node<'t>>) -> Vec<TermId> {
        let (mut given, mut spreads) = (Vec::new(), false);
        for node in nodes {
            match node.kind() {
                "pair" => {
                    let value = self.nested(node, |this| this.pair(node));
                    let key = node.field("key").and_then(spelling);
                    given.extend(key.map(|it| self.out.keyword(it, value)));
                    spreads = true;
                }
                "splat_argument" | "hash_splat_argument" | "forward_argument" => {
                    self.expression(node);
                    spreads = true;
                }
                "block_argument" => {
                    let block = self.block_argument(node);
                    given.push(self.out.keyword(Signature::TRAILING, block));
                }
                _ => given.push(self.expression(node)),
            }
        }
        given.extend(spreads.then(|| self.spread()));
        given
    }

    /// `send(:name, …)` calls a method, and `method(:name)` refers to one.
    fn named_by_literal(
        &mut self,
        name: &str,
        node: Node<'t>,
        receiver: Option<TermId>,
        given: &[TermId],
    ) -> Option<TermId> {
        let sends = lists("send __send__ public_send try try!", name);
        let first = arguments(node)
            .next()
            .filter(|_| sends || name == "method")?;
        // A string is as likely to be a message for a socket.
        let target = spelling(first).filter(|_| first.kind() != "string" || receiver.is_none())?;
        let callee = self.callee(receiver, target, first.start());
        if !sends {
            return Some(callee);
        }
        if matches!(target, "include" | "extend" | "prepend") {
            self.mix(target, node, receiver.unwrap_or(self.here.this), given);
        }
        Some(self.out.call(callee, given.get(1..)?, first.start()))
    }

    fn require(&mut self, name: &str, node: Node<'t>) {
        let Some(written) = arguments(node).nth(usize::from(name == "autoload")) else {
            return;
        };
        let Some(path) = spelling(written) else {
            return;
        };
        let module = match name {
            "require_relative" => self.out.module(&format!("./{path}")),
            _ => self.out.module(path.trim_start_matches("./")),
        };
        let path = self.out.intern(path);
        self.out
            .refer(module, path, ReferenceKind::Import, written.start());
    }
}
