//! What a check asks of a setting.

use std::fmt;
use std::ops::RangeInclusive;

use callweave_documents::settings::{HOLE, Setting, Value};
use regex::Regex;
use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};

use super::path::{Path, Place};

/// Ordered so that `all` is the least of its parts, `any` the greatest, and `not` the mirror.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Truth {
    No,
    Unlikely,
    Unknown,
    Likely,
    Yes,
}

impl Truth {
    pub fn of(holds: bool, setting: &Setting) -> Self {
        match (holds, setting.is_doubtful) {
            (true, false) => Self::Yes,
            (true, true) => Self::Likely,
            (false, true) => Self::Unlikely,
            (false, false) => Self::No,
        }
    }

    fn mirrored(self) -> Self {
        [
            Self::Yes,
            Self::Likely,
            Self::Unknown,
            Self::Unlikely,
            Self::No,
        ][self as usize]
    }
}

/// It holds if some setting at `path` passes all its tests.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Condition {
    path: Option<Path>,
    missing: Option<bool>,
    key: Option<Pattern>,
    equals: Option<Words>,
    contains: Option<Words>,
    matches: Option<Pattern>,
    covers: Option<Vec<u16>>,
    all: Option<Vec<Condition>>,
    any: Option<Vec<Condition>>,
    not: Option<Box<Condition>>,
}

impl Condition {
    pub fn validate(&self) -> Result<(), &'static str> {
        let lists = [&self.all, &self.any].into_iter().flatten();
        let has_test = self.key.is_some()
            || self.has_text_test()
            || self.covers.is_some()
            || self.not.is_some()
            || lists.clone().next().is_some();
        let mut words = [&self.equals, &self.contains].into_iter().flatten();
        if self.missing.is_some() && (has_test || self.path.is_none()) {
            return Err("`missing` needs a `path`, and no other test beside it");
        } else if self.missing.is_none() && !has_test {
            return Err("a condition needs a test, such as `equals`, `matches` or `missing`");
        } else if lists.clone().any(Vec::is_empty)
            || words.any(|it| it.0.is_empty())
            || self.covers.as_ref().is_some_and(Vec::is_empty)
        {
            return Err("a condition has an empty list");
        }
        lists
            .flatten()
            .chain(self.not.as_deref())
            .try_for_each(Self::validate)
    }

    /// The pattern that it asks of the setting's own text.
    pub fn own_pattern(&self) -> Option<&Regex> {
        Some(&self.matches.as_ref().filter(|_| self.path.is_none())?.0)
    }

    /// Unless `is_whole`, the tree lacks some of what its file sets.
    pub fn truth(&self, place: &Place<'_>, is_whole: bool) -> Truth {
        let Some(path) = &self.path else {
            return self.tests(place, is_whole);
        };
        let (mut truth, mut is_found) = (Truth::No, false);
        let is_followed = path.follow(place, &mut |it| {
            (truth, is_found) = (truth.max(self.tests(it, is_whole)), true);
        });
        if !is_followed || !is_whole && !is_found {
            truth = truth.max(Truth::Unknown);
        }
        if self.missing == Some(true) {
            truth.mirrored()
        } else {
            truth
        }
    }

    fn tests(&self, place: &Place<'_>, is_whole: bool) -> Truth {
        let (setting, of) = (place.setting, |it: &Self| it.truth(place, is_whole));
        let mut truth = match &self.key {
            Some(key) if !key.is_in(&setting.key) => return Truth::No,
            _ if self.has_text_test() => self.text_tests(setting),
            _ => Truth::Yes,
        };
        if truth == Truth::No {
            return truth;
        }
        if let Some(wanted) = &self.covers {
            truth = truth.min(covers(setting, wanted));
        }
        let any = self.any.iter().flatten().map(of).max();
        let not = self.not.as_deref().map(|it| of(it).mirrored());
        self.all
            .iter()
            .flatten()
            .map(of)
            .chain(any)
            .chain(not)
            .fold(truth, Truth::min)
    }

    fn has_text_test(&self) -> bool {
        self.equals.is_some() || self.contains.is_some() || self.matches.is_some()
    }

    fn text_tests(&self, setting: &Setting) -> Truth {
        let text = match &setting.value {
            Value::Text(text) => text,
            Value::Unknown => return Truth::Unknown,
            _ => return Truth::of(false, setting),
        };
        let is_equal = |words: &Words| words.0.iter().any(|it| it.eq_ignore_ascii_case(text));
        let is_within = |words: &Words| words.0.iter().any(|it| text.contains(it));
        let holds = self.equals.as_ref().is_none_or(is_equal)
            && self.contains.as_ref().is_none_or(is_within)
            && self.matches.as_ref().is_none_or(|it| it.is_in(text));
        match !holds && text.contains(HOLE) {
            true => Truth::Unknown,
            false => Truth::of(holds, setting),
        }
    }
}

/// Whether some of the ports lie in a range: `22`, `20-30`, `*`, or a map with `from_port` and `to_port`.
fn covers(setting: &Setting, wanted: &[u16]) -> Truth {
    let ends = ["from_port", "to_port"].map(|it| setting.get(it).unwrap_or(setting));
    let range = || -> Option<RangeInclusive<i32>> {
        let (from, to) = match (ends[0].text()?, ends[1].text()?) {
            ("*", _) => return Some(0..=i32::MAX),
            ends => ends
                .0
                .split_once('-')
                .filter(|it| !it.0.is_empty())
                .unwrap_or(ends),
        };
        Some(from.trim().parse().ok()?..=to.trim().parse().ok()?)
    };
    range().map_or(Truth::Unknown, |range| {
        let holds = wanted.iter().any(|&it| range.contains(&it.into()));
        Truth::of(
            holds,
            if ends[0].is_doubtful {
                ends[0]
            } else {
                ends[1]
            },
        )
    })
}

#[derive(serde::Deserialize)]
#[serde(try_from = "String")]
struct Pattern(Regex);

impl TryFrom<String> for Pattern {
    type Error = regex::Error;

    fn try_from(text: String) -> Result<Self, regex::Error> {
        Regex::new(&text).map(Self)
    }
}

impl Pattern {
    /// A match that takes in an unknown part proves nothing.
    fn is_in(&self, text: &str) -> bool {
        self.0.find_iter(text).any(|it| !it.as_str().contains(HOLE))
    }
}

/// One scalar, or a list of them, as text.
pub(super) struct Words(pub Vec<String>);

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Words(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Words {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("text, a boolean, a whole number, or a list of those")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        Ok(Self(vec![text.to_owned()]))
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Self, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Self, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Self, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(Words(words)) = list.next_element()? {
            self.0.extend(words);
        }
        Ok(self)
    }
}
