//! The keys of JSON and TOML.

use jsonc_parser::ast::Value;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{MOST_DEPTH, Outline};

pub(super) fn json(text: &str, outline: &mut Outline) {
    let parsed = parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default());
    parsed
        .ok()
        .and_then(|it| it.value)
        .into_iter()
        .for_each(|it| json_keys(&it, 0, outline));
}

fn json_keys(value: &Value<'_>, depth: usize, outline: &mut Outline) {
    for property in value
        .as_object()
        .filter(|_| depth < MOST_DEPTH)
        .into_iter()
        .flat_map(|it| &it.properties)
    {
        outline.add(
            property.name.as_str(),
            property.range.start..property.range.end,
            depth,
        );
        json_keys(&property.value, depth + 1, outline);
    }
}

pub(super) fn toml(text: &str, outline: &mut Outline) {
    toml_keys(DeTable::parse_recoverable(text).0.get_ref(), 0, outline);
}

fn toml_keys(table: &DeTable<'_>, depth: usize, outline: &mut Outline) {
    for (key, value) in table.iter().filter(|_| depth < MOST_DEPTH) {
        outline.add(key.get_ref(), key.span().start..end_of(value), depth);
        value
            .get_ref()
            .as_table()
            .into_iter()
            .for_each(|it| toml_keys(it, depth + 1, outline));
    }
}

/// A table's own span is only its header.
fn end_of(value: &Spanned<DeValue<'_>>) -> usize {
    let inner = match value.get_ref() {
        DeValue::Table(table) => table.values().map(end_of).max(),
        DeValue::Array(array) => array.iter().map(end_of).max(),
        _ => None,
    };
    inner.unwrap_or(0).max(value.span().end)
}
