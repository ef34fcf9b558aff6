//! Where a URI leads, and which extensions a library sees.

use std::rc::Rc;

use callweave_facts::{
    FileFacts, FileId, Language, Visibility, folder_of, folders_from, join_path,
};
use callweave_resolve::{Dialect, Linearisation, Module, Project, Remembered, Rules};
use rustc_hash::FxHashSet;

use super::directives::{EXPORT, PART, PART_OF, owner_key};
use super::pubspec::{OVERRIDES, PUBSPEC, Pubspec};
use super::{CONSTRUCTOR, is_private, is_test_path};
use crate::library::Library;
use crate::paths::{in_folder, steps_apart};
use crate::role::is_within_reach;

static LIBRARY: Library = Library::new(Language::Dart, include_str!("library.stub"));

static DIALECT: Dialect = Dialect {
    linearisation: Linearisation::C3,
    text: "String",
    integer: "int",
    function: Some("Function"),
    root: Some("Object"),
    iteration: &["$element"],
    index: "[]",
    constructor: Some(CONSTRUCTOR),
    call: Some("call"),
    closed: true,
    scoped_extensions: true,
    inherited_last: true,
    ..Dialect::PLAIN
};

/// Melos links a repository's packages to one another, with overrides that are seldom committed.
const MELOS: &str = "melos.yaml";

#[derive(Default)]
pub(super) struct DartRules {
    /// By folder.
    pubspecs: Remembered<String, Option<Rc<Pubspec>>>,
    /// By the importer's folder and a package's name: that package's folder, and whether this is proven.
    packages: Remembered<(String, String), Option<(String, bool)>>,
    /// By library: the files whose public extensions apply in it.
    in_sight: Remembered<FileId, Rc<FxHashSet<FileId>>>,
}

/// `dart:io` is named `dart/io`, so that all of the platform is one package.
fn outside(package: &str) -> Module {
    LIBRARY.module_or_external(package, package, "")
}

fn file_in(module: Module) -> Option<FileId> {
    match module {
        Module::File(file) => Some(file),
        Module::Likely(inner) => file_in(*inner),
        _ => None,
    }
}

fn file_at(project: &Project<'_>, folder: &str, relative: &str) -> Module {
    let file = join_path(folder, relative).and_then(|it| project.file(&it));
    file.map_or(Module::Missing, Module::File)
}

impl DartRules {
    fn pubspec(&self, project: &Project<'_>, folder: &str) -> Option<Rc<Pubspec>> {
        self.pubspecs.get(project, folder.to_owned(), || {
            let mut pubspec = Pubspec::default();
            pubspec.read(&project.text(&in_folder(folder, PUBSPEC))?);
            if let Some(overrides) = project.text(&in_folder(folder, OVERRIDES)) {
                pubspec.read(&overrides);
            }
            Some(Rc::new(pubspec))
        })
    }

    fn package(&self, project: &Project<'_>, from: &str, name: &str) -> Option<(String, bool)> {
        let folder = folder_of(from);
        let key = (folder.to_owned(), name.to_owned());
        self.packages.get(project, key, || {
            let own = folders_from(folder).find_map(|it| Some((it, self.pubspec(project, it)?)));
            if let Some((home, own)) = &own {
                if own.name == name {
                    return Some(((*home).to_owned(), true));
                } else if let Some(path) = own.paths.get(name) {
                    return Some((join_path(home, path)?, true));
                }
            }
            let all = project.files_named(PUBSPEC).into_iter();
            let mut namesakes: Vec<&str> = all.map(|it| project.path(it)).collect();
            namesakes.retain(|it| {
                self.pubspec(project, folder_of(it))
                    .is_some_and(|it| it.name == name)
            });
            let nearest = namesakes.iter().min_by_key(|it| steps_apart(from, it))?;
            let is_linked = own.is_some_and(|it| it.1.is_in_workspace)
                || folders_from(folder).any(|it| project.file(&in_folder(it, MELOS)).is_some());
            let is_proven = is_linked && namesakes.len() == 1;
            Some((folder_of(nearest).to_owned(), is_proven))
        })
    }

    /// The file itself, unless it is a part.
    fn library_of(&self, project: &Project<'_>, file: FileId) -> FileId {
        let specifier = project.specifiers(file).find(|it| it.starts_with(PART_OF));
        specifier
            .and_then(|it| file_in(self.module(project, file, it)))
            .unwrap_or(file)
    }

