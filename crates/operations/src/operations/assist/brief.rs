use callweave_ask::Strategy;
use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::assisted::{Plan, Written, inquire};
use crate::catalogue::Operation;
use crate::session::Session;
use crate::{Failure, Toolset};

const QUESTION: &str = "Brief a programmer who is new to this repository: what it does, its main parts, where it \
starts, how it is tested, and where to take care. Keep to 300 words.";

/// Write a briefing on the repository, with citations that are checked.
#[derive(Args, Deserialize, JsonSchema)]
pub(in crate::operations) struct Brief {}

impl Operation for Brief {
    const NAME: &str = "assist brief";
    const TOOLSET: Option<Toolset> = None;
    type Answer = Written;

    fn run(&self, session: &Session<'_>) -> Result<Written, Failure> {
        let plan = Plan {
            task: "brief",
            question: QUESTION,
            strategy: Strategy::Loop,
            tools: "show tour routes hotspots decisions",
            openings: vec![("show", json!({})), ("tour", json!({}))],
        };
        inquire(session, plan)
    }
}
