//! Each agent's events, and how it is told something at each without being blocked.
//!
//! No reply has a decision in it: `allow` would skip the user's permission prompt, and context at a stop
//! would start another turn.

use serde_json::json;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    Start,
    Prompt,
    BeforeTool,
    AfterTool,
    /// Just before the context is compacted.
    Compact,
    Stop,
    Status,
}

/// From the event's name and a note, what to print.
type Writer = fn(&str, &str) -> String;

pub(crate) struct Protocol {
    pub agent: &'static str,
    /// With no writer, a note waits for the next event that has one.
    pub events: &'static [(&'static str, Event, Option<Writer>)],
    /// What it wants printed when there is nothing to say.
    pub silence: &'static str,
}

const NESTED: Option<Writer> = Some(|event, note| {
    json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": note } })
        .to_string()
        + "\n"
});
const TO_USER: Option<Writer> = Some(|_, note| field("systemMessage", note));
const PLAIN: Option<Writer> = Some(|_, note| format!("{note}\n"));
const CURSOR: Option<Writer> = Some(|_, note| field("additional_context", note));
const COPILOT: Option<Writer> = Some(|_, note| field("additionalContext", note));
const CLINE: Option<Writer> =
    Some(|_, note| json!({ "cancel": false, "contextModification": note }).to_string() + "\n");

fn field(name: &str, note: &str) -> String {
    json!({ name: note }).to_string() + "\n"
}

const CLAUDE_EVENTS: &[(&str, Event, Option<Writer>)] = &[
    ("SessionStart", Event::Start, NESTED),
    ("UserPromptSubmit", Event::Prompt, NESTED),
    ("PreToolUse", Event::BeforeTool, NESTED),
    ("PostToolUse", Event::AfterTool, NESTED),
    ("PreCompact", Event::Compact, None),
    ("Stop", Event::Stop, TO_USER),
    ("StatusLine", Event::Status, PLAIN),
];

pub(crate) const PROTOCOLS: &[Protocol] = &[
    Protocol {
        agent: "claude",
        events: CLAUDE_EVENTS,
        silence: "",
    },
    Protocol {
        agent: "codex",
        events: CLAUDE_EVENTS,
        silence: "",
    },
    Protocol {
        agent: "copilot",
        events: CLAUDE_EVENTS,
        silence: "",
    },
    Protocol {
        agent: "copilot-cli",
        events: &[
            ("sessionStart", Event::Start, COPILOT),
            ("userPromptSubmitted", Event::Prompt, None),
            ("preToolUse", Event::BeforeTool, None),
            ("postToolUse", Event::AfterTool, COPILOT),
            ("preCompact", Event::Compact, None),
        ],
        silence: "",
    },
    Protocol {
        agent: "cursor",
        events: &[
            ("sessionStart", Event::Start, CURSOR),
            ("beforeSubmitPrompt", Event::Prompt, None),
            ("preToolUse", Event::BeforeTool, None),
            ("postToolUse", Event::AfterTool, CURSOR),
            ("preCompact", Event::Compact, None),
        ],
        silence: "{}\n",
    },
    Protocol {
        agent: "gemini",
        events: &[
            ("SessionStart", Event::Start, NESTED),
            ("BeforeAgent", Event::Prompt, NESTED),
            ("BeforeTool", Event::BeforeTool, None),
            ("AfterTool", Event::AfterTool, NESTED),
            ("PreCompress", Event::Compact, None),
            ("AfterAgent", Event::Stop, TO_USER),
        ],
        silence: "",
    },
    Protocol {
        agent: "qwen",
        events: &[
            ("SessionStart", Event::Start, NESTED),
            ("UserPromptSubmit", Event::Prompt, NESTED),
            ("PreToolUse", Event::BeforeTool, None),
            ("PostToolUse", Event::AfterTool, NESTED),
            ("PreCompact", Event::Compact, None),
            ("Stop", Event::Stop, TO_USER),
        ],
        silence: "",
    },
    // It shows what a hook prints to the user, and has no way to tell the model.
    Protocol {
        agent: "windsurf",
        events: &[
            ("pre_write_code", Event::BeforeTool, None),
            ("post_write_code", Event::AfterTool, PLAIN),
        ],
        silence: "",
    },
    Protocol {
        agent: "cline",
        events: &[
            ("PreToolUse", Event::BeforeTool, CLINE),
            ("PostToolUse", Event::AfterTool, CLINE),
            ("tool_call", Event::BeforeTool, CLINE),
            ("tool_result", Event::AfterTool, CLINE),
        ],
        silence: "{}\n",
    },
    Protocol {
        agent: "kiro",
        events: &[
            ("agentSpawn", Event::Start, PLAIN),
            ("SessionStart", Event::Start, PLAIN),
            ("userPromptSubmit", Event::Prompt, PLAIN),
        ],
        silence: "",
    },
    // It has plugins rather than hooks, and ours passes these on.
    Protocol {
        agent: "opencode",
        events: &[
            ("before", Event::BeforeTool, None),
            ("after", Event::AfterTool, PLAIN),
        ],
        silence: "",
    },
    Protocol {
        agent: "hermes",
        events: &[(
            "pre_llm_call",
            Event::Prompt,
            Some(|_, note| field("context", note)),
        )],
        silence: "",
    },
];

impl Protocol {
    pub fn named(agent: &str) -> &'static Self {
        PROTOCOLS
            .iter()
            .find(|it| it.agent == agent)
            .unwrap_or(&PROTOCOLS[0])
    }

    pub fn event(&self, name: &str) -> Option<Event> {
        self.events
            .iter()
            .find(|it| it.0.eq_ignore_ascii_case(name))
            .map(|it| it.1)
    }

    pub fn writer(&self, event: Event) -> Option<Writer> {
        self.events.iter().find(|it| it.1 == event)?.2
    }
}
