use callweave_facts::{DefinitionFlags, FileId, FileRole};
use callweave_impact::calls::calls_of;
use callweave_impact::{MentionKind, Node, Risk, Selection, Walker, mentions_of};
use callweave_index::{Graph, Link, Symbol};
use callweave_resolve::{EdgeKind, Evidence, Site as Origin};
use callweave_search::Target;
use clap::Args;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::refs::imports_of;
use crate::answer::{
    Answer, Binding, BlindSpots, Card, Dispatch, Mention, Page, RouteCard, Site, SiteKind,
    TestPlan, count, risk_line, write_sites,
};
use crate::catalogue::Operation;
use crate::documents::{Documented, Label, USE_HEADINGS};
use crate::hosted::Elsewhere;
use crate::measured::{Coverage, Measured};
use crate::noted::Attached;
use crate::session::Session;
use crate::targets::{Others, choose_all};
use crate::{Failure, Toolset};

/// In the order in which a change is likely to concern them, each with its part of the room.
const HEADINGS: [(&str, usize); 13] = [
    ("calls", 1),
    ("overrides and subtypes", 2),
    ("declared by", 2),
    ("calls by dispatch", 2),
    ("other uses", 2),
    ("mocks", 2),
    ("calls in tests", 3),
    ("imports", 3),
    ("named in strings", 4),
    ("named in docs", 4),
    ("named in comments", 6),
    ("ambiguous, may mean something else", 4),
    ("unresolved calls of that name", 6),
];
const FURTHER_DIVISOR: usize = 3;
const MOST_FURTHER_LISTED: usize = 8;
const DISTANCES_LISTED: u32 = 3;
const TESTS_DIVISOR: usize = 3;

/// Before a change: what depends on it, every place to edit, the tests to run, and the risk.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Impact {
    /// The symbols or files that will change
    #[arg(value_name = "TARGET", required = true)]
    targets: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Reach {
    targets: Vec<Subject>,
    /// Why each target that was not found is missing.
    missing: Vec<String>,
    /// All that a rename or a new signature must touch, in the order of the headings.
    sites: Vec<Site>,
    /// Production code, nearest first.
    dependents: Vec<Dependent>,
    /// What sends to a target by name or by request.
    #[serde(skip_serializing_if = "Dispatch::is_empty")]
    dispatch: Dispatch,
    /// Likeliest first.
    routes: Vec<RouteCard>,
    #[serde(flatten)]
    plan: TestPlan,
    risk: Risk,
    #[serde(skip_serializing_if = "Binding::is_empty")]
    decisions: Binding,
    #[serde(flatten)]
    notes: Attached,
    #[serde(flatten)]
    blind_spots: BlindSpots,
    #[serde(flatten)]
    elsewhere: Elsewhere,
    /// What else may call it unseen.
    cautions: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
    /// False if no code is concerned, so that the risk and the tests say nothing.
    #[serde(skip)]
    is_code: bool,
}

#[derive(Serialize)]
struct Subject {
    #[serde(flatten)]
    what: What,
    coverage: Option<Coverage>,
    other_matches: Others,
}

#[derive(Serialize)]
#[serde(untagged)]
enum What {
    Symbol(Card),
    Path { file: String },
    Item(Label),
}

#[derive(Serialize)]
struct Dependent {
    #[serde(flatten)]
    place: Mention,
    distance: u32,
    evidence: Evidence,
}

/// A file's code: its top, and each symbol in it.
pub(super) fn nodes_in(graph: &Graph, file: FileId) -> impl Iterator<Item = Node<'_>> {
    let symbols = graph
        .symbols(file)
        .filter(|it| !it.has(DefinitionFlags::LOCAL));
    std::iter::once(Node::top(file)).chain(symbols.map(Node::of))
}

