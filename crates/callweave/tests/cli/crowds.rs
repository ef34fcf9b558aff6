//! Many processes on one index, while the files change under them.

use std::fs;
use std::sync::RwLock;

use serde_json::json;

use crate::scratch::{Scratch, assert_has};
use crate::wire::Wire;

const PROCESSES: usize = 8;
const ROUNDS: usize = 8;
/// The size past which a writer waits to empty the log, and room for the commits that find it so.
const MOST_LOG_BYTES: u64 = 16 << 20;

/// Each branch has a caller of its own, and enough words that a switch rewrites most of the postings.
fn with_two_branches() -> Scratch {
    let project = Scratch::new(&[("lib.py", "def go():\n    pass\n")]).committed();
    for branch in ["left", "right"] {
        project.git(&format!("checkout --quiet -b {branch} main"));
        project.write(format!("{branch}.py"), "import lib\nlib.go()\n");
        let words = (0..20_000).map(|it| format!("{branch}{it}\n"));
        project.write("words.txt", String::from_iter(words));
        project.commit();
    }
    project
}

#[test]
fn eight_processes_see_every_edit_and_every_switch() {
    let project = &with_two_branches();
    let branch = &RwLock::new("right");
    let ask = move |number: usize| {
        let serve = || Wire::open(project.command(&["mcp", "--toolsets", "graph"]));
        let mut server = number.is_multiple_of(2).then(serve);
        let mut callers = || match &mut server {
            Some(server) => server.call("callers", json!({ "target": "go" })),
            None => project.text(&["callers", "go"]),
        };
        for round in 0..ROUNDS {
            let caller = format!("caller_{number}_{round}");
            let text = format!("import lib\ndef {caller}():\n    lib.go()\n");
            project.write(format!("own_{number}.py"), text);
            // This one may meet a switch that is half done.
            assert_has(&callers(), &caller);
            let held = branch.read().unwrap();
            let answer = callers();
            for name in ["left", "right"] {
                let is_named = answer.contains(&format!("{name}.py"));
                assert_eq!(is_named, name == *held, "{answer}");
            }
            drop(held);
            let log = fs::metadata(project.root.join(".callweave/index.db-wal"));
            assert!(log.map_or(0, |it| it.len()) <= MOST_LOG_BYTES);
            if round == number {
                let mut held = branch.write().unwrap();
                *held = if *held == "left" { "right" } else { "left" };
                project.git(&format!("checkout --quiet {held}"));
            } else if (round, number) == (3, 1) {
                project.text(&["index", "--force"]);
            }
        }
    };
    std::thread::scope(|scope| {
        for number in 0..PROCESSES {
            scope.spawn(move || ask(number));
        }
    });
    let shared = project.text(&["export", "calls"]);
    project.text(&["index", "--force"]);
    assert_eq!(shared, project.text(&["export", "calls"]));
}
