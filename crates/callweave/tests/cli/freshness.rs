use std::fs;

use crate::scratch::{Scratch, assert_has};
use crate::shop::shop;

const DATABASE: &str = ".callweave/index.db";
const LOG: &str = ".callweave/index.db-wal";

#[test]
fn every_answer_sees_the_disk_as_it_is() {
    let shop = shop();
    assert_eq!(shop.callers("unused"), [""; 0]);
    shop.write("new.py", "from shop.basket import unused\nunused()\n");
    assert_eq!(shop.callers("unused"), ["new.py:2"]);
    fs::rename(shop.root.join("new.py"), shop.root.join("moved.py")).unwrap();
    assert_eq!(shop.callers("unused"), ["moved.py:2"]);
    fs::remove_file(shop.root.join("moved.py")).unwrap();
    assert_eq!(shop.callers("unused"), [""; 0]);
    assert!(shop.text(&["index"]).ends_with("up to date\n"));
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_is_seen() {
    let project = Scratch::new(&[("a.py", "def f(): ...\ndef g(): ...\nf()\n")]);
    let path = project.root.join("a.py");
    let modified = path.metadata().unwrap().modified().unwrap();
    assert_eq!(project.callers("f"), ["a.py:3"]);
    project.write("a.py", "def f(): ...\ndef g(): ...\ng()\n");
    fs::File::options()
        .write(true)
        .open(path)
        .unwrap()
        .set_modified(modified)
        .unwrap();
    assert_eq!(project.callers("g"), ["a.py:3"]);
}

#[test]
fn a_damaged_index_is_built_again() {
    let shop = shop();
    let expected = shop.text(&["export", "calls"]);
    let damages: [fn(&mut Vec<u8>); 3] = [
        |bytes| bytes.fill(b'x'),
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| {
            bytes
                .iter_mut()
                .skip(200)
                .step_by(97)
                .for_each(|it| *it ^= 1)
        },
    ];
    for damage in damages {
        for files in [&[DATABASE][..], &[LOG], &[DATABASE, LOG]] {
            for file in files {
                let mut bytes = fs::read(shop.root.join(file)).unwrap();
                damage(&mut bytes);
                shop.write(file, bytes);
            }
            assert_eq!(shop.text(&["export", "calls"]), expected);
        }
    }
}

#[test]
fn damage_that_only_an_answer_reads_is_mended() {
    // Enough words that the log is emptied into the database, whose pages have no checksums.
    let words = (0..150_000).map(|it| format!("w{it}\n"));
    let project = Scratch::new(&[
        ("a.py", "def quixotic(): ...\nquixotic()\n"),
        ("words.txt", &words.collect::<String>()),
    ]);
    project.text(&["index"]);
    let mut bytes = fs::read(project.root.join(DATABASE)).unwrap();
    let name = bytes.windows(8).position(|it| it == b"quixotic").unwrap();
    bytes[name] = b'Q';
    project.write(DATABASE, bytes);
    assert!(project.text(&["index"]).ends_with("up to date\n"));
    assert_eq!(project.callers("quixotic"), ["a.py:2"]);
    assert_has(&project.text(&["search", "quixotic"]), "named so: 1");
}

#[test]
fn an_index_that_came_with_a_copy_is_not_trusted() {
    let (original, copy) = (shop(), shop());
    original.text(&["index"]);
    for file in [DATABASE, LOG] {
        copy.write(file, fs::read(original.root.join(file)).unwrap());
    }
    assert_eq!(copy.json(&["index"])["changes"]["added"], 5);
}

#[test]
fn many_processes_share_an_index_and_each_sees_its_own_edits() {
    let shop = &shop();
    std::thread::scope(|scope| {
        for writer in 0..6 {
            scope.spawn(move || {
                let path = format!("writer_{writer}.py");
                for line in 2..7 {
                    let blank = "\n".repeat(line - 1);
                    shop.write(
                        &path,
                        format!("from shop.basket import unused{blank}unused()\n"),
                    );
                    assert!(shop.callers("unused").contains(&format!("{path}:{line}")));
                }
            });
        }
    });
    assert_eq!(shop.callers("unused").len(), 6);
}

#[test]
fn a_rename_that_changes_only_case_is_seen() {
    let project = Scratch::new(&[
        ("app/lib.ts", "export function go() {}\n"),
        ("app/use.ts", "import { go } from './lib';\ngo();\n"),
    ]);
    assert_eq!(project.callers("go"), ["app/use.ts:2"]);
    for (old, new) in [("app/use.ts", "app/Use.ts"), ("app", "App")] {
        fs::rename(project.root.join(old), project.root.join(new)).unwrap();
        assert!(project.callers("go")[0].starts_with(new));
    }
    assert_eq!(project.callers("go"), ["App/Use.ts:2"]);
}
