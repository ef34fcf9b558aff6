//! JSON and JSON5 as settings.

use callweave_facts::{file_name, folder_of};
use jsonc_parser::ast::Value as Json;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use super::{Format, Setting, Sheet, Value};
use crate::readers::File;

/// Whether Renovate looks for its settings there.
pub(super) fn may_be_renovate(path: &str) -> bool {
    let (stem, ending) = file_name(path).rsplit_once(".json").unwrap_or((path, ""));
    let is_placed = match stem {
        "renovate" => ["", ".github", ".gitlab"].contains(&folder_of(path)) && path != stem,
        ".renovaterc" => folder_of(path).is_empty(),
        _ => path == "package.json",
    };
    is_placed && ["", "5", "c"].contains(&ending)
}

/// `None` for a `package.json` that has no settings for Renovate.
pub(super) fn read_renovate(file: File<'_>) -> Option<Sheet> {
    let is_manifest = file.path == "package.json";
    if is_manifest && !file.text.contains("\"renovate\"") {
        return None;
    }
    let root = match parse(file) {
        Some(root) if is_manifest => Some(root.get("renovate")?.clone()),
        root => root,
    };
    let flaw = root.is_none().then_some("it is not valid JSON");
    Some(Sheet::new(Format::Renovate, Vec::from_iter(root), flaw))
}

/// `None` unless it is an object.
pub(super) fn parse(file: File<'_>) -> Option<Setting> {
    let parsed = parse_to_ast(
        file.text,
        &CollectOptions::default(),
        &ParseOptions::default(),
    );
    let object = parsed.ok()?.value.filter(|it| it.as_object().is_some())?;
    let mut roots = Vec::new();
    add(file, "", object.start(), &object, &mut roots);
    roots.pop()
}

fn add(file: File<'_>, key: &str, start: usize, json: &Json<'_>, settings: &mut Vec<Setting>) {
    let value = match json {
        Json::Array(array) if !array.elements.is_empty() => {
            for element in &array.elements {
                add(file, key, element.start(), element, settings);
            }
            return;
        }
        Json::Object(object) => {
            let mut children = Vec::new();
            for it in &object.properties {
                add(
                    file,
                    it.name.as_str(),
                    it.range.start,
                    &it.value,
                    &mut children,
                );
            }
            Value::Map(children)
        }
        Json::StringLit(it) => Value::Text(it.value.to_string()),
        Json::NumberLit(it) => Value::Text(it.value.to_owned()),
        Json::BooleanLit(it) => Value::Text(it.value.to_string()),
        Json::Array(_) | Json::NullKeyword(_) => Value::Empty,
    };
    settings.push(Setting::new(key, file.line_of(start), value));
}
