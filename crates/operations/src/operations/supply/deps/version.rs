//! One version of a package in one lockfile: what brings it in, and what an upgrade would touch.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use callweave_index::Link;
use callweave_resolve::EdgeKind;
use callweave_supply::usage::{Usage, end_of};
use callweave_supply::{Ecosystem, Inventory, Lockfile, Origin, Package};
use serde::Serialize;

use super::listing::Entry;
use super::scope::Scope;
use crate::answer::{Page, Site, sites_of, write_sites};

#[derive(Serialize)]
pub(super) struct Version {
    file: String,
    ecosystem: Ecosystem,
    #[serde(flatten)]
    entry: Entry,
    aliases: Vec<String>,
    /// From a direct dependency to it. Empty if the files do not tell.
    chain: Vec<String>,
    needed_by: Vec<String>,
    imports: Vec<Site>,
    /// The most used first.
    names: Vec<Name>,
}

#[derive(Serialize)]
struct Name {
    name: String,
    sites: Vec<Site>,
}

/// As `deps` takes it.
pub(super) fn label(package: &Package) -> String {
    match &*package.version {
        "" => package.name.clone(),
        version => format!("{}@{version}", package.name),
    }
}

/// The opposite of [`label`].
pub(super) fn split(wanted: &str) -> (&str, Option<&str>) {
    match wanted.rsplit_once('@') {
        Some((name, version)) if !name.is_empty() => (name, Some(version)),
        _ => (wanted, None),
    }
}

impl Version {
    /// Those of a name or an alias; failing that, of a name that ends so, as `gin` or `guava`.
    pub fn all(inventory: &Inventory, wanted: &str, usage: &Usage<'_>, scope: &Scope) -> Vec<Self> {
        let (name, version) = split(wanted);
        let matching = |test: &dyn Fn(Ecosystem, &str) -> bool| {
            let mut found = Vec::new();
            for lockfile in &inventory.lockfiles {
                for (place, package) in lockfile.packages.iter().enumerate() {
                    let aliases = package.declarations.iter().map(|it| &it.name);
                    if (aliases.chain([&package.name])).any(|it| test(lockfile.ecosystem, it))
                        && version.is_none_or(|it| it == package.version)
                    {
                        found.push(Self::of(lockfile, place, usage, scope));
                    }
                }
            }
            found
        };
        let found = matching(&|ecosystem, it| ecosystem.key(it) == ecosystem.key(name));
        if !found.is_empty() {
            return found;
        }
        // `@types/lodash` is not `lodash`.
        matching(&|ecosystem, it| {
            ecosystem != Ecosystem::Npm && it.rsplit(['/', ':']).next() == Some(name)
        })
    }

    fn of(lockfile: &Lockfile, place: usize, usage: &Usage<'_>, scope: &Scope) -> Self {
        let (ecosystem, package) = (lockfile.ecosystem, &lockfile.packages[place]);
        let links = scope.links(usage, lockfile, package);
        let (mut imports, mut by_name) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for &link in &links {
            match link.edge.kind {
                EdgeKind::Import | EdgeKind::TypeImport => imports.push(link),
                _ => by_name.entry(used_name(link)).or_default().push(link),
            }
        }
        imports.dedup_by_key(|it| (it.file, it.line()));
        let mut names = Vec::from_iter(by_name.into_iter().map(|(name, links)| Name {
            name,
            sites: sites_of(links),
        }));
        names.sort_by_key(|it| Reverse(it.sites.len()));
        let mut aliases = Vec::from_iter(package.declarations.iter().map(|it| it.name.clone()));
        aliases.retain(|it| ecosystem.key(it) != ecosystem.key(&package.name));
        aliases.sort();
        aliases.dedup();
        let chain = lockfile.chain(place).into_iter();
        let needing = (lockfile.packages.iter()).filter(|it| it.needs.contains(&place));
        Self {
            file: lockfile.path.clone(),
            ecosystem,
            entry: Entry::of(lockfile, package, usage, &links),
            aliases,
            chain: chain.map(|it| label(&lockfile.packages[it])).collect(),
            needed_by: needing.map(label).collect(),
            imports: sites_of(imports),
            names,
        }
    }

    pub fn is(&self, lockfile: &Lockfile, package: &Package) -> bool {
        let Entry { name, version, .. } = &self.entry;
        (&self.file, name, version) == (&lockfile.path, &package.name, &package.version)
    }

    pub fn write_all(page: &mut Page, versions: &[Self]) {
        let shown = page.allow(versions.len(), 1);
        for version in &versions[..shown] {
            page.gap();
            version.write(page);
        }
        if shown < versions.len() {
            page.line(format_args!("+{} more", versions.len() - shown));
        }
    }

    fn write(&self, page: &mut Page) {
        let entry = &self.entry;
        let traits = [
            entry
                .direct
                .map(|it| if it { "direct" } else { "indirect" }),
            (entry.development).map(|it| if it { "development" } else { "production" }),
            (entry.origin == Origin::Git).then_some("from git"),
            (entry.origin == Origin::Other).then_some("from a folder, a file or a URL"),
        ];
        let traits = Vec::from_iter(traits.into_iter().flatten()).join(", ");
        let (name, version) = (&entry.name, entry.version());
        page.line(format_args!(
            "{name} {version}  {}:{}  {traits}",
            self.file, entry.line
        ));
        page.row("asked for as", &self.aliases, 4);
        match self.chain.len() {
            0 => page.line("chain: not known, as the files do not say what brings it in"),
            1 => {}
            _ => page.line(format_args!("chain: {}", self.chain.join(" > "))),
        }
        page.row("needed by", &self.needed_by, 2);
        match entry.uses {
            None => page.line("use not known: nothing tells under which names code would use it"),
            Some(uses) if uses.is_none() => page.line("no import or call of it was found"),
            Some(uses) => page.line(uses.phrase()),
        }
        // Each name gets an equal share of the room, and the rest are counted.
        let shown = page.allow(self.names.len(), 2);
        for name in &self.names[..shown] {
            page.line(format_args!("{}: {}", name.name, name.sites.len()));
            write_sites(page, &Vec::from_iter(&name.sites), shown);
        }
        let rest = self.names[shown..].iter();
        let rest = Vec::from_iter(rest.map(|it| format!("{} {}", it.name, it.sites.len())));
        page.row("other names", &rest, 1);
        if !self.imports.is_empty() {
            page.line(format_args!("imports: {}", self.imports.len()));
            write_sites(page, &Vec::from_iter(&self.imports), 4);
        }
    }
}

fn used_name(link: Link<'_>) -> String {
    let end = end_of(link);
    let parts = end.iter().flat_map(|it| {
        let package = it.package.rsplit('/').next().unwrap_or_default();
        // A Go module's last part may be only its major version.
        let is_major = package
            .strip_prefix('v')
            .is_some_and(|it| it.parse::<u32>().is_ok());
        let mut parts = it.package.rsplit('/').skip(usize::from(is_major));
        [parts.next().unwrap_or(package), &it.name]
    });
    Vec::from_iter(parts.filter(|it| !it.is_empty())).join(".")
}
