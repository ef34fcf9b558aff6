//! A function's body as tokens, without its comments and its layout.
//!
//! The index keeps no source, and a second parse would cost as much as the first. So one lexer serves every
//! language, by its [`Lexicon`]. It never fails and never goes back: what it misreads, it misreads in each copy alike.

use std::ops::Range;
use std::sync::LazyLock;

use callweave_facts::Language;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::lexicon::{Habit, Lexicon, Quote, lexicon_of};
use super::token::{BOOLEANS, CLOSERS, COMMA, Class, SELECTORS, Token, mark_commands, mark_terms};

/// A lexicon, made ready for look-ups.
pub(super) struct Tables {
    lexicon: &'static Lexicon,
    keywords: FxHashSet<u64>,
    habits: u32,
    /// Each way to open a string, longest first.
    pub openings: Vec<(String, &'static Quote)>,
}

static TABLES: LazyLock<[Tables; Language::ALL.len()]> =
    LazyLock::new(|| Language::ALL.map(|it| Tables::of(lexicon_of(it))));

impl Tables {
    fn of(lexicon: &'static Lexicon) -> Self {
        let openings = lexicon.quotes.iter().flat_map(|quote| {
            let prefixes = quote.prefixes.split(',');
            prefixes.map(move |it| (format!("{it}{}", quote.mark), quote))
        });
        let mut openings: Vec<_> = openings.collect();
        openings.sort_by_key(|it| std::cmp::Reverse(it.0.len()));
        let keywords = lexicon.keywords.split_whitespace();
        Self {
            lexicon,
            keywords: keywords.map(|it| xxh3_64(it.as_bytes())).collect(),
            habits: lexicon.habits.iter().map(|&it| 1 << it as u32).sum(),
            openings,
        }
    }
}

pub(super) fn is_keyword(language: Language, word: &str) -> bool {
    TABLES[language as usize]
        .keywords
        .contains(&xxh3_64(word.as_bytes()))
}

/// Replaces `tokens` with those of `text`.
pub(super) fn lex(language: Language, text: &str, tokens: &mut Vec<Token>) {
    tokens.clear();
    let mut lexer = Lexer {
        tables: &TABLES[language as usize],
        text: text.as_bytes(),
        at: 0,
        tokens,
        is_first: false,
        holes: 0,
        heredocs: Vec::new(),
        margins: Vec::new(),
    };
    lexer.code();
    match lexer.has(Habit::Commands) {
        true => mark_commands(lexer.tokens, lexer.text),
        false => {
            let is_named_by_equals = lexer.has(Habit::NamedByEquals);
            mark_terms(lexer.tokens, is_named_by_equals)
        }
    }
}

pub(super) struct Lexer<'t> {
    pub tables: &'static Tables,
    pub text: &'t [u8],
    pub at: usize,
    pub tokens: &'t mut Vec<Token>,
    is_first: bool,
    /// How many strings stand around this code.
    pub holes: usize,
    /// The words that end the texts which start on the next line.
    pub heredocs: Vec<Range<usize>>,
    /// The indentation of each open block.
    margins: Vec<usize>,
}

pub(super) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

impl<'t> Lexer<'t> {
    pub fn has(&self, habit: Habit) -> bool {
        self.tables.habits & (1 << habit as u32) != 0
    }

