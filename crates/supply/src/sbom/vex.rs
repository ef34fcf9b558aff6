//! Vulnerabilities, each with what the evidence allows to be said of it.
//!
//! Dependencies' code is not indexed, so that the project never calls a flaw does not show that nothing does.
//! Scanners hide what is `not_affected`, so that is said only of a package that no shipped code can lead to.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use callweave_facts::{FileRole, SkipReason};
use callweave_index::{Graph, is_source_path};
use serde::Serialize;
use serde_json::{Value, json};

use super::components::{has_graph, reference};
use super::{property, without_blanks};
use crate::advisories::{Advisory, Reach, Survey};
use crate::lockfiles::path_within;
use crate::usage::Usage;
use crate::{Ecosystem, Inventory, Lockfile, Package};

/// Enough to start from; `deps` lists all.
const MOST_PLACES: usize = 3;
/// Files that import npm's packages, whether or not the index reads them.
const TEMPLATES: [&str; 4] = [".vue", ".svelte", ".astro", ".mdx"];

pub struct Findings<'f> {
    pub graph: &'f Graph,
    /// What was and was not checked.
    pub survey: &'f Survey,
    pub all: Vec<Finding<'f>>,
}

pub struct Finding<'f> {
    /// Places in the inventory.
    pub lockfile: usize,
    pub package: usize,
    pub advisory: &'f Advisory,
    pub reach: Reach,
    /// The places outside tests that show the reach, as `file:line`.
    pub places: Vec<String>,
    /// Whether one of them is production code that leads into the package by more than its name.
    pub is_resolved: bool,
}

/// From the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
enum State {
    NotAffected,
    InTriage,
    Exploitable,
}

impl Findings<'_> {
    pub(super) fn properties(&self, inventory: &Inventory) -> Vec<Value> {
        let Survey {
            checked,
            unchecked,
            unread,
            ..
        } = self.survey;
        let summary = format!(
            "packages: {checked} checked against OSV records, {} not checked",
            unchecked.len()
        );
        let mut all = vec![property("vulnerabilities", summary)];
        all.extend(unchecked.iter().map(|it| {
            let lockfile = &inventory.lockfiles[it.lockfile];
            let package = reference(lockfile, &lockfile.packages[it.package]);
            property("not-checked", format!("{package}: {}", it.gap))
        }));
        all.extend(
            (!unread.is_empty()).then(|| property("unread-advisories", unread.len().to_string())),
        );
        all
    }

    /// One for each flaw and package. Of a package in several lockfiles, the worst is said.
    pub(super) fn vulnerabilities(&self, inventory: &Inventory) -> Vec<Value> {
        let usage = LazyCell::new(|| Usage::of(self.graph));
        let mut shipped = BTreeMap::new();
        let mut worst = BTreeMap::new();
        for finding in &self.all {
            let lockfile = &inventory.lockfiles[finding.lockfile];
            let package = &lockfile.packages[finding.package];
            let find = || may_ship(self.graph, &usage, lockfile);
            let is_cut_off = package.is_development == Some(true)
                && !shipped.entry(finding.lockfile).or_insert_with(find)[finding.package];
            let (state, detail) = finding.analysis(package, is_cut_off);
            let key = (&finding.advisory.id, reference(lockfile, package));
            if worst.get(&key).is_none_or(|it: &(State, _)| it.0 < state) {
                let json = vulnerability(finding, package, &key.1, state, &detail);
                worst.insert(key, (state, json));
            }
        }
        worst.into_values().map(|it| it.1).collect()
    }
}

