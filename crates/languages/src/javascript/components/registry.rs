//! What a template of Vue's may use with no import: components that are registered for the whole application, and
//! what Nuxt imports by itself. Both are found by convention.

use callweave_facts::{
    Builder, Family, FileId, Key, file_name, folder_of, folders_from, join_path,
};
use callweave_resolve::{Module, Project};

use super::pascal_case;
use crate::paths::{in_folder, steps_apart};
use crate::role::is_within_reach;

/// Starts the specifier of a component that is known only by its name.
pub(super) const GLOBAL: &str = "<component>";
pub(super) const AUTO_IMPORTS: &str = "<auto-imports>";

const NUXT_SETTINGS: [&str; 3] = ["nuxt.config.ts", "nuxt.config.js", "nuxt.config.mjs"];
const NUXT_FOLDERS: [&str; 3] = ["composables", "utils", "stores"];

fn key(name: &str) -> Key {
    Key::custom(Family::JavaScript, GLOBAL).with(name)
}

fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}

/// A component's name: its file's, or for an index its folder's.
pub(super) fn name_of(path: &str) -> String {
    match (stem(path), file_name(folder_of(path))) {
        ("index", folder) if !folder.is_empty() => pascal_case(folder),
        ("", _) => file_name(path).to_owned(),
        (stem, _) => pascal_case(stem),
    }
}

/// Nuxt puts the folders below `components` before the name, unless the name starts with them.
fn name_with_folders(path: &str) -> Option<String> {
    let below = format!("/{}/", folder_of(path));
    let folders = below.split_once("/components/")?.1.split_terminator('/');
    let own = Some(stem(path))
        .filter(|&it| it != "index")
        .map(pascal_case)
        .unwrap_or_default();
    let folders: Vec<String> = folders.map(pascal_case).collect();
    let kept = (0..=folders.len()).find(|&it| own.starts_with(&folders[it..].concat()))?;
    Some(folders[..kept].concat() + &own)
}

pub(super) fn offer(out: &mut Builder) {
    let path = &out.facts().path;
    let name = name_of(path);
    let longer = name_with_folders(path).filter(|it| *it != name);
    for name in std::iter::once(name).chain(longer) {
        out.offer(key(&name), "");
    }
}

/// The root of the Nuxt application around a folder.
pub(in super::super) fn nuxt_root<'p>(project: &Project<'_>, folder: &'p str) -> Option<&'p str> {
    let has = |folder, name| project.file(&in_folder(folder, name)).is_some();
    folders_from(folder).find(|it| NUXT_SETTINGS.iter().any(|name| has(it, name)))
}

/// `None` if the specifier is an ordinary one.
pub(in super::super) fn module(
    project: &Project<'_>,
    from: FileId,
    specifier: &str,
) -> Option<Module> {
    let path = project.path(from);
    let files = if specifier == AUTO_IMPORTS {
        auto_imported(project, folder_of(path))
    } else {
        let name = specifier.strip_prefix(GLOBAL)?;
        let offered = |name| project.offers(key(name)).into_iter().map(|it| it.0);
        let lazy = name.strip_prefix("Lazy").into_iter().flat_map(offered);
        let mut files: Vec<FileId> = offered(name).chain(lazy).collect();
        files.retain(|&it| is_within_reach(path, project.path(it)));
        let nearest = files
            .iter()
            .map(|&it| steps_apart(path, project.path(it)))
            .min();
        files.retain(|&it| Some(steps_apart(path, project.path(it))) == nearest);
        if files.is_empty() {
            let (package, path) = (String::new(), name.to_owned());
            return Some(Module::External { package, path });
        }
        files
    };
    if files.is_empty() {
        return Some(Module::Missing);
    }
    let files = files.into_iter().map(Module::File).collect();
    Some(Module::Likely(Box::new(Module::Several(files))))
}

fn auto_imported(project: &Project<'_>, folder: &str) -> Vec<FileId> {
    let Some(root) = nuxt_root(project, folder) else {
        return Vec::new();
    };
    let settings = NUXT_SETTINGS
        .iter()
        .find_map(|it| project.text(&in_folder(root, it)));
    let settings = settings.unwrap_or_default();
    let list = settings
        .split_once("dirs:")
        .and_then(|it| it.1.split_once(']'));
    let listed = list
        .into_iter()
        .flat_map(|it| it.0.split(['"', '\'']).skip(1).step_by(2));
    let listed = listed.map(|it| {
        it.trim_start_matches(['~', '@'])
            .trim_end_matches(['*', '/'])
    });
    let mut files = Vec::new();
    for place in NUXT_FOLDERS.into_iter().chain(listed) {
        for path in ["", "app", "src"]
            .iter()
            .filter_map(|it| join_path(&in_folder(root, it), place))
        {
            files.extend(
                project
                    .files_in(&path)
                    .into_iter()
                    .chain(project.file(&path)),
            );
        }
    }
    let is_module = |path: &str| {
        [".ts", ".js", ".mjs", ".mts"]
            .iter()
            .any(|it| path.ends_with(it))
    };
    files.retain(|&it| is_module(project.path(it)));
    files
}
