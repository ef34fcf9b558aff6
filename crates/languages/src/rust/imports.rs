//! `use`, `extern crate` and `mod`.

use callweave_facts::{
    Bind, BindingFlags, DefinitionKind, ReferenceKind, ScopeKind, Space, TermId,
};
use ra_ap_syntax::AstNode;
use ra_ap_syntax::ast::{self, HasModuleItem, HasName, PathSegmentKind};

use super::items::binding_flags;
use super::modules::{Declaration, Specifier};
use super::paths::Prefix;
use super::{Extractor, attributes, plain};

impl Extractor<'_> {
    pub(super) fn import(&mut self, item: &ast::Use) {
        let flags = binding_flags(item.syntax(), self.conditions);
        if let Some(tree) = item.use_tree() {
            self.use_tree(&tree, Prefix::None, "", flags);
        }
    }

    /// `outer_name` is the last name of `prefix`, which `self` imports.
    fn use_tree(
        &mut self,
        tree: &ast::UseTree,
        mut prefix: Prefix,
        outer_name: &str,
        flags: BindingFlags,
    ) {
        let (mut name, mut space) = (outer_name.to_owned(), Space::TYPE);
        let path = tree.path();
        let mut segments = path.iter().flat_map(ast::Path::segments).peekable();
        while let Some(segment) = segments.next() {
            let is_leaf = segments.peek().is_none() && tree.is_simple_path();
            let is_first = matches!(prefix, Prefix::None);
            if let Some(PathSegmentKind::Name(written)) = segment.kind() {
                plain(written.text()).clone_into(&mut name);
                space = if is_leaf { Space::ANY } else { Space::TYPE };
            }
            prefix = self.segment(prefix, &segment, space);
            // In the first edition, an import starts at the crate's root.
            if let Prefix::Term(term) = prefix
                && is_first
                && !is_leaf
                && !name.is_empty()
            {
                let root = self.module(&Specifier::Root);
                let rooted = self.out.silent_member(root, &name, space);
                prefix = Prefix::Term(self.out.first(&[term, rooted]));
            }
        }
        if let Some(list) = tree.use_tree_list() {
            for inner in list.use_trees() {
                self.use_tree(&inner, prefix, &name, flags);
            }
            return;
        }
        let term = self.settled(prefix);
        if space == Space::ANY {
            self.out.mark(term, ReferenceKind::Import);
        } else {
            let (written, again) = (self.out.intern(&name), self.out.first(&[term]));
            self.out
                .refer(again, written, ReferenceKind::Import, self.start(tree));
        }
        if tree.star_token().is_some() {
            let unlisted = flags.contains(BindingFlags::UNLISTED);
            let scope = self.out.scope();
            self.out.glob(scope, term, unlisted);
            // The last glob that has a name wins, so a dormant one goes first.
            self.out[scope]
                .globs
                .rotate_right(self.conditions.is_dormant.into());
        } else {
            self.alias(&name, tree.rename(), term, space, flags);
        }
    }

    fn alias(
        &mut self,
        name: &str,
        rename: Option<ast::Rename>,
        term: TermId,
        space: Space,
        flags: BindingFlags,
    ) {
        let renamed = rename.map(|it| it.name());
        let name = match &renamed {
            Some(Some(other)) => plain(other.text()),
            Some(None) => return,
            None => name,
        };
        let flags = flags | BindingFlags::ALIAS;
        self.out.bind(
            name,
            Bind {
                space,
                flags,
                ..Bind::alias(term)
            },
        );
    }

    pub(super) fn extern_crate(&mut self, item: &ast::ExternCrate) {
        let Some(written) = item.name_ref() else {
            return;
        };
        let name = plain(written.text());
        let term = self.module(&if name == "self" {
            Specifier::Root
        } else {
            Specifier::Crate(name)
        });
        let spelling = self.out.intern(name);
        self.out
            .refer(term, spelling, ReferenceKind::Import, self.start(&written));
        let flags = binding_flags(item.syntax(), self.conditions);
        self.alias(name, item.rename(), term, Space::TYPE, flags);
    }

    pub(super) fn module_item(&mut self, item: &ast::Module) {
        let Some(written) = item.name() else { return };
        let name = plain(written.text());
        let flags = binding_flags(item.syntax(), self.conditions);
        let Some(body) = item.item_list() else {
            let inline: Vec<&str> = self.modules.iter().map(|it| it.0.as_str()).collect();
            let moved = attributes::written_path(item.syntax());
            let mut declaration =
                Declaration::new(&self.out.facts().path, &inline, name, moved.as_deref());
            declaration.gate =
                (!self.conditions.is_dormant).then(|| self.out[self.out.gate].to_owned());
            for key in declaration.keys() {
                self.out.offer(key, &declaration.to_string());
            }
            let (term, spelling) = (
                self.module(&Specifier::Declared(declaration)),
                self.out.intern(name),
            );
            self.out
                .refer(term, spelling, ReferenceKind::Import, self.start(&written));
            return self.alias(name, None, term, Space::TYPE, flags);
        };
        let id = self.declare(
            item.syntax(),
            &written,
            DefinitionKind::Module,
            Space::TYPE,
            Some(body.syntax()),
        );
        self.out.enter_definition(id);
        let scope = self.out.open_members(id, ScopeKind::Module);
        self.modules.push((name.to_owned(), scope));
        body.items().for_each(|it| self.item(&it));
        self.modules.pop();
        self.out.close_scope();
        self.out.leave_definition();
    }
}
