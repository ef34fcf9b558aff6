//! Folders whose packages are all read, since a package's name does not tell where in them it is.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::{Stated, below_home, user_folder, version_key};
use crate::licenses::folder::Folder;
use crate::licenses::manifests::{self, Manifest};
use crate::{Ecosystem, Package};

/// The largest workspaces install a fifth of this. What lies past it counts as not installed.
const MOST_FOLDERS: usize = 50_000;

/// By name and version: what the first copy declares, and where its licence files would be.
#[derive(Default)]
pub(super) struct Survey(FxHashMap<(String, String), (Stated, Option<Folder>)>);

impl Survey {
    fn add(&mut self, ecosystem: Ecosystem, manifest: Option<Manifest>, files: Option<Folder>) {
        if let Some(Manifest {
            name: Some(name),
            version: Some(version),
            license,
        }) = manifest
        {
            let key = (ecosystem.key(&name), version_key(&version));
            self.0.entry(key).or_insert((license, files));
        }
    }

    pub fn license(&self, ecosystem: Ecosystem, package: &Package) -> Option<Stated> {
        let key = (ecosystem.key(&package.name), version_key(&package.version));
        let (declared, files) = self.0.get(&key)?;
        Some(declared.clone().or_else(|| files.as_ref()?.license_files()))
    }
}

/// Where the lockfile says that it is, which saves the survey.
pub(super) fn npm_folder(homes: &[Folder], package: &Package) -> Option<Stated> {
    let path = package.folder.as_deref()?;
    let is_installed = path.split('/').any(|it| it == "node_modules");
    let folder = homes.first().filter(|_| is_installed)?.at(path)?;
    manifests::json(&folder, "package.json")?.stated_for(package, &folder)
}

/// Scopes, and stores such as `.pnpm`, hold packages just as `node_modules` does.
pub(super) fn npm(homes: &[Folder]) -> Survey {
    let mut survey = Survey::default();
    let mut holders = VecDeque::from_iter(homes.iter().filter_map(|it| it.at("node_modules")));
    let mut seen = FxHashSet::default();
    while let Some(holder) = holders.pop_front() {
        for name in holder.names() {
            if seen.len() >= MOST_FOLDERS {
                return survey;
            }
            let Some(folder) = holder
                .at(&name)
                .filter(|it| seen.insert(it.path().to_owned()))
            else {
                continue;
            };
            if name.starts_with(['@', '.']) {
                holders.push_back(folder);
            } else {
                holders.extend(folder.at("node_modules"));
                survey.add(
                    Ecosystem::Npm,
                    manifests::json(&folder, "package.json"),
                    Some(folder),
                );
            }
        }
    }
    survey
}

/// A virtual environment has any name, and is told by its `pyvenv.cfg`.
pub(super) fn python(homes: &[Folder]) -> Survey {
    let local = homes.iter().flat_map(|it| it.matching("*"));
    let active = ["VIRTUAL_ENV", "CONDA_PREFIX"].map(|it| user_folder(it, ""));
    let environments =
        (local.filter(|it| it.read("pyvenv.cfg").is_some())).chain(active.into_iter().flatten());
    let sites = environments
        .flat_map(|it| ["lib/*/site-packages", "Lib/site-packages"].map(|at| it.matching(at)));
    let mut survey = Survey::default();
    for site in sites.flatten() {
        for name in site.names().iter().take(MOST_FOLDERS) {
            let file = match name.rsplit('.').next() {
                Some("dist-info") => "METADATA",
                Some("egg-info") => "PKG-INFO",
                _ => continue,
            };
            if let Some(folder) = site.at(name) {
                survey.add(
                    Ecosystem::PyPi,
                    manifests::python_metadata(&folder, file),
                    Some(folder),
                );
            }
        }
    }
    survey
}

/// A package's own `composer.json` has no version, so Composer's list is read.
pub(super) fn composer(homes: &[Folder]) -> Survey {
    const LIST: &str = "composer/installed.json";
    let mut survey = Survey::default();
    for vendor in homes.iter().filter_map(|it| it.at("vendor")) {
        let list = vendor
            .read(LIST)
            .and_then(|it| serde_json::from_str::<Value>(&it).ok());
        let list = list.unwrap_or_default();
        // Composer 1 wrote the bare list.
        for entry in list
            .get("packages")
            .unwrap_or(&list)
            .as_array()
            .into_iter()
            .flatten()
        {
            let files = entry["name"].as_str().and_then(|it| vendor.at(it));
            let manifest = manifests::json_entry(&vendor, LIST, entry);
            survey.add(Ecosystem::Packagist, Some(manifest), files);
        }
    }
    survey
}

/// The name of a specification's file may end with a platform.
pub(super) fn gems(homes: &[Folder]) -> Survey {
    let bundled = homes.iter().flat_map(|it| it.matching("vendor/bundle/*/*"));
    let users = [
        (".gem", "*/*"),
        (".local/share/gem", "*/*"),
        (".rbenv/versions", "*/lib/ruby/gems/*"),
        (".rvm/gems", "*"),
    ];
    let users = users
        .iter()
        .filter_map(|(home, at)| Some(below_home(home)?.matching(at)));
    let mut survey = Survey::default();
    for home in bundled
        .chain(user_folder("GEM_HOME", ""))
        .chain(users.flatten())
    {
        for folder in ["specifications", "specifications/default"]
            .iter()
            .filter_map(|it| home.at(it))
        {
            for file in folder.names().iter().take(MOST_FOLDERS) {
                if let Some(gem) = file.strip_suffix(".gemspec") {
                    let files = home.at(&format!("gems/{gem}"));
                    survey.add(
                        Ecosystem::RubyGems,
                        manifests::gemspec(&folder, file),
                        files,
                    );
                }
            }
        }
    }
    survey
}
