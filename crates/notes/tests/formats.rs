//! Stores of every released format, which must open whole. Add a file to `formats/` with each migration, and
//! never edit one.

use callweave_notes::book::{EventKind, Status};
use callweave_notes::{
    Callee, Error, FileCoverage, FileText, Flakiness, Measurement, Notes, SettledCall, SettledFile,
};
use rusqlite::Connection;

fn stored(sql: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    Connection::open(folder.path().join("notes.db"))
        .unwrap()
        .execute_batch(sql)
        .unwrap();
    folder
}

fn assert_has_measurements(notes: &Notes) {
    let (state, coverage) = notes.coverage("a.py", &[]).unwrap().unwrap();
    assert_eq!(
        (state.commit.as_deref(), state.is_modified),
        (Some("0123abcd"), false)
    );
    assert_eq!(
        coverage,
        FileCoverage {
            line_hashes: vec![7, 8, 0x0100_0009],
            run: [1, 3].into(),
            missed: [2].into()
        }
    );
    let flaky = Flakiness {
        path: "test_a.py".into(),
        name: "A.test_b".into(),
        failures: 1,
        runs: 3,
        commit: state.commit.clone(),
    };
    assert_eq!(notes.flaky_tests().unwrap(), [flaky]);
    assert!(!notes.add_outcomes(&state, 9, &[]).unwrap());
}

fn text(path: &str, hash: u64) -> FileText {
    FileText {
        path: path.into(),
        hash,
    }
}

fn calls() -> Vec<SettledCall> {
    let call = |line, name: &str, callee| SettledCall {
        line,
        name: name.into(),
        is_constructor: false,
        tool: "pyright".into(),
        callee,
    };
    vec![
        call(
            3,
            "save",
            Callee::Inside {
                text: text("b.py", u64::MAX),
                line: 9,
                name: "save".into(),
            },
        ),
        call(
            4,
            "get",
            Callee::Outside {
                package: "requests".into(),
                name: "get".into(),
            },
        ),
    ]
}

fn settle(notes: &Notes, hash: u64) {
    let file = SettledFile {
        text: text("a.py", hash),
        tool: "pyright".into(),
        calls: calls(),
    };
    notes.settle(&[file]).unwrap();
}

#[test]
fn format_1_opens_whole_and_then_takes_settled_calls() {
    let folder = stored(include_str!("formats/1.sql"));
    let notes = Notes::open(folder.path()).unwrap();
    assert_eq!(notes.settled_revision().unwrap(), None);
    settle(&notes, 7);
    let notes = Notes::open(folder.path()).unwrap();
    assert_has_measurements(&notes);
    assert_eq!(notes.settled_calls(&text("a.py", 7)).unwrap(), calls());
}

#[test]
fn looking_for_settled_calls_does_not_migrate() {
    let folder = stored(include_str!("formats/1.sql"));
    let bytes = || std::fs::read(folder.path().join("notes.db")).unwrap();
    let before = bytes();
    assert!(Notes::open_settled(folder.path()).unwrap().is_none());
    assert_eq!(bytes(), before);
}

#[test]
fn format_2_opens_whole() {
    let folder = stored(include_str!("formats/2.sql"));
    let notes = Notes::open(folder.path()).unwrap();
    assert_has_measurements(&notes);
    assert_eq!(notes.settled_revision().unwrap(), Some(42));
    assert_eq!(notes.settled_calls(&text("a.py", 7)).unwrap(), calls());
}

