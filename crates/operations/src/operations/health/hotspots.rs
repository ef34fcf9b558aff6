use callweave_facts::FileId;
use callweave_health::Level;
use callweave_health::hotspots::{Hotspot, Observed, are_linked, rank};
use callweave_history::{Churn, CodeOwners, Companion, Extent, History};
use callweave_impact::Node;
use callweave_index::Graph;
use callweave_search::Filter;
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, BlindSpots, Mention, Page, count};
use crate::catalogue::Operation;
use crate::measured::Measured;
use crate::operations::flags::{Flags, tally};
use crate::past::{Owners, Past, bounds, churn_phrase, companions, skipped_rules};
use crate::session::Session;
use crate::{Failure, Toolset};

/// Less than this adds under a twentieth to a score, and is not worth the words.
const LEAST_TOLD_BETWEENNESS: f64 = 0.01;
/// Betweenness is sampled, so further digits would be noise.
const BETWEENNESS_STEPS: f64 = 10_000.0;
const MOST_COMPANIONS: usize = 3;
/// Findings that there is no room to explain are still named, on one line.
const EXPLAINED_DIVISOR: usize = 2;

/// The files where complex code keeps changing, worst first, with their worst functions and their owners.
///
/// Ranks production code by commits times complexity, and more if much depends on it or no test reaches it.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::operations) struct Hotspots {
    /// Only this file or folder, or what a glob matches
    path: Option<String>,
    #[command(flatten)]
    #[serde(skip)]
    flags: Flags,
}

#[derive(Serialize)]
pub(in crate::operations) struct Ranked {
    hotspots: Vec<Finding>,
    /// How many production files were weighed.
    files: usize,
    /// `None` if churn is missing.
    history: Option<Extent>,
    notices: Vec<String>,
    #[serde(flatten)]
    blind_spots: BlindSpots,
    #[serde(skip)]
    is_tripped: bool,
}

#[derive(Serialize)]
struct Finding {
    file: String,
    score: u32,
    level: Level,
    reasons: Vec<String>,
    churn: Option<Churn>,
    complexity: u32,
    fan_in: u32,
    betweenness: f64,
    tested: bool,
    functions: Vec<Function>,
    #[serde(flatten)]
    owners: Owners,
    changes_with: Vec<Partner>,
}

#[derive(Serialize)]
struct Function {
    #[serde(flatten)]
    place: Mention,
    complexity: u16,
}

#[derive(Serialize)]
struct Partner {
    #[serde(flatten)]
    companion: Companion,
    /// Whether either imports or uses the other. `None` if it is not code.
    linked: Option<bool>,
}

/// The ranking, with the churn from a history and whatever coverage was imported.
pub(super) fn ranking<'g>(
    graph: &'g Graph,
    filter: &Filter,
    history: Option<&History>,
    measured: &Measured<'_>,
) -> Vec<Hotspot<'g>> {
    rank(graph, filter, |file| {
        let churn = history.map(|it| it.file(&graph.files()[file].path).churn());
        let symbols: Vec<Node<'_>> = graph.symbols(file).map(Node::of).collect();
        Observed {
            commits: churn.map_or(0, |it| it.commits),
            recent_commits: churn.map_or(0, |it| it.recent),
            is_covered: measured.is_covered(&symbols),
        }
    })
}

/// Why a file ranks as it does, in words.
pub(super) fn reasons(hotspot: &Hotspot<'_>, churn: Option<Churn>) -> Vec<String> {
    let branches = match hotspot.complexity {
        1 => "1 branch".to_owned(),
        many => format!("{many} branches"),
    };
    let untested = match hotspot.observed.is_covered {
        Some(_) => "no test ran it",
        None => "no test reaches it by calls",
    };
    let percent = 100.0 * hotspot.betweenness;
    let reasons = [
        churn.map(churn_phrase),
        Some(branches),
        (hotspot.fan_in > 0).then(|| format!("used by {}", count(hotspot.fan_in as usize, "file"))),
        (hotspot.betweenness >= LEAST_TOLD_BETWEENNESS)
            .then(|| format!("on {percent:.0}% of dependency paths")),
        (!hotspot.is_tested).then(|| untested.to_owned()),
    ];
    reasons.into_iter().flatten().collect()
}

impl Operation for Hotspots {
    const NAME: &str = "hotspots";
    const TOOLSET: Option<Toolset> = Some(Toolset::Health);
    type Answer = Ranked;

