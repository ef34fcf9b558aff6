//! DOT and Mermaid. An arrow is dashed if it is only inferred.

use callweave_resolve::Evidence;
use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Printed;
use super::network::{Edge, Network, Node};
use super::selection::{Purpose, Selection};
use crate::answer::clipped;
use crate::catalogue::Operation;
use crate::session::Session;
use crate::{Failure, Toolset};

/// Mermaid draws no more unless its `maxEdges` is raised.
const MOST_MERMAID_EDGES: usize = 500;
/// Graphviz refuses a very long string, and a test's title can be of any length.
const MOST_LABEL_CHARACTERS: usize = 200;

/// Print a diagram in Graphviz's language.
#[derive(Args, Deserialize, JsonSchema)]
pub(in crate::operations) struct ExportDot {
    #[command(flatten)]
    #[serde(flatten)]
    selection: Selection,
}

/// Print a Mermaid flowchart.
#[derive(Args, Deserialize, JsonSchema)]
pub(in crate::operations) struct ExportMermaid {
    #[command(flatten)]
    #[serde(flatten)]
    selection: Selection,
}

impl Operation for ExportDot {
    const NAME: &str = "export dot";
    const TOOLSET: Option<Toolset> = None;
    type Answer = Printed;

    fn run(&self, session: &Session<'_>) -> Result<Printed, Failure> {
        Ok(Printed(dot(&self
            .selection
            .network(session, Purpose::Diagram)?)))
    }
}

impl Operation for ExportMermaid {
    const NAME: &str = "export mermaid";
    const TOOLSET: Option<Toolset> = None;
    type Answer = Printed;

    fn run(&self, session: &Session<'_>) -> Result<Printed, Failure> {
        Ok(Printed(mermaid(
            &self.selection.network(session, Purpose::Diagram)?,
        )))
    }
}

/// A name, and for a symbol its place, as many share a name.
fn node_label(node: &Node, escape: fn(&str) -> String, line_break: &str) -> String {
    let name = escape(&clipped(&node.name, MOST_LABEL_CHARACTERS));
    match node.line {
        Some(line) => format!("{name}{line_break}{}:{line}", escape(&node.path)),
        None => name,
    }
}

fn edge_label(edge: &Edge) -> Option<String> {
    match edge.kind {
        "call" => None,
        "use" => Some(edge.count.to_string()),
        kind => Some(kind.to_owned()),
    }
}

fn dot(network: &Network) -> String {
    // Graphviz reads entities in any label.
    let escape = |text: &str| {
        text.replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;")
    };
    let mut text = "digraph callweave {\n  rankdir=LR;\n  node [shape=box];\n".to_owned();
    for (place, node) in network.nodes.iter().enumerate() {
        text += &format!(
            "  n{place} [label=\"{}\"];\n",
            node_label(node, escape, "\\n")
        );
    }
    for edge in &network.edges {
        let label = edge_label(edge)
            .map(|it| format!(" [label=\"{it}\"]"))
            .unwrap_or_default();
        let style = if edge.evidence == Evidence::Exact {
            ""
        } else {
            " [style=dashed]"
        };
        text += &format!("  n{} -> n{}{label}{style};\n", edge.from, edge.to);
    }
    text + "}\n"
}

/// A label is read as Markdown and as HTML, and searched for directives, icons and formulas. So all but what is
/// known to mean nothing is written by its number.
fn mermaid_text(text: &str) -> String {
    let entity = |it: char| format!("#{};", u32::from(it));
    let mut escaped = String::new();
    for (at, character) in text.char_indices() {
        let is_within_word = || {
            text[..at].ends_with(char::is_alphanumeric)
                && text[at + 1..].starts_with(char::is_alphanumeric)
        };
        match character {
            // The one starts a statement even within quotes, and the other a link.
            ' ' | '.' if text[..at].ends_with("direction") || text[..at].ends_with("www") => {
                escaped += &entity(character);
            }
            // A formula is looked for after numbers are read, so a word joiner parts its two signs.
            '$' if text[..at].ends_with('$') => {
                escaped += &(entity('\u{2060}') + &entity(character))
            }
            '/' | ' ' if at > 0 => escaped.push(character),
            '_' | '.' | '-' if is_within_word() => escaped.push(character),
            _ if character.is_alphanumeric() => escaped.push(character),
            _ => escaped += &entity(character),
        }
    }
    escaped
}

fn mermaid(network: &Network) -> String {
    let mut text = "flowchart LR\n".to_owned();
    if network.edges.len() > MOST_MERMAID_EDGES {
        text += &format!(
            "  %% {} edges, and Mermaid draws {MOST_MERMAID_EDGES} unless maxEdges is raised: name a target, or use --nodes folder\n",
            network.edges.len()
        );
    }
    for (place, node) in network.nodes.iter().enumerate() {
        text += &format!(
            "  n{place}[\"{}\"]\n",
            node_label(node, mermaid_text, "<br>")
        );
    }
    for edge in &network.edges {
        let arrow = if edge.evidence == Evidence::Exact {
            "-->"
        } else {
            "-.->"
        };
        let label = edge_label(edge)
            .map(|it| format!("|{it}|"))
            .unwrap_or_default();
        text += &format!("  n{} {arrow}{label} n{}\n", edge.from, edge.to);
    }
    text
}
