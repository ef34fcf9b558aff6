//! Nodes, the ties between them, and how firmly the outside world holds each.

use callweave_facts::FileId;

use super::doubt::Doubt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Node(pub u32);

impl Node {
    /// Users, frameworks, and the code that is not judged: examples, generated and vendored files.
    pub const WORLD: Self = Self(0);
    /// All tests, as one.
    pub const TESTS: Self = Self(1);
    pub const FIRST_FREE: u32 = 2;

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Hold {
    None,
    /// There is a way in which it could be used, and no sign that it is.
    Maybe,
    /// There is such a sign.
    Likely,
    /// Other projects can use it.
    Offered,
    Sure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Why {
    Use,
    /// The one cannot go while the other stays. That is no use of it.
    Structure,
    Offer,
    /// With the place that raises it.
    Doubt(Doubt, Option<(FileId, u32)>),
}

impl Why {
    pub fn hold(self) -> Hold {
        match self {
            Self::Use | Self::Structure => Hold::Sure,
            Self::Offer => Hold::Offered,
            Self::Doubt(doubt, _) => doubt.hold(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Tie {
    pub from: Node,
    pub to: Node,
    /// The tie holds no more firmly than this is held: a call through a base keeps an override only in a live type.
    pub gate: Node,
    pub why: Why,
}

impl Tie {
    pub fn new(from: Node, to: Node, why: Why) -> Self {
        let gate = Node::WORLD;
        Self {
            from,
            to,
            gate,
            why,
        }
    }

    pub fn gated(self, gate: Option<Node>) -> Self {
        let gate = gate.unwrap_or(Node::WORLD);
        Self { gate, ..self }
    }

    pub fn hold(&self, holds: &[Hold]) -> Hold {
        let ends = holds[self.from.index()].min(holds[self.gate.index()]);
        ends.min(self.why.hold())
    }
}

pub(super) struct Web {
    nodes: u32,
    pub ties: Vec<Tie>,
}

/// By node.
pub(super) struct Holds {
    pub production: Vec<Hold>,
    pub with_tests: Vec<Hold>,
}

impl Web {
    pub fn new(nodes: u32) -> Self {
        let ties = Vec::new();
        Self { nodes, ties }
    }

    pub fn add_node(&mut self) -> Node {
        self.nodes += 1;
        Node(self.nodes - 1)
    }

    /// By node, whether anything asks for it, live or not.
    pub fn wanted(&self) -> Vec<bool> {
        let mut is_wanted = vec![false; self.nodes as usize];
        for tie in self.ties.iter().filter(|it| it.from != it.to) {
            is_wanted[tie.to.index()] |= match tie.why {
                Why::Use => true,
                Why::Doubt(doubt, _) => doubt.hold() == Hold::Likely && doubt != Doubt::Reflected,
                Why::Structure | Why::Offer => false,
            };
        }
        is_wanted
    }

    /// The widest paths. A node's hold only rises, and has few levels, so each tie is looked at a few times.
    pub fn holds(&self) -> Holds {
        let mut watchers = Vec::with_capacity(self.ties.len());
        for (tie, place) in self.ties.iter().zip(0u32..) {
            watchers.push((tie.from, place));
            watchers.extend((tie.gate != Node::WORLD).then_some((tie.gate, place)));
        }
        watchers.sort_unstable();
        let spread = |holds: &mut [Hold], root: Node| {
            holds[root.index()] = Hold::Sure;
            let mut raised = vec![root];
            while let Some(node) = raised.pop() {
                let own = &watchers[watchers.partition_point(|it| it.0 < node)..];
                for &(_, place) in own.iter().take_while(|it| it.0 == node) {
                    let tie = &self.ties[place as usize];
                    let hold = tie.hold(holds);
                    if hold > holds[tie.to.index()] {
                        holds[tie.to.index()] = hold;
                        raised.push(tie.to);
                    }
                }
            }
        };
        let mut production = vec![Hold::None; self.nodes as usize];
        spread(&mut production, Node::WORLD);
        let mut with_tests = production.clone();
        spread(&mut with_tests, Node::TESTS);
        Holds {
            production,
            with_tests,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holds_are_the_least_that_satisfy_every_tie() {
        let mut random = fastrand::Rng::with_seed(5);
        let whys = [
            Why::Use,
            Why::Offer,
            Why::Doubt(Doubt::Ambiguous, None),
            Why::Doubt(Doubt::Imported, None),
        ];
        for _ in 0..200 {
            let mut web = Web::new(12);
            for _ in 0..25 {
                let [from, to, gate] = [0, 2, 0].map(|least| Node(random.u32(least..12)));
                let tie = Tie::new(from, to, whys[random.usize(..whys.len())]);
                web.ties.push(tie.gated(random.bool().then_some(gate)));
            }
            let mut expected = vec![Hold::None; 12];
            expected[..2].fill(Hold::Sure);
            for tie in web.ties.iter().cycle().take(25 * 25) {
                expected[tie.to.index()] = expected[tie.to.index()].max(tie.hold(&expected));
            }
            assert_eq!(web.holds().with_tests, expected);
        }
    }
}
