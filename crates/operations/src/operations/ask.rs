use clap::{Args, ValueEnum};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::check_query;
use crate::assisted::{Plan, Written, inquire};
use crate::catalogue::Operation;
use crate::noted::text::cleaned;
use crate::session::Session;
use crate::{Failure, Toolset};

/// Have the user's language model answer a question about the project, with citations that are checked.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Ask {
    /// In words
    question: String,
    /// Which tools the model gets [default: context]
    #[arg(long)]
    focus: Option<Focus>,
    /// One tool loop (the default); retry with reflection if citations fail; or a tree search over next steps
    #[arg(long)]
    strategy: Option<Strategy>,
}

#[derive(Clone, Copy, ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Focus {
    Context,
    Impact,
    Architecture,
    Quality,
}

#[derive(Clone, Copy, ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Strategy {
    Loop,
    Reflect,
    Tree,
}

impl Operation for Ask {
    const NAME: &str = "ask";
    const TOOLSET: Option<Toolset> = Some(Toolset::Ask);
    type Answer = Written;

    fn run(&self, session: &Session<'_>) -> Result<Written, Failure> {
        check_query("question", self.question.trim())?;
        let question = &cleaned(&self.question);
        let (tools, overview) = match self.focus.unwrap_or(Focus::Context) {
            Focus::Context => ("context show search callers trace recall", None),
            Focus::Impact => ("context show impact callers refs review", None),
            Focus::Architecture => (
                "context show coupling cycles boundaries decisions routes",
                Some("show"),
            ),
            Focus::Quality => (
                "context show cleanup dead-code duplicates hotspots audit",
                Some("cleanup"),
            ),
        };
        let openings = overview
            .map(|it| (it, json!({})))
            .into_iter()
            .chain([("context", json!({ "task": question }))]);
        let strategy = match self.strategy.unwrap_or(Strategy::Loop) {
            Strategy::Loop => callweave_ask::Strategy::Loop,
            Strategy::Reflect => callweave_ask::Strategy::Reflect,
            Strategy::Tree => callweave_ask::Strategy::Tree,
        };
        inquire(
            session,
            Plan {
                task: "ask",
                question,
                strategy,
                tools,
                openings: openings.collect(),
            },
        )
    }
}
