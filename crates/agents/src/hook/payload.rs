//! What an agent sends to a hook. Agents name the same things differently, and no name means two things, so
//! each is looked for under all of its names.

use std::path::{Path, PathBuf};

use callweave_operations::{Edit, Moment};
use serde_json::{Value, json};

use super::patch;

const EDITORS: &[&str] = &[
    "edit",
    "multiedit",
    "write",
    "replace",
    "write_file",
    "create",
    "create_file",
    "apply_patch",
    "patch",
    "replace_string_in_file",
    "multi_replace_string_in_file",
    "insert_edit_into_file",
    "str_replace_editor",
    "editor",
    "write_to_file",
    "replace_in_file",
    "delete",
    "pre_write_code",
    "post_write_code",
];
const READERS: &[&str] = &["read", "read_file", "view"];
const SEARCHERS: &[&str] = &["grep", "rg", "grep_search", "search_file_content"];
const SHELLS: &[&str] = &["bash", "shell", "run_shell_command", "run_in_terminal"];
/// Tools that make several calls at once: the name, the list's key, and each item's tool and field.
const BATCHES: &[(&str, &str, &str, &str)] = &[
    ("read_files", "files", "read", "path"),
    ("search_codebase", "queries", "grep", "pattern"),
    ("run_commands", "commands", "bash", "command"),
];
const GREPS: &[&str] = &["grep", "rg", "egrep", "ag"];
/// The options of those that take the next word.
const OPTIONS_WITH_VALUES: &[&str] = &[
    "-A",
    "-B",
    "-C",
    "-g",
    "-t",
    "-T",
    "-m",
    "--glob",
    "--type",
    "--include",
    "--exclude",
];

const PATH: &[&str] = &["/file_path", "/filePath", "/path", "/absolute_path"];
const OLD: &[&str] = &["/old_string", "/oldString", "/old_str", "/old_text"];
const NEW: &[&str] = &["/new_string", "/newString", "/new_str", "/new_text"];
const RANGE: &[&str] = &[
    "/offset",
    "/limit",
    "/start_line",
    "/end_line",
    "/startLine",
    "/view_range",
];

pub(super) struct Payload(Value);

fn first<'v>(value: &'v Value, pointers: &[&str]) -> Option<&'v Value> {
    pointers
        .iter()
        .filter_map(|it| value.pointer(it))
        .find(|it| !it.is_null())
}

fn text<'v>(value: &'v Value, pointers: &[&str]) -> Option<&'v str> {
    first(value, pointers)?.as_str()
}

/// Cline gives a list as JSON in a string.
fn items(list: &Value) -> Vec<Value> {
    let decoded = list
        .as_str()
        .and_then(|it| serde_json::from_str::<Value>(it).ok());
    match decoded.unwrap_or_else(|| list.clone()) {
        Value::Array(all) => all,
        one => vec![one],
    }
}

impl Payload {
    pub fn parse(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok().map(Self)
    }

    pub fn event_name(&self) -> Option<&str> {
        text(
            &self.0,
            &[
                "/hook_event_name",
                "/hookEventName",
                "/agent_action_name",
                "/hookName",
            ],
        )
    }

    pub fn is_from_cursor(&self) -> bool {
        self.0.get("cursor_version").is_some()
    }

    pub fn conversation(&self) -> &str {
        text(
            &self.0,
            &[
                "/session_id",
                "/sessionId",
                "/conversation_id",
                "/trajectory_id",
                "/taskId",
            ],
        )
        .unwrap_or_default()
    }

    pub fn folder(&self) -> Option<PathBuf> {
        let folders = ["/cwd", "/workspace_roots/0", "/workspaceRoots/0"].into_iter();
        folders
            .filter_map(|it| self.0.pointer(it)?.as_str())
            .find(|it| !it.is_empty())
            .map(PathBuf::from)
    }

    /// Whether the model has lost what it was told, if it was told anything.
    pub fn is_fresh_start(&self) -> bool {
        self.conversation().is_empty()
            || matches!(text(&self.0, &["/source"]), Some("clear" | "compact"))
    }

    pub fn prompt(&self) -> Option<String> {
        text(
            &self.0,
            &["/submitted_prompt", "/prompt", "/extra/user_message"],
        )
        .map(str::to_owned)
    }

