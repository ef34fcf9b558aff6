//! How an extractor writes a file's facts.
//!
//! An extractor walks the syntax tree once, *in the order in which the code runs*: an initialiser before
//! the binding that it feeds, a condition before its branches. It opens scopes, binds names and lowers
//! expressions to terms as it goes. It never resolves a name: [`Builder::finish`] does that for the names
//! that the file itself binds, from the order of those calls.

mod flow;
mod terms;

use std::ops::{Index, IndexMut};

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub use flow::BranchId;
use flow::Flow;

use crate::{
    BaseKind, Binding, BindingFlags, BindingId, Definition, DefinitionFlags, DefinitionId,
    DefinitionKey, DefinitionKind, Extension, ExtensionId, FileFacts, Glob, Key, Language, Lines,
    Owner, ReferenceId, Run, Scope, ScopeId, ScopeKind, Signature, SignatureId, Space, Span, StrId,
    SyntaxFault, Term, TermId, Visibility,
};

/// Long enough for a real first sentence, and short enough for a line of an outline.
const SUMMARY_CHARS: usize = 160;

/// From where a binding is visible.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// Throughout its scope. Several of one name are overloads, merged declarations or twins.
    Hoisted,
    /// The name is one variable throughout its scope, and the flow of control decides which of its
    /// bindings a use sees.
    Assigned,
    /// From here on, as a new variable that hides any earlier one.
    Shadows,
}

/// What a name is bound to. Written with struct update syntax over one of the constructors.
#[derive(Clone, Copy, Debug)]
pub struct Bind {
    pub timing: Timing,
    pub space: Space,
    pub flags: BindingFlags,
    pub definition: Option<DefinitionId>,
    pub declared: Option<TermId>,
    pub value: Option<TermId>,
}

impl Bind {
    pub fn variable(timing: Timing, declared: Option<TermId>, value: Option<TermId>) -> Self {
        let flags = BindingFlags::empty();
        Self {
            timing,
            space: Space::VALUE,
            flags,
            definition: None,
            declared,
            value,
        }
    }

    pub fn item(definition: DefinitionId, space: Space) -> Self {
        Self {
            space,
            definition: Some(definition),
            ..Self::variable(Timing::Hoisted, None, None)
        }
    }

    pub fn alias(value: TermId) -> Self {
        let hoisted = Self::variable(Timing::Hoisted, None, Some(value));
        Self {
            space: Space::ANY,
            flags: BindingFlags::ALIAS,
            ..hoisted
        }
    }
}

/// Facts under construction. Index it by any id to read or amend what has been written.
pub struct Builder {
    facts: FileFacts,
    lines: Lines,
    strings: FxHashMap<Box<str>, StrId>,
    open_scopes: Vec<ScopeId>,
    /// By the scope around each, and its name.
    namespaces: FxHashMap<(ScopeId, StrId), ScopeId>,
    open_definitions: Vec<DefinitionId>,
    /// For each term, the reference that names it.
    named_by: Vec<Option<ReferenceId>>,
    flow: Flow,
    /// The [gate](Binding::gate) of the bindings that are made from now on.
    pub gate: StrId,
}

impl Builder {
    /// Starts in the file's root scope.
    pub fn new(path: &str, language: Language, text: &str) -> Self {
        let facts = FileFacts {
            path: path.to_owned(),
            language,
            summary: StrId::EMPTY,
            fault: None,
            exports: ScopeId::ROOT,
            shared: Vec::new(),
            term_namespaces: Vec::new(),
            binds_late: false,
            offers: Vec::new(),
            dormant: false,
            definitions: Vec::new(),
            references: Vec::new(),
            scopes: Vec::new(),
            bindings: Vec::new(),
            signatures: Vec::new(),
            extensions: Vec::new(),
            terms: vec![Term::Unknown, Term::Nothing],
            term_pool: Vec::new(),
            binding_pool: Vec::new(),
            text: String::new(),
            text_ends: Vec::new(),
        };
        let mut builder = Self {
            facts,
            lines: Lines::new(text),
            strings: FxHashMap::default(),
            open_scopes: Vec::new(),
            namespaces: FxHashMap::default(),
            open_definitions: Vec::new(),
            named_by: vec![None, None],
            flow: Flow::default(),
            gate: StrId::EMPTY,
        };
        builder.intern("");
        builder.open_scope(ScopeKind::Module);
        builder
    }

    pub fn facts(&self) -> &FileFacts {
        &self.facts
    }

