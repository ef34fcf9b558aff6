//! All repositories, the worst first.

use maud::html;

use super::Page;
use super::overview;
use crate::site::begin;
use crate::verdicts::{self, TOPICS};
use crate::visit::Halt;
use crate::widgets::{self as w, Pager, Tone};
use crate::{Query, Site};

/// With whether some are still being worked out.
pub(crate) fn draw(site: &Site, query: &Query, deadline: std::time::Instant) -> (Page, bool) {
    let mut is_pending = false;
    let rows = site.repositories.iter().map(|repository| {
        let judged = begin(repository, &overview::VIEW, Query::default(), deadline).map(|visit| {
            let verdicts = verdicts::of(&visit);
            is_pending |= visit.is_pending();
            verdicts
        });
        is_pending |= matches!(judged, Err(Halt::Pending));
        (repository, judged)
    });
    let mut rows = Vec::from_iter(rows);
    rows.sort_by_cached_key(|(repository, judged)| {
        let verdicts = judged.as_ref().map_or(&[][..], |it| it);
        let with = |tone| verdicts.iter().filter(move |it| it.tone == tone);
        let grave = |tone| with(tone).map(|it| it.grave).sum::<usize>();
        let has_failed = matches!(judged, Err(Halt::Failed(_)));
        (
            std::cmp::Reverse((
                has_failed,
                grave(Tone::Bad),
                with(Tone::Warn).count(),
                grave(Tone::Warn),
            )),
            &repository.name,
        )
    });
    let pager = Pager::of(query, "page", rows.len(), w::ROWS);
    let headings = Vec::from_iter(["Repository"].into_iter().chain(TOPICS.map(|it| it.title)));
    let body = html! {
        (w::table(&headings, html! {
            @for (repository, judged) in &rows[pager.range()] {
                @let base = format!("/r/{}/", repository.name);
                tr {
                    th scope="row" { a href={ (base) "overview" } { (repository.name) } }
                    @match judged {
                        Ok(verdicts) => @for (topic, verdict) in TOPICS.iter().zip(verdicts) {
                            td { (verdict.badge()) br; a.plain href={ (base) (topic.view.slug) } { (verdict.headline) } p.quiet { (verdict.detail) } }
                        },
                        Err(Halt::Pending) => td.quiet colspan=(TOPICS.len()) { "Indexing… " (repository.tracker.describe().unwrap_or_default()) },
                        Err(Halt::Failed(failure)) => td colspan=(TOPICS.len()) { (w::failed(failure)) },
                    }
                }
            }
        }))
        (pager)
    };
    let lead = "The worst first: by grave findings in security, dependencies and boundaries, then by the topics that need a look.";
    (Page::new("Repositories", body).led(lead), is_pending)
}
