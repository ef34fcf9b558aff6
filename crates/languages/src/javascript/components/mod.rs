//! Vue and Svelte components.
//!
//! A component is a class named after its file. Its scripts are parsed where they stand, and its template is walked
//! as the body of one of its functions, so every offset is the file's own.

mod ambient;
mod brackets;
mod elements;
mod fragments;
mod markup;
mod options;
pub(super) mod registry;
mod svelte;
mod svelte_template;
mod vue;

use callweave_facts::{
    Bind, Builder, DefinitionId, DefinitionKind, FileFacts, Language, ScopeId, Space, Span, TermId,
};
use oxc_allocator::Allocator;
use oxc_ast::ast::{Program, Statement};
use oxc_span::SourceType;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Extractor, parse};
use markup::{Markup, Tag};

/// One script for the module and one for each instance.
const MOST_SCRIPTS: usize = 2;
/// No tag's name has nearly this many dots.
const MOST_PATH_PARTS: usize = 16;

/// What the walk of a component's file knows besides.
pub(super) struct Component<'a> {
    allocator: &'a Allocator,
    id: DefinitionId,
    members: ScopeId,
    /// The names of the scripts that the template sees.
    visible: FxHashSet<String>,
    /// The components and filters of the options API, by option and name.
    registered: FxHashMap<(&'static str, String), TermId>,
    /// Each use of `$store`, with the use of `store` that it implies.
    subscriptions: Vec<(&'a str, TermId)>,
    /// Whether a ref stands for its value, as it does in Vue's templates.
    unwraps: bool,
}

struct Script<'a> {
    program: &'a Program<'a>,
    /// Whether it runs for each instance, rather than once.
    is_setup: bool,
}

pub(super) fn extract(path: &str, language: Language, text: &str) -> FileFacts {
    let allocator = Allocator::default();
    let mut out = Builder::new(path, language, text);
    let markup = markup::scan(text, language);
    if let Some((at, message)) = markup.fault {
        out.fault(at, message);
    }
    let (mut scripts, mut is_typed) = (Vec::new(), false);
    for (tag, body) in markup.scripts.iter().take(MOST_SCRIPTS) {
        let Some(source_type) = source_type(tag, text) else {
            continue;
        };
        is_typed |= source_type.is_typescript();
        let in_place = allocator.alloc_str(&(" ".repeat(body.start as usize) + body.of(text)));
        let has = |name| tag.attribute(text, name).is_some();
        scripts.push(Script {
            program: allocator.alloc(parse::program(&allocator, source_type, in_place, &mut out)),
            is_setup: match language {
                Language::Vue => has("setup"),
                _ => !has("module") && tag.attribute(text, "context") != Some("module"),
            },
        });
    }
    scripts.sort_by_key(|it| it.is_setup);
    let programs: Vec<&Program<'_>> = scripts.iter().map(|it| it.program).collect();
    let mut extractor = Extractor::new(out, text, &programs, is_typed);
    extractor.define_component(&allocator, &markup, &scripts);
    match language {
        Language::Vue => extractor.vue(&scripts, &markup.template),
        _ => extractor.svelte(&scripts, &markup.template),
    }
    extractor.finish()
}

/// `None` for a script in another language.
fn source_type(tag: &Tag, text: &str) -> Option<SourceType> {
    match tag.attribute(text, "lang").unwrap_or("js") {
        "ts" | "typescript" => Some(SourceType::ts()),
        "tsx" => Some(SourceType::tsx()),
        "js" | "jsx" | "javascript" | "babel" => Some(SourceType::jsx()),
        _ => None,
    }
}

fn camel_case(name: &str) -> String {
    let (first, rest) = name.split_once('-').unwrap_or((name, ""));
    first.to_owned() + &pascal_case(rest)
}

fn pascal_case(name: &str) -> String {
    let capitalised = |word: &str| {
        let mut letters = word.chars();
        let first = letters.next().into_iter().flat_map(char::to_uppercase);
        first.chain(letters).collect::<String>()
    };
    name.split('-').map(capitalised).collect()
}

impl<'a> Extractor<'a> {
    fn define_component(
        &mut self,
        allocator: &'a Allocator,
        markup: &Markup,
        scripts: &[Script<'a>],
    ) {
        let mut statements = scripts.iter().flat_map(|it| &it.program.body);
        let (id, members) = match statements.find_map(options::default_class) {
            Some((class, statement)) => {
                self.statement = statement;
                let id = self.class_declaration(class);
                (id, self.members_of(id))
            }
            None => {
                let name = registry::name_of(&self.out.facts().path);
                let whole = Span::new(0, self.text.len() as u32);
                let id = self.out.define(&name, DefinitionKind::Class, whole, 0);
                self.out[id].header = markup.header;
                self.out[id].doc = markup.doc;
                let doc = markup.doc.of(self.text).trim_start_matches("<!--");
                let doc = doc.trim_end_matches("-->").trim_start();
                self.out[id].summary = self.out.summary(doc.trim_start_matches("@component"));
                self.out.facts_mut().summary = self.out[id].summary;
                (id, self.members_of(id))
            }
        };
        self.export("default", Bind::item(id, Space::VALUE | Space::TYPE));
        self.component = Some(Component {
            allocator,
            id,
            members,
            visible: FxHashSet::default(),
            registered: FxHashMap::default(),
            subscriptions: Vec::new(),
            unwraps: false,
        });
    }

    fn own(&mut self) -> &mut Component<'a> {
        self.component.as_mut().expect("the file is a component")
    }

    /// Walks code that belongs to the component.
    fn within_component(&mut self, walk: impl FnOnce(&mut Self)) {
        let id = self.own().id;
        self.out.enter_definition(id);
        let was_open = std::mem::replace(&mut self.function.is_open, true);
        walk(self);
        self.function.is_open = was_open;
        self.out.leave_definition();
    }

    fn setup(&mut self, statement: &'a Statement<'a>) {
        if matches!(statement, Statement::ImportDeclaration(_)) {
            self.statement(statement);
        } else {
            self.within_component(|this| this.statement(statement));
        }
    }

    /// The names of the values that these scopes bind so far.
    fn names_in(&self, scopes: &[ScopeId]) -> FxHashSet<String> {
        let facts = self.out.facts();
        let bound = facts.bindings.iter().filter(|it| {
            let is_declared = it.definition.is_some() || it.value.is_some();
            is_declared && scopes.contains(&it.scope) && it.space.contains(Space::VALUE)
        });
        bound.map(|it| facts[it.name].to_owned()).collect()
    }

    /// The component, as its own template names it.
    fn itself(&mut self) -> TermId {
        let module = self.out.module("");
        self.out.silent_member(module, "default", Space::VALUE)
    }

    /// A call of what a tag or a directive names, under the name that is written.
    fn call_named(&mut self, callee: TermId, written: Span) {
        let name = self.out.intern(written.of(self.text));
        let kind = callweave_facts::ReferenceKind::Read;
        self.out.refer(callee, name, kind, written.start);
        self.out.call(callee, &[TermId::UNKNOWN], written.start);
    }

    /// A call of `Name` or `a.b.Name`.
    fn call_path(&mut self, path: Span) {
        let mut names = path.of(self.text).split('.');
        let first = names.next().unwrap_or_default();
        let first = self.out.name(first, Space::VALUE, path.start);
        let callee = names.take(MOST_PATH_PARTS).fold(first, |of, name| {
            self.out.member(of, name, Space::VALUE, path.start)
        });
        self.out.call(callee, &[TermId::UNKNOWN], path.start);
    }
}
