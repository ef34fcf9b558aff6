use callweave_facts::FileRole;
use callweave_health::Level;
use callweave_health::duplicates::{
    self, Group, Kind, LEAST_LINES, LEAST_SIMILARITY, LEAST_TOKENS, Options,
};
use callweave_index::Graph;
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::merge_plan::MergePlan;
use crate::answer::{Answer, BlindSpots, Mention, Page, count};
use crate::catalogue::Operation;
use crate::operations::flags::Flags;
use crate::session::Session;
use crate::targets::{Others, choose_symbol};
use crate::{Failure, Toolset};

/// A listed group's members get this small a part of the room, so that one large group does not fill the page.
const MEMBERS_DIVISOR: usize = 4;
/// A copy, and what it is a copy of.
const LEAST_MEMBERS_SHOWN: usize = 2;

/// Functions that are copies of one another, by the lines that a merge would save; or a plan for one merge.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::operations) struct Duplicates {
    /// Only the groups with a member in this file, folder or glob
    path: Option<String>,
    /// Plan the merge of this function's group: a name, a home, parameters, callers, tests and risks
    #[arg(long, value_name = "TARGET")]
    plan: Option<String>,
    /// The least similarity of a near copy, from 0.7 (the default) to 1
    #[arg(long, value_name = "RATIO")]
    similarity: Option<f64>,
    /// Also compare test code
    #[arg(long)]
    #[serde(default)]
    tests: bool,
    #[command(flatten)]
    #[serde(skip)]
    flags: Flags,
}

#[derive(Serialize)]
pub(in crate::operations) struct Copies {
    groups: Vec<Listed>,
    /// By the groups whose level is not low.
    lines_saved: u32,
    /// How many functions were large enough, in the whole project.
    compared: usize,
    /// The function whose plan was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<Mention>,
    #[serde(skip_serializing_if = "Option::is_none")]
    plan: Option<MergePlan>,
    other_matches: Others,
    #[serde(flatten)]
    blind_spots: BlindSpots,
    #[serde(skip)]
    with_tests: bool,
    #[serde(skip)]
    is_tripped: bool,
}

#[derive(Serialize)]
struct Listed {
    kind: Kind,
    level: Level,
    similarity: f64,
    lines_saved: u32,
    reasons: Vec<String>,
    members: Vec<Member>,
}

#[derive(Serialize)]
struct Member {
    #[serde(flatten)]
    place: Mention,
    last_line: u32,
    /// Of code.
    lines: u32,
    /// How it is like the first member.
    kind: Kind,
    similarity: f64,
}

impl Operation for Duplicates {
    const NAME: &str = "duplicates";
    const TOOLSET: Option<Toolset> = Some(Toolset::Health);
    type Answer = Copies;

    fn run(&self, session: &Session<'_>) -> Result<Copies, Failure> {
        let similarity = self.similarity.unwrap_or(LEAST_SIMILARITY);
        if !(LEAST_SIMILARITY..=1.0).contains(&similarity) {
            return Err(Failure::Usage(format!(
                "the similarity must be from {LEAST_SIMILARITY} to 1, not {similarity}"
            )));
        }
        let filter = self.flags.filter(session, self.path.as_deref())?;
        let graph: &Graph = session.graph()?;
        let chosen = self
            .plan
            .as_ref()
            .map(|it| choose_symbol(session, it, "duplicates --plan"));
        let (target, others) = chosen.transpose()?.unzip();
        let with_tests = self.tests || target.is_some_and(|it| it.role() == FileRole::Test);
        let found = duplicates::find(
            graph,
            Options {
                similarity,
                with_tests,
            },
        );
        let mut groups: Vec<&Group<'_>> = found.groups.iter().collect();
        groups.retain(|it| {
            it.members
                .iter()
                .any(|it| filter.admits_path(it.symbol.path()))
        });
        if let Some(target) = target {
            let group_of = |symbol| {
                groups
                    .iter()
                    .find(|it| it.members.iter().any(|it| it.symbol == symbol))
            };
            groups = Vec::from_iter(target.outwards().find_map(group_of).copied());
        }
        let worthwhile = groups.iter().filter(|it| it.level > Level::Low);
        Ok(Copies {
            lines_saved: worthwhile.map(|it| it.lines_saved).sum(),
            compared: found.compared,
            target: target.map(Mention::of),
            plan: target
                .and(groups.first())
                .map(|it| MergePlan::of(session.project, graph, it)),
            other_matches: others.unwrap_or(Others(Vec::new())),
            blind_spots: BlindSpots::of(graph, None),
            with_tests,
            is_tripped: self.flags.is_tripped(groups.iter().map(|it| it.level)),
            groups: groups.into_iter().map(Listed::of).collect(),
        })
    }
}

