//! Environment variables, from where they are set to where they are read.

use crate::scratch::{Scratch, assert_has, places};

const SETTERS: &[(&str, &str)] = &[
    (".env", "# DB_URL=old\nexport DB_URL=hunter2\n"),
    (
        "Dockerfile",
        "FROM a AS image\nENV A=hunter2 \\\n    DB_URL=\"b hunter2\"\nENV OLD hunter2 c=d\n",
    ),
    (
        "compose.yaml",
        "services:\n  web:\n    image: a\n    environment:\n      - DB_URL=hunter2\n      - COPY=hunter2${DB_URL}\n  \
         job:\n    environment:\n      DB_URL: |\n        hunter2\n",
    ),
    (
        "pod.yaml",
        "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n    - env:\n        - name: DB_URL\n          \
         value: hunter2\n---\napiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  DB_URL: hunter2\n  a.key: hunter2\n",
    ),
    (
        ".github/workflows/ci.yml",
        "on: push\njobs:\n  ci:\n    env: {DB_URL: hunter2}\n    steps:\n      - run: echo \"DB_URL=hunter2\" >> $GITHUB_ENV\n",
    ),
    ("chart/Chart.yaml", "name: a\n"),
    (
        "chart/values.yaml",
        "extraEnv:\n  - name: DB_URL\n    value: hunter2\n",
    ),
    ("run.sh", "export DB_URL=hunter2\n"),
    ("boot.py", "import os\nos.environ['DB_URL'] = 'hunter2'\n"),
];

fn sites(project: &Scratch, name: &str) -> Vec<String> {
    places(
        &project.json(&["refs", name])["sites"],
        &["kind", "evidence"],
    )
}

#[test]
fn each_place_that_sets_one_is_found() {
    assert_eq!(
        sites(&Scratch::new(SETTERS), "DB_URL"),
        [
            ".env:2 set exact",
            ".github/workflows/ci.yml:4 set exact",
            ".github/workflows/ci.yml:6 set exact",
            "Dockerfile:3 set exact",
            "boot.py:2 set exact",
            "chart/values.yaml:2 set inferred",
            "compose.yaml:5 set exact",
            "compose.yaml:9 set exact",
            "pod.yaml:7 set exact",
            "pod.yaml:14 set inferred",
            "run.sh:1 set exact",
            "compose.yaml:6 read exact",
        ]
    );
}

#[test]
fn no_answer_holds_a_value() {
    let project = Scratch::new(SETTERS);
    let targets = "DB_URL $DB_URL web job image Pod/a Secret/a ci .Values.extraEnv compose.yaml Dockerfile pod.yaml:9 pod.yaml#L3";
    let assert_none = |targets: &str| {
        for command in ["show", "impact"] {
            let arguments = [
                &["--max-tokens=0", command][..],
                &Vec::from_iter(targets.split(' ')),
            ]
            .concat();
            let both = project.text(&arguments) + &project.json(&arguments).to_string();
            assert!(!both.contains("hunter2"), "{both}");
        }
    };
    assert_none(targets);
    project.write("settings.py", "import os\nDB_URL = os.getenv('DB_URL')\n");
    assert_none("DB_URL");
}

#[test]
fn each_language_s_reads_are_found() {
    let readers = [
        ("a.c", "void f(void) { getenv(\"DB_URL\"); }"),
        ("a.cpp", "void f() { std::getenv(\"DB_URL\"); }"),
        (
            "a.cs",
            "class A { void F() { System.Environment.GetEnvironmentVariable(\"DB_URL\"); } }",
        ),
        ("a.dart", "void f() { Platform.environment['DB_URL']; }"),
        (
            "a.go",
            "package a; import sys \"os\"; func f() { sys.Getenv(\"DB_URL\") }",
        ),
        (
            "a.java",
            "class A { void f() { System.getenv().get(\"DB_URL\"); } }",
        ),
        ("a.js", "f(process.env.DB_URL === 'a');"),
        ("a.kt", "fun f() = System.getenv(\"DB_URL\")"),
        ("a.php", "<?php f($_ENV['DB_URL']);"),
        ("a.py", "from os import getenv as fetch; fetch('DB_URL')"),
        ("a.rb", "ENV.fetch('DB_URL')"),
        ("a.rs", "use std::env::var; fn f() { var(\"DB_URL\"); }"),
        ("a.sh", "psql \"${DB_URL:-x}\""),
        (
            "a.swift",
            "func f() { g(ProcessInfo.processInfo.environment[\"DB_URL\"]) }",
        ),
        (
            "a.ts",
            "function f() { const { A, DB_URL: url } = process.env; }",
        ),
        ("b.py", "from os import environ; environ.get('DB_URL')"),
    ];
    let expected = readers.map(|it| format!("{}:1 read exact", it.0));
    assert_eq!(sites(&Scratch::new(&readers), "DB_URL"), expected);
}

#[test]
fn a_call_counts_by_what_it_resolves_to() {
    let code = "\
import os

def getenv(name):
    return name

def flag(name):
    return os.environ[name] == '1'

def start():
    getenv('FAST')
    # os.getenv('FAST')
    return flag('FAST')
";
    let project = Scratch::new(&[
        ("app.py", code),
        (
            "tests/test_app.py",
            "from app import start\n\ndef test_start():\n    start()\n",
        ),
        ("app.cfg", "SLOW = 1\n"),
        ("own.sh", "FAST=1\necho $FAST\n"),
    ]);
    assert_eq!(
        sites(&project, "FAST"),
        ["app.py:12 read inferred", "app.py:10 named inferred"]
    );
    assert_has(
        &project.text(&["impact", "FAST"]),
        "tests/test_app.py::test_start",
    );
    assert_has(
        &project.text(&["show", "FAST"]),
        "not set in the repository",
    );
    project
        .run(&["show", "SLOW"])
        .assert_fails(1, "nothing matches");
}

#[test]
fn a_symbol_of_the_same_name_comes_first() {
    let project = Scratch::new(&[
        (
            "settings.py",
            "import os\nPORT = os.getenv('PORT')\nhost = 1\n",
        ),
        (".env", "PORT=1\nHOST=a\n"),
    ]);
    let answer = project.json(&["show", "PORT"]);
    assert_eq!(answer["targets"][0]["type"], "symbol");
    assert_eq!(
        places(&answer["environment"][0]["sites"], &["kind"]),
        [".env:1 set", "settings.py:2 read"]
    );
    for target in ["env:PORT", "HOST"] {
        assert_eq!(
            project.json(&["show", target])["targets"][0]["kind"],
            "environment_variable"
        );
    }
}
