//! `poetry.lock`, versions 1 and 2.

use super::draft::{Draft, package};
use super::node::Node;
use super::pyproject::{declare, key};
use super::{Input, unknown_version};
use crate::{Origin, Package};

pub(super) fn read(input: &Input<'_>) -> Result<Draft, String> {
    let lock = Node::toml(input.text)?;
    let metadata = &lock["metadata"];
    let version = match &*metadata["lock-version"].text {
        "" if metadata["content-hash"].exists() => "1.0",
        version if version.starts_with("1.") || version.starts_with("2.") => version,
        other => return Err(unknown_version(other, "1 and 2")),
    };
    let mut draft = Draft::new(format!("Poetry {version}"));
    draft.knows_direct = declare(input, &mut draft);
    for entry in lock["package"].iter() {
        let (name, version) = entry.identity()?;
        let groups = entry["groups"].iter().chain([&entry["category"]]);
        let found = Package {
            is_development: groups.filter_map(Node::given).map(|it| it != "main").min(),
            origin: match &*entry["source"]["type"].text {
                "git" => Origin::Git,
                "directory" | "file" | "url" => Origin::Other,
                _ => Origin::Registry,
            },
            ..package(name, version, entry["name"].line)
        };
        let needs = entry["dependencies"].iter().map(|it| key(&it.key));
        draft.add([key(name)], found, needs);
    }
    Ok(draft)
}
