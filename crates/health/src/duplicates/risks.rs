//! What may go wrong in a merge.

use std::collections::BTreeMap;

use callweave_facts::{DefinitionFlags, DefinitionKind, file_name, folder_of, folders_from};
use callweave_impact::is_exported;
use callweave_index::{Link, Symbol};
use callweave_resolve::{EdgeKind, Evidence, Tree};
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::home::Home;
use super::lexer::lex;
use super::purpose::Purpose;
use super::token::Class;

/// How the names of the files end that make a folder a package of its own.
const MANIFESTS: [&str; 13] = [
    "Cargo.toml",
    "package.json",
    "go.mod",
    "pyproject.toml",
    "setup.py",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "composer.json",
    "Package.swift",
    "pubspec.yaml",
    ".csproj",
    ".gemspec",
];
/// The group's own list has the rest.
const MOST_NAMED: usize = 3;

#[derive(Serialize)]
pub struct Risk {
    pub kind: RiskKind,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RiskKind {
    OnPurpose,
    PublicApi,
    Overrides,
    /// One name means different things in different members.
    DifferentCallees,
    DifferentPackages,
    DifferentLanguages,
    DifferentSignatures,
    DifferentDecorators,
    /// A member may read what stands around it: the fields of its type, or the variables of a function.
    State,
    /// The base class gives the merged method to more than the members' types.
    Inheritance,
    DoubtfulCallers,
    /// Found by whoever selects the tests.
    Untested,
}

pub(super) fn risks_of<'g>(
    symbols: &[Symbol<'g>],
    home: &Home<'g>,
    name: &str,
    uses: &[Link<'g>],
) -> Vec<Risk> {
    let those = |holds: &dyn Fn(Symbol<'g>) -> bool| {
        listed(
            symbols
                .iter()
                .filter(|&&it| holds(it))
                .map(|it| it.qualified_name()),
        )
    };
    let differing = |value: &dyn Fn(Symbol<'g>) -> String| {
        let values: Vec<String> = symbols.iter().map(|&it| value(it)).collect();
        values
            .iter()
            .any(|it| *it != values[0])
            .then(|| listed(values))
            .flatten()
    };
    let leaves_type = !matches!(home, Home::Type(_) | Home::Base(_));
    let is_dispatched = |it: Symbol<'g>| !it.overridden().is_empty() || !it.overrides().is_empty();
    let signatures =
        differing(&signature_of).and_then(|_| listed(symbols.iter().map(|&it| header_of(it))));
    let doubtful = uses
        .iter()
        .filter(|it| it.edge.evidence == Evidence::Ambiguous)
        .count();
    let found = [
        (
            RiskKind::OnPurpose,
            "probably apart on purpose",
            Purpose::of(symbols).map(|it| it.reason().to_owned()),
        ),
        (
            RiskKind::PublicApi,
            "public, so other projects may call them; keep the names as wrappers",
            those(&is_exported),
        ),
        (
            RiskKind::Overrides,
            "they override or are overridden, so dispatch must still find them",
            those(&is_dispatched),
        ),
        (
            RiskKind::DifferentCallees,
            "one name means different things in them",
            listed(rival_meanings(symbols)),
        ),
        (
            RiskKind::DifferentPackages,
            "they are in different packages, and one would come to depend on another",
            differing(&package_of),
        ),
        (
            RiskKind::DifferentLanguages,
            "their languages differ",
            differing(&|it| it.facts.language.name().to_owned()),
        ),
        (
            RiskKind::DifferentSignatures,
            "their signatures differ",
            signatures,
        ),
        (
            RiskKind::DifferentDecorators,
            "their decorators differ",
            differing(&decorators_of),
        ),
        (
            RiskKind::State,
            "methods of types with no common base; what they use of their own must be passed in",
            those(&|it| leaves_type && it.holder().is_some()),
        ),
        (
            RiskKind::State,
            "inner functions, which may use the variables around them",
            those(&|it| it.has(DefinitionFlags::LOCAL)),
        ),
        (
            RiskKind::Inheritance,
            "the base's method would also reach, or replace, these",
            listed(bystanders(symbols, home, name)),
        ),
        (
            RiskKind::DoubtfulCallers,
            "calls that may be of something else",
            (doubtful > 0).then(|| doubtful.to_string()),
        ),
    ];
    let risks = found.into_iter().filter_map(|(kind, what, which)| {
        Some(Risk {
            kind,
            reason: format!("{what}: {}", which?),
        })
    });
    risks.collect()
}

/// The first few distinct items; `None` if there are none.
fn listed(items: impl IntoIterator<Item = String>) -> Option<String> {
    let mut seen = FxHashSet::default();
    let mut items: Vec<String> = items
        .into_iter()
        .filter(|it| seen.insert(it.clone()))
        .collect();
    if items.len() > MOST_NAMED {
        let rest = items.split_off(MOST_NAMED).len();
        items.push(format!("+{rest} more"));
    }
    (!items.is_empty()).then(|| items.join(", "))
}

fn on_one_line(text: &str) -> String {
    format!("`{}`", Vec::from_iter(text.split_whitespace()).join(" "))
}

fn header_of(symbol: Symbol<'_>) -> String {
    on_one_line(symbol.header())
}

/// Its header, without its own name and those of its parameters.
fn signature_of(symbol: Symbol<'_>) -> String {
    let (facts, header, mut tokens) = (symbol.facts, symbol.header(), Vec::new());
    let parameters = symbol
        .definition()
        .signature
        .map_or(&[][..], |it| &facts[it].parameters);
    lex(facts.language, header, &mut tokens);
    let words = tokens.iter().map(|token| {
        let word = header[token.range()].trim_start_matches('$');
        let is_named = word == symbol.name()
            || parameters
                .iter()
                .any(|it| facts[it.name].trim_start_matches('$') == word);
        if is_named && token.class != Class::Syntax {
            "_"
        } else {
            word
        }
    });
    words.collect()
}

fn decorators_of(symbol: Symbol<'_>) -> String {
    let (definition, mut tokens) = (symbol.definition(), Vec::new());
    let text = symbol.graph.text(symbol.file).map_or("", |it| it.as_str());
    let above = text
        .get(definition.span.start as usize..definition.header.start as usize)
        .unwrap_or_default();
    lex(symbol.facts.language, above, &mut tokens);
    match tokens.first().zip(tokens.last()) {
        Some((first, last)) => on_one_line(&above[first.start as usize..last.end as usize]),
        None => "none".to_owned(),
    }
}

fn package_of(symbol: Symbol<'_>) -> String {
    let graph = symbol.graph;
    let is_package = |folder: &&str| {
        let mut names = graph
            .files_in(folder)
            .into_iter()
            .map(|it| file_name(&graph.files()[it].path));
        folder.is_empty() || names.any(|name| MANIFESTS.iter().any(|it| name.ends_with(it)))
    };
    match folders_from(folder_of(symbol.path())).find(is_package) {
        None | Some("") => "the root".to_owned(),
        Some(folder) => format!("{folder}/"),
    }
}

/// The names that mean one thing in a member and something else in another, each with two of its meanings.
fn rival_meanings(symbols: &[Symbol<'_>]) -> Vec<String> {
    let mut meanings: BTreeMap<&str, BTreeMap<usize, Vec<String>>> = BTreeMap::new();
    for (place, &symbol) in symbols.iter().enumerate() {
        let links = symbol.outgoing().filter(|it| {
            it.edge.evidence != Evidence::Ambiguous
                && !matches!(it.edge.kind, EdgeKind::Override | EdgeKind::Construct)
        });
        for link in links {
            let is_shared = |it: &Symbol<'_>| {
                !it.outwards().any(|it| it == symbol)
                    && it.definition().kind != DefinitionKind::Field
                    && it.stands_alone()
            };
            let inside = link
                .target()
                .filter(is_shared)
                .map(|it| format!("{}:{}", it.path(), it.definition().line));
            let outside = link
                .outside()
                .map(|it| it.package.clone())
                .filter(|it| !it.is_empty());
            if let Some(meaning) = inside.or(outside) {
                let known = meanings
                    .entry(link.name())
                    .or_default()
                    .entry(place)
                    .or_default();
                if let Err(at) = known.binary_search(&meaning) {
                    known.insert(at, meaning);
                }
            }
        }
    }
    let rivals = meanings.into_iter().filter_map(|(name, by_member)| {
        let first = by_member.values().next()?;
        let other = by_member
            .values()
            .find(|it| it.iter().all(|it| !first.contains(it)))?;
        Some(format!("`{name}` ({} or {})", first[0], other[0]))
    });
    rivals.collect()
}

/// The base's own method of that name, and the types that derive directly from it and hold no member.
fn bystanders<'g>(symbols: &[Symbol<'g>], home: &Home<'g>, name: &str) -> Vec<String> {
    let Home::Base(base) = home else {
        return Vec::new();
    };
    let holders: FxHashSet<Symbol<'g>> = symbols.iter().filter_map(|it| it.holder()).collect();
    let own = base
        .members()
        .into_iter()
        .filter(|it| it.name() == name && !symbols.contains(it));
    let heirs = base.derived().into_iter().filter_map(Link::within);
    let heirs = heirs.filter(|it| {
        !holders.contains(base)
            && !holders.contains(it)
            && it.members().iter().all(|it| it.name() != name)
    });
    own.chain(heirs).map(Symbol::qualified_name).collect()
}
