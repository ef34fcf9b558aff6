//! Unusual repositories, paths and encodings, from the index through to a review.

use crate::scratch::{Scratch, assert_has, places};
use crate::shop::shop;

fn broken(project: &Scratch, arguments: &[&str]) -> Vec<String> {
    places(&project.json(arguments)["broken"], &[])
}

#[test]
fn every_encoding_and_path_keeps_its_lines() {
    let project = Scratch::new(&[("lib.py", "def go(word):\n    pass\n")]);
    let text = "# é\r\nimport lib\r\nlib.go('café')\r\n";
    let marked = format!("\u{feff}{text}");
    let wide = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
    let files: [(&str, Vec<u8>); 5] = [
        ("a folder/crlf.py", text.into()),
        ("big.py", wide(u16::to_be_bytes)),
        ("latin.py", text.chars().map(|it| it as u8).collect()),
        ("little.py", wide(u16::to_le_bytes)),
        ("日本 語/marked.py", marked.clone().into()),
    ];
    (files.iter()).for_each(|(path, bytes)| project.write(path, bytes));
    let project = project.committed();
    let calls = files.map(|it| format!("{}:3", it.0));
    assert_eq!(project.callers("go"), calls);
    for call in &calls {
        assert_has(&project.text(&["show", call]), call.trim_end_matches(":3"));
    }
    assert_eq!(project.text(&["review"]), "uncommitted changes: none\n");
    project.replace("lib.py", "def go", "def went");
    assert_eq!(broken(&project, &["review"]), calls);
}

#[test]
fn a_submodule_is_indexed_and_is_no_change() {
    let library = Scratch::new(&[("lib.py", "def go():\n    pass\n")]).committed();
    let project = Scratch::new(&[("a.py", "from part import lib\nlib.go()\n")]).committed();
    let add = "-c protocol.file.allow=always submodule --quiet add";
    project.git(&format!("{add} {} part", library.root.display()));
    project.commit();
    assert_eq!(project.callers("go"), ["a.py:2"]);
    assert_eq!(project.text(&["review"]), "uncommitted changes: none\n");
    project.git("submodule --quiet deinit part");
    assert_eq!(project.run(&["callers", "part/lib.py:go"]).code, 1);
    assert_eq!(project.text(&["review"]), "uncommitted changes: none\n");
}

#[test]
fn a_reftable_does_not_pass_for_a_repository_without_commits() {
    let project = shop();
    project.git("init --quiet --initial-branch=main --ref-format=reftable");
    project.commit();
    project.replace("shop/basket.py", "def wrapping", "def ribbon");
    for arguments in [&["review"][..], &["review", "--base", "main"][..]] {
        let outcome = project.run(arguments);
        assert_ne!(outcome.code, 0, "{outcome:#?}");
        assert_has(&outcome.stderr, "its references are in a reftable");
    }
    project.write("change.diff", project.git("diff"));
    assert_eq!(
        broken(&project, &["review", "--diff", "change.diff"]).len(),
        3
    );
}

#[test]
fn a_shallow_clone_is_reviewed_and_says_what_it_lacks() {
    let (origin, clone) = (shop().committed(), Scratch::new(&[]));
    origin.write("later.py", "def later():\n    pass\n");
    origin.commit();
    let url = format!("file://{}", origin.root.display());
    clone.git(&format!("clone --quiet --depth=1 {url} ."));
    clone.replace("shop/basket.py", "def wrapping", "def ribbon");
    assert_eq!(broken(&clone, &["review"]).len(), 3);
    assert_eq!(broken(&clone, &["review", "--base", "main"]).len(), 3);
    assert_has(&clone.text(&["impact", "discounted"]), "Basket.total");
    (clone.run(&["review", "--base", "HEAD~1"])).assert_fails(2, "git knows no commit");
}

#[test]
fn a_repository_with_no_commit_has_only_new_files() {
    let shop = shop();
    shop.git("init --quiet");
    shop.write("late.py", "from shop.basket import nothing\n");
    assert_eq!(shop.callers("discounted"), ["shop/basket.py:14"]);
    assert_eq!(broken(&shop, &["review"]), ["late.py:1"]);
    assert_eq!(broken(&shop, &["review", "--staged"]), [""; 0]);
    assert!(shop.json(&["snapshot", "create", "../s"])["commit"].is_null());
}

#[test]
fn commits_with_sha_256_ids_are_read() {
    let project = shop();
    project.git("init --quiet --initial-branch=main --object-format=sha256");
    project.commit();
    project.replace("shop/basket.py", "def wrapping", "def ribbon");
    assert_eq!(broken(&project, &["review"]).len(), 3);
    project.commit();
    assert_eq!(broken(&project, &["review", "--base", "HEAD~1"]).len(), 3);
    // The second answer comes from the cache.
    for _ in 0..2 {
        assert_eq!(project.history("shop/basket.py")["churn"]["commits"], 2);
    }
}
