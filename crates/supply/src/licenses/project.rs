//! The project's own name and licence.

use std::path::Path;

use callweave_facts::folders_from;

use super::Found;
use super::folder::Folder;
use super::manifests::{self, Manifest};
use crate::Ecosystem;

const ECOSYSTEMS: [Ecosystem; 8] = [
    Ecosystem::Cargo,
    Ecosystem::Go,
    Ecosystem::PyPi,
    Ecosystem::Packagist,
    Ecosystem::RubyGems,
    Ecosystem::Maven,
    Ecosystem::NuGet,
    // Last, since projects in other languages have one for their tools.
    Ecosystem::Npm,
];

#[derive(Default)]
pub struct Project {
    pub name: Option<String>,
    pub version: Option<String>,
    pub license: Option<Found>,
}

impl Project {
    /// The project in `folder`, which is a path from `root`. Its licence is that of its manifest, else of its
    /// licence files, else of the nearest folder above that has either. The manifest of `ecosystem` comes first.
    pub fn at(root: &Path, folder: &str, ecosystem: Option<Ecosystem>) -> Self {
        let root = Folder::open(root, "");
        let mut project = Self::default();
        for folder in folders_from(folder).filter_map(|it| root.as_ref()?.at(it)) {
            let kinds = ecosystem.into_iter().chain(ECOSYSTEMS);
            let all = Vec::from_iter(kinds.filter_map(|it| manifest(&folder, it)));
            if let (None, Some(named)) = (&project.name, all.iter().find(|it| it.name.is_some())) {
                (project.name, project.version) = (named.name.clone(), named.version.clone());
            }
            let declared = all.into_iter().find_map(|it| it.license);
            project.license = declared.or_else(|| folder.license_files());
            if project.license.is_some() {
                break;
            }
        }
        project
    }

    /// Whether [`at`](Self::at) may read a file of this name.
    pub fn reads(name: &str) -> bool {
        let manifests = [
            "package.json",
            "composer.json",
            "Cargo.toml",
            "go.mod",
            "pyproject.toml",
            "pom.xml",
        ];
        manifests.contains(&name)
            || [".gemspec", "proj", ".props"]
                .iter()
                .any(|it| name.ends_with(it))
            || super::texts::is_license_file(name)
    }
}

fn manifest(folder: &Folder, ecosystem: Ecosystem) -> Option<Manifest> {
    let ending = |endings: &[&str]| {
        let names = folder.names().into_iter();
        Vec::from_iter(names.filter(|name| endings.iter().any(|it| name.ends_with(it))))
    };
    match ecosystem {
        Ecosystem::Npm => manifests::json(folder, "package.json"),
        Ecosystem::Packagist => manifests::json(folder, "composer.json"),
        Ecosystem::Cargo => manifests::cargo(folder),
        Ecosystem::Go => manifests::go(folder),
        Ecosystem::PyPi => manifests::pyproject(folder),
        Ecosystem::Maven => Some(manifests::pom(folder, "pom.xml")?.0),
        Ecosystem::RubyGems => manifests::gemspec(folder, ending(&[".gemspec"]).first()?),
        Ecosystem::NuGet => (ending(&["proj", ".props"]).iter())
            .filter_map(|it| manifests::msbuild(folder, it))
            .find(|it| it.license.is_some()),
    }
}
