//! How a repository stands, in a few plain words for each topic.

use maud::Markup;
use serde_json::json;

use crate::shapes::Level;
use crate::views::{self, View};
use crate::visit::{Halt, Visit};
use crate::widgets::{Tone, badge, count, number, tally};

#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct Verdict {
    pub tone: Tone,
    pub headline: String,
    pub detail: String,
    /// How many of its findings are high or worse.
    pub grave: usize,
}

pub(crate) struct Topic {
    pub title: &'static str,
    pub view: &'static View,
    judge: fn(&Visit<'_>) -> Result<Verdict, Halt>,
}

pub(crate) const TOPICS: [Topic; 6] = [
    Topic {
        title: "Security",
        view: &views::security::VIEW,
        judge: security,
    },
    Topic {
        title: "Dependencies",
        view: &views::dependencies::VIEW,
        judge: dependencies,
    },
    Topic {
        title: "Structure",
        view: &views::matrix::VIEW,
        judge: structure,
    },
    Topic {
        title: "Hotspots",
        view: &views::hotspots::VIEW,
        judge: hotspots,
    },
    Topic {
        title: "Duplicates",
        view: &views::duplicates::VIEW,
        judge: duplicates,
    },
    Topic {
        title: "Dead code",
        view: &views::dead_code::VIEW,
        judge: dead_code,
    },
];

/// In the order of [`TOPICS`].
pub(crate) fn of(visit: &Visit<'_>) -> [Verdict; TOPICS.len()] {
    TOPICS.map(|topic| {
        (topic.judge)(visit).unwrap_or_else(|halt| match halt {
            Halt::Pending => Verdict::unknown("Working it out…", ""),
            Halt::Failed(failure) => Verdict::unknown("Not known", &failure.message()),
        })
    })
}

impl Verdict {
    pub fn unknown(headline: &str, detail: &str) -> Self {
        Self {
            tone: Tone::Plain,
            headline: headline.to_owned(),
            detail: detail.to_owned(),
            grave: 0,
        }
    }

    /// Low findings alone are no cause for concern. `worst` is the tone that a high one gives.
    fn by(
        levels: impl Iterator<Item = Level> + Clone,
        worst: Tone,
        headline: String,
        detail: String,
    ) -> Self {
        let tone = levels
            .clone()
            .filter(|&it| it > Level::Low)
            .map(Tone::of)
            .max()
            .unwrap_or(Tone::Good);
        Self {
            tone: tone.min(worst),
            headline,
            detail,
            grave: levels.filter(|&it| it >= Level::High).count(),
        }
    }

    pub fn badge(&self) -> Markup {
        let word = match self.tone {
            Tone::Good => "fine",
            Tone::Plain => "n/a",
            Tone::Warn => "look",
            Tone::Bad => "act",
        };
        badge(self.tone, word)
    }
}

fn or_else(text: String, otherwise: &str) -> String {
    if text.is_empty() {
        otherwise.to_owned()
    } else {
        text
    }
}

fn security(visit: &Visit<'_>) -> Result<Verdict, Halt> {
    let audit = visit.ask::<views::security::Audit>(json!({}))?;
    let Some(grade) = &audit.grade else {
        return Ok(Verdict::unknown(
            "Nothing to check",
            "No file is of a kind that has rules",
        ));
    };
    let levels = audit.findings.iter().map(|it| it.severity);
    Ok(Verdict::by(
        levels.clone(),
        Tone::Bad,
        format!("Grade {grade}"),
        or_else(tally(levels), "No findings"),
    ))
}

fn dependencies(visit: &Visit<'_>) -> Result<Verdict, Halt> {
    let deps = visit.ask::<views::dependencies::Dependencies>(json!({}))?;
    let packages = count(
        deps.lockfiles.iter().map(|it| it.packages.len()).sum(),
        "package",
    );
    Ok(match &deps.advisories.found {
        _ if deps.lockfiles.is_empty() => {
            Verdict::unknown("No lockfile", "So no versions are known")
        }
        None => Verdict::unknown(&packages, "Not checked for known flaws"),
        Some(found) => {
            let levels = found.iter().map(|it| it.severity.unwrap_or(Level::Medium));
            Verdict::by(
                levels,
                Tone::Bad,
                count(found.len(), "known flaw"),
                format!("In {packages}"),
            )
        }
    })
}

fn structure(visit: &Visit<'_>) -> Result<Verdict, Halt> {
    let cycles = visit.ask::<views::matrix::Cycles>(json!({}))?;
    let boundaries = visit.ask::<views::matrix::Boundaries>(json!({}))?;
    let tangles = cycles
        .cycles
        .iter()
        .map(|it| it.level)
        .filter(|&it| it > Level::Low);
    let detail = match boundaries.has_rules() {
        true => count(boundaries.violations.len(), "boundary violation"),
        false => "No boundaries are set".to_owned(),
    };
    let worst = if boundaries.violations.is_empty() {
        Tone::Warn
    } else {
        Tone::Bad
    };
    let levels = tangles
        .clone()
        .chain(boundaries.violations.iter().map(|it| it.level));
    Ok(Verdict::by(
        levels,
        worst,
        count(tangles.count(), "firm cycle"),
        detail,
    ))
}

fn hotspots(visit: &Visit<'_>) -> Result<Verdict, Halt> {
    let ranked = visit.ask::<views::hotspots::Hotspots>(json!({}))?;
    if ranked.history.is_none() {
        return Ok(Verdict::unknown("No history", "Churn is read from git"));
    }
    let levels = ranked
        .hotspots
        .iter()
        .map(|it| it.level)
        .filter(|&it| it >= Level::High);
    let headline = count(levels.clone().count(), "hot file");
    Ok(Verdict::by(
        levels,
        Tone::Warn,
        headline,
        "Complex, and changing often".to_owned(),
    ))
}

fn duplicates(visit: &Visit<'_>) -> Result<Verdict, Halt> {
    let copies = visit.ask::<views::duplicates::Copies>(json!({}))?;
    let groups = copies.groups.iter().filter(|it| it.level > Level::Low);
    let headline = count(groups.clone().map(|it| it.lines_saved).sum(), "line") + " to save";
    let detail = format!("In {} of copies", count(groups.clone().count(), "group"));
    Ok(Verdict::by(
        groups.map(|it| it.level),
        Tone::Warn,
        headline,
        detail,
    ))
}

fn dead_code(visit: &Visit<'_>) -> Result<Verdict, Halt> {
    let unused = visit.ask::<views::dead_code::Unused>(json!({}))?;
    let with = |level| {
        unused
            .all()
            .map(|it| it.confidence)
            .filter(move |&it| it == level)
    };
    let headline = format!("{} surely unused", number(with(Level::High).count()));
    Ok(Verdict::by(
        with(Level::High),
        Tone::Warn,
        headline,
        format!("{} probably", number(with(Level::Medium).count())),
    ))
}
