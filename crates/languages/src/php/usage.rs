//! How PHP code is used with no call in sight.

use callweave_resolve::Tree;
use serde_json::Value;

use crate::customs::text_of;
use crate::usage::{Package, Usage};

const MANIFEST: &str = "composer.json";

pub(super) static USAGE: Usage = Usage {
    manifests: &[MANIFEST],
    package,
    is_duck_typed: true,
    ignores_case: true,
    inert: "Exception RuntimeException InvalidArgumentException ReturnTypeWillChange",
    lookups: &[
        "$this->$",
        "$this->{",
        "::$$",
        "[$this, $",
        "call_user_func",
    ],
    ..Usage::USUAL
};

fn package(tree: &dyn Tree, folder: &str) -> Package {
    let text = text_of(tree, folder, MANIFEST).unwrap_or_default();
    let manifest: Value = serde_json::from_str(&text).unwrap_or_default();
    Package {
        is_library: manifest["type"].as_str().map(|it| it != "project"),
        ..Package::default()
    }
}
