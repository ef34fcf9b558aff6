//! Which of a file's bindings each use of a name can see.
//!
//! There is no control-flow graph. Each binding and each use has a *moment*, from a clock that ticks as
//! the extractor works, and stands in a *branch*: a stretch of moments that may not run. A use looks back
//! through its variable's bindings, newest first. One whose branch still holds the use has certainly run,
//! and ends the search. One in a finished branch may have run, unless that branch exits or is a rival of
//! the use's own. A use inside a function also sees what its variable is given later, since the function
//! may run at any time. A use in a loop also sees what the rest of the loop gives, unless its search ended
//! within that loop.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Timing;
use crate::{
    BindingFlags, BindingId, DefinitionFlags, DefinitionKind, FileFacts, Run, ScopeId, ScopeKind,
    Space, StrId, Term, TermId,
};

/// How many of a variable's bindings one use examines, which keeps generated code linear.
const MOST_EXAMINED: usize = 48;

/// Code that may not run. See [`Builder::open_branch`](super::Builder::open_branch).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BranchId(u32);

type Moment = u32;
type Found = SmallVec<[BindingId; 4]>;

struct Branch {
    parent: Option<BranchId>,
    /// The first arm of its choice.
    first: BranchId,
    end: Moment,
    /// On a first arm, the end of the last one.
    choice_end: Moment,
    exits: bool,
}

struct Loop {
    parent: Option<usize>,
    start: Moment,
    end: Moment,
}

#[derive(Clone, Copy)]
struct Event {
    moment: Moment,
    branch: Option<BranchId>,
    /// The function whose code made the binding.
    function: Option<ScopeId>,
    /// `None` for an assignment or a narrowing.
    declares: Option<Timing>,
}

#[derive(Default)]
pub(super) struct Flow {
    clock: Moment,
    branches: Vec<Branch>,
    current: Option<BranchId>,
    /// For each scope, the innermost function around it.
    functions: Vec<Option<ScopeId>>,
    /// One for each binding.
    events: Vec<Event>,
    loops: Vec<Loop>,
    current_loop: Option<usize>,
    /// Each with the innermost loop around it.
    uses: Vec<(TermId, Moment, Option<usize>)>,
}

/// Each scope's bindings of each name, oldest first.
type Variables = FxHashMap<(ScopeId, StrId), Found>;

/// A use of a name.
#[derive(Clone, Copy)]
struct Site {
    name: StrId,
    scope: ScopeId,
    space: Space,
    moment: Moment,
    in_loop: Option<usize>,
}

#[derive(PartialEq)]
enum Reach {
    Certain,
    Possible,
    Never,
}

impl Flow {
    fn tick(&mut self) -> Moment {
        self.clock += 1;
        self.clock
    }

    pub fn add_scope(&mut self, id: ScopeId, kind: ScopeKind, parent: Option<ScopeId>) {
        let around = parent.and_then(|parent| self.functions[parent.index()]);
        self.functions.push(if kind == ScopeKind::Function {
            Some(id)
        } else {
            around
        });
    }

    pub fn in_function(&self, scope: ScopeId) -> bool {
        self.functions[scope.index()].is_some()
    }

    pub fn add_binding(&mut self, from: ScopeId, declares: Option<Timing>) {
        let (moment, function) = (self.tick(), self.functions[from.index()]);
        self.events.push(Event {
            moment,
            branch: self.current,
            function,
            declares,
        });
    }

    pub fn add_use(&mut self, term: TermId) {
        let moment = self.tick();
        self.uses.push((term, moment, self.current_loop));
    }

    pub fn open_loop(&mut self) {
        let (start, parent) = (self.tick(), self.current_loop.replace(self.loops.len()));
        self.loops.push(Loop {
            parent,
            start,
            end: Moment::MAX,
        });
    }

    pub fn close_loop(&mut self) {
        if let Some(id) = self.current_loop {
            (self.loops[id].end, self.current_loop) = (self.tick(), self.loops[id].parent);
        }
    }

    /// The end of the outermost loop around a use that began after `since`.
    fn carried_until(&self, site: Site, since: Moment) -> Option<Moment> {
        let around = std::iter::successors(site.in_loop, |&id| self.loops[id].parent);
        around
            .map(|id| &self.loops[id])
            .take_while(|it| it.start > since)
            .last()
            .map(|it| it.end)
    }

