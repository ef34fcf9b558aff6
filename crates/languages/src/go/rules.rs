//! Where Go's imports lead: modules, their `replace` lines, workspaces and vendored copies.

use std::rc::Rc;

use callweave_facts::{
    Family, FileFacts, FileId, Key, Language, folder_of, folders_from, join_path,
};
use callweave_resolve::{Dialect, Linearisation, Module, Narrowing, Project, Remembered, Rules};

use super::is_test_path;
use crate::library::Library;
use crate::paths::in_folder;
use crate::role::is_within_reach;

static LIBRARY: Library = Library::new(Language::Go, include_str!("library.stub"));

static DIALECT: Dialect = Dialect {
    linearisation: Linearisation::BreadthFirst,
    narrowing: Narrowing::Never,
    checks_arity: true,
    text: "string",
    integer: "int",
    iteration: &["__value"],
    index: "__index",
    structural: true,
    ..Dialect::PLAIN
};

/// Its note is the name in the file's package clause.
pub(super) fn name_key() -> Key {
    Key::custom(Family::Go, "name")
}

/// Its note is the file's [platforms](super::constraints::Constraint::platforms).
pub(super) fn platforms_key() -> Key {
    Key::custom(Family::Go, "platforms")
}

/// A module's path, and the folder that holds its source.
#[derive(Clone)]
struct Root {
    path: String,
    folder: String,
    /// Whether the toolchain would use this folder, rather than a published copy.
    is_proven: bool,
}

#[derive(Default)]
pub(super) struct GoRules {
    /// By the folder of a `go.mod`.
    roots: Remembered<Option<String>, Rc<[Root]>>,
    homes: Remembered<String, Option<String>>,
    /// For a file of the standard library, the start of that library's paths; else nothing.
    bounds: Remembered<FileId, Rc<str>>,
}

/// The words of each line of a `go.mod` or `go.work` that has this verb, written before it or its block.
fn directives<'a>(text: &'a str, verb: &str) -> Vec<Vec<&'a str>> {
    let mut found = Vec::new();
    let mut block = None;
    for line in text.lines() {
        let code = line.split("//").next().unwrap_or(line);
        let words: Vec<&str> = code
            .split(|it: char| it.is_whitespace() || "\"`(".contains(it))
            .filter(|it| !it.is_empty())
            .collect();
        match (&words[..], block) {
            ([")"], _) => block = None,
            ([opener], None) => block = Some(*opener),
            ([_, ..], Some(open)) if open == verb => found.push(words),
            ([first, rest @ ..], None) if *first == verb => found.push(rest.to_vec()),
            _ => {}
        }
    }
    found
}

fn replacements(text: &str, folder: &str) -> Vec<Root> {
    let local = |words: Vec<&str>| {
        let target = words.last().filter(|it| it.starts_with('.'))?;
        Some(Root {
            path: words[0].to_owned(),
            folder: join_path(folder, target)?,
            is_proven: true,
        })
    };
    directives(text, "replace")
        .into_iter()
        .filter_map(local)
        .collect()
}

impl GoRules {
    fn home(&self, project: &Project<'_>, folder: &str) -> Option<String> {
        self.homes.get(project, folder.to_owned(), || {
            folders_from(folder)
                .find(|it| project.file(&in_folder(it, "go.mod")).is_some())
                .map(str::to_owned)
        })
    }

    fn is_standard(&self, project: &Project<'_>, home: Option<&str>) -> bool {
        let text = home.and_then(|it| project.text(&in_folder(it, "go.mod")));
        text.is_some_and(|it| {
            directives(&it, "module")
                .first()
                .is_some_and(|it| it[..] == ["std"])
        })
    }

    /// Every module that a module's code may import, longest path first.
    fn roots(&self, project: &Project<'_>, home: Option<&str>) -> Rc<[Root]> {
        self.roots.get(project, home.map(str::to_owned), || {
            let mut roots = Vec::new();
            let mut used: Vec<String> = home.into_iter().map(str::to_owned).collect();
            let work = folders_from(home.unwrap_or(""))
                .find_map(|it| Some((it, project.text(&in_folder(it, "go.work"))?)));
            if let Some((folder, text)) = work {
                used.extend(
                    directives(&text, "use")
                        .iter()
                        .filter_map(|it| join_path(folder, it.first()?)),
                );
                roots.extend(replacements(&text, folder));
            }
            for file in project.files_named("go.mod") {
                let (folder, Some(text)) = (
                    folder_of(project.path(file)),
                    project.text(project.path(file)),
                ) else {
                    continue;
                };
                if home == Some(folder) {
                    roots.extend(replacements(&text, folder));
                }
                if let Some(&path) = directives(&text, "module")
                    .first()
                    .and_then(|it| it.first())
                {
                    // A copy of the standard library imports from itself alone.
                    if path == "std" && home != Some(folder) && self.is_standard(project, home) {
                        continue;
                    }
                    let is_proven = path == "std" || used.iter().any(|it| it == folder);
                    let path = if path == "std" { "" } else { path };
                    roots.push(Root {
                        path: path.to_owned(),
                        folder: folder.to_owned(),
                        is_proven,
                    });
                }
            }
            roots.extend(home.map(|it| Root {
                path: String::new(),
                folder: in_folder(it, "vendor"),
                is_proven: true,
            }));
            roots.sort_by_key(|it| (std::cmp::Reverse(it.path.len()), !it.is_proven));
            roots.into()
        })
    }