    /// A library, what it imports, and the parts and exports of those.
    fn imported_by(&self, project: &Project<'_>, library: FileId) -> Rc<FxHashSet<FileId>> {
        self.in_sight.get(project, library, || {
            let (mut found, mut pending) = (FxHashSet::from_iter([library]), vec![library]);
            while let Some(file) = pending.pop() {
                let brings =
                    |it: &&str| it.starts_with(PART) || it.starts_with(EXPORT) != (file == library);
                for specifier in project.specifiers(file).filter(brings) {
                    let next = file_in(self.module(project, file, specifier));
                    pending.extend(next.filter(|&it| found.insert(it)));
                }
            }
            Rc::new(found)
        })
    }
}

impl Rules for DartRules {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn prelude(&self) -> &'static FileFacts {
        LIBRARY.prelude()
    }

    fn library_module(&self, specifier: &str) -> Module {
        match specifier.strip_prefix("package:") {
            Some(rest) => outside(rest.split('/').next().unwrap_or_default()),
            None => outside(&specifier.replacen(':', "/", 1)),
        }
    }

    fn common_libraries(&self) -> Vec<&'static FileFacts> {
        LIBRARY.all()
    }

    fn extending_libraries(&self) -> Vec<&'static FileFacts> {
        Vec::from_iter(LIBRARY.module("collection"))
    }

    fn module(&self, project: &Project<'_>, from: FileId, specifier: &str) -> Module {
        let path = project.path(from);
        if specifier == PART_OF {
            return match project.offers(owner_key(path))[..] {
                [(library, _)] => Module::File(library),
                _ => Module::Missing,
            };
        }
        let mut verbs = [EXPORT, PART, PART_OF].into_iter();
        let uri = verbs
            .find_map(|it| specifier.strip_prefix(it))
            .unwrap_or(specifier);
        let in_package = uri.strip_prefix("package:");
        let Some((name, rest)) = in_package.and_then(|it| it.split_once('/')) else {
            return match uri.contains(':') {
                true => self.library_module(uri),
                false => relative(project, path, uri),
            };
        };
        let Some((folder, is_proven)) = self.package(project, path, name) else {
            return outside(name);
        };
        match file_at(project, &in_folder(&folder, "lib"), rest) {
            found if is_proven => found,
            Module::Missing => outside(name),
            found => Module::Likely(Box::new(found)),
        }
    }

    fn sees_member(
        &self,
        project: &Project<'_>,
        from: FileId,
        home: FileId,
        it: Visibility,
    ) -> bool {
        if from == home {
            return true;
        }
        let library = self.library_of(project, from);
        match it {
            Visibility::Private => library == self.library_of(project, home),
            _ => self.imported_by(project, library).contains(&home),
        }
    }

    fn may_reach(&self, project: &Project<'_>, from: FileId, other: &str, name: &str) -> bool {
        if is_private(name) {
            let home = project.file(other);
            return home.is_some_and(|it| self.sees_member(project, from, it, Visibility::Private));
        }
        let from = project.path(from);
        let home =
            |path| folders_from(folder_of(path)).find(|it| self.pubspec(project, it).is_some());
        let (own, its) = (home(from), home(other));
        if own == its {
            return is_test_path(from) || !is_test_path(other);
        }
        // Another package offers only its `lib`, and only to those that name it.
        let Some((own, its)) = own.zip(its) else {
            return is_within_reach(from, other);
        };
        let is_named = |name: &str| {
            self.pubspec(project, own)
                .is_some_and(|it| it.dependencies.contains(name))
        };
        other.starts_with(&in_folder(its, "lib/"))
            && self
                .pubspec(project, its)
                .is_some_and(|it| is_named(&it.name))
    }
}

/// Within `lib`, a URI is relative to the library's `package:` URI, so `/` is `lib` and `..` cannot leave it.
fn relative(project: &Project<'_>, from: &str, uri: &str) -> Module {
    let folder = folder_of(from);
    let is_lib = |it: &&str| {
        callweave_facts::file_name(it) == "lib"
            && project.file(&in_folder(folder_of(it), PUBSPEC)).is_some()
    };
    let may_leave = uri.starts_with('/') || uri.starts_with("..");
    let Some(lib) = folders_from(folder).filter(|_| may_leave).find(is_lib) else {
        return file_at(project, folder, uri);
    };
    let within = if uri.starts_with('/') {
        ""
    } else {
        &folder[lib.len()..]
    };
    let path = join_path(within, uri);
    file_at(
        project,
        lib,
        path.as_deref().unwrap_or(uri.trim_start_matches("../")),
    )
}
