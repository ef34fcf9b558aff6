//! `packages.lock.json`, versions 1 to 3. Each target framework has a graph of its own.

use callweave_facts::{folder_of, folders_from, join_path};

use super::draft::{Draft, package};
use super::node::Node;
use super::{Input, read_text, unknown_version};

/// Every test project has it.
const TEST_PLATFORM: &str = "Microsoft.NET.Test.Sdk";
/// What MSBuild adds to every project below them.
const SHARED: [&str; 2] = ["Directory.Build.props", "Directory.Packages.props"];

pub(super) fn is_project(name: &str) -> bool {
    [".csproj", ".fsproj", ".vbproj"]
        .iter()
        .any(|it| name.ends_with(it))
}

pub(super) fn read(input: &Input<'_>) -> Result<Draft, String> {
    let lock = Node::json(input.text)?;
    let version = &*lock["version"].text;
    let targets = targets(&lock, version)?;
    let mut draft = Draft::new(format!("NuGet {version}"));
    draft.knows_direct = true;
    let files = input.graph.files();
    let projects = files
        .below(input.folder)
        .iter()
        .filter(|&&it| is_project(&files[it].path) && folder_of(&files[it].path) == input.folder);
    let shared = folders_from(input.folder)
        .flat_map(|folder| SHARED.map(|name| files.find(&join_path(folder, name)?)));
    let projects = projects.copied().chain(shared.flatten());
    let project = String::from_iter(projects.filter_map(|it| read_text(input.graph, it)));
    let private = private_references(&project);
    let is_test = targets.iter().any(|it| it.1[TEST_PLATFORM].exists());
    for (name, target) in targets {
        // A runtime's section, as `net8.0/linux-x64`, adds to its framework's.
        let framework = name.split('/').next().unwrap_or_default();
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

/// Each target's name and entries. Version 3 has them at the top, by alias, as two may share a framework.
fn targets<'n>(lock: &'n Node, version: &str) -> Result<Vec<(&'n str, &'n Node)>, String> {
    let mut targets = Vec::new();
    match version {
        "1" | "2" => targets.extend(lock["dependencies"].iter().map(|it| (&*it.key, it))),
        "3" => {
            for target in lock.iter().filter(|it| it.key != "version") {
                if !target["framework"].exists() {
                    return Err(format!("line {} lacks a framework", target.line));
                }
                targets.push((&*target.key, &target["dependencies"]));
            }
        }
        other => return Err(unknown_version(other, "1 to 3")),
    }
    Ok(targets)
}

/// The packages, in lower case, that a project keeps to its own build, as it does analysers.
fn private_references(project: &str) -> Vec<String> {
    let project = project.to_lowercase();
    // A piece that follows an end tag has no `include` before its first `>`.
    let pieces = Vec::from_iter(project.split("packagereference"));
    let private = pieces.windows(2).filter_map(|pair| {
        let (before, element) = (pair[0], pair[1]);
        let tag = element.split('>').next()?;
        let is_private = before.ends_with("<global")
            || tag.contains("privateassets=\"all\"")
            || (!tag.ends_with('/') && element.contains("<privateassets>all<"));
        let name = tag.split_once("include=\"")?.1.split('"').next()?;
        is_private.then(|| name.to_owned())
    });
    private.collect()
}
