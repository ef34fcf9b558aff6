//! Locals, instance and class variables, constants, and assignment to each.

use callweave_facts::{
    Bind, DefinitionId, DefinitionKind, ReferenceKind, ScopeId, Space, Term, TermId, Timing,
    Visibility,
};
use rustc_hash::FxHashMap;

use super::expressions::bracket_of;
use super::literals::items;
use super::{Extractor, Side};
use crate::lowering::Lowering;
use crate::syntax::Node;

/// The instance and class variables. Each is bound once, when all of its values are known.
#[derive(Default)]
pub(super) struct Fields {
    places: FxHashMap<(ScopeId, String, Space), usize>,
    all: Vec<(DefinitionId, Space, Vec<TermId>)>,
}

impl<'t> Extractor<'t> {
    fn home_of(&self, name: &str) -> Option<ScopeId> {
        let frames = self.frames.iter().rev();
        let mut seen = frames.scan(true, |is_seen, it| {
            std::mem::replace(is_seen, it.is_closure).then_some(it)
        });
        seen.find(|it| it.names.contains(name)).map(|it| it.scope)
    }

    pub(super) fn is_local(&self, name: &str) -> bool {
        self.home_of(name).is_some()
    }

    /// A local of the innermost scope, which hides any other.
    pub(super) fn new_local(&mut self, name: &'t str, value: TermId) {
        if let Some(frame) = self.frames.last_mut() {
            frame.names.insert(name);
            let bind = Bind::variable(Timing::Assigned, None, Some(value));
            self.out.bind_in(frame.scope, name, bind);
        }
    }

    pub(super) fn set_local(&mut self, name: &'t str, value: TermId) -> TermId {
        match self.home_of(name) {
            Some(home) => {
                _ = self.out.bind_in(
                    home,
                    name,
                    Bind::variable(Timing::Assigned, None, Some(value)),
                )
            }
            None => self.new_local(name, value),
        }
        value
    }

    pub(super) fn field(&mut self, node: Node<'t>) -> TermId {
        match node.kind() {
            "class_variable" => self.constant(node.text(), self.out.scope(), node.start()),
            _ => self.out.member_at(self.here.this, node, Space::VALUE),
        }
    }

    /// Adds to the values of a variable of the current holder. The first to do so defines it.
    pub(super) fn set_field(&mut self, name: &str, space: Space, node: Node<'t>, value: TermId) {
        let holder = self.here.holder;
        let next = self.fields.all.len();
        let key = (holder.members, name.to_owned(), space);
        let place = *self.fields.places.entry(key).or_insert(next);
        if place == next {
            self.out.enter_scope(holder.members);
            let id = self
                .out
                .define(name, DefinitionKind::Field, node.span(), node.start());
            self.out.close_scope();
            (self.out[id].parent, self.out[id].visibility) =
                (holder.definition, Visibility::Private);
            self.fields.all.push((id, space, Vec::new()));
        }
        self.fields.all[place].2.push(value);
    }

    pub(super) fn bind_fields(&mut self) {
        for (id, space, values) in std::mem::take(&mut self.fields.all) {
            let value = Some(self.out.union(&values));
            let name = self.out[self.out[id].name].to_owned();
            self.out.bind_in(
                self.out[id].scope,
                &name,
                Bind {
                    value,
                    ..Bind::item(id, space)
                },
            );
        }
    }

    pub(super) fn assignment(&mut self, node: Node<'t>) -> TermId {
        let (Some(left), Some(right)) = (node.field("left"), node.field("right")) else {
            self.values(node);
            return TermId::UNKNOWN;
        };
        if matches!(left.kind(), "constant" | "scope_resolution") {
            return self.constant_assignment(node, left, right);
        }
        // The local exists from here on, even within its own initialiser.
        if left.kind() == "identifier" && !self.is_local(left.text()) {
            self.frames
                .last_mut()
                .into_iter()
                .for_each(|it| _ = it.names.insert(left.text()));
        }
        let value = self.expression(right);
        self.store(left, value)
    }

