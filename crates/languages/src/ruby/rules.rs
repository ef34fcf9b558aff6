//! Where `require` leads, and which of several definitions of one name a file sees.

use callweave_facts::{FileFacts, FileId, file_name, folder_of, folders_from, join_path};
use callweave_resolve::{Dialect, Linearisation, Module, Project, Remembered, Rules};

use super::model::{CLASS, LIBRARY};
use super::{CONSTRUCTOR, ROOT, is_test_path};
use crate::paths::{in_folder, steps_apart};
use crate::role::is_within_reach;

static DIALECT: Dialect = Dialect {
    linearisation: Linearisation::C3,
    dynamic: true,
    text: "String",
    integer: "Integer",
    tuple: Some("Array"),
    function: Some("Proc"),
    root: Some(ROOT),
    iteration: &["first"],
    index: "[]",
    constructor: Some(CONSTRUCTOR),
    fallback: Some("method_missing"),
    nested_namespaces: true,
    extensions_add_bases: true,
    instantiation: Some("new"),
    class: Some(CLASS),
    ..Dialect::PLAIN
};

/// The folders that gems, Rake and RSpec put on the load path.
const LOAD_PATH: [&str; 3] = ["lib", "test", "spec"];

#[derive(Default)]
pub(super) struct RubyRules {
    /// By folder.
    packages: Remembered<String, usize>,
}

impl RubyRules {
    /// The folder of the gem or the application around a file.
    fn package<'p>(&self, project: &Project<'_>, path: &'p str) -> &'p str {
        let folder = folder_of(path);
        let length = self.packages.get(project, folder.to_owned(), || {
            let is_package = |folder: &&str| {
                let gemspec = format!("{}.gemspec", file_name(folder));
                ["Gemfile", &gemspec]
                    .iter()
                    .any(|it| project.file(&in_folder(folder, it)).is_some())
            };
            folders_from(folder).find(is_package).map_or(0, str::len)
        });
        &path[..length]
    }
}

fn outside(specifier: &str) -> Module {
    let (package, path) = specifier.split_once('/').unwrap_or((specifier, ""));
    Module::External {
        package: package.to_owned(),
        path: path.replace('/', "."),
    }
}

impl Rules for RubyRules {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn prelude(&self) -> &'static FileFacts {
        LIBRARY.prelude()
    }

    fn library_module(&self, specifier: &str) -> Module {
        outside(specifier)
    }

    fn module(&self, project: &Project<'_>, from: FileId, specifier: &str) -> Module {
        let name = if specifier.ends_with(".rb") || specifier.ends_with(".rake") {
            specifier.to_owned()
        } else {
            format!("{specifier}.rb")
        };
        let folder = folder_of(project.path(from));
        let file = |folder: &str| project.file(&join_path(folder, &name)?).map(Module::File);
        if specifier.starts_with("./") {
            return file(folder).unwrap_or(Module::Missing);
        }
        let mut on_path =
            folders_from(folder).flat_map(|folder| LOAD_PATH.map(|it| in_folder(folder, it)));
        if let Some(found) = on_path.find_map(|it| file(&it)) {
            return found;
        }
        let ending = format!("/lib/{name}");
        let mut others = project.files_named(file_name(&name));
        others.retain(|&it| project.path(it).ends_with(&ending) && !is_test_path(project.path(it)));
        let likely = others
            .first()
            .map(|&it| Module::File(it))
            .or_else(|| file(""));
        likely.map_or_else(|| outside(specifier), |it| Module::Likely(Box::new(it)))
    }

    fn builds_with(&self, project: &Project<'_>, from: FileId, other: FileId) -> bool {
        is_test_path(project.path(from)) || !is_test_path(project.path(other))
    }

    fn distance(&self, project: &Project<'_>, from: FileId, other: FileId) -> u32 {
        let (from, other) = (project.path(from), project.path(other));
        if is_within_reach("", other)
            && !is_test_path(other)
            && self.package(project, from) == self.package(project, other)
        {
            0
        } else {
            1 + steps_apart(from, other)
        }
    }

    fn may_reach(&self, project: &Project<'_>, from: FileId, other: &str, _: &str) -> bool {
        let from = project.path(from);
        (is_test_path(from) && is_test_path(other)) || is_within_reach(from, other)
    }
}