    /// For the file's own fields: `exports`, `binds_late`, `dormant`, `summary`.
    pub fn facts_mut(&mut self) -> &mut FileFacts {
        &mut self.facts
    }

    pub fn intern(&mut self, text: &str) -> StrId {
        if let Some(&id) = self.strings.get(text) {
            return id;
        }
        let id = StrId::new(self.facts.text_ends.len());
        self.facts.text.push_str(text);
        self.facts.text_ends.push(self.facts.text.len() as u32);
        self.strings.insert(text.into(), id);
        id
    }

    /// The first sentence of a doc text whose comment marks have been removed, on one line.
    pub fn summary(&mut self, doc: &str) -> StrId {
        let lines = doc.trim_start().lines().map(str::trim);
        let paragraph = lines.take_while(|line| !line.is_empty() && !line.starts_with('@'));
        let mut sentence = String::new();
        for word in paragraph.flat_map(str::split_whitespace) {
            if sentence.len() + word.len() >= SUMMARY_CHARS {
                sentence.push('…');
                break;
            }
            sentence.extend([if sentence.is_empty() { "" } else { " " }, word]);
            if word.ends_with('.') && !word[..word.len() - 1].contains('.') {
                break;
            }
        }
        self.intern(&sentence)
    }

    /// Records a syntax error at a byte offset, unless an earlier one is recorded.
    pub fn fault(&mut self, at: u32, message: &str) {
        let line = self.lines.line_of(at);
        if self
            .facts
            .fault
            .as_ref()
            .is_none_or(|known| line < known.line)
        {
            self.facts.fault = Some(SyntaxFault {
                line,
                message: message.to_owned(),
            });
        }
    }

    /// Lets the family's rules find this file by `key`, and read `note`.
    pub fn offer(&mut self, key: Key, note: &str) {
        let note = self.intern(note);
        self.facts.offers.push((key, note));
    }

    pub fn scope(&self) -> ScopeId {
        self.open_scopes.last().copied().unwrap_or(ScopeId::ROOT)
    }

    /// A scope inside the current one, not yet entered.
    pub fn new_scope(&mut self, kind: ScopeKind) -> ScopeId {
        let id = ScopeId::new(self.facts.scopes.len());
        let parent = self
            .open_scopes
            .last()
            .copied()
            .filter(|_| kind != ScopeKind::Module);
        self.flow.add_scope(id, kind, parent);
        let scope = Scope {
            kind,
            parent,
            owner: Owner::None,
            globs: Vec::new(),
            receiver: None,
            members: Run::EMPTY,
        };
        self.facts.scopes.push(scope);
        id
    }

    /// Makes a scope current until [`close_scope`](Self::close_scope). It may be entered many times.
    pub fn enter_scope(&mut self, scope: ScopeId) {
        if self[scope].kind == ScopeKind::Function {
            self.open_branch(None);
        }
        self.open_scopes.push(scope);
    }

    pub fn open_scope(&mut self, kind: ScopeKind) -> ScopeId {
        let scope = self.new_scope(kind);
        self.enter_scope(scope);
        scope
    }

    pub fn close_scope(&mut self) {
        if self
            .open_scopes
            .pop()
            .is_some_and(|scope| self[scope].kind == ScopeKind::Function)
        {
            self.close_branch(false);
        }
    }

    /// Opens the scope of a type's or an inline module's members.
    pub fn open_members(&mut self, owner: DefinitionId, kind: ScopeKind) -> ScopeId {
        let scope = self.open_scope(kind);
        self[scope].owner = Owner::Definition(owner);
        self[owner].members = Some(scope);
        scope
    }

    /// Lets the code in a scope of members find those by bare name, with the inherited ones.
    pub fn imply_this(&mut self, members: ScopeId) {
        self[members].receiver = Some(self.term(Term::This(members)));
    }

    /// Makes a scope one with those of other files that share this name. Dots part the names that nest.
    pub fn share(&mut self, scope: ScopeId, namespace: &str) {
        let name = self.intern(namespace);
        let place = self.facts.shared.partition_point(|it| it.0 <= scope);
        self.facts.shared.insert(place, (scope, name));
    }

    /// Opens a shared scope within the current one, or enters again one that has this whole name.
    pub fn open_namespace(&mut self, namespace: &str) -> ScopeId {
        let (name, parent) = (self.intern(namespace), self.scope());
        let scope = self
            .namespaces
            .get(&(parent, name))
            .copied()
            .unwrap_or_else(|| {
                let scope = self.new_scope(ScopeKind::Namespace);
                self.share(scope, namespace);
                self.namespaces.insert((parent, name), scope);
                scope
            });
        self.enter_scope(scope);
        scope
    }

