//! `yarn.lock`: Yarn 1's own syntax, and the YAML of later releases. An entry's keys are the ranges that it meets.

use callweave_facts::folder_of;
use globset::GlobBuilder;
use percent_encoding::percent_decode_str;
use rustc_hash::FxHashSet;

use super::draft::{Draft, package};
use super::node::Node;
use super::package_json::{asked, origin, split};
use super::{Input, unknown_version};
use crate::Package;

const METADATA: &str = "__metadata";
const LATEST: u32 = 10;

pub(super) fn read(input: &Input<'_>) -> Result<Draft, String> {
    let is_classic = !input.text.lines().any(|it| it.starts_with(METADATA));
    let (lock, mut draft) = if is_classic {
        (classic(input.text)?, Draft::new("Yarn classic"))
    } else {
        let lock = Node::yaml(input.text)?.children.pop().unwrap_or_default();
        let version = &lock[METADATA]["version"].text;
        if !version.parse().is_ok_and(|it: u32| it <= LATEST) {
            return Err(unknown_version(version, &format!("those up to {LATEST}")));
        }
        let draft = Draft::new(format!("Yarn berry {version}"));
        (lock, draft)
    };
    let root = input.manifest("package.json");
    draft.knows_direct = root.is_some() || !is_classic;
    let root = root.unwrap_or_default();
    let entries = || lock.iter().filter(|it| it.key != METADATA);
    let known = FxHashSet::from_iter(entries().flat_map(keys));
    // `resolutions` may put another range in the place of the one that is asked for.
    let find = |asked: &Node| {
        let forced = root["resolutions"].iter();
        let forced = forced.filter(|it| it.key.ends_with(&asked.key));
        let mut keys = (std::iter::once(asked).chain(forced)).map(|it| key(&asked.key, &it.text));
        keys.find(|it| known.contains(it))
    };
    for entry in entries() {
        let descriptor = entry.key.split(',').next().unwrap_or_default();
        let resolution = entry["resolution"].given().unwrap_or(descriptor);
        let (Some((name, source)), Some(version)) = (
            split(resolution.trim_matches('"')),
            entry["version"].given(),
        ) else {
            return Err(format!("line {} lacks a name or a version", entry.line));
        };
        let needs = || {
            let needs = entry.within(&["dependencies", "optionalDependencies"]);
            needs.map(|it| (it, find(it).unwrap_or_else(|| it.key.clone())))
        };
        if let Some(folder) = source.strip_prefix("workspace:") {
            let manifest = input.manifest(&format!("{folder}/package.json"));
            let folder = input.rooted(folder);
            for (need, key) in needs() {
                let uses = manifest.iter().flat_map(asked);
                let development = uses.filter(|it| it.0.key == need.key).map(|it| it.1).min();
                draft.declare(key, &folder, &need.key, development);
            }
            draft.members.push(folder);
            continue;
        }
        let patched =
            (source.strip_prefix("patch:")).map(|it| percent_decode_str(it).decode_utf8_lossy());
        let inner = (patched.as_deref()).or(source.strip_prefix("npm:").filter(|_| is_classic));
        let (name, source) = inner.and_then(split).unwrap_or((name, source));
        let found = Package {
            origin: origin(entry["resolved"].given().unwrap_or(source)),
            ..package(name, version, entry.line)
        };
        // A patched package has two entries, and what needs one needs both.
        let twin = format!("{name} {version}");
        let keys = keys(entry).chain([name.to_owned(), twin.clone()]);
        draft.add(keys, found, needs().map(|it| it.1).chain([twin]));
    }
    if is_classic {
        for folder in workspaces(input, &root) {
            let manifest = input.manifest(&format!("{folder}/package.json"));
            let folder = input.rooted(folder);
            for (need, development) in manifest.iter().flat_map(asked) {
                if let Some(key) = find(need) {
                    draft.declare(key, &folder, &need.key, Some(development));
                }
            }
            draft.members.push(folder);
        }
    }
    Ok(draft)
}

/// Some releases leave out `npm:`, and what follows `::` only says who asks.
fn key(name: &str, range: &str) -> String {
    let range = range.split("::").next().unwrap_or(range);
    format!("{name}@{}", range.trim_start_matches("npm:"))
}

fn keys(entry: &Node) -> impl Iterator<Item = String> {
    let descriptors = entry.key.split(',').map(|it| it.trim().trim_matches('"'));
    (descriptors.filter_map(split)).map(|(name, range)| key(name, range))
}

/// With the project's own folder.
fn workspaces<'i>(input: &'i Input<'_>, root: &Node) -> Vec<&'i str> {
    let listed = &root["workspaces"];
    let patterns = listed.iter().chain(listed["packages"].iter());
    let globs = Vec::from_iter(patterns.filter_map(|it| {
        let pattern = it.given()?.trim_start_matches("./").trim_end_matches('/');
        let glob = GlobBuilder::new(pattern).literal_separator(true).build();
        Some(glob.ok()?.compile_matcher())
    }));
    let folders = input.below("package.json").map(folder_of);
    folders
        .filter(|folder| folder.is_empty() || globs.iter().any(|it| it.is_match(folder)))
        .collect()
}

/// Three levels by indentation, of `key:` or `key value`, either of which may be quoted.
fn classic(text: &str) -> Result<Node, String> {
    let mut lock = Node::at("", 1);
    for (text, line) in text.lines().zip(1..) {
        let content = text.trim();
        if content.is_empty() || content.starts_with('#') {
            continue;
        }
        let fault = || format!("line {line} is not in Yarn's syntax");
        let mut holder = &mut lock;
        let depth = (text.len() - text.trim_start().len()) / 2;
        if depth > 2 {
            return Err(fault());
        }
        for _ in 0..depth {
            holder = holder.children.last_mut().ok_or_else(fault)?;
        }
        holder.children.push(match content.strip_suffix(':') {
            Some(key) => Node::at(key, line),
            None => {
                let (key, value) = content.split_once(' ').ok_or_else(fault)?;
                Node {
                    text: value.trim().trim_matches('"').to_owned(),
                    ..Node::at(key.trim_matches('"'), line)
                }
            }
        });
    }
    Ok(lock)
}
