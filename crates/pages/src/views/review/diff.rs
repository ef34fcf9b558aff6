//! One changed file, with what is said of each line beneath it.

use std::collections::BTreeMap;

use callweave_operations::views::{ChangedFile, Line, Row};
use maud::{Markup, html};

use super::Report;
use super::comments::{self, Comment};
use crate::views::security;
use crate::visit::Visit;
use crate::widgets::{self as w, Tone};

/// Unchanged lines on each side of one that matters.
const CONTEXT: usize = 3;
/// No one reviews more of one file, and it is probably generated.
const MOST_ROWS: usize = 500;

fn present(row: &Row) -> Option<&Line> {
    match row {
        Row::Kept(_, line) | Row::Added(line) => Some(line),
        Row::Removed(_) => None,
    }
}

pub(super) fn draw(
    visit: &Visit<'_>,
    place: usize,
    file: &ChangedFile,
    report: &Report,
    comments: &[&Comment],
) -> Markup {
    let path = &file.path;
    let mut remarks = BTreeMap::<u32, Vec<Markup>>::new();
    let mut remark = |line, markup| remarks.entry(line).or_default().push(markup);
    for fault in report.broken.iter().filter(|it| it.file == *path) {
        remark(
            fault.line,
            html! { div.remark { (w::badge(Tone::Bad, "broken")) " " (w::prose(&fault.reason)) } },
        );
    }
    for finding in report.security.added.iter().filter(|it| it.file == *path) {
        remark(
            finding.line,
            html! { div.remark { (security::brief(visit, finding)) } },
        );
    }
    for comment in comments.iter().filter(|it| it.file == *path) {
        remark(comment.last_line, comments::draw(visit, comment));
    }
    let has_remark = |row: &Row| present(row).is_some_and(|it| remarks.contains_key(&it.number));
    let near =
        |at: usize| &file.rows[at.saturating_sub(CONTEXT)..file.rows.len().min(at + CONTEXT + 1)];
    let wanted = (0..file.rows.len()).filter(|&at| {
        near(at)
            .iter()
            .any(|it| !matches!(it, Row::Kept(..)) || has_remark(it))
    });
    let wanted = Vec::from_iter(wanted);
    let shown = wanted
        .iter()
        .enumerate()
        .filter(|&(rank, &at)| rank < MOST_ROWS || near(at).iter().any(has_remark));
    let shown = Vec::from_iter(shown.map(|it| *it.1));
    let added = file
        .rows
        .iter()
        .filter(|it| matches!(it, Row::Added(_)))
        .count();
    let removed = file
        .rows
        .iter()
        .filter(|it| matches!(it, Row::Removed(_)))
        .count();
    let status = report
        .files
        .iter()
        .find(|it| it.file == *path)
        .map_or("", |it| &it.status);
    let may_comment = !visit.is_report && visit.query.get("staged").is_none();
    html! {
        div.file {
            h3.split {
                span { @if file.rows.iter().any(|it| present(it).is_some()) { (w::file(visit, path)) } @else { (w::path(path)) } " "
                    @match &file.counterpart {
                        Some(other) => span.where { @if status == "added" { "moved from " } @else { "moved to " } (w::path(other)) },
                        None => (w::tag(status)),
                    }
                }
                span.quiet { "+" (added) " −" (removed) }
            }
            @if shown.is_empty() && file.counterpart.is_none() { p.quiet { "No line of text differs, but for its ending or the spaces before that." } }
            div.source.diff {
                @for (rank, &at) in shown.iter().enumerate() {
                    @if rank > 0 && shown[rank - 1] + 1 < at { div.gap aria-hidden="true" { "⋯" } }
                    @match &file.rows[at] {
                        Row::Removed(line) => div.line.removed { span.no { (line.number) } span.no {} span.sign { "−" } (w::spans(visit, line)) },
                        row @ (Row::Kept(_, line) | Row::Added(line)) => {
                            @let (anchor, this) = (format!("f{place}-{}", line.number), format!("{path}:{}", line.number));
                            @let earlier = if let Row::Kept(earlier, _) = row { Some(earlier) } else { None };
                            div.line.added[earlier.is_none()] id=(anchor) {
                                span.no { @if let Some(earlier) = earlier { (earlier) } }
                                @if may_comment {
                                    a.no href={ (visit.here(&visit.query.with("comment", &this))) "#" (anchor) } title="Comment on this line" { (line.number) }
                                } @else {
                                    span.no { (line.number) }
                                }
                                span.sign { @if earlier.is_none() { "+" } }
                                (w::spans(visit, line))
                            }
                            @for remark in remarks.get(&line.number).into_iter().flatten() { (remark) }
                            @if may_comment && visit.query.get("comment") == Some(&this) { (comments::new(visit, path, line, &anchor)) }
                        }
                    }
                }
            }
            @if shown.len() < wanted.len() { p.quiet { (w::count(wanted.len() - shown.len(), "more line")) " of this change are not shown." } }
        }
    }
}
