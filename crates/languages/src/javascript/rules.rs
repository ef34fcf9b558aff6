//! Where JavaScript's imports lead.

use callweave_facts::{FileFacts, FileId, Language, folder_of, join_path};
use callweave_resolve::{Dialect, Linearisation, Module, Narrowing, Project, Rules};

use super::aliases::Aliases;
use super::components::registry;
use super::packages::{Installation, file_at};
use super::{CALL, INDEX, WHOLE_EXPORT};
use crate::library::Library;
use crate::role::is_within_reach;

static LIBRARY: Library = Library::new(Language::TypeScript, include_str!("library.stub"));

static DIALECT: Dialect = Dialect {
    linearisation: Linearisation::DepthFirst,
    narrowing: Narrowing::Unions,
    checks_arity: false,
    dynamic: true,
    text: "String",
    integer: "Number",
    tuple: Some("Array"),
    function: Some("Function"),
    root: Some("Object"),
    iteration: &["[Symbol.iterator]", "__next"],
    index: INDEX,
    constructor: Some("constructor"),
    call: Some(CALL),
    whole_export: Some(WHOLE_EXPORT),
    ..Dialect::PLAIN
};

#[derive(Default)]
pub(super) struct JavaScriptRules {
    installation: Installation,
    aliases: Aliases,
}

/// A bare specifier's package, and the path within it.
pub(super) fn split_package(specifier: &str) -> (&str, &str) {
    let end = specifier
        .match_indices('/')
        .nth(specifier.starts_with('@').into());
    end.map_or((specifier, ""), |(at, _)| {
        (&specifier[..at], &specifier[at + 1..])
    })
}

impl Rules for JavaScriptRules {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn prelude(&self) -> &'static FileFacts {
        LIBRARY.prelude()
    }

    fn library_module(&self, specifier: &str) -> Module {
        let specifier = specifier.trim_start_matches("node:");
        let (package, path) = split_package(specifier);
        LIBRARY.module_or_external(specifier, package, &path.replace('/', "."))
    }

    fn common_libraries(&self) -> Vec<&'static FileFacts> {
        LIBRARY.all()
    }

    /// The empty specifier is the file itself.
    fn module(&self, project: &Project<'_>, from: FileId, specifier: &str) -> Module {
        if specifier.is_empty() {
            return Module::File(from);
        }
        if let Some(module) = registry::module(project, from, specifier) {
            return module;
        }
        let folder = folder_of(project.path(from));
        let is_relative = specifier.starts_with('.');
        let path = join_path(folder, specifier).filter(|_| is_relative);
        let nearby = path.and_then(|path| file_at(project, &path));
        let found = nearby.or_else(|| {
            self.installation.resolve(
                project,
                folder,
                Some(specifier).filter(|it| !it.starts_with("node:"))?,
            )
        });
        if found.is_none()
            && !is_relative
            && let Some(module) = self.aliases.resolve(project, folder, specifier)
        {
            return module;
        }
        match found {
            Some(file) => Module::File(file),
            None if is_relative
                || specifier.starts_with(['#', '~', '/'])
                || specifier.starts_with("@/")
                || split_package(specifier).0 == "$lib" =>
            {
                Module::Missing
            }
            None => self.library_module(specifier),
        }
    }

    fn may_reach(&self, project: &Project<'_>, from: FileId, other: &str, name: &str) -> bool {
        let from = project.path(from);
        from == other || (!name.starts_with('#') && is_within_reach(from, other))
    }
}
