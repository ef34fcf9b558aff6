//! Notes cannot be made again, so they outlast crashes, clean-ups and moves.

use std::collections::BTreeSet;
use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use crate::notes::{import, recalled, remember};
use crate::scratch::{Scratch, assert_has};
use crate::shop::shop;

#[test]
fn eight_writers_lose_no_acknowledged_note_to_kills() {
    let project = shop().committed();
    let write = |writer: u64| {
        let (mut random, mut acknowledged, mut lifetime) =
            (fastrand::Rng::with_seed(writer), Vec::new(), Duration::ZERO);
        for turn in 0..12 {
            let text = format!("writer {writer} turn {turn}");
            let on: &[&str] = if turn % 4 < 2 {
                &[]
            } else {
                &["--on", "discounted"]
            };
            let mut command = project.command(&[&["remember", &text], on].concat());
            let (began, mut child) = (
                std::time::Instant::now(),
                command.stdout(Stdio::piped()).spawn().unwrap(),
            );
            // Every other one is killed at some point in the time that the last one took.
            if turn % 2 == 1 {
                thread::sleep(lifetime.mul_f64(random.f64()));
                child.kill().unwrap();
            }
            let output = child.wait_with_output().unwrap();
            lifetime = began.elapsed();
            assert!(turn % 2 == 1 || output.status.success(), "{output:?}");
            acknowledged.extend(output.stdout.starts_with(b"stored").then_some(text));
        }
        acknowledged
    };
    let acknowledged: BTreeSet<String> = thread::scope(|scope| {
        let writers = Vec::from_iter((0..8).map(|it| scope.spawn(move || write(it))));
        writers
            .into_iter()
            .flat_map(|it| it.join().unwrap())
            .collect()
    });
    let stored = BTreeSet::from_iter(recalled(&project, &["writer", "--limit", "1000"]));
    assert!(
        acknowledged.len() >= 48 && acknowledged.is_subset(&stored),
        "{acknowledged:?} {stored:?}"
    );
    assert_eq!(recalled(&project, &["--limit", "1000"]).len(), stored.len());
}

fn moved(mut project: Scratch) -> Scratch {
    let to = project
        .root
        .with_file_name(format!("moved-{}", fastrand::u32(..)));
    fs::rename(&project.root, &to).unwrap();
    project.root = to;
    project
}

#[test]
fn notes_outlast_the_index_a_clean_and_a_move_with_or_without_git() {
    let assert_kept =
        |project: &Scratch| assert_has(&project.text(&["show", "discounted"]), "Rounds down");
    let project = shop();
    remember(&project, &["Rounds down", "--on", "discounted"]);
    fs::remove_dir_all(project.root.join(".callweave")).unwrap();
    let project = moved(project);
    assert_kept(&project);
    project.write(".gitignore", ".callweave-id\n");
    let project = project.committed();
    assert_kept(&project);
    project.git("clean -xdf");
    let mut project = moved(project);
    assert_kept(&project);
    project.git("worktree add --quiet ../other");
    project.root.set_file_name("other");
    assert_kept(&project);
}

#[test]
fn a_damaged_store_costs_an_answer_only_its_notes_and_is_left_alone() {
    let project = shop().committed();
    project.write(".git/callweave/notes.db", "not a database, but somebody's");
    assert_has(
        &project.text(&["show", "discounted"]),
        "notes are left out: cannot use the notes",
    );
    project
        .run(&["remember", "x"])
        .assert_fails(2, "cannot use the notes");
    assert_eq!(
        fs::read(project.root.join(".git/callweave/notes.db")).unwrap(),
        b"not a database, but somebody's"
    );
}

fn written() -> Scratch {
    let project = shop().committed();
    let old = remember(&project, &["Rounds up", "--on", "discounted"]);
    remember(&project, &["Rounds down", "--instead-of", &old]);
    project.text(&[
        "notes",
        "relate",
        "Basket.total",
        "split-from",
        "discounted",
    ]);
    let review = project.json(&["comments", "--on", "shop/basket.py:14", "--text", "Why?"]);
    project.text(&[
        "comments",
        "--set",
        "accepted",
        review["reviews"][0]["id"].as_str().unwrap(),
    ]);
    project.write(
        "weak.py",
        "import requests\nrequests.get('https://a.example', verify=False)\n",
    );
    project.text(&["triage", "weak.py:2", "accepted", "--reason", "a test rig"]);
    project
}

