//! What supersedes what, and so which records are in force.

use std::collections::BTreeMap;

use callweave_facts::folder_of;
use callweave_index::Graph;
use rustc_hash::{FxHashMap, FxHashSet};

use super::numbers::is_among;
use super::register::Meant;
use super::{Flaw, Problem, RecordId, RecordKind, Register, Status};

/// What the two records of a pair say of it.
#[derive(Default)]
struct Succession {
    /// The line on which the old one says so.
    conceded: Option<u32>,
    is_partial: bool,
}

impl Register {
    pub(super) fn settle(&mut self, graph: &Graph) {
        let stated: Vec<Status> = self.records.iter().map(|it| it.status).collect();
        let mut lines = FxHashMap::default();
        for ((old, new), succession) in self.successions(graph) {
            let is_decided = !matches!(
                stated[new.0],
                Status::Proposed | Status::Rejected | Status::Unknown
            );
            // A proposal says what it would supersede.
            if !is_decided && succession.conceded.is_none() {
                continue;
            }
            if succession.is_partial {
                self.records[old.0].partly_superseded_by.push(new);
                continue;
            }
            let line = succession.conceded.unwrap_or(self[old].status_line);
            lines.insert((old, new), line);
            if matches!(stated[new.0], Status::Proposed | Status::Rejected) {
                self.flag(old, line, Problem::SuccessorNotAccepted(new));
            } else if stated[old.0] == Status::Accepted && self[old].status_text.is_some() {
                self.flag(old, line, Problem::StillAccepted(new));
            }
            self.records[old.0].status = Status::Superseded;
            self.records[old.0].superseded_by.push(new);
            self.records[new.0].supersedes.push(old);
        }
        for ring in self.loops() {
            self.flaws.retain(|it| !matches!(it.problem, Problem::StillAccepted(new) if ring.contains(&new) && it.record.is_some_and(|it| ring.contains(&it))));
            self.flag(
                ring[0],
                lines[&(ring[0], ring[1 % ring.len()])],
                Problem::Loop(ring),
            );
        }
        // A log in which nothing says "accepted" marks only the exceptions, as MADR and log4brains allow.
        let explicit = self
            .records
            .iter()
            .filter(|it| it.status == Status::Accepted);
        let explicit: FxHashSet<String> =
            explicit.map(|it| folder_of(&it.path).to_owned()).collect();
        for record in &mut self.records {
            let needs_no_status = record.is_living()
                || record.kind == RecordKind::Adr
                    && record.states_a_decision
                    && !explicit.contains(folder_of(&record.path));
            record.is_in_force = record.status == Status::Accepted
                || record.status == Status::Unstated
                    && needs_no_status
                    && !is_set_aside(&record.path);
        }
    }

    fn flag(&mut self, id: RecordId, line: u32, problem: Problem) {
        self.flaws.push(self.flaw(id, line, problem));
    }

    pub(super) fn flaw(&self, id: RecordId, line: u32, problem: Problem) -> Flaw {
        Flaw {
            file: self[id].file,
            line,
            record: Some(id),
            problem,
        }
    }

    /// By the old record and the new.
    fn successions(&mut self, graph: &Graph) -> BTreeMap<(RecordId, RecordId), Succession> {
        let (mut pairs, mut flaws) = (BTreeMap::<_, Succession>::new(), Vec::new());
        for (id, record) in self.iter() {
            for claim in &record.claims {
                let Some(pointer) = &claim.other else {
                    continue;
                };
                match self.meant(graph, &record.path, pointer) {
                    Meant::Record(other) => {
                        let pair = if claim.is_superseded {
                            (id, other)
                        } else {
                            (other, id)
                        };
                        let succession = pairs.entry(pair).or_default();
                        // The old record's own word stands.
                        if claim.is_superseded {
                            succession.is_partial =
                                claim.is_partial && record.status != Status::Superseded;
                            succession.conceded.get_or_insert(claim.line);
                        } else if succession.conceded.is_none() {
                            succession.is_partial |= claim.is_partial;
                        }
                    }
                    // What is superseded is often deleted, and rightly.
                    Meant::Missing if claim.is_superseded => {
                        let written = pointer.address.as_ref().unwrap_or(&pointer.written);
                        flaws.push(self.flaw(
                            id,
                            claim.line,
                            Problem::SuccessorGone(written.clone()),
                        ));
                    }
                    _ => {}
                }
            }
        }
        self.flaws.extend(flaws);
        pairs
    }

    /// Each from its first record by path. A record is in one at most.
    fn loops(&self) -> Vec<Vec<RecordId>> {
        let (mut loops, mut placed) = (Vec::new(), FxHashSet::default());
        for (start, _) in self.iter().filter(|it| !it.1.supersedes.is_empty()) {
            let reached = self.successors(start);
            if placed.contains(&start) || !reached.contains_key(&start) {
                continue;
            }
            let back = |it: &RecordId| (*it != start).then(|| reached[it]);
            let mut ring = Vec::from_iter(std::iter::successors(Some(reached[&start]), back));
            ring.reverse();
            placed.extend(ring.iter().copied());
            loops.push(ring);
        }
        loops
    }

    /// All that supersede a record at any remove, each with the one that it was reached from.
    fn successors(&self, start: RecordId) -> BTreeMap<RecordId, RecordId> {
        let (mut reached, mut pending) = (BTreeMap::new(), vec![start]);
        while let Some(old) = pending.pop() {
            for &new in &self[old].superseded_by {
                reached.entry(new).or_insert_with(|| {
                    pending.push(new);
                    old
                });
            }
        }
        reached
    }

    /// The records in force at the ends of the chains that start from a superseded one.
    pub fn current(&self, id: RecordId) -> Vec<RecordId> {
        self.successors(id)
            .into_keys()
            .filter(|&it| self[it].is_in_force)
            .collect()
    }
}

/// Whether a folder's name stands for a status.
fn is_set_aside(path: &str) -> bool {
    const FOLDERS: &str =
        "archive archived deprecated superseded rejected draft drafts proposed proposals old";
    folder_of(path).split('/').any(|it| is_among(it, FOLDERS))
}
