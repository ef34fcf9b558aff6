//! What `deps` says of advisories, and its gate.

use std::collections::BTreeMap;

use callweave_resolve::Evidence;
use callweave_supply::advisories::{Gap, Holding, Reach, Severity};
use callweave_supply::{Ecosystem, Inventory, Lockfile, Package, Unread};
use clap::{Args, ValueEnum};
use serde::Serialize;

use crate::Failure;
use crate::answer::{Page, Site, clipped, count};
use crate::operations::supply::advisories::{AdvisorySource, Checked, Exposure};
use crate::session::Session;

const HOW_TO_CHECK: &str = "give an OSV database with --advisories PATH or the setting `advisories`, or ask OSV with --online";
/// Enough to tell one flaw, or one call, from another.
const MOST_CHARACTERS: usize = 110;
/// `deps PACKAGE` lists every call into a package.
const MOST_GENERAL_SITES: usize = 3;

#[derive(Args, Default)]
pub(super) struct AdvisoryFlags {
    #[command(flatten)]
    source: AdvisorySource,
    /// Exit with 1 if an advisory has this severity, a higher one, or none that is known
    #[arg(long, value_name = "LEVEL")]
    fail_on: Option<Gate>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Gate {
    Any,
    Low,
    Medium,
    High,
    Critical,
}

#[derive(Default, Serialize)]
pub(super) struct Advisories {
    /// `None` if there is none, and so nothing was checked.
    source: Option<String>,
    database: Vec<Holding>,
    /// A count of packages.
    checked: usize,
    /// `None` without a source.
    found: Option<Vec<Finding>>,
    not_checked: Vec<Omission>,
    /// What is not checked, and is not among the packages.
    not_listed: Vec<String>,
    /// The database's files.
    unread: Vec<Unread>,
    #[serde(skip)]
    pub is_tripped: bool,
    /// Whether the gate failed for what could not be checked.
    #[serde(skip)]
    is_blind: bool,
}

#[derive(PartialEq, Eq, Serialize)]
struct Locked {
    file: String,
    line: u32,
    ecosystem: Ecosystem,
    package: String,
    version: String,
}

#[derive(Serialize)]
struct Finding {
    #[serde(flatten)]
    locked: Locked,
    direct: Option<bool>,
    development: Option<bool>,
    #[serde(flatten)]
    exposure: Exposure,
}

#[derive(Serialize)]
struct Omission {
    #[serde(flatten)]
    locked: Locked,
    reason: String,
}

impl AdvisoryFlags {
    pub fn run(
        &self,
        session: &Session<'_>,
        inventory: &Inventory,
        is_wanted: impl Fn(&Lockfile, &Package) -> bool,
    ) -> Result<Advisories, Failure> {
        let least = self.fail_on.map(|gate| match gate {
            Gate::Any | Gate::Low => Severity::Low,
            Gate::Medium => Severity::Medium,
            Gate::High => Severity::High,
            Gate::Critical => Severity::Critical,
        });
        let checked = self.source.check_those(session, inventory, is_wanted)?;
        let Some(Checked {
            source,
            exposures,
            survey,
        }) = checked
        else {
            return match least {
                Some(_) => Err(Failure::Usage(format!(
                    "--fail-on has no advisories to check; {HOW_TO_CHECK}"
                ))),
                None => Ok(Advisories::default()),
            };
        };
        // A package from git can never be checked, but a hole in the database or a lockfile can be mended.
        let has_hole = !survey.unread.is_empty()
            || inventory.has_damaged_lockfile()
            || (survey.unchecked.iter()).any(|it| matches!(it.gap, Gap::Ecosystem(_)));
        let is_blind = least.is_some() && (survey.checked == 0 || has_hole);
        let is_tripped =
            is_blind || least.is_some_and(|least| exposures.iter().any(|it| it.may_be(least)));
        let findings = exposures.into_iter().map(|exposure| {
            let package = &inventory.lockfiles[exposure.lockfile].packages[exposure.package];
            Finding {
                locked: Locked::of(inventory, exposure.lockfile, exposure.package),
                direct: package.is_direct,
                development: package.is_development,
                exposure,
            }
        });
        let omissions = survey.unchecked.iter().map(|it| Omission {
            locked: Locked::of(inventory, it.lockfile, it.package),
            reason: it.gap.to_string(),
        });
        Ok(Advisories {
            source: Some(source),
            database: survey.holdings,
            checked: survey.checked,
            found: Some(findings.collect()),
            not_checked: omissions.collect(),
            not_listed: not_listed(inventory),
            unread: survey.unread,
            is_tripped,
            is_blind,
        })
    }
}

fn not_listed(inventory: &Inventory) -> Vec<String> {
    let lacks_library = |it: &&Lockfile| {
        it.ecosystem == Ecosystem::Go && it.packages.iter().all(|it| it.name != "stdlib")
    };
    let modules = inventory.lockfiles.iter().filter(lacks_library);
    let modules =
        modules.map(|it| format!("Go's standard library ({} names no toolchain)", it.path));
    let unread = inventory
        .unread
        .iter()
        .map(|it| format!("what was not read of {}", it.file));
    unread.chain(modules).collect()
}

impl Locked {
    fn of(inventory: &Inventory, lockfile: usize, package: usize) -> Self {
        let lockfile = &inventory.lockfiles[lockfile];
        let package = &lockfile.packages[package];
        Self {
            file: lockfile.path.clone(),
            line: package.line,
            ecosystem: lockfile.ecosystem,
            package: package.name.clone(),
            version: package.version.clone(),
        }
    }