    pub fn open_branch(&mut self, rival: Option<BranchId>) -> BranchId {
        let id = BranchId(self.branches.len() as u32);
        let first = rival.map_or(id, |rival| self.branch(rival).first);
        let (end, choice_end) = (Moment::MAX, Moment::MAX);
        self.branches.push(Branch {
            parent: self.current,
            first,
            end,
            choice_end,
            exits: false,
        });
        self.current = Some(id);
        id
    }

    pub fn close_branch(&mut self, exits: bool) {
        let Some(id) = self.current else { return };
        let end = self.tick();
        let branch = &mut self.branches[id.0 as usize];
        (branch.end, branch.exits, self.current) = (end, exits, branch.parent);
        let first = branch.first;
        self.branches[first.0 as usize].choice_end = end;
    }

    fn branch(&self, id: BranchId) -> &Branch {
        &self.branches[id.0 as usize]
    }

    /// Whether a binding made before `moment` holds then, for code of `function`.
    fn reach(&self, event: Event, moment: Moment, function: Option<ScopeId>) -> Reach {
        let mut reach = Reach::Certain;
        let mut next = event.branch.map(|id| self.branch(id));
        while let Some(branch) = next.filter(|branch| branch.end < moment) {
            let in_rival = moment < self.branch(branch.first).choice_end;
            if event.function == function && (branch.exits || in_rival) {
                return Reach::Never;
            }
            reach = Reach::Possible;
            next = branch.parent.map(|id| self.branch(id));
        }
        reach
    }

    /// Turns each use of a name that the file binds into a [`Term::Bound`], and lists scopes' members.
    pub fn resolve(&self, facts: &mut FileFacts) {
        let variables = self.variables(facts);
        let standing = self.list_members(facts, &variables);
        for &(term, moment, in_loop) in &self.uses {
            let Term::Free { name, scope, space } = facts[term] else {
                continue;
            };
            let site = Site {
                name,
                scope,
                space,
                moment,
                in_loop,
            };
            let is_left_to_resolver = |home: ScopeId, bindings: &[BindingId]| {
                facts.binds_late
                    && facts[home].kind.is_outward()
                    && bindings.iter().any(|&id| is_named_by(facts, id, space))
            };
            let found = homes(facts, &variables, site)
                .take_while(|&(home, bindings)| !is_left_to_resolver(home, bindings))
                .map(|(home, bindings)| self.visible(facts, site, home, bindings, &standing))
                .find(|found| !found.is_empty());
            if let Some(found) = found {
                let bindings = Run::append(&mut facts.binding_pool, &found);
                facts[term] = Term::Bound { bindings, space };
            }
        }
    }

    /// Groups bindings by variable, moving each assignment to the scope that declares its name.
    fn variables(&self, facts: &mut FileFacts) -> Variables {
        let ids = || (0..self.events.len()).map(BindingId::new);
        let mut variables = Variables::default();
        for id in ids().filter(|id| self.events[id.index()].declares.is_some()) {
            variables
                .entry((facts[id].scope, facts[id].name))
                .or_default()
                .push(id);
        }
        for id in ids().filter(|id| self.events[id.index()].declares.is_none()) {
            let (name, moment) = (facts[id].name, self.events[id.index()].moment);
            let site = Site {
                name,
                scope: facts[id].scope,
                space: Space::VALUE,
                moment,
                in_loop: None,
            };
            let declaration = homes(facts, &variables, site).find_map(|(_, bindings)| {
                let before = bindings.partition_point(|&other| other < id);
                let mut nearest = bindings[..before].iter().rev().chain(&bindings[before..]);
                nearest
                    .find(|&&other| self.declares_for(facts, other, site))
                    .copied()
            });
            let Some(declaration) = declaration else {
                continue;
            };
            let declaration = facts[declaration].clone();
            (facts[id].scope, facts[id].space) = (declaration.scope, declaration.space);
            facts[id].definition = declaration
                .definition
                .filter(|&it| facts[it].kind.is_variable());
            let bindings = variables.entry((declaration.scope, name)).or_default();
            bindings.insert(bindings.partition_point(|&other| other < id), id);
        }
        for bindings in variables.values().filter(|bindings| bindings.len() > 1) {
            self.share_declared_type(facts, bindings);
        }
        variables
    }

