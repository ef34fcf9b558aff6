//! Which symbols a change added, removed or altered.

use callweave_facts::{DefinitionFlags, DefinitionKind};
use callweave_index::{Graph, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::{ChangedFile, Comparison, renames};
use crate::is_exported;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Removed,
    Renamed,
    Moved,
    Signature,
    Modified,
    Added,
}

impl ChangeKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Removed => "removed",
            Self::Renamed => "renamed",
            Self::Moved => "moved",
            Self::Signature => "signature",
            Self::Modified => "modified",
            Self::Added => "added",
        }
    }
}

/// What is added, removed or carried along with its holder is no change of its own.
pub struct Change<'g> {
    pub kind: ChangeKind,
    pub before: Option<Symbol<'g>>,
    pub after: Option<Symbol<'g>>,
    /// Whether it is on both sides, with another signature.
    pub is_reshaped: bool,
}

impl<'g> Change<'g> {
    pub fn symbol(&self) -> Symbol<'g> {
        self.after.or(self.before).expect("a change has a side")
    }

    /// The symbol whose calls may no longer fit: itself, or a type that is built from its fields.
    pub(super) fn reshapes(&self, later: &'g Graph) -> Option<Symbol<'g>> {
        let symbol = self.symbol();
        if !symbol.definition().kind.is_variable() {
            return self.after.filter(|_| self.is_reshaped);
        }
        later
            .symbol(symbol.parent()?.id())
            .filter(|it| it.definition().kind.is_type() && it.definition().signature.is_some())
    }

    /// If other projects can see the change, whether their code may stop working.
    pub fn breaks_api(&self) -> Option<bool> {
        let [was, is] = [self.before, self.after].map(|it| it.is_some_and(is_exported));
        match (self.before, self.after) {
            _ if !was => is.then_some(false),
            (Some(before), Some(after)) if is => {
                let same_package =
                    before.namespace().is_some() && before.namespace() == after.namespace();
                let is_elsewhere = self.kind == ChangeKind::Renamed
                    || (self.kind == ChangeKind::Moved && !same_package);
                (is_elsewhere || self.is_reshaped)
                    .then(|| is_elsewhere || super::signatures::narrows(before, after))
            }
            _ => Some(true),
        }
    }
}

/// Its signature's words and marks, without its own name, and however it is laid out.
/// With it, what decorators and a body's absence change.
fn shape(symbol: Symbol<'_>) -> (String, DefinitionKind, bool, Option<usize>) {
    let definition = symbol.definition();
    let parameters = definition
        .signature
        .filter(|_| definition.kind.is_function())
        .map(|it| symbol.facts[it].parameters.len());
    let header = symbol.header().replacen(symbol.name(), "", 1);
    let header: String = header.split_whitespace().collect();
    (
        header.replace(",)", ")"),
        definition.kind,
        symbol.has(DefinitionFlags::ABSTRACT),
        parameters,
    )
}

fn is_listed(symbol: Symbol<'_>) -> bool {
    !symbol.has(DefinitionFlags::OVERLOAD)
        && (!symbol.has(DefinitionFlags::LOCAL) || symbol.has(DefinitionFlags::TEST))
}

/// Overloads are told apart by their order, so one that comes or goes gives the rest other ids. This finds each
/// such later one's earlier self.
fn same_overloads<'g>(
    before: impl Iterator<Item = Symbol<'g>>,
    after: impl Iterator<Item = Symbol<'g>>,
) -> FxHashMap<Symbol<'g>, Symbol<'g>> {
    let may_overload = |it: &Symbol<'g>| it.facts.binds_late && it.definition().kind.is_function();
    let identity = |it: Symbol<'g>| {
        (
            it.qualified_name(),
            it.has(DefinitionFlags::OVERLOAD),
            shape(it).0,
        )
    };
    let mut earlier: FxHashMap<_, Vec<Symbol<'g>>> = FxHashMap::default();
    before
        .filter(may_overload)
        .for_each(|it| earlier.entry(identity(it)).or_default().push(it));
    let pairs =
        after
            .filter(may_overload)
            .filter_map(|new| match earlier.get(&identity(new))?[..] {
                [old] if old.id() != new.id() => Some((new, old)),
                _ => None,
            });
    pairs.collect()
}

