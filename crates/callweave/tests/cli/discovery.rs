use crate::scratch::{Outcome, Scratch};

const NEEDLE: &str = "needle = 1\n";

fn with_needles(paths: &[&str]) -> Scratch {
    Scratch::new(&Vec::from_iter(paths.iter().map(|&path| (path, NEEDLE))))
}

#[test]
fn files_are_found_as_git_sees_them() {
    let project = with_needles(&[
        "build/tracked.py",
        "build/untracked.py",
        "excluded.py",
        "global.py",
        "new file é.py",
        "sub/dropped.log",
        "sub/kept.log",
    ]);
    project.write(".gitignore", "build/\n*.log\n");
    project.write("sub/.gitignore", "!kept.log\n");
    project.write(project.home.join(".config/git/ignore"), "global.py\n");
    project.git("init");
    project.write(".git/info/exclude", "/excluded.py\n");
    project.git("add --force build/tracked.py");
    assert_eq!(
        project.files_with_needle(),
        ["build/tracked.py", "new file é.py", "sub/kept.log"]
    );
    assert_eq!(project.skipped(), [""; 0]);

    project.git("add --all");
    project.git("commit -m all");
    project.git("rm --cached build/tracked.py");
    assert_eq!(
        project.files_with_needle(),
        ["new file é.py", "sub/kept.log"]
    );
    project.git("check-ignore .callweave/index.db");
}

#[test]
fn the_root_is_the_enclosing_work_tree() {
    let project = with_needles(&["top.py", "deep/er/low.py"]);
    let root_from = |folder| project.json(&["-C", folder, "status"])["root"].clone();
    assert_eq!(
        root_from("deep"),
        project.root.join("deep").to_str().unwrap()
    );
    project.git("init");
    assert_eq!(root_from("deep/er"), project.root.to_str().unwrap());
}

#[test]
fn what_is_left_out_is_listed_with_its_reason() {
    let project = with_needles(&[
        ".env",
        ".env.example",
        "app.min.js",
        "env/lib/module.py",
        "env/pyvenv.cfg",
        "kept.py",
        "node_modules/left/index.js",
        "private/notes.py",
    ]);
    project.write(".callweaveignore", "private/\n");
    project.write("bundle.js", "needle();".repeat(2_000));
    project.write("deploy", "-----BEGIN TEST PRIVATE KEY-----\nneedle\n");
    project.write("image.png", b"needle\0\x01");
    project.write("large.py", NEEDLE.repeat(500_000));
    project.write("nested.py", "(\n".repeat(50_000));
    assert_eq!(project.files_with_needle(), [".env.example", "kept.py"]);
    assert_eq!(
        project.skipped(),
        [
            ".env secret",
            "app.min.js minified",
            "bundle.js minified",
            "deploy secret",
            "env/ dependencies",
            "image.png binary",
            "large.py too_large",
            "nested.py too_deep",
            "node_modules/ dependencies",
            "private/ ignored",
        ]
    );
    project
        .run(&["show", "private/notes.py"])
        .assert_fails(1, "not indexed (in .callweaveignore)");
}

#[test]
fn worktrees_and_clones_inside_are_left_out_but_submodules_are_not() {
    let project = with_needles(&["own.py", "module/part.py"]);
    for command in ["init", "add .", "commit -m first"] {
        project.git(&format!("-C module {command}"));
    }
    for command in [
        "init",
        "add .",
        "commit -m first",
        "worktree add trees/other",
        "clone . copy",
    ] {
        project.git(command);
    }
    assert_eq!(project.files_with_needle(), ["module/part.py", "own.py"]);
    assert_eq!(
        project.skipped(),
        ["copy/ nested_repository", "trees/other/ nested_repository"]
    );
    assert_eq!(
        project.json(&["-C", "trees/other", "status"])["files"]["indexed"],
        1
    );
}

#[cfg(unix)]
#[test]
fn links_are_not_followed() {
    use std::os::unix::fs::symlink;

    let project = with_needles(&["own.py"]);
    let outside = project.home.join("outside.py");
    project.write(&outside, NEEDLE);
    symlink(&outside, project.root.join("link.py")).unwrap();
    symlink(".", project.root.join("loop")).unwrap();
    project.write(".callweave/note", "");
    symlink(&outside, project.root.join(".callweave/index.db")).unwrap();
    assert_eq!(project.files_with_needle(), ["own.py"]);
    assert_eq!(
        project.skipped(),
        ["link.py not_regular", "loop not_regular"]
    );
    assert_eq!(std::fs::read_to_string(outside).unwrap(), NEEDLE);
}

#[test]
fn the_ignore_file_is_read_however_it_was_saved() {
    let project = with_needles(&["kept.py", "privé.py"]);
    let utf16 = "\u{feff}privé.py\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes);
    for bytes in [Vec::from("\u{feff}privé.py  \r\n"), utf16.collect()] {
        project.write(".callweaveignore", bytes);
        assert_eq!(project.files_with_needle(), ["kept.py"]);
    }
    project.write(".callweaveignore", b"priv\xe9.py\n");
    project
        .run(&["status"])
        .assert_fails(2, ".callweaveignore, line 1: save the file as UTF-8");
}

#[test]
fn a_home_folder_is_indexed_only_when_named() {
    let project = Scratch::new(&[]);
    let at_home =
        |arguments: &[&str]| Outcome::of(project.command(arguments).current_dir(&project.home));
    at_home(&["status"]).assert_fails(2, "name one with -C");
    assert!(!project.home.join(".callweave").exists());
    assert_eq!(at_home(&["-C", ".", "status"]).code, 0);
}
