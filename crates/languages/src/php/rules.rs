//! Where a namespace or an included path leads, and which of several definitions of one name is loaded.

use std::rc::Rc;

use callweave_facts::{FileFacts, FileId, Language, folder_of, folders_from, join_path};
use callweave_resolve::{Dialect, Module, Project, Remembered, Rules};

use super::composer::{Autoload, MANIFEST, namespace_key};
use super::{ARRAY, CONSTRUCTOR, is_among_tests};
use crate::library::Library;
use crate::paths::{in_folder, steps_apart};
use crate::role::is_within_reach;

/// Starts the specifier of a path from the including file's folder. Any other specifier is a namespace.
pub(super) const BESIDE: &str = "beside:";
/// Starts the specifier of a path that depends on the working folder, the include path or a constant.
pub(super) const SEARCHED: &str = "searched:";

/// Added to the distance of a file that no manifest loads. No two paths are this many steps apart.
const NOT_LOADED: u32 = 1 << 16;

static LIBRARY: Library = Library::new(Language::Php, include_str!("library.stub"));

static DIALECT: Dialect = Dialect {
    // A function may be passed more than it names.
    checks_arity: false,
    dynamic: true,
    tuple: Some(ARRAY),
    iteration: &["getIterator", "current"],
    index: "offsetGet",
    constructor: Some(CONSTRUCTOR),
    call: Some("__invoke"),
    fallback: Some("__call"),
    nested_namespaces: true,
    ..Dialect::PLAIN
};

#[derive(Default)]
pub(super) struct PhpRules {
    /// By folder.
    manifests: Remembered<String, Option<Rc<Autoload>>>,
}

impl PhpRules {
    /// Whether a manifest in a folder around `from` loads `other`.
    fn autoloads(&self, project: &Project<'_>, from: &str, other: FileId) -> bool {
        let path = project.path(other);
        let namespace = project.offer_of(other, namespace_key(path));
        folders_from(folder_of(from)).any(|folder| {
            let manifest = self.manifests.get(project, folder.to_owned(), || {
                let text = project.text(&in_folder(folder, MANIFEST))?;
                Some(Rc::new(Autoload::read(folder, &text)))
            });
            manifest.is_some_and(|it| it.loads(path, namespace))
        })
    }
}

/// The file that a specifier names, and whether it surely does.
fn included(project: &Project<'_>, from: FileId, specifier: &str) -> Option<(FileId, bool)> {
    let folder = folder_of(project.path(from));
    let find = |folder, path| project.file(&join_path(folder, path)?);
    match specifier.strip_prefix(BESIDE) {
        Some(path) => Some((find(folder, path)?, true)),
        None => {
            let path = specifier.strip_prefix(SEARCHED)?;
            Some((folders_from(folder).find_map(|it| find(it, path))?, false))
        }
    }
}

fn external(package: &str, path: &str) -> Module {
    Module::External {
        package: package.to_owned(),
        path: path.to_owned(),
    }
}

impl Rules for PhpRules {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn prelude(&self) -> &'static FileFacts {
        LIBRARY.prelude()
    }

    fn library_module(&self, specifier: &str) -> Module {
        match specifier {
            "" => Module::Library(LIBRARY.prelude()),
            _ => {
                (LIBRARY.module(specifier)).map_or_else(|| external(specifier, ""), Module::Library)
            }
        }
    }

    fn module(&self, project: &Project<'_>, from: FileId, specifier: &str) -> Module {
        match included(project, from, specifier) {
            Some((file, true)) => Module::File(file),
            Some((file, false)) => Module::Likely(Box::new(Module::File(file))),
            None if specifier.contains("vendor/") => external("composer", ""),
            None if specifier.contains(':') => Module::Missing,
            None => Module::Namespace(specifier.to_owned()),
        }
    }

    /// A function or a constant that no file defines is an extension's or a package's, unless it is missing.
    fn unbound(&self, _: &Project<'_>, _: FileId, name: &str) -> Option<Module> {
        let prelude = LIBRARY.prelude();
        let is_modelled = !prelude.members_named(prelude.exports, name).is_empty();
        (!is_modelled && !name.starts_with('$'))
            .then(|| Module::Likely(Box::new(external("", name))))
    }

    fn distance(&self, project: &Project<'_>, from: FileId, other: FileId) -> u32 {
        let (path, other_path) = (project.path(from), project.path(other));
        let mut files = project
            .specifiers(from)
            .filter_map(|it| included(project, from, it));
        match files.find(|it| it.0 == other) {
            Some((_, true)) => 0,
            _ if self.autoloads(project, path, other) => 0,
            Some((_, false)) => 1,
            None if self.autoloads(project, other_path, other) => 2 + steps_apart(path, other_path),
            None => NOT_LOADED + steps_apart(path, other_path),
        }
    }

    fn may_reach(&self, project: &Project<'_>, from: FileId, other: &str, _: &str) -> bool {
        let from = project.path(from);
        is_among_tests(from) || is_within_reach(from, other)
    }
}
