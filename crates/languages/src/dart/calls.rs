//! Names, members, calls and cascades; and the calls that declare tests.

use callweave_facts::{DefinitionFlags, DefinitionId, DefinitionKind, Space, Term, TermId};

use super::{CONSTRUCTOR, Extractor, TYPE_NAME, is_capitalised, operands};
use crate::lowering::Lowering;
use crate::syntax::Node;

/// What declares a test or a group in `test`, `flutter_test` and the packages built on them.
const TEST_FUNCTIONS: &[&str] = &[
    "group",
    "test",
    "testWidgets",
    "blocTest",
    "testGoldens",
    "patrolTest",
];

/// Whether an expression is written as a class is, so that its member may be a constructor.
fn names_class(node: Node<'_>) -> bool {
    let last = node.field("property").unwrap_or(node);
    node.kind() == "instantiation_expression"
        || (last.kind() == "identifier" && is_capitalised(last.text()))
}

impl<'t> Extractor<'t> {
    /// Only a name that may be an inherited member is looked for among values alone.
    pub(super) fn bare_name(&mut self, name: Node<'t>) -> TermId {
        let may_be_member = self.class.is_some() && !is_capitalised(name.text());
        self.out.name_at(
            name,
            if may_be_member {
                Space::VALUE
            } else {
                TYPE_NAME
            },
        )
    }

    /// A member, an element, a call or a cascade. `None` for any other node.
    pub(super) fn selection(&mut self, node: Node<'t>) -> Option<TermId> {
        let kind = node.kind();
        let kind = kind.strip_prefix("cascade_").unwrap_or(kind);
        Some(match kind.trim_start_matches("null_aware_") {
            "member_expression" | "index_expression" | "selector" | "assignable_expression" => {
                self.place(node, Space::VALUE, "[]")
            }
            "call_expression" => self.call(node),
            "instantiation_expression" => {
                let generic = self.callee(node.field("function"));
                let arguments = self.type_arguments(node);
                self.out.specialised(generic, &arguments)
            }
            "new_expression" | "const_object_expression" | "constructor_invocation" => {
                let class = node.part("type").unwrap_or(node);
                let callee = self.constructor_named(class, node.field("constructor"));
                let arguments = self.arguments(node.field("arguments"));
                self.out.call(callee, &arguments, node.start())
            }
            "constructor_tearoff" => self.constructor_named(node, None),
            "static_member_shorthand" => self.shorthand(node, TermId::UNKNOWN)?,
            "cascade" => self.cascade(node),
            _ => return None,
        })
    }

    /// `name`, `of.name` or `of[key]`, for which the operator `index` is called.
    pub(super) fn place(&mut self, node: Node<'t>, space: Space, index: &str) -> TermId {
        let object = node.field("object");
        let name = (node.field("property"))
            .or(node.part("identifier"))
            .filter(|_| !node.has("["));
        let of = match (object, name) {
            (Some(object), _) => self.expression(object),
            _ if node.kind() == "cascade_selector" => self.cascaded,
            (None, Some(name)) => return self.out.name_at(name, space),
            (None, None) => return TermId::UNKNOWN,
        };
        match name {
            Some(name) if space == Space::VALUE && object.is_some_and(names_class) => {
                self.out.member_at(of, name, TYPE_NAME)
            }
            Some(name) => self.out.member_at(of, name, space),
            None => {
                let key = operands(node).last();
                let at = key.unwrap_or(node).start();
                let key = key.map_or(TermId::UNKNOWN, |it| self.expression(it));
                self.operate(of, index, &[key], at)
            }
        }
    }

    /// A promotion would cost a call its name.
    fn callee(&mut self, node: Option<Node<'t>>) -> TermId {
        match node {
            Some(name) if name.kind() == "identifier" => self.bare_name(name),
            Some(node) => self.expression(node),
            None => TermId::UNKNOWN,
        }
    }

