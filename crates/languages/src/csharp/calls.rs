//! Calls, constructions and initialisers.

use callweave_facts::{Context, ReferenceKind, Signature, SignatureId, Space, Span, Term, TermId};

use super::expressions::{QUALIFIER, operands};
use super::types::simple_name;
use super::{CONSTRUCTOR, Extractor, INDEXER, spelling};
use crate::lowering::Lowering;
use crate::syntax::Node;

/// The arguments that take their types from their parameters, by position.
type Pending = Vec<(u16, SignatureId)>;

/// Their initialisers are mostly tables of data, whose calls of `Add` are not recorded.
const PLAIN_COLLECTIONS: &[&str] = &["List`1", "HashSet`1", "Dictionary`2"];

fn items(list: Option<Node<'_>>) -> impl Iterator<Item = Node<'_>> {
    list.into_iter().flat_map(Node::children)
}

impl<'t> Extractor<'t> {
    pub(super) fn invocation(&mut self, node: Node<'t>) -> TermId {
        let (function, list) = (node.field("function"), node.field("arguments"));
        if function.is_some_and(|it| it.kind() == "identifier" && it.text() == "nameof") {
            for argument in list.into_iter().flat_map(Node::children) {
                self.operand(argument.children().next(), QUALIFIER);
            }
            return self.out.term(Term::Text(Span::default()));
        }
        let callee = self.operand(function, Space::VALUE);
        let call = self.call(callee, items(list), list.unwrap_or(node).start());
        match function.is_some_and(|it| simple_name(it).0.text() == "ToString") {
            true => self.out.term(Term::Text(Span::default())),
            false => call,
        }
    }

    fn call(&mut self, callee: TermId, list: impl Iterator<Item = Node<'t>>, at: u32) -> TermId {
        let (arguments, pending) = self.arguments(list);
        let call = self.out.call(callee, &arguments, at);
        for (index, signature) in pending {
            self.out[signature].context = Some(Context::Argument { call, index });
        }
        call
    }

    pub(super) fn arguments(
        &mut self,
        list: impl Iterator<Item = Node<'t>>,
    ) -> (Vec<TermId>, Pending) {
        let (mut all, mut pending) = (Vec::new(), Pending::new());
        for argument in list {
            let is_wrapped = argument.kind().ends_with("argument");
            let node = operands(argument)
                .next_back()
                .filter(|_| is_wrapped)
                .unwrap_or(argument);
            let is_untyped = match node.kind() {
                "declaration_expression" => node.field("type").is_some_and(|it| it.text() == "var"),
                "implicit_object_creation_expression" | "collection_expression" => true,
                _ => false,
            };
            let value = if is_untyped {
                let (signature, index) = (self.out.signature(), Signature::EXPECTED);
                pending.extend(u16::try_from(all.len()).map(|it| (it, signature)));
                let expected = self.out.term(Term::Parameter { signature, index });
                self.value(node, Some(expected));
                TermId::UNKNOWN
            } else if argument.has("out") && node.text() == "_" {
                TermId::UNKNOWN
            } else {
                self.expression(node)
            };
            if argument.has("out") {
                self.out.mark(
                    value,
                    if node.field("type").is_some() {
                        ReferenceKind::Type
                    } else {
                        ReferenceKind::Write
                    },
                );
            }
            all.push(
                argument
                    .field("name")
                    .filter(|_| is_wrapped)
                    .map_or(value, |it| self.out.keyword(spelling(it), value)),
            );
        }
        (all, pending)
    }

    /// `: this(…)` or `: base(…)`.
    pub(super) fn delegation(&mut self, word: &str, list: Node<'t>, at: u32) {
        let callee = if word == "this" {
            let this = self.this(Term::This);
            self.out.silent_member(this, CONSTRUCTOR, Space::VALUE)
        } else if let Some(base) = self.classes.last().and_then(|it| it.base) {
            self.out.term(Term::ClassOf(base))
        } else {
            // Another part may name the base.
            let base = self.this(Term::Super);
            self.out.silent_member(base, CONSTRUCTOR, Space::VALUE)
        };
        self.implied_call(callee, word, Some(list), at);
    }

    /// A call whose callee is written as a keyword.
    fn implied_call(&mut self, callee: TermId, word: &str, list: Option<Node<'t>>, at: u32) {
        let name = self.out.intern(word);
        self.out.refer(callee, name, ReferenceKind::Read, at);
        self.call(callee, items(list), at);
    }

    pub(super) fn creation(&mut self, node: Node<'t>, expected: Option<TermId>) -> TermId {
        let (written, list) = (node.field("type"), node.part("argument_list"));
        let instance =
            match written.filter(|it| it.kind() == "identifier" || it.kind().ends_with("_name")) {
                Some(written) => {
                    let (path, types) = self.type_path(written);
                    let callee = self.out.specialised(path, &types);
                    self.call(callee, items(list), written.start());
                    let arguments = self.out.run(&types);
                    self.out.term(Term::Type { path, arguments })
                }
                None => {
                    let instance = self
                        .declared(written)
                        .or(expected)
                        .unwrap_or(TermId::UNKNOWN);
                    let class = self.out.term(Term::ClassOf(instance));
                    self.implied_call(class, "new", list, node.start());
                    instance
                }
            };
        let parts = node
            .part("initializer_expression")
            .into_iter()
            .flat_map(operands);
        if self.is_plain_collection(instance)
            || parts.clone().any(|it| it.kind() == "assignment_expression")
        {
            self.initialise(instance, parts);
            return instance;
        }
        for part in parts {
            let add = self.out.member(instance, "Add", Space::VALUE, part.start());
            match part.kind() {
                "initializer_expression" => self.call(add, operands(part), part.start()),
                _ => self.call(add, std::iter::once(part), part.start()),
            };
        }
        instance
    }

    fn is_plain_collection(&self, instance: TermId) -> bool {
        let Term::Type { path, .. } = self.out[instance] else {
            return false;
        };
        matches!(self.out[path], Term::Free { name, .. } if PLAIN_COLLECTIONS.contains(&&self.out[name]))
    }

    /// The parts of an object's or a collection's initialiser, or of a `with`.
    pub(super) fn initialise(&mut self, instance: TermId, parts: impl Iterator<Item = Node<'t>>) {
        let mut element = None;
        // Tables of constants can be very long, and say nothing.
        for part in parts.filter(|it| !it.kind().ends_with("_literal")) {
            let (left, right) = (part.children().next(), operands(part).next_back());
            let target = match (part.kind(), left) {
                ("assignment_expression" | "with_initializer", Some(name))
                    if name.kind() == "identifier" =>
                {
                    self.use_of(Some(instance), name, spelling(name), Space::VALUE)
                }
                ("assignment_expression", Some(keys)) if keys.text().starts_with('[') => {
                    keys.children().for_each(|it| _ = self.last_of(it));
                    self.indexer(instance, keys.start())
                }
                // The arguments of `Add`, mostly a key and a value.
                ("initializer_expression", _) => {
                    let value = self.out.silent_member(instance, INDEXER, Space::VALUE);
                    for (index, argument) in part.children().enumerate() {
                        let likely = (index == 1).then(|| self.out.term(Term::Likely(value)));
                        self.value(argument, likely);
                    }
                    continue;
                }
                _ => {
                    let element = *element.get_or_insert_with(|| self.element(instance));
                    self.value(part, Some(element));
                    continue;
                }
            };
            self.out.mark(target, ReferenceKind::Write);
            right
                .into_iter()
                .for_each(|it| _ = self.value(it, Some(target)));
        }
    }

    pub(super) fn indexer(&mut self, of: TermId, at: u32) -> TermId {
        self.out.member(of, INDEXER, Space::VALUE, at)
    }
}
