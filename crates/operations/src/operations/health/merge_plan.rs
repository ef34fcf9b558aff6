//! The plan for merging one group of copies.

use callweave_health::duplicates::{Group, Home, MOST_COMPARED, Plan, Risk, RiskKind};
use callweave_impact::{Basis, Node, Selection, Walker};
use callweave_index::Graph;
use callweave_resolve::Evidence;
use serde::Serialize;

use crate::Project;
use crate::answer::{Mention, Page, Site, TestPlan, clipped, sites_of, write_sites};
use crate::measured::Measured;

/// Enough to tell one string from another.
const MOST_VALUE_CHARACTERS: usize = 40;
/// Enough for three signatures of a usual length.
const MOST_RISK_CHARACTERS: usize = 400;

#[derive(Serialize)]
pub(super) struct MergePlan {
    name: String,
    home: Place,
    parameters: Vec<Parameter>,
    /// The code that some members have and others lack.
    departures: Vec<Departure>,
    /// How many members, from the first on, `parameters` and `departures` cover.
    members_compared: usize,
    /// The calls of the members, and their uses as values.
    sites: Vec<Site>,
    #[serde(flatten)]
    tests: TestPlan,
    risks: Vec<Risk>,
    #[serde(skip)]
    members: usize,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Place {
    Type(Mention),
    Base(Mention),
    File {
        file: String,
        new_importers: Vec<String>,
    },
    NewFile {
        folder: String,
        ties: Vec<Mention>,
    },
}

#[derive(Serialize)]
struct Parameter {
    /// In the first member.
    line: u32,
    constant: bool,
    /// By member.
    values: Vec<Option<String>>,
}

#[derive(Serialize)]
struct Departure {
    file: String,
    line: u32,
    last_line: u32,
    /// Of the first line.
    text: String,
}

impl MergePlan {
    pub fn of<'g>(project: &Project, graph: &'g Graph, group: &Group<'g>) -> Self {
        let plan = Plan::of(group);
        let seeds: Vec<Node<'g>> = group.members.iter().map(|it| Node::of(it.symbol)).collect();
        let (selection, measured) = (
            Selection::of(&mut Walker::new(graph), &seeds),
            Measured::new(project, graph),
        );
        let is_reached = selection.tests.iter().any(|it| it.basis != Basis::Guess);
        let untested = match measured.is_covered(&seeds) {
            Some(false) => Some("no test ran them, as measured"),
            None if !is_reached => Some("no test reaches them by calls"),
            _ => None,
        };
        let mut risks = plan.risks;
        risks.extend(untested.map(|it| Risk {
            kind: RiskKind::Untested,
            reason: it.to_owned(),
        }));
        let parameters = plan.differences.parameters.into_iter().map(|it| Parameter {
            line: it.line,
            constant: it.is_constant,
            values: it.values,
        });
        let departures = plan.differences.departures.iter().map(|it| Departure {
            file: it.symbol.path().to_owned(),
            line: *it.lines.start(),
            last_line: *it.lines.end(),
            text: graph
                .text(it.symbol.file)
                .map_or("", |text| text.line(*it.lines.start()).trim())
                .to_owned(),
        });
        Self {
            name: plan.name,
            home: Place::of(graph, plan.home),
            parameters: parameters.collect(),
            departures: departures.collect(),
            members_compared: seeds.len().min(MOST_COMPARED),
            sites: sites_of(plan.uses),
            tests: TestPlan::of(graph, &selection, seeds.iter().map(|it| it.file), &measured),
            risks,
            members: seeds.len(),
        }
    }

    pub fn write(&self, page: &mut Page) {
        page.gap();
        page.line(format_args!("name: {}", self.name));
        self.home.write(page);
        self.write_differences(page);
        if !self.risks.is_empty() {
            page.line("risks:");
            let most = page.characters().min(MOST_RISK_CHARACTERS);
            self.risks
                .iter()
                .for_each(|it| page.line(format_args!("  {}", clipped(&it.reason, most))));
        }
        page.gap();
        let (doubtful, sure): (Vec<&Site>, _) = self
            .sites
            .iter()
            .partition(|it| it.evidence == Evidence::Ambiguous);
        match sure.len() {
            0 => page.line("no callers found"),
            callers => page.line(format_args!(
                "callers, to change where the name or the parameters do: {callers}"
            )),
        }
        write_sites(page, &sure, 1);
        if !doubtful.is_empty() {
            page.line(format_args!(
                "ambiguous, may call something else: {}",
                doubtful.len()
            ));
            write_sites(page, &doubtful, 4);
        }
        self.tests.write(page, 2);
    }

    fn write_differences(&self, page: &mut Page) {
        let among = match self.members_compared < self.members {
            true => format!("the first {} members", self.members_compared),
            false => "each member".to_owned(),
        };
        match self.parameters.len() {
            0 => page.line("new parameters: none"),
            _ => page.line(format_args!(
                "new parameters, with their values in {among}:"
            )),
        }
        page.list(&self.parameters, 1, |parameter| {
            let values = parameter.values.iter().map(|it| {
                let words = it.as_deref().unwrap_or("(absent)").split_whitespace();
                clipped(&Vec::from_iter(words).join(" "), MOST_VALUE_CHARACTERS).into_owned()
            });
            format!(
                "  line {}  {}",
                parameter.line,
                Vec::from_iter(values).join(" | ")
            )
        });
        if !self.departures.is_empty() {
            page.line("code that is not in all:");
        }
        page.list(&self.departures, 2, |it| {
            let until = if it.last_line > it.line {
                format!("-{}", it.last_line)
            } else {
                String::new()
            };
            format!(
                "  {}:{}{until}  {}",
                it.file,
                it.line,
                clipped(&it.text, 2 * MOST_VALUE_CHARACTERS)
            )
        });
    }
}

impl Place {
    fn of(graph: &Graph, home: Home<'_>) -> Self {
        let path = |file| graph.files()[file].path.clone();
        match home {
            Home::Type(holder) => Self::Type(Mention::of(holder)),
            Home::Base(base) => Self::Base(Mention::of(base)),
            Home::File { file, importers } => Self::File {
                file: path(file),
                new_importers: importers.into_iter().map(path).collect(),
            },
            Home::NewFile { folder, ties } => Self::NewFile {
                folder: folder.to_owned(),
                ties: Mention::all(ties),
            },
        }
    }

    fn write(&self, page: &mut Page) {
        match self {
            Self::Type(holder) => page.line(format_args!("home: {holder}, which holds them all")),
            Self::Base(base) => page.line(format_args!("home: {base}, their nearest common base")),
            Self::File {
                file,
                new_importers,
            } if new_importers.is_empty() => {
                page.line(format_args!(
                    "home: {file}, which adds no dependency between files"
                ));
            }
            Self::File {
                file,
                new_importers,
            } => {
                page.line(format_args!("home: {file}, which closes no import cycle"));
                page.row("  to be imported by", new_importers, 4);
            }
            Self::NewFile { folder, ties } => {
                let folder = if folder.is_empty() { "." } else { folder };
                page.line(format_args!(
                    "home: a new module under {folder}/, as each of their files would close an import cycle"
                ));
                page.row("  to move with it or pass in", ties, 4);
            }
        }
    }
}
