use crate::scratch::{Scratch, assert_has};

fn commit(project: &Scratch, message: &str) {
    project.write(project.home.join("message"), message);
    project.git("add .");
    project.git("commit -F ../home/message");
}

#[test]
fn each_commit_is_asked_of_the_code_before_it() {
    let project = Scratch::new(&[
        ("pay.py", "def refund(): ...\n"),
        ("draw.py", "def circle(): ...\n"),
    ]);
    project.git("init");
    project
        .run(&["eval"])
        .assert_fails(2, "cannot read the git history");
    commit(&project, "Start the project off");
    project
        .run(&["eval"])
        .assert_fails(2, "no commit but the first");
    project.write("pay.py", "def refund(amount): ...\n");
    commit(&project, "Let a refund be partial");
    project.write("notes.md", "Nothing yet.\n");
    commit(&project, "Add a page of notes");
    // Only this commit and the work tree have the word, so finding it would be a leak.
    project.write("draw.py", "def circle(): ...\ndef hexagon(): ...\n");
    commit(
        &project,
        "Support the hexagon too\n\nReviewed-by: circle <circle@example.invalid>",
    );

    let scores = project.json(&["eval"]);
    assert_eq!(scores["tasks"][0]["rank"], serde_json::Value::Null);
    assert_eq!(scores["tasks"][1]["rank"], 1);
    assert_eq!(
        (&scores["hit@1"], &scores["passed_over"]),
        (&0.5.into(), &1.into())
    );
    assert_has(
        &project.text(&["eval", "--commits", "1"]),
        "Support the hexagon too  (draw.py)",
    );
    project
        .run(&["eval", "--commits", "0"])
        .assert_fails(2, "must be from 1");
}
