//! `trends`: figures by commit, kept with the notes.

use serde_json::{Value, json};

use crate::scratch::{Scratch, assert_has};

fn history() -> Scratch {
    let scratch = Scratch::new(&[
        ("a.py", "import b\nb.run()\n"),
        ("b.py", "def run(): pass\n"),
    ])
    .committed();
    scratch.write("b.py", "def run(): pass\ndef _idle(): pass\n");
    scratch.commit();
    scratch.write("b.py", "import a\ndef run(): pass\n");
    scratch.commit();
    scratch
}

fn column(found: &Value, figure: &str) -> Vec<i64> {
    let commits = found["commits"].as_array().unwrap().iter();
    commits
        .map(|it| it["figures"][figure].as_i64().unwrap())
        .collect()
}

#[test]
fn regressions_are_called_out_and_the_newest_trips_the_gate() {
    let scratch = history();
    scratch.write("uncommitted.py", "def _not_counted(): pass\n");
    let found = scratch.json(&["trends"]);
    assert_eq!(column(&found, "dead_symbols"), [0, 1, 0]);
    assert_eq!(column(&found, "files_in_cycles"), [2, 0, 0]);
    let text = scratch.text(&["trends"]);
    assert_has(&text, "high: files in import cycles 0 -> 2\n");
    assert_has(&text, "medium: surely dead symbols 0 -> 1, since mended");
    assert_eq!(scratch.run(&["trends", "--fail-on", "high"]).code, 1);
    scratch.git("commit --quiet --allow-empty --message=nothing");
    assert_eq!(scratch.run(&["trends", "--fail-on", "any"]).code, 0);
    assert_eq!(
        column(&scratch.json(&["trends", "a.py", "--every", "2"]), "lines"),
        [2, 2]
    );
}

#[test]
fn a_commit_is_measured_once_for_each_method() {
    let scratch = history();
    let measured = || scratch.json(&["trends"])["measured"].clone();
    assert_eq!(measured(), json!(3));
    scratch.git("clean -xdf --quiet");
    assert_eq!(measured(), json!(0));
    scratch.write(
        "callweave.toml",
        "[[boundaries.deny]]\nfrom = 'b.py'\nto = 'a.py'\nreason = 'x'\n",
    );
    let found = scratch.json(&["trends"]);
    assert_eq!(
        (&found["measured"], column(&found, "violations")),
        (&json!(3), vec![1, 0, 0])
    );
}

#[test]
fn what_cannot_be_measured_or_kept_is_said() {
    let scratch = Scratch::new(&[("a.py", "x = 1\n")]);
    assert_has(&scratch.run(&["trends"]).stderr, "there are no commits");
    let scratch = history();
    scratch
        .run(&["trends", "--commits", "0"])
        .assert_fails(2, "from 1 to 500");
    scratch.write(".git/callweave", "in the way");
    assert_has(&scratch.text(&["trends"]), "the figures were not kept");

    scratch.git(&format!(
        "clone --quiet --depth=1 file://{} ../shallow",
        scratch.root.display()
    ));
    assert_has(
        &scratch.text(&["-C", "../shallow", "trends"]),
        "the clone is shallow",
    );
    scratch
        .run(&["-C", "../shallow", "trends", "--fail-on", "any"])
        .assert_fails(2, "two commits");
}
