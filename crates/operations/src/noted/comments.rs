//! Comments on lines: checked on their way in, and found again in the code.

use std::ops::RangeInclusive;

use callweave_anchors::Trace;
use callweave_history::Repository;
use callweave_impact::Node;
use callweave_index::Graph;
use callweave_notes::book::{self, Book, Comment, EventKind, Id, Review, Status};
use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::text::{MOST_NAME_BYTES, MOST_TEXT_BYTES, bounded, optional_line, time};
use super::{Place, Places, Site};
use crate::{Failure, Project};

/// More is not a review that anyone will work through.
pub(crate) const MOST_COMMENTS: usize = 200;
const MOST_LINES: u32 = 200;

#[derive(Clone, Copy, Default, ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Severity {
    #[serde(alias = "Low", alias = "LOW")]
    Low,
    #[default]
    #[serde(alias = "Medium", alias = "MEDIUM")]
    Medium,
    #[serde(alias = "High", alias = "HIGH")]
    High,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Draft {
    pub file: String,
    pub line: u32,
    pub last_line: Option<u32>,
    pub text: String,
    pub severity: Option<Severity>,
    /// Such as bug, security or style
    pub category: Option<String>,
    /// Code to put in place of the lines
    pub suggestion: Option<String>,
}

/// A draft that can be stored.
pub(crate) struct Checked<'g> {
    /// The innermost symbol around all its lines, or else their file.
    pub node: Node<'g>,
    pub lines: RangeInclusive<u32>,
    draft: Draft,
}

impl Draft {
    pub fn checked<'g>(
        mut self,
        project: &Project,
        graph: &'g Graph,
    ) -> Result<Checked<'g>, Failure> {
        let file = graph
            .files()
            .find(&project.path_from_root(self.file.trim())?);
        let file = file.ok_or_else(|| {
            Failure::Usage(format!(
                "`{}` is not an indexed file",
                self.file.escape_debug()
            ))
        })?;
        let length = graph.text(file).map_or(0, |it| it.as_str().lines().count()) as u32;
        let lines = self.line..=self.last_line.unwrap_or(self.line);
        if self.line == 0
            || lines.is_empty()
            || *lines.end() > length
            || lines.end() - self.line >= MOST_LINES
        {
            let path = &graph.files()[file].path;
            return Err(Failure::Usage(format!(
                "{path} has lines 1 to {length}, and a comment is on at most {MOST_LINES} of them"
            )));
        }
        self.text = bounded("comment's text", &self.text, MOST_TEXT_BYTES)?;
        self.category = optional_line("category", self.category.as_deref(), MOST_NAME_BYTES)?;
        let suggestion = self.suggestion.filter(|it| !it.trim().is_empty());
        self.suggestion = suggestion
            .map(|it| bounded("suggestion", &it, MOST_TEXT_BYTES))
            .transpose()?;
        let mut around = graph
            .symbol_at(file, self.line)
            .into_iter()
            .flat_map(|it| it.outwards());
        let symbol = around.find(|it| {
            it.stands_alone()
                && it.definition().first_line <= self.line
                && it.definition().last_line >= *lines.end()
        });
        Ok(Checked {
            node: Node { file, symbol },
            lines,
            draft: self,
        })
    }
}

/// Who a review is from, and what it says as a whole.
pub(crate) struct Cover {
    pub summary: Option<String>,
    pub author: String,
    pub model: Option<String>,
}

pub(crate) fn submit<'g>(
    project: &Project,
    graph: &'g Graph,
    cover: Cover,
    checked: Vec<Checked<'g>>,
) -> Result<ReviewView, Failure> {
    let commit_id = Repository::open(&project.root)?.and_then(|it| it.head());
    let places = Places::new(graph);
    project.write_book(|book| {
        let Cover {
            summary,
            author,
            model,
        } = cover;
        let review = Review {
            id: Id::random(),
            summary,
            author,
            model,
            commit_id,
            created: book.now,
        };
        let comment = |Checked { node, lines, draft }: Checked<'g>| {
            Ok(Comment {
                id: Id::random(),
                review: review.id,
                severity: match draft.severity.unwrap_or_default() {
                    Severity::Low => book::Severity::Low,
                    Severity::Medium => book::Severity::Medium,
                    Severity::High => book::Severity::High,
                },
                category: draft.category,
                text: draft.text,
                suggestion: draft.suggestion,
                anchor: places.anchor_at(book, &Site::Code(node))?,
                path: graph.files()[node.file].path.clone(),
                line: draft.line,
                trace: serde_json::to_string(&Trace::of(&places.locator, node, lines))
                    .expect("a trace is plain data"),
            })
        };
        let comments = checked
            .into_iter()
            .map(comment)
            .collect::<Result<Vec<_>, Failure>>()?;
        book.add_review(&review, &comments)?;
        let view = ReviewView::of(book, &places, review)?;
        places.store(book).map(|()| view)
    })
}

