use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, Card, Dispatch, Outbound, Page};
use crate::catalogue::Operation;
use crate::session::Session;
use crate::targets::{Others, choose_symbol};
use crate::{Failure, Toolset};

/// What a function, method or class calls, and where each callee is defined.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Callees {
    /// A symbol: `save`, `Model.save`, `file.py:Model.save` or `file.py:120`
    target: String,
}

#[derive(Serialize)]
pub(super) struct Calling {
    target: Card,
    sites: Outbound,
    #[serde(skip_serializing_if = "Dispatch::is_empty")]
    dispatch: Dispatch,
    other_matches: Others,
}

impl Operation for Callees {
    const NAME: &str = "callees";
    const TOOLSET: Option<Toolset> = Some(Toolset::Graph);
    type Answer = Calling;

    fn run(&self, session: &Session<'_>) -> Result<Calling, Failure> {
        let (symbol, other_matches) = choose_symbol(session, &self.target, Self::NAME)?;
        Ok(Calling {
            target: Card::of(symbol),
            sites: Outbound::of(symbol),
            dispatch: Dispatch::out_of(symbol),
            other_matches,
        })
    }
}

impl Answer for Calling {
    fn write(&self, page: &mut Page) {
        page.line(self.target.heading());
        self.other_matches.write(page);
        page.gap();
        self.sites.write_in_full(page);
        self.dispatch.write_receivers(page, 2);
    }
}
