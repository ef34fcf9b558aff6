//! Which symbol of today is the one that a note was written on.
//!
//! A symbol that has kept its path and name is itself, however much it has changed, unless its code has gone to a
//! new symbol nearly whole. One that has not is sought by its code, its name and the names around it. A candidate
//! is taken only if it is convincing by itself and well ahead of the rest. Look-alikes that stood beside the symbol
//! are recorded with it, since they cannot be what it became: one that is still there is passed over, and one that
//! has gone too competes for the candidate. Anything less is doubtful, and left to a person.
//!
//! An identity keeps an imprint of each of the last places at which it was seen, as work trees on different
//! branches share it. Of two that both hold its code, the earlier is taken.

use callweave_facts::FileId;
use callweave_impact::Node;
use serde::{Deserialize, Serialize};

use crate::Locator;
use crate::imprint::{ALIKE, FAINTLY_ALIKE, Imprint, MUCH_ALIKE, Match, NEARLY_SAME};
use crate::locator::MOST_RIVALS;
use crate::print::Print;

/// How far a candidate must be ahead of the next: twice the error of a likeness.
const MARGIN: f32 = 0.12;
const MOST_IMPRINTS: usize = 4;
const MOST_CANDIDATES: usize = 3;

/// The latest imprint comes first.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Identity(Vec<Imprint>);

#[derive(Clone, PartialEq)]
pub enum Standing<'g> {
    On(Node<'g>),
    /// The likeliest first.
    Doubtful(Vec<Node<'g>>),
    Lost,
}

impl Identity {
    /// The same, having been found at a node.
    pub fn seen<'g>(&self, locator: &Locator<'g>, node: Node<'g>) -> Self {
        let mut latest = locator.imprint(node, self.0.first());
        let (same, mut others): (Vec<_>, Vec<_>) = self
            .0
            .iter()
            .cloned()
            .partition(|it| it.place() == latest.place());
        latest.step = same.first().map_or(self.next_step(), |it| it.step);
        // The first place is kept, and the latest ones.
        while others.len() >= MOST_IMPRINTS {
            others.remove(
                others
                    .iter()
                    .rposition(|it| it.step > 0)
                    .unwrap_or(others.len() - 1),
            );
        }
        Self([latest].into_iter().chain(others).collect())
    }

    fn next_step(&self) -> u32 {
        self.0
            .iter()
            .map(|it| it.step.saturating_add(1))
            .max()
            .unwrap_or(0)
    }

    /// With the places that only another record of the same identity has.
    pub fn joined(&self, other: &Self) -> Self {
        let new = other
            .0
            .iter()
            .filter(|it| !self.places().any(|known| known == it.place()));
        let new = new.take(MOST_IMPRINTS).map(|it| Imprint {
            step: it.step.saturating_add(self.next_step()),
            ..it.clone()
        });
        Self(self.0.iter().cloned().chain(new).collect())
    }

    /// Whether it was last found where a person put it.
    pub fn is_at_home(&self) -> bool {
        self.0.first().is_none_or(|it| it.step == 0)
    }

    /// The path and the qualified name of each place at which it was seen.
    pub fn places(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(Imprint::place)
    }

    /// False only if it is surely not worth looking for there.
    pub fn may_be_in(&self, locator: &Locator<'_>, file: FileId) -> bool {
        self.0.iter().any(|it| locator.may_hold(file, it))
    }

    pub fn standing<'g>(&self, locator: &Locator<'g>) -> Standing<'g> {
        let Some((latest, older)) = self.0.split_first() else {
            return Standing::Lost;
        };
        let here = in_place(locator, latest);
        let likeness = here.map_or(0.0, |it| it.1);
        // On another branch it is where it was, and its later name may be another's. And if it is back at an
        // earlier place, what it was taken to have become was a copy.
        let mut older = Vec::from_iter(
            older
                .iter()
                .filter(|it| it.step < latest.step || likeness < ALIKE),
        );
        older.sort_by_key(|it| it.step);
        let mut there = older.into_iter().filter_map(|it| in_place(locator, it));
        match (
            here,
            there.find(|it| it.1 >= if here.is_some() { MUCH_ALIKE } else { ALIKE }),
        ) {
            (_, Some((node, _))) => Standing::On(node),
            (Some((node, _)), _) if likeness >= FAINTLY_ALIKE => Standing::On(node),
            (Some((node, _)), _) => match successors(locator, latest).first() {
                Some(it) if it.likeness >= NEARLY_SAME && latest.is_substantial() => {
                    Standing::Doubtful(vec![node, it.node])
                }
                _ => Standing::On(node),
            },
            (None, None) => elsewhere(locator, latest),
        }
    }
}

