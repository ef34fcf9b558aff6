//! How Ruby code is used with no call in sight.

use callweave_resolve::Tree;

use crate::usage::{Package, Usage};

pub(super) static USAGE: Usage = Usage {
    manifests: &["Gemfile"],
    package,
    is_duck_typed: true,
    inert: "Object StandardError Struct",
    // An operator or a setter is used without its name being spelled.
    is_kept: |name, _| name.ends_with('=') || !name.contains(char::is_alphabetic),
    comments: &["# "],
    lookups: &["send(", "send ", "const_get", "method("],
    ..Usage::USUAL
};

fn package(tree: &dyn Tree, folder: &str) -> Package {
    let mut files = tree.files_in(folder).into_iter();
    let is_gem = files.any(|it| tree.path(it).ends_with(".gemspec"));
    Package {
        is_library: is_gem.then_some(true),
        ..Package::default()
    }
}
