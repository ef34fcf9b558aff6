//! YAML and TOML front matter as fields.

use callweave_facts::Lines;
use toml::de::{DeTable, DeValue};

use super::fields::Field;
use super::page::{Passage, label_of};
use crate::readers::scalars;

/// A key, the line of a value within the front matter, and that value.
type Scalar = (String, u32, String);

/// The fields, and the offset at which the rest of the page starts.
pub(super) fn read(text: &str, lines: &Lines) -> (Vec<Field>, usize) {
    let Some((fence, start, end, rest)) = bounds(text) else {
        return (Vec::new(), 0);
    };
    let matter = &text[start..end];
    let parsed = match fence {
        "+++" => toml_scalars(matter),
        _ => scalars(matter, opens),
    };
    let above = lines.line_of(start as u32) - 1;
    let found = parsed.unwrap_or_else(|| by_lines(matter)).into_iter();
    let fields = found.map(|(key, line, value)| Field {
        label: label_of(&key),
        value: Passage::plain(above + line, value),
        is_front_matter: true,
    });
    (fields.collect(), rest)
}

fn bounds(text: &str) -> Option<(&str, usize, usize, usize)> {
    let mut at = text.len() - text.trim_start().len();
    let mut lines = text[at..].split_inclusive('\n');
    let first = lines.next()?;
    let fence = Some(first.trim_end()).filter(|it| ["---", "+++"].contains(it))?;
    at += first.len();
    let start = at;
    for line in lines {
        if [fence, "..."].contains(&line.trim_end()) {
            return Some((fence, start, at, at + line.len()));
        }
        at += line.len();
    }
    None
}

/// Site generators keep a page's own keys under one of the first three.
fn opens(key: &str) -> bool {
    ["extra", "params", "metadata", "applies to", "scope"].contains(&&*label_of(key))
}

fn toml_scalars(matter: &str) -> Option<Vec<Scalar>> {
    let (table, lines) = (
        DeTable::parse(matter).ok()?.into_inner(),
        Lines::new(matter),
    );
    let inner = table.iter().filter(|it| opens(it.0.get_ref()));
    let inner = inner.filter_map(|it| it.1.get_ref().as_table()).flatten();
    let mut found = Vec::new();
    for (key, value) in table.iter().chain(inner) {
        let values = match value.get_ref() {
            DeValue::Array(all) => all.iter().collect(),
            DeValue::Table(_) => Vec::new(),
            _ => vec![value],
        };
        for value in values {
            let text = value.get_ref().as_str().unwrap_or(&matter[value.span()]);
            let line = lines.line_of(value.span().start as u32);
            found.push((key.get_ref().to_string(), line, text.to_owned()));
        }
    }
    Some(found)
}

/// Nothing checks front matter, and an unquoted `**/*.py` or `ADR 1: Title` makes it invalid.
fn by_lines(matter: &str) -> Vec<Scalar> {
    let (mut found, mut key) = (Vec::new(), "");
    for (text, line) in matter.lines().map(str::trim).zip(1..) {
        let value = match (text.strip_prefix("- "), text.split_once([':', '='])) {
            _ if text.starts_with('#') => continue,
            (Some(element), _) => element,
            (None, Some((name, value))) => {
                key = name;
                value
            }
            (None, None) => continue,
        };
        let value = value.split(" # ").next().unwrap_or_default().trim();
        let list = value.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
        let values = list.map_or(vec![value], |it| it.split(", ").collect());
        let values = values
            .into_iter()
            .map(|it| it.trim().trim_matches(['"', '\'']));
        found.extend(
            values
                .filter(|it| !it.is_empty())
                .map(|it| (key.into(), line, it.into())),
        );
    }
    found
}
