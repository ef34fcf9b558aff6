//! What users change in and around Callweave's entries outlasts `install`, `uninstall` and `doctor --fix`.

use std::fs;

use serde_json::{Value, json};

use crate::install::read;
use crate::scratch::{Scratch, assert_has};
use crate::shop::shop;

const SETTINGS: &str = ".claude/settings.json";

fn edit(project: &Scratch, file: &str, old: &str, new: &str) {
    project.replace(project.home.join(file).to_str().unwrap(), old, new);
}

#[test]
fn a_hook_that_the_user_extended_is_theirs() {
    let project = shop();
    let command = "callweave hook claude --deadline 9000; notify-send done";
    let hooks = json!({ "Stop": [{ "hooks": [{ "type": "command", "command": command }] }] });
    project.write(
        project.home.join(SETTINGS),
        format!("{:#}\n", json!({ "hooks": hooks })),
    );
    let before = read(&project, SETTINGS);
    project.text(&["install", "claude"]);
    let installed: Value = serde_json::from_str(&read(&project, SETTINGS)).unwrap();
    assert_eq!(installed["hooks"]["Stop"], hooks["Stop"]);
    edit(&project, SETTINGS, "\"timeout\": ", "\"timeout\": 9");
    let edited = read(&project, SETTINGS);
    project.text(&["doctor", "--fix"]);
    assert_eq!(read(&project, SETTINGS), edited);
    project.text(&["uninstall", "claude"]);
    assert_eq!(read(&project, SETTINGS), before);
}

#[test]
fn hooks_of_a_program_with_another_name_are_found_again() {
    let project = shop();
    project.text(&[
        "install",
        "claude",
        "--only",
        "hooks",
        "--command",
        "tools/cw",
    ]);
    assert_has(
        &read(&project, SETTINGS),
        project.root.join("tools").to_str().unwrap(),
    );
    assert_has(
        &project.run(&["doctor"]).stdout,
        "our hook there is out of date",
    );
    edit(&project, SETTINGS, "{", "{\"mine\": 1,");
    project.text(&["install", "claude"]);
    assert!(!read(&project, SETTINGS).contains("tools/cw"));
    project.text(&["uninstall", "claude"]);
    assert!(!read(&project, SETTINGS).contains("hook"));
}

#[test]
fn a_teammate_s_entry_is_not_taken_for_the_user_s() {
    let project = shop();
    project.text(&["install", "claude", "--scope", "project"]);
    fs::remove_dir_all(project.home.join(".local")).unwrap();
    project.text(&[
        "install",
        "claude",
        "--scope",
        "project",
        "--toolsets",
        "graph",
    ]);
    project.text(&["uninstall", "--scope", "project"]);
    assert!(!project.root.join(".mcp.json").exists());
}

#[test]
fn comments_and_arguments_that_came_later_stay() {
    let project = shop();
    let (gemini, listed) = (".gemini/settings.json", ".continue/config.yaml");
    project.write(project.home.join(listed), "name: mine\n");
    project.text(&["install", "gemini", "continue"]);
    edit(
        &project,
        gemini,
        "\"mcpServers\": {",
        "\"mcpServers\": {\n    // \"db\": {},\n",
    );
    edit(&project, gemini, "\"mcp\"", "\"mcp\", \"-C\", \"/mine\"");
    edit(
        &project,
        listed,
        "    args:",
        "    env: # keys\n      A: b\n    args:",
    );
    project.text(&["install", "gemini", "continue", "--toolsets", "graph"]);
    let packed: String = read(&project, gemini).split_whitespace().collect();
    assert_has(&packed, r#"["mcp","--toolsets","graph","-C","/mine"]"#);
    assert_has(&read(&project, listed), "# keys");
    assert_has(&read(&project, listed), "graph");
    project.text(&["uninstall", "gemini"]);
    assert_has(&read(&project, gemini), "// \"db\"");
    assert!(!read(&project, gemini).contains("callweave"));
}

#[cfg(unix)]
#[test]
fn a_skill_that_two_agents_read_stays_for_the_other() {
    let project = shop();
    project.text(&["install", "claude", "--only", "skill"]);
    fs::create_dir(project.home.join(".qwen")).unwrap();
    std::os::unix::fs::symlink(
        project.home.join(".claude/skills"),
        project.home.join(".qwen/skills"),
    )
    .unwrap();
    project.text(&["install", "qwen", "--only", "skill"]);
    project.text(&["uninstall", "claude"]);
    assert!(
        project
            .home
            .join(".qwen/skills/callweave/SKILL.md")
            .exists()
    );
}

#[test]
fn a_read_only_file_stops_the_whole_agent() {
    let project = shop();
    let file = project.home.join(".codex/config.toml");
    project.write(&file, "model = \"m\"\n");
    let mut permissions = fs::metadata(&file).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&file, permissions).unwrap();
    project
        .run(&["install", "codex"])
        .assert_fails(2, "it is read-only");
    assert_eq!(
        fs::read_dir(project.home.join(".codex")).unwrap().count(),
        1
    );
    assert!(!project.home.join(".local").exists());
}

