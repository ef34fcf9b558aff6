use std::sync::Arc;

use callweave_facts::{FileRole, Source, SourceFile};
use callweave_history::{Commit, commits};
use callweave_index::{GitTree, Graph, Stage};
use callweave_search::Filter;
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, Page, clipped, count};
use crate::catalogue::Operation;
use crate::finding::Finder;
use crate::session::Session;
use crate::{Failure, Toolset};

const USUAL_TASKS: usize = 50;
const MOST_TASKS: usize = 1_000;
/// How many commits are looked at for each that is wanted.
const COMMITS_TO_A_TASK: usize = 20;
/// A commit that changes more has no one place, and a shorter message says nothing.
const MOST_FILES: usize = 4;
const LEAST_WORDS: usize = 3;
/// Ranks beyond this count as misses.
const MOST_RANK: usize = 10;
const MOST_SUBJECT_CHARACTERS: usize = 80;

/// Score `context` on this project's own history.
///
/// Each commit's message is a task, asked of the code as it was just before that commit. The answer is the
/// production source files that the commit changed.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Eval {
    /// How many of the latest suitable commits to score [default: 50]
    #[arg(long, value_name = "N")]
    commits: Option<usize>,
}

#[derive(Serialize)]
pub(super) struct Scores {
    #[serde(rename = "hit@1")]
    hit_1: f32,
    #[serde(rename = "hit@5")]
    hit_5: f32,
    mrr: f32,
    passed_over: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
    tasks: Vec<Task>,
}

#[derive(Serialize)]
struct Task {
    commit: String,
    subject: String,
    files: Vec<String>,
    /// Of the first of `files`, from 1.
    rank: Option<usize>,
}

impl Operation for Eval {
    const NAME: &str = "eval";
    const TOOLSET: Option<Toolset> = None;
    type Answer = Scores;

    fn run(&self, session: &Session<'_>) -> Result<Scores, Failure> {
        let wanted = self.commits.unwrap_or(USUAL_TASKS);
        if !(1..=MOST_TASKS).contains(&wanted) {
            return Err(Failure::Usage(format!(
                "--commits must be from 1 to {MOST_TASKS}"
            )));
        }
        let project = session.project;
        let mut finder = Finder::new(&project.settings);
        finder.patience = usize::MAX;
        let (mut tasks, mut passed_over, mut notice) = (Vec::new(), 0, None);
        let mut first: Option<Graph> = None;
        let commits = commits(&project.root, wanted * COMMITS_TO_A_TASK)?;
        session.progress.begin(Stage::Scoring, wanted);
        for commit in commits {
            if tasks.len() == wanted {
                break;
            }
            let before = Arc::new(GitTree::open(&project.root, &commit.parent)?);
            let changed = changed(&*before, &GitTree::open(&project.root, &commit.id)?)?;
            let text = task_of(&commit);
            if !(1..=MOST_FILES).contains(&changed.len())
                || text.split_whitespace().count() < LEAST_WORDS
            {
                passed_over += 1;
                continue;
            }
            // An overlay equals the graph built from nothing, so the later commit below it leaks nothing.
            let limits = project.settings.limits;
            let base = match &first {
                Some(base) => base,
                None => first.insert(Graph::build(before.clone(), limits)?),
            };
            let graph = base.overlay(before, limits)?;
            let (ranking, failure) = finder.rank(&graph, &text, &Filter::default());
            let mut paths = ranking
                .files
                .iter()
                .take(MOST_RANK)
                .map(|it| &graph.files()[it.file].path);
            tasks.push(Task {
                rank: paths.position(|it| changed.contains(it)).map(|it| it + 1),
                subject: text.lines().next().unwrap_or_default().to_owned(),
                commit: commit.id,
                files: changed,
            });
            notice = notice.or(failure);
            session.progress.step();
        }
        session.progress.end();
        if tasks.is_empty() && passed_over == 0 {
            return Err(Failure::Unanswerable(
                "there is no commit but the first to make a task of".to_owned(),
            ));
        }
        if tasks.is_empty() {
            return Err(Failure::Unanswerable(format!(
                "none of {} both describes itself and changes from 1 to {MOST_FILES} production source files",
                count(passed_over, "commit")
            )));
        }
        let mean = |worth: fn(usize) -> f32| {
            tasks
                .iter()
                .filter_map(|it| it.rank)
                .map(worth)
                .fold(0.0, |sum, it| sum + it)
                / tasks.len() as f32
        };
        Ok(Scores {
            hit_1: mean(|rank| f32::from(rank == 1)),
            hit_5: mean(|rank| f32::from(rank <= 5)),
            mrr: mean(|rank| 1.0 / rank as f32),
            passed_over,
            notice,
            tasks,
        })
    }
}

/// The production source files of `before` that differ in `after`.
fn changed(before: &dyn Source, after: &dyn Source) -> Result<Vec<String>, Failure> {
    let list = |source: &dyn Source| source.list().map_err(callweave_index::Error::Listing);
    let later = list(after)?;
    let differs = |file: &SourceFile| {
        let place = later.binary_search_by(|it| it.path.cmp(&file.path));
        place.map_or(true, |it| later[it].stamp != file.stamp)
    };
    let files = list(before)?
        .into_iter()
        .filter(|it| it.skipped.is_none() && differs(it));
    let is_production =
        |path: &String| callweave_index::source_role(path) == Some(FileRole::Production);
    Ok(files.map(|it| it.path).filter(is_production).collect())
}

/// The message without its trailers, such as `Signed-off-by:`, which name people rather than code.
fn task_of(commit: &Commit) -> String {
    let is_trailer = |line: &&str| {
        line.split_once(": ").is_some_and(|(key, _)| {
            !key.contains(' ') && (key.to_lowercase().ends_with("-by") || key == "Change-Id")
        })
    };
    let lines: Vec<&str> = commit
        .message
        .lines()
        .filter(|it| !is_trailer(it))
        .collect();
    lines.join("\n").trim().to_owned()
}

impl Answer for Scores {
    fn write(&self, page: &mut Page) {
        self.notice.iter().for_each(|it| page.line(it));
        let (tasks, passed_over) = (count(self.tasks.len(), "commit"), self.passed_over);
        page.line(format_args!("{tasks} scored, {passed_over} passed over"));
        page.line(format_args!(
            "hit@1 {:.2}  hit@5 {:.2}  mrr {:.2}",
            self.hit_1, self.hit_5, self.mrr
        ));
        let misses: Vec<&Task> = self
            .tasks
            .iter()
            .filter(|it| it.rank.is_none_or(|rank| rank > 5))
            .collect();
        if !misses.is_empty() {
            page.gap();
            page.line("not among the first five:");
            page.list(&misses, 1, |it| {
                format!(
                    "  {:.8}  {}  ({})",
                    it.commit,
                    clipped(&it.subject, MOST_SUBJECT_CHARACTERS),
                    it.files.join(", ")
                )
            });
        }
    }
}
