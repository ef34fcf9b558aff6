//! Churn, owners and latest commits, as `show` gives them.

use serde_json::{Value, json};

use crate::scratch::{Outcome, Scratch, assert_has};

const ANN: &str = "Ann <ann@example.invalid>";
const BOB: &str = "Bob <bob@example.invalid>";
/// Noon on 2020-01-01.
const FIRST_DAY: u64 = 1_577_880_000;

pub fn repository(files: &[(&str, &str)]) -> Scratch {
    let project = Scratch::new(files);
    project.git("init --quiet --initial-branch=main");
    project
}

/// A function with so many branches, whose lines are like no other's.
pub fn branchy(name: &str, branches: usize) -> String {
    let arms = (0..branches).map(|it| format!("    if x == {it}:\n        return '{name} {it}'\n"));
    format!("def {name}(x):\n{}", arms.collect::<String>())
}

impl Scratch {
    pub fn append(&self, path: &str, line: &str) {
        let text = std::fs::read_to_string(self.root.join(path)).unwrap_or_default();
        self.write(path, format!("{text}{line}\n"));
    }

    pub fn commit_as(&self, author: &str, day: u64, message: &str) {
        self.git("add --all");
        let date = format!("{} +0000", FIRST_DAY + day * 86_400);
        let arguments = ["commit", "--allow-empty", "--author", author, "-m", message];
        let mut command = self.isolated("git", &arguments);
        command.env("GIT_COMMITTER_DATE", date);
        command.env("GIT_COMMITTER_NAME", "test");
        command.env("GIT_COMMITTER_EMAIL", "test@example.invalid");
        let outcome = Outcome::of(&mut command);
        assert_eq!(outcome.code, 0, "{outcome:#?}");
    }

    /// Commits a further line in each file.
    pub fn touch(&self, author: &str, day: u64, paths: &[&str]) {
        (paths.iter()).for_each(|it| self.append(it, &format!("# day {day}")));
        self.commit_as(author, day, &format!("Day {day}"));
    }

    pub fn history(&self, target: &str) -> Value {
        self.json(&["show", target])["targets"][0]["history"].take()
    }

    fn subjects(&self, target: &str) -> Vec<String> {
        let history = self.history(target);
        let commits = history["commits"].as_array().unwrap().iter();
        commits
            .map(|it| it["subject"].as_str().unwrap().to_owned())
            .collect()
    }
}

#[test]
fn a_file_comes_with_its_churn_owners_and_companions() {
    let project = repository(&[("CODEOWNERS", "*.py @shop/back\n")]);
    project.touch(ANN, 0, &["cart.py", "cart.sql"]);
    project.touch(ANN, 10, &["cart.py", "cart.sql", "rare.py"]);
    project.touch(BOB, 400, &["cart.py", "cart.sql", "rare.py"]);
    project.touch("renovate[bot] <bot@example.invalid>", 500, &["cart.py"]);
    let id = project.git("rev-parse --short=8 HEAD");
    let text = project.text(&["show", "cart.py"]);
    assert_has(
        &text,
        &format!(
            "history: 4 commits, 2 in the last 365 days\n  {} 2021-05-15 renovate[bot]: Day 500\n",
            id.trim()
        ),
    );
    assert_has(
        &text,
        "owners: Ann 67%, Bob 33%; CODEOWNERS @shop/back\nchanges with: cart.sql (3)\n",
    );
    assert_eq!(
        project.history("cart.py")["churn"],
        json!({"commits": 4, "recent": 2, "by_bots": 1, "ignored": 0})
    );
}

#[test]
fn a_symbol_comes_with_the_commits_that_changed_its_lines() {
    let project = repository(&[("a.py", &branchy("old", 9))]);
    project.commit_as(ANN, 0, "Add old");
    project.append("a.py", &branchy("new", 2));
    project.commit_as(ANN, 1, "Add new");
    project.replace("a.py", "def old(x):\n", "def old(x):\n    x += 1\n");
    project.commit_as(ANN, 2, "Change old");
    project.git("mv a.py b.py");
    project.commit_as(ANN, 3, "Move");
    project.replace("b.py", "'new 1'", "'newer'");
    project.commit_as(BOB, 4, "Change new");
    project.replace("b.py", "def new(x):", "import os\n\ndef new(x, unsaved):");
    assert_eq!(project.subjects("new"), ["Change new", "Add new"]);
    assert_eq!(project.subjects("old"), ["Change old", "Add old"]);
    assert_has(&project.text(&["show", "old"]), "history: 2 commits\n");
    project.append("b.py", "def draft(): pass");
    assert!(project.subjects("draft").is_empty());
}

#[test]
fn renames_are_followed_across_edits_and_branches() {
    let project = repository(&[("old.py", &branchy("f", 9)), ("gone.py", &branchy("g", 9))]);
    project.commit_as(ANN, 0, "Start");
    project.git("branch side");
    project.git("mv old.py new.py");
    project.git("rm --quiet gone.py");
    project.touch(ANN, 1, &["new.py", "unrelated.py"]);
    project.git("switch --quiet side");
    project.replace("old.py", "def f(x)", "def f(x=0)");
    project.commit_as(BOB, 2, "Edit under the old name");
    project.git("switch --quiet main");
    project.git("merge --quiet --no-edit side");
    project.touch(BOB, 3, &["old.py"]);
    assert_eq!(
        project.subjects("new.py"),
        ["Edit under the old name", "Day 1", "Start"]
    );
    assert_eq!(project.history("new.py")["former_paths"], json!(["old.py"]));
    assert_eq!(project.subjects("old.py"), ["Day 3"]);
    assert_eq!(project.subjects("unrelated.py"), ["Day 1"]);
}

