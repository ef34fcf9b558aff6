//! `uv.lock`. Each extra of a package is an entry of its own, as it may be wanted for development alone.

use super::draft::{Draft, package};
use super::node::Node;
use super::{Input, unknown_version};
use crate::{Origin, Package};

pub(super) fn read(input: &Input<'_>) -> Result<Draft, String> {
    let lock = Node::toml(input.text)?;
    if lock["version"].text != "1" {
        return Err(unknown_version(&lock["version"].text, "1"));
    }
    let mut draft = Draft::new("uv 1");
    draft.knows_direct = true;
    // A workspace whose root is no project has its groups here.
    for group in lock["manifest"]["dependency-groups"].iter() {
        declare(&mut draft, input.folder, group, true);
    }
    for entry in lock.within(&["package", "distribution"]) {
        let source = &entry["source"];
        let extras = entry["optional-dependencies"].iter();
        let lists = extras.map(|it| (&*it.key, it));
        let lists = lists.chain([("", &entry["dependencies"])]);
        if let Some(folder) = source["editable"].given().or(source["virtual"].given()) {
            let folder = input.rooted(folder);
            lists.for_each(|it| declare(&mut draft, &folder, it.1, false));
            for group in entry["dev-dependencies"].iter() {
                declare(&mut draft, &folder, group, true);
            }
            draft.members.push(folder);
            continue;
        }
        let Some(name) = entry["name"].given() else {
            return Err(format!("line {} lacks a name", entry.line));
        };
        let version = &entry["version"].text;
        let found = Package {
            origin: match source.iter().next().map_or("", |it| &it.key) {
                "registry" => Origin::Registry,
                "git" => Origin::Git,
                _ => Origin::Other,
            },
            ..package(name, version, entry["name"].line)
        };
        for (extra, needs) in lists {
            let keys = [key(name, "", extra), key(name, version, extra)];
            draft.add(keys, found.clone(), needs.iter().flat_map(wanted));
        }
    }
    Ok(draft)
}

/// A need gives a version only if the package has several.
fn key(name: &str, version: &str, extra: &str) -> String {
    format!("{name} {version} {extra}")
}

fn wanted(need: &Node) -> impl Iterator<Item = String> {
    let extras = need.within(&["extra", "extras"]).map(|it| &*it.text);
    (extras.chain([""])).map(|extra| key(&need["name"].text, &need["version"].text, extra))
}

fn declare(draft: &mut Draft, folder: &str, needs: &Node, development: bool) {
    for need in needs.iter() {
        for key in wanted(need) {
            draft.declare(key, folder, &need["name"].text, Some(development));
        }
    }
}
