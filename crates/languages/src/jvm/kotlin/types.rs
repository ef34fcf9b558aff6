//! Types, their parameters, modifiers and annotations.

use callweave_facts::{
    Base, BaseKind, Bind, BindingFlags, DefinitionId, DefinitionKind, ReferenceKind, Run,
    ScopeKind, Space, Term, TermId, Visibility,
};

use super::{Extractor, spelling};
use crate::lowering::Lowering;
use crate::syntax::Node;

fn modifiers(declaration: Node<'_>) -> impl DoubleEndedIterator<Item = Node<'_>> {
    declaration
        .part("modifiers")
        .into_iter()
        .flat_map(Node::children)
}

pub(super) fn has_modifier(declaration: Node<'_>, word: &str) -> bool {
    // Those of a class that was repaired do not stand where they were read.
    let before_name = || {
        let name = declaration.part("type_identifier")?;
        let last = modifiers(declaration).rfind(|it| it.kind() == "annotation");
        let start = last.map_or(declaration.bytes().start, |it| it.bytes().end);
        declaration.file_text().get(start..name.bytes().start)
    };
    modifiers(declaration).any(|it| it.text() == word)
        || before_name().is_some_and(|it| it.split_whitespace().any(|it| it == word))
}

/// The last name of a type, or of the type in an annotation, a supertype or a receiver.
pub(super) fn head(node: Node<'_>) -> &str {
    let mut inward = std::iter::successors(Some(node), |it| {
        it.children().find(|it| {
            is_type(*it)
                || it.kind() == "constructor_invocation"
                || it.kind() == "explicit_delegation"
        })
    });
    let named = inward.find(|it| matches!(it.kind(), "user_type" | "function_type"));
    let name = named.and_then(|it| it.children().rfind(|it| it.kind() == "type_identifier"));
    name.map_or("", spelling)
}

pub(super) fn annotation_in<'t>(declaration: Node<'t>, names: &[&str]) -> Option<Node<'t>> {
    modifiers(declaration).find(|&it| it.kind() == "annotation" && names.contains(&head(it)))
}

pub(super) fn is_type(node: Node<'_>) -> bool {
    node.kind().ends_with("_type") && node.kind() != "receiver_type"
}

