//! Types as docblocks write them, in the notation of PHPStan and Psalm.

use callweave_facts::{Base, BaseKind, Bind, DefinitionKind, Run, Space, Span, TermId};

use super::Extractor;
use super::docblock::{Docblock, Piece};
use crate::lowering::Lowering;

/// Templates and aliases in sight at once. Each name in a docblock is compared with them all.
const MOST_DOC_NAMES: usize = 256;

pub(super) fn span_of(piece: Piece<'_>) -> Span {
    Span::new(piece.at, piece.at + piece.text.len() as u32)
}

impl<'t> Extractor<'t> {
    /// The type with which a tag starts, if it says anything.
    pub(super) fn tagged_type(&mut self, tag: Option<Piece<'t>>) -> Option<TermId> {
        Some(self.doc_type(&mut tag?)).filter(|&it| it != TermId::UNKNOWN)
    }

    pub(super) fn doc_type(&mut self, rest: &mut Piece<'t>) -> TermId {
        self.nested(rest.at, |this| {
            let mut alternatives = Vec::new();
            loop {
                let mut parts = vec![this.doc_atom(rest)];
                while eats_intersection(rest) {
                    parts.push(this.doc_atom(rest));
                }
                alternatives.push(this.out.intersection(&parts));
                if !rest.eat("|") {
                    return this.out.union(&alternatives);
                }
            }
        })
    }

    fn doc_atom(&mut self, rest: &mut Piece<'t>) -> TermId {
        rest.eat("?");
        let mut term = if rest.eat("(") {
            self.doc_bracket(rest)
        } else if let Some(quote) = ["'", "\""].into_iter().find(|it| rest.eat(it)) {
            rest.take_while(|it| !quote.contains(it));
            rest.eat(quote);
            TermId::NOTHING
        } else {
            self.doc_named(rest)
        };
        while rest.text.starts_with("[]") {
            rest.advance(2);
            term = self.array_of(term);
        }
        term
    }

    /// A type in brackets, or `(subject is Type ? Then : Otherwise)`, which is likely to be either.
    fn doc_bracket(&mut self, rest: &mut Piece<'t>) -> TermId {
        let mut term = self.doc_type(rest);
        if rest.eat("is ") {
            rest.skip_to(|it| it == '?');
            let arms = ["?", ":"].map(|mark| match rest.eat(mark) {
                true => self.doc_type(rest),
                false => TermId::UNKNOWN,
            });
            let either = self.out.union(&arms);
            term = self.out.likely(either);
        }
        rest.eat(")");
        term
    }

    fn doc_named(&mut self, rest: &mut Piece<'t>) -> TermId {
        let name = rest.word();
        if rest.text.starts_with("::") {
            rest.take_while(|it| it.is_alphanumeric() || ":_*".contains(it));
            return TermId::UNKNOWN;
        }
        let is_callable = ["callable", "Closure"]
            .iter()
            .any(|it| name.text.ends_with(it));
        if is_callable && rest.text.starts_with('(') {
            let parameters = self.doc_list(rest, ")");
            let returns = match rest.eat(":") {
                true => self.nested(rest.at, |this| this.doc_atom(rest)),
                false => TermId::UNKNOWN,
            };
            return self.out.function_type(&parameters, Some(returns));
        }
        if rest.text.starts_with('{') {
            let shape = self.doc_shape(rest);
            return if name.text == "object" {
                TermId::UNKNOWN
            } else {
                shape
            };
        }
        let arguments = self.doc_arguments(rest);
        let declared = self.doc_names.iter().rev().find(|it| it.0 == name.text);
        match declared {
            Some(&(_, term)) => term,
            None => self.type_by_name(name.text, &arguments, name.at, true),
        }
    }

    pub(super) fn doc_arguments(&mut self, rest: &mut Piece<'t>) -> Vec<TermId> {
        if rest.text.starts_with('<') {
            self.doc_list(rest, ">")
        } else {
            Vec::new()
        }
    }

    /// The types from an opening bracket to `close`.
    fn doc_list(&mut self, rest: &mut Piece<'t>, close: &str) -> Vec<TermId> {
        let mut all = Vec::new();
        rest.advance(1);
        while !rest.eat(close) && (all.is_empty() || rest.eat(",")) {
            _ = rest.eat("covariant ") || rest.eat("contravariant ");
            all.push(self.doc_type(rest));
            rest.skip_to(|it| it == ',');
        }
        all
    }

    /// `array{A, B}` is a tuple. Keys that are words are not told apart, so any value may stand at any of them.
    fn doc_shape(&mut self, rest: &mut Piece<'t>) -> TermId {
        let (mut parts, mut is_tuple) = (Vec::new(), true);
        rest.advance(1);
        while !rest.eat("}") && (parts.is_empty() || rest.eat(",")) {
            let mut ahead = *rest;
            ahead.skip_space();
            let key = ahead.take_while(|it| it.is_alphanumeric() || "_-'\"?".contains(it));
            if !ahead.text.starts_with("::") && ahead.eat(":") {
                is_tuple &= key.text.trim_end_matches('?').parse() == Ok(parts.len());
                *rest = ahead;
            } else if key.text.is_empty() && ahead.eat("}") {
                continue;
            }
            parts.push(self.doc_type(rest));
            rest.skip_to(|it| it == ',');
        }
        self.array_holding(&parts, is_tuple)
    }

    /// Declares a docblock's templates and aliases, and gives the templates' types.
    pub(super) fn templates(&mut self, doc: &Docblock<'t>) -> Run {
        let (first, mut all) = (self.doc_names.len(), Vec::new());
        for mut tag in doc.all("template template-covariant template-contravariant") {
            let name = tag.word();
            let is_repeated = self.doc_names[first..].iter().any(|it| it.0 == name.text);
            if is_repeated || self.doc_names.len() >= MOST_DOC_NAMES {
                continue;
            }
            let kind = DefinitionKind::TypeParameter;
            let id = self.out.define(name.text, kind, span_of(name), name.at);
            self.out.bind(name.text, Bind::item(id, Space::TYPE));
            let path = self.out.silent_name(name.text, Space::TYPE);
            let term = self.out.type_named(path, &[]);
            self.doc_names.push((name.text, term));
            all.push(term);
            if tag.eat("of ") || tag.eat("as ") {
                let bound = self.tagged_type(Some(tag));
                self.out[id].bases.extend(bound.map(|term| Base {
                    term,
                    kind: BaseKind::Extends,
                }));
            }
        }
        let room = MOST_DOC_NAMES.saturating_sub(self.doc_names.len());
        for mut tag in doc.all("import-type type").take(room) {
            let name = tag.word();
            tag.eat("=");
            let is_imported = tag.eat("from ");
            let term = self.tagged_type(Some(tag).filter(|_| !is_imported));
            self.doc_names
                .push((name.text, term.unwrap_or(TermId::UNKNOWN)));
        }
        self.out.run(&all)
    }
}

/// In `Type &$name`, the mark is that of a reference.
fn eats_intersection(rest: &mut Piece<'_>) -> bool {
    let mut ahead = *rest;
    let is_next = ahead.eat("&") && !ahead.text.starts_with(['$', '.']);
    if is_next {
        *rest = ahead;
    }
    is_next
}