fn with_namesakes<'g, T>(
    locator: &Locator<'g>,
    path: &str,
    name: &str,
    read: impl FnOnce(Vec<&Print<'g>>) -> T,
) -> Option<T> {
    let prints = locator.prints(locator.graph.files().find(path)?);
    Some(read(prints.iter().filter(|it| it.name == name).collect()))
}

/// What has its path and name, with the likeness of its code. Of several, as overloads are, the one that it surely is.
fn in_place<'g>(locator: &Locator<'g>, imprint: &Imprint) -> Option<(Node<'g>, f32)> {
    let choose = |all: Vec<&Print<'g>>| {
        let scored = |it: &Print<'g>| (it.node, imprint.sketch.likeness(&it.shingles));
        let before = &imprint.namesakes;
        let at_ordinal = all
            .get(imprint.ordinal)
            .filter(|_| all.len() == before.len());
        if let Some(it) = at_ordinal.filter(|it| all.len() == 1 || it.code == imprint.code) {
            return Some(scored(it));
        }
        let same = Vec::from_iter(all.iter().filter(|it| it.code == imprint.code));
        if before.iter().filter(|&&it| it == imprint.code).count() > 1 {
            return None;
        } else if let [only] = same[..] {
            return Some(scored(only));
        }
        let mut new = Vec::from_iter(
            all.iter()
                .filter(|it| imprint.may_be_namesake(it))
                .map(|it| scored(it)),
        );
        new.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (best, next) = (*new.first()?, new.get(1).map_or(0.0, |it| it.1));
        let least = if all.len() < before.len() {
            NEARLY_SAME
        } else {
            ALIKE
        };
        (at_ordinal.is_some_and(|it| it.node == best.0) || best.1 >= least.max(next + MARGIN))
            .then_some(best)
    };
    with_namesakes(locator, &imprint.path, &imprint.name, choose)?
}

/// What is like it, and did not stand beside it.
fn successors<'g>(locator: &Locator<'g>, imprint: &Imprint) -> Vec<Match<'g>> {
    let mut matches = locator.matches_in(imprint, &locator.likely_files(imprint));
    matches.retain(|it| {
        !imprint
            .rivals
            .iter()
            .any(|rival| rival.path == it.path && rival.name == it.name)
    });
    matches
}

fn elsewhere<'g>(locator: &Locator<'g>, imprint: &Imprint) -> Standing<'g> {
    let matches = successors(locator, imprint);
    let edited = |all: Vec<&Print<'g>>| {
        let edited = all.into_iter().filter(|it| imprint.may_be_namesake(it));
        Vec::from_iter(edited.map(|it| it.node))
    };
    let namesakes =
        with_namesakes(locator, &imprint.path, &imprint.name, edited).unwrap_or_default();
    let is_there =
        |path, name| with_namesakes(locator, path, name, |it| !it.is_empty()) == Some(true);
    // Past the last recorded rival there may be more, which are no better than it.
    let contenders = imprint
        .rivals
        .iter()
        .zip(1..)
        .filter(|(it, place)| *place == MOST_RIVALS || !is_there(&it.path, &it.name));
    let scores = contenders
        .map(|it| it.0.score as f32 / 100.0)
        .chain(matches.get(1).map(|it| it.score));
    let next = scores.fold(0.0, f32::max);
    match matches.first() {
        Some(best) if best.is_convincing && best.score >= next + MARGIN && namesakes.is_empty() => {
            Standing::On(best.node)
        }
        None if namesakes.is_empty() => Standing::Lost,
        _ => Standing::Doubtful(
            namesakes
                .into_iter()
                .chain(matches.iter().map(|it| it.node))
                .take(MOST_CANDIDATES)
                .collect(),
        ),
    }
}
