//! The package clause, imports, functions, methods and variables.

use callweave_facts::{
    Bind, DefinitionFlags, DefinitionId, DefinitionKind, Parameter, ParameterKind, ReferenceKind,
    ScopeId, ScopeKind, SignatureId, Space, TermId, Timing, Visibility, folder_of,
};

use super::{
    Extractor, children, constraints, field, fields, is_test_path, listed, rules, span, start,
};
use crate::comments;
use crate::syntax::Node;

const TEST_PREFIXES: [&str; 4] = ["Test", "Benchmark", "Example", "Fuzz"];

/// The name that a package usually has: `yaml` for `gopkg.in/yaml.v3`, `git` for `…/go-git/v5`.
fn usual_name(path: &str) -> &str {
    let is_version = |part: &str| {
        part.strip_prefix('v')
            .is_some_and(|it| it.parse::<u32>().is_ok())
    };
    let last = path.rsplit('/').find(|it| !is_version(it)).unwrap_or(path);
    last.split('.')
        .next()
        .unwrap_or(last)
        .trim_start_matches("go-")
        .trim_end_matches("-go")
}

impl Extractor<'_> {
    pub(super) fn package(&mut self, clause: Node<'_>) {
        let name = children(clause).first().map_or("", |&it| self.spelling(it));
        let path = self.out.facts().path.clone();
        let constraint = constraints::of(&path, &self.text[..clause.bytes().start]);
        let mut namespace = folder_of(&path).to_owned();
        if constraint.is_ignored {
            namespace = format!("/{path}");
        } else if name.ends_with("_test") && is_test_path(&path) {
            namespace += "//test";
        } else {
            self.out.offer(rules::name_key(), name);
        }
        self.out
            .offer(rules::platforms_key(), &constraint.platforms.to_string());
        let summary = comments::summary(
            &mut self.out,
            comments::lines_above(self.text, start(clause)).of(self.text),
        );
        self.out.share(ScopeId::ROOT, &namespace);
        let facts = self.out.facts_mut();
        (facts.dormant, facts.summary) = (!constraint.is_usual, summary);
    }

    pub(super) fn import(&mut self, spec: Node<'_>) {
        let Some(literal) = field(spec, "path") else {
            return;
        };
        let path = self.spelling(literal).trim_matches(['"', '`']);
        let (module, written) = (self.out.module(path), self.out.intern(path));
        self.out
            .refer(module, written, ReferenceKind::Import, start(literal));
        match field(spec, "name").map_or(usual_name(path), |it| self.spelling(it)) {
            "_" => {}
            "." => self.out.glob(ScopeId::ROOT, module, true),
            name => _ = self.out.bind(name, Bind::alias(module)),
        }
    }

    /// A definition whose header runs to `body`, with the comment above it.
    pub(super) fn define(
        &mut self,
        name: Node<'_>,
        kind: DefinitionKind,
        whole: Node<'_>,
        body: Option<Node<'_>>,
    ) -> DefinitionId {
        let spelling = self.spelling(name);
        let id = self.out.define(spelling, kind, span(whole), start(name));
        if !spelling.starts_with(char::is_uppercase) {
            self.out[id].visibility = Visibility::Internal;
        }
        if let Some(body) = body {
            self.out[id].header.end = self.text[..body.bytes().start]
                .trim_end_matches([' ', '='])
                .len() as u32;
        }
        if kind != DefinitionKind::TypeParameter {
            comments::document(
                &mut self.out,
                id,
                self.text,
                comments::lines_above(self.text, start(whole)),
            );
        }
        id
    }

    pub(super) fn function(&mut self, node: Node<'_>) {
        let Some(name) = field(node, "name") else {
            return;
        };
        let id = self.define(name, DefinitionKind::Function, node, field(node, "body"));
        let name = self.spelling(name);
        let is_test = TEST_PREFIXES
            .iter()
            .filter_map(|it| name.strip_prefix(it))
            .any(|rest| !rest.starts_with(char::is_lowercase));
        if is_test && name != "TestMain" && is_test_path(&self.out.facts().path) {
            self.out[id].flags |= DefinitionFlags::TEST;
        }
        if !matches!(name, "init" | "_") {
            self.out.bind(name, Bind::item(id, Space::VALUE));
        }
        self.out.enter_definition(id);
        self.out[id].signature = Some(self.signature(node));
        self.out.leave_definition();
    }

    pub(super) fn method(&mut self, node: Node<'_>) {
        let receiver = listed(node, "receiver").first().copied();
        let (Some(name), Some(written)) = (
            field(node, "name"),
            receiver.and_then(|it| field(it, "type")),
        ) else {
            return;
        };
        let mut named = written;
        while matches!(named.kind(), "pointer_type" | "parenthesized_type")
            && let Some(&inner) = children(named).first()
        {
            named = inner;
        }
        self.out.open_scope(ScopeKind::Block);
        for parameter in listed(named, "type_arguments") {
            self.type_parameter(parameter);
        }
        let target_name = self.spelling(field(named, "type").unwrap_or(named));
        let extension = self.out.open_extension(TermId::UNKNOWN, target_name, None);
        let id = self.define(name, DefinitionKind::Method, node, field(node, "body"));
        self.out
            .bind(self.spelling(name), Bind::item(id, Space::VALUE));
        self.out.enter_definition(id);
        let target = self.type_of(Some(named));
        self.out[extension].target = target;
        self.out.open_scope(ScopeKind::Block);
        if let Some(name) = receiver.and_then(|it| field(it, "name")) {
            self.local(name, Some(target), None);
        }
        let signature = self.signature(node);
        self.out[signature].takes_receiver = true;
        self.out[id].signature = Some(signature);
        self.out.leave_definition();
        (0..3).for_each(|_| self.out.close_scope());
    }

    /// The signature of anything with parameters and a result. Its body, if it has one, is walked too.
    pub(super) fn signature(&mut self, node: Node<'_>) -> SignatureId {
        let signature = self.out.signature();
        self.out.open_scope(ScopeKind::Function);
        self.out[signature].type_parameters = self.type_parameters(node);
        let mut names = Vec::new();
        self.out[signature].parameters = self.parameters(&listed(node, "parameters"), &mut names);
        let results: Vec<TermId> = match field(node, "result") {
            Some(list) if list.kind() == "parameter_list" => self
                .parameters(&children(list), &mut names)
                .iter()
                .filter_map(|it| it.declared)
                .collect(),
            single => single
                .map(|it| self.type_of(Some(it)))
                .into_iter()
                .collect(),
        };
        self.out[signature].returns = if results.len() > 1 {
            Some(self.out.tuple(&results))
        } else {
            results.first().copied()
        };
        if let Some(body) = field(node, "body") {
            names
                .into_iter()
                .for_each(|(name, declared)| self.local(name, Some(declared), None));
            self.statements(body);
        }
        self.out.close_scope();
        signature
    }

    fn parameters<'t>(
        &mut self,
        declarations: &[Node<'t>],
        names: &mut Vec<(Node<'t>, TermId)>,
    ) -> Vec<Parameter> {
        let mut parameters = Vec::new();
        for &declaration in declarations {
            let declared = self.type_of(field(declaration, "type"));
            let (kind, inside) = match declaration.kind() {
                "variadic_parameter_declaration" => {
                    (ParameterKind::Rest, self.out.builtin("slice", &[declared]))
                }
                _ => (ParameterKind::Positional, declared),
            };
            let written = fields(declaration, "name");
            for index in 0..written.len().max(1) {
                let name = self
                    .out
                    .intern(written.get(index).map_or("", |&it| self.spelling(it)));
                parameters.push(Parameter {
                    kind,
                    ..Parameter::new(name, Some(declared))
                });
            }
            names.extend(written.into_iter().map(|name| (name, inside)));
        }
        parameters
    }

    pub(super) fn local(
        &mut self,
        name: Node<'_>,
        declared: Option<TermId>,
        value: Option<TermId>,
    ) {
        let name = self.spelling(name);
        if name != "_" {
            self.out
                .bind(name, Bind::variable(Timing::Shadows, declared, value));
        }
    }

    /// A `var` or `const` declaration. A constant with no value repeats the one before it.
    pub(super) fn variables(&mut self, declaration: Node<'_>) {
        let kind = if declaration.kind() == "const_declaration" {
            DefinitionKind::Constant
        } else {
            DefinitionKind::Variable
        };
        let specs = children(declaration);
        let mut before = None;
        for &spec in &specs {
            if spec.kind() == "var_spec_list" {
                self.variables(spec);
                continue;
            }
            let names = fields(spec, "name");
            let is_global = self.out.scope() == ScopeId::ROOT;
            let whole = if specs.len() == 1 && declaration.kind() != "var_spec_list" {
                declaration
            } else {
                spec
            };
            let define = |&name| {
                (is_global && self.spelling(name) != "_")
                    .then(|| self.define(name, kind, whole, field(spec, "value")))
            };
            let ids: Vec<Option<DefinitionId>> = names.iter().map(define).collect();
            let holder = ids.first().copied().flatten();
            holder
                .into_iter()
                .for_each(|id| self.out.enter_definition(id));
            let declared = field(spec, "type").map(|it| self.type_of(Some(it)));
            let values = self.values(&listed(spec, "value"), names.len());
            holder.into_iter().for_each(|_| self.out.leave_definition());
            let declared = declared.or(before.filter(|_| values.is_empty()));
            before = declared.or(values.first().copied());
            for (index, (name, definition)) in names.into_iter().zip(ids).enumerate() {
                let value = values.get(index).copied();
                if definition.is_some() {
                    let bind = Bind {
                        definition,
                        ..Bind::variable(Timing::Hoisted, declared, value)
                    };
                    self.out.bind(self.spelling(name), bind);
                } else {
                    self.local(name, declared, value);
                }
            }
        }
    }
}
