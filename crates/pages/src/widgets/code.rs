//! Source, in colour and with links.

use std::ops::RangeInclusive;

use callweave_operations::views::{Ink, Line, Listing, Span};
use maud::{Markup, html};

use super::{Pager, query_of};
use crate::views::show;
use crate::visit::{Halt, Visit};

/// Longer than nearly every function, and a page that a browser lays out at once.
const LINES_TO_A_PAGE: usize = 400;

fn span(visit: &Visit<'_>, span: &Span) -> Markup {
    let class = match span.ink {
        Ink::Plain | Ink::Name => None,
        Ink::Keyword => Some("k"),
        Ink::Number => Some("n"),
        Ink::Text => Some("s"),
        Ink::Comment => Some("c"),
    };
    html! {
        @if let Some(target) = span.target.as_ref().filter(|_| !visit.is_report) {
            @let evidence = span.evidence.name();
            a class=[span.is_call.then_some(evidence)] href=(show::VIEW.at(&query_of(target))) title={ (target.name) " (" (evidence) ")" } { (span.text) }
        } @else if let Some(class) = class {
            span class=(class) { (span.text) }
        } @else {
            (span.text)
        }
    }
}

pub(crate) fn spans(visit: &Visit<'_>, line: &Line) -> Markup {
    html! { code { @for it in &line.spans { (span(visit, it)) } } }
}

/// Lines that stand among other things. Those that `is_marked` picks stand out.
pub(crate) fn excerpt(
    visit: &Visit<'_>,
    lines: &[Line],
    is_marked: impl Fn(&Line) -> bool,
) -> Markup {
    html! {
        div.source {
            @for line in lines { div.line.marked[is_marked(line)] { span.no { (line.number) } (spans(visit, line)) } }
        }
    }
}

pub(crate) fn listing(
    visit: &Visit<'_>,
    file: &str,
    lines: RangeInclusive<u32>,
) -> Result<Listing, Halt> {
    Ok(visit
        .views()
        .listings(&[(file, lines)])?
        .pop()
        .unwrap_or_default())
}

/// The source that a page is about, in pages. Each line has an address.
pub(crate) fn source(
    visit: &Visit<'_>,
    file: &str,
    lines: RangeInclusive<u32>,
) -> Result<Markup, Halt> {
    let first = *lines.start();
    let asked = visit
        .query
        .number::<u32>("line")
        .unwrap_or(0)
        .saturating_sub(first);
    let pager = Pager::new(visit, "page", lines.count(), LINES_TO_A_PAGE).showing(asked as usize);
    let shown =
        first + pager.range().start as u32..=(first + pager.range().end as u32).saturating_sub(1);
    let listing = listing(visit, file, shown)?;
    Ok(html! {
        div.source {
            @for line in &listing.lines {
                div.line id={ "L" (line.number) } { a.no href={ "#L" (line.number) } tabindex="-1" { (line.number) } (spans(visit, line)) }
            }
        }
        (pager)
    })
}

pub(crate) fn legend_of_calls() -> Markup {
    html! {
        p.legend { "Calls are links: " span.exact { "exact" } span.inferred { "inferred" } span.ambiguous { "ambiguous" } }
    }
}
