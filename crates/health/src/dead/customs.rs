//! The ties that definitions have by what they are: members, hooks of outside types, and what frameworks find.

use callweave_facts::{
    DefinitionFlags, DefinitionId, DefinitionKind, FileFacts, Owner, Reference, ReferenceKind,
    ScopeId, Term, TermId, Visibility,
};
use callweave_languages::customs_of;
use callweave_languages::usage::{Hooks, Loading, Reach, Start};
use callweave_resolve::{EdgeKind, Site, Target};
use rustc_hash::{FxHashMap, FxHashSet};

use super::doubt::Doubt;
use super::unit::{Form, Unit, Units};
use super::web::{Node, Tie, Why};

const IGNORE: &str = "callweave:ignore dead-code";

struct Customs<'c, 'g> {
    units: &'c Units<'g>,
    unit: &'c Unit<'g>,
    ties: &'c mut Vec<Tie>,
    overriding: FxHashSet<DefinitionId>,
    file_attributes: String,
}

pub(super) fn tie(units: &Units<'_>, unit: &Unit<'_>, ties: &mut Vec<Tie>) {
    let overriding = overriding(units, unit);
    let inner = unit
        .text
        .as_str()
        .lines()
        .filter_map(|it| it.trim_start().strip_prefix("#!["));
    let file_attributes = inner.flat_map(|it| ["#[", it]).collect();
    let mut customs = Customs {
        units,
        unit,
        ties,
        overriding,
        file_attributes,
    };
    if !matches!(
        unit.usage.loading,
        Loading::ByImport | Loading::ByDeclaration
    ) || unit.standing.start.is_some()
    {
        customs.add(Node::WORLD, unit.top(), Why::Use);
    }
    let mut twins = FxHashMap::default();
    for id in unit.ids().filter(|&it| unit.item(it).form != Form::Test) {
        customs.definition(id);
        // Overloads, accessors and the arms of a condition are one name to their callers.
        if let Some(twin) = twins.insert((unit.facts[id].scope, unit.facts[id].name), id)
            && (unit.item(id).form != Form::Piece || unit.item(twin).form != Form::Piece)
        {
            customs.add(unit.node(id), unit.node(twin), Why::Use);
            customs.add(unit.node(twin), unit.node(id), Why::Use);
        }
    }
    if unit.usage.hooks == Hooks::Inherited {
        customs.hierarchy();
    }
    customs.lookups();
}

/// The methods that override or implement one of the project's. They go with it.
pub(super) fn overriding(units: &Units<'_>, unit: &Unit<'_>) -> FxHashSet<DefinitionId> {
    let edges = units.graph.edges(unit.file).edges.iter();
    let sites = edges.filter_map(|it| match (it.kind, it.site) {
        (EdgeKind::Override, Site::Definition(id)) => Some(id),
        _ => None,
    });
    sites.collect()
}

