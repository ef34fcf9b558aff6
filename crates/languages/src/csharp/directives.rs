//! The preprocessor. Directives are blanked before parsing, which leaves every arm of an `#if` in place.
//!
//! Arms that are not whole statements or members cannot be parsed one after the other. Of those the usual one is
//! parsed with the file, and the calls in the next are taken from a second parse.

use std::borrow::Cow;
use std::ops::Range;

use callweave_facts::{Builder, DefinitionId, Space, TermId};

use super::types::simple_name;
use super::{GRAMMAR, spelling};

const WORDS: &str =
    "if elif else endif region endregion pragma nullable define undef line error warning r load";

/// The usual build has every symbol defined, but for those that start so and name an old target framework.
const OLD_TARGETS: &[&str] = &["NETSTANDARD", "NETFRAMEWORK", "NET2", "NET3", "NET4"];

#[derive(Default)]
pub(super) struct Directives {
    lines: Vec<Range<usize>>,
    /// The arms that are left out of the usual build. Ordered, and apart.
    dormant: Vec<Range<usize>>,
    /// What the first parse leaves out, and what the second does.
    hidden: [Vec<Range<usize>>; 2],
}

/// An `#if` whose `#endif` is yet to come.
#[derive(Default)]
struct Group {
    /// Each with whether its condition holds.
    arms: Vec<(Range<usize>, bool)>,
    is_fragmented: bool,
    /// The code before it.
    before: Progress,
}

/// How far some code has come: the brackets that it leaves open, and its last character.
#[derive(Clone, Copy, Default)]
struct Progress {
    open: isize,
    last: Option<char>,
}

impl Progress {
    fn is_between_items(self) -> bool {
        self.last.is_none_or(|it| ";{}],:".contains(it))
    }

    fn read(&mut self, line: &str) {
        let mut is_quoted = false;
        let mut letters = line.chars().peekable();
        while let Some(letter) = letters.next() {
            match letter {
                '\\' => _ = letters.next(),
                '"' => is_quoted = !is_quoted,
                _ if is_quoted => {}
                '/' if letters.peek() == Some(&'/') => break,
                '\'' => _ = letters.next_if(|&it| it != '\\'),
                '(' | '{' | '[' => self.open += 1,
                ')' | '}' | ']' => self.open -= 1,
                _ => {}
            }
            self.last = Some(letter).filter(|it| !it.is_whitespace()).or(self.last);
        }
    }
}

impl Group {
    fn end_arm(&mut self, at: usize, code: Progress) {
        if let Some(arm) = self.arms.last_mut() {
            arm.0.end = at;
        }
        self.is_fragmented |= code.open != self.before.open || !code.is_between_items();
    }
}

impl Directives {
    pub fn read(text: &str) -> Self {
        let (mut found, mut groups, mut end) = (Self::default(), Vec::<Group>::new(), 0);
        let (mut code, has_groups) = (Progress::default(), text.contains("endif"));
        for line in text.split_inclusive('\n') {
            let start = end;
            end += line.len();
            let Some((word, condition)) = directive(line) else {
                if has_groups {
                    code.read(line);
                }
                continue;
            };
            found.lines.push(start..end);
            if word == "if" {
                groups.push(Group {
                    before: code,
                    ..Group::default()
                });
            }
            if let ("if" | "elif" | "else" | "endif", Some(group)) = (word, groups.last_mut()) {
                group.end_arm(start, code);
                if word != "endif" {
                    code = group.before;
                    group.arms.push((end..text.len(), holds(condition)));
                } else if let Some(group) = groups.pop() {
                    found.close(&group);
                }
            }
        }
        let [first, second] = &mut found.hidden;
        [&mut found.dormant, first, second]
            .into_iter()
            .for_each(keep_outermost);
        found
    }

    fn close(&mut self, group: &Group) {
        let active = group.arms.iter().position(|it| it.1);
        let usual = active.unwrap_or(0);
        let next = usize::from(usual == 0);
        for (index, (arm, _)) in group.arms.iter().enumerate() {
            if Some(index) != active {
                self.dormant.push(arm.clone());
            }
            for (hidden, kept) in self.hidden.iter_mut().zip([usual, next]) {
                if group.is_fragmented && group.arms.len() > 1 && index != kept {
                    hidden.push(arm.clone());
                }
            }
        }
    }

