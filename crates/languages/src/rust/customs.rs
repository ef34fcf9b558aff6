//! `cargo test`, and the crates that matter.

use callweave_facts::{Visibility, file_name, folder_of, folders_from, join_path};
use callweave_resolve::Tree;
use toml::{Table, Value};

use crate::customs::{Command, Customs, Hazard, Plan, TestName, Unseen, nearest, text_of};
use crate::paths::in_folder;

pub(super) static CUSTOMS: Customs = Customs {
    plan,
    checks: |tree, path| {
        let home = home(tree, path);
        vec![
            Command::new(home, "cargo check --all-targets"),
            Command::new(home, "cargo clippy --all-targets"),
        ]
    },
    is_collected: |test, _| {
        !test.names.is_empty() && !test.path.split('/').any(|it| it == "benches")
    },
    set_ups: &[],
    fixture: |_, _| None,
    unseen: Unseen::Macros,
    spreads_results: false,
    is_implicit: |name| {
        const OF_TRAITS: &[&str] = &[
            "fmt",
            "drop",
            "from",
            "try_from",
            "from_str",
            "next",
            "poll",
            "deref",
            "deref_mut",
            "eq",
            "cmp",
            "partial_cmp",
            "hash",
            "default",
            "clone",
            "index",
            "into_iter",
        ];
        OF_TRAITS.contains(&name)
    },
    checks_arity: |_| true,
    is_standard: |package| matches!(package, "std" | "core" | "alloc" | "proc_macro"),
    is_predefined: |_| false,
    may_see,
    guards_members: false,
    opens_member: |_, _, _| false,
    is_internal: |facts| facts.path.ends_with("main.rs") || facts.path.contains("src/bin/"),
    hazards: &[
        (
            Hazard::Execution,
            "std:process.Command std:Command tokio:process libloading",
        ),
        (Hazard::Sql, "rusqlite sqlx diesel postgres tokio-postgres"),
        (
            Hazard::Cryptography,
            "ring rustls openssl sha2 hmac aes-gcm argon2 jsonwebtoken",
        ),
        (
            Hazard::Deletion,
            "std:fs.remove_file std:fs.remove_dir_all tokio:fs.remove_file tokio:fs.remove_dir_all",
        ),
    ],
    logging: "log tracing slog",
    errors: "anyhow thiserror eyre snafu std:panic",
};

fn home<'p>(tree: &dyn Tree, path: &'p str) -> &'p str {
    nearest(tree, path, &["Cargo.toml"]).unwrap_or_default()
}

fn may_see(tree: &dyn Tree, from: &str, other: &str, visibility: Visibility) -> bool {
    let is_in_source = |path: &str| {
        path[home(tree, path).len()..]
            .trim_start_matches('/')
            .starts_with("src/")
    };
    let module = match file_name(other) {
        "mod.rs" | "lib.rs" | "main.rs" => folder_of(other),
        _ => other.trim_end_matches(".rs"),
    };
    from == other
        || !is_in_source(other)
        || match visibility {
            Visibility::Public => true,
            Visibility::Internal => home(tree, from) == home(tree, other) && is_in_source(from),
            Visibility::Private => folders_from(folder_of(from)).any(|it| it == module),
        }
}

/// Without white space: a file, and the attributes on the `mod` lines that lead to it.
fn gated_text(tree: &dyn Tree, path: &str) -> String {
    let squeezed = |path: &str| {
        text_of(tree, "", path).map_or(String::new(), |it| it.split_whitespace().collect())
    };
    let mut text = squeezed(path);
    for module in folders_from(path.trim_end_matches(".rs").trim_end_matches("/mod")) {
        let above = folder_of(module);
        let parents = ["lib.rs", "main.rs", "mod.rs"].map(|it| in_folder(above, it));
        for parent in parents
            .into_iter()
            .chain([format!("{above}.rs")])
            .map(|it| squeezed(&it))
        {
            let before = parent
                .split_once(&format!("mod{};", file_name(module)))
                .map(|it| it.0);
            text.extend(before.and_then(|it| it.rsplit([';', '}']).next()));
        }
    }
    text
}

fn plan(tree: &dyn Tree, test: &TestName<'_>) -> Plan {
    let home = home(tree, test.path);
    let manifest: Table = text_of(tree, home, "Cargo.toml")
        .and_then(|it| it.parse().ok())
        .unwrap_or_default();
    let path = test.path[home.len()..].trim_start_matches('/');
    let mut suite = Command::new(home, "cargo test");
    let (target, listed) = target_of(tree, home, &manifest, path);
    let text = gated_text(tree, test.path);
    let declared = manifest
        .get("features")
        .and_then(Value::as_table)
        .into_iter()
        .flat_map(Table::keys);
    // `--all-features` often fails to build, so only those that this test is likely to need are turned on.
    let is_wanted = |name: &&String| {
        *name == "full"
            || text.contains(&format!("#![cfg(feature=\"{name}\")]"))
            || (text.contains(&format!("#[cfg(feature=\"{name}\")]"))
                && !name.contains("unstable")
                && !name.contains("nightly"))
    };
    let required = listed
        .and_then(|it| it.get("required-features")?.as_array())
        .into_iter()
        .flatten();
    let mut features: Vec<&str> = declared
        .filter(is_wanted)
        .map(String::as_str)
        .chain(required.filter_map(Value::as_str))
        .collect();
    features.sort_unstable();
    features.dedup();
    if !features.is_empty() {
        suite = suite.with(format!("--features={}", features.join(",")));
    }
    Plan {
        runner: "cargo test",
        command: suite.clone().with(target),
        suite,
        // Filters match any part of a test's path, so the modules above its file are not needed.
        selector: (!test.names.is_empty()).then(|| test.names.join("::")),
        select: |names| std::iter::once("--".to_owned()).chain(names).collect(),
    }
}

/// The option that picks the crate of a file in a package, and that crate's entry in the manifest.
fn target_of<'m>(
    tree: &dyn Tree,
    home: &str,
    manifest: &'m Table,
    path: &str,
) -> (String, Option<&'m Value>) {
    let has = |path: &str| tree.file(&in_folder(home, path)).is_some();
    for (kind, folder) in [
        ("test", "tests/"),
        ("example", "examples/"),
        ("bin", "src/bin/"),
    ] {
        let usual = path
            .strip_prefix(folder)
            .and_then(|below| match below.split_once('/') {
                None => below.strip_suffix(".rs"),
                Some((name, _)) => has(&format!("{folder}{name}/main.rs")).then_some(name),
            });
        let text = |entry: &'m Value, key| entry.get(key).and_then(Value::as_str);
        let mut entries = manifest
            .get(kind)
            .and_then(Value::as_array)
            .into_iter()
            .flatten();
        let listed = entries.find(|&it| match text(it, "path") {
            Some(own) => join_path("", own).is_some_and(|own| own == path),
            None => usual.is_some() && text(it, "name") == usual,
        });
        if let Some(name) = listed.and_then(|it| text(it, "name")).or(usual) {
            return (format!("--{kind}={name}"), listed);
        }
    }
    let is_library = path.starts_with("src/") && has("src/lib.rs") && !has("src/main.rs");
    (
        (if is_library { "--lib" } else { "--tests" }).to_owned(),
        None,
    )
}
