//! Types, type parameters and their bounds.

use callweave_facts::{
    Base, BaseKind, Bind, DefinitionId, DefinitionKind, Parameter, Run, Space, StrId, Term, TermId,
};
use ra_ap_syntax::ast::{self, GenericArg, HasGenericArgs, HasName, HasTypeBounds, Type};
use ra_ap_syntax::{AstNode, SyntaxNode};
use smallvec::SmallVec;

use super::paths::last_name;
use super::{Extractor, plain};

fn written_parameters(node: &SyntaxNode) -> impl Iterator<Item = ast::TypeOrConstParam> + use<> {
    let list = node.children().find_map(ast::GenericParamList::cast);
    list.into_iter().flat_map(|it| it.type_or_const_params())
}

impl Extractor<'_> {
    pub(super) fn type_of(&mut self, written: Option<Type>) -> TermId {
        written.map_or(TermId::UNKNOWN, |it| {
            self.nested(&it, |this| this.lower_type(&it))
        })
    }

    fn lower_type(&mut self, written: &Type) -> TermId {
        let (wrapper, inner) = match written {
            Type::PathType(it) => return self.type_path(it.path()),
            Type::RefType(it) => return self.type_of(it.ty()),
            Type::ParenType(it) => return self.type_of(it.ty()),
            Type::ForType(it) => return self.type_of(it.ty()),
            Type::DynTraitType(it) => return self.all_of(it.type_bound_list()),
            Type::ImplTraitType(it) => return self.all_of(it.type_bound_list()),
            Type::NeverType(_) => return TermId::NOTHING,
            Type::InferType(_) | Type::MacroType(_) | Type::PatternType(_) => {
                return TermId::UNKNOWN;
            }
            Type::TupleType(it) => {
                let parts: Vec<TermId> = it.fields().map(|it| self.type_of(Some(it))).collect();
                return self.out.tuple(&parts);
            }
            Type::FnPtrType(it) => {
                let parameters = it.param_list().into_iter().flat_map(|it| it.params());
                return self.function_type(parameters.map(|it| it.ty()), it.ret_type());
            }
            Type::PtrType(it) => ("pointer", it.ty()),
            Type::SliceType(it) => ("slice", it.ty()),
            Type::ArrayType(it) => {
                self.expression(it.const_arg().and_then(|it| it.expr()));
                ("slice", it.ty())
            }
        };
        let inner = self.type_of(inner);
        self.out.builtin(wrapper, &[inner])
    }

    /// A value of the type, or of the enum variant, that a path names.
    pub(super) fn type_path(&mut self, path: Option<ast::Path>) -> TermId {
        let Some((last, path)) = path.and_then(|it| Some((it.segment()?, it))) else {
            return TermId::UNKNOWN;
        };
        if last.self_type_token().is_some() {
            return self.own_type;
        }
        if let Some(list) = last.parenthesized_arg_list() {
            return self.function_type(list.type_args().map(|it| it.ty()), last.ret_type());
        }
        let named = self.path(&path, Space::TYPE);
        let arguments = self.type_arguments(last.generic_arg_list());
        let term = self.out.type_named(named, &arguments);
        if arguments.is_empty() || last_name(&path) != "Result" {
            return term;
        }
        // Another package's `Result` is an alias of the standard one.
        let standard = self.out.builtin("Result", &arguments);
        self.out.first(&[term, standard])
    }

    pub(super) fn type_arguments(
        &mut self,
        list: Option<ast::GenericArgList>,
    ) -> SmallVec<[TermId; 4]> {
        let written = list.into_iter().flat_map(|it| it.generic_args());
        written
            .filter_map(|argument| match argument {
                GenericArg::TypeArg(it) => Some(self.type_of(it.ty())),
                GenericArg::ConstArg(it) => Some(self.expression(it.expr())),
                GenericArg::LifetimeArg(_) => None,
                GenericArg::AssocTypeArg(it) => {
                    let value = match it.ty() {
                        None => self.all_of(it.type_bound_list()),
                        written => self.type_of(written),
                    };
                    Some(self.out.keyword(it.name_ref()?.text(), value))
                }
            })
            .collect()
    }

    fn function_type(
        &mut self,
        parameters: impl Iterator<Item = Option<Type>>,
        result: Option<ast::RetType>,
    ) -> TermId {
        let signature = self.out.signature();
        let parameters = parameters
            .map(|it| Parameter::new(StrId::EMPTY, Some(self.type_of(it))))
            .collect();
        self.out[signature].parameters = parameters;
        self.out[signature].returns = result.map(|it| self.type_of(it.ty()));
        self.out.term(Term::Function(signature))
    }

    pub(super) fn bounds(&mut self, list: Option<ast::TypeBoundList>, kind: BaseKind) -> Vec<Base> {
        let written = list.into_iter().flat_map(|it| it.bounds());
        written
            .filter(|it| it.question_mark_token().is_none())
            .filter_map(|it| it.ty())
            .map(|it| Base {
                term: self.type_of(Some(it)),
                kind,
            })
            .collect()
    }

    fn all_of(&mut self, list: Option<ast::TypeBoundList>) -> TermId {
        let bounds = self.bounds(list, BaseKind::Extends);
        let terms: Vec<TermId> = bounds.iter().map(|it| it.term).collect();
        if let [only] = terms[..] {
            return only;
        }
        let run = self.out.run(&terms);
        self.out.term(Term::Intersection(run))
    }

    /// Binds an item's type parameters in the current scope, with their bounds.
    pub(super) fn generics(&mut self, node: &SyntaxNode) -> Run {
        let run = self.declare_type_parameters(node);
        self.bound_type_parameters(node);
        run
    }

    pub(super) fn declare_type_parameters(&mut self, node: &SyntaxNode) -> Run {
        let mut terms = Vec::new();
        for written in written_parameters(node).filter_map(|it| it.name()) {
            let (name, span) = (
                plain(written.text()),
                self.locate(written.syntax().text_range()),
            );
            let id = self
                .out
                .define(name, DefinitionKind::TypeParameter, span, span.start);
            self.out.bind(name, Bind::item(id, Space::TYPE));
            self.type_parameters.push(id);
            let path = self.out.silent_name(name, Space::TYPE);
            terms.push(self.out.type_named(path, &[]));
        }
        self.out.run(&terms)
    }

    pub(super) fn bound_type_parameters(&mut self, node: &SyntaxNode) {
        for parameter in written_parameters(node) {
            if let ast::TypeOrConstParam::Type(parameter) = parameter
                && let Some(id) = parameter
                    .name()
                    .and_then(|it| self.type_parameter(it.text()))
            {
                self.out[id].bases = self.bounds(parameter.type_bound_list(), BaseKind::Extends);
                self.out[id].value = parameter.default_type().map(|it| self.type_of(Some(it)));
            }
        }
        let clause = node.children().find_map(ast::WhereClause::cast);
        for predicate in clause.iter().flat_map(ast::WhereClause::predicates) {
            let bounds = self.bounds(predicate.type_bound_list(), BaseKind::Extends);
            match predicate.ty().and_then(|it| self.type_parameter_named(&it)) {
                Some(id) => self.out[id].bases.extend(bounds),
                None => _ = self.type_of(predicate.ty()),
            }
        }
    }

    fn type_parameter(&self, name: &str) -> Option<DefinitionId> {
        let mut all = self.type_parameters.iter().rev().copied();
        all.find(|&id| self.out[self.out[id].name] == *plain(name))
    }

    pub(super) fn type_parameter_named(&self, written: &Type) -> Option<DefinitionId> {
        match written {
            Type::PathType(it) => self.type_parameter(it.path()?.as_single_name_ref()?.text()),
            _ => None,
        }
    }
}
