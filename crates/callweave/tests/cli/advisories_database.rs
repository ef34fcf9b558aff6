//! The forms that a database of advisories takes on disk, sound and damaged.

use std::io::Write;

use flate2::write::DeflateEncoder;
use flate2::{Compression, Crc};
use serde_json::json;

use crate::advisories::{CHECK, found, gate, go_project, markup, store, store_all, with};
use crate::scratch::assert_has;

/// Deflated members, each with the size that it claims to have.
fn archive(members: &[(&str, &str, usize)]) -> Vec<u8> {
    let long = |it: usize| (it as u32).to_le_bytes();
    let (mut body, mut directory) = (Vec::new(), Vec::new());
    for &(name, text, size) in members {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(text.as_bytes()).unwrap();
        let packed = encoder.finish().unwrap();
        let mut checksum = Crc::new();
        checksum.update(text.as_bytes());
        let version_flags_method_and_time = b"\x14\0\0\0\x08\0\0\0\x21\0";
        let numbers = [checksum.sum() as usize, packed.len(), size, name.len()].map(long);
        let header = [&version_flags_method_and_time[..], &numbers.concat()].concat();
        let (name, offset) = (name.as_bytes(), long(body.len()));
        directory.extend([&b"PK\x01\x02\x14\0"[..], &header, &[0; 10], &offset, name].concat());
        body.extend([&b"PK\x03\x04"[..], &header, name, &packed].concat());
    }
    let count = (members.len() as u16).to_le_bytes().repeat(2);
    let place = [directory.len(), body.len()].map(long).concat();
    [
        &body,
        &directory,
        &b"PK\x05\x06\0\0\0\0"[..],
        &count,
        &place,
        &[0; 2],
    ]
    .concat()
}

#[test]
fn an_archive_is_read_alone_or_in_its_ecosystems_folder() {
    let project = go_project();
    let record = markup("A").to_string();
    let members = [
        ("ID/A.json", &*record, record.len()),
        ("index/modules.json", "[]", 2),
        ("__MACOSX/._A.json", "?", 1),
    ];
    store(&project, "Go/all.zip", archive(&members));
    store(&project, "Debian/all.zip", "never opened");
    for path in ["../home/db", "../home/db/Go", "../home/db/Go/all.zip"] {
        let answer = project.json(&["deps", "--advisories", path]);
        assert_eq!(found(&answer, &["id"]), ["A"]);
        assert_eq!(answer["advisories"]["unread"], json!([]));
    }
}

#[test]
fn records_are_read_as_they_are_saved_and_the_latest_copy_holds() {
    let project = go_project();
    let saved = format!("\u{feff}{:#}", with(markup("A"), "aliases", json!(null)));
    store(&project, "a.JSON", saved.replace('\n', "\r\n"));
    let yaml = "# By hand\nid: B\naffected:\n- package: {ecosystem: Go, name: example.test/markup}\n  versions: [1.20, 1.2]\n";
    store(&project, "deep/b.yaml", yaml);
    store_all(&project, &[markup("C")]);
    let later = "2025-01-01T00:00:00Z";
    store(
        &project,
        "later/C.json",
        json!({ "id": "C", "modified": later, "withdrawn": later }).to_string(),
    );
    assert_eq!(found(&project.json(&CHECK), &["id"]), ["A", "B"]);
}

#[test]
fn a_damaged_record_is_named_and_fails_the_gate() {
    let project = go_project();
    store_all(
        &project,
        &[with(
            markup("A"),
            "database_specific",
            json!({ "severity": "LOW" }),
        )],
    );
    assert_eq!(gate(&project, "high").code, 0);
    store(&project, "cut.json", &markup("B").to_string()[..40]);
    store(&project, "odd.json", r#"{"id": "C", "affected": 3}"#);
    let record = markup("D").to_string();
    store(&project, "all.zip", archive(&[("D.json", &record, 20)]));
    let outcome = gate(&project, "high");
    assert_eq!(outcome.code, 1);
    assert_has(&outcome.stdout, "cut.json: EOF while parsing");
    assert_has(&outcome.stdout, "odd.json: invalid type");
    assert_has(&outcome.stdout, "all.zip/D.json: its checksum is wrong");
}

#[test]
fn what_is_no_database_is_refused() {
    let project = go_project();
    project
        .run(&CHECK)
        .assert_fails(2, "cannot read advisories from ../home/db");
    store(&project, "notes.json", "{}");
    project
        .run(&CHECK)
        .assert_fails(2, "it holds no advisories");
    let large = 30 << 20;
    for (bytes, message) in [
        (
            b"<html>Not found</html>".to_vec(),
            "all.zip: invalid Zip archive",
        ),
        (
            archive(&[("A.json", "{}", 1 << 30)]),
            "A.json: it has 1073741824 bytes",
        ),
        (
            archive(&[("A.json", "{}", large), ("B.json", "{}", large)]),
            "100 times its own size",
        ),
    ] {
        store(&project, "all.zip", bytes);
        project.run(&CHECK).assert_fails(2, message);
    }
}
