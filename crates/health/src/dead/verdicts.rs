//! From holds to findings, with their reasons.

use std::cmp::Reverse;

use callweave_facts::{DefinitionId, Family, FileId, SkipReason};
use callweave_index::words::parts;
use callweave_index::{Graph, Symbol};
use callweave_languages::language_of;
use callweave_languages::usage::{Loading, Reach};
use rustc_hash::{FxHashMap, FxHashSet};

use super::customs::overriding;
use super::doubt::Doubt;
use super::unit::{Form, Unit, Units};
use super::web::{Hold, Holds, Node, Tie, Web, Why};
use super::{Kind, Verdict};
use crate::Level;
use crate::architecture::dependencies;

/// Code with one of these in its name or path is there for tests.
const TEST_WORDS: [&str; 6] = ["test", "mock", "fake", "stub", "fixture", "dummy"];

struct Judge<'j, 'g> {
    units: &'j Units<'g>,
    holds: Holds,
    is_wanted: Vec<bool>,
    /// The ties to each node that is not surely held.
    incoming: FxHashMap<Node, Vec<&'j Tie>>,
}

/// Why something is held as it is.
enum Cause {
    Doubt(Doubt, Option<(FileId, u32)>),
    User(Node),
    Nothing,
}

type Verdicts<'g> = (Vec<(Symbol<'g>, Verdict)>, Vec<(FileId, Verdict)>);

pub(super) fn of<'g>(units: &Units<'g>, web: &Web) -> Verdicts<'g> {
    let mut judge = Judge {
        units,
        holds: web.holds(),
        is_wanted: web.wanted(),
        incoming: FxHashMap::default(),
    };
    for tie in web
        .ties
        .iter()
        .filter(|it| judge.holds.production[it.to.index()] < Hold::Offered)
    {
        judge.incoming.entry(tie.to).or_default().push(tie);
    }
    let unseen = families_with_skipped_files(units.graph);
    let (mut symbols, mut files) = (Vec::new(), Vec::new());
    for unit in units.iter() {
        let of_file = judge.verdict(unit, None);
        let overriding = overriding(units, unit);
        for id in unit
            .ids()
            .filter(|&it| unit.item(it).form == Form::Whole && !overriding.contains(&it))
        {
            let Some(mut verdict) = judge.verdict(unit, Some(id)) else {
                continue;
            };
            let holder = unit.item(id).holder.and_then(|it| units.find(it));
            let of_holder = holder.and_then(|(home, id)| judge.verdict(home, Some(id)));
            if of_holder
                .iter()
                .chain(&of_file)
                .any(|it| it.confidence >= verdict.confidence)
            {
                continue;
            }
            let is_shared = (unit.usage.reach)(unit.facts, &unit.facts[id]) != Reach::File;
            if verdict.confidence == Level::High
                && is_shared
                && unseen.contains(&unit.facts.language.family())
            {
                verdict.confidence = Level::Medium;
                verdict
                    .reason
                    .push_str(", but some source files were skipped");
            }
            symbols.push((unit.symbol(units.graph, id), verdict));
        }
        files.extend(
            of_file
                .filter(|_| !is_for_tests(&unit.facts.path))
                .map(|it| (unit.file, it)),
        );
    }
    symbols.sort_by_key(|(_, it)| (Reverse(it.confidence), it.kind, Reverse(it.lines)));
    files.sort_by_key(|(_, it)| (Reverse(it.confidence), it.kind, Reverse(it.lines)));
    (symbols, files)
}

fn is_for_tests(name: &str) -> bool {
    let mut words = name
        .split(|it: char| !it.is_alphabetic())
        .flat_map(parts)
        .map(str::to_lowercase);
    words.any(|word| {
        word.ends_with("test") && word != "latest"
            || TEST_WORDS
                .iter()
                .any(|it| word.starts_with(it) && word != "tested")
    })
}

/// Whether a file is a module that is declared under `#[cfg(test)]`.
fn is_built_for_tests(graph: &Graph, unit: &Unit<'_>) -> bool {
    if unit.usage.loading != Loading::ByDeclaration {
        return false;
    }
    let imports = graph.imports_of(unit.file);
    !imports.is_empty() && imports.into_iter().all(dependencies::is_for_tests)
}

fn families_with_skipped_files(graph: &Graph) -> FxHashSet<Family> {
    let is_unseen = |it| {
        matches!(
            it,
            SkipReason::Unreadable
                | SkipReason::Crashed
                | SkipReason::TooLarge
                | SkipReason::TooDeep
                | SkipReason::Ignored
        )
    };
    let skipped = graph
        .files()
        .listed()
        .filter(|it| it.1.skipped.is_some_and(is_unseen));
    skipped
        .filter_map(|it| Some(language_of(&it.1.path)?.family()))
        .collect()
}

