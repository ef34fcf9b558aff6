use callweave_facts::FileId;
use callweave_index::{Graph, on_workers};
use callweave_resolve::{EdgeKind, Evidence};
use clap::Args;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, Page};
use crate::catalogue::Operation;
use crate::session::Session;
use crate::{Failure, Toolset};

/// Print every call as JSON Lines: a line for each call site and candidate.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ExportCalls {}

/// Each file's lines.
#[derive(Serialize)]
pub(super) struct Exported(Vec<String>);

#[derive(Serialize)]
struct Line<'g> {
    file: &'g str,
    line: u32,
    name: &'g str,
    /// Null at the top of a file.
    caller_line: Option<u32>,
    evidence: Evidence,
    #[serde(flatten)]
    target: Option<Target<'g>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    package: Option<&'g str>,
}

#[derive(Serialize)]
struct Target<'g> {
    target_file: &'g str,
    target_line: u32,
    target_name: String,
}

impl Operation for ExportCalls {
    const NAME: &str = "export calls";
    const TOOLSET: Option<Toolset> = None;
    type Answer = Exported;

    fn run(&self, session: &Session<'_>) -> Result<Exported, Failure> {
        let graph = session.graph()?;
        let files = graph.files().ids().par_iter();
        Ok(Exported(on_workers(|| {
            files.map(|&file| lines(graph, file)).collect()
        })))
    }
}

fn lines(graph: &Graph, file: FileId) -> String {
    let mut lines = String::new();
    for link in graph
        .links(file)
        .filter(|it| it.edge.kind == EdgeKind::Call)
    {
        let line = Line {
            file: &link.facts.path,
            line: link.line(),
            name: link.name(),
            caller_line: link.within().map(|it| it.definition().line),
            evidence: link.edge.evidence,
            target: link.target().map(|it| Target {
                target_file: it.path(),
                target_line: it.definition().line,
                target_name: it.qualified_name(),
            }),
            package: link
                .outside()
                .map(|it| &*it.package)
                .filter(|it| !it.is_empty()),
        };
        lines += &serde_json::to_string(&line).expect("a line holds only plain data");
        lines.push('\n');
    }
    lines
}

impl Answer for Exported {
    const IS_DATA: bool = true;

    fn write(&self, page: &mut Page) {
        self.0.iter().for_each(|lines| page.data(lines));
    }
}
