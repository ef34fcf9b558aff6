//! The tools of MCP servers, in the SDKs for Python, TypeScript and Go.

use callweave_facts::Family;

use super::{Framework, Made};
use crate::TOOL;
use crate::machine::{Call, Machine, Value};
use crate::paths::Joining;
use crate::routers::EntryId;

pub(super) static MCP_PYTHON: Framework = Framework {
    name: "mcp",
    signs: "FastMCP MCPServer",
    packages: &["mcp", "fastmcp"],
    triggers: "tool add_tool",
    joining: Joining::Words,
    call: |m, call| {
        let entry = crate::survey::has(MCP_PYTHON.triggers, &call.name)
            .then(|| tool(m, &MCP_PYTHON, call, call.get(0, "name")))?;
        let is_applied = !call.arguments.is_empty() && m.text(call.at(0)).is_none();
        Some(if is_applied {
            apply(m, entry, call)
        } else {
            Value::Entry(entry)
        })
    },
    apply,
    ..Framework::PLAIN
};

pub(super) static MCP_JAVASCRIPT: Framework = Framework {
    name: "mcp",
    family: Family::JavaScript,
    signs: "modelcontextprotocol",
    packages: &["@modelcontextprotocol"],
    triggers: "tool registerTool",
    joining: Joining::Words,
    call: |m, call| {
        let handler = call
            .from(1)
            .last()
            .filter(|_| crate::survey::has(MCP_JAVASCRIPT.triggers, &call.name))?;
        served(m, &MCP_JAVASCRIPT, call, call.at(0), *handler)
    },
    ..Framework::PLAIN
};

pub(super) static MCP_GO: Framework = Framework {
    name: "mcp",
    family: Family::Go,
    signs: "AddTool",
    packages: &[
        "github.com/modelcontextprotocol/go-sdk",
        "github.com/mark3labs/mcp-go",
    ],
    triggers: "AddTool",
    joining: Joining::Words,
    call: |m, call| {
        let [.., described, handler] = call.arguments[..] else {
            return None;
        };
        let described = (call.name == "AddTool").then(|| m.force(described))?;
        let made = m.call_behind(described)?;
        let name = if made.name == "NewTool" {
            made.at(0)
        } else {
            m.option(&made, "Name")
        };
        served(m, &MCP_GO, call, name, handler)
    },
    ..Framework::PLAIN
};

fn tool<'w>(
    m: &mut Machine<'w>,
    sdk: &'static Framework,
    call: &Call<'w>,
    name: Value<'w>,
) -> EntryId {
    let (server, name) = (m.app(sdk, call.file), m.text(name).unwrap_or_default());
    m.route(server, call, &[TOOL.to_owned()], &name)
}

fn served<'w>(
    m: &mut Machine<'w>,
    sdk: &'static Framework,
    call: &Call<'w>,
    name: Value<'w>,
    handler: Value<'w>,
) -> Made<'w> {
    let entry = tool(m, sdk, call, name);
    m.routers[entry].path = m.path_text(name);
    m.handle(entry, handler);
    Some(Value::Unknown)
}

fn apply<'w>(m: &mut Machine<'w>, entry: EntryId, call: &Call<'w>) -> Value<'w> {
    let function = m.handle(entry, call.at(0)).inner;
    if m.routers[entry].path.is_empty() {
        m.routers[entry].path = m.written(function);
    }
    call.at(0)
}