impl<'g> Customs<'_, 'g> {
    fn add(&mut self, from: Node, to: Node, why: Why) {
        self.ties.push(Tie::new(from, to, why));
    }

    fn definition(&mut self, id: DefinitionId) {
        let (unit, definition) = (self.unit, &self.unit.facts[id]);
        let (item, node, holder) = (unit.item(id), unit.node(id), self.units.holder(unit, id));
        let name = &unit.facts[definition.name];
        self.add(node, unit.top(), Why::Structure);
        if let Some(holder) = holder {
            self.add(node, holder, Why::Structure);
        }
        let around = holder.unwrap_or(unit.top());
        let is_main = name == "main"
            && unit.standing.start == Some(Start::Program)
            && !unit.usage.is_duck_typed;
        if unit.standing.start == Some(Start::Declarations)
            || is_main
            || item.is_member && name.eq_ignore_ascii_case("main") && !unit.usage.is_duck_typed
        {
            return self.add(Node::WORLD, node, Why::Use);
        }
        match item.form {
            Form::Piece => {
                let is_local = definition.flags.contains(DefinitionFlags::LOCAL);
                let parent = unit.node_around(definition.parent);
                self.add(
                    holder.filter(|_| !is_local).unwrap_or(parent),
                    node,
                    Why::Structure,
                );
                if definition
                    .parent
                    .is_some_and(|it| unit.facts[it].kind.is_variable())
                {
                    self.add(node, parent, Why::Use);
                }
                return;
            }
            Form::Label | Form::Test => return,
            Form::Whole => {}
        }
        let head = self.head(id);
        let is_implicit = (item.is_member || !unit.usage.is_duck_typed)
            && (customs_of(unit.facts.language).is_implicit)(name);
        if head.contains(IGNORE) {
            self.add(Node::WORLD, node, Why::Use);
        } else if is_implicit
            || (unit.usage.is_kept)(name, head)
            || self
                .attributes_around(id)
                .is_some_and(|it| (unit.usage.is_kept)(name, &(it + head)))
            || self.is_decorated(id)
            || self.serves_outside(id)
            || self.sets_up_header(id)
        {
            self.add(around, node, Why::Use);
        }
        if let Some(doubt) = self.doubt(id) {
            self.add(around, node, Why::Doubt(doubt, None));
        }
        let is_in_trait = definition
            .parent
            .is_some_and(|it| unit.facts[it].kind == DefinitionKind::Trait);
        let is_offered = definition.visibility == Visibility::Public
            || is_in_trait && unit.usage.hooks == Hooks::Declared
            || head.split_whitespace().any(|it| it == "protected");
        let Some((home, holder)) = item.holder.and_then(|it| self.units.find(it)) else {
            return;
        };
        let can_leak = unit.usage.hooks != Hooks::Declared
            || home.facts[holder].visibility == Visibility::Public;
        if is_offered && can_leak && unit.standing.is_library != Some(false) {
            self.add(around, node, Why::Offer);
        }
        if item.is_member
            && definition.kind.is_function()
            && (definition.visibility != Visibility::Private
                || !customs_of(unit.facts.language).guards_members && unit.usage.is_duck_typed)
        {
            let why = if is_offered {
                Why::Structure
            } else {
                Why::Doubt(Doubt::OutsideBase, None)
            };
            self.ties
                .push(Tie::new(home.mixes_with_outside(holder), node, why).gated(Some(around)));
        }
    }

    /// From the comment or the line above it to the end of its signature's last line.
    fn head(&self, id: DefinitionId) -> &'g str {
        let (text, definition) = (self.unit.text.as_str(), &self.unit.facts[id]);
        let Some((before, _)) = text.split_at_checked(definition.span.start as usize) else {
            return "";
        };
        let own = before.rfind('\n').map_or(0, |it| it + 1);
        let is_comment = |line: &&str| {
            let line = line.trim_start();
            line.starts_with("//")
                || self
                    .unit
                    .usage
                    .comments
                    .iter()
                    .any(|it| line.starts_with(it))
                || line.starts_with("*/")
        };
        let above = before[..own]
            .split_inclusive('\n')
            .rev()
            .take_while(is_comment);
        let start = own - above.map(str::len).sum::<usize>();
        let end =
            text.floor_char_boundary(definition.header.end.max(definition.span.start) as usize);
        &text[start..text[end..].find('\n').map_or(text.len(), |it| end + it)]
    }

    /// Those of the file, and of each block that a definition stands in.
    fn attributes_around(&self, id: DefinitionId) -> Option<String> {
        let text = self.unit.text;
        if self.unit.usage.hooks != Hooks::Declared {
            return None;
        }
        let indent = |line: &str| line.len() - line.trim_start().len();
        let own = self.unit.facts[id].first_line;
        let (mut margin, mut is_above_block, mut found) =
            (indent(text.line(own)), false, self.file_attributes.clone());
        for line in (1..own)
            .rev()
            .map(|it| text.line(it))
            .filter(|it| !it.trim().is_empty())
        {
            let is_attribute = line.trim_start().starts_with("#[");
            if indent(line) < margin {
                (margin, is_above_block) = (indent(line), true);
            } else if is_above_block && is_attribute {
                found.push_str(line);
            } else if margin == 0 {
                break;
            } else {
                is_above_block = false;
            }
        }
        Some(found)
    }

    fn is_decorated(&self, id: DefinitionId) -> bool {
        let (facts, definition) = (self.unit.facts, &self.unit.facts[id]);
        let terms = facts.terms_in(definition.decorators).iter();
        let attributes = self
            .head(id)
            .lines()
            .filter_map(|it| it.trim_start().strip_prefix("#["));
        let attributes = attributes.flat_map(attribute_names);
        let mut names = (terms.map(|&it| last_name(facts, it)))
            .chain(attributes.filter_map(|it| it.rsplit([':', '\\']).next()));
        names.any(|it| !self.unit.usage.is_inert(it))
    }

    /// Whether it is a method that another package's trait asks for, or that is given to another package's type.
    fn serves_outside(&self, id: DefinitionId) -> bool {
        let facts = self.unit.facts;
        let Owner::Extension(extension) = facts[facts[id].scope].owner else {
            return false;
        };
        let is_patch = self.unit.item(id).holder.is_none() && self.unit.usage.is_duck_typed;
        (facts[extension].interface.is_some() || is_patch) && !self.overriding.contains(&id)
    }

    /// A macro that stands before an `#include` may be read by that header.
    fn sets_up_header(&self, id: DefinitionId) -> bool {
        let facts = self.unit.facts;
        let is_later_import =
            |it: &Reference| it.kind == ReferenceKind::Import && it.line > facts[id].line;
        facts[id].kind == DefinitionKind::Macro
            && self.unit.usage.loading == Loading::ByInclusion
            && facts.references.iter().any(is_later_import)
    }

    fn doubt(&self, id: DefinitionId) -> Option<Doubt> {
        let (unit, definition) = (self.unit, &self.unit.facts[id]);
        let is_method = unit.item(id).is_member && definition.kind.is_function();
        let holder = definition.parent.map(|it| unit.facts[it].kind);
        let is_numbered = || {
            let line = unit.text.line(definition.line);
            definition.kind == DefinitionKind::Constant
                && match unit.usage.loading {
                    Loading::ByInclusion => {
                        !line.contains(';') && !line.contains("const") && !line.contains("define")
                    }
                    _ => {
                        unit.usage.hooks == Hooks::Structural
                            && (!line.contains('=') || line.contains("iota"))
                    }
                }
        };
        // A script that neither imports nor exports shares its functions with the page.
        let is_global = || {
            let facts = unit.facts;
            facts.exports != definition.scope
                && facts.exports != ScopeId::ROOT
                && facts.members(facts.exports).is_empty()
                && facts.specifiers().next().is_none()
                && definition.parent.is_none()
        };
        match definition.visibility {
            Visibility::Public if is_method && unit.usage.hooks == Hooks::Structural => {
                Some(Doubt::OutsideInterface)
            }
            Visibility::Public if unit.usage.is_reflective => Some(Doubt::Reflected),
            Visibility::Internal if unit.usage.is_reflective => Some(Doubt::Visible),
            // Where a private method can override, a class may also be another package's, opened again.
            Visibility::Private
                if is_method
                    && !customs_of(unit.facts.language).guards_members
                    && unit.usage.is_duck_typed =>
            {
                Some(Doubt::Visible)
            }
            Visibility::Public if is_global() => Some(Doubt::Visible),
            Visibility::Public if is_method && unit.usage.is_duck_typed => Some(Doubt::Protocol),
            _ if definition.flags.contains(DefinitionFlags::ABSTRACT)
                || holder == Some(DefinitionKind::Trait) =>
            {
                Some(Doubt::Contract)
            }
            _ if is_numbered() => Some(Doubt::Counted),
            _ => None,
        }
    }

    /// An outside base may call any method of a subtype, and any that a mixin gives that subtype.
    fn hierarchy(&mut self) {
        let (unit, facts) = (self.unit, self.unit.facts);
        let mut bases = FxHashMap::<_, Vec<_>>::default();
        for edge in &self.units.graph.edges(unit.file).edges {
            if let (EdgeKind::Inherit, Site::Reference(site), Target::Symbol(base)) =
                (edge.kind, edge.site, edge.target)
            {
                let base = self
                    .units
                    .find(base)
                    .filter(|it| it.0.facts[it.1].kind.is_type());
                bases.entry(site.index()).or_default().extend(base);
            }
        }
        let mut written = FxHashMap::<_, usize>::default();
        for (site, reference) in facts
            .references
            .iter()
            .enumerate()
            .filter(|it| it.1.kind == ReferenceKind::Base)
        {
            let Some(id) = reference.within else { continue };
            *written.entry(id).or_default() += 1;
            let own = bases.remove(&site).unwrap_or_default();
            if own.is_empty() && !unit.usage.is_inert(&facts[reference.name]) {
                self.expose(id);
            }
            for (home, base) in own {
                self.add(
                    home.derives_from_outside(base),
                    unit.derives_from_outside(id),
                    Why::Structure,
                );
                self.add(
                    unit.mixes_with_outside(id),
                    home.mixes_with_outside(base),
                    Why::Structure,
                );
                if self.may_be_registered(id) {
                    self.add(unit.top(), unit.node(id), Why::Doubt(Doubt::Subtype, None));
                }
            }
        }
        for id in unit.ids().filter(|&it| facts[it].kind.is_type()) {
            let header = facts[id].header.of(unit.text.as_str());
            let has_metaclass = header.contains("metaclass") && !header.contains("ABCMeta");
            let has_computed_base = unit.usage.is_duck_typed
                && facts[id].bases.len() > written.get(&id).copied().unwrap_or(0)
                && header.contains('(');
            if has_metaclass || has_computed_base || self.is_decorated(id) {
                self.expose(id);
            }
            self.add(
                unit.derives_from_outside(id),
                unit.mixes_with_outside(id),
                Why::Structure,
            );
            if self.may_be_registered(id) {
                let tie = Tie::new(
                    unit.derives_from_outside(id),
                    unit.node(id),
                    Why::Doubt(Doubt::OutsideBase, None),
                );
                self.ties
                    .push(tie.gated(Some(self.units.holder(unit, id).unwrap_or(unit.top()))));
            }
            // A nested `Meta` or `Config` is read by its holder's base.
            if let Some((home, holder)) = unit
                .item(id)
                .holder
                .and_then(|it| self.units.find(it))
                .filter(|_| unit.usage.is_duck_typed)
            {
                let tie = Tie::new(
                    home.mixes_with_outside(holder),
                    unit.node(id),
                    Why::Structure,
                );
                self.ties.push(tie.gated(Some(home.node(holder))));
            }
        }
    }

    fn expose(&mut self, id: DefinitionId) {
        self.add(
            Node::WORLD,
            self.unit.derives_from_outside(id),
            Why::Structure,
        );
    }

    fn may_be_registered(&self, id: DefinitionId) -> bool {
        (self.unit.usage.reach)(self.unit.facts, &self.unit.facts[id]) != Reach::File
    }

    /// A lookup on the receiver may find any member of its class or of a subclass; another, anything in the file.
    fn lookups(&mut self) {
        let (unit, text) = (self.unit, self.unit.text.as_str());
        let mut seen = FxHashSet::default();
        for lookup in unit.usage.lookups {
            let is_on_receiver = ["self", "cls", "this"].iter().any(|it| lookup.contains(it));
            for (at, _) in text.match_indices(lookup) {
                let is_part = lookup.starts_with(char::is_alphabetic)
                    && text[..at].ends_with(|it: char| it.is_alphanumeric() || it == '_');
                if is_part || is_whole_string(&text[at + lookup.len()..]) {
                    continue;
                }
                let line = unit.text.line_of(at as u32);
                let around = self
                    .units
                    .graph
                    .symbol_at(unit.file, line)
                    .filter(|_| is_on_receiver);
                let class = around.and_then(|it| it.outwards().find_map(|it| it.holder()));
                if !seen.insert((is_on_receiver, class)) {
                    continue;
                }
                let why = Why::Doubt(Doubt::Lookup, Some((unit.file, line)));
                if let Some((home, id)) = class.and_then(|it| self.units.find(it.id())) {
                    self.add(Node::WORLD, home.derives_from_outside(id), why);
                }
                for id in unit.ids().filter(|&it| unit.item(it).form == Form::Whole) {
                    if !is_on_receiver
                        || unit.item(id).is_member
                            && unit.item(id).holder == class.map(|it| it.id())
                    {
                        self.add(
                            self.units.holder(unit, id).unwrap_or(unit.top()),
                            unit.node(id),
                            why,
                        );
                    }
                }
            }
        }
    }
}

