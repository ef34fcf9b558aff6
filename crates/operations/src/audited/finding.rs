//! One finding, with its flow, its routes and what was decided about it.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use callweave_facts::FileId;
use callweave_health::Level;
use callweave_impact::{Node, Walker};
use callweave_index::Graph;
use callweave_notes::Triage;
use callweave_security::{Finding, Hit, Rule, Scan, Severity, findings, scan};
use serde::Serialize;

use super::past::Committed;
use super::{Scope, rules_of};
use crate::answer::{Page, RouteCard, clipped};
use crate::{Failure, Project};

/// A route that is further up than so many of a function's callers is not looked for.
const MOST_WALKED: usize = 500;
const MOST_TEXT_CHARACTERS: usize = 140;
const MOST_ROUTES_SHOWN: usize = 4;

/// The verdict that takes an earlier one back.
pub(crate) const OPEN: &str = "open";

#[derive(Clone, Serialize, serde::Deserialize)]
pub(crate) struct Reported {
    pub file: String,
    pub line: u32,
    pub rule: String,
    pub severity: Severity,
    pub cwe: u32,
    pub message: String,
    pub text: String,
    pub fingerprint: String,
    /// From request input to here.
    pub flow: Vec<Place>,
    /// Unguarded ones first.
    pub routes: Vec<Entrance>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suppression: Option<Suppression>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub committed: Option<Committed>,
    /// What it is, wherever its file is.
    #[serde(skip)]
    pub identity: String,
}

#[derive(Clone, Serialize, serde::Deserialize)]
pub(crate) struct Place {
    pub file: String,
    pub line: u32,
    pub text: String,
}

#[derive(Clone, Serialize, serde::Deserialize)]
pub(crate) struct Entrance {
    pub method: String,
    pub path: String,
    pub guarded: bool,
}

#[derive(Clone, Serialize, serde::Deserialize)]
pub(crate) struct Suppression {
    /// `comment`, or the verdict of a triage.
    pub kind: String,
    pub reason: String,
    pub author: Option<String>,
    pub date: Option<String>,
}

pub(crate) struct Auditor {
    pub rules: Vec<Rule>,
    decided: BTreeMap<String, Triage>,
    snapshot: Option<std::sync::Arc<crate::hosted::Snapshot>>,
    /// Why earlier triage is not taken into account.
    pub notice: Option<String>,
}

impl Auditor {
    pub fn new(project: &Project, graph: &Graph, scope: Scope) -> Result<Self, Failure> {
        let decided = project.triage();
        Ok(Self {
            rules: rules_of(project, graph, scope)?,
            notice: decided
                .as_ref()
                .err()
                .map(|it| format!("triage is left out: {it}")),
            decided: decided.unwrap_or_default(),
            snapshot: project.hosting.as_ref().map(|it| it.snapshot.clone()),
        })
    }

    /// The scan is left without its hits.
    pub fn audit(&self, graph: &Graph, files: &[FileId]) -> (Vec<Reported>, Scan) {
        let mut scan = scan(graph, &self.rules, files);
        let mut found = self.report(graph, std::mem::take(&mut scan.hits));
        // A snapshot has no text of the files that hold only secrets. They were searched when it was made.
        scan.unchecked
            .retain(|it| self.snapshot.is_none() || it.1 != "unreadable");
        let carried = self
            .snapshot
            .iter()
            .flat_map(|it| &it.cargo.findings)
            .filter(|it| {
                self.rules.iter().any(|rule| rule.id == it.rule)
                    && graph
                        .files()
                        .find_listed(&it.file)
                        .is_some_and(|it| files.contains(&it))
            });
        for known in carried {
            found.retain(|it| {
                (&it.file, it.line, &it.rule) != (&known.file, known.line, &known.rule)
            });
            let mut known = known.clone();
            known.suppression = self.suppression(&known.fingerprint, known.suppression.take());
            found.insert(
                found.partition_point(|it| it.severity >= known.severity),
                known,
            );
        }
        (found, scan)
    }

    /// On a team server, a comment counts only once it is approved.
    fn suppression(
        &self,
        fingerprint: &str,
        commented: Option<Suppression>,
    ) -> Option<Suppression> {
        let counts = |it: &Suppression| {
            self.snapshot
                .as_ref()
                .is_none_or(|snapshot| snapshot.approves_comment(fingerprint, &it.reason))
        };
        commented
            .filter(counts)
            .or_else(|| self.triaged(fingerprint))
    }

    /// The gravest first; of those, the ones that a request reaches, and with no guard.
    pub fn report(&self, graph: &Graph, hits: Vec<Hit>) -> Vec<Reported> {
        let mut walker = Walker::new(graph);
        let found = findings(graph, &self.rules, hits).into_iter();
        let mut all: Vec<Reported> = found.map(|it| self.describe(&mut walker, it)).collect();
        all.sort_by_key(|it| {
            (
                std::cmp::Reverse(it.severity),
                it.flow.is_empty(),
                it.routes.first().map_or(2, |it| u8::from(it.guarded)),
            )
        });
        all
    }

