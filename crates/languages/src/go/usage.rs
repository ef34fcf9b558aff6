//! How Go code is used with no call in sight.

use callweave_facts::Visibility;
use callweave_resolve::Tree;

use crate::customs::text_of;
use crate::paths::in_folder;
use crate::usage::{Dependency, Hooks, Package, Reach, Start, Usage};

const MANIFEST: &str = "go.mod";

pub(super) static USAGE: Usage = Usage {
    manifests: &[MANIFEST],
    package,
    is_closed: |path, text| {
        let is_main = |line: &str| line.split_whitespace().take(2).eq(["package", "main"]);
        path.split('/').any(|it| it == "internal") || text.lines().any(is_main)
    },
    start: |_, text| text.contains("//go:build mage").then_some(Start::Loaded),
    is_reflective: false,
    hooks: Hooks::Structural,
    reach: |_, it| match it.visibility {
        Visibility::Public => Reach::Project,
        _ => Reach::Folder,
    },
    is_kept: |name, head| {
        matches!(name, "_" | "init")
            || [
                "//export ",
                "//go:linkname",
                "//go:wasmexport",
                "//nolint",
                "//lint:ignore",
            ]
            .iter()
            .any(|it| head.contains(it))
    },
    directives: &["//go:linkname"],
    ..Usage::USUAL
};

fn package(tree: &dyn Tree, folder: &str) -> Package {
    let text = text_of(tree, folder, MANIFEST).unwrap_or_default();
    let (mut dependencies, mut is_in_block) = (Vec::new(), false);
    let tools: Vec<&str> = text.lines().filter(|it| !it.contains(" v")).collect();
    for (line, number) in text.lines().zip(1..) {
        let words: Vec<&str> = line.split_whitespace().collect();
        let module = match words[..] {
            ["require", "(", ..] | [")", ..] => {
                is_in_block = words[0] != ")";
                continue;
            }
            ["require", module, _, ..] => module,
            [module, _, ..] if is_in_block && !module.starts_with("//") => module,
            _ => continue,
        };
        let module = module.trim_matches('"');
        if !line.contains("// indirect") && !tools.iter().any(|it| it.contains(module)) {
            dependencies.push(Dependency {
                line: number,
                ..Dependency::new(module, &in_folder(folder, MANIFEST), "")
            });
        }
    }
    Package {
        // Any package that is not `main` or internal can be imported.
        is_library: Some(true),
        dependencies,
        ..Package::default()
    }
}