    fn call(&mut self, node: Node<'t>) -> TermId {
        let list = node.field("arguments");
        let test = self.test_case(node);
        test.into_iter()
            .for_each(|it| self.out.enter_definition(it));
        let callee = match node.field("property") {
            Some(name) => self.out.member_at(self.cascaded, name, Space::VALUE),
            None => self.callee(node.field("function")),
        };
        let types = self.type_arguments(node);
        let (callee, arguments) = (self.out.specialised(callee, &types), self.arguments(list));
        let call = self
            .out
            .call(callee, &arguments, list.unwrap_or(node).start());
        test.into_iter().for_each(|_| self.out.leave_definition());
        call
    }

    /// The positional ones come first, wherever they are written.
    pub(super) fn arguments(&mut self, list: Option<Node<'t>>) -> Vec<TermId> {
        let (mut positional, mut named) = (Vec::new(), Vec::new());
        for argument in list.into_iter().flat_map(operands) {
            match argument.kind() {
                "annotation_open_paren" => {}
                "named_argument" => {
                    let label = argument.part("label").and_then(|it| it.children().next());
                    let value = self.last_of(argument);
                    named.push(self.out.keyword(label.map_or("", Node::text), value));
                }
                _ => positional.push(self.expression(argument)),
            }
        }
        positional.extend(named);
        positional
    }

    fn cascade(&mut self, node: Node<'t>) -> TermId {
        let mut parts = operands(node);
        let target = parts
            .next()
            .map_or(TermId::UNKNOWN, |it| self.expression(it));
        let outer = std::mem::replace(&mut self.cascaded, target);
        for section in parts {
            let mut pieces = operands(section);
            match (pieces.next(), pieces.last()) {
                (Some(place), Some(value)) if section.kind() == "cascade_section" => {
                    let (place, value) = (self.written(place), self.expression(value));
                    self.out.expect(value, place);
                }
                _ => self.statements(section),
            }
        }
        self.cascaded = outer;
        // A term of its own, so that calling the result does not make a call of the target's name.
        self.out.first(&[target])
    }

    /// `.name` or `.name(…)`, as a member of the class of `expected`. `None` for any other node.
    pub(super) fn shorthand(&mut self, node: Node<'t>, expected: TermId) -> Option<TermId> {
        let called = node
            .field("function")
            .filter(|_| node.kind() == "call_expression");
        let head =
            Some(called.unwrap_or(node)).filter(|it| it.kind() == "static_member_shorthand")?;
        let name = head.part("identifier").or(head.part(CONSTRUCTOR))?;
        let class = self.out.term(Term::ClassOf(expected));
        let member = self.out.member_at(class, name, TYPE_NAME);
        let Some(list) = node.part("arguments") else {
            return Some(member);
        };
        let arguments = self.arguments(Some(list));
        Some(self.out.call(member, &arguments, name.start()))
    }

    fn test_case(&mut self, call: Node<'t>) -> Option<DefinitionId> {
        let callee = call.field("function").filter(|_| self.is_test_file)?;
        let name = match callee.kind() {
            "instantiation_expression" => callee.field("function")?,
            _ => callee,
        };
        let mut arguments = call.field("arguments")?.children();
        let (title, body) = (arguments.next()?, arguments.next()?);
        if !TEST_FUNCTIONS.contains(&name.text()) {
            return None;
        }
        let words: Vec<&str> = match title.kind() {
            "string_literal" => title.children().map(unquoted).collect(),
            "identifier" | "member_expression" => vec!["$", title.text()],
            _ => return None,
        };
        let words = words.concat();
        let words: Vec<&str> = words.split_whitespace().collect();
        let kind = DefinitionKind::TestCase;
        let id = self
            .out
            .define(&words.join(" "), kind, call.span(), title.start());
        self.out[id].header.end = body.field("body").map_or(title.span().end, Node::start);
        self.out[id].flags |= DefinitionFlags::TEST;
        Some(id)
    }
}

/// One of a literal's adjacent strings, without its quotes.
fn unquoted(piece: Node<'_>) -> &str {
    let [open, close] =
        [piece.parts().next(), piece.parts().next_back()].map(|it| it.map(Node::bytes));
    let inner = open.zip(close).map(|(open, close)| open.end..close.start);
    inner
        .and_then(|it| piece.file_text().get(it))
        .unwrap_or_default()
}
