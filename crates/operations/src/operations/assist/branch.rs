//! A commit on a new branch, made in a temporary work tree.
//!
//! Only git's plumbing is used, and only the changed files are written, so no hook, filter or monitor that the
//! repository sets up is run.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::Failure;
use crate::answer::unwrapped;

/// Gives what it printed.
pub(super) fn run(program: &str, folder: &Path, arguments: &[&str]) -> Result<String, Failure> {
    let mut command = Command::new(program);
    if program == "git" {
        command.args([
            "-c",
            "core.hooksPath=/dev/null",
            "-c",
            "core.fsmonitor=false",
            "--literal-pathspecs",
        ]);
    }
    command
        .args(arguments)
        .current_dir(folder)
        .stdin(Stdio::null());
    command
        .env("GIT_NO_LAZY_FETCH", "1")
        .env("GIT_TERMINAL_PROMPT", "0");
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(variable);
    }
    let output = command
        .output()
        .map_err(|it| Failure::Usage(format!("cannot run {program}: {it}")))?;
    let [printed, complaint] =
        [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).trim().to_owned());
    match output.status.success() {
        true => Ok(printed),
        false => Err(Failure::Usage(format!(
            "`{program} {}` failed: {complaint}",
            arguments[0],
            complaint = unwrapped(&complaint)
        ))),
    }
}

/// Before any work is done for it.
pub(super) fn check_name(root: &Path, branch: &str) -> Result<(), Failure> {
    let reference = format!("refs/heads/{branch}");
    if branch.starts_with('-') || run("git", root, &["check-ref-format", &reference]).is_err() {
        return Err(Failure::Usage(format!(
            "`{}` cannot name a branch",
            branch.escape_debug()
        )));
    }
    let branches = run(
        "git",
        root,
        &["for-each-ref", "--format=%(refname:strip=2)", "refs/heads"],
    )?;
    let is_within = |a: &str, b: &str| format!("{a}/").starts_with(&format!("{b}/"));
    if let Some(other) = branches
        .lines()
        .find(|it| is_within(it, branch) || is_within(branch, it))
    {
        return Err(Failure::Usage(format!(
            "the branch {other} exists; delete it, or name another with --branch"
        )));
    }
    run("git", root, &["var", "GIT_COMMITTER_IDENT"]).map(drop)
}

/// `files` are regular files of `parent`, with their new texts. Gives the commit.
pub(super) fn commit(
    root: &Path,
    parent: &str,
    branch: &str,
    files: &BTreeMap<String, String>,
    message: &str,
) -> Result<String, Failure> {
    let unwritable = |cause: std::io::Error| {
        Failure::Usage(format!("cannot make a temporary work tree: {cause}"))
    };
    let folder = tempfile::Builder::new()
        .prefix("callweave-fix-")
        .tempdir()
        .map_err(unwritable)?;
    let tree = folder.path().to_string_lossy();
    run(
        "git",
        root,
        &[
            "worktree",
            "add",
            "--no-checkout",
            "--detach",
            &tree,
            parent,
        ],
    )?;
    let git = |arguments: &[&str]| run("git", folder.path(), arguments);
    let work = || {
        git(&["read-tree", parent])?;
        for (path, text) in files {
            let file = folder.path().join(path);
            fs::create_dir_all(file.parent().unwrap_or(folder.path()))
                .and_then(|()| fs::write(&file, text))
                .map_err(unwritable)?;
            let entry = git(&["ls-files", "--stage", "--", path])?;
            let blob = git(&["hash-object", "-w", "--no-filters", "--", path])?;
            git(&[
                "update-index",
                "--cacheinfo",
                entry.split(' ').next().unwrap_or_default(),
                &blob,
                path,
            ])?;
        }
        let commit = git(&[
            "commit-tree",
            "--no-gpg-sign",
            "-p",
            parent,
            "-m",
            message,
            &git(&["write-tree"])?,
        ])?;
        git(&["branch", "--no-track", branch, &commit]).map(|_| commit)
    };
    let commit = work();
    // If this fails, git prunes the work tree's record by itself once its folder is gone.
    run("git", root, &["worktree", "remove", "--force", &tree]).ok();
    commit
}
