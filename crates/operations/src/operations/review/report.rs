//! What `review` answers.

use std::cmp::Reverse;

use callweave_facts::{FileId, FileRole};
use callweave_impact::review::{Change, ChangeKind, Comparison};
use callweave_impact::{Node, Risk, Selection, Walker};
use callweave_index::Graph;
use callweave_resolve::Evidence;
use serde::Serialize;

use super::super::impact::nodes_in;
use super::architecture::Architecture;
use super::markdown;
use crate::Project;
use crate::answer::{
    Answer, BlindSpots, Card, Fault, Mention, Page, RouteCard, Site, TestPlan, count, risk_line,
    sites_of, write_faults, write_sites,
};
use crate::audited::Delta;
use crate::hosted::Elsewhere;
use crate::measured::{Coverage, Measured};

/// The risk is the highest of any one symbol's. Only so many, the most used, are scored.
const MOST_SCORED: usize = 40;
// What each list gets of the room that broken places get.
const RETARGETED_DIVISOR: usize = 2;
const UNTOUCHED_DIVISOR: usize = 3;
const CHANGES_DIVISOR: usize = 2;
const TESTS_DIVISOR: usize = 3;

#[derive(Serialize)]
pub(in crate::operations) struct Report {
    pub(super) scope: String,
    pub(super) files: Vec<ChangedFile>,
    pub(super) broken: Vec<Fault>,
    /// Calls that work, and run something else than they did.
    pub(super) retargeted: Vec<Fault>,
    #[serde(flatten)]
    pub(super) architecture: Architecture,
    pub(super) security: Delta,
    /// Production code first.
    pub(super) changes: Vec<Changed>,
    /// Those that may run what changed, likeliest first.
    pub(super) routes: Vec<RouteCard>,
    #[serde(flatten)]
    pub(super) plan: TestPlan,
    pub(super) risk: Risk,
    /// The symbol whose risk that is.
    pub(super) riskiest: Option<String>,
    #[serde(flatten)]
    blind_spots: BlindSpots,
    /// The uses, in other repositories, of what is gone or has another signature.
    #[serde(flatten)]
    pub(super) elsewhere: Elsewhere,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) notice: Option<String>,
    /// Whether the gate tripped.
    pub failed: bool,
    #[serde(skip)]
    pub(super) is_markdown: bool,
}

#[derive(Serialize)]
pub(super) struct ChangedFile {
    file: String,
    status: &'static str,
}

/// A symbol, where it is; or where it was, if it is removed.
#[derive(Serialize)]
pub(super) struct Changed {
    #[serde(flatten)]
    pub place: Mention,
    pub change: ChangeKind,
    pub role: FileRole,
    /// If it was renamed or moved.
    pub was: Option<Mention>,
    /// The earlier and the later, if they differ.
    pub signatures: Option<[String; 2]>,
    /// `None` if other projects cannot see the change; else whether it may break their code.
    pub breaks_api: Option<bool>,
    /// Calls of it on lines that the change left alone, and that are not known to be broken.
    pub untouched_callers: Vec<Site>,
    pub coverage: Option<Coverage>,
}

