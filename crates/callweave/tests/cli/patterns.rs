//! `search` by syntax, by signature and by likeness.

use crate::scratch::{Scratch, places};

fn project() -> Scratch {
    Scratch::new(&[
        (
            "a.py",
            "def f(db: Db) -> Row:\n    # db.get(1, 2)\n    db.get(1,\n           2)\n    db.get(3)\n    return x == x or x == y\n",
        ),
        (
            "b.go",
            "package b\n\nfunc (d *Db) G(id int) (*Row, error) {\n\tdb.get(1, 2)\n}\n",
        ),
        (
            "c.rs",
            "impl Row {\n    fn new(db: &Db) -> Self {\n        db.get(1, 2);\n    }\n}\n",
        ),
        ("d.ts", "const h = (id: number): Db => <Db>db.get(1, 2);\n"),
        (
            "e.jsx",
            "/** @returns {Row} */\nfunction i() {\n  return <p>{db.get(1, 2)}{$price}</p>;\n}\n",
        ),
    ])
}

fn hits(project: &Scratch, arguments: &[&str]) -> Vec<String> {
    places(
        &project.json(&[&["search"], arguments].concat())["hits"],
        &[],
    )
}

#[test]
fn a_pattern_matches_code_in_every_language_and_not_comments() {
    let project = project();
    let mut found = hits(&project, &["--pattern", "db.get($A, $B)"]);
    found.sort();
    assert_eq!(found, ["a.py:3", "b.go:4", "c.rs:3", "d.ts:1", "e.jsx:3"]);
    assert_eq!(
        hits(
            &project,
            &["--pattern", "$D.get($$$)", "--language", "python"]
        ),
        ["a.py:3", "a.py:5"]
    );
    assert_eq!(hits(&project, &["--pattern", "$X == $X"]), ["a.py:6"]);
    assert_eq!(hits(&project, &["--pattern", "$price"]), ["e.jsx:3"]);
    assert_eq!(
        hits(&project, &["--pattern", "impl $T { $$$ }"]),
        ["c.rs:1"]
    );
}

#[test]
fn any_text_is_a_safe_query() {
    let project = project();
    for query in [
        "\"",
        "a AND (b OR",
        "'; DROP TABLE rows; --",
        "$$$",
        "密码 \u{202e}",
        "*",
        "\\",
        "a.py:99999999999",
    ] {
        project.text(&["search", "--", query]);
        project.text(&["context", "--", query]);
        let outcome = project.run(&["search", "--pattern", "--", query]);
        assert!(
            outcome.code == 0 || outcome.stderr.contains("the pattern is not valid"),
            "{outcome:?}"
        );
    }
    project
        .run(&["search", "--pattern", "get(("])
        .assert_fails(2, "the pattern is not valid");
    project.run(&["search"]).assert_fails(2, "give a query");
    project
        .run(&["search", "--regex", "--pattern", "a"])
        .assert_fails(2, "give a query");
}

#[test]
fn signatures_filter_by_whole_words() {
    let project = project();
    assert_eq!(
        hits(&project, &["--returns", "Row"]),
        ["a.py:1", "b.go:3", "c.rs:2", "e.jsx:2"]
    );
    assert_eq!(hits(&project, &["--parameter", "Db"]), ["a.py:1", "c.rs:2"]);
    assert_eq!(
        hits(&project, &["--parameter", "id", "--returns", "Db"]),
        ["d.ts:1"]
    );
    assert_eq!(
        hits(&project, &["--parameter", "id: int", "--regex", "get"]),
        ["b.go:4"]
    );
    assert!(hits(&project, &["--returns", "Ro"]).is_empty());
}

#[test]
fn like_puts_a_near_copy_first_and_leaves_out_the_target() {
    let project = Scratch::new(&[
        (
            "a.py",
            "def mean(values):\n    return sum(values) / len(values)\n\ndef greet(name):\n    return name\n",
        ),
        (
            "b.py",
            "def average(values):\n    total = sum(values)\n    return total / len(values)\n",
        ),
    ]);
    let found = hits(&project, &["--like", "mean"]);
    assert_eq!(found[0], "b.py:1");
    assert!(!found.contains(&"a.py:1".to_owned()));
    project
        .run(&["search", "--like", "absent"])
        .assert_fails(1, "nothing matches");
}
