//! `gradle.lockfile`, and the file for each configuration that came before it. Neither says which module
//! needs which. A plugin may add any, so one that the build script does not name may still be direct.

use callweave_facts::{file_name, folders_from, join_path};
use rustc_hash::FxHashSet;

use super::draft::{Draft, package};
use super::node::Node;
use super::{Input, read_text};
use crate::Package;

pub(super) fn is_lockfile(path: &str) -> bool {
    path.ends_with("gradle.lockfile")
        || (path.ends_with(".lockfile") && path.contains("dependency-locks/"))
}

pub(super) fn read(input: &Input<'_>) -> Result<Draft, String> {
    let stem = file_name(input.path).trim_end_matches(".lockfile");
    let mut draft = Draft::new(match stem.ends_with("gradle") {
        true => "Gradle",
        false => "Gradle, one configuration",
    });
    let scripts = ["build.gradle", "build.gradle.kts"].map(|it| input.beside(it));
    let script = String::from_iter(scripts.into_iter().flatten());
    let named = named_modules(input, &script);
    for (text, line) in input.text.lines().zip(1..) {
        let text = text.trim();
        let (module, configurations) = text.split_once('=').unwrap_or((text, stem));
        if text.is_empty() || text.starts_with('#') || module == "empty" {
            continue;
        }
        let parts = module.rsplit_once(':').filter(|it| it.0.contains(':'));
        let Some((name, version)) = parts else {
            return Err(format!("line {line} is not `group:artifact:version`"));
        };
        let found = Package {
            is_direct: named.contains(name).then_some(true),
            is_development: Some(!configurations.split(',').any(is_shipped)),
            ..package(name, version, line)
        };
        draft.add([], found, []);
    }
    Ok(draft)
}

/// Any other configuration is for tests, or for a tool such as Checkstyle.
fn is_shipped(configuration: &str) -> bool {
    let name = configuration.trim().to_lowercase();
    let name = name.trim_end_matches("classpath");
    !name.contains("test")
        && ["runtime", "compile", "default"]
            .iter()
            .any(|it| name.ends_with(it))
}

/// As `group:artifact`: in a string, in map notation, or through the version catalogue.
fn named_modules(input: &Input<'_>, script: &str) -> FxHashSet<String> {
    let lines = script
        .lines()
        .filter(|it| !it.trim_start().starts_with("//") && !it.contains("exclude"));
    let (mut named, mut accessors) = (FxHashSet::default(), FxHashSet::default());
    for line in lines {
        let strings = Vec::from_iter(line.split(['"', '\'']).skip(1).step_by(2));
        named.extend(strings.iter().filter_map(|it| module(it)));
        if let ([group, name, ..], true) = (&strings[..], line.contains("group")) {
            named.insert(format!("{group}:{name}"));
        }
        let words = line.split(|it: char| !it.is_alphanumeric() && it != '.');
        accessors.extend(words.filter_map(|it| it.strip_prefix("libs.")));
    }
    let catalogue = folders_from(input.folder).find_map(|folder| {
        let path = join_path(folder, "gradle/libs.versions.toml")?;
        Node::toml(&read_text(input.graph, input.graph.files().find(&path)?)?).ok()
    });
    let catalogue = catalogue.unwrap_or_default();
    let accessor = |alias: &str| alias.replace(['-', '_'], ".");
    let bundles = (catalogue["bundles"].iter())
        .filter(|it| accessors.contains(&*format!("bundles.{}", accessor(&it.key))));
    let bundled = FxHashSet::from_iter(bundles.flat_map(Node::iter).map(|it| accessor(&it.text)));
    for library in catalogue["libraries"].iter() {
        let alias = accessor(&library.key);
        if accessors.contains(&*alias) || bundled.contains(&alias) {
            let apart = format!("{}:{}", library["group"].text, library["name"].text);
            named.extend(module(
                library
                    .given()
                    .or(library["module"].given())
                    .unwrap_or(&apart),
            ));
        }
    }
    named
}

fn module(coordinates: &str) -> Option<String> {
    let mut parts = coordinates.split(':');
    Some(format!("{}:{}", parts.next()?, parts.next()?))
}
