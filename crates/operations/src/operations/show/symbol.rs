use std::cmp::Reverse;

use callweave_documents::Library;
use callweave_facts::{DefinitionFlags, FileRole};
use callweave_index::{Link, Symbol};
use callweave_resolve::{EdgeKind, Evidence};
use serde::Serialize;

use super::around;
use crate::answer::{
    Card, Constants, Dispatch, Excerpt, Inbound, Mention, Outbound, Page, RouteCard,
};
use crate::documents::Naming;
use crate::operations::impact::nodes_of;
use callweave_impact::Walker;
use callweave_impact::calls::runs;

// Source is what was asked for; its relations get these parts of the room.
const CALLERS_DIVISOR: usize = 8;
const CALLEES_DIVISOR: usize = 5;
const RELATIVES_DIVISOR: usize = 10;
/// Routes are sought among so many of the likeliest dependents. `impact` goes on to the end.
const MOST_WALKED: usize = 100;

#[derive(Serialize)]
pub(super) struct SymbolView {
    #[serde(flatten)]
    card: Card,
    /// The comment above it. A docstring is part of the source.
    doc: Option<Excerpt>,
    source: Excerpt,
    constants: Constants,
    /// Members defined outside its source, as in an `impl` block.
    members: Vec<Card>,
    bases: Vec<String>,
    subtypes: Vec<Mention>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    prototypes: Vec<Mention>,
    overrides: Vec<Mention>,
    overridden_by: Vec<Mention>,
    callers: Option<Inbound>,
    callees: Option<Outbound>,
    #[serde(skip_serializing_if = "Dispatch::is_empty")]
    dispatch: Dispatch,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    routes: Vec<RouteCard>,
    /// Uses that are not calls, imports, subtypes or overrides.
    uses: Vec<Mention>,
    docs: Naming,
}

impl SymbolView {
    pub fn of<'g>(library: &Library<'g>, symbol: Symbol<'g>, line: Option<u32>) -> Self {
        let definition = symbol.definition();
        let (inside, outside): (Vec<_>, Vec<_>) = symbol
            .members()
            .into_iter()
            .partition(|it| it.parent() == Some(symbol));
        // Folded, a type reads as its outline.
        let outline = inside.iter().filter(|it| !it.has(DefinitionFlags::LOCAL));
        let mut outline: Vec<&Symbol<'_>> = outline.collect();
        outline.sort_by_key(|it| {
            let member = it.definition();
            (member.kind.is_variable(), Reverse(member.visibility))
        });
        let asked = line
            .filter(|&it| it > definition.line)
            .into_iter()
            .flat_map(around);
        let telling = asked.chain(outline.iter().map(|it| it.definition().line));

        let is_inheritance = |link: &Link<'_>| link.edge.kind == EdgeKind::Inherit;
        let is_unnamed = |link: &Link<'_>| {
            link.within()
                .is_some_and(|it| it.definition().kind.is_function())
        };
        let subtypes = symbol
            .derived()
            .into_iter()
            .filter(|it| is_inheritance(it) && !is_unnamed(it));
        let mut uses = symbol.incoming();
        uses.retain(|&link| {
            use EdgeKind::{Read, Type, Value, Write};
            matches!(link.edge.kind, Read | Write | Value | Type)
                && link.edge.evidence != Evidence::Ambiguous
                && !runs(link)
        });
        let is_callable = !definition.kind.is_variable();
        let callers = Some(Inbound::of(symbol)).filter(|it| {
            !it.sites.is_empty()
                || !it.dispatch.is_empty()
                || definition.kind.is_function() && !symbol.has(DefinitionFlags::TEST)
        });
        let mut walker = Walker::new(symbol.graph);
        if symbol.role() != FileRole::Test {
            walker.find_routes(
                &Vec::from_iter(nodes_of(symbol)),
                MOST_WALKED + inside.len(),
            );
        }
        Self {
            dispatch: Dispatch::out_of(symbol),
            routes: RouteCard::reached(&walker),
            card: Card::of(symbol),
            doc: doc_above(symbol),
            source: Excerpt::of(symbol, telling),
            constants: Constants::read_by(symbol),
            members: outside.into_iter().map(Card::of).collect(),
            bases: symbol
                .bases()
                .into_iter()
                .filter(is_inheritance)
                .map(base_name)
                .collect(),
            subtypes: Mention::places(subtypes.collect()),
            prototypes: Mention::all(symbol.prototypes()),
            overrides: Mention::all(symbol.overridden()),
            overridden_by: Mention::all(symbol.overrides()),
            callers,
            callees: (is_callable && !definition.kind.is_type()).then(|| Outbound::of(symbol)),
            uses: Mention::places(uses),
            docs: Naming::of(library, symbol),
        }
    }

    pub fn write(&self, page: &mut Page) {
        page.line(format_args!(
            "{}  {}",
            self.card.title(),
            self.card.kind.name()
        ));
        if let Some(doc) = &self.doc {
            let lines = page.allow(doc.len(), CALLERS_DIVISOR);
            doc.write(page, lines);
        }
        let lines = page.allow(self.source.len(), 1);
        self.source.write(page, lines);
        self.constants.write(page, &self.card.file, CALLEES_DIVISOR);
        page.gap();
        if !self.members.is_empty() {
            page.line(format_args!("members: {}", self.members.len()));
            page.list(&self.members, 2, |it| {
                let file = if it.file == self.card.file {
                    String::new()
                } else {
                    format!("{}:", it.file)
                };
                format!("  {file}{}  {}", it.line, it.brief())
            });
        }
        page.row("supertypes", &self.bases, CALLEES_DIVISOR);
        page.row("subtypes", &self.subtypes, RELATIVES_DIVISOR);
        page.row("declared in", &self.prototypes, RELATIVES_DIVISOR);
        page.row("overrides", &self.overrides, RELATIVES_DIVISOR);
        page.row("overridden by", &self.overridden_by, RELATIVES_DIVISOR);
        if let Some(callees) = &self.callees {
            callees.write_briefly(page, CALLEES_DIVISOR);
        }
        self.dispatch.write_receivers(page, CALLEES_DIVISOR);
        if let Some(callers) = &self.callers {
            callers.write(page, CALLERS_DIVISOR);
        }
        page.row("used in", &self.uses, RELATIVES_DIVISOR);
        RouteCard::write_row(page, &self.routes, RELATIVES_DIVISOR);
        self.docs.write(page);
    }
}

fn doc_above(symbol: Symbol<'_>) -> Option<Excerpt> {
    Some(Excerpt::new(
        symbol.graph.text(symbol.file)?,
        symbol.doc_lines()?,
        [],
    ))
}

fn base_name(link: Link<'_>) -> String {
    match (link.target(), link.outside()) {
        (Some(base), _) => Mention::of(base).to_string(),
        (None, Some(outside)) if !outside.package.is_empty() => {
            format!("{} ({})", link.name(), outside.package)
        }
        _ => link.name().to_owned(),
    }
}
