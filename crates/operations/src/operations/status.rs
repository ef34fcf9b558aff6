use std::collections::BTreeMap;

use callweave_facts::{Language, SkipReason};
use callweave_index::File;
use callweave_resolve::Evidence;
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, Page, count};
use crate::bulk::suggestion;
use crate::catalogue::Operation;
use crate::session::Session;
use crate::settled::Standing;
use crate::{Failure, Toolset};

/// A parser's own test data can hold hundreds of broken files.
const MOST_PARTIAL_LISTED: usize = 10;

/// A few examples tell what a reason for skipping covers; the JSON form has them all.
const MOST_SKIPPED_LISTED: usize = 4;

/// What is indexed, what was skipped and why, and how well each language's calls resolve.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Status {}

#[derive(Serialize)]
pub(super) struct Report {
    root: String,
    index: Stored,
    files: Files,
    languages: BTreeMap<Language, Totals>,
    #[serde(skip_serializing_if = "Option::is_none")]
    settled: Option<Standing>,
    #[serde(skip_serializing_if = "Option::is_none")]
    suggestion: Option<String>,
}

#[derive(Serialize)]
struct Stored {
    folder: String,
    bytes: u64,
}

#[derive(Serialize)]
struct Files {
    indexed: usize,
    skipped: Vec<Skipped>,
    /// Indexed as far as they could be.
    partial: Vec<Partial>,
}

#[derive(Serialize)]
struct Skipped {
    file: String,
    reason: SkipReason,
}

#[derive(Serialize)]
struct Partial {
    file: String,
    line: Option<u32>,
    reason: String,
}

#[derive(Default, Serialize)]
struct Totals {
    files: u64,
    lines: u64,
    symbols: u64,
    calls: BTreeMap<Evidence, u64>,
}

pub fn skip_phrase(reason: SkipReason) -> &'static str {
    match reason {
        SkipReason::Unreadable => "unreadable",
        SkipReason::Crashed => "crashed the parser, which is a bug",
        SkipReason::TooLarge => "larger than max_file_bytes",
        SkipReason::TooDeep => "too deeply nested",
        SkipReason::NestedRepository => "another worktree or repository",
        SkipReason::Dependencies => "untracked dependencies or cache",
        SkipReason::Ignored => "in .callweaveignore",
        SkipReason::Secret => "may hold secrets",
        SkipReason::Minified => "minified",
        SkipReason::NotRegular => "link or special file",
        SkipReason::Binary => "binary",
    }
}

impl Operation for Status {
    const NAME: &str = "status";
    const TOOLSET: Option<Toolset> = Some(Toolset::Graph);
    type Answer = Report;

    fn run(&self, session: &Session<'_>) -> Result<Report, Failure> {
        let (files, project) = (session.graph()?.files(), session.project);
        // A server's own folders are nothing to its users.
        let above = project
            .hosting
            .as_ref()
            .and_then(|_| project.root.path().parent());
        let shown = |path: &std::path::Path| {
            above
                .and_then(|it| path.strip_prefix(it).ok())
                .unwrap_or(path)
                .display()
                .to_string()
        };
        let mut languages: BTreeMap<Language, Totals> = BTreeMap::new();
        for (_, file) in files.iter() {
            let Some(language) = file.language else {
                continue;
            };
            let totals = languages.entry(language).or_default();
            totals.files += 1;
            totals.lines += u64::from(file.lines);
            totals.symbols += u64::from(file.symbols);
            for (evidence, calls) in Evidence::ALL.into_iter().zip(file.calls) {
                *totals.calls.entry(evidence).or_default() += u64::from(calls);
            }
        }
        let settled = Standing::of(project, session.graph()?, |file, call| {
            if let Some(totals) = files[file].language.and_then(|it| languages.get_mut(&it)) {
                *totals.calls.entry(call.was).or_default() -= 1;
                *totals.calls.entry(call.now).or_default() += 1;
            }
        });
        let skipped = files.listed().filter_map(|(_, file)| {
            Some(Skipped {
                reason: file.skipped?,
                file: file.path.clone(),
            })
        });
        let mut by_role: Vec<&File> = files.iter().map(|(_, file)| file).collect();
        by_role.sort_by_key(|file| file.role);
        Ok(Report {
            root: shown(project.root.path()),
            index: Stored {
                folder: shown(project.index.folder()),
                bytes: project.index.bytes(),
            },
            files: Files {
                indexed: files.ids().len(),
                skipped: skipped.collect(),
                partial: by_role.into_iter().flat_map(flaws).collect(),
            },
            languages,
            settled,
            suggestion: suggestion(session.graph()?),
        })
    }
}