    /// The folder of a package, and whether that is proven.
    fn folder(
        &self,
        project: &Project<'_>,
        from: FileId,
        specifier: &str,
    ) -> Option<(String, bool)> {
        let own = folder_of(project.path(from));
        if specifier.starts_with('.') {
            return Some((join_path(own, specifier)?, true));
        }
        let home = self.home(project, own);
        let in_module = self
            .roots(project, home.as_deref())
            .iter()
            .find_map(|root| {
                let rest = specifier.strip_prefix(&root.path)?;
                let rest = if rest.is_empty() || root.path.is_empty() {
                    rest
                } else {
                    rest.strip_prefix('/')?
                };
                Some((in_folder(&root.folder, rest), root.is_proven))
                    .filter(|it| project.is_folder(&it.0))
            });
        // With no module, the repository stands somewhere under its own import path.
        let mut tails = specifier
            .match_indices('/')
            .map(|(at, _)| &specifier[at + 1..])
            .filter(|_| home.is_none());
        in_module.or_else(|| {
            tails
                .find(|it| specifier.contains('.') && project.is_folder(it))
                .map(|it| (it.to_owned(), false))
        })
    }
}

impl Rules for GoRules {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn prelude(&self) -> &'static FileFacts {
        LIBRARY.prelude()
    }

    fn library_module(&self, specifier: &str) -> Module {
        LIBRARY.module_or_external(specifier, specifier, "")
    }

    fn common_libraries(&self) -> Vec<&'static FileFacts> {
        LIBRARY.all()
    }

    fn module(&self, project: &Project<'_>, from: FileId, specifier: &str) -> Module {
        let Some((folder, is_proven)) = self.folder(project, from, specifier) else {
            return self.library_module(specifier);
        };
        let package = Module::Namespace(folder);
        if is_proven {
            package
        } else {
            Module::Likely(Box::new(package))
        }
    }

    /// A package need not be named as its folder is.
    fn unbound(&self, project: &Project<'_>, from: FileId, name: &str) -> Option<Module> {
        if !LIBRARY
            .prelude()
            .members_named(callweave_facts::ScopeId::ROOT, name)
            .is_empty()
        {
            return None;
        }
        let declares = |folder: &str| {
            project
                .files_in(folder)
                .into_iter()
                .find_map(|it| project.offer_of(it, name_key()))
                == Some(name)
        };
        let mut specifiers = project.specifiers(from);
        let specifier = specifiers.find(|it| {
            self.folder(project, from, it)
                .is_some_and(|it| declares(&it.0))
        })?;
        Some(self.module(project, from, specifier))
    }

    fn builds_with(&self, project: &Project<'_>, from: FileId, other: FileId) -> bool {
        let platforms = |file| {
            project
                .offer_of(file, platforms_key())
                .and_then(|it| it.parse::<u32>().ok())
                .filter(|&it| it != 0)
        };
        let [these, those] = [from, other].map(|it| platforms(it).unwrap_or(u32::MAX));
        these & those != 0
            && (is_test_path(project.path(from)) || !is_test_path(project.path(other)))
    }

    fn may_extend(&self, extension: &str, target: &str) -> bool {
        folder_of(extension) == folder_of(target)
    }

    fn may_reach(&self, project: &Project<'_>, from: FileId, other: &str, name: &str) -> bool {
        let bound = self.bounds.get(project, from, || {
            let home = self.home(project, folder_of(project.path(from)));
            let home = home.filter(|it| !it.is_empty() && self.is_standard(project, Some(it)));
            home.map_or(String::new(), |it| it + "/").into()
        });
        if !other.starts_with(&*bound) {
            return false;
        }
        let from = project.path(from);
        let is_visible = folder_of(from) == folder_of(other)
            || (name.starts_with(char::is_uppercase) && !is_test_path(other));
        is_visible && is_within_reach(from, other)
    }
}
