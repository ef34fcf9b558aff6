//! The dependencies between folders, as a graph whose boxes open.

use callweave_operations::views::{Package, Packages, Tie};
use maud::{Markup, html};

use super::matrix;
use super::{Drawn, Group, Page, View};
use crate::Query;
use crate::drawing::layered::{self, Arrow, Node};
use crate::kept::Lane;
use crate::visit::Visit;
use crate::widgets as w;

pub(crate) static VIEW: View = View {
    slug: "packages",
    title: "Package graph",
    group: Some(Group::Structure),
    draw,
};

const MOST_BOXES: usize = 30;
/// More than about three arrows to two boxes is a tangle that no layout makes readable.
const ARROWS_TO_TWO_BOXES: usize = 3;
const LEAST_ARROWS: usize = 24;
const MOST_OPENED: usize = 20;

/// The places of the most connected, in their order.
pub(crate) fn busiest(found: &Packages, most: usize) -> Vec<usize> {
    let mut weights = vec![0; found.packages.len()];
    for tie in &found.ties {
        weights[tie.from] += tie.sites.len();
        weights[tie.to] += tie.sites.len();
    }
    let mut places = Vec::from_iter(0..weights.len());
    places.sort_by_key(|&it| std::cmp::Reverse(weights[it]));
    places.truncate(most);
    places.sort_unstable();
    places
}

pub(crate) fn label(found: &Packages, package: &Package) -> String {
    match &package.path[found.folder.len()..] {
        "*" => "(files here)".to_owned(),
        path => path.to_owned(),
    }
}

pub(crate) fn is_broken(tie: &Tie) -> bool {
    tie.sites.iter().any(|it| it.broken_rule.is_some())
}

pub(crate) fn no_packages() -> Markup {
    w::empty(
        "There is no production code here",
        "Tests, examples and generated files are left out. Choose a folder above.",
    )
}

fn picture(found: &Packages, query: &Query) -> Markup {
    let shown = busiest(found, MOST_BOXES);
    let place = |it: usize| shown.binary_search(&it).ok();
    let mut ties = Vec::from_iter(
        found
            .ties
            .iter()
            .filter(|it| place(it.from).and(place(it.to)).is_some()),
    );
    // Each box keeps its heaviest tie, so that none looks as if it stood alone.
    let heaviest = Vec::from_iter(shown.iter().filter_map(|&end| {
        let own = ties.iter().filter(|it| it.from == end || it.to == end);
        own.max_by_key(|it| it.sites.len())
            .map(|it| (it.from, it.to))
    }));
    ties.sort_by_key(|it| {
        std::cmp::Reverse((
            heaviest.contains(&(it.from, it.to)),
            is_broken(it),
            it.sites.len(),
        ))
    });
    ties.truncate((shown.len() * ARROWS_TO_TWO_BOXES / 2).max(LEAST_ARROWS));
    let most = ties.iter().map(|it| it.sites.len()).max().unwrap_or(1);
    let arrows = ties.iter().map(|tie| {
        let style = if is_broken(tie) {
            "broken"
        } else if tie.is_firm {
            "exact"
        } else {
            "inferred"
        };
        let [from, to] = [tie.from, tie.to].map(|it| &found.packages[it].path);
        Arrow {
            from: place(tie.from).unwrap_or_default(),
            to: place(tie.to).unwrap_or_default(),
            is_back: tie.to < tie.from,
            class: format!(
                "{style}{}",
                if 3 * tie.sites.len() > most && most > 3 {
                    " heavy"
                } else {
                    ""
                }
            ),
            title: format!(
                "{from} depends on {to} in {}",
                w::count(tie.sites.len(), "place")
            ),
        }
    });
    let nodes = shown.iter().map(|&it| &found.packages[it]).map(|package| {
        let opens = package.path.ends_with(['/', '*']) && query.all("open").count() < MOST_OPENED;
        Node {
            label: label(found, package),
            detail: w::count(package.files, "file"),
            class: "",
            action: opens.then(|| ("Expand", VIEW.at(&query.clone().and("open", &package.path)))),
            address: w::address_of_file(
                Some(package.path.trim_end_matches('*'))
                    .filter(|it| !it.is_empty())
                    .unwrap_or("."),
            ),
        }
    });
    html! {
        (layered::draw("Dependencies, from left to right", &Vec::from_iter(nodes), &Vec::from_iter(arrows)))
        (layered::legend(&[("exact", "imports"), ("exact heavy", "many"), ("inferred", "only lazily, or for types"), ("broken", "breaks a boundary")]))
        @if ties.len() < found.ties.len() || shown.len() < found.packages.len() {
            p.quiet {
                "Drawn: " (shown.len()) " of " (w::count(found.packages.len(), "part")) ", and the " (ties.len()) " heaviest of "
                (w::count(found.ties.len(), "dependency")) ". " a href=(matrix::VIEW.at(&query.without("open"))) { "The matrix" } " has the rest."
            }
        }
    }
}

fn draw(visit: &Visit<'_>) -> Drawn {
    let query = visit.query.keeping(|it, _| it == "folder" || it == "open");
    let drawn = visit.keep(query.to_string(), (&[], Lane::Quick), move |views| {
        let found = views.packages(
            query.get("folder"),
            &Vec::from_iter(query.all("open").take(MOST_OPENED).map(str::to_owned)),
        )?;
        let picture = if found.packages.is_empty() {
            no_packages()
        } else {
            picture(&found, &query)
        };
        Ok((found.folder, picture))
    })?;
    let (folder, picture) = &*drawn;
    let body = html! {
        div.row {
            (w::crumbs(visit, folder, |it| VIEW.at(&Query::default().and("folder", it))))
            @for open in visit.query.all("open").take(MOST_OPENED) {
                @let closed = visit.query.keeping(|name, it| name != "open" || !it.starts_with(open));
                a.button href=(visit.here(&closed)) { "Collapse " (open) }
            }
        }
        (picture)
    };
    Ok(Page::new(VIEW.title, body)
        .led("What depends on what, in production code. Click a folder to see what is in it."))
}
