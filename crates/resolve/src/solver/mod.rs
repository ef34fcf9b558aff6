//! Evaluates one family's terms to types, on demand.
//!
//! A term is evaluated once, where it is written, with type parameters left as they are. A use from
//! elsewhere substitutes its own arguments into that result. Names and members evaluate to *places*,
//! which say what is referred to; their values are worked out only if something is done with them.
//! Whatever rests on convention rather than on the language's rules is marked as doubted, and the mark
//! passes to everything derived from it.

mod access;
mod ancestry;
mod calls;
mod costs;
mod extensions;
mod flaws;
mod generics;
mod labels;
mod members;
mod memo;
mod names;
mod namespaces;
mod narrowing;
mod objects;
mod outside;
mod overloads;
mod overriding;
mod reified;
mod selection;
mod terms;
mod tiers;
mod types;
mod uniform;
mod values;

use std::cell::OnceCell;
use std::sync::Arc;

use callweave_facts::{
    Binding, BindingId, Definition, DefinitionId, DefinitionKind, Family, FileFacts, FileId, Key,
    ScopeId, Space,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::{Dialect, Project, Rules, Tree};
pub(crate) use calls::Arguments;
use memo::{Memo, Query};
use types::Types;
pub(crate) use types::{Def, Function, List, Shape, Ty, Tys, Unit};

/// About 25 MB of answers. Most concern one file and are never used again, and the rest are quickly
/// worked out anew.
const MOST_ANSWERS: usize = 150_000;

#[derive(Clone, Copy)]
struct Loaded<'t> {
    facts: &'t FileFacts,
    /// `None` for a library model.
    file: Option<FileId>,
    outward: Key,
}

pub(crate) struct Solver<'t> {
    tree: &'t Arc<dyn Tree>,
    project: Project<'t>,
    pub family: Family,
    pub rules: Box<dyn Rules>,
    pub dialect: &'static Dialect,
    pub types: Types<'t>,
    pub memo: Memo<'t>,
    units: Vec<Loaded<'t>>,
    by_address: FxHashMap<*const FileFacts, Unit>,
    methods: FxHashMap<(Unit, &'t str), SmallVec<[DefinitionId; 2]>>,
    /// Each unit's shared scopes, by their namespaces' names.
    shared_scopes: FxHashMap<Unit, FxHashMap<&'t str, SmallVec<[ScopeId; 2]>>>,
    library_members: OnceCell<FxHashSet<&'static str>>,
}

impl<'t> Solver<'t> {
    pub fn new(tree: &'t Arc<dyn Tree>, family: Family, rules: Box<dyn Rules>) -> Self {
        Self {
            tree,
            project: Project::new(tree),
            family,
            dialect: rules.dialect(),
            rules,
            types: Types::new(),
            memo: Memo::default(),
            units: Vec::new(),
            by_address: FxHashMap::default(),
            methods: FxHashMap::default(),
            shared_scopes: FxHashMap::default(),
            library_members: OnceCell::new(),
        }
    }

    /// Call it between files only.
    pub fn forget_if_large(&mut self) {
        if self.memo.len() > MOST_ANSWERS {
            (self.memo, self.types) = (Memo::default(), Types::new());
        }
    }

    fn ask(&mut self, query: Query<'t>, work: impl FnOnce(&mut Self) -> Ty) -> Ty {
        self.memo.begin(query).unwrap_or_else(|| {
            let value = work(self);
            self.memo.finish(value)
        })
    }

