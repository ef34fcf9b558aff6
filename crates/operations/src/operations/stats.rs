use std::collections::BTreeMap;

use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, Page, count};
use crate::catalogue::Operation;
use crate::session::Session;
use crate::usage::{Event, Record, now};
use crate::{Access, Failure, Toolset};

const USUAL_DAYS: u32 = 30;
const SECONDS_IN_A_DAY: u64 = 24 * 60 * 60;
/// A file that is opened later than this after an answer was probably found in some other way.
const FOLLOWING_SECONDS: u64 = 10 * 60;

/// How this project's tools were used on this machine: calls, times and tokens.
///
/// With an agent's hooks installed, also how often it went on to read or edit a file that an answer named.
/// Nothing is sent anywhere.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Stats {
    /// How far back to count [default: 30]
    #[arg(long, value_name = "N")]
    days: Option<u32>,
    /// Delete the counts
    #[arg(long)]
    #[serde(default)]
    reset: bool,
}

#[derive(Serialize)]
pub(super) struct Counts {
    days: u32,
    /// False if the `stats` setting is off.
    counting: bool,
    /// Whether hooks reported any read or edit. Without that, `then_read` and `then_edited` say nothing.
    hooks_seen: bool,
    tools: BTreeMap<String, Tool>,
}

#[derive(Default, Serialize)]
struct Tool {
    calls: usize,
    failed: usize,
    median_ms: u64,
    p95_ms: u64,
    estimated_tokens: usize,
    /// The answers that named a source file.
    naming_files: usize,
    then_read: usize,
    then_edited: usize,
    #[serde(skip)]
    times: Vec<u64>,
}

impl Operation for Stats {
    const NAME: &str = "stats";
    const TOOLSET: Option<Toolset> = None;
    const ACCESS: Access = Access::Writes;
    type Answer = Counts;

    fn run(&self, session: &Session<'_>) -> Result<Counts, Failure> {
        let project = session.project;
        for log in project
            .usage_logs()
            .into_iter()
            .flatten()
            .filter(|it| self.reset && it.exists())
        {
            std::fs::remove_file(&log)
                .map_err(|it| Failure::Usage(format!("cannot delete {}: {it}", log.display())))?;
        }
        let days = self.days.unwrap_or(USUAL_DAYS);
        let mut records = project.usage();
        records.retain(|it| now().saturating_sub(it.at) < u64::from(days) * SECONDS_IN_A_DAY);
        let mut tools: BTreeMap<String, Tool> = BTreeMap::new();
        for (place, record) in records.iter().enumerate() {
            let Event::Call {
                tool,
                ms,
                tokens,
                failed,
                files,
            } = &record.event
            else {
                continue;
            };
            let following = || {
                records[place..]
                    .iter()
                    .take_while(|it| it.at <= record.at + FOLLOWING_SECONDS)
                    .map(|it: &Record| &it.event)
            };
            let tool = tools.entry(tool.clone()).or_default();
            tool.calls += 1;
            tool.failed += usize::from(*failed);
            tool.estimated_tokens += tokens;
            tool.times.push(*ms);
            tool.naming_files += usize::from(!files.is_empty());
            tool.then_read += usize::from(
                following().any(|it| matches!(it, Event::Read(file) if files.contains(file))),
            );
            tool.then_edited += usize::from(
                following().any(|it| matches!(it, Event::Edit(file) if files.contains(file))),
            );
        }
        for tool in tools.values_mut() {
            tool.times.sort_unstable();
            [tool.median_ms, tool.p95_ms] =
                [50, 95].map(|share| tool.times[(tool.calls * share).div_ceil(100) - 1]);
        }
        let hooks_seen = records
            .iter()
            .any(|it| !matches!(it.event, Event::Call { .. }));
        Ok(Counts {
            days,
            counting: project.settings.stats,
            hooks_seen,
            tools,
        })
    }
}

impl Answer for Counts {
    fn write(&self, page: &mut Page) {
        let calls = count(self.tools.values().map(|it| it.calls).sum(), "call");
        let off = if self.counting {
            ""
        } else {
            "; the `stats` setting is off"
        };
        page.line(format_args!(
            "{calls} in the last {}{off}",
            count(self.days as usize, "day")
        ));
        if self.tools.is_empty() {
            return;
        }
        page.gap();
        let more = if self.hooks_seen {
            "  then read  then edited"
        } else {
            ""
        };
        let width = self
            .tools
            .keys()
            .map(String::len)
            .fold("tool".len(), usize::max);
        page.line(format_args!(
            "{:width$}  calls  failed  median ms  p95 ms   tokens{more}",
            "tool"
        ));
        for (name, tool) in &self.tools {
            let share = |part: usize| {
                (100 * part)
                    .checked_div(tool.naming_files)
                    .map_or("-".to_owned(), |it| format!("{it}%"))
            };
            let more = if self.hooks_seen {
                format!(
                    "{:>11}{:>13}",
                    share(tool.then_read),
                    share(tool.then_edited)
                )
            } else {
                String::new()
            };
            page.line(format_args!(
                "{name:width$}{:>7}{:>8}{:>11}{:>8}{:>9}{more}",
                tool.calls, tool.failed, tool.median_ms, tool.p95_ms, tool.estimated_tokens
            ));
        }
        page.gap();
        page.line("Tokens are an estimate, at 4 bytes each.");
        page.line(match self.hooks_seen {
            true => "The shares are estimates too: of the answers that named files, those after which a hook saw one opened within ten minutes.",
            false => "With an agent's hooks installed, this also says how often the files that answers named were then read or edited.",
        });
    }
}
