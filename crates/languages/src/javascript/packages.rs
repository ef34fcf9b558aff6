//! Bare specifiers: `tsconfig.json` paths, `package.json` exports and imports, and workspaces.
//!
//! Oxc's resolver does the work, over a view of the repository as it would be once installed and built: each
//! of its own packages is in `node_modules`, and a built file that is missing stands for its source.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use callweave_facts::{FileId, FileRole, Key, folder_of};
use callweave_resolve::{Project, Remembered, Tree};
use oxc_resolver::{
    FileMetadata, FileSystem, ResolveError, ResolveOptions, ResolverGeneric, TsconfigDiscovery,
};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::paths::in_folder;

const ENDINGS: [&str; 9] = [
    ".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts",
];
const VUE: &str = ".vue";
const BUILD_FOLDERS: [&str; 7] = ["dist", "lib", "build", "out", "esm", "cjs", "types"];
const CONDITIONS: [&str; 7] = [
    "source",
    "development",
    "import",
    "require",
    "node",
    "types",
    "default",
];

/// Each package's folder, by its name.
type Packages = FxHashMap<String, String>;

/// The paths that an import of `path` may mean, likeliest first. TypeScript is imported by the name of the
/// JavaScript that it compiles to.
pub(super) fn spellings(path: &str) -> impl Iterator<Item = String> {
    let stem = [".js", ".jsx", ".mjs", ".cjs", ".d.ts", ".d.mts", ".d.cts"]
        .iter()
        .find_map(|it| path.strip_suffix(it));
    let as_file = ENDINGS
        .iter()
        .map(move |it| format!("{}{it}", stem.unwrap_or(path)));
    let as_folder = ENDINGS
        .iter()
        .map(move |it| in_folder(path, &format!("index{it}")));
    std::iter::once(path.to_owned())
        .chain(as_file)
        .chain(as_folder)
}

/// The file that an import of `path` means. Bundlers for Vue 2 also supply `.vue`.
pub(super) fn file_at(project: &Project<'_>, path: &str) -> Option<FileId> {
    let components = [format!("{path}{VUE}"), in_folder(path, "index.vue")];
    spellings(path)
        .chain(components)
        .find_map(|it| project.file(&it))
}

/// Where the source of a built file usually is: `src/a.js` for `dist/esm/a.js`.
fn before_build(path: &str) -> Option<String> {
    let parts: Vec<&str> = path.split('/').collect();
    let at = parts.iter().position(|it| BUILD_FOLDERS.contains(it))?;
    let below = parts[at..]
        .iter()
        .skip_while(|it| BUILD_FOLDERS.contains(it));
    Some(
        parts[..at]
            .iter()
            .chain(&["src"])
            .chain(below)
            .copied()
            .collect::<Vec<_>>()
            .join("/"),
    )
}

/// The paths that a file named in the `package.json` of `folder` may be built from, likeliest first.
pub(crate) fn sources_of(folder: &str, file: &str) -> Vec<String> {
    let stems = [
        Some(file.to_owned()),
        before_build(file),
        Some(in_folder("src", file)),
    ];
    let all = stems.iter().flatten().flat_map(|it| spellings(it));
    all.filter(|it| !it.ends_with(".d.ts"))
        .map(|it| in_folder(folder, &it))
        .collect()
}

#[derive(Clone, Default)]
struct Installed {
    tree: Option<Arc<dyn Tree>>,
    packages: Arc<Packages>,
    lookups: Arc<Mutex<Vec<Key>>>,
}

impl Installed {
    fn note(&self, key: Key) {
        self.lookups.lock().push(key);
    }

    /// The repository's path for one in the view, and whether it lies in a package. `None` is in a dependency.
    fn locate(&self, path: &Path) -> Option<(String, bool)> {
        let path = path.to_string_lossy().replace('\\', "/");
        let Some((_, installed)) = path.rsplit_once("/node_modules/") else {
            return Some((path.trim_start_matches('/').to_owned(), false));
        };
        let length = installed
            .split('/')
            .take(if installed.starts_with('@') { 2 } else { 1 })
            .map(|it| it.len() + 1)
            .sum::<usize>()
            - 1;
        let folder = self
            .packages
            .get(&installed[..length])
            .filter(|_| path.starts_with("/node_modules/"))?;
        Some((
            in_folder(folder, installed[length..].trim_start_matches('/')),
            true,
        ))
    }

    fn file(&self, path: &Path) -> Option<FileId> {
        let (path, in_package) = self.locate(path)?;
        let exact = |path: &str| {
            self.note(Key::path(path));
            self.tree.as_ref()?.file(path)
        };
        if let Some(stem) = path.strip_suffix("tsconfig.json") {
            return exact(&path).or_else(|| exact(&format!("{stem}jsconfig.json")));
        }
        let is_compiled = ENDINGS.iter().any(|it| path.ends_with(it));
        exact(&path).or_else(|| {
            let source = before_build(&path).filter(|_| in_package);
            let stems = std::iter::once(&path)
                .chain(&source)
                .filter(|_| is_compiled);
            stems
                .flat_map(|it| spellings(it).take(1 + ENDINGS.len()))
                .find_map(|it| exact(&it))
        })
    }

