//! The calls of a symbol.

use callweave_facts::FileRole;
use callweave_index::Symbol;
use callweave_resolve::Evidence;
use serde::Serialize;

use super::{BlindSpots, Dispatch, Mention, Page, Site, write_sites};
use callweave_impact::calls::calls_of;

// What each group gets of the room that direct calls from production code get.
const DISPATCH_DIVISOR: usize = 2;
const TESTS_DIVISOR: usize = 5;
const DOUBTFUL_DIVISOR: usize = 3;

#[derive(Serialize)]
pub(crate) struct Inbound {
    /// Direct calls, then calls by dispatch, then ambiguous ones; each with production code first.
    pub sites: Vec<Site>,
    #[serde(skip_serializing_if = "Dispatch::is_empty")]
    pub dispatch: Dispatch,
    #[serde(flatten)]
    blind_spots: BlindSpots,
}

impl Inbound {
    pub fn of(symbol: Symbol<'_>) -> Self {
        let sites = calls_of(symbol).into_iter().map(|call| Site {
            via: call.via.map(Mention::of),
            ..Site::of(call.link)
        });
        let mut sites: Vec<Site> = sites.collect();
        sites.sort_by(|a, b| (group(a), a.order()).cmp(&(group(b), b.order())));
        Self {
            sites,
            dispatch: Dispatch::towards(symbol),
            blind_spots: BlindSpots::of(symbol.graph, Some(symbol.name())),
        }
    }

    pub fn write(&self, page: &mut Page, divisor: usize) {
        let sites: Vec<&Site> = self.sites.iter().collect();
        let found_none = sites
            .first()
            .is_none_or(|it| it.evidence == Evidence::Ambiguous)
            && self.dispatch.is_empty();
        if found_none {
            page.line("no callers found");
        }
        let is_test = |site: &Site| group(site) == Group::Direct && site.role == FileRole::Test;
        for sites in sites.chunk_by(|a, b| (group(a), is_test(a)) == (group(b), is_test(b))) {
            let (heading, part) = match group(sites[0]) {
                Group::Direct if is_test(sites[0]) => ("called by tests".to_owned(), TESTS_DIVISOR),
                Group::Direct => ("callers".to_owned(), 1),
                Group::Through(base) => (format!("by dispatch through {base}"), DISPATCH_DIVISOR),
                Group::Doubtful => (
                    "ambiguous, may call something else".to_owned(),
                    DOUBTFUL_DIVISOR,
                ),
            };
            let inferred = sites
                .iter()
                .filter(|it| it.evidence == Evidence::Inferred)
                .count();
            page.line(match inferred {
                0 => format!("{heading}: {}", sites.len()),
                _ => format!(
                    "{heading}: {} exact, {inferred} inferred",
                    sites.len() - inferred
                ),
            });
            write_sites(page, sites, divisor * part);
        }
        self.dispatch
            .write_senders(page, divisor * DISPATCH_DIVISOR);
        self.blind_spots.write(page, found_none);
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Group<'s> {
    Direct,
    Through(&'s Mention),
    Doubtful,
}

fn group(site: &Site) -> Group<'_> {
    match &site.via {
        _ if site.evidence == Evidence::Ambiguous => Group::Doubtful,
        Some(base) => Group::Through(base),
        None => Group::Direct,
    }
}