    /// Opens the scope of a new extension's members. See [`Extension`] for the arguments.
    pub fn open_extension(
        &mut self,
        target: TermId,
        target_name: &str,
        interface: Option<TermId>,
    ) -> ExtensionId {
        let id = ExtensionId::new(self.facts.extensions.len());
        let (members, target_name) = (
            self.open_scope(ScopeKind::Members),
            self.intern(target_name),
        );
        self[members].owner = Owner::Extension(id);
        let extension = Extension {
            target,
            target_name,
            interface,
            base_kind: BaseKind::Implements,
            members,
            dormant: false,
        };
        self.facts.extensions.push(extension);
        id
    }

    pub fn glob(&mut self, scope: ScopeId, of: TermId, unlisted: bool) {
        self[scope].globs.push(Glob { of, unlisted });
    }

    /// A definition in the current scope, held by the current definition. Binding its name is a step of
    /// its own. `at` is the offset of the name.
    pub fn define(
        &mut self,
        name: &str,
        kind: DefinitionKind,
        span: Span,
        at: u32,
    ) -> DefinitionId {
        let parent = self.definition();
        let mut flags = DefinitionFlags::empty();
        flags.set(DefinitionFlags::LOCAL, self.flow.in_function(self.scope()));
        let definition = Definition {
            name: self.intern(name),
            kind,
            key: DefinitionKey(0),
            flags,
            visibility: Visibility::Public,
            parent,
            scope: self.scope(),
            span,
            header: span,
            doc: Span::default(),
            summary: StrId::EMPTY,
            first_line: 0,
            line: self.lines.line_of(at),
            last_line: 0,
            complexity: u16::from(kind.is_function()),
            signature: None,
            members: None,
            bases: Vec::new(),
            type_parameters: Run::EMPTY,
            value: None,
            decorators: Run::EMPTY,
        };
        self.facts.definitions.push(definition);
        DefinitionId::new(self.facts.definitions.len() - 1)
    }

    pub fn definition(&self) -> Option<DefinitionId> {
        self.open_definitions.last().copied()
    }

    /// References and definitions belong to this one until [`leave_definition`](Self::leave_definition).
    pub fn enter_definition(&mut self, definition: DefinitionId) {
        self.open_definitions.push(definition);
    }

    pub fn leave_definition(&mut self) {
        self.open_definitions.pop();
    }

    /// Counts a point of decision towards the complexity of the function around it.
    pub fn decision(&mut self) {
        let mut open = self.open_definitions.iter().rev().copied();
        if let Some(function) = open.find(|&id| self.facts[id].kind.is_function()) {
            self[function].complexity = self[function].complexity.saturating_add(1);
        }
    }

    /// An empty signature, to be filled in through indexing as the function is walked.
    pub fn signature(&mut self) -> SignatureId {
        self.facts.signatures.push(Signature::default());
        SignatureId::new(self.facts.signatures.len() - 1)
    }

    pub fn bind(&mut self, name: &str, bind: Bind) -> BindingId {
        self.bind_in(self.scope(), name, bind)
    }

    pub fn bind_in(&mut self, scope: ScopeId, name: &str, bind: Bind) -> BindingId {
        self.push_binding(scope, name, bind, Some(bind.timing))
    }

    /// Gives a new value to whichever variable `name` means here. Dropped if the file declares none.
    pub fn assign(&mut self, name: &str, value: TermId) -> BindingId {
        let bind = Bind::variable(Timing::Assigned, None, Some(value));
        self.push_binding(
            self.scope(),
            name,
            Bind {
                space: Space::ANY,
                ..bind
            },
            None,
        )
    }

    /// For the rest of the current branch, `name` has the value that `refine` makes of its present one:
    /// a [`Term::Narrow`] or a [`Term::Exclude`].
    pub fn narrow(&mut self, name: &str, refine: impl FnOnce(TermId) -> Term) {
        let before = self.silent_name(name, Space::VALUE);
        let after = self.term(refine(before));
        let binding = self.assign(name, after);
        self[binding].flags = BindingFlags::NARROWING;
    }

