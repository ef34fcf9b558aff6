//! Ruby.
//!
//! Constants live in [`Space::TYPE`], an instance's methods and variables in `VALUE`, and a class's own in `CLASS`.
//! A module is a trait, unless it only wraps other modules and classes. Ruby's parser, and so this extractor,
//! knows which bare names are locals: every other one is a call.

mod blocks;
mod calls;
mod classes;
mod control;
mod customs;
mod expressions;
mod literals;
mod macros;
mod methods;
mod mixins;
mod model;
mod rails;
mod rules;
mod runners;
mod suites;
mod usage;
mod variables;
mod yard;

use callweave_facts::{
    BindingId, Builder, DefinitionId, FileFacts, Language, ScopeId, ScopeKind, Space, TermId,
    Visibility, file_name,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::customs::lists;
use crate::nesting::descend;
use crate::syntax::Node;
use crate::{Grammar, Support, lowering};

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_ruby::LANGUAGE.into(), None);

const CONSTRUCTOR: &str = "initialize";
const ROOT: &str = "Object";

pub(crate) static SUPPORT: Support = Support {
    extensions: &[
        ("rb", Language::Ruby),
        ("rake", Language::Ruby),
        ("gemspec", Language::Ruby),
        ("ru", Language::Ruby),
        ("thor", Language::Ruby),
        ("Rakefile", Language::Ruby),
        ("Gemfile", Language::Ruby),
    ],
    extract: |path, _, text| extract(path, text),
    rules: || Box::<rules::RubyRules>::default(),
    customs: &customs::CUSTOMS,
    usage: &usage::USAGE,
    most_chained: usize::MAX,
    grammar: |_| &GRAMMAR,
    is_test_path,
};

fn is_test_path(path: &str) -> bool {
    let folders = || path.split('/').rev().skip(1);
    let name = file_name(path);
    let is_shipped = folders().any(|it| matches!(it, "lib" | "app"));
    let is_apart = |it: &str| matches!(it, "test" | "spec");
    path.split('/').next().is_some_and(is_apart)
        || (!is_shipped && folders().any(is_apart))
        || (!is_shipped && (name.ends_with("_test.rb") || name.ends_with("_spec.rb")))
}

struct Extractor<'t> {
    out: Builder,
    depth: u32,
    here: Context<'t>,
    /// The classes and modules that are written around the code, with their dotted names.
    nesting: Vec<(ScopeId, String)>,
    /// How often each class and module has been opened, by its dotted name.
    opened: FxHashMap<String, usize>,
    /// Each with the dotted name that its `ClassMethods` would have.
    concerns: Vec<(Holder, String)>,
    frames: Vec<Frame<'t>>,
    /// The methods and lambdas around the code.
    bodies: Vec<Body<'t>>,
    /// The bindings of each method that may stand, oldest first.
    methods: FxHashMap<(ScopeId, String, Side), Vec<BindingId>>,
    fields: variables::Fields,
    /// By the offset of the mark that opens each.
    heredocs: FxHashMap<u32, Node<'t>>,
    is_test: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    Instance,
    Class,
}

impl Side {
    fn space(self) -> Space {
        match self {
            Self::Instance => Space::VALUE,
            Self::Class => Space::CLASS,
        }
    }
}

/// What holds methods.
#[derive(Clone, Copy)]
struct Holder {
    members: ScopeId,
    /// `None` for the top of the file, and for an extension.
    definition: Option<DefinitionId>,
    instance: TermId,
    class: TermId,
}

impl Holder {
    fn this(self, side: Side) -> TermId {
        match side {
            Side::Instance => self.instance,
            Side::Class => self.class,
        }
    }
}

/// What `self`, `def` and `super` mean at some point of the code.
#[derive(Clone, Copy)]
struct Context<'t> {
    this: TermId,
    /// Which of the holder's objects `self` is, if either.
    this_side: Option<Side>,
    holder: Holder,
    /// To which side `def` adds.
    side: Side,
    visibility: Visibility,
    /// Whether a bare `module_function` is in force.
    copies_to_class: bool,
    /// Whether this is a class's body, where `attr_reader` and its like define methods.
    is_body: bool,
    is_conditional: bool,
    /// Whether this is a block that is known to be merely called, so that `def` adds to the holder around it.
    is_plain_block: bool,
    method: Option<&'t str>,
    group: Option<suites::Group>,
}

