//! What lockfiles say, in one form for all of them.

use std::collections::VecDeque;

use callweave_index::Graph;
use serde::Serialize;

/// As OSV names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub enum Ecosystem {
    Go,
    #[serde(rename = "npm")]
    Npm,
    #[serde(rename = "PyPI")]
    PyPi,
    #[serde(rename = "crates.io")]
    Cargo,
    Packagist,
    RubyGems,
    NuGet,
    Maven,
}

impl Ecosystem {
    pub const ALL: [Self; 8] = [
        Self::Go,
        Self::Npm,
        Self::PyPi,
        Self::Cargo,
        Self::Packagist,
        Self::RubyGems,
        Self::NuGet,
        Self::Maven,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Go => "Go",
            Self::Npm => "npm",
            Self::PyPi => "PyPI",
            Self::Cargo => "crates.io",
            Self::Packagist => "Packagist",
            Self::RubyGems => "RubyGems",
            Self::NuGet => "NuGet",
            Self::Maven => "Maven",
        }
    }

    /// Equal for the spellings that the registry takes for one package.
    pub fn key(self, name: &str) -> String {
        match self {
            Self::PyPi => {
                let parts = name.split(['-', '_', '.']).filter(|it| !it.is_empty());
                Vec::from_iter(parts).join("-").to_lowercase()
            }
            Self::NuGet | Self::Packagist => name.to_lowercase(),
            _ => name.to_owned(),
        }
    }
}

#[derive(Default)]
pub struct Inventory {
    /// By path.
    pub lockfiles: Vec<Lockfile>,
    pub unread: Vec<Unread>,
    /// The lockfiles of test fixtures and vendored folders.
    pub left_out: Vec<String>,
}

pub struct Lockfile {
    pub path: String,
    /// Its tool and the version of its format, as `npm 3`.
    pub format: String,
    pub ecosystem: Ecosystem,
    /// Without the project's own packages. By name and version, each once.
    pub packages: Vec<Package>,
}

#[derive(Clone, Debug, Default)]
pub struct Package {
    /// As the registry has it: the real name behind an alias, and `group:artifact` for Maven.
    pub name: String,
    /// As it is written. Empty if it is not pinned.
    pub version: String,
    /// In the lockfile.
    pub line: u32,
    /// `None` where the files do not tell.
    pub is_direct: Option<bool>,
    /// Whether only development needs it.
    pub is_development: Option<bool>,
    /// Places in its lockfile's packages.
    pub needs: Vec<usize>,
    pub origin: Origin,
    /// As the lockfile gives it, if it does.
    pub license: Option<String>,
    /// Where it is installed, from the lockfile's folder, if the lockfile says so.
    pub folder: Option<String>,
    /// Where the project asks for it by name.
    pub declarations: Vec<Declaration>,
    /// Composer's only.
    pub autoload: Autoload,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Declaration {
    /// Of the manifest, from the root.
    pub folder: String,
    /// The package's name, or its alias.
    pub name: String,
}

#[derive(Clone, Debug, Default)]
pub struct Autoload {
    pub namespaces: Vec<String>,
    /// Whether all of its code is in those.
    pub is_whole: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    #[default]
    Registry,
    Git,
    /// A folder, a file or a URL.
    Other,
}

/// A lockfile that could not be read, or a manifest that has none. Its packages are not checked.
#[derive(Serialize)]
pub struct Unread {
    pub file: String,
    pub reason: String,
}

impl Inventory {
    pub fn of(graph: &Graph) -> Self {
        crate::lockfiles::inventory(graph)
    }

    /// Whether a lockfile is there, and none of it could be read.
    pub fn has_damaged_lockfile(&self) -> bool {
        let is_read = |file: &str| self.lockfiles.iter().any(|it| it.path == file);
        (self.unread.iter()).any(|it| crate::lockfiles::is_lockfile(&it.file) && !is_read(&it.file))
    }
}

impl Lockfile {
    /// The folder of the code that it is for, which may be above its own.
    pub fn folder(&self) -> &str {
        crate::lockfiles::project_folder(&self.path)
    }

    /// The places of a shortest chain from a direct dependency to `place`, with both ends. Empty if the
    /// files do not tell of one. What production needs is explained by production's dependencies.
    pub fn chain(&self, place: usize) -> Vec<usize> {
        let is_shipped = self.packages[place].is_development == Some(false);
        let shipped = is_shipped.then(|| self.chain_from(place, Package::is_shipped));
        (shipped.flatten())
            .or_else(|| self.chain_from(place, |_| true))
            .unwrap_or_default()
    }

    fn chain_from(&self, place: usize, may_start: fn(&Package) -> bool) -> Option<Vec<usize>> {
        let is_start = |it: &Package| it.is_direct == Some(true) && may_start(it);
        // A start stands before itself.
        let starts = self.packages.iter().zip(0..);
        let mut before = Vec::from_iter(starts.map(|(it, at)| is_start(it).then_some(at)));
        let mut queue = VecDeque::from_iter(before.iter().copied().flatten());
        while before[place].is_none() {
            let next = queue.pop_front()?;
            for &needed in &self.packages[next].needs {
                if before[needed].is_none() {
                    before[needed] = Some(next);
                    queue.push_back(needed);
                }
            }
        }
        let back = std::iter::successors(Some(place), |&at| before[at].filter(|&it| it != at));
        let mut chain = Vec::from_iter(back);
        chain.reverse();
        Some(chain)
    }
}

impl Package {
    pub(crate) fn is_shipped(&self) -> bool {
        self.is_development != Some(true)
    }
}
