//! A definition, and the ways from it to its neighbours.

use std::hash::{Hash, Hasher};

use callweave_facts::{
    Definition, DefinitionFlags, DefinitionId, DefinitionKind, FileFacts, FileId, FileRole, Key,
    Owner, ScopeId, Visibility,
};
use callweave_resolve::{EdgeKind, Site, SymbolId, Target};
use rustc_hash::FxHashSet;

use crate::postings::{List, Topic};
use crate::{Graph, Link};

/// A definition within a graph.
#[derive(Clone, Copy)]
pub struct Symbol<'g> {
    pub graph: &'g Graph,
    pub file: FileId,
    pub facts: &'g FileFacts,
    pub local: DefinitionId,
}

impl Graph {
    pub fn symbol(&self, id: SymbolId) -> Option<Symbol<'_>> {
        let local = self.facts(id.file)?.definition_by_key(id.key)?;
        self.symbol_in(id.file, local)
    }

    pub fn symbol_in(&self, file: FileId, local: DefinitionId) -> Option<Symbol<'_>> {
        Some(Symbol {
            graph: self,
            file,
            facts: self.facts(file)?,
            local,
        })
    }

    /// The innermost symbol around a line.
    pub fn symbol_at(&self, file: FileId, line: u32) -> Option<Symbol<'_>> {
        self.symbol_in(file, self.facts(file)?.definition_at(line)?)
    }

    /// The innermost symbol around a line that [stands alone](Symbol::stands_alone).
    pub fn standing_at(&self, file: FileId, line: u32) -> Option<Symbol<'_>> {
        self.symbol_at(file, line)?
            .outwards()
            .find(|it| it.stands_alone())
    }

    /// Holders come before what they hold.
    pub fn symbols(&self, file: FileId) -> impl Iterator<Item = Symbol<'_>> {
        let all = self.facts(file).into_iter().flat_map(FileFacts::symbols);
        all.filter_map(move |(local, _)| self.symbol_in(file, local))
    }
}

impl<'g> Symbol<'g> {
    pub fn id(self) -> SymbolId {
        SymbolId {
            file: self.file,
            key: self.definition().key,
        }
    }

