//! Putting operators back in their order.
//!
//! The grammar reads `a + b.f()` as `(a + b.f)()`, and `!a.f().g` as `((!a.f)()).g`. So an expression is laid out
//! flat, as it was written, and grouped again: suffixes bind to the operand before them, and operators by precedence.

use crate::syntax::Node;

#[derive(Clone, Copy)]
pub(super) enum Piece<'t> {
    /// A name, a literal, or anything in brackets.
    Operand(Node<'t>),
    /// The dot that starts an implicit member expression.
    Dot,
    /// `.name`, with the name.
    Member(Node<'t>),
    /// The arguments of a call or a subscript, or trailing closures.
    Arguments(Node<'t>),
    Operator(&'t str),
    /// `as` or `is`, with the type.
    Cast(&'t str, Node<'t>),
}

const BINARY: &[&str] = &[
    "multiplicative_expression",
    "additive_expression",
    "range_expression",
    "infix_expression",
    "nil_coalescing_expression",
    "comparison_expression",
    "equality_expression",
    "conjunction_expression",
    "disjunction_expression",
    "bitwise_operation",
    "ternary_expression",
    "assignment",
    "open_start_range_expression",
    "open_end_range_expression",
];

/// Those that leave their operand's type as it is, once optionals are erased.
const TRANSPARENT: &[&str] = &[
    "try_expression",
    "await_expression",
    "consume_expression",
    "unsafe_expression",
    "directly_assignable_expression",
    "value_parameter_pack",
    "value_pack_expansion",
];

pub(super) fn flatten(expression: Node<'_>) -> Vec<Piece<'_>> {
    enum Step<'t> {
        Visit(Node<'t>),
        Emit(Piece<'t>),
    }
    let (mut pieces, mut pending) = (Vec::new(), vec![Step::Visit(expression)]);
    while let Some(step) = pending.pop() {
        let node = match step {
            Step::Emit(piece) => {
                pieces.push(piece);
                continue;
            }
            Step::Visit(node) => node,
        };
        let first = pending.len();
        let operands = || {
            node.children()
                .filter(|it| !matches!(it.kind(), "?" | "try_operator"))
        };
        match node.kind() {
            "navigation_suffix" => pieces.extend(node.field("suffix").map(Piece::Member)),
            "call_suffix" | "constructor_suffix" => pieces.push(Piece::Arguments(node)),
            "navigation_expression" | "call_expression" | "constructor_expression" => {
                pending.extend(operands().map(Step::Visit))
            }
            "postfix_expression" => pending.extend(node.field("target").map(Step::Visit)),
            "prefix_expression" => {
                pieces.extend(node.has(".").then_some(Piece::Dot));
                pending.extend(node.field("target").map(Step::Visit));
            }
            "as_expression" | "check_expression" => {
                let word = if node.has("is") { "is" } else { "as" };
                pending.extend(operands().next().map(Step::Visit));
                pending.extend(
                    operands()
                        .next_back()
                        .map(|it| Step::Emit(Piece::Cast(word, it))),
                );
            }
            kind if TRANSPARENT.contains(&kind) => pending.extend(operands().map(Step::Visit)),
            kind if BINARY.contains(&kind) => {
                let mut end = None;
                for part in node.parts() {
                    let is_operator = part.kind() == "custom_operator"
                        || (part.kind() == part.text() && part.kind() != "nil")
                        || part.text() == "?";
                    // A question mark that touches its operand unwraps it.
                    if !(part.text() == "?" && end == Some(part.bytes().start)) {
                        pending.push(if is_operator {
                            Step::Emit(Piece::Operator(part.text()))
                        } else {
                            Step::Visit(part)
                        });
                    }
                    end = Some(part.bytes().end);
                }
            }
            _ => pieces.push(Piece::Operand(node)),
        }
        pending[first..].reverse();
    }
    pieces
}

/// The groups of the standard operators, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    Assignment,
    Ternary,
    Logic,
    Comparison,
    Coalescing,
    Cast,
    Range,
    Custom,
    Arithmetic,
}

impl Piece<'_> {
    pub(super) fn precedence(&self) -> Option<Precedence> {
        Some(match *self {
            Self::Cast(..) => Precedence::Cast,
            Self::Operator(operator) => match operator {
                "=" | "+=" | "-=" | "*=" | "/=" | "%=" => Precedence::Assignment,
                "?" | ":" => Precedence::Ternary,
                "&&" | "||" => Precedence::Logic,
                "==" | "!=" | "===" | "!==" | "<" | "<=" | ">" | ">=" | "~=" => {
                    Precedence::Comparison
                }
                "??" => Precedence::Coalescing,
                "..." | "..<" => Precedence::Range,
                "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<<" | ">>" => {
                    Precedence::Arithmetic
                }
                _ => Precedence::Custom,
            },
            _ => return None,
        })
    }
}
