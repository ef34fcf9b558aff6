//! Names, members, calls and subscripts.

use callweave_facts::{Context, ParameterKind, ReferenceKind, Signature, Space, Term, TermId};

use super::chains::{Piece, Precedence, flatten};
use super::{CALLED, CONSTRUCTOR, EITHER, EMPTY_TUPLE, Extractor, READ, SUBSCRIPT, spelling};
use crate::lowering::Lowering;
use crate::nesting::MOST_DEPTH;
use crate::syntax::Node;

/// Each with its label.
type Written<'t> = Vec<(Option<&'t str>, Node<'t>)>;

fn is_subscript(suffix: Node<'_>) -> bool {
    suffix.text().starts_with('[')
}

fn is_call(piece: Option<&Piece<'_>>) -> bool {
    matches!(piece, Some(&Piece::Arguments(suffix)) if !is_subscript(suffix) && !is_optional(suffix))
}

/// In `done?(1)`, `done` is a property that may hold a closure, even beside a method of its name.
fn is_optional(suffix: Node<'_>) -> bool {
    suffix.file_text()[..suffix.bytes().start].ends_with('?')
}

fn is_range(node: Node<'_>) -> bool {
    flatten(node)
        .iter()
        .any(|it| it.precedence() == Some(Precedence::Range))
}

/// Adds the arguments in a suffix's brackets, and its trailing closures.
fn gather<'t>(suffix: Node<'t>, written: &mut Written<'t>) {
    let mut label = Signature::TRAILING;
    for part in suffix.children() {
        match part.kind() {
            "lambda_literal" => written.push((Some(label), part)),
            "simple_identifier" => label = spelling(part),
            _ => written.extend(part.children().filter_map(|it| match it.kind() {
                "ERROR" => Some((None, it)),
                _ => Some((it.field("name").map(spelling), it.field("value")?)),
            })),
        }
    }
}

