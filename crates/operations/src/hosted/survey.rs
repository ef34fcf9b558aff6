//! What questions across repositories need to know of one. Each list is the rows of one table.

use callweave_facts::{DefinitionFlags, FileId, FileRole, without_arity};
use callweave_index::words::{Word, identifiers, parts};
use callweave_index::{Graph, Symbol};
use callweave_resolve::EdgeKind;
use callweave_supply::{Inventory, Origin};
use callweave_wiring::Wiring;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::exports::package_key;
use crate::Failure;
use crate::answer::{Card, clipped};
use crate::session::Session;

const MOST_CHARACTERS: usize = 160;
/// Shorter functions are alike by chance, and no one would share them between repositories.
const LEAST_COPIED_LINES: u32 = 8;

pub struct Survey {
    pub symbols: Vec<Value>,
    pub uses: Vec<Value>,
    pub requests: Vec<Value>,
    pub prints: Vec<Value>,
    pub packages: Vec<Value>,
    /// The commit as `trends` gives it.
    pub figures: Value,
}

/// The stems of a text's words, as numbers.
pub fn words_of(text: &str) -> Vec<u32> {
    let mut words = Vec::from_iter(
        identifiers(text)
            .flat_map(|it| parts(it.1))
            .map(|it| Word::of(it).0),
    );
    words.sort_unstable();
    words.dedup();
    words
}

fn short(text: &str) -> String {
    clipped(text.trim(), MOST_CHARACTERS).replace('\0', " ")
}

fn line_of(graph: &Graph, file: FileId, line: u32) -> String {
    short(graph.text(file).map_or("", |it| it.line(line)))
}

fn symbol(symbol: Symbol<'_>) -> Value {
    let Card {
        file,
        line,
        name,
        kind,
        signature,
        summary,
        ..
    } = Card::of(symbol);
    let (name, signature, summary) = (short(&name), short(&signature), short(&summary));
    json!({
        "file": file,
        "line": line,
        "folded": callweave_index::words::fold(&short(without_arity(symbol.name()))),
        "kind": kind,
        "name_words": words_of(&name),
        "words": words_of(&format!("{name} {summary}")),
        "users": symbol.use_count(),
        "meaning": xxh3_64(format!("{name}\n{signature}\n{summary}").as_bytes()).cast_signed(),
        "name": name,
        "signature": signature,
        "summary": summary,
    })
}

fn uses(graph: &Graph, file: FileId) -> Vec<Value> {
    let mut seen = rustc_hash::FxHashSet::default();
    let links = graph
        .links(file)
        .filter(|it| !matches!(it.edge.kind, EdgeKind::Import | EdgeKind::TypeImport));
    let rows = links.filter_map(|link| {
        let outside = link.outside().filter(|it| {
            !it.package.is_empty() && !it.name.is_empty() && seen.insert((link.line(), &it.name))
        })?;
        Some(json!({
            "package": short(&package_key(&outside.package)),
            "stem": short(without_arity(outside.name.rsplit('.').next()?)),
            "name": outside.name.replace('\0', " "),
            "file": link.facts.path,
            "line": link.line(),
            "within": link.within().map(|it| short(&it.qualified_name())),
            "text": line_of(graph, file, link.line()),
        }))
    });
    rows.collect()
}

impl Survey {
    pub(super) fn of(session: &Session<'_>, inventory: &Inventory) -> Result<Self, Failure> {
        let graph: &Graph = session.graph()?;
        let own = graph.files().iter().filter(|it| {
            it.1.language.is_some()
                && !matches!(it.1.role, FileRole::Vendored | FileRole::Generated)
        });
        let own = Vec::from_iter(own.map(|it| it.0));
        let is_listed = |it: &Symbol<'_>| {
            it.role() == FileRole::Production
                && it.stands_alone()
                && !it.has(DefinitionFlags::LOCAL)
        };
        let requests = Wiring::new(graph).outgoing_requests().into_iter().map(|it| {
            let (file, text) = (&graph.files()[it.file].path, line_of(graph, it.file, it.line));
            json!({ "method": it.method, "path": short(&it.path), "file": file, "line": it.line, "text": text })
        });
        let prints = callweave_health::duplicates::prints(graph).into_iter().filter(|it| it.1 >= LEAST_COPIED_LINES).map(|(symbol, lines, print)| {
            let (file, line, name) = (symbol.path(), symbol.definition().line, short(&symbol.qualified_name()));
            json!({ "print": print.cast_signed(), "lines": lines, "file": file, "line": line, "name": name })
        });
        let packages = inventory.lockfiles.iter().flat_map(|lockfile| {
            lockfile
                .packages
                .iter()
                .filter(|it| it.origin == Origin::Registry)
                .map(|it| {
                    json!({
                        "ecosystem": lockfile.ecosystem.name(),
                        "package": short(&it.name),
                        "version": short(&it.version),
                        "file": lockfile.path,
                        "line": it.line,
                        "direct": it.is_direct,
                    })
                })
        });
        Ok(Self {
            symbols: own
                .iter()
                .flat_map(|&it| graph.symbols(it))
                .filter(is_listed)
                .map(symbol)
                .collect(),
            uses: own.iter().flat_map(|&it| uses(graph, it)).collect(),
            requests: requests.collect(),
            prints: prints.collect(),
            packages: packages.collect(),
            figures: crate::operations::point_of_head(session)?,
        })
    }
}
