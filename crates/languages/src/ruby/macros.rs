//! The calls in a class's body that define methods, or say who may call them.

use callweave_facts::{Bind, DefinitionId, Space, Term, TermId, Visibility};

use super::literals::{arguments, names_given, option, spelling};
use super::mixins::CLASS_METHODS;
use super::{Context, Extractor, Side};
use crate::syntax::Node;

impl<'t> Extractor<'t> {
    /// Runs after the call's arguments have been walked. Says whether it has walked the call's block.
    pub(super) fn class_macro(&mut self, name: &str, call: Node<'t>) -> bool {
        match name {
            "attr" | "attr_reader" => self.attributes(call, true, false),
            "attr_writer" => self.attributes(call, false, true),
            "attr_accessor" => self.attributes(call, true, true),
            "public" => self.restrict(call, Visibility::Public),
            "protected" => self.restrict(call, Visibility::Internal),
            "private" => self.restrict(call, Visibility::Private),
            "private_class_method" => {
                for name in methods_given(call) {
                    self.set_visibility(name, Side::Class, Visibility::Private);
                }
            }
            "module_function" => self.module_functions(call),
            "alias_method" => {
                if let [new, old] = names_given(call)[..] {
                    self.other_name(new, old, call);
                }
            }
            "delegate" | "instance_delegate" => self.delegates(call),
            "def_delegators"
            | "def_instance_delegators"
            | "def_delegator"
            | "def_instance_delegator" => {
                self.forwardable(call, name.ends_with('s'));
            }
            "define_method" => return self.defined_by_block(call, self.here.side),
            "define_singleton_method" => return self.defined_by_block(call, Side::Class),
            "class_methods" if call.field("block").is_some() => {
                self.inner_module(CLASS_METHODS, call);
                return true;
            }
            _ => return self.rails_macro(name, call),
        }
        false
    }

    /// `singleton_class.attr_reader :a`, or the same through `send`.
    pub(super) fn singleton_attributes(&mut self, name: &str, call: Node<'t>) {
        let given = names_given(call);
        let (name, names) = match (name, &given[..]) {
            ("send" | "__send__", [first, rest @ ..]) => (first.0, rest),
            (_, all) => (name, all),
        };
        if let Some(kind @ ("reader" | "writer" | "accessor")) = name.strip_prefix("attr_") {
            let around = self.here;
            self.here = Context {
                side: Side::Class,
                visibility: Visibility::Public,
                ..around
            };
            self.accessors(names, call, kind != "writer", kind != "reader");
            self.here = around;
        }
    }

    pub(super) fn attributes(&mut self, call: Node<'t>, reads: bool, writes: bool) {
        self.accessors(&names_given(call), call, reads, writes);
    }