#[test]
fn doctor_knows_the_options_of_scripts_and_the_plugin() {
    let project = shop();
    project.text(&["install", "cline", "--prompt-context"]);
    assert!(!project.text(&["doctor"]).contains("out of date"));
    project.write(
        project.home.join(SETTINGS),
        r#"{"enabledPlugins": {"callweave@callweave": true}}"#,
    );
    assert_has(&project.run(&["doctor"]).stdout, "the plugin");
    assert_has(&project.text(&["install", "claude"]), "keep one of the two");
    assert_has(
        &project.text(&["install", "kiro", "--only", "hooks"]),
        "no hooks are offered",
    );
}

#[test]
fn half_of_an_emoji_in_a_file_stays_as_it_is() {
    let project = shop();
    let history = r#""history": ["cut \ud83d", "\ude00 \ud83d\ud83d\ude00", "C:\\ud83d"]"#;
    project.write(
        project.home.join(".claude.json"),
        format!("{{\n  {history}\n}}\n"),
    );
    project.text(&["install", "claude", "--only", "server"]);
    assert_has(&read(&project, ".claude.json"), history);
    assert_has(&project.text(&["doctor"]), "the server starts");
    edit(&project, ".claude.json", "{", "{\n  \"mine\": 1,");
    project.text(&["uninstall", "claude"]);
    let left = read(&project, ".claude.json");
    assert!(
        left.contains(history) && !left.contains("callweave"),
        "{left}"
    );
}

#[test]
fn an_entry_that_install_never_wrote_is_not_uninstalled() {
    let project = shop();
    for entry in [
        json!({ "command": "npx", "args": ["callweave", "mcp"] }),
        json!({ "command": "callweave", "args": ["mcp"], "env": { "A": "1" } }),
    ] {
        let text = json!({ "mcpServers": { "callweave": entry } }).to_string();
        project.write(project.home.join(".claude.json"), &text);
        project.text(&["uninstall"]);
        assert_eq!(read(&project, ".claude.json"), text);
    }
}

#[test]
fn a_teammate_s_instructions_stay_while_another_agent_reads_them() {
    let project = shop();
    project.write("AGENTS.md", "# Ours\n");
    project.text(&[
        "install",
        "codex",
        "cursor",
        "--scope",
        "project",
        "--instructions",
    ]);
    fs::remove_dir_all(project.home.join(".local")).unwrap();
    let instructions = || fs::read_to_string(project.root.join("AGENTS.md")).unwrap();
    project.text(&["uninstall", "codex", "--scope", "project"]);
    assert_has(&instructions(), "callweave:start");
    project.text(&["uninstall", "cursor", "--scope", "project"]);
    assert_eq!(instructions(), "# Ours\n");
}

#[test]
fn no_new_file_hides_the_instructions_that_an_agent_reads() {
    for (agent, scope, file) in [
        ("opencode", "user", ".claude/CLAUDE.md"),
        ("opencode", "project", "CONTEXT.md"),
        ("continue", "project", "AGENT.md"),
        ("hermes", "project", ".cursorrules"),
    ] {
        let project = shop();
        let folder = if scope == "user" {
            &project.home
        } else {
            &project.root
        };
        let file = folder.join(file);
        project.write(&file, "# Mine\n");
        project.text(&["install", agent, "--scope", scope, "--only", "instructions"]);
        assert_has(&fs::read_to_string(&file).unwrap(), "callweave:start");
    }
}

#[test]
fn a_project_s_hooks_suit_powershell_where_an_agent_uses_it() {
    for (agent, file) in [
        ("copilot", ".github/hooks/callweave.json"),
        ("gemini", ".gemini/settings.json"),
    ] {
        let project = shop();
        project.text(&["install", agent, "--scope", "project"]);
        let file = project.root.join(file);
        assert_has(
            &fs::read_to_string(&file).unwrap(),
            &format!("\"callweave hook {agent} ; exit 0\""),
        );
        fs::remove_dir_all(project.home.join(".local")).unwrap();
        project.text(&["uninstall", agent, "--scope", "project"]);
        assert!(
            !fs::read_to_string(&file)
                .unwrap_or_default()
                .contains("callweave")
        );
    }
}