/// A symbol, and a type's members.
pub(super) fn nodes_of(symbol: Symbol<'_>) -> impl Iterator<Item = Node<'_>> {
    let members = symbol.definition().kind.is_type().then(|| symbol.members());
    std::iter::once(symbol)
        .chain(members.into_iter().flatten())
        .map(Node::of)
}

impl Operation for Impact {
    const NAME: &str = "impact";
    const TOOLSET: Option<Toolset> = Some(Toolset::Core);
    type Answer = Reach;

    fn run(&self, session: &Session<'_>) -> Result<Reach, Failure> {
        let mut documented = Documented::new(session)?;
        let (chosen, missing) = choose_all(session, &self.targets, &mut documented)?;
        let graph: &Graph = session.graph()?;
        let measured = Measured::new(session.project, graph);
        let (mut targets, mut seeds, mut sites, mut cautions) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut dispatch = Dispatch::default();
        for (_, target, other_matches) in chosen {
            let mut of_files = |file: String, files: &[FileId]| {
                seeds.extend(files.iter().flat_map(|&it| nodes_in(graph, it)));
                sites.extend(uses_of_files(graph, files).into_iter().map(Site::of));
                (
                    What::Path { file },
                    files
                        .first()
                        .filter(|_| files.len() == 1)
                        .map(|&it| Node::top(it)),
                )
            };
            let (what, node) = match target {
                Target::File(file) => of_files(graph.files()[file].path.clone(), &[file]),
                Target::Folder(folder) => {
                    of_files(format!("{folder}/"), graph.files().below(&folder))
                }
                Target::Symbol(symbol) => {
                    seeds.extend(nodes_of(symbol));
                    let senders = Dispatch::towards(symbol);
                    cautions.extend(caution(symbol).filter(|_| senders.is_empty()));
                    dispatch.extend(senders);
                    sites.extend(checklist(symbol));
                    (What::Symbol(Card::of(symbol)), Some(Node::of(symbol)))
                }
            };
            targets.push(Subject {
                what,
                coverage: node.and_then(|it| measured.coverage(it)),
                other_matches,
            });
        }
        for (position, label, other_matches) in documented.labels() {
            targets.insert(
                position,
                Subject {
                    what: What::Item(label),
                    coverage: None,
                    other_matches,
                },
            );
        }
        seeds.extend(documented.readers());
        let mut sites = documented.with_sites(sites);
        sites.sort_by(|a, b| (heading(a), a.order()).cmp(&(heading(b), b.order())));
        let mut seen = FxHashSet::default();
        sites.retain(|it| seen.insert((it.file.clone(), it.line)));

        let mut walker = Walker::new(graph);
        let selection = Selection::of(&mut walker, &seeds);
        let dependents = selection.dependents.iter().map(|it| Dependent {
            place: it.node.symbol.map_or_else(
                || Mention::top(&graph.files()[it.node.file].path),
                Mention::of,
            ),
            distance: it.distance,
            evidence: it.evidence,
        });
        let further = documented.further().into_iter();
        let further = further.map(|(place, distance, evidence)| Dependent {
            place,
            distance,
            evidence,
        });
        let mut dependents: Vec<Dependent> = dependents.chain(further).collect();
        dependents.sort_by_key(|it| it.distance);
        let mut files: Vec<FileId> = seeds.iter().map(|it| it.file).collect();
        files.dedup();
        Ok(Reach {
            targets,
            missing,
            sites,
            dependents,
            dispatch,
            routes: RouteCard::reached(&walker),
            plan: TestPlan::of(graph, &selection, files, &measured),
            risk: Risk::of(&mut walker, &seeds, measured.is_covered(&seeds)),
            blind_spots: BlindSpots::of(graph, None),
            decisions: Binding::on(session.project, graph, &seeds),
            notes: Attached::to_code(session.project, graph, &seeds),
            elsewhere: Elsewhere::of(session.project, seeds.iter().filter_map(|it| it.symbol)),
            cautions,
            notice: measured.notice(),
            is_code: !seeds.is_empty() || !documented.has_any(),
        })
    }
}

fn checklist(symbol: Symbol<'_>) -> Vec<Site> {
    let graph = symbol.graph;
    let by_dispatch = calls_of(symbol).into_iter().filter(|it| it.via.is_some());
    let mut sites: Vec<Site> = by_dispatch
        .map(|it| Site {
            via: it.via.map(Mention::of),
            ..Site::of(it.link)
        })
        .collect();
    let overrides = symbol
        .overrides()
        .into_iter()
        .filter(|_| symbol.definition().kind.is_function());
    sites.extend(
        std::iter::once(symbol)
            .chain(overrides)
            .flat_map(Symbol::incoming)
            .map(Site::of),
    );
    for declared in [symbol.prototypes(), symbol.overridden()].concat() {
        sites.push(Site::at(
            graph,
            declared.file,
            declared.definition().line,
            SiteKind::Declaration,
            Evidence::Exact,
        ));
    }
    let mentions = mentions_of(symbol).into_iter();
    sites.extend(mentions.map(|it| {
        Site::at(
            graph,
            it.file,
            it.line,
            SiteKind::Text(it.kind),
            Evidence::Inferred,
        )
    }));
    let files: Vec<FileId> = graph
        .files_with_unresolved(symbol.name())
        .into_iter()
        .map(|it| it.0)
        .collect();
    let unresolved = graph.links_where(&files, |it| {
        (it.kind, it.evidence) == (EdgeKind::Call, Evidence::Unresolved)
    });
    let is_akin = |it: &Link<'_>| {
        it.name() == symbol.name() && it.facts.language.family() == symbol.facts.language.family()
    };
    sites.extend(unresolved.into_iter().filter(is_akin).map(Site::of));
    sites
}

