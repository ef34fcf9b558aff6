//! Types, traits, `impl` blocks, constants and aliases.

use callweave_facts::{
    BaseKind, Bind, BindingFlags, DefinitionId, DefinitionKind, Owner, Parameter, ReferenceKind,
    ScopeKind, Space, Span, StrId, Term, TermId, Timing, Visibility,
};
use ra_ap_syntax::ast::{self, HasModuleItem, HasName, HasTypeBounds, Item, VisibilityKind};
use ra_ap_syntax::{AstNode, SyntaxKind, SyntaxNode};

use super::attributes::{self, Conditions, is_comment_or_space, is_preamble};
use super::paths::last_name;
use super::{Extractor, plain};

fn visibility(node: &SyntaxNode) -> Visibility {
    match node
        .children()
        .find_map(ast::Visibility::cast)
        .map(|it| it.kind())
    {
        Some(VisibilityKind::Pub) => Visibility::Public,
        None | Some(VisibilityKind::PubSelf) => Visibility::Private,
        Some(_) => Visibility::Internal,
    }
}

/// What is reached through an enum or a trait is as visible as that is.
fn has_holders_visibility(node: &SyntaxNode) -> bool {
    let holder = node.parent().and_then(|list| list.parent());
    holder.is_some_and(|it| match it.kind() {
        SyntaxKind::ENUM | SyntaxKind::VARIANT | SyntaxKind::TRAIT => true,
        _ => ast::Impl::cast(it).is_some_and(|it| it.trait_().is_some()),
    })
}

pub(super) fn binding_flags(node: &SyntaxNode, conditions: Conditions) -> BindingFlags {
    let mut flags = BindingFlags::empty();
    flags.set(
        BindingFlags::UNLISTED,
        visibility(node) == Visibility::Private,
    );
    flags.set(BindingFlags::DORMANT, conditions.is_dormant);
    flags
}

