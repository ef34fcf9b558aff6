//! Types as they are written, and type parameters.

use callweave_facts::{
    Base, BaseKind, Bind, ReferenceKind, Run, ScopeKind, Space, Term, TermId, Timing, with_arity,
};
use rustc_hash::FxHashMap;

use super::{ARRAY, Extractor, NULLABLE, spelling};
use crate::lowering::Lowering;
use crate::syntax::Node;

/// The last identifier of a name or a member access, and its type arguments.
pub(super) fn simple_name(node: Node<'_>) -> (Node<'_>, Option<Node<'_>>) {
    let last = node.field("name").unwrap_or(node);
    match last.kind() {
        "generic_name" => (
            last.children().next().unwrap_or(last),
            last.part("type_argument_list"),
        ),
        _ => (last, None),
    }
}

fn predefined(keyword: &str) -> &'static str {
    match keyword {
        "bool" => "Boolean",
        "byte" => "Byte",
        "sbyte" => "SByte",
        "char" => "Char",
        "short" => "Int16",
        "ushort" => "UInt16",
        "int" => "Int32",
        "uint" => "UInt32",
        "long" => "Int64",
        "ulong" => "UInt64",
        "nint" => "IntPtr",
        "nuint" => "UIntPtr",
        "float" => "Single",
        "double" => "Double",
        "decimal" => "Decimal",
        "string" => "String",
        _ => "Object",
    }
}

impl<'t> Extractor<'t> {
    pub(super) fn type_of(&mut self, node: Option<Node<'t>>) -> TermId {
        node.map_or(TermId::UNKNOWN, |node| {
            self.nested(node, |this| this.lower_type(node))
        })
    }

    /// `None` for `var`, and where no type is written.
    pub(super) fn declared(&mut self, node: Option<Node<'t>>) -> Option<TermId> {
        node.filter(|it| it.field("type").unwrap_or(*it).text() != "var")
            .map(|it| self.type_of(Some(it)))
    }

