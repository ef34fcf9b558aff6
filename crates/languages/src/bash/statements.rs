//! Functions, variables and the flow of control.

use callweave_facts::{
    Bind, DefinitionFlags, DefinitionId, DefinitionKind, ParameterKind, ReferenceKind, ScopeId,
    ScopeKind, Space, Term, TermId, Timing, Visibility,
};

use super::words::UNKNOWN;
use super::{Extractor, programs};
use crate::comments;
use crate::lowering::Lowering;
use crate::syntax::Node;

/// How an assignment is declared.
#[derive(Clone, Copy, Default)]
struct Declared {
    is_local: bool,
    is_constant: bool,
}

impl Extractor {
    pub(super) fn lower(&mut self, node: Node<'_>) {
        match node.kind() {
            "command" => self.command(node),
            "function_definition" if self.quoted_at.is_none() => self.function(node),
            "variable_assignment" => self.assignment(node, node, Declared::default()),
            "declaration_command" => self.declaration(node),
            "variable_name" => _ = self.out.name(node.text(), Space::FIELD, self.at(node)),
            "if_statement" | "case_statement" => self.choice(node),
            "for_statement" | "c_style_for_statement" | "while_statement" => {
                if let Some(variable) = node.field("variable") {
                    self.values.remove(variable.text());
                }
                self.branch(|this| this.children(node));
            }
            "elif_clause" | "case_item" => self.branch(|this| this.children(node)),
            "list" => {
                let mut sides = node.children();
                sides.next().into_iter().for_each(|it| self.walk(it));
                self.branch(|this| sides.for_each(|it| this.walk(it)));
            }
            "subshell" | "command_substitution" => {
                let (folder, home) = (self.folder.clone(), self.home);
                self.home = self.out.open_scope(ScopeKind::Block);
                self.children(node);
                self.out.close_scope();
                (self.folder, self.home) = (folder, home);
            }
            _ => self.children(node),
        }
    }

    fn children(&mut self, node: Node<'_>) {
        node.children().for_each(|it| self.walk(it));
    }

    fn branch(&mut self, walk: impl FnOnce(&mut Self)) {
        self.out.decision();
        self.out.open_branch(None);
        self.branches += 1;
        walk(self);
        self.branches -= 1;
        self.out.close_branch(false);
    }

    /// Where different arms source files, any one of those may be the one that is sourced.
    fn choice(&mut self, node: Node<'_>) {
        let count = |this: &Self| this.out[ScopeId::ROOT].globs.len();
        let (first, mut sourcing_arms) = (count(self), 0);
        self.branch(|this| {
            for child in node.children() {
                let before = count(this);
                let is_arm = matches!(child.kind(), "elif_clause" | "else_clause" | "case_item");
                if is_arm {
                    this.out.open_branch(None);
                }
                this.walk(child);
                if is_arm {
                    this.out.close_branch(false);
                }
                sourcing_arms += usize::from(count(this) > before && (is_arm || before == first));
            }
        });
        if sourcing_arms > 1 {
            let sourced = self.out[ScopeId::ROOT].globs.split_off(first);
            let sourced: Vec<TermId> = sourced.iter().map(|it| it.of).collect();
            let any = self.out.union(&sourced);
            let any = self.out.term(Term::Likely(any));
            self.out.glob(ScopeId::ROOT, any, false);
        }
    }

    /// A script holds its commands, and not its functions and variables.
    fn detach(&mut self, id: DefinitionId) {
        if self.function.is_none() {
            self.out[id].parent = None;
        }
    }

