//! The ties from where a loose name is spelled to what it may mean.

use callweave_facts::{Family, FileId, file_name, folder_of};
use callweave_index::on_workers;
use callweave_languages::usage::{Loading, Reach};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::doubt::Doubt;
use super::sightings::{Fragment, Manner, Sought, key_of, search};
use super::unit::{Form, Units};
use super::web::{Hold, Node, Tie, Web, Why};

/// Files that go by their folder's name.
const FOLDER_STEMS: [&str; 3] = ["index", "mod", "__init__"];

/// Who can mean a definition by spelling its name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Audience<'g> {
    Place(Place<'g>),
    /// Also by a use that was resolved to something else.
    Namesakes(Place<'g>, Family),
    /// A macro's body is read where it is expanded, and a linker's directive knows no privacy.
    Macros(Family),
    /// A string that is all of the name, anywhere.
    Strings,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place<'g> {
    File(FileId),
    Folder(&'g str),
    Project,
}

struct Loose<'g> {
    name: &'g str,
    node: Node,
    gate: Node,
    family: Family,
    /// Whether a name that is put together at run time can find it.
    is_dynamic: bool,
}

pub(super) fn tie(units: &Units<'_>, web: &mut Web) {
    let (holds, is_wanted) = (web.holds().production, web.wanted());
    let is_loose = |node: Node| match holds[node.index()] {
        Hold::None | Hold::Maybe => true,
        Hold::Offered => !is_wanted[node.index()],
        Hold::Likely | Hold::Sure => false,
    };
    let mut sought = Sought::default();
    let (mut loose, mut audiences) = (Vec::new(), FxHashMap::<_, Vec<usize>>::default());
    for unit in units.iter() {
        let (facts, usage, family) = (unit.facts, unit.usage, unit.facts.language.family());
        if is_loose(unit.top()) {
            let (folder, stem) = (file_name(folder_of(&facts.path)), file_name(&facts.path));
            let stem = stem.rsplit_once('.').map_or(stem, |it| it.0);
            sought.add_file(
                if FOLDER_STEMS.contains(&stem) {
                    folder
                } else {
                    stem
                },
                folder,
                unit.file,
            );
        }
        for id in unit
            .ids()
            .filter(|&it| unit.item(it).form == Form::Whole && is_loose(unit.node(it)))
        {
            let (item, node, name) = (unit.item(id), unit.node(id), &facts[facts[id].name]);
            let gate = units.holder(unit, id).unwrap_or(Node::WORLD);
            let Some(key) = key_of(name) else {
                web.ties
                    .push(Tie::new(gate, node, Why::Doubt(Doubt::Unsearchable, None)));
                continue;
            };
            let place = match (usage.reach)(facts, &facts[id]) {
                Reach::File => Place::File(unit.file),
                Reach::Folder => Place::Folder(folder_of(&facts.path)),
                Reach::Project => Place::Project,
            };
            let is_shared = !matches!(place, Place::File(_));
            let is_dynamic =
                (usage.is_duck_typed || usage.is_reflective) && (item.is_member || is_shared);
            let has_namesakes = item.is_member && usage.is_duck_typed
                || item.is_conditional
                || is_shared && (unit.is_conditional || usage.loading == Loading::ByInclusion);
            let own = [
                Some(Audience::Place(place)),
                Some(Audience::Macros(family)),
                has_namesakes.then_some(Audience::Namesakes(place, family)),
                (is_dynamic || is_shared).then_some(Audience::Strings),
            ];
            own.into_iter()
                .flatten()
                .for_each(|it| audiences.entry((key, it)).or_default().push(loose.len()));
            sought.add_name(key, usage.ignores_case);
            loose.push(Loose {
                name,
                node,
                gate,
                family,
                is_dynamic,
            });
        }
    }

    let graph = units.graph;
    let found: Vec<_> = on_workers(|| {
        graph
            .files()
            .ids()
            .par_iter()
            .map(|&it| (it, search(units, &sought, it)))
            .collect()
    });
    // A common name has many sightings and many definitions, so they meet in a node between them.
    let mut hubs = FxHashMap::default();
    for (file, found) in &found {
        let (file, entry) = (*file, &graph.files()[*file]);
        let family = entry.language.map(|it| it.family());
        let places = [
            Place::File(file),
            Place::Folder(folder_of(&entry.path)),
            Place::Project,
        ];
        for sighting in &found.names {
            let is_explained = sighting.manner == Manner::Explained;
            let namesakes = places
                .iter()
                .filter_map(|&it| Some(Audience::Namesakes(it, family?)));
            let others = [
                family
                    .filter(|_| sighting.manner == Manner::InMacro)
                    .map(Audience::Macros),
                (sighting.manner == Manner::Quoted).then_some(Audience::Strings),
            ];
            let heard = namesakes.chain(others.into_iter().flatten()).chain(
                places
                    .map(Audience::Place)
                    .into_iter()
                    .filter(|_| !is_explained),
            );
            for key in heard.map(|it| (sighting.key, it)) {
                let Some(meant) = audiences.get(&key) else {
                    continue;
                };
                let hub = *hubs
                    .entry(key)
                    .or_insert_with(|| hub_of(web, meant.iter().map(|&it| &loose[it])));
                let doubt = if is_explained {
                    Doubt::Namesake
                } else {
                    Doubt::Mentioned
                };
                web.ties.push(Tie::new(
                    sighting.from,
                    hub,
                    Why::Doubt(doubt, Some((file, sighting.line))),
                ));
            }
        }
        for &(from, line, target) in &found.files {
            if let Some(unit) = units.get(target) {
                let why = Why::Doubt(Doubt::Mentioned, Some((file, line)));
                web.ties
                    .extend([unit.open(), unit.top()].map(|it| Tie::new(from, it, why)));
            }
        }
    }
    let fragments = found
        .iter()
        .flat_map(|(file, found)| found.fragments.iter().map(|it| (*file, it)));
    tie_fragments(units, web, &loose, fragments);
}

fn hub_of<'l>(web: &mut Web, meant: impl Iterator<Item = &'l Loose<'l>>) -> Node {
    let hub = web.add_node();
    (web.ties).extend(meant.map(|it| Tie::new(hub, it.node, Why::Use).gated(Some(it.gate))));
    hub
}

