//! Where an import leads, and which of several classes of one name a module sees.

use callweave_facts::{FileFacts, FileId, Language};
use callweave_resolve::{Dialect, Linearisation, Module, Overloading, Project, Remembered, Rules};

use super::modules::{self, GRADLE, MAVEN, source_set};
use super::{CALL, CONSTRUCTOR, is_test_path, kotlin};
use crate::library::Library;
use crate::paths::{in_folder, steps_apart};
use crate::role::is_within_reach;

static LIBRARY: Library = Library::new(Language::Java, include_str!("java/library.stub"));

static DIALECT: Dialect = Dialect {
    linearisation: Linearisation::C3,
    text: "String",
    integer: "Integer",
    root: Some("Object"),
    iteration: &["iterator", "next"],
    index: "get",
    constructor: Some(CONSTRUCTOR),
    call: Some(CALL),
    invocation: Some(kotlin::INVOKE),
    companion: Some(kotlin::COMPANION),
    overloading: Overloading::Inherited,
    closed: true,
    nested_namespaces: true,
    ..Dialect::PLAIN
};

#[derive(Default)]
pub(super) struct JvmRules {
    /// By the folders of two modules.
    dependencies: Remembered<(String, String), bool>,
}

impl JvmRules {
    fn depends_on(&self, project: &Project<'_>, module: &str, other: &str) -> bool {
        self.dependencies
            .get(project, (module.to_owned(), other.to_owned()), || {
                let text = |folder, name| project.text(&in_folder(folder, name));
                let by_maven =
                    text(module, MAVEN)
                        .zip(text(other, MAVEN))
                        .is_some_and(|(own, other)| {
                            modules::artifact(&other).is_some_and(|it| modules::pom_names(&own, it))
                        });
                by_maven
                    || GRADLE
                        .iter()
                        .filter_map(|it| text(module, it))
                        .any(|it| modules::script_names(&it, other))
            })
    }
}

impl Rules for JvmRules {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn prelude(&self) -> &'static FileFacts {
        LIBRARY.prelude()
    }

    fn library_module(&self, specifier: &str) -> Module {
        let model = LIBRARY
            .module(specifier)
            .or_else(|| kotlin::model(specifier));
        model.map_or_else(
            || Module::External {
                package: specifier.to_owned(),
                path: String::new(),
            },
            Module::Library,
        )
    }

    fn common_libraries(&self) -> Vec<&'static FileFacts> {
        [LIBRARY.all(), kotlin::LIBRARY.all()].concat()
    }

    fn module(&self, _: &Project<'_>, _: FileId, specifier: &str) -> Module {
        Module::Namespace(specifier.to_owned())
    }

    fn builds_with(&self, project: &Project<'_>, from: FileId, other: FileId) -> bool {
        let (from, other) = (project.path(from), project.path(other));
        is_test_path(from) || !is_test_path(other) || source_set(other).is_none()
    }

    fn distance(&self, project: &Project<'_>, from: FileId, other: FileId) -> u32 {
        let (from, other) = (project.path(from), project.path(other));
        match source_set(from).zip(source_set(other)) {
            Some(((own, _), (its, _)))
                if own == its || (!is_test_path(other) && self.depends_on(project, own, its)) =>
            {
                0
            }
            _ => 1 + steps_apart(from, other),
        }
    }

    fn may_reach(&self, project: &Project<'_>, from: FileId, other: &str, _: &str) -> bool {
        let from = project.path(from);
        (is_test_path(from) && is_test_path(other)) || is_within_reach(from, other)
    }
}
