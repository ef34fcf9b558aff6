//! Folders in which a package's name and version tell where it is.

use super::{Stated, below_home, user_folder};
use crate::licenses::Found;
use crate::licenses::folder::Folder;
use crate::licenses::manifests;
use crate::licenses::names::known;
use crate::{Origin, Package};

/// The longest real lines of POMs have half as many.
const MOST_PARENTS: usize = 10;

pub(super) fn cargo(homes: &[Folder], package: &Package) -> Option<Stated> {
    let release = format!("{}-{}", package.name, package.version);
    let vendors = homes.iter().filter_map(|it| it.at("vendor"));
    let vendored = vendors.flat_map(|it| [it.at(&release), it.at(&package.name)]);
    let registries =
        user_folder("CARGO_HOME", ".cargo").filter(|_| package.origin == Origin::Registry);
    let registries = registries
        .into_iter()
        .flat_map(|it| it.matching("registry/src/*"));
    let mut copies = vendored
        .chain(registries.map(|it| it.at(&release)))
        .flatten();
    copies.find_map(|it| manifests::cargo(&it)?.stated_for(package, &it))
}

/// A module declares no licence, so its files are all that there is.
pub(super) fn go(homes: &[Folder], package: &Package) -> Option<Stated> {
    if package.name == "stdlib" {
        return Some(Some(Found {
            expression: known("BSD-3-Clause").into(),
            source: "Go's own licence".to_owned(),
        }));
    }
    let (name, version) = (
        &package.name,
        format!("v{}", package.version.trim_start_matches('v')),
    );
    let vendored = homes
        .iter()
        .filter_map(|it| it.at("vendor"))
        .find_map(|vendor| {
            // `# module version`, or `# old => module version`, whose files stand under the old name.
            vendor.read("modules.txt")?.lines().find_map(|line| {
                let words = Vec::from_iter(line.strip_prefix("# ")?.split_whitespace());
                words
                    .ends_with(&[name, &version])
                    .then(|| vendor.at(words[0]))?
            })
        });
    let cached = || {
        let cache =
            user_folder("GOMODCACHE", "").or_else(|| user_folder("GOPATH", "go")?.at("pkg/mod"));
        // A capital is written as `!` and the small letter.
        let mut path = String::new();
        for letter in format!("{name}@{version}").chars() {
            path.extend(letter.is_ascii_uppercase().then_some('!'));
            path.push(letter.to_ascii_lowercase());
        }
        cache?.at(&path)
    };
    Some(vendored.or_else(cached)?.license_files())
}

pub(super) fn nuget(package: &Package) -> Option<Stated> {
    let (name, version) = (package.name.to_lowercase(), package.version.to_lowercase());
    let folder =
        user_folder("NUGET_PACKAGES", ".nuget/packages")?.at(&format!("{name}/{version}"))?;
    let manifest = manifests::nuspec(&folder, &format!("{name}.nuspec"))?;
    Some(manifest.license.or_else(|| folder.license_files()))
}

pub(super) fn maven(package: &Package) -> Option<Stated> {
    let gradle = user_folder("GRADLE_USER_HOME", ".gradle")
        .and_then(|it| it.at("caches/modules-2/files-2.1"));
    let maven = below_home(".m2/repository");
    let (mut name, mut version) = (package.name.clone(), package.version.clone());
    for _ in 0..MOST_PARENTS {
        let (group, artifact) = name.split_once(':')?;
        let release = |cache: &Option<Folder>, group: &str| {
            cache.as_ref()?.at(&format!("{group}/{artifact}/{version}"))
        };
        // Gradle keeps each file in a folder that is named by its hash.
        let hashed = release(&gradle, group)
            .into_iter()
            .flat_map(|it| it.matching("*"));
        let mut folders = hashed.chain(release(&maven, &group.replace('.', "/")));
        let file = format!("{artifact}-{version}.pom");
        match folders.find_map(|it| manifests::pom(&it, &file))? {
            (manifest, Some(parent)) if manifest.license.is_none() => (name, version) = parent,
            (manifest, _) => return Some(manifest.license),
        }
    }
    None
}