    fn declares_for(&self, facts: &FileFacts, id: BindingId, site: Site) -> bool {
        let event = self.events[id.index()];
        let too_late = event.declares == Some(Timing::Shadows) && event.moment > site.moment;
        !too_late && is_named_by(facts, id, site.space)
    }

    /// A variable keeps its declared type through later assignments.
    fn share_declared_type(&self, facts: &mut FileFacts, bindings: &[BindingId]) {
        let mut declared = None;
        for &id in bindings {
            let is_item = facts[id]
                .definition
                .is_some_and(|it| !facts[it].kind.is_variable());
            let binding = &mut facts[id];
            match self.events[id.index()].declares {
                Some(Timing::Shadows | Timing::Hoisted) => declared = binding.declared,
                _ if is_item
                    || binding
                        .flags
                        .intersects(BindingFlags::ALIAS | BindingFlags::NARROWING) => {}
                _ => {
                    declared = binding.declared.or(declared);
                    binding.declared = declared;
                }
            }
        }
    }

    /// Fills in outward scopes' members, and says of each binding whether it is among them.
    fn list_members(&self, facts: &mut FileFacts, variables: &Variables) -> Vec<bool> {
        let mut members: Vec<BindingId> = Vec::new();
        for (&(scope, _), bindings) in variables {
            if facts[scope].kind.is_outward() {
                members.extend(self.standing(facts, scope, bindings));
            }
        }
        members.sort_unstable_by_key(|&id| (facts[id].scope, &facts[facts[id].name], id));
        let mut standing = vec![false; self.events.len()];
        members.iter().for_each(|id| standing[id.index()] = true);
        let mut rest = &members[..];
        while let Some(&first) = rest.first() {
            let scope = facts[first].scope;
            let (own, others) = rest.split_at(rest.partition_point(|&id| facts[id].scope == scope));
            facts[scope].members = Run::append(&mut facts.binding_pool, own);
            rest = others;
        }
        standing
    }

    /// The bindings of one variable that no later one has replaced by the end of its scope.
    fn standing(&self, facts: &FileFacts, scope: ScopeId, bindings: &[BindingId]) -> Found {
        let function = self.functions[scope.index()];
        let mut found = Found::new();
        let mut replaced_in: SmallVec<[Option<BranchId>; 4]> = SmallVec::new();
        for &id in bindings.iter().rev() {
            let event = self.events[id.index()];
            if facts[id].flags.contains(BindingFlags::NARROWING) {
                continue;
            }
            if self.always_stands(facts, id) || event.function != function {
                found.push(id);
                continue;
            }
            let mut around = std::iter::successors(Some(event.branch), |branch| {
                branch.map(|id| self.branch(id).parent)
            });
            if !around.any(|branch| replaced_in.contains(&branch)) {
                found.push(id);
                replaced_in.push(event.branch);
            }
        }
        found
    }

    fn always_stands(&self, facts: &FileFacts, id: BindingId) -> bool {
        let flags = facts[id]
            .definition
            .map(|it| facts[it].flags)
            .unwrap_or_default();
        self.events[id.index()].declares == Some(Timing::Hoisted)
            || flags.contains(DefinitionFlags::OVERLOAD)
    }

