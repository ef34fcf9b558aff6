//! Where a `using` leads, and which of several types of one name a project sees.
//!
//! A specifier is a namespace's name and then, after a space, the namespace in which it was written.

use std::rc::Rc;

use callweave_facts::{
    Family, FileFacts, FileId, Key, Language, file_name, folder_of, folders_from,
};
use callweave_resolve::{Dialect, Linearisation, Module, Overloading, Project, Remembered, Rules};

use super::projects::{ENDING, Manifest};
use super::{ARRAY, CALL, CONSTRUCTOR, CONVERSION, EXTENSIONS, dotted, is_test_path};
use crate::library::Library;
use crate::paths::steps_apart;
use crate::role::is_within_reach;

/// The namespaces that a file's project opens.
pub(super) const PROJECT_USINGS: &str = "<project>";
/// The files of its project that have a `global using`, which they export.
pub(super) const GLOBAL_USINGS: &str = "<global>";
/// Starts a specifier that leads out of the repository, rather than nowhere, if the namespace is another package's.
pub(super) const IMPORT: &str = "<import>";

/// The namespaces whose types the prelude holds.
const MODELLED: &str = "System System.Collections System.Collections.Generic System.Collections.Concurrent \
    System.Collections.Immutable System.Collections.ObjectModel System.Linq System.Linq.Expressions System.Text \
    System.Threading System.Threading.Tasks";

static LIBRARY: Library = Library::new(Language::CSharp, include_str!("library.stub"));

static DIALECT: Dialect = Dialect {
    linearisation: Linearisation::C3,
    text: "String",
    integer: "Int32",
    root: Some("Object"),
    constructor: Some(CONSTRUCTOR),
    call: Some(CALL),
    overloading: Overloading::Inherited,
    closed: true,
    nested_namespaces: true,
    uniform_calls: Some(EXTENSIONS),
    reified: true,
    separate_builds: true,
    shallow_globs: true,
    array: Some(ARRAY),
    conversion: Some(CONVERSION),
    // No value has this method, so what is no tuple has no parts.
    iteration: &["<none>"],
    ..Dialect::PLAIN
};

pub(super) fn global_usings() -> Key {
    Key::custom(Family::CSharp, GLOBAL_USINGS)
}

/// Each is keyed by a folder.
#[derive(Default)]
pub(super) struct CSharpRules {
    homes: Remembered<String, Option<String>>,
    manifests: Remembered<String, Rc<Manifest>>,
    /// A project's folder, with those of all that it refers to at any remove.
    closures: Remembered<String, Rc<[String]>>,
    globals: Remembered<Option<String>, Module>,
}

fn has_namespace(project: &Project<'_>, name: &str) -> bool {
    let key = Key::namespace(Family::CSharp, name);
    project.note(key);
    project.unrecorded().is_published(key)
}

/// A name's first part is looked for from the namespace around it outwards.
fn used_namespace(project: &Project<'_>, name: &str, around: &str) -> Option<Module> {
    let first = name.split('.').next().unwrap_or(name);
    let mut outer = std::iter::successors(Some(around), |it| Some(it.rsplit_once('.')?.0));
    let home = outer.find(|it| !it.is_empty() && has_namespace(project, &dotted(it, first)));
    let name = dotted(home.unwrap_or_default(), name);
    has_namespace(project, &name).then_some(Module::Namespace(name))
}

impl CSharpRules {
    /// The folder of the project that a file belongs to.
    fn home(&self, project: &Project<'_>, file: FileId) -> Option<String> {
        let folder = folder_of(project.path(file));
        self.homes.get(project, folder.to_owned(), || {
            let has_project = |it: &&str| {
                project
                    .files_in(it)
                    .iter()
                    .any(|&it| project.path(it).ends_with(ENDING))
            };
            folders_from(folder).find(has_project).map(str::to_owned)
        })
    }

    fn manifest(&self, project: &Project<'_>, home: &str) -> Rc<Manifest> {
        self.manifests.get(project, home.to_owned(), || {
            Rc::new(Manifest::read(project, home))
        })
    }