    /// A configuration may extend one that a dependency holds, which must not stop the rest from being read.
    fn is_foreign_configuration(&self, path: &Path) -> bool {
        self.locate(path).is_none()
            && path.extension().is_some_and(|it| it == "json")
            && !path.ends_with("package.json")
    }
}

impl FileSystem for Installed {
    fn new() -> Self {
        Self::default()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        let Some((tree, file)) = self.tree.as_ref().zip(self.file(path)) else {
            return if self.is_foreign_configuration(path) {
                Ok("{}".to_owned())
            } else {
                Err(io::ErrorKind::NotFound.into())
            };
        };
        self.note(Key::content(tree.path(file)));
        Ok(tree.text(file).ok_or(io::ErrorKind::NotFound)?.to_string())
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let is_file = self.file(path).is_some()
            || (self.is_foreign_configuration(path) && path.starts_with("/node_modules"));
        let is_folder = !is_file
            && match self.locate(path) {
                Some((path, _)) => {
                    path == "node_modules" || {
                        self.note(Key::path(&path));
                        self.tree.as_ref().is_some_and(|it| it.is_folder(&path))
                    }
                }
                None => path.starts_with("/node_modules") && path.extension().is_none(),
            };
        if is_file || is_folder {
            Ok(FileMetadata::new(is_file, is_folder, false))
        } else {
            Err(io::ErrorKind::NotFound.into())
        }
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.metadata(path)
    }

    fn read_link(&self, _path: &Path) -> Result<PathBuf, ResolveError> {
        Err(io::Error::from(io::ErrorKind::NotFound).into())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.to_owned())
    }
}

#[derive(Default)]
pub(super) struct Installation {
    packages: Remembered<(), Arc<Packages>>,
    found: Remembered<(String, String), Option<FileId>>,
}

impl Installation {
    fn packages(&self, project: &Project<'_>) -> Arc<Packages> {
        self.packages.get(project, (), || {
            let mut paths: Vec<&str> = project
                .files_named("package.json")
                .into_iter()
                .map(|it| project.path(it))
                .collect();
            paths.retain(|it| crate::role_of(it, "") != FileRole::Test);
            // Of two with one name, the shallower is the real one.
            paths.sort_by_key(|it| std::cmp::Reverse(it.matches('/').count()));
            let named = paths.into_iter().filter_map(|path| {
                let manifest: serde_json::Value =
                    serde_json::from_str(&project.text(path)?).ok()?;
                Some((
                    manifest["name"].as_str()?.to_owned(),
                    folder_of(path).to_owned(),
                ))
            });
            Arc::new(named.collect())
        })
    }

    /// The file that a specifier written in `folder` means, if it is one of the repository's.
    pub fn resolve(&self, project: &Project<'_>, folder: &str, specifier: &str) -> Option<FileId> {
        self.found
            .get(project, (folder.to_owned(), specifier.to_owned()), || {
                let view = Installed {
                    tree: Some(project.unrecorded().clone()),
                    packages: self.packages(project),
                    lookups: Arc::default(),
                };
                let strings = |all: &[&str]| all.iter().map(|it| (*it).to_owned()).collect();
                let importer = format!("/{}", in_folder(folder, "importer.ts"));
                // A resolver of its own has no cache to hide what this answer depends on.
                let attempt = |tsconfig| {
                    let options = ResolveOptions {
                        cwd: Some("/".into()),
                        tsconfig,
                        extensions: strings(&[&ENDINGS[..], &[VUE]].concat()),
                        condition_names: strings(&CONDITIONS),
                        main_fields: strings(&["source", "main", "module", "types"]),
                        symlinks: false,
                        node_path: false,
                        ..ResolveOptions::default()
                    };
                    ResolverGeneric::new_with_file_system(view.clone(), options)
                        .resolve_file(&importer, specifier)
                };
                let resolved = match attempt(Some(TsconfigDiscovery::Auto)) {
                    Err(ResolveError::NotFound(_)) => None,
                    found => found.or_else(|_| attempt(None)).ok(),
                };
                let file = resolved.and_then(|it| view.file(it.path())).or_else(|| {
                    // Exports may name files that only a build makes, under names that tell nothing.
                    let (name, rest) = super::rules::split_package(specifier);
                    let folder = view.packages.get(name)?;
                    ["src", "src/lib"].iter().find_map(|sources| {
                        let source = in_folder(&in_folder(folder, sources), rest);
                        spellings(&source).find_map(|it| project.file(&it))
                    })
                });
                view.lookups
                    .lock()
                    .drain(..)
                    .for_each(|key| project.note(key));
                file
            })
    }
}
