//! JSON, with comments and trailing commas.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use serde_json::Value;

use super::{Edit, Step};

const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// A noncharacter, which stands for the backslash of a lone surrogate's escape while a text is parsed.
const STAND_IN: &str = "\u{fdd0}";

fn escaped_unit(text: &str) -> Option<u16> {
    u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok()
}

/// JavaScript writes a lone surrogate where a string was cut within an emoji, and the parser refuses those.
fn masked(text: &str) -> String {
    let (mut done, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(start) = rest.find('\\') {
        done.push_str(&rest[..start]);
        rest = &rest[start..];
        let (written, length) = match (escaped_unit(rest), rest.get(6..).and_then(escaped_unit)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => (&rest[..12], 12),
            (Some(0xd800..=0xdfff), _) => (STAND_IN, 1),
            _ if rest.starts_with("\\\\") => (&rest[..2], 2),
            _ => (&rest[..1], 1),
        };
        done.push_str(written);
        rest = &rest[length..];
    }
    done + rest
}

pub(super) fn read(text: &str) -> Result<Value, String> {
    let root = CstRootNode::parse(&masked(text), &OPTIONS).map_err(|it| it.to_string())?;
    Ok(root.to_serde_value().unwrap_or_default())
}

pub(crate) fn is_strict(text: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

/// For a text that parses otherwise.
pub(crate) fn has_trailing_comma(text: &str) -> bool {
    let options = ParseOptions {
        allow_trailing_commas: false,
        ..OPTIONS
    };
    CstRootNode::parse(&masked(text), &options).is_err()
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(it) => CstInputValue::Bool(*it),
        Value::Number(it) => CstInputValue::Number(it.to_string()),
        Value::String(it) => CstInputValue::String(it.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(table) => CstInputValue::Object(
            table
                .iter()
                .map(|(key, it)| (key.clone(), input(it)))
                .collect(),
        ),
    }
}

pub(super) fn edit(text: &str, path: &[Step<'_>], edit: Edit<'_>) -> Option<String> {
    if text.contains(STAND_IN) {
        return None;
    }
    let root = CstRootNode::parse(&masked(text), &OPTIONS).ok()?;
    root.object_value_or_create()?;
    let at = |path: &[Step<'_>]| {
        path.iter()
            .try_fold(root.value()?, |node, step| match *step {
                Step::Key(key) => node.as_object()?.get(key)?.value(),
                Step::Index(index) => node.as_array()?.elements().into_iter().nth(index),
            })
    };
    let (last, above) = path.split_last()?;
    match (edit, *last) {
        (Edit::Push(item), _) => _ = at(path)?.as_array()?.append(input(item)),
        (Edit::Set(value), Step::Key(key)) => {
            let table = at(above)?.as_object()?;
            match table.get(key) {
                Some(property) => property.set_value(input(value)),
                None => _ = table.append(key, input(value)),
            }
        }
        (Edit::Remove, Step::Key(key)) => at(above)?.as_object()?.get(key)?.remove(),
        (Edit::Remove, Step::Index(_)) => at(path)?.remove(),
        (Edit::Set(_), Step::Index(_)) => return None,
    }
    Some(root.to_string().replace(STAND_IN, "\\"))
}
