//! What other files can learn from a file, and what an edit changes of that.
//!
//! The resolver reads another file only through a name: it records `Key::outward(path).with(name)`
//! before it reads a definition or an outward binding. So each name gets a fingerprint of all that can be
//! reached from its definitions and bindings without passing through another name. That includes the terms
//! in a function's body which its inferred return type depends on, and no position.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3Default;

use crate::{
    BindingId, Context, Definition, DefinitionFlags, DefinitionId, DefinitionKind, ExtensionId,
    FileFacts, Key, Owner, Run, ScopeId, ScopeKind, SignatureId, StrId, Term, TermId,
};

impl FileFacts {
    /// The name under which the file's own fields, its specifiers and its modules' globs are looked up.
    /// Below [`Key::extensions`] it stands for the names of their members. No identifier is spelled so.
    pub const HEAD: &str = "<head>";

    /// The keys by which the resolver finds this file, sorted.
    pub fn published(&self) -> Vec<Key> {
        let mut keys = self.namespaces();
        self.each_published(|key, _| keys.push(key));
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// The published keys that say a namespace exists. They are not among an edit's [changes](Self::changes):
    /// one changes only with the first file to publish it, and with the last.
    pub fn namespaces(&self) -> Vec<Key> {
        let mut keys = Vec::new();
        let namespaces = self
            .shared
            .iter()
            .filter(|it| self[it.0].kind != ScopeKind::Members);
        for name in namespaces.map(|it| &self[it.1]) {
            let ends = name.match_indices('.').map(|it| it.0).chain([name.len()]);
            keys.extend(ends.map(|end| Key::namespace(self.language.family(), &name[..end])));
        }
        keys
    }

    /// The keys whose lookups may give another result once `before` has become `after`, sorted.
    pub fn changes(before: Option<&Self>, after: Option<&Self>) -> Vec<Key> {
        let [before, after] =
            [before, after].map(|it| it.map(Self::fingerprints).unwrap_or_default());
        let all = before.keys().chain(after.keys());
        let mut keys: Vec<Key> = all
            .filter(|key| before.get(key) != after.get(key))
            .copied()
            .collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// Whether a call on a receiver of unknown type could mean this definition.
    pub fn is_callable_member(&self, definition: &Definition) -> bool {
        definition.kind == DefinitionKind::Method
            && !definition.flags.contains(DefinitionFlags::OVERLOAD)
    }

    /// Whether a structural interface requires this definition of its implementations.
    pub fn is_requirement(&self, definition: &Definition) -> bool {
        let structural =
            |owner: DefinitionId| self[owner].flags.contains(DefinitionFlags::STRUCTURAL);
        definition.kind == DefinitionKind::Method && definition.parent.is_some_and(structural)
    }

    /// Visits each published key, with the definition behind it if lookups of the key read one.
    fn each_published(&self, mut visit: impl FnMut(Key, Option<DefinitionId>)) {
        let family = self.language.family();
        self.offers.iter().for_each(|&(key, _)| visit(key, None));
        for extension in &self.extensions {
            visit(Key::extensions(family, &self[extension.target_name]), None);
        }
        for &(scope, name) in &self.shared {
            let namespace = Key::namespace(family, &self[name]);
            for &id in self.members(scope) {
                if self[id].is_shared() {
                    visit(namespace.with(&self[self[id].name]), None);
                }
            }
        }
        for (id, definition) in self.symbols() {
            if self.is_callable_member(definition) {
                visit(Key::member(family, &self[definition.name]), Some(id));
            }
            if self.is_requirement(definition) {
                visit(Key::requirement(family, &self[definition.name]), Some(id));
            }
        }
    }

    fn fingerprints(&self) -> FxHashMap<Key, u64> {
        let mut prints: FxHashMap<Key, u64> = FxHashMap::default();
        let mut add = |key: Key, write: &dyn Fn(&mut Print<'_>)| {
            let sum = prints.entry(key).or_default();
            let mut print = Print::new(self);
            print.add(*sum);
            write(&mut print);
            *sum = print.finish();
        };
        let file = Key::outward(&self.path);
        add(file.with(Self::HEAD), &|print| print.head());
        for (index, definition) in self.definitions.iter().enumerate() {
            let id = DefinitionId::new(index);
            add(file.with(&self[definition.name]), &|print| {
                print.definition(id)
            });
        }
        for (index, binding) in self.bindings.iter().enumerate() {
            let id = BindingId::new(index);
            if self[binding.scope].kind.is_outward() {
                add(file.with(&self[binding.name]), &|print| {
                    print.add(
                        self.members_named(binding.scope, &self[binding.name])
                            .contains(&id),
                    );
                    print.scope_identity(binding.scope);
                    print.add(self.dormant);
                    print.binding(id);
                });
            }
        }
        for (index, extension) in self.extensions.iter().enumerate() {
            let key = Key::extensions(self.language.family(), &self[extension.target_name]);
            add(key, &|print| print.extension(ExtensionId::new(index)));
            add(key.with(Self::HEAD), &|print| {
                print.member_names(extension.members)
            });
        }
        self.each_published(|key, definition| {
            add(key, &|print| {
                definition.into_iter().for_each(|id| print.shape(id))
            });
        });
        prints
    }
}

/// A hash of part of a file's facts that does not depend on positions or on the numbering of ids.
struct Print<'f> {
    facts: &'f FileFacts,
    hasher: Xxh3Default,
    /// Terms wait here rather than on the call stack, as a chain of them can be very long.
    pending: Vec<TermId>,
    /// The order in which each term was first met, which stands for it from then on.
    met: FxHashMap<TermId, usize>,
}

impl<'f> Print<'f> {
    fn new(facts: &'f FileFacts) -> Self {
        Self {
            facts,
            hasher: Xxh3Default::new(),
            pending: Vec::new(),
            met: FxHashMap::default(),
        }
    }