    fn title(&self) -> String {
        format!("{} {}", self.package, self.version)
            .trim_end()
            .to_owned()
    }
}

impl Advisories {
    pub fn write(&self, page: &mut Page) {
        let (Some(source), Some(found)) = (&self.source, &self.found) else {
            return page.line(format_args!("advisories: not checked; {HOW_TO_CHECK}"));
        };
        page.line(self.headline(found));
        let holdings = String::from_iter(self.database.iter().map(holding_phrase));
        page.line(format_args!("from {source}{holdings}"));
        let mut by_reason = BTreeMap::<_, Vec<_>>::new();
        for it in &self.not_checked {
            by_reason
                .entry(&it.reason)
                .or_default()
                .push(it.locked.title());
        }
        for (reason, titles) in by_reason {
            page.row(&format!("not checked, as {reason}"), &titles, 4);
        }
        page.row("not checked", &self.not_listed, 4);
        if !self.unread.is_empty() {
            page.line("not checked, as these files of the database cannot be read");
            page.list(&self.unread, 4, |it| {
                format!("  {}: {}", it.file, it.reason)
            });
        }
        if self.is_blind {
            page.line("--fail-on cannot pass with so much not checked");
        }
        let mut groups: Vec<Vec<&Finding>> = Vec::new();
        for it in found {
            let is_alike = |other: &Finding| {
                (&other.locked, other.exposure.reach) == (&it.locked, it.exposure.reach)
            };
            match groups.iter_mut().find(|group| is_alike(group[0])) {
                Some(group) => group.push(it),
                None => groups.push(vec![it]),
            }
        }
        let (shown, hidden) = groups.split_at(page.allow(groups.len(), 1));
        for group in shown {
            page.gap();
            write_group(page, group);
        }
        page.gap();
        let hidden = hidden
            .iter()
            .map(|it| format!("{} ({})", it[0].locked.title(), it.len()));
        page.row("also affected", &Vec::from_iter(hidden), 1);
    }

    fn headline(&self, found: &[Finding]) -> String {
        let checked = count(self.checked, "package");
        let rest = match self.not_checked.len() {
            0 => String::new(),
            rest => format!(", {rest} not checked"),
        };
        let by_reach = found.iter().fold(BTreeMap::new(), |mut tally, it| {
            *tally.entry(it.exposure.reach).or_insert(0) += 1;
            tally
        });
        let tally = Vec::from_iter(
            by_reach
                .iter()
                .map(|(reach, n)| format!("{n} {}", reach_phrase(*reach))),
        );
        match (found.len(), self.checked) {
            (0, 0) => "advisories: no package could be checked".to_owned(),
            (0, _) => format!("advisories: none found; {checked} checked{rest}"),
            (found, _) => format!(
                "advisories: {found} found ({}); {checked} checked{rest}",
                tally.join(", ")
            ),
        }
    }
}

fn holding_phrase(it: &Holding) -> String {
    let age = match (&it.newest, it.age_days) {
        (Some(date), Some(days)) => {
            format!("the newest of {date}, {} old", count(days as usize, "day"))
        }
        _ => "of unknown age".to_owned(),
    };
    format!(
        "; {}: {}, {age}",
        it.ecosystem.name(),
        count(it.records, "record")
    )
}

fn reach_phrase(reach: Reach) -> &'static str {
    match reach {
        Reach::Unknown => "of unknown use",
        Reach::Required => "only required",
        _ => reach.name(),
    }
}