    pub fn tool_moments(&self, is_after: bool, folder: &Path) -> Option<Vec<Moment>> {
        let name = text(
            &self.0,
            &[
                "/tool_name",
                "/toolName",
                "/preToolUse/toolName",
                "/postToolUse/toolName",
                "/tool_call/name",
                "/tool_result/name",
                "/agent_action_name",
            ],
        )?;
        let input = first(
            &self.0,
            &[
                "/tool_input",
                "/toolArgs",
                "/tool_info",
                "/preToolUse/parameters",
                "/postToolUse/parameters",
                "/tool_call/input",
                "/tool_result/input",
            ],
        )?;
        let decoded = input.as_str().and_then(|it| serde_json::from_str(it).ok());
        let input = decoded.as_ref().unwrap_or(input);
        let Some(&(_, key, tool, field)) = BATCHES.iter().find(|it| it.0 == name) else {
            return Some(vec![self.moment(name, input, is_after, folder)?]);
        };
        let moments = items(&input[key]).into_iter().filter_map(|item| {
            let input = if item.is_object() {
                item
            } else {
                json!({ field: item })
            };
            self.moment(tool, &input, is_after, folder)
        });
        Some(moments.collect())
    }

    fn moment(&self, name: &str, input: &Value, is_after: bool, folder: &Path) -> Option<Moment> {
        match name.to_lowercase().as_str() {
            name if EDITORS.contains(&name) => {
                let edits = self.edits(input, folder);
                Some(if is_after {
                    Moment::AfterEdit(edits)
                } else {
                    Moment::BeforeEdit(edits)
                })
            }
            name if READERS.contains(&name) => Some(Moment::Read {
                path: folder.join(text(input, PATH)?),
                is_whole: first(input, RANGE).is_none(),
            }),
            name if SEARCHERS.contains(&name) => Some(Moment::Search(
                text(input, &["/pattern", "/query"])?.to_owned(),
            )),
            name if SHELLS.contains(&name) && is_after && may_edit(text(input, &["/command"])?) => {
                Some(Moment::AfterShell)
            }
            name if SHELLS.contains(&name) => {
                searched_by(text(input, &["/command"])?).map(Moment::Search)
            }
            _ => None,
        }
    }

    fn edits(&self, input: &Value, folder: &Path) -> Vec<Edit> {
        let patch = input
            .as_str()
            .or_else(|| text(input, &["/patch", "/patchText", "/input", "/command"]));
        if let Some(patch) = patch.filter(|it| it.contains("*** Begin Patch")) {
            return patch::edits(patch, folder);
        }
        let listed = first(input, &["/edits", "/replacements"]).and_then(Value::as_array);
        let mut edits: Vec<Edit> = Vec::new();
        for one in listed.map_or(std::slice::from_ref(input), Vec::as_slice) {
            let Some(path) = text(one, PATH)
                .or(text(input, PATH))
                .map(|it| folder.join(it))
            else {
                continue;
            };
            let place = edits
                .iter()
                .position(|it| it.path == path)
                .unwrap_or_else(|| {
                    edits.push(Edit {
                        path,
                        replacements: Vec::new(),
                        content: text(one, &["/content", "/file_text"]).map(str::to_owned),
                        original: text(&self.0, &["/tool_response/originalFile"])
                            .map(str::to_owned),
                    });
                    edits.len() - 1
                });
            edits[place].replacements.extend(
                text(one, OLD)
                    .zip(text(one, NEW))
                    .map(|it| (it.0.to_owned(), it.1.to_owned())),
            );
        }
        edits
    }
}

fn may_edit(command: &str) -> bool {
    const EDITING: &[&str] = &[
        "-i",
        "-pi",
        "mv",
        "rm",
        "cp",
        "patch",
        "apply",
        "apply_patch",
        "tee",
        ">",
        ">>",
        "checkout",
        "restore",
        "revert",
        "--fix",
        "--write",
    ];
    command.split_whitespace().any(|it| EDITING.contains(&it))
}

/// The pattern of a command that starts by searching files.
fn searched_by(command: &str) -> Option<String> {
    let mut words = shlex::Shlex::new(command).skip_while(|it| it == "git");
    words.next().filter(|it| GREPS.contains(&it.as_str()))?;
    loop {
        match words.next()? {
            option if OPTIONS_WITH_VALUES.contains(&option.as_str()) => drop(words.next()),
            option if option.starts_with('-') => {}
            pattern => return Some(pattern),
        }
    }
}
