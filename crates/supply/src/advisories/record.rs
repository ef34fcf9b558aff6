//! An entry in OSV's format, as far as it is needed.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::Ecosystem;

#[derive(Deserialize)]
pub(super) struct Record {
    pub id: String,
    #[serde(default, deserialize_with = "or_default")]
    pub modified: String,
    pub withdrawn: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub aliases: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub summary: String,
    #[serde(default, deserialize_with = "or_default")]
    pub details: String,
    #[serde(default, deserialize_with = "or_default")]
    pub severity: Vec<Score>,
    #[serde(default, deserialize_with = "or_default")]
    pub affected: Vec<Affected>,
    #[serde(default)]
    pub database_specific: Value,
}

#[derive(Deserialize)]
pub(super) struct Score {
    pub score: String,
}

#[derive(Deserialize)]
pub(super) struct Affected {
    #[serde(default, deserialize_with = "or_default")]
    pub package: Named,
    #[serde(default, deserialize_with = "or_default")]
    pub severity: Vec<Score>,
    #[serde(default, deserialize_with = "or_default")]
    pub ranges: Vec<Range>,
    #[serde(default, deserialize_with = "or_default")]
    pub versions: Vec<String>,
    #[serde(default)]
    pub ecosystem_specific: Value,
    #[serde(default)]
    pub database_specific: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Named {
    pub ecosystem: String,
    pub name: String,
}

#[derive(Deserialize)]
pub(super) struct Range {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default, deserialize_with = "or_default")]
    pub events: Vec<Event>,
}

/// Just one of these is set.
#[derive(Deserialize)]
pub(super) struct Event {
    pub introduced: Option<String>,
    pub fixed: Option<String>,
    pub last_affected: Option<String>,
    pub limit: Option<String>,
}

/// The schema allows `null` for a list.
fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    from: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(from)?.unwrap_or_default())
}

impl Named {
    /// A repository may follow the ecosystem, as in `Maven:https://…`. Lockfiles seldom say which one was used.
    pub fn is_in(&self, ecosystem: Ecosystem) -> bool {
        self.ecosystem.split(':').next() == Some(ecosystem.name())
    }
}

impl Record {
    pub fn entries_for(&self, ecosystem: Ecosystem, name: &str) -> Vec<&Affected> {
        let key = ecosystem.key(name);
        let is_it = |it: &Named| it.is_in(ecosystem) && ecosystem.key(&it.name) == key;
        Vec::from_iter(self.affected.iter().filter(|it| is_it(&it.package)))
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.aliases.iter().chain([&self.id])
    }
}
