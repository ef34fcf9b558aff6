//! Where a script's paths lead.

use callweave_facts::{FileFacts, FileId, Language, file_name, folder_of, folders_from, join_path};
use callweave_resolve::{Dialect, Module, Project, Rules};

use super::words::{ROOT, UNKNOWN};
use super::{SHARED, programs};
use crate::library::Library;
use crate::paths::steps_apart;

/// Commands give back nothing but text, so there is nothing to model.
static LIBRARY: Library = Library::new(Language::Bash, "=== bash\n");

static DIALECT: Dialect = Dialect {
    checks_arity: false,
    nested_namespaces: true,
    ..Dialect::PLAIN
};

pub(super) struct BashRules;

fn outside(package: &str, path: &str) -> Module {
    Module::External {
        package: package.to_owned(),
        path: path.to_owned(),
    }
}

/// The nearest files whose paths end so.
fn ending_in(project: &Project<'_>, from: &str, ending: &str) -> Vec<FileId> {
    let ending = ending.rsplit("./").next().unwrap_or(ending);
    let mut files = project.files_named(file_name(ending));
    let ending = format!("/{}", ending.trim_start_matches('/'));
    files.retain(|&it| format!("/{}", project.path(it)).ends_with(&ending));
    let nearest = files
        .iter()
        .map(|&it| steps_apart(from, project.path(it)))
        .min();
    files.retain(|&it| Some(steps_apart(from, project.path(it))) == nearest);
    files
}

impl Rules for BashRules {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn prelude(&self) -> &'static FileFacts {
        LIBRARY.prelude()
    }

    fn library_module(&self, specifier: &str) -> Module {
        outside(specifier, "")
    }

    /// A specifier is a path as [`words`](super::words) spells it. Only one from the root is proven: the working
    /// folder is not known, nor what another script's variable holds.
    fn module(&self, project: &Project<'_>, from: FileId, specifier: &str) -> Module {
        let own = project.path(from);
        let below = |folder, path| project.file(&join_path(folder, path)?);
        let likely = if SHARED.contains(&specifier) {
            return Module::Namespace(specifier.to_owned());
        } else if let Some((_, ending)) = specifier.rsplit_once(UNKNOWN) {
            if ending.starts_with('/') {
                ending_in(project, own, ending)
            } else {
                Vec::new()
            }
        } else if let Some(path) = specifier.strip_prefix(ROOT) {
            return below("", path).map_or(Module::Missing, Module::File);
        } else if specifier.starts_with(['/', '~']) {
            return outside(file_name(specifier), "");
        } else {
            let found = folders_from(folder_of(own)).find_map(|it| below(it, specifier));
            found.into_iter().collect()
        };
        if likely.is_empty() {
            return Module::Missing;
        }
        let files = likely.into_iter().map(Module::File).collect();
        Module::Likely(Box::new(Module::Several(files)))
    }

    fn unbound(&self, _project: &Project<'_>, _from: FileId, name: &str) -> Option<Module> {
        if programs::is_builtin(name) {
            return Some(outside("bash", name));
        }
        Some(outside(name, ""))
    }

    /// A script that sources this one is nearer than any other.
    fn distance(&self, project: &Project<'_>, from: FileId, other: FileId) -> u32 {
        let own = project.path(from);
        if project
            .specifiers(other)
            .any(|it| file_name(it) == file_name(own))
        {
            1
        } else {
            2 + steps_apart(own, project.path(other))
        }
    }
}
