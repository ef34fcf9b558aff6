//! What a `pubspec.yaml` says of its package's name and dependencies.

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) const PUBSPEC: &str = "pubspec.yaml";
pub(super) const OVERRIDES: &str = "pubspec_overrides.yaml";

const OVERRIDING: &str = "dependency_overrides";
const DEPENDING: [&str; 3] = ["dependencies", "dev_dependencies", OVERRIDING];

#[derive(Default)]
pub(super) struct Pubspec {
    pub name: String,
    pub dependencies: FxHashSet<String>,
    /// The folders of path dependencies, as written, by package.
    pub paths: FxHashMap<String, String>,
    /// Whether it is a workspace's root or member, so that the workspace's packages replace published ones.
    pub is_in_workspace: bool,
    pub uses_flutter: bool,
}

impl Pubspec {
    /// Reads block mappings, and flow mappings for a dependency. Anchors are not followed.
    pub fn read(&mut self, text: &str) {
        let mut open: Vec<(usize, &str)> = Vec::new();
        for line in text.lines() {
            let line = line.split(" #").next().unwrap_or_default();
            let Some((key, value)) = entry(line).filter(|it| !it.0.starts_with('#')) else {
                continue;
            };
            let indent = line.len() - line.trim_start().len();
            open.truncate(open.partition_point(|it| it.0 < indent));
            match (&open[..], key) {
                ([], "name") => value.clone_into(&mut self.name),
                ([], "workspace" | "resolution") => self.is_in_workspace = true,
                ([(_, section)], _) if DEPENDING.contains(section) => {
                    self.dependencies.insert(key.to_owned());
                    let fields = value.trim_matches(['{', '}']).split(',').filter_map(entry);
                    fields.for_each(|it| self.dependency(section, key, it));
                }
                ([(_, section), (_, name)], _) => self.dependency(section, name, (key, value)),
                _ => {}
            }
            open.push((indent, key));
        }
    }

    fn dependency(&mut self, section: &str, name: &str, field: (&str, &str)) {
        match field {
            _ if !DEPENDING.contains(&section) => {}
            ("sdk", "flutter") => self.uses_flutter = true,
            ("path", path) if section == OVERRIDING || !self.paths.contains_key(name) => {
                self.paths.insert(name.to_owned(), path.to_owned());
            }
            _ => {}
        }
    }
}

fn entry(text: &str) -> Option<(&str, &str)> {
    let (key, value) = text.split_once(':')?;
    Some(
        [key, value]
            .map(|it| it.trim().trim_matches(['"', '\'']))
            .into(),
    )
}
