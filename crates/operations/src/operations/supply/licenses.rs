use std::collections::BTreeMap;

use callweave_supply::licenses::{
    self, DEPS_DEV_URL, Found, Gap, Judgement, Project, Verdict, judge,
};
use callweave_supply::{Ecosystem, Inventory, Lockfile, Unread};
use clap::{Args, ValueEnum};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::deps::scope::Scope;
use crate::answer::{Answer, Page, count};
use crate::catalogue::Operation;
use crate::session::Session;
use crate::{Failure, Toolset};

const NO_LOCKFILE: &str = "no lockfile was read, so no licence was checked";
const ASSUMED: &str = "so it is taken as proprietary; set `license`";
const NO_ADVICE: &str = "This is an aid to review, and no legal advice.";

/// Each locked package's licence, held against the project's own: conflict, unknown, review or fine, with the
/// reason. It is no legal advice.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::operations) struct Licenses {
    /// Only the lockfiles in this file, folder or glob
    #[arg(long)]
    path: Option<String>,
    /// Ask deps.dev about the packages whose licence is not on this machine. It is sent their names and versions
    #[arg(long)]
    #[serde(skip)]
    online: bool,
    /// Exit with 1 if a package has this verdict, or a worse one
    #[arg(long, value_name = "LEVEL")]
    #[serde(skip)]
    fail_on: Option<Gate>,
}

/// The aliases are the levels of the other reports.
#[derive(Clone, Copy, ValueEnum)]
enum Gate {
    #[value(alias = "low")]
    Any,
    #[value(alias = "medium")]
    Review,
    Unknown,
    #[value(alias = "high")]
    Conflict,
}

#[derive(Serialize)]
pub(in crate::operations) struct Judged {
    /// One for each lockfile.
    projects: Vec<Own>,
    /// Worst first.
    packages: Vec<Row>,
    unread: Vec<Unread>,
    /// The lockfiles of test fixtures and vendored folders.
    left_out: Vec<String>,
    notice: &'static str,
    #[serde(skip)]
    is_tripped: bool,
    /// Whether `--online` might tell more.
    #[serde(skip)]
    lacks_copies: bool,
}

#[derive(Serialize)]
struct Own {
    lockfile: String,
    license: Option<String>,
    source: Option<String>,
    #[serde(skip)]
    is_understood: bool,
}

#[derive(Serialize)]
struct Row {
    name: String,
    version: String,
    ecosystem: Ecosystem,
    file: String,
    line: u32,
    development: Option<bool>,
    license: Option<String>,
    source: Option<String>,
    verdict: Verdict,
    reason: String,
    /// From a direct dependency to this one. Empty if the lockfile does not tell.
    chain: Vec<String>,
    #[serde(skip)]
    is_fine_only_in_development: bool,
}

/// With the `license` setting in place of what its files say.
pub(super) fn project(session: &Session<'_>, lockfile: Option<&Lockfile>) -> Project {
    let (folder, ecosystem) = lockfile.map(|it| (it.folder(), it.ecosystem)).unzip();
    let mut project = Project::at(
        session.project.root.path(),
        folder.unwrap_or_default(),
        ecosystem,
    );
    if let Some(expression) = session.project.settings.license.clone() {
        let source = "the `license` setting".to_owned();
        project.license = Some(Found { expression, source });
    }
    project
}

pub(super) fn find(
    session: &Session<'_>,
    inventory: &Inventory,
    is_online: bool,
) -> Result<Vec<licenses::Licenses>, Failure> {
    let url = session.project.settings.deps_dev_url.as_deref();
    let url = is_online.then(|| url.unwrap_or(DEPS_DEV_URL));
    licenses::find(session.project.root.path(), &inventory.lockfiles, url)
        .map_err(|it| Failure::Usage(it.to_string()))
}

impl Operation for Licenses {
    const NAME: &str = "licenses";
    const TOOLSET: Option<Toolset> = Some(Toolset::Security);
    type Answer = Judged;

    fn run(&self, session: &Session<'_>) -> Result<Judged, Failure> {
        let mut inventory = Inventory::of(session.graph()?);
        Scope::narrow(session, self.path.as_deref(), &mut inventory)?;
        // A gate with nothing to check must not pass.
        if self.fail_on.is_some() && inventory.lockfiles.is_empty() {
            let why = inventory
                .unread
                .first()
                .map(|it| format!("; {}: {}", it.file, it.reason));
            return Err(Failure::Usage(format!(
                "{NO_LOCKFILE}{}",
                why.unwrap_or_default()
            )));
        }
        let found = find(session, &inventory, self.online)?;
        let (mut projects, mut packages) = (Vec::new(), Vec::new());
        for (lockfile, licenses) in inventory.lockfiles.iter().zip(&found) {
            let own = project(session, Some(lockfile)).license;
            let rows = licenses.iter().enumerate();
            packages.extend(rows.map(|(place, it)| Row::of(lockfile, place, it, own.as_ref())));
            projects.push(Own {
                lockfile: lockfile.path.clone(),
                license: own.as_ref().map(|it| it.expression.to_string()),
                is_understood: own.as_ref().is_some_and(|it| it.expression.is_understood()),
                source: own.map(|it| it.source),
            });
        }
        packages.sort_by_key(|it| (std::cmp::Reverse(it.verdict), it.development == Some(true)));
        let least = self.fail_on.map(|gate| match gate {
            Gate::Any | Gate::Review => Verdict::Review,
            Gate::Unknown => Verdict::Unknown,
            Gate::Conflict => Verdict::Conflict,
        });
        let unread = inventory.unread.iter().map(|_| Verdict::Unknown);
        let worst = packages.iter().map(|it| it.verdict).chain(unread).max();
        Ok(Judged {
            is_tripped: least.is_some() && worst >= least,
            lacks_copies: !self.online
                && found
                    .iter()
                    .flatten()
                    .any(|it| matches!(it, Err(Gap::NotInstalled))),
            projects,
            packages,
            unread: inventory.unread,
            left_out: inventory.left_out,
            notice: NO_ADVICE,
        })
    }
}