#[derive(Serialize)]
pub(crate) struct ReviewView {
    pub id: Id,
    pub summary: Option<String>,
    pub author: String,
    pub generated_by: Option<String>,
    pub commit: Option<String>,
    pub created: String,
    /// The gravest first, then by place.
    pub comments: Vec<CommentView>,
}

#[derive(Serialize)]
pub(crate) struct CommentView {
    pub id: Id,
    /// Where its lines are; if it is outdated, where their symbol is, or else where they were.
    pub file: String,
    pub line: u32,
    pub last_line: u32,
    pub outdated: bool,
    pub written_at: String,
    pub status: Status,
    pub severity: book::Severity,
    pub category: Option<String>,
    pub text: String,
    pub suggestion: Option<String>,
    /// Oldest first.
    pub history: Vec<Step>,
}

#[derive(Serialize)]
pub(crate) struct Step {
    status: EventKind,
    pub reason: Option<String>,
    pub author: String,
    pub time: String,
}

impl ReviewView {
    pub fn of(book: &Book<'_>, places: &Places<'_>, review: Review) -> Result<Self, Failure> {
        let comments = book
            .comments_of(review.id)?
            .into_iter()
            .map(|it| CommentView::of(book, places, it));
        let mut comments = comments.collect::<Result<Vec<_>, _>>()?;
        comments.sort_by(|a, b| {
            b.severity
                .cmp(&a.severity)
                .then((&a.file, a.line).cmp(&(&b.file, b.line)))
        });
        Ok(Self {
            id: review.id,
            summary: review.summary,
            author: review.author,
            generated_by: review.model,
            commit: review.commit_id,
            created: time(review.created),
            comments,
        })
    }

    /// Newest first.
    pub fn all(project: &Project, graph: &Graph) -> Result<Vec<Self>, Failure> {
        let places = Places::new(graph);
        let all = project.read_book(|book| {
            book.reviews()?
                .into_iter()
                .map(|it| Self::of(book, &places, it))
                .collect()
        })?;
        places.store_if_able(project);
        Ok(all)
    }
}

impl CommentView {
    fn of(book: &Book<'_>, places: &Places<'_>, comment: Comment) -> Result<Self, Failure> {
        let (locator, files) = (&places.locator, places.locator.graph.files());
        let (node, candidates) = match places.by_id(book, comment.anchor)? {
            Place::At(Site::Code(node)) => (Some(node), Vec::new()),
            Place::Doubtful(candidates) => (None, candidates),
            _ => (None, Vec::new()),
        };
        let found = serde_json::from_str::<Trace>(&comment.trace)
            .ok()
            .and_then(|trace| {
                let within = node.and_then(|it| Some((it.file, trace.find(locator, it)?)));
                let astray = |it: Node<'_>| Some((it.file, trace.find_astray(locator, it)?));
                let mut likely = candidates.into_iter().filter_map(astray);
                let file = node.map(|it| it.file).or(files.find(&comment.path));
                within
                    .or_else(|| likely.next().filter(|_| likely.next().is_none()))
                    .or_else(|| astray(Node::top(file?)))
            });
        let events = book.events(comment.id)?;
        let outdated = found.is_none();
        let start = |it: Node<'_>| {
            it.symbol
                .map_or(comment.line.min(files[it.file].lines), |it| {
                    it.definition().line
                })
        };
        let now = found.or(node.map(|it| (it.file, start(it)..=start(it))));
        let written_at = format!("{}:{}", comment.path, comment.line);
        let (file, lines) = now.map_or((comment.path, comment.line..=comment.line), |it| {
            (files[it.0].path.clone(), it.1)
        });
        Ok(Self {
            id: comment.id,
            file,
            line: *lines.start(),
            last_line: *lines.end(),
            outdated,
            written_at,
            status: match events.last().map(|it| it.kind) {
                Some(EventKind::Became(status)) => status,
                _ => Status::Open,
            },
            severity: comment.severity,
            category: comment.category,
            text: comment.text,
            suggestion: comment.suggestion,
            history: (events.into_iter())
                .map(|it| Step {
                    status: it.kind,
                    reason: it.reason,
                    author: it.author,
                    time: time(it.created),
                })
                .collect(),
        })
    }

    pub fn place(&self) -> String {
        match self.line == self.last_line {
            true => format!("{}:{}", self.file, self.line),
            false => format!("{}:{}-{}", self.file, self.line, self.last_line),
        }
    }
}
