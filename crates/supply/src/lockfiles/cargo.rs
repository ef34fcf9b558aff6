//! `Cargo.lock`, versions 1 to 4. Only the manifests tell what is for development.

use callweave_facts::folder_of;

use super::draft::{Draft, package};
use super::node::Node;
use super::{Input, unknown_version};
use crate::Origin;

pub(super) fn read(input: &Input<'_>) -> Result<Draft, String> {
    let lock = Node::toml(input.text)?;
    let version = match lock["version"].given() {
        Some(version @ ("3" | "4")) => version,
        Some(other) => return Err(unknown_version(other, "1 to 4")),
        None if lock["metadata"].exists() || lock["root"].exists() => "1",
        None if lock["package"].exists() => "2",
        None => return Err("it lists no package".to_owned()),
    };
    let mut draft = Draft::new(format!("Cargo {version}"));
    draft.knows_direct = true;
    let manifests = input.below("Cargo.toml");
    let mut manifests: Vec<_> = manifests
        .filter_map(|it| Some((folder_of(it), input.manifest(it)?)))
        .collect();
    manifests.sort_by_key(|it| it.0.len());
    let workspace = input.manifest("Cargo.toml").unwrap_or_default();
    let inherited = &workspace["workspace"]["dependencies"];
    for entry in lock["package"]
        .iter()
        .chain(Some(&lock["root"]).filter(|it| it.exists()))
    {
        let (name, version) = entry.identity()?;
        let needs = entry["dependencies"].iter().map(|it| it.text.clone());
        if let Some(source) = entry["source"].given() {
            let mut found = package(name, version, entry["name"].line);
            if source.starts_with("git+") {
                found.origin = Origin::Git;
            }
            // A dependency is spelt as briefly as tells it from the others, and never with its commit.
            let source = source.split('#').next().unwrap_or(source);
            let keys = [
                name.to_owned(),
                format!("{name} {version}"),
                format!("{name} {version} ({source})"),
            ];
            draft.add(keys, found, needs);
            continue;
        }
        let own = (manifests.iter()).find(|it| it.1["package"]["name"].text == name);
        let folder = input.rooted(own.map_or("", |it| it.0));
        for key in needs {
            let name = key.split(' ').next().unwrap_or_default().to_owned();
            let is_it = |it: &Node| {
                let renamed = it["package"].given().or_else(|| {
                    (inherited[&*it.key]["package"].given()).filter(|_| it["workspace"].is_true())
                });
                renamed.unwrap_or(&it.key) == name
            };
            let uses = own.into_iter().flat_map(|it| asked(&it.1));
            let development = uses.filter(|it| is_it(it.0)).map(|it| it.1).min();
            draft.declare(key, &folder, &name, development);
        }
        draft.members.push(folder);
    }
    Ok(draft)
}

/// A manifest's dependencies, each with whether it is for development. A build script's shape the product.
pub(super) fn asked(manifest: &Node) -> impl Iterator<Item = (&Node, bool)> {
    let platforms = std::iter::once(manifest).chain(manifest["target"].iter());
    let tables = platforms.flat_map(Node::iter);
    (tables.filter(|it| it.key.ends_with("dependencies")))
        .flat_map(|table| table.iter().map(|it| (it, table.key.starts_with("dev"))))
}