/// The imports of some files, and the uses of their symbols, from elsewhere.
fn uses_of_files<'g>(graph: &'g Graph, files: &[FileId]) -> Vec<Link<'g>> {
    let own: FxHashSet<FileId> = files.iter().copied().collect();
    let symbols = files.iter().flat_map(|&it| graph.symbols(it));
    let users: FxHashSet<FileId> = symbols
        .flat_map(|it| graph.files_using(it.id()))
        .map(|it| it.0)
        .collect();
    let mut users: Vec<FileId> = users.difference(&own).copied().collect();
    users.sort_by(|&a, &b| graph.files().order(a, b));
    let mut links = graph.links_where(&users, |edge| {
        let is_spelled = matches!(edge.site, Origin::Reference(_)) || edge.kind == EdgeKind::Override;
        is_spelled && matches!(edge.target, callweave_resolve::Target::Symbol(it) if own.contains(&it.file))
    });
    links.extend(imports_of(graph, files));
    links
}

fn caution(symbol: Symbol<'_>) -> Option<String> {
    let (name, definition) = (symbol.qualified_name(), symbol.definition());
    let is_called = || {
        calls_of(symbol)
            .iter()
            .any(|it| it.link.role() != FileRole::Test)
    };
    let outside = || {
        symbol
            .holder()?
            .bases()
            .into_iter()
            .find(|it| it.edge.evidence == Evidence::External)
    };
    if !definition.kind.is_function() || symbol.has(DefinitionFlags::TEST) {
        None
    } else if symbol
        .incoming()
        .iter()
        .any(|it| it.edge.kind == EdgeKind::Value)
    {
        Some(format!(
            "`{name}` is passed or stored, and calls through that are not seen"
        ))
    } else if (callweave_languages::customs_of(symbol.facts.language).is_implicit)(symbol.name())
        && symbol.name() != "__init__"
    {
        Some(format!(
            "the language may call `{name}` with no call in the source"
        ))
    } else if is_called() {
        None
    } else if !definition.decorators.is_empty() {
        Some(format!(
            "a decorator may hand `{name}` to a framework that calls it"
        ))
    } else {
        outside().map(|base| {
            format!(
                "`{}`, a base from outside the project, may call `{name}`",
                base.name()
            )
        })
    }
}

