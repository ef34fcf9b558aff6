//! One entry of a rule's `configuration`.

use callweave_documents::settings::{Format, HOLE, Setting};
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use super::condition::{Condition, Truth, Words};
use super::detail::{Detail, address, owner};
use super::path::{Path, Place};
use crate::Severity;

/// What a check is for. Those for Kubernetes serve Helm too.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Subject {
    Kubernetes,
    Compose,
    Actions,
    Dockerfile,
    Terraform,
    Dependabot,
    Renovate,
    Project,
}

impl Subject {
    /// With the name under which its files are counted.
    pub fn of(format: Format) -> (Self, &'static str) {
        match format {
            Format::Kubernetes => (Self::Kubernetes, "kubernetes"),
            Format::Helm => (Self::Kubernetes, "helm"),
            Format::Compose => (Self::Compose, "compose"),
            Format::Actions => (Self::Actions, "actions"),
            Format::Dockerfile => (Self::Dockerfile, "dockerfile"),
            Format::Terraform => (Self::Terraform, "terraform"),
            Format::Dependabot => (Self::Dependabot, "dependabot"),
            Format::Renovate => (Self::Renovate, "renovate"),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    format: Subject,
    at: Words,
    when: Option<Condition>,
    severity: Option<Severity>,
    lower_when: Option<Condition>,
    detail: Detail,
}

#[derive(Deserialize)]
#[serde(try_from = "Written")]
pub struct Check {
    pub(super) subject: Subject,
    paths: Vec<Path>,
    condition: Option<Condition>,
    lower_when: Option<Condition>,
    pub(super) severity: Option<Severity>,
    detail: Detail,
}

impl TryFrom<Written> for Check {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let mut conditions = written.when.iter().chain(&written.lower_when);
        conditions.try_for_each(Condition::validate)?;
        let pattern = written.when.as_ref().and_then(Condition::own_pattern);
        if written.at.0.is_empty() {
            return Err("`at` needs a path".to_owned());
        } else if written.detail.needs_match() && pattern.is_none() {
            return Err(
                "`{match}` needs `matches` directly under `when`, with no `path`".to_owned(),
            );
        }
        let paths = written.at.0.into_iter().map(Path::try_from);
        Ok(Self {
            subject: written.format,
            paths: paths.collect::<Result<_, _>>()?,
            condition: written.when,
            lower_when: written.lower_when,
            severity: written.severity,
            detail: written.detail,
        })
    }
}

pub(super) struct Found {
    pub line: u32,
    pub end_line: u32,
    pub default_line: Option<u32>,
    /// What a pattern matched, by which its line is found within a script.
    pub matched: String,
    /// The hash of the setting's text, which tells it from others on its line.
    pub value: u64,
    pub is_doubtful: bool,
    pub is_lowered: bool,
    pub detail: String,
    pub identity: String,
}

impl Check {
    pub(super) fn find(&self, root: &Setting, is_whole: bool) -> Vec<Found> {
        let mut found = Vec::new();
        for path in &self.paths {
            path.follow(&Place::root(root), &mut |place| {
                let truth = self.condition.as_ref().map(|it| it.truth(place, is_whole));
                let truth = truth
                    .unwrap_or(Truth::Yes)
                    .min(Truth::of(true, place.setting));
                if truth >= Truth::Likely {
                    let each = self.matches(place.setting).into_iter();
                    found.extend(each.map(|it| self.found(place, it, truth, is_whole)));
                }
            });
        }
        found
    }

    /// Each match of the check's pattern, with its group named `match` if it has one. With no pattern, one empty match.
    fn matches<'s>(&self, setting: &'s Setting) -> Vec<(&'s str, &'s str)> {
        let pattern = self.condition.as_ref().and_then(Condition::own_pattern);
        let Some((pattern, text)) = pattern.zip(setting.text()) else {
            return vec![("", "")];
        };
        let each = pattern.captures_iter(text).filter_map(|groups| {
            let whole = groups.get(0)?.as_str();
            let named = groups.name("match").map_or(whole, |it| it.as_str());
            (!whole.contains(HOLE)).then_some((whole, named))
        });
        each.collect()
    }

    fn found(
        &self,
        place: &Place<'_>,
        (whole, named): (&str, &str),
        truth: Truth,
        is_whole: bool,
    ) -> Found {
        let lowered = self.lower_when.as_ref().map(|it| it.truth(place, is_whole));
        let owner = owner(self.subject, place).map(|it| it + ": ");
        let detail = owner.unwrap_or_default() + &self.detail.filled_in(place, named);
        Found {
            line: place.setting.line,
            end_line: place.setting.end_line,
            default_line: place.setting.default_line,
            matched: whole.to_owned(),
            value: xxh3_64(place.setting.text().unwrap_or_default().as_bytes()),
            is_doubtful: truth < Truth::Yes,
            is_lowered: truth < Truth::Yes || lowered >= Some(Truth::Likely),
            identity: format!("{} {detail}", address(place)),
            detail,
        }
    }
}
