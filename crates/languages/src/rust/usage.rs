//! How Rust code is used with no call in sight.

use callweave_facts::{FileFacts, Visibility, file_name, join_path};
use callweave_resolve::Tree;
use serde_json::Value;

use super::modules::Specifier;
use crate::customs::text_of;
use crate::paths::in_folder;
use crate::usage::{Dependency, Hooks, Loading, Package, Reach, Start, Usage};

const MANIFEST: &str = "Cargo.toml";
const TABLES: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];

pub(super) static USAGE: Usage = Usage {
    manifests: &[MANIFEST],
    package,
    loading: Loading::ByDeclaration,
    holds: |path, part| {
        let roots = ["mod.rs", "lib.rs", "main.rs"];
        match roots.contains(&file_name(path)) {
            true => part.starts_with(&path[..path.len() - file_name(path).len()]),
            false => part.starts_with(&format!("{}/", path.trim_end_matches(".rs"))),
        }
    },
    start: |path, _| {
        let is_target = path.ends_with("main.rs") || path == "build.rs" || path.contains("/bin/");
        is_target.then_some(Start::Program)
    },
    is_reflective: false,
    hooks: Hooks::Declared,
    reach: |facts, it| match it.visibility {
        Visibility::Private if !declares_modules(facts) => Reach::File,
        _ => Reach::Project,
    },
    inert: "inline cold must_use track_caller cfg doc allow warn deny expect forbid deprecated repr \
        non_exhaustive serde skip instrument async_trait macro_use error target_feature Debug Clone Copy PartialEq Eq \
        PartialOrd Ord Hash Default Serialize Deserialize Error",
    is_kept: |name, head| {
        let is_allowed = |lint: &str| {
            let mut attributes = head
                .split("#[")
                .skip(1)
                .filter_map(|it| it.split(']').next());
            // A lint that is allowed on a condition is for code that some other build uses, and every build is read.
            let holds = |it: &str| lint == "no_mangle" || !it.starts_with("cfg_attr");
            attributes.any(|it| holds(it) && it.split(['(', ')', ',', ' ']).any(|it| it == lint))
        };
        // serde's `with` names only the module of these.
        matches!(name, "serialize" | "deserialize")
            || name.starts_with('_')
            || head.contains("extern ")
            || ["dead_code", "unused", "no_mangle"]
                .into_iter()
                .any(is_allowed)
            || head.contains("macro_rules") && is_allowed("unused_macros")
    },
    ..Usage::USUAL
};

/// A child module sees its parent's private names, and so does included text.
fn declares_modules(facts: &FileFacts) -> bool {
    let mut specifiers = facts.specifiers().filter_map(Specifier::parse);
    specifiers.any(|it| matches!(it, Specifier::Declared(_)))
        || facts
            .references
            .iter()
            .any(|it| facts.spells(it.name, "include"))
}

fn package(tree: &dyn Tree, folder: &str) -> Package {
    let text = text_of(tree, folder, MANIFEST).unwrap_or_default();
    let manifest: Value = toml::from_str(&text).unwrap_or_default();
    let root = manifest["lib"]["path"].as_str().unwrap_or("src/lib.rs");
    let root = join_path(folder, root).filter(|it| tree.file(it).is_some());
    let publish = &manifest["package"]["publish"];
    let is_unpublished = match publish["workspace"] == true {
        true => callweave_facts::folders_from(folder).any(|above| {
            let text = text_of(tree, above, MANIFEST).unwrap_or_default();
            toml::from_str::<Value>(&text)
                .is_ok_and(|it| it["workspace"]["package"]["publish"] == false)
        }),
        false => *publish == false,
    };
    let targets = manifest["bin"].as_array().into_iter().flatten();
    let programs = targets
        .filter_map(|it| it["path"].as_str())
        .chain(manifest["package"]["build"].as_str());
    let platforms = manifest["target"].as_object().into_iter().flatten();
    let tables = (std::iter::once(&manifest).chain(platforms.map(|it| it.1)))
        .flat_map(|it| TABLES.map(|table| it[table].as_object()))
        .flatten()
        .flatten();
    let features = manifest["features"].to_string();
    let dependency = |(name, details): (&String, &Value)| {
        let mut dependency = Dependency::new(name, &in_folder(folder, MANIFEST), &text);
        let unnumbered = name
            .trim_end_matches(|it: char| it.is_ascii_digit())
            .strip_suffix('-');
        let bare = [
            name.strip_prefix("rust-"),
            name.strip_prefix("tiny-"),
            name.strip_suffix("-rs"),
            unnumbered,
        ];
        let others = bare.into_iter().flatten().map(str::to_owned);
        (dependency.spellings).extend(others.chain([name.replace('-', "")]));
        if name.ends_with("-sys") || name.ends_with("-src") {
            dependency.doubt = Some("it may be there to be linked");
        } else if !details["features"].is_null()
            || details["default-features"] == false
            || features.contains(&format!("\"{name}"))
        {
            dependency.doubt = Some("it may be there to choose features");
        }
        dependency
    };
    Package {
        is_library: match root {
            Some(_) if is_unpublished => None,
            _ => Some(root.is_some()),
        },
        exports: Vec::from_iter(root.map(|it| vec![it])),
        is_leaky: false,
        programs: programs
            .filter_map(|it| Some(vec![join_path(folder, it)?]))
            .collect(),
        dependencies: tables.map(dependency).collect(),
    }
}
