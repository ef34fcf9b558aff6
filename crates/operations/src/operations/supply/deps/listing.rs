//! One lockfile's packages.

use callweave_index::Link;
use callweave_resolve::EdgeKind;
use callweave_supply::usage::Usage;
use callweave_supply::{Ecosystem, Lockfile, Origin, Package};
use serde::Serialize;

use super::scope::Scope;
use super::version::label;
use crate::answer::{Page, count};

#[derive(Serialize)]
pub(super) struct Listing {
    file: String,
    format: String,
    ecosystem: Ecosystem,
    packages: Vec<Entry>,
}

#[derive(Serialize)]
pub(super) struct Entry {
    pub name: String,
    pub version: String,
    pub line: u32,
    pub direct: Option<bool>,
    pub development: Option<bool>,
    pub origin: Origin,
    needs: Vec<String>,
    /// `None` if the names under which code would use it are not known.
    pub uses: Option<Uses>,
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct Uses {
    /// Lines with an import.
    imports: usize,
    calls: usize,
    files: usize,
}

impl Uses {
    fn of(links: &[Link<'_>]) -> Self {
        let of_kinds = |kinds: [EdgeKind; 2]| {
            let links = links.iter().filter(|it| kinds.contains(&it.edge.kind));
            Vec::from_iter(links.map(|it| (it.file, it.line())))
        };
        let mut imports = of_kinds([EdgeKind::Import, EdgeKind::TypeImport]);
        imports.dedup();
        Self {
            imports: imports.len(),
            calls: of_kinds([EdgeKind::Call, EdgeKind::Apply]).len(),
            files: links.chunk_by(|a, b| a.file == b.file).count(),
        }
    }

    pub fn is_none(self) -> bool {
        self.files == 0
    }

    pub fn phrase(self) -> String {
        let (imports, calls) = (count(self.imports, "import"), count(self.calls, "call"));
        format!("{imports} and {calls} in {}", count(self.files, "file"))
    }
}

impl Entry {
    pub fn of(
        lockfile: &Lockfile,
        package: &Package,
        usage: &Usage<'_>,
        links: &[Link<'_>],
    ) -> Self {
        let needs = package.needs.iter().map(|&it| &lockfile.packages[it]);
        Self {
            name: package.name.clone(),
            version: package.version.clone(),
            line: package.line,
            direct: package.is_direct,
            development: package.is_development,
            origin: package.origin,
            needs: needs.map(label).collect(),
            uses: (!links.is_empty() || usage.can_tell(lockfile, package)).then(|| Uses::of(links)),
        }
    }

    pub fn version(&self) -> &str {
        match &*self.version {
            "" => "(not pinned)",
            version => version,
        }
    }

    fn title(&self) -> String {
        let mark = match self.development {
            Some(true) => " (dev)",
            _ => "",
        };
        format!("{} {}{mark}", self.name, self.version())
    }
}

impl Listing {
    pub fn of(lockfile: &Lockfile, usage: &Usage<'_>, scope: &Scope) -> Self {
        let entry = |it| Entry::of(lockfile, it, usage, &scope.links(usage, lockfile, it));
        Self {
            file: lockfile.path.clone(),
            format: lockfile.format.clone(),
            ecosystem: lockfile.ecosystem,
            packages: lockfile.packages.iter().map(entry).collect(),
        }
    }

    pub fn write_all(page: &mut Page, listings: &[Self]) {
        if listings.is_empty() {
            return page.line("no lockfile was read");
        }
        let (empty, mut listings): (Vec<_>, Vec<_>) =
            listings.iter().partition(|it| it.packages.is_empty());
        listings.sort_by_key(|it| it.file.matches('/').count());
        let shown = page.allow(listings.len(), 1);
        for listing in &listings[..shown] {
            page.gap();
            listing.write(page, shown);
        }
        page.gap();
        if shown < listings.len() {
            let rest = count(listings.len() - shown, "more lockfile");
            page.line(format_args!("+{rest}"));
        }
        let empty = Vec::from_iter(empty.iter().map(|it| &it.file));
        page.row("with no packages", &empty, 4);
    }

    fn those(&self, test: impl Fn(&Entry) -> bool) -> Vec<&Entry> {
        self.packages.iter().filter(|it| test(it)).collect()
    }

    /// In one part in `divisor` of the room.
    fn write(&self, page: &mut Page, divisor: usize) {
        let tally = [
            (self.those(|it| it.direct == Some(true)), "direct"),
            (self.those(|it| it.direct == Some(false)), "indirect"),
            (
                self.those(|it| it.direct.is_none()),
                "not known to be direct",
            ),
            (
                self.those(|it| it.development == Some(true)),
                "for development",
            ),
            (self.those(|it| it.version.is_empty()), "not pinned"),
            (
                self.those(|it| it.origin != Origin::Registry),
                "from no registry",
            ),
        ];
        let parts = tally.iter().filter(|it| !it.0.is_empty());
        let parts = String::from_iter(parts.map(|it| format!(", {} {}", it.0.len(), it.1)));
        let packages = count(self.packages.len(), "package");
        page.line(format_args!(
            "{} ({}): {packages}{parts}",
            self.file, self.format
        ));

        let mut used = self.those(|it| it.uses.is_some_and(|it| !it.is_none()));
        used.sort_by_key(|it| std::cmp::Reverse(it.uses.map(|it| (it.files, it.calls))));
        page.list(&used, divisor, |it| {
            let uses = it.uses.map(Uses::phrase).unwrap_or_default();
            let mark = match it.direct {
                Some(false) => ", though indirect",
                _ => "",
            };
            format!("  {}  {uses}{mark}", it.title())
        });
        // Where nothing is known to be direct, anything may be.
        let direct = self.packages.iter().find_map(|it| it.direct);
        let direct = direct.map(|_| true);
        let titles = |test: fn(&Entry) -> bool| {
            let those = self.those(|it| it.direct == direct && test(it));
            Vec::from_iter(those.into_iter().map(Entry::title))
        };
        let unused = titles(|it| it.uses.is_some_and(Uses::is_none));
        page.row("  not imported", &unused, 2 * divisor);
        page.row(
            "  use not known",
            &titles(|it| it.uses.is_none()),
            2 * divisor,
        );
        let alike = self.packages.chunk_by(|a, b| a.name == b.name);
        let several = alike.filter(|it| it.len() > 1).map(|it| {
            let versions = Vec::from_iter(it.iter().map(Entry::version));
            format!("{} {}", it[0].name, versions.join(" "))
        });
        page.row("  several versions", &Vec::from_iter(several), 2 * divisor);
    }
}
