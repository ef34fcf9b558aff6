//! The functions that are worth comparing.

use callweave_facts::{DefinitionFlags, DefinitionKind, FileId, FileRole};
use callweave_index::{Graph, Symbol, on_workers};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::body::{lines_of_code, read_body};
use super::fingerprint::Fingerprint;

/// A shorter body is a getter, a guard or a delegation, and a call of a shared one would be no shorter.
pub const LEAST_TOKENS: usize = 30;
/// With the signature. One long expression on a line or two is an idiom more often than a copy.
pub const LEAST_LINES: u32 = 4;

pub(super) struct Function<'g> {
    pub symbol: Symbol<'g>,
    pub lines: u32,
    pub print: Fingerprint,
}

/// By path, with holders before what they hold.
pub(super) fn functions_of(graph: &Graph, with_tests: bool) -> Vec<Function<'_>> {
    let admits = |role: FileRole| match role {
        FileRole::Production | FileRole::Example => true,
        FileRole::Test => with_tests,
        FileRole::Generated | FileRole::Vendored | FileRole::Document => false,
    };
    let of_file = |&file: &FileId| {
        let entry = &graph.files()[file];
        if entry.symbols == 0 || !admits(entry.role) {
            return Vec::new();
        }
        let is_case = |it: &Symbol<'_>| it.definition().kind == DefinitionKind::TestCase;
        let suites: FxHashSet<_> = graph
            .symbols(file)
            .filter(is_case)
            .filter_map(Symbol::parent)
            .collect();
        let symbols = graph.symbols(file).filter(|it| {
            let definition = it.definition();
            (definition.kind.is_function() || is_case(it) && !suites.contains(it))
                && !it.has(DefinitionFlags::OVERLOAD)
                && definition.span.range().len() >= LEAST_TOKENS
                && admits(it.role())
        });
        let mut symbols = symbols.peekable();
        let Some(text) = symbols.peek().and_then(|_| graph.read(file)) else {
            return Vec::new();
        };
        let mut tokens = Vec::new();
        let functions = symbols.filter_map(|symbol| {
            let body = read_body(
                symbol.facts.language,
                &text,
                symbol.definition(),
                &mut tokens,
            );
            let lines = lines_of_code(&body, &tokens);
            (tokens.len() >= LEAST_TOKENS && lines >= LEAST_LINES).then(|| Function {
                symbol,
                lines,
                print: Fingerprint::of(&tokens, xxh3_64(symbol.name().as_bytes())),
            })
        });
        functions.collect()
    };
    on_workers(|| {
        graph
            .files()
            .ids()
            .par_iter()
            .flat_map_iter(of_file)
            .collect()
    })
}
