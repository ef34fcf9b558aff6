//! Files that ask for packages which no reader lists.

use callweave_facts::{file_name, folder_of};
use callweave_index::Graph;
use rustc_hash::FxHashSet;

use super::node::Node;
use super::{cargo, is_foreign, lists, nuget, package_json, parse, pyproject, read_text};
use crate::{Ecosystem, Unread};

/// The folders whose manifests have a lockfile.
pub(super) type Locked = FxHashSet<(Ecosystem, String)>;

const OTHER_FORMATS: &str = "bun.lock bun.lockb deno.lock pdm.lock pylock.toml pixi.lock conda-lock.yml \
    pubspec.lock Package.resolved Podfile.lock conan.lock mix.lock paket.lock packages.config Gopkg.lock";

/// Whether a manifest's text asks for any package.
type Asks = fn(path: &str, text: &str) -> bool;

fn manifest_of(name: &str) -> Option<(Ecosystem, Asks)> {
    Some(match name {
        "package.json" => (Ecosystem::Npm, |path, text| {
            has(path, text, |it| package_json::asked(it).next().is_some())
        }),
        "Cargo.toml" => (Ecosystem::Cargo, |path, text| {
            has(path, text, |it| cargo::asked(it).next().is_some())
        }),
        "composer.json" => (Ecosystem::Packagist, |path, text| {
            has(path, text, |it| {
                (it.within(&["require", "require-dev"])).any(|it| it.key.contains('/'))
            })
        }),
        "pyproject.toml" => (Ecosystem::PyPi, |path, text| {
            has(path, text, |it| !pyproject::asked(it).is_empty())
        }),
        "Pipfile" => (Ecosystem::PyPi, |path, text| {
            has(path, text, |it| {
                it.within(&["packages", "dev-packages"]).next().is_some()
            })
        }),
        "setup.py" | "setup.cfg" => (Ecosystem::PyPi, |_, text| text.contains("install_requires")),
        "Gemfile" | "gems.rb" => (Ecosystem::RubyGems, |_, text| {
            text.lines().any(|it| it.trim_start().starts_with("gem"))
        }),
        "build.gradle" | "build.gradle.kts" => {
            (Ecosystem::Maven, |_, text| text.contains("dependencies"))
        }
        "pom.xml" => (Ecosystem::Maven, |_, text| text.contains("<dependency>")),
        _ if nuget::is_project(name) => (Ecosystem::NuGet, |_, text| {
            text.contains("<PackageReference")
        }),
        _ => return None,
    })
}

/// A manifest that does not parse may ask for anything.
fn has(path: &str, text: &str, test: fn(&Node) -> bool) -> bool {
    parse(path, text).map_or(true, |it| test(&it))
}

pub(super) fn find(graph: &Graph, locked: &Locked) -> Vec<Unread> {
    let unread = graph.files().listed().filter_map(|(id, file)| {
        let (path, name) = (&*file.path, file_name(&file.path));
        let reason = if lists(OTHER_FORMATS, name) {
            "its format is not read"
        } else {
            let (ecosystem, asks) = manifest_of(name)?;
            if locked.contains(&(ecosystem, folder_of(path).to_owned()))
                || !file.is_indexed()
                || is_foreign(path)
                || !asks(path, &read_text(graph, id)?)
            {
                return None;
            }
            match name {
                "pom.xml" => "Maven has no lockfile",
                _ => "it has dependencies and no lockfile",
            }
        };
        (!is_foreign(path)).then(|| Unread {
            file: path.to_owned(),
            reason: reason.to_owned(),
        })
    });
    unread.collect()
}
