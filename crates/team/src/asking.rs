//! Putting a question of the catalogue to a project.

use callweave_index::Silent;
use callweave_operations::{Audience, Entry, Failure, Format, Project};
use serde_json::Value;

pub(crate) fn ask(
    project: &Project,
    audience: Audience,
    operation: &str,
    arguments: Value,
) -> Result<Value, Failure> {
    let entry = Entry::named(operation).expect("the server asks only what the catalogue has");
    let request = entry.parse_json(arguments.as_object().cloned().unwrap_or_default())?;
    let text = request
        .answer(
            project,
            Format {
                json: true,
                max_tokens: None,
                audience,
            },
            &Silent,
        )?
        .text;
    serde_json::from_str(&text).map_err(|it| Failure::Crashed(it.to_string()))
}
