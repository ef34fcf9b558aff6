//! How near the project's own code comes to a flaw. Dependencies' code is not indexed, so what they call is unknown.

use callweave_index::Link;
use callweave_resolve::{EdgeKind, Evidence};
use serde::Serialize;

use super::{Advisory, Flawed};
use crate::usage::{Usage, end_of};
use crate::{Ecosystem, Lockfile, Package};

/// Nearest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reach {
    /// An affected symbol is used or, if the advisory names none, anything in the package is called.
    Called,
    Imported,
    /// The names under which code would use the package are not known.
    Unknown,
    /// Only other packages can lead to it.
    Required,
}

impl Reach {
    pub fn name(self) -> &'static str {
        match self {
            Self::Called => "called",
            Self::Imported => "imported",
            Self::Unknown => "unknown",
            Self::Required => "required",
        }
    }
}

/// The project's links into one package.
pub struct Contact<'g> {
    ecosystem: Ecosystem,
    links: Vec<Link<'g>>,
    can_tell: bool,
}

impl<'g> Contact<'g> {
    pub fn of(usage: &Usage<'g>, lockfile: &Lockfile, package: &Package) -> Self {
        let links = usage.links(lockfile, package);
        Self {
            ecosystem: lockfile.ecosystem,
            can_tell: !links.is_empty() || usage.can_tell(lockfile, package),
            links,
        }
    }

    /// Of the package as a whole.
    pub fn reach(&self) -> Reach {
        self.reach_of(&[]).0
    }

    /// With the links that show it.
    pub fn reach_to(&self, advisory: &Advisory) -> (Reach, Vec<Link<'g>>) {
        self.reach_of(&advisory.affects)
    }

    fn reach_of(&self, places: &[Flawed]) -> (Reach, Vec<Link<'g>>) {
        let mut near = self.links.clone();
        near.retain(|&link| places.is_empty() || places.iter().any(|it| self.enters(link, it)));
        let is_use = |&link: &Link<'_>| match places {
            [] => is_call(link),
            _ => (places.iter()).any(|it| self.enters(link, it) && self.uses(link, it)),
        };
        let mut uses = Vec::from_iter(near.iter().copied().filter(is_use));
        uses.extend(self.possible_calls(&near, places));
        if !uses.is_empty() {
            return (Reach::Called, uses);
        }
        if near.is_empty() {
            let reach = if self.can_tell {
                Reach::Required
            } else {
                Reach::Unknown
            };
            return (reach, near);
        }
        if near.iter().any(|&it| is_import(it)) {
            near.retain(|&it| is_import(it));
        }
        (Reach::Imported, near)
    }

    /// A Go module has many packages, which are imported one by one.
    fn enters(&self, link: Link<'_>, place: &Flawed) -> bool {
        self.ecosystem != Ecosystem::Go || end_of(link).is_some_and(|it| it.package == place.module)
    }

    /// The types inside a package are not known, nor what it exports under a second path. So a method, and
    /// anything in Rust, is matched by its last name.
    fn uses(&self, link: Link<'_>, place: &Flawed) -> bool {
        let Some(symbol) = &place.symbol else {
            return is_call(link);
        };
        let path = &*end_of(link).map(|it| it.name).unwrap_or_default();
        let is_named = match self.ecosystem {
            Ecosystem::Go if !symbol.contains('.') => path == symbol,
            Ecosystem::Go if !path.contains('.') => false,
            // Nearly every type has one, and it is called through its type's name.
            _ if symbol.ends_with("::new") => {
                path.rsplit('.').take(2).eq(symbol.rsplit("::").take(2))
            }
            _ => last_name(path) == last_name(symbol),
        };
        is_named && !is_import(link)
    }

    /// Unresolved calls of an affected symbol's name, in the files that use its package.
    fn possible_calls(&self, near: &[Link<'g>], places: &[Flawed]) -> Vec<Link<'g>> {
        let symbols = places.iter().filter_map(|it| it.symbol.as_deref());
        let names = Vec::from_iter(symbols.map(last_name));
        if names.is_empty() {
            return Vec::new();
        }
        let files = near.chunk_by(|a, b| a.file == b.file);
        let links = files.flat_map(|it| it[0].graph.links(it[0].file));
        let unknown = links.filter(|it| it.edge.evidence == Evidence::Unresolved);
        unknown
            .filter(|&it| is_call(it) && names.contains(&it.name()))
            .collect()
    }
}

/// A function that is handed on, or a class that is extended, runs as surely as one that is called.
fn is_call(link: Link<'_>) -> bool {
    use EdgeKind::{Apply, Call, Construct, Inherit, Value};
    matches!(link.edge.kind, Call | Construct | Apply | Value | Inherit)
}

fn is_import(link: Link<'_>) -> bool {
    matches!(link.edge.kind, EdgeKind::Import | EdgeKind::TypeImport)
}

fn last_name(path: &str) -> &str {
    path.rsplit(['.', ':']).next().unwrap_or(path)
}
