//! Patterns, and the `switch` that tries them.

use callweave_facts::{ScopeKind, Space, Term, TermId};

use super::promotion::Promotions;
use super::{Extractor, TYPE_NAME, operands};
use crate::lowering::Lowering;
use crate::syntax::Node;

/// Whether a pattern's bare names are variables that it assigns, or constants that it compares with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Names {
    Assigned,
    Compared,
}

pub(super) fn is_pattern(node: Node<'_>) -> bool {
    node.kind().ends_with("_pattern")
}

/// The variable in `:name`, `:var name?` or `:name as T`, which also names the field.
fn implied_name(pattern: Node<'_>) -> Option<Node<'_>> {
    let within =
        std::iter::successors(Some(pattern), |it| it.children().find(|&it| is_pattern(it)));
    within.last()?.part("identifier")
}

impl<'t> Extractor<'t> {
    /// Binds a pattern's variables, and gives the type that it tests for.
    pub(super) fn pattern(&mut self, node: Node<'t>, value: TermId, names: Names) -> TermId {
        self.nested(node, |this| this.lower_pattern(node, value, names))
    }

    fn lower_pattern(&mut self, node: Node<'t>, value: TermId, names: Names) -> TermId {
        match node.kind() {
            "variable_pattern" => {
                let declared = self.declared_in(node);
                let name = node.field("name").map_or("", Node::text);
                self.local(name, declared.unwrap_or(value));
                return declared.unwrap_or(TermId::UNKNOWN);
            }
            "constant_pattern" => self.constant_pattern(node, names),
            "object_pattern" => {
                let to = self.named_type(node);
                let object = self.out.term(Term::Narrow { value, to });
                self.field_patterns(node, object, names);
                return to;
            }
            "record_pattern" => self.field_patterns(node, value, names),
            "list_pattern" => {
                let written = self.type_arguments(node).pop();
                let element = written.unwrap_or_else(|| self.out.term(Term::Element(value)));
                for part in node.children().filter(|&it| is_pattern(it)) {
                    let is_rest = part.kind() == "rest_pattern";
                    self.pattern(part, if is_rest { value } else { element }, names);
                }
            }
            "map_pattern" => {
                let written = self.type_arguments(node).pop();
                let entry = written.unwrap_or_else(|| self.out.protocol(value, "[]", &[]));
                for part in node.children().filter(|it| it.kind() != "type_arguments") {
                    self.pattern(part, entry, names);
                }
            }
            _ if is_pattern(node) => {
                let cast = self.declared_in(node);
                let mut tested = TermId::UNKNOWN;
                for part in node.children().filter(|it| it.kind() != "type") {
                    tested = self.pattern(part, cast.unwrap_or(value), names);
                }
                return cast.unwrap_or(tested);
            }
            _ => _ = self.expression(node),
        }
        TermId::UNKNOWN
    }

    fn constant_pattern(&mut self, node: Node<'t>, names: Names) {
        let path = node.part("qualified_name").unwrap_or(node);
        match path.children().next() {
            Some(name) if name.text() == "_" => {}
            Some(name) if names == Names::Assigned => self.locals.demote(name.text()),
            Some(first) if first.kind().ends_with("identifier") && !node.has("const") => {
                self.path(path.children(), TYPE_NAME);
            }
            _ => node.children().for_each(|it| _ = self.expression(it)),
        }
    }

    fn field_patterns(&mut self, node: Node<'t>, of: TermId, names: Names) {
        let (mut position, mut field, mut is_implied) = (0, None, false);
        for part in node.parts() {
            match part.kind() {
                "," => (field, is_implied) = (None, false),
                ":" => is_implied = true,
                "label" => {
                    let name = part.children().next();
                    field = name.map(|it| self.out.member_at(of, it, Space::VALUE));
                }
                _ if is_pattern(part) => {
                    let value = *field.get_or_insert_with(|| {
                        match is_implied.then(|| implied_name(part)).flatten() {
                            Some(name) => self.out.member_at(of, name, Space::VALUE),
                            None => {
                                position += 1;
                                self.out
                                    .silent_member(of, &format!("${position}"), Space::VALUE)
                            }
                        }
                    });
                    self.pattern(part, value, names);
                }
                kind if kind.ends_with("expression") || kind == "identifier" => {
                    self.expression(part);
                }
                _ => {}
            }
        }
    }

    /// Walks the pattern and the guard that follow `case`, or that start an arm, and gives what they promote.
    pub(super) fn guarded(
        &mut self,
        node: Node<'t>,
        subject: Option<Node<'t>>,
        value: TermId,
    ) -> Promotions<'t> {
        let start = node.part("case").map_or(0, Node::start);
        let body = node.field("consequence").map_or(u32::MAX, Node::start);
        let end = (node.parts())
            .find(|it| it.start() > start && matches!(it.kind(), "when" | "=>" | ":"))
            .map_or(body, Node::start);
        let parts = node
            .children()
            .filter(|it| (start..end).contains(&it.start()));
        let tested: Vec<TermId> = parts
            .map(|it| self.pattern(it, value, Names::Compared))
            .collect();
        let mut promotions = match tested[..] {
            [to] => self.promotion(subject, to),
            _ => Vec::new(),
        };
        let guard = self.assuming(&promotions, |this| this.condition(node.field("guard")));
        promotions.extend(guard.when_true);
        promotions
    }

    /// A `switch` statement or expression.
    pub(super) fn switch(&mut self, node: Node<'t>) -> TermId {
        let subject = node.field("condition").and_then(|it| operands(it).next());
        let value = self.part(node, "condition");
        let arms = node.part("switch_block").unwrap_or(node).children();
        let (mut results, mut is_shared) = (Vec::new(), false);
        for arm in arms.filter(|it| it.kind().starts_with("switch_") || it.kind() == "ERROR") {
            let arrow = arm.part("=>");
            let start = arrow.or(arm.part(":")).map_or(0, Node::start);
            let mut body = operands(arm).filter(|it| it.start() > start).peekable();
            let is_empty = body.peek().is_none();
            self.scoped(ScopeKind::Block, |this| {
                if arm.kind().ends_with("_case") {
                    this.out.decision();
                    let promotions = this.guarded(arm, subject, value);
                    // Cases that share a body may each test for another type.
                    this.promote(if is_shared { &[] } else { &promotions });
                }
                for part in body {
                    match arrow {
                        Some(_) => results.push(this.expression(part)),
                        None => this.statement(part),
                    }
                }
            });
            is_shared = is_empty;
        }
        self.out.union(&results)
    }
}
