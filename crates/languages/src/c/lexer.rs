//! Tokens with their brackets paired, and the directives among them.

use std::ops::Range;

use super::conditions::Conditions;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    /// A word of a built-in type.
    Primitive,
    /// A word of a declaration that is not its type: `const`, `static`.
    Specifier,
    /// `struct`, `class`, `union` or `enum`.
    Tag,
    Keyword,
    Number,
    Text,
    Character,
    Mark,
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'t> {
    pub text: &'t str,
    pub start: u32,
    /// For an opening bracket, how many tokens on its mate is. One with no mate reaches as far as what holds it.
    pub reach: u32,
    pub kind: Kind,
    /// Whether the usual build leaves it out.
    pub is_dormant: bool,
    pub starts_line: bool,
}

impl Token<'_> {
    pub const END: Self = Self {
        text: "",
        start: 0,
        reach: 0,
        kind: Kind::End,
        is_dormant: false,
        starts_line: true,
    };

    pub fn end(self) -> u32 {
        self.start + self.text.len() as u32
    }
}

pub(super) enum Directive<'t> {
    /// The path follows its opening `"` or `<`.
    Include { specifier: &'t str, at: u32 },
    /// Its tokens in [`Lexed::bodies`], from the name on.
    Define { tokens: Range<usize>, at: u32 },
}

#[derive(Default)]
pub(super) struct Lexed<'t> {
    pub code: Vec<Token<'t>>,
    pub bodies: Vec<Token<'t>>,
    pub directives: Vec<Directive<'t>>,
    /// The offset of a bracket with no mate, or of a comment with no end.
    pub fault: Option<(u32, &'static str)>,
}

struct Lexer<'t> {
    text: &'t str,
    at: usize,
    starts_line: bool,
    open_comment: Option<u32>,
}

pub(super) fn lex(text: &str) -> Lexed<'_> {
    let mut lexer = Lexer {
        text,
        at: 0,
        starts_line: true,
        open_comment: None,
    };
    let (mut lexed, mut conditions) = (Lexed::default(), Conditions::default());
    lexed.code.reserve(text.len() / 8);
    while let Some(token) = lexer.next(false) {
        if token.text == "#" && token.starts_line {
            lexer.directive(token.start, &mut lexed, &mut conditions);
        } else if !conditions.is_off() {
            lexed.code.push(token);
        }
    }
    let unpaired = pair(&mut lexed.code).map(|at| (at, "a bracket has no mate"));
    lexed.fault = lexer
        .open_comment
        .map(|at| (at, "a comment has no end"))
        .or(unpaired);
    lexed
}

