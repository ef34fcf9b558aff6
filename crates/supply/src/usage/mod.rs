//! Where the project's code uses a package.
//!
//! What an edge leads to outside, and what a package offers, are both spelt as *routes*: parts that each
//! end in `/`. An edge belongs to the package with the longest route that starts its own.

mod python;
mod routes;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use callweave_facts::{FileId, FileRole};
use callweave_index::{Graph, Link, on_workers};
use callweave_resolve::{EdgeKind, Target};
use rayon::prelude::*;

use crate::lockfiles::path_within;
use crate::{Ecosystem, Inventory, Lockfile, Package};

pub struct Usage<'g> {
    graph: &'g Graph,
    /// The files with edges along each route, and the place of its end among each file's outside names.
    users: BTreeMap<(Ecosystem, String), Vec<(FileId, u32)>>,
    /// For the lockfiles that lie within another's folder.
    inventory: OnceLock<Inventory>,
}

impl<'g> Usage<'g> {
    pub fn of(graph: &'g Graph) -> Self {
        let own = (graph.files().iter()).filter(|it| it.1.role != FileRole::Vendored);
        let files: Vec<(FileId, Ecosystem)> = own
            .filter_map(|(id, it)| Some((id, routes::ecosystem_of(it.language?.family())?)))
            .collect();
        let of_file = |&(file, ecosystem): &(FileId, Ecosystem)| {
            let outside = graph.edges(file).outside.iter().zip(0..);
            outside.map(move |(it, at)| ((ecosystem, routes::taken(ecosystem, it)), (file, at)))
        };
        let ends: Vec<_> = on_workers(|| files.par_iter().flat_map_iter(of_file).collect());
        let mut users: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (route, user) in ends {
            users.entry(route).or_default().push(user);
        }
        Self {
            graph,
            users,
            inventory: OnceLock::new(),
        }
    }

    /// The imports, calls and other references that lead into a package from the code under its
    /// lockfile's folder, by path and line. Of several versions, each gets the code that sees it.
    pub fn links(&self, lockfile: &Lockfile, package: &Package) -> Vec<Link<'g>> {
        let ecosystem = lockfile.ecosystem;
        let offered = routes::offered(ecosystem, package);
        let mut taken = (offered.iter().flat_map(|it| self.along(ecosystem, it))).peekable();
        if taken.peek().is_none() {
            return Vec::new();
        }
        let inventory = self.inventory.get_or_init(|| Inventory::of(self.graph));
        let inner = inventory.lockfiles.iter().filter(|it| {
            it.ecosystem == ecosystem
                && path_within(lockfile.folder(), it.folder()).is_some_and(|it| !it.is_empty())
        });
        let mut claims = Vec::new();
        for lockfile in inner.chain([lockfile]) {
            for package in &lockfile.packages {
                let mut routes = routes::offered(ecosystem, package);
                routes.retain(|it| offered.iter().any(|own| it.starts_with(own)));
                claims.extend(routes.into_iter().map(|it| (lockfile, package, it)));
            }
        }
        let mut ends: BTreeMap<&str, (FileId, Vec<u32>)> = BTreeMap::new();
        for (route, users) in taken {
            let rivals = Vec::from_iter(claims.iter().filter(|it| route.starts_with(&it.2)));
            for &(file, at) in users {
                let path = &*self.graph.files()[file].path;
                let strengths = rivals.iter().filter_map(|(holder, rival, route)| {
                    let is_own = holder.path == lockfile.path
                        && (&rival.name, &rival.version) == (&package.name, &package.version);
                    Some((strength(holder, rival, route, path)?, is_own))
                });
                if strengths.max().is_some_and(|it| it.1) {
                    ends.entry(path).or_insert((file, Vec::new())).1.push(at);
                }
            }
        }
        let of_file = |(file, ends): (FileId, Vec<u32>)| {
            self.graph.links_where(
                &[file],
                |edge| matches!(edge.target, Target::Outside(at) if ends.contains(&at)),
            )
        };
        ends.into_values().flat_map(of_file).collect()
    }

    /// Whether the names under which code would use a package are known. If not, no links prove nothing.
    pub fn can_tell(&self, lockfile: &Lockfile, package: &Package) -> bool {
        let is_known = match lockfile.ecosystem {
            Ecosystem::Go | Ecosystem::Npm | Ecosystem::Cargo => true,
            Ecosystem::Packagist => package.autoload.is_whole,
            Ecosystem::PyPi => python::is_listed(&package.name) || self.explains_all(lockfile),
            Ecosystem::RubyGems | Ecosystem::NuGet | Ecosystem::Maven => false,
        };
        is_known || !self.links(lockfile, package).is_empty()
    }

    /// Whether each Python import is of the standard library or of some package, so that none is left
    /// that could be a distribution under a name of its own.
    fn explains_all(&self, lockfile: &Lockfile) -> bool {
        let offered =
            (lockfile.packages.iter()).flat_map(|it| routes::offered(Ecosystem::PyPi, it));
        let offered = Vec::from_iter(offered);
        let is_import = |&(file, at): &(FileId, u32)| {
            path_within(lockfile.folder(), &self.graph.files()[file].path).is_some()
                && (self.graph.edges(file).edges.iter())
                    .any(|it| it.kind == EdgeKind::Import && it.target == Target::Outside(at))
        };
        self.along(Ecosystem::PyPi, "").all(|(route, users)| {
            python::is_standard(route)
                || (offered.iter()).any(|it| route.starts_with(it) || it.starts_with(route))
                || !users.iter().any(is_import)
        })
    }

    /// The routes that code takes and that start so.
    fn along<'u>(
        &'u self,
        ecosystem: Ecosystem,
        start: &'u str,
    ) -> impl Iterator<Item = (&'u str, &'u [(FileId, u32)])> {
        let from = self.users.range((ecosystem, start.to_owned())..);
        from.take_while(move |(key, _)| key.0 == ecosystem && key.1.starts_with(start))
            .map(|(key, users)| (&*key.1, &**users))
    }
}

/// How good a package's claim is on an edge of the file at `path`; `None` if it has none. The longest
/// route wins, then the nearest lockfile, the nearest manifest, and the copy that npm put on top.
fn strength(
    lockfile: &Lockfile,
    package: &Package,
    route: &str,
    path: &str,
) -> Option<(usize, usize, Option<usize>, bool)> {
    path_within(lockfile.folder(), path)?;
    let declarations = package.declarations.iter().filter(|it| {
        path_within(&it.folder, path).is_some()
            && (lockfile.ecosystem != Ecosystem::Npm || route.strip_suffix('/') == Some(&it.name))
    });
    let nearest = declarations.map(|it| it.folder.len()).max();
    let is_on_top = (package.folder.as_ref())
        .is_some_and(|it| it.strip_prefix("node_modules/") == route.strip_suffix('/'));
    Some((route.len(), lockfile.folder().len(), nearest, is_on_top))
}
