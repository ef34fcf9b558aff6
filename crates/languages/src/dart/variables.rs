//! Fields, top-level variables and locals. A variable keeps the type with which it is declared or initialised.

use callweave_facts::{Bind, BindingFlags, DefinitionKind, ScopeId, TermId, Timing};

use super::{Extractor, VARIABLE, children_of_kind, is_private};
use crate::lowering::Lowering;
use crate::syntax::Node;

/// A member of which only the type is known.
pub(super) fn typed(declared: TermId) -> Bind {
    Bind {
        space: VARIABLE,
        ..Bind::variable(Timing::Hoisted, Some(declared), None)
    }
}

/// Each name of a declaration, with its initialiser.
fn declarators(head: Node<'_>) -> impl Iterator<Item = (Node<'_>, Option<Node<'_>>)> {
    let lists = head.children().filter(|it| it.kind().ends_with("_list"));
    lists
        .flat_map(Node::children)
        .map(|it| (it.field("name").unwrap_or(it), it.field("value")))
}

/// The private final fields that a member declares.
pub(super) fn stable_fields(member: Node<'_>) -> impl Iterator<Item = &str> {
    let head = member.part("declaration");
    head.filter(|it| it.has("final") && !it.has("static"))
        .into_iter()
        .flat_map(declarators)
        .map(|it| it.0.text())
        .filter(|it| is_private(it))
}

/// What a name is bound to. Only one that never changes stands for the function that it is given.
fn holding(declared: Option<TermId>, value: Option<TermId>, is_final: bool) -> Bind {
    match (declared, value.filter(|&it| it != TermId::NOTHING)) {
        (None, Some(value)) if is_final => Bind {
            space: VARIABLE,
            ..Bind::variable(Timing::Hoisted, None, Some(value))
        },
        (declared, value) => typed(declared.or(value).unwrap_or(TermId::UNKNOWN)),
    }
}

impl<'t> Extractor<'t> {
    pub(super) fn variables(&mut self, whole: Node<'t>, head: Node<'t>) {
        let kind = match self.out.scope() {
            _ if head.has("const") => DefinitionKind::Constant,
            ScopeId::ROOT => DefinitionKind::Variable,
            _ => DefinitionKind::Field,
        };
        let (is_static, is_final) = (head.has("static"), head.has("final") || head.has("const"));
        let (sees_header, mut first) = (!is_static && !head.has("late"), None);
        for (name, value) in declarators(head) {
            let around = if first.is_none() { whole } else { name };
            let id = self.out.declare(name, kind, around, value);
            self.out.enter_definition(id);
            self.decorate(id, around);
            let declared = *first.get_or_insert_with(|| self.declared_in(head));
            let value = value.map(|it| match sees_header {
                true => self.in_header(|this| this.expected(it, declared)),
                false => self.expected(it, declared),
            });
            self.out.leave_definition();
            let mut bind = holding(declared, value, is_final);
            bind.definition = Some(id);
            bind.flags.set(BindingFlags::STATIC, is_static);
            self.publish(name.text(), bind);
        }
    }

    pub(super) fn local_variables(&mut self, node: Node<'t>) {
        let (declared, is_final) = (
            self.declared_in(node),
            node.has("final") || node.has("const"),
        );
        for declarator in
            std::iter::once(node).chain(children_of_kind(node, "initialized_identifier"))
        {
            let value = declarator.field("value");
            let value = value.map(|it| self.expected(it, declared));
            let name = declarator.field("name").map_or("", Node::text);
            self.bind_local(name, holding(declared, value, is_final));
        }
    }

    /// A parameter, or a variable of a loop or a pattern.
    pub(super) fn local(&mut self, name: &'t str, value: TermId) {
        self.bind_local(name, holding(None, Some(value), true));
    }

    fn bind_local(&mut self, name: &'t str, bind: Bind) {
        self.out.local(name, VARIABLE, bind.declared, bind.value);
        self.locals.declare(name);
    }
}
