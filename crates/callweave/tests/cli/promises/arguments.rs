//! The flags, the tools' arguments, the routes and the settings.

use clap::{Arg, Command};
use serde_json::{Value, json};

use super::{Lines, pin};
use crate::shop::shop;
use crate::wire::Wire;

/// Each command that has none below it, with all its words.
pub fn commands(group: &Command) -> Vec<(String, &Command)> {
    let members = group.get_subcommands().filter(|it| it.get_name() != "help");
    let below = members.flat_map(|it| match it.has_subcommands() {
        true => Vec::from_iter(
            (commands(it).into_iter())
                .map(|(words, leaf)| (format!("{} {words}", it.get_name()), leaf)),
        ),
        false => vec![(it.get_name().to_owned(), it)],
    });
    below.collect()
}

fn spellings(argument: &Arg) -> Vec<String> {
    let longs =
        (argument.get_long().into_iter()).chain(argument.get_all_aliases().unwrap_or_default());
    let short = argument.get_short().map(|it| format!("-{it}"));
    let place = argument.get_index().map(|it| format!("#{it}"));
    longs
        .map(|it| format!("--{it}"))
        .chain(short)
        .chain(place)
        .collect()
}

fn add_flags(lines: &mut Lines, name: &str, command: &Command, with_global: bool) {
    let own = || {
        command
            .get_arguments()
            .filter(|it| with_global || !(it.is_global_set() || it.get_id() == "help"))
    };
    for argument in own() {
        let takes = match argument.get_action() {
            clap::ArgAction::Append => "takes values",
            action if action.takes_values() => "takes a value",
            _ => "is a switch",
        };
        let choices = argument.get_possible_values();
        let choices = choices.iter().flat_map(|it| it.get_name_and_aliases());
        let mut facts = Vec::from_iter(
            choices
                .filter(|_| takes != "is a switch")
                .map(|it| format!("may be {it}")),
        );
        facts.extend(
            argument
                .get_env()
                .map(|it| format!("reads {}", it.display())),
        );
        facts.push(takes.to_owned());
        for spelling in spellings(argument) {
            lines.extend(facts.iter().map(|it| format!("{name} {spelling} {it}")));
        }
    }
    let required = own()
        .filter(|it| it.is_required_set())
        .map(|it| spellings(it).remove(0));
    lines.insert(format!(
        "{name} needs [{}]",
        Vec::from_iter(required).join(" ")
    ));
}

#[test]
fn every_command_keeps_its_flags() {
    callweave_cli::arguments::command().debug_assert();
    let (mut program, mut lines) = (callweave_cli::arguments::command(), Lines::new());
    program.build();
    add_flags(&mut lines, "callweave", &program, true);
    for (name, command) in commands(&program) {
        add_flags(&mut lines, &name, command, false);
    }
    pin("commands", &lines);
}

fn add_schema(lines: &mut Lines, path: &str, schema: &Value) {
    let list = |key: &str| {
        schema[key]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
    };
    lines.extend(list("enum").map(|it| format!("{path} may be {it}")));
    match schema["type"].as_str().unwrap() {
        "object" => {
            lines.insert(format!(
                "{path} needs [{}]",
                Vec::from_iter(list("required")).join(" ")
            ));
            for (name, it) in schema["properties"].as_object().into_iter().flatten() {
                add_schema(lines, &format!("{path}.{name}"), it);
            }
        }
        "array" => add_schema(lines, &format!("{path}[]"), &schema["items"]),
        kind => _ = lines.insert(format!("{path} {kind}")),
    }
}

#[test]
fn every_tool_and_prompt_keeps_its_toolset_and_its_arguments() {
    let (project, mut lines) = (shop(), Lines::new());
    for toolset in ["core", "graph", "health", "security", "notes", "ask"] {
        let mut wire = Wire::open(project.command(&["mcp", "--toolsets", toolset]));
        let mut list = |what: &str| {
            wire.request(1, &format!("{what}/list"), json!({}));
            wire.receive()["result"][what].as_array().unwrap().clone()
        };
        for tool in list("tools") {
            let name = tool["name"].as_str().unwrap();
            if !lines.contains(&format!("{name} is in core")) {
                lines.insert(format!("{name} is in {toolset}"));
            }
            add_schema(&mut lines, name, &tool["inputSchema"]);
        }
        for prompt in list("prompts") {
            let arguments = prompt["arguments"].as_array().unwrap().iter();
            lines.extend(arguments.map(|it| {
                format!(
                    "prompt {} takes {}, required: {}",
                    prompt["name"], it["name"], it["required"]
                )
            }));
        }
    }
    pin("tools", &lines);
}

/// Of the paths in an OpenAPI document that start so.
pub fn route_lines(document: &Value, prefix: &str) -> Lines {
    let mut lines = Lines::new();
    for (path, item) in document["paths"]
        .as_object()
        .unwrap()
        .iter()
        .filter(|it| it.0.starts_with(prefix))
    {
        for (method, operation) in item
            .as_object()
            .unwrap()
            .iter()
            .filter(|it| it.0 != "parameters")
        {
            let id = operation["operationId"].as_str().unwrap();
            lines.insert(format!("{id} is {method} {path}"));
            if let Some(body) = operation.pointer("/requestBody/content/application~1json/schema") {
                add_schema(&mut lines, id, body);
            }
            let query = operation["parameters"].as_array().into_iter().flatten();
            let named = Vec::from_iter(query.map(|it| &it["name"]));
            let posted =
                item.pointer("/post/requestBody/content/application~1json/schema/properties");
            let posted = posted
                .and_then(Value::as_object)
                .filter(|_| method == "get");
            assert!(
                posted.is_none_or(|it| it.keys().eq(named)),
                "{id} does not take what its POST does"
            );
        }
    }
    lines
}

#[test]
fn every_route_keeps_its_arguments() {
    let project = shop();
    let document = project.serve().get("/api/v1/openapi.json").json(200);
    pin("routes", &route_lines(&document, "/"));
}
