use std::ops::RangeInclusive;

use callweave_facts::FileRole;
use callweave_impact::review::{ChangedFile, Comparison};
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Shortfall;
use crate::answer::{Answer, Fault, Page, clipped};
use crate::assisted::{CAUTION, MOST_LINE_CHARACTERS, client};
use crate::catalogue::{Access, Operation};
use crate::noted::comments::{Cover, Draft, MOST_COMMENTS, ReviewView, Severity, submit};
use crate::noted::text::{MOST_NAME_BYTES, author, shortened};
use crate::operations::notes::Listing;
use crate::session::Session;
use crate::sides::Sides;
use crate::{Failure, Toolset};

const INSTRUCTIONS: &str = r#"Review this change to one file. Lines marked + are new, and lines marked - were removed. Comment only on real faults that the change brings. Reply with a JSON object: {"comments": [{"line": number, "text": what is wrong, "severity": "low", "medium" or "high", "category": one word, "suggestion": code for that line, or null}]}. The list may be empty."#;
/// Unchanged lines on each side of a change.
const CONTEXT: u32 = 8;

/// Review a change into `comments`. By default, the uncommitted one.
#[derive(Args, Deserialize, JsonSchema)]
pub(in crate::operations) struct Review {
    /// Review all since the merge base with this branch or commit
    #[arg(long, value_name = "REF")]
    base: Option<String>,
}

#[derive(Deserialize)]
struct Reply {
    comments: Vec<Value>,
}

#[derive(Serialize)]
pub(in crate::operations) struct Reviewed {
    #[serde(flatten)]
    listing: Listing,
    /// Files that were removed or emptied, or are generated or vendored.
    not_reviewed: Vec<String>,
    #[serde(flatten)]
    shortfall: Shortfall,
}

/// Models write numbers as text, and add fields and severities of their own.
fn draft_of(path: &str, comment: &Value) -> Option<Draft> {
    let text = |field: &str| comment[field].as_str().map(|it| it.trim_end().to_owned());
    let line = |field: &str| {
        comment[field]
            .to_string()
            .trim_matches('"')
            .trim()
            .parse()
            .ok()
    };
    Some(Draft {
        file: path.to_owned(),
        line: line("line")?,
        last_line: line("last_line"),
        text: text("text")?,
        severity: text("severity").map(|it| match it.to_lowercase().as_str() {
            "high" | "critical" | "error" => Severity::High,
            "low" | "minor" | "nit" | "info" => Severity::Low,
            _ => Severity::Medium,
        }),
        category: text("category"),
        suggestion: text("suggestion"),
    })
}

/// As much of a file's difference as one prompt takes.
struct Part {
    text: String,
    lines: Vec<u32>,
}

fn parts(comparison: &Comparison<'_>, file: &ChangedFile, bytes: usize) -> Vec<Part> {
    let text = |graph: &callweave_index::Graph, line| {
        let text = graph.files().get(file.id).and_then(|_| graph.text(file.id));
        clipped(text.map_or("", |it| it.line(line)), MOST_LINE_CHARACTERS).into_owned()
    };
    let length = comparison.after.files()[file.id].lines;
    let around = |line: u32| -> RangeInclusive<u32> {
        line.saturating_sub(CONTEXT).max(1)..=(line + CONTEXT).min(length)
    };
    // Each removed line is shown above the line that follows the last kept one before it.
    let place = |old: u32| {
        (1..old)
            .rev()
            .find_map(|it| file.lines.later(it))
            .map_or(1, |it| it + 1)
            .min(length)
    };
    let mut removed = Vec::from_iter(file.lines.removed().map(|it| (place(it), it)))
        .into_iter()
        .peekable();
    let mut shown = Vec::from_iter(
        file.lines
            .added()
            .chain(removed.clone().map(|it| it.0))
            .flat_map(around),
    );
    shown.sort_unstable();
    shown.dedup();
    let mut parts: Vec<Part> = Vec::new();
    for line in shown {
        let mut written = String::new();
        while let Some((_, old)) = removed.next_if(|it| it.0 <= line) {
            if written.len() < bytes / 2 {
                written += &format!("- {}\n", text(comparison.before, old));
            }
        }
        let mark = if file.lines.earlier(line).is_none() {
            '+'
        } else {
            ' '
        };
        written += &format!("{mark} {line} {}\n", text(comparison.after, line));
        match parts
            .last_mut()
            .filter(|it| it.text.len() + written.len() <= bytes)
        {
            Some(part) => {
                part.text += &written;
                part.lines.push(line);
            }
            None => parts.push(Part {
                text: written,
                lines: vec![line],
            }),
        }
    }
    parts
}

