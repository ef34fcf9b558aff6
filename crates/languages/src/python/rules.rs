//! Where Python's imports lead.
//!
//! No interpreter is asked, so the import path is worked out from the layout. A file sees the folder that
//! holds its top package, then the folders above that are not packages, each with its `src`. Failing those,
//! a top-level package elsewhere in the repository is taken to be installed.

use std::rc::Rc;

use callweave_facts::{FileFacts, FileId, Language, file_name, folder_of, folders_from, join_path};
use callweave_resolve::{Dialect, Linearisation, Module, Narrowing, Project, Remembered, Rules};
use rustc_hash::FxHashMap;

use super::conventions::CONFTEST;
use crate::library::Library;
use crate::paths::in_folder;
use crate::role::is_within_reach;

static LIBRARY: Library = Library::new(Language::Python, include_str!("library.stub"));

static DIALECT: Dialect = Dialect {
    linearisation: Linearisation::C3,
    narrowing: Narrowing::Locals,
    checks_arity: true,
    dynamic: true,
    text: "str",
    integer: "int",
    tuple: Some("tuple"),
    function: Some("type"),
    root: Some("object"),
    iteration: &["__iter__", "__next__"],
    index: "__getitem__",
    constructor: Some("__init__"),
    call: Some("__call__"),
    descriptor: Some("__get__"),
    fallback: Some("__getattr__"),
    ..Dialect::PLAIN
};

/// Standard modules whose names repositories often give to folders of their own.
const STANDARD: &str = "abc argparse array ast asyncio base64 calendar cmd code codecs collections concurrent \
    contextlib copy csv dataclasses datetime decimal email enum functools gettext glob hashlib html http importlib \
    inspect io itertools json locale logging math multiprocessing numbers operator os parser pathlib pickle platform \
    profile queue random re resource secrets select shutil signal site socket sqlite3 ssl stat statistics string \
    struct subprocess sys tempfile test threading time token trace traceback types typing unittest urllib uuid \
    warnings xml";

const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];

#[derive(Default)]
pub(super) struct PythonRules {
    roots: Remembered<String, Rc<[String]>>,
    modules: Remembered<(Rc<[String]>, String), Module>,
    /// Each top-level package's name, with the folders that hold one so named.
    packages: Remembered<(), Rc<FxHashMap<String, Vec<String>>>>,
}

fn is_package(project: &Project<'_>, folder: &str) -> bool {
    project.file(&in_folder(folder, "__init__.py")).is_some()
}

/// The module or regular package at a path without an ending. Source is preferred to its stub.
fn source_at(project: &Project<'_>, path: &str) -> Option<Module> {
    let forms = [
        in_folder(path, "__init__.py"),
        format!("{path}.py"),
        in_folder(path, "__init__.pyi"),
        format!("{path}.pyi"),
    ];
    forms
        .iter()
        .find_map(|it| project.file(it))
        .map(Module::File)
}

fn module_at(project: &Project<'_>, path: &str) -> Option<Module> {
    source_at(project, path).or_else(|| {
        project
            .is_folder(path)
            .then(|| Module::Folder(path.to_owned()))
    })
}

impl PythonRules {
    fn roots(&self, project: &Project<'_>, folder: &str) -> Rc<[String]> {
        self.roots.get(project, folder.to_owned(), || {
            let plain = folders_from(folder).filter(|it| it.is_empty() || !is_package(project, it));
            let with_sources = plain.flat_map(|it| [it.to_owned(), in_folder(it, "src")]);
            with_sources.filter(|it| project.is_folder(it)).collect()
        })
    }

    fn absolute(&self, project: &Project<'_>, roots: &[String], specifier: &str) -> Module {
        let path = specifier.replace('.', "/");
        let top = specifier.split('.').next().unwrap_or(specifier);
        let under = |root: &str| module_at(project, &in_folder(root, &path));
        if let Some(root) = roots
            .iter()
            .find(|it| source_at(project, &in_folder(it, top)).is_some())
        {
            // A compiled extension has no source, though its package has.
            return under(root).unwrap_or(Module::Missing);
        }
        if is_standard(top) {
            return self.library_module(specifier);
        }
        let holds_source = |root: &&String| match under(root) {
            Some(Module::Folder(folder)) => project
                .files_in(&folder)
                .iter()
                .any(|&it| project.path(it).ends_with(".py")),
            found => found.is_some(),
        };
        let namespace = roots.iter().find(holds_source).and_then(|root| under(root));
        namespace
            .or_else(|| self.installed(project, top, &path))
            .unwrap_or_else(|| self.library_module(specifier))
    }

