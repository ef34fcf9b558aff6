//! A small project in each lockfile format, with the packages that it must give.
//!
//! The projects are in `tests/lockfiles`, a page each. A line `--- PATH` starts a file, and `--- packages` the
//! expectation: a lockfile's format, then each package with `direct` or `indirect`, `dev` or `prod` (`?` where
//! the files do not tell), an origin other than the registry, and what it needs.

use std::fs;

use serde_json::Value;

use crate::scratch::{Scratch, files_of};

struct Project {
    name: String,
    files: Vec<(String, String)>,
    expected: String,
}

fn projects() -> Vec<Project> {
    let pages = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/lockfiles")).unwrap();
    let mut projects = Vec::from_iter(pages.map(|page| {
        let path = page.unwrap().path();
        let mut files = files_of(&fs::read_to_string(&path).unwrap());
        Project {
            name: path.file_stem().unwrap().to_str().unwrap().to_owned(),
            expected: files.pop().unwrap().1,
            files,
        }
    }));
    projects.sort_by(|a, b| a.name.cmp(&b.name));
    assert!(!projects.is_empty());
    projects
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn describe(answer: &Value, folder: &str) -> String {
    let is_within = |it: &&Value| text(&it["file"]).starts_with(&format!("{folder}/"));
    let mut lines = Vec::new();
    for lockfile in items(&answer["lockfiles"]).iter().filter(is_within) {
        lines.push(format!("# {}", text(&lockfile["format"])));
        for it in items(&lockfile["packages"]) {
            let either = |field: &str, yes, no| {
                it[field]
                    .as_bool()
                    .map_or("?", |it| if it { yes } else { no })
            };
            let mut words = vec![
                text(&it["name"]),
                text(&it["version"]),
                either("direct", "direct", "indirect"),
                either("development", "dev", "prod"),
                text(&it["origin"]),
            ];
            words.retain(|it| !matches!(*it, "" | "registry"));
            words.extend(items(&it["needs"]).first().map(|_| ">"));
            words.extend(items(&it["needs"]).iter().map(text));
            lines.push(words.join(" "));
        }
    }
    let unread = items(&answer["unread"]).iter().filter(is_within);
    lines.extend(unread.map(|it| format!("unread: {}", text(&it["reason"]))));
    lines.join("\n") + "\n"
}

fn check(save: impl Fn(&str) -> Vec<u8>) {
    let (scratch, projects) = (Scratch::new(&[]), projects());
    for project in &projects {
        for (path, text) in &project.files {
            scratch.write(format!("{}/{path}", project.name), save(text));
        }
    }
    let answer = scratch.json(&["deps"]);
    let found = projects.iter().map(|it| (it, describe(&answer, &it.name)));
    let wrong = found.filter(|(project, found)| *found != project.expected);
    let wrong = Vec::from_iter(wrong.map(|(it, found)| format!("{} gives\n{found}", it.name)));
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_format_gives_its_packages() {
    check(|it| it.into());
}

#[test]
fn a_byte_order_mark_and_line_endings_change_nothing() {
    check(|it| format!("\u{feff}{}", it.replace('\n', "\r\n")).into());
    check(|it| it.replace('\n', "\r").into());
}

/// PowerShell's `pip freeze > requirements.txt` writes it.
#[test]
fn utf_16_changes_nothing() {
    check(|it| {
        let units = std::iter::once(0xfeff).chain(it.encode_utf16());
        units.flat_map(u16::to_le_bytes).collect()
    });
}

#[test]
fn a_damaged_lockfile_is_read_or_reported() {
    let (scratch, mut random) = (Scratch::new(&[]), fastrand::Rng::with_seed(11));
    let mut paths = Vec::new();
    for (project, round) in projects()
        .iter()
        .flat_map(|it| (0..12).map(move |round| (it, round)))
    {
        let (name, text) = &project.files[0];
        let mut characters = Vec::from_iter(text.chars());
        for _ in 0..=round / 3 {
            let start = random.usize(..characters.len());
            let end = (start + random.usize(..12)).min(characters.len());
            let noise = random
                .choice(["", "é", "\n", "@", "\"", ":", "(", "  "])
                .unwrap();
            characters.splice(start..end, noise.chars());
        }
        paths.push(format!("{}-{round}/{name}", project.name));
        scratch.write(paths.last().unwrap(), String::from_iter(characters));
    }
    let answer = scratch.json(&["deps"]);
    let named = items(&answer["lockfiles"])
        .iter()
        .chain(items(&answer["unread"]));
    for path in &paths {
        assert!(named.clone().any(|it| it["file"] == **path), "{path}");
    }
}
