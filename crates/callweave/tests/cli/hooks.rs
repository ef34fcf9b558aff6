//! `hook`, given what agents send.

use serde_json::{Value, json};

use crate::scratch::{Outcome, Scratch, assert_has};
use crate::shop::shop;

#[track_caller]
fn send(project: &Scratch, arguments: &[&str], payload: &str) -> String {
    let mut command = project.command(&[&["hook"], arguments].concat());
    let outcome = Outcome::given(
        command.env("CALLWEAVE_HOOK_DEADLINE", "600000"),
        payload.as_bytes(),
    );
    assert_eq!((outcome.code, &*outcome.stderr), (0, ""), "{outcome:#?}");
    outcome.stdout
}

/// What Claude Code's model, or at a stop its user, is told.
#[track_caller]
fn told(project: &Scratch, event: &str, mut payload: Value) -> String {
    (
        payload["hook_event_name"],
        payload["session_id"],
        payload["cwd"],
    ) = (event.into(), "one".into(), json!(project.root));
    let reply = send(project, &["--prompt-context"], &payload.to_string());
    let Ok(reply) = serde_json::from_str::<Value>(&reply) else {
        return reply;
    };
    let note = reply
        .pointer("/hookSpecificOutput/additionalContext")
        .unwrap_or(&reply["systemMessage"]);
    match event {
        "Stop" => assert_eq!(reply, json!({ "systemMessage": note })),
        _ => assert_eq!(
            reply,
            json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": note } })
        ),
    }
    note.as_str().unwrap().to_owned()
}

fn edit(project: &Scratch, path: &str, old: &str, new: &str) -> Value {
    json!({ "tool_name": "Edit", "tool_input": { "file_path": project.root.join(path), "old_string": old, "new_string": new } })
}

#[test]
fn an_edit_is_followed_from_its_callers_to_the_stop() {
    for shop in [shop(), shop().committed()] {
        let rename = edit(&shop, "shop/basket.py", "def discounted", "def reduced");
        assert_has(
            &told(&shop, "PreToolUse", rename.clone()),
            "callers: shop/basket.py:14 Basket.total",
        );
        assert_eq!(told(&shop, "PreToolUse", rename.clone()), "");
        shop.replace("shop/basket.py", "def discounted", "def reduced");
        let broken =
            "\n  `discounted` was renamed to `reduced`\n    shop/basket.py:14  return discounted(";
        assert_has(&told(&shop, "PostToolUse", rename.clone()), broken);
        assert_eq!(told(&shop, "PostToolUse", rename), "");

        shop.replace("shop/basket.py", "return 2", "return 3");
        assert_eq!(
            told(
                &shop,
                "PostToolUse",
                edit(&shop, "shop/basket.py", "return 2", "return 3")
            ),
            ""
        );
        assert_has(&told(&shop, "Stop", json!({})), "1 place still broken");
        assert_eq!(told(&shop, "Stop", json!({})), "");
    }
}

#[test]
fn what_the_conversation_committed_is_still_checked_at_the_stop() {
    let shop = shop().committed();
    let map = told(&shop, "SessionStart", json!({ "source": "startup" }));
    assert_has(&map, "3 python files");
    assert_has(&map, "tests (pytest): functions in test files 1");
    assert_eq!(
        told(&shop, "SessionStart", json!({ "source": "resume" })),
        ""
    );
    assert_eq!(
        told(&shop, "SessionStart", json!({ "source": "compact" })),
        map
    );
    shop.replace("shop/basket.py", "def wrapping", "def ribbon");
    shop.commit();
    assert_has(&told(&shop, "Stop", json!({})), "3 places still broken");
}

#[test]
fn a_note_stays_small_however_much_broke() {
    let project = Scratch::new(&[
        ("lib.py", "def go():\n    pass\n"),
        (
            "app.py",
            &format!("from lib import go\n{}", "go()\n".repeat(500)),
        ),
    ])
    .committed();
    project.write("lib.py", "");
    let note = told(
        &project,
        "PostToolUse",
        json!({ "tool_name": "Write", "tool_input": { "file_path": "lib.py", "content": "" } }),
    );
    assert!(note.len() < 1_200 && note.contains("501 places"), "{note}");
}

