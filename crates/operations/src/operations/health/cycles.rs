use callweave_health::Level;
use callweave_health::architecture::Nature;
use callweave_health::architecture::cycles::{self, Among, Cycle, Member, Step};
use callweave_index::Graph;
use clap::{Args, ValueEnum};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, BlindSpots, Page, Reliance, count};
use crate::catalogue::Operation;
use crate::operations::flags::{Flags, tally};
use crate::session::Session;
use crate::{Failure, Toolset};

const MEMBERS_DIVISOR: usize = 2;
const MOST_MEMBERS_LISTED: usize = 12;
const CUTS_DIVISOR: usize = 4;
/// Few would undo a harmless cycle. The JSON has all the cuts.
const MOST_LOW_CUTS: usize = 2;

/// Files, packages and functions that depend on one another, the gravest first, with the cheapest links to cut.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::operations) struct Cycles {
    /// Only the cycles with a member in this file, folder or glob
    path: Option<String>,
    /// Only the cycles among these
    #[arg(long, value_name = "WHAT")]
    among: Option<Members>,
    #[command(flatten)]
    #[serde(skip)]
    flags: Flags,
}

#[derive(Clone, Copy, ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Members {
    Files,
    Packages,
    Calls,
}

#[derive(Serialize)]
pub(in crate::operations) struct Tangles {
    cycles: Vec<Tangle>,
    #[serde(flatten)]
    blind_spots: BlindSpots,
    #[serde(skip)]
    is_tripped: bool,
}

#[derive(Serialize)]
pub(super) struct Tangle {
    among: Among,
    level: Level,
    nature: Nature,
    reason: &'static str,
    members: Vec<String>,
    /// A shortest way round, from the start of the first cut.
    example: Vec<String>,
    /// Without all of these, no cycle is left.
    pub cuts: Vec<Cut>,
    /// Every link between two members, as their places in `members` and its nature.
    links: Vec<(usize, usize, Nature)>,
}

#[derive(Serialize)]
pub(super) struct Cut {
    pub from: String,
    pub to: String,
    /// About how many places would have to change.
    #[serde(rename = "cost")]
    pub weight: u32,
    pub sites: Vec<Reliance>,
}

impl Operation for Cycles {
    const NAME: &str = "cycles";
    const TOOLSET: Option<Toolset> = Some(Toolset::Health);
    type Answer = Tangles;

    fn run(&self, session: &Session<'_>) -> Result<Tangles, Failure> {
        let filter = self.flags.filter(session, self.path.as_deref())?;
        let graph: &Graph = session.graph()?;
        let wanted: &[Among] = match self.among {
            None => &[Among::Files, Among::Packages, Among::Calls],
            Some(Members::Files) => &[Among::Files],
            Some(Members::Packages) => &[Among::Packages],
            Some(Members::Calls) => &[Among::Calls],
        };
        let mut found = cycles::find(graph, wanted);
        found.retain(|it| it.touches(graph, |path| filter.admits_path(path)));
        Ok(Tangles {
            is_tripped: self.flags.is_tripped(found.iter().map(|it| it.level)),
            cycles: found.iter().map(|it| Tangle::of(graph, it)).collect(),
            blind_spots: BlindSpots::of(graph, None),
        })
    }
}

fn name(member: Member<'_>) -> String {
    match member {
        Member::Path(path) => path.to_owned(),
        Member::Function(symbol) => format!("{}:{}", symbol.path(), symbol.qualified_name()),
    }
}

