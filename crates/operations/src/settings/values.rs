//! A setting's value, as TOML or a variable gives it. Each error completes a sentence that starts with the key.

use std::env;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

/// The nearest of some names, unless one of them is this one.
pub(super) fn unknown<'k>(name: &str, known: impl Iterator<Item = &'k str>) -> Option<&'k str> {
    known
        .min_by_key(|it| strsim::osa_distance(it, name))
        .filter(|it| *it != name)
}

pub(super) fn check_keys(table: &Table, known: &[&str]) -> Result<(), String> {
    match table
        .keys()
        .find_map(|it| Some((it, unknown(it, known.iter().copied())?)))
    {
        Some((key, nearest)) => Err(format!(
            "has no key `{}`; the nearest is `{nearest}`",
            key.escape_debug()
        )),
        None => Ok(()),
    }
}

/// A list of texts, or a single one.
pub(super) fn texts(value: &Value) -> Result<Vec<String>, String> {
    let all = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    let texts: Result<_, _> = all.iter().map(|it| text(it).map(str::to_owned)).collect();
    texts.map_err(|_| "must be a list of texts in quotes".to_owned())
}

pub(super) fn switch(value: &Value) -> Result<bool, String> {
    match value
        .as_str()
        .map_or(value.to_string(), |it| it.trim().to_lowercase())
        .as_str()
    {
        "true" | "1" | "on" | "yes" => Ok(true),
        "false" | "0" | "off" | "no" => Ok(false),
        _ => Err(format!("must be true or false, not {value}")),
    }
}

pub(super) fn text(value: &Value) -> Result<&str, String> {
    let text = value.as_str().map(str::trim).filter(|it| !it.is_empty());
    text.ok_or_else(|| "must be text in quotes".to_owned())
}

pub(super) fn path(value: &Value) -> Result<PathBuf, String> {
    let path = Path::new(text(value)?);
    Ok(match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(below), Some(home)) => home.join(below),
        _ => path.to_owned(),
    })
}

pub(super) fn address(value: &Value) -> Result<String, String> {
    let url =
        Some(text(value)?).filter(|it| it.starts_with("http://") || it.starts_with("https://"));
    url.map(str::to_owned)
        .ok_or_else(|| "must start with http:// or https://".to_owned())
}

/// A variable's value is always text, so text that spells a number counts as one.
pub(super) fn number(value: &Value, least: u64, most: u64) -> Result<u64, String> {
    let number = match value {
        Value::Integer(number) => u64::try_from(*number).ok(),
        Value::String(text) => text.trim().parse().ok(),
        _ => None,
    };
    number
        .filter(|number| (least..=most).contains(number))
        .ok_or_else(|| format!("must be a whole number from {least} to {most}, not {value}"))
}
