use std::collections::BTreeMap;

use callweave_documents::decisions::Register;
use callweave_health::Level;
use callweave_health::architecture::cycles::{self, Among};
use callweave_health::dead::{self, Kind};
use callweave_health::duplicates;
use callweave_index::Graph;
use callweave_search::Filter;
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cycles::Tangle;
use super::decisions::Stale;
use super::hotspots;
use crate::answer::{Answer, BlindSpots, Breach, Page, count};
use crate::catalogue::Operation;
use crate::measured::Measured;
use crate::operations::flags::{Flags, tally};
use crate::past::Past;
use crate::session::Session;
use crate::{Failure, Project, Toolset};

// A step's value is counted in lines that nobody has to read again. These are what other gains are held to be worth.
const DEPENDENCY_VALUE: u32 = 30;
const HELM_VALUE: u32 = 10;
const VIOLATION_VALUE: u32 = 60;
const CYCLE_MEMBER_VALUE: u32 = 20;
const STALE_REFERENCE_VALUE: u32 = 10;
/// A hotspot is high from a score of 5,000, which makes it worth 100.
const HOTSPOT_POINTS_TO_A_LINE: u32 = 50;
/// The most places to edit in a small step, and in a middling one.
const MOST_SMALL_EDITS: u32 = 3;
const MOST_MEDIUM_EDITS: u32 = 15;
const MOST_NAMED: usize = 4;

/// One plan across dead code, copies, cycles, boundaries, hotspots and decisions, by value, effort and safety.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::operations) struct Cleanup {
    /// Only the steps in this file, folder or glob
    path: Option<String>,
    #[command(flatten)]
    #[serde(skip)]
    flags: Flags,
}

#[derive(Serialize)]
pub(in crate::operations) struct Plan {
    steps: Vec<Step>,
    #[serde(flatten)]
    blind_spots: BlindSpots,
    #[serde(skip)]
    is_tripped: bool,
}

