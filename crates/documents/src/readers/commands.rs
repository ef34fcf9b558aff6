//! Shell commands within configuration: the files that they run, and the variables that they export.

use callweave_facts::{folders_from, join_path};

use super::{File, is_variable_name};
use crate::document::Wanted;
use crate::{Absence, Document, Relation};

/// What a command may be given to run. It may be given other files too, which it only reads or writes.
const SCRIPT_ENDINGS: [&str; 13] = [
    "sh", "bash", "py", "js", "mjs", "cjs", "ts", "rb", "php", "pl", "go", "ps1", "dart",
];
/// An image's own folders, such as `/usr/src/app`, are seldom deeper.
const MOST_FOLDERS_DROPPED: usize = 4;
const MOST_PATH_BYTES: usize = 256;

/// `folder` is where the command's files are likely to come from. Those above it are tried next.
pub(super) fn add_programs(folder: &str, line: u32, command: &str, document: &mut Document) {
    for (text, line) in command.lines().zip(line..) {
        let text = text.split(" #").next().unwrap_or_default().trim();
        let words = text.split(|it: char| it.is_whitespace() || "\"'[],;&|()".contains(it));
        let mut previous = "";
        for word in words.filter(|it| !it.is_empty() && !text.starts_with('#')) {
            let paths = paths_in(word, std::mem::replace(&mut previous, word));
            let candidates = folders_from(folder)
                .flat_map(|base| paths.iter().filter_map(move |it| join_path(base, it)));
            document.refer(
                line,
                Relation::Runs,
                Wanted::path(word, candidates),
                Absence::Unremarkable,
            );
        }
    }
}

fn paths_in(word: &str, previous: &str) -> Vec<String> {
    let is_plain = word
        .chars()
        .all(|it| it.is_alphanumeric() || "_-./:".contains(it));
    if !is_plain || word.starts_with('-') || word.contains("//") || word.len() > MOST_PATH_BYTES {
        return Vec::new();
    }
    // `package.module:app`, as Python's servers are told what to run.
    let served = word
        .split_once(':')
        .filter(|it| is_variable_name(it.1))
        .map(|it| it.0);
    if let Some(module) = served.or((previous == "-m").then_some(word)) {
        let path = module.replace('.', "/");
        return [".py", "/__main__.py", "/__init__.py"]
            .map(|it| format!("{path}{it}"))
            .into();
    }
    let is_script = word
        .rsplit_once('.')
        .is_some_and(|it| SCRIPT_ENDINGS.contains(&it.1));
    let tails = word.match_indices('/').map(|it| &word[it.0 + 1..]);
    match (is_script, word.starts_with('/')) {
        (true, true) => tails
            .take(MOST_FOLDERS_DROPPED + 1)
            .map(str::to_owned)
            .collect(),
        (true, false) => vec![word.to_owned()],
        (false, false) if word.contains('/') && !word.ends_with(['/', '.']) => {
            vec![word.to_owned()]
        }
        (false, _) => Vec::new(),
    }
}

pub(super) fn read_exports(file: File<'_>, document: &mut Document) {
    for (text, line) in file.text.lines().zip(1..) {
        for (name, means) in exported_on(text) {
            document.set(name, line, means, true);
            document.conceal(name, line..=line);
        }
    }
}

/// The variables that a line of shell exports, each with the word that does it.
pub(crate) fn exported_on(line: &str) -> Vec<(&str, &'static str)> {
    if line.trim_start().starts_with('#') {
        return Vec::new();
    }
    if line.contains("GITHUB_ENV") {
        let name = line
            .split_once("echo ")
            .and_then(|it| it.1.split_once(['=', '<']));
        let name = name
            .map(|it| it.0.trim_matches(['"', '\'', ' ']))
            .filter(|it| is_variable_name(it));
        return Vec::from_iter(name.map(|it| (it, "GITHUB_ENV")));
    }
    let mut found = Vec::new();
    for command in line.split([';', '&', '|']) {
        let exported = ["export ", "declare -x "]
            .iter()
            .find_map(|it| command.split_once(it));
        let Some((before, rest)) = exported.filter(|it| !it.0.ends_with(char::is_alphanumeric))
        else {
            continue;
        };
        // Without a value it must be the command, as `docker export web` exports no variable.
        let is_command = before.trim().is_empty() && !rest.contains('=');
        let names = rest
            .split_whitespace()
            .filter_map(|word| match word.split_once('=') {
                Some((name, _)) => Some(name.trim_start_matches(['"', '\''])),
                None => is_command.then_some(word),
            });
        found.extend(
            names
                .filter(|it| is_variable_name(it))
                .map(|it| (it, "export")),
        );
    }
    found
}
