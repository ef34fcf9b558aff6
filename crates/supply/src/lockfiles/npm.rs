//! `package-lock.json` and `npm-shrinkwrap.json`, versions 1 to 4. An entry's key is its folder.
//! Of a folder that has both, npm 11 installs from the second and npm 12 from the first, so both are read.

use callweave_facts::folders_from;
use rustc_hash::FxHashSet;

use super::draft::{Draft, package};
use super::node::Node;
use super::package_json::{asked, needed, origin, split};
use super::{Input, unknown_version};
use crate::{Origin, Package};

const MODULES: &str = "node_modules/";

pub(super) fn read(input: &Input<'_>) -> Result<Draft, String> {
    let lock = Node::json(input.text)?;
    let version = match &*lock["lockfileVersion"].text {
        "" if lock["dependencies"].exists() => "1",
        version @ ("1" | "2" | "3" | "4") => version,
        other => return Err(unknown_version(other, "1 to 4")),
    };
    let mut draft = Draft::new(format!("npm {version}"));
    let manifest = input.manifest("package.json");
    let mut entries = Vec::new();
    if lock["packages"].exists() {
        entries.extend(lock["packages"].iter().map(|it| (it.key.clone(), it)));
    } else {
        entries.extend(manifest.iter().map(|it| (String::new(), it)));
        flatten("", &lock, &mut entries);
    }
    let folders = FxHashSet::from_iter(entries.iter().map(|it| &*it.0));
    draft.knows_direct = folders.contains("");
    let find = |from: &str, name: &str| {
        let mut places = folders_from(from).map(|it| installed(it, name));
        places.find(|it| folders.contains(&**it))
    };
    for (folder, entry) in &entries {
        let Some((_, name)) = folder.rsplit_once(MODULES) else {
            let member = input.rooted(folder);
            for (it, development) in asked(entry) {
                if let Some(key) = find(folder, &it.key) {
                    draft.declare(key, &member, &it.key, Some(development));
                }
            }
            draft.members.push(member);
            continue;
        };
        if let Some(found) = package_of(folder, name, entry) {
            let needs = match lock["packages"].exists() {
                true => Vec::from_iter(needed(entry)),
                false => Vec::from_iter(entry["requires"].iter()),
            };
            let needs = needs.iter().filter_map(|it| find(folder, &it.key));
            draft.add([folder.clone()], found, needs);
        }
    }
    Ok(draft)
}

fn installed(folder: &str, name: &str) -> String {
    let joint = if folder.is_empty() { "" } else { "/" };
    format!("{folder}{joint}{MODULES}{name}")
}

/// The first version nests its entries as the folders do.
fn flatten<'n>(folder: &str, holder: &'n Node, entries: &mut Vec<(String, &'n Node)>) {
    for entry in holder["dependencies"].iter() {
        let folder = installed(folder, &entry.key);
        flatten(&folder, entry, entries);
        entries.push((folder, entry));
    }
}

/// `None` for a link to one of the project's folders.
fn package_of(folder: &str, name: &str, entry: &Node) -> Option<Package> {
    let (name, version) = (
        entry["name"].given().unwrap_or(name),
        &entry["version"].text,
    );
    if entry["link"].is_true() || (version.starts_with("file:") && !entry["integrity"].exists()) {
        return None;
    }
    // The first version has an alias or a source in the place of the version.
    let aliased = version.strip_prefix("npm:").and_then(split);
    let (name, version) = aliased.unwrap_or((name, version));
    let (version, origin) = match origin(version) {
        Origin::Registry => (version, origin(&entry["resolved"].text)),
        other => ("", other),
    };
    let license = &entry["license"];
    Some(Package {
        origin,
        is_development: Some(entry["dev"].is_true()),
        license: license
            .given()
            .or(license["type"].given())
            .map(str::to_owned),
        folder: Some(folder.to_owned()),
        ..package(name, version, entry.line)
    })
}
