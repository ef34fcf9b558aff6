//! Code that nothing reaches.
//!
//! One false finding costs more than ten missed ones, so the question asked is how firmly each definition is *held*.
//! The production code becomes a `web` of nodes, tied by what the graph proves (`uses`), by what the language and
//! frameworks do with a definition (`customs`), and by what a package offers (`exports`). A hold spreads from the
//! outside world along the ties, and is never firmer than the weakest tie on its way.
//!
//! The resolver cannot see everything, so the project's text is then searched for the names that are still loose
//! (`mentions`). Any occurrence that no exact edge explains is one more, weak, tie. What is left with no hold at all is
//! dead with high confidence: no live code spells its name, in any file.

mod customs;
mod dependencies;
mod doubt;
mod exports;
mod mentions;
mod sightings;
mod standing;
mod unit;
mod uses;
mod verdicts;
mod web;

use callweave_documents::Library;
use callweave_facts::FileId;
use callweave_index::{Graph, Symbol, on_workers};
use callweave_languages::usage::Loading;
use callweave_search::entry_points;
use callweave_wiring::Wiring;
use rayon::prelude::*;
use serde::Serialize;

use self::doubt::Doubt;
use self::standing::Packages;
use self::unit::Units;
use self::web::{Hold, Node, Tie, Web, Why};
use crate::{Level, Paths};

/// What the project's settings say.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The files that something outside loads.
    pub entry_points: Paths,
    /// Whether other projects use it, whatever its manifests say.
    pub is_library: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Unreachable,
    TestOnly,
    /// Offered to other projects, and not used in this one.
    Exported,
}

pub struct Verdict {
    pub kind: Kind,
    pub confidence: Level,
    pub reason: String,
    /// How many would go with it.
    pub lines: u32,
}

/// An entry of a manifest or of a chart's values.
pub struct Entry {
    pub file: String,
    pub line: u32,
    pub name: String,
    pub confidence: Level,
    pub reason: String,
}

/// Each list is by confidence, then by size or by path.
pub struct Dead<'g> {
    /// Without what goes with a type or a file that is listed.
    pub symbols: Vec<(Symbol<'g>, Verdict)>,
    pub files: Vec<(FileId, Verdict)>,
    pub dependencies: Vec<Entry>,
    pub helm_values: Vec<Entry>,
}

pub fn find<'g>(graph: &'g Graph, options: &Options) -> Dead<'g> {
    let packages = Packages::of(graph);
    let units = Units::of(graph, &packages, options);
    let ties_in = |&file: &FileId| {
        let mut ties = Vec::new();
        uses::tie(&units, file, &mut ties);
        exports::tie_escapes(&units, file, &mut ties);
        if let Some(unit) = units.get(file) {
            customs::tie(&units, unit, &mut ties);
            exports::tie_offers(&units, unit, &mut ties);
        }
        ties
    };
    let mut web = Web::new(units.node_count());
    let files = graph.files().ids().par_iter();
    web.ties = on_workers(|| files.flat_map_iter(ties_in).collect());
    tie_entrances(&units, &mut web);
    tie_unloaded_files(&units, &mut web);
    mentions::tie(&units, &mut web);
    let (symbols, files) = verdicts::of(&units, &web);
    Dead {
        symbols,
        files,
        dependencies: dependencies::unused(graph, &packages),
        helm_values: helm_values(graph),
    }
}

fn tie_entrances(units: &Units<'_>, web: &mut Web) {
    let graph = units.graph;
    let wiring = Wiring::new(graph);
    let handlers = wiring.routes().all.iter().flat_map(|it| it.code());
    let symbols = handlers.flat_map(|it| it.symbol.iter().chain(&it.parts));
    let mut entrances: Vec<Node> = symbols.filter_map(|&it| units.node(it)).collect();
    let programs = entry_points(graph, graph.files().ids());
    for entry in programs.iter().filter(|it| it.label != "library") {
        entrances.extend(units.get(entry.file).map(|it| it.top()));
        entrances.extend(entry.symbol.and_then(|it| units.node(it.id())));
    }
    let ties = entrances.into_iter();
    (web.ties).extend(ties.map(|it| Tie::new(Node::WORLD, it, Why::Use)));
}

/// A file that nothing imports is a script if its top calls something. Any other may still be loaded by a name
/// that is computed, so neither it nor what it uses is surely dead.
fn tie_unloaded_files(units: &Units<'_>, web: &mut Web) {
    let (holds, is_wanted) = (web.holds().production, web.wanted());
    for unit in units.iter() {
        let top = unit.top().index();
        if (!is_wanted[top] || holds[top] < Hold::Offered)
            && uses::runs_something(units.graph, unit)
        {
            web.ties.push(Tie::new(Node::WORLD, unit.top(), Why::Use));
        }
    }
    let holds = web.holds().production;
    let unloaded = units.iter();
    for unit in unloaded.filter(|it| holds[it.top().index()] < Hold::Offered) {
        let why = Why::Doubt(Doubt::Unloaded, None);
        web.ties.push(Tie::new(Node::WORLD, unit.open(), why));
        // One that no module declares can only be included whole, or read as data.
        if unit.usage.loading == Loading::ByDeclaration && !is_wanted[unit.top().index()] {
            (web.ties).extend(
                unit.ids()
                    .map(|it| Tie::new(unit.open(), unit.node(it), Why::Structure)),
            );
        }
    }
}

fn helm_values(graph: &Graph) -> Vec<Entry> {
    let unread = Library::new(graph).unread_values().into_iter();
    let mut entries: Vec<Entry> = unread
        .map(|it| {
            let (confidence, reason) = match (it.may_be_read, it.has_relatives) {
                (true, _) => (Level::Low, "a template may read it by another way"),
                (_, true) => (
                    Level::Medium,
                    "no template here reads it; another chart may",
                ),
                _ => (Level::High, "no template reads it"),
            };
            Entry {
                file: graph.files()[it.value.file].path.clone(),
                line: it.value.item.line,
                name: it.value.item.name,
                confidence,
                reason: reason.to_owned(),
            }
        })
        .collect();
    entries.sort_by_key(|it| std::cmp::Reverse(it.confidence));
    entries
}