    pub(super) fn triaged(&self, fingerprint: &str) -> Option<Suppression> {
        let decided = self
            .decided
            .get(fingerprint)
            .filter(|it| it.verdict != OPEN)?;
        Some(Suppression {
            kind: decided.verdict.clone(),
            reason: decided.reason.clone(),
            author: Some(decided.author.clone()),
            date: Some(decided.date.clone()),
        })
    }

    fn describe(
        &self,
        walker: &mut Walker<'_>,
        Finding {
            hit,
            fingerprint,
            ignored,
        }: Finding,
    ) -> Reported {
        let (graph, rule) = (walker.graph, &self.rules[hit.rule]);
        let place = |file: FileId, line: u32| Place {
            file: graph.files()[file].path.clone(),
            line,
            text: clipped(
                graph.text(file).map_or("", |it| it.line(line).trim()),
                MOST_TEXT_CHARACTERS,
            )
            .into_owned(),
        };
        let mut message = match (&*hit.detail, hit.flow.is_empty() && rule.code.is_empty()) {
            ("", _) => rule.title.clone(),
            (detail, true) => format!("{}: {detail}", rule.title),
            (detail, false) => detail.to_owned(),
        };
        if ignored.as_deref() == Some("") {
            message.push_str(" (the comment that would ignore it needs a reason)");
        }
        let commented = ignored
            .filter(|it| !it.is_empty())
            .map(|reason| Suppression {
                kind: "comment".to_owned(),
                reason,
                author: None,
                date: None,
            });
        let suppression = self.suppression(&fingerprint, commented);
        let cards = (!rule.code.is_empty()).then(|| routes_to(walker, hit.file, hit.line));
        let mut routes: Vec<Entrance> = cards
            .into_iter()
            .flatten()
            .map(|it| Entrance {
                method: it.method,
                path: it.path,
                guarded: it.guarded,
            })
            .collect();
        routes.sort_by_key(|it| it.guarded);
        let Place { file, line, text } = place(hit.file, hit.line);
        Reported {
            file,
            line,
            rule: rule.id.clone(),
            severity: hit.severity,
            cwe: rule.cwe,
            message,
            text,
            fingerprint,
            flow: hit.flow.iter().map(|it| place(it.file, it.line)).collect(),
            routes,
            suppression,
            committed: None,
            identity: hit.identity,
        }
    }
}

/// The HTTP routes and tools that may run a line. A command's input is its own user's.
pub(super) fn routes_to(walker: &mut Walker<'_>, file: FileId, line: u32) -> Vec<RouteCard> {
    walker.focus(file, vec![line]);
    walker.find_routes(
        &[Node {
            file,
            symbol: walker.graph.standing_at(file, line),
        }],
        MOST_WALKED,
    );
    let mut cards = RouteCard::reached(walker);
    cards.retain(|it| it.method != callweave_wiring::COMMAND);
    cards
}

impl Reported {
    pub fn is_open(&self) -> bool {
        self.suppression.is_none()
    }

    pub fn level(&self) -> Level {
        match self.severity {
            Severity::Low => Level::Low,
            Severity::Medium => Level::Medium,
            Severity::High => Level::High,
        }
    }

    pub fn write(&self, page: &mut Page) {
        page.line(format_args!("{self}  #{:.8}", self.fingerprint));
        let mut file = "";
        for place in self.flow.iter().take(self.flow.len().saturating_sub(1)) {
            match std::mem::replace(&mut file, &place.file) == place.file {
                true => page.line(format_args!("    :{}  {}", place.line, place.text)),
                false => page.line(format_args!(
                    "    {}:{}  {}",
                    place.file, place.line, place.text
                )),
            }
        }
        if !self.text.is_empty() {
            page.line(format_args!("  > {}", self.text));
        }
        if let Some(Committed {
            commit,
            date,
            file,
            line,
            on_disk,
        }) = &self.committed
        {
            let now = if *on_disk {
                "still on disk"
            } else {
                "gone from the disk, but every clone has it"
            };
            page.line(format_args!(
                "  committed in {commit:.10} on {date}, at {file}:{line}; {now}"
            ));
        }
        page.row_of_at_most(MOST_ROUTES_SHOWN, "  routes", &self.routes, 1);
        if let Some(Suppression {
            kind,
            reason,
            author,
            date,
        }) = &self.suppression
        {
            let by = author
                .as_ref()
                .zip(date.as_ref())
                .map_or(String::new(), |(author, date)| {
                    format!(", {author} on {date}")
                });
            page.line(format_args!("  suppressed ({kind}{by}): {reason}"));
        }
    }
}

impl Display for Reported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}:{}  {} {}: {}",
            self.file,
            self.line,
            self.severity.name(),
            self.rule,
            self.message
        )
    }
}

impl Display for Entrance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} {}{}",
            self.method,
            self.path,
            if self.guarded { "" } else { " [unguarded]" }
        )
    }
}