/// What follows `#[` names: itself, what it derives, or what it gives under a condition.
fn attribute_names(text: &str) -> Vec<&str> {
    let (name, rest) = text.split_once('(').unwrap_or((text, ""));
    let first = |it| str::split(it, ['(', ')', ']', '=', ' ']).find(|it| !it.is_empty());
    let mut depth = 0;
    let mut listed = rest.split(|it| {
        depth += i32::from(it == '(') - i32::from(it == ')');
        it == ',' && depth == 0
    });
    let names: Vec<&str> = match name {
        "derive" => listed.filter_map(first).collect(),
        "cfg_attr" => listed
            .by_ref()
            .skip(1)
            .flat_map(|it| attribute_names(it.trim()))
            .collect(),
        _ => Vec::from_iter(first(name)),
    };
    // A list that goes on over several lines is not read, and so is not taken to be inert.
    if names.is_empty() { vec![name] } else { names }
}

/// Whether some text starts with a string that is a whole argument or index.
fn is_whole_string(text: &str) -> bool {
    let Some(rest) = text.trim_start().strip_prefix(['"', '\'']) else {
        return false;
    };
    let after = rest.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
    after
        .strip_prefix(['"', '\''])
        .is_some_and(|it| it.starts_with([',', ')', ']']))
}

/// `c` of `a.b.c` or `c(…)`.
fn last_name(facts: &FileFacts, term: TermId) -> &str {
    match facts[term] {
        Term::Call { callee: inner, .. }
        | Term::Type { path: inner, .. }
        | Term::Specialise { of: inner, .. }
        | Term::Likely(inner) => last_name(facts, inner),
        Term::Free { name, .. } | Term::Member { name, .. } => &facts[name],
        Term::Bound { bindings, .. } => facts
            .bindings_in(bindings)
            .first()
            .map_or("", |&it| &facts[facts[it].name]),
        Term::First(terms) => facts
            .terms_in(terms)
            .last()
            .map_or("", |&it| last_name(facts, it)),
        _ => "",
    }
}