/// A scope of locals.
struct Frame<'t> {
    scope: ScopeId,
    names: FxHashSet<&'t str>,
    /// What a block that names no parameters is given.
    implicit: Option<TermId>,
    /// Whether it is a block's, which sees the locals around it.
    is_closure: bool,
}

#[derive(Default)]
struct Body<'t> {
    returned: Vec<TermId>,
    /// By position.
    yielded: Vec<Vec<TermId>>,
    block_name: Option<&'t str>,
    is_lambda: bool,
}

fn extract(path: &str, text: &str) -> FileFacts {
    let tree = GRAMMAR.parse(text);
    let mut out = lowering::begin(path, Language::Ruby, text, &tree);
    out.facts_mut().binds_late = true;
    out.share(ScopeId::ROOT, "");
    let top = Holder {
        members: ScopeId::ROOT,
        definition: None,
        instance: out.builtin(ROOT, &[]),
        class: TermId::UNKNOWN,
    };
    let mut extractor = Extractor {
        out,
        depth: 0,
        here: Context {
            this: top.instance,
            this_side: None,
            is_body: false,
            ..Context::of_body(top)
        },
        nesting: vec![(ScopeId::ROOT, String::new())],
        opened: FxHashMap::default(),
        concerns: Vec::new(),
        frames: Vec::new(),
        bodies: Vec::new(),
        methods: FxHashMap::default(),
        fields: variables::Fields::default(),
        heredocs: tree.root().map(literals::heredocs).unwrap_or_default(),
        is_test: is_test_path(path) || file_name(path).ends_with("_spec.rb"),
    };
    if let Some(root) = tree.root() {
        match path {
            model::PACKAGE => extractor.model(root),
            _ => {
                _ = extractor.within(extractor.here, ScopeKind::Block, false, |it| {
                    it.sequence(root)
                })
            }
        }
    }
    extractor.bind_fields();
    extractor.finish_concerns();
    extractor.out.finish()
}

impl Context<'_> {
    fn of_body(holder: Holder) -> Self {
        Self {
            this: holder.class,
            this_side: Some(Side::Class),
            holder,
            side: Side::Instance,
            visibility: Visibility::Public,
            copies_to_class: false,
            is_body: true,
            is_conditional: false,
            is_plain_block: false,
            method: None,
            group: None,
        }
    }

    /// Within a method of the same holder.
    fn running_on(self, side: Side) -> Self {
        Self {
            this: self.holder.this(side),
            this_side: Some(side),
            visibility: Visibility::Public,
            copies_to_class: false,
            is_body: false,
            is_conditional: true,
            is_plain_block: false,
            ..self
        }
    }

    /// Within code that runs on some other object.
    fn evaluated_on(self, this: TermId) -> Self {
        Self {
            this,
            this_side: None,
            is_body: false,
            is_conditional: true,
            ..self
        }
    }
}

impl<'t> Extractor<'t> {
    fn nested(&mut self, node: Node<'_>, walk: impl FnOnce(&mut Self) -> TermId) -> TermId {
        descend(self, |it| (&mut it.depth, &mut it.out), node.start(), walk)
    }

    /// Walks code in a new scope of locals.
    fn within<T>(
        &mut self,
        context: Context<'t>,
        kind: ScopeKind,
        is_closure: bool,
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let around = std::mem::replace(&mut self.here, context);
        let scope = self.out.open_scope(kind);
        self.out[scope].receiver = Some(context.this);
        self.frames.push(Frame {
            scope,
            names: FxHashSet::default(),
            implicit: None,
            is_closure,
        });
        let result = walk(self);
        self.frames.pop();
        self.out.close_scope();
        self.here = around;
        result
    }
}
