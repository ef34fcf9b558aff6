use std::collections::BTreeMap;

use callweave_health::Level;
use callweave_history::{Milestone, Repository, mainline};
use callweave_index::Stage;
use callweave_notes::{Measurement, Notes};
use callweave_search::Filter;
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::figures::{FIGURES, measure, method};
use crate::answer::{Answer, Page, clipped, count};
use crate::catalogue::Operation;
use crate::hosted::Hosting;
use crate::operations::flags::Flags;
use crate::session::Session;
use crate::{Failure, Toolset};

const USUAL_COMMITS: usize = 10;
/// Each that is new costs about as much as `cleanup`.
const MOST_COMMITS: usize = 500;
const MOST_STRIDE: usize = 10_000;
const MOST_SUBJECT_CHARACTERS: usize = 48;

/// The health figures of the latest commits, with the regressions. Each commit is measured once, and kept.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::operations) struct Trends {
    /// Only count what is in this file, folder or glob
    path: Option<String>,
    /// How many commits to measure, along first parents [default: 10]
    #[arg(long, value_name = "N")]
    commits: Option<usize>,
    /// Take only every Nth commit, to look further back
    #[arg(long, value_name = "N")]
    every: Option<usize>,
    #[command(flatten)]
    #[serde(skip)]
    flags: Flags,
}

#[derive(Serialize)]
pub(in crate::operations) struct Course {
    /// The newest first, as the regressions are.
    commits: Vec<Point>,
    regressions: Vec<Regression>,
    /// How many had to be measured now.
    measured: usize,
    notices: Vec<String>,
    #[serde(skip)]
    is_tripped: bool,
}

#[derive(Serialize, Deserialize)]
struct Point {
    commit: String,
    date: String,
    subject: String,
    figures: BTreeMap<String, i64>,
}

#[derive(Serialize)]
struct Regression {
    commit: String,
    /// The commit that it is compared with.
    since: String,
    figure: &'static str,
    from: i64,
    to: i64,
    level: Level,
    /// Whether the newest commit is still worse than that earlier one.
    lasts: bool,
    #[serde(skip)]
    phrase: &'static str,
}

fn within(name: &str, value: usize, most: usize) -> Result<usize, Failure> {
    let value = Some(value).filter(|it| (1..=most).contains(it));
    value.ok_or_else(|| Failure::Usage(format!("`{name}` must be from 1 to {most}")))
}

impl Operation for Trends {
    const NAME: &str = "trends";
    const TOOLSET: Option<Toolset> = Some(Toolset::Health);
    type Answer = Course;

    fn run(&self, session: &Session<'_>) -> Result<Course, Failure> {
        let most = within(
            "commits",
            self.commits.unwrap_or(USUAL_COMMITS),
            MOST_COMMITS,
        )?;
        let stride = within("every", self.every.unwrap_or(1), MOST_STRIDE)?;
        let project = session.project;
        if let Some(hosting) = &project.hosting {
            return self.of_syncs(hosting, most, stride);
        }
        let repository = Repository::open(&project.root)?.filter(|it| it.head().is_some());
        let repository = repository
            .ok_or_else(|| Failure::Unanswerable("there are no commits to measure".to_owned()))?;
        let scope = self.flags.scope(session, self.path.as_deref())?;
        let filter = Filter::default().within(&scope)?;
        let (milestones, is_shallow) = mainline(&project.root, most, stride)?;
        let mut notices = Vec::from_iter(is_shallow.then(|| {
            "the clone is shallow, and `git fetch --unshallow` gets earlier commits".to_owned()
        }));
        let notes = project.notes_folder().and_then(|it| Ok(Notes::open(&it)?));
        let mut unkept = notes.as_ref().err().map(ToString::to_string);
        let method = method(&project.settings);
        let (mut commits, mut measured) = (Vec::new(), 0);
        session.graph()?;
        session.progress.begin(Stage::Measuring, milestones.len());
        for Milestone {
            id,
            time,
            date,
            subject,
        } in &milestones
        {
            let measurement = Measurement {
                commit: id,
                time: *time,
                scope: &scope,
                method: &method,
            };
            let mut figures = notes
                .as_ref()
                .map_or(Ok(BTreeMap::new()), |it| it.figures(&measurement))?;
            if FIGURES.iter().any(|it| !figures.contains_key(it.key)) {
                let disk = session.graph()?.unsettled();
                let patch = repository.patch_to(&repository.version_at(Some(id))?, &disk)?;
                let graph = disk.patched(patch, project.settings.limits)?;
                figures = measure(&graph, &project.settings, &filter);
                graph.check()?;
                measured += 1;
                let kept = notes
                    .as_ref()
                    .map_or(Ok(()), |it| it.add_figures(&measurement, &figures));
                unkept = unkept.or(kept.err().map(|it| it.to_string()));
            }
            commits.push(Point {
                commit: id.clone(),
                date: date.clone(),
                subject: subject.clone(),
                figures,
            });
            session.progress.step();
        }
        session.progress.end();
        notices.extend(unkept.map(|it| format!("the figures were not kept: {it}")));
        if commits.len() == 1 && self.flags.is_tripped([Level::High]) && (is_shallow || most == 1) {
            return Err(Failure::Usage(
                "a gate needs two commits to compare; fetch or ask for more".to_owned(),
            ));
        }
        let regressions = regressions(&commits);
        let latest = regressions
            .iter()
            .filter(|it| it.commit == commits[0].commit);
        Ok(Course {
            is_tripped: self.flags.is_tripped(latest.map(|it| it.level)),
            commits,
            regressions,
            measured,
            notices,
        })
    }
}

