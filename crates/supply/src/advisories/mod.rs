//! Known flaws in locked packages, from records in OSV's format.

mod advisory;
mod archive;
mod database;
mod ranges;
mod reach;
mod record;
mod service;
mod severity;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use rayon::prelude::*;

pub use advisory::{Advisory, Flawed};
pub use database::Holding;
pub use reach::{Contact, Reach};
pub use service::OSV_URL;
pub use severity::{Cvss, Severity};

use crate::{Ecosystem, Inventory, Lockfile, Origin, Package, Unread, Version};
use ranges::Verdict;
use record::{Affected, Record};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read advisories from {}: {cause}", .path.display())]
    Database { path: PathBuf, cause: io::Error },
    #[error("advisories were not checked: {url}: {cause}")]
    Service { url: String, cause: String },
}

pub enum Source {
    /// A folder or a zip archive.
    Database(PathBuf),
    /// The address of OSV's API, or of a mirror.
    Service(String),
}

/// What a source says of an inventory. Every wanted package is either counted in `checked`, or in `unchecked`.
#[derive(Default)]
pub struct Survey {
    /// By lockfile, package and id.
    pub matches: Vec<Match>,
    pub checked: usize,
    pub unchecked: Vec<Unchecked>,
    /// Of a database, for the inventory's ecosystems.
    pub holdings: Vec<Holding>,
    /// The database's files that could not be read.
    pub unread: Vec<Unread>,
}

pub struct Match {
    /// Places in the inventory.
    pub lockfile: usize,
    pub package: usize,
    pub advisory: Advisory,
}

pub struct Unchecked {
    pub lockfile: usize,
    pub package: usize,
    pub gap: Gap,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Gap {
    #[error("no version is pinned")]
    Unpinned,
    #[error("its version is a range, a branch or malformed")]
    NoVersion,
    #[error("it comes from git")]
    Git,
    #[error("it comes from a path or a URL")]
    NotFromRegistry,
    #[error("the database has nothing on {}", .0.name())]
    Ecosystem(Ecosystem),
    /// Its other advisories were checked.
    #[error("the affected versions cannot be read in {}", .0.join(", "))]
    Undecided(Vec<String>),
}

/// A published version of a package.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Release {
    ecosystem: Ecosystem,
    name: String,
    version: String,
}

type Outcome = (Vec<Advisory>, Option<Gap>);

impl Survey {
    pub fn of(
        inventory: &Inventory,
        is_wanted: impl Fn(&Lockfile, &Package) -> bool,
        source: &Source,
    ) -> Result<Self, Error> {
        let mut locked = Vec::new();
        for (lockfile, it) in inventory.lockfiles.iter().enumerate() {
            let wanted = it
                .packages
                .iter()
                .enumerate()
                .filter(|(_, package)| is_wanted(it, package));
            locked.extend(
                wanted
                    .map(|(place, package)| (lockfile, place, Release::of(it.ecosystem, package))),
            );
        }
        let releases = BTreeSet::from_iter(locked.iter().filter_map(|it| it.2.clone().ok()));
        let releases = Vec::from_iter(releases);
        let mut survey = Self::default();
        let outcomes = match source {
            Source::Database(path) => survey.look_up(path, &releases)?,
            Source::Service(url) => ask(url, &releases)?,
        };
        for (lockfile, package, release) in locked {
            let (advisories, gap) = match release {
                Ok(release) => outcomes[releases.partition_point(|it| *it < release)].clone(),
                Err(gap) => (Vec::new(), Some(gap)),
            };
            let matches = advisories.into_iter().map(|advisory| Match {
                lockfile,
                package,
                advisory,
            });
            survey.matches.extend(matches);
            match gap {
                Some(gap) => survey.unchecked.push(Unchecked {
                    lockfile,
                    package,
                    gap,
                }),
                None => survey.checked += 1,
            }
        }
        Ok(survey)
    }

    fn look_up(&mut self, path: &Path, releases: &[Release]) -> Result<Vec<Outcome>, Error> {
        let extract = database::Extract::read(path, releases)?;
        let outcomes = releases.par_iter().map(|release| {
            if !extract
                .holdings
                .iter()
                .any(|it| it.ecosystem == release.ecosystem)
            {
                return (Vec::new(), Some(Gap::Ecosystem(release.ecosystem)));
            }
            let (mut affecting, mut undecided) = (Vec::new(), Vec::new());
            for record in extract.about(release) {
                match release.verdict(&record.entries_for(release.ecosystem, &release.name)) {
                    Verdict::Affected => affecting.push(record),
                    Verdict::Undecided => undecided.push(record),
                    Verdict::Clear => {}
                }
            }
            let listed = BTreeSet::from_iter(affecting.iter().flat_map(|it| it.names()));
            undecided.retain(|it| !it.names().any(|name| listed.contains(name)));
            let ids = Vec::from_iter(undecided.iter().map(|it| it.id.clone()));
            let gap = (!ids.is_empty()).then_some(Gap::Undecided(ids));
            (advisory::merged(&affecting, release), gap)
        });
        let outcomes = outcomes.collect();
        (self.holdings, self.unread) = (extract.holdings, extract.unread);
        Ok(outcomes)
    }
}

/// The service judges the versions.
fn ask(url: &str, releases: &[Release]) -> Result<Vec<Outcome>, Error> {
    let service = service::Service::new(url);
    let ids = service.ids(releases)?;
    let records = service.records(ids.iter().flatten().collect())?;
    let outcomes = releases.iter().zip(&ids).map(|(release, ids)| {
        let standing = ids
            .iter()
            .map(|it| &records[it])
            .filter(|it| it.withdrawn.is_none());
        let standing: Vec<&Record> = standing.collect();
        (advisory::merged(&standing, release), None)
    });
    Ok(outcomes.collect())
}

impl Release {
    fn of(ecosystem: Ecosystem, package: &Package) -> Result<Self, Gap> {
        let version = match ecosystem {
            // `2.1.0+cpu` is a build of 2.1.0, yet sorts after a range that ends there.
            Ecosystem::PyPi => package.version.split('+').next().unwrap_or_default(),
            _ => &package.version,
        };
        match package.origin {
            Origin::Git => Err(Gap::Git),
            Origin::Other => Err(Gap::NotFromRegistry),
            Origin::Registry if version.is_empty() => Err(Gap::Unpinned),
            Origin::Registry if Version::parse(ecosystem, version).is_none() => Err(Gap::NoVersion),
            Origin::Registry => Ok(Self {
                ecosystem,
                name: package.name.clone(),
                version: version.to_owned(),
            }),
        }
    }

    fn verdict(&self, entries: &[&Affected]) -> Verdict {
        ranges::verdict(entries, self.ecosystem, &self.version)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, to: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Database(path) => path.display().fmt(to),
            Self::Service(url) => without_login(url).fmt(to),
        }
    }
}

/// A mirror's address may hold a password, which is never shown.
pub fn without_login(url: &str) -> String {
    let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
    let authority = rest.split('/').next().unwrap_or_default();
    match authority.rfind('@') {
        Some(at) => format!("{scheme}://{}", &rest[at + 1..]),
        None => url.to_owned(),
    }
}

impl Error {
    fn on_disk(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Database {
            path: path.to_owned(),
            cause,
        }
    }

    fn at(url: &str, cause: impl ToString) -> Self {
        Self::Service {
            url: without_login(url),
            cause: cause.to_string(),
        }
    }
}
