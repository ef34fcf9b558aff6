//! reStructuredText's titles and links, with Sphinx's roles and directives.

use callweave_facts::join_path;

use super::File;
use super::sections::{Heading, add_anchors, add_code, add_link, add_sections};
use crate::document::{Scope, Wanted};
use crate::{Absence, Document, Kind, Relation};

const SYMBOL_ROLES: [&str; 11] = [
    "class", "meth", "func", "attr", "exc", "data", "const", "obj", "mod", "deco", "any",
];
/// Each may also start with `auto`.
const SYMBOL_DIRECTIVES: [&str; 10] = [
    "class",
    "exception",
    "method",
    "classmethod",
    "staticmethod",
    "function",
    "decorator",
    "attribute",
    "property",
    "data",
];
const LITERAL_DIRECTIVES: [&str; 7] = [
    "code",
    "code-block",
    "sourcecode",
    "console",
    "raw",
    "math",
    "doctest",
];
/// Docutils takes an underline of this length even under a longer title.
const LEAST_SHORT_UNDERLINE: usize = 4;

struct Line<'t> {
    number: u32,
    offset: usize,
    indent: usize,
    /// Trimmed at both ends.
    text: &'t str,
}

struct Reader<'r> {
    file: File<'r>,
    root: &'r str,
    document: &'r mut Document,
    module: &'r str,
    /// The class whose members are being described, with its indentation.
    class: Option<(&'r str, usize)>,
    anchors: Vec<(String, u32)>,
}

pub(super) fn read<'r>(file: File<'r>, root: &'r str, document: &'r mut Document) {
    let mut offset = 0;
    let lines: Vec<Line<'_>> = (file.text.split_inclusive('\n').zip(1..))
        .map(|(text, number)| {
            offset += text.len();
            Line {
                number,
                offset: offset - text.len(),
                indent: text.len() - text.trim_start().len(),
                text: text.trim(),
            }
        })
        .collect();
    add_sections(file, &headings(&lines), document);
    let mut reader = Reader {
        file,
        root,
        document,
        module: "",
        class: None,
        anchors: Vec::new(),
    };
    let mut rest = &lines[..];
    while !rest.is_empty() {
        rest = &rest[reader.block(rest)..];
    }
    add_anchors(file, reader.anchors, reader.document);
}

/// A level is given by the order in which its adornment first appears.
fn headings(lines: &[Line<'_>]) -> Vec<Heading> {
    let adornment = |line: &Line<'_>| {
        let mark = line.text.bytes().next().filter(u8::is_ascii_punctuation)?;
        (line.indent == 0 && line.text.bytes().all(|it| it == mark)).then_some(mark)
    };
    let (mut styles, mut found, mut free) = (Vec::new(), Vec::new(), 0);
    for (index, pair) in lines.windows(2).enumerate() {
        let (title, Some(mark)) = (&pair[0], adornment(&pair[1])) else {
            continue;
        };
        let above = lines[free.min(index)..index].last();
        let overline = above.filter(|it| adornment(it) == Some(mark));
        let stands_out = overline.is_some()
            || title.indent == 0
                && above.is_none_or(|it| it.text.is_empty() || it.text.starts_with(".. "));
        let is_covered =
            pair[1].text.len() >= title.text.chars().count().min(LEAST_SHORT_UNDERLINE);
        if title.text.is_empty() || adornment(title).is_some() || !stands_out || !is_covered {
            continue;
        }
        let style = (mark, overline.is_some());
        if !styles.contains(&style) {
            styles.push(style);
        }
        found.push(Heading {
            level: styles.iter().take_while(|it| **it != style).count(),
            offset: overline.unwrap_or(title).offset,
            title: without_markup(title.text),
        });
        free = index + 2;
    }
    found
}

fn without_markup(title: &str) -> String {
    let pieces = title
        .split('`')
        .map(|it| role_before(it).map_or(it, |(rest, _)| rest));
    pieces.collect()
}

/// Splits `see :py:meth:` into `see ` and `meth`.
fn role_before(text: &str) -> Option<(&str, &str)> {
    let named = text.strip_suffix(':')?;
    let rest = named.trim_end_matches(|it: char| it.is_ascii_alphanumeric() || ":-+".contains(it));
    let role = named[rest.len()..].split_once(':')?.1;
    Some((rest, role.rsplit(':').next()?))
}

