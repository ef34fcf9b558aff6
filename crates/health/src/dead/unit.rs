//! The production files, and the nodes that stand for their parts.

use callweave_facts::{
    BindingFlags, DefinitionFlags, DefinitionId, DefinitionKey, DefinitionKind, FileFacts, FileId,
    FileRole, Owner, ScopeId, ScopeKind, Term,
};
use callweave_index::{Graph, Symbol, Text, on_workers};
use callweave_languages::usage::{Loading, Usage};
use callweave_languages::usage_of;
use callweave_resolve::{EdgeKind, SymbolId, Target};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Options;
use super::standing::{Packages, Standing};
use super::web::Node;

/// [`Unit::top`] and [`Unit::open`].
const NODES_TO_A_FILE: u32 = 2;
/// The definition, and the two that follow an outside base down and up a hierarchy.
const NODES_TO_A_DEFINITION: u32 = 3;

pub(super) struct Unit<'g> {
    pub file: FileId,
    pub facts: &'g FileFacts,
    pub text: &'g Text,
    pub usage: &'static Usage,
    pub standing: Standing,
    /// By definition.
    pub items: Vec<Item>,
    /// Whether it is compiled only under some condition.
    pub is_conditional: bool,
    first: u32,
    keys: FxHashMap<DefinitionKey, DefinitionId>,
}

#[derive(Clone, Copy)]
pub(super) struct Item {
    pub form: Form,
    /// The type that it belongs to, if that is in the project.
    pub holder: Option<SymbolId>,
    pub is_member: bool,
    pub is_conditional: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// It can be deleted by itself.
    Whole,
    /// It stays or goes with what is around it: a field, a local, an entry of an object.
    Piece,
    /// A signature whose body is elsewhere, or a module.
    Label,
    Test,
}

pub(super) struct Units<'g> {
    pub graph: &'g Graph,
    /// By path.
    all: Vec<Unit<'g>>,
    places: FxHashMap<FileId, usize>,
    node_count: u32,
}

impl<'g> Units<'g> {
    pub fn of(graph: &'g Graph, packages: &Packages<'g>, options: &Options) -> Self {
        let unit = |&file: &FileId| {
            let facts = graph.files()[file]
                .is_production_source()
                .then(|| graph.facts(file))??;
            let text = graph.text(file)?;
            let definitions = facts.definitions.iter().zip((0..).map(DefinitionId::new));
            Some(Unit {
                file,
                facts,
                text,
                usage: usage_of(facts.language),
                standing: packages.standing(graph, file, facts.language, text.as_str(), options),
                items: items_of(graph, file, facts, text),
                is_conditional: facts.dormant,
                first: 0,
                keys: definitions.map(|(it, id)| (it.key, id)).collect(),
            })
        };
        let mut all: Vec<Unit<'g>> =
            on_workers(|| graph.files().ids().par_iter().filter_map(unit).collect());
        let mut node_count = Node::FIRST_FREE;
        for unit in &mut all {
            unit.first = node_count;
            node_count += NODES_TO_A_FILE + NODES_TO_A_DEFINITION * unit.items.len() as u32;
        }
        let places = all.iter().map(|it| it.file).zip(0..).collect();
        let mut units = Self {
            graph,
            all,
            places,
            node_count,
        };
        units.mark_conditional_modules();
        units
    }

