//! The advisories on an inventory's packages, ranked by reach, for the answers that tell of them.

use std::cmp::Reverse;
use std::path::PathBuf;

use callweave_facts::FileRole;
use callweave_index::Graph;
use callweave_supply::advisories::{Advisory, Contact, OSV_URL, Reach, Severity, Source, Survey};
use callweave_supply::usage::Usage;
use callweave_supply::{Inventory, Lockfile, Package};
use clap::Args;
use serde::Serialize;

use crate::Failure;
use crate::answer::{Site, sites_of};
use crate::session::Session;

// An operation holds this as `#[command(flatten)] #[serde(skip)]`. Over MCP only the setting counts.
#[derive(Args, Default)]
pub(super) struct AdvisorySource {
    /// Check for advisories in this OSV database, a folder or a zip archive
    #[arg(long, value_name = "PATH")]
    advisories: Option<PathBuf>,
    /// Ask OSV's API for advisories, which sends it the packages' names and versions
    #[arg(long)]
    online: bool,
}

pub(super) struct Checked {
    /// The database's path, or the service's address.
    pub source: String,
    /// By reach, then by severity.
    pub exposures: Vec<Exposure>,
    /// What was and was not checked. Its matches have become the exposures.
    pub survey: Survey,
}

/// One flaw in one package of one lockfile.
#[derive(Serialize)]
pub(super) struct Exposure {
    /// Places in the inventory.
    #[serde(skip)]
    pub lockfile: usize,
    #[serde(skip)]
    pub package: usize,
    #[serde(flatten)]
    pub advisory: Advisory,
    /// By the project's own code alone: another package may call what is only `Required`.
    pub reach: Reach,
    /// The calls or, if there are none, the imports.
    pub sites: Vec<Site>,
    /// From a direct dependency to the package; empty if the lockfile does not tell.
    pub chain: Vec<String>,
    /// For an indirect package, that of the chain's first.
    pub direct_reach: Option<Reach>,
}

impl AdvisorySource {
    /// `None` without a source: nothing was checked.
    pub fn check(
        &self,
        session: &Session<'_>,
        inventory: &Inventory,
    ) -> Result<Option<Checked>, Failure> {
        self.check_those(session, inventory, |_, _| true)
    }

    pub fn check_those(
        &self,
        session: &Session<'_>,
        inventory: &Inventory,
        is_wanted: impl Fn(&Lockfile, &Package) -> bool,
    ) -> Result<Option<Checked>, Failure> {
        let settings = &session.project.settings;
        let source = match (&self.advisories, &settings.advisories) {
            (None, _) if self.online => {
                Source::Service(settings.osv_url.as_deref().unwrap_or(OSV_URL).into())
            }
            (Some(path), _) | (None, Some(path)) => Source::Database(path.clone()),
            (None, None) => return Ok(None),
        };
        let mut survey = Survey::of(inventory, is_wanted, &source)?;
        Ok(Some(Checked {
            source: source.to_string(),
            exposures: exposures(session.graph()?, inventory, &mut survey),
            survey,
        }))
    }
}

fn exposures(graph: &Graph, inventory: &Inventory, survey: &mut Survey) -> Vec<Exposure> {
    let matches = std::mem::take(&mut survey.matches);
    if matches.is_empty() {
        return Vec::new();
    }
    let usage = Usage::of(graph);
    let mut exposures = Vec::new();
    for on_one in matches.chunk_by(|a, b| (a.lockfile, a.package) == (b.lockfile, b.package)) {
        let lockfile = &inventory.lockfiles[on_one[0].lockfile];
        let contact_with = |place: usize| Contact::of(&usage, lockfile, &lockfile.packages[place]);
        let contact = contact_with(on_one[0].package);
        let chain = lockfile.chain(on_one[0].package);
        let direct_reach = (chain.len() > 1).then(|| contact_with(chain[0]).reach());
        exposures.extend(on_one.iter().map(|it| {
            let (reach, links) = contact.reach_to(&it.advisory);
            Exposure {
                lockfile: it.lockfile,
                package: it.package,
                advisory: it.advisory.clone(),
                reach,
                sites: sites_of(links),
                chain: chain
                    .iter()
                    .map(|&it| lockfile.packages[it].name.clone())
                    .collect(),
                direct_reach,
            }
        }));
    }
    exposures.sort_by_key(|it| {
        let advisory = &it.advisory;
        let is_behind_a_call = it.direct_reach == Some(Reach::Called);
        let gravity = Reverse((
            advisory.notice.is_none(),
            advisory.severity,
            is_behind_a_call,
        ));
        (
            !advisory.is_malicious,
            it.reach,
            gravity,
            it.is_only_in_tests(),
        )
    });
    exposures
}

impl Exposure {
    pub fn is_only_in_tests(&self) -> bool {
        !self.sites.is_empty() && self.sites.iter().all(|it| it.role == FileRole::Test)
    }

    /// For a gate. A vulnerability that nobody has rated may be of any severity.
    pub fn may_be(&self, level: Severity) -> bool {
        let unrated = if self.advisory.notice.is_some() {
            Severity::Low
        } else {
            Severity::Critical
        };
        self.advisory.severity.unwrap_or(unrated) >= level
    }
}