impl Report {
    /// `unchanged` are files to be taken as changed whole.
    pub(super) fn of<'g>(
        project: &Project,
        comparison: &Comparison<'g>,
        unchanged: &[FileId],
        scope: String,
        security: Delta,
    ) -> Self {
        let graph: &'g Graph = comparison.after;
        let measured = Measured::new(project, graph);
        let findings = comparison.findings();
        let (broken, retargeted): (Vec<Fault>, _) = findings
            .iter()
            .map(|it| Fault::of(graph, it))
            .partition(Fault::is_broken);
        let changes = comparison
            .changes
            .iter()
            .map(|it| Changed::of(comparison, it, &broken, &measured))
            .collect();

        let as_given: Vec<Node<'g>> = unchanged
            .iter()
            .flat_map(|&it| nodes_in(graph, it))
            .collect();
        let seeds = [comparison.seeds(&findings), as_given.clone()].concat();
        let mut walker = Walker::new(graph);
        for file in &comparison.files {
            walker.focus(file.id, file.lines.touched());
        }
        let selection = Selection::of(&mut walker, &seeds);
        let routes = RouteCard::reached(&walker);
        let (risk, riskiest) = highest_risk(comparison, &as_given, &mut walker, &measured).unzip();

        let differing = comparison.files.iter().map(|it| it.id);
        let files = differing
            .clone()
            .chain(unchanged.iter().copied())
            .map(|id| {
                let [old, new] = [comparison.before, comparison.after]
                    .map(|it| it.files().get(id).filter(|it| it.is_indexed()));
                let status = match (old, new) {
                    (None, _) => "added",
                    (_, None) => "removed",
                    _ if unchanged.contains(&id) => "unchanged",
                    _ => "modified",
                };
                ChangedFile {
                    file: new.or(old).map(|it| it.path.clone()).unwrap_or_default(),
                    status,
                }
            });
        Self {
            scope,
            files: files.collect(),
            plan: TestPlan::of(
                graph,
                &selection,
                differing
                    .chain(findings.iter().map(|it| it.file))
                    .chain(unchanged.iter().copied()),
                &measured,
            ),
            broken,
            security,
            retargeted,
            architecture: Architecture::of(comparison, &project.settings.boundaries),
            changes,
            routes,
            risk: risk.unwrap_or_default(),
            riskiest,
            blind_spots: BlindSpots::of(graph, None),
            elsewhere: Elsewhere::of(
                project,
                comparison
                    .changes
                    .iter()
                    .filter(|it| it.kind < ChangeKind::Modified)
                    .filter_map(|it| it.before),
            ),
            notice: measured.notice(),
            failed: false,
            is_markdown: false,
        }
    }

    pub(super) fn headline(&self) -> String {
        let unchanged = match self
            .files
            .iter()
            .filter(|it| it.status == "unchanged")
            .count()
        {
            0 => String::new(),
            files => format!(" ({files} with no change to compare, taken whole)"),
        };
        format!(
            "{}: {}{unchanged}, {}",
            self.scope,
            count(self.files.len(), "file"),
            count(self.changes.len(), "symbol")
        )
    }

    pub(super) fn risk_line(&self) -> String {
        let line = risk_line(&self.risk);
        match self.riskiest.as_ref().filter(|_| self.risk.score > 0) {
            Some(name) => line.replacen(':', &format!(", for {name}:"), 1),
            None => line,
        }
    }

    /// The symbols with another signature, and with calls that were not edited.
    pub(super) fn to_check(&self) -> impl Iterator<Item = &Changed> {
        self.changes
            .iter()
            .filter(|it| it.signatures.is_some() && !it.untouched_callers.is_empty())
    }
}

/// What was there before has its callers in the earlier graph, if the change took it from them.
fn highest_risk<'g>(
    comparison: &Comparison<'g>,
    as_given: &[Node<'g>],
    later: &mut Walker<'g>,
    measured: &Measured<'_>,
) -> Option<(Risk, String)> {
    let mut earlier = Walker::new(comparison.before);
    let changed = comparison.changes.iter().flat_map(|it| match it.kind {
        ChangeKind::Removed | ChangeKind::Renamed | ChangeKind::Moved => {
            it.before.map(|it| (it, true))
        }
        _ => it.after.map(|it| (it, false)),
    });
    let mut symbols: Vec<_> = changed
        .chain(as_given.iter().filter_map(|it| Some((it.symbol?, false))))
        .collect();
    symbols.retain(|it| it.0.role() != FileRole::Test);
    symbols.sort_by_cached_key(|it| {
        Reverse(it.0.use_count() + u32::from(it.0.definition().complexity))
    });
    let risks = symbols
        .into_iter()
        .take(MOST_SCORED)
        .map(|(symbol, is_earlier)| {
            let node = [Node::of(symbol)];
            let risk = match is_earlier {
                true => Risk::of(&mut earlier, &node, None),
                false => Risk::of(later, &node, measured.is_covered(&node)),
            };
            (risk, symbol.qualified_name())
        });
    risks.min_by_key(|it| Reverse(it.0.score))
}

