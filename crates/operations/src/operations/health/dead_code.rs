use callweave_facts::DefinitionKind;
use callweave_health::Level;
use callweave_health::dead::{self, Entry, Kind, Verdict};
use callweave_index::Graph;
use clap::{Args, ValueEnum};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, BlindSpots, Mention, Page, count};
use crate::catalogue::Operation;
use crate::operations::flags::{Flags, tally};
use crate::session::Session;
use crate::{Failure, Toolset};

/// Code, files, dependencies and Helm values that nothing uses, the surest first.
///
/// High confidence means that no live code spells the name. Lower ones say what may use it all the same.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::operations) struct DeadCode {
    /// Only this file or folder, or what a glob matches
    path: Option<String>,
    /// The least confidence to list; text stops at medium unless this is given
    #[arg(long, value_name = "LEVEL")]
    confidence: Option<Confidence>,
    #[command(flatten)]
    #[serde(skip)]
    flags: Flags,
}

#[derive(Clone, Copy, ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Confidence {
    Low,
    Medium,
    High,
}

#[derive(Serialize)]
pub(in crate::operations) struct Unused {
    symbols: Vec<Finding>,
    files: Vec<Finding>,
    dependencies: Vec<Finding>,
    helm_values: Vec<Finding>,
    #[serde(flatten)]
    blind_spots: BlindSpots,
    #[serde(skip)]
    least_shown: Level,
    #[serde(skip)]
    is_tripped: bool,
}

#[derive(Serialize)]
struct Finding {
    #[serde(flatten)]
    place: Mention,
    confidence: Level,
    #[serde(skip_serializing_if = "Option::is_none")]
    category: Option<Kind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<DefinitionKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lines: Option<u32>,
    reason: String,
}

impl Finding {
    fn of(place: Mention, kind: Option<DefinitionKind>, verdict: Verdict) -> Self {
        Self {
            place,
            confidence: verdict.confidence,
            category: Some(verdict.kind),
            kind,
            lines: Some(verdict.lines),
            reason: verdict.reason,
        }
    }

    fn of_entry(
        Entry {
            file,
            line,
            name,
            confidence,
            reason,
        }: Entry,
    ) -> Self {
        let place = Mention { file, line, name };
        Self {
            place,
            confidence,
            category: None,
            kind: None,
            lines: None,
            reason,
        }
    }

    fn line(&self) -> String {
        let place = if self.place.name.is_empty() {
            self.place.file.clone()
        } else {
            self.place.to_string()
        };
        let size = self.lines.map_or(String::new(), |it| {
            format!(" ({})", count(it as usize, "line"))
        });
        format!("  {place}{size}: {}", self.reason)
    }
}

impl Operation for DeadCode {
    const NAME: &str = "dead-code";
    const TOOLSET: Option<Toolset> = Some(Toolset::Health);
    type Answer = Unused;

    fn run(&self, session: &Session<'_>) -> Result<Unused, Failure> {
        let filter = self.flags.filter(session, self.path.as_deref())?;
        let graph: &Graph = session.graph()?;
        let found = dead::find(graph, &session.project.settings.dead_code);
        let least = self.confidence.map(|it| match it {
            Confidence::Low => Level::Low,
            Confidence::Medium => Level::Medium,
            Confidence::High => Level::High,
        });
        let symbols = found
            .symbols
            .into_iter()
            .map(|(it, verdict)| Finding::of(Mention::of(it), Some(it.definition().kind), verdict));
        let files = found
            .files
            .into_iter()
            .map(|(it, verdict)| Finding::of(Mention::top(&graph.files()[it].path), None, verdict));
        let entries = |all: Vec<Entry>| all.into_iter().map(Finding::of_entry).collect();
        let mut lists: [Vec<Finding>; 4] = [
            symbols.collect(),
            files.collect(),
            entries(found.dependencies),
            entries(found.helm_values),
        ];
        for list in &mut lists {
            list.retain(|it| {
                filter.admits_path(&it.place.file)
                    && least.is_none_or(|least| it.confidence >= least)
            });
        }
        let is_tripped = self
            .flags
            .is_tripped(lists.iter().flatten().map(|it| it.confidence));
        let [symbols, files, dependencies, helm_values] = lists;
        // What trips a gate is always listed.
        let usual = if self.flags.is_tripped([Level::Low]) {
            Level::Low
        } else {
            Level::Medium
        };
        Ok(Unused {
            symbols,
            files,
            dependencies,
            helm_values,
            blind_spots: BlindSpots::of(graph, None),
            least_shown: least.unwrap_or(usual),
            is_tripped,
        })
    }
}

impl Answer for Unused {
    fn write(&self, page: &mut Page) {
        let lists = [
            &self.symbols,
            &self.files,
            &self.dependencies,
            &self.helm_values,
        ];
        let all = || lists.into_iter().flatten();
        let surely: u32 = all()
            .filter(|it| it.confidence == Level::High)
            .filter_map(|it| it.lines)
            .sum();
        match (all().count(), surely) {
            (0, _) => page.line("nothing unused was found"),
            (_, 0) => page.line(format_args!(
                "unused: {}",
                tally(all().map(|it| it.confidence))
            )),
            _ => page.line(format_args!(
                "unused: {}; {} can surely go",
                tally(all().map(|it| it.confidence)),
                count(surely as usize, "line")
            )),
        }
        for (level, divisor) in [(Level::High, 1), (Level::Medium, 2), (Level::Low, 4)]
            .into_iter()
            .filter(|it| it.0 >= self.least_shown)
        {
            for (heading, list, category) in [
                ("unreachable", &self.symbols, Some(Kind::Unreachable)),
                ("files", &self.files, None),
                ("dependencies", &self.dependencies, None),
                ("Helm values", &self.helm_values, None),
                ("test-only", &self.symbols, Some(Kind::TestOnly)),
                ("exported but unused", &self.symbols, Some(Kind::Exported)),
            ] {
                let own: Vec<&Finding> = list
                    .iter()
                    .filter(|it| {
                        it.confidence == level && (category.is_none() || it.category == category)
                    })
                    .collect();
                if !own.is_empty() {
                    page.line(format_args!("{heading}, {}: {}", level.name(), own.len()));
                    page.list(&own, divisor, |it| it.line());
                }
            }
        }
        if all().any(|it| it.category == Some(Kind::Exported) && it.confidence == Level::Medium) {
            page.line(
                "if no other project uses this one, `library = false` in callweave.toml finds more",
            );
        }
        if all().any(|it| it.confidence < self.least_shown) {
            let command = page.command_with(DeadCode::NAME, "confidence", "low");
            page.line(format_args!("the low ones are probably in use: {command}"));
        }
        self.blind_spots.write(page, true);
    }

    fn is_success(&self) -> bool {
        !self.is_tripped
    }
}