    /// The bindings that a use sees among those that the scope `home` has for its name.
    fn visible(
        &self,
        facts: &FileFacts,
        site: Site,
        home: ScopeId,
        bindings: &[BindingId],
        standing: &[bool],
    ) -> Found {
        if let &[only] = bindings {
            let early = self.events[only.index()].moment > site.moment;
            let hidden = !self.declares_for(facts, only, site)
                || facts[only].flags.contains(BindingFlags::NARROWING)
                || (early && facts[home].kind == ScopeKind::ClassBody);
            return if hidden {
                Found::new()
            } else {
                Found::from_slice(&[only])
            };
        }
        let function = self.functions[site.scope.index()];
        let deferred = function != self.functions[home.index()];
        let outward = facts[home].kind.is_outward();
        let (earlier, later) = bindings
            .split_at(bindings.partition_point(|id| self.events[id.index()].moment < site.moment));
        let named = |id: &&BindingId| is_named_by(facts, **id, site.space);
        let narrows = |id: BindingId| facts[id].flags.contains(BindingFlags::NARROWING);

        let (mut found, mut settled, mut shadowed) = (Found::new(), false, false);
        let mut since = 0;
        for &id in earlier.iter().rev().take(MOST_EXAMINED).filter(named) {
            let event = self.events[id.index()];
            let own_code = event.function == function;
            let replaced = deferred && outward && !own_code && !standing[id.index()];
            if self.always_stands(facts, id) || replaced {
                continue;
            }
            shadowed = event.declares == Some(Timing::Shadows);
            let reach = if shadowed {
                Reach::Certain
            } else {
                self.reach(event, site.moment, function)
            };
            if reach == Reach::Certain || (reach == Reach::Possible && !narrows(id)) {
                found.push(id);
            }
            if reach == Reach::Certain {
                (settled, since) = (own_code || narrows(id), event.moment);
                break;
            }
        }
        let has_value = |&id: &BindingId| {
            let binding = &facts[id];
            let is_item = binding
                .definition
                .is_some_and(|it| !facts[it].kind.is_variable());
            is_item
                || binding
                    .declared
                    .or(binding.value)
                    .is_some_and(|it| it != TermId::NOTHING)
        };
        let looks_ahead = (deferred && !settled) || !found.iter().any(has_value);
        if looks_ahead && facts[home].kind != ScopeKind::ClassBody {
            let same_variable =
                |id: &&BindingId| self.events[id.index()].declares != Some(Timing::Shadows);
            let ahead = later
                .iter()
                .take(MOST_EXAMINED)
                .take_while(same_variable)
                .filter(named);
            found.extend(ahead.copied().filter(|&id| {
                !narrows(id) && !self.always_stands(facts, id) && (!outward || standing[id.index()])
            }));
        } else if let Some(end) = self.carried_until(site, since) {
            let carried = later
                .iter()
                .take(MOST_EXAMINED)
                .filter(named)
                .copied()
                .filter(|&id| {
                    let event = self.events[id.index()];
                    event.moment < end
                        && event.function == function
                        && !narrows(id)
                        && !self.always_stands(facts, id)
                        && self.reach(event, end, function) != Reach::Never
                });
            found.extend(carried);
        }
        if !shadowed && !found.iter().any(|&id| narrows(id)) {
            let all = bindings.iter().take(MOST_EXAMINED).filter(named);
            found.extend(all.copied().filter(|&id| self.always_stands(facts, id)));
        }
        // In `mod read; use read::read;` the import would otherwise be a candidate for its own path.
        let is_module = |id: BindingId| {
            let binding = &facts[id];
            let is_inline = binding
                .definition
                .is_some_and(|it| facts[it].kind == DefinitionKind::Module);
            is_inline
                || (binding.space == Space::TYPE
                    && binding
                        .value
                        .is_some_and(|it| matches!(facts[it], Term::Module(_))))
        };
        if site.space == Space::TYPE && found.iter().any(|&id| is_module(id)) {
            found.retain(|id| is_module(*id) || !facts[*id].flags.contains(BindingFlags::ALIAS));
        }
        found.sort_unstable();
        found
    }
}

fn is_named_by(facts: &FileFacts, id: BindingId, space: Space) -> bool {
    facts[id].space.intersects(space) && !facts[id].flags.contains(BindingFlags::ATTACHED)
}

/// The scopes in which a use may find its name, innermost first, each with its bindings of that name.
fn homes<'v>(
    facts: &'v FileFacts,
    variables: &'v Variables,
    site: Site,
) -> impl Iterator<Item = (ScopeId, &'v [BindingId])> {
    let mut direct = true;
    std::iter::successors(Some(site.scope), |&scope| facts[scope].parent).filter_map(move |scope| {
        let kind = facts[scope].kind;
        let seen = (kind != ScopeKind::Members || facts[scope].receiver.is_some())
            && (direct || kind != ScopeKind::ClassBody);
        direct &= kind == ScopeKind::Block;
        Some((
            scope,
            &variables.get(&(scope, site.name)).filter(|_| seen)?[..],
        ))
    })
}
