use callweave_facts::FileRole;
use callweave_impact::{Conventions, Node, Selection, Walker};
use callweave_index::Graph;
use callweave_search::Filter;
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::check_query;
use crate::answer::{
    Answer, Binding, Card, Page, TestPlan, clipped, count, main_languages, write_conventions,
};
use crate::catalogue::Operation;
use crate::finding::Finder;
use crate::measured::Measured;
use crate::session::Session;
use crate::{Failure, Toolset};

const MOST_FILES: usize = 5;
const MOST_STARTS: usize = 6;
/// The tests are those of the first few.
const STARTS_TESTED: usize = 3;
const MOST_SUMMARY_CHARACTERS: usize = 120;

/// A brief to give a sub-agent with its task: where to start, the tests to run, and the project's conventions.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Handoff {
    /// The task, in words
    task: String,
}

#[derive(Serialize)]
pub(super) struct Brief {
    task: String,
    /// Whether even the best files lack most of the task's telling words.
    weak: bool,
    /// Best first.
    starts: Vec<Start>,
    /// The other files that match well.
    files: Vec<String>,
    #[serde(flatten)]
    plan: TestPlan,
    conventions: Option<Conventions>,
    #[serde(skip_serializing_if = "Binding::is_empty")]
    decisions: Binding,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

#[derive(Serialize)]
struct Start {
    #[serde(flatten)]
    card: Card,
    uses: usize,
}

impl Operation for Handoff {
    const NAME: &str = "handoff";
    const TOOLSET: Option<Toolset> = Some(Toolset::Graph);
    type Answer = Brief;

    fn run(&self, session: &Session<'_>) -> Result<Brief, Failure> {
        check_query("task", self.task.trim())?;
        let graph: &Graph = session.graph()?;
        let (mut ranking, notice) =
            Finder::new(&session.project.settings).rank(graph, &self.task, &Filter::default());
        ranking.files.truncate(MOST_FILES);
        let mut symbols: Vec<_> = ranking
            .best_passages(MOST_STARTS)
            .into_iter()
            .filter_map(|it| it.symbol)
            .collect();
        for file in &ranking.files {
            let best = file
                .passages
                .iter()
                .filter_map(|it| it.0.symbol)
                .find(|it| !symbols.contains(it));
            symbols.extend(best.filter(|_| symbols.len() < MOST_STARTS));
        }
        let code = symbols.iter().filter(|it| it.role() != FileRole::Test);
        let seeds: Vec<Node<'_>> = code.take(STARTS_TESTED).map(|&it| Node::of(it)).collect();
        let selection = Selection::of(&mut Walker::new(graph), &seeds);
        let others = ranking
            .files
            .iter()
            .filter(|file| symbols.iter().all(|it| it.file != file.file));
        let language = symbols
            .first()
            .map(|it| it.facts.language)
            .or_else(|| Some(main_languages(graph).first()?.0));
        Ok(Brief {
            task: self.task.trim().to_owned(),
            weak: ranking.is_weak && ranking.named.is_empty(),
            files: others
                .map(|it| graph.files()[it.file].path.clone())
                .collect(),
            plan: TestPlan::of(
                graph,
                &selection,
                seeds.iter().map(|it| it.file),
                &Measured::new(session.project, graph),
            ),
            decisions: Binding::on(
                session.project,
                graph,
                &Vec::from_iter(symbols.iter().map(|&it| Node::of(it))),
            ),
            starts: symbols
                .into_iter()
                .map(|it| Start {
                    card: Card::of(it),
                    uses: it.use_count() as usize,
                })
                .collect(),
            conventions: language.map(|it| Conventions::of(graph, it)),
            notice,
        })
    }
}

impl Answer for Brief {
    fn write(&self, page: &mut Page) {
        self.notice.iter().for_each(|it| page.line(it));
        let lines: Vec<&str> = self.task.lines().collect();
        page.line(format_args!(
            "task: {}",
            clipped(lines[0], page.characters())
        ));
        page.list(&lines[1..], 1, |it| format!("  {it}"));
        page.gap();
        match (self.starts.is_empty(), self.weak) {
            (true, _) => page.line("no code has the task's words"),
            (_, true) => page.line("start here (a weak match; check it):"),
            (_, false) => page.line("start here:"),
        }
        for (place, Start { card, uses }) in self.starts[..page
            .allow(self.starts.len(), 1)
            .max(self.starts.len().min(1))]
            .iter()
            .enumerate()
        {
            page.line(format_args!(
                "  {}  ({})",
                card.heading(),
                count(*uses, "use")
            ));
            if !card.summary.is_empty() && page.allow(1 + place, 2) > place {
                page.line(format_args!(
                    "    {}",
                    clipped(&card.summary, MOST_SUMMARY_CHARACTERS)
                ));
            }
        }
        let others = page.allow(self.files.len(), 2);
        page.row("also see", &self.files[..others], 1);
        self.decisions.write(page, 1);
        page.gap();
        if !self.starts.is_empty() {
            self.plan.write(page, 2);
            page.gap();
        }
        self.conventions
            .iter()
            .for_each(|it| write_conventions(page, it, 1));
        page.gap();
        page.line(
            "Before editing a symbol, ask Callweave for its `impact`; when done, for a `review`.",
        );
    }
}