    pub fn is_dormant(&self, at: u32) -> bool {
        is_within(&self.dormant, at)
    }

    /// The text to parse, with every offset and line as it was.
    pub fn usual<'t>(&self, text: &'t str) -> Cow<'t, str> {
        match self.lines.is_empty() {
            true => text.into(),
            false => self.without(text, &self.hidden[0]).into(),
        }
    }

    fn without(&self, text: &str, hidden: &[Range<usize>]) -> String {
        let mut bytes = text.as_bytes().to_vec();
        for range in self.lines.iter().chain(hidden) {
            let blanked = bytes[range.clone()].iter_mut().filter(|it| **it != b'\n');
            blanked.for_each(|it| *it = b' ');
        }
        String::from_utf8(bytes).unwrap_or_default()
    }

    /// Their scopes are gone by now, so they are calls on receivers of unknown type.
    pub fn add_hidden_calls(&self, text: &str, out: &mut Builder) {
        if !self.hidden[0]
            .iter()
            .any(|it| text[it.clone()].contains('('))
        {
            return;
        }
        let code = self.without(text, &self.hidden[1]);
        let tree = GRAMMAR.parse(&code);
        let mut holders: Vec<(u32, DefinitionId)> = out
            .facts()
            .symbols()
            .map(|(id, it)| (it.span.start, id))
            .collect();
        holders.sort_unstable();
        let mut pending = Vec::from_iter(tree.root());
        while let Some(node) = pending.pop() {
            pending.extend(node.children());
            let callee = match node.kind() {
                "invocation_expression" => node.field("function"),
                "object_creation_expression" => node.field("type"),
                _ => None,
            };
            let name = callee.map(|it| simple_name(it).0);
            let Some(name) = name
                .filter(|it| it.kind() == "identifier" && is_within(&self.hidden[0], it.start()))
            else {
                continue;
            };
            let before = holders[..holders.partition_point(|it| it.0 <= name.start())].last();
            let mut around = std::iter::successors(before.map(|it| it.1), |&it| out[it].parent);
            let holder = around.find(|&it| out[it].span.end > name.start());
            holder.into_iter().for_each(|it| out.enter_definition(it));
            let count = node
                .field("arguments")
                .map_or(0, |it| it.children().count());
            let callee = out.member(TermId::UNKNOWN, spelling(name), Space::VALUE, name.start());
            out.call(callee, &vec![TermId::UNKNOWN; count], name.start());
            out.leave_definition();
        }
    }
}

/// A directive's word and the rest of its line. A line with an odd quote is more likely the end of a string.
fn directive(line: &str) -> Option<(&str, &str)> {
    let line = line
        .trim_start_matches('\u{feff}')
        .trim()
        .strip_prefix('#')?
        .trim_start();
    let (word, rest) = line.split_at(
        line.find(|it: char| !it.is_alphanumeric())
            .unwrap_or(line.len()),
    );
    let is_directive = WORDS.split(' ').any(|it| it == word) && rest.matches('"').count() % 2 == 0;
    is_directive.then_some((word, rest))
}

/// Whether a condition is true in the usual build. Brackets count only after a leading `!`.
fn holds(condition: &str) -> bool {
    let condition = condition.split("//").next().unwrap_or_default().trim();
    let is_true = |term: &str| {
        let term = term.trim_matches(['(', ')', ' ']);
        let symbol = term.trim_start_matches(['!', ' ']);
        let is_defined = symbol != "false" && !OLD_TARGETS.iter().any(|it| symbol.starts_with(it));
        is_defined != term.starts_with('!')
    };
    let negated = condition.strip_prefix("!(");
    let mut choices = negated.unwrap_or(condition).split("||");
    choices.any(|it| it.split("&&").all(is_true)) != negated.is_some()
}

fn keep_outermost(ranges: &mut Vec<Range<usize>>) {
    ranges.sort_unstable_by_key(|it| it.start);
    ranges.dedup_by(|inner, outer| inner.end <= outer.end);
}

fn is_within(ranges: &[Range<usize>], at: u32) -> bool {
    let next = ranges.get(ranges.partition_point(|it| it.end <= at as usize));
    next.is_some_and(|it| it.start <= at as usize)
}
