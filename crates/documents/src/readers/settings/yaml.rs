//! YAML as settings, with aliases and merges worked out.

use callweave_facts::{file_name, folder_of};
use rustc_hash::FxHashSet;

use super::{Format, HOLE, MOST_DEPTH, Setting, Sheet, Value};
use crate::readers::File;
use crate::readers::yaml::is_compose;
use crate::readers::yaml::tree::{Node, Tree};

pub(super) fn format_by_path(path: &str) -> Option<Format> {
    let stem = file_name(path).rsplit_once('.')?.0;
    match stem {
        _ if folder_of(path).ends_with(".github/workflows") => Some(Format::Actions),
        "dependabot" if folder_of(path) == ".github" => Some(Format::Dependabot),
        "compose" => Some(Format::Compose),
        _ => stem
            .starts_with("docker-compose")
            .then_some(Format::Compose),
    }
}

/// `None` if it is of no known format.
pub(super) fn read(file: File<'_>) -> Option<Sheet> {
    let has = |key: &str| file.text.contains(key);
    // The text decides for a file that does not parse, and spares most other YAML from being parsed.
    let likely = match format_by_path(file.path) {
        None if has("apiVersion") && has("kind") => Some(Format::Kubernetes),
        None if file_name(file.path).starts_with("action.") && has("runs") => Some(Format::Actions),
        None if !has("services") => return None,
        by_path => by_path,
    };
    let tree = Tree::parse(file);
    let format = match likely {
        Some(Format::Kubernetes) | None if tree.roots().any(is_resource) => Format::Kubernetes,
        Some(Format::Kubernetes) | None if tree.roots().any(|it| is_compose(file.path, it)) => {
            Format::Compose
        }
        Some(Format::Kubernetes) if tree.fault.is_none() => return None,
        likely => likely?,
    };
    Some(sheet(format, &tree))
}

fn is_resource(root: Node<'_>) -> bool {
    root.get("apiVersion").is_some() && root.get("kind").is_some()
}

pub(super) fn sheet(format: Format, tree: &Tree<'_>) -> Sheet {
    let (mut roots, mut is_too_deep) = (Vec::new(), false);
    for root in tree.roots().filter(|it| it.is_map()) {
        let is_list = root.text_at("kind").is_some_and(|it| it.ends_with("List"));
        let root = root.get("items").filter(|_| is_list).unwrap_or(root);
        is_too_deep |= !add("", root.line(), root, 0, &mut roots);
    }
    if format == Format::Actions {
        roots.iter_mut().for_each(name_events);
    }
    let flaw = if tree.fault.is_some() {
        Some("it is not valid YAML")
    } else if tree.is_exhausted() || is_too_deep {
        Some("it nests too deep, or its aliases stand for too many nodes")
    } else {
        None
    };
    Sheet::new(format, roots, flaw)
}

/// False if some of it lies too deep.
fn add(key: &str, line: u32, node: Node<'_>, depth: usize, settings: &mut Vec<Setting>) -> bool {
    let mut is_whole = true;
    let value = if depth > MOST_DEPTH {
        return false;
    } else if node.is_list() {
        let elements = node.elements();
        for &element in &elements {
            is_whole &= add(key, element.line(), element, depth + 1, settings);
        }
        if !elements.is_empty() {
            return is_whole;
        }
        Value::Empty
    } else if node.is_map() {
        let (mut children, mut seen) = (Vec::new(), FxHashSet::default());
        for entry in node.entries().iter().filter(|it| seen.insert(it.key)) {
            is_whole &= add(entry.key, entry.line, entry.value, depth + 1, &mut children);
        }
        Value::Map(children)
    } else {
        match node.text() {
            Some(text) if text.chars().all(|it| it == HOLE) => Value::Unknown,
            Some(text) => Value::Text(text.to_owned()),
            None if node.is_alias() => Value::Unknown,
            None => Value::Empty,
        }
    };
    settings.push(Setting {
        end_line: *node.lines().end(),
        ..Setting::new(key, line, value)
    });
    is_whole
}

/// `on: push` and `on: [push]` become `on: {push: }`.
fn name_events(root: &mut Setting) {
    if let Value::Map(children) = &mut root.value {
        for on in children.iter_mut().filter(|it| it.key == "on") {
            if let Some(event) = on.text() {
                on.value = Value::Map(vec![Setting::new(event, on.line, Value::Empty)]);
            }
        }
    }
}