    fn finish(mut self) -> u64 {
        while let Some(term) = self.pending.pop() {
            self.expand(term);
        }
        self.hasher.finish()
    }

    fn add(&mut self, value: impl Hash) {
        value.hash(&mut self.hasher);
    }

    fn text(&mut self, text: StrId) {
        self.add(&self.facts[text]);
    }

    fn term(&mut self, term: impl Into<Option<TermId>>) {
        let next = self.met.len();
        let order = term.into().map(|term| {
            *self.met.entry(term).or_insert_with(|| {
                self.pending.push(term);
                next
            })
        });
        self.add(order);
    }

    fn terms(&mut self, run: Run) {
        let terms = self.facts.terms_in(run);
        self.add(terms.len());
        terms.iter().for_each(|&term| self.term(term));
    }

    fn head(&mut self) {
        let facts = self.facts;
        self.add((
            facts.language,
            facts.namespace(ScopeId::ROOT),
            facts.dormant,
        ));
        facts.specifiers().for_each(|specifier| self.add(specifier));
        for &(key, note) in &facts.offers {
            self.add((key, &facts[note]));
        }
        self.add(facts.exports == ScopeId::ROOT);
        self.globs(ScopeId::ROOT);
        self.globs(facts.exports);
    }

    fn globs(&mut self, scope: ScopeId) {
        let globs = &self.facts[scope].globs;
        self.add(globs.len());
        for glob in globs {
            self.add(glob.unlisted);
            self.term(glob.of);
        }
    }

    /// Tells a scope from the others that may hold the same names.
    fn scope_identity(&mut self, scope: ScopeId) {
        let facts = self.facts;
        self.add((
            facts[scope].kind,
            scope == ScopeId::ROOT,
            scope == facts.exports,
            facts.namespace(scope),
        ));
        match facts[scope].owner {
            Owner::Definition(owner) => self.add(facts[owner].key),
            Owner::Extension(id) => {
                let name = facts[id].target_name;
                let before = &facts.extensions[..id.index()];
                self.add((
                    &facts[name],
                    before.iter().filter(|it| it.target_name == name).count(),
                ));
            }
            // A record is reached only through its term, whose fingerprint lists its members.
            Owner::None => {}
        }
    }

    /// A scope, as a term refers to it.
    fn scope(&mut self, scope: ScopeId) {
        let facts = self.facts;
        self.scope_identity(scope);
        if scope == ScopeId::ROOT || scope == facts.exports {
            return;
        }
        self.globs(scope);
        match facts[scope].owner {
            Owner::Definition(_) => {}
            Owner::Extension(id) => self.extension(id),
            Owner::None => facts.members(scope).iter().for_each(|&id| self.binding(id)),
        }
    }

    fn extension(&mut self, id: ExtensionId) {
        let extension = &self.facts[id];
        self.add((extension.dormant, extension.base_kind));
        self.term(extension.target);
        self.term(extension.interface);
        self.globs(extension.members);
    }

    fn member_names(&mut self, scope: ScopeId) {
        let facts = self.facts;
        for &member in facts.members(scope) {
            self.text(facts[member].name);
        }
    }

    /// What ranking a candidate for a call reads of it.
    fn shape(&mut self, id: DefinitionId) {
        let facts = self.facts;
        let definition = &facts[id];
        self.add((
            definition.key,
            definition.flags,
            definition.visibility,
            facts.dormant,
        ));
        self.add(definition.parent.map(|parent| facts[parent].kind));
        self.add(definition.members.map(|it| facts.namespace(it)));
        self.scope_identity(definition.scope);
        if let Some(signature) = definition.signature.map(|id| &facts[id]) {
            self.add(signature.takes_receiver);
            for parameter in &signature.parameters {
                self.add((&facts[parameter.name], parameter.kind, parameter.optional));
            }
        }
    }

