//! `deps`: what is read, chains, and the code that uses a package.

use serde_json::{Value, json};

use crate::scratch::{Scratch, assert_has, places};

const NPM_LOCK: &str = r#"{"lockfileVersion": 3, "packages": {
  "": {"dependencies": {"web": "1", "dash": "4", "old": "npm:tick@1"}, "devDependencies": {"lint": "1"}},
  "legacy": {"dependencies": {"dash": "3"}},
  "legacy/node_modules/dash": {"version": "3.0.0"},
  "node_modules/dash": {"version": "4.0.0"},
  "node_modules/dash.merge": {"version": "1.0.0"},
  "node_modules/lint": {"version": "1.0.0", "dev": true, "dependencies": {"tick": "2"}},
  "node_modules/old": {"name": "tick", "version": "1.0.0"},
  "node_modules/send": {"version": "1.0.0", "dependencies": {"tick": "2"}},
  "node_modules/tick": {"version": "2.0.0"},
  "node_modules/web": {"version": "1.0.0", "dependencies": {"send": "1"}}
}}"#;

fn shop() -> Scratch {
    Scratch::new(&[
        ("package-lock.json", NPM_LOCK),
        (
            "src/app.js",
            "import { merge, pick } from 'dash';\nimport old from 'old';\nmerge({});\npick({});\nmerge([]);\nold(1);\n",
        ),
        (
            "legacy/app.js",
            "const dash = require('dash');\ndash.pluck([]);\n",
        ),
    ])
}

fn versions(scratch: &Scratch, package: &str) -> Vec<Value> {
    scratch.json(&["deps", package])["versions"]
        .as_array()
        .unwrap()
        .clone()
}

/// The imports, then the other uses under their names.
fn uses(version: &Value) -> Vec<String> {
    let mut uses = places(&version["imports"], &[]);
    for name in version["names"].as_array().unwrap() {
        let sites = places(&name["sites"], &[]).join(" ");
        uses.push(format!("{} {sites}", name["name"].as_str().unwrap()));
    }
    uses
}

fn uses_of(scratch: &Scratch, package: &str) -> Vec<String> {
    uses(&versions(scratch, package)[0])
}

#[test]
fn the_summary_counts_packages_and_uses() {
    let text = shop().text(&["deps"]);
    assert_has(
        &text,
        "package-lock.json (npm 3): 8 packages, 5 direct, 3 indirect, 1 for development\n",
    );
    assert_has(&text, "  dash 4.0.0  1 import and 3 calls in 1 file\n");
    assert_has(&text, "  not imported: lint 1.0.0 (dev), web 1.0.0\n");
    assert_has(
        &text,
        "  several versions: dash 3.0.0 4.0.0, tick 1.0.0 2.0.0\n",
    );
}

#[test]
fn each_version_gets_the_code_that_sees_it() {
    let scratch = shop();
    let found = versions(&scratch, "dash");
    assert_eq!(
        uses(&found[0]),
        ["legacy/app.js:1", "dash.pluck legacy/app.js:2"]
    );
    assert_eq!(
        uses(&found[1]),
        [
            "src/app.js:1",
            "dash.merge src/app.js:3 src/app.js:5",
            "dash.pick src/app.js:4"
        ]
    );
    assert_eq!(found[1]["line"], 5);
    assert_eq!(
        uses_of(&scratch, "old"),
        ["src/app.js:2", "old.default src/app.js:6"]
    );
    assert!(uses_of(&scratch, "tick@2.0.0").is_empty());
    assert!(uses_of(&scratch, "dash.merge").is_empty());
}

#[test]
fn what_is_shipped_is_explained_by_what_is_shipped() {
    let text = shop().text(&["deps", "tick@2.0.0"]);
    assert_has(&text, "chain: web@1.0.0 > send@1.0.0 > tick@2.0.0\n");
    assert_has(&text, "needed by: lint@1.0.0, send@1.0.0\n");
}

#[test]
fn an_inner_lockfile_takes_the_code_below_it() {
    let scratch = shop();
    scratch.write("site/package-lock.json", NPM_LOCK);
    scratch.write("site/page.js", "import 'dash';\n");
    let found = versions(&scratch, "dash@4.0.0");
    assert_eq!(places(&found[0]["imports"], &[]), ["src/app.js:1"]);
    assert_eq!(uses(&found[1]), ["site/page.js:1"]);

    let text = scratch.text(&["deps", "--path", "site"]);
    assert!(
        text.contains("\nsite/package-lock.json") && !text.contains("\npackage-lock"),
        "{text}"
    );
    let text = scratch.text(&["deps", "--path", "legacy"]);
    assert_has(&text, "  not imported: dash 4.0.0, ");
    assert_has(&text, "  dash 3.0.0  1 import and 1 call");
    scratch
        .run(&["deps", "--path", "nowhere"])
        .assert_fails(1, "nothing matches");
}

