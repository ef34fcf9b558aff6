//! The code in a template. Each fragment is parsed alone, and its spans are then moved to where it stands.

use callweave_facts::{Language, Span, TermId};
use oxc_ast::ast::{Expression, FormalParameters, Program, Statement};
use oxc_ast_visit::VisitMut;
use oxc_span::SourceType;

use super::super::{Extractor, parse};

/// Each with a spelling of the same length.
const ENTITIES: [(&str, &str); 6] = [
    ("&amp;&amp;", "&&        "),
    ("&lt;=", "<=   "),
    ("&gt;=", ">=   "),
    ("&lt;", "<   "),
    ("&gt;", ">   "),
    ("&quot;", "\"     "),
];

struct Move {
    /// The length of the text that was put before the fragment.
    added: u32,
    to: Span,
}

impl VisitMut<'_> for Move {
    fn visit_span(&mut self, span: &mut oxc_span::Span) {
        let moved = |at: u32| (self.to.start + at.saturating_sub(self.added)).min(self.to.end);
        *span = oxc_span::Span::new(moved(span.start), moved(span.end));
    }
}

/// The part of `code` from one offset within it to another.
pub(super) fn part(code: Span, start: usize, end: usize) -> Span {
    Span::new(code.start + start as u32, code.start + end as u32)
}

pub(super) fn after(code: Span, start: usize) -> Span {
    Span::new(code.start + start as u32, code.end)
}

impl<'a> Extractor<'a> {
    /// The statements that `code` makes between two other texts.
    pub(super) fn parse_fragment(
        &mut self,
        [before, behind]: [&str; 2],
        code: Span,
    ) -> Option<&'a [Statement<'a>]> {
        let mut source = [before, code.of(self.text), "\n", behind].concat();
        if self.out.facts().language == Language::Vue && source.contains('&') {
            source = ENTITIES
                .iter()
                .fold(source, |all, it| all.replace(it.0, it.1));
        }
        let allocator = self.own().allocator;
        let mut parsed = parse::parse(allocator, allocator.alloc_str(&source), SourceType::ts());
        if parsed.panicked {
            return None;
        }
        let (added, to) = (before.len() as u32, code);
        Move { added, to }.visit_program(&mut parsed.program);
        let program: &'a Program<'a> = allocator.alloc(parsed.program);
        Some(&program.body)
    }

    pub(super) fn reject(&mut self, code: Span) {
        let written = code.of(self.text).trim();
        let is_comment = written.starts_with("/*") || written.starts_with("//");
        if !written.is_empty() && !is_comment {
            self.out.fault(code.start, "invalid syntax in the template");
        }
    }

    pub(super) fn parse_expression(&mut self, code: Span) -> Option<&'a Expression<'a>> {
        match self.parse_fragment(["(", ")"], code)? {
            [Statement::ExpressionStatement(it)] => Some(&it.expression),
            _ => None,
        }
    }

    pub(super) fn fragment(&mut self, code: Span) -> TermId {
        let Some(expression) = self.parse_expression(code) else {
            self.reject(code);
            return TermId::UNKNOWN;
        };
        let term = self.expression(expression);
        self.unwrapped(expression, term)
    }

    pub(super) fn fragment_statements(&mut self, code: Span) {
        match self.parse_fragment(["", ""], code) {
            Some(statements) => self.statements(statements),
            None => self.reject(code),
        }
    }

    /// Binds a list of patterns in the current scope. The first takes `value`.
    pub(super) fn fragment_patterns(&mut self, code: Span, value: TermId) {
        let Some(parameters) = self.parse_patterns(code) else {
            return self.reject(code);
        };
        let values = std::iter::once(value).chain(std::iter::repeat(TermId::UNKNOWN));
        for (parameter, value) in parameters.items.iter().zip(values) {
            parameter
                .initializer
                .iter()
                .for_each(|it| _ = self.expression(it));
            let declared = self.annotation(&parameter.type_annotation);
            self.pattern(&parameter.pattern, declared, Some(value), self.locals());
        }
    }

    fn parse_patterns(&mut self, code: Span) -> Option<&'a FormalParameters<'a>> {
        match self.parse_fragment(["function f(", "){}"], code)? {
            [Statement::FunctionDeclaration(it)] => Some(&it.params),
            _ => None,
        }
    }
}