#[derive(Serialize)]
struct Step {
    file: String,
    line: u32,
    action: String,
    reason: String,
    /// The command that tells more.
    report: &'static str,
    /// As that report has it.
    level: Level,
    value: u32,
    effort: Effort,
    safety: Safety,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Effort {
    Small,
    Medium,
    Large,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Safety {
    /// No behaviour changes.
    Safe,
    /// Its reason is to be checked, or the tests run.
    Check,
    Risky,
}

impl Effort {
    fn of(edits: u32) -> Self {
        match edits {
            ..=MOST_SMALL_EDITS => Self::Small,
            _ if edits <= MOST_MEDIUM_EDITS => Self::Medium,
            _ => Self::Large,
        }
    }
}

impl Safety {
    fn of_deletion(confidence: Level) -> Self {
        if confidence == Level::High {
            Self::Safe
        } else {
            Self::Check
        }
    }
}

impl Step {
    /// Each grade of effort or of risk divides a value by three.
    fn priority(&self) -> f64 {
        f64::from(self.value) / 3f64.powi(self.effort as i32 + self.safety as i32)
    }
}

impl Operation for Cleanup {
    const NAME: &str = "cleanup";
    const TOOLSET: Option<Toolset> = Some(Toolset::Health);
    type Answer = Plan;

    fn run(&self, session: &Session<'_>) -> Result<Plan, Failure> {
        let filter = self.flags.filter(session, self.path.as_deref())?;
        let graph: &Graph = session.graph()?;
        let mut planner = Planner {
            project: session.project,
            graph,
            filter: &filter,
            steps: Vec::new(),
        };
        let found = dead::find(graph, &session.project.settings.dead_code);
        planner.deletions(&found);
        planner.merges(&found);
        planner.cuts();
        planner.violations();
        planner.splits(&Past::whole(session)?);
        planner.references();
        let mut steps = planner.steps;
        steps.retain(|it| filter.admits_path(&it.file));
        steps.sort_by(|a, b| b.priority().total_cmp(&a.priority()));
        Ok(Plan {
            is_tripped: self.flags.is_tripped(steps.iter().map(|it| it.level)),
            steps,
            blind_spots: BlindSpots::of(graph, None),
        })
    }
}

/// Low findings are left to their own reports.
struct Planner<'p> {
    project: &'p Project,
    graph: &'p Graph,
    filter: &'p Filter,
    steps: Vec<Step>,
}

fn some_of(names: &[String]) -> String {
    match names.split_at(names.len().min(MOST_NAMED)) {
        (all, []) => all.join(", "),
        (first, rest) => format!("{} and {} more", first.join(", "), rest.len()),
    }
}

impl Planner<'_> {
    fn deletions(&mut self, found: &dead::Dead<'_>) {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (symbol, verdict) in found
            .symbols
            .iter()
            .filter(|it| it.1.confidence > Level::Low)
        {
            groups
                .entry((symbol.path(), verdict.confidence, verdict.kind))
                .or_default()
                .push((symbol, verdict));
        }
        let step = |file: &str, line, action, reason: &str, level, value| Step {
            file: file.to_owned(),
            line,
            action,
            reason: reason.to_owned(),
            report: "dead-code",
            level,
            value,
            effort: Effort::Small,
            safety: Safety::of_deletion(level),
        };
        for ((file, level, kind), group) in groups {
            let names: Vec<String> = group.iter().map(|it| it.0.qualified_name()).collect();
            let (line, lines) = (
                group[0].0.definition().line,
                group.iter().map(|it| it.1.lines).sum(),
            );
            let reason = if group.len() == 1 || kind != Kind::Unreachable {
                &group[0].1.reason
            } else {
                "no live code is known to use them"
            };
            self.steps.push(Step {
                // Its tests go or move too.
                effort: if kind == Kind::TestOnly {
                    Effort::Medium
                } else {
                    Effort::Small
                },
                ..step(
                    file,
                    line,
                    format!("delete {}", some_of(&names)),
                    reason,
                    level,
                    lines,
                )
            });
        }
        for (file, verdict) in found.files.iter().filter(|it| it.1.confidence > Level::Low) {
            let path = &self.graph.files()[*file].path;
            self.steps.push(Step {
                effort: if verdict.kind == Kind::TestOnly {
                    Effort::Medium
                } else {
                    Effort::Small
                },
                ..step(
                    path,
                    1,
                    "delete the file".to_owned(),
                    &verdict.reason,
                    verdict.confidence,
                    verdict.lines,
                )
            });
        }
        for (entries, noun, value) in [
            (&found.dependencies, "dependency", DEPENDENCY_VALUE),
            (&found.helm_values, "value", HELM_VALUE),
        ] {
            let entries = entries.iter().filter(|it| it.confidence > Level::Low);
            self.steps.extend(entries.map(|it| {
                step(
                    &it.file,
                    it.line,
                    format!("remove the {noun} {}", it.name),
                    &it.reason,
                    it.confidence,
                    value,
                )
            }));
        }
    }

    /// A copy that is dead is deleted, not merged.
    fn merges(&mut self, dead: &dead::Dead<'_>) {
        let is_dead = |symbol| {
            dead.symbols
                .iter()
                .take_while(|it| it.1.confidence == Level::High)
                .any(|it| it.0 == symbol)
        };
        for group in duplicates::find(self.graph, duplicates::Options::default())
            .groups
            .iter()
            .filter(|it| it.level > Level::Low)
        {
            let mut live: Vec<_> = group
                .members
                .iter()
                .filter(|it| !is_dead(it.symbol))
                .collect();
            if live.len() < 2 {
                continue;
            }
            live.sort_by_key(|it| !self.filter.admits_path(it.symbol.path()));
            let names: Vec<String> = live.iter().map(|it| it.symbol.qualified_name()).collect();
            let is_near = group.kind == duplicates::Kind::Near;
            self.steps.push(Step {
                file: live[0].symbol.path().to_owned(),
                line: live[0].symbol.definition().line,
                action: format!("merge {}", some_of(&names)),
                reason: group.reasons.join("; "),
                report: "duplicates",
                level: group.level,
                value: group.lines_saved * (live.len() as u32 - 1)
                    / (group.members.len() as u32 - 1),
                effort: Effort::of(live.len() as u32 * if is_near { MOST_SMALL_EDITS } else { 1 }),
                safety: if is_near {
                    Safety::Risky
                } else {
                    Safety::Check
                },
            });
        }
    }

