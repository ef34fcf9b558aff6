//! A server that keeps its graph is never behind the disk.

use std::fs;
use std::time::Duration;

use rmcp::service::ClientLifecycleMode;
use serde_json::{Value, json};

use crate::mcp::{call, connect};
use crate::scratch::{Scratch, places};
use crate::wire::Wire;

const CALL: &str = "import lib\nlib.go()\n";

#[cfg(unix)]
#[tokio::test]
async fn every_kind_of_change_shows_in_the_next_answer() {
    let project = Scratch::new(&[
        ("lib.py", "def go():\n    pass\n"),
        ("app/a.py", "\n"),
        ("app/linked.py", "\n"),
        (".gitignore", "out/\n"),
        ("out/made.py", CALL),
    ])
    .committed();
    let (root, outside) = (&project.root, project.home.join("linked.py"));
    fs::hard_link(root.join("app/linked.py"), &outside).unwrap();
    let changes: [(&dyn Fn(), &str); 12] = [
        (&|| project.write("app/a.py", CALL), "app/a.py:2"),
        (&|| project.write("app/a.py", CALL.replace("go", "no")), ""),
        (
            &|| project.write("app/new/deep/b.py", CALL),
            "app/new/deep/b.py:2",
        ),
        (
            &|| project.write("app/new/deep/b.py", format!("\n{CALL}")),
            "app/new/deep/b.py:3",
        ),
        (
            &|| fs::rename(root.join("app/new"), root.join("app/New")).unwrap(),
            "app/New/deep/b.py:3",
        ),
        (&|| project.write(".git/info/exclude", "b.py\n"), ""),
        (
            &|| drop(project.git("add --force out/made.py")),
            "out/made.py:2",
        ),
        (&|| project.write("out/.gitignore", "x\n"), "out/made.py:2"),
        (&|| project.write(".callweaveignore", "out/\n"), ""),
        (&|| fs::write(&outside, CALL).unwrap(), "app/linked.py:2"),
        (
            &|| drop(project.text(&["index", "--force"])),
            "app/linked.py:2",
        ),
        (&|| fs::remove_dir_all(root.join("app")).unwrap(), ""),
    ];
    let client = connect(
        project.command(&["mcp", "--toolsets", "graph"]),
        ClientLifecycleMode::Initialize,
    )
    .await;
    let callers = async || {
        let (text, _) = call(&client, "callers", json!({ "target": "go", "json": true })).await;
        places(&serde_json::from_str::<Value>(&text).unwrap()["sites"], &[]).join(" ")
    };
    let mut before = "";
    for (change, expected) in changes {
        // Until the stamps have settled, the server walks the tree whatever the watch says.
        tokio::time::sleep(Duration::from_millis(70)).await;
        assert_eq!([callers().await, callers().await], [before; 2]);
        change();
        assert_eq!(callers().await, expected);
        before = expected;
    }
}

#[tokio::test]
async fn an_idle_server_does_not_keep_the_log_from_being_emptied() {
    let project = Scratch::new(&[("lib.py", "def go():\n    pass\n")]);
    project.text(&["index"]);
    let client = connect(project.command(&["mcp"]), ClientLifecycleMode::Initialize).await;
    call(&client, "show", json!({})).await;
    for round in 0..8 {
        project.write(
            "big.py",
            String::from_iter((0..5_000).map(|it| format!("def f{round}_{it}():\n    g{it}()\n"))),
        );
        project.text(&["index"]);
    }
    assert!(
        fs::metadata(project.root.join(".callweave/index.db-wal"))
            .unwrap()
            .len()
            <= 1 << 20
    );
}

/// Asks until the server has stopped walking, makes a change, and asks again.
fn assert_seen(wire: &mut Wire, change: impl FnOnce(), is_listed: bool) {
    let mut lists = || {
        let answer = wire.call("callers", json!({ "target": "go" }));
        answer.contains("made.py")
    };
    lists();
    std::thread::sleep(Duration::from_millis(70));
    assert_eq!([lists(), lists()], [!is_listed; 2]);
    change();
    assert_eq!(lists(), is_listed);
}

#[test]
fn git_s_settings_are_followed_wherever_they_are() {
    for (variable, value, file) in [
        ("XDG_CONFIG_HOME", "xdg", "xdg/git/config"),
        ("GIT_CONFIG_GLOBAL", "global", "global"),
        ("GIT_CONFIG_SYSTEM", "system", "system"),
    ] {
        let project = Scratch::new(&[("lib.py", "def go():\n    pass\n"), ("made.py", CALL)]);
        project.git("init --quiet");
        project.write(project.home.join("patterns"), "made.py\n");
        let mut command = project.command(&["mcp", "--toolsets", "graph"]);
        command.env(variable, project.home.join(value));
        let setting = "[core]\nexcludesFile = ~/patterns\n";
        let change = || project.write(project.home.join(file), setting);
        assert_seen(&mut Wire::open(command), change, false);
    }
}

#[test]
fn a_repository_that_was_half_made_is_read_once_it_is_whole() {
    let project = Scratch::new(&[
        ("lib.py", "def go():\n    pass\n"),
        ("made.py", CALL),
        (".git/info/exclude", "made.py\n"),
    ]);
    let mut wire = Wire::open(project.command(&["mcp", "--toolsets", "graph"]));
    assert_seen(&mut wire, || drop(project.git("init --quiet")), false);
}

#[test]
fn edits_of_one_size_within_one_tick_are_each_seen() {
    let text = |name| format!("def f(): ...\ndef g(): ...\ndef caller(): {name}()\n");
    let project = Scratch::new(&[]);
    let mut wire = Wire::open(project.command(&["mcp", "--toolsets", "graph"]));
    for name in ["f", "g"].repeat(25) {
        project.write("a.py", text(name));
        let answer = wire.call("callers", json!({ "target": name, "json": true }));
        let answer: Value = serde_json::from_str(&answer).unwrap();
        assert_eq!(places(&answer["sites"], &[]), ["a.py:3"]);
    }
}
