//! What users' programs and files may rely on.
//!
//! Each list in `tests/promises` has a line for each thing that is offered. A line that no longer holds is a break,
//! and nothing here removes one. What is new fails too, until `CALLWEAVE_BLESS=1 cargo test promises` has added it.

mod answers;
mod arguments;
mod stored;

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::scratch::{in_checkout, is_blessing};

pub use arguments::{commands, route_lines};

pub type Lines = BTreeSet<String>;

#[track_caller]
pub fn pin(list: &str, offered: &Lines) {
    let path = in_checkout(&format!("crates/callweave/tests/promises/{list}.txt"));
    let text = fs::read_to_string(&path).unwrap_or_default();
    let pinned = Lines::from_iter(text.lines().map(str::to_owned));
    // What was null or empty may come to hold something.
    let is_filled = |line: &str| {
        let path = [" null", " list", " object"]
            .iter()
            .find_map(|it| line.strip_suffix(it));
        let mut rests = offered.iter().filter_map(|it| it.strip_prefix(path?));
        rests.any(|it| it.starts_with([' ', '.', '[']))
    };
    let broken = Vec::from_iter(pinned.difference(offered).filter(|it| !is_filled(it)));
    assert!(
        broken.is_empty(),
        "these are promised in {list}.txt, and no longer hold: {broken:#?}"
    );
    let new = Vec::from_iter(offered.difference(&pinned));
    if is_blessing() {
        fs::write(
            path,
            String::from_iter(offered.iter().flat_map(|it| [it, "\n"])),
        )
        .unwrap();
    } else {
        assert!(
            new.is_empty(),
            "run with CALLWEAVE_BLESS=1 to promise these too: {new:#?}"
        );
    }
}

/// Adds a line for each field and each list's items, at any depth, with its type.
pub fn add_shape(lines: &mut Lines, path: &str, value: &Value) {
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) if items.is_empty() => "list",
        Value::Array(items) => {
            return items
                .iter()
                .for_each(|it| add_shape(lines, &format!("{path}[]"), it));
        }
        Value::Object(fields) if fields.is_empty() => "object",
        Value::Object(fields) => {
            return (fields.iter())
                .for_each(|(key, it)| add_shape(lines, &format!("{path}.{key}"), it));
        }
    };
    lines.insert(format!("{path} {kind}"));
}
