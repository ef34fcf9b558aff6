//! Functions, methods and closures.

use callweave_facts::{
    Bind, DefinitionFlags, DefinitionKind, Parameter, ScopeKind, SignatureId, Space, Term, TermId,
    Timing,
};
use ra_ap_syntax::{AstNode, ast};

use super::{Extractor, attributes, plain};

impl Extractor<'_> {
    pub(super) fn function(&mut self, item: &ast::Fn, name: &ast::Name) {
        let is_member = self.out[self.out.scope()].kind == ScopeKind::Members;
        let kind = if is_member {
            DefinitionKind::Method
        } else {
            DefinitionKind::Function
        };
        let is_macro = ["proc_macro", "proc_macro_attribute"]
            .iter()
            .any(|it| attributes::attribute(item.syntax(), it).is_some());
        let (space, body) = (
            if is_macro { Space::MACRO } else { Space::VALUE },
            item.body(),
        );
        let id = self.declare(
            item.syntax(),
            name,
            kind,
            space,
            body.as_ref().map(AstNode::syntax),
        );
        let flags = &mut self.out[id].flags;
        flags.set(DefinitionFlags::ASYNC, item.async_token().is_some());
        flags.set(DefinitionFlags::ABSTRACT, is_member && body.is_none());
        self.out.enter_definition(id);
        self.out[id].signature = Some(self.signature(item));
        self.out.leave_definition();
    }

    /// Walks the body too.
    pub(super) fn signature(&mut self, item: &ast::Fn) -> SignatureId {
        let signature = self.out.signature();
        self.out.open_scope(ScopeKind::Function);
        self.out[signature].type_parameters = self.generics(item.syntax());
        let list = item.param_list();
        if let Some(receiver) = list.as_ref().and_then(ast::ParamList::self_param) {
            let declared = receiver
                .ty()
                .map_or(self.own_type, |it| self.type_of(Some(it)));
            self.out.bind(
                "self",
                Bind::variable(Timing::Shadows, Some(declared), None),
            );
            self.out[signature].takes_receiver = true;
        }
        self.parameters(signature, list);
        let returns = item.ret_type().map(|it| self.type_of(it.ty()));
        self.out[signature].returns = match item.async_token() {
            Some(_) => Some(self.future(returns.unwrap_or(TermId::NOTHING))),
            None => returns,
        };
        let untyped = std::mem::take(&mut self.untyped);
        let result = self.expression(item.body().map(Into::into));
        self.untyped = untyped;
        returns.into_iter().for_each(|it| self.expect(result, it));
        self.out.close_scope();
        signature
    }

    fn parameters(&mut self, signature: SignatureId, list: Option<ast::ParamList>) {
        for (index, parameter) in (0..u16::MAX).zip(list.iter().flat_map(ast::ParamList::params)) {
            let declared = parameter.ty().map(|it| self.type_of(Some(it)));
            let name = match parameter.pat() {
                Some(ast::Pat::IdentPat(it)) => ast::HasName::name(&it),
                _ => None,
            };
            let written = name.as_ref().map_or("", |it| plain(it.text()));
            let name = self.out.intern(written);
            self.out[signature]
                .parameters
                .push(Parameter::new(name, declared));
            let value =
                declared.unwrap_or_else(|| self.out.term(Term::Parameter { signature, index }));
            self.pattern(parameter.pat(), value);
            self.note_owned(written, parameter.ty());
        }
    }

    pub(super) fn closure(&mut self, closure: &ast::ClosureExpr) -> TermId {
        let signature = self.out.signature();
        self.out.open_scope(ScopeKind::Function);
        self.parameters(signature, closure.param_list());
        let declared = closure.ret_type().map(|it| self.type_of(it.ty()));
        let result = self.expression(closure.body());
        let result = declared.unwrap_or(result);
        self.out[signature].returns = Some(match closure.async_token() {
            Some(_) => self.future(result),
            None => result,
        });
        self.out.close_scope();
        self.out.term(Term::Function(signature))
    }

    pub(super) fn future(&mut self, output: TermId) -> TermId {
        let output = self.out.keyword("Output", output);
        self.out.builtin("Future", &[output])
    }
}