impl Listed {
    fn of(group: &Group<'_>) -> Self {
        let members = group.members.iter().map(|it| Member {
            place: Mention::of(it.symbol),
            last_line: it.symbol.definition().last_line,
            lines: it.lines,
            kind: it.kind,
            similarity: it.similarity,
        });
        Self {
            kind: group.kind,
            level: group.level,
            similarity: group.similarity,
            lines_saved: group.lines_saved,
            reasons: group.reasons.clone(),
            members: members.collect(),
        }
    }

    fn write(&self, page: &mut Page, divisor: usize) {
        let likeness = |kind: Kind, similarity: f64| match kind {
            Kind::Near => format!("near {similarity:.2}"),
            _ => kind.name().to_owned(),
        };
        page.line(format_args!(
            "saves {}, {}, {}: {}",
            count(self.lines_saved as usize, "line"),
            self.level.name(),
            likeness(self.kind, self.similarity),
            self.reasons.join("; ")
        ));
        let shown =
            LEAST_MEMBERS_SHOWN + page.allow(self.members.len() - LEAST_MEMBERS_SHOWN, divisor);
        for (place, member) in self.members[..shown].iter().enumerate() {
            let own = likeness(member.kind, member.similarity);
            match place == 0 || own == likeness(self.kind, self.similarity) {
                true => page.line(format_args!("  {}", member.place)),
                false => page.line(format_args!("  {}  [{own}]", member.place)),
            }
        }
        if shown < self.members.len() {
            page.line(format_args!("  +{} more", self.members.len() - shown));
        }
    }
}

impl Copies {
    fn write_limits(&self, page: &mut Page) {
        let tests = if self.with_tests { "" } else { "tests, " };
        page.line(format_args!(
            "not compared: {tests}generated and vendored code, and functions under {LEAST_LINES} lines or {LEAST_TOKENS} tokens"
        ));
        self.blind_spots.write(page, true);
    }

    fn write_list(&self, page: &mut Page) {
        let compared = count(self.compared, "function");
        let Some(first) = self.groups.first().map(|it| &it.members[0].place) else {
            page.line(format_args!("no copies found; {compared} compared"));
            return self.write_limits(page);
        };
        let low = match self
            .groups
            .iter()
            .filter(|it| it.level == Level::Low)
            .count()
        {
            0 => String::new(),
            low => format!(" ({low} low: probably apart on purpose, listed last)"),
        };
        page.line(format_args!(
            "copies: {}{low}, {} to save; {compared} compared",
            count(self.groups.len(), "group"),
            count(self.lines_saved as usize, "line"),
        ));
        let shown = page.allow(self.groups.len(), 1);
        self.groups[..shown]
            .iter()
            .for_each(|it| it.write(page, MEMBERS_DIVISOR));
        if shown < self.groups.len() {
            page.line(format_args!(
                "+{} left out",
                count(self.groups.len() - shown, "group")
            ));
        }
        let target = format!("{}:{}", first.file, first.line);
        page.line(format_args!(
            "a merge plan, by any member: {}",
            page.command_with("duplicates", "plan", &target)
        ));
    }
}

impl Answer for Copies {
    fn write(&self, page: &mut Page) {
        self.other_matches.write(page);
        match (&self.target, &self.plan) {
            (None, _) => self.write_list(page),
            (Some(target), None) => {
                page.line(format_args!("no copy found of {target}"));
                self.write_limits(page);
            }
            (Some(_), Some(plan)) => {
                self.groups[0].write(page, 1);
                plan.write(page);
            }
        }
    }

    fn is_success(&self) -> bool {
        !self.is_tripped
    }
}
