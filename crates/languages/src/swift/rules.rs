//! Which module a file is in, and what it sees of the others.

use std::rc::Rc;

use callweave_facts::{
    Definition, FileFacts, FileId, Language, ScopeId, Visibility, folder_of, folders_from,
};
use callweave_resolve::{Dialect, Linearisation, Module, Overloading, Project, Remembered, Rules};

use super::package::{self, MANIFEST, Target};
use super::{CONSTRUCTOR, EXPORTED, SUBSCRIPT, TESTABLE, imports_with, is_test_path};
use crate::library::Library;
use crate::paths::{in_folder, steps_apart};

static LIBRARY: Library = Library::new(Language::Swift, include_str!("library.stub"));

static DIALECT: Dialect = Dialect {
    linearisation: Linearisation::C3,
    text: "String",
    integer: "Int",
    root: Some("Any"),
    iteration: &["makeIterator", "next"],
    index: SUBSCRIPT,
    constructor: Some(CONSTRUCTOR),
    call: Some("callAsFunction"),
    overloading: Overloading::Inherited,
    closed: true,
    nested_namespaces: true,
    extensions_add_bases: true,
    extensions_share_parameters: true,
    labels: true,
    checks_access: true,
    ..Dialect::PLAIN
};

/// The module of a file.
struct Home {
    name: String,
    folder: String,
    /// Whether a manifest says so. Otherwise its folder merely suggests it, as in an Xcode project.
    is_declared: bool,
    /// The modules that it depends on, directly or not.
    dependencies: Vec<String>,
}

#[derive(Default)]
pub(super) struct SwiftRules {
    /// By a manifest's folder.
    packages: Remembered<String, Option<Rc<[Target]>>>,
    /// By a file's folder.
    homes: Remembered<String, Rc<Home>>,
    /// The modules that a file imports, with those that they export.
    imports: Remembered<FileId, Rc<[String]>>,
}

/// Adds to `names` all that `next` leads to from them.
fn close_over(names: &mut Vec<String>, next: impl Fn(&str) -> Vec<String>) {
    let mut at = 0;
    while let Some(name) = names.get(at) {
        for found in next(name) {
            if !names.contains(&found) {
                names.push(found);
            }
        }
        at += 1;
    }
}

impl SwiftRules {
    fn package(&self, project: &Project<'_>, folder: &str) -> Option<Rc<[Target]>> {
        self.packages.get(project, folder.to_owned(), || {
            Some(package::targets(folder, &project.text(&in_folder(folder, MANIFEST))?).into())
        })
    }

    fn home(&self, project: &Project<'_>, file: FileId) -> Rc<Home> {
        let path = project.path(file);
        self.homes.get(project, folder_of(path).to_owned(), || {
            let targets = folders_from(folder_of(path))
                .find_map(|it| self.package(project, it))
                .unwrap_or_default();
            let Some((target, folder)) = package::target_of(&targets, path) else {
                let (name, folder) = package::customary_module(path);
                return Rc::new(Home {
                    name,
                    folder: folder.to_owned(),
                    is_declared: false,
                    dependencies: Vec::new(),
                });
            };
            let mut dependencies = target.dependencies.clone();
            close_over(&mut dependencies, |name| {
                targets
                    .iter()
                    .filter(|it| it.name == name)
                    .flat_map(|it| it.dependencies.clone())
                    .collect()
            });
            Rc::new(Home {
                name: target.name.clone(),
                folder: folder.to_owned(),
                is_declared: true,
                dependencies,
            })
        })
    }

    fn imports(&self, project: &Project<'_>, file: FileId, module: &str) -> bool {
        let all = self.imports.get(project, file, || {
            let exports = project.offers(imports_with(EXPORTED));
            let exports: Vec<_> = exports
                .iter()
                .map(|it| (self.home(project, it.0), it.1))
                .collect();
            let mut names: Vec<String> = project.specifiers(file).map(str::to_owned).collect();
            names.push(self.home(project, file).name.clone());
            close_over(&mut names, |name| {
                let exported = exports.iter().filter(|it| it.0.name == name);
                exported
                    .flat_map(|it| it.1.split(' '))
                    .map(str::to_owned)
                    .collect()
            });
            names.into()
        });
        all.iter().any(|it| it == module)
    }