    pub fn rest(&self) -> &'t [u8] {
        &self.text[self.at..]
    }

    /// 0 past the end.
    pub fn byte(&self, at: usize) -> u8 {
        self.text.get(at).copied().unwrap_or(0)
    }

    /// The byte before this place; 0 at the start.
    pub fn previous(&self) -> u8 {
        self.byte(self.at.wrapping_sub(1))
    }

    pub fn end_of_run(&self, from: usize, holds: impl Fn(u8) -> bool) -> usize {
        let from = from.min(self.text.len());
        from + self.text[from..]
            .iter()
            .take_while(|&&it| holds(it))
            .count()
    }

    pub fn end_of_line(&self, from: usize) -> usize {
        memchr::memchr(b'\n', &self.text[from..]).map_or(self.text.len(), |it| from + it)
    }

    /// Adds a token that runs from here to `end`, and goes on from there.
    pub fn push(&mut self, class: Class, hash: u64, end: usize) {
        self.tokens.push(Token {
            class,
            hash,
            start: self.at as u32,
            end: end as u32,
            is_first: std::mem::take(&mut self.is_first),
        });
        self.at = end;
    }

    pub fn take(&mut self, class: Class, end: usize) {
        let end = end.min(self.text.len());
        self.push(class, xxh3_64(&self.text[self.at..end]), end);
    }

    /// Reads to the end of the text, or past the bracket that closes the hole which it is in.
    pub fn code(&mut self) {
        let (mut depth, mut line_start) = (0_usize, None);
        while let Some(&byte) = self.text.get(self.at) {
            if byte.is_ascii_whitespace() {
                self.at += 1;
                if byte == b'\n' {
                    self.heredoc_bodies();
                    self.is_first = true;
                    line_start = Some(self.at);
                }
                continue;
            }
            if !is_word(byte) && self.skip_trivia() {
                continue;
            }
            if let Some(start) = line_start.take()
                && depth + self.holes == 0
                && self.has(Habit::Indentation)
            {
                self.indent(self.at - start);
            }
            match byte {
                b'(' | b'[' | b'{' => {
                    depth += 1;
                    self.take(Class::Syntax, self.at + 1);
                }
                b')' | b']' | b'}' if depth == 0 && self.holes > 0 => {
                    self.at += 1;
                    return;
                }
                b')' | b']' | b'}' => {
                    depth = depth.saturating_sub(1);
                    // Formatters add and remove a last comma.
                    self.tokens.pop_if(|it| it.is(&COMMA));
                    self.take(Class::Syntax, self.at + 1);
                }
                b';' if self.has(Habit::OptionalSemicolons) => {
                    self.at += 1;
                    self.is_first = true;
                }
                b'0'..=b'9' => self.number(),
                _ if is_word(byte) => self.word(),
                _ if self.literal() => {}
                b'$' if is_word(self.byte(self.at + 1)) => self.word(),
                _ => self.operator(),
            }
        }
    }

    /// Passes a comment, or a backslash that joins two lines.
    fn skip_trivia(&mut self) -> bool {
        let (rest, lexicon) = (self.rest(), self.tables.lexicon);
        if rest.starts_with(b"\\\n") || rest.starts_with(b"\\\r\n") {
            self.at = self.end_of_line(self.at) + 1;
            return true;
        }
        if let Some((open, close)) = lexicon.block_comment
            && rest.starts_with(open.as_bytes())
            && (!close.starts_with('\n') || self.previous() == b'\n')
        {
            self.block_comment(open.as_bytes(), close.as_bytes());
            return true;
        }
        let is_code = rest[0] == b'#'
            && (self.holes > 0
                || self.has(Habit::Templates) && rest.starts_with(b"#[")
                || self.has(Habit::Commands) && !b" \t\n;".contains(&self.previous()));
        let is_comment = !is_code
            && lexicon
                .line_comments
                .iter()
                .any(|it| rest.starts_with(it.as_bytes()));
        if is_comment {
            self.at = self.end_of_line(self.at);
        }
        is_comment
    }

    fn block_comment(&mut self, open: &[u8], close: &[u8]) {
        let (nests, mut depth) = (self.has(Habit::NestedComments), 1);
        self.at += open.len();
        while depth > 0 && self.at < self.text.len() {
            if self.rest().starts_with(close) {
                (depth, self.at) = (depth - 1, self.at + close.len());
            } else if nests && self.rest().starts_with(open) {
                (depth, self.at) = (depth + 1, self.at + open.len());
            } else {
                self.at += 1;
            }
        }
    }

    fn indent(&mut self, margin: usize) {
        const INDENT: u64 = 3;
        const DEDENT: u64 = 4;
        while self.margins.pop_if(|it| *it > margin).is_some() {
            self.push(Class::Syntax, DEDENT, self.at);
        }
        if self.margins.last().is_none_or(|&it| it < margin) {
            self.margins.push(margin);
            self.push(Class::Syntax, INDENT, self.at);
        }
    }

    fn number(&mut self) {
        let mut end = self.end_of_run(self.at, is_word);
        // C++ sets digits apart with apostrophes.
        let joins = |it: u8| it == b'.' || it == b'\'' && self.has(Habit::NamedFences);
        while joins(self.byte(end)) && self.byte(end + 1).is_ascii_digit() {
            end = self.end_of_run(end + 1, is_word);
        }
        self.take(Class::Constant, end);
    }

    pub fn word(&mut self) {
        let end = self.end_of_run(self.at + 1, is_word);
        if matches!(self.byte(end), b'"' | b'\'' | b'#') && self.literal() {
            return;
        }
        let (first, hash) = (self.text[self.at], xxh3_64(&self.text[self.at..end]));
        let is_shell = self.has(Habit::Commands);
        if first == b'$' && is_shell {
            // `$name`, `${name}` and `name=` are one variable.
            self.at += 1;
            return self.take(Class::Variable, end);
        }
        let has_sigil = first == b'$' && self.has(Habit::Sigils);
        let class = match self.tokens.last() {
            Some(before) if before.is(&SELECTORS) && !is_shell && !has_sigil => Class::Term,
            _ if self.tables.keywords.contains(&hash) => Class::Syntax,
            _ if BOOLEANS.contains(&hash) => Class::Constant,
            _ if first.is_ascii_uppercase() && !is_shell => Class::Term,
            _ => Class::Variable,
        };
        self.push(class, hash, end);
    }

    fn operator(&mut self) {
        let length = match self.rest() {
            [b'\\', next, ..] if self.has(Habit::Commands) && next.is_ascii() => 2,
            [b'=' | b'!', b'=', b'=', ..] | [b'.', b'.', b'.', ..] | [b'<', b'<', b'<', ..] => 3,
            [
                b'=' | b'!' | b'<' | b'>' | b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^'
                | b':',
                b'=',
                ..,
            ]
            | [b'-' | b'=', b'>', ..]
            | [b'?', b'.', ..] => 2,
            [first, second, ..] if first == second && b"&|+-*/:.?<".contains(first) => 2,
            _ => 1,
        };
        self.take(Class::Syntax, self.at + length);
    }

    /// Whether an operand may start here, so that `/` or `%` is no operator.
    pub fn expects_operand(&self) -> bool {
        (self.tokens.last()).is_none_or(|it| it.class == Class::Syntax && !it.is(&CLOSERS))
    }
}
