//! The cached history: its bounds, and that it changes nothing but the time.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::history::{branchy, repository};
use crate::scratch::{Outcome, Scratch, assert_has};

fn cache(project: &Scratch) -> PathBuf {
    project.root.join(".callweave/history.bin")
}

/// Makes so many more commits to `a.py` at once.
fn grow(project: &Scratch, commits: usize) {
    let mut stream = String::new();
    for number in 0..commits {
        let text = format!("{}# {number} of {commits}\n", branchy("f", 9));
        let from = if number == 0 { "from main^0\n" } else { "" };
        stream += &format!(
            "commit refs/heads/main\ncommitter Ann <ann@example.invalid> {} +0000\ndata 4\nStep\n{from}\
             M 644 inline a.py\ndata {}\n{text}\n",
            1_600_000_000 + number,
            text.len()
        );
    }
    let mut import = project.isolated("git", &["fast-import", "--quiet"]);
    assert_eq!(Outcome::given(&mut import, stream.as_bytes()).code, 0);
    project.git("reset --quiet --hard");
}

fn with_commits(commits: usize) -> Scratch {
    let project = Scratch::new(&[("a.py", &branchy("f", 9))]).committed();
    grow(&project, commits - 1);
    project
}

fn clone_of(origin: &Scratch, options: &str) -> Scratch {
    let clone = Scratch::new(&[]);
    origin.git("config uploadpack.allowFilter true");
    let from = origin.root.display();
    clone.git(&format!("clone --quiet {options} file://{from} ."));
    clone
}

fn commits_ranked(project: &Scratch) -> Value {
    project.json(&["hotspots"])["hotspots"][0]["churn"]["commits"].take()
}

#[test]
fn show_reads_only_a_few_commits_beyond_the_cache() {
    let project = with_commits(50);
    let seen = || {
        let history = project.history("a.py");
        json!([history["churn"]["commits"], history["read"]["partial"]])
    };
    assert_eq!(seen(), json!([20, true]));
    assert_has(
        &project.text(&["show", "f"]),
        "among the newest 20 commits (partial",
    );
    project.text(&["index"]);
    assert!(!cache(&project).exists());
    assert_eq!(commits_ranked(&project), 50);
    assert_eq!(seen(), json!([50, false]));
    grow(&project, 5);
    assert_eq!(seen(), json!([55, false]));
    grow(&project, 30);
    assert_eq!(seen(), json!([70, true]));
}

#[test]
fn show_does_not_read_a_huge_commit() {
    let project = repository(&[]);
    (0..200).for_each(|it| project.write(format!("d{it}/a.py"), format!("x = {it}")));
    project.commit();
    assert_eq!(project.history("d0/a.py")["read"]["partial"], true);
    project.text(&["hotspots"]);
    assert_eq!(project.history("d0/a.py")["churn"]["commits"], 1);
}

#[test]
fn cached_commits_are_not_read_again() {
    let project = Scratch::new(&[("a.py", &branchy("f", 9))]).committed();
    let first_tree = project.git("rev-parse HEAD^{tree}");
    project.touch("Ann <a@example.invalid>", 0, &["a.py"]);
    assert_eq!(commits_ranked(&project), 2);
    let (folder, name) = first_tree.trim().split_at(2);
    fs::remove_file(project.root.join(format!(".git/objects/{folder}/{name}"))).unwrap();
    project.touch("Ann <a@example.invalid>", 1, &["a.py"]);
    assert_eq!(commits_ranked(&project), 3);
    fs::remove_file(cache(&project)).unwrap();
    assert_has(
        &project.text(&["hotspots"]),
        "churn is partial: git lacks the objects",
    );
}

#[test]
fn a_long_history_is_cut_and_says_so() {
    let project = with_commits(20_005);
    assert_eq!(commits_ranked(&project), 20_000);
    for question in [&["hotspots"][..], &["show", "a.py"]] {
        assert_has(&project.text(question), "only the newest 20000 commits");
    }
}

#[test]
fn a_shallow_clone_says_so_until_it_is_whole() {
    let origin = with_commits(10);
    let clone = clone_of(&origin, "--depth=1");
    assert_has(
        &clone.text(&["hotspots"]),
        "churn is missing, so scores and levels are too low: the clone is shallow",
    );
    clone.git("fetch --quiet --deepen=3");
    assert_eq!(commits_ranked(&clone), 3);
    assert_has(&clone.text(&["show", "a.py"]), "(the clone is shallow");
    clone.git("fetch --quiet --unshallow");
    assert_eq!(clone.json(&["hotspots"]), origin.json(&["hotspots"]));
    clone.git("fetch --quiet --depth=3");
    assert_eq!(commits_ranked(&clone), 2);
}

#[test]
fn a_rename_is_found_once_a_partial_clone_has_the_files() {
    let origin = with_commits(3);
    origin.git("mv a.py b.py");
    origin.append("b.py", "# moved");
    origin.commit();
    let clone = clone_of(&origin, "--filter=blob:none");
    assert_eq!(commits_ranked(&clone), 1);
    clone.git("show HEAD~:a.py");
    assert_eq!(commits_ranked(&clone), 4);
}