    fn constant_assignment(&mut self, node: Node<'t>, left: Node<'t>, right: Node<'t>) -> TermId {
        if let Some(class) = self.made_class(Some((left, node)), right) {
            return class;
        }
        let (id, _) = self.declare_constant(left, DefinitionKind::Constant, node, Some(right));
        self.out.enter_definition(id);
        let value = self.expression(right);
        self.out.leave_definition();
        self.bind_constant(id, Some(value));
        value
    }

    pub(super) fn bind_constant(&mut self, id: DefinitionId, value: Option<TermId>) {
        let name = self.out[self.out[id].name].to_owned();
        self.out.bind_in(
            self.out[id].scope,
            &name,
            Bind {
                value,
                ..Bind::item(id, Space::TYPE)
            },
        );
    }

    pub(super) fn store(&mut self, target: Node<'t>, value: TermId) -> TermId {
        match target.kind() {
            "identifier" => _ = self.set_local(target.text(), value),
            "instance_variable" | "class_variable" => {
                let space = match target.kind() {
                    "class_variable" => Some(Space::TYPE),
                    _ => self.here.this_side.map(Side::space),
                };
                if let Some(space) = space.filter(|_| self.here.holder.members != ScopeId::ROOT) {
                    self.set_field(target.text(), space, target, value);
                }
                let variable = self.field(target);
                self.out.mark(variable, ReferenceKind::Write);
            }
            "constant" | "scope_resolution" => {
                let (id, _) = self.declare_constant(target, DefinitionKind::Constant, target, None);
                self.bind_constant(id, Some(value));
            }
            "call" | "element_reference" => {
                let (of, name, mut given, at) = self.accessor(target);
                given.push(value);
                self.send(of, &format!("{name}="), &given, at);
            }
            "left_assignment_list" | "destructured_left_assignment" => {
                let mut of = value;
                for (index, item) in (0..u16::MAX).zip(items(target)) {
                    if item.kind() == "rest_assignment" {
                        of = TermId::UNKNOWN;
                    }
                    let part = self.out.term(Term::Part { of, index });
                    self.nested(item, |this| this.store(item, part));
                }
            }
            "rest_assignment" => items(target).for_each(|it| _ = self.store(it, TermId::UNKNOWN)),
            _ => _ = self.expression(target),
        }
        value
    }

    /// The receiver, the getter's name, the keys and the offset of `a.b` or `a[b]`.
    fn accessor(&mut self, target: Node<'t>) -> (TermId, &'t str, Vec<TermId>, u32) {
        match target.field("method") {
            Some(name) => (
                self.part(target, "receiver"),
                name.text(),
                Vec::new(),
                name.start(),
            ),
            None => {
                let (of, keys) = self.subscript_parts(target);
                (of, "[]", keys, bracket_of(target))
            }
        }
    }

    /// `a += b`, or `a ||= b`.
    pub(super) fn update(&mut self, node: Node<'t>) -> TermId {
        let (Some(left), Some(operator)) = (node.field("left"), node.field("operator")) else {
            self.values(node);
            return TermId::UNKNOWN;
        };
        let accessor =
            matches!(left.kind(), "call" | "element_reference").then(|| self.accessor(left));
        let before = match (&accessor, left.kind()) {
            (Some((of, name, keys, at)), _) => self.send(*of, name, keys, *at),
            (_, "identifier") if !self.is_local(left.text()) => {
                self.set_local(left.text(), TermId::NOTHING)
            }
            (_, "instance_variable" | "class_variable" | "constant") => TermId::NOTHING,
            _ => self.expression(left),
        };
        let right = self.part(node, "right");
        let is_field = matches!(left.kind(), "instance_variable" | "class_variable");
        let held = match left.kind() {
            "instance_variable" => {
                self.out
                    .silent_member(self.here.this, left.text(), Space::VALUE)
            }
            "class_variable" => self.free(left.text(), self.out.scope(), Space::TYPE),
            _ => before,
        };
        let value = match operator.kind().trim_end_matches('=') {
            "||" | "&&" => {
                self.out.decision();
                self.out.union(&[before, right])
            }
            name => self.send(held, name, &[right], operator.start()),
        };
        match accessor {
            Some((of, name, mut given, at)) => {
                given.push(value);
                self.send(of, &format!("{name}="), &given, at);
            }
            None => _ = self.store(left, value),
        }
        if is_field { held } else { value }
    }
}
