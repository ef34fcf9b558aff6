//! MSBuild projects: which others each refers to, and the namespaces that it opens in all its files.
//!
//! Conditions are not evaluated, and of properties only the two that name a file's own folder.

use callweave_facts::{file_name, folder_of, folders_from, join_path};
use callweave_resolve::Project;

use crate::paths::in_folder;

pub(super) const ENDING: &str = ".csproj";
/// The nearest of each is part of every project below it.
const IMPORTED: [&str; 2] = ["Directory.Build.props", "Directory.Build.targets"];

/// What `ImplicitUsings` opens for every SDK, and for the two that add to that.
const IMPLICIT: [(&str, &str); 3] = [
    (
        "",
        "System System.Collections.Generic System.IO System.Linq System.Net.Http System.Threading System.Threading.Tasks",
    ),
    (
        "Microsoft.NET.Sdk.Web",
        "System.Net.Http.Json Microsoft.AspNetCore.Builder Microsoft.AspNetCore.Hosting Microsoft.AspNetCore.Http \
        Microsoft.AspNetCore.Routing Microsoft.Extensions.Configuration Microsoft.Extensions.DependencyInjection \
        Microsoft.Extensions.Hosting Microsoft.Extensions.Logging",
    ),
    (
        "Microsoft.NET.Sdk.Worker",
        "Microsoft.Extensions.Configuration Microsoft.Extensions.DependencyInjection Microsoft.Extensions.Hosting \
        Microsoft.Extensions.Logging",
    ),
];

/// What the project files of one folder say together.
#[derive(Default)]
pub(super) struct Manifest {
    /// The folders of the projects that it refers to.
    pub references: Vec<String>,
    /// Namespaces, and static classes.
    pub usings: Vec<String>,
    /// Files from outside its folder. One that ends in a wildcard is cut short there.
    pub linked: Vec<String>,
    /// The packages and assemblies that it refers to, which may be built from the repository too.
    pub packages: Vec<String>,
    /// Whether it may refer to more, through a path that could not be followed.
    pub is_open: bool,
}

impl Manifest {
    pub fn read(project: &Project<'_>, folder: &str) -> Self {
        let imported = IMPORTED.iter().filter_map(|name| {
            folders_from(folder)
                .map(|it| in_folder(it, name))
                .find(|it| project.file(it).is_some())
        });
        let own = project
            .files_in(folder)
            .into_iter()
            .map(|it| project.path(it))
            .filter(|it| it.ends_with(ENDING));
        let mut pending: Vec<String> = imported.chain(own.map(str::to_owned)).collect();
        pending.reverse();
        let (mut manifest, mut is_implicit, mut sdks) = (Self::default(), false, String::new());
        let (mut removed, mut seen) = (Vec::new(), Vec::new());
        while let Some(path) = &pending.pop() {
            if seen.contains(path) {
                continue;
            }
            seen.push(path.clone());
            let text = project.text(path);
            manifest.is_open |= text.is_none();
            let text = text.unwrap_or_default();
            let locate = |item: &str| locate(item, folder, folder_of(path));
            for (name, tag, content) in elements(&text) {
                let items = |key| {
                    attribute(tag, key)
                        .into_iter()
                        .flat_map(|it| it.split(';'))
                        .map(str::trim)
                };
                match name {
                    "Project" => sdks.extend(attribute(tag, "Sdk")),
                    "ImplicitUsings" => {
                        is_implicit = ["enable", "true"]
                            .iter()
                            .any(|it| content.trim().eq_ignore_ascii_case(it))
                    }
                    "ProjectReference" => {
                        for path in items("Include").filter_map(locate) {
                            manifest.is_open |= project.file(&path).is_none();
                            manifest.references.push(folder_of(&path).to_owned());
                        }
                    }
                    "PackageReference" | "Reference" => {
                        let names = items("Include").filter_map(|it| it.split(',').next());
                        manifest.packages.extend(names.map(str::to_owned));
                    }
                    "Import" => pending
                        .extend(attribute(tag, "Project").and_then(|it| import(project, it, path))),
                    "Compile" => manifest
                        .linked
                        .extend(items("Include").filter_map(|it| locate(it.split('*').next()?))),
                    "Using" if attribute(tag, "Alias").is_none() => {
                        manifest.usings.extend(items("Include").map(str::to_owned));
                        removed.extend(items("Remove").map(str::to_owned));
                    }
                    _ => {}
                }
            }
        }
        let implicit = IMPLICIT
            .iter()
            .filter(|it| is_implicit && sdks.contains(it.0));
        manifest.usings.extend(
            implicit
                .flat_map(|it| it.1.split_whitespace())
                .map(str::to_owned),
        );
        manifest.usings.retain(|it| !removed.contains(it));
        manifest
    }
}

/// The file that another imports. The usual way to name one further up is a call of a function.
fn import(project: &Project<'_>, written: &str, importer: &str) -> Option<String> {
    let home = folder_of(importer);
    if !written.contains("FileAbove") {
        return locate(written, home, home);
    }
    let mut above = folders_from(home)
        .skip(1)
        .map(|it| in_folder(it, file_name(importer)));
    above.find(|it| project.file(it).is_some())
}

/// A path from the root, for one that a project in `folder` has from a file in `home`.
fn locate(item: &str, folder: &str, home: &str) -> Option<String> {
    let item = item.replace('\\', "/");
    match item.strip_prefix("$(MSBuildThisFileDirectory)") {
        Some(rest) => join_path(home, rest),
        None => join_path(
            folder,
            item.trim_start_matches("$(MSBuildProjectDirectory)"),
        ),
    }
}

/// Each opening tag outside comments: its name, its attributes, and the text that follows it.
fn elements(xml: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    let pieces = xml.split("<!--").enumerate();
    let uncommented = pieces.filter_map(|(index, it)| {
        if index == 0 {
            Some(it)
        } else {
            Some(it.split_once("-->")?.1)
        }
    });
    uncommented
        .flat_map(|it| it.split('<'))
        .filter_map(|element| {
            let (tag, content) = element.rsplit_once('>')?;
            let (name, attributes) = tag.split_once(char::is_whitespace).unwrap_or((tag, ""));
            Some((name, attributes, content))
        })
}

fn attribute<'x>(mut attributes: &'x str, key: &str) -> Option<&'x str> {
    loop {
        let (name, rest) = attributes.split_once('=')?;
        let rest = rest.trim_start();
        let quote = rest.chars().next().filter(|it| matches!(it, '"' | '\''))?;
        let (value, rest) = rest[1..].split_once(quote)?;
        if name.trim() == key {
            return Some(value);
        }
        attributes = rest;
    }
}
