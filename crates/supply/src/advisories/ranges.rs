//! Whether a version is affected, by the evaluation algorithm of OSV's schema.

use super::record::{Affected, Range};
use crate::{Ecosystem, Version};

/// From the weakest claim to the strongest, so that the greatest of several holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    Clear,
    /// A range has a bound that is no version, or there are only commits to go by.
    Undecided,
    Affected,
}

#[derive(PartialEq)]
enum Change {
    Introduced,
    Fixed,
    LastAffected,
}

pub(super) fn verdict(entries: &[&Affected], ecosystem: Ecosystem, version: &str) -> Verdict {
    let verdicts = entries.iter().map(|it| by_entry(it, ecosystem, version));
    verdicts.max().unwrap_or(Verdict::Clear)
}

/// The versions that end a range.
pub(super) fn fixes<'r>(entries: &[&'r Affected]) -> impl Iterator<Item = &'r str> {
    let ranges = entries.iter().flat_map(|it| ordered_ranges(it));
    ranges
        .flat_map(|it| &it.events)
        .filter_map(|it| it.fixed.as_deref())
}

/// A range of commits cannot be judged without the package's repository.
fn ordered_ranges(entry: &Affected) -> impl Iterator<Item = &Range> {
    let ranges = entry.ranges.iter();
    ranges.filter(|it| it.kind == "SEMVER" || it.kind == "ECOSYSTEM")
}

fn by_entry(entry: &Affected, ecosystem: Ecosystem, version: &str) -> Verdict {
    let native = |text: &str| Version::parse(ecosystem, text);
    let ours = native(version);
    let is_ours = |it: &String| {
        it == version || (ours.is_some() && digits(it).eq(digits(version)) && native(it) == ours)
    };
    if entry.versions.iter().any(is_ours) {
        return Verdict::Affected;
    }
    let verdicts = ordered_ranges(entry).map(|range| {
        let semantic =
            (range.kind == "SEMVER").then(|| includes(range, version, Version::semantic));
        match semantic
            .flatten()
            .or_else(|| includes(range, version, native))
        {
            Some(true) => Verdict::Affected,
            Some(false) => Verdict::Clear,
            None => Verdict::Undecided,
        }
    });
    verdicts.max().unwrap_or(match entry.versions.is_empty() {
        true => Verdict::Undecided,
        false => Verdict::Clear,
    })
}

/// What all spellings of a version share. Lists run to thousands of versions, and this spares parsing them.
fn digits(version: &str) -> impl Iterator<Item = u8> {
    let bytes = version.bytes().take_while(|&it| it != b'+');
    bytes.filter(|it| matches!(it, b'1'..=b'9'))
}

fn includes(range: &Range, version: &str, parse: impl Fn(&str) -> Option<Version>) -> Option<bool> {
    let version = parse(version)?;
    let mut timeline = Vec::new();
    let mut is_before_a_limit = None;
    for event in &range.events {
        match event.introduced.as_deref() {
            Some("0") => timeline.push((Version::least(), Change::Introduced)),
            Some(text) => timeline.push((parse(text)?, Change::Introduced)),
            None => {}
        }
        if let Some(text) = &event.fixed {
            timeline.push((parse(text)?, Change::Fixed));
        }
        if let Some(text) = &event.last_affected {
            timeline.push((parse(text)?, Change::LastAffected));
        }
        if let Some(text) = &event.limit {
            *is_before_a_limit.get_or_insert(false) |= text.contains('*') || version < parse(text)?;
        }
    }
    // A last affected version takes effect just after itself. Other ties keep the order that they are written in.
    timeline.sort_by_cached_key(|(at, change)| (at.clone(), *change == Change::LastAffected));
    let latest = timeline.iter().rfind(|(at, change)| match change {
        Change::LastAffected => version > *at,
        _ => version >= *at,
    });
    Some(is_before_a_limit != Some(false) && latest.is_some_and(|it| it.1 == Change::Introduced))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// `events` is as `introduced 1, fixed 2`. Gives a letter for each version: `A`ffected, `c`lear or `?`.
    fn judge(kind: &str, events: &str, listed: &[&str], versions: &str) -> String {
        let events = events.split(", ").filter_map(|it| it.split_once(' '));
        let events: Vec<Value> = events.map(|(name, at)| json!({ name: at })).collect();
        let entry = json!({ "ranges": [{ "type": kind, "events": events }], "versions": listed });
        let entry: Affected = serde_json::from_value(entry).unwrap();
        let letter = |it| match verdict(&[&entry], Ecosystem::PyPi, it) {
            Verdict::Affected => 'A',
            Verdict::Clear => 'c',
            Verdict::Undecided => '?',
        };
        versions.split(' ').map(letter).collect()
    }

    #[test]
    fn events_make_a_timeline() {
        for (events, versions, expected) in [
            ("introduced 0", "0.dev0 0 9", "AAA"),
            ("introduced 1, fixed 2", "1rc1 1.0 2rc1 2.0", "cAAc"),
            ("introduced 1, last_affected 2", "2.0 2.post1", "Ac"),
            ("last_affected 2, introduced 2", "1 2 3", "cAc"),
            ("introduced 1, fixed 2, introduced 2, fixed 3", "2 3", "Ac"),
            ("introduced 1, fixed 1", "1", "c"),
            ("introduced 0, limit 2", "1 2", "Ac"),
            ("introduced 0, limit 2, limit 4", "3 4", "Ac"),
            ("introduced 0, limit 2, limit *", "9", "A"),
            ("introduced 0, fixed soon", "1", "?"),
        ] {
            assert_eq!(
                judge("ECOSYSTEM", events, &[], versions),
                expected,
                "{events}"
            );
        }
    }

    #[test]
    fn the_order_of_events_does_not_matter() {
        let mut events = [
            "introduced 0",
            "fixed 2",
            "introduced 4",
            "fixed 10",
            "introduced 12",
        ];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..50 {
            random.shuffle(&mut events);
            let found = judge("ECOSYSTEM", &events.join(", "), &[], "1 2 3 4 9 10 11 12");
            assert_eq!(found, "AccAAccA", "{events:?}");
        }
    }

    #[test]
    fn a_range_is_ordered_as_its_type_says() {
        let events = "introduced 0, fixed 1.0.0";
        assert_eq!(judge("SEMVER", events, &[], "1.0.0-1 1.0rc1"), "AA");
        assert_eq!(judge("ECOSYSTEM", events, &[], "1.0.0-1"), "c");
    }

    #[test]
    fn listed_versions_count_and_commits_do_not() {
        let commits = "introduced 0, fixed 1234567";
        assert_eq!(judge("GIT", commits, &["1.0"], "1.0.0 1.1"), "Ac");
        assert_eq!(judge("GIT", commits, &[], "1.0"), "?");
        assert_eq!(judge("ECOSYSTEM", "introduced 5", &["1.0"], "1 2 5"), "AcA");
    }
}