#[test]
fn searches_big_reads_and_prompts_get_pointers_once() {
    let shop = shop();
    shop.write(
        "big.py",
        (0..300)
            .map(|it| format!("def f{it}():\n    pass\n"))
            .collect::<String>(),
    );
    let before = |tool: &str, input| {
        told(
            &shop,
            "PreToolUse",
            json!({ "tool_name": tool, "tool_input": input }),
        )
    };
    assert_has(
        &before("Grep", json!({ "pattern": r"def discounted\b" })),
        "`discounted` is defined at shop/basket.py:22",
    );
    assert_has(
        &before("Bash", json!({ "command": "rg -n -t py 'wrapping' shop" })),
        "`wrapping` is defined",
    );
    assert_eq!(before("Grep", json!({ "pattern": "discounted" })), "");
    assert_eq!(before("Grep", json!({ "pattern": "price.*coupon" })), "");
    assert_eq!(before("Read", json!({ "file_path": "shop/basket.py" })), "");
    assert_eq!(
        before("Read", json!({ "file_path": "big.py", "limit": 20 })),
        ""
    );
    assert_has(
        &before("Read", json!({ "file_path": "big.py" })),
        "big.py has 600 lines",
    );

    let prompt =
        json!({ "hook_event_name": "UserPromptSubmit", "prompt": "the total price of a basket" });
    assert_eq!(send(&shop, &[], &prompt.to_string()), "");
    assert_has(&told(&shop, "UserPromptSubmit", prompt), "Basket.total");
}

#[test]
fn each_agent_is_answered_in_its_own_protocol() {
    let patch = "*** Begin Patch\n*** Update File: shop/basket.py\n@@\n-def discounted(price, coupon):\n+def reduced(price, coupon):\n     return price\n*** End Patch\n";
    let replace = json!({ "file_path": "shop/basket.py", "old_string": "def discounted", "new_string": "def reduced" });
    let nested = "/hookSpecificOutput/additionalContext";
    let by_name = |tool: &str, input: &Value| json!({ "tool_name": tool, "tool_input": input });
    for (agent, events, payload, field) in [
        (
            "codex",
            ["PreToolUse", "PostToolUse"],
            by_name("apply_patch", &json!({ "command": patch })),
            nested,
        ),
        (
            "gemini",
            ["BeforeTool", "AfterTool"],
            by_name("replace", &replace),
            nested,
        ),
        (
            "qwen",
            ["PreToolUse", "PostToolUse"],
            by_name("edit", &replace),
            nested,
        ),
        (
            "cursor",
            ["preToolUse", "postToolUse"],
            by_name("Write", &replace),
            "/additional_context",
        ),
        (
            "copilot",
            ["PreToolUse", "PostToolUse"],
            by_name("apply_patch", &json!({ "input": patch })),
            nested,
        ),
        (
            "copilot-cli",
            ["preToolUse", "postToolUse"],
            json!({ "toolName": "apply_patch", "toolArgs": patch }),
            "/additionalContext",
        ),
        (
            "cline",
            ["PreToolUse", "PostToolUse"],
            json!({ "preToolUse": { "toolName": "apply_patch", "parameters": { "input": patch } } }),
            "/contextModification",
        ),
    ] {
        let shop = shop();
        let heard = |event| {
            let reply = send(&shop, &[agent, "--event", event], &payload.to_string());
            let reply: Value = serde_json::from_str(&reply).unwrap_or_default();
            reply
                .pointer(field)
                .and_then(Value::as_str)
                .unwrap_or_default()
                .to_owned()
        };
        let before = heard(events[0]);
        shop.replace("shop/basket.py", "def discounted", "def reduced");
        let all = before + &heard(events[1]);
        assert!(
            all.contains("has 1 caller") && all.contains("1 place broken"),
            "{agent}: {all}"
        );
    }
}

#[test]
fn nothing_makes_a_hook_fail() {
    let shop = shop();
    let start = r#"{"hook_event_name": "SessionStart"}"#;
    for payload in [
        "",
        "not json",
        "[]",
        r#"{"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": 7}"#,
    ] {
        assert_eq!(send(&shop, &[], payload), "");
    }
    assert_eq!(send(&shop, &["cursor"], "{"), "{}\n");
    assert_eq!(
        send(
            &shop,
            &[],
            &json!({ "hook_event_name": "SessionStart", "cwd": shop.home }).to_string()
        ),
        ""
    );
    assert!(!shop.home.join(".callweave").exists());
    assert_eq!(send(&shop, &["--deadline", "0"], start), "");
    let misused = shop.run(&["hook", "no-such-agent", "--no-such-flag"]);
    assert_eq!((misused.code, &*misused.stdout), (0, ""));
    shop.write("callweave.toml", "not toml");
    assert_eq!(send(&shop, &[], start), "");
}

#[test]
fn what_a_shell_command_broke_is_said_once() {
    let shop = shop().committed();
    let sed =
        json!({ "tool_name": "Bash", "tool_input": { "command": "sed -i s/a/b/ shop/basket.py" } });
    shop.replace("shop/basket.py", "def discounted", "def reduced");
    assert_has(
        &told(&shop, "PostToolUse", sed.clone()),
        "1 place now broken",
    );
    assert_eq!(told(&shop, "PostToolUse", sed), "");
}