    fn run(&self, session: &Session<'_>) -> Result<Ranked, Failure> {
        let filter = self.flags.filter(session, self.path.as_deref())?;
        let graph: &Graph = session.graph()?;
        let past = Past::whole(session)?;
        let history = past.history.as_ref().filter(|it| it.extent().commits > 0);
        let declared = CodeOwners::find(&**graph.source());
        let measured = Measured::new(session.project, graph);
        let hotspots: Vec<Finding> = ranking(graph, &filter, history, &measured)
            .iter()
            .map(|it| Finding::of(graph, it, history, declared.as_ref()))
            .collect();
        let notices = [
            history_notice(&past),
            declared.as_ref().and_then(skipped_rules),
            measured.notice(),
        ];
        let files = graph.files().iter();
        let files =
            files.filter(|it| it.1.is_production_source() && filter.admits_path(&it.1.path));
        Ok(Ranked {
            is_tripped: self.flags.is_tripped(hotspots.iter().map(|it| it.level)),
            hotspots,
            files: files.count(),
            history: history.map(|it| it.extent().clone()),
            notices: notices.into_iter().flatten().collect(),
            blind_spots: BlindSpots::of(graph, None),
        })
    }
}

fn history_notice(past: &Past) -> Option<String> {
    let missing = |why: &str| format!("churn is missing, so scores and levels are too low: {why}");
    let Some(extent) = past.history.as_ref().map(History::extent) else {
        let why = past.problem.as_deref();
        return Some(missing(why.unwrap_or("there is no git history")));
    };
    let lacking = "git lacks the objects of some commits, as in a partial or damaged clone";
    let why = bounds(extent).or(extent.partial.then(|| lacking.to_owned()))?;
    Some(match extent.commits {
        0 => missing(&why),
        _ => format!("churn is partial: {why}"),
    })
}

impl Finding {
    fn of(
        graph: &Graph,
        hotspot: &Hotspot<'_>,
        history: Option<&History>,
        declared: Option<&CodeOwners>,
    ) -> Self {
        let path = &graph.files()[hotspot.file].path;
        let churn = history.map(|it| it.file(path).churn());
        let functions = hotspot.functions.iter().map(|&it| Function {
            place: Mention::of(it),
            complexity: it.definition().complexity,
        });
        let is_code = |&it: &FileId| graph.files()[it].symbols > 0;
        let partner = |companion: Companion| Partner {
            linked: (graph.files().find(&companion.file).filter(is_code))
                .map(|it| are_linked(graph, hotspot.file, it)),
            companion,
        };
        let companions = history.map_or(Vec::new(), |it| companions(it, graph, path));
        Self {
            file: path.clone(),
            score: hotspot.score,
            level: hotspot.level,
            reasons: reasons(hotspot, churn),
            churn,
            complexity: hotspot.complexity,
            fan_in: hotspot.fan_in,
            betweenness: (hotspot.betweenness * BETWEENNESS_STEPS).round() / BETWEENNESS_STEPS,
            tested: hotspot.is_tested,
            functions: functions.collect(),
            owners: Owners::of(path, history, declared),
            changes_with: companions.into_iter().map(partner).collect(),
        }
    }

    fn write(&self, page: &mut Page) {
        page.gap();
        let level = self.level.name();
        page.line(format_args!("{}  {level} {}", self.file, self.score));
        page.line(format_args!("  {}", self.reasons.join("; ")));
        let functions = self.functions.iter();
        let functions: Vec<String> = functions
            .map(|it| format!("{} {} ({})", it.place.line, it.place.name, it.complexity))
            .collect();
        page.row("  most complex", &functions, 1);
        self.owners.write(page, "  ");
        let partner = |Partner { companion, linked }: &Partner| {
            let mark = match linked {
                Some(false) => ", no import between them",
                _ => "",
            };
            format!("{} ({}{mark})", companion.file, companion.commits)
        };
        let partners: Vec<String> = self.changes_with.iter().map(partner).collect();
        page.row_of_at_most(MOST_COMPANIONS, "  changes with", &partners, 1);
    }
}

impl Answer for Ranked {
    fn write(&self, page: &mut Page) {
        let history = self.history.as_ref().map_or(String::new(), |it| {
            format!(", from {} until {}", count(it.commits, "commit"), it.until)
        });
        page.line(format_args!(
            "hotspots: {} among {}{history}",
            tally(self.hotspots.iter().map(|it| it.level)),
            count(self.files, "production file")
        ));
        self.notices.iter().for_each(|it| page.line(it));
        let explained = page.allow(self.hotspots.len(), EXPLAINED_DIVISOR);
        let (explained, rest) = self.hotspots.split_at(explained);
        explained.iter().for_each(|it| it.write(page));
        if !rest.is_empty() {
            page.gap();
            let named = |it: &Finding| format!("{} {}", it.file, it.score);
            let rest: Vec<String> = rest.iter().map(named).collect();
            page.row("then", &rest, EXPLAINED_DIVISOR);
        }
        self.blind_spots.write(page, self.hotspots.is_empty());
    }

    fn is_success(&self) -> bool {
        !self.is_tripped
    }
}
