//! What Python's formats share: `pyproject.toml`, and how a requirement is written.

use super::Input;
use super::draft::Draft;
use super::node::Node;
use crate::Ecosystem;

pub(super) fn key(name: &str) -> String {
    Ecosystem::PyPi.key(name)
}

/// A requirement's name, and what follows that.
pub(super) fn split(requirement: &str) -> (&str, &str) {
    let requirement = requirement.trim();
    let end = requirement.find(|it: char| !it.is_ascii_alphanumeric() && !"-_.".contains(it));
    requirement.split_at(end.unwrap_or(requirement.len()))
}

/// The names that a manifest asks for, each with whether it is for development.
pub(super) fn asked(manifest: &Node) -> Vec<(&str, bool)> {
    let (project, poetry) = (&manifest["project"], &manifest["tool"]["poetry"]);
    let mut lists = vec![
        (&project["dependencies"], false),
        (&poetry["dependencies"], false),
        (&poetry["dev-dependencies"], true),
    ];
    lists.extend(
        project["optional-dependencies"]
            .iter()
            .map(|it| (it, false)),
    );
    lists.extend(manifest["dependency-groups"].iter().map(|it| (it, true)));
    lists.extend((poetry["group"].iter()).map(|it| (&it["dependencies"], it.key != "main")));
    let names = lists.into_iter().flat_map(|(list, development)| {
        list.iter().map(move |it| match &*it.key {
            "" => (split(&it.text).0, development),
            name => (name, development),
        })
    });
    names.filter(|it| !matches!(it.0, "" | "python")).collect()
}

/// Declares what the manifest beside a lockfile asks for, and says whether that is anything.
pub(super) fn declare(input: &Input<'_>, draft: &mut Draft) -> bool {
    let manifest = input.manifest("pyproject.toml").unwrap_or_default();
    let asked = asked(&manifest);
    for &(name, development) in &asked {
        draft.declare(key(name), input.folder, name, Some(development));
    }
    !asked.is_empty()
}