/// For each package, whether anything but tests and tools may lead to it.
fn may_ship(graph: &Graph, usage: &Usage<'_>, lockfile: &Lockfile) -> Vec<bool> {
    let files = graph.files().listed().map(|it| it.1);
    let mut own = files.filter(|it| {
        it.role != FileRole::Test && path_within(lockfile.folder(), &it.path).is_some()
    });
    let is_blind = own.any(|it| {
        let is_template = lockfile.ecosystem == Ecosystem::Npm
            && TEMPLATES.iter().any(|end| it.path.ends_with(end));
        match (it.skipped, it.language) {
            (Some(reason), _) => {
                is_template || is_source_path(&it.path) || hides_files(reason, &it.path)
            }
            (None, Some(_)) => it.fault.is_some() || it.resolver_failed,
            (None, None) => is_template,
        }
    });
    let is_start = |it: &Package| {
        it.is_development != Some(true)
            || (usage.links(lockfile, it).iter()).any(|link| link.role() != FileRole::Test)
            || !usage.can_tell(lockfile, it)
    };
    let packages = &lockfile.packages;
    if is_blind {
        return vec![true; packages.len()];
    }
    let mut pending = Vec::from_iter((0..packages.len()).filter(|&it| is_start(&packages[it])));
    // Without edges, one development package may need any other.
    let is_open = !has_graph(lockfile)
        && pending
            .iter()
            .any(|&it| packages[it].is_development != Some(false));
    let mut reached = vec![is_open; packages.len()];
    while let Some(next) = pending.pop() {
        if !std::mem::replace(&mut reached[next], true) {
            pending.extend(&packages[next].needs);
        }
    }
    reached
}

fn hides_files(reason: SkipReason, path: &str) -> bool {
    matches!(reason, SkipReason::Unreadable | SkipReason::Ignored) && path.ends_with('/')
}

impl Finding<'_> {
    fn analysis(&self, package: &Package, is_cut_off: bool) -> (State, String) {
        let places = self.places[..self.places.len().min(MOST_PLACES)].join(", ");
        let names_symbols = self.advisory.affects.iter().any(|it| it.symbol.is_some());
        if self.advisory.is_malicious {
            let detail = "The package is malicious, and does its harm once it is installed.";
            return (State::Exploitable, detail.to_owned());
        }
        if is_cut_off {
            let detail = "Only development needs it, and no code outside tests uses it or a package that leads to it. \
                          It may still run in builds and tests.";
            return (State::NotAffected, detail.to_owned());
        }
        let mut detail = match self.reach {
            Reach::Called if names_symbols && self.is_resolved => {
                return (State::Exploitable, format!("The project calls the affected code ({places})."));
            }
            Reach::Called | Reach::Imported if places.is_empty() => {
                "The uses that were found are in tests. What other packages call is not known.".to_owned()
            }
            Reach::Called if names_symbols => format!("The project may call the affected code ({places})."),
            Reach::Called => format!("The project calls the package ({places}), and the advisory names no function."),
            Reach::Imported => format!(
                "The project imports the package ({places}), and no call of the affected code was found. \
                 What the package itself calls is not known."
            ),
            Reach::Required => {
                "The project's own code does not use the affected code. What other packages call is not known.".to_owned()
            }
            Reach::Unknown => "The names under which code would use the package are not known.".to_owned(),
        };
        if package.is_development == Some(true) {
            detail +=
                " It is listed for development, but that it is never shipped could not be shown.";
        }
        (State::InTriage, detail)
    }
}

fn vulnerability(
    finding: &Finding<'_>,
    package: &Package,
    reference: &str,
    state: State,
    detail: &str,
) -> Value {
    let advisory = finding.advisory;
    let source = json!({ "name": "OSV" });
    let aliases = advisory
        .aliases
        .iter()
        .map(|it| json!({ "id": it, "source": source }));
    let cvss = advisory.cvss.as_ref();
    let rating = json!({
        "severity": advisory.severity.map_or("unknown", |it| it.name()),
        "score": cvss.map(|it| it.score),
        "method": cvss.map(|it| if it.vector.starts_with("CVSS:3.1") { "CVSSv31" } else { "CVSSv3" }),
        "vector": cvss.map(|it| &it.vector),
    });
    let analysis = json!({
        "state": state,
        "justification": (state == State::NotAffected).then_some("code_not_reachable"),
        "detail": detail,
    });
    let mut properties = vec![property("reach", finding.reach)];
    properties.extend(advisory.notice.iter().map(|it| property("notice", it)));
    without_blanks(json!({
        "id": advisory.id,
        "source": source,
        "references": Vec::from_iter(aliases),
        "ratings": [without_blanks(rating)],
        "description": advisory.summary,
        "recommendation": advisory.fixed.as_ref().map(|it| format!("Upgrade {} to {it}.", package.name)),
        "analysis": without_blanks(analysis),
        "affects": [{ "ref": reference }],
        "properties": properties,
    }))
}
