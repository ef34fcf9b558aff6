//! The licences of the packages that are on this machine, in the project or in a package manager's cache.

mod caches;
mod surveys;

use std::cell::OnceCell;
use std::env;
use std::path::{Path, PathBuf};

use callweave_facts::folders_from;

use super::Found;
use super::folder::Folder;
use super::manifests::Manifest;
use crate::{Ecosystem, Lockfile, Package};

/// Why a package has no licence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    Unpinned,
    NotInstalled,
    NotStated,
    NotAtDepsDev,
}

impl Gap {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Unpinned => "no version is pinned, so its licence cannot be looked up",
            Self::NotInstalled => {
                "the lockfile gives no licence, and no readable copy of this version is installed"
            }
            Self::NotStated => "it states no licence, and without one it grants no rights",
            Self::NotAtDepsDev => {
                "no readable copy of this version is installed, and deps.dev has no licence for it"
            }
        }
    }
}

/// The packages of one lockfile.
pub(super) struct Installed {
    ecosystem: Ecosystem,
    /// The lockfile's folder, and each above it in the project.
    homes: Vec<Folder>,
    survey: OnceCell<surveys::Survey>,
}

impl Installed {
    pub fn new(root: &Path, lockfile: &Lockfile) -> Self {
        let root = Folder::open(root, "");
        let homes = folders_from(lockfile.folder()).filter_map(|it| root.as_ref()?.at(it));
        Self {
            ecosystem: lockfile.ecosystem,
            homes: homes.collect(),
            survey: OnceCell::new(),
        }
    }

    pub fn license(&self, package: &Package) -> Result<Found, Gap> {
        if package.version.is_empty() {
            return Err(Gap::Unpinned);
        }
        let surveyed = |survey: fn(&[Folder]) -> surveys::Survey| {
            let survey = self.survey.get_or_init(|| survey(&self.homes));
            survey.license(self.ecosystem, package)
        };
        let homes = &self.homes;
        let copy = match self.ecosystem {
            Ecosystem::Npm => {
                surveys::npm_folder(homes, package).or_else(|| surveyed(surveys::npm))
            }
            Ecosystem::PyPi => surveyed(surveys::python),
            Ecosystem::Packagist => surveyed(surveys::composer),
            Ecosystem::RubyGems => surveyed(surveys::gems),
            Ecosystem::Cargo => caches::cargo(homes, package),
            Ecosystem::Go => caches::go(homes, package),
            Ecosystem::NuGet => caches::nuget(package),
            Ecosystem::Maven => caches::maven(package),
        };
        copy.ok_or(Gap::NotInstalled)?.ok_or(Gap::NotStated)
    }
}

/// The licence of an installed copy, if it states one.
type Stated = Option<Found>;

/// The folder that a variable of the user's names, or else the usual one below their home.
fn user_folder(variable: &str, usual: &str) -> Option<Folder> {
    match env::var_os(variable).filter(|it| !it.is_empty()) {
        Some(paths) => {
            let first: PathBuf = env::split_paths(&paths).next()?;
            Folder::open(&first, &format!("${variable}"))
        }
        None => below_home(usual),
    }
}

fn below_home(path: &str) -> Option<Folder> {
    let home = env::home_dir().filter(|_| !path.is_empty())?;
    Folder::open(&home.join(path), &format!("~/{path}"))
}

/// Equal for `v1.2`, `1.2.0` and `1.2`.
fn version_key(version: &str) -> String {
    version
        .trim_start_matches('v')
        .trim_end_matches(".0")
        .to_lowercase()
}

impl Manifest {
    /// `None` if it is of another package or version.
    fn stated_for(self, package: &Package, folder: &Folder) -> Option<Stated> {
        let is_it = self.name?.eq_ignore_ascii_case(&package.name)
            && version_key(&self.version?) == version_key(&package.version);
        is_it.then(|| self.license.or_else(|| folder.license_files()))
    }
}
