use callweave_notes::book::{self, Comment, EventKind, Id};
use clap::{Args, ValueEnum};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Listing, given};
use crate::catalogue::{Access, Operation};
use crate::input::read_input;
use crate::noted::comments::{
    CommentView, Cover, Draft, MOST_COMMENTS, ReviewView, Severity, submit,
};
use crate::noted::no_such_id;
use crate::noted::text::{MOST_REASON_BYTES, MOST_TEXT_BYTES, author, bounded, optional_line};
use crate::operations::covers;
use crate::session::Session;
use crate::{Failure, Toolset};

/// Review comments on lines, which follow their code: list them, submit a review, or set their status.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::operations) struct Comments {
    /// Only these: ids of comments or reviews, files or folders
    #[arg(value_name = "WHICH")]
    #[serde(default)]
    which: Vec<String>,
    /// The comments of a new review
    #[arg(long, value_name = "FILE", value_parser = read_drafts)]
    #[arg(
        help = "Submit a review: a JSON list of {file, line, text} with any of last_line, severity, category and suggestion; - reads standard input"
    )]
    submit: Option<Drafts>,
    /// What the new review says as a whole
    #[arg(long, value_name = "TEXT")]
    summary: Option<String>,
    #[command(flatten)]
    #[serde(skip)]
    single: Single,
    /// Give this status to the comments or reviews whose ids are given
    #[arg(long, value_name = "STATUS")]
    set: Option<Status>,
    /// Why that status
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// List those with this status [default: open, accepted and deferred]
    #[arg(long)]
    status: Option<Status>,
    /// List those of every status
    #[arg(long)]
    #[serde(default)]
    all: bool,
    /// Write Markdown
    #[arg(long)]
    #[serde(default)]
    markdown: bool,
    /// The author [default: git's user.name, or the account's name]
    #[arg(long, value_name = "NAME")]
    #[serde(skip)]
    by: Option<String>,
}

#[derive(Args, Default)]
struct Single {
    /// Submit one comment, on these lines
    #[arg(
        long,
        value_name = "FILE:LINE[-LINE]",
        requires = "text",
        conflicts_with = "submit"
    )]
    on: Option<String>,
    /// What that comment says
    #[arg(long, requires = "on")]
    text: Option<String>,
    /// How grave it is [default: medium]
    #[arg(long, requires = "on")]
    severity: Option<Severity>,
    /// Its kind, such as bug, security or style
    #[arg(long, value_name = "WORD", requires = "on")]
    category: Option<String>,
    /// Code to put in place of its lines
    #[arg(long, value_name = "CODE", requires = "on")]
    suggestion: Option<String>,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(transparent)]
struct Drafts(Vec<Draft>);

fn read_drafts(path: &str) -> Result<Drafts, String> {
    serde_json::from_str(&read_input(path)?).map_err(|it| it.to_string())
}

#[derive(Clone, Copy, ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Status {
    Open,
    Accepted,
    Rejected,
    Deferred,
    Resolved,
}

impl From<Status> for book::Status {
    fn from(status: Status) -> Self {
        match status {
            Status::Open => Self::Open,
            Status::Accepted => Self::Accepted,
            Status::Rejected => Self::Rejected,
            Status::Deferred => Self::Deferred,
            Status::Resolved => Self::Resolved,
        }
    }
}

impl Single {
    fn draft(&self, on: &str) -> Option<Draft> {
        let (file, lines) = on.rsplit_once(':')?;
        let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
        Some(Draft {
            file: file.to_owned(),
            line: first.trim().parse().ok()?,
            last_line: Some(last.trim().parse().ok()?),
            text: self.text.clone()?,
            severity: self.severity,
            category: self.category.clone(),
            suggestion: self.suggestion.clone(),
        })
    }
}

impl Comments {
    /// One comment that cannot be stored keeps all the others out.
    fn submit(&self, session: &Session<'_>, drafts: Vec<Draft>) -> Result<ReviewView, Failure> {
        let (project, graph) = (session.project, session.graph()?);
        if self.set.is_some() || !self.which.is_empty() {
            return Err(Failure::Usage(
                "a new review cannot be given with ids, paths or a status to set".to_owned(),
            ));
        } else if drafts.len() > MOST_COMMENTS {
            return Err(Failure::Usage(format!(
                "a review has at most {MOST_COMMENTS} comments"
            )));
        }
        let checked = drafts.into_iter().zip(1..).map(|(draft, number)| {
            draft
                .checked(project, graph)
                .map_err(|it| Failure::Usage(format!("comment {number}: {it}; nothing was stored")))
        });
        let cover = Cover {
            summary: given(&self.summary)
                .map(|it| bounded("summary", it, MOST_TEXT_BYTES))
                .transpose()?,
            author: author(project, self.by.as_deref())?,
            model: None,
        };
        submit(project, graph, cover, checked.collect::<Result<_, _>>()?)
    }

