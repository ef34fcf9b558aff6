//! What lockfiles say, in one form for all of them.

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
    pub fn of(_: &Graph) -> Self {
        Self::default()
    }
}
