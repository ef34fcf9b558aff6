//! Vue's scripts and templates.

use callweave_facts::{ReferenceKind, ScopeId, ScopeKind, Space, Span, Term, TermId};
use oxc_ast::ast::{BinaryOperator, Expression, Statement};

use super::super::functions::This;
use super::super::{Extractor, span};
use super::brackets::outer_words;
use super::elements::is_native;
use super::fragments::{after, part};
use super::markup::{Attribute, Piece, Tag};
use super::options::{COMPONENTS, FILTERS, default_class};
use super::{Script, camel_case, pascal_case, registry};

/// More than any real chain of them.
const MOST_FILTERS: usize = 16;

/// A directive's name and its argument, without its modifiers.
fn directive(attribute: &str) -> Option<(&str, &str)> {
    let (name, argument) = match attribute.as_bytes().first()? {
        b':' | b'.' => ("bind", &attribute[1..]),
        b'@' => ("on", &attribute[1..]),
        b'#' => ("slot", &attribute[1..]),
        _ if attribute == "slot-scope" => ("slot-scope", ""),
        _ => {
            let rest = attribute.strip_prefix("v-")?;
            rest.split_once(':').unwrap_or((rest, ""))
        }
    };
    let plain = |it| str::split(it, '.').next().unwrap_or_default();
    let argument = match argument.rfind(']').filter(|_| argument.starts_with('[')) {
        Some(end) => &argument[..=end],
        None => plain(argument),
    };
    Some((plain(name), argument))
}