    fn closure(&self, project: &Project<'_>, home: &str) -> Rc<[String]> {
        self.closures.get(project, home.to_owned(), || {
            let (mut all, mut next) = (vec![home.to_owned()], 0);
            while let Some(manifest) = all.get(next).map(|it| self.manifest(project, it)) {
                for reference in &manifest.references {
                    if !all.contains(reference) {
                        all.push(reference.clone());
                    }
                }
                next += 1;
            }
            all.into()
        })
    }

    fn compiles(&self, project: &Project<'_>, home: &str, file: FileId) -> bool {
        let is_linked = |it: &String| folders_from(project.path(file)).any(|path| path == it);
        self.home(project, file).as_deref() == Some(home)
            || self.manifest(project, home).linked.iter().any(is_linked)
    }

    fn global_usings(&self, project: &Project<'_>, from: FileId) -> Module {
        let home = self.home(project, from);
        self.globals.get(project, home.clone(), || {
            let files = project.offers(global_usings()).into_iter().map(|it| it.0);
            let own = files.filter(|&it| match &home {
                Some(home) => self.compiles(project, home, it),
                None => self.home(project, it).is_none(),
            });
            Module::Several(own.map(Module::File).collect())
        })
    }

    fn project_usings(&self, project: &Project<'_>, from: FileId) -> Module {
        let manifest = self
            .home(project, from)
            .map(|it| self.manifest(project, &it))
            .unwrap_or_default();
        // A static class is no namespace, but stands in one.
        let is_own = |name: &&String| {
            has_namespace(project, name)
                || (!name.starts_with("System")
                    && has_namespace(project, name.rsplit_once('.').map_or("", |it| it.0)))
        };
        Module::Several(
            manifest
                .usings
                .iter()
                .filter(is_own)
                .cloned()
                .map(Module::Namespace)
                .collect(),
        )
    }
}

impl Rules for CSharpRules {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn prelude(&self) -> &'static FileFacts {
        LIBRARY.prelude()
    }

    fn library_module(&self, specifier: &str) -> Module {
        match MODELLED.split_whitespace().any(|it| it == specifier) {
            true => Module::Library(LIBRARY.prelude()),
            false => Module::Missing,
        }
    }

    fn module(&self, project: &Project<'_>, from: FileId, specifier: &str) -> Module {
        let import = specifier.strip_prefix(IMPORT);
        match (specifier, import.unwrap_or(specifier).split_once(' ')) {
            (PROJECT_USINGS, _) => self.project_usings(project, from),
            (GLOBAL_USINGS, _) => self.global_usings(project, from),
            (_, Some((name, around))) => {
                used_namespace(project, name, around).unwrap_or_else(|| match import {
                    Some(_) => Module::External {
                        package: name.to_owned(),
                        path: String::new(),
                    },
                    None => Module::Several(Vec::new()),
                })
            }
            _ => Module::Namespace(specifier.to_owned()),
        }
    }

    fn builds_with(&self, project: &Project<'_>, from: FileId, other: FileId) -> bool {
        let Some((home, its)) = self.home(project, from).zip(self.home(project, other)) else {
            return true;
        };
        home == its
            || self.closure(project, &home).iter().any(|it| {
                let manifest = self.manifest(project, it);
                let is_packaged = manifest
                    .packages
                    .iter()
                    .any(|it| it.eq_ignore_ascii_case(file_name(&its)));
                manifest.is_open || is_packaged || self.compiles(project, it, other)
            })
    }

    fn distance(&self, project: &Project<'_>, from: FileId, other: FileId) -> u32 {
        let is_seen = match self.home(project, from) {
            Some(home) => self
                .closure(project, &home)
                .iter()
                .any(|it| self.compiles(project, it, other)),
            None => self.home(project, other).is_none(),
        };
        match is_seen {
            true => 0,
            false => 1 + steps_apart(project.path(from), project.path(other)),
        }
    }

    fn may_reach(&self, project: &Project<'_>, from: FileId, other: &str, _: &str) -> bool {
        let path = project.path(from);
        ((is_test_path(path) && is_test_path(other)) || is_within_reach(path, other))
            && project
                .file(other)
                .is_some_and(|it| self.builds_with(project, from, it))
    }
}
