//! `pnpm-lock.yaml`. A package with its peers is `/a/1.0.0_b@2.0.0` in version 5, `/a@1.0.0(b@2.0.0)` in 6,
//! and the same without the slash in 9.

use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::{Draft, package};
use super::node::Node;
use super::package_json::{origin, split};
use super::{Input, unknown_version};
use crate::{Origin, Package};

const SHIPPED: [&str; 2] = ["dependencies", "optionalDependencies"];
const DEVELOPED: [&str; 3] = [
    "devDependencies",
    "configDependencies",
    "packageManagerDependencies",
];

pub(super) fn read(input: &Input<'_>) -> Result<Draft, String> {
    let documents = Node::yaml(input.text)?;
    let version = documents.iter().next_back();
    let version = version.map_or("", |it| &it["lockfileVersion"].text);
    let (start, joint) = match version.split('.').next() {
        Some("5") => ("/", '/'),
        Some("6") => ("/", '@'),
        Some("9") => ("", '@'),
        _ => return Err(unknown_version(version, "5, 6 and 9")),
    };
    let mut draft = Draft::new(format!("pnpm {version}"));
    draft.knows_direct = true;
    for lock in documents.iter() {
        let details = FxHashMap::from_iter(lock["packages"].iter().map(|it| (&*it.key, it)));
        let entries = &lock[if start.is_empty() {
            "snapshots"
        } else {
            "packages"
        }];
        if entries.children.len() < details.len() {
            return Err("some of its packages have no snapshot".to_owned());
        }
        let known = FxHashSet::from_iter(entries.iter().map(|it| &*it.key));
        // An alias, or a package from no registry, has a whole key in the place of its version.
        let find = |need: &Node| {
            let version = need["version"].given().unwrap_or(&need.text);
            let key = format!("{start}{}{joint}{version}", need.key);
            match known.contains(&*key) {
                true => key,
                false => version.to_owned(),
            }
        };
        for entry in entries.iter() {
            let bare = entry.key.split('(').next().unwrap_or_default();
            let found = package_of(bare, joint, details.get(bare).unwrap_or(&entry))
                .ok_or_else(|| format!("line {} lacks a name or a version", entry.line))?;
            draft.add([entry.key.clone()], found, entry.within(&SHIPPED).map(find));
        }
        let sole = Some(lock).filter(|it| !it["importers"].exists());
        for importer in lock["importers"].iter().chain(sole) {
            let folder = input.rooted(&importer.key);
            for (tables, development) in [(&SHIPPED[..], false), (&DEVELOPED[..], true)] {
                for need in importer.within(tables) {
                    draft.declare(find(need), &folder, &need.key, Some(development));
                }
            }
            draft.members.push(folder);
        }
    }
    Ok(draft)
}

fn package_of(key: &str, joint: char, details: &Node) -> Option<Package> {
    let key = key.trim_start_matches('/');
    let spelt = match joint {
        '@' => split(key),
        _ => (key.rsplit_once('/')).and_then(|(name, it)| Some((name, it.split('_').next()?))),
    };
    let name = details["name"].given().or(spelt.map(|it| it.0))?;
    let resolution = &details["resolution"];
    let origin = match &*resolution["type"].text {
        "git" => Origin::Git,
        "" => origin(&resolution["tarball"].text),
        _ => Origin::Other,
    };
    let spelt = spelt.map(|it| without_registry(it.1));
    let spelt = spelt.filter(|it| !it.contains([':', '/']));
    let version = details["version"].given().or(spelt).unwrap_or_default();
    Some(Package {
        origin,
        ..package(name, version, details.line)
    })
}

/// A package from a named registry has `work:1.0.0` in its key, and its version nowhere else.
fn without_registry(version: &str) -> &str {
    match version.split_once(':') {
        Some(("file", _)) | None => version,
        Some((_, rest)) if rest.starts_with(|it: char| it.is_ascii_digit()) => rest,
        Some(_) => version,
    }
}
