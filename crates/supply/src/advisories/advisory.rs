//! One flaw in one version of a package, from all the records that tell of it.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;

use super::ranges::{self, Verdict};
use super::record::{Affected, Record};
use super::{Cvss, Release, Severity};
use crate::{Ecosystem, Version};

/// Python's records have no summary, and the start of their details stands in.
const MOST_SUMMARY_CHARACTERS: usize = 200;

#[derive(Clone, Debug, Serialize)]
pub struct Advisory {
    pub id: String,
    pub aliases: Vec<String>,
    pub summary: String,
    /// `None` where no record gives one.
    pub severity: Option<Severity>,
    pub cvss: Option<Cvss>,
    /// The least later version without the flaw, if one is known.
    pub fixed: Option<String>,
    /// RustSec's word for what is not a vulnerability, as `unmaintained`.
    pub notice: Option<String>,
    /// Such a package does its harm when it is installed, whoever calls it.
    pub is_malicious: bool,
    /// Empty if no record says where the flaw is.
    pub affects: Vec<Flawed>,
}

/// A place in a package.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Flawed {
    /// As it is imported: a Go package or a crate.
    pub module: String,
    /// As `Parse`, `Reader.Read` or `de::from_str`; `None` for all of the module.
    pub symbol: Option<String>,
}

/// A record, with those of its entries that are about the package.
struct Account<'r> {
    record: &'r Record,
    entries: Vec<&'r Affected>,
}

/// Records that share a name, directly or through others, are one flaw.
pub(super) fn merged(records: &[&Record], release: &Release) -> Vec<Advisory> {
    let mut flaws: Vec<(BTreeSet<&String>, Vec<&Record>)> = Vec::new();
    for &record in records {
        let mut flaw = (BTreeSet::from_iter(record.names()), vec![record]);
        let same = flaws.extract_if(.., |it| record.names().any(|name| it.0.contains(name)));
        for (names, records) in same {
            flaw.0.extend(names);
            flaw.1.extend(records);
        }
        flaws.push(flaw);
    }
    let advisories = flaws.into_iter().map(|(names, mut records)| {
        records.sort_by_key(|it| &it.id);
        let accounts = records.into_iter().map(|record| Account {
            entries: record.entries_for(release.ecosystem, &release.name),
            record,
        });
        advisory(&names, &Vec::from_iter(accounts), release)
    });
    let mut advisories = Vec::from_iter(advisories);
    advisories.sort_by(|a, b| a.id.cmp(&b.id));
    advisories
}

fn advisory(names: &BTreeSet<&String>, accounts: &[Account<'_>], release: &Release) -> Advisory {
    let id = &accounts[0].record.id;
    // An entry for another line of releases may name other symbols, or another severity.
    let entries = accounts.iter().flat_map(|account| {
        let applies = |it: &&&Affected| release.verdict(&[it]) != Verdict::Clear;
        let is_disputed = !account.entries.iter().any(|it| applies(&it));
        let entries = account
            .entries
            .iter()
            .filter(move |it| is_disputed || applies(it));
        entries.map(|entry| (account.record, *entry))
    });
    let entries = Vec::from_iter(entries);
    let scores = entries
        .iter()
        .flat_map(|it| it.0.severity.iter().chain(&it.1.severity));
    let cvss = scores.filter_map(|it| Cvss::parse(&it.score));
    let cvss = cvss.max_by(|a, b| a.score.total_cmp(&b.score));
    let stated = entries.iter().filter_map(|it| Severity::stated(it.0, it.1));
    let notices = entries
        .iter()
        .map(|it| it.1.database_specific["informational"].as_str());
    let affects = BTreeSet::from_iter(
        entries
            .iter()
            .flat_map(|it| flawed(&it.1.ecosystem_specific)),
    );
    Advisory {
        id: id.clone(),
        aliases: names
            .iter()
            .filter(|it| **it != id)
            .map(|it| it.to_string())
            .collect(),
        summary: summary(accounts),
        severity: cvss.as_ref().map(Cvss::severity).or(stated.max()),
        cvss,
        fixed: least_fix(accounts, release),
        notice: notices.min().flatten().map(str::to_owned),
        is_malicious: names.iter().any(|it| it.starts_with("MAL-")),
        affects: Vec::from_iter(affects),
    }
}

fn summary(accounts: &[Account<'_>]) -> String {
    let summaries = accounts.iter().map(|it| &it.record.summary);
    let mut texts = summaries.chain(accounts.iter().map(|it| &it.record.details));
    let text = texts.find(|it| !it.trim().is_empty()).map_or("", |it| it);
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    match text.char_indices().nth(MOST_SUMMARY_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

/// A record that knows of no fix is taken to be behind one that does.
fn least_fix(accounts: &[Account<'_>], release: &Release) -> Option<String> {
    let parse = |text| Version::parse(release.ecosystem, text);
    let ours = parse(&release.version);
    let (mut later, mut entries) = (Vec::new(), Vec::<&Affected>::new());
    for account in accounts {
        let known = later.len();
        later.extend(ranges::fixes(&account.entries).filter(|it| parse(it) > ours));
        if later.len() > known {
            entries.extend(&account.entries);
        }
    }
    later.sort_by_cached_key(|it| parse(it));
    let is_clear =
        |it: &&str| ranges::verdict(&entries, release.ecosystem, it) != Verdict::Affected;
    let fix = later.into_iter().find(is_clear)?;
    // As `go get` takes it.
    Some(
        match release.ecosystem == Ecosystem::Go && release.version.starts_with('v') {
            true => format!("v{}", fix.trim_start_matches('v')),
            false => fix.to_owned(),
        },
    )
}

/// Go's `imports` have a `path` and `symbols`, and RustSec's `affects.functions` are whole paths.
fn flawed(specific: &Value) -> Vec<Flawed> {
    fn list(value: &Value) -> &[Value] {
        value.as_array().map_or(&[], Vec::as_slice)
    }
    let place = |module: &str, symbol: Option<&str>| Flawed {
        module: module.to_owned(),
        symbol: symbol.map(str::to_owned),
    };
    let mut places = Vec::new();
    for import in list(&specific["imports"]) {
        let Some(module) = import["path"].as_str() else {
            continue;
        };
        match list(&import["symbols"]) {
            [] => places.push(place(module, None)),
            symbols => places.extend(symbols.iter().map(|it| place(module, it.as_str()))),
        }
    }
    let functions = list(&specific["affects"]["functions"]).iter();
    let functions = functions.filter_map(|it| it.as_str()?.split_once("::"));
    places.extend(functions.map(|(module, symbol)| place(module, Some(symbol))));
    places
}
