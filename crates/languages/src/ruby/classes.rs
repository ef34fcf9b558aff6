//! Classes and modules, however they are made or reopened.

use callweave_facts::{
    BaseKind, Bind, DefinitionFlags, DefinitionId, DefinitionKind, ScopeId, ScopeKind, Space, Term,
    TermId, Visibility,
};

use super::literals::{arguments, items, names_given};
use super::{Context, Extractor, Holder, ROOT, Side, lists, model};
use crate::lowering::Lowering;
use crate::syntax::Node;

/// No real class has a longer name. Past it names stop growing, which keeps deep nesting cheap.
const MOST_NAME_BYTES: usize = 256;

/// How often one file may reopen a class. Each lookup reads every part, so later ones stand alone.
const MOST_PARTS: usize = 64;

/// Other packages' classes that projects reopen to add their helpers.
const REOPENED: &str = "Minitest.Test Minitest.Spec ActiveSupport.TestCase ActionDispatch.IntegrationTest \
    ActionController.TestCase ActionController.Base ActiveRecord.Base Test.Unit.TestCase";

fn joined(outer: &str, name: &str) -> String {
    match outer.len() {
        0 => name.to_owned(),
        length if length > MOST_NAME_BYTES => outer.to_owned(),
        _ => format!("{outer}.{name}"),
    }
}

/// The receiver of `Struct.new`, `Data.define`, `Class.new` or `Module.new`.
fn maker_of(call: Node<'_>) -> Option<&str> {
    let receiver = call.field("receiver")?.text().trim_start_matches("::");
    match (receiver, call.field("method")?.text()) {
        ("Struct" | "Class" | "Module", "new") | ("Data", "define") => Some(receiver),
        _ => None,
    }
}

impl<'t> Extractor<'t> {
    pub(super) fn class(&mut self, node: Node<'t>) -> TermId {
        let (Some(name), body) = (node.field("name"), node.field("body")) else {
            self.values(node);
            return TermId::UNKNOWN;
        };
        let is_module = node.kind() == "module";
        let last = name.field("name").unwrap_or(name);
        let whole = joined(&self.namespace_of(name), last.text());
        if model::defines(&whole) {
            let name = if whole == "Kernel" { ROOT } else { &whole };
            let instance = self.out.builtin(name, &[]);
            let holder = self.extension(instance, name);
            return self.body(Context::of_body(holder), body);
        }
        let only_wraps = is_module
            && items(body).next().is_some()
            && items(body).all(|it| matches!(it.kind(), "class" | "module"));
        let context = if only_wraps {
            let scope = self.out.open_namespace(&whole);
            self.out.close_scope();
            self.nesting.push((scope, whole.clone()));
            self.here
        } else {
            let kind = if is_module {
                DefinitionKind::Trait
            } else {
                DefinitionKind::Class
            };
            let (id, _) = self.declare_constant(name, kind, node, None);
            let written = node.field("superclass");
            self.out[id].header.end = written.unwrap_or(name).span().end;
            let is_joined = self.opened.get(&whole).is_none_or(|&it| it < MOST_PARTS);
            if is_joined {
                self.bind_constant(id, None);
            }
            self.out.enter_definition(id);
            let holder = self.holder(id, is_joined.then_some(&whole));
            match items(written).next() {
                Some(written) => self.superclass(holder, last.text(), written),
                None if lists(REOPENED, &whole) => {
                    let outside = self.out.module(&whole);
                    self.add_base(holder, outside, BaseKind::Extends);
                }
                None => {}
            }
            self.nesting.push((holder.members, whole.clone()));
            Context::of_body(holder)
        };
        *self.opened.entry(whole).or_default() += 1;
        self.out.enter_scope(self.lexical_scope());
        self.body(context, body);
        self.out.close_scope();
        self.nesting.pop();
        if !only_wraps {
            self.out.leave_definition();
        }
        TermId::UNKNOWN
    }

    fn lexical_scope(&self) -> ScopeId {
        self.nesting.last().map_or(ScopeId::ROOT, |it| it.0)
    }

    pub(super) fn namespace_within(&self, name: &str) -> String {
        joined(self.nesting.last().map_or("", |it| &it.1), name)
    }

