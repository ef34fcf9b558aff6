//! What `composer.json` says of where classes are loaded from.

use callweave_facts::{Family, Key, folder_of, join_path};
use serde_json::Value;

pub(super) const MANIFEST: &str = "composer.json";

/// A file offers under this key the namespace of the class after which it is named.
pub(super) fn namespace_key(path: &str) -> Key {
    Key::custom(Family::Php, path)
}

/// Paths are from the repository's root, and namespaces are joined by dots.
#[derive(Default)]
pub(super) struct Autoload {
    /// PSR-4 and PSR-0: a namespace, and the folder that stands for it.
    roots: Vec<(String, String)>,
    /// `files` and `classmap`: files, and folders of them.
    listed: Vec<String>,
}

/// A string, or those of an array.
fn strings(value: &Value) -> impl Iterator<Item = &str> {
    let listed = value.as_array().into_iter().flatten();
    std::iter::once(value)
        .chain(listed)
        .filter_map(Value::as_str)
}

/// What follows `start` and a separator, or nothing if the two are the same.
fn below<'a>(whole: &'a str, start: &str, separator: char) -> Option<&'a str> {
    match whole.strip_prefix(start)? {
        rest if rest.is_empty() || start.is_empty() => Some(rest),
        rest => rest.strip_prefix(separator),
    }
}

impl Autoload {
    pub fn read(folder: &str, text: &str) -> Self {
        let manifest: Value = serde_json::from_str(text).unwrap_or_default();
        let paths = |value| strings(value).filter_map(|it| join_path(folder, it));
        let mut found = Self::default();
        for section in [&manifest["autoload"], &manifest["autoload-dev"]] {
            for (prefix, folders) in section["psr-4"].as_object().into_iter().flatten() {
                let namespace = prefix.trim_matches('\\').replace('\\', ".");
                found
                    .roots
                    .extend(paths(folders).map(|it| (namespace.clone(), it)));
            }
            // Under PSR-0, the folders spell the whole namespace.
            for (_, folders) in section["psr-0"].as_object().into_iter().flatten() {
                found
                    .roots
                    .extend(paths(folders).map(|it| (String::new(), it)));
            }
            found
                .listed
                .extend(paths(&section["files"]).chain(paths(&section["classmap"])));
        }
        found
    }

    /// `namespace` is that of the class after which the file is named, if it has one.
    pub fn loads(&self, path: &str, namespace: Option<&str>) -> bool {
        let maps = |(prefix, root): &(String, String)| {
            let inner = below(namespace?, prefix, '.')?;
            Some(
                below(folder_of(path), root, '/')?
                    .split('/')
                    .eq(inner.split('.')),
            )
        };
        self.roots.iter().any(|it| maps(it) == Some(true))
            || self.listed.iter().any(|it| below(path, it, '/').is_some())
    }
}
