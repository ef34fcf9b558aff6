use callweave_resolve::EdgeKind;
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, Card, Inbound, Mention, Page, count};
use crate::catalogue::Operation;
use crate::hosted::Elsewhere;
use crate::session::Session;
use crate::targets::{Others, choose_symbol};
use crate::{Failure, Toolset};

/// Overrides are a pointer to other questions.
const OVERRIDES_DIVISOR: usize = 12;

/// The calls of a function, method or class, each with its line.
///
/// Includes calls through a base or an interface, marked, and counts the doubtful ones apart.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Callers {
    /// A symbol: `save`, `Model.save`, `file.py:Model.save` or `file.py:120`
    target: String,
}

#[derive(Serialize)]
pub(super) struct Called {
    target: Card,
    #[serde(flatten)]
    inbound: Inbound,
    /// Places that pass or store it, from where it may be called.
    uses_as_value: usize,
    overrides: Vec<Mention>,
    other_matches: Others,
    #[serde(flatten)]
    elsewhere: Elsewhere,
}

impl Operation for Callers {
    const NAME: &str = "callers";
    const TOOLSET: Option<Toolset> = Some(Toolset::Graph);
    type Answer = Called;

    fn run(&self, session: &Session<'_>) -> Result<Called, Failure> {
        let (symbol, other_matches) = choose_symbol(session, &self.target, Self::NAME)?;
        let links = symbol.incoming();
        Ok(Called {
            target: Card::of(symbol),
            inbound: Inbound::of(symbol),
            uses_as_value: links
                .iter()
                .filter(|it| it.edge.kind == EdgeKind::Value)
                .count(),
            overrides: Mention::all(symbol.overrides()),
            other_matches,
            elsewhere: Elsewhere::of(session.project, [symbol]),
        })
    }
}

impl Answer for Called {
    fn write(&self, page: &mut Page) {
        page.line(self.target.heading());
        self.other_matches.write(page);
        page.gap();
        self.inbound.write(page, 1);
        self.elsewhere.write(page, 1);
        if self.uses_as_value > 0 {
            let (places, more) = (
                count(self.uses_as_value, "place"),
                page.command("refs", &self.target.as_target()),
            );
            page.line(format_args!("used as a value in {places}: {more}"));
        }
        page.row("overridden by", &self.overrides, OVERRIDES_DIVISOR);
    }
}