    /// The folder of the module that `from` knows by a name. The nearest package that has one wins.
    fn folder_of_module(&self, project: &Project<'_>, from: FileId, name: &str) -> Option<Module> {
        let path = project.path(from);
        let mut manifests: Vec<&str> = project
            .files_named(MANIFEST)
            .into_iter()
            .map(|it| project.path(it))
            .collect();
        manifests.sort_by_key(|it| steps_apart(path, it));
        let declared = manifests.iter().find_map(|manifest| {
            let targets = self.package(project, folder_of(manifest))?;
            let mut folders = targets
                .iter()
                .filter(|it| it.name == name)
                .flat_map(|it| &it.folders);
            folders.find(|it| project.is_folder(it)).cloned()
        });
        declared.map(Module::Folder).or_else(|| {
            let places = folders_from(folder_of(path))
                .flat_map(|it| [in_folder(it, "Sources"), it.to_owned()]);
            let own = in_folder(&self.home(project, from).folder, name);
            let folder = places
                .map(|it| in_folder(&it, name))
                .find(|it| !it.starts_with(&own) && project.is_folder(it))?;
            Some(Module::Likely(Box::new(Module::Folder(folder))))
        })
    }
}

impl Rules for SwiftRules {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn prelude(&self) -> &'static FileFacts {
        LIBRARY.prelude()
    }

    fn library_module(&self, specifier: &str) -> Module {
        Module::External {
            package: specifier.to_owned(),
            path: String::new(),
        }
    }

    fn module(&self, project: &Project<'_>, from: FileId, specifier: &str) -> Module {
        self.folder_of_module(project, from, specifier)
            .unwrap_or_else(|| self.library_module(specifier))
    }

    /// A module's name qualifies a name. The namespace is that of all modules, so the one found may be another's.
    fn unbound(&self, project: &Project<'_>, from: FileId, name: &str) -> Option<Module> {
        if name == "Swift" {
            return Some(Module::Library(LIBRARY.prelude()));
        }
        let is_own = self.imports(project, from, name)
            && self.folder_of_module(project, from, name).is_some();
        is_own.then(|| Module::Likely(Box::new(Module::Namespace(String::new()))))
    }

    fn may_name(
        &self,
        project: &Project<'_>,
        from: FileId,
        home: FileId,
        definition: &Definition,
    ) -> bool {
        if definition.visibility == Visibility::Private {
            return false;
        }
        let [own, its] = [from, home].map(|it| self.home(project, it));
        if own.folder == its.folder {
            return true;
        } else if !own.is_declared && !its.is_declared {
            return is_test_path(project.path(from)) || !is_test_path(project.path(home));
        }
        let is_imported = own.name != its.name && self.imports(project, from, &its.name);
        if definition.visibility == Visibility::Internal && definition.kind.is_symbol() {
            let testable = project.offer_of(from, imports_with(TESTABLE));
            return testable.is_some_and(|it| it.split(' ').any(|it| it == its.name));
        }
        // A type brings its members along, and an extension's are seen by all that depend on its module.
        is_imported
            || definition.parent.is_some()
            || (definition.scope != ScopeId::ROOT && own.dependencies.contains(&its.name))
    }

    fn distance(&self, project: &Project<'_>, from: FileId, other: FileId) -> u32 {
        let [own, its] = [from, other].map(|it| self.home(project, it));
        if own.folder == its.folder {
            0
        } else if self.imports(project, from, &its.name) {
            1
        } else {
            2 + steps_apart(project.path(from), project.path(other))
        }
    }

    fn may_reach(&self, project: &Project<'_>, from: FileId, other: &str, _: &str) -> bool {
        let Some(file) = project.file(other) else {
            return false;
        };
        let [own, its] = [from, file].map(|it| self.home(project, it));
        own.folder == its.folder
            || own.dependencies.contains(&its.name)
            || self.imports(project, from, &its.name)
            || (!own.is_declared && !its.is_declared && !is_test_path(other))
    }
}
