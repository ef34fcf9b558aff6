//! Bash, and the tests of Bats.
//!
//! A function lives in [`Space::VALUE`], and a variable in `FIELD`. A `source` is a glob. Each script also shares
//! its functions in a namespace, which every other searches last and in doubt, since a script that is sourced sees
//! the functions of whichever sourced it.

mod bats;
mod commands;
mod customs;
mod programs;
mod rules;
mod statements;
mod usage;
mod words;

use callweave_facts::{
    Bind, BindingFlags, Builder, DefinitionId, DefinitionKind, FileFacts, FileRole, Language,
    ScopeId, Space, Span, StrId, Term, TermId, file_name,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::nesting::descend;
use crate::syntax::Node;
use crate::{Grammar, Support, comments, lowering};

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_bash::LANGUAGE.into(), None);

pub(crate) static SUPPORT: Support = Support {
    extensions: &[
        ("sh", Language::Bash),
        ("bash", Language::Bash),
        ("bats", Language::Bash),
    ],
    extract,
    rules: || Box::new(rules::BashRules),
    customs: &customs::CUSTOMS,
    usage: &usage::USAGE,
    most_chained: usize::MAX,
    grammar: |_| &GRAMMAR,
    is_test_path: |path| is_bats(path) || path.ends_with("_test.sh") || path.contains("/test/"),
};

/// The name under which a script binds itself, for those that run it.
const SCRIPT: &str = "<script>";
/// The namespaces of shared functions. Only tests search the second.
const SHARED: [&str; 2] = ["<functions>", "<test functions>"];

struct Extractor {
    out: Builder,
    depth: u32,
    /// While the code in a string is walked, the offset at which that starts.
    quoted_at: Option<u32>,
    /// The scope in which the functions are shared.
    shared: Option<ScopeId>,
    /// Where a function's name is bound: the root, or the test or the subshell around it.
    home: ScopeId,
    /// The function or the test around the code.
    function: Option<ScopeId>,
    /// How many branches the code stands in.
    branches: u32,
    /// The variables that have a definition.
    variables: FxHashSet<String>,
    /// The functions so far.
    functions: FxHashSet<String>,
    /// What each variable holds, as [`words`] spells it.
    values: FxHashMap<String, String>,
    /// The working folder, after a `cd` that surely runs.
    folder: Option<String>,
    /// Each test's title, by its offset.
    titles: FxHashMap<u32, String>,
}

fn is_bats(path: &str) -> bool {
    path.ends_with(".bats")
}

/// Respells what the grammar refuses and Bash does not: CRLF, and `${text:$offset}`. Offsets stay as they were.
fn for_grammar(text: &str) -> String {
    let mut plain = text.replace("\\\r\n", " \\\n").replace("\r\n", " \n");
    for (at, _) in text.match_indices(":$") {
        let before =
            text[..at].trim_end_matches(|it: char| it.is_ascii_alphanumeric() || it == '_');
        if before.ends_with("${") {
            plain.replace_range(at..=at, "+");
        }
    }
    plain
}

fn extract(path: &str, language: Language, text: &str) -> FileFacts {
    let (plain, titles) = bats::as_functions(for_grammar(text), is_bats(path));
    let tree = GRAMMAR.parse(&plain);
    let mut extractor = Extractor {
        out: lowering::begin(path, language, text, &tree),
        depth: 0,
        quoted_at: None,
        shared: None,
        home: ScopeId::ROOT,
        function: None,
        branches: 0,
        variables: FxHashSet::default(),
        functions: FxHashSet::default(),
        values: FxHashMap::default(),
        folder: None,
        titles,
    };
    extractor.share(path);
    if !is_bats(path) {
        let script = extractor.define_script(path, text);
        extractor.out.enter_definition(script);
    }
    tree.root().into_iter().for_each(|it| extractor.walk(it));
    extractor.doubt_redefined();
    extractor.out.finish()
}

impl Extractor {
    fn walk(&mut self, node: Node<'_>) {
        let at = self.at(node);
        descend(
            self,
            |it| (&mut it.depth, &mut it.out),
            at,
            |this| {
                this.lower(node);
                TermId::NOTHING
            },
        );
    }

    fn at(&self, node: Node<'_>) -> u32 {
        self.quoted_at.unwrap_or(0) + node.start()
    }

    fn share(&mut self, path: &str) {
        let own = usize::from(crate::role_of(path, "") == FileRole::Test);
        for namespace in &SHARED[..=own] {
            let module = self.out.module(namespace);
            let module = self.out.term(Term::Likely(module));
            self.out.glob(ScopeId::ROOT, module, true);
        }
        if !is_bats(path) {
            self.shared = Some(self.out.open_namespace(SHARED[own]));
            self.out.close_scope();
        }
    }

    /// The script is a symbol, which holds its top-level commands and is called by those that run it.
    fn define_script(&mut self, path: &str, text: &str) -> DefinitionId {
        let whole = Span::new(0, text.len() as u32);
        let id = self
            .out
            .define(file_name(path), DefinitionKind::Module, whole, 0);
        let first_line = text.lines().next().filter(|it| it.starts_with("#!"));
        self.out[id].header.end = first_line.map_or(0, str::len) as u32;
        let is_setting = |line: &&str| {
            line.trim().is_empty() || line.starts_with("#!") || line.contains("shellcheck ")
        };
        let lines = text.lines().skip_while(is_setting);
        let comment: Vec<&str> = lines.take_while(|it| it.starts_with('#')).collect();
        if !comment
            .iter()
            .any(|it| it.contains("Copyright") || it.contains("SPDX"))
        {
            self.out[id].summary = comments::summary(&mut self.out, &comment.join("\n"));
            self.out.facts_mut().summary = self.out[id].summary;
        }
        let flags = BindingFlags::UNLISTED;
        self.out.bind(
            SCRIPT,
            Bind {
                flags,
                ..Bind::item(id, Space::VALUE)
            },
        );
        id
    }

    /// Of a function's several definitions, the one that ran last holds. A call that sees more than one is in doubt.
    fn doubt_redefined(&mut self) {
        let bindings = &mut self.out.facts_mut().bindings;
        let mut counts: FxHashMap<(ScopeId, StrId), u32> = FxHashMap::default();
        for it in bindings.iter().filter(|it| it.space == Space::VALUE) {
            *counts.entry((it.scope, it.name)).or_default() += 1;
        }
        for it in bindings.iter_mut().filter(|it| it.space == Space::VALUE) {
            it.flags
                .set(BindingFlags::DORMANT, counts[&(it.scope, it.name)] > 1);
        }
    }
}