    fn push_binding(
        &mut self,
        scope: ScopeId,
        name: &str,
        bind: Bind,
        declares: Option<Timing>,
    ) -> BindingId {
        if let (Some(declared), Some(value)) = (bind.declared, bind.value) {
            self.expect(value, declared);
        }
        let Bind {
            space,
            flags,
            definition,
            declared,
            value,
            ..
        } = bind;
        let name = self.intern(name);
        self.facts.bindings.push(Binding {
            name,
            scope,
            space,
            flags,
            definition,
            declared,
            value,
            gate: self.gate,
        });
        self.flow.add_binding(self.scope(), declares);
        BindingId::new(self.facts.bindings.len() - 1)
    }

    /// Starts code that may not run: an arm, a loop's body, a handler. `rival` is the previous arm of the
    /// same choice, whose bindings this one cannot see.
    pub fn open_branch(&mut self, rival: Option<BranchId>) -> BranchId {
        self.flow.open_branch(rival)
    }

    /// `exits` says that the branch ends by returning or throwing, so later code cannot see its bindings.
    pub fn close_branch(&mut self, exits: bool) {
        self.flow.close_branch(exits);
    }

    /// Starts code that may run again, until [`close_loop`](Self::close_loop).
    pub fn open_loop(&mut self) {
        self.flow.open_loop();
    }

    pub fn close_loop(&mut self) {
        self.flow.close_loop();
    }

    pub fn finish(mut self) -> FileFacts {
        self.flow.resolve(&mut self.facts);
        self.settle_definitions();
        let mut facts = self.facts;
        let mut references = std::mem::take(&mut facts.references);
        references.retain(|reference| !names_a_local(&facts, reference.term));
        references.sort_by_key(|reference| reference.line);
        references.shrink_to_fit();
        facts.references = references;
        facts.terms.shrink_to_fit();
        facts.term_pool.shrink_to_fit();
        facts.binding_pool.shrink_to_fit();
        facts.definitions.shrink_to_fit();
        facts.bindings.shrink_to_fit();
        facts.scopes.shrink_to_fit();
        facts.signatures.shrink_to_fit();
        facts
    }

    fn settle_definitions(&mut self) {
        let mut taken = FxHashSet::default();
        let mut namesakes: FxHashMap<u64, u64> = FxHashMap::default();
        for id in (0..self.facts.definitions.len()).map(DefinitionId::new) {
            let facts = &self.facts;
            let parent = facts[id].parent.map(|parent| &facts[parent]);
            let mut seed = parent.map_or(0, |parent| u64::from(parent.key.0));
            if let Owner::Extension(extension) = facts[facts[id].scope].owner {
                seed = xxh3_64_with_seed(facts[facts[extension].target_name].as_bytes(), seed);
            }
            let for_tests = DefinitionFlags::TEST | DefinitionFlags::TEST_SUPPORT;
            let in_test = parent.is_some_and(|parent| parent.flags.intersects(for_tests));
            let hash = xxh3_64_with_seed(facts[facts[id].name].as_bytes(), seed);
            let ordinal = namesakes.entry(hash).or_default();
            let key = loop {
                let key = xxh3_64_with_seed(&ordinal.to_le_bytes(), hash) as u32;
                *ordinal += 1;
                if taken.insert(key) {
                    break DefinitionKey(key);
                }
            };
            let definition = &mut self.facts[id];
            definition.key = key;
            if in_test || definition.flags.contains(DefinitionFlags::TEST) {
                definition.flags |= DefinitionFlags::TEST_SUPPORT;
            }
            let Span { start, end } = definition.span;
            definition.first_line = self.lines.line_of(start).min(definition.line);
            definition.last_line = self
                .lines
                .line_of(end.saturating_sub(1))
                .max(definition.line);
        }
    }
}

/// Whether a term is a use of a plain local, which no question about the graph concerns.
fn names_a_local(facts: &FileFacts, term: TermId) -> bool {
    let Term::Bound { bindings, .. } = facts[term] else {
        return false;
    };
    facts.bindings_in(bindings).iter().all(|&id| {
        let binding = &facts[id];
        let names_symbol = binding
            .definition
            .is_some_and(|it| facts[it].kind.is_symbol());
        !names_symbol && !binding.flags.contains(BindingFlags::ALIAS)
    })
}

impl<Id> Index<Id> for Builder
where
    FileFacts: Index<Id>,
{
    type Output = <FileFacts as Index<Id>>::Output;

    fn index(&self, id: Id) -> &Self::Output {
        &self.facts[id]
    }
}

impl<Id> IndexMut<Id> for Builder
where
    FileFacts: IndexMut<Id>,
{
    fn index_mut(&mut self, id: Id) -> &mut Self::Output {
        &mut self.facts[id]
    }
}
