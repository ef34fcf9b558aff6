//! `Pipfile.lock`. It does not say which package needs which.

use super::draft::{Draft, package};
use super::node::Node;
use super::pyproject::key;
use super::{Input, unknown_version};
use crate::{Origin, Package};

pub(super) fn read(input: &Input<'_>) -> Result<Draft, String> {
    let lock = Node::json(input.text)?;
    let version = &lock["_meta"]["pipfile-spec"].text;
    if !matches!(version.parse(), Ok(1..=6)) {
        return Err(unknown_version(version, "those up to 6"));
    }
    let mut draft = Draft::new(format!("Pipenv {version}"));
    let manifest = input.manifest("Pipfile");
    draft.knows_direct = manifest.is_some();
    let manifest = manifest.unwrap_or_default();
    for category in lock.iter().filter(|it| it.key != "_meta") {
        let (table, development) = match &*category.key {
            "default" => ("packages", false),
            "develop" => ("dev-packages", true),
            other => (other, true),
        };
        for need in manifest[table].iter() {
            draft.declare(key(&need.key), input.folder, &need.key, Some(development));
        }
        for entry in category.iter() {
            let source = entry["path"].given().or(entry["file"].given());
            if source == Some(".") {
                continue;
            }
            let version = entry["version"].text.trim_start_matches(['=', '*']);
            let found = Package {
                is_development: Some(development),
                origin: match source {
                    _ if entry["git"].exists() => Origin::Git,
                    Some(_) => Origin::Other,
                    None => Origin::Registry,
                },
                ..package(&entry.key, version, entry.line)
            };
            draft.add([key(&entry.key)], found, []);
        }
    }
    Ok(draft)
}