    fn lower_type(&mut self, node: Node<'t>) -> TermId {
        let inner = node.field("type");
        match node.kind() {
            "predefined_type" if node.text() == "void" => TermId::NOTHING,
            "predefined_type" => self.out.builtin(predefined(node.text()), &[]),
            "identifier" if node.text() == "dynamic" => TermId::UNKNOWN,
            "identifier" | "generic_name" | "qualified_name" | "alias_qualified_name" => {
                let (path, arguments) = self.type_path(node);
                self.out.type_named(path, &arguments)
            }
            "array_type" => {
                let element = self.type_of(inner);
                node.field("rank")
                    .into_iter()
                    .for_each(|it| _ = self.last_of(it));
                let is_flat = node.field("rank").is_none_or(|it| !it.has(","));
                self.out
                    .builtin(if is_flat { ARRAY } else { "Matrix`1" }, &[element])
            }
            // Whether a named type is a struct is not known here. Every struct has `Nullable`'s members instead.
            "nullable_type"
                if inner.is_some_and(|it| {
                    it.kind() == "predefined_type" && !matches!(it.text(), "string" | "object")
                }) =>
            {
                let value = self.type_of(inner);
                self.out.builtin(NULLABLE, &[value])
            }
            "tuple_type" => {
                let element = |it: Node<'t>| {
                    (
                        it.field("name").map(spelling),
                        self.type_of(it.field("type")),
                    )
                };
                let parts: Vec<_> = node.children().map(element).collect();
                self.tuple(&parts)
            }
            _ => self.type_of(inner),
        }
    }

    /// A tuple whose parts are also members, by their names.
    pub(super) fn tuple(&mut self, parts: &[(Option<&str>, TermId)]) -> TermId {
        let values: Vec<TermId> = parts.iter().map(|it| it.1).collect();
        let tuple = self.out.tuple(&values);
        if parts.iter().all(|it| it.0.is_none()) {
            return tuple;
        }
        let both = [tuple, self.record(parts)];
        let both = self.out.run(&both);
        self.out.term(Term::Intersection(both))
    }

    pub(super) fn record(&mut self, parts: &[(Option<&str>, TermId)]) -> TermId {
        let scope = self.out.new_scope(ScopeKind::Members);
        for &(name, value) in parts {
            if let Some(name) = name {
                self.out.bind_in(
                    scope,
                    name,
                    Bind::variable(Timing::Hoisted, None, Some(value)),
                );
            }
        }
        self.out.term(Term::Record(scope))
    }

    /// The name of a type, and its arguments.
    pub(super) fn type_path(&mut self, node: Node<'t>) -> (TermId, Vec<TermId>) {
        let of = self.path_before(node);
        self.named(of, node, Space::TYPE)
    }

    /// What stands before the last name of a path.
    pub(super) fn path_before(&mut self, node: Node<'t>) -> Option<TermId> {
        if node.kind() == "alias_qualified_name" {
            return Some(
                match node.field("alias").filter(|it| it.text() != "global") {
                    Some(alias) => self.out.silent_name(spelling(alias), Space::TYPE),
                    None => self.out.module(""),
                },
            );
        }
        let qualifier = node.field("qualifier")?;
        Some(self.nested(qualifier, |this| {
            let (path, arguments) = this.type_path(qualifier);
            this.out.mark(path, ReferenceKind::Type);
            this.out.specialised(path, &arguments)
        }))
    }

    /// The last name in `node`, alone or as a member of `of`, and its type arguments.
    pub(super) fn named(
        &mut self,
        of: Option<TermId>,
        node: Node<'t>,
        space: Space,
    ) -> (TermId, Vec<TermId>) {
        let (name, list) = simple_name(node);
        let arity = list.map_or(0, |it| 1 + it.parts().filter(|it| it.kind() == ",").count());
        let term = self.use_of(of, name, &with_arity(spelling(name), arity), space);
        let arguments = list.into_iter().flat_map(Node::children);
        (term, arguments.map(|it| self.type_argument(it)).collect())
    }

    fn type_argument(&mut self, node: Node<'t>) -> TermId {
        let (term, inner) = (self.type_of(Some(node)), node.text().strip_suffix('?'));
        match inner.is_some_and(|it| self.value_parameters.contains(it)) {
            true => self.out.builtin(NULLABLE, &[term]),
            false => term,
        }
    }

    /// A use of a name that is looked up as `bound`.
    pub(super) fn use_of(
        &mut self,
        of: Option<TermId>,
        name: Node<'_>,
        bound: &str,
        space: Space,
    ) -> TermId {
        let term = match of {
            Some(of) => self.out.silent_member(of, bound, space),
            None => self.out.silent_name(bound, space),
        };
        let written = self.out.intern(spelling(name));
        self.out
            .refer(term, written, ReferenceKind::Read, name.start())
    }

    pub(super) fn type_parameters(&mut self, declaration: Node<'t>) -> Vec<TermId> {
        let list = declaration.part("type_parameter_list").into_iter();
        let (mut all, mut by_name) = (Vec::new(), FxHashMap::default());
        for name in list
            .flat_map(Node::children)
            .filter_map(|it| it.field("name"))
        {
            let (id, term) = self.out.type_parameter(name);
            self.value_parameters.remove(name.text());
            by_name.insert(name.text(), id);
            all.push(term);
        }
        for clause in declaration
            .children()
            .filter(|it| it.kind() == "type_parameter_constraints_clause")
        {
            let id = clause
                .children()
                .next()
                .and_then(|it| by_name.get(it.text()));
            if clause
                .children()
                .any(|it| it.has("struct") && !it.has("allows"))
            {
                self.value_parameters
                    .extend(clause.children().next().map(Node::text));
            }
            let bounds = clause.children().filter_map(|it| it.field("type"));
            for bound in bounds.filter(|it| !matches!(it.text(), "notnull" | "unmanaged")) {
                let (term, kind) = (self.type_of(Some(bound)), BaseKind::Extends);
                id.into_iter()
                    .for_each(|&id| self.out[id].bases.push(Base { term, kind }));
            }
        }
        all
    }

    pub(super) fn own_type_parameters(&mut self, declaration: Node<'t>) -> Run {
        let all = self.type_parameters(declaration);
        self.out.run(&all)
    }
}
