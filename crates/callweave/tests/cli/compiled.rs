//! Prototypes and overloads in answers, and the outlines of files that are not source.

use crate::scratch::{Scratch, assert_has, places};

fn oven() -> Scratch {
    Scratch::new(&[
        ("oven.h", "int heat(int degrees);\n"),
        (
            "oven.c",
            "#include \"oven.h\"\nint heat(int degrees) {\n    return degrees + 20 * degrees;\n}\n",
        ),
        (
            "main.c",
            "#include \"oven.h\"\nint main(void) { return heat(200); }\n",
        ),
    ])
    .committed()
}

fn broken(project: &Scratch) -> Vec<String> {
    places(&project.json(&["review"])["broken"], &["reason"])
}

#[test]
fn a_name_means_the_definition_and_its_prototype_is_named_with_it() {
    let project = oven();
    let shown = project.text(&["show", "heat"]);
    assert!(
        shown.starts_with("oven.c:2-4") && !shown.contains("also matches"),
        "{shown}"
    );
    assert_has(&shown, "declared in: oven.h:1");
    assert_has(
        &project.text(&["show", "oven.h"]),
        "1  int heat(int degrees)",
    );
    assert_has(
        &project.text(&["impact", "heat"]),
        "declared by: 1\n  oven.h",
    );
}

#[test]
fn a_call_that_is_left_with_only_a_prototype_is_broken() {
    let project = oven();
    project.replace("oven.c", "heat", "warm");
    assert_eq!(broken(&project), ["main.c:2 `heat` was renamed to `warm`"]);
    let project = oven();
    project.replace("oven.c", "int degrees)", "int degrees, int minutes)");
    assert_eq!(
        broken(&project),
        ["main.c:2 `heat` no longer has the parameters of its prototype in oven.h"]
    );
    project.replace("oven.h", "int degrees)", "int degrees, int minutes)");
    assert_eq!(
        broken(&project),
        ["main.c:2 `heat` needs an argument for `minutes`"]
    );
}

fn pen() -> Scratch {
    Scratch::new(&[
        ("src/main/java/com/example/Tool.java", "package com.example;\ninterface Tool { void clean(); }\n"),
        (
            "src/main/java/com/example/Pen.java",
            "package com.example;\nclass Pen implements Tool {\n  Pen() {}\n  void draw(int dots) {}\n  void draw(String text) {}\n  public void clean() { draw(0); }\n}\n",
        ),
        ("Desk.java", "package com.example;\nclass Desk {\n  void work(Pen pen) {\n    pen.draw(\"a\");\n    pen.clean();\n  }\n}\n"),
    ])
    .committed()
}

#[test]
fn a_class_is_found_by_its_package_and_before_its_constructor() {
    let found = pen().json(&["callers", "com.example.Pen"]);
    assert_eq!(found["target"]["kind"], "class");
    assert_eq!(found["target"]["role"], "production");
    assert_eq!(found["other_matches"], serde_json::json!([]));
}

#[test]
fn an_overload_is_picked_by_its_parameters_and_otherwise_all_are_named() {
    let project = pen();
    assert_eq!(project.callers("Pen.draw(String)"), ["Desk.java:4"]);
    assert_eq!(
        project.callers("Pen.draw(int)"),
        ["src/main/java/com/example/Pen.java:6"]
    );
    assert_has(&project.text(&["callers", "Pen.draw"]), "also matches");
}

#[test]
fn a_new_overload_changes_no_other() {
    let project = pen();
    project.replace(
        "src/main/java/com/example/Pen.java",
        "  Pen() {}\n",
        "  Pen() {}\n  void draw() {}\n",
    );
    let review = project.json(&["review"]);
    assert_eq!(
        places(&review["changes"], &["change"]),
        ["src/main/java/com/example/Pen.java:4 added"]
    );
    assert_eq!(broken(&project), [""; 0]);
}

#[test]
fn a_call_of_a_renamed_implementation_is_broken() {
    let project = pen();
    project.replace("src/main/java/com/example/Pen.java", "clean", "wipe");
    assert!(broken(&project).contains(&"Desk.java:5 `Pen.clean` was renamed to `wipe`".to_owned()));
}

#[test]
fn long_data_is_shown_in_outline_and_short_data_whole() {
    let project = Scratch::new(&[("short.json", "{\"name\": \"till\"}\n")]);
    project.write(
        "long.json",
        format!(
            "\u{feff}{{\r\n\"prices\": [\r\n{}1],\r\n\"name\": \"till\"}}",
            "1,\r\n".repeat(100)
        ),
    );
    assert_has(&project.text(&["show", "short.json"]), "\"till\"");
    assert_has(
        &project.text(&["show", "long.json"]),
        "  2-103  prices\n  104  name\n",
    );
}

#[test]
fn a_compilation_database_is_read_although_git_ignores_it() {
    let project = Scratch::new(&[
        (".gitignore", "build/\n"),
        ("small/board.h", "#define SIZE() 1\n"),
        ("large/board.h", "#define SIZE() 9\n"),
        (
            "main.c",
            "#include <board.h>\nint main(void) { return SIZE(); }\n",
        ),
    ])
    .committed();
    for board in ["large", "small"] {
        let entry = format!(
            r#"{{"directory": "C:\\game\\build", "file": "C:\\game\\main.c", "arguments": ["cc", "-I..\\{board}"]}}"#
        );
        project.write(
            "build/compile_commands.json",
            format!("\u{feff}[{}]", vec![entry; 200].join(",")),
        );
        let calls = project.json(&["callees", "main"]);
        assert_eq!(places(&calls["sites"], &["evidence"]), ["main.c:2 exact"]);
        assert_eq!(
            calls["sites"][0]["target"]["file"],
            format!("{board}/board.h")
        );
    }
    assert_eq!(project.json(&["review"])["files"], serde_json::json!([]));
}