    /// A condition on `mod name;` covers that file and all that it declares.
    fn mark_conditional_modules(&mut self) {
        let mut declared = Vec::new();
        for (place, unit) in self
            .all
            .iter()
            .enumerate()
            .filter(|it| it.1.usage.loading == Loading::ByDeclaration)
        {
            for link in self
                .graph
                .links(unit.file)
                .filter(|it| it.edge.kind == EdgeKind::Import)
            {
                let (Target::File(file), Some(reference)) = (link.edge.target, link.reference())
                else {
                    continue;
                };
                let bindings = unit.facts.bindings.iter();
                let mut own = bindings.filter(|it| it.value == Some(reference.term));
                let is_gated = own.any(|it| {
                    it.flags.contains(BindingFlags::DORMANT) || !unit.facts[it.gate].is_empty()
                });
                let is_declaration = unit.text.line(reference.line).contains("mod ");
                declared.extend(
                    self.places
                        .get(&file)
                        .filter(|_| is_declaration)
                        .map(|&it| (place, it, is_gated)),
                );
            }
        }
        let is_due = |all: &[Unit<'_>], &(parent, child, is_gated): &(usize, usize, bool)| {
            !all[child].is_conditional && (is_gated || all[parent].is_conditional)
        };
        while declared.iter().any(|it| is_due(&self.all, it)) {
            for declaration in &declared {
                self.all[declaration.1].is_conditional |= is_due(&self.all, declaration);
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Unit<'g>> {
        self.all.iter()
    }

    pub fn node_count(&self) -> u32 {
        self.node_count
    }

    pub fn get(&self, file: FileId) -> Option<&Unit<'g>> {
        Some(&self.all[*self.places.get(&file)?])
    }

    /// `None` for what is not judged.
    pub fn find(&self, id: SymbolId) -> Option<(&Unit<'g>, DefinitionId)> {
        let unit = self.get(id.file)?;
        let local = *unit.keys.get(&id.key)?;
        (unit.item(local).form != Form::Test).then_some((unit, local))
    }

    pub fn node(&self, id: SymbolId) -> Option<Node> {
        self.find(id).map(|(unit, local)| unit.node(local))
    }

    pub fn holder(&self, unit: &Unit<'_>, id: DefinitionId) -> Option<Node> {
        self.node(unit.item(id).holder?)
    }

    /// What stands for all of a file that is not judged.
    pub fn outsider(&self, file: FileId) -> Node {
        match self.graph.files()[file].role {
            FileRole::Test => Node::TESTS,
            _ => Node::WORLD,
        }
    }

    /// The file and the definition that a node is, if it is one of those and no go-between.
    pub fn locate(&self, node: Node) -> Option<(&Unit<'g>, Option<DefinitionId>)> {
        let place = self
            .all
            .partition_point(|it| it.first <= node.0)
            .checked_sub(1)?;
        let unit = &self.all[place];
        let Some(offset) = (node.0 - unit.first).checked_sub(NODES_TO_A_FILE) else {
            return (node == unit.top()).then_some((unit, None));
        };
        let is_definition =
            node.0 < self.node_count && offset.is_multiple_of(NODES_TO_A_DEFINITION);
        is_definition.then(|| {
            (
                unit,
                Some(DefinitionId::new((offset / NODES_TO_A_DEFINITION) as usize)),
            )
        })
    }
}

impl<'g> Unit<'g> {
    /// The file is loaded.
    pub fn top(&self) -> Node {
        Node(self.first)
    }

    /// Any of its exports may be used.
    pub fn open(&self) -> Node {
        Node(self.first + 1)
    }

    pub fn node(&self, id: DefinitionId) -> Node {
        Node(self.first + NODES_TO_A_FILE + NODES_TO_A_DEFINITION * id.index() as u32)
    }

    /// The type derives from one whose users call methods by name.
    pub fn derives_from_outside(&self, id: DefinitionId) -> Node {
        Node(self.node(id).0 + 1)
    }

    /// It does, or a subtype does.
    pub fn mixes_with_outside(&self, id: DefinitionId) -> Node {
        Node(self.node(id).0 + 2)
    }

    pub fn item(&self, id: DefinitionId) -> Item {
        self.items[id.index()]
    }

    pub fn ids(&self) -> impl Iterator<Item = DefinitionId> + use<> {
        (0..self.items.len()).map(DefinitionId::new)
    }

    /// The node for code that stands in a definition.
    pub fn node_around(&self, within: Option<DefinitionId>) -> Node {
        match within {
            Some(id) if self.item(id).form == Form::Test => Node::TESTS,
            Some(id) if self.facts[id].kind != DefinitionKind::Module => self.node(id),
            _ => self.top(),
        }
    }

