//! What Cargo's manifests say: which crates a file may name, and where their source is.

use std::rc::Rc;

use callweave_facts::{file_name, folder_of, folders_from, join_path};
use callweave_resolve::{Project, Remembered};
use toml::{Table, Value};

use crate::paths::in_folder;

const DEPENDENCY_TABLES: [&str; 5] = [
    "dependencies",
    "dev-dependencies",
    "build-dependencies",
    "dev_dependencies",
    "build_dependencies",
];
const TARGET_TABLES: [&str; 4] = ["bin", "test", "example", "bench"];
/// Each file directly in one of these is a crate.
const TARGET_FOLDERS: [&str; 4] = ["src/bin", "tests", "examples", "benches"];

/// A crate that a package's code may name.
pub(super) struct Dependency {
    /// As code spells it.
    pub name: String,
    /// As it is published.
    pub package: String,
    /// The folder of its manifest, if that is in the repository.
    pub folder: Option<String>,
}

#[derive(Default)]
pub(super) struct Packages {
    manifests: Remembered<String, Option<Rc<Table>>>,
    homes: Remembered<String, Option<String>>,
    dependencies: Remembered<String, Rc<[Dependency]>>,
    closures: Remembered<String, Rc<[String]>>,
}

fn text_at<'a>(table: &'a Table, section: &str, key: &str) -> Option<&'a str> {
    table.get(section)?.get(key)?.as_str()
}

impl Packages {
    fn manifest(&self, project: &Project<'_>, folder: &str) -> Option<Rc<Table>> {
        self.manifests.get(project, folder.to_owned(), || {
            let text = project.text(&in_folder(folder, "Cargo.toml"))?;
            text.parse().ok().map(Rc::new)
        })
    }

    /// The nearest folder, from this one up, whose manifest has a section.
    fn nearest(
        &self,
        project: &Project<'_>,
        folder: &str,
        section: &str,
    ) -> Option<(String, Rc<Table>)> {
        folders_from(folder).find_map(|folder| {
            let manifest = self
                .manifest(project, folder)
                .filter(|it| it.contains_key(section))?;
            Some((folder.to_owned(), manifest))
        })
    }

    /// The folder of the package that a file belongs to.
    pub fn home(&self, project: &Project<'_>, path: &str) -> Option<String> {
        let folder = folder_of(path);
        self.homes.get(project, folder.to_owned(), || {
            Some(self.nearest(project, folder, "package")?.0)
        })
    }

    /// The root file of a package's library.
    pub fn library(&self, project: &Project<'_>, home: &str) -> Option<String> {
        let manifest = self.manifest(project, home)?;
        join_path(
            home,
            text_at(&manifest, "lib", "path").unwrap_or("src/lib.rs"),
        )
    }

    fn library_name(&self, project: &Project<'_>, home: &str) -> Option<String> {
        let manifest = self.manifest(project, home)?;
        let name = text_at(&manifest, "lib", "name").or(text_at(&manifest, "package", "name"))?;
        Some(name.replace('-', "_"))
    }

    pub fn is_crate_root(&self, project: &Project<'_>, path: &str) -> bool {
        let Some(home) = self.home(project, path) else {
            return false;
        };
        let manifest = self.manifest(project, &home).unwrap_or_default();
        let targets = TARGET_TABLES
            .iter()
            .filter_map(|it| manifest.get(*it)?.as_array());
        let listed = targets.flatten().filter_map(|it| it.get("path")?.as_str());
        let is_in_target_folder = TARGET_FOLDERS
            .iter()
            .any(|it| in_folder(&home, it) == folder_of(path));
        (is_in_target_folder && file_name(path) != "mod.rs")
            || self.library(project, &home).is_some_and(|it| it == path)
            || listed
                .chain(["build.rs"])
                .any(|it| join_path(&home, it).is_some_and(|it| it == path))
    }

    /// The package's own library comes last.
    pub fn dependencies(&self, project: &Project<'_>, home: &str) -> Rc<[Dependency]> {
        self.dependencies.get(project, home.to_owned(), || {
            let manifest = self.manifest(project, home).unwrap_or_default();
            let platforms = manifest.get("target").and_then(Value::as_table);
            let platforms = platforms
                .into_iter()
                .flat_map(Table::values)
                .filter_map(Value::as_table);
            let tables = std::iter::once(&*manifest)
                .chain(platforms)
                .flat_map(|holder| {
                    DEPENDENCY_TABLES
                        .iter()
                        .filter_map(|it| holder.get(*it)?.as_table())
                });
            let own = self.library_name(project, home).map(|name| Dependency {
                package: name.clone(),
                name,
                folder: Some(home.to_owned()),
            });
            tables
                .flatten()
                .map(|(key, entry)| self.dependency(project, home, key, entry))
                .chain(own)
                .collect()
        })
    }

    fn dependency(
        &self,
        project: &Project<'_>,
        home: &str,
        key: &str,
        entry: &Value,
    ) -> Dependency {
        let (root, workspace) = self.nearest(project, home, "workspace").unwrap_or_else(|| {
            (
                home.to_owned(),
                self.manifest(project, home).unwrap_or_default(),
            )
        });
        let inherited = entry
            .get("workspace")
            .and_then(|_| workspace.get("workspace")?.get("dependencies")?.get(key));
        let (base, entry) = inherited.map_or((home, entry), |it| (root.as_str(), it));
        let renamed = entry.get("package").and_then(Value::as_str);
        let package = renamed.unwrap_or(key);
        let local = |base: &str, entry: &Value| join_path(base, entry.get("path")?.as_str()?);
        let folder = local(base, entry).or_else(|| {
            let mut sources = workspace.get("patch")?.as_table()?.values();
            sources.find_map(|it| local(&root, it.get(package)?))
        });
        let own_name = folder
            .as_ref()
            .filter(|_| renamed.is_none())
            .and_then(|it| self.library_name(project, it));
        Dependency {
            name: own_name.unwrap_or_else(|| key.replace('-', "_")),
            package: package.to_owned(),
            folder,
        }
    }

    /// Whether code at `from` can hold what is defined at `other`.
    pub fn depends_on(&self, project: &Project<'_>, from: &str, other: &str) -> bool {
        let (Some(home), Some(wanted)) = (self.home(project, from), self.home(project, other))
        else {
            return true;
        };
        let closure = self.closures.get(project, home.clone(), || {
            let (mut all, mut next) = (vec![home], 0);
            while let Some(folder) = all.get(next) {
                for folder in self
                    .dependencies(project, folder)
                    .iter()
                    .filter_map(|it| it.folder.as_ref())
                {
                    if !all.contains(folder) {
                        all.push(folder.clone());
                    }
                }
                next += 1;
            }
            all.into()
        });
        closure.contains(&wanted)
    }
}