    fn definition(&mut self, id: DefinitionId) {
        let facts = self.facts;
        let definition = &facts[id];
        self.shape(id);
        self.add((
            definition.kind,
            definition.bases.len(),
            definition.members.is_some(),
        ));
        if let Owner::Extension(extension) = facts[definition.scope].owner {
            self.extension(extension);
        }
        definition
            .signature
            .into_iter()
            .for_each(|signature| self.signature(signature));
        definition
            .members
            .into_iter()
            .for_each(|scope| self.globs(scope));
        if let Some(scope) = definition
            .members
            .filter(|_| definition.flags.contains(DefinitionFlags::STRUCTURAL))
        {
            self.member_names(scope);
        }
        for base in &definition.bases {
            self.add(base.kind);
            self.term(base.term);
        }
        self.terms(definition.type_parameters);
        self.terms(definition.decorators);
        self.term(definition.value);
    }

    fn binding(&mut self, id: BindingId) {
        let facts = self.facts;
        let binding = &facts[id];
        self.add((
            &facts[binding.name],
            binding.space,
            binding.flags,
            &facts[binding.gate],
        ));
        self.add(binding.definition.map(|it| (facts[it].key, facts[it].kind)));
        self.term(binding.declared);
        self.term(binding.value);
    }

    fn signature(&mut self, id: SignatureId) {
        let signature = &self.facts[id];
        self.add((signature.takes_receiver, signature.parameters.len()));
        for parameter in &signature.parameters {
            self.text(parameter.name);
            self.add((parameter.kind, parameter.optional));
            self.term(parameter.declared);
        }
        self.terms(signature.type_parameters);
        self.term(signature.returns);
        self.term(signature.receiver);
    }

    fn parameter(&mut self, id: SignatureId, index: u16) {
        let signature = &self.facts[id];
        self.add(index);
        let parameter = signature.parameters.get(usize::from(index));
        self.add(parameter.is_some());
        self.term(parameter.and_then(|it| it.declared));
        self.term(parameter.and_then(|it| it.likely));
        self.add(signature.context.as_ref().map(discriminant));
        match signature.context {
            Some(Context::Argument { call, index }) => {
                self.add(index);
                self.term(call);
            }
            Some(Context::Expected(expected)) => self.term(expected),
            None => {}
        }
    }

    fn expand(&mut self, id: TermId) {
        let facts = self.facts;
        let term = facts[id];
        self.add(discriminant(&term));
        match term {
            Term::Unknown | Term::Nothing | Term::Text(_) => {}
            Term::Integer(value) => self.add(value),
            Term::Module(name) => self.text(name),
            Term::Builtin { name, arguments } => {
                self.text(name);
                self.terms(arguments);
            }
            Term::Free { name, scope, space } => {
                self.add((&facts[name], space));
                for scope in std::iter::successors(Some(scope), |&scope| facts[scope].parent) {
                    if facts.binds_late && facts[scope].kind.is_outward() {
                        self.scope_identity(scope);
                    }
                    if let Some(receiver) = facts[scope].receiver {
                        self.term(receiver);
                    }
                    if scope == ScopeId::ROOT && !facts.binds_late {
                        self.add(FileFacts::HEAD);
                    } else if !facts[scope].globs.is_empty() {
                        self.globs(scope);
                    }
                }
            }
            Term::Bound { bindings, space } => {
                self.add((space, facts.bindings_in(bindings).len()));
                for &id in facts.bindings_in(bindings) {
                    let binding = &facts[id];
                    let members = facts.members_named(binding.scope, &facts[binding.name]);
                    let place = members.iter().position(|&member| member == id);
                    self.add(place);
                    if place.is_some() {
                        self.text(binding.name);
                        self.scope_identity(binding.scope);
                    } else {
                        self.binding(id);
                    }
                }
            }
            Term::Member { of, name, space } => {
                self.add((&facts[name], space));
                self.term(of);
            }
            Term::Keyword { name, value } => {
                self.text(name);
                self.term(value);
            }
            Term::Record(scope) | Term::This(scope) | Term::Super(scope) => self.scope(scope),
            Term::Function(signature) => self.signature(signature),
            Term::Parameter { signature, index } => self.parameter(signature, index),
            Term::Call {
                callee: head,
                arguments,
            }
            | Term::Type {
                path: head,
                arguments,
            }
            | Term::Specialise {
                of: head,
                arguments,
            } => {
                self.term(head);
                self.terms(arguments);
            }
            Term::Part { of, index } => {
                self.add(index);
                self.term(of);
            }
            Term::Spread(inner)
            | Term::ClassOf(inner)
            | Term::Element(inner)
            | Term::Likely(inner) => {
                self.term(inner);
            }
            Term::Tuple(run) | Term::Union(run) | Term::Intersection(run) | Term::First(run) => {
                self.terms(run);
            }
            Term::Index {
                of: left,
                key: right,
            }
            | Term::Qualified {
                of: left,
                by: right,
            }
            | Term::Extended {
                of: left,
                by: right,
            }
            | Term::Narrow {
                value: left,
                to: right,
            }
            | Term::Exclude {
                value: left,
                not: right,
            } => {
                self.term(left);
                self.term(right);
            }
        }
    }
}
