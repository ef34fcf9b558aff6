//! How each ecosystem orders its versions.
//!
//! Each scheme turns a version into a list of parts, and lists compare part by part. So every order is total,
//! which the registries' own comparisons are not always, and numbers may have any length.

mod composer;
mod maven;
mod pep440;
mod rubygems;
mod semver;
#[cfg(test)]
mod tests;

use crate::Ecosystem;

/// Only versions of one ecosystem compare meaningfully.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(Vec<Part>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Part {
    /// What kind of part it is, in its scheme's order of kinds.
    rank: u8,
    /// Of a number, so that the longer is the greater; 0 for a word.
    digits: usize,
    text: String,
}

impl Version {
    /// `None` for a range, a branch, or anything else that the ecosystem would not publish.
    pub fn parse(ecosystem: Ecosystem, text: &str) -> Option<Self> {
        let text = text.trim();
        let parts = match ecosystem {
            Ecosystem::Go | Ecosystem::Npm | Ecosystem::Cargo => semver::parts(text),
            Ecosystem::NuGet => semver::parts(&text.to_ascii_lowercase()),
            Ecosystem::PyPi => pep440::parts(&text.to_ascii_lowercase()),
            Ecosystem::Packagist => composer::parts(&text.to_ascii_lowercase()),
            Ecosystem::Maven => maven::parts(&text.to_ascii_lowercase()),
            Ecosystem::RubyGems => rubygems::parts(text),
        };
        parts.map(Self)
    }

    /// By SemVer's order, whatever the ecosystem.
    pub(crate) fn semantic(text: &str) -> Option<Self> {
        semver::parts(text.trim()).map(Self)
    }

    /// Before every version.
    pub(crate) fn least() -> Self {
        Self(Vec::new())
    }
}

impl Part {
    fn mark(rank: u8) -> Self {
        Self::word(rank, "")
    }

    fn word(rank: u8, text: &str) -> Self {
        Self {
            rank,
            digits: 0,
            text: text.to_owned(),
        }
    }

    fn number(rank: u8, digits: &str) -> Self {
        let digits = digits.trim_start_matches('0');
        Self {
            digits: digits.len(),
            ..Self::word(rank, digits)
        }
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit())
}

fn is_zero(text: &str) -> bool {
    text.bytes().all(|it| it == b'0')
}

/// The leading numbers, where `1.2` equals `1.2.0`. They outrank whatever follows them.
fn release(numbers: &[&str]) -> Vec<Part> {
    let kept = numbers.iter().rposition(|it| !is_zero(it));
    let kept = &numbers[..kept.map_or(0, |last| last + 1)];
    kept.iter().map(|it| Part::number(u8::MAX, it)).collect()
}

/// `rc10b` is `rc`, `10` and `b`.
fn runs(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let is_digit = text.chars().next()?.is_ascii_digit();
        let end = text.find(|it: char| it.is_ascii_digit() != is_digit);
        let run;
        (run, text) = text.split_at(end.unwrap_or(text.len()));
        Some(run)
    })
}
