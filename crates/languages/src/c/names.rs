//! Qualified names, and the arguments of templates.

use std::borrow::Cow;

use callweave_facts::{ReferenceKind, Space, TermId};

use super::lexer::Kind;
use super::parser::Parser;

/// Real arguments are shorter. It bounds the search for the end of what may be a comparison.
const MOST_ANGLED_TOKENS: usize = 300;

/// `a::b<c>::d`, as places among the tokens.
#[derive(Clone, Copy)]
pub(super) struct Path {
    pub start: usize,
    /// Where its last name starts.
    pub last: usize,
    pub end: usize,
}

impl Path {
    pub fn is_qualified(self) -> bool {
        self.last > self.start
    }
}

impl<'t> Parser<'t> {
    /// The place after the `>` that closes a `<`, if what lies between could be a template's arguments.
    pub fn angles_end(&self, open: usize) -> Option<usize> {
        let (mut at, mut depth) = (open, 0);
        for _ in 0..MOST_ANGLED_TOKENS {
            match self.text_at(at) {
                "<" if self.is_cpp => depth += 1,
                _ if depth == 0 => return None,
                ">" if depth == 1 => return Some(at + 1),
                ">" => depth -= 1,
                "&&" if !matches!(self.text_at(at + 1), ">" | "," | "...")
                    && self.text_at(at - 1) != ">" =>
                {
                    return None;
                }
                "" | ";" | "{" | "||" | "?" | "->" | "." | "<<" | ">=" => return None,
                _ => {}
            }
            at = self.after(at);
        }
        None
    }

    /// The place after one name of a path, without its arguments.
    fn segment_end(&self, at: usize) -> Option<usize> {
        match (self.text_at(at), self.kind_at(at)) {
            (_, Kind::Name) => Some(at + 1),
            ("~", _) if self.is_cpp && self.kind_at(at + 1) == Kind::Name => Some(at + 2),
            ("operator", Kind::Keyword) => {
                const LONGEST: usize = 16;
                let first = self.after(at + 1);
                (first..first + LONGEST)
                    .find(|&it| matches!(self.text_at(it), "(" | ";" | ")" | "," | ""))
            }
            _ => None,
        }
    }

    /// In an expression, a `<` opens arguments only if a call, a brace or a `::` follows them.
    pub fn path_at(&self, start: usize, is_expression: bool) -> Option<Path> {
        let mut last = start + usize::from(self.text_at(start) == "::");
        let mut path = None;
        while let Some(end) = self.segment_end(last) {
            let is_template = |&after: &usize| {
                !is_expression || matches!(self.text_at(after), "(" | "::" | "{" | ")" | "," | ";")
            };
            let end = self.angles_end(end).filter(is_template).unwrap_or(end);
            path = Some(Path { start, last, end });
            if self.text_at(end) != "::" {
                break;
            }
            last = end + 1 + usize::from(self.text_at(end + 1) == "template");
        }
        path
    }

    /// `operator ==` is spelled `operator==`.
    pub fn spelling(&self, segment: usize) -> Cow<'t, str> {
        match self.segment_end(segment) {
            Some(end) if end > segment + 1 => {
                let space = |at| {
                    if at == segment + 1
                        && self.text_at(segment) != "~"
                        && self.kind_at(at) != Kind::Mark
                    {
                        " "
                    } else {
                        ""
                    }
                };
                (segment..end)
                    .flat_map(|at| [space(at), self.text_at(at)])
                    .collect::<String>()
                    .into()
            }
            _ => self.text_at(segment).into(),
        }
    }

    /// What a path names, and the arguments of its last name. It is a member of `of`, if that is given.
    pub fn path(
        &mut self,
        path: Path,
        space: Space,
        mut of: Option<TermId>,
    ) -> (TermId, Vec<TermId>) {
        let mut at = path.start;
        if self.text_at(at) == "::" {
            (of, at) = (Some(self.out.module("")), at + 1);
        } else if path.is_qualified() {
            of = None;
        }
        loop {
            let (name, offset, is_last) =
                (self.spelling(at), self.token(at).start, at >= path.last);
            let space = if is_last { space } else { Space::TYPE };
            let term = match of {
                Some(of) => self.out.member(of, &name, space, offset),
                None => self.out.name(&name, space, offset),
            };
            let end = self.segment_end(at).unwrap_or(path.end);
            let closed = self.angles_end(end).filter(|&it| it <= path.end);
            let arguments = closed
                .map(|it| self.among(end + 1..it - 1, Self::template_arguments))
                .unwrap_or_default();
            if is_last {
                return (term, arguments);
            }
            self.out.mark(term, ReferenceKind::Type);
            of = Some(crate::lowering::Lowering::specialised(
                &mut self.out,
                term,
                &arguments,
            ));
            at = closed.unwrap_or(end) + 1;
            at += usize::from(self.text_at(at) == "template");
        }
    }

    /// All of a path but its last name.
    pub fn qualifier(&self, path: Path) -> Option<Path> {
        let (mut last, end) = (
            path.start + usize::from(self.text_at(path.start) == "::"),
            path.last.checked_sub(1)?,
        );
        loop {
            let after = self.segment_end(last).filter(|_| last < end)?;
            let after = self.angles_end(after).unwrap_or(after);
            if after >= end {
                return Some(Path {
                    start: path.start,
                    last,
                    end,
                });
            }
            last = after + 1;
        }
    }

    pub fn named_type(&mut self, path: Path) -> TermId {
        let (term, arguments) = self.path(path, Space::TYPE, None);
        self.out.type_named(term, &arguments)
    }

    fn template_arguments(&mut self) -> Vec<TermId> {
        let mut all = Vec::new();
        self.repeat(|this| {
            all.push(this.deeper(Self::type_name));
            while !this.is_done() && !this.eat(",") {
                this.skip();
            }
        });
        all
    }
}
