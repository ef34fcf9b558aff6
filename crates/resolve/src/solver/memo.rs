//! Remembering answers without letting history change them.
//!
//! An index that is refreshed file by file must equal one built at once, so an answer may not depend on
//! what was asked before it. Three things could make it so.
//!
//! *Cycles.* A query that meets itself is cut, and gives nothing. An answer that was shaped by the cut of
//! a query further down the stack is *provisional*, and is never kept. An answer that is kept names, in a
//! small Bloom filter, the queries on cycles that it passed through. It is reused only while none of them
//! is on the stack, because a fresh evaluation would then be cut at another point.
//!
//! *Fuel.* Provisional answers are worked out again and again, which can take exponential time. Each
//! query counts the provisional evaluations below it, and gives up past a limit. Kept answers cost
//! nothing whether they are found or worked out, so the count is the same on every run.
//!
//! *Depth.* A kept answer records how deep its evaluation went. Passing the limit, in fact or by that
//! record, abandons the whole site, and nothing on the stack is kept.
//!
//! Each answer also holds the lookups behind it, as a node of a graph that shares common parts. A file's
//! lookups are the keys that can be reached from the answers that it used.

use callweave_facts::{BindingId, Key, ScopeId, Space, StrId, TermId};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

use super::extensions::Wanted;
use super::types::{Def, Ty, Unit};

/// Far beyond hand-written chains of calls, and well within [`STACK_BYTES`](crate::STACK_BYTES).
const MOST_DEPTH: usize = 600;