    pub fn symbol(&self, graph: &'g Graph, local: DefinitionId) -> Symbol<'g> {
        let (file, facts) = (self.file, self.facts);
        Symbol {
            graph,
            file,
            facts,
            local,
        }
    }
}

/// The scopes whose names importers see. Beside the file's own, an object that is exported whole.
pub(super) fn export_scopes(facts: &FileFacts) -> Vec<ScopeId> {
    let listed = facts
        .members(facts.exports)
        .iter()
        .filter(|_| facts.exports != ScopeId::ROOT);
    let records = listed.filter_map(|&it| match facts[facts[it].value?] {
        Term::Record(scope) => Some(scope),
        _ => None,
    });
    records.chain([facts.exports]).collect()
}

fn items_of(graph: &Graph, file: FileId, facts: &FileFacts, text: &Text) -> Vec<Item> {
    let (mut named, mut conditional) = (FxHashSet::default(), FxHashSet::default());
    for binding in &facts.bindings {
        let scope = &facts[binding.scope];
        let is_record = scope.kind == ScopeKind::Members
            && scope.owner == Owner::None
            && binding.scope != facts.exports;
        let is_attached = binding.flags.contains(BindingFlags::ATTACHED);
        named.extend(
            binding
                .definition
                .filter(|_| scope.kind.is_outward() && !is_record && !is_attached),
        );
        let is_gated =
            binding.flags.contains(BindingFlags::DORMANT) || !facts[binding.gate].is_empty();
        conditional.extend(binding.definition.filter(|_| is_gated));
    }
    let mut holders = FxHashMap::default();
    let mut items: Vec<Item> = Vec::with_capacity(facts.definitions.len());
    for (definition, local) in facts.definitions.iter().zip((0..).map(DefinitionId::new)) {
        let symbol = Symbol {
            graph,
            file,
            facts,
            local,
        };
        let holder = *(holders.entry((definition.scope, definition.parent)))
            .or_insert_with(|| symbol.holder());
        let extension = match facts[definition.scope].owner {
            Owner::Extension(id) => Some(&facts[id]),
            _ => None,
        };
        let (kind, parent) = (
            definition.kind,
            definition.parent.and_then(|it| items.get(it.index())),
        );
        let is_member = holder.is_some()
            || extension.is_some()
            || matches!(kind, DefinitionKind::Method | DefinitionKind::Property);
        let is_own_statement = || {
            let line = text.line(definition.line);
            let (before, after) = line.split_once(symbol.name()).unwrap_or_default();
            !before.contains([',', '{', '[', '.'])
                && !before
                    .split_whitespace()
                    .any(|it| matches!(it, "for" | "as" | "with"))
                && !after.trim_start().starts_with([',', '}', ']', ')'])
        };
        let is_piece = !named.contains(&local)
            || symbol.has(DefinitionFlags::LOCAL)
            || parent.is_some_and(|it| it.form == Form::Piece)
            || holder.is_some_and(|it| it.definition().kind == DefinitionKind::Interface)
            || matches!(
                kind,
                DefinitionKind::Field
                    | DefinitionKind::Variant
                    | DefinitionKind::TypeParameter
                    | DefinitionKind::Constructor
            )
            || is_member && (kind.is_variable() || kind == DefinitionKind::TypeAlias)
            || kind.is_variable() && !is_own_statement();
        items.push(Item {
            form: match () {
                () if symbol.role() == FileRole::Test => Form::Test,
                () if symbol.has(DefinitionFlags::OVERLOAD) || kind == DefinitionKind::Module => {
                    Form::Label
                }
                // JSDoc declares types in comments, and uses them there.
                () if is_piece || is_documentary(symbol, text) => Form::Piece,
                () => Form::Whole,
            },
            holder: holder.map(Symbol::id),
            is_member,
            is_conditional: conditional.contains(&local)
                || extension.is_some_and(|it| it.dormant)
                || parent.is_some_and(|it| it.is_conditional),
        });
    }
    items
}

fn is_documentary(symbol: Symbol<'_>, text: &Text) -> bool {
    let line = text.line(symbol.definition().line);
    line.contains("@typedef") || line.contains("@callback")
}
