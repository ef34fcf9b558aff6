//! Where the project's code uses a package.
//!
//! What an edge leads to outside, and what a package offers, are both spelt as *routes*: parts that each
//! end in `/`. An edge belongs to the package with the longest route that starts its own.

mod python;
mod routes;
mod spelling;
mod vendored;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use callweave_facts::{FileId, FileRole};
use callweave_index::{Graph, Link, on_workers};
use callweave_resolve::{EdgeKind, Outside, Target};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::lockfiles::{folders, path_within};
use crate::{Ecosystem, Inventory, Lockfile, Package};
pub use vendored::end_of;

pub struct Usage<'g> {
    graph: &'g Graph,
    /// The files with edges along each route, and the targets of those.
    users: BTreeMap<(Ecosystem, String), Vec<(FileId, Target)>>,
    /// Of each lockfile.
    folders: Vec<(Ecosystem, &'g str)>,
    /// Read only for a lockfile that has another within its folder.
    inventory: OnceLock<Inventory>,
}

impl<'g> Usage<'g> {
    pub fn of(graph: &'g Graph) -> Self {
        let (mut files, mut vendoring) = (Vec::new(), FxHashSet::default());
        let folders = folders(graph);
        for (id, file) in graph.files().iter() {
            let ecosystem = file
                .language
                .and_then(|it| routes::ecosystem_of(it.family()));
            match ecosystem {
                Some(it) if file.role == FileRole::Vendored => drop(vendoring.insert(it)),
                Some(it) => files.push((id, it)),
                None => {}
            }
        }
        vendoring.retain(|it| matches!(it, Ecosystem::Go | Ecosystem::Packagist));
        let of_file = |&(file, ecosystem): &(FileId, Ecosystem)| {
            let user = move |end: &Outside, target| {
                ((ecosystem, routes::taken(ecosystem, end)), (file, target))
            };
            let outside = graph.edges(file).outside.iter().zip(0..);
            let links = vendoring.contains(&ecosystem).then(|| graph.links(file));
            let copied = (links.into_iter().flatten())
                .filter_map(move |it| Some(user(&vendored::end_in_copy(it)?, it.edge.target)));
            (outside.map(move |(it, at)| user(it, Target::Outside(at)))).chain(copied)
        };
        let ends: Vec<_> = on_workers(|| files.par_iter().flat_map_iter(of_file).collect());
        let mut users: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (route, user) in ends {
            users.entry(route).or_default().push(user);
        }
        Self {
            graph,
            users,
            folders,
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
        let is_inner = |other: Ecosystem, folder: &str| {
            other == ecosystem
                && path_within(lockfile.folder(), folder).is_some_and(|it| !it.is_empty())
        };
        let has_inner = self.folders.iter().any(|it| is_inner(it.0, it.1));
        let inventory = has_inner.then(|| self.inventory.get_or_init(|| Inventory::of(self.graph)));
        let all = inventory.into_iter().flat_map(|it| &it.lockfiles);
        let inner = all.filter(|it| is_inner(it.ecosystem, it.folder()));
        let mut claims = Vec::new();
        for lockfile in inner.chain([lockfile]) {
            for package in &lockfile.packages {
                let mut routes = routes::offered(ecosystem, package);
                routes.retain(|it| offered.iter().any(|own| it.starts_with(own)));
                claims.extend(routes.into_iter().map(|it| (lockfile, package, it)));
            }
        }
        let mut ends: BTreeMap<&str, (FileId, FxHashSet<Target>)> = BTreeMap::new();
        for (route, users) in taken {
            let rivals = Vec::from_iter(claims.iter().filter(|it| route.starts_with(&it.2)));
            for &(file, target) in users {
                let path = &*self.graph.files()[file].path;
                let strengths = rivals.iter().filter_map(|(holder, rival, route)| {
                    let is_own = holder.path == lockfile.path
                        && (&rival.name, &rival.version) == (&package.name, &package.version);
                    Some((strength(holder, rival, route, path)?, is_own))
                });
                if strengths.max().is_some_and(|it| it.1) {
                    let (_, targets) = ends.entry(path).or_insert((file, FxHashSet::default()));
                    targets.insert(target);
                }
            }
        }
        let of_file = |(file, targets): (FileId, FxHashSet<Target>)| {
            (self.graph).links_where(&[file], |it| targets.contains(&it.target))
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
        (is_known && !spelling::is_spelt(self.graph, lockfile, package))
            || !self.links(lockfile, package).is_empty()
    }

    /// Whether each Python import is of the standard library or of some package, so that none is left
    /// that could be a distribution under a name of its own.
    fn explains_all(&self, lockfile: &Lockfile) -> bool {
        let offered =
            (lockfile.packages.iter()).flat_map(|it| routes::offered(Ecosystem::PyPi, it));
        let offered = Vec::from_iter(offered);
        let is_import = |&(file, target): &(FileId, Target)| {
            path_within(lockfile.folder(), &self.graph.files()[file].path).is_some()
                && (self.graph.edges(file).edges.iter())
                    .any(|it| it.kind == EdgeKind::Import && it.target == target)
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
    ) -> impl Iterator<Item = (&'u str, &'u [(FileId, Target)])> {
        let from = self.users.range((ecosystem, start.to_owned())..);
        from.take_while(move |(key, _)| key.0 == ecosystem && key.1.starts_with(start))
            .map(|(key, users)| (&*key.1, &**users))
    }
}

/// How good a package's claim is on an edge of the file at `path`; `None` if it has none. The longest
/// route wins, then the nearest lockfile, the nearest manifest, the copy that npm put on top, and
/// the version that is shipped.
fn strength(
    lockfile: &Lockfile,
    package: &Package,
    route: &str,
    path: &str,
) -> Option<(usize, usize, Option<usize>, [bool; 2])> {
    path_within(lockfile.folder(), path)?;
    let declarations = package.declarations.iter().filter(|it| {
        path_within(&it.folder, path).is_some()
            && (lockfile.ecosystem != Ecosystem::Npm || route.strip_suffix('/') == Some(&it.name))
    });
    let nearest = declarations.map(|it| it.folder.len()).max();
    let is_on_top = (package.folder.as_ref())
        .is_some_and(|it| it.strip_prefix("node_modules/") == route.strip_suffix('/'));
    Some((
        route.len(),
        lockfile.folder().len(),
        nearest,
        [is_on_top, package.is_shipped()],
    ))
}