impl Extractor<'_> {
    pub(super) fn item(&mut self, item: &Item) {
        let outer = (self.conditions, self.own_type, self.type_parameters.len());
        self.conditions = self.conditions.within(item.syntax());
        self.nested(item, |this| {
            if this.in_template {
                this.template_item(item);
            } else {
                this.real_item(item);
            }
            TermId::NOTHING
        });
        (self.conditions, self.own_type) = (outer.0, outer.1);
        self.type_parameters.truncate(outer.2);
    }

    fn real_item(&mut self, item: &Item) {
        let name = item.syntax().children().find_map(ast::Name::cast);
        match (item, name) {
            (Item::Use(it), _) => self.import(it),
            (Item::ExternCrate(it), _) => self.extern_crate(it),
            (Item::Module(it), _) => self.module_item(it),
            (Item::Impl(it), _) => self.implementation(it),
            (Item::MacroCall(it), _) => self.item_macro(it),
            (Item::ExternBlock(it), _) => {
                let items = it
                    .extern_item_list()
                    .into_iter()
                    .flat_map(|it| it.extern_items());
                items.for_each(|it| self.item(&it.into()));
            }
            (Item::Const(it), name) => self.constant(item, name, it.ty(), it.body()),
            (Item::Static(it), name) => self.constant(item, name, it.ty(), it.body()),
            (_, None) | (Item::AsmExpr(_), _) => {}
            (Item::Fn(it), Some(name)) => self.function(it, &name),
            (Item::Struct(it), Some(name)) => self.structure(it.syntax(), &name, it.field_list()),
            (Item::Union(it), Some(name)) => {
                self.structure(it.syntax(), &name, it.record_field_list().map(Into::into));
            }
            (Item::Enum(it), Some(name)) => self.enumeration(it, &name),
            (Item::Trait(it), Some(name)) => self.interface(it, &name),
            (Item::TypeAlias(it), Some(name)) => self.type_alias(it, &name),
            (Item::MacroRules(it), Some(name)) => {
                self.macro_rules(it.syntax(), &name, it.token_tree())
            }
            (Item::MacroDef(it), Some(name)) => self.macro_rules(it.syntax(), &name, None),
        }
    }

    /// In a macro's rule, only the code that an item holds matters.
    fn template_item(&mut self, item: &Item) {
        match item {
            Item::Use(it) => self.import(it),
            Item::Fn(it) => _ = self.signature(it),
            Item::MacroCall(it) => self.item_macro(it),
            Item::Const(it) => _ = self.expression(it.body()),
            Item::Static(it) => _ = self.expression(it.body()),
            Item::Module(it) => it
                .item_list()
                .iter()
                .flat_map(HasModuleItem::items)
                .for_each(|it| self.item(&it)),
            Item::Impl(it) => {
                self.own_type = self.type_of(it.self_ty());
                self.associated(it.assoc_item_list());
            }
            _ => {}
        }
    }

    /// A definition whose header runs to `body`.
    pub(super) fn define(
        &mut self,
        node: &SyntaxNode,
        name: &ast::Name,
        kind: DefinitionKind,
        body: Option<&SyntaxNode>,
    ) -> DefinitionId {
        let whole = self.locate(node.text_range());
        let after = |skips: fn(&ra_ap_syntax::SyntaxElement) -> bool| {
            let first = node.children_with_tokens().find(|it| !skips(it));
            first.map_or(whole.start, |it| self.locate(it.text_range()).start)
        };
        let (start, keyword) = (after(is_comment_or_space), after(is_preamble));
        let end = body.map_or(whole.end, |it| self.locate(it.text_range()).start);
        let header = Span::new(keyword, end).of(self.text);
        let header = header.trim_end_matches(|it: char| it.is_whitespace() || "=;,".contains(it));
        let header = Span::new(keyword, keyword + header.len() as u32);
        let id = self.out.define(
            plain(name.text()),
            kind,
            Span::new(start, whole.end),
            self.start(name),
        );
        self.out[id].header = header;
        if !has_holders_visibility(node) {
            self.out[id].visibility = visibility(node);
        }
        self.annotate(id, node);
        id
    }

    /// A definition, bound to its name.
    pub(super) fn declare(
        &mut self,
        node: &SyntaxNode,
        name: &ast::Name,
        kind: DefinitionKind,
        space: Space,
        body: Option<&SyntaxNode>,
    ) -> DefinitionId {
        let id = self.define(node, name, kind, body);
        let flags = binding_flags(node, self.conditions);
        self.out.bind(
            plain(name.text()),
            Bind {
                flags,
                ..Bind::item(id, space)
            },
        );
        id
    }

    /// Runs `walk` within a type's definition, where its type parameters are seen.
    fn within(&mut self, id: DefinitionId, node: &SyntaxNode, walk: impl FnOnce(&mut Self)) {
        self.out.enter_definition(id);
        self.out.open_scope(ScopeKind::Block);
        self.out[id].type_parameters = self.generics(node);
        walk(self);
        self.out.close_scope();
        self.out.leave_definition();
    }

    fn open_own_members(&mut self, id: DefinitionId) {
        let scope = self.out.open_members(id, ScopeKind::Members);
        self.own_type = self.out.term(Term::This(scope));
    }

    fn structure(&mut self, node: &SyntaxNode, name: &ast::Name, fields: Option<ast::FieldList>) {
        let (space, body) = match &fields {
            Some(ast::FieldList::RecordFieldList(it)) => (Space::TYPE, Some(it.syntax())),
            Some(ast::FieldList::TupleFieldList(_)) => (Space::TYPE | Space::VALUE, None),
            None => (Space::TYPE, None),
        };
        let id = self.declare(node, name, DefinitionKind::Struct, space, body);
        if fields.is_none() {
            let flags = binding_flags(node, self.conditions);
            self.out.bind(
                plain(name.text()),
                Bind {
                    flags,
                    ..Bind::item(id, Space::VALUE)
                },
            );
        }
        self.within(id, node, |this| {
            this.open_own_members(id);
            this.fields(id, fields);
            this.out.close_scope();
        });
    }

    fn fields(&mut self, holder: DefinitionId, list: Option<ast::FieldList>) {
        match list {
            Some(ast::FieldList::TupleFieldList(list)) => {
                let signature = self.out.signature();
                let types = list.fields().map(|it| self.type_of(it.ty()));
                let parameters = types
                    .map(|it| Parameter::new(StrId::EMPTY, Some(it)))
                    .collect();
                self.out[signature].parameters = parameters;
                self.out[holder].signature = Some(signature);
            }
            Some(ast::FieldList::RecordFieldList(list)) => {
                let mut all = Vec::new();
                for field in list.fields() {
                    let Some(name) = field.name() else { continue };
                    let outer = self.conditions;
                    self.conditions = outer.within(field.syntax());
                    let id = self.define(field.syntax(), &name, DefinitionKind::Field, None);
                    self.out.enter_definition(id);
                    let declared = self.type_of(field.ty());
                    self.out.leave_definition();
                    let flags =
                        binding_flags(field.syntax(), self.conditions) & BindingFlags::DORMANT;
                    let bind = Bind {
                        flags,
                        declared: Some(declared),
                        ..Bind::item(id, Space::FIELD)
                    };
                    self.out.bind(plain(name.text()), bind);
                    self.conditions = outer;
                    all.push((
                        name,
                        declared,
                        attributes::attribute(field.syntax(), "pin").is_some(),
                    ));
                }
                if all.iter().any(|it| it.2) {
                    self.projection(&all);
                }
            }
            None => {}
        }
    }

    /// The method that the pin-project crates give a struct: the same fields, some of them pinned.
    fn projection(&mut self, fields: &[(ast::Name, TermId, bool)]) {
        let scope = self.out.open_scope(ScopeKind::Members);
        for (name, declared, is_pinned) in fields {
            let declared = if *is_pinned {
                self.out.builtin("Pin", &[*declared])
            } else {
                *declared
            };
            let bind = Bind::variable(Timing::Hoisted, Some(declared), None);
            self.out.bind(
                plain(name.text()),
                Bind {
                    space: Space::FIELD,
                    ..bind
                },
            );
        }
        self.out.close_scope();
        let signature = self.out.signature();
        self.out[signature].returns = Some(self.out.term(Term::Record(scope)));
        let method = self.out.term(Term::Function(signature));
        self.out.bind(
            "project",
            Bind::variable(Timing::Hoisted, None, Some(method)),
        );
    }

    fn enumeration(&mut self, item: &ast::Enum, name: &ast::Name) {
        let list = item.variant_list();
        let id = self.declare(
            item.syntax(),
            name,
            DefinitionKind::Enum,
            Space::TYPE,
            list.as_ref().map(AstNode::syntax),
        );
        self.within(id, item.syntax(), |this| {
            this.open_own_members(id);
            for variant in list.iter().flat_map(ast::VariantList::variants) {
                let Some(name) = variant.name() else { continue };
                let fields = variant.field_list();
                let body = fields
                    .as_ref()
                    .map(AstNode::syntax)
                    .filter(|it| it.kind() == SyntaxKind::RECORD_FIELD_LIST);
                let id = this.define(variant.syntax(), &name, DefinitionKind::Variant, body);
                this.out.bind(
                    plain(name.text()),
                    Bind::item(id, Space::TYPE | Space::VALUE),
                );
                this.out.enter_definition(id);
                this.out.open_members(id, ScopeKind::Members);
                this.fields(id, fields);
                this.expression(variant.const_arg().and_then(|it| it.expr()));
                this.out.close_scope();
                this.out.leave_definition();
            }
            this.out.close_scope();
        });
    }

    fn interface(&mut self, item: &ast::Trait, name: &ast::Name) {
        let list = item.assoc_item_list();
        let id = self.declare(
            item.syntax(),
            name,
            DefinitionKind::Trait,
            Space::TYPE,
            list.as_ref().map(AstNode::syntax),
        );
        let scope = self.out.new_scope(ScopeKind::Members);
        self.out[scope].owner = Owner::Definition(id);
        self.out[id].members = Some(scope);
        self.own_type = self.out.term(Term::This(scope));
        self.within(id, item.syntax(), |this| {
            for base in this.bounds(item.type_bound_list(), BaseKind::Extends) {
                this.out.mark(base.term, ReferenceKind::Base);
                this.out[id].bases.push(base);
            }
            this.open_own_members(id);
            this.associated(list);
            this.out.close_scope();
        });
    }

    fn associated(&mut self, list: Option<ast::AssocItemList>) {
        let items = list.into_iter().flat_map(|it| it.assoc_items());
        items.for_each(|it| self.item(&it.into()));
    }

    fn implementation(&mut self, item: &ast::Impl) {
        let Some(written) = item.self_ty().filter(|_| item.excl_token().is_none()) else {
            return;
        };
        self.out.open_scope(ScopeKind::Block);
        self.declare_type_parameters(item.syntax());
        self.own_type = self.type_of(Some(written.clone()));
        self.bound_type_parameters(item.syntax());
        let interface = item.trait_().map(|it| self.type_of(Some(it)));
        let name = self.target_name(&written, interface.is_some());
        let extension = self.out.open_extension(self.own_type, &name, interface);
        // `T` and `&T` are one type here, so the second's implementation is the less likely twin.
        self.out[extension].dormant =
            self.conditions.is_dormant || matches!(written, ast::Type::RefType(_));
        self.associated(item.assoc_item_list());
        self.out.close_scope();
        self.out.close_scope();
    }

    /// The name under which lookups find an `impl`. One that only forwards through a reference or a pin
    /// gets a name that no type has, as lookups go straight to what it points at.
    fn target_name(&self, written: &ast::Type, is_of_trait: bool) -> String {
        let spelling = || {
            written
                .to_string()
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
        };
        match written {
            ast::Type::PathType(it) => match it.path().map(|it| last_name(&it)) {
                _ if self.type_parameter_named(written).is_some() => String::new(),
                Some(name) if name != "Pin" || !is_of_trait => name,
                _ => spelling(),
            },
            ast::Type::RefType(it) => {
                let inner = it.ty().map(|it| self.target_name(&it, is_of_trait));
                inner.filter(|it| !it.is_empty()).unwrap_or_else(spelling)
            }
            ast::Type::DynTraitType(it) => {
                let first = it
                    .type_bound_list()
                    .and_then(|it| it.bounds().find_map(|it| it.ty()));
                first.map_or_else(spelling, |it| self.target_name(&it, is_of_trait))
            }
            ast::Type::SliceType(_) | ast::Type::ArrayType(_) => "slice".to_owned(),
            _ => spelling(),
        }
    }

    fn type_alias(&mut self, item: &ast::TypeAlias, name: &ast::Name) {
        let id = self.declare(
            item.syntax(),
            name,
            DefinitionKind::TypeAlias,
            Space::TYPE,
            None,
        );
        self.within(id, item.syntax(), |this| {
            this.out[id].bases = this.bounds(item.type_bound_list(), BaseKind::Extends);
            this.out[id].value = item.ty().map(|it| this.type_of(Some(it)));
        });
    }

    pub(super) fn constant(
        &mut self,
        item: &Item,
        name: Option<ast::Name>,
        ty: Option<ast::Type>,
        body: Option<ast::Expr>,
    ) {
        let Some(name) = name else {
            self.expression(body);
            return;
        };
        let kind = match item {
            Item::Static(_) => DefinitionKind::Variable,
            _ => DefinitionKind::Constant,
        };
        let id = self.define(
            item.syntax(),
            &name,
            kind,
            body.as_ref().map(AstNode::syntax),
        );
        self.out.enter_definition(id);
        let mut declared = self.type_of(ty);
        if let Some(wrapper) = self
            .static_wrapper
            .filter(|_| kind == DefinitionKind::Variable)
        {
            declared = self.out.builtin(wrapper, &[declared]);
        }
        self.expression(body);
        self.out.leave_definition();
        let flags = binding_flags(item.syntax(), self.conditions);
        let bind = Bind {
            flags,
            declared: Some(declared),
            ..Bind::item(id, Space::VALUE)
        };
        self.out.bind(plain(name.text()), bind);
    }
}
