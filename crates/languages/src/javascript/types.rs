//! TypeScript's types. What cannot be followed without a checker is unknown, or merely likely.

use callweave_facts::{
    BaseKind, Bind, DefinitionFlags, DefinitionId, DefinitionKind, Parameter, ReferenceKind,
    ScopeKind, Space, StrId, Term, TermId, Timing,
};
use oxc_allocator::Box as Arena;
use oxc_ast::ast::*;

use super::functions::{Header, This};
use super::objects::key_name;
use super::{CALL, Extractor, INDEX, span};

impl Extractor<'_> {
    pub(super) fn annotation(
        &mut self,
        annotation: &Option<Arena<'_, TSTypeAnnotation<'_>>>,
    ) -> Option<TermId> {
        annotation
            .as_ref()
            .map(|it| self.type_of(&it.type_annotation))
    }

    pub(super) fn type_of(&mut self, written: &TSType<'_>) -> TermId {
        self.nested(self.at(written), |this| this.lower_type(written))
    }

    fn types_of(&mut self, all: &[TSType<'_>]) -> Vec<TermId> {
        all.iter().map(|it| self.type_of(it)).collect()
    }

    pub(super) fn type_arguments(
        &mut self,
        arguments: Option<&TSTypeParameterInstantiation<'_>>,
    ) -> Vec<TermId> {
        arguments
            .map(|it| self.types_of(&it.params))
            .unwrap_or_default()
    }

    pub(super) fn type_name(&mut self, name: &TSTypeName<'_>, space: Space) -> TermId {
        match name {
            TSTypeName::IdentifierReference(it) => self.out.name(&it.name, space, self.at(&**it)),
            TSTypeName::QualifiedName(it) => {
                let of = self.nested(self.at(&**it), |this| this.type_name(&it.left, space));
                self.out
                    .member(of, &it.right.name, space, self.at(&it.right))
            }
            TSTypeName::ThisExpression(_) => self.this(),
        }
    }

    fn lower_type(&mut self, written: &TSType<'_>) -> TermId {
        match written {
            TSType::TSTypeReference(it) => self.reference(it),
            TSType::TSStringKeyword(_) | TSType::TSTemplateLiteralType(_) => {
                self.out.builtin("String", &[])
            }
            TSType::TSNumberKeyword(_) | TSType::TSBigIntKeyword(_) => {
                self.out.builtin("Number", &[])
            }
            TSType::TSBooleanKeyword(_) => self.out.builtin("Boolean", &[]),
            TSType::TSLiteralType(it) => match it.literal {
                TSLiteral::StringLiteral(_) | TSLiteral::TemplateLiteral(_) => {
                    self.out.builtin("String", &[])
                }
                TSLiteral::BooleanLiteral(_) => self.out.builtin("Boolean", &[]),
                _ => self.out.builtin("Number", &[]),
            },
            TSType::TSNullKeyword(_)
            | TSType::TSUndefinedKeyword(_)
            | TSType::TSVoidKeyword(_)
            | TSType::TSNeverKeyword(_) => TermId::NOTHING,
            TSType::TSArrayType(it) => {
                let element = self.type_of(&it.element_type);
                self.out.builtin("Array", &[element])
            }
            TSType::TSTupleType(it) => {
                let parts: Vec<TermId> = it
                    .element_types
                    .iter()
                    .map(|it| self.tuple_part(it))
                    .collect();
                self.out.tuple(&parts)
            }
            TSType::TSNamedTupleMember(it) => self.tuple_part(&it.element_type),
            TSType::TSUnionType(it) => {
                let all = self.types_of(&it.types);
                self.out.union(&all)
            }
            TSType::TSIntersectionType(it) => {
                let all = self.types_of(&it.types);
                let all = self.out.run(&all);
                self.out.term(Term::Intersection(all))
            }
            TSType::TSConditionalType(it) => {
                let [_, _, yes, no] = [
                    &it.check_type,
                    &it.extends_type,
                    &it.true_type,
                    &it.false_type,
                ]
                .map(|it| self.type_of(it));
                let either = self.out.union(&[yes, no]);
                self.out.term(Term::Likely(either))
            }
            TSType::TSFunctionType(it) => self.function_type(Header::new(
                &it.type_parameters,
                &it.params,
                Some(&it.return_type),
            )),
            TSType::TSConstructorType(it) => self.function_type(Header::new(
                &it.type_parameters,
                &it.params,
                Some(&it.return_type),
            )),
            TSType::TSTypeLiteral(it) => {
                let scope = self.out.open_scope(ScopeKind::Members);
                self.signatures(&it.members);
                self.out.close_scope();
                self.out.term(Term::Record(scope))
            }
            TSType::TSIndexedAccessType(it) => {
                let of = self.type_of(&it.object_type);
                if let TSType::TSLiteralType(key) = &it.index_type
                    && let TSLiteral::StringLiteral(key) = &key.literal
                {
                    return self.out.silent_member(of, &key.value, Space::VALUE);
                }
                let key = self.type_of(&it.index_type);
                self.out.term(Term::Index { of, key })
            }
            TSType::TSTypeOperatorType(it) => {
                let inner = self.type_of(&it.type_annotation);
                if it.operator == TSTypeOperatorOperator::Readonly {
                    inner
                } else {
                    self.out.builtin("String", &[])
                }
            }
            TSType::TSTypeQuery(it) => match &it.expr_name {
                TSTypeQueryExprName::TSImportType(import) => self.import_type(import, Space::VALUE),
                name => self.type_name(name.to_ts_type_name(), Space::VALUE),
            },
            TSType::TSImportType(it) => {
                let (path, arguments) = (
                    self.import_type(it, Space::TYPE),
                    self.type_arguments(it.type_arguments.as_deref()),
                );
                self.out.type_named(path, &arguments)
            }
            TSType::TSTypePredicate(it) => {
                let proven = self.annotation(&it.type_annotation);
                self.out.builtin("__Guard", proven.as_slice())
            }
            TSType::TSThisType(_) => {
                let mut scopes =
                    std::iter::successors(Some(self.out.scope()), |&it| self.out[it].parent);
                let owned = scopes.find(|&it| self.out[it].owner != callweave_facts::Owner::None);
                owned.map_or(TermId::UNKNOWN, |scope| self.out.term(Term::This(scope)))
            }
            TSType::TSMappedType(it) => {
                self.type_of(&it.constraint);
                it.type_annotation
                    .iter()
                    .for_each(|it| _ = self.type_of(it));
                TermId::UNKNOWN
            }
            TSType::TSParenthesizedType(it) => self.type_of(&it.type_annotation),
            TSType::JSDocNullableType(it) => self.type_of(&it.type_annotation),
            TSType::JSDocNonNullableType(it) => self.type_of(&it.type_annotation),
            _ => TermId::UNKNOWN,
        }
    }

    fn reference(&mut self, reference: &TSTypeReference<'_>) -> TermId {
        let arguments = self.type_arguments(reference.type_arguments.as_deref());
        let name = match &reference.type_name {
            TSTypeName::IdentifierReference(it) => it.name.as_str(),
            _ => "",
        };
        match (name, &arguments[..]) {
            ("Object" | "Function" | "const", _) => TermId::UNKNOWN,
            ("ReturnType" | "InstanceType", &[callee]) => self.out.silent_call(callee, &[]),
            ("Awaited", &[promise]) => self.out.protocol(promise, "__result", &[]),
            _ => {
                let path = self.type_name(&reference.type_name, Space::TYPE);
                self.out.type_named(path, &arguments)
            }
        }
    }

    fn tuple_part(&mut self, part: &TSTupleElement<'_>) -> TermId {
        match part {
            TSTupleElement::TSOptionalType(it) => self.type_of(&it.type_annotation),
            TSTupleElement::TSRestType(it) => {
                let all = self.type_of(&it.type_annotation);
                self.out.term(Term::Element(all))
            }
            plain => self.type_of(plain.to_ts_type()),
        }
    }

    fn import_type(&mut self, import: &TSImportType<'_>, space: Space) -> TermId {
        let mut names = Vec::new();
        let mut next = import.qualifier.as_ref();
        while let Some(qualifier) = next {
            let (name, rest) = match qualifier {
                TSImportTypeQualifier::Identifier(it) => (&**it, None),
                TSImportTypeQualifier::QualifiedName(it) => (&it.right, Some(&it.left)),
            };
            names.push(name);
            next = rest;
        }
        let module = self.imported(&import.source, ReferenceKind::TypeImport);
        let module = self.out.first(&[module]);
        names.iter().rev().fold(module, |of, it| {
            self.out.member(of, &it.name, space, self.at(*it))
        })
    }

    fn function_type(&mut self, header: Header<'_, '_>) -> TermId {
        let signature = self.declared_signature(header);
        self.out.term(Term::Function(signature))
    }

    pub(super) fn type_alias(&mut self, alias: &TSTypeAliasDeclaration<'_>) {
        let body = matches!(alias.type_annotation, TSType::TSTypeLiteral(_))
            .then(|| span(&alias.type_annotation).start);
        let id = self.define(
            &alias.id.name,
            DefinitionKind::TypeAlias,
            self.statement,
            alias.id.span.start,
            body,
        );
        self.out.bind(&alias.id.name, Bind::item(id, Space::TYPE));
        self.out.enter_definition(id);
        self.scoped(|this| {
            this.out[id].type_parameters = this.type_parameters(alias.type_parameters.as_deref());
            this.out[id].value = Some(this.type_of(&alias.type_annotation));
        });
        self.out.leave_definition();
    }

    pub(super) fn interface(&mut self, it: &TSInterfaceDeclaration<'_>) -> DefinitionId {
        let id = self.define(
            &it.id.name,
            DefinitionKind::Interface,
            self.statement,
            it.id.span.start,
            Some(it.body.span.start),
        );
        self.out.bind(&it.id.name, Bind::item(id, Space::TYPE));
        self.out.enter_definition(id);
        self.scoped(|this| {
            this.out[id].type_parameters = this.type_parameters(it.type_parameters.as_deref());
            for base in &it.extends {
                let path = this.type_name(&base.type_name, Space::TYPE);
                this.inherit(id, path, base.type_arguments.as_deref(), BaseKind::Extends);
            }
            let scope = this.out.open_members(id, ScopeKind::Members);
            let outer = this.function.this.replace(This::Instance(scope));
            this.signatures(&it.body.body);
            this.function.this = outer;
            this.out.close_scope();
        });
        self.out.leave_definition();
        id
    }

    fn signatures(&mut self, members: &[TSSignature<'_>]) {
        let name_of = |member: &TSSignature<'_>| match member {
            TSSignature::TSMethodSignature(it) => key_name(&it.key),
            TSSignature::TSPropertySignature(it) => key_name(&it.key),
            TSSignature::TSIndexSignature(_) => Some(INDEX.to_owned()),
            _ => Some(CALL.to_owned()),
        };
        let names: Vec<Option<String>> = members.iter().map(name_of).collect();
        let is_named = self.in_comment.is_none()
            && self.out.definition().is_some_and(|it| {
                matches!(
                    self.out[it].kind,
                    DefinitionKind::Interface | DefinitionKind::TypeAlias
                )
            });
        for (index, member) in members.iter().enumerate() {
            let Some(name) = &names[index] else { continue };
            let (header, kind) = match member {
                TSSignature::TSIndexSignature(it) => {
                    self.index_signature(it);
                    continue;
                }
                TSSignature::TSPropertySignature(it) => {
                    let definition = is_named.then(|| {
                        self.define(
                            name,
                            DefinitionKind::Field,
                            span(member),
                            span(&it.key).start,
                            None,
                        )
                    });
                    let declared = self
                        .annotation(&it.type_annotation)
                        .or(Some(TermId::UNKNOWN));
                    self.out.bind(
                        name,
                        Bind {
                            definition,
                            ..Bind::variable(Timing::Hoisted, declared, None)
                        },
                    );
                    continue;
                }
                TSSignature::TSMethodSignature(it) => {
                    let kind = if it.kind == TSMethodSignatureKind::Method {
                        DefinitionKind::Method
                    } else {
                        DefinitionKind::Property
                    };
                    (
                        Header::new(&it.type_parameters, &it.params, it.return_type.as_deref()),
                        kind,
                    )
                }
                TSSignature::TSCallSignatureDeclaration(it) => (
                    Header::new(&it.type_parameters, &it.params, it.return_type.as_deref()),
                    DefinitionKind::Function,
                ),
                TSSignature::TSConstructSignatureDeclaration(it) => (
                    Header::new(&it.type_parameters, &it.params, it.return_type.as_deref()),
                    DefinitionKind::Function,
                ),
            };
            if self.in_comment.is_some() {
                let declared = Some(self.function_type(header));
                self.out
                    .bind(name, Bind::variable(Timing::Hoisted, declared, None));
                continue;
            }
            let id = self.define(name, kind, span(member), span(member).start, None);
            let is_repeated = [index.wrapping_sub(1), index + 1]
                .iter()
                .any(|&it| names.get(it) == Some(&names[index]));
            self.out[id].flags |= DefinitionFlags::ABSTRACT;
            self.out[id].flags.set(
                DefinitionFlags::OVERLOAD,
                is_repeated && kind != DefinitionKind::Property,
            );
            self.out.enter_definition(id);
            self.out[id].signature = Some(self.declared_signature(header));
            self.out.leave_definition();
            self.out.bind(name, Bind::item(id, Space::VALUE));
        }
    }

    pub(super) fn index_signature(&mut self, it: &TSIndexSignature<'_>) {
        let signature = self.out.signature();
        self.out[signature]
            .parameters
            .push(Parameter::new(StrId::EMPTY, None));
        self.out[signature].returns = Some(self.type_of(&it.type_annotation.type_annotation));
        let declared = Some(self.out.term(Term::Function(signature)));
        self.out
            .bind(INDEX, Bind::variable(Timing::Hoisted, declared, None));
    }
}