impl Trends {
    /// A team server measures each commit that it publishes, as a whole.
    fn of_syncs(&self, hosting: &Hosting, most: usize, stride: usize) -> Result<Course, Failure> {
        if self.path.is_some() {
            return Err(Failure::Unanswerable(
                "the server measures whole repositories only".to_owned(),
            ));
        }
        let points = hosting
            .desk
            .figures(most.saturating_mul(stride))?
            .into_iter()
            .step_by(stride);
        let points = points.filter_map(|it| serde_json::from_value::<Point>(it).ok());
        let commits = Vec::from_iter(
            points.filter(|point| FIGURES.iter().all(|it| point.figures.contains_key(it.key))),
        );
        let notices = vec!["these are the commits that the server has synced".to_owned()];
        Ok(Course {
            regressions: regressions(&commits),
            commits,
            measured: 0,
            notices,
            is_tripped: false,
        })
    }
}

/// What [`Desk::figures`](crate::hosted::Desk::figures) is to give back of a commit.
pub(crate) fn point_of_head(session: &Session<'_>) -> Result<serde_json::Value, Failure> {
    let (project, graph) = (session.project, session.graph()?);
    let points = mainline(&project.root, 1, 1)?.0.into_iter().map(
        |Milestone {
             id, date, subject, ..
         }| Point {
            commit: id,
            date,
            subject: callweave_secrets::masked(&subject, callweave_secrets::Origin::Prose)
                .into_owned(),
            figures: measure(graph, &project.settings, &Filter::default()),
        },
    );
    Ok(serde_json::json!(Vec::from_iter(points).first()))
}

fn regressions(points: &[Point]) -> Vec<Regression> {
    let pairs = points
        .windows(2)
        .flat_map(|pair| FIGURES.iter().map(move |it| (&pair[0], &pair[1], it)));
    let found = pairs.filter_map(|(later, earlier, figure)| {
        let (least, level) = figure.regression?;
        let (from, to) = (earlier.figures[figure.key], later.figures[figure.key]);
        (to - from >= least).then(|| Regression {
            commit: later.commit.clone(),
            since: earlier.commit.clone(),
            figure: figure.key,
            from,
            to,
            level,
            lasts: points[0].figures[figure.key] > from,
            phrase: figure.phrase,
        })
    });
    found.collect()
}

impl Answer for Course {
    fn write(&self, page: &mut Page) {
        self.notices.iter().for_each(|it| page.line(it));
        page.line(format_args!(
            "{}, newest first; {}",
            count(self.commits.len(), "commit"),
            count(self.regressions.len(), "regression")
        ));
        page.list(&self.regressions, 1, |it| {
            let mended = if it.lasts { "" } else { ", since mended" };
            format!(
                "  {:.8} {}: {} {} -> {}{mended}",
                it.commit,
                it.level.name(),
                it.phrase,
                it.from,
                it.to
            )
        });
        let shown = FIGURES
            .iter()
            .filter(|figure| self.commits.iter().any(|it| it.figures[figure.key] > 0));
        let widest = |key| {
            self.commits
                .iter()
                .map(|it| it.figures[key].to_string().len())
                .max()
                .unwrap_or(0)
        };
        let columns: Vec<_> = shown
            .map(|it| (it, 1 + widest(it.key).max(it.column.len())))
            .collect();
        page.gap();
        let titles: String = columns
            .iter()
            .map(|(it, width)| format!("{:>width$}", it.column))
            .collect();
        page.line(format_args!("commit   date      {titles}"));
        page.list(&self.commits, 1, |point| {
            let values: String = columns
                .iter()
                .map(|(it, width)| format!("{:width$}", point.figures[it.key]))
                .collect();
            format!(
                "{:.8} {}{values}  {}",
                point.commit,
                point.date,
                clipped(&point.subject, MOST_SUBJECT_CHARACTERS)
            )
        });
        let zeros: Vec<&str> = FIGURES
            .iter()
            .filter(|it| columns.iter().all(|shown| shown.0.key != it.key))
            .map(|it| it.phrase)
            .collect();
        if !zeros.is_empty() {
            page.line(format_args!("none in any: {}", zeros.join("; ")));
        }
    }

    fn is_success(&self) -> bool {
        !self.is_tripped
    }
}
