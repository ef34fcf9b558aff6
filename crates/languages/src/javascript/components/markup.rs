//! A component's markup, as its scripts and a flat list of the pieces of its template.

use callweave_facts::{Language, Span};

use super::brackets::find_outer;
use super::elements::is_void;
use crate::nesting::MOST_DEPTH;

/// Finding that something is never closed reads the rest of the file.
const MOST_FAULTS: usize = 8;
/// The name under which one of Svelte's blocks stands among the open elements.
const BLOCK: &str = "#";

pub(super) struct Attribute {
    /// Empty for Svelte's `{name}` and `{...all}`.
    pub name: Span,
    /// Without its quotes.
    pub value: Option<Span>,
    /// What stands between each pair of Svelte's braces.
    pub code: Vec<Span>,
}

pub(super) struct Tag {
    pub name: Span,
    pub attributes: Vec<Attribute>,
}

impl Tag {
    /// Empty if it has no value.
    pub fn attribute<'t>(&self, text: &'t str, name: &str) -> Option<&'t str> {
        let found = self.attributes.iter().find(|it| it.name.of(text) == name)?;
        Some(found.value.unwrap_or_default().of(text))
    }
}

/// Each `Element` and each `Block` has an `End`, whatever the text lacks.
pub(super) enum Piece {
    Element(Tag),
    /// What follows `{#`.
    Block(Span),
    /// What follows `{:`.
    Arm(Span),
    Code(Span),
    End(u32),
}

#[derive(Default)]
pub(super) struct Markup {
    /// Each with its body.
    pub scripts: Vec<(Tag, Span)>,
    pub template: Vec<Piece>,
    /// The first script's opening tag.
    pub header: Span,
    pub doc: Span,
    pub fault: Option<(u32, &'static str)>,
}

struct Scanner<'t> {
    text: &'t str,
    at: usize,
    is_vue: bool,
    open: Vec<&'t str>,
    found: Markup,
}

type Scanned<T> = Result<T, &'static str>;

pub(super) fn scan(text: &str, language: Language) -> Markup {
    let mut scanner = Scanner {
        text,
        at: 0,
        is_vue: language == Language::Vue,
        open: Vec::new(),
        found: Markup::default(),
    };
    let mut faults = 0;
    while let Some(skipped) = scanner
        .rest()
        .find(['<', '{'])
        .filter(|_| faults < MOST_FAULTS)
    {
        let start = scanner.at + skipped;
        scanner.at = start;
        if let Err(message) = scanner.piece() {
            scanner.found.fault.get_or_insert((start as u32, message));
            (scanner.at, faults) = (start + 1, faults + 1);
        }
    }
    scanner.at = text.len();
    scanner.close_to(0);
    scanner.found
}

fn between(start: usize, end: usize) -> Span {
    Span::new(start as u32, end as u32)
}

impl<'t> Scanner<'t> {
    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    fn eat(&mut self, mark: &str) -> bool {
        let is_next = self.rest().starts_with(mark);
        self.at += if is_next { mark.len() } else { 0 };
        is_next
    }

    fn until(&mut self, ends: impl Fn(char) -> bool) -> Span {
        let start = self.at;
        self.at += self.rest().find(ends).unwrap_or(self.rest().len());
        between(start, self.at)
    }

    /// What stands before the next `mark`, which is passed too.
    fn through(&mut self, mark: &str, fault: &'static str) -> Scanned<Span> {
        let (start, length) = (self.at, self.rest().find(mark).ok_or(fault)?);
        self.at += length + mark.len();
        Ok(between(start, start + length))
    }

    fn skip_space(&mut self) {
        self.until(|it| !it.is_whitespace());
    }

    fn close_to(&mut self, depth: usize) {
        let ends = self.open.drain(depth..).map(|_| Piece::End(self.at as u32));
        self.found.template.extend(ends);
    }

    fn enter(&mut self, name: &'t str, piece: Piece) -> Scanned<()> {
        if self.open.len() >= MOST_DEPTH as usize {
            return Err("elements are nested too deep");
        }
        self.open.push(name);
        self.found.template.push(piece);
        Ok(())
    }

    fn piece(&mut self) -> Scanned<()> {
        let start = self.at;
        if self.eat("<!--") {
            let comment = self.through("-->", "a comment is not closed")?;
            let is_marked = comment.of(self.text).trim_start().starts_with("@component");
            if is_marked || (self.is_vue && start == 0) {
                self.found.doc = between(start, self.at);
            }
        } else if self.eat("</") {
            let name = self.until(|it| it.is_whitespace() || "<>".contains(it));
            let name = name.of(self.text);
            if let Some(depth) = self.open.iter().rposition(|&it| it == name) {
                self.close_to(depth);
            }
        } else if self.eat("<") {
            if self.rest().starts_with(char::is_alphabetic) {
                self.element(start)?;
            }
        } else if !self.is_vue {
            self.braces()?;
        } else if !self.open.is_empty() && self.eat("{{") {
            let code = self.through("}}", "an interpolation is not closed")?;
            if let Some(cut) = code.of(self.text).find("\n</template>") {
                self.at = code.start as usize + cut;
                return Err("an interpolation is not closed");
            }
            self.found.template.push(Piece::Code(code));
        } else {
            self.at += 1;
        }
        Ok(())
    }

