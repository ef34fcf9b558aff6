//! What `audit` says of secrets, on disk and in past commits.

use crate::scratch::{Scratch, assert_has, places};
use crate::secrets_masking::{private_key, token};

fn assigned(seed: u64) -> String {
    format!("client = connect('{}')\n", token(seed))
}

#[test]
fn files_that_are_not_indexed_are_searched_and_tests_count_for_less() {
    let project = Scratch::new(&[
        (".env", &format!("A=1\r\nGITHUB={}\r\n", token(1))),
        ("server.key", &private_key(2)),
        ("tests/test_app.py", &assigned(4)),
        (
            "app.py",
            "password = os.environ['PASSWORD']\ntoken = '<your-token>'\n",
        ),
    ]);
    assert_eq!(
        places(&project.json(&["audit"])["findings"], &["rule", "severity"]),
        [
            ".env:2 github-token high",
            "server.key:1 private-key high",
            "tests/test_app.py:1 github-token low"
        ]
    );
}

#[test]
fn a_value_that_was_removed_is_reported_once_with_its_first_commit() {
    let project = Scratch::new(&[("old.py", &assigned(1)), ("kept.py", &assigned(2))]).committed();
    let first = project.git("rev-parse HEAD");
    project.write("old.py", format!("import os\n{}", assigned(1)));
    project.write("kept.py", format!("import os\n{}", assigned(2)));
    project.commit();
    project.write("old.py", "import os\n");
    project.commit();
    project.git("switch --quiet --create side");
    project.write("side.py", assigned(3));
    project.commit();
    project.git("switch --quiet main");

    assert_eq!(
        places(&project.json(&["audit"])["findings"], &[]),
        ["kept.py:2"]
    );
    let audit = project.json(&["audit", "--history"]);
    assert_eq!(
        places(&audit["findings"], &[]),
        ["kept.py:2", "old.py:1", "side.py:1"]
    );
    for (finding, on_disk) in [(0, true), (1, false)] {
        let committed = &audit["findings"][finding]["committed"];
        assert_eq!(
            (committed["commit"].as_str(), &committed["line"]),
            (Some(first.trim()), &1.into())
        );
        assert_eq!(committed["on_disk"], on_disk);
    }
    let text = project.text(&["audit", "--history"]);
    assert_has(&text, "history: commits 4, versions of files 6\n");
    assert_has(&text, "at old.py:1; gone from the disk");
    assert!(!format!("{text}{audit}").contains(&token(1)[4..14]));

    let gate = ["audit", "old.py", "--history", "--fail-on", "high"];
    assert_eq!(project.run(&gate).code, 1);
    project.text(&[
        "triage",
        "old.py:1",
        "accepted",
        "--history",
        "--reason",
        "revoked",
        "--by",
        "ana",
    ]);
    assert_eq!(project.run(&gate).code, 0);
}

#[test]
fn a_value_is_as_grave_as_the_worst_place_that_ever_held_it() {
    let project = Scratch::new(&[("tests/test_app.py", &assigned(1))]).committed();
    project.write("app.py", format!("\n{}", assigned(1)));
    project.commit();
    project.write("app.py", "\n");
    project.commit();
    assert_eq!(
        places(
            &project.json(&["audit", "--history"])["findings"],
            &["severity"]
        ),
        ["app.py:2 high", "tests/test_app.py:1 low"]
    );
}

#[test]
fn history_that_is_missing_is_never_taken_for_clean() {
    let project = Scratch::new(&[("app.py", &assigned(1))]);
    project
        .run(&["audit", "--history"])
        .assert_fails(2, "not a git repository");
    let project = project.committed();
    project.write("app.py", "\n");
    project.commit();
    let clone = project.home.join("clone").display().to_string();
    project.git(&format!(
        "clone --quiet --depth 1 file://{} {clone}",
        project.root.display()
    ));
    assert_has(
        &project.text(&["-C", &clone, "audit", "--history"]),
        "not read: what this shallow clone lacks",
    );
}
