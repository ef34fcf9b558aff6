use callweave_facts::{FileId, folder_of};
use callweave_index::{Graph, Link};
use callweave_resolve::{EdgeKind, Evidence, Target as EdgeTarget};
use callweave_search::Target;
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, BlindSpots, Card, Page, Site, SiteKind, sites_of, write_sites};
use crate::catalogue::Operation;
use crate::documents::{Documented, Label, write_uses};
use crate::session::Session;
use crate::targets::Others;
use crate::{Failure, Toolset};

/// In the order in which a change is likely to concern them, each with its part of the room.
const HEADINGS: &[(&str, &[EdgeKind], usize)] = &[
    (
        "calls",
        &[EdgeKind::Call, EdgeKind::Construct, EdgeKind::Apply],
        1,
    ),
    ("used as a value", &[EdgeKind::Value], 1),
    ("writes", &[EdgeKind::Write], 1),
    ("reads", &[EdgeKind::Read], 1),
    ("subtypes", &[EdgeKind::Inherit], 1),
    ("overrides", &[EdgeKind::Override], 1),
    ("lambdas that implement it", &[EdgeKind::Lambda], 1),
    ("used as a type", &[EdgeKind::Type], 2),
    ("imports", &[EdgeKind::Import, EdgeKind::TypeImport], 2),
];
const DOUBTFUL_DIVISOR: usize = 4;

/// Every use of a symbol: calls, values, reads, writes, types, subtypes and imports, told apart.
///
/// For a file or a folder, the imports of it.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Refs {
    /// A symbol (`Model.save`, `file.py:120`), a file, a folder, an item of configuration or an environment variable
    target: String,
}

#[derive(Serialize)]
pub(super) struct Uses {
    target: Subject,
    sites: Vec<Site>,
    #[serde(flatten)]
    blind_spots: BlindSpots,
    other_matches: Others,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Subject {
    Symbol(Card),
    Path { file: String },
    Item(Label),
}

impl Operation for Refs {
    const NAME: &str = "refs";
    const TOOLSET: Option<Toolset> = Some(Toolset::Graph);
    type Answer = Uses;

    fn run(&self, session: &Session<'_>) -> Result<Uses, Failure> {
        let graph = session.graph()?;
        let mut documented = Documented::new(session)?;
        let Some((target, other_matches)) = documented.choose(session, &self.target)? else {
            let (_, label, other_matches) = documented
                .labels()
                .next()
                .expect("what is not code is kept there");
            return Ok(Uses {
                target: Subject::Item(label),
                sites: documented.with_sites(Vec::new()),
                blind_spots: BlindSpots::of(graph, None),
                other_matches,
            });
        };
        let (target, links, name) = match target {
            Target::Symbol(it) => (
                Subject::Symbol(Card::of(it)),
                it.incoming(),
                Some(it.name()),
            ),
            Target::File(id) => {
                let file = graph.files()[id].path.clone();
                (Subject::Path { file }, imports_of(graph, &[id]), None)
            }
            Target::Folder(folder) => {
                let links = imports_of(graph, graph.files().below(&folder));
                let file = format!("{folder}/");
                (Subject::Path { file }, links, None)
            }
        };
        Ok(Uses {
            target,
            sites: documented.with_sites(sites_of(links)),
            blind_spots: BlindSpots::of(graph, name),
            other_matches,
        })
    }
}

/// The imports, from elsewhere, of these files, of names in them, or of their packages.
pub(super) fn imports_of<'g>(graph: &'g Graph, targets: &[FileId]) -> Vec<Link<'g>> {
    let files = graph.files();
    let is_target = |file: FileId| {
        files.get(file).is_some()
            && targets
                .binary_search_by(|&it| files.order(it, file))
                .is_ok()
    };
    let mut folders: Vec<&str> = targets
        .iter()
        .map(|&it| folder_of(&files[it].path))
        .collect();
    folders.sort_unstable();
    folders.dedup();
    let of_files = targets
        .iter()
        .flat_map(|&it| graph.files_importing(it))
        .map(|it| it.0);
    let of_folders = folders
        .iter()
        .flat_map(|it| graph.files_importing_folder(it));
    let mut importers: Vec<FileId> = of_files
        .chain(of_folders)
        .filter(|&it| !is_target(it))
        .collect();
    importers.sort_by(|&a, &b| files.order(a, b));
    importers.dedup();
    let mut links = graph.links_where(&importers, |edge| {
        matches!(edge.kind, EdgeKind::Import | EdgeKind::TypeImport)
    });
    links.retain(|link| match link.edge.target {
        EdgeTarget::Symbol(symbol) => is_target(symbol.file),
        EdgeTarget::File(file) => is_target(file),
        _ => link
            .folder()
            .is_some_and(|it| folders.binary_search(&it).is_ok()),
    });
    links.dedup_by_key(|link| (link.file, link.line()));
    links
}

impl Answer for Uses {
    fn write(&self, page: &mut Page) {
        match &self.target {
            Subject::Symbol(card) => page.line(card.heading()),
            Subject::Path { file } => page.line(file),
            Subject::Item(label) => page.line(label),
        }
        self.other_matches.write(page);
        page.gap();
        let (doubtful, sure): (Vec<&Site>, Vec<&Site>) = self
            .sites
            .iter()
            .partition(|it| it.evidence == Evidence::Ambiguous);
        if sure.is_empty() {
            page.line("no references found");
        }
        for &(heading, kinds, divisor) in HEADINGS {
            let sites: Vec<&Site> = sure
                .iter()
                .copied()
                .filter(|it| matches!(it.kind, SiteKind::Edge(kind) if kinds.contains(&kind)))
                .collect();
            if !sites.is_empty() {
                page.line(format_args!("{heading}: {}", sites.len()));
                write_sites(page, &sites, divisor);
            }
        }
        write_uses(page, &sure);
        if !doubtful.is_empty() {
            page.line(format_args!(
                "ambiguous, may mean something else: {}",
                doubtful.len()
            ));
            write_sites(page, &doubtful, DOUBTFUL_DIVISOR);
        }
        self.blind_spots.write(page, sure.is_empty());
    }
}