    fn set(&self, session: &Session<'_>, status: Status) -> Result<(), Failure> {
        let author = author(session.project, self.by.as_deref())?;
        let reason = optional_line("reason", given(&self.reason), MOST_REASON_BYTES)?;
        if self.which.is_empty() {
            return Err(Failure::Usage(
                "give the ids of the comments whose status is to be set".to_owned(),
            ));
        }
        session.project.write_book(|book| {
            for text in &self.which {
                let missing = || no_such_id(text, "a comment or a review");
                let id = text.parse().map_err(|_| missing())?;
                let comments = book
                    .get::<Comment>(id)?
                    .map_or_else(|| book.comments_of(id), |it| Ok(vec![it]))?;
                comments.first().ok_or_else(missing)?;
                for comment in comments {
                    book.add_event(
                        comment.id,
                        EventKind::Became(status.into()),
                        &author,
                        reason.as_deref(),
                    )?;
                }
            }
            Ok(())
        })
    }

    fn list(&self, session: &Session<'_>) -> Result<Vec<ReviewView>, Failure> {
        let mut reviews = ReviewView::all(session.project, session.graph()?)?;
        let (mut ids, mut paths) = (Vec::<Id>::new(), Vec::new());
        let (files, comments) = (session.graph()?.files(), || {
            reviews.iter().flat_map(|it| &it.comments)
        });
        for text in &self.which {
            let id = text.parse().ok().filter(|&id| {
                reviews.iter().any(|it| it.id == id) || comments().any(|it| it.id == id)
            });
            let is_known = |path: &String| {
                files.find(path).is_some()
                    || !files.below(path).is_empty()
                    || comments().any(|it| covers(path, &it.file))
            };
            match (
                id,
                session.project.path_from_root(text).ok().filter(is_known),
            ) {
                (Some(id), _) => ids.push(id),
                (_, Some(path)) => paths.push(path),
                _ => return Err(no_such_id(text, "a comment or a review")),
            }
        }
        let has_status = |it: &CommentView| match self.status {
            Some(status) => it.status == status.into(),
            None => self.all || !ids.is_empty() || it.status <= book::Status::Deferred,
        };
        reviews.retain_mut(|review| {
            let is_whole = self.which.is_empty() || ids.contains(&review.id);
            let is_only_summary = review.comments.is_empty() && is_whole && self.status.is_none();
            review.comments.retain(|it| {
                has_status(it)
                    && (is_whole
                        || ids.contains(&it.id)
                        || paths.iter().any(|path| covers(path, &it.file)))
            });
            is_only_summary || !review.comments.is_empty()
        });
        Ok(reviews)
    }
}

impl Operation for Comments {
    const NAME: &str = "comments";
    const TOOLSET: Option<Toolset> = Some(Toolset::Notes);
    const ACCESS: Access = Access::Writes;
    type Answer = Listing;

    fn role(&self) -> crate::Role {
        let writes = self.submit.is_some()
            || self.summary.is_some()
            || self.set.is_some()
            || self.single.on.is_some();
        if writes {
            crate::Role::Member
        } else {
            crate::Role::Viewer
        }
    }

    fn run(&self, session: &Session<'_>) -> Result<Listing, Failure> {
        let single = self.single.on.as_deref().map(|it| {
            self.single.draft(it).ok_or_else(|| {
                Failure::Usage("give --on as FILE:LINE or FILE:LINE-LINE".to_owned())
            })
        });
        let drafts = Vec::from_iter(
            self.submit
                .iter()
                .flat_map(|it| it.0.clone())
                .chain(single.transpose()?),
        );
        let reviews = if !drafts.is_empty() || given(&self.summary).is_some() {
            vec![self.submit(session, drafts)?]
        } else {
            self.set.map_or(Ok(()), |it| self.set(session, it))?;
            self.list(session)?
        };
        Ok(Listing {
            reviews,
            is_markdown: self.markdown,
        })
    }
}
