//! The known flaws of package versions, whichever repositories they are in.

use callweave_supply::advisories::{Source, Survey};
use callweave_supply::{Ecosystem, Inventory, Lockfile, Package};
use serde::{Deserialize, Serialize};

use crate::{Failure, Project};

#[derive(Deserialize)]
pub struct Release {
    pub ecosystem: String,
    pub package: String,
    pub version: String,
}

#[derive(Serialize)]
pub struct Flaw {
    pub id: String,
    pub aliases: Vec<String>,
    pub severity: Option<&'static str>,
    pub fixed: Option<String>,
}

impl Project {
    /// Each with its place among the releases. `None` if the settings name no database of advisories.
    pub fn flaws_of(&self, releases: &[Release]) -> Result<Option<Vec<(usize, Flaw)>>, Failure> {
        let Some(database) = self.settings.advisories.clone() else {
            return Ok(None);
        };
        let places = Ecosystem::ALL.map(|ecosystem| {
            Vec::from_iter(
                (0..releases.len()).filter(|&it| releases[it].ecosystem == ecosystem.name()),
            )
        });
        let package = |&it: &usize| Package {
            name: releases[it].package.clone(),
            version: releases[it].version.clone(),
            ..Package::default()
        };
        let lockfiles = Ecosystem::ALL
            .into_iter()
            .zip(&places)
            .map(|(ecosystem, places)| Lockfile {
                path: String::new(),
                format: String::new(),
                ecosystem,
                packages: places.iter().map(package).collect(),
            });
        let inventory = Inventory {
            lockfiles: lockfiles.collect(),
            ..Inventory::default()
        };
        let found = Survey::of(&inventory, |_, _| true, &Source::Database(database))?
            .matches
            .into_iter()
            .map(|it| {
                let advisory = it.advisory;
                let severity = advisory.severity.map(|it| it.name());
                (
                    places[it.lockfile][it.package],
                    Flaw {
                        id: advisory.id,
                        aliases: advisory.aliases,
                        severity,
                        fixed: advisory.fixed,
                    },
                )
            });
        Ok(Some(found.collect()))
    }
}