impl Operation for Review {
    const NAME: &str = "assist review";
    const TOOLSET: Option<Toolset> = None;
    const ACCESS: Access = Access::Writes;
    type Answer = Reviewed;

    fn run(&self, session: &Session<'_>) -> Result<Reviewed, Failure> {
        let (project, graph) = (session.project, session.graph()?);
        let client = client(project, "review")?;
        let sides = Sides::of_change(session, self.base.as_deref(), false)?;
        let comparison = sides.compare();
        let faults = Vec::from_iter(
            comparison
                .findings()
                .iter()
                .map(|it| Fault::of(comparison.after, it)),
        );
        let (mut checked, mut shortfall) = (Vec::new(), Shortfall::default());
        let stored = ReviewView::all(project, graph)?;
        let is_stored = |draft: &Draft| {
            let mut all = stored.iter().flat_map(|it| &it.comments);
            all.any(|it| (&it.file, it.line, &it.text) == (&draft.file, draft.line, &draft.text))
        };
        let is_read = |it: &&ChangedFile| {
            graph.files().get(it.id).is_some_and(|it| {
                it.is_indexed()
                    && it.lines > 0
                    && !matches!(it.role, FileRole::Generated | FileRole::Vendored)
            })
        };
        for file in comparison.files.iter().filter(is_read) {
            let path = &graph.files()[file.id].path;
            for part in parts(&comparison, file, client.allowance.prompt_bytes / 2) {
                if shortfall.stopped.is_some() {
                    break;
                }
                let known = faults
                    .iter()
                    .filter(|it| it.file == *path && part.lines.contains(&it.line));
                let known = String::from_iter(known.map(|it| {
                    format!("Static analysis says of line {}: {}\n", it.line, it.reason)
                }));
                let reply = client.object(
                    &format!("{INSTRUCTIONS} {CAUTION}"),
                    &format!("{path}\n{}{known}", part.text),
                    |it: Reply| Ok(it.comments),
                );
                for comment in shortfall.take(path, reply)?.into_iter().flatten() {
                    let draft =
                        draft_of(path, &comment).ok_or("it lacks a line or a text".to_owned());
                    if draft.as_ref().is_ok_and(is_stored) {
                        continue;
                    }
                    let shown = draft.and_then(|it| match part.lines.contains(&it.line) {
                        true => it.checked(project, graph).map_err(|it| it.to_string()),
                        false => Err(format!(
                            "it is on line {}, which the model was not shown",
                            it.line
                        )),
                    });
                    match shown {
                        Ok(comment) if checked.len() < MOST_COMMENTS => checked.push(comment),
                        Ok(_) => {
                            shortfall.stopped =
                                Some(format!("a review has at most {MOST_COMMENTS} comments"))
                        }
                        Err(problem) => shortfall.skipped.push(format!(
                            "a comment on {path}: {}",
                            shortened(&problem, MOST_NAME_BYTES)
                        )),
                    }
                }
            }
        }
        let unread = comparison.files.iter().filter(|it| !is_read(it));
        let listed = |it: &ChangedFile| {
            comparison
                .after
                .files()
                .get(it.id)
                .or(comparison.before.files().get(it.id))
        };
        let not_reviewed = unread
            .filter_map(|it| Some(listed(it)?.path.clone()))
            .collect();
        sides.check()?;
        let cover = Cover {
            summary: None,
            author: author(project, None)?,
            model: Some(shortened(&client.model.name, MOST_NAME_BYTES)),
        };
        let review = (!checked.is_empty())
            .then(|| submit(project, graph, cover, checked))
            .transpose()?;
        Ok(Reviewed {
            listing: Listing {
                reviews: Vec::from_iter(review),
                is_markdown: false,
            },
            not_reviewed,
            shortfall,
        })
    }
}

impl Answer for Reviewed {
    fn write(&self, page: &mut Page) {
        page.row(
            "removed, generated or vendored, and not reviewed",
            &self.not_reviewed,
            2,
        );
        if self.shortfall.done + self.not_reviewed.len() == 0 && self.shortfall.is_none() {
            return page.line("no change to review");
        }
        self.shortfall.write(page);
        self.listing.write(page);
    }

    fn is_success(&self) -> bool {
        self.shortfall.is_none()
    }
}