/// Gives the offset of the first bracket with no mate. A brace outranks the other brackets, so that a half-typed call
/// spoils only its own block.
fn pair(tokens: &mut [Token<'_>]) -> Option<u32> {
    let (mut open, mut unpaired, mut braces) = (Vec::<usize>::new(), Vec::new(), 0);
    for at in 0..tokens.len() {
        let opener = match tokens[at].text {
            "(" | "[" | "{" => {
                braces += usize::from(tokens[at].text == "{");
                open.push(at);
                continue;
            }
            ")" => "(",
            "]" => "[",
            "}" => "{",
            _ => continue,
        };
        while let Some(inner) =
            open.pop_if(|it| opener == "{" && braces > 0 && tokens[*it].text != "{")
        {
            unpaired.push(tokens[inner].start);
            tokens[inner].reach = (at - inner) as u32;
        }
        match open.pop_if(|it| tokens[*it].text == opener) {
            Some(mate) => {
                braces -= usize::from(opener == "{");
                tokens[mate].reach = (at - mate) as u32;
            }
            None => unpaired.push(tokens[at].start),
        }
    }
    for at in open {
        unpaired.push(tokens[at].start);
        tokens[at].reach = (tokens.len() - at) as u32;
    }
    unpaired.into_iter().min()
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// A quote with no end stops at its line's.
fn quoted_length(rest: &[u8]) -> usize {
    let mut at = 1;
    while let Some(&byte) = rest.get(at).filter(|&&it| it != b'\n') {
        at += if byte == b'\\' {
            2 + usize::from(rest.get(at + 1) == Some(&b'\r'))
        } else {
            1
        };
        if byte == rest[0] {
            break;
        }
    }
    at.min(rest.len())
}

fn raw_length(rest: &str) -> Option<usize> {
    const LONGEST_DELIMITER: usize = 16;
    let open = rest
        .bytes()
        .take(LONGEST_DELIMITER + 2)
        .position(|it| it == b'(')?;
    let closing = format!("){}\"", &rest[1..open]);
    Some(
        rest.find(&closing)
            .map_or(rest.len(), |it| it + closing.len()),
    )
}

/// `>` always stands alone, as it may close a template's arguments.
fn mark_length(rest: &[u8]) -> usize {
    match rest {
        [b'.', b'.', b'.', ..] | [b'<', b'<', b'=', ..] | [b'<', b'=', b'>', ..] => 3,
        [b'-', b'>', ..] => 2,
        [
            b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'<' | b'=' | b'!' | b'>',
            b'=',
            ..,
        ] => 2,
        [
            first @ (b'+' | b'-' | b'&' | b'|' | b'<' | b':' | b'#'),
            second,
            ..,
        ] if first == second => 2,
        _ => 1,
    }
}

impl<'t> Lexer<'t> {
    /// Within a directive, the end of the line ends the tokens.
    fn next(&mut self, in_directive: bool) -> Option<Token<'t>> {
        let bytes = self.text.as_bytes();
        let (kind, length) = loop {
            let rest = &bytes[self.at..];
            self.at += match rest {
                [] => return None,
                [b'\n', ..] if in_directive => return None,
                [b'\n', ..] => {
                    self.starts_line = true;
                    1
                }
                [..=b' ' | b'\\', ..] => {
                    1 + if let [b'\\', b'\n', ..] = rest {
                        1
                    } else {
                        2 * usize::from(rest.starts_with(b"\\\r\n"))
                    }
                }
                [b'/', b'/', ..] => {
                    let mut ends = memchr::memchr_iter(b'\n', rest);
                    ends.find(|&it| !rest[..it].ends_with(b"\\") && !rest[..it].ends_with(b"\\\r"))
                        .unwrap_or(rest.len())
                }
                [b'/', b'*', inner @ ..] => memchr::memmem::find(inner, b"*/").map_or_else(
                    || {
                        self.open_comment = Some(self.at as u32);
                        rest.len()
                    },
                    |it| it + 4,
                ),
                [b'"', ..] => break (Kind::Text, quoted_length(rest)),
                [b'\'', ..] => break (Kind::Character, quoted_length(rest)),
                [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
                    let ends = |at: usize| {
                        let is_sign = matches!(rest[at], b'+' | b'-')
                            && matches!(rest[at - 1], b'e' | b'E' | b'p' | b'P');
                        !(is_word(rest[at]) || is_sign || matches!(rest[at], b'.' | b'\''))
                    };
                    break (
                        Kind::Number,
                        (1..rest.len()).find(|&it| ends(it)).unwrap_or(rest.len()),
                    );
                }
                [first, ..] if is_word(*first) => break self.word(rest),
                _ => break (Kind::Mark, mark_length(rest)),
            };
        };
        let (start, end) = (self.at, self.text.ceil_char_boundary(self.at + length));
        self.at = end;
        let starts_line = std::mem::take(&mut self.starts_line);
        Some(Token {
            text: &self.text[start..end],
            start: start as u32,
            kind,
            starts_line,
            ..Token::END
        })
    }

    /// A name, or a literal with a prefix.
    fn word(&self, rest: &[u8]) -> (Kind, usize) {
        let length = rest
            .iter()
            .position(|&it| !is_word(it))
            .unwrap_or(rest.len());
        match (&rest[..length], rest.get(length)) {
            (b"R" | b"LR" | b"uR" | b"UR" | b"u8R", Some(b'"')) => (
                Kind::Text,
                length + raw_length(&self.text[self.at + length..]).unwrap_or(1),
            ),
            (b"L" | b"u" | b"U" | b"u8", Some(b'"')) => {
                (Kind::Text, length + quoted_length(&rest[length..]))
            }
            (b"L" | b"u" | b"U" | b"u8", Some(b'\'')) => {
                (Kind::Character, length + quoted_length(&rest[length..]))
            }
            _ => (Kind::Name, length),
        }
    }

    fn directive(&mut self, at: u32, lexed: &mut Lexed<'t>, conditions: &mut Conditions<'t>) {
        let Some(verb) = self.next(true) else { return };
        let first = lexed.bodies.len();
        while let Some(token) = self.next(true) {
            let is_word = |it: &Token<'_>| matches!(it.kind, Kind::Name | Kind::Number);
            match &mut lexed.bodies[first..] {
                // What a macro pastes together is one name.
                [.., left, paste] if paste.text == "##" && is_word(left) && is_word(&token) => {
                    left.text = &self.text[left.start as usize..token.end() as usize];
                    lexed.bodies.pop();
                }
                _ => lexed.bodies.push(token),
            }
        }
        let words = &mut lexed.bodies[first..];
        match verb.text {
            "define" if !conditions.is_off() && !words.is_empty() => {
                if !conditions.is_guard(words[0].text) || words.len() > 1 {
                    pair(words);
                    return lexed.directives.push(Directive::Define {
                        tokens: first..lexed.bodies.len(),
                        at,
                    });
                }
            }
            "include" | "include_next" | "import" if !conditions.is_off() => {
                let last = words
                    .iter()
                    .find(|it| it.kind == Kind::Text || it.text == ">");
                if let Some((first, last)) = words
                    .first()
                    .zip(last)
                    .filter(|it| it.0.text.starts_with(['"', '<']))
                {
                    let written = &self.text[first.start as usize..last.end() as usize];
                    let specifier = written.strip_suffix(['"', '>']).filter(|it| !it.is_empty());
                    lexed
                        .directives
                        .extend(specifier.map(|specifier| Directive::Include { specifier, at }));
                }
            }
            verb => {
                let words = lexed.bodies.split_off(first);
                conditions.follow(verb, &words, lexed);
            }
        }
        lexed.bodies.truncate(first);
    }
}

impl Lexed<'_> {
    /// For a header whose name does not say.
    pub fn looks_like_cpp(&self) -> bool {
        self.code
            .windows(3)
            .any(|it| match [it[0].text, it[1].text, it[2].text] {
                ["template", "<", _]
                | ["namespace", "{", _]
                | ["public" | "private" | "protected", ":", _]
                    if it[2].kind != Kind::Number =>
                {
                    true
                }
                ["class" | "namespace", _, "{" | ":"] | ["using", _, "="] => {
                    it[1].kind == Kind::Name
                }
                [_, "::", _] => {
                    it[0].kind == Kind::Name && it[2].kind == Kind::Name && it[0].text != "gnu"
                }
                _ => false,
            })
    }

    pub fn classify(&mut self, is_cpp: bool) {
        for token in self
            .code
            .iter_mut()
            .chain(&mut self.bodies)
            .filter(|it| it.kind == Kind::Name)
        {
            token.kind = kind_of(token.text, is_cpp);
        }
    }
}

