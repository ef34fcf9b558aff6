//! Two builds of the binary on one repository.

#![cfg(unix)]

use std::fs;

use serde_json::json;

use crate::scratch::{BINARY, Outcome, Scratch, assert_has};
use crate::shop::shop;
use crate::wire::Wire;

/// A copy of the binary, with another fingerprint in its bytes.
fn another_build(project: &Scratch) -> String {
    let made = project.json(&["snapshot", "create", "../ours"]);
    let build = made["build"].as_str().unwrap().as_bytes();
    let mut bytes = fs::read(BINARY).unwrap();
    let is_fingerprint = |at: usize| bytes[at..].starts_with(build);
    let mut places = Vec::new();
    // A plain loop, as tests are not optimised and the binary is large.
    let (mut at, end) = (0, bytes.len());
    while at < end {
        if bytes[at] == build[0] && is_fingerprint(at) {
            places.push(at);
        }
        at += 1;
    }
    assert!(!places.is_empty());
    places.into_iter().for_each(|it| bytes[it] = b'z');
    let patched = project.home.join("patched");
    fs::write(&patched, bytes).unwrap();
    project.install(&patched)
}

#[test]
fn neither_build_trusts_what_the_other_wrote() {
    let shop = shop();
    let other = another_build(&shop);
    let run_other = |arguments: &[&str]| Outcome::of(&mut shop.isolated(&other, arguments));
    assert_has(&run_other(&["index"]).stdout, "5 added");
    assert_has(&run_other(&["index"]).stdout, "up to date");
    assert_has(&shop.text(&["index"]), "5 added");

    let ours = shop.json(&["snapshot", "inspect", "../ours"]);
    let digest = ours["digest"].as_str().unwrap();
    run_other(&["snapshot", "restore", "../ours", "--digest", digest])
        .assert_fails(2, "another build of Callweave");
    assert_has(&shop.text(&["index"]), "up to date");
}

#[test]
fn two_builds_answer_side_by_side() {
    let shop = &shop();
    let other = another_build(shop);
    let mut server = Wire::open(shop.command(&["mcp", "--toolsets", "graph"]));
    std::thread::scope(|scope| {
        for (writer, binary) in [BINARY, &other, BINARY, &other].into_iter().enumerate() {
            scope.spawn(move || {
                for round in 0..5 {
                    let path = format!("w{writer}_{round}.py");
                    shop.write(&path, "from shop.basket import unused\nunused()\n");
                    let outcome = Outcome::of(&mut shop.isolated(binary, &["callers", "unused"]));
                    assert_eq!((outcome.code, &*outcome.stderr), (0, ""));
                    assert_has(&outcome.stdout, &path);
                }
            });
        }
        for _ in 0..10 {
            let answer = server.call("callers", json!({ "target": "discounted" }));
            assert_has(&answer, "Basket.total");
        }
    });
    assert_eq!(
        server.call("callers", json!({ "target": "unused" })),
        shop.text(&["callers", "unused"])
    );
}
