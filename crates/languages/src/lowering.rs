//! The steps that every extractor of a [`syntax`](crate::syntax) tree takes.

use callweave_facts::{
    Bind, Builder, DefinitionId, DefinitionKind, Language, Parameter, ParameterKind, SignatureId,
    Space, Term, TermId, Timing,
};

use crate::comments;
use crate::syntax::{Node, Tree};

/// Facts that have a tree's syntax error, if it has one.
pub(crate) fn begin(path: &str, language: Language, text: &str, tree: &Tree<'_>) -> Builder {
    let mut out = Builder::new(path, language, text);
    tree.fault
        .into_iter()
        .for_each(|at| out.fault(at, "invalid syntax"));
    out
}

pub(crate) trait Lowering {
    /// A definition whose header runs to `body`, with the comment above it. Its name is not yet bound.
    fn declare(
        &mut self,
        name: Node<'_>,
        kind: DefinitionKind,
        whole: Node<'_>,
        body: Option<Node<'_>>,
    ) -> DefinitionId;

    /// Defines and binds a type parameter, and gives its type. Its bounds are its definition's bases.
    fn type_parameter(&mut self, name: Node<'_>) -> (DefinitionId, TermId);

    fn name_at(&mut self, name: Node<'_>, space: Space) -> TermId;

    fn member_at(&mut self, of: TermId, name: Node<'_>, space: Space) -> TermId;

    /// A variable from here to the end of the current scope.
    fn local(&mut self, name: &str, space: Space, declared: Option<TermId>, value: Option<TermId>);

    /// Adds a parameter to a signature, and gives its value within the function.
    fn parameter(
        &mut self,
        signature: SignatureId,
        name: &str,
        kind: ParameterKind,
        optional: bool,
        declared: Option<TermId>,
    ) -> TermId;

    /// The type of a function with these types of parameters.
    fn function_type(&mut self, parameters: &[TermId], returns: Option<TermId>) -> TermId;

    /// `of<arguments>`, or just `of` if there are none.
    fn specialised(&mut self, of: TermId, arguments: &[TermId]) -> TermId;
}

impl Lowering for Builder {
    fn declare(
        &mut self,
        name: Node<'_>,
        kind: DefinitionKind,
        whole: Node<'_>,
        body: Option<Node<'_>>,
    ) -> DefinitionId {
        let (text, id) = (
            whole.file_text(),
            self.define(name.text(), kind, whole.span(), name.start()),
        );
        if let Some(before) = body.and_then(|it| text.get(..it.bytes().start)) {
            self[id].header.end = (before
                .trim_end_matches(|it: char| it == '=' || it.is_whitespace())
                .len() as u32)
                .max(whole.start());
        }
        comments::document(self, id, text, comments::above(text, whole.start()));
        id
    }

    fn type_parameter(&mut self, name: Node<'_>) -> (DefinitionId, TermId) {
        let id = self.define(
            name.text(),
            DefinitionKind::TypeParameter,
            name.span(),
            name.start(),
        );
        self.bind(name.text(), Bind::item(id, Space::TYPE));
        let path = self.silent_name(name.text(), Space::TYPE);
        (id, self.type_named(path, &[]))
    }

    fn name_at(&mut self, name: Node<'_>, space: Space) -> TermId {
        self.name(name.text(), space, name.start())
    }

    fn member_at(&mut self, of: TermId, name: Node<'_>, space: Space) -> TermId {
        self.member(of, name.text(), space, name.start())
    }

    fn local(&mut self, name: &str, space: Space, declared: Option<TermId>, value: Option<TermId>) {
        self.bind(
            name,
            Bind {
                space,
                ..Bind::variable(Timing::Shadows, declared, value)
            },
        );
    }

    fn parameter(
        &mut self,
        signature: SignatureId,
        name: &str,
        kind: ParameterKind,
        optional: bool,
        declared: Option<TermId>,
    ) -> TermId {
        let (name, index) = (self.intern(name), self[signature].parameters.len() as u16);
        self[signature].parameters.push(Parameter {
            kind,
            optional,
            ..Parameter::new(name, declared)
        });
        declared.unwrap_or_else(|| self.term(Term::Parameter { signature, index }))
    }

    fn function_type(&mut self, parameters: &[TermId], returns: Option<TermId>) -> TermId {
        let signature = self.signature();
        for &declared in parameters {
            self.parameter(
                signature,
                "",
                ParameterKind::Positional,
                false,
                Some(declared),
            );
        }
        self[signature].returns = returns;
        self.term(Term::Function(signature))
    }

    fn specialised(&mut self, of: TermId, arguments: &[TermId]) -> TermId {
        if arguments.is_empty() {
            return of;
        }
        let arguments = self.run(arguments);
        self.term(Term::Specialise { of, arguments })
    }
}