/// The type that is written directly in a node.
pub(super) fn type_in(node: Node<'_>) -> Option<Node<'_>> {
    node.children().find(|&it| is_type(it))
}

/// The spaces of a variable of this type: one that holds a function is also called by its name.
pub(super) fn spaces_of(written: Option<Node<'_>>, value: Option<Node<'_>>) -> Space {
    let mut inward = std::iter::successors(written, |&it| type_in(it));
    match inward.find(|it| it.kind() == "function_type") {
        Some(it) if it.has("receiver_type") => Space::FIELD | Space::VALUE | Space::EXTENSION,
        Some(_) => Space::FIELD | Space::VALUE,
        None if value
            .is_some_and(|it| matches!(it.kind(), "lambda_literal" | "anonymous_function")) =>
        {
            Space::FIELD | Space::VALUE
        }
        None => Space::FIELD,
    }
}

impl<'t> Extractor<'t> {
    /// The type that is written directly in a node.
    pub(super) fn declared(&mut self, holder: Node<'t>) -> Option<TermId> {
        type_in(holder).map(|it| self.type_of(it))
    }

    pub(super) fn type_within(&mut self, holder: Node<'t>) -> TermId {
        self.declared(holder).unwrap_or(TermId::UNKNOWN)
    }

    pub(super) fn type_of(&mut self, node: Node<'t>) -> TermId {
        self.nested(node, |this| match node.kind() {
            "user_type" if matches!(node.text(), "Unit" | "Nothing") => TermId::NOTHING,
            "user_type" => {
                let (path, arguments) = this.type_path(node);
                this.out.type_named(path, &arguments)
            }
            "function_type" => this.function_type(node),
            _ => this.type_within(node),
        })
    }

    /// The name of a class, and its arguments.
    pub(super) fn type_path(&mut self, node: Node<'t>) -> (TermId, Vec<TermId>) {
        let (mut path, mut arguments) = (None, Vec::new());
        for part in node.children() {
            if part.kind() == "type_arguments" {
                arguments = self.type_arguments(Some(part));
                continue;
            }
            arguments.clear();
            path = Some(match path {
                Some(of) => {
                    self.out.mark(of, ReferenceKind::Type);
                    self.out
                        .member(of, spelling(part), Space::TYPE, part.start())
                }
                None => self.out.name(spelling(part), Space::TYPE, part.start()),
            });
        }
        (path.unwrap_or(TermId::UNKNOWN), arguments)
    }

    pub(super) fn type_arguments(&mut self, list: Option<Node<'t>>) -> Vec<TermId> {
        let all = list.into_iter().flat_map(Node::children);
        all.map(|it| self.type_within(it)).collect()
    }

    fn function_type(&mut self, node: Node<'t>) -> TermId {
        let receiver = node.part("receiver_type").map(|it| self.type_within(it));
        let list = node.part("function_type_parameters");
        let parameters: Vec<TermId> = (list.into_iter().flat_map(Node::children))
            .filter(|it| it.kind() != "type_modifiers")
            .map(|it| self.type_of(it))
            .collect();
        let returns = self.declared(node);
        let term = self.out.function_type(&parameters, returns);
        if let Term::Function(signature) = self.out[term] {
            self.out[signature].receiver = receiver;
        }
        term
    }

    pub(super) fn type_parameters(&mut self, declaration: Node<'t>) -> Run {
        let children = |kind| declaration.part(kind).into_iter().flat_map(Node::children);
        let (mut terms, mut by_name) = (Vec::new(), rustc_hash::FxHashMap::default());
        for name in children("type_parameters").filter_map(|it| it.part("type_identifier")) {
            let (id, term) = self.out.type_parameter(name);
            terms.push(term);
            by_name.insert(name.text(), id);
        }
        for bounded in children("type_parameters").chain(children("type_constraints")) {
            let id = bounded
                .part("type_identifier")
                .and_then(|it| by_name.get(it.text()));
            // Every type is within the bound `Any`.
            let bound = type_in(bounded).filter(|&it| head(it) != "Any");
            if let Some((&id, bound)) = id.zip(bound) {
                let (term, kind) = (self.type_of(bound), BaseKind::Extends);
                self.out[id].bases.push(Base { term, kind });
            }
        }
        self.out.run(&terms)
    }

    pub(super) fn type_alias(&mut self, node: Node<'t>) {
        let Some(name) = node.part("type_identifier") else {
            return;
        };
        let id = self.declare(name, DefinitionKind::TypeAlias, node, None);
        let bind = self.item(id, node, Space::TYPE);
        self.out.bind(spelling(name), bind);
        self.out.enter_definition(id);
        self.modifiers(id, node);
        self.out.open_scope(ScopeKind::Block);
        self.out[id].type_parameters = self.type_parameters(node);
        self.out[id].value = self.declared(node);
        self.out.close_scope();
        self.out.leave_definition();
    }

    pub(super) fn declare(
        &mut self,
        name: Node<'t>,
        kind: DefinitionKind,
        whole: Node<'t>,
        body: Option<Node<'t>>,
    ) -> DefinitionId {
        let id = self.out.declare(name, kind, whole, body);
        self.out[id].name = self.out.intern(spelling(name));
        id
    }

    /// How a declaration is bound. An `actual` one is the twin of an `expect`, for one platform.
    pub(super) fn item(&self, id: DefinitionId, declaration: Node<'t>, space: Space) -> Bind {
        let mut bind = Bind::item(id, space);
        if self.classes.is_empty() {
            let is_private = has_modifier(declaration, "private") || self.script.is_some();
            bind.flags.set(BindingFlags::UNLISTED, is_private);
            bind.flags
                .set(BindingFlags::DORMANT, has_modifier(declaration, "actual"));
        }
        bind
    }

    /// Gives a definition its visibility and its annotations, which stand outside its header.
    pub(super) fn modifiers(&mut self, id: DefinitionId, declaration: Node<'t>) {
        let has = |word| has_modifier(declaration, word);
        self.out[id].visibility = match () {
            () if has("private") => Visibility::Private,
            () if has("internal") || has("protected") => Visibility::Internal,
            () => Visibility::Public,
        };
        let rest = declaration.parts().filter(|it| it.kind() != "modifiers");
        if let Some(first) = modifiers(declaration)
            .chain(rest)
            .find(|it| it.kind() != "annotation")
        {
            self.out[id].header.start = first.start().min(self.out[id].header.end);
        }
        let terms = self.annotations(declaration.part("modifiers"));
        self.out[id].decorators = self.out.run(&terms);
    }

    pub(super) fn annotations(&mut self, list: Option<Node<'t>>) -> Vec<TermId> {
        let all = list.into_iter().flat_map(Node::children);
        all.filter(|it| it.kind() == "annotation")
            .flat_map(|it| self.annotation(it))
            .collect()
    }

    /// One `@` may stand before several.
    pub(super) fn annotation(&mut self, node: Node<'t>) -> Vec<TermId> {
        let mut terms = Vec::new();
        for one in node.children().filter(|it| it.kind() != "use_site_target") {
            let path = self.type_path(one.part("user_type").unwrap_or(one)).0;
            self.out.mark(path, ReferenceKind::Apply);
            terms.push(match one.part("value_arguments") {
                Some(list) => {
                    let arguments = self.arguments(Some(list));
                    self.out.silent_call(path, &arguments)
                }
                None => path,
            });
        }
        terms
    }
}