#[test]
fn an_export_gives_another_clone_the_same_however_it_was_saved() {
    let export = written().text(&["export", "notes"]);
    let windows = format!("\u{feff}{}\r\n", export.replace('\n', "\r\n"));
    let wide = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
    for saved in [export.as_bytes(), windows.as_bytes(), &wide] {
        let clone = shop().committed();
        assert_has(
            &import(&clone, saved).stdout,
            "imported 2 notes, 1 comment and 1 triage decision",
        );
        assert_has(
            &import(&clone, saved).stdout,
            "imported 0 notes, 0 comments and 0 triage",
        );
        assert_eq!(clone.text(&["export", "notes"]), export);
        assert_eq!(recalled(&clone, &["--on", "Basket.total"]), ["Rounds down"]);
        assert_eq!(recalled(&clone, &["rounding"]), ["Rounds down"]);
        assert_has(&clone.text(&["comments"]), "[medium, accepted]");
    }
}

#[test]
fn a_bad_export_stores_nothing_and_an_edited_one_is_cleaned() {
    let (export, clone) = (written().text(&["export", "notes"]), shop());
    import(&clone, &export[..export.len() - 20]).assert_fails(2, "line ");
    import(&clone, export.replace("Rounds down", &"a".repeat(5_000)))
        .assert_fails(2, "from 1 to 4000 bytes");
    import(&clone, export.replace("notes\":1", "notes\":2")).assert_fails(2, "upgrade");
    import(&clone, "id,text\n").assert_fails(2, "does not start as");
    assert_eq!(clone.text(&["export", "notes"]).lines().count(), 1);
    import(
        &clone,
        export.replace(
            "Rounds down",
            &["ghp_", "R7dK2mQ9xL4vB8nT1cY6wH3jF5sA0pZeUgXi"].concat(),
        ),
    );
    assert!(recalled(&clone, &[])[0].contains("REDACTED"));
}

/// The hashes in it are those of the first release, so this also fails if a symbol's imprint is made differently.
#[test]
fn the_first_export_format_is_read_and_its_anchors_still_follow() {
    let code = "def price_of(items):\n    amount = sum(item.price * item.count for item in items)\n    return max(amount, 0)\n";
    let project = Scratch::new(&[("billing.py", code)]);
    assert_eq!(import(&project, include_str!("../exports/1.jsonl")).code, 0);
    assert_has(
        &project.text(&["recall", "negative"]),
        "on billing.py:1 price_of, which was cart.py:total\n",
    );
    assert_has(
        &project.text(&["comments"]),
        "billing.py:3 [high, accepted]",
    );
}

#[test]
fn without_git_a_new_folder_at_an_old_path_starts_empty_and_a_lost_token_is_no_loss() {
    let project = shop();
    remember(&project, &["Of the first"]);
    let old = project.root.with_file_name("old");
    fs::rename(&project.root, &old).unwrap();
    project.write("a.py", "");
    remember(&project, &["Of the second"]);
    assert_eq!(
        recalled(&project, &["-C", old.to_str().unwrap()]),
        ["Of the first"]
    );
    if project.root.metadata().unwrap().created().is_ok() {
        project.git("init --quiet");
        project.git("clean -xdf");
    }
    assert_eq!(recalled(&project, &[]), ["Of the second"]);
}

#[test]
fn two_clones_exchange_their_corrections() {
    let [one, two] = [shop().committed(), shop().committed()];
    let exchange = || assert_eq!(import(&two, one.text(&["export", "notes"])).code, 0);
    let value = |project, text, more: &[&str]| {
        remember(
            project,
            &[&[text, "--subject", "db", "--predicate", "is"], more].concat(),
        )
    };
    let id = remember(&one, &["Rounds down", "--on", "discounted"]);
    ["pg15", "pg16"]
        .iter()
        .for_each(|it| _ = value(&one, it, &[]));
    exchange();
    value(&one, "pg15", &["--replace"]);
    value(&two, "pg16", &["--replace"]);
    for project in [&one, &two] {
        project.write("shop/basket.py", "def lower(by):\n    raise Later\n");
    }
    one.text(&["notes", "confirm", &id, "--on", "lower"]);
    exchange();
    assert_eq!(recalled(&two, &["--about", "db"]), ["pg16"]);
    assert_has(&two.text(&["recall", &id]), "on shop/basket.py:1 lower\n");
    two.run(&["export", "notes", ".git/callweave/notes.db"])
        .assert_fails(2, "part of the notes store");
}
