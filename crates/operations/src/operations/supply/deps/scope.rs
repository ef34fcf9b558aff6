//! What `--path` leaves of an inventory.

use callweave_index::{Graph, Link};
use callweave_search::Filter;
use callweave_supply::usage::Usage;
use callweave_supply::{Inventory, Lockfile, Package};

use crate::Failure;
use crate::operations::flags::Flags;
use crate::session::Session;

/// The code whose uses count.
#[derive(Default)]
pub(in crate::operations::supply) struct Scope(Filter);

impl Scope {
    /// Keeps the lockfiles in `path`. If there are none, it keeps those that are for the code in it.
    pub fn narrow(
        session: &Session<'_>,
        path: Option<&str>,
        inventory: &mut Inventory,
    ) -> Result<Self, Failure> {
        let Some(path) = path else {
            return Ok(Self::default());
        };
        let graph: &Graph = session.graph()?;
        // A lockfile is read even if the index skips it.
        let real = session.project.path_from_root(path).ok();
        let filter = match real.filter(|it| graph.files().find_listed(it).is_some()) {
            Some(file) => Filter::default().within(&format!("/{file}"))?,
            None => Flags::default().filter(session, Some(path))?,
        };
        inventory.left_out.retain(|it| filter.admits_path(it));
        let read = inventory.lockfiles.iter().map(|it| &it.path);
        let mut all = read.chain(inventory.unread.iter().map(|it| &it.file));
        if all.any(|it| filter.admits_path(it)) {
            inventory
                .lockfiles
                .retain(|it| filter.admits_path(&it.path));
            inventory.unread.retain(|it| filter.admits_path(&it.file));
            return Ok(Self::default());
        }
        let has_code = |folder: &str| {
            let mut below = graph.files().below(folder).iter();
            below.any(|&it| filter.admits_path(&graph.files()[it].path))
        };
        inventory.lockfiles.retain(|it| has_code(it.folder()));
        (inventory.unread).retain(|it| has_code(callweave_facts::folder_of(&it.file)));
        Ok(Self(filter))
    }

    pub fn links<'g>(
        &self,
        usage: &Usage<'g>,
        lockfile: &Lockfile,
        package: &Package,
    ) -> Vec<Link<'g>> {
        let mut links = usage.links(lockfile, package);
        links.retain(|it| self.0.admits_path(&it.facts.path));
        links
    }
}
