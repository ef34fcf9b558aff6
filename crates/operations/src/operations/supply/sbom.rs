use callweave_supply::Inventory;
use callweave_supply::sbom::Bill;
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::deps::scope::Scope;
use super::licenses;
use crate::answer::{Answer, Page};
use crate::catalogue::Operation;
use crate::session::Session;
use crate::{Failure, Toolset};

/// A bill of materials in CycloneDX 1.6 JSON: every locked package, with its licence and dependencies. It is
/// never cut, and may be long.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::operations) struct Sbom {
    /// Only the lockfiles in this file, folder or glob
    #[arg(long)]
    path: Option<String>,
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
        let bill = Bill {
            project: &licenses::project(session, sole),
            fallback_name: &folder.to_string_lossy(),
            within: self.path.as_deref().filter(|_| is_narrowed),
            inventory: &inventory,
            licenses: &licenses::find(session, &inventory, false)?,
        };
        Ok(Document(bill.json()))
    }
}

impl Answer for Document {
    const IS_DATA: bool = true;

    fn write(&self, page: &mut Page) {
        page.data(&self.0);
    }
}
