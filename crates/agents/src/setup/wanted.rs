//! The pieces that an agent gets, and the files that they go in.

use std::path::PathBuf;

use clap::ValueEnum;
use serde_json::{Value, json};

use super::pieces::{MARK, NAME, Piece, STATUS_ARGUMENTS};
use super::places::Places;
use crate::hook::protocols::{Event, PROTOCOLS};
use crate::roster::{Agent, EntryStyle, Files, HookStyle, Hooks};

const SKILL: &str = include_str!("../../../../plugin/skills/callweave/SKILL.md");
const OPENCODE_PLUGIN: &str = include_str!("opencode.js");
const INSTRUCTIONS: &str = "\
## Callweave

This project has Callweave, a graph of its symbols and calls, as MCP tools and as the `callweave` command.

- To find the code for a task, call `context` before you search or read files.
- Before changing a symbol, call `impact` for every place to edit.
- After editing, call `review`: mend what it says is broken, and run the tests that it names.
";

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Part {
    Server,
    Hooks,
    Skill,
    Instructions,
    StatusLine,
}

impl Part {
    pub(super) fn name(self) -> String {
        self.to_possible_value()
            .map(|it| it.get_name().to_owned())
            .unwrap_or_default()
    }
}

#[derive(Clone, Default)]
pub(super) struct Choices {
    pub program: String,
    pub toolsets: Vec<String>,
    pub prompt_context: bool,
}

pub(super) struct Wanted<'w> {
    pub agent: &'w Agent,
    pub places: &'w Places,
    pub choices: &'w Choices,
    /// Whether to give every file that the agent may read, rather than the one that it does.
    pub everywhere: bool,
}

impl Wanted<'_> {
    fn files(&self, files: &Files) -> Vec<PathBuf> {
        match self.everywhere {
            true => self.places.all(self.agent, files),
            false => Vec::from_iter(self.places.chosen(self.agent, files)),
        }
    }

    /// Empty if the agent has no such thing at this scope.
    pub fn pieces(&self, part: Part) -> Vec<(PathBuf, Piece)> {
        let (agent, each) = (self.agent, |files: &Files, piece: Piece| {
            self.files(files)
                .into_iter()
                .map(|it| (it, piece.clone()))
                .collect()
        });
        match (part, &agent.hooks) {
            (Part::Server, _) => each(
                &agent.server,
                Piece::Server {
                    table: agent.servers,
                    fields: self.entry(),
                },
            ),
            (Part::Hooks, Some(hooks)) => self
                .files(&hooks.files)
                .into_iter()
                .flat_map(|it| self.hooks(hooks, it))
                .collect(),
            (Part::Skill, _) => {
                let text = format!(
                    "{SKILL}\n<!-- {MARK}, which replaces it. Delete this line to keep your own version. -->\n"
                );
                let files = self
                    .files(&agent.skills)
                    .into_iter()
                    .map(|it| it.join(NAME).join("SKILL.md"));
                files
                    .map(|it| {
                        (
                            it,
                            Piece::File {
                                text: text.clone(),
                                is_script: false,
                            },
                        )
                    })
                    .collect()
            }
            (Part::Instructions, _) => each(
                &agent.instructions,
                Piece::Block {
                    text: INSTRUCTIONS.to_owned(),
                },
            ),
            // One in a project's settings would hide that of each of its users.
            (Part::StatusLine, Some(hooks))
                if agent.name == "claude" && self.places.root.is_none() =>
            {
                each(
                    &hooks.files,
                    Piece::StatusLine {
                        command: self.quoted_program() + STATUS_ARGUMENTS,
                    },
                )
            }
            _ => Vec::new(),
        }
    }

    fn entry(&self) -> Value {
        let (style, program) = (self.agent.entry, self.choices.program.as_str());
        let toolsets = self.choices.toolsets.join(",");
        let mut arguments = vec!["mcp"];
        if !toolsets.is_empty() {
            arguments.extend(["--toolsets", &toolsets]);
        }
        if style == EntryStyle::Rooted && self.places.root.is_some() {
            arguments.extend(["-C", "${workspaceFolder}"]);
        }
        match style {
            EntryStyle::Plain => json!({ "command": program, "args": arguments }),
            EntryStyle::Typed | EntryStyle::Rooted => {
                json!({ "type": "stdio", "command": program, "args": arguments })
            }
            EntryStyle::Joined => {
                json!({ "type": "local", "command": ([&[program], &arguments[..]].concat()) })
            }
        }
    }

    /// Shells on Windows take `/` too, and would take `\` for an escape.
    fn quoted_program(&self) -> String {
        let program = if cfg!(windows) {
            self.choices.program.replace('\\', "/")
        } else {
            self.choices.program.clone()
        };
        shlex::try_quote(&program)
            .map(|it| it.into_owned())
            .unwrap_or_default()
    }

    fn hooks(&self, hooks: &Hooks, file: PathBuf) -> Vec<(PathBuf, Piece)> {
        let protocol = PROTOCOLS.iter().find(|it| it.agent == self.agent.name);
        let option = if self.choices.prompt_context {
            " --prompt-context"
        } else {
            ""
        };
        // A teammate may not have Callweave, and some agents block a tool when its hook fails.
        let guard = match self.places.root {
            None => "",
            Some(_) if self.agent.uses_powershell => " ; exit 0",
            Some(_) => " || exit 0",
        };
        let command = format!(
            "{} hook {}{option}{guard}",
            self.quoted_program(),
            self.agent.name
        );
        let mut pieces = Vec::new();
        for &(event, matcher) in hooks.events {
            let is_optional = protocol.is_some_and(|it| {
                it.event(event) == Some(Event::Prompt) && it.writer(Event::Start).is_some()
            });
            let mut item = match hooks.style {
                HookStyle::Flat(fields) | HookStyle::Versioned(fields) => {
                    serde_json::from_str(fields).unwrap_or_default()
                }
                _ => json!({}),
            };
            if !matcher.is_empty() {
                item["matcher"] = matcher.into();
            }
            match hooks.style {
                HookStyle::Nested(timeout) => {
                    item["hooks"] =
                        json!([{ "type": "command", "command": command, "timeout": timeout }])
                }
                HookStyle::Scripts => {
                    let (name, text) = match cfg!(windows) {
                        true => (
                            format!("{event}.ps1"),
                            format!(
                                "# {MARK}.\n$input | & '{}' hook {}\n",
                                self.choices.program.replace('\'', "''"),
                                self.agent.name
                            ),
                        ),
                        false => (
                            event.to_owned(),
                            format!("#!/bin/sh\n# {MARK}.\n{command}\n"),
                        ),
                    };
                    pieces.push((
                        file.join(name),
                        Piece::File {
                            text,
                            is_script: true,
                        },
                    ));
                    continue;
                }
                _ => item["command"] = command.clone().into(),
            }
            pieces.push((
                file.clone(),
                Piece::Hook {
                    event,
                    item: (self.choices.prompt_context || !is_optional).then_some(item),
                },
            ));
        }
        match hooks.style {
            HookStyle::Versioned(_) => pieces.push((file, Piece::Version)),
            HookStyle::Plugin => {
                let text = OPENCODE_PLUGIN.replacen(
                    &json!(NAME).to_string(),
                    &json!(self.choices.program).to_string(),
                    1,
                );
                pieces.push((
                    file,
                    Piece::File {
                        text: format!("// {MARK}.\n{text}"),
                        is_script: false,
                    },
                ));
            }
            _ => {}
        }
        pieces
    }
}