/// How many of the lines are blank or indented by more than `indent`.
fn indented(lines: &[Line<'_>], indent: usize) -> usize {
    let inner = lines
        .iter()
        .take_while(|it| it.text.is_empty() || it.indent > indent);
    inner.count()
}

/// The `target` of `title <target>`.
fn target_of(text: &str) -> &str {
    let explicit = text.strip_suffix('>').and_then(|it| it.rsplit_once('<'));
    explicit.map_or(text, |it| it.1)
}

impl<'r> Reader<'r> {
    /// Reads the paragraph or the directive that the lines start with, and says how many lines that took.
    fn block(&mut self, lines: &[Line<'r>]) -> usize {
        let first = &lines[0];
        if first.text.is_empty() {
            return 1;
        }
        self.class = self.class.filter(|it| first.indent > it.1);
        if let Some(markup) = first.text.strip_prefix(".. ") {
            return 1 + self.explicit(first, markup, &lines[1..]);
        }
        let is_text = |it: &&Line<'_>| !it.text.is_empty() && !it.text.starts_with(".. ");
        let length = lines.iter().take_while(is_text).count();
        let last = &lines[length - 1];
        let end = last.offset + last.indent + last.text.len();
        self.inline(first.offset, &self.file.text[first.offset..end]);
        match last.text.ends_with("::") {
            true => length + indented(&lines[length..], last.indent),
            false => length,
        }
    }

    /// Says how many of the lines below it are not prose.
    fn explicit(&mut self, line: &Line<'r>, markup: &'r str, below: &[Line<'r>]) -> usize {
        if let Some(target) = markup.strip_prefix('_') {
            match target.split_once(": ") {
                Some((_, url)) if !url.ends_with('_') => {
                    add_link(self.file, line.number, url.trim(), self.document)
                }
                Some(_) => {}
                None => self
                    .anchors
                    .push((target.trim_matches([':', '`']).to_owned(), line.number)),
            }
            return 0;
        }
        let Some((name, argument)) = markup.split_once("::") else {
            let is_footnote = markup.starts_with('[');
            return if is_footnote {
                0
            } else {
                indented(below, line.indent)
            };
        };
        let (name, argument) = (
            name.trim().rsplit([':', ' ']).next().unwrap_or(name),
            argument.trim(),
        );
        let plain = name.strip_prefix("auto").unwrap_or(name);
        match plain {
            "currentmodule" => self.module = argument,
            "module" => {
                self.module = argument;
                add_code(
                    line.number,
                    Relation::Describes,
                    argument,
                    Some(""),
                    self.document,
                );
            }
            "include" | "literalinclude" | "image" | "figure"
                if !argument.contains([':', '<', '*']) =>
            {
                let wanted = Wanted::path(argument, self.locate(argument));
                self.document
                    .refer(line.number, Relation::Includes, wanted, Absence::Broken);
            }
            "toctree" => {
                let entries = &below[..indented(below, line.indent)];
                for entry in entries
                    .iter()
                    .filter(|it| !it.text.is_empty() && !it.text.starts_with(':'))
                {
                    self.page(entry.number, target_of(entry.text));
                }
                return entries.len();
            }
            _ if LITERAL_DIRECTIVES.contains(&name) => return indented(below, line.indent),
            _ if SYMBOL_DIRECTIVES.contains(&plain) => {
                let own = argument.split('(').next().unwrap_or_default().trim();
                let text = match self.class {
                    Some((class, _)) if !own.contains('.') => format!("{class}.{own}"),
                    _ => own.to_owned(),
                };
                add_code(
                    line.number,
                    Relation::Describes,
                    &text,
                    Some(self.module),
                    self.document,
                );
                if ["class", "exception"].contains(&plain) {
                    self.class = Some((own, line.indent));
                }
            }
            _ => self.inline(line.offset, argument),
        }
        0
    }

    fn inline(&mut self, offset: usize, text: &str) {
        let mut at = 0;
        while let Some(found) = text[at..].find('`') {
            let (before, start) = (&text[at..at + found], at + found);
            let fence = if text[start..].starts_with("``") {
                "``"
            } else {
                "`"
            };
            let Some((inner, after)) = text[start + fence.len()..].split_once(fence) else {
                return;
            };
            let (line, target) = (self.file.line_of(offset + start), target_of(inner));
            at = text.len() - after.len();
            match role_before(before).map(|it| it.1) {
                None if after.starts_with('_') && fence == "`" => {
                    if target != inner && !target.ends_with('_') {
                        add_link(
                            self.file,
                            line,
                            &target.replace(char::is_whitespace, ""),
                            self.document,
                        );
                    }
                }
                None | Some("file" | "source") => {
                    add_code(line, Relation::Mentions, target, None, self.document)
                }
                Some("doc") => self.page(line, target),
                Some("ref") if !target.contains(':') => {
                    let wanted = Wanted::item(Kind::Section, target, Scope::Nearest);
                    self.document
                        .refer(line, Relation::Links, wanted, Absence::Elsewhere);
                }
                Some(role) if SYMBOL_ROLES.contains(&role) => {
                    let name = target.trim_start_matches(['~', '.', '!']);
                    add_code(
                        line,
                        Relation::Mentions,
                        name,
                        Some(self.module),
                        self.document,
                    );
                }
                Some(_) => {}
            }
        }
    }

    /// A page as Sphinx names it, without its ending.
    fn page(&mut self, line: u32, name: &str) {
        if name.contains([':', '*']) || name == "self" {
            return;
        }
        let stems = self.locate(name).into_iter();
        let candidates = stems
            .flat_map(|stem| [".rst", ".txt", ".md", ".ipynb", ""].map(|it| format!("{stem}{it}")));
        self.document.refer(
            line,
            Relation::Links,
            Wanted::path(name, candidates),
            Absence::Broken,
        );
    }

    fn locate(&self, path: &str) -> Option<String> {
        join_path(
            if path.starts_with('/') {
                self.root
            } else {
                self.file.folder
            },
            path,
        )
    }
}