    /// What stands before the brace that closes one just passed.
    fn code(&mut self) -> Scanned<Span> {
        let length = find_outer(self.rest(), |_, it| it == b'}').ok_or("a brace is not closed")?;
        let start = self.at;
        self.at += length + 1;
        Ok(between(start, start + length))
    }

    fn braces(&mut self) -> Scanned<()> {
        self.at += 1;
        self.skip_space();
        let block = self.open.iter().rposition(|&it| it == BLOCK);
        if self.eat("#") {
            let code = self.code()?;
            return self.enter(BLOCK, Piece::Block(code));
        } else if self.eat(":") {
            let code = self.code()?;
            self.close_to(block.ok_or("an arm stands outside a block")? + 1);
            self.found.template.push(Piece::Arm(code));
        } else if !self.rest().starts_with("/*") && !self.rest().starts_with("//") && self.eat("/")
        {
            self.through("}", "a brace is not closed")?;
            self.close_to(block.ok_or("a block is closed and was not opened")?);
        } else {
            let code = self.code()?;
            self.found.template.push(Piece::Code(code));
        }
        Ok(())
    }

    fn element(&mut self, start: usize) -> Scanned<()> {
        let name = self.until(|it| it.is_whitespace() || "/>".contains(it));
        let (mut attributes, written) = (Vec::new(), name.of(self.text));
        let has_code = !self.is_vue && !matches!(written, "script" | "style");
        let is_empty = loop {
            self.skip_space();
            if self.eat("/>") {
                break true;
            } else if self.eat(">") {
                break is_void(written);
            } else if self.rest().is_empty() || self.rest().starts_with('<') {
                return Err("a tag is not closed");
            } else if has_code && self.eat("//") {
                self.until(|it| it == '\n');
            } else if has_code && self.eat("/*") {
                self.through("*/", "a comment is not closed")?;
            } else if !self.eat("/") {
                attributes.push(self.attribute(has_code)?);
            }
        };
        let (tag, header) = (Tag { name, attributes }, between(start, self.at));
        if !is_empty && self.is_raw(&tag) {
            let body = self.through(&format!("</{written}"), "an element is not closed")?;
            // An element that was left open must not hide the script that follows it.
            let is_outermost = self.open.is_empty()
                || (self.text[..start].ends_with('\n') && !self.open.contains(&"svelte:head"));
            if written == "script" && is_outermost {
                if self.found.scripts.is_empty() {
                    self.found.header = header;
                }
                self.found.scripts.push((tag, body));
            }
            return Ok(());
        }
        self.enter(written, Piece::Element(tag))?;
        self.close_to(self.open.len() - usize::from(is_empty));
        Ok(())
    }

    /// Whether an element holds something other than markup.
    fn is_raw(&self, tag: &Tag) -> bool {
        match tag.name.of(self.text) {
            "script" | "style" => true,
            "template" => tag
                .attribute(self.text, "lang")
                .is_some_and(|it| it != "html"),
            _ => self.is_vue && self.open.is_empty(),
        }
    }

    fn attribute(&mut self, has_code: bool) -> Scanned<Attribute> {
        let (mut name, mut value, mut code) = (Span::default(), None, Vec::new());
        if has_code && self.eat("{") {
            code.push(self.code()?);
            return Ok(Attribute { name, value, code });
        }
        name = self.until(|it| it.is_whitespace() || "=/>".contains(it));
        self.skip_space();
        if self.eat("=") {
            self.skip_space();
            let quote = ['"', '\'']
                .into_iter()
                .find(|&it| self.rest().starts_with(it));
            self.at += usize::from(quote.is_some());
            let start = self.at;
            let ends = |it: char| quote.map_or(it.is_whitespace() || it == '>', |mark| it == mark);
            loop {
                self.until(|it| ends(it) || (has_code && it == '{'));
                if !self.eat("{") {
                    break;
                }
                code.push(self.code()?);
            }
            if quote.is_some() && self.rest().is_empty() {
                return Err("a quote is not closed");
            }
            self.at -= usize::from(quote.is_none() && self.text[start..self.at].ends_with('/'));
            value = Some(between(start, self.at));
            self.at += usize::from(quote.is_some());
        }
        Ok(Attribute { name, value, code })
    }
}
