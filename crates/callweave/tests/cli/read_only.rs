//! A tree that cannot be written.

#![cfg(unix)]

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use crate::scratch::{BINARY, Outcome, Scratch, assert_has};
use crate::shop::shop;

const NOBODY: u32 = 65_534;

struct ReadOnly {
    project: Scratch,
    binary: String,
}

impl ReadOnly {
    fn new(project: Scratch) -> Self {
        let binary = project.install(Path::new(BINARY));
        let tree = Self { project, binary };
        tree.chmod("a+rwX", "..");
        tree.chmod("a-w", ".");
        tree
    }

    fn chmod(&self, mode: &str, path: &str) {
        let mut command = self.project.isolated("chmod", &["-R", mode, path]);
        assert_eq!(Outcome::of(&mut command).code, 0);
    }

    /// Root may write anywhere, so it runs the command as another user.
    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.project.isolated(&self.binary, arguments);
        if self.project.root.metadata().unwrap().uid() == 0 {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }
}

impl Drop for ReadOnly {
    fn drop(&mut self) {
        self.chmod("u+w", ".");
    }
}

#[test]
fn the_error_names_the_setting_that_makes_it_work() {
    let shop = shop().committed();
    shop.replace("shop/basket.py", "def wrapping", "def ribbon");
    let tree = ReadOnly::new(shop);
    Outcome::of(&mut tree.command(&["review"])).assert_fails(2, "set CALLWEAVE_INDEX_DIR");
    let mut elsewhere = tree.command(&["review"]);
    let outcome = Outcome::of(elsewhere.env("CALLWEAVE_INDEX_DIR", &tree.project.home));
    assert_eq!((outcome.code, &*outcome.stderr), (0, ""));
    assert_has(&outcome.stdout, "`wrapping` was renamed to `ribbon`");
}

#[test]
fn an_index_that_cannot_be_brought_up_to_date_is_not_used() {
    let shop = shop();
    shop.text(&["index"]);
    shop.write("late.py", "from shop.basket import unused\nunused()\n");
    let tree = ReadOnly::new(shop);
    Outcome::of(&mut tree.command(&["callers", "unused"]))
        .assert_fails(2, "cannot keep an index in");
}