    fn body(&mut self, context: Context<'t>, body: Option<Node<'t>>) -> TermId {
        self.within(context, ScopeKind::Block, false, |this| {
            body.map_or(TermId::NOTHING, |it| this.expression(it))
        })
    }

    /// The dotted name of what holds the constant `C` or `A::B::C`. Unless the file says where `A` is, it is taken
    /// to be in the innermost namespace.
    fn namespace_of(&self, name: Node<'_>) -> String {
        let innermost = self.nesting.last().map_or("", |it| &it.1);
        let Some(path) = name.field("scope").map(Node::text) else {
            return if name.kind() == "scope_resolution" {
                ""
            } else {
                innermost
            }
            .to_owned();
        };
        let first = path.split("::").next().unwrap_or_default();
        let mut around = self.nesting.iter().rev().map(|it| it.1.as_str());
        let home = match first {
            "" => "",
            "self" => return innermost.to_owned(),
            _ => around
                .find(|it| self.opened.contains_key(&joined(it, first)))
                .unwrap_or(innermost),
        };
        let names = path.split("::").filter(|it| !it.is_empty());
        names.fold(home.to_owned(), |outer, it| joined(&outer, it))
    }

    /// Defines a constant in the namespace that its name says, and gives its whole dotted name too.
    pub(super) fn declare_constant(
        &mut self,
        name: Node<'t>,
        kind: DefinitionKind,
        whole: Node<'t>,
        value: Option<Node<'t>>,
    ) -> (DefinitionId, String) {
        let (last, namespace) = (name.field("name").unwrap_or(name), self.namespace_of(name));
        self.part(name, "scope");
        self.out.enter_scope(self.lexical_scope());
        let is_elsewhere = name.kind() == "scope_resolution";
        if is_elsewhere {
            self.out.open_namespace(&namespace);
        }
        let id = self.out.declare(last, kind, whole, value);
        (0..=u8::from(is_elsewhere)).for_each(|_| self.out.close_scope());
        (id, joined(&namespace, last.text()))
    }

    /// Gives a definition its scope of members. With a dotted name, other files may reopen it.
    pub(super) fn holder(&mut self, id: DefinitionId, name: Option<&str>) -> Holder {
        self.out.enter_scope(self.lexical_scope());
        let members = self.out.open_members(id, ScopeKind::Members);
        self.out.close_scope();
        self.out.close_scope();
        name.into_iter().for_each(|it| self.out.share(members, it));
        let instance = self.out.term(Term::This(members));
        Holder {
            members,
            definition: Some(id),
            instance,
            class: self.out.term(Term::ClassOf(instance)),
        }
    }

    /// What holds the methods that a class is given from outside its body.
    fn extension(&mut self, target: TermId, name: &str) -> Holder {
        let id = self.out.open_extension(target, name, None);
        self.out.close_scope();
        let members = self.out[id].members;
        let instance = self.out.term(Term::This(members));
        Holder {
            members,
            definition: None,
            instance,
            class: self.out.term(Term::ClassOf(instance)),
        }
    }

    /// The holder of what is added to the object that `written` names.
    pub(super) fn reopened(&mut self, written: Node<'t>, class: TermId) -> Holder {
        let name = written.field("name").unwrap_or(written).text();
        let is_own = self
            .here
            .holder
            .definition
            .is_some_and(|it| self.out[self.out[it].name] == *name);
        match written.kind() {
            "self" if self.here.this_side == Some(Side::Class) => self.here.holder,
            "constant" if is_own => self.here.holder,
            "constant" | "scope_resolution" => {
                let instance = self.instance_of(class, &[]);
                self.extension(instance, name)
            }
            _ => {
                let members = self.out.new_scope(ScopeKind::Members);
                let instance = TermId::UNKNOWN;
                Holder {
                    members,
                    definition: None,
                    instance,
                    class: self.out.likely(class),
                }
            }
        }
    }

    pub(super) fn singleton_class(&mut self, node: Node<'t>) -> TermId {
        let object = self.part(node, "value");
        let holder = node
            .field("value")
            .map_or(self.here.holder, |it| self.reopened(it, object));
        let context = Context {
            this: self.out.builtin(model::CLASS, &[]),
            this_side: None,
            side: Side::Class,
            ..Context::of_body(holder)
        };
        self.body(context, node.field("body"));
        TermId::UNKNOWN
    }

