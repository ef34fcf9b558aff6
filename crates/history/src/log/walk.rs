//! Which commits `HEAD` reaches, and in what order.

use std::collections::BinaryHeap;

use gix::ObjectId;
use rustc_hash::FxHashSet;

use super::MOST_COMMITS;
use super::ledger::{Ledger, Node};
use crate::Error;
use crate::people::Signature;

#[derive(Default)]
pub(super) struct Walk {
    /// Newest first, and each before its parents. It starts with `HEAD`.
    pub order: Vec<Node>,
    /// The commits whose parents a shallow clone lacks.
    pub edge: FxHashSet<Node>,
    pub is_limited: bool,
    /// Whether a commit could not be read, and so hides those behind it.
    pub has_gap: bool,
}

/// The newest comes out first. Ids break ties, since they do not depend on the ledger.
#[derive(Default)]
struct Queue(BinaryHeap<(i64, ObjectId, Node)>);

impl Queue {
    fn push(&mut self, ledger: &Ledger, node: Node) {
        self.0.push((ledger.time(node), ledger.id(node), node));
    }

    fn pop(&mut self) -> Option<Node> {
        self.0.pop().map(|it| it.2)
    }
}

impl Walk {
    /// Reads the headers of at most `allowance` commits that the ledger lacks.
    pub fn from(
        head: ObjectId,
        repository: &gix::Repository,
        ledger: &mut Ledger,
        mut allowance: usize,
    ) -> Result<Self, Error> {
        let shallow = repository.shallow_commits().map_err(Error::unreadable)?;
        let shallow: FxHashSet<ObjectId> =
            shallow.iter().flat_map(|it| it.iter()).copied().collect();
        let head = ledger.node(head);
        if !ledger.has_header(head) {
            describe(head, repository, ledger).map_err(Error::unreadable)?;
            allowance -= 1;
        }
        let (mut walk, mut queue) = (Self::default(), Queue::default());
        let mut is_met = vec![false; ledger.len()];
        queue.push(ledger, head);
        while let Some(node) = queue.pop() {
            if walk.order.len() == MOST_COMMITS {
                walk.is_limited = true;
                break;
            }
            walk.order.push(node);
            let parents = ledger.parents(node).len();
            if parents > 0 && shallow.contains(&ledger.id(node)) {
                walk.edge.insert(node);
                continue;
            }
            is_met.resize(ledger.len(), false);
            for place in 0..parents {
                let parent = ledger.parents(node)[place];
                if std::mem::replace(&mut is_met[parent.index()], true) {
                    continue;
                }
                if !ledger.has_header(parent) && allowance > 0 {
                    allowance -= 1;
                    describe(parent, repository, ledger).ok();
                }
                match ledger.has_header(parent) {
                    true => queue.push(ledger, parent),
                    false => walk.has_gap = true,
                }
            }
        }
        walk.put_children_first(ledger);
        Ok(walk)
    }

    /// Dates alone do not: clocks are wrong, and a rebase makes many commits in one second.
    fn put_children_first(&mut self, ledger: &Ledger) {
        let mut children: Vec<Option<u32>> = vec![None; ledger.len()];
        (self.order.iter()).for_each(|it| children[it.index()] = Some(0));
        let parents = |node| match self.edge.contains(&node) {
            true => &[],
            false => ledger.parents(node),
        };
        for parent in self.order.iter().flat_map(|&it| parents(it)) {
            children[parent.index()] = children[parent.index()].map(|it| it + 1);
        }
        let (mut order, mut queue) = (Vec::with_capacity(self.order.len()), Queue::default());
        children[self.order[0].index()] = None;
        queue.push(ledger, self.order[0]);
        while let Some(node) = queue.pop() {
            order.push(node);
            for &parent in parents(node) {
                let waiting = &mut children[parent.index()];
                *waiting = waiting.map(|it| it - 1);
                if *waiting == Some(0) {
                    queue.push(ledger, parent);
                }
            }
        }
        self.order = order;
    }

    /// The commits whose changes count. One at the edge only seems to add every file.
    pub fn counted(&self) -> impl DoubleEndedIterator<Item = Node> {
        (self.order.iter().copied()).filter(|it| !self.edge.contains(it))
    }
}

/// Old tools wrote authors and dates that do not parse. Such a commit still has its changes and its parents.
fn describe(node: Node, repository: &gix::Repository, ledger: &mut Ledger) -> gix::Result<()> {
    let commit = repository.find_commit(ledger.id(node))?;
    let author = commit.author().map_or_else(
        |_| Signature::new(b"unknown", b""),
        |it| Signature::new(it.name, it.email),
    );
    let time = commit.committer().map_or(0, |it| it.seconds());
    let parents: Vec<ObjectId> = commit.parent_ids().map(gix::Id::detach).collect();
    ledger.describe(node, time, author, &parents);
    Ok(())
}