    fn cuts(&mut self) {
        let found = cycles::find(self.graph, &[Among::Files, Among::Packages]);
        for cycle in found.iter().filter(|it| it.level > Level::Low) {
            let tangle = Tangle::of(self.graph, cycle);
            let mut sites = tangle.cuts.iter().flat_map(|it| &it.sites);
            let Some(site) = sites.find(|it| self.filter.admits_path(&it.file)) else {
                continue;
            };
            let others = if tangle.cuts.len() > 1 {
                format!(" and {}", count(tangle.cuts.len() - 1, "more link"))
            } else {
                String::new()
            };
            self.steps.push(Step {
                file: site.file.clone(),
                line: site.line,
                action: format!("cut the link to {}{others}", site.target),
                reason: format!("that ends a cycle of {}", tangle.size()),
                report: "cycles",
                level: cycle.level,
                value: CYCLE_MEMBER_VALUE * cycle.members.len() as u32,
                effort: Effort::of(tangle.cuts.iter().map(|it| it.weight).sum()),
                safety: Safety::Check,
            });
        }
    }

    fn violations(&mut self) {
        let rules = &self.project.settings.boundaries;
        for violation in rules.violations(self.graph, self.graph.files().ids()) {
            let breach = Breach::of(self.graph, rules, &violation);
            self.steps.push(Step {
                action: format!("stop using {}", breach.site.target),
                reason: breach.heading(),
                report: "boundaries",
                level: breach.level,
                value: VIOLATION_VALUE,
                effort: Effort::of(1 + breach.site.names.len() as u32),
                safety: Safety::Check,
                line: breach.site.line,
                file: breach.site.file,
            });
        }
    }

    fn splits(&mut self, past: &Past) {
        let (history, measured) = (
            past.history.as_ref(),
            Measured::new(self.project, self.graph),
        );
        for hotspot in hotspots::ranking(self.graph, self.filter, history, &measured)
            .iter()
            .filter(|it| it.level > Level::Low)
        {
            let (path, Some(worst)) = (
                &self.graph.files()[hotspot.file].path,
                hotspot.functions.first(),
            ) else {
                continue;
            };
            let verb = if hotspot.is_tested {
                "split"
            } else {
                "test, then split"
            };
            self.steps.push(Step {
                file: path.clone(),
                line: worst.definition().line,
                action: format!(
                    "{verb} {}",
                    some_of(&Vec::from_iter(
                        hotspot.functions.iter().map(|it| it.qualified_name())
                    ))
                ),
                reason: hotspots::reasons(hotspot, history.map(|it| it.file(path).churn()))
                    .join("; "),
                report: "hotspots",
                level: hotspot.level,
                value: hotspot.score / HOTSPOT_POINTS_TO_A_LINE,
                effort: Effort::Large,
                safety: if hotspot.is_tested {
                    Safety::Check
                } else {
                    Safety::Risky
                },
            });
        }
    }

    fn references(&mut self) {
        let register = Register::of(self.graph);
        let flaws = register.survey(self.graph).flaws;
        let stale = flaws.iter().map(|it| Stale::of(self.graph, &register, it));
        self.steps
            .extend(stale.filter(|it| it.level > Level::Low).map(|it| Step {
                file: it.file,
                line: it.line,
                action: "update the reference".to_owned(),
                reason: it.reason,
                report: "decisions",
                level: it.level,
                value: STALE_REFERENCE_VALUE,
                effort: Effort::Small,
                safety: Safety::Safe,
            }));
    }
}

impl Answer for Plan {
    fn write(&self, page: &mut Page) {
        if self.steps.is_empty() {
            page.line("nothing to clean up: no report has a high or medium finding");
            return self.blind_spots.write(page, true);
        }
        let safe = self
            .steps
            .iter()
            .filter(|it| it.safety == Safety::Safe)
            .count();
        page.line(format_args!(
            "{} ({}), {safe} safe; the best value for effort and risk first",
            count(self.steps.len(), "step"),
            tally(self.steps.iter().map(|it| it.level))
        ));
        let shown = page.allow(self.steps.len(), 1);
        for (step, number) in self.steps[..shown].iter().zip(1..) {
            let effort = ["small", "medium", "large"][step.effort as usize];
            let safety = ["safe", "check first", "risky"][step.safety as usize];
            page.line(format_args!(
                "{number}. {}:{}  {}",
                step.file, step.line, step.action
            ));
            page.line(format_args!(
                "   value {}, {effort}, {safety} [{}]: {}",
                step.value, step.report, step.reason
            ));
        }
        if shown < self.steps.len() {
            page.line(format_args!(
                "+{} left out",
                count(self.steps.len() - shown, "step")
            ));
        }
    }

    fn is_success(&self) -> bool {
        !self.is_tripped
    }
}