fn flaws(file: &File) -> impl Iterator<Item = Partial> {
    let fault = file.fault.as_ref();
    let flaws = [
        fault.map(|it| (Some(it.line), format!("syntax error: {}", it.message))),
        file.garbled
            .then(|| (None, "not UTF-8: some characters were replaced".to_owned())),
        file.resolver_failed
            .then(|| (None, "crashed the resolver, which is a bug".to_owned())),
    ];
    flaws.into_iter().flatten().map(|(line, reason)| Partial {
        file: file.path.clone(),
        line,
        reason,
    })
}

impl Answer for Report {
    fn write(&self, page: &mut Page) {
        page.line(format_args!("root   {}", self.root));
        let megabytes = self.index.bytes as f64 / 1e6;
        page.line(format_args!(
            "index  {} ({megabytes:.1} MB)",
            self.index.folder
        ));
        let source: u64 = self.languages.values().map(|it| it.files).sum();
        page.line(format_args!(
            "files  {} indexed: {source} source, {} other text",
            self.files.indexed,
            self.files.indexed as u64 - source
        ));
        self.suggestion.iter().for_each(|it| page.line(it));
        self.write_languages(page);
        self.settled.iter().for_each(|it| it.write(page));
        if !self.files.partial.is_empty() {
            page.gap();
            page.line(format_args!("partly indexed: {}", self.files.partial.len()));
            let shown = &self.files.partial[..self.files.partial.len().min(MOST_PARTIAL_LISTED)];
            page.list(shown, 1, |it| {
                let line = it.line.map_or(String::new(), |line| format!(":{line}"));
                format!("  {}{line}  {}", it.file, it.reason)
            });
            if shown.len() < self.files.partial.len() {
                page.line("  … (the JSON form lists each)");
            }
        }
        self.write_skipped(page);
    }
}

impl Report {
    fn write_languages(&self, page: &mut Page) {
        page.gap();
        if self.languages.is_empty() {
            let known = Language::ALL.map(Language::name).join(", ");
            page.line(format_args!("no source in a supported language ({known})"));
            page.line(
                "if there is some, `callweave ignore list PATH` says which rule leaves it out",
            );
            return;
        }
        let headings = Evidence::ALL
            .map(|it| format!("  {:>6}", it.name()))
            .concat();
        page.line(format_args!(
            "language    files    lines  symbols    calls{headings}"
        ));
        for (language, totals) in &self.languages {
            let calls: u64 = totals.calls.values().sum();
            let shares = totals.calls.iter().map(|(evidence, &part)| {
                let (share, width) = (
                    100.0 * part as f64 / calls.max(1) as f64,
                    evidence.name().len().max(6) - 1,
                );
                format!("  {share:>width$.1}%")
            });
            let Totals {
                files,
                lines,
                symbols,
                ..
            } = totals;
            page.line(format_args!(
                "{:10} {files:>6} {lines:>8} {symbols:>8} {calls:>8}{}",
                language.name(),
                shares.collect::<String>()
            ));
        }
    }

    fn write_skipped(&self, page: &mut Page) {
        let mut by_reason: BTreeMap<SkipReason, Vec<&str>> = BTreeMap::new();
        for skipped in &self.files.skipped {
            by_reason
                .entry(skipped.reason)
                .or_default()
                .push(&skipped.file);
        }
        if !by_reason.is_empty() {
            page.gap();
            let all = count(self.files.skipped.len(), "path");
            page.line(format_args!("skipped: {all} (the JSON form lists each)"));
        }
        for (reason, files) in by_reason {
            let shown = page.allow(files.len().min(MOST_SKIPPED_LISTED), 2);
            let more = if shown < files.len() {
                &["…"][..]
            } else {
                &[]
            };
            let listed = [&files[..shown], more].concat().join(", ");
            page.line(format_args!(
                "  {} ({}): {listed}",
                skip_phrase(reason),
                files.len()
            ));
        }
    }
}