fn label(name: &str, version: &str) -> String {
    match version {
        "" => name.to_owned(),
        _ => format!("{name}@{version}"),
    }
}

impl Row {
    fn of(
        lockfile: &Lockfile,
        place: usize,
        license: &Result<Found, Gap>,
        own: Option<&Found>,
    ) -> Self {
        let package = &lockfile.packages[place];
        let judged = |is_development| match license {
            Ok(it) => judge(&it.expression, own.map(|it| &it.expression), is_development),
            Err(gap) => Judgement {
                verdict: Verdict::Unknown,
                reason: gap.reason().to_owned(),
            },
        };
        let shipped = judged(false);
        let is_excused = package.is_development == Some(true) && shipped.verdict != Verdict::Fine;
        let Judgement { verdict, reason } = if is_excused { judged(true) } else { shipped };
        let chain = lockfile
            .chain(place)
            .into_iter()
            .map(|it| &lockfile.packages[it]);
        Self {
            name: package.name.clone(),
            version: package.version.clone(),
            ecosystem: lockfile.ecosystem,
            file: lockfile.path.clone(),
            line: package.line,
            development: package.is_development,
            license: license.as_ref().ok().map(|it| it.expression.to_string()),
            source: license.as_ref().ok().map(|it| it.source.clone()),
            verdict,
            reason,
            chain: chain.map(|it| label(&it.name, &it.version)).collect(),
            is_fine_only_in_development: is_excused && verdict == Verdict::Fine,
        }
    }

    fn line(&self) -> String {
        let mut parts = vec![
            label(&self.name, &self.version),
            format!("{}:{}", self.file, self.line),
        ];
        parts.extend(
            self.license
                .as_ref()
                .zip(self.source.as_ref())
                .map(|(license, source)| match *source == self.file {
                    true => license.clone(),
                    false => format!("{license} ({source})"),
                }),
        );
        parts.extend((self.development == Some(true)).then(|| "development".to_owned()));
        parts.extend(self.chain.split_last().map(|(_, before)| match before {
            [] => "direct".to_owned(),
            _ => format!("by {}", before.join(" > ")),
        }));
        format!("  {}", parts.join("  "))
    }
}

impl Judged {
    fn with(&self, verdict: Verdict) -> impl Iterator<Item = &Row> {
        self.packages.iter().filter(move |it| it.verdict == verdict)
    }

    fn write_verdicts(&self, page: &mut Page) {
        let doubted = [Verdict::Conflict, Verdict::Unknown, Verdict::Review];
        let tally = doubted.iter().chain(&[Verdict::Fine]);
        let tally = tally.map(|&it| format!("{} {}", self.with(it).count(), it.name()));
        page.line(format_args!(
            "{}: {}",
            count(self.packages.len(), "package"),
            Vec::from_iter(tally).join(", ")
        ));
        page.list(&self.projects, 4, |it| {
            let own = match it.license.as_ref().zip(it.source.as_ref()) {
                Some((license, source)) if it.is_understood => {
                    format!("the project is {license} ({source})")
                }
                Some((_, source)) => {
                    format!("the project's licence in {source} is not known, {ASSUMED}")
                }
                None => format!("the project states no licence, {ASSUMED}"),
            };
            format!("{}: {own}", it.lockfile)
        });
        for verdict in doubted {
            let mut groups: BTreeMap<&str, Vec<&Row>> = BTreeMap::new();
            self.with(verdict)
                .for_each(|it| groups.entry(&it.reason).or_default().push(it));
            let shown = page.allow(groups.len(), 1);
            for (reason, rows) in groups.iter().take(shown) {
                page.gap();
                page.line(format_args!("{}: {reason}", verdict.name()));
                // Those without a licence may be hundreds, and say the same.
                page.list(rows, if rows[0].license.is_some() { 1 } else { 4 }, |it| {
                    it.line()
                });
            }
        }
        page.gap();
        let (mut fine, mut lenient) = (BTreeMap::new(), Vec::new());
        for it in self.with(Verdict::Fine) {
            let license = it.license.as_deref().unwrap_or_default();
            match it.is_fine_only_in_development {
                true => lenient.push(format!("{} {license}", label(&it.name, &it.version))),
                false => *fine.entry(license).or_insert(0usize) += 1,
            }
        }
        let mut fine = Vec::from_iter(fine);
        fine.sort_by_key(|it| std::cmp::Reverse(it.1));
        page.row(
            "fine",
            &Vec::from_iter(fine.iter().map(|it| format!("{} {}", it.1, it.0))),
            1,
        );
        page.row("fine while only development needs them", &lenient, 2);
        if self.lacks_copies {
            page.line(
                "for those not installed: install them, or run `callweave licenses --online`",
            );
        }
    }
}

impl Answer for Judged {
    fn write(&self, page: &mut Page) {
        match self.projects.is_empty() {
            true => page.line(NO_LOCKFILE),
            false => self.write_verdicts(page),
        }
        page.gap();
        if !self.unread.is_empty() {
            page.line("not read, so not checked");
            page.list(&self.unread, 2, |it| {
                format!("  {}: {}", it.file, it.reason)
            });
        }
        page.row("left out as fixtures or vendored", &self.left_out, 10);
        page.line(self.notice);
    }

    fn is_success(&self) -> bool {
        !self.is_tripped
    }
}
