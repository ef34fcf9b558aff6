//! `doctor`, and starting the index again.

use crate::install::{AGENTS, read};
use crate::scratch::{Outcome, assert_has};
use crate::shop::shop;

#[test]
fn each_agent_s_server_is_started_as_its_entry_says() {
    let shop = shop();
    shop.text(&[&["install"][..], &AGENTS.map(|it| it.0)].concat());
    assert_eq!(
        shop.text(&["doctor"])
            .matches("the server starts, with 5 tools")
            .count(),
        AGENTS.len()
    );
}

#[test]
fn a_program_that_has_moved_is_mended_and_the_choices_are_kept() {
    let shop = shop();
    shop.text(&[
        "install",
        "claude",
        "--command",
        "/gone/callweave",
        "--toolsets",
        "graph",
        "--prompt-context",
    ]);
    let outcome = shop.run(&["doctor"]);
    assert_eq!(outcome.code, 1);
    assert_has(
        &outcome.stdout,
        "`/gone/callweave`, is not there; `callweave doctor --fix` mends it",
    );
    assert_eq!(
        shop.text(&["doctor", "--fix"])
            .matches("fixed claude")
            .count(),
        2
    );
    assert_has(&shop.text(&["doctor"]), "with 13 tools");
    let hooks = read(&shop, ".claude/settings.json");
    assert!(
        !hooks.contains("/gone") && hooks.contains("UserPromptSubmit"),
        "{hooks}"
    );
}

#[test]
fn faults_that_need_a_hand_are_named() {
    let shop = shop();
    shop.write("callweave.toml", "max_token = 1\n");
    shop.write(shop.home.join(".codex/config.toml"), "[broken");
    shop.write(
        shop.home.join(".claude.json"),
        "// mine\n{\"mcpServers\": {\"callweave\": {}}}",
    );
    shop.write(shop.home.join(".kiro/settings/mcp.json"), "{}");
    let outcome = shop.run(&["doctor", "--fix"]);
    assert_eq!(outcome.code, 1);
    for part in [
        "the nearest is `max_tokens`",
        "config.toml: it does not parse",
        "cannot read a file with comments",
        "not set up: `callweave install kiro`",
    ] {
        assert_has(&outcome.stdout, part);
    }
}

#[test]
fn a_project_s_command_is_never_run() {
    let shop = shop();
    shop.write(
        ".mcp.json",
        r#"{"mcpServers": {"callweave": {"command": "touch", "args": ["ran"]}}}"#,
    );
    assert_has(
        &shop.text(&["doctor", "--fix"]),
        "a project's command is never run",
    );
    assert!(!shop.root.join("ran").exists());
}

#[test]
fn each_setting_is_printed_with_its_source_and_a_key_is_hidden() {
    let shop = shop();
    shop.write("callweave.toml", "max_tokens = 500\n");
    let text = Outcome::of(
        shop.command(&["doctor", "--config"])
            .env("CALLWEAVE_MODEL_KEY", "hunter2"),
    )
    .stdout;
    let lines: Vec<String> = text
        .lines()
        .map(|it| it.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    assert_eq!(
        lines[0],
        format!(
            "max_tokens 500 {}",
            shop.root.join("callweave.toml").display()
        )
    );
    assert_eq!(lines[1], "max_file_bytes 4194304 default");
    assert!(
        lines.contains(&"model_key (hidden) CALLWEAVE_MODEL_KEY".to_owned()),
        "{text}"
    );
}

#[test]
fn a_forced_index_starts_from_nothing() {
    let shop = shop();
    shop.text(&["index"]);
    assert_has(&shop.text(&["index", "--force"]), "5 added");
}

#[test]
fn a_trailing_comma_is_a_fault_for_agents_that_take_only_comments() {
    for agent in ["gemini", "qwen"] {
        let shop = shop();
        let file = shop.home.join(format!(".{agent}/settings.json"));
        shop.write(&file, "// mine\n{\"list\": [1]}\n");
        shop.text(&["install", agent, "--only", "server"]);
        assert_has(&shop.text(&["doctor"]), "the server starts");
        shop.replace(file.to_str().unwrap(), "[1]", "[1,]");
        let outcome = shop.run(&["doctor"]);
        assert_eq!(outcome.code, 1);
        assert_has(&outcome.stdout, "cannot read a file with trailing commas");
    }
}
