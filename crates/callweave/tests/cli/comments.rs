//! Review comments, and how they follow their lines.

use serde_json::{Value, json};

use crate::scratch::{Outcome, Scratch, assert_has, places};

const CODE: &str = "\
def load(path):
    if not path:
        return None
    text = open(path).read()
    if not text:
        return None
    return parse(text)
";

fn submit(project: &Scratch, comments: Value) -> Outcome {
    let mut command = project.command(&[
        "--json",
        "comments",
        "--submit",
        "-",
        "--summary",
        "Two points",
    ]);
    Outcome::given(&mut command, comments.to_string().as_bytes())
}

fn reviewed() -> (Scratch, [String; 2]) {
    let project = Scratch::new(&[("a.py", CODE)]).committed();
    let comments = json!([
        { "file": "a.py", "line": 4, "text": "It is never closed", "severity": "high", "category": "bug", "suggestion": "with open(path) as f:\n```" },
        { "file": "./a.py", "line": 6, "text": "Raise <b>here</b>, @team.\n# Really" },
    ]);
    let review: Value = serde_json::from_str(&submit(&project, comments).stdout).unwrap();
    (
        project,
        [0, 1].map(|it| {
            review["reviews"][0]["comments"][it]["id"]
                .as_str()
                .unwrap()
                .to_owned()
        }),
    )
}

fn lines(project: &Scratch) -> Vec<String> {
    let comments = &project.json(&["comments"])["reviews"][0]["comments"];
    let marks = comments.as_array().unwrap().iter().map(|it| {
        if it["outdated"] == true {
            " outdated"
        } else {
            ""
        }
    });
    places(comments, &[])
        .into_iter()
        .zip(marks)
        .map(|(place, mark)| place + mark)
        .collect()
}

#[test]
fn comments_follow_their_lines_until_those_change() {
    let (project, _) = reviewed();
    project.write("a.py", "");
    project.write(
        "b.py",
        format!(
            "import os\n{}",
            CODE.replace("load", "read")
                .replace("    if not text", "    log(text)\n    if not text")
        ),
    );
    assert_eq!(lines(&project), ["b.py:5", "b.py:8"]);
    // The other `return None` is not the one that was meant.
    project.replace(
        "b.py",
        "text:\n        return None",
        "text:\n        raise Empty",
    );
    assert_eq!(lines(&project), ["b.py:5", "a.py:6 outdated"]);
    project.replace("b.py", "raise Empty", "return  None");
    assert_eq!(lines(&project), ["b.py:5", "b.py:8"]);
}

#[test]
fn statuses_are_set_with_who_and_why() {
    let (project, [first, second]) = reviewed();
    for status in ["accepted", "deferred", "resolved", "open", "rejected"] {
        let set = project.json(&[
            "comments",
            &first,
            "--set",
            status,
            "--reason",
            "it is short-lived",
            "--by",
            "Ada",
        ]);
        assert_eq!(set["reviews"][0]["comments"][0]["status"], status);
    }
    assert_eq!(lines(&project), ["a.py:6"]);
    assert_has(
        &project.text(&["comments", "--status", "rejected", "a.py"]),
        "set by \"Ada\"",
    );
    project
        .run(&["comments", "--set", "resolved", &second, "0123456789ab"])
        .assert_fails(1, "0123456789ab");
    project
        .run(&["comments", "--set", "resolved"])
        .assert_fails(2, "give the ids");
    assert_eq!(lines(&project), ["a.py:6"]);
    assert_eq!(project.text(&["forget", &second]), "forgot 1 comment\n");
    assert_eq!(project.text(&["comments"]), "no comments\n");
}

#[test]
fn markdown_keeps_a_comments_text_as_text() {
    let markdown = reviewed().0.text(&["comments", "--markdown"]);
    assert_has(
        &markdown,
        "- `a.py:4` **high, open**, bug: It is never closed\n\n      with open(path) as f:\n      ```\n",
    );
    assert_has(&markdown, "Raise `<b>here</b>`, `@team`. `#` Really\n");
}

#[test]
fn one_bad_comment_stores_none() {
    let project = Scratch::new(&[("a.py", CODE)]);
    let good = json!({ "file": "a.py", "line": 1, "text": "ok" });
    for (field, value, message) in [
        ("line", json!(8), "comment 2: a.py has lines 1 to 7"),
        ("line", json!(0), "lines 1 to 7"),
        ("last_line", json!(u32::MAX), "lines 1 to 7"),
        ("file", json!("../a.py"), "outside the project"),
        ("text", json!(""), "from 1 to 4000"),
        ("severity", json!("dire"), "expected one of"),
    ] {
        let mut bad = good.clone();
        bad[field] = value;
        submit(&project, json!([good, bad])).assert_fails(2, message);
    }
    submit(&project, json!(vec![good; 201])).assert_fails(2, "at most 200");
    assert_eq!(project.text(&["comments", "--all"]), "no comments\n");
}

#[test]
fn a_short_line_that_is_written_again_elsewhere_is_not_the_same() {
    let project = Scratch::new(&[(
        "a.py",
        "def f(x):\n    if x:\n        return None\n    a()\n    b()\n    c()\n",
    )]);
    project.text(&["comments", "--on", "a.py:3", "--text", "Raise"]);
    project.replace("a.py", "return None", "raise Bad");
    project.replace("a.py", "c()\n", "c()\n    return None\n");
    assert_eq!(lines(&project), ["a.py:1 outdated"]);
}
