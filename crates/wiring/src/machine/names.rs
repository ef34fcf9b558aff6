//! From a name to its value: the machine's own scopes first, and then the graph's edges.

use callweave_facts::{BindingFlags, Family, FileId, ReferenceId, Term, folder_of};
use callweave_index::{Link, Symbol};
use callweave_resolve::{EdgeKind, Evidence, Site, Target};

use super::values::{ScopeId, Thing, is_variable};
use super::{Machine, Value};
use crate::sketch::Word;
use crate::survey::{DEFAULT, Origin};

impl<'w> Machine<'w> {
    /// The edges of the reference that a word is.
    pub(super) fn links(&self, word: &Word) -> Vec<Link<'w>> {
        let (graph, file) = (self.graph, self.frame.file);
        let Some(facts) = graph.facts(file) else {
            return Vec::new();
        };
        let first = facts.references.partition_point(|it| it.line < word.line);
        let on_line = (first..).zip(&facts.references[first..]);
        let named: Vec<usize> = on_line
            .take_while(|it| it.1.line == word.line)
            .filter(|it| facts.spells(it.1.name, &word.text))
            .map(|it| it.0)
            .collect();
        let place = if named.len() > 1 {
            self.place_on_line(word)
        } else {
            0
        };
        named
            .get(place)
            .or(named.last())
            .map_or(Vec::new(), |&it| self.links_of(it))
    }

    fn links_of(&self, reference: usize) -> Vec<Link<'w>> {
        let (graph, file) = (self.graph, self.frame.file);
        let (edges, id) = (&graph.edges(file).edges, ReferenceId::new(reference));
        let first = edges.partition_point(|it| matches!(it.site, Site::Reference(it) if it < id));
        let own = edges[first..].iter();
        own.take_while(|it| it.site == Site::Reference(id))
            .filter_map(|it| Some(Link::new(graph, file, graph.facts(file)?, it)))
            .collect()
    }

    /// How often a word stands before itself on its line, outside quotes.
    fn place_on_line(&self, word: &Word) -> usize {
        let text = self
            .graph
            .text(self.frame.file)
            .map_or("", |it| it.as_str());
        let before = text.get(..word.offset as usize).unwrap_or_default();
        let line = before.rsplit('\n').next().unwrap_or_default();
        let code = line.split(['"', '\'']).step_by(2);
        let words = code.flat_map(|it| it.split(|it: char| !it.is_alphanumeric() && it != '_'));
        words.filter(|&it| *it == *word.text).count()
    }

    pub(super) fn target(&self, word: &Word) -> Option<Symbol<'w>> {
        let mut links = self.links(word).into_iter();
        let likely = links.find(|it| it.edge.evidence <= Evidence::Inferred);
        likely?.target()
    }

    pub(super) fn local(&self, scope: ScopeId, name: &str) -> Option<Value<'w>> {
        let mut names = self.scopes[scope.0].names.iter();
        names.rfind(|it| it.0 == name).map(|it| it.1)
    }

    pub(super) fn scope_with(&self, name: &str) -> Option<ScopeId> {
        std::iter::successors(Some(self.frame.scope), |it| self.scopes[it.0].parent)
            .find(|&it| self.local(it, name).is_some())
    }

    pub(super) fn bind(&mut self, scope: ScopeId, name: &'w str, value: Value<'w>) {
        let names = &mut self.scopes[scope.0].names;
        match names.iter_mut().rfind(|it| it.0 == name) {
            Some(known) => known.1 = value,
            None => names.push((name, value)),
        }
    }

    pub(super) fn name(&mut self, word: &'w Word) -> Value<'w> {
        let name = &*word.text;
        if let Some(value) = self.scope_with(name).and_then(|it| self.local(it, name)) {
            return value;
        }
        if let Some(symbol) = self.target(word) {
            return Value::Symbol(symbol);
        }
        if matches!(name, "__DIR__" | "__dirname") {
            return self.own_folder();
        }
        let links = self.links(word).into_iter().chain(self.import_of(name));
        self.linked(links)
            .unwrap_or_else(|| self.new_object(Thing::Opaque(name)))
    }

    /// As a path from the root, with a slash before it.
    pub(super) fn own_folder(&mut self) -> Value<'w> {
        self.new_text(&format!("/{}", folder_of(self.path(self.frame.file))))
    }

    fn linked(&mut self, mut links: impl Iterator<Item = Link<'w>>) -> Option<Value<'w>> {
        links.find_map(|link| match link.edge.target {
            _ if link.edge.evidence == Evidence::Ambiguous => None,
            Target::Symbol(_) => link.target().map(Value::Symbol),
            Target::File(file) => Some(Value::Module(file)),
            Target::Outside(_) => {
                Some(self.new_object(Thing::Outside(Origin::of(link.outside()?))))
            }
            Target::Folder(_) | Target::None => None,
        })
    }

    /// The edges of the import that binds a name.
    fn import_of(&self, name: &str) -> Vec<Link<'w>> {
        let Some(facts) = self.graph.facts(self.frame.file) else {
            return Vec::new();
        };
        let mut bindings = facts.bindings.iter();
        let alias = bindings
            .find(|it| it.flags.contains(BindingFlags::ALIAS) && facts.spells(it.name, name));
        let Some(term) = alias.and_then(|it| it.value) else {
            return Vec::new();
        };
        let module = match facts[term] {
            Term::Member { of, name, .. } if facts.spells(name, "default") => of,
            _ => term,
        };
        let by_term = |term| facts.references.iter().position(|it| it.term == term);
        let reference = by_term(term).or_else(|| by_term(module));
        reference.map_or(Vec::new(), |it| self.links_of(it))
    }

    /// What `require` gives.
    pub(super) fn required(&mut self, specifier: &str, line: u32) -> Option<Value<'w>> {
        let links = self.graph.links(self.frame.file);
        self.linked(links.filter(|it| {
            it.edge.kind == EdgeKind::Import
                && it.name() == specifier
                && it.line().abs_diff(line) <= 1
        }))
    }

    pub(super) fn value_of(&mut self, symbol: Symbol<'w>) -> Option<Value<'w>> {
        if let Some(&assigned) = self.globals.get(&symbol) {
            return Some(assigned);
        }
        let (file, name, definition) = (symbol.file, symbol.name(), symbol.definition());
        let is_top = symbol.parent().is_none();
        let is_rebound =
            self.family(file) == Some(Family::Python) && !definition.decorators.is_empty();
        if !self.survey.marks(file).is_empty() {
            self.run_top(file);
            if is_top
                && is_rebound
                && let Some(decorated) = self.member_of_module(file, name)
            {
                return Some(decorated);
            }
        }
        let sketch = self.sketches.of(file);
        let unnamed = || {
            let mut all = sketch.declarations.iter();
            let place =
                all.rposition(|it| it.first_line == definition.line && it.name.text.is_empty());
            place.filter(|_| !is_variable(symbol)).map(|it| it as u32)
        };
        if let Some(index) = sketch.find(name, definition.line).or_else(unnamed) {
            return Some(Value::Code(self.code_at(file, index)));
        }
        match symbol.parent() {
            None => self.member_of_module(file, name),
            Some(holder) => {
                let holder = self.force(Value::Symbol(holder));
                self.field(holder, name).or_else(|| {
                    let exports = self.whole_export(file)?;
                    self.own_field(exports, name)
                })
            }
        }
    }

    pub fn member_of_module(&mut self, file: FileId, name: &str) -> Option<Value<'w>> {
        let scope = self.run_top(file);
        let assigned = self
            .local(scope, "module")
            .and_then(|it| self.own_field(it, "exports"));
        let mut all = [assigned, self.local(scope, "exports")]
            .into_iter()
            .flatten();
        let exported = all.find_map(|it| self.own_field(it, name));
        exported.or_else(|| self.local(scope, name))
    }

    /// What a JavaScript module exports as a whole, or by default.
    pub(super) fn whole_export(&mut self, file: FileId) -> Option<Value<'w>> {
        if self.family(file) != Some(Family::JavaScript) {
            return None;
        }
        let scope = self.run_top(file);
        let exports = self.own_field(self.local(scope, "module")?, "exports")?;
        self.own_field(exports, "default").or(Some(exports))
    }

    /// The definition that a value was named by.
    pub fn symbol_of(&self, value: Value<'w>) -> Option<Symbol<'w>> {
        match (value, self.thing(value)) {
            (Value::Symbol(symbol), _) => Some(symbol),
            (_, Some(&Thing::Member { target, .. })) => target,
            (Value::Code(id), _) => {
                let (code, name) = (&self.codes[id.0], &self.codes[id.0].declaration.name);
                let mut symbols = self.graph.symbols(code.frame.file);
                symbols.find(|it| it.definition().line == name.line && *it.name() == *name.text)
            }
            _ => None,
        }
    }

    /// The outside name that a value is, or was made from.
    pub fn origin_of(&self, value: Value<'w>) -> Option<Origin> {
        let (mut names, mut value) = (Vec::new(), value);
        let mut origin = loop {
            if let Some(home) = self.symbol_of(value).and_then(|it| self.survey.home_of(it)) {
                break home;
            }
            value = match self.thing(value)? {
                Thing::Outside(origin) => break origin.clone(),
                Thing::Called(call) => break call.origin.clone()?,
                Thing::Indexed(of, _) => *of,
                Thing::Member { of, name, .. } => {
                    names.push(name);
                    *of
                }
                _ => return None,
            };
        };
        for name in names.into_iter().rev() {
            origin.name.extend((!origin.name.is_empty()).then_some('.'));
            origin.name.push_str(name);
        }
        Some(origin)
    }

    /// A value as the source names it.
    pub fn written(&self, value: Value<'w>) -> String {
        let (mut names, mut value) = (Vec::new(), value);
        loop {
            let (name, next) = match (value, self.thing(value)) {
                (Value::Text(id), _) => (&*self.texts[id], None),
                (Value::Symbol(symbol), _) => (symbol.name(), None),
                (Value::Code(id), _) => (&*self.codes[id.0].declaration.name.text, None),
                (_, Some(Thing::Opaque(name))) => (*name, None),
                (_, Some(Thing::Outside(it))) if it.name.is_empty() || it.name == DEFAULT => {
                    let mut parts = it.package.rsplit(['/', ':']);
                    let is_version = |it: &str| {
                        it.strip_prefix('v')
                            .is_some_and(|it| it.parse::<u8>().is_ok())
                    };
                    (parts.find(|it| !is_version(it)).unwrap_or_default(), None)
                }
                (_, Some(Thing::Outside(it))) => (it.leaf(), None),
                (
                    _,
                    Some(Thing::Member {
                        target: Some(it), ..
                    }),
                ) => (it.name(), None),
                (_, Some(Thing::Member { of, name, .. })) => (&**name, Some(*of)),
                (_, Some(Thing::Called(call))) => ("", Some(call.callee)),
                (_, Some(Thing::Indexed(of, _) | Thing::Spread(of))) => ("", Some(*of)),
                (_, Some(Thing::Instance(class))) => ("", Some(Value::Code(*class))),
                _ => ("", None),
            };
            names.extend(Some(name).filter(|it| !it.is_empty()));
            match next {
                Some(next) => value = next,
                None => break,
            }
        }
        names.reverse();
        names.join(".")
    }

    /// The last name of that, or the string that it stands for.
    pub fn last_word(&mut self, value: Value<'w>) -> String {
        let written = self.written(value);
        (self.text(value))
            .unwrap_or_else(|| written.rsplit('.').next().unwrap_or_default().to_owned())
    }
}
