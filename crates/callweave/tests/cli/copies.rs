//! Indexes that start from a snapshot, or from another work tree's.

use std::fs;

use crate::scratch::assert_has;
use crate::shop::shop;

#[test]
fn a_snapshot_is_brought_up_to_date_elsewhere() {
    let (maker, taker) = (shop().committed(), shop());
    let file = maker.home.join("a snapshot");
    let file = file.to_str().unwrap();
    let made = maker.json(&["snapshot", "create", file]);
    assert_eq!(made["commit"], maker.git("rev-parse HEAD").trim());
    assert_eq!(taker.json(&["snapshot", "inspect", file]), made);

    taker.write("late.py", "from shop.basket import unused\nunused()\n");
    taker.text(&[
        "snapshot",
        "restore",
        file,
        "--digest",
        made["digest"].as_str().unwrap(),
    ]);
    assert_has(&taker.text(&["index"]), "1 added, 0 modified, 0 removed");
    let restored = taker.text(&["export", "calls"]);
    taker.text(&["index", "--force"]);
    assert_eq!(restored, taker.text(&["export", "calls"]));
}

#[test]
fn what_is_not_the_snapshot_is_refused_and_nothing_is_lost() {
    let shop = shop();
    let digest = shop.json(&["snapshot", "create", "../s"])["digest"]
        .as_str()
        .unwrap()
        .to_owned();
    shop.text(&["snapshot", "create", "../s"]);
    shop.write(
        "../half",
        &fs::read(shop.root.join("../s")).unwrap()[..9_000],
    );
    shop.run(&["snapshot", "restore", "../half", "--digest", &digest])
        .assert_fails(2, "not the one given");
    for other in ["../half", "shop/basket.py", ".callweave/index.db"] {
        shop.run(&["snapshot", "inspect", other])
            .assert_fails(2, "not a Callweave snapshot");
    }
    shop.run(&["snapshot", "create", "shop/basket.py"])
        .assert_fails(2, "name another file");
    assert_has(&shop.text(&["index"]), "up to date");
}

#[test]
fn a_new_work_tree_starts_from_its_sibling() {
    let shop = shop().committed();
    shop.write("only_here.py", "from shop.basket import unused\nunused()\n");
    shop.text(&["index"]);
    shop.git("worktree add --quiet ../other");
    assert_has(
        &shop.text(&["-C", "../other", "index"]),
        "0 added, 0 modified, 1 removed",
    );
    let seeded = shop.text(&["-C", "../other", "export", "calls"]);
    assert_has(
        &shop.text(&["-C", "../other", "index", "--force"]),
        "0 modified, 0 removed",
    );
    assert_eq!(seeded, shop.text(&["-C", "../other", "export", "calls"]));
}

#[test]
fn a_snapshot_is_read_alone_whatever_its_name() {
    let shop = shop();
    let name = "../file:a?b#c%41 é";
    let made = shop.json(&["snapshot", "create", name]);
    // The index's own log is a valid one, and SQLite does not ask whose it is.
    let log = fs::read(shop.root.join(".callweave/index.db-wal")).unwrap();
    shop.write(format!("{name}-wal"), log);
    assert_eq!(shop.json(&["snapshot", "inspect", name]), made);
    assert!(!shop.root.join(format!("{name}-shm")).exists());
}