#[test]
fn an_unknown_package_gets_the_nearest_and_what_was_not_read() {
    let scratch = shop();
    scratch
        .run(&["deps", "dahs"])
        .assert_fails(1, "nearest: dash");
    scratch
        .run(&["deps", "tick@9"])
        .assert_fails(1, "nearest: tick@1.0.0, tick@2.0.0");
    scratch.write("api/Cargo.toml", "[dependencies]\nserde = \"1\"\n");
    scratch
        .run(&["deps", "serde"])
        .assert_fails(1, "api/Cargo.toml was not read");
}

#[test]
fn what_is_not_read_is_named_with_its_reason() {
    let scratch = Scratch::new(&[
        ("a/package-lock.json", "{\"lockfileVersion\": 5}"),
        ("b/Cargo.lock", "version = 4\n<<<<<<< HEAD\n"),
        ("b/Cargo.toml", "[dependencies]\nserde = \"1\"\n"),
        (
            "c/pnpm-lock.yaml",
            "lockfileVersion: '9.0'\na: &a [1]\nb: *a\n",
        ),
        ("d/composer.lock", ""),
        ("e/package.json", "{\"dependencies\": {\"dash\": \"4\"}}"),
        ("f/package.json", "{\"name\": \"asks-for-nothing\"}"),
        ("g/pom.xml", "<dependency></dependency>"),
        ("h/bun.lock", "{}"),
        ("i/go.mod", "module m\nrequire (\n"),
        (
            "j/pnpm-lock.yaml",
            "lockfileVersion: 9\npackages: {a@1: {}}\n",
        ),
        ("tests/fixtures/yarn.lock", "broken"),
        (
            "vendor/x/package.json",
            "{\"dependencies\": {\"dash\": \"4\"}}",
        ),
    ]);
    assert_has(
        &scratch.text(&["deps"]),
        "no lockfile was read

not read, so not checked
  a/package-lock.json: version 5 of its format is not known, only 1 to 4
  b/Cargo.lock: line 2 has a merge conflict
  c/pnpm-lock.yaml: line 3 has a YAML alias
  d/composer.lock: it is empty
  e/package.json: it has dependencies and no lockfile
  g/pom.xml: Maven has no lockfile
  h/bun.lock: its format is not read
  i/go.mod: the block on line 2 is not closed
  j/pnpm-lock.yaml: some of its packages have no snapshot
left out as fixtures or vendored: tests/fixtures/yarn.lock
",
    );
}

#[test]
fn a_lockfile_that_the_index_skips_is_read_up_to_a_limit() {
    let padded = |bytes| NPM_LOCK.replace('\n', "") + &" ".repeat(bytes);
    let scratch = Scratch::new(&[
        ("dense/package-lock.json", &padded(10_000)),
        ("large/package-lock.json", &padded(5 << 20)),
    ]);
    let huge = std::fs::File::create(scratch.root.join("yarn.lock")).unwrap();
    huge.set_len(65 << 20).unwrap();
    assert_eq!(scratch.skipped().len(), 3);
    let text = scratch.text(&["deps"]);
    assert_has(&text, "dense/package-lock.json (npm 3): 8 packages");
    assert_has(&text, "large/package-lock.json (npm 3): 8 packages");
    assert_has(
        &text,
        "yarn.lock: it has 68157440 bytes, and the limit is 67108864",
    );
    assert_has(
        &scratch.text(&["deps", "--path", "dense/package-lock.json"]),
        "8 packages",
    );
}

#[test]
fn a_go_import_belongs_to_the_longest_module_whether_vendored_or_not() {
    let scratch = Scratch::new(&[
        (
            "go.mod",
            "module m\ngo 1.22\ntoolchain go1.22.3\nrequire (\n\tx.io/sdk v1.0.0\n\tx.io/sdk/s3 v1.1.0\n\tx.io/far v1.0.0 // indirect\n)\n",
        ),
        (
            "main.go",
            "package main\nimport \"x.io/sdk/s3/types\"\nimport \"strings\"\nfunc main() {\n\ttypes.New()\n\tstrings.Split(\"\", \"\")\n}\n",
        ),
    ]);
    let expected = ["main.go:2", "types.New main.go:5"];
    assert_eq!(uses_of(&scratch, "s3"), expected);
    assert!(uses_of(&scratch, "x.io/sdk").is_empty());
    assert_eq!(
        uses_of(&scratch, "stdlib"),
        ["main.go:3", "strings.Split main.go:6"]
    );
    assert_has(&scratch.text(&["deps", "far"]), "chain: not known");
    scratch.write(
        "vendor/x.io/sdk/s3/types/types.go",
        "package types\nfunc New() {}\n",
    );
    assert_eq!(uses_of(&scratch, "s3"), expected);
}

