//! The lexer's reading of strings, patterns and heredocs. Code within a string is read as code.

use std::ops::Range;

use memchr::memmem;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::lexer::{Lexer, is_word};
use super::lexicon::{Habit, Quote};
use super::token::Class;

/// Nobody nests strings this deep, and each level takes stack.
const MOST_HOLES: usize = 16;
/// How far the end of a `/pattern/` is looked for, before the slash is taken for an operator.
const MOST_PATTERN_BYTES: usize = 500;
/// The limit that C++ sets on the name of a fence.
const MOST_FENCE_BYTES: usize = 16;
/// Keeps the hash of a string apart from that of a name with the same letters.
const TEXT_SEED: u64 = 1;

impl Lexer<'_> {
    /// Reads a literal, if one starts here.
    pub fn literal(&mut self) -> bool {
        match self.rest() {
            [b'/', ..] => self.has(Habit::Patterns) && self.pattern(),
            [b'<', b'<', ..] => self.heredoc(),
            [b'%' | b':' | b'$', ..] if self.has(Habit::PercentLiterals) => self.percent_literal(),
            [b'?', b'>', ..] if self.has(Habit::Templates) => self.text_until(self.at + 2, b"<?"),
            [b'\'', ..] if self.is_apostrophe() => false,
            [first, ..] if is_word(*first) || b"\"'`$@#".contains(first) => {
                self.fenced() || self.quoted()
            }
            _ => false,
        }
    }

    fn text(&mut self, content: Range<usize>, end: usize) {
        let hash = xxh3_64_with_seed(&self.text[content], TEXT_SEED);
        self.push(Class::Constant, hash, end);
    }

    fn text_until(&mut self, start: usize, close: &[u8]) -> bool {
        let end = memmem::find(&self.text[start..], close).map_or(self.text.len(), |it| start + it);
        self.text(start..end, self.text.len().min(end + close.len()));
        true
    }

    fn is_apostrophe(&self) -> bool {
        let name = self.end_of_run(self.at + 1, is_word);
        let follows_name = || {
            let last = self.tokens.last();
            is_word(self.previous()) && last.is_some_and(|it| it.class != Class::Syntax)
        };
        self.has(Habit::Lifetimes) && name > self.at + 1 && self.byte(name) != b'\''
            || self.has(Habit::Markup) && follows_name()
    }

    fn quoted(&mut self) -> bool {
        let mut openings = self.tables.openings.iter();
        let found = openings.find(|it| self.rest().starts_with(it.0.as_bytes()));
        found
            .map(|it| self.string(self.at + it.0.len(), it.1))
            .is_some()
    }

    /// A token for each stretch of text, and those of the code between them.
    fn string(&mut self, mut start: usize, quote: &Quote) {
        let (mark, mut at) = (quote.mark.as_bytes(), start);
        let holes = if self.holes < MOST_HOLES {
            quote.holes
        } else {
            &[]
        };
        while let Some(&byte) = self
            .text
            .get(at)
            .filter(|&&it| it != b'\n' || quote.spans_lines)
        {
            if is_word(byte) || byte == b' ' {
                at += 1;
                continue;
            }
            let rest = &self.text[at..];
            if rest.starts_with(mark) {
                // A verbatim string doubles its mark, and a long one may end with a mark of its own.
                match (
                    self.byte(at + mark.len()) == mark[0] && !quote.escapes,
                    mark.len(),
                ) {
                    (true, 1) if quote.prefixes.contains('@') => at += 2,
                    (true, 3) => at += 1,
                    _ => return self.text(start..at, at + mark.len()),
                }
            } else if rest.starts_with(b"{{") && holes == ["{"] {
                at += 2;
            } else if let Some(hole) = holes.iter().find(|it| rest.starts_with(it.as_bytes())) {
                self.text(start..at, at);
                self.hole(hole);
                (start, at) = (self.at, self.at);
            } else if byte == b'$' && quote.expands && is_word(self.byte(at + 1)) {
                let is_part_of_name = self.has(Habit::Sigils) && !self.has(Habit::Commands);
                self.text(start..at, at);
                self.at += usize::from(!is_part_of_name);
                self.take(Class::Variable, self.end_of_run(at + 1, is_word));
                (start, at) = (self.at, self.at);
            } else {
                at += if byte == b'\\' && quote.escapes { 2 } else { 1 };
            }
        }
        let end = at.min(self.text.len());
        self.text(start..end, end);
    }

    fn hole(&mut self, opening: &str) {
        if opening == "$(" {
            self.take(Class::Syntax, self.at + 1);
            self.take(Class::Syntax, self.at + 1);
        } else {
            self.at += opening.len();
        }
        self.holes += 1;
        self.code();
        self.holes -= 1;
    }

    fn fenced(&mut self) -> bool {
        let word = &self.text[self.at..self.end_of_run(self.at, is_word)];
        let after = self.at + word.len();
        if self.has(Habit::Fences)
            && (word.is_empty() || word.ends_with(b"r"))
            && self.previous() != b'#'
        {
            let quote = self.end_of_run(after, |it| it == b'#');
            return quote > after
                && self.byte(quote) == b'"'
                && self.text_until(quote + 1, &[b"\"", &self.text[after..quote]].concat());
        }
        if self.has(Habit::NamedFences) && word.ends_with(b"R") && self.byte(after) == b'"' {
            let rest = &self.text[after + 1..];
            let length = rest
                .iter()
                .take(MOST_FENCE_BYTES + 1)
                .position(|&it| it == b'(');
            return length.is_some_and(|it| {
                self.text_until(after + it + 2, &[b")", &rest[..it], b"\""].concat())
            });
        }
        false
    }

    /// Whether what stands here is an operand: after an operator, or as in `split /,/`.
    fn starts_operand(&self) -> bool {
        let is_argument = self.has(Habit::PercentLiterals)
            && self.previous().is_ascii_whitespace()
            && !b" =".contains(&self.byte(self.at + 1))
            && self
                .tokens
                .last()
                .is_some_and(|it| it.class == Class::Term || self.previous() == b'\n');
        self.expects_operand() || is_argument
    }

    fn pattern(&mut self) -> bool {
        let is_tag = self.has(Habit::Markup) && self.previous() == b'<';
        if is_tag || !self.starts_operand() {
            return false;
        }
        let (mut at, mut is_in_class) = (self.at + 1, false);
        while at < self.at + MOST_PATTERN_BYTES {
            match self.byte(at) {
                0 | b'\n' => break,
                b'\\' => at += 1,
                b'[' => is_in_class = true,
                b']' => is_in_class = false,
                b'/' if !is_in_class => {
                    self.take(Class::Constant, self.end_of_run(at + 1, is_word));
                    return true;
                }
                _ => {}
            }
            at += 1;
        }
        false
    }

    fn percent_literal(&mut self) -> bool {
        let end = match *self.rest() {
            [b'$', b'\'' | b'"' | b'`' | b'/', ..] => self.at + 2,
            [b':', next, ..] if is_word(next) && !is_word(self.previous()) => {
                self.end_of_run(self.at + 1, is_word)
            }
            [b'%', kind, open, ..]
                if b"qQwWiIrxs".contains(&kind) && b"([{<|!/".contains(&open) =>
            {
                self.end_of_brackets(self.at + 2)
            }
            [b'%', b'(' | b'[' | b'{', ..] if self.starts_operand() => {
                self.end_of_brackets(self.at + 1)
            }
            _ => return false,
        };
        self.take(Class::Constant, end);
        true
    }

    fn end_of_brackets(&self, start: usize) -> usize {
        let open = self.text[start];
        let close = b"([{<"
            .iter()
            .position(|&it| it == open)
            .map_or(open, |it| b")]}>"[it]);
        let (mut at, mut depth) = (start + 1, 1);
        while depth > 0 && at < self.text.len() {
            match self.text[at] {
                b'\\' => at += 1,
                byte if byte == close => depth -= 1,
                byte if byte == open => depth += 1,
                _ => {}
            }
            at += 1;
        }
        at
    }

    /// Reads the opening of a heredoc. Its text is read when the line ends.
    fn heredoc(&mut self) -> bool {
        let (is_triple, is_shell) = (self.rest().starts_with(b"<<<"), self.has(Habit::Commands));
        if !self.has(if is_triple {
            Habit::TripleHeredocs
        } else {
            Habit::Heredocs
        }) {
            return false;
        }
        let marks = self.at + 2 + usize::from(is_triple);
        let start = self.end_of_run(marks, |it| {
            b"-~'\"\\".contains(&it) || it == b' ' && (is_shell || is_triple)
        });
        let end = self.end_of_run(start, is_word);
        let is_quoted = b"'\"".contains(&self.byte(start - 1));
        let is_shift = match is_shell {
            true => self.text[end..].trim_ascii_start().starts_with(b"))"),
            false => start == marks && !is_triple && !self.byte(start).is_ascii_uppercase(),
        };
        if start == end || self.byte(start).is_ascii_digit() || is_shift {
            return false;
        }
        if is_quoted && self.byte(end) != self.byte(start - 1) {
            return false;
        }
        self.heredocs.push(start..end);
        self.take(Class::Syntax, self.at + 2);
        self.at = end + usize::from(is_quoted);
        true
    }

    /// Reads the texts that the line before this one opened.
    pub fn heredoc_bodies(&mut self) {
        for word in std::mem::take(&mut self.heredocs) {
            let (word, start) = (&self.text[word], self.at);
            let (mut line, mut hash) = (start, TEXT_SEED);
            let end = loop {
                let line_end = self.end_of_line(line);
                let content = self.text[line..line_end].trim_ascii_start();
                match content.strip_prefix(word) {
                    // PHP goes on with the statement after the word.
                    Some(rest) if rest.trim_ascii().is_empty() || b";,)".contains(&rest[0]) => {
                        break line_end - rest.len();
                    }
                    _ if line_end == self.text.len() => break line_end,
                    _ => {
                        (line, hash) = (line_end + 1, xxh3_64_with_seed(content.trim_ascii(), hash))
                    }
                }
            };
            self.push(Class::Constant, hash, end);
        }
    }
}
