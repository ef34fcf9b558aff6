//! Answers as text or JSON, and the parts that many answers share.

mod binding;
mod blind_spots;
mod card;
mod constants;
mod excerpt;
mod faults;
mod habits;
mod inbound;
mod json;
pub(crate) mod markdown;
mod outbound;
mod page;
mod reliance;
mod routes;
mod sites;
mod step;
mod test_plan;
mod wires;

use std::borrow::Cow;

use callweave_secrets::{Origin, masked};
use serde::Serialize;

pub(crate) use binding::{Binding, is_committed};
pub(crate) use blind_spots::BlindSpots;
pub(crate) use card::{Card, Entrance, Mention};
pub(crate) use constants::Constants;
pub(crate) use excerpt::Excerpt;
pub(crate) use faults::{Fault, by_reason, write_faults};
pub(crate) use habits::{main_languages, write_conventions};
pub(crate) use inbound::Inbound;
pub(crate) use outbound::Outbound;
pub(crate) use page::{Page, clipped, count, shell_word, unwrapped};
pub(crate) use reliance::{Breach, Reliance};
pub(crate) use routes::RouteCard;
pub(crate) use sites::{Site, SiteKind, sites_of, write_sites};
pub(crate) use step::Step;
pub(crate) use test_plan::TestPlan;
pub(crate) use wires::Dispatch;

pub(crate) const BYTES_TO_A_TOKEN: usize = 4;

/// An answer holds all that was found. Its JSON form is its fields.
pub(crate) trait Answer: Serialize {
    /// Whether its text is data for programs, which no budget cuts.
    const IS_DATA: bool = false;

    /// The same, where a flag decides it.
    fn is_data(&self) -> bool {
        Self::IS_DATA
    }

    /// Writes as much as the page has room for. It is called several times, to find what fits.
    fn write(&self, page: &mut Page);

    fn is_success(&self) -> bool {
        true
    }
}

/// Who reads an answer, and so how it must tell them to ask for more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    Shell,
    Tool,
    /// An agent that did not ask, and so has no limit to raise.
    Bystander,
}

#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub json: bool,
    /// 0 lifts the limit. Without one, text takes the limit of the settings and JSON has none.
    pub max_tokens: Option<usize>,
    pub audience: Audience,
}

pub(crate) fn render<A: Answer>(answer: &A, format: Format, usual_tokens: usize) -> String {
    let usual_tokens = if format.json { 0 } else { usual_tokens };
    let tokens = format.max_tokens.unwrap_or(usual_tokens);
    let bytes = (tokens > 0 && !answer.is_data()).then(|| tokens.saturating_mul(BYTES_TO_A_TOKEN));
    let text = if format.json && !answer.is_data() {
        json::fit(answer, bytes)
    } else {
        page::fit(answer, bytes, format.audience)
    };
    // Source was masked as it was read. This is for what comes another way: an imported report, or the question.
    match masked(&text, Origin::Answer) {
        Cow::Owned(shown) => shown,
        Cow::Borrowed(_) => text,
    }
}

pub(crate) fn risk_line(risk: &callweave_impact::Risk) -> String {
    let reasons: Vec<String> = risk
        .reasons
        .iter()
        .map(|it| format!("{} ({})", it.reason, it.points))
        .collect();
    let colon = if reasons.is_empty() { "" } else { ": " };
    format!(
        "risk {} {}{colon}{}",
        risk.score,
        risk.level.name(),
        reasons.join(", ")
    )
}

/// The text that `write` gives with the most room at which it fits, or else with none. Each item takes
/// a byte or more, so no more room than `bytes` can be needed.
fn most_that_fits(bytes: usize, write: impl Fn(usize) -> String) -> String {
    let (mut fits, mut too_much) = (0, bytes.saturating_add(1));
    let mut best = write(0);
    while too_much - fits > 1 {
        let room = fits + (too_much - fits) / 2;
        let text = write(room);
        if text.len() <= bytes {
            (fits, best) = (room, text);
        } else {
            too_much = room;
        }
    }
    best
}
