//! Types written in JSDoc comments. TypeScript files ignore them, as the compiler does.

use callweave_facts::{Bind, DefinitionKind, ParameterKind, SignatureId, Space, Span, TermId};
use oxc_allocator::Allocator;
use oxc_ast::ast::Statement;
use oxc_span::SourceType;

use super::{Extractor, parse};
use crate::comments;

/// `@param {Type} name`.
struct Tag<'a> {
    tag: &'a str,
    written: &'a str,
    name: &'a str,
    at: u32,
}

fn tags(text: &str, doc: Span) -> impl Iterator<Item = Tag<'_>> {
    let comment = doc.of(text);
    comment.match_indices('@').filter_map(move |(at, _)| {
        let (tag, rest) = comment[at + 1..].split_once(|it: char| !it.is_ascii_alphabetic())?;
        let rest = rest.trim_start().strip_prefix('{')?;
        let mut depth = 1;
        let end = rest.find(|it| {
            depth += i32::from(it == '{') - i32::from(it == '}');
            depth == 0
        })?;
        let after = rest[end + 1..].trim_start().trim_start_matches('[');
        let name = after
            .split(|it: char| it.is_whitespace() || "]=*".contains(it))
            .next()?;
        Some(Tag {
            tag,
            written: &rest[..end],
            name,
            at: doc.start + at as u32,
        })
    })
}

impl Extractor<'_> {
    /// The file's own summary, and the types that comments define.
    pub(super) fn file_comments(&mut self, docs: &[Span]) {
        let first = docs.first().map_or("", |it| it.of(self.text));
        if let Some((_, overview)) = first
            .split_once("@fileoverview")
            .or(first.split_once("@file "))
        {
            self.out.facts_mut().summary = comments::summary(&mut self.out, overview);
        }
        for &doc in docs.iter().filter(|_| !self.is_typed).collect::<Vec<_>>() {
            for tag in tags(self.text, doc).filter(|it| it.tag == "typedef" && !it.name.is_empty())
            {
                let id = self
                    .out
                    .define(tag.name, DefinitionKind::TypeAlias, doc, tag.at);
                let line = self.text[tag.at as usize..doc.end as usize]
                    .lines()
                    .next()
                    .unwrap_or_default();
                self.out[id].header = Span::new(
                    tag.at,
                    tag.at + line.trim_end_matches(['*', '/', ' ']).len() as u32,
                );
                self.out[id].value = Some(self.written_type(&tag));
                self.out.bind(tag.name, Bind::item(id, Space::TYPE));
            }
            self.commented_imports(doc);
        }
    }

    /// `@import { Type } from "module"`.
    fn commented_imports(&mut self, doc: Span) {
        for rest in doc.of(self.text).split("@import ").skip(1) {
            let Some((end, _)) = rest.match_indices(['"', '\'']).nth(1) else {
                continue;
            };
            let (allocator, source) = (
                Allocator::default(),
                format!("import type {}", rest[..=end].replace(" * ", " ")),
            );
            if let [Statement::ImportDeclaration(import)] =
                &parse::parse(&allocator, &source, SourceType::ts())
                    .program
                    .body[..]
            {
                self.in_comment = Some(doc.start);
                self.import(import);
                self.in_comment = None;
            }
        }
    }

    /// The `@type` of what starts at an offset.
    pub(super) fn commented_type(&mut self, at: u32) -> Option<TermId> {
        let doc = *self.docs.get(&at).filter(|_| !self.is_typed)?;
        let tag = tags(self.text, doc).find(|it| it.tag == "type")?;
        Some(self.written_type(&tag)).filter(|&it| it != TermId::UNKNOWN)
    }

    pub(super) fn apply_comment(&mut self, signature: SignatureId, doc: Span) {
        for tag in tags(self.text, doc)
            .filter(|_| !self.is_typed)
            .collect::<Vec<_>>()
        {
            let parameters = &self.out[signature].parameters;
            let position = parameters
                .iter()
                .position(|it| &self.out[it.name] == tag.name);
            match (tag.tag, position) {
                ("param", Some(index)) => {
                    let is_list = parameters[index].kind == ParameterKind::Rest
                        && !tag.written.starts_with("...");
                    let declared = self.written_type(&tag);
                    let declared = if is_list {
                        self.out.term(callweave_facts::Term::Element(declared))
                    } else {
                        declared
                    };
                    self.out[signature].parameters[index].declared =
                        Some(declared).filter(|&it| it != TermId::UNKNOWN);
                }
                ("returns" | "return", _) => {
                    self.out[signature].returns = Some(self.written_type(&tag))
                }
                _ => {}
            }
        }
    }

    fn written_type(&mut self, tag: &Tag<'_>) -> TermId {
        let written = tag
            .written
            .trim()
            .trim_start_matches(['.', '?', '!'])
            .trim_end_matches('=');
        let lines: Vec<&str> = written
            .lines()
            .map(|it| it.trim_start().trim_start_matches("* "))
            .collect();
        let source = format!(
            "type T = {}",
            lines.join(" ").replace(".<", "<").replace('*', "any")
        );
        let allocator = Allocator::default();
        let parsed = parse::parse(&allocator, &source, SourceType::ts());
        let [Statement::TSTypeAliasDeclaration(alias)] = &parsed.program.body[..] else {
            return TermId::UNKNOWN;
        };
        self.in_comment = Some(tag.at);
        let term = self.type_of(&alias.type_annotation);
        self.in_comment = None;
        term
    }
}
