//! The targets of a `Package.swift`, which is read as text and never run.

use callweave_facts::folder_of;

use crate::paths::in_folder;

pub(super) const MANIFEST: &str = "Package.swift";

/// Where a target with no `path` is looked for.
const USUAL_FOLDERS: &[&str] = &["Sources", "Source", "src", "srcs", "Tests", "Plugins"];
const KINDS: &[&str] = &[
    "target",
    "executableTarget",
    "testTarget",
    "macro",
    "plugin",
];

pub(super) struct Target {
    /// As an import spells it.
    pub name: String,
    /// Any of which may hold its files.
    pub folders: Vec<String>,
    pub dependencies: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Token<'t> {
    Word(&'t str),
    Text(&'t str),
    Mark(char),
}

fn tokens(mut rest: &str) -> Vec<Token<'_>> {
    let mut all = Vec::new();
    let is_letter = |it: char| it.is_alphanumeric() || it == '_';
    while let Some(first) = rest.chars().next() {
        rest = if rest.starts_with("//") {
            rest.split_once('\n').map_or("", |it| it.1)
        } else if rest.starts_with("/*") {
            rest.split_once("*/").map_or("", |it| it.1)
        } else if first == '"' {
            let (text, rest) = rest[1..].split_once(['"', '\n']).unwrap_or_default();
            all.push(Token::Text(text));
            rest
        } else if is_letter(first) {
            let (word, rest) = rest.split_at(rest.find(|it| !is_letter(it)).unwrap_or(rest.len()));
            all.push(Token::Word(word));
            rest
        } else {
            all.extend((!first.is_whitespace()).then_some(Token::Mark(first)));
            &rest[first.len_utf8()..]
        };
    }
    all
}

/// The arguments that follow an opening bracket, and what follows the closing one.
fn arguments<'a, 't>(tokens: &'a [Token<'t>]) -> (Vec<&'a [Token<'t>]>, &'a [Token<'t>]) {
    let (mut all, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (at, &token) in tokens.iter().enumerate() {
        match token {
            Token::Mark(mark @ (',' | ')')) if depth == 0 => {
                all.push(&tokens[start..at]);
                start = at + 1;
                if mark == ')' {
                    return (all, &tokens[start..]);
                }
            }
            Token::Mark('(' | '[' | '{') => depth += 1,
            Token::Mark(')' | ']' | '}') => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    (all, &[])
}

fn module_name(target: &str) -> String {
    target.replace(|it: char| !it.is_alphanumeric(), "_")
}

fn target(package: &str, arguments: &[&[Token<'_>]]) -> Option<Target> {
    let value = |label| {
        arguments
            .iter()
            .find_map(|it| it.strip_prefix(&[Token::Word(label), Token::Mark(':')]))
    };
    let &[Token::Text(name)] = value("name")? else {
        return None;
    };
    let folders = match value("path") {
        None => USUAL_FOLDERS.iter().map(|it| in_folder(it, name)).collect(),
        Some(&[Token::Text(path)]) => vec![
            path.split('/')
                .filter(|it| !matches!(*it, "" | "."))
                .collect::<Vec<_>>()
                .join("/"),
        ],
        Some(_) => return None,
    };
    let dependencies = value("dependencies")
        .unwrap_or_default()
        .iter()
        .filter_map(|it| match it {
            Token::Text(name) => Some(module_name(name)),
            _ => None,
        });
    Some(Target {
        name: module_name(name),
        folders: folders.iter().map(|it| in_folder(package, it)).collect(),
        dependencies: dependencies.collect(),
    })
}

/// The targets of the manifest in the folder `package`, but for those whose names or paths are computed.
pub(super) fn targets(package: &str, manifest: &str) -> Vec<Target> {
    let (tokens, mut all) = (tokens(manifest), Vec::new());
    let mut rest = &tokens[..];
    while let [_, later @ ..] = rest {
        rest = match rest {
            [
                Token::Mark('.'),
                Token::Word(kind),
                Token::Mark('('),
                inside @ ..,
            ] if KINDS.contains(kind) => {
                let (arguments, later) = arguments(inside);
                all.extend(target(package, &arguments));
                later
            }
            _ => later,
        };
    }
    all
}

/// The innermost target around a file, with its folder.
pub(super) fn target_of<'a>(targets: &'a [Target], path: &str) -> Option<(&'a Target, &'a str)> {
    let holds = |folder: &str| {
        folder.is_empty()
            || path
                .strip_prefix(folder)
                .is_some_and(|it| it.starts_with('/'))
    };
    let folders = targets
        .iter()
        .flat_map(|target| target.folders.iter().map(move |it| (target, it.as_str())));
    folders.filter(|it| holds(it.1)).max_by_key(|it| it.1.len())
}

/// The name and the folder of the module that a file is in by custom: `Sources/<name>`, else its top folder.
pub(super) fn customary_module(path: &str) -> (String, &str) {
    let folder = folder_of(path);
    let names: Vec<&str> = folder.split('/').collect();
    let at = names
        .windows(2)
        .position(|it| matches!(it[0], "Sources" | "Tests"))
        .map(|it| it + 1);
    let at = at
        .or_else(|| names.iter().position(|it| it.ends_with("Tests")))
        .unwrap_or(0);
    let end = names[..=at].iter().map(|it| it.len() + 1).sum::<usize>() - 1;
    (module_name(names[at]), &folder[..end])
}