    fn superclass(&mut self, holder: Holder, name: &str, written: Node<'t>) {
        if let Some(maker) = maker_of(written) {
            return self.make(holder, maker, written);
        }
        // The class is not yet there to hide another of its name.
        let class = match self.nesting.iter().nth_back(1) {
            Some(&(outer, _)) if written.text() == name => {
                self.constant(name, outer, written.start())
            }
            _ => self.expression(written),
        };
        self.inherit(holder, class, BaseKind::Extends);
        // Projects add assertions of their own by reopening the module that every test case includes.
        if self.is_test
            && ["Test", "TestCase"]
                .iter()
                .any(|it| written.text().ends_with(it))
        {
            let assertions = self.constant_spelled("::Minitest::Assertions");
            let assertions = self.instance_of(assertions, &[]);
            self.add_base(holder, assertions, BaseKind::Implements);
        }
    }

    /// The class that a call makes, if it makes one. `named` is the constant that it is given to, and the assignment.
    pub(super) fn made_class(
        &mut self,
        named: Option<(Node<'t>, Node<'t>)>,
        call: Node<'t>,
    ) -> Option<TermId> {
        let maker = maker_of(call)?;
        let kind = if maker == "Module" {
            DefinitionKind::Trait
        } else {
            DefinitionKind::Class
        };
        let (id, name) = match named {
            Some((name, whole)) => {
                let (id, name) = self.declare_constant(name, kind, whole, call.field("block"));
                self.bind_constant(id, None);
                (id, Some(name))
            }
            None => {
                let id = self
                    .out
                    .define(&format!("<{maker}>"), kind, call.span(), call.start());
                self.out[id].header.end = call.field("block").map_or(call.span().end, Node::start);
                self.out[id].flags |= DefinitionFlags::LOCAL;
                self.out[id].visibility = Visibility::Private;
                (id, None)
            }
        };
        self.out.enter_definition(id);
        let holder = self.holder(id, name.as_deref());
        self.make(holder, maker, call);
        self.out.leave_definition();
        self.out.open_scope(ScopeKind::Block);
        self.out.bind(maker, Bind::item(id, Space::TYPE));
        let class = self.out.silent_name(maker, Space::TYPE);
        self.out.close_scope();
        Some(class)
    }

    fn make(&mut self, holder: Holder, maker: &str, call: Node<'t>) {
        let (receiver, given) = (self.part(call, "receiver"), self.arguments(arguments(call)));
        if let Some(method) = call.field("method") {
            self.send(receiver, method.text(), &given, method.start());
        }
        let base = match maker {
            "Struct" | "Data" => Some(receiver),
            _ => given.first().copied(),
        };
        base.into_iter()
            .for_each(|it| self.inherit(holder, it, BaseKind::Extends));
        self.within(Context::of_body(holder), ScopeKind::Block, true, |this| {
            for (name, node) in names_given(call)
                .into_iter()
                .filter(|it| it.1.kind() != "string")
            {
                this.forwarder(name, node, call, Some(0), |_| TermId::UNKNOWN);
                if maker == "Struct" {
                    this.forwarder(&format!("{name}="), node, call, Some(1), |_| {
                        TermId::UNKNOWN
                    });
                }
            }
            if let Some(block) = call.field("block") {
                for parameter in items(block.field("parameters")) {
                    this.new_local(parameter.text(), holder.class);
                }
                this.part(block, "body");
            }
        });
    }

    /// The module that `class_methods do … end` stands for.
    pub(super) fn inner_module(&mut self, name: &str, call: Node<'t>) {
        self.out.enter_scope(self.lexical_scope());
        let id = self
            .out
            .define(name, DefinitionKind::Trait, call.span(), call.start());
        self.out.close_scope();
        self.out[id].header.end = call.field("block").map_or(call.span().end, Node::start);
        self.bind_constant(id, None);
        let whole = self.namespace_within(name);
        let holder = self.holder(id, Some(&whole));
        *self.opened.entry(whole).or_default() += 1;
        self.out.enter_definition(id);
        self.block(call.field("block"), Context::of_body(holder), false);
        self.out.leave_definition();
    }
}
