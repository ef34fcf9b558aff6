//! Functions, and the signatures that types declare.

use callweave_facts::{
    Base, BaseKind, Bind, DefinitionFlags, DefinitionId, DefinitionKind, Parameter, ParameterKind,
    Run, ScopeId, ScopeKind, SignatureId, Space, Span, Term, TermId,
};
use oxc_allocator::Box as Arena;
use oxc_ast::ast::*;

use super::assignments::Holder;
use super::{Extractor, span};

#[derive(Clone, Copy)]
pub(super) enum This {
    /// With the scope of the members of its class or object.
    Instance(ScopeId),
    Class(ScopeId),
    Declared(TermId),
}

/// The function being walked.
#[derive(Default)]
pub(super) struct Frame {
    pub is_open: bool,
    pub this: Option<This>,
    pub declared_result: Option<TermId>,
    pub returns: Vec<TermId>,
    pub yields: Vec<TermId>,
}

/// What every kind of signature has.
#[derive(Clone, Copy)]
pub(super) struct Header<'n, 'a> {
    pub type_parameters: Option<&'n TSTypeParameterDeclaration<'a>>,
    pub parameters: &'n FormalParameters<'a>,
    pub result: Option<&'n TSTypeAnnotation<'a>>,
}

impl<'n, 'a> Header<'n, 'a> {
    pub fn new(
        type_parameters: &'n Option<Arena<'a, TSTypeParameterDeclaration<'a>>>,
        parameters: &'n FormalParameters<'a>,
        result: Option<&'n TSTypeAnnotation<'a>>,
    ) -> Self {
        Self {
            type_parameters: type_parameters.as_deref(),
            parameters,
            result,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Callable<'a> {
    Function(&'a Function<'a>),
    Arrow(&'a ArrowFunctionExpression<'a>),
}

impl<'a> Callable<'a> {
    pub fn of(value: &'a Expression<'a>) -> Option<Self> {
        match value {
            Expression::FunctionExpression(it) => Some(Self::Function(it)),
            Expression::ArrowFunctionExpression(it) => Some(Self::Arrow(it)),
            _ => None,
        }
    }

    pub fn body_start(self) -> Option<u32> {
        match self {
            Self::Function(it) => it.body.as_ref().map(|it| it.span.start),
            Self::Arrow(it) => Some(span(&it.body).start),
        }
    }

    fn header(self) -> Header<'a, 'a> {
        match self {
            Self::Function(it) => {
                Header::new(&it.type_parameters, &it.params, it.return_type.as_deref())
            }
            Self::Arrow(it) => {
                Header::new(&it.type_parameters, &it.params, it.return_type.as_deref())
            }
        }
    }

    fn is_async(self) -> bool {
        match self {
            Self::Function(it) => it.r#async,
            Self::Arrow(it) => it.r#async,
        }
    }
}

impl<'a> Extractor<'a> {
    pub(super) fn function_declaration(&mut self, function: &'a Function<'a>) -> DefinitionId {
        let callable = Callable::Function(function);
        let name = function
            .id
            .as_ref()
            .map_or_else(|| self.module_name(), |it| it.name.to_string());
        let at = function
            .id
            .as_ref()
            .map_or(function.span.start, |it| it.span.start);
        let id = self.define(
            &name,
            DefinitionKind::Function,
            self.statement,
            at,
            callable.body_start(),
        );
        self.out[id]
            .flags
            .set(DefinitionFlags::OVERLOAD, function.body.is_none());
        if let Some(name) = &function.id {
            self.holders.insert(
                (self.out.scope(), name.name.as_str()),
                Holder::Definition(id),
            );
            let space = if self.is_typed {
                Space::VALUE
            } else {
                Space::VALUE | Space::TYPE
            };
            self.out.bind(&name.name, Bind::item(id, space));
        }
        self.named_function(id, callable, None);
        id
    }

    pub(super) fn named_function(
        &mut self,
        id: DefinitionId,
        callable: Callable<'a>,
        this: Option<This>,
    ) -> SignatureId {
        self.out[id]
            .flags
            .set(DefinitionFlags::ASYNC, callable.is_async());
        // By convention, a plain function with a capital is a constructor.
        let is_constructor = this.is_none()
            && matches!(callable, Callable::Function(_))
            && self.out[self.out[id].name].starts_with(char::is_uppercase);
        let this = if is_constructor {
            Some(This::Instance(self.members_of(id)))
        } else {
            this
        };
        self.out.enter_definition(id);
        let signature = self.function(callable, this, self.out[id].doc, Some(id));
        self.out.leave_definition();
        self.out[id].signature = Some(signature);
        signature
    }

    pub(super) fn lambda(&mut self, callable: Callable<'a>, at: u32) -> TermId {
        let doc = self.docs.get(&at).copied().unwrap_or_default();
        let this = self.passes_this.take();
        let signature = self.function(callable, this, doc, None);
        self.out.term(Term::Function(signature))
    }

    fn function(
        &mut self,
        callable: Callable<'a>,
        this: Option<This>,
        doc: Span,
        id: Option<DefinitionId>,
    ) -> SignatureId {
        self.out.open_scope(ScopeKind::Function);
        let header = callable.header();
        let signature = self.signature(header);
        self.apply_comment(signature, doc);
        let this = match callable {
            Callable::Arrow(_) => self.function.this,
            Callable::Function(it) => {
                if let Some(name) = it.id.as_ref().filter(|_| it.is_expression()) {
                    let own = self.out.term(Term::Function(signature));
                    let plain = Bind::variable(callweave_facts::Timing::Hoisted, None, Some(own));
                    self.out.bind(
                        &name.name,
                        id.map_or(plain, |id| Bind::item(id, Space::VALUE)),
                    );
                }
                it.this_param
                    .as_ref()
                    .and_then(|it| self.annotation(&it.type_annotation))
                    .map(This::Declared)
                    .or(this)
            }
        };
        let declared_result = self.out[signature].returns;
        let outer = std::mem::replace(
            &mut self.function,
            Frame {
                is_open: true,
                this,
                declared_result,
                ..Frame::default()
            },
        );
        let statement = self.statement;
        self.bind_parameters(signature, header.parameters);
        let has_body = callable.body_start().is_some();
        match callable {
            Callable::Function(it) => it
                .body
                .iter()
                .for_each(|it| self.statements(&it.statements)),
            Callable::Arrow(it) => match &it.body {
                ArrowFunctionBody::FunctionBody(body) => self.statements(&body.statements),
                value => self.returned(value.to_expression()),
            },
        }
        self.statement = statement;
        let frame = std::mem::replace(&mut self.function, outer);
        self.out.close_scope();
        let mut result = if has_body {
            self.out.union(&frame.returns)
        } else {
            TermId::UNKNOWN
        };
        if !frame.yields.is_empty() {
            let yielded = self.out.union(&frame.yields);
            result = self.out.builtin("Generator", &[yielded]);
        } else if callable.is_async() {
            let settled = self.out.protocol(result, "__result", &[]);
            result = self.out.builtin("Promise", &[settled]);
        }
        // A comment may name a type that no file defines, and the body then knows better.
        self.out[signature].returns = Some(match declared_result {
            Some(declared) if self.is_typed => declared,
            Some(declared) => self.out.first(&[declared, result]),
            None => result,
        });
        signature
    }

    pub(super) fn returned(&mut self, value: &'a Expression<'a>) {
        let expected = self.function.declared_result;
        let term = match value {
            Expression::ObjectExpression(it) => self.object(it, expected, false),
            _ => self.expression(value),
        };
        expected
            .into_iter()
            .for_each(|it| self.out.expect(term, it));
        self.function.returns.push(term);
    }

    /// A signature with no body, in a scope of its own.
    pub(super) fn declared_signature(&mut self, header: Header<'_, '_>) -> SignatureId {
        self.out.open_scope(ScopeKind::Block);
        let signature = self.signature(header);
        self.out[signature].returns.get_or_insert(TermId::UNKNOWN);
        self.out.close_scope();
        signature
    }

    pub(super) fn signature(&mut self, header: Header<'_, '_>) -> SignatureId {
        let signature = self.out.signature();
        self.out[signature].type_parameters = self.type_parameters(header.type_parameters);
        let name_of = |pattern: &BindingPattern<'_>| {
            pattern
                .get_binding_identifier()
                .map_or_else(String::new, |it| it.name.to_string())
        };
        for it in &header.parameters.items {
            let parameter = Parameter::new(
                self.out.intern(&name_of(&it.pattern)),
                self.annotation(&it.type_annotation),
            );
            self.out[signature].parameters.push(Parameter {
                optional: it.optional || it.initializer.is_some(),
                ..parameter
            });
        }
        if let Some(rest) = &header.parameters.rest {
            let declared = self
                .annotation(&rest.type_annotation)
                .map(|all| self.out.term(Term::Element(all)));
            let parameter =
                Parameter::new(self.out.intern(&name_of(&rest.rest.argument)), declared);
            self.out[signature].parameters.push(Parameter {
                kind: ParameterKind::Rest,
                ..parameter
            });
        }
        self.out[signature].returns = header.result.map(|it| self.type_of(&it.type_annotation));
        signature
    }

    pub(super) fn bind_parameters(
        &mut self,
        signature: SignatureId,
        parameters: &'a FormalParameters<'a>,
    ) {
        for (index, parameter) in (0..u16::MAX).zip(&parameters.items) {
            self.decorate(&parameter.decorators);
            let likely = parameter.initializer.as_ref().map(|it| self.expression(it));
            self.out[signature].parameters[usize::from(index)].likely = likely;
            let value = self.out.term(Term::Parameter { signature, index });
            let declared = parameter.type_annotation.is_some().then_some(value);
            self.pattern(
                &parameter.pattern,
                declared,
                declared.is_none().then_some(value),
                self.locals(),
            );
        }
        if let Some(rest) = &parameters.rest {
            let each = self.out.term(Term::Parameter {
                signature,
                index: parameters.items.len() as u16,
            });
            let all = self.out.builtin("Array", &[each]);
            self.pattern(&rest.rest.argument, Some(all), None, self.locals());
        }
    }

    /// Binds them in the current scope.
    pub(super) fn type_parameters(
        &mut self,
        declaration: Option<&TSTypeParameterDeclaration<'_>>,
    ) -> Run {
        let mut terms = Vec::new();
        for parameter in declaration.iter().flat_map(|it| &it.params) {
            let (name, at) = (&parameter.name.name, self.at(parameter));
            let id = self
                .out
                .define(name, DefinitionKind::TypeParameter, Span::new(at, at), at);
            self.out.bind(name, Bind::item(id, Space::TYPE));
            if let Some(bound) = &parameter.constraint {
                let term = self.type_of(bound);
                self.out[id].bases.push(Base {
                    term,
                    kind: BaseKind::Extends,
                });
            }
            self.out[id].value = parameter.default.as_ref().map(|it| self.type_of(it));
            let path = self.out.silent_name(name, Space::TYPE);
            terms.push(self.out.type_named(path, &[]));
        }
        self.out.run(&terms)
    }

    pub(super) fn this(&mut self) -> TermId {
        match self.function.this {
            Some(This::Instance(scope)) => self.out.term(Term::This(scope)),
            Some(This::Class(scope)) => {
                let instance = self.out.term(Term::This(scope));
                self.out.term(Term::ClassOf(instance))
            }
            Some(This::Declared(term)) => term,
            None => TermId::UNKNOWN,
        }
    }
}
