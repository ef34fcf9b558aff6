//! `composer.lock`. Its format has no versions.

use rustc_hash::FxHashSet;

use super::Input;
use super::draft::{Draft, package};
use super::node::Node;
use crate::{Autoload, Origin, Package};

pub(super) fn read(input: &Input<'_>) -> Result<Draft, String> {
    let lock = Node::json(input.text)?;
    if !lock["packages"].exists() {
        return Err("it has no list of packages".to_owned());
    }
    let mut draft = Draft::new("Composer");
    let manifest = input.manifest("composer.json");
    draft.knows_direct = manifest.is_some();
    let manifest = manifest.unwrap_or_default();
    let vendor = manifest["config"]["vendor-dir"].given().unwrap_or("vendor");
    let all = lock.within(&["packages", "packages-dev"]);
    let real = FxHashSet::from_iter(all.map(|it| it["name"].text.to_lowercase()));
    for (list, table, development) in [
        ("packages", "require", false),
        ("packages-dev", "require-dev", true),
    ] {
        for entry in lock[list].iter() {
            let (name, version) = entry.identity()?;
            let licenses = Vec::from_iter(entry["license"].iter().map(|it| &*it.text));
            let is_hosted = entry["notification-url"].exists() || !version.starts_with("dev-");
            let found = Package {
                is_development: Some(development),
                origin: match &*entry["dist"]["type"].text {
                    "path" => Origin::Other,
                    _ if is_hosted => Origin::Registry,
                    _ => Origin::Git,
                },
                license: Some(licenses.join(" OR ")).filter(|it| !it.is_empty()),
                folder: Some(format!("{}/{name}", vendor.trim_end_matches('/'))),
                autoload: autoload(&entry["autoload"]),
                ..package(name, version, entry["name"].line)
            };
            let stands_for = entry.within(&["replace", "provide"]).filter_map(key);
            let keys = stands_for.filter(|it| !real.contains(it));
            let needs = entry["require"].iter().filter_map(key);
            draft.add(keys.chain([name.to_lowercase()]), found, needs);
        }
        // A package that only stands for what is asked for is not itself asked for.
        for name in manifest[table].iter().filter_map(key) {
            if real.contains(&name) {
                draft.declare(name.clone(), input.folder, &name, Some(development));
            }
        }
    }
    Ok(draft)
}

/// `None` for PHP itself and its extensions.
fn key(need: &Node) -> Option<String> {
    need.key.contains('/').then(|| need.key.to_lowercase())
}

fn autoload(rules: &Node) -> Autoload {
    let namespaces = Vec::from_iter(rules.within(&["psr-4", "psr-0"]).map(|it| it.key.clone()));
    Autoload {
        is_whole: rules.within(&["files", "classmap"]).next().is_none()
            && !namespaces.is_empty()
            && namespaces.iter().all(|it| it.contains('\\')),
        namespaces,
    }
}