impl Judge<'_, '_> {
    /// Of a definition, or else of the file.
    fn verdict(&self, unit: &Unit<'_>, id: Option<DefinitionId>) -> Option<Verdict> {
        let node = id.map_or(unit.top(), |it| unit.node(it));
        let (production, with_tests) = (
            self.holds.production[node.index()],
            self.holds.with_tests[node.index()],
        );
        let (kind, confidence, reason) = match (production, with_tests) {
            (Hold::Offered, Hold::Offered) if !self.is_wanted[node.index()] => {
                let is_member = id.is_some_and(|it| unit.item(it).is_member);
                let is_doubtful = unit.usage.is_reflective
                    || is_member && unit.usage.hooks != callweave_languages::usage::Hooks::Declared;
                let (confidence, reason) = match unit.standing.is_library {
                    Some(true) => (
                        Level::Low,
                        "part of the library's interface, and not used here",
                    ),
                    _ if is_doubtful => (
                        Level::Low,
                        "not used here; other projects or a framework may",
                    ),
                    _ => (Level::Medium, "not used here; other projects may"),
                };
                (Kind::Exported, confidence, reason.to_owned())
            }
            (Hold::Likely | Hold::Offered | Hold::Sure, Hold::Offered | Hold::Sure) => return None,
            (_, Hold::Offered | Hold::Sure) => {
                let name = id.map_or(String::new(), |it| unit.facts.qualified_name(it));
                if is_for_tests(&unit.facts.path)
                    || is_for_tests(&name)
                    || is_built_for_tests(self.units.graph, unit)
                {
                    return None;
                }
                (
                    Kind::TestOnly,
                    Level::Medium,
                    "only tests use it".to_owned(),
                )
            }
            (_, hold) => {
                let reason = match (self.cause(node, hold), hold) {
                    // What hangs from doubted code is as doubtful, and to list it tells nothing more.
                    (Cause::User(_) | Cause::Nothing, Hold::Likely) => return None,
                    (Cause::Doubt(Doubt::Unloaded, _), _) if id.is_none() => {
                        "nothing that runs imports it".to_owned()
                    }
                    (Cause::Doubt(doubt, place), _) => {
                        let place = place.map(|(file, line)| {
                            format!(" at {}:{line}", self.units.graph.files()[file].path)
                        });
                        format!(
                            "no known use, but {}{}",
                            doubt.phrase(),
                            place.unwrap_or_default()
                        )
                    }
                    (Cause::User(user), Hold::None) => {
                        format!("used only by dead code: {}", self.name(user))
                    }
                    (Cause::User(user), _) => {
                        format!("used only by {}, which seems unused", self.name(user))
                    }
                    (Cause::Nothing, _) => "nothing uses it".to_owned(),
                };
                let confidence = match hold {
                    Hold::None => Level::High,
                    Hold::Maybe => Level::Medium,
                    _ => Level::Low,
                };
                (Kind::Unreachable, confidence, reason)
            }
        };
        let lines = id.map_or(self.units.graph.files()[unit.file].lines, |it| {
            unit.facts[it].last_line + 1 - unit.facts[it].first_line
        });
        Some(Verdict {
            kind,
            confidence,
            reason,
            lines,
        })
    }

    /// Its own doubt, also through a node that only passes a hold on; else the first other code that uses it.
    fn cause(&self, node: Node, hold: Hold) -> Cause {
        let holds = &self.holds.with_tests;
        let (mut pending, mut seen, mut user) = (vec![node], FxHashSet::default(), None);
        while let Some(next) = pending.pop() {
            for tie in self
                .incoming
                .get(&next)
                .into_iter()
                .flatten()
                .filter(|it| it.hold(holds) >= hold)
            {
                match (tie.why, self.units.locate(tie.from)) {
                    (Why::Doubt(doubt, place), _) if doubt.hold() == hold => {
                        return Cause::Doubt(doubt, place);
                    }
                    (_, None) if hold > Hold::None => {
                        pending.extend(Some(tie.from).filter(|&it| seen.insert(it)))
                    }
                    (Why::Use, Some(from)) if user.is_none() && !self.is_same(node, from) => {
                        user = Some(tie.from)
                    }
                    _ => {}
                }
            }
        }
        user.map_or(Cause::Nothing, Cause::User)
    }

    /// Whether some code is the node, a part or a member of it, or its twin.
    fn is_same(&self, node: Node, (unit, id): (&Unit<'_>, Option<DefinitionId>)) -> bool {
        let Some((_, Some(own))) = self
            .units
            .locate(node)
            .filter(|it| it.0.file == unit.file || id.is_some())
        else {
            return false;
        };
        std::iter::successors(id, |&it| unit.facts[it].parent).any(|it| {
            let is_twin = unit.node(own) == node
                && (unit.facts[own].scope, unit.facts[own].name)
                    == (unit.facts[it].scope, unit.facts[it].name);
            is_twin || self.units.holder(unit, it) == Some(node)
        })
    }

    fn name(&self, node: Node) -> String {
        let Some((unit, id)) = self.units.locate(node) else {
            return String::new();
        };
        let whole = std::iter::successors(id, |&it| unit.facts[it].parent)
            .find(|&it| unit.item(it).form == Form::Whole);
        whole.map_or(unit.facts.path.clone(), |it| unit.facts.qualified_name(it))
    }
}
