//! How much care a change to some code calls for, with the reason for each point.

use callweave_facts::FileRole;
use callweave_index::Symbol;
use callweave_languages::customs::Hazard;
use serde::Serialize;

use crate::hazards::hazards_of;
use crate::{Node, Test, Walker, is_exported};

const CALLER: u32 = 3;
const MOST_FOR_CALLERS: u32 = 25;
/// A point for each.
const MOST_FOR_REACH: u32 = 20;
const EXPORTED: u32 = 10;
/// The points for a cyclomatic complexity above each figure.
const COMPLEXITY: [(u16, u32); 3] = [(20, 15), (10, 10), (5, 5)];
const GRAVE_HAZARD: u32 = 15;
const HAZARD: u32 = 8;
const MOST_FOR_HAZARDS: u32 = 30;
const UNTESTED: u32 = 15;
const MOST_SCORE: u32 = 100;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    #[default]
    Low,
    Medium,
    High,
    Critical,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::Critical => "critical",
        }
    }
}

#[derive(Default, Serialize)]
pub struct Risk {
    pub score: u32,
    pub level: Level,
    /// Their points add up to the score.
    pub reasons: Vec<Reason>,
}

#[derive(Serialize)]
pub struct Reason {
    pub points: u32,
    pub reason: String,
}

impl Risk {
    /// Of some code taken as one. `is_covered` is what imported coverage says, if it says anything.
    pub fn of<'g>(walker: &mut Walker<'g>, seeds: &[Node<'g>], is_covered: Option<bool>) -> Self {
        let graph = walker.graph;
        let code: Vec<Node<'g>> = seeds
            .iter()
            .copied()
            .filter(|it| it.role(graph) != FileRole::Test)
            .collect();
        let symbols: Vec<Symbol<'g>> = code.iter().filter_map(|it| it.symbol).collect();
        let mut risk = Self::default();
        if symbols.is_empty() {
            return risk;
        }
        let (mut callers, mut further, mut is_reached) = (0, 0, false);
        for met in walker.dependents(&code).filter(|it| it.distance > 0) {
            match (met.node.role(graph), met.distance) {
                (FileRole::Test, _) => is_reached = is_reached || Test::of(graph, met).is_some(),
                (_, 1) => callers += 1,
                _ => further += 1,
            }
            if is_reached && further >= MOST_FOR_REACH && met.cost > crate::reach::DEAREST_STEP {
                break;
            }
        }
        let plural = |number: u32| if number == 1 { "" } else { "s" };
        risk.add(
            (CALLER * callers).min(MOST_FOR_CALLERS),
            format!("{callers} direct caller{}", plural(callers)),
        );
        risk.add(
            further.min(MOST_FOR_REACH),
            match further {
                MOST_FOR_REACH.. => format!("{MOST_FOR_REACH} or more indirect dependents"),
                _ => format!("{further} indirect dependent{}", plural(further)),
            },
        );
        if symbols.iter().any(|&it| is_exported(it)) {
            risk.add(EXPORTED, "exported".to_owned());
        }
        let complexity = symbols
            .iter()
            .map(|it| it.definition().complexity)
            .max()
            .unwrap_or(0);
        if let Some((_, points)) = COMPLEXITY.into_iter().find(|it| complexity > it.0) {
            risk.add(points, format!("complexity {complexity}"));
        }
        let mut left = MOST_FOR_HAZARDS;
        for (hazard, link) in hazards_of(&symbols) {
            let (points, what) = match hazard {
                Hazard::Execution => (GRAVE_HAZARD, "runs a program or code"),
                Hazard::Sql => (GRAVE_HAZARD, "runs SQL"),
                Hazard::Deserialisation => (GRAVE_HAZARD, "deserialises objects"),
                Hazard::Cryptography => (HAZARD, "uses cryptography"),
                Hazard::Deletion => (HAZARD, "deletes files"),
            };
            risk.add(
                points.min(left),
                format!("{what} at {}:{}", link.facts.path, link.line()),
            );
            left = left.saturating_sub(points);
        }
        match is_covered {
            Some(false) => risk.add(UNTESTED, "no test ran it, as measured".to_owned()),
            None if !is_reached => risk.add(UNTESTED, "no test reaches it".to_owned()),
            _ => {}
        }
        risk
    }

    fn add(&mut self, points: u32, reason: String) {
        let points = points.min(MOST_SCORE - self.score);
        if points > 0 {
            self.reasons.push(Reason { points, reason });
        }
        self.score += points;
        self.level = match self.score {
            ..20 => Level::Low,
            20..40 => Level::Medium,
            40..60 => Level::High,
            60.. => Level::Critical,
        };
    }
}