impl Tangle {
    pub(super) fn of(graph: &Graph, cycle: &Cycle<'_>) -> Self {
        let places: rustc_hash::FxHashMap<Member<'_>, usize> =
            cycle.members.iter().copied().zip(0..).collect();
        let cut = |step: &Step<'_>| Cut {
            from: name(step.from),
            to: name(step.to),
            weight: step.weight(),
            sites: step
                .sites
                .iter()
                .map(|it| Reliance::of(graph, it))
                .collect(),
        };
        Self {
            among: cycle.among,
            level: cycle.level,
            nature: cycle.nature,
            reason: match (cycle.among, cycle.nature) {
                (Among::Calls, _) => "they call one another",
                (_, Nature::Lazy) => "joined only through imports that run in functions",
                (_, Nature::TypeOnly) => "joined only through type-only imports",
                (Among::Files, Nature::Import) => {
                    "they import one another as they load, so the order of loading matters"
                }
                (Among::Files, Nature::Use) => {
                    "they use one another's names, which the language allows"
                }
                (Among::Packages, _) => {
                    "these folders, each with all that is below it, depend on one another"
                }
            },
            members: cycle.members.iter().copied().map(name).collect(),
            example: cycle
                .example
                .iter()
                .map(|&it| name(cycle.steps[it].from))
                .collect(),
            cuts: cycle.cuts.iter().map(|&it| cut(&cycle.steps[it])).collect(),
            links: cycle
                .steps
                .iter()
                .map(|it| (places[&it.from], places[&it.to], it.nature()))
                .collect(),
        }
    }

    /// `3 files`.
    pub(super) fn size(&self) -> String {
        let folders = self.members.iter().filter(|it| it.ends_with('/')).count();
        match (self.among, self.members.len() - folders) {
            (Among::Calls, functions) => count(functions, "function"),
            (Among::Files, files) => count(files, "file"),
            (Among::Packages, 0) => count(folders, "package"),
            (Among::Packages, files) => {
                format!("{} and {}", count(folders, "package"), count(files, "file"))
            }
        }
    }

    fn write(&self, page: &mut Page) {
        page.gap();
        page.line(format_args!(
            "{}, {}: {}",
            self.size(),
            self.level.name(),
            self.reason
        ));
        let round = self.example.iter().chain(self.example.first());
        let mut last = "";
        // A function in the same file as the one before it goes by its name alone.
        let round = round.map(|it| {
            let (file, name) = it
                .split_once(':')
                .filter(|_| self.among == Among::Calls)
                .unwrap_or((it, it));
            if std::mem::replace(&mut last, file) == file {
                name
            } else {
                it
            }
        });
        page.line(format_args!("  {}", Vec::from_iter(round).join(" -> ")));
        let others: Vec<&String> = self
            .members
            .iter()
            .filter(|it| !self.example.contains(it))
            .collect();
        page.row_of_at_most(MOST_MEMBERS_LISTED, "  also", &others, MEMBERS_DIVISOR);
        let wanted = match self.level {
            Level::Low => self.cuts.len().min(MOST_LOW_CUTS),
            _ => self.cuts.len(),
        };
        let shown = 1 + page.allow(wanted - 1, CUTS_DIVISOR);
        for cut in &self.cuts[..shown] {
            let more = match cut.sites.len() - 1 {
                0 => String::new(),
                more => format!(" and {more} more"),
            };
            let site = &cut.sites[0];
            match self.among {
                Among::Calls => page.line(format_args!(
                    "  cut {}:{}{more} -> {}",
                    site.file, site.line, cut.to
                )),
                _ => page.line(format_args!("  cut {site}{more}; cost {}", cut.weight)),
            }
        }
        if shown < self.cuts.len() {
            page.line(format_args!("  +{} more to cut", self.cuts.len() - shown));
        }
    }
}

impl Answer for Tangles {
    fn write(&self, page: &mut Page) {
        match self.cycles.len() {
            0 => page.line("no cycles found among exact edges"),
            _ => page.line(format_args!(
                "cycles: {}",
                tally(self.cycles.iter().map(|it| it.level))
            )),
        }
        let shown = page.allow(self.cycles.len(), 1);
        self.cycles[..shown].iter().for_each(|it| it.write(page));
        if shown < self.cycles.len() {
            page.gap();
            page.line(format_args!(
                "+{} left out",
                count(self.cycles.len() - shown, "cycle")
            ));
        }
        self.blind_spots.write(page, self.cycles.is_empty());
    }

    fn is_success(&self) -> bool {
        !self.is_tripped
    }
}