    fn installed(&self, project: &Project<'_>, top: &str, path: &str) -> Option<Module> {
        let packages = self.packages.get(project, (), || {
            let tree = project.unrecorded();
            let mut packages: FxHashMap<String, Vec<String>> = FxHashMap::default();
            for file in project.files_named("__init__.py") {
                let package = folder_of(project.path(file));
                if tree
                    .file(&in_folder(folder_of(package), "__init__.py"))
                    .is_none()
                {
                    packages
                        .entry(file_name(package).to_owned())
                        .or_default()
                        .push(folder_of(package).to_owned());
                }
            }
            Rc::new(packages)
        });
        let roots = packages.get(top)?;
        let is_project = |root: &&String| {
            let folders = [root.as_str(), folder_of(root)];
            folders.iter().any(|it| {
                MANIFESTS
                    .iter()
                    .any(|name| project.file(&in_folder(it, name)).is_some())
            }) && crate::role_of(&in_folder(root, "_"), "") != callweave_facts::FileRole::Test
        };
        let projects: Vec<&String> = roots.iter().filter(is_project).collect();
        match (&projects[..], &roots[..]) {
            ([only], _) => module_at(project, &in_folder(only, path)),
            (_, [only]) => Some(Module::Likely(Box::new(module_at(
                project,
                &in_folder(only, path),
            )?))),
            _ => Some(Module::Missing),
        }
    }
}

impl Rules for PythonRules {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn prelude(&self) -> &'static FileFacts {
        LIBRARY.prelude()
    }

    fn library_module(&self, specifier: &str) -> Module {
        let modelled = match specifier {
            "typing_extensions" | "collections.abc" => "typing",
            other => other,
        };
        LIBRARY
            .module(modelled)
            .map(Module::Library)
            .unwrap_or_else(|| {
                let (package, path) = specifier.split_once('.').unwrap_or((specifier, ""));
                Module::External {
                    package: package.to_owned(),
                    path: path.to_owned(),
                }
            })
    }

    fn common_libraries(&self) -> Vec<&'static FileFacts> {
        LIBRARY.all()
    }

    fn module(&self, project: &Project<'_>, from: FileId, specifier: &str) -> Module {
        let folder = folder_of(project.path(from));
        let name = specifier.trim_start_matches('.');
        let found = if let Some(up) = specifier.strip_prefix(CONFTEST) {
            let folder = folders_from(folder).nth(up.parse().unwrap_or(0));
            folder
                .and_then(|it| project.file(&in_folder(it, "conftest.py")))
                .map(Module::File)
        } else if let Some(path) = specifier.strip_prefix(super::notebook::RUN) {
            let file = join_path(folder, path).and_then(|it| {
                project
                    .file(&it)
                    .or_else(|| project.file(&format!("{it}.py")))
            });
            file.map(Module::File)
        } else if name != specifier {
            let package = folders_from(folder).nth(specifier.len() - name.len() - 1);
            package.and_then(|it| module_at(project, &in_folder(it, &name.replace('.', "/"))))
        } else {
            let roots = self.roots(project, folder);
            let key = (roots.clone(), specifier.to_owned());
            Some(
                self.modules
                    .get(project, key, || self.absolute(project, &roots, specifier)),
            )
        };
        found.unwrap_or(Module::Missing)
    }

    fn submodule(&self, project: &Project<'_>, parent: &Module, name: &str) -> Option<Module> {
        let folder = match parent {
            Module::Folder(folder) => folder,
            Module::File(file) if file_name(project.path(*file)).starts_with("__init__.") => {
                folder_of(project.path(*file))
            }
            _ => return None,
        };
        module_at(project, &in_folder(folder, name))
    }

    fn may_reach(&self, project: &Project<'_>, from: FileId, other: &str, _name: &str) -> bool {
        is_within_reach(project.path(from), other)
    }
}

pub(super) fn is_standard(package: &str) -> bool {
    LIBRARY.module(package).is_some() || STANDARD.split(' ').any(|it| it == package)
}
