//! The aliases of bundlers and frameworks, for a specifier that `tsconfig.json` does not explain.

use std::rc::Rc;

use callweave_facts::{folders_from, join_path};
use callweave_resolve::{Module, Project, Remembered};
use oxc_allocator::Allocator;
use oxc_ast::ast::{Expression, ObjectProperty, StringLiteral};
use oxc_ast_visit::{Visit, walk};
use oxc_span::SourceType;

use super::components::registry::nuxt_root;
use super::packages::file_at;
use super::parse;
use crate::nesting;
use crate::paths::in_folder;

const SETTINGS: [&str; 6] = [
    "svelte.config.js",
    "svelte.config.ts",
    "vite.config.ts",
    "vite.config.js",
    "vite.config.mts",
    "vue.config.js",
];

struct Alias {
    name: String,
    /// From the root of the repository.
    path: String,
    /// Whether settings or a framework say so, rather than custom.
    is_proven: bool,
}

#[derive(Default)]
pub(super) struct Aliases(Remembered<String, Rc<[Alias]>>);

impl Aliases {
    pub fn resolve(&self, project: &Project<'_>, folder: &str, specifier: &str) -> Option<Module> {
        let has_manifest = |it: &&str| project.file(&in_folder(it, "package.json")).is_some();
        let home = folders_from(folder).find(has_manifest).unwrap_or_default();
        let aliases = self
            .0
            .get(project, home.to_owned(), || aliases_of(project, home));
        aliases.iter().find_map(|alias| {
            let rest = specifier.strip_prefix(&alias.name);
            let rest = rest.filter(|it| it.is_empty() || it.starts_with('/'))?;
            let file = file_at(project, &join_path(&alias.path, rest)?)?;
            Some(if alias.is_proven {
                Module::File(file)
            } else {
                Module::Likely(Box::new(Module::File(file)))
            })
        })
    }
}

fn aliases_of(project: &Project<'_>, home: &str) -> Rc<[Alias]> {
    let texts = SETTINGS
        .iter()
        .filter_map(|it| project.text(&in_folder(home, it)));
    let texts: Vec<_> = texts.collect();
    let manifest = project
        .text(&in_folder(home, "package.json"))
        .unwrap_or_default();
    let mut all = Vec::new();
    let mut add = |name: &str, path: &str, is_proven| {
        all.extend(join_path(home, path).map(|path| Alias {
            name: name.to_owned(),
            path,
            is_proven,
        }));
    };
    for (name, path) in texts.iter().flat_map(|it| written_aliases(it)) {
        add(
            name.trim_end_matches(['/', '*']),
            path.trim_end_matches('*'),
            true,
        );
    }
    let moves_library = texts.iter().any(|it| it.contains("files:"));
    add(
        "$lib",
        "src/lib",
        manifest.contains("\"@sveltejs/kit\"") && !moves_library,
    );
    add("@", "src", manifest.contains("\"@vue/cli-service\""));
    if nuxt_root(project, home) == Some(home) {
        for name in ["~", "@"] {
            ["app", "src", ""].iter().for_each(|it| add(name, it, true));
            add(&name.repeat(2), "", true);
        }
    }
    all.into()
}

/// The entries of each `alias` table. A path is the strings of its expression, as in `resolve(here, "src")`.
fn written_aliases(text: &str) -> Vec<(String, String)> {
    let (allocator, mut tables) = (Allocator::default(), Tables::default());
    if nesting::check(text, nesting::MOST_CHAINED).is_ok() {
        tables.visit_program(&parse::parse(&allocator, text, SourceType::ts()).program);
    }
    tables.0
}

#[derive(Default)]
struct Tables(Vec<(String, String)>);

impl<'a> Visit<'a> for Tables {
    fn visit_object_property(&mut self, property: &ObjectProperty<'a>) {
        let (true, Expression::ObjectExpression(table)) = (
            property.key.is_specific_static_name("alias"),
            &property.value,
        ) else {
            return walk::walk_object_property(self, property);
        };
        for entry in table.properties.iter().filter_map(|it| it.as_property()) {
            let mut strings = Strings::default();
            strings.visit_expression(&entry.value);
            // A bare name, or what `require.resolve` is given, is another package.
            let is_package = match &entry.value {
                Expression::StringLiteral(it) => !it.value.contains('/') && it.value != "src",
                Expression::CallExpression(it) => {
                    it.callee.is_specific_member_access("require", "resolve")
                }
                _ => false,
            };
            if let Some(name) = entry
                .key
                .static_name()
                .filter(|_| !strings.0.is_empty() && !is_package)
            {
                self.0.push((name.into_owned(), strings.0.join("/")));
            }
        }
    }
}

#[derive(Default)]
struct Strings(Vec<String>);

impl Visit<'_> for Strings {
    fn visit_string_literal(&mut self, literal: &StringLiteral<'_>) {
        self.0.push(literal.value.to_string());
    }
}
