//! Where things stand in JSON that is known to be valid. `serde_json` gives no offsets.

use callweave_facts::Span;

#[derive(Clone, Copy)]
pub(super) struct Value<'t> {
    text: &'t str,
    start: usize,
}

impl<'t> Value<'t> {
    pub fn at(text: &'t str, from: usize) -> Self {
        let rest = text.get(from..).unwrap_or_default().trim_ascii_start();
        let start = text.len() - rest.len();
        Self { text, start }
    }

    fn first_byte(self) -> Option<u8> {
        self.text.as_bytes().get(self.start).copied()
    }

    pub fn is_list(self) -> bool {
        self.first_byte() == Some(b'[')
    }

    fn end(self) -> usize {
        let (bytes, mut at, mut depth) = (self.text.as_bytes(), self.start, 0_usize);
        while let Some(&byte) = bytes.get(at) {
            match byte {
                b'"' => at = closing_quote(bytes, at),
                b'[' | b'{' => depth += 1,
                b',' | b':' | b']' | b'}' if depth == 0 => break,
                b']' | b'}' => depth -= 1,
                _ => {}
            }
            at += 1;
        }
        at.min(bytes.len())
    }

    /// A list's items; an object's keys and values in turn.
    pub fn items(self) -> impl Iterator<Item = Self> {
        let has_items = matches!(self.first_byte(), Some(b'[' | b'{'));
        let first = Some(Self::at(self.text, self.start + 1))
            .filter(|it| has_items && !matches!(it.first_byte(), None | Some(b']' | b'}')));
        std::iter::successors(first, |it| {
            let end = it.end();
            matches!(it.text.as_bytes().get(end), Some(b',' | b':'))
                .then(|| Self::at(it.text, end + 1))
        })
    }

    pub fn get(self, key: &str) -> Option<Self> {
        let mut items = self.items();
        loop {
            let (name, value) = (items.next()?, items.next()?);
            if name.written() == Some(key) {
                return Some(value);
            }
        }
    }

    /// The string at the end of some keys.
    pub fn string_at(self, keys: &[&str]) -> Option<&'t str> {
        keys.iter().try_fold(self, |it, key| it.get(key))?.written()
    }

    /// A string's content, with its escapes as they are.
    fn written(self) -> Option<&'t str> {
        (self.first_byte()? == b'"').then_some(())?;
        self.text
            .get(self.start + 1..closing_quote(self.text.as_bytes(), self.start))
    }

    /// A string's characters, each with where it is written.
    pub fn characters(self) -> impl Iterator<Item = (char, Span)> {
        let (mut rest, mut at) = (self.written().unwrap_or_default(), self.start as u32 + 1);
        std::iter::from_fn(move || {
            let (character, length) = first_character(rest)?;
            rest = rest.get(length..)?;
            at += length as u32;
            Some((character, Span::new(at - length as u32, at)))
        })
    }
}

fn closing_quote(bytes: &[u8], opening: usize) -> usize {
    let mut at = opening + 1;
    while let Some(found) = bytes
        .get(at..)
        .and_then(|it| memchr::memchr2(b'"', b'\\', it))
    {
        if bytes[at + found] == b'"' {
            return at + found;
        }
        at += found + 2;
    }
    bytes.len()
}

/// With the number of bytes that spell it.
fn first_character(text: &str) -> Option<(char, usize)> {
    const UNIT_BYTES: usize = r"\u0000".len();
    let mut characters = text.chars();
    let escaped = match characters.next()? {
        '\\' => characters.next()?,
        plain => return Some((plain, plain.len_utf8())),
    };
    let character = match escaped {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'b' => '\u{8}',
        'f' => '\u{c}',
        'u' => {
            let unit = |at: usize| {
                let digits = text.get(at..at + UNIT_BYTES)?.strip_prefix(r"\u")?;
                u16::from_str_radix(digits, 16).ok()
            };
            let units = [0, UNIT_BYTES].into_iter().map_while(unit);
            let character = char::decode_utf16(units)
                .next()?
                .unwrap_or(char::REPLACEMENT_CHARACTER);
            return Some((character, character.len_utf16() * UNIT_BYTES));
        }
        same => same,
    };
    Some((character, 2))
}