#[test]
fn an_edit_brings_up_the_notes_on_its_code_once() {
    let shop = shop().committed();
    shop.write("rates.txt", "1\n");
    shop.text(&["remember", "Rounds down on purpose", "--on", "discounted"]);
    shop.text(&["remember", "Finance owns these", "--on", "rates.txt"]);
    let change = edit(&shop, "shop/basket.py", "def discounted", "def reduced");
    assert_has(
        &told(&shop, "PreToolUse", change.clone()),
        "\"Rounds down on purpose\"",
    );
    assert_eq!(told(&shop, "PreToolUse", change), "");
    assert_has(
        &told(&shop, "PreToolUse", edit(&shop, "rates.txt", "1", "2")),
        "Finance owns these",
    );
}

#[test]
fn a_conversation_is_saved_before_compaction_and_told_after() {
    let shop = shop().committed();
    let token = ["ghp_", "R7dK2mQ9xL4vB8nT1cY6wH3jF5sA0pZeUgXi"].concat();
    assert!(!told(&shop, "SessionStart", json!({ "source": "startup" })).contains("recall"));
    told(
        &shop,
        "UserPromptSubmit",
        json!({ "prompt": format!("Rename it, with {token}") }),
    );
    let rename = edit(&shop, "shop/basket.py", "def discounted", "def reduced");
    shop.replace("shop/basket.py", "def discounted", "def reduced");
    told(&shop, "PostToolUse", rename);
    shop.text(&["remember", "The tests are next", "--conversation", "one"]);
    for _ in 0..2 {
        assert_eq!(told(&shop, "PreCompact", json!({ "trigger": "auto" })), "");
        told(&shop, "UserPromptSubmit", json!({ "prompt": "go on" }));
    }
    let after = told(&shop, "SessionStart", json!({ "source": "compact" }));
    assert_has(
        &after,
        "Edited: shop/basket.py. Still broken: shop/basket.py:14",
    );
    assert_has(&after, "Rename it, with REDACTED");
    assert_has(&after, "The tests are next");
    assert_eq!(after.matches("saved before compaction").count(), 1);
    assert_eq!(shop.json(&["recall"])["notes"], json!([]));
}

#[test]
fn cline_s_tools_take_lists() {
    let shop = shop().committed();
    shop.write(
        "big.py",
        "def f():\n    pass\ndef g():\n    pass\n".repeat(150),
    );
    let after = |tool: &str, key: &str, list: Value| {
        let call = json!({ "toolName": tool, "parameters": { key: list.to_string() } });
        let payload = json!({ "hookName": "PostToolUse", "taskId": "one", "postToolUse": call });
        send(&shop, &["cline"], &payload.to_string())
    };
    assert_has(
        &after("search_codebase", "queries", json!(["a.*b", "discounted"])),
        "`discounted` is defined",
    );
    assert_has(
        &after("read_files", "files", json!([{ "path": "big.py" }])),
        "big.py has 600 lines",
    );
    shop.replace("shop/basket.py", "def discounted", "def reduced");
    assert_has(
        &after(
            "run_commands",
            "commands",
            json!(["ls", "sed -i s/a/b/ shop/basket.py"]),
        ),
        "1 place now broken",
    );
}

#[test]
fn cursor_is_answered_as_cursor_through_claude_code_s_hooks() {
    let shop = shop();
    let mut payload = edit(&shop, "shop/basket.py", "def discounted", "def reduced");
    payload["cursor_version"] = "2.4.0".into();
    let heard = |event: &str| send(&shop, &["claude", "--event", event], &payload.to_string());
    assert_eq!(heard("preToolUse"), "");
    shop.replace("shop/basket.py", "def discounted", "def reduced");
    let reply: Value = serde_json::from_str(&heard("postToolUse")).unwrap();
    assert_has(
        reply["additional_context"].as_str().unwrap(),
        "has 1 caller",
    );
}

#[test]
fn copilot_cli_hears_of_a_prompt_after_the_next_tool() {
    let shop = shop();
    let heard = |event: &str, payload: Value| {
        send(
            &shop,
            &["copilot-cli", "--prompt-context", "--event", event],
            &payload.to_string(),
        )
    };
    let prompt = json!({ "prompt": "the total price of a basket" });
    assert_eq!(heard("userPromptSubmitted", prompt), "");
    let view = json!({ "toolName": "view", "toolArgs": { "path": "shop/basket.py" } });
    assert_has(&heard("postToolUse", view), "Basket.total");
}