    /// Asks the rules, and records what they looked up.
    pub fn consult<T>(&mut self, question: impl FnOnce(&dyn Rules, &Project<'t>) -> T) -> T {
        let answer = question(&*self.rules, &self.project);
        let mut keys = self.project.take_lookups();
        keys.dedup();
        for key in keys {
            self.memo.note(key, None);
        }
        answer
    }

    fn load(&mut self, facts: &'t FileFacts, file: Option<FileId>) -> Unit {
        *self.by_address.entry(facts).or_insert_with(|| {
            let outward = Key::outward(&facts.path);
            self.units.push(Loaded {
                facts,
                file,
                outward,
            });
            Unit(self.units.len() as u32 - 1)
        })
    }

    /// `None` for a file that is not source of this family.
    pub fn unit(&mut self, file: FileId) -> Option<Unit> {
        match self.tree.facts(file) {
            Some(facts) => {
                (facts.language.family() == self.family).then(|| self.load(facts, Some(file)))
            }
            None => {
                self.memo
                    .note(Key::outward(self.path(file)).with(FileFacts::HEAD), None);
                None
            }
        }
    }

    pub fn library(&mut self, facts: &'static FileFacts) -> Unit {
        self.load(facts, None)
    }

    /// Whether a common type of the language's own has a method of this name.
    pub fn is_library_member(&self, name: &str) -> bool {
        let names = self.library_members.get_or_init(|| {
            let models = self
                .rules
                .common_libraries()
                .into_iter()
                .chain([self.rules.prelude()]);
            let methods = |facts: &'static FileFacts| {
                let methods = facts
                    .definitions
                    .iter()
                    .filter(|it| it.kind == DefinitionKind::Method);
                methods.map(move |it| &facts[it.name])
            };
            models.flat_map(methods).collect()
        });
        names.contains(name)
    }

    /// A unit's methods of one name, whatever their types. The caller records the lookup.
    pub fn methods_in(&mut self, unit: Unit, name: &'t str) -> &[DefinitionId] {
        let facts = self.facts(unit);
        self.methods.entry((unit, name)).or_insert_with(|| {
            let methods = facts
                .symbols()
                .filter(|it| it.1.kind == DefinitionKind::Method);
            methods
                .filter(|it| facts.spells(it.1.name, name))
                .map(|it| it.0)
                .collect()
        })
    }

    pub fn path(&self, file: FileId) -> &'t str {
        self.tree.path(file)
    }

    /// Whoever reads these facts must record it, with [`note`](Self::note) or a method that does.
    pub fn facts(&self, unit: Unit) -> &'t FileFacts {
        self.units[unit.0 as usize].facts
    }

    pub fn file(&self, unit: Unit) -> Option<FileId> {
        self.units[unit.0 as usize].file
    }

    pub fn shape(&self, ty: Ty) -> Shape<'t> {
        self.types.shape(ty)
    }

    /// Whether this is an instance of a type that the repository defines.
    pub fn is_own_type(&self, ty: Ty) -> bool {
        matches!(self.shape(ty), Shape::Instance(def, _) if self.file(def.unit).is_some())
    }

    /// Records a dependency on all that a unit says under a name.
    fn note(&mut self, unit: Unit, name: &str) {
        let loaded = self.units[unit.0 as usize];
        if loaded.file.is_some() {
            self.memo.note(loaded.outward.with(name), Some(unit));
        }
    }

    pub fn publishers(&mut self, key: Key) -> Vec<FileId> {
        self.memo.note(key, None);
        self.tree.publishers(key)
    }

    pub fn name(&self, def: Def) -> &'t str {
        let facts = self.facts(def.unit);
        &facts[facts[def.id].name]
    }

    pub fn definition(&mut self, def: Def) -> &'t Definition {
        self.note(def.unit, self.name(def));
        &self.facts(def.unit)[def.id]
    }

    pub fn binding(&mut self, unit: Unit, id: BindingId) -> &'t Binding {
        let facts = self.facts(unit);
        if facts[facts[id].scope].kind.is_outward() {
            self.note(unit, &facts[facts[id].name]);
        }
        &facts[id]
    }

    fn bindings_named(
        &mut self,
        unit: Unit,
        scope: ScopeId,
        name: &str,
        space: Space,
    ) -> SmallVec<[BindingId; 4]> {
        self.note(unit, name);
        let facts = self.facts(unit);
        let named = facts.members_named(scope, name).iter().copied();
        named
            .filter(|&id| facts[id].space.intersects(space))
            .collect()
    }

    /// Applies `step` to each alternative of a type, keeping its doubt, and unites the results.
    fn each(&mut self, ty: Ty, mut step: impl FnMut(&mut Self, Ty) -> Ty) -> Ty {
        let mut results = self.types.alternatives(ty);
        for slot in results.iter_mut().filter(|it| it.is_known()) {
            let result = step(self, slot.sure());
            *slot = self.types.as_sure_as(result, *slot);
        }
        self.types.union(&results)
    }
}
