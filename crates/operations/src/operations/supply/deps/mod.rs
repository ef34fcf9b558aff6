mod advisories;
mod listing;
pub(super) mod scope;
mod version;

use callweave_index::Graph;
use callweave_supply::usage::Usage;
use callweave_supply::{Inventory, Unread};
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, BlindSpots, Page};
use crate::catalogue::Operation;
use crate::operations::check_query;
use crate::session::Session;
use crate::{Failure, Toolset};
use advisories::{Advisories, AdvisoryFlags};
use listing::Listing;
use scope::Scope;
use version::Version;

const MOST_NEAREST: usize = 5;

/// The packages that lockfiles pin, and their advisories. With a package: its versions, what brings each in, and every use of it.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::operations) struct Deps {
    /// A package's name, or NAME@VERSION
    package: Option<String>,
    /// Only the lockfiles in this file, folder or glob. If it has none: only the uses in it
    #[arg(long)]
    path: Option<String>,
    #[command(flatten)]
    #[serde(skip)]
    advisories: AdvisoryFlags,
}

#[derive(Serialize)]
pub(in crate::operations) struct Dependencies {
    advisories: Advisories,
    /// Without a package.
    #[serde(skip_serializing_if = "Option::is_none")]
    lockfiles: Option<Vec<Listing>>,
    /// With one.
    #[serde(skip_serializing_if = "Option::is_none")]
    versions: Option<Vec<Version>>,
    unread: Vec<Unread>,
    /// The lockfiles of test fixtures and vendored folders.
    left_out: Vec<String>,
    #[serde(flatten)]
    blind_spots: BlindSpots,
}

impl Operation for Deps {
    const NAME: &str = "deps";
    const TOOLSET: Option<Toolset> = Some(Toolset::Security);
    type Answer = Dependencies;

    fn run(&self, session: &Session<'_>) -> Result<Dependencies, Failure> {
        let graph: &Graph = session.graph()?;
        let mut inventory = Inventory::of(graph);
        let scope = Scope::narrow(session, self.path.as_deref(), &mut inventory)?;
        let usage = Usage::of(graph);
        let (mut lockfiles, mut versions) = (None, None);
        if let Some(wanted) = &self.package {
            check_query("package", wanted)?;
            let found = Version::all(&inventory, wanted, &usage, &scope);
            if found.is_empty() {
                return Err(no_package(&inventory, wanted));
            }
            versions = Some(found);
        } else {
            let all = inventory.lockfiles.iter();
            lockfiles = Some(all.map(|it| Listing::of(it, &usage, &scope)).collect());
        }
        let is_wanted = |lockfile: &_, package: &_| {
            (versions.as_ref()).is_none_or(|all| all.iter().any(|it| it.is(lockfile, package)))
        };
        Ok(Dependencies {
            advisories: self.advisories.run(session, &inventory, is_wanted)?,
            lockfiles,
            versions,
            unread: inventory.unread,
            left_out: inventory.left_out,
            blind_spots: BlindSpots::of(graph, None),
        })
    }
}

fn no_package(inventory: &Inventory, wanted: &str) -> Failure {
    let name = version::split(wanted).0;
    let packages = inventory.lockfiles.iter().flat_map(|it| &it.packages);
    let is_near = |other: &str| {
        other.contains(name)
            || (name.len() <= 2 * other.len()
                && strsim::osa_distance(other, name) <= name.len().div_ceil(3))
    };
    let near = packages.filter(|it| is_near(&it.name));
    let mut nearest = Vec::from_iter(near.map(|it| match it.name == name {
        true => version::label(it),
        false => it.name.clone(),
    }));
    nearest.sort_by_cached_key(|it| (strsim::osa_distance(it, wanted), it.clone()));
    nearest.dedup();
    nearest.truncate(MOST_NEAREST);
    let mut advice = match &inventory.unread[..] {
        [] => ": no lockfile lists it".to_owned(),
        [first, ..] => format!(
            ": no lockfile that was read lists it, but {} was not read (see `deps`)",
            first.file.escape_debug()
        ),
    };
    if !nearest.is_empty() {
        advice += &format!("; nearest: {}", nearest.join(", ").escape_debug());
    }
    Failure::NoTarget {
        target: wanted.to_owned(),
        nearest,
        advice,
    }
}

impl Answer for Dependencies {
    fn write(&self, page: &mut Page) {
        self.advisories.write(page);
        if let Some(lockfiles) = &self.lockfiles {
            Listing::write_all(page, lockfiles);
        }
        if let Some(versions) = &self.versions {
            Version::write_all(page, versions);
            self.blind_spots.write(page, true);
        }
        page.gap();
        if !self.unread.is_empty() {
            page.line("not read, so not checked");
            page.list(&self.unread, 2, |it| {
                format!("  {}: {}", it.file, it.reason)
            });
        }
        page.row("left out as fixtures or vendored", &self.left_out, 10);
    }

    fn is_success(&self) -> bool {
        !self.advisories.is_tripped
    }
}
