//! The catalogue's entries as tools.

use std::path::PathBuf;

use callweave_operations::{Access, Audience, Entry, Failure, Format, Request, Toolset};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::{Value, json};

pub(crate) fn describe(entry: &Entry, root_hint: &str) -> Tool {
    let mut description = entry.describe();
    let properties = &mut description.schema["properties"];
    properties["max_tokens"] = json!({
        "type": "integer",
        "description": "Size limit of the answer [default: 2000; 0 for none]",
    });
    properties["root"] = json!({
        "type": "string",
        "description": root_hint,
    });
    let annotations = ToolAnnotations::new()
        .read_only(entry.access == Access::Reads)
        .open_world(entry.toolset == Some(Toolset::Ask));
    Tool::new(entry.name, description.summary, description.schema).with_annotations(annotations)
}

/// The team's one tool.
pub(crate) fn across() -> Tool {
    let entry = callweave_team::Entry::named("across").expect("the team has it");
    let mut description = entry.describe();
    description.schema["properties"]["page"] = json!({ "type": "integer" });
    description.schema["properties"]["max_tokens"] = json!({ "type": "integer" });
    Tool::new(entry.name, description.summary, description.schema)
        .with_annotations(ToolAnnotations::new().read_only(true))
}

/// A tool call, with the arguments that every tool has taken out.
pub(crate) struct Invocation {
    pub request: Box<dyn Request>,
    pub root: Option<PathBuf>,
    pub format: Format,
}

impl Invocation {
    pub fn parse(entry: &Entry, mut arguments: JsonObject) -> Result<Self, Failure> {
        let mut take = |name: &str| arguments.remove(name).unwrap_or(Value::Null);
        let bad = |name: &str, cause| Failure::Usage(format!("bad argument `{name}`: {cause}"));
        let root: Option<PathBuf> =
            serde_json::from_value(take("root")).map_err(|it| bad("root", it))?;
        let max_tokens =
            serde_json::from_value(take("max_tokens")).map_err(|it| bad("max_tokens", it))?;
        let json: Option<bool> =
            serde_json::from_value(take("json")).map_err(|it| bad("json", it))?;
        Ok(Self {
            request: entry.parse_json(arguments)?,
            root: root.filter(|it| !it.as_os_str().is_empty()),
            format: Format {
                json: json.unwrap_or(false),
                max_tokens,
                audience: Audience::Tool,
            },
        })
    }
}
