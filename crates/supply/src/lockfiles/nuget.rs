//! `packages.lock.json`, versions 1 and 2. Each target framework has a graph of its own.

use callweave_facts::folder_of;

use super::draft::{Draft, package};
use super::node::Node;
use super::{Input, unknown_version};

/// Every test project has it.
const TEST_PLATFORM: &str = "Microsoft.NET.Test.Sdk";

pub(super) fn is_project(name: &str) -> bool {
    [".csproj", ".fsproj", ".vbproj"]
        .iter()
        .any(|it| name.ends_with(it))
}

pub(super) fn read(input: &Input<'_>) -> Result<Draft, String> {
    let lock = Node::json(input.text)?;
    let version = &*lock["version"].text;
    if !matches!(version, "1" | "2") {
        return Err(unknown_version(version, "1 and 2"));
    }
    let mut draft = Draft::new(format!("NuGet {version}"));
    draft.knows_direct = true;
    let files = input.graph.files();
    let projects = files
        .below(input.folder)
        .iter()
        .filter(|&&it| is_project(&files[it].path) && folder_of(&files[it].path) == input.folder);
    let project = String::from_iter(projects.filter_map(|&it| input.graph.read(it)));
    let private = private_references(&project);
    let is_test = (lock["dependencies"].iter()).any(|it| it[TEST_PLATFORM].exists());
    for target in lock["dependencies"].iter() {
        // A runtime's section, as `net8.0/linux-x64`, adds to its framework's.
        let framework = target.key.split('/').next().unwrap_or_default();
        let key = |it: &Node| format!("{framework} {}", it.key.to_lowercase());
        let mut asked = Vec::new();
        for entry in target.iter() {
            let needs = entry["dependencies"].iter();
            if entry["type"].text == "Project" {
                asked.extend(needs.map(|it| (it, false)));
                continue;
            }
            if entry["type"].text == "Direct" {
                asked.push((entry, private.contains(&entry.key.to_lowercase())));
            }
            let found = package(&entry.key, &entry["resolved"].text, entry.line);
            draft.add([key(entry)], found, needs.map(key));
        }
        for (need, is_private) in asked {
            draft.declare(
                key(need),
                input.folder,
                &need.key,
                Some(is_test || is_private),
            );
        }
    }
    Ok(draft)
}

/// The packages, in lower case, that a project keeps to its own build, as it does analysers.
fn private_references(project: &str) -> Vec<String> {
    let project = project.to_lowercase();
    let references = project.split("<packagereference").skip(1);
    let private = references.filter_map(|it| {
        let element = it.split("</").next()?.split("/>").next()?;
        let whole = it.split("</packagereference>").next()?;
        let is_private = element.contains("privateassets=\"all\"")
            || (whole.len() < it.len() && whole.contains("<privateassets>all<"));
        let name = element.split_once("include=\"")?.1.split('"').next()?;
        is_private.then(|| name.to_owned())
    });
    private.collect()
}
