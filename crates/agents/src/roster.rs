//! Where each agent keeps its servers, hooks, skills and instructions, as its own docs or source say.

pub(crate) struct Agent {
    pub name: &'static str,
    pub title: &'static str,
    /// If one of these is on the `PATH`, or its own folder exists, the agent is installed.
    pub programs: &'static [&'static str],
    pub own_folder: OwnFolder,
    pub server: Files,
    /// The key of its table of servers.
    pub servers: &'static str,
    pub entry: EntryStyle,
    /// What it can read in its file of servers, if that is JSON.
    pub dialect: Dialect,
    pub hooks: Option<Hooks>,
    /// Whether it runs hooks in PowerShell on Windows, where `|| exit 0` is an error.
    pub uses_powershell: bool,
    /// Folders of skills.
    pub skills: Files,
    pub instructions: Files,
    /// What the user must still do.
    pub afterwards: Option<&'static str>,
}

pub(crate) struct OwnFolder {
    pub base: Base,
    pub path: &'static str,
    /// A variable that moves it, and the path below that variable's folder.
    pub variable: Option<(&'static str, &'static str)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Base {
    Home,
    /// `$XDG_CONFIG_HOME` or `~/.config`, on every system.
    Xdg,
    /// Where the system keeps desktop programs' settings.
    Desktop,
    /// The home folder; on Windows `%LOCALAPPDATA%`, without the name's dot.
    HomeOrLocal,
}

/// In each list the first that exists is used, or else the last. An empty list means that there is no such
/// thing at that scope.
pub(crate) struct Files {
    /// From the agent's own folder. After `~/`, from the home folder. After `^/`, from its own folder if a
    /// variable moved that, and else from the home folder.
    pub user: &'static [&'static str],
    /// From the project's root.
    pub project: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum EntryStyle {
    /// `command` and `args`.
    Plain,
    /// With `type`.
    Typed,
    /// With `type`, and in a project the root given by a variable, as it starts servers in no stated folder.
    Rooted,
    /// The program and its arguments as one list.
    Joined,
}

#[derive(Clone, Copy)]
pub(crate) enum Dialect {
    Strict,
    Comments,
    /// Trailing commas too, as far as is known.
    Lenient,
}

pub(crate) struct Hooks {
    pub files: Files,
    pub style: HookStyle,
    /// Each event to register, with its matcher.
    pub events: &'static [(&'static str, &'static str)],
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum HookStyle {
    /// Groups, each with a matcher and its hooks; with the timeout as the agent counts it.
    Nested(u32),
    /// A list of hooks for each event, each with these other fields as JSON.
    Flat(&'static str),
    /// The same, in a file that must state its `version`.
    Versioned(&'static str),
    /// An executable named for each event, in a folder.
    Scripts,
    Plugin,
}

const fn files(user: &'static [&'static str], project: &'static [&'static str]) -> Files {
    Files { user, project }
}

const fn at_home(path: &'static str, variable: Option<(&'static str, &'static str)>) -> OwnFolder {
    OwnFolder {
        base: Base::Home,
        path,
        variable,
    }
}

const CLAUDE: Agent = Agent {
    name: "claude",
    title: "Claude Code",
    programs: &["claude"],
    own_folder: at_home(".claude", Some(("CLAUDE_CONFIG_DIR", ""))),
    server: files(&["^/.claude.json"], &[".mcp.json"]),
    servers: "mcpServers",
    entry: EntryStyle::Typed,
    dialect: Dialect::Strict,
    hooks: Some(Hooks {
        files: files(&["settings.json"], &[".claude/settings.json"]),
        style: HookStyle::Nested(10),
        events: &[
            ("SessionStart", ""),
            ("UserPromptSubmit", ""),
            ("PreToolUse", "Edit|MultiEdit|Write|Read|Grep|Bash"),
            ("PostToolUse", "Edit|MultiEdit|Write|Bash"),
            ("PreCompact", ""),
            ("Stop", ""),
        ],
    }),
    uses_powershell: false,
    skills: files(&["skills"], &[".claude/skills"]),
    // A new CLAUDE.md would hide an AGENTS.md.
    instructions: files(
        &["CLAUDE.md"],
        &["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md", "CLAUDE.md"],
    ),
    afterwards: None,
};

/// What most rows share.
const USUAL: Agent = Agent {
    programs: &[],
    entry: EntryStyle::Plain,
    dialect: Dialect::Lenient,
    hooks: None,
    instructions: files(&[], &["AGENTS.md"]),
    ..CLAUDE
};

pub(crate) static AGENTS: &[Agent] = &[
    CLAUDE,
    Agent {
        name: "codex",
        title: "Codex",
        programs: &["codex"],
        own_folder: at_home(".codex", Some(("CODEX_HOME", ""))),
        server: files(&["config.toml"], &[".codex/config.toml"]),
        servers: "mcp_servers",
        hooks: Some(Hooks {
            files: files(&["hooks.json"], &[".codex/hooks.json"]),
            style: HookStyle::Nested(10),
            events: &[
                ("SessionStart", ""),
                ("UserPromptSubmit", ""),
                ("PreToolUse", "^(apply_patch|Bash)$"),
                ("PostToolUse", "^(apply_patch|Bash)$"),
                ("PreCompact", ""),
                ("Stop", ""),
            ],
        }),
        skills: files(&["skills"], &[".codex/skills"]),
        instructions: files(
            &["AGENTS.override.md", "AGENTS.md"],
            &["AGENTS.override.md", "AGENTS.md"],
        ),
        afterwards: Some(
            "Codex runs new hooks once you trust them with /hooks, and reads a project's files once you trust the project",
        ),
        ..USUAL
    },
    Agent {
        name: "cursor",
        title: "Cursor",
        programs: &["cursor", "cursor-agent"],
        own_folder: at_home(".cursor", None),
        server: files(&["mcp.json"], &[".cursor/mcp.json"]),
        entry: EntryStyle::Rooted,
        hooks: Some(Hooks {
            files: files(&["hooks.json"], &[".cursor/hooks.json"]),
            style: HookStyle::Versioned(r#"{"timeout": 10}"#),
            events: &[
                ("sessionStart", ""),
                ("beforeSubmitPrompt", ""),
                ("preToolUse", "^(Write|Delete)$"),
                ("postToolUse", "^(Write|Delete|Read|Grep|Shell)$"),
                ("preCompact", ""),
            ],
        }),
        skills: files(&["skills"], &[".cursor/skills"]),
        ..USUAL
    },
    Agent {
        name: "gemini",
        title: "Gemini CLI",
        programs: &["gemini"],
        own_folder: at_home(".gemini", Some(("GEMINI_CLI_HOME", ".gemini"))),
        server: files(&["settings.json"], &[".gemini/settings.json"]),
        dialect: Dialect::Comments,
        hooks: Some(Hooks {
            files: files(&["settings.json"], &[".gemini/settings.json"]),
            style: HookStyle::Nested(10_000),
            events: &[
                ("SessionStart", ""),
                ("BeforeAgent", ""),
                ("BeforeTool", "^(replace|write_file)$"),
                (
                    "AfterTool",
                    "^(replace|write_file|read_file|grep_search|run_shell_command)$",
                ),
                ("PreCompress", ""),
                ("AfterAgent", ""),
            ],
        }),
        uses_powershell: true,
        skills: files(&["skills"], &[".gemini/skills"]),
        instructions: files(&["GEMINI.md"], &["GEMINI.md"]),
        afterwards: Some("Gemini CLI starts servers only in folders that you trust"),
        ..USUAL
    },
    Agent {
        name: "copilot",
        title: "Copilot in VS Code",
        programs: &["code"],
        own_folder: OwnFolder {
            base: Base::Desktop,
            path: "Code/User",
            variable: Some(("VSCODE_PORTABLE", "user-data/User")),
        },
        server: files(&["mcp.json"], &[".vscode/mcp.json"]),
        servers: "servers",
        entry: EntryStyle::Typed,
        // It ignores matchers.
        hooks: Some(Hooks {
            files: files(
                &["~/.copilot/hooks/callweave.json"],
                &[".github/hooks/callweave.json"],
            ),
            style: HookStyle::Versioned(r#"{"type": "command", "timeout": 10}"#),
            events: &[
                ("SessionStart", ""),
                ("UserPromptSubmit", ""),
                ("PreToolUse", ""),
                ("PostToolUse", ""),
                ("PreCompact", ""),
                ("Stop", ""),
            ],
        }),
        uses_powershell: true,
        skills: files(&["~/.copilot/skills"], &[".github/skills"]),
        instructions: files(&[], &[".github/copilot-instructions.md", "AGENTS.md"]),
        ..USUAL
    },
    Agent {
        name: "windsurf",
        title: "Windsurf",
        programs: &["windsurf"],
        own_folder: at_home(".codeium/windsurf", None),
        server: files(&["mcp_config.json"], &[]),
        hooks: Some(Hooks {
            files: files(&["hooks.json"], &[".windsurf/hooks.json"]),
            style: HookStyle::Flat(r#"{"show_output": true}"#),
            events: &[("pre_write_code", ""), ("post_write_code", "")],
        }),
        skills: files(&["skills"], &[".windsurf/skills"]),
        instructions: files(&["memories/global_rules.md"], &["AGENTS.md"]),
        ..USUAL
    },
    Agent {
        name: "cline",
        title: "Cline",
        programs: &["cline"],
        own_folder: at_home(".cline", Some(("CLINE_DIR", ""))),
        server: files(&["data/settings/cline_mcp_settings.json"], &[]),
        dialect: Dialect::Strict,
        hooks: Some(Hooks {
            files: files(&["~/Documents/Cline/Hooks"], &[".clinerules/hooks"]),
            style: HookStyle::Scripts,
            events: &[("PreToolUse", ""), ("PostToolUse", "")],
        }),
        skills: files(&["skills"], &[".cline/skills"]),
        instructions: files(&["rules/callweave.md"], &["AGENTS.md"]),
        afterwards: Some("in VS Code, Cline runs hooks once Enable Hooks is on"),
        ..USUAL
    },
    Agent {
        name: "continue",
        title: "Continue",
        own_folder: at_home(".continue", Some(("CONTINUE_GLOBAL_DIR", ""))),
        server: files(
            &["config.yaml", "mcpServers/callweave.json"],
            &[".continue/mcpServers/callweave.json"],
        ),
        skills: files(&["skills"], &[".continue/skills"]),
        instructions: files(
            &["rules/callweave.md"],
            &["AGENTS.md", "AGENT.md", "CLAUDE.md", "AGENTS.md"],
        ),
        ..USUAL
    },
    Agent {
        name: "kiro",
        title: "Kiro",
        programs: &["kiro", "kiro-cli"],
        own_folder: at_home(".kiro", Some(("KIRO_HOME", ""))),
        server: files(&["settings/mcp.json"], &[".kiro/settings/mcp.json"]),
        skills: files(&["skills"], &[".kiro/skills"]),
        instructions: files(&["steering/callweave.md"], &["AGENTS.md"]),
        afterwards: Some(
            "Kiro's editor may start a user's server outside the project; --scope project avoids that",
        ),
        ..USUAL
    },
    Agent {
        name: "opencode",
        title: "OpenCode",
        programs: &["opencode"],
        own_folder: OwnFolder {
            base: Base::Xdg,
            path: "opencode",
            variable: None,
        },
        server: files(
            &["opencode.jsonc", "opencode.json"],
            &["opencode.jsonc", "opencode.json"],
        ),
        servers: "mcp",
        entry: EntryStyle::Joined,
        hooks: Some(Hooks {
            files: files(
                &["plugins/callweave.js"],
                &[".opencode/plugins/callweave.js"],
            ),
            style: HookStyle::Plugin,
            events: &[],
        }),
        skills: files(&["skills"], &[".opencode/skills"]),
        // It reads only the first that exists, so a new AGENTS.md would hide the others.
        instructions: files(
            &["AGENTS.md", "~/.claude/CLAUDE.md", "AGENTS.md"],
            &["AGENTS.md", "CLAUDE.md", "CONTEXT.md", "AGENTS.md"],
        ),
        ..USUAL
    },
    Agent {
        name: "qwen",
        title: "Qwen Code",
        programs: &["qwen"],
        own_folder: at_home(".qwen", Some(("QWEN_HOME", ""))),
        server: files(&["settings.json"], &[".qwen/settings.json"]),
        dialect: Dialect::Comments,
        hooks: Some(Hooks {
            files: files(&["settings.json"], &[".qwen/settings.json"]),
            style: HookStyle::Nested(10_000),
            events: &[
                ("SessionStart", ""),
                ("UserPromptSubmit", ""),
                ("PreToolUse", "edit|write_file"),
                (
                    "PostToolUse",
                    "edit|write_file|read_file|grep_search|run_shell_command",
                ),
                ("PreCompact", ""),
                ("Stop", ""),
            ],
        }),
        skills: files(&["skills"], &[".qwen/skills"]),
        instructions: files(&["QWEN.md"], &["QWEN.md", "AGENTS.md"]),
        ..USUAL
    },
    Agent {
        name: "hermes",
        title: "Hermes",
        programs: &["hermes"],
        own_folder: OwnFolder {
            base: Base::HomeOrLocal,
            path: ".hermes",
            variable: Some(("HERMES_HOME", "")),
        },
        server: files(&["config.yaml"], &[]),
        servers: "mcp_servers",
        hooks: Some(Hooks {
            files: files(&["config.yaml"], &[]),
            style: HookStyle::Flat(r#"{"timeout": 10}"#),
            events: &[("pre_llm_call", "")],
        }),
        skills: files(&["skills"], &[]),
        instructions: files(
            &[],
            &[
                ".hermes.md",
                "HERMES.md",
                "AGENTS.md",
                "CLAUDE.md",
                ".cursorrules",
                "AGENTS.md",
            ],
        ),
        afterwards: Some("Hermes asks for your consent before it first runs the hook"),
        ..USUAL
    },
];
