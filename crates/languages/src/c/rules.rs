//! Where an `#include` leads, and which of several definitions a file sees.

use std::rc::Rc;

use callweave_facts::{FileFacts, FileId, Language, file_name, folder_of, join_path};
use callweave_resolve::{Dialect, Module, Overloading, Project, Remembered, Rules};

use super::conditions::is_for_other_platform;
use super::database::Database;
use super::{CONSTRUCTOR, is_test_path, stem};
use crate::library::Library;
use crate::paths::steps_apart;
use crate::role::is_within_reach;

static LIBRARY: Library = Library::new(Language::Cpp, include_str!("library.stub"));

static DIALECT: Dialect = Dialect {
    text: "__text",
    integer: "__int",
    iteration: &["begin", "operator*"],
    index: "operator[]",
    constructor: Some(CONSTRUCTOR),
    call: Some("operator()"),
    overloading: Overloading::Hiding,
    converts: true,
    follows_arguments: true,
    closed: true,
    nested_namespaces: true,
    ..Dialect::PLAIN
};

/// How many headers, nearest first, have their own includes followed. A kernel's file reaches a thousand, and would
/// depend on them all.
const MOST_FOLLOWED: usize = 40;

/// The least distances of what a file is not known to include.
const PUBLIC_HEADER: u32 = 1;
const ELSEWHERE: u32 = 1_000;
const APART: u32 = 10_000;

#[derive(Default)]
pub(super) struct CRules {
    database: Remembered<(), Rc<Database>>,
    /// By a folder and a specifier: the header, and whether that is proven.
    headers: Remembered<(String, String), Option<(FileId, bool)>>,
    direct: Remembered<FileId, Rc<[FileId]>>,
    included: Remembered<FileId, Rc<[FileId]>>,
}

/// Whether a header stands below an `include` folder that is beside a file, or beside a folder above it.
fn is_public_to(header: &str, from: &str) -> bool {
    let owner = if header.starts_with("include/") {
        Some("")
    } else {
        header.split_once("/include/").map(|it| it.0)
    };
    owner.is_some_and(|it| {
        it.is_empty() || from.strip_prefix(it).is_some_and(|it| it.starts_with('/'))
    })
}

impl CRules {
    fn database(&self, project: &Project<'_>) -> Rc<Database> {
        self.database.get(project, (), || {
            let nearest = project
                .files_named(crate::COMPILATION_DATABASE)
                .into_iter()
                .map(|it| project.path(it))
                .min_by_key(|it| it.len());
            let text = nearest.and_then(|it| project.text(it));
            Rc::new(
                text.map(|it| Database::read(&it, |path| project.file(path).is_some()))
                    .unwrap_or_default(),
            )
        })
    }

    fn header(
        &self,
        project: &Project<'_>,
        from: FileId,
        specifier: &str,
    ) -> Option<(FileId, bool)> {
        let from = project.path(from);
        self.headers.get(
            project,
            (folder_of(from).to_owned(), specifier.to_owned()),
            || {
                let (is_quoted, wanted) = (
                    specifier.starts_with('"'),
                    specifier.get(1..)?.replace('\\', "/"),
                );
                let mut named = project.files_named(file_name(&wanted));
                let under = |folder: &str| {
                    let path = join_path(folder, &wanted)?;
                    named.iter().find(|&&it| project.path(it) == path).copied()
                };
                let beside = under(folder_of(from)).filter(|_| is_quoted);
                if let Some(file) = beside.or_else(|| {
                    self.database(project)
                        .search_path(folder_of(from))
                        .iter()
                        .find_map(|it| under(it))
                }) {
                    return Some((file, true));
                }
                // `<time.h>` is the system's, unless a folder of public headers has it.
                let is_searched = |folder: &str| {
                    is_quoted
                        || wanted.contains('/')
                        || matches!(file_name(folder.trim_end_matches('/')), "include" | "inc")
                };
                let tail = wanted.trim_start_matches("../").trim_start_matches("./");
                named.retain(|&it| {
                    project
                        .path(it)
                        .strip_suffix(tail)
                        .is_some_and(|it| (it.is_empty() || it.ends_with('/')) && is_searched(it))
                });
                let rank = |&file: &FileId| {
                    let (path, from) = (project.path(file), format!("{}/", folder_of(from)));
                    (
                        is_for_other_platform(path) && !is_for_other_platform(&from),
                        steps_apart(&from, path),
                    )
                };
                Some((named.iter().copied().min_by_key(rank)?, named.len() == 1))
            },
        )
    }

    fn direct(&self, project: &Project<'_>, from: FileId) -> Rc<[FileId]> {
        self.direct.get(project, from, || {
            project
                .specifiers(from)
                .filter_map(|it| Some(self.header(project, from, it)?.0))
                .collect()
        })
    }

    fn included(&self, project: &Project<'_>, from: FileId) -> Rc<[FileId]> {
        self.included.get(project, from, || {
            let mut all = vec![from];
            for next in 0..=MOST_FOLLOWED {
                let Some(&file) = all.get(next) else { break };
                for &header in self.direct(project, file).iter() {
                    all.extend((!all.contains(&header)).then_some(header));
                }
            }
            all.into()
        })
    }
}

impl Rules for CRules {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn prelude(&self) -> &'static FileFacts {
        LIBRARY.prelude()
    }

    fn library_module(&self, specifier: &str) -> Module {
        LIBRARY
            .module(specifier)
            .map_or(Module::Missing, Module::Library)
    }

    fn common_libraries(&self) -> Vec<&'static FileFacts> {
        LIBRARY.all()
    }

    fn module(&self, project: &Project<'_>, from: FileId, specifier: &str) -> Module {
        match self.header(project, from, specifier) {
            Some((file, true)) => Module::File(file),
            Some((file, false)) => Module::Likely(Box::new(Module::File(file))),
            None if specifier.is_empty() => Module::Namespace(String::new()),
            None => Module::External {
                package: specifier[1..].to_owned(),
                path: String::new(),
            },
        }
    }

    fn sees_unlisted(&self, _: &Project<'_>, _: FileId, _: FileId) -> bool {
        true
    }

    fn distance(&self, project: &Project<'_>, from: FileId, other: FileId) -> u32 {
        let (own, path) = (project.path(from), project.path(other));
        if self.direct(project, from).contains(&other)
            || self.included(project, from).contains(&other)
        {
            return 0;
        }
        let least = match () {
            () if !is_within_reach(own, path) || is_test_path(path) => APART,
            () if is_public_to(path, own) || (stem(own) == stem(path) && super::is_header(own)) => {
                PUBLIC_HEADER
            }
            () => ELSEWHERE,
        };
        least + steps_apart(own, path)
    }

    fn may_reach(&self, project: &Project<'_>, from: FileId, other: &str, _: &str) -> bool {
        let from = project.path(from);
        !from.ends_with(".c") && is_within_reach(from, other)
    }
}
