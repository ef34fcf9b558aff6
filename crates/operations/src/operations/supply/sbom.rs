use callweave_facts::FileRole;
use callweave_resolve::Evidence;
use callweave_supply::Inventory;
use callweave_supply::sbom::{Bill, Finding, Findings};
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::advisories::{AdvisorySource, Exposure};
use super::deps::scope::Scope;
use super::licenses;
use crate::answer::{Answer, Page};
use crate::catalogue::Operation;
use crate::session::Session;
use crate::{Failure, Toolset};

/// A bill of materials in CycloneDX 1.6 JSON: every locked package, with its licence and dependencies and, given
/// advisories, its vulnerabilities with their reach. It is never cut, and may be long.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::operations) struct Sbom {
    /// Only the lockfiles in this file, folder or glob
    #[arg(long)]
    path: Option<String>,
    #[command(flatten)]
    #[serde(skip)]
    source: AdvisorySource,
    /// Ask deps.dev about the packages whose licence is not on this machine. It is sent their names and versions
    #[arg(long)]
    #[serde(skip)]
    online_licenses: bool,
}

#[derive(Serialize)]
pub(in crate::operations) struct Document(String);

impl Operation for Sbom {
    const NAME: &str = "sbom";
    const TOOLSET: Option<Toolset> = Some(Toolset::Security);
    type Answer = Document;

    fn run(&self, session: &Session<'_>) -> Result<Document, Failure> {
        let mut inventory = Inventory::of(session.graph()?);
        let all = inventory.lockfiles.len() + inventory.unread.len();
        Scope::narrow(session, self.path.as_deref(), &mut inventory)?;
        let is_narrowed = inventory.lockfiles.len() + inventory.unread.len() < all;
        // The lockfiles of one folder are that folder's project.
        let first = inventory.lockfiles.first();
        let sole = first.filter(|first| {
            is_narrowed
                && inventory
                    .lockfiles
                    .iter()
                    .all(|it| it.folder() == first.folder())
        });
        let folder = session.project.root.path().file_name().unwrap_or_default();
        let graph = session.graph()?;
        let checked = self.source.check(session, &inventory)?;
        let bill = Bill {
            project: &licenses::project(session, sole),
            fallback_name: &folder.to_string_lossy(),
            within: self.path.as_deref().filter(|_| is_narrowed),
            inventory: &inventory,
            licenses: &licenses::find(session, &inventory, self.online_licenses)?,
            findings: checked.as_ref().map(|it| Findings {
                graph,
                survey: &it.survey,
                all: it.exposures.iter().map(finding).collect(),
            }),
        };
        Ok(Document(bill.json()))
    }
}

fn finding(exposure: &Exposure) -> Finding<'_> {
    let shipped = exposure.sites.iter().filter(|it| it.role != FileRole::Test);
    Finding {
        lockfile: exposure.lockfile,
        package: exposure.package,
        advisory: &exposure.advisory,
        reach: exposure.reach,
        is_resolved: shipped
            .clone()
            .any(|it| it.role == FileRole::Production && it.evidence != Evidence::Unresolved),
        places: shipped
            .map(|it| format!("{}:{}", it.file, it.line))
            .collect(),
    }
}

impl Answer for Document {
    const IS_DATA: bool = true;

    fn write(&self, page: &mut Page) {
        page.data(&self.0);
    }
}