    /// A writer may be given anything, so the variable's other values are only likely.
    fn accessors(&mut self, names: &[(&str, Node<'t>)], call: Node<'t>, reads: bool, writes: bool) {
        for &(name, node) in names {
            let variable = format!("@{name}");
            if reads {
                self.forwarder(name, node, call, Some(0), |this| {
                    this.out
                        .silent_member(this.here.this, &variable, Space::VALUE)
                });
            }
            if writes {
                self.forwarder(&format!("{name}="), node, call, Some(1), |_| {
                    TermId::UNKNOWN
                });
                self.set_field(&variable, self.here.side.space(), node, TermId::UNKNOWN);
            }
        }
    }

    fn restrict(&mut self, call: Node<'t>, visibility: Visibility) {
        if arguments(call).next().is_none() {
            (self.here.visibility, self.here.copies_to_class) = (visibility, false);
        }
        for name in methods_given(call) {
            self.set_visibility(name, self.here.side, visibility);
        }
    }

    fn module_functions(&mut self, call: Node<'t>) {
        if arguments(call).next().is_none() {
            (self.here.visibility, self.here.copies_to_class) = (Visibility::Public, true);
        }
        for name in methods_given(call) {
            if let Some(id) = self.method_named(name, Side::Instance) {
                self.bind_method_on(Side::Class, id);
            }
        }
    }

    pub(super) fn alias(&mut self, node: Node<'t>) -> TermId {
        let [new, old] = ["name", "alias"].map(|it| {
            let written = node.field(it).filter(|it| it.kind() != "global_variable")?;
            Some((spelling(written).unwrap_or(written.text()), written))
        });
        if let Some((new, old)) = new.zip(old) {
            self.other_name(new, old, node);
        }
        TermId::NOTHING
    }

    /// An alias is a method that calls the one that had the old name at that point.
    fn other_name(&mut self, new: (&str, Node<'t>), old: (&str, Node<'t>), whole: Node<'t>) {
        let (original, side) = (self.method_named(old.0, self.here.side), self.here.side);
        let id = self.forwarder(new.0, new.1, whole, None, |this| {
            let callee = match original {
                Some(id) => {
                    this.out.bind(old.0, Bind::item(id, Space::VALUE));
                    this.out.silent_name(old.0, Space::VALUE)
                }
                None => {
                    let mut of = this.out.term(Term::Super(this.here.holder.members));
                    if side == Side::Class {
                        of = this.out.term(Term::ClassOf(of));
                    }
                    let [inherited, any] = [of, this.here.this]
                        .map(|it| this.out.silent_member(it, old.0, Space::VALUE));
                    let any = this.out.likely(any);
                    this.out.first(&[inherited, any])
                }
            };
            let (callee, rest) = (this.written(callee, old.0, old.1.start()), this.spread());
            this.out.call(callee, &[rest], old.1.start())
        });
        if let Some(original) = original {
            self.out[id].visibility = self.out[original].visibility;
        }
    }

    /// Rails's `delegate :a, to: :b`, or Forwardable's `delegate [:a] => :b`.
    fn delegates(&mut self, call: Node<'t>) {
        let Some(target) = option(call, "to") else {
            for (key, target) in
                arguments(call).filter_map(|it| it.field("key").zip(it.field("value")))
            {
                for node in key
                    .children()
                    .chain([key])
                    .filter(|it| it.kind() != "string_content")
                {
                    spelling(node)
                        .into_iter()
                        .for_each(|it| self.delegate(it, (it, node), target, call));
                }
            }
            return;
        };
        let prefix = option(call, "prefix").filter(|it| it.kind() != "false");
        let prefix = prefix.and_then(|it| spelling(it).or(spelling(target)));
        for (name, node) in names_given(call) {
            let own = prefix.map_or(name.to_owned(), |it| format!("{it}_{name}"));
            self.delegate(&own, (name, node), target, call);
        }
    }

    fn forwardable(&mut self, call: Node<'t>, is_list: bool) {
        let Some(target) = arguments(call).next() else {
            return;
        };
        let mut names = names_given(call);
        names.retain(|it| it.1.start() != target.start());
        match names[..] {
            [name, own] if !is_list => self.delegate(own.0, name, target, call),
            _ => names
                .iter()
                .for_each(|&it| self.delegate(it.0, it, target, call)),
        }
    }

    fn delegate(
        &mut self,
        own: &str,
        (name, node): (&str, Node<'t>),
        target: Node<'t>,
        call: Node<'t>,
    ) {
        self.forwarder(own, node, call, None, |this| {
            let of = match spelling(target).unwrap_or(target.text()) {
                path if path.starts_with(char::is_uppercase) => this.constant_spelled(path),
                path if path.starts_with('@') => {
                    this.out.silent_member(this.here.this, path, Space::VALUE)
                }
                "self.class" => this.out.protocol(this.here.this, "class", &[]),
                path if path.contains('.') => TermId::UNKNOWN,
                path => this.out.protocol(this.here.this, path, &[]),
            };
            let rest = this.spread();
            this.send(of, name, &[rest], node.start())
        });
    }

    /// `define_method(:name) { … }`.
    pub(super) fn defined_by_block(&mut self, call: Node<'t>, side: Side) -> bool {
        let Some((name, node)) = arguments(call)
            .next()
            .and_then(|it| Some((spelling(it)?, it)))
        else {
            return false;
        };
        let around = self.here;
        self.here = Context { side, ..around };
        match call.field("block") {
            Some(block) => _ = self.block_method(name, node, call, block),
            None => _ = self.forwarder(name, node, call, None, |_| TermId::UNKNOWN),
        }
        self.here = around;
        true
    }

    pub(super) fn block_method(
        &mut self,
        name: &'t str,
        at: Node<'t>,
        call: Node<'t>,
        block: Node<'t>,
    ) -> DefinitionId {
        let id = self.declare_method(name, at, call);
        self.bind_method(id);
        self.function(
            id,
            Some(name),
            block.field("parameters"),
            block.field("body"),
            true,
        );
        id
    }
}

/// The methods that a call names, or that its argument defines: `private def a`, `private attr_reader :a`.
fn methods_given(call: Node<'_>) -> Vec<&str> {
    let mut names: Vec<&str> = names_given(call).iter().map(|it| it.0).collect();
    for node in arguments(call) {
        match node.kind() {
            "method" | "singleton_method" => names.extend(node.field("name").map(Node::text)),
            "call" => names.extend(names_given(node).iter().map(|it| it.0)),
            _ => {}
        }
    }
    names
}
