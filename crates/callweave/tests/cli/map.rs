//! A folder's map, and the tour.

use crate::scratch::{Scratch, assert_has, places};

fn project() -> Scratch {
    Scratch::new(&[
        ("README.md", "# App\n"),
        (
            "pyproject.toml",
            "[project.scripts]\nserve = \"app.web.main:start\"\n",
        ),
        ("app/__init__.py", ""),
        (
            "app/db/rows.py",
            "class Row:\n    \"\"\"One record.\"\"\"\n    def save(self):\n        print(self)\n",
        ),
        (
            "app/web/views.py",
            "from app.db.rows import Row\n\ndef create():\n    Row().save()\n",
        ),
        (
            "app/web/main.py",
            "from app.web.views import create\n\ndef start():\n    create()\n",
        ),
        (
            "app/jobs/clean.py",
            "from app.db.rows import Row\n\ndef clean():\n    return Row()\n",
        ),
        (
            "tests/test_views.py",
            "from app.web.views import create\n\ndef test():\n    create()\n",
        ),
    ])
}

#[test]
fn a_map_has_dependencies_entry_points_and_central_symbols() {
    let project = project();
    let text = project.text(&["show"]);
    assert_has(
        &text,
        "  app/web/  2 source files, 8 lines  main.py views.py\n    uses: app/db/ 2\n",
    );
    assert_has(
        &text,
        "entry points: app/web/main.py:3 start (command serve), app/__init__.py (library)\n",
    );
    let central = &project.json(&["show"])["targets"][0]["central"];
    assert_eq!(
        places(central, &["name"]),
        ["app/db/rows.py:1 Row", "app/web/views.py:3 create"]
    );
    assert_eq!(central[1]["users"], 1);
    assert_has(
        &project.text(&["show", "app/web"]),
        "views.py  4 lines\n    uses: app/db/ 2\n",
    );
}

#[test]
fn each_language_has_its_entry_points() {
    let project = Scratch::new(&[
        (
            "js/package.json",
            r#"{"bin": {"tool": "./dist/cli.js"}, "main": "index.js"}"#,
        ),
        ("js/src/cli.ts", ""),
        ("js/index.js", ""),
        ("rs/Cargo.toml", "[package]\nname = \"rs\"\n"),
        ("rs/src/lib.rs", ""),
        ("rs/build.rs", "fn main() {}\n"),
        ("go/main.go", "package main\n\nfunc main() {}\n"),
    ]);
    let entries = &project.json(&["show"])["targets"][0]["entry_points"];
    let expected = [
        "js/index.js:1 library",
        "rs/src/lib.rs:1 library",
        "js/src/cli.ts:1 command tool",
        "go/main.go:3 program",
    ];
    assert_eq!(places(entries, &["label"]), expected);
}

#[test]
fn a_tour_puts_each_file_after_those_that_it_rests_on() {
    let tour = project().json(&["tour"]);
    let files: Vec<&str> = tour["stops"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["file"].as_str().unwrap())
        .collect();
    assert_eq!(
        files[..3],
        ["README.md", "app/web/main.py", "app/db/rows.py"]
    );
    assert_eq!(files.len(), 5);
    project()
        .run(&["tour", "Row"])
        .assert_fails(2, "is not a folder");
    assert_has(&Scratch::new(&[]).text(&["tour"]), "no production source");
}
