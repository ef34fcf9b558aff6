//! The tags of a docblock.

/// No docblock is this long, and a file is not searched again from its start for each definition.
const MOST_BYTES: usize = 32_768;

/// Tags among which each parameter seeks its own.
const MOST_SEARCHED: usize = 128;

/// A stretch of the file.
#[derive(Clone, Copy, Default)]
pub(super) struct Piece<'t> {
    pub text: &'t str,
    pub at: u32,
}

impl<'t> Piece<'t> {
    pub fn advance(&mut self, bytes: usize) -> Self {
        let (taken, rest) = self.text.split_at(bytes);
        let taken = Self {
            text: taken,
            at: self.at,
        };
        (self.text, self.at) = (rest, self.at + bytes as u32);
        taken
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> Self {
        self.advance(self.text.find(|it| !wanted(it)).unwrap_or(self.text.len()))
    }

    /// Passes spaces, and the stars that start a docblock's lines.
    pub fn skip_space(&mut self) {
        while self.take_while(char::is_whitespace).text.contains('\n') {
            self.take_while(|it| it == '*');
        }
    }

    /// Passes a mark, if it comes next.
    pub fn eat(&mut self, mark: &str) -> bool {
        let mut ahead = *self;
        ahead.skip_space();
        let is_next = ahead.text.starts_with(mark);
        if is_next {
            ahead.advance(mark.len());
            *self = ahead;
        }
        is_next
    }

    /// A name, a keyword, a number or a variable. Empty if none comes next.
    pub fn word(&mut self) -> Self {
        self.skip_space();
        self.take_while(|it| it.is_alphanumeric() || "_\\-$".contains(it))
    }

    /// Passes all up to the first of `ends` that stands outside brackets, or to a bracket that closes no other.
    pub fn skip_to(&mut self, ends: impl Fn(char) -> bool) {
        let (mut depth, mut previous) = (0_u32, ' ');
        let end = self.text.find(|it| {
            let is_arrow = std::mem::replace(&mut previous, it) == '=' && it == '>';
            match it {
                _ if depth == 0 && ends(it) => return true,
                '(' | '[' | '{' | '<' => depth += 1,
                ')' | ']' | '}' | '>' if !is_arrow => match depth.checked_sub(1) {
                    Some(less) => depth = less,
                    None => return true,
                },
                _ => {}
            }
            false
        });
        self.advance(end.unwrap_or(self.text.len()));
    }

    /// The variable that a tag is about, which follows its type.
    pub fn variable(mut self) -> Option<Self> {
        self.skip_space();
        if self.text.starts_with("$this") {
            self.advance(1);
        }
        self.skip_to(|it| it == '$' || it == '\n');
        let name = self.word();
        name.text.starts_with('$').then_some(name)
    }
}

#[derive(Default)]
pub(super) struct Docblock<'t> {
    /// Each tag's name, without a tool's prefix, and its text. A tool's own tags come first, as they say more.
    tags: Vec<(&'t str, Piece<'t>)>,
}

impl<'t> Docblock<'t> {
    /// The one that ends just before an offset.
    pub fn before(text: &'t str, at: u32) -> Self {
        let before = text.get(..at as usize).unwrap_or_default().trim_end();
        let first = before.floor_char_boundary(before.len().saturating_sub(MOST_BYTES));
        let inside = before[first..].strip_suffix("*/").unwrap_or_default();
        let after_others = inside.rfind("*/").map_or(0, |it| it + 2);
        let start = inside[after_others..].find("/**");
        start.map_or_else(Self::default, |start| {
            Self::within(text, first + after_others + start..before.len())
        })
    }

    /// The tags in a stretch that holds only comments.
    pub fn within(text: &'t str, bytes: std::ops::Range<usize>) -> Self {
        let comments = text.get(bytes.clone()).unwrap_or_default();
        let is_tag = |at: &usize| {
            let before = comments[..*at].trim_end_matches([' ', '\t']);
            before.ends_with(['*', '\n'])
        };
        let starts: Vec<usize> = (comments.match_indices('@').map(|it| it.0))
            .filter(is_tag)
            .chain([comments.len()])
            .collect();
        let (mut tags, mut plain) = (Vec::new(), Vec::new());
        for pair in starts.windows(2) {
            let written = &comments[pair[0] + 1..pair[1]];
            let mut rest = Piece {
                text: written.split("*/").next().unwrap_or(written),
                at: (bytes.start + pair[0] + 1) as u32,
            };
            let name = rest.word().text;
            match (name.strip_prefix("phpstan-")).or(name.strip_prefix("psalm-")) {
                Some(name) => tags.push((name, rest)),
                None => plain.push((name, rest)),
            }
        }
        tags.append(&mut plain);
        Self { tags }
    }

    /// The tags with any of some names, which spaces separate.
    pub fn all(&self, names: &'static str) -> impl Iterator<Item = Piece<'t>> {
        let is_wanted = move |name: &str| names.split(' ').any(|it| it == name);
        (self.tags.iter()).filter_map(move |it| is_wanted(it.0).then_some(it.1))
    }

    pub fn first(&self, names: &'static str) -> Option<Piece<'t>> {
        self.all(names).next()
    }

    pub fn parameter(&self, variable: &str) -> Option<Piece<'t>> {
        (self.tags.iter().take(MOST_SEARCHED))
            .filter(|it| it.0 == "param")
            .map(|it| it.1)
            .find(|it| it.variable().is_some_and(|it| it.text == variable))
    }
}