#[test]
fn format_3_opens_whole_and_earlier_ones_take_figures() {
    let measurement = Measurement {
        commit: "0123abcd",
        time: 0,
        scope: "/src",
        method: "one",
    };
    let figures = [("lines".to_owned(), 120)].into();
    let folder = stored(include_str!("formats/3.sql"));
    let notes = Notes::open(folder.path()).unwrap();
    assert_has_measurements(&notes);
    assert_eq!(notes.settled_calls(&text("a.py", 7)).unwrap(), calls());
    assert_eq!(notes.figures(&measurement).unwrap(), figures);

    let folder = stored(include_str!("formats/2.sql"));
    let notes = Notes::open(folder.path()).unwrap();
    assert!(notes.figures(&measurement).unwrap().is_empty());
    notes.add_figures(&measurement, &figures).unwrap();
    assert_eq!(notes.figures(&measurement).unwrap(), figures);
}

#[test]
fn format_4_opens_whole_and_the_latest_triage_stands() {
    let folder = stored(include_str!("formats/4.sql"));
    let notes = Notes::open(folder.path()).unwrap();
    assert_has_measurements(&notes);
    let mut triage = notes.triage().unwrap().remove("00ff").unwrap();
    let fields = [
        &triage.verdict,
        &triage.reason,
        &triage.author,
        &triage.date,
    ];
    assert_eq!(fields, ["accepted", "a checksum", "test", "2026-12-23"]);
    triage.verdict = "open".into();
    notes
        .add_triage("00ff", "weak-hash", "a.py", &triage)
        .unwrap();
    assert_eq!(notes.triage().unwrap()["00ff"].verdict, "open");

    let folder = stored(include_str!("formats/3.sql"));
    assert!(
        Notes::open(folder.path())
            .unwrap()
            .triage()
            .unwrap()
            .is_empty()
    );
}

#[test]
fn format_5_opens_whole_and_earlier_ones_take_notes() {
    // One of the keys that the first note has in that store.
    let words = |_: &str| vec![456_943_992];
    let folder = stored(include_str!("formats/5.sql"));
    let notes = Notes::open(folder.path()).unwrap();
    assert_has_measurements(&notes);
    let read = notes.read_book(words, |book| {
        let note = book.matching("negative", None, 5)?.remove(0);
        assert_eq!(
            (&*note.text, note.source.as_deref()),
            ("Never negative", Some("ticket 7"))
        );
        let (fact, _) = book.walk("Billing", 1, None, 5)?.remove(0);
        assert_eq!(
            [&fact.text, &book.earlier_values(fact.id)?[0].text],
            ["PostgreSQL", "MySQL"]
        );
        let comment = book.comments_of(book.reviews()?[0].id)?.remove(0);
        assert_eq!(Some(comment.anchor), note.anchor);
        assert_eq!(
            book.events(comment.id)?[0].kind,
            EventKind::Became(Status::Accepted)
        );
        book.entries()
    });
    let entries = read.unwrap().unwrap();
    assert_eq!(entries.len(), 10);

    let folder = stored(include_str!("formats/4.sql"));
    let merged = Notes::open(folder.path())
        .unwrap()
        .write_book(words, |book| {
            book.merge(&entries, |ours, _| ours.clone())?;
            book.entries()
        });
    assert_eq!(merged.unwrap(), entries);
}

#[test]
fn only_the_latest_texts_of_a_file_keep_their_calls() {
    let folder = stored(include_str!("formats/2.sql"));
    let notes = Notes::open(folder.path()).unwrap();
    (10..20).for_each(|hash| settle(&notes, hash));
    let callers = notes.settled_callers(&text("b.py", u64::MAX)).unwrap();
    let mut hashes: Vec<u64> = callers.iter().map(|it| it.site.hash).collect();
    hashes.sort_unstable();
    assert_eq!(hashes, [16, 17, 18, 19]);
}

#[test]
fn a_newer_format_is_refused_and_left_as_it_is() {
    let folder = stored("CREATE TABLE later (a); PRAGMA user_version = 1000;");
    let bytes = || std::fs::read(folder.path().join("notes.db")).unwrap();
    let before = bytes();
    assert!(matches!(
        Notes::open(folder.path()),
        Err(Error::Newer { found: 1000, .. })
    ));
    assert_eq!(bytes(), before);
}