fn kind_of(word: &str, is_cpp: bool) -> Kind {
    match word {
        "void" | "char" | "short" | "int" | "long" | "float" | "double" | "signed" | "unsigned"
        | "bool" | "_Bool" | "_Complex" | "__int128" | "auto" | "__auto_type" => Kind::Primitive,
        "const" | "volatile" | "static" | "extern" | "inline" | "register" | "typedef"
        | "restrict" | "constexpr" | "thread_local" | "_Thread_local" | "_Noreturn"
        | "__inline" | "__inline__" | "__restrict" | "__restrict__" | "__extension__" => {
            Kind::Specifier
        }
        "struct" | "union" | "enum" => Kind::Tag,
        "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "default" | "break"
        | "continue" | "return" | "goto" | "sizeof" | "typeof" | "__typeof__" | "__typeof"
        | "asm" | "__asm__" | "__asm" | "alignof" | "_Alignof" | "true" | "false" | "nullptr"
        | "NULL" | "static_assert" | "_Static_assert" | "__attribute__" | "__attribute"
        | "__declspec" | "alignas" | "_Alignas" => Kind::Keyword,
        _ if !is_cpp => Kind::Name,
        "virtual" | "explicit" | "friend" | "mutable" | "typename" | "consteval" | "constinit" => {
            Kind::Specifier
        }
        "class" => Kind::Tag,
        "namespace" | "using" | "template" | "operator" | "this" | "new" | "delete" | "try"
        | "catch" | "throw" | "noexcept" | "decltype" | "public" | "protected" | "private"
        | "static_cast" | "dynamic_cast" | "const_cast" | "reinterpret_cast" | "typeid"
        | "requires" | "concept" | "co_await" | "co_return" | "co_yield" | "and" | "or" | "not" => {
            Kind::Keyword
        }
        _ => Kind::Name,
    }
}