    fn function(&mut self, node: Node<'_>) {
        let (Some(name), Some(body)) = (node.field("name"), node.field("body")) else {
            return self.children(node);
        };
        let title = self.titles.remove(&node.start());
        let id = match &title {
            Some(title) => {
                self.out
                    .define(title, DefinitionKind::TestCase, node.span(), node.start())
            }
            None => self
                .out
                .declare(name, DefinitionKind::Function, node, Some(body)),
        };
        self.detach(id);
        let rest = node
            .file_text()
            .get(body.bytes().start + 1..)
            .unwrap_or_default();
        let comment = rest.trim_start_matches(' ').strip_prefix('#');
        let is_test = title.is_some()
            || comment.is_some_and(|it| it.trim_start_matches(' ').starts_with("@test"));
        self.out[id].flags.set(DefinitionFlags::TEST, is_test);
        if title.is_some() {
            self.out[id].header.end = body.start() - 1;
        } else {
            self.bind_function(name.text(), id);
        }
        let outer = (self.function, self.home, self.folder.take());
        self.out.enter_definition(id);
        let scope = self.out.open_scope(ScopeKind::Function);
        self.function = Some(scope);
        // Each test runs in a process of its own.
        if is_test {
            self.home = scope;
        }
        self.walk(body);
        node.fields("redirect").for_each(|it| self.walk(it));
        self.out.close_scope();
        self.out.leave_definition();
        (self.function, self.home, self.folder) = outer;
    }

    fn bind_function(&mut self, name: &str, id: DefinitionId) {
        let signature = self.out.signature();
        self.out
            .parameter(signature, "", ParameterKind::Rest, true, None);
        self.out[id].signature = Some(signature);
        let (item, timing) = (Bind::item(id, Space::VALUE), Timing::Assigned);
        self.out.bind_in(self.home, name, Bind { timing, ..item });
        self.functions.insert(name.to_owned());
        if self.home != ScopeId::ROOT {
            self.out[id].visibility = Visibility::Private;
        } else if let Some(shared) = self.shared.filter(|_| !programs::is_common(name)) {
            self.out.bind_in(shared, name, item);
        }
    }

    fn declaration(&mut self, node: Node<'_>) {
        let keyword = node.parts().next().map_or("", Node::kind);
        let options = node
            .children()
            .map(Node::text)
            .filter(|it| it.starts_with('-'));
        let options: String = options.collect();
        let declared = Declared {
            is_local: self.function.is_some()
                && !matches!(keyword, "export" | "readonly")
                && !options.contains('g'),
            is_constant: keyword == "readonly" || options.contains('r'),
        };
        let names_functions = options.contains(['f', 'F']);
        for child in node.children() {
            match child.kind() {
                "variable_name" | "word" if names_functions && !child.text().starts_with('-') => {
                    self.out.name(child.text(), Space::VALUE, self.at(child));
                }
                "variable_assignment" => self.assignment(child, node, declared),
                "variable_name" if !matches!(keyword, "export" | "readonly") => {
                    self.values.remove(child.text());
                    self.variable(child, node, declared);
                }
                _ => self.walk(child),
            }
        }
    }

    fn assignment(&mut self, node: Node<'_>, whole: Node<'_>, declared: Declared) {
        let value = node.field("value");
        value.into_iter().for_each(|it| self.walk(it));
        let Some(target) = node.field("name") else {
            return;
        };
        target.fields("index").for_each(|it| self.walk(it));
        let name = target.field("name").unwrap_or(target);
        let mut held = value.map(|it| self.value(it)).unwrap_or_default();
        let may_not_run = self.branches > 0 || (self.function.is_some() && !declared.is_local);
        if node.has("+=")
            || (may_not_run && self.values.get(name.text()).is_some_and(|it| *it != held))
        {
            held = UNKNOWN.to_owned();
        }
        self.values.insert(name.text().to_owned(), held);
        self.variable(name, whole, declared);
    }

    /// The first value that the top level gives to a variable defines it.
    fn variable(&mut self, name: Node<'_>, whole: Node<'_>, declared: Declared) {
        let is_top = self.out.scope() == ScopeId::ROOT && self.quoted_at.is_none();
        let (space, text) = (Space::FIELD, whole.file_text());
        if declared.is_local {
            self.out.local(name.text(), space, None, None);
        } else if is_top && self.variables.insert(name.text().to_owned()) {
            let kind = if declared.is_constant {
                DefinitionKind::Constant
            } else {
                DefinitionKind::Variable
            };
            let id = self
                .out
                .define(name.text(), kind, whole.span(), name.start());
            self.out[id].header.end = name.span().end;
            comments::document(
                &mut self.out,
                id,
                text,
                comments::above(text, whole.start()),
            );
            self.detach(id);
            self.out.bind(name.text(), Bind::item(id, space));
        } else {
            let written = self.out.name(name.text(), space, self.at(name));
            self.out.mark(written, ReferenceKind::Write);
        }
    }
}