#[test]
fn sweeping_and_ignored_commits_tie_no_files_together() {
    let project = repository(&[]);
    let many: Vec<String> = (0..31).map(|it| format!("m{it}.py")).collect();
    let mut ignored = String::from("# Formatting\r\nnot-an-id\r\n");
    for day in 0..3 {
        project.touch(ANN, day, &Vec::from_iter(many.iter().map(String::as_str)));
        project.touch(BOB, day, &["m0.py", "m1.py"]);
        ignored += &project.git("rev-parse HEAD").replace('\n', " # black\r\n");
    }
    assert_eq!(
        project.history("m0.py")["changes_with"],
        json!([{"file": "m1.py", "commits": 3}])
    );
    project.write(".git-blame-ignore-revs", ignored);
    let history = project.history("m0.py");
    assert_eq!(history["changes_with"], json!([]));
    assert_eq!(history["churn"]["ignored"], 3);
    assert_has(
        &project.text(&["show", "m0.py"]),
        "owners: Ann 100% (single owner)\n",
    );
}

#[test]
fn a_mailmap_applies_to_commits_that_were_cached_before_it() {
    let project = repository(&[]);
    project.touch(ANN, 0, &["a.py"]);
    project.touch("annie <Annie@Home.invalid>", 1, &["a.py"]);
    project.touch("a. <shared@example.invalid>", 2, &["a.py"]);
    project.touch("Bob <shared@example.invalid>", 3, &["a.py"]);
    project.text(&["hotspots"]);
    project.write(
        ".mailmap",
        "\u{feff}Ann <annie@home.invalid>\r\nAnn <ann@example.invalid> A. <shared@example.invalid>\r\n",
    );
    assert_has(&project.text(&["show", "a.py"]), "owners: Ann 75%, Bob 25%");
}

#[test]
fn no_address_is_printed_or_stored() {
    let project = repository(&[
        ("a.py", &branchy("f", 9)),
        (".github/CODEOWNERS", "* @team owner@secret.invalid\n"),
        (".mailmap", "mapped@secret.invalid <bob@example.invalid>\n"),
    ]);
    project.commit_as("ann@secret.invalid <ann@secret.invalid>", 0, "Start");
    project.append("a.py", "    return 0");
    project.commit_as(BOB, 1, "Thank <cy@secret.invalid> for lodash@4.17.21");
    for question in ["hotspots", "show a.py", "show f"] {
        let words: Vec<&str> = question.split(' ').collect();
        for text in [project.text(&words), project.json(&words).to_string()] {
            assert!(!text.contains(".invalid"), "{text}");
            assert_has(&text, "email-");
        }
    }
    assert_has(&project.subjects("f")[0], "> for lodash@4.17.21");
    let cache = std::fs::read(project.root.join(".callweave/history.bin")).unwrap();
    assert!(!String::from_utf8_lossy(&cache).contains(".invalid"));
}

#[test]
fn code_owners_are_found_in_each_place_and_encoding() {
    let project = Scratch::new(&[("src/api/a.py", "")]);
    let owners = || project.history("src/api/a.py")["code_owners"].take();
    assert_eq!(owners(), Value::Null);
    for (path, text, expected) in [
        (".gitlab/CODEOWNERS", "api/a.py @lab", json!(["@lab"])),
        ("docs/CODEOWNERS", "* @hub\napi/a.py @lab", json!(["@hub"])),
        (
            "CODEOWNERS",
            "* @all\n[Api] @api\napi/",
            json!(["@all", "@api"]),
        ),
        (".github/CODEOWNERS", "/src @first", json!(["@first"])),
    ] {
        project.write(path, text);
        assert_eq!(owners(), expected, "{path}");
    }
    let windows = "\u{feff}*.py\t@zoë @b\r\n*.md @c\r\n";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect();
    for bytes in [
        windows.as_bytes().to_vec(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        project.write(".github/CODEOWNERS", bytes);
        assert_eq!(owners(), json!(["@zoë", "@b"]));
    }
    project.write(".github/CODEOWNERS", "* @all\n*.py @a, @b\n");
    let text = project.text(&["show", "src/api/a.py"]);
    assert_has(&text, "skipped .github/CODEOWNERS:2: a rule is");
    assert_has(&text, "owners: CODEOWNERS @all\n");
}

#[test]
fn a_broken_repository_costs_only_its_history() {
    let project = repository(&[("a.py", &branchy("f", 9))]);
    assert_eq!(project.history("a.py"), Value::Null);
    project.commit();
    project.write(".git/refs/heads/main", format!("{}\n", "1".repeat(40)));
    for question in [&["show", "f"][..], &["hotspots"]] {
        let text = project.text(question);
        assert_has(&text, "cannot read the git history");
        assert_has(&text, "a.py");
    }
}