impl<'g> Comparison<'g> {
    pub(super) fn find_changes(&mut self) {
        let (before, after): (&'g Graph, &'g Graph) = (self.before, self.after);
        let (mut removed, mut added, mut changes) = (Vec::new(), Vec::new(), Vec::new());
        let mut renumbered = Vec::new();
        for file in self.files.iter().filter(|it| !self.is_garbled(it.id)) {
            let mut earlier: FxHashMap<_, Symbol<'g>> =
                before.symbols(file.id).map(|it| (it.id(), it)).collect();
            let touched = self.touched(file);
            let same = same_overloads(before.symbols(file.id), after.symbols(file.id));
            for (&new, &old) in &same {
                earlier.remove(&old.id());
                renumbered.push((old.id(), new));
                changes.extend(
                    (renames::text(old) != renames::text(new))
                        .then(|| altered(ChangeKind::Modified, old, new)),
                );
            }
            for symbol in after.symbols(file.id).filter(|it| !same.contains_key(it)) {
                match earlier.remove(&symbol.id()) {
                    None => added.push(symbol),
                    Some(old) if touched.contains(&symbol.id()) => {
                        changes.push(altered(ChangeKind::Modified, old, symbol))
                    }
                    Some(_) => {}
                }
            }
            removed.extend(
                before
                    .symbols(file.id)
                    .filter(|it| earlier.contains_key(&it.id())),
            );
        }
        self.successors = renames::successors(&removed, &added);
        let gone: FxHashSet<Symbol<'g>> = removed.iter().copied().collect();
        let carried: FxHashSet<Symbol<'g>> = self.successors.values().copied().collect();
        for old in removed.into_iter().filter(|&it| is_listed(it)) {
            let holder = old.parent().or_else(|| old.holder());
            let follows_holder = holder.is_some_and(|it| gone.contains(&it));
            match self.successors.get(&old.id()) {
                None if follows_holder
                    && holder.is_some_and(|it| !self.successors.contains_key(&it.id())) => {}
                None => changes.push(Change {
                    kind: ChangeKind::Removed,
                    before: Some(old),
                    after: None,
                    is_reshaped: false,
                }),
                Some(&new) if old.name() != new.name() => {
                    changes.push(altered(ChangeKind::Renamed, old, new))
                }
                Some(&new) if !follows_holder => changes.push(altered(ChangeKind::Moved, old, new)),
                Some(&new)
                    if old.definition().kind.is_function()
                        && renames::text(old) != renames::text(new) =>
                {
                    changes.push(altered(ChangeKind::Modified, old, new));
                }
                Some(_) => {}
            }
        }
        let new: Vec<Symbol<'g>> = added
            .into_iter()
            .filter(|it| !carried.contains(it))
            .collect();
        let fresh: FxHashSet<Symbol<'g>> = new.iter().copied().collect();
        let own = new
            .into_iter()
            .filter(|&it| is_listed(it) && !it.parent().is_some_and(|it| fresh.contains(&it)));
        changes.extend(own.map(|it| Change {
            kind: ChangeKind::Added,
            before: None,
            after: Some(it),
            is_reshaped: false,
        }));
        changes.sort_by_key(|it| {
            (
                it.symbol().role(),
                it.symbol().path(),
                it.symbol().definition().line,
            )
        });
        self.changes = changes;
        self.successors.extend(renumbered);
    }

    /// The symbols on whose own lines or doc comment, on either side, there is a change that is not only a blank line.
    fn touched(&self, file: &ChangedFile) -> FxHashSet<callweave_resolve::SymbolId> {
        let mut touched = FxHashSet::default();
        let sides: [(&Graph, Vec<u32>); 2] = [
            (self.before, file.lines.removed().collect()),
            (self.after, file.lines.added().collect()),
        ];
        for (graph, lines) in sides {
            let Some(text) = graph.facts(file.id).and_then(|_| graph.text(file.id)) else {
                continue;
            };
            let lines: Vec<u32> = lines
                .into_iter()
                .filter(|&it| !text.line(it).trim().is_empty())
                .collect();
            // Holders come first, so the innermost is the last to claim a line. A field that a method assigns
            // stands on that method's line, and does not take it.
            let mut owners: Vec<Option<Symbol<'_>>> = vec![None; lines.len()];
            for symbol in graph.symbols(file.id).filter(|&it| is_listed(it)) {
                let definition = symbol.definition();
                let first_line = symbol
                    .doc_lines()
                    .map_or(definition.first_line, |it| *it.start());
                let [first, end] = [first_line, definition.last_line + 1]
                    .map(|line| lines.partition_point(|&it| it < line));
                for owner in &mut owners[first..end.max(first)] {
                    if symbol.stands_alone()
                        || !owner.is_some_and(|it| it.definition().kind.is_function())
                    {
                        *owner = Some(symbol);
                    }
                }
            }
            touched.extend(owners.into_iter().flatten().map(Symbol::id));
        }
        touched
    }
}

fn altered<'g>(kind: ChangeKind, before: Symbol<'g>, after: Symbol<'g>) -> Change<'g> {
    let is_reshaped =
        after.definition().kind != DefinitionKind::TestCase && shape(before) != shape(after);
    Change {
        kind: if is_reshaped && kind == ChangeKind::Modified {
            ChangeKind::Signature
        } else {
            kind
        },
        before: Some(before),
        after: Some(after),
        is_reshaped,
    }
}