/// An index into [`HEADINGS`], followed by [`USE_HEADINGS`].
fn heading(site: &Site) -> usize {
    use EdgeKind::{Apply, Call, Construct, Import, Inherit, Lambda, Override, TypeImport};
    match site.kind {
        _ if site.evidence == Evidence::Unresolved => 12,
        _ if site.evidence == Evidence::Ambiguous => 11,
        _ if site.via.is_some() => 3,
        SiteKind::Edge(Call | Construct | Apply) if site.role == FileRole::Test => 6,
        SiteKind::Edge(Call | Construct | Apply) => 0,
        SiteKind::Edge(Override | Inherit | Lambda) => 1,
        SiteKind::Declaration => 2,
        SiteKind::Edge(Import | TypeImport) => 7,
        SiteKind::Edge(_) | SiteKind::Dispatch => 4,
        SiteKind::Use(kind) => HEADINGS.len() + kind.heading(),
        SiteKind::Text(MentionKind::Mock) => 5,
        SiteKind::Text(MentionKind::String) => 8,
        SiteKind::Text(MentionKind::Doc) => 9,
        SiteKind::Text(MentionKind::Comment) => 10,
    }
}

impl Answer for Reach {
    fn write(&self, page: &mut Page) {
        self.missing
            .iter()
            .chain(&self.notice)
            .for_each(|it| page.line(it));
        for subject in &self.targets {
            match &subject.what {
                What::Symbol(card) => page.line(card.heading()),
                What::Path { file } => page.line(file),
                What::Item(label) => page.line(label),
            }
            subject.other_matches.write(page);
            subject
                .coverage
                .iter()
                .for_each(|it| page.line(format_args!("coverage: {it}")));
        }
        page.line(match self.is_code {
            true => risk_line(&self.risk),
            false => "risk and tests are judged for code only".to_owned(),
        });
        self.decisions.write(page, 2);
        self.notes.write(page, 4);
        page.gap();
        let found_none = self
            .sites
            .iter()
            .all(|it| it.evidence > Evidence::Inferred || matches!(it.kind, SiteKind::Text(_)));
        if found_none && self.dispatch.is_empty() {
            page.line(if self.elsewhere.is_empty() {
                "no uses found"
            } else {
                "no uses found in this repository"
            });
        }
        let sites: Vec<&Site> = self.sites.iter().collect();
        for sites in sites.chunk_by(|a, b| heading(a) == heading(b)) {
            let (heading, divisor) = [&HEADINGS[..], &USE_HEADINGS].concat()[heading(sites[0])];
            page.line(format_args!("{heading}: {}", sites.len()));
            write_sites(page, sites, divisor);
        }
        self.dispatch.write_senders(page, 2);
        self.elsewhere.write(page, 2);
        page.gap();
        RouteCard::write_row(page, &self.routes, FURTHER_DIVISOR);
        for at_distance in self.dependents.chunk_by(|a, b| {
            a.distance.min(DISTANCES_LISTED + 1) == b.distance.min(DISTANCES_LISTED + 1)
        }) {
            let mark = |it: &Dependent| {
                if it.evidence == Evidence::Exact {
                    it.place.to_string()
                } else {
                    format!("{} [inferred]", it.place)
                }
            };
            match at_distance[0].distance {
                1 => {}
                steps @ ..=DISTANCES_LISTED => {
                    let places: Vec<String> = at_distance.iter().map(mark).collect();
                    page.row_of_at_most(
                        MOST_FURTHER_LISTED,
                        &format!("{steps} steps away"),
                        &places,
                        FURTHER_DIVISOR * (steps as usize - 1),
                    );
                }
                _ => page.line(format_args!(
                    "further away: {}",
                    count(at_distance.len(), "dependent")
                )),
            }
        }
        self.cautions
            .iter()
            .for_each(|it| page.line(format_args!("not seen: {it}")));
        self.blind_spots.write(page, true);
        page.gap();
        if self.is_code {
            self.plan.write(page, TESTS_DIVISOR);
        }
    }

    fn is_success(&self) -> bool {
        self.missing.is_empty()
    }
}
