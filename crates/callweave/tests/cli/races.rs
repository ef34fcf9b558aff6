//! Files that change between the listing and the reading.

#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::process::Stdio;
use std::time::Duration;

use crate::scratch::{Outcome, Scratch, places};

const CALL: &str = "import lib\nlib.go()\n";

/// The callers of `go`. A command lists the files before it opens the lock, and reads them once it has that.
fn callers_despite(project: &Scratch, change: impl FnOnce()) -> Vec<String> {
    let path = project.root.join(".callweave/index.lock");
    project.write(&path, "");
    let mut command = project.command(&["--json", "callers", "go"]);
    let lock = File::open(&path).unwrap();
    lock.lock().unwrap();
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let number = child.id().to_string();
    let is_waiting = || {
        let locks = fs::read_to_string("/proc/locks").unwrap();
        (locks.lines()).any(|it| it.contains("->") && it.split(' ').any(|it| it == number))
    };
    while !is_waiting() {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(5));
    }
    change();
    lock.unlock().unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    let answer: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    places(&answer["sites"], &[])
}

#[test]
fn a_file_that_vanishes_or_changes_kind_costs_only_itself() {
    let project = Scratch::new(&[("lib.py", "def go():\n    pass\n"), ("kept.py", CALL)]);
    let fleeting = ["folder.py", "gone.py", "link.py", "pipe.py", "sub/gone.py"];
    fleeting.iter().for_each(|it| project.write(it, CALL));
    let (root, outside) = (&project.root, project.home.join("outside.py"));
    project.write(&outside, CALL);
    let callers = callers_despite(&project, || {
        (fleeting.iter()).for_each(|it| fs::remove_file(root.join(it)).unwrap());
        fs::remove_dir(root.join("sub")).unwrap();
        fs::create_dir(root.join("folder.py")).unwrap();
        std::os::unix::fs::symlink(&outside, root.join("link.py")).unwrap();
        let made = Outcome::of(&mut project.isolated("mkfifo", &["pipe.py"]));
        assert_eq!(made.code, 0);
    });
    assert_eq!(callers, ["kept.py:2"]);
    project.write("gone.py", CALL);
    assert_eq!(project.callers("go"), ["gone.py:2", "kept.py:2"]);
    assert_eq!(
        project.skipped(),
        ["link.py not_regular", "pipe.py not_regular"]
    );
}

#[test]
fn an_edit_that_is_read_early_and_then_undone_is_not_kept() {
    let project = Scratch::new(&[("lib.py", "def go():\n    pass\n"), ("a.py", CALL)]);
    callers_despite(&project, || project.write("a.py", CALL.replace("go", "no")));
    project.write("a.py", CALL);
    assert_eq!(project.callers("go"), ["a.py:2"]);
}
