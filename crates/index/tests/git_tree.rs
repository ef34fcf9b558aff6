//! A commit as a source, read with no checkout.

use std::fs;
use std::process::Command;
use std::sync::Arc;

use callweave_facts::SkipReason;
use callweave_index::{Error, GitTree, Index, Limits, Root, Silent};

#[test]
fn a_commit_lies_over_the_work_tree_s_graph() {
    let folder = tempfile::tempdir().unwrap();
    let write = |path: &str, text: &str| fs::write(folder.path().join(path), text).unwrap();
    write("library.py", "def old(): ...\n");
    write("user.py", "from library import old\nold()\n");
    write("private.py", "");
    write(".callweaveignore", "private.py\n");
    for arguments in [
        "init",
        "add .",
        "-c user.name=t -c user.email=t@t.invalid commit -m first",
    ] {
        let mut git = Command::new("git");
        git.args(arguments.split(' '))
            .current_dir(&folder)
            .env_clear();
        git.env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", folder.path());
        assert!(git.output().unwrap().status.success());
    }
    write("library.py", "def new(): ...\n");

    let root = Root::named(folder.path()).unwrap();
    let now = Index::new(root.clone(), None, Limits::default())
        .refresh(&Silent)
        .unwrap();
    let commit = Arc::new(GitTree::open(&root, "HEAD").unwrap());
    let then = now.overlay(commit, Limits::default()).unwrap();

    let user = now.files().find("user.py").unwrap();
    let callee = |graph: &callweave_index::Graph| {
        let call = graph.links(user).last().unwrap();
        call.target().map(|it| it.qualified_name())
    };
    assert_eq!(callee(&then).as_deref(), Some("old"));
    assert_eq!(callee(&now), None);
    assert_eq!((then.changes().modified, then.changes().added), (1, 0));
    let private = then.files().listed().find(|it| it.1.path == "private.py");
    assert_eq!(private.unwrap().1.skipped, Some(SkipReason::Ignored));
    assert!(matches!(
        GitTree::open(&root, "nowhere"),
        Err(Error::Revision { .. })
    ));
}
