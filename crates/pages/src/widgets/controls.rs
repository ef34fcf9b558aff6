//! Sections, tables, pages of a list, tabs and filters.

use std::ops::Range;

use maud::{Markup, Render, html};

use super::number;
use crate::Query;
use crate::visit::Visit;

/// A screen or two.
pub(crate) const ROWS: usize = 50;
/// A report has one page of each list, of so many times the size.
const PAGES_IN_A_REPORT: usize = 4;

pub(crate) fn section(title: &str, total: Option<usize>, content: Markup) -> Markup {
    html! {
        section {
            h2 { (title) @if let Some(total) = total { " " span.total { (number(total)) } } }
            (content)
        }
    }
}

/// A heading that ends in `#` is over numbers. On a narrow screen it scrolls, by keyboard too.
pub(crate) fn table(headings: &[&str], rows: Markup) -> Markup {
    html! {
        div.table tabindex="0" {
            table {
                thead { tr { @for heading in headings { th.number[heading.ends_with('#')] scope="col" { (heading.trim_end_matches('#')) } } } }
                tbody { (rows) }
            }
        }
    }
}

/// One page of a list.
pub(crate) struct Pager<'p> {
    query: &'p Query,
    /// The part of the address that holds the page's number.
    name: &'p str,
    is_report: bool,
    total: usize,
    /// Whether there are more than the total.
    is_open_ended: bool,
    size: usize,
    /// From 1.
    page: usize,
}

impl<'p> Pager<'p> {
    pub fn new(visit: &'p Visit<'_>, name: &'p str, total: usize, size: usize) -> Self {
        let size = if visit.is_report {
            size * PAGES_IN_A_REPORT
        } else {
            size
        };
        Self {
            is_report: visit.is_report,
            ..Self::of(&visit.query, name, total, size)
        }
    }

    pub fn of(query: &'p Query, name: &'p str, total: usize, size: usize) -> Self {
        let page = query
            .number(name)
            .unwrap_or(1_usize)
            .clamp(1, total.div_ceil(size).max(1));
        Self {
            query,
            name,
            is_report: false,
            is_open_ended: false,
            total,
            size,
            page,
        }
    }

    /// Unless the address names a page, the one that has this place.
    pub fn showing(self, place: usize) -> Self {
        match self.query.get(self.name) {
            None if place < self.total => Self {
                page: place / self.size + 1,
                ..self
            },
            _ => self,
        }
    }

    pub fn open_ended(self, is_open_ended: bool) -> Self {
        Self {
            is_open_ended,
            ..self
        }
    }

    pub fn range(&self) -> Range<usize> {
        (self.page - 1) * self.size..self.total.min(self.page * self.size)
    }
}

impl Render for Pager<'_> {
    fn render(&self) -> Markup {
        let Range { start, end } = self.range();
        let to = |page: usize| format!("{}#{}", self.query.with(self.name, page), self.name);
        html! {
            @if self.total > self.size {
                p.pager {
                    span { (number(start + 1)) "–" (number(end)) @if !self.is_open_ended { " of " (number(self.total)) } }
                    @if self.is_report {
                        span { "The dashboard and the commands have the rest." }
                    } @else {
                        @if start > 0 { a.button rel="prev" href=(to(self.page - 1)) { "← Previous" } }
                        @if end < self.total { a.button rel="next" href=(to(self.page + 1)) { "Next →" } }
                    }
                }
            }
        }
    }
}

/// One page of `items`, as `draw` lays them out, with the way to the others.
pub(crate) fn paged<T>(
    visit: &Visit<'_>,
    name: &str,
    size: usize,
    items: &[T],
    draw: impl FnOnce(&[T]) -> Markup,
) -> Markup {
    let pager = Pager::new(visit, name, items.len(), size);
    // The first page of the main list starts at the top, with its heading.
    let id = Some(name).filter(|&it| it != "page" && !visit.is_report);
    html! { div id=[id] { (draw(&items[pager.range()])) (pager) } }
}

pub(crate) fn paged_table<T>(
    visit: &Visit<'_>,
    name: &str,
    headings: &[&str],
    items: &[T],
    cells: impl Fn(&T) -> Markup,
) -> Markup {
    paged(visit, name, ROWS, items, |items| {
        table(
            headings,
            html! { @for item in items { tr { (cells(item)) } } },
        )
    })
}

/// A section with a short list, or nothing if there are no items.
pub(crate) fn listed<T>(
    visit: &Visit<'_>,
    title: &str,
    items: &[T],
    draw: impl Fn(&T) -> Markup,
) -> Markup {
    const SHORT: usize = 12;
    let name = title.to_lowercase().replace(' ', "-");
    let list = |items: &[T]| html! { ul.list { @for item in items { li { (draw(item)) } } } };
    html! { @if !items.is_empty() { (section(title, Some(items.len()), paged(visit, &name, SHORT, items, list))) } }
}

/// Choices of one part of the address, each a value and its label. The empty value leaves that part out.
pub(crate) fn tabs<L: AsRef<str>>(visit: &Visit<'_>, name: &str, choices: &[(&str, L)]) -> Markup {
    let (others, chosen) = (
        visit.query.without("page").without(name),
        visit.query.get(name).unwrap_or_default(),
    );
    html! {
        @if !visit.is_report {
            div.tabs {
                @for (value, label) in choices {
                    @let query = if value.is_empty() { others.clone() } else { others.with(name, value) };
                    a href=(visit.here(&query)) aria-current=[(*value == chosen).then_some("true")] { (label.as_ref()) }
                }
            }
        }
    }
}

/// Fields that narrow the page, each a name and its label.
pub(crate) fn filter(visit: &Visit<'_>, button: &str, fields: &[(&str, &str)]) -> Markup {
    let kept = visit
        .query
        .keeping(|name, _| name != "page" && fields.iter().all(|it| it.0 != name));
    html! {
        @if !visit.is_report {
            form.filter action=(visit.view.slug) {
                @for (name, value) in kept.pairs() { input type="hidden" name=(name) value=(value); }
                @for (name, label) in fields {
                    input name=(name) aria-label=(label) placeholder=(label) value=[visit.query.get(name)] spellcheck="false";
                }
                button { (button) }
            }
        }
    }
}

pub(crate) fn path_filter(visit: &Visit<'_>) -> Markup {
    filter(visit, "Filter", &[("path", "File, folder or glob")])
}

/// Whether a text has what the address gives under `name`, in any case.
pub(crate) fn is_admitted(visit: &Visit<'_>, name: &str, text: &str) -> bool {
    visit
        .query
        .get(name)
        .is_none_or(|it| text.to_lowercase().contains(&it.trim().to_lowercase()))
}
