//! What a call in a sketch is of, by the graph's edges.

use callweave_facts::{DefinitionKind, Family, FileFacts, FileId, without_arity};
use callweave_index::{Graph, Link, Symbol};
use callweave_resolve::{EdgeKind, Evidence};
use callweave_wiring::sketch::{Expr, Word};
use rustc_hash::FxHashMap;

use super::names::{Called, dotted, whole_name};
use super::value::Value;

/// A call through an interface with more implementations says little of which one runs.
const MOST_OVERRIDES: usize = 3;

/// A file's call sites by line.
pub(super) struct Sites<'g> {
    facts: &'g FileFacts,
    by_line: FxHashMap<u32, Vec<Link<'g>>>,
}

#[derive(Default)]
pub(super) struct Callee<'g> {
    pub called: Called,
    /// The project's function or type that it is, or is likely to be.
    pub symbol: Option<Symbol<'g>>,
}

impl<'g> Sites<'g> {
    pub fn of(graph: &'g Graph, file: FileId, facts: &'g FileFacts) -> Self {
        let mut by_line = FxHashMap::<_, Vec<_>>::default();
        for link in graph
            .links(file)
            .filter(|it| matches!(it.edge.kind, EdgeKind::Call | EdgeKind::Apply))
        {
            by_line.entry(link.line()).or_default().push(link);
        }
        Self { facts, by_line }
    }

    /// `value` is that of the callee's expression, and `is_local` whether that is a variable of the function.
    pub fn callee(&self, expr: &Expr, value: &Value, is_local: bool) -> Callee<'g> {
        let Some(Word { text, line, .. }) = expr.word() else {
            return Callee::default();
        };
        let links = self.by_line.get(line).into_iter().flatten().copied();
        let links: Vec<Link<'g>> = links
            .filter(|it| without_arity(it.name()).rsplit(['\\', ':']).next() == Some(text))
            .collect();
        let own = links
            .iter()
            .filter(|it| it.edge.evidence <= Evidence::Inferred)
            .find_map(|it| Some((it.target()?, it.edge.evidence)));
        let mut called = Called {
            is_method: matches!(expr, Expr::Member(..)),
            ..Called::default()
        };
        let outside: Vec<_> = links.iter().filter_map(|it| it.outside()).collect();
        // One line may call two things of one name.
        match own {
            Some((symbol, Evidence::Exact))
                if outside.is_empty() && !symbol.definition().kind.is_variable() =>
            {
                let module = symbol.path().rsplit_once('.').map_or("", |it| it.0);
                called.own = Some(dotted(&format!(
                    "{}.{}",
                    module.trim_end_matches("/__init__"),
                    symbol.qualified_name()
                )));
            }
            _ => {
                called
                    .names
                    .extend(outside.iter().map(|it| whole_name(it, text)));
                let names_imports = matches!(
                    self.facts.language.family(),
                    Family::Python | Family::JavaScript | Family::Go | Family::Rust
                );
                let is_resolved = names_imports && outside.iter().any(|it| !it.package.is_empty());
                match &value.path {
                    Some(path) if !is_resolved && !is_local => called.names.push(path.to_string()),
                    // For the patterns that are about a method alone.
                    _ if called.is_method => called.names.push(format!("_.{text}")),
                    _ => {}
                }
            }
        }
        Callee {
            called,
            symbol: own.map(|it| it.0),
        }
    }
}

/// The functions that a call of a symbol may run.
pub(super) fn bodies_of(symbol: Symbol<'_>) -> Vec<Symbol<'_>> {
    match symbol.definition().kind {
        DefinitionKind::Method => {
            let overrides = Some(symbol.overrides()).filter(|it| it.len() <= MOST_OVERRIDES);
            std::iter::once(symbol)
                .chain(overrides.into_iter().flatten())
                .collect()
        }
        kind if kind.is_type() => {
            let members = symbol
                .graph
                .symbols(symbol.file)
                .filter(|it| it.parent() == Some(symbol));
            members
                .filter(|it| it.definition().kind == DefinitionKind::Constructor)
                .collect()
        }
        _ => vec![symbol],
    }
}
