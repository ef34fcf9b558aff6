//! `deps` against a database of advisories: what matches, how near it is, and the gate.

use std::fs;

use serde_json::{Value, json};

use crate::scratch::{Outcome, Scratch, assert_has, places};

const GO_MOD: &str = "module shop

go 1.22

require (
\texample.test/markup v1.2.0
\texample.test/idle v0.3.0 // indirect
)
";
const MAIN_GO: &str = "package main

import \"example.test/markup/html\"

func main() {
\thtml.Parse(\"x\")
\tscanner := html.NewScanner()
\tscanner.Next()
}
";
const CRITICAL: &str = "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H";

pub fn go_project() -> Scratch {
    Scratch::new(&[("go.mod", GO_MOD), ("main.go", MAIN_GO)])
}

/// Each package but `kit` and `pad` comes through `kit`.
fn npm_project() -> Scratch {
    let lock = json!({ "lockfileVersion": 3, "packages": {
        "": { "dependencies": { "kit": "1", "pad": "1" } },
        "node_modules/kit": { "version": "1.0.0", "dependencies": { "deep": "2", "fork": "1" } },
        "node_modules/pad": { "version": "1.0.0" },
        "node_modules/deep": { "version": "2.1.0" },
        "node_modules/fork": { "version": "1.0.0", "resolved": "git+ssh://git@example.test/fork.git#abc" },
    }});
    Scratch::new(&[
        (
            "package.json",
            r#"{"dependencies": {"kit": "1", "pad": "1"}}"#,
        ),
        ("package-lock.json", &format!("{lock:#}")),
        (
            "app.js",
            "import { run } from 'kit';\nimport 'pad';\nrun();\n",
        ),
    ])
}

/// A flaw in every version before `fixed`.
pub fn record(id: &str, ecosystem: &str, name: &str, fixed: &str) -> Value {
    json!({
        "id": id,
        "modified": "2024-03-01T10:00:00Z",
        "summary": format!("Flaw in {name}"),
        "affected": [{
            "package": { "ecosystem": ecosystem, "name": name },
            "ranges": [{ "type": "SEMVER", "events": [{ "introduced": "0" }, { "fixed": fixed }] }],
        }],
    })
}

pub fn markup(id: &str) -> Value {
    record(id, "Go", "example.test/markup", "1.3.0")
}

pub fn with(mut record: Value, key: &str, value: Value) -> Value {
    record[key] = value;
    record
}

fn rated(record: Value, severity: &str) -> Value {
    with(record, "database_specific", json!({ "severity": severity }))
}

fn within(mut record: Value, specific: Value) -> Value {
    record["affected"][0]["ecosystem_specific"] = specific;
    record
}

/// Writes a file of the database that [`CHECK`] reads.
pub fn store(project: &Scratch, name: &str, bytes: impl AsRef<[u8]>) {
    project.write(project.home.join("db").join(name), bytes);
}

pub fn store_all(project: &Scratch, records: &[Value]) {
    for it in records {
        store(
            project,
            &format!("{}.json", it["id"].as_str().unwrap()),
            it.to_string(),
        );
    }
}

pub const CHECK: [&str; 3] = ["deps", "--advisories", "../home/db"];

pub fn gate(project: &Scratch, level: &str) -> Outcome {
    project.run(&[&CHECK[..], &["--fail-on", level]].concat())
}

/// Some fields of each advisory that was found.
pub fn found(answer: &Value, fields: &[&str]) -> Vec<String> {
    let describe = |it: &Value| {
        let values = fields
            .iter()
            .map(|field| it[field].to_string().replace('"', ""));
        Vec::from_iter(values).join(" ")
    };
    let all = answer["advisories"]["found"].as_array().unwrap();
    all.iter().map(describe).collect()
}

#[test]
fn go_symbols_decide_the_reach_and_reach_outranks_severity() {
    let project = go_project();
    let at = |id, package: &str, symbols: &[&str]| {
        let path = format!("example.test/markup/{package}");
        within(
            markup(id),
            json!({ "imports": [{ "path": path, "symbols": symbols }] }),
        )
    };
    store_all(
        &project,
        &[
            rated(at("A", "xml", &["Parse"]), "CRITICAL"),
            rated(at("B", "html", &["Render", "Next", "Node.Parse"]), "HIGH"),
            rated(at("C", "html", &["Parse"]), "LOW"),
            rated(at("D", "html", &["Scanner.Next"]), "MODERATE"),
            record("E", "Go", "example.test/idle", "0.4.0"),
            record("F", "Go", "example.test/markup", "1.2.0"),
            with(markup("G"), "withdrawn", json!("2024-04-01T00:00:00Z")),
        ],
    );
    let answer = project.json(&CHECK);
    assert_eq!(
        found(&answer, &["id", "reach", "severity", "fixed"]),
        [
            "D called medium v1.3.0",
            "C called low v1.3.0",
            "B imported high v1.3.0",
            "A required critical v1.3.0",
            "E required null v0.4.0",
        ]
    );
    let sites = |at: usize| places(&answer["advisories"]["found"][at]["sites"], &[]);
    assert_eq!(
        [0, 1, 2].map(sites),
        [["main.go:8"], ["main.go:6"], ["main.go:3"]]
    );
    let text = project.text(&CHECK);
    assert_has(
        &text,
        "5 found (2 called, 1 imported, 2 only required); 2 packages checked",
    );
    assert_has(&text, "Go: 7 records, the newest of 2024-03-01");
    assert_has(&text, "main.go:6  html.Parse(\"x\")");
    assert_eq!(
        found(&project.json(&[&CHECK[..], &["idle"]].concat()), &["id"]),
        ["E"]
    );
}

#[test]
fn rust_functions_are_matched_under_any_path() {
    let source = "source = \"registry+https://github.com/rust-lang/crates.io-index\"";
    let lock = format!(
        "version = 4\n[[package]]\nname = \"app\"\nversion = \"0.1.0\"\ndependencies = [\"tiny-vec\"]\n\
         [[package]]\nname = \"tiny-vec\"\nversion = \"0.5.0\"\n{source}\n"
    );
    let project = Scratch::new(&[
        (
            "Cargo.toml",
            "[package]\nname = \"app\"\n[dependencies]\ntiny-vec = \"0.5\"\n",
        ),
        ("Cargo.lock", &lock),
        (
            "src/lib.rs",
            "use tiny_vec::Tiny;\npub fn f() {\n    let v = Tiny::new();\n    v.grow();\n}\n",
        ),
    ]);
    let at = |id, function: &str| {
        let specific = json!({ "affects": { "functions": [format!("tiny_vec::{function}")] } });
        within(record(id, "crates.io", "tiny-vec", "0.6.0"), specific)
    };
    let records = [
        at("A", "raw::Tiny::grow"),
        at("B", "raw::Tiny::new"),
        at("C", "Drain::new"),
        at("D", "Tiny::spill"),
    ];
    store_all(&project, &records);
    assert_eq!(
        found(&project.json(&CHECK), &["id", "reach"]),
        ["A called", "B called", "C imported", "D imported"]
    );
}

#[test]
fn without_symbols_any_call_counts_and_an_indirect_package_shows_its_way_in() {
    let project = npm_project();
    let names = ["deep", "fork", "kit", "pad"];
    store_all(&project, &names.map(|it| record(it, "npm", it, "3.0.0")));
    let answer = project.json(&CHECK);
    assert_eq!(
        found(&answer, &["id", "reach", "chain", "direct_reach"]),
        [
            "kit called [kit] null",
            "pad imported [pad] null",
            "deep required [kit,deep] called"
        ]
    );
    let text = project.text(&CHECK);
    assert_has(&text, "any call into the package counts: app.js:3");
    assert_has(&text, "through kit > deep; kit is called");
    assert_has(&text, "3 packages checked, 1 not checked");
    assert_has(&text, "not checked, as it comes from git: fork 1.0.0");
}

#[test]
fn aliases_are_one_flaw_with_the_least_version_that_all_call_fixed() {
    let project = go_project();
    let mut first = with(markup("A"), "aliases", json!(["CVE-1"]));
    first["affected"][0]["ranges"][0]["events"] = json!([
        { "introduced": "0" }, { "fixed": "1.1.0" },
        { "introduced": "1.2.0" }, { "fixed": "1.2.5" },
        { "introduced": "2.0.0" }, { "fixed": "2.0.1" },
    ]);
    let second = with(
        markup("B"),
        "severity",
        json!([{ "type": "CVSS_V3", "score": CRITICAL }]),
    );
    let bridge = with(rated(markup("C"), "LOW"), "aliases", json!(["B", "CVE-1"]));
    store_all(&project, &[first, second, bridge]);
    assert_eq!(
        found(
            &project.json(&CHECK),
            &["id", "aliases", "severity", "fixed"]
        ),
        ["A [B,C,CVE-1] critical v1.3.0"]
    );
}

#[test]
fn the_gate_counts_severity_and_takes_the_unrated_for_the_worst() {
    let project = go_project();
    let codes = || ["any", "medium", "high", "critical"].map(|it| gate(&project, it).code);
    store_all(
        &project,
        &[record("A", "Go", "example.test/other", "9.0.0")],
    );
    assert_has(
        &project.text(&CHECK),
        "advisories: none found; 2 packages checked",
    );
    assert_eq!(codes(), [0, 0, 0, 0]);
    let mut notice = markup("A");
    notice["affected"][0]["database_specific"] = json!({ "informational": "unmaintained" });
    store_all(&project, &[notice]);
    assert_eq!(codes(), [1, 0, 0, 0]);
    store_all(&project, &[rated(markup("A"), "MODERATE")]);
    assert_eq!(codes(), [1, 1, 0, 0]);
    store_all(&project, &[markup("A")]);
    assert_eq!(codes(), [1, 1, 1, 1]);
}

#[test]
fn what_was_not_checked_never_passes_for_clean() {
    let project = npm_project();
    assert_has(
        &project.text(&["deps"]),
        "advisories: not checked; give an OSV database",
    );
    assert_eq!(project.json(&["deps"])["advisories"]["found"], Value::Null);
    project
        .run(&["deps", "--fail-on", "any"])
        .assert_fails(2, "no advisories to check");

    // Go's archive has a record that it shares with npm.
    let mut shared = markup("B");
    let entry = record("B", "npm", "other", "1.0.0")["affected"][0].take();
    shared["affected"].as_array_mut().unwrap().push(entry);
    store_all(
        &project,
        &[record("A", "Go", "example.test/other", "9.0.0"), shared],
    );
    let outcome = gate(&project, "critical");
    assert_eq!(outcome.code, 1);
    assert_has(&outcome.stdout, "advisories: no package could be checked");
    assert_has(
        &outcome.stdout,
        "as the database has nothing on npm: deep 2.1.0",
    );

    project.write("go.mod", "module shop\nrequire example.test/idle v0.3.0\n");
    let outcome = gate(&project, "critical");
    assert_eq!(outcome.code, 1);
    assert_has(&outcome.stdout, "1 package checked, 4 not checked");

    store_all(&project, &[record("C", "npm", "pad", "next")]);
    assert_has(
        &project.text(&CHECK),
        "the affected versions cannot be read in C: pad 1.0.0",
    );
}

#[test]
fn a_damaged_lockfile_fails_the_gate() {
    let project = go_project();
    store_all(
        &project,
        &[record("A", "Go", "example.test/other", "9.0.0")],
    );
    project.write("web/package-lock.json", "<<<<<<< HEAD");
    let outcome = gate(&project, "critical");
    assert_eq!(outcome.code, 1);
    assert_has(
        &outcome.stdout,
        "not checked: what was not read of web/package-lock.json, Go's standard library",
    );
}

#[test]
fn an_unresolved_call_of_an_affected_name_counts() {
    let project = go_project();
    project.replace("main.go", "scanner.Next()", "unknown().Render()");
    let imports =
        json!({ "imports": [{ "path": "example.test/markup/html", "symbols": ["Render"] }] });
    store_all(&project, &[within(markup("A"), imports)]);
    assert_has(
        &project.text(&CHECK),
        "main.go:8  unknown().Render()  [by name only]",
    );
}

#[test]
fn only_the_user_names_a_source() {
    let project = go_project();
    store_all(&project, &[markup("A")]);
    let settings = project.home.join(".config/callweave/callweave.toml");
    project.write(&settings, "advisories = \"~/db\"");
    assert_eq!(found(&project.json(&["deps"]), &["id"]), ["A"]);
    fs::remove_file(settings).unwrap();
    for line in ["advisories = \"db\"", "osv_url = \"http://127.0.0.1\""] {
        project.write("callweave.toml", line);
        project
            .run(&["deps"])
            .assert_fails(2, "a repository cannot set");
    }
}
