//! All repositories, the worst first.

use std::cmp::Reverse;
use std::time::Instant;

use callweave_operations::Role;
use maud::html;

use super::{Page, overview};
use crate::site::begin;
use crate::verdicts::{self, TOPICS, Verdict};
use crate::visit::Halt;
use crate::widgets::{self as w, Pager, Tone};
use crate::{Listed, Query, Site};

/// Its verdicts, or why there are none; and whether that may change in a moment.
fn judged(site: &Site, listed: &Listed, deadline: Instant) -> (Result<Vec<Verdict>, String>, bool) {
    if let Some(standing) = &listed.standing {
        let state = listed
            .details
            .get("state")
            .and_then(|it| it.as_str())
            .unwrap_or_default();
        return (
            serde_json::from_value(standing.clone()).map_err(|_| w::capitalised(state)),
            false,
        );
    }
    let repository = match site.host.open(&listed.name, Role::Viewer) {
        Ok(repository) => repository,
        Err(failure) => return (Err(failure.message()), false),
    };
    match begin(&repository, &overview::VIEW, Query::default(), deadline) {
        Ok(visit) => (Ok(verdicts::of(&visit).into()), visit.is_pending()),
        Err(Halt::Pending) => (
            Err(format!(
                "Indexing… {}",
                repository.tracker.describe().unwrap_or_default()
            )),
            true,
        ),
        Err(Halt::Failed(failure)) => (Err(failure.message()), false),
    }
}

/// With whether some are still being worked out.
pub(crate) fn draw(
    site: &Site,
    listed: Vec<Listed>,
    query: &Query,
    deadline: Instant,
) -> (Page, bool) {
    let mut rows = Vec::from_iter(
        listed
            .iter()
            .map(|it| (&it.name, judged(site, it, deadline))),
    );
    rows.sort_by_cached_key(|(name, (judged, _))| {
        let verdicts = judged.as_ref().map_or(&[][..], |it| it);
        let with = |tone| verdicts.iter().filter(move |it| it.tone == tone);
        let grave = |tone| with(tone).map(|it| it.grave).sum::<usize>();
        (
            Reverse((
                grave(Tone::Bad),
                with(Tone::Warn).count(),
                grave(Tone::Warn),
            )),
            *name,
        )
    });
    let pager = Pager::of(query, "page", rows.len(), w::ROWS);
    let headings = Vec::from_iter(["Repository"].into_iter().chain(TOPICS.map(|it| it.title)));
    let table = w::table(
        &headings,
        html! {
            @for (name, (judged, _)) in &rows[pager.range()] {
                @let base = format!("/r/{name}/");
                tr {
                    th scope="row" { a href={ (base) "overview" } { (name) } }
                    @match judged {
                        Ok(verdicts) => @for (topic, verdict) in TOPICS.iter().zip(verdicts) {
                            td { (verdict.badge()) br; a.plain href={ (base) (topic.view.slug) } { (verdict.headline) } p.quiet { (verdict.detail) } }
                        },
                        Err(why) => td.quiet colspan=(TOPICS.len()) { (w::prose(why)) },
                    }
                }
            }
        },
    );
    let body = match rows.is_empty() {
        true => w::empty(
            "There is no repository that you may see",
            "An admin adds them under Manage, and gives roles on them under People.",
        ),
        false => html! { (table) (pager) },
    };
    let lead = "The worst first: by grave findings in security, dependencies and boundaries, then by the topics that need a look.";
    (
        Page::new("Repositories", body).led(lead),
        rows.iter().any(|it| it.1.1),
    )
}