fn tie_fragments<'f>(
    units: &Units<'_>,
    web: &mut Web,
    loose: &[Loose<'_>],
    fragments: impl Iterator<Item = (FileId, &'f Fragment)>,
) {
    let mut by_text = FxHashMap::<_, Vec<_>>::default();
    for (file, fragment) in fragments {
        let family = units.graph.files()[file].language.map(|it| it.family());
        by_text
            .entry((&*fragment.text, fragment.is_start, family))
            .or_default()
            .push((file, fragment));
    }
    let lengths: FxHashSet<usize> = by_text.keys().map(|it| it.0.len()).collect();
    for loose in loose {
        let name = loose.name;
        let ends = (1..name.len())
            .filter(|it| lengths.contains(it))
            .flat_map(|it| [(name.get(..it), true), (name.get(name.len() - it..), false)]);
        let mut met = ends
            .filter_map(|(text, is_start)| by_text.get(&(text?, is_start, Some(loose.family))))
            .flatten();
        // A test's strings make up data far more often than names.
        let is_telling = |(_, it): &&(FileId, &Fragment)| {
            it.is_pasted || loose.is_dynamic && it.from != Node::TESTS
        };
        if let Some((file, fragment)) = met.find(is_telling) {
            let why = Why::Doubt(Doubt::Composed, Some((*file, fragment.line)));
            web.ties.push(Tie::new(loose.gate, loose.node, why));
        }
    }
}