impl<'t> Extractor<'t> {
    /// An operand with its suffixes.
    pub(super) fn chain(&mut self, pieces: &[Piece<'t>], expected: TermId) -> TermId {
        let (mut value, mut at) = (TermId::UNKNOWN, 0);
        while let Some(&piece) = pieces.get(at) {
            at += 1;
            if at > MOST_DEPTH as usize {
                // The resolver would walk down the chain anew for each of its calls.
                value = TermId::UNKNOWN;
            }
            let space = if is_call(pieces.get(at)) {
                CALLED
            } else {
                READ
            };
            value = match piece {
                Piece::Dot => self.out.term(Term::ClassOf(expected)),
                Piece::Operand(name) if at > 1 && name.kind() == "simple_identifier" => {
                    self.member(value, name, space)
                }
                Piece::Operand(node) if node.kind() == "key_path_expression" => {
                    return self.key_path(node, &pieces[at..]);
                }
                Piece::Operand(node) => self.operand(node, space, pieces.len() - at, expected),
                Piece::Member(name) => self.member(value, name, space),
                Piece::Arguments(suffix) => {
                    let mut written = Vec::new();
                    gather(suffix, &mut written);
                    // The grammar may take `f(x) { … }` for two calls.
                    if let Some(&Piece::Arguments(next)) = pieces.get(at)
                        && !suffix.has("lambda_literal")
                        && !next.has("value_arguments")
                    {
                        gather(next, &mut written);
                        at += 1;
                    }
                    self.apply(value, suffix, written)
                }
                Piece::Operator(_) | Piece::Cast(..) => TermId::UNKNOWN,
            };
        }
        // Its type comes from where it stands, so it must not be asked for one in turn.
        if matches!(pieces.first(), Some(Piece::Dot)) {
            TermId::UNKNOWN
        } else {
            value
        }
    }

    fn operand(
        &mut self,
        node: Node<'t>,
        space: Space,
        suffixes: usize,
        expected: TermId,
    ) -> TermId {
        match node.kind() {
            "simple_identifier" if node.text() == EMPTY_TUPLE => TermId::NOTHING,
            "simple_identifier" if node.text() == "Self" => {
                let (class, written) = (self.own_class(), self.out.intern("Self"));
                self.out
                    .refer(class, written, ReferenceKind::Read, node.start())
            }
            "simple_identifier" => self
                .anonymous_parameter(node.text())
                .unwrap_or_else(|| self.out.name(spelling(node), space, node.start())),
            "user_type" => {
                let (path, arguments) = self.type_path(node);
                self.out.specialised(path, &arguments)
            }
            // `[Item]()` makes an array, though it parses as the call of one.
            "array_literal" | "dictionary_literal" if space == CALLED => {
                self.collection_class(node)
            }
            _ => self.primary(
                node,
                if suffixes == 0 {
                    expected
                } else {
                    TermId::UNKNOWN
                },
            ),
        }
    }

    fn collection_class(&mut self, node: Node<'t>) -> TermId {
        let mut arguments = Vec::new();
        for written in node.children() {
            let class = match written.kind() {
                "array_literal" | "dictionary_literal" => {
                    self.nested(written, |this| this.collection_class(written))
                }
                _ => self.expression(written, TermId::UNKNOWN),
            };
            arguments.push(self.out.type_named(class, &[]));
        }
        let instance = self.out.builtin(
            if node.has(":") { "Dictionary" } else { "Array" },
            &arguments,
        );
        self.out.term(Term::ClassOf(instance))
    }

    fn member(&mut self, of: TermId, name: Node<'t>, space: Space) -> TermId {
        let is_delegation = matches!(
            self.out[of],
            Term::This(_) | Term::Super(_) | Term::Intersection(_)
        );
        match (name.text(), name.text().parse()) {
            (_, Ok(index)) => self.out.term(Term::Part { of, index }),
            ("self", _) => of,
            // `Type.init(…)` is `Type(…)`.
            (CONSTRUCTOR, _) if space == CALLED && !is_delegation => {
                let (class, written) = (
                    self.out.term(Term::ClassOf(of)),
                    self.out.intern(CONSTRUCTOR),
                );
                self.out
                    .refer(class, written, ReferenceKind::Read, name.start())
            }
            (CONSTRUCTOR, _) if !is_delegation => of,
            _ => self.out.member(of, spelling(name), space, name.start()),
        }
    }

    fn apply(&mut self, callee: TermId, suffix: Node<'t>, written: Written<'t>) -> TermId {
        if is_subscript(suffix) {
            let is_slice = matches!(written[..], [(None, key)] if is_range(key));
            let method = self
                .out
                .member(callee, SUBSCRIPT, Space::VALUE, suffix.start());
            let element = self.call_with(method, written, Some(suffix.start()));
            return if is_slice {
                self.out.term(Term::Likely(callee))
            } else {
                element
            };
        }
        let is_type_of =
            matches!(self.out[callee], Term::Free { name, .. } if &self.out[name] == "type");
        match written[..] {
            // `name(label:)` names a function, and does not call it.
            [] if suffix.text().ends_with(":)") => callee,
            [(Some("of"), value)] if is_type_of => {
                let value = self.expression(value, TermId::UNKNOWN);
                self.out.term(Term::ClassOf(value))
            }
            _ => self.call_with(callee, written, Some(suffix.start())),
        }
    }

    /// A call, which is a call site if it has a place.
    pub(super) fn call_with(
        &mut self,
        callee: TermId,
        written: Written<'t>,
        at: Option<u32>,
    ) -> TermId {
        let (mut arguments, mut contexts) = (Vec::new(), Vec::new());
        for (position, (label, node)) in written.into_iter().enumerate() {
            let pieces = flatten(node);
            let may_imply = |it: &Piece<'_>| match it {
                Piece::Operand(node) => matches!(
                    node.kind(),
                    "array_literal" | "dictionary_literal" | "tuple_expression"
                ),
                piece => matches!(piece, Piece::Dot),
            };
            let mut expected = TermId::UNKNOWN;
            if let Ok(index) = u16::try_from(position)
                && pieces.iter().any(may_imply)
            {
                let signature = self.out.signature();
                contexts.push((signature, index));
                expected = self.out.term(Term::Parameter {
                    signature,
                    index: Signature::EXPECTED,
                });
            }
            let value = self.nested(node, |this| this.operation(&pieces, expected));
            let value = match pieces[..] {
                // Its name tells among overloads, which the resolver knows by a class that is unknown.
                [Piece::Dot, Piece::Operand(name), ..]
                    if !matches!(name.text(), CONSTRUCTOR | "none" | "some") =>
                {
                    let class = self.out.term(Term::ClassOf(TermId::UNKNOWN));
                    self.out.silent_member(class, spelling(name), EITHER)
                }
                _ if value == TermId::NOTHING => TermId::UNKNOWN,
                // A literal prefers its usual type, and may be of any other.
                [Piece::Operand(only)]
                    if only.kind().ends_with("_literal") && only.kind() != "lambda_literal" =>
                {
                    self.out.term(Term::Likely(value))
                }
                _ => value,
            };
            arguments.push(label.map_or(value, |it| self.out.keyword(it, value)));
        }
        let call = match at {
            Some(at) => self.out.call(callee, &arguments, at),
            None => self.out.silent_call(callee, &arguments),
        };
        for (signature, index) in contexts {
            self.out[signature].context = Some(Context::Argument { call, index });
        }
        call
    }

    /// `\.a.b` serves as the closure `{ $0.a.b }`.
    fn key_path(&mut self, start: Node<'t>, rest: &[Piece<'t>]) -> TermId {
        let signature = self.out.signature();
        let root = start.part("type_identifier").map(|name| {
            let path = self.out.name_at(name, Space::TYPE);
            self.out.type_named(path, &[])
        });
        let mut value = self
            .out
            .parameter(signature, "", ParameterKind::Positional, false, root);
        let names = start
            .children()
            .filter(|it| it.kind() == "simple_identifier");
        for piece in names.map(Piece::Member).chain(rest.iter().copied()) {
            value = match piece {
                Piece::Member(name) => self.member(value, name, READ),
                Piece::Arguments(suffix) => {
                    let mut written = Vec::new();
                    gather(suffix, &mut written);
                    self.apply(value, suffix, written)
                }
                _ => value,
            };
        }
        self.out[signature].returns = Some(value);
        self.out.term(Term::Function(signature))
    }

    pub(super) fn macro_call(&mut self, node: Node<'t>) -> TermId {
        let Some(name) = node.part("simple_identifier") else {
            return TermId::UNKNOWN;
        };
        let (callee, mut written) = (self.out.name_at(name, Space::MACRO), Vec::new());
        self.out.mark(callee, ReferenceKind::Apply);
        node.part("call_suffix")
            .into_iter()
            .for_each(|it| gather(it, &mut written));
        self.call_with(callee, written, None)
    }
}
