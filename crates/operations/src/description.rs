//! A request type's JSON Schema, cut down to what tool lists and the API show.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

use crate::answer::unwrapped;

/// What a tool list says of an operation.
pub struct Description {
    pub summary: String,
    /// The JSON Schema of its arguments.
    pub schema: Map<String, Value>,
}

impl Description {
    pub fn schema_of<T: JsonSchema>() -> Value {
        let settings = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true);
        settings.into_generator().into_root_schema_for::<T>().into()
    }

    pub fn of(mut full: Value) -> Self {
        let mut properties = full["properties"].as_object().cloned().unwrap_or_default();
        properties.values_mut().for_each(simplify);
        let mut schema = Map::new();
        schema.insert("type".into(), "object".into());
        schema.insert("properties".into(), properties.into());
        schema.extend(
            full.get_mut("required")
                .map(|it| ("required".into(), it.take())),
        );
        Self {
            summary: unwrapped(full["description"].as_str().unwrap_or_default()),
            schema,
        }
    }
}

/// A choice that has a description of its own is in a schema of its own.
fn gather_choices(schema: &Map<String, Value>, choices: &mut Vec<Value>) {
    let list = |key| {
        schema
            .get(key)
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
    };
    choices.extend(
        list("enum")
            .chain(schema.get("const"))
            .filter(|it| it.is_string())
            .cloned(),
    );
    for inner in list("oneOf")
        .chain(list("anyOf"))
        .filter_map(Value::as_object)
    {
        gather_choices(inner, choices);
    }
}

fn simplify(property: &mut Value) {
    const KEYWORDS: [&str; 6] = [
        "description",
        "type",
        "items",
        "enum",
        "properties",
        "required",
    ];
    let Some(property) = property.as_object_mut() else {
        return;
    };
    let mut choices = Vec::new();
    gather_choices(property, &mut choices);
    if !choices.is_empty() {
        property.insert("type".into(), "string".into());
        property.insert("enum".into(), choices.into());
    }
    property.retain(|key, _| KEYWORDS.contains(&&**key));
    for (key, value) in property {
        match (key.as_str(), &mut *value) {
            ("type", Value::Array(types)) => *value = types[0].clone(),
            ("description", Value::String(text)) => *text = unwrapped(text),
            ("properties", Value::Object(inner)) => inner.values_mut().for_each(simplify),
            ("items", items) => simplify(items),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_schema_has_the_type_and_the_choices_of_each_flag() {
        for entry in crate::CATALOGUE.iter().filter(|it| !it.is_local) {
            let (command, schema) = (entry.command(), entry.describe().schema);
            for (name, property) in schema["properties"].as_object().unwrap() {
                assert!(property["type"].is_string(), "{} {name}", entry.name);
                let flag = command
                    .get_arguments()
                    .find(|it| it.get_id() == name && property["type"] != "boolean");
                let choices = flag.map(|it| it.get_possible_values()).unwrap_or_default();
                if !choices.is_empty() {
                    let spelt = Value::from_iter(choices.iter().map(|it| it.get_name()));
                    assert_eq!(
                        property.get("items").unwrap_or(property)["enum"],
                        spelt,
                        "{} {name}",
                        entry.name
                    );
                }
            }
        }
    }
}