#[test]
fn a_damaged_or_foreign_cache_is_rebuilt() {
    let project = with_commits(30);
    let expected = project.json(&["hotspots"]);
    let whole = fs::read(cache(&project)).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for bytes in [&[][..], &whole[..5], &whole[..whole.len() - 1], &flipped] {
        fs::write(cache(&project), bytes).unwrap();
        project.write(".callweave/history.new", "left by a kill");
        assert_eq!(project.history("a.py")["read"]["partial"], true);
        assert_eq!(project.json(&["hotspots"]), expected);
        assert_eq!(fs::read(cache(&project)).unwrap(), whole);
    }
    project.git("add --force .callweave/history.bin");
    project.commit();
    let clone = clone_of(&project, "--no-local");
    assert_eq!(clone.history("a.py")["read"]["partial"], true);
    assert_eq!(commits_ranked(&clone), 30);
}

#[test]
fn a_cache_that_cannot_be_written_costs_only_time() {
    let project = with_commits(30);
    project.write(".callweave/history.new/in-the-way", "");
    assert_eq!(commits_ranked(&project), 30);
    assert!(!cache(&project).exists());
}

#[cfg(unix)]
#[test]
fn links_in_the_cache_s_place_are_not_followed() {
    let project = with_commits(3);
    let outside = project.home.join("outside");
    fs::write(&outside, "mine").unwrap();
    project.text(&["index"]);
    for name in ["history.bin", "history.new"] {
        std::os::unix::fs::symlink(&outside, project.root.join(".callweave").join(name)).unwrap();
    }
    assert_eq!(commits_ranked(&project), 3);
    assert_eq!(fs::read_to_string(outside).unwrap(), "mine");
}

#[test]
fn processes_that_race_or_are_killed_agree() {
    let project = with_commits(300);
    let expected = project.text(&["hotspots"]);
    fs::remove_file(cache(&project)).unwrap();
    let start = |_| {
        project
            .command(&["hotspots"])
            .stdout(Stdio::piped())
            .spawn()
    };
    let mut running: Vec<_> = (0..6).map(start).map(Result::unwrap).collect();
    for mut doomed in running.split_off(4) {
        doomed.kill().unwrap();
        doomed.wait().unwrap();
    }
    for process in running {
        let output = process.wait_with_output().unwrap();
        assert_eq!(String::from_utf8(output.stdout).unwrap(), expected);
    }
    assert_eq!(project.text(&["hotspots"]), expected);
}

/// One of the things that happen to a history. A merge or a rebase that meets a conflict is given up.
fn disturb(project: &Scratch, random: &mut fastrand::Rng, step: u64) {
    let attempt = |arguments: &str| {
        let all = format!("-c user.name=test -c user.email=test@example.invalid {arguments}");
        let mut git = project.isolated("git", &Vec::from_iter(all.split(' ')));
        Outcome::of(&mut git).code == 0
    };
    let listing = project.git("ls-files");
    let files: Vec<&str> = listing.lines().collect();
    let [one, other] = [(); 2].map(|()| *random.choice(&files).unwrap());
    let author = ["Ann <a@example.invalid>", "Bob <b@example.invalid>"][random.usize(..2)];
    let (branch, day) = (["main", "side"][random.usize(..2)], random.u64(..900));
    match random.usize(..12) {
        0 => {
            let moved = format!("moved{step}.py");
            project.git(&format!("mv {one} {moved}"));
            project.touch(author, day, &[&moved]);
        }
        1 => {
            project.append(one, "# amended");
            attempt("commit --all --amend --no-edit");
        }
        2 | 3 => drop(attempt(&format!("switch {branch}"))),
        4 => drop(attempt(&format!("rebase -Xtheirs {branch}")) || attempt("rebase --abort")),
        5 => drop(attempt(&format!("merge -Xours --no-edit {branch}")) || attempt("merge --abort")),
        6 => drop(attempt("reset --hard HEAD~")),
        7 => drop(attempt(&format!("fetch --deepen={}", random.usize(1..4)))),
        _ => project.touch(author, day, &[one, other]),
    }
}

#[test]
fn a_cached_history_equals_one_from_nothing() {
    for seed in 0..3 {
        let mut random = fastrand::Rng::with_seed(seed);
        let origin = repository(&[]);
        let names = ["a.py", "b.py", "c.py", "d.py"];
        (names.iter()).for_each(|it| origin.write(it, branchy(&it[..1], 12)));
        (0..8).for_each(|day| {
            origin.touch("Cy <c@example.invalid>", day, &names[day as usize % 4..])
        });
        let project = clone_of(&origin, "--depth=2");
        project.git("branch side");
        let aside = project.home.join("history.bin");
        for step in 0..30 {
            disturb(&project, &mut random, step);
            let listing = project.git("ls-files");
            let show = Vec::from_iter(["show"].into_iter().chain(listing.lines()));
            let answers = || [project.json(&["hotspots"]), project.json(&show)];
            let cached = answers();
            fs::rename(cache(&project), &aside).unwrap();
            assert_eq!(cached, answers(), "seed {seed}, step {step}");
            fs::rename(&aside, cache(&project)).unwrap();
        }
    }
}