impl<'a> Extractor<'a> {
    pub(super) fn vue(&mut self, scripts: &[Script<'a>], template: &[Piece]) {
        registry::offer(&mut self.out);
        let members = self.own().members;
        let vue = self.out.module("vue");
        let instance = self.out.silent_member(vue, "__instance", Space::VALUE);
        self.out.glob(members, instance, false);
        let unwritten = self.out.module(registry::AUTO_IMPORTS);
        self.out.glob(ScopeId::ROOT, unwritten, true);
        for script in scripts {
            for statement in &script.program.body {
                match statement {
                    _ if default_class(statement).is_some() => {}
                    Statement::ExportDefaultDeclaration(it) if it.declaration.is_expression() => {
                        let options = it.declaration.to_expression();
                        self.within_component(|this| this.exported_options(options));
                    }
                    _ if script.is_setup && !statement.is_module_declaration() => {
                        self.setup(statement)
                    }
                    _ => self.statement(statement),
                }
            }
        }
        // Without a setup script, a template sees the instance and none of the module's names.
        if scripts.iter().any(|it| it.is_setup) {
            self.own().visible = self.names_in(&[ScopeId::ROOT]);
        } else {
            let apart = self.out.open_scope(ScopeKind::Module);
            self.out.glob(apart, unwritten, true);
        }
        let scope = self.out.open_scope(ScopeKind::Function);
        self.out[scope].receiver = Some(self.out.term(Term::This(members)));
        self.function.this = Some(This::Instance(members));
        self.own().unwraps = true;
        self.within_component(|this| this.vue_template(template));
    }

    fn vue_template(&mut self, template: &[Piece]) {
        // For each open element: how many scopes it opened, and whether `v-pre` is in force.
        let mut open: Vec<(usize, bool)> = Vec::new();
        for piece in template {
            let is_verbatim = open.last().is_some_and(|it| it.1);
            match piece {
                Piece::Element(tag)
                    if is_verbatim || tag.attribute(self.text, "v-pre").is_some() =>
                {
                    open.push((0, true))
                }
                Piece::Element(tag) => open.push((self.vue_element(tag), false)),
                Piece::Code(code) if !is_verbatim => self.filtered(*code),
                Piece::End(_) => {
                    let scopes = open.pop().map_or(0, |it| it.0);
                    (0..scopes).for_each(|_| self.out.close_scope());
                }
                _ => {}
            }
        }
    }

    /// Gives the number of scopes that it leaves open for the element's content.
    fn vue_element(&mut self, tag: &Tag) -> usize {
        let text = self.text;
        let value_of = |wanted: &str| {
            let is_wanted =
                |it: &&Attribute| directive(it.name.of(text)).is_some_and(|it| it.0 == wanted);
            tag.attributes.iter().find(is_wanted)?.value
        };
        let [each, older_slot, slot] = ["for", "slot-scope", "slot"].map(value_of);
        each.into_iter().for_each(|it| self.vue_loop(it));
        older_slot.into_iter().for_each(|it| self.slot_props(it));
        self.vue_tag(tag.name);
        for attribute in &tag.attributes {
            self.vue_attribute(tag, attribute);
        }
        slot.into_iter().for_each(|it| self.slot_props(it));
        [each, older_slot, slot].iter().flatten().count()
    }

    fn slot_props(&mut self, patterns: Span) {
        self.out.open_scope(ScopeKind::Block);
        self.fragment_patterns(patterns, TermId::UNKNOWN);
    }

    fn vue_loop(&mut self, code: Span) {
        let written = code.of(self.text);
        let words = ["in", "of"]
            .into_iter()
            .flat_map(|it| outer_words(written, it));
        let Some(word) = words.min().or_else(|| Some(written.find(")in ")? + 1)) else {
            self.out.open_scope(ScopeKind::Block);
            return self.reject(code);
        };
        let all = self.fragment(after(code, word + "in".len()));
        let element = self.out.term(Term::Element(all));
        let names = written[..word].trim_end();
        let patterns = match names.trim_start().strip_prefix('(') {
            Some(inner) if inner.ends_with(')') => {
                part(code, names.len() - inner.len(), names.len() - 1)
            }
            _ => part(code, 0, word),
        };
        self.out.open_scope(ScopeKind::Block);
        self.fragment_patterns(patterns, element);
    }

    fn vue_tag(&mut self, name: Span) {
        let written = name.of(self.text);
        if is_native(written) || matches!(written, "component" | "Component") {
            return;
        } else if written.contains('.') {
            return self.call_path(name);
        }
        let spellings = [
            written.to_owned(),
            camel_case(written),
            pascal_case(written),
        ];
        let own = self.own();
        let (id, bound) = (
            own.id,
            spellings.iter().find(|it| own.visible.contains(*it)),
        );
        let registered = spellings
            .iter()
            .find_map(|it| own.registered.get(&(COMPONENTS, it.clone())).copied());
        let callee = match (bound, registered) {
            (Some(bound), _) => self.out.silent_name(bound, Space::VALUE),
            (_, Some(registered)) => self.out.first(&[registered]),
            _ if self.out[self.out[id].name] == spellings[2] => self.itself(),
            _ => {
                let module = self.out.module(&[registry::GLOBAL, &spellings[2]].concat());
                let export = self.out.silent_member(module, "default", Space::VALUE);
                self.out.first(&[export])
            }
        };
        self.call_named(callee, name);
    }

    fn vue_attribute(&mut self, tag: &Tag, attribute: &Attribute) {
        let (written, at) = (attribute.name.of(self.text), attribute.name.start);
        if let ("ref", Some(value)) = (written, attribute.value) {
            return self.mention(value.of(self.text), ReferenceKind::Write, value.start);
        }
        let Some((name, argument)) = directive(written) else {
            return;
        };
        if let Some(start) = written
            .find('[')
            .filter(|_| argument.starts_with('[') && argument.ends_with(']'))
            && written[start..].starts_with(argument)
        {
            self.fragment(part(attribute.name, start + 1, start + argument.len() - 1));
        }
        self.mention(&format!("v{}", pascal_case(name)), ReferenceKind::Read, at);
        let is_dynamic =
            matches!(tag.name.of(self.text), "component" | "Component") && argument == "is";
        match (name, attribute.value) {
            ("for" | "slot" | "slot-scope", _) => {}
            ("bind", Some(code)) if is_dynamic => self.call_fragment(code),
            ("bind", Some(code)) => self.filtered(code),
            ("bind", None) => _ = self.out.name(&camel_case(argument), Space::VALUE, at),
            ("on", Some(code)) => match self.parse_expression(code) {
                Some(handler) => _ = self.expression(handler),
                None => self.scoped(|this| this.fragment_statements(code)),
            },
            (_, Some(code)) => {
                if let Some(expression) = self.parse_expression(code) {
                    let term = self.expression(expression);
                    if name == "model" {
                        self.out.mark(term, ReferenceKind::Write);
                    }
                } else {
                    self.reject(code);
                }
            }
            (_, None) => {}
        }
    }

    /// A use of a name of the setup script, if it has that name.
    fn mention(&mut self, name: &str, kind: ReferenceKind, at: u32) {
        if self.own().visible.contains(name) {
            let term = self.out.name(name, Space::VALUE, at);
            self.out.mark(term, kind);
        }
    }

    /// A call of the component that an expression gives.
    pub(super) fn call_fragment(&mut self, code: Span) {
        let Some(expression) = self.parse_expression(code) else {
            return self.reject(code);
        };
        let callee = self.expression(expression);
        if !expression.is_literal() {
            self.out.call(callee, &[TermId::UNKNOWN], code.start);
        }
    }

    /// An expression which, in Vue 2, may end in `| filter` or `| filter(arguments)`.
    fn filtered(&mut self, code: Span) {
        let Some(mut expression) = self.parse_expression(code) else {
            return self.reject(code);
        };
        let has_filters = self.own().visible.is_empty();
        for _ in (0..MOST_FILTERS).filter(|_| has_filters) {
            let Expression::BinaryExpression(pipe) = expression else {
                break;
            };
            let (filter, arguments) = match &pipe.right {
                Expression::CallExpression(call) => (&call.callee, &call.arguments[..]),
                plain => (plain, &[][..]),
            };
            let (BinaryOperator::BitwiseOR, Expression::Identifier(name)) = (pipe.operator, filter)
            else {
                break;
            };
            let own = self
                .own()
                .registered
                .get(&(FILTERS, name.name.to_string()))
                .copied();
            let callee = self.out.first(own.as_slice());
            self.call_named(callee, span(filter));
            self.arguments(arguments);
            expression = &pipe.left;
        }
        self.expression(expression);
    }
}