    pub fn definition(self) -> &'g Definition {
        &self.facts[self.local]
    }

    pub fn name(self) -> &'g str {
        &self.facts[self.definition().name]
    }

    pub fn qualified_name(self) -> String {
        self.facts.qualified_name(self.local)
    }

    pub fn path(self) -> &'g str {
        &self.facts.path
    }

    pub fn has(self, flags: DefinitionFlags) -> bool {
        self.definition().flags.intersects(flags)
    }

    /// Its file's role, unless it is test code within a production file.
    pub fn role(self) -> FileRole {
        if self.has(DefinitionFlags::TEST | DefinitionFlags::TEST_SUPPORT) {
            FileRole::Test
        } else {
            self.graph.files[self.file].role
        }
    }

    /// Whether it is read by itself. Fields, variants, and a function's own variables and types are read as
    /// part of what holds them.
    pub fn stands_alone(self) -> bool {
        let kind = self.definition().kind;
        let is_member = || {
            self.parent()
                .is_some_and(|it| it.definition().kind.is_type())
        };
        let is_part = match kind {
            DefinitionKind::Field | DefinitionKind::Variant => true,
            DefinitionKind::Interface | DefinitionKind::TypeAlias | DefinitionKind::Struct => {
                self.has(DefinitionFlags::LOCAL)
            }
            _ => kind.is_variable() && (self.has(DefinitionFlags::LOCAL) || is_member()),
        };
        !is_part && !self.has(DefinitionFlags::OVERLOAD)
    }

    /// The type that it is a member of, whether it stands in that type's body or in an extension.
    pub fn holder(self) -> Option<Self> {
        let Owner::Extension(id) = self.facts[self.definition().scope].owner else {
            return self.parent().filter(|it| it.definition().kind.is_type());
        };
        let (graph, name) = (self.graph, &self.facts[self.facts[id].target_name]);
        let is_it = |it: &Self| it.name() == name && it.definition().kind.is_type();
        let named = graph
            .links(self.file)
            .filter(|it| it.name() == name)
            .filter_map(Link::target);
        graph.symbols(self.file).chain(named).find(is_it)
    }

    /// Its signature as written.
    pub fn header(self) -> &'g str {
        let text = self.graph.text(self.file);
        text.map_or("", |text| self.definition().header.of(text.as_str()))
    }

    /// The lines of its doc comment, if that stands above it.
    pub fn doc_lines(self) -> Option<std::ops::RangeInclusive<u32>> {
        let definition = self.definition();
        let first = self.graph.text(self.file)?.line_of(definition.doc.start);
        (!definition.doc.is_empty() && first < definition.first_line)
            .then(|| first..=definition.first_line - 1)
    }

    /// Its bytes, with the doc comment above it.
    pub fn extent(self) -> std::ops::Range<usize> {
        let (span, doc) = (self.definition().span, self.definition().doc);
        let start = if doc.is_empty() {
            span.start
        } else {
            span.start.min(doc.start)
        };
        start as usize..span.end as usize
    }

    pub fn parent(self) -> Option<Self> {
        let local = self.definition().parent?;
        Some(Self { local, ..self })
    }

    /// The package or namespace that it stands in.
    pub fn namespace(self) -> Option<&'g str> {
        self.facts.namespace_around(self.local)
    }

    /// Itself, then each definition around it.
    pub fn outwards(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |it| it.parent())
    }

    /// What it directly holds, then what extensions elsewhere give it, such as `impl` blocks.
    pub fn members(self) -> Vec<Self> {
        let graph = self.graph;
        let held = graph
            .symbols(self.file)
            .filter(|it| it.parent() == Some(self));
        let mut members: Vec<Self> = held.collect();
        if !self.definition().kind.is_type() {
            return members;
        }
        let users = graph.files_using(self.id());
        let namesakes = graph.files_defining(self.name());
        // A package's files extend its own types; elsewhere, a file has to refer to the type.
        let means_this = |&file: &FileId| match self.namespace() {
            _ if file == self.file => true,
            _ if namesakes.contains(&file) => false,
            _ if users.iter().any(|it| it.0 == file) && self.facts.binds_late => true,
            Some(own) => {
                graph
                    .facts(file)
                    .is_some_and(|it| it.namespace(ScopeId::ROOT) == Some(own))
                    && !self.facts.binds_late
            }
            None => users.iter().any(|it| it.0 == file),
        };
        let key = Key::extensions(self.facts.language.family(), self.name());
        let extending = graph.holders(List::Published, Topic::Key(key)).into_iter();
        let symbols = extending
            .filter(means_this)
            .flat_map(|file| graph.symbols(file));
        members.extend(
            symbols.filter(|it| match it.facts[it.definition().scope].owner {
                Owner::Extension(id) => {
                    it.parent() != Some(self) && &it.facts[it.facts[id].target_name] == self.name()
                }
                _ => false,
            }),
        );
        members
    }

    /// The prototypes of a function, or the `extern` declarations of a variable.
    pub fn prototypes(self) -> Vec<Self> {
        if !self.facts.binds_late || self.has(DefinitionFlags::OVERLOAD) {
            return Vec::new();
        }
        let identity = |it: Self| {
            let parameters = it
                .definition()
                .signature
                .map(|id| it.facts[id].parameters.len());
            let holder = it
                .facts
                .name_path(it.local)
                .into_iter()
                .rev()
                .nth(1)
                .or(it.namespace().and_then(|it| it.rsplit('.').next()));
            (it.facts.language.family(), holder, parameters)
        };
        let is_private = self.definition().visibility == Visibility::Private;
        let files = self
            .graph
            .files_defining(self.name())
            .into_iter()
            .filter(|&it| it == self.file || !is_private);
        let named = files
            .flat_map(|it| self.graph.symbols(it))
            .filter(|it| it.name() == self.name());
        let is_seen = |it: &Self| {
            it.file == self.file
                || it.parent().is_some()
                || it.definition().visibility != Visibility::Private
        };
        named
            .filter(|&it| {
                it.has(DefinitionFlags::OVERLOAD) && is_seen(&it) && identity(it) == identity(self)
            })
            .collect()
    }

    /// About how many edges point at it, from the postings alone.
    pub fn use_count(self) -> u32 {
        self.graph
            .files_using(self.id())
            .iter()
            .map(|it| it.1)
            .sum()
    }

    /// The edges that point at it, by path and line.
    pub fn incoming(self) -> Vec<Link<'g>> {
        let users = self.graph.files_using(self.id());
        self.incoming_from(&Vec::from_iter(users.iter().map(|it| it.0)))
    }

    fn incoming_from(self, files: &[FileId]) -> Vec<Link<'g>> {
        let target = Target::Symbol(self.id());
        self.graph.links_where(files, |edge| edge.target == target)
    }

    /// The edges that start in it, or in what it holds.
    pub fn outgoing(self) -> impl Iterator<Item = Link<'g>> {
        let (facts, definition) = (self.facts, self.definition());
        let edges = &self.graph.edges(self.file).edges;
        let until = |line: u32| {
            edges.partition_point(
                |it| matches!(it.site, Site::Reference(id) if facts[id].line < line),
            )
        };
        let on_its_lines = &edges[until(definition.first_line)..until(definition.last_line + 1)];
        (on_its_lines.iter().chain(&edges[until(u32::MAX)..]))
            .map(move |edge| Link::new(self.graph, self.file, facts, edge))
            .filter(move |link| {
                (link.within()).is_some_and(|it| it.outwards().any(|holder| holder == self))
            })
    }

    /// The edges to the types that it derives from, or to the declarations that it directly overrides.
    pub fn bases(self) -> Vec<Link<'g>> {
        self.outgoing()
            .filter(|link| is_derivation(link) && link.within() == Some(self))
            .collect()
    }

    /// The edges from its direct subtypes or overrides.
    pub fn derived(self) -> Vec<Link<'g>> {
        let files = self.graph.holders(List::Targets, Topic::Derived(self.id()));
        let mut links = self.incoming_from(&files);
        links.retain(is_derivation);
        links
    }

    /// The declarations that it overrides, nearest first.
    pub fn overridden(self) -> Vec<Self> {
        self.closure(Self::bases, Link::target)
    }

    /// The methods that override it, nearest first.
    pub fn overrides(self) -> Vec<Self> {
        self.closure(Self::derived, Link::within)
    }

    fn closure(
        self,
        links: fn(Self) -> Vec<Link<'g>>,
        other_end: fn(Link<'g>) -> Option<Self>,
    ) -> Vec<Self> {
        let mut found = vec![self];
        let mut seen = FxHashSet::from_iter([self]);
        let mut next = 0;
        while let Some(&symbol) = found.get(next) {
            let links = links(symbol).into_iter();
            let overrides = links.filter(|link| link.edge.kind == EdgeKind::Override);
            found.extend(
                overrides
                    .filter_map(other_end)
                    .filter(|&it| seen.insert(it)),
            );
            next += 1;
        }
        found.split_off(1)
    }
}

fn is_derivation(link: &Link<'_>) -> bool {
    matches!(link.edge.kind, EdgeKind::Inherit | EdgeKind::Override)
}

impl PartialEq for Symbol<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.file, self.local) == (other.file, other.local)
    }
}

impl Eq for Symbol<'_> {}

impl Hash for Symbol<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.file, self.local).hash(state);
    }
}