impl Changed {
    fn of<'g>(
        comparison: &Comparison<'g>,
        change: &Change<'g>,
        broken: &[Fault],
        measured: &Measured<'_>,
    ) -> Self {
        let symbol = change.symbol();
        let is_asked = change.kind != ChangeKind::Added && symbol.role() != FileRole::Test
            || change.is_reshaped;
        let mut untouched_callers = sites_of(
            is_asked
                .then(|| comparison.untouched_callers(change))
                .into_iter()
                .flatten(),
        );
        untouched_callers.retain(|site| {
            site.evidence <= Evidence::Inferred
                && !broken
                    .iter()
                    .any(|it| it.line == site.line && it.file == site.file)
        });
        let both = change
            .before
            .zip(change.after)
            .filter(|_| change.is_reshaped);
        Self {
            place: Mention::of(symbol),
            change: change.kind,
            role: symbol.role(),
            was: change
                .before
                .filter(|_| matches!(change.kind, ChangeKind::Renamed | ChangeKind::Moved))
                .map(Mention::of),
            signatures: both
                .map(|(before, after)| [before, after].map(|it| Card::of(it).brief()))
                .filter(|it| it[0] != it[1]),
            breaks_api: change.breaks_api(),
            untouched_callers,
            coverage: change.after.and_then(|it| measured.coverage(Node::of(it))),
        }
    }

    /// What happened to it, with code between backticks.
    pub fn describe(&self) -> String {
        let mut text = match &self.was {
            Some(was) if was.name == self.place.name => format!("moved from {}", was.file),
            Some(was) if was.file == self.place.file => {
                format!("{} from `{}`", self.change.name(), was.name)
            }
            Some(was) => format!("{} from `{}` in {}", self.change.name(), was.name, was.file),
            None if self.signatures.is_some() => String::new(),
            None => self.change.name().to_owned(),
        };
        if let Some([before, after]) = &self.signatures {
            text += &format!(
                "{}`{before}` is now `{after}`",
                if text.is_empty() { "" } else { "; " }
            );
        } else if !self.untouched_callers.is_empty() {
            let calls = count(self.untouched_callers.len(), "call");
            text += &match self.change {
                ChangeKind::Modified => format!("; has {calls}"),
                _ => format!("; {calls} untouched"),
            };
        }
        text + &self
            .coverage
            .as_ref()
            .map_or(String::new(), |it| format!("; {it}"))
    }
}

impl Answer for Report {
    fn write(&self, page: &mut Page) {
        if self.is_markdown {
            return markdown::write(self, page);
        }
        self.notice.iter().for_each(|it| page.line(it));
        if self.files.is_empty() {
            return page.line(format_args!("{}: none", self.scope));
        }
        page.line(self.headline());
        page.line(self.risk_line());
        page.gap();
        match self.broken.len() {
            0 => page.line("broken: none found"),
            places => page.line(format_args!("broken: {places}")),
        }
        write_faults(page, &self.broken, 1);
        self.elsewhere.write(page, RETARGETED_DIVISOR);
        self.architecture.write(page, RETARGETED_DIVISOR);
        self.security.write(page, RETARGETED_DIVISOR);
        if !self.retargeted.is_empty() {
            page.line(format_args!(
                "not edited, and now leading elsewhere: {}",
                self.retargeted.len()
            ));
            write_faults(page, &self.retargeted, RETARGETED_DIVISOR);
        }
        let to_check: Vec<&Changed> = self.to_check().collect();
        for changed in &to_check[..page.allow(to_check.len(), UNTOUCHED_DIVISOR)] {
            let sites: Vec<&Site> = changed.untouched_callers.iter().collect();
            page.line(format_args!(
                "calls of {} not yet touched: {}",
                changed.place.name,
                sites.len()
            ));
            write_sites(page, &sites, UNTOUCHED_DIVISOR * to_check.len().isqrt());
        }
        self.blind_spots.write(page, true);
        page.gap();
        for (heading, wanted, divisor) in [
            (
                "public API, breaking",
                (|it| it.breaks_api == Some(true)) as fn(&Changed) -> bool,
                CHANGES_DIVISOR,
            ),
            (
                "public API, compatible",
                |it| it.breaks_api == Some(false),
                2 * CHANGES_DIVISOR,
            ),
            (
                "changed",
                |it| it.breaks_api.is_none() && it.role != FileRole::Test,
                CHANGES_DIVISOR,
            ),
            (
                "changed in tests",
                |it| it.role == FileRole::Test,
                4 * CHANGES_DIVISOR,
            ),
        ] {
            let changes: Vec<&Changed> = self.changes.iter().filter(|it| wanted(it)).collect();
            if !changes.is_empty() {
                page.line(format_args!("{heading}: {}", changes.len()));
                page.list(&changes, divisor, |it| {
                    format!("  {}  {}", it.place, it.describe())
                });
            }
        }
        page.gap();
        RouteCard::write_row(page, &self.routes, TESTS_DIVISOR);
        self.plan.write(page, TESTS_DIVISOR);
    }

    fn is_success(&self) -> bool {
        !self.failed
    }
}