#[test]
fn a_python_distribution_is_unused_only_if_every_import_is_explained() {
    let scratch = Scratch::new(&[
        (
            "requirements/base.txt",
            "PyYAML==6.0\npython-dateutil==2.9\nodd-name==1\n",
        ),
        (
            "app.py",
            "import os\nimport yaml\nfrom dateutil import parser\nyaml.load('')\n",
        ),
    ]);
    assert_eq!(
        uses_of(&scratch, "pyyaml"),
        ["app.py:2", "yaml.load app.py:4"]
    );
    assert_eq!(uses_of(&scratch, "python_dateutil"), ["app.py:3"]);
    assert_has(&scratch.text(&["deps"]), "not imported: odd-name 1");
    scratch.write("more.py", "import stranger\n");
    assert_has(&scratch.text(&["deps"]), "use not known: odd-name 1");
}

#[test]
fn a_crate_that_is_only_spelt_is_not_called_unused() {
    let locked = |name| {
        format!("[[package]]\nname = \"{name}\"\nversion = \"1.0.0\"\nsource = \"registry+r\"\n")
    };
    let own = "[[package]]\nname = \"app\"\nversion = \"0.1.0\"\ndependencies = [\"big-json\", \"cores\", \"idle\"]\n";
    let scratch = Scratch::new(&[
        (
            "Cargo.lock",
            &(["big-json", "cores", "idle"].map(locked).concat() + own),
        ),
        (
            "Cargo.toml",
            "[package]\nname = \"app\"\n[dependencies]\njson = { package = \"big-json\" }\ncores = \"1\"\nidle = \"1\"\n",
        ),
        (
            "src/main.rs",
            "fn main() {\n    json::parse(None.unwrap_or_else(cores::count));\n}\n",
        ),
    ]);
    assert_eq!(versions(&scratch, "big-json")[0]["uses"]["calls"], 1);
    assert_eq!(versions(&scratch, "cores")[0]["uses"], Value::Null);
    assert_eq!(
        versions(&scratch, "idle")[0]["uses"],
        json!({"imports": 0, "calls": 0, "files": 0})
    );
}

#[test]
fn php_ruby_java_and_csharp_are_matched_by_namespace() {
    let scratch = Scratch::new(&[
        (
            "composer.lock",
            r#"{"packages": [{"name": "acme/http", "version": "1", "autoload": {"psr-4": {"Acme\\Web\\": "src"}}},
                {"name": "acme/helpers", "version": "1", "autoload": {"files": ["all.php"]}}]}"#,
        ),
        ("a.php", "<?php\nuse Acme\\Web\\Client;\nClient::send();\n"),
        (
            "Gemfile.lock",
            "GEM\n  specs:\n    rest-client (2.0)\n    puma (6.0)\nDEPENDENCIES\n  puma\n",
        ),
        ("a.rb", "RestClient.get('')\n"),
        (
            "gradle.lockfile",
            "org.apache.commons:commons-text:1.9=runtimeClasspath\n",
        ),
        (
            "A.java",
            "import org.apache.commons.text.WordUtils;\nclass A { void f() { WordUtils.wrap(); } }\n",
        ),
        (
            "packages.lock.json",
            r#"{"version": 1, "dependencies": {"net8.0": {"Acme.Json": {"type": "Direct", "resolved": "1.0.0"}}}}"#,
        ),
        ("A.cs", "using Acme.Json.Linq;\nclass A {}\n"),
    ]);
    let counts = |package| {
        let uses = &versions(&scratch, package)[0]["uses"];
        uses["imports"].as_u64().zip(uses["calls"].as_u64())
    };
    assert_eq!(counts("acme/http"), Some((1, 1)));
    assert_eq!(counts("rest-client"), Some((0, 1)));
    assert_eq!(counts("commons-text"), Some((1, 1)));
    assert_eq!(counts("acme.json"), Some((1, 0)));
    assert_eq!((counts("acme/helpers"), counts("puma")), (None, None));
    scratch.write(
        "vendor/acme/http/src/Client.php",
        "<?php\nnamespace Acme\\Web;\nclass Client { static function send() {} }\n",
    );
    assert_eq!(counts("acme/http"), Some((1, 1)));
}