/// Enough for a few mutually recursive functions.
const MOST_PROVISIONAL: u32 = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Query<'t> {
    Term(Unit, TermId),
    Binding(Unit, BindingId),
    Alias(Unit, BindingId, Space),
    Module(Unit, StrId),
    Global(Unit, &'t str, Space),
    /// A name in the namespace that a scope shares.
    Shared(Unit, ScopeId, &'t str, Space),
    /// The same, with all that its imports and globs bring.
    Levels(Unit, ScopeId, &'t str, Space),
    Tiers(Unit, TermId),
    Parts(Def),
    Uniform(Unit, ScopeId, &'t str),
    Prelude(&'t str),
    Member(Ty, &'t str, Space),
    Export {
        module: Ty,
        name: &'t str,
        space: Space,
        unlisted: bool,
    },
    Projection(Ty, &'t str),
    Callable(Ty),
    Ancestry(Ty),
    SearchOrder(Ty),
    TypeParameters(Def),
    /// `None` asks for those that extend every type.
    Extensions(Option<Ty>, Wanted<'t>),
    Has(Ty, Ty),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Lookup {
    /// With the file whose outward facts the key concerns, if any.
    Key(Key, Option<Unit>),
    Node(u32),
}

#[derive(Clone, Copy)]
struct Answer {
    value: Ty,
    node: Option<u32>,
    cycles: u64,
    height: u16,
}

#[derive(Default)]
struct Slot {
    answer: Option<Answer>,
    /// Its place on the stack.
    running: Option<u16>,
    on_cycle: bool,
}

struct Frame {
    slot: usize,
    /// This query's bit in the filters.
    bit: u64,
    /// The queries on cycles that are on the stack, this one included.
    running_cycles: u64,
    first_lookup: usize,
    /// The lowest place on the stack at which anything below was cut.
    lowest_cut: usize,
    cycles: u64,
    height: u16,
    provisional: u32,
}

#[derive(Default)]
pub(crate) struct Memo<'t> {
    places: FxHashMap<Query<'t>, u32>,
    /// The places of the commonest queries, by unit and term, and one higher. They are asked in the order of the
    /// source, which suits an array far better than a hash.
    term_places: Vec<Vec<u32>>,
    slots: Vec<Slot>,
    stack: Vec<Frame>,
    lookups: Vec<Lookup>,
    /// Each node's range of `node_lookups`, and the last file for which it was visited.
    nodes: Vec<(u32, u32, u32)>,
    node_lookups: Vec<Lookup>,
    epoch: u32,
    abandoned: bool,
}

impl<'t> Memo<'t> {
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn note(&mut self, key: Key, about: Option<Unit>) {
        self.record(Lookup::Key(key, about));
    }

    fn record(&mut self, lookup: Lookup) {
        let first = self.stack.last().map_or(0, |frame| frame.first_lookup);
        if !self.lookups[first..]
            .iter()
            .rev()
            .take(4)
            .any(|&it| it == lookup)
        {
            self.lookups.push(lookup);
        }
    }

    fn place_of(&mut self, query: Query<'t>) -> u32 {
        let next = self.slots.len() as u32;
        let Query::Term(Unit(unit), term) = query else {
            return *self.places.entry(query).or_insert(next);
        };
        let place = grown(grown(&mut self.term_places, unit as usize), term.index());
        if *place == 0 {
            *place = next + 1;
        }
        *place - 1
    }

    /// The answer, or `None` if the caller must work it out and [`finish`](Self::finish).
    pub fn begin(&mut self, query: Query<'t>) -> Option<Ty> {
        let top = self.stack.last();
        if self.abandoned || top.is_some_and(|it| it.provisional > MOST_PROVISIONAL) {
            return Some(Ty::UNKNOWN);
        }
        let running_cycles = top.map_or(0, |frame| frame.running_cycles);
        let place = self.place_of(query) as usize;
        if place == self.slots.len() {
            self.slots.push(Slot::default());
        }
        let slot = &mut self.slots[place];
        if let (Some(running), Some(top)) = (slot.running, self.stack.last_mut()) {
            top.lowest_cut = top.lowest_cut.min(running.into());
            return Some(Ty::NOTHING);
        }
        let answer = slot.answer.filter(|it| it.cycles & running_cycles == 0);
        let depth = self.stack.len() + answer.map_or(1, |it| it.height.into());
        self.abandoned = depth > MOST_DEPTH;
        if let Some(answer) = answer {
            self.pass_up(answer);
            return Some(answer.value);
        }
        if self.abandoned {
            return Some(Ty::UNKNOWN);
        }
        slot.running = Some(self.stack.len() as u16);
        let bit = 1 << (FxBuildHasher.hash_one(place) % 64);
        self.stack.push(Frame {
            slot: place,
            bit,
            running_cycles: running_cycles | if slot.on_cycle { bit } else { 0 },
            first_lookup: self.lookups.len(),
            lowest_cut: usize::MAX,
            cycles: 0,
            height: 0,
            provisional: 0,
        });
        None
    }

    pub fn finish(&mut self, value: Ty) -> Ty {
        let Some(frame) = self.stack.pop() else {
            return value;
        };
        let slot = &mut self.slots[frame.slot];
        slot.running = None;
        let provisional = frame.lowest_cut < self.stack.len();
        slot.on_cycle |= provisional;
        let mut answer = Answer {
            value,
            node: None,
            cycles: frame.cycles | if provisional { frame.bit } else { 0 },
            height: frame.height + 1,
        };
        if let Some(top) = self.stack.last_mut().filter(|_| provisional) {
            top.lowest_cut = top.lowest_cut.min(frame.lowest_cut);
            top.provisional += frame.provisional + 1;
        } else if !self.abandoned {
            answer.node = self.gather(frame.first_lookup);
            self.slots[frame.slot].answer = Some(answer);
        }
        self.pass_up(answer);
        value
    }

    fn gather(&mut self, first: usize) -> Option<u32> {
        let node = match self.lookups[first..] {
            [] => None,
            [Lookup::Node(only)] => Some(only),
            ref all => {
                let start = self.node_lookups.len() as u32;
                self.node_lookups.extend_from_slice(all);
                self.nodes.push((start, self.node_lookups.len() as u32, 0));
                Some(self.nodes.len() as u32 - 1)
            }
        };
        self.lookups.truncate(first);
        node
    }

    fn pass_up(&mut self, answer: Answer) {
        if let Some(node) = answer.node {
            self.record(Lookup::Node(node));
        }
        if let Some(top) = self.stack.last_mut() {
            top.cycles |= answer.cycles;
            top.height = top.height.max(answer.height);
        }
    }

    /// Ends a site, and says whether its answers can be trusted.
    pub fn end_site(&mut self) -> bool {
        !std::mem::take(&mut self.abandoned)
    }

    /// Ends a file, and gives what it looked up beyond itself.
    pub fn end_file(&mut self, unit: Unit) -> Vec<Key> {
        self.epoch += 1;
        let mut keys = Vec::new();
        while let Some(lookup) = self.lookups.pop() {
            match lookup {
                Lookup::Key(_, about) if about == Some(unit) => {}
                Lookup::Key(key, _) => keys.push(key),
                Lookup::Node(node) => {
                    let (start, end, seen) = &mut self.nodes[node as usize];
                    if std::mem::replace(seen, self.epoch) != self.epoch {
                        self.lookups
                            .extend_from_slice(&self.node_lookups[*start as usize..*end as usize]);
                    }
                }
            }
        }
        keys.sort_unstable();
        keys.dedup();
        keys.shrink_to_fit();
        keys
    }
}

fn grown<T: Default>(all: &mut Vec<T>, index: usize) -> &mut T {
    if index >= all.len() {
        all.resize_with(index + 1, T::default);
    }
    &mut all[index]
}
