//! How long a settled call holds, and where it shows.

use serde_json::json;

use crate::scip::{APP, LIB, pens};
use crate::scratch::{Scratch, assert_has, places};
use crate::wire::Wire;

const IN_DOUBT: [&str; 3] = [
    "app.py:2 draw ambiguous Pen.draw",
    "app.py:2 draw ambiguous Gun.draw",
    "app.py:3 post unresolved",
];
const SETTLED: [&str; 2] = [
    "app.py:2 draw exact Gun.draw",
    "app.py:3 post external requests",
];

/// Each call and candidate, as its place, name and evidence, and its target or package.
pub fn calls(project: &Scratch) -> Vec<String> {
    let lines = project.text(&["export", "calls"]);
    let calls = lines
        .lines()
        .map(|it| serde_json::from_str::<serde_json::Value>(it).unwrap());
    places(
        &calls.collect(),
        &["name", "evidence", "target_name", "package"],
    )
}

#[track_caller]
pub fn assert_in_doubt(project: &Scratch) {
    assert_eq!(calls(project), IN_DOUBT);
}

#[track_caller]
pub fn assert_settled(project: &Scratch) {
    assert_eq!(calls(project), SETTLED);
}

fn import(project: &Scratch) {
    project.text(&["import", "scip", "index.scip"]);
}

#[test]
fn a_settled_call_shows_in_every_relation() {
    let project = pens();
    assert_in_doubt(&project);
    import(&project);
    assert_settled(&project);
    let sites = |command, target| places(&project.json(&[command, target])["sites"], &["evidence"]);
    assert_eq!(sites("callers", "Gun.draw"), ["app.py:2 exact"]);
    assert_eq!(sites("callers", "Pen.draw"), [""; 0]);
    assert_eq!(
        sites("callees", "run"),
        ["app.py:2 exact", "app.py:3 external"]
    );
    assert_has(&project.text(&["trace", "run"]), "Gun.draw");
    let status = project.json(&["status"]);
    assert_eq!(
        status["settled"],
        json!({ "calls": { "indexer": 2 }, "lapsed": 0 })
    );
    assert_eq!(
        status["languages"]["python"]["calls"],
        json!({ "exact": 1, "inferred": 0, "ambiguous": 0, "external": 1, "unresolved": 0 })
    );
}

#[test]
fn it_lapses_while_either_file_differs() {
    let project = pens();
    import(&project);
    project.write("app.py", format!("{APP}# later\n"));
    assert_in_doubt(&project);
    assert_has(
        &project.text(&["status"]),
        "settled: 2 lapsed as files changed\n",
    );
    project.write("app.py", APP);
    assert_settled(&project);
    project.write("lib.py", format!("{LIB}# later\n"));
    assert_eq!(calls(&project), [IN_DOUBT[0], IN_DOUBT[1], SETTLED[1]]);
    project.write("lib.py", LIB);
    assert_settled(&project);
}

#[test]
fn it_outlives_the_index_and_is_shared_by_work_trees_until_it_is_forgotten() {
    let mut project = pens().committed();
    import(&project);
    project.git("clean -xdf --quiet");
    project.text(&["index", "--force"]);
    assert_settled(&project);
    project.git("worktree add --quiet ../other");
    project.root.set_file_name("other");
    assert_settled(&project);
    project.text(&["index", "--unsettle"]);
    assert_in_doubt(&project);
    assert_eq!(project.json(&["status"]).get("settled"), None);
}

#[test]
fn a_running_server_sees_calls_settled_and_forgotten() {
    let project = pens();
    let mut wire = Wire::open(project.command(&["mcp", "--toolsets", "graph"]));
    let mut callers = || {
        let text = wire.call("callers", json!({ "target": "Gun.draw", "json": true }));
        let answer: serde_json::Value = serde_json::from_str(&text).unwrap();
        places(&answer["sites"], &["evidence"])
    };
    assert_eq!(callers(), ["app.py:2 ambiguous"]);
    import(&project);
    assert_eq!(callers(), ["app.py:2 exact"]);
    project.text(&["index", "--unsettle"]);
    assert_eq!(callers(), ["app.py:2 ambiguous"]);
}

#[test]
fn review_does_not_take_a_lapse_for_a_change() {
    let project = pens().committed();
    project.write("lib.py", format!("{LIB}# later\n"));
    let without = project.json(&["review"]);
    project.text(&["import", "scip", "index.scip", "--commit", "HEAD"]);
    assert_eq!(project.json(&["review"]), without);
}

#[test]
fn damaged_notes_leave_the_calls_in_doubt_and_status_says_so() {
    let project = pens().committed();
    import(&project);
    project.write(".git/callweave/notes.db", "not a database ".repeat(100));
    assert_in_doubt(&project);
    assert_has(&project.text(&["status"]), "without settled calls: ");
}