/// The advisories on one package that have one reach.
fn write_group(page: &mut Page, group: &[&Finding]) {
    let Finding {
        locked,
        development,
        exposure,
        ..
    } = group[0];
    let mut traits = vec![reach_phrase(exposure.reach)];
    traits.extend(
        group
            .iter()
            .all(|it| it.exposure.is_only_in_tests())
            .then_some("in tests only"),
    );
    traits.extend((*development == Some(true)).then_some("for development"));
    page.line(format_args!(
        "{}  {}:{}  {}",
        locked.title(),
        locked.file,
        locked.line,
        traits.join(", ")
    ));
    match exposure.direct_reach {
        Some(reach) => page.line(format_args!(
            "  through {}; {} is {}",
            exposure.chain.join(" > "),
            exposure.chain[0],
            match reach {
                Reach::Required => "not imported",
                _ => reach_phrase(reach),
            }
        )),
        None if group[0].direct == Some(false) => {
            page.line("  indirect, and the lockfile does not say through what")
        }
        None => {}
    }
    let has_own_sites =
        |it: &Exposure| it.reach == Reach::Called && !it.advisory.affects.is_empty();
    let (shown, hidden) = group.split_at(page.allow(group.len(), 1));
    for Finding { exposure, .. } in shown {
        page.line(advisory_line(exposure));
        if has_own_sites(exposure) {
            write_calls(page, &exposure.sites);
        }
    }
    if !hidden.is_empty() {
        page.line(format_args!("  +{} more", hidden.len()));
    }
    let Some(general) = group
        .iter()
        .map(|it| &it.exposure)
        .find(|it| !has_own_sites(it))
    else {
        return;
    };
    let mut lines = Vec::from_iter(
        general
            .sites
            .iter()
            .map(|it| format!("{}:{}", it.file, it.line)),
    );
    lines.dedup();
    let label = match general.reach {
        Reach::Called => "  where no symbol is named, any call into the package counts",
        _ => "  imported at",
    };
    page.row_of_at_most(MOST_GENERAL_SITES, label, &lines, 1);
}

fn write_calls(page: &mut Page, sites: &[Site]) {
    let mut lines = Vec::from_iter(sites.iter().map(|it| {
        let mark = match it.evidence {
            Evidence::Unresolved => "  [by name only]",
            _ => "",
        };
        format!(
            "{}:{}  {}{mark}",
            it.file,
            it.line,
            clipped(&it.text, MOST_CHARACTERS)
        )
    }));
    lines.dedup();
    let (shown, hidden) = lines.split_at(page.allow(lines.len(), 4));
    for line in shown {
        page.line(format_args!("    {line}"));
    }
    if !hidden.is_empty() {
        page.line(format_args!("    +{}", count(hidden.len(), "more call")));
    }
}

fn advisory_line(Exposure { advisory, .. }: &Exposure) -> String {
    let severity = match (advisory.severity, &advisory.notice) {
        _ if advisory.is_malicious => "malicious",
        (Some(severity), _) => severity.name(),
        (None, Some(notice)) => notice,
        (None, None) => "unrated",
    };
    let score = (advisory.cvss.as_ref()).map_or(String::new(), |it| format!(" {:.1}", it.score));
    let cve = advisory.aliases.iter().find(|it| it.starts_with("CVE-"));
    let cve = cve.map_or(String::new(), |it| format!(" {it}"));
    let fix =
        (advisory.fixed.as_ref()).map_or("no fix known".to_owned(), |it| format!("fixed in {it}"));
    let summary = clipped(&advisory.summary, MOST_CHARACTERS);
    format!(
        "  {severity}{score}  {}{cve}  {fix}  {summary}",
        advisory.id
    )
}
