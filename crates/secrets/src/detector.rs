//! Running many patterns over a text at the cost of one search for their keywords.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input, MatchKind};
use memchr::{memchr_iter, memrchr};

use crate::{Origin, Pattern, mask};

pub struct Detector {
    /// Each with the number of its owner.
    patterns: Vec<(usize, Arc<Pattern>)>,
    /// In lower case, each with its places in `patterns`.
    keywords: Vec<(String, Vec<usize>)>,
    searcher: AhoCorasick,
}

/// Offsets into the text that was searched.
pub struct Found {
    /// The number that its pattern was given with.
    pub owner: usize,
    /// Of the whole match.
    pub start: usize,
    pub value: Range<usize>,
    /// What the value is assigned to.
    pub name: Option<Range<usize>>,
    /// Whether the value is encoded data over several lines, with quotes or comment marks between them.
    pub(crate) is_encoded: bool,
}

impl Detector {
    pub fn new(patterns: impl IntoIterator<Item = (usize, Arc<Pattern>)>) -> Self {
        let patterns = Vec::from_iter(patterns);
        let mut keywords: Vec<(String, Vec<usize>)> = Vec::new();
        for (place, (_, pattern)) in patterns.iter().enumerate() {
            for keyword in pattern.keywords.iter().map(|it| it.to_ascii_lowercase()) {
                match keywords.iter_mut().find(|it| it.0 == keyword) {
                    Some(known) => known.1.push(place),
                    None => keywords.push((keyword, vec![place])),
                }
            }
        }
        // Only a search that is leftmost and minds case is vectorised. That does the work, so a DFA would not pay.
        let searcher = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostFirst)
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .build(keywords.iter().map(|it| &it.0))
            .expect("rules are too small to overflow the automaton");
        Self {
            patterns,
            keywords,
            searcher,
        }
    }

    /// In the order of the text. Two patterns may find the same value.
    pub fn find(&self, text: &str, origin: Origin<'_>) -> Vec<Found> {
        let mut found = Vec::new();
        for ((owner, pattern), hits) in self.patterns.iter().zip(self.hits(text)) {
            if !hits.is_empty() && pattern.applies_to(origin) {
                for window in windows(text.as_bytes(), &hits, pattern.lines) {
                    pattern.find(*owner, text, window, &mut found);
                }
            }
        }
        found.sort_by_key(|it| it.value.start);
        found
    }

    /// It is borrowed if there is nothing to mask.
    pub fn masked<'t>(&self, text: &'t str, origin: Origin<'_>) -> Cow<'t, str> {
        mask(text, &self.find(text, origin))
    }

    /// By pattern, where its keywords are.
    fn hits(&self, text: &str) -> Vec<Vec<usize>> {
        let lower = text.as_bytes().to_ascii_lowercase();
        let (mut hits, mut from) = (vec![Vec::new(); self.patterns.len()], 0);
        while let Some(hit) = self.searcher.find(Input::new(&lower).range(from..)) {
            let rest = &lower[hit.start()..];
            for (keyword, places) in &self.keywords {
                if keyword.as_bytes()[0] == rest[0] && rest.starts_with(keyword.as_bytes()) {
                    places.iter().for_each(|&it| hits[it].push(hit.start()));
                }
            }
            from = hit.start() + 1;
        }
        hits
    }
}

/// So many lines from each hit's, joined where they overlap so that no byte is matched twice.
fn windows(text: &[u8], hits: &[usize], lines: usize) -> Vec<Range<usize>> {
    let mut windows: Vec<Range<usize>> = Vec::new();
    let mut first_break = 0;
    for &hit in hits {
        if hit < first_break {
            continue;
        }
        let breaks = memchr_iter(b'\n', &text[hit..]).map(|it| hit + it);
        let mut breaks = breaks.peekable();
        first_break = breaks.peek().copied().unwrap_or(text.len());
        let start = memrchr(b'\n', &text[..hit]).map_or(0, |it| it + 1);
        let end = breaks.nth(lines - 1).unwrap_or(text.len());
        match windows.last_mut() {
            Some(last) if start < last.end => last.end = end,
            _ => windows.push(start..end),
        }
    }
    windows
}
