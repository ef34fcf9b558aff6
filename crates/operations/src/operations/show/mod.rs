mod file;
mod folder;
mod history;
mod symbol;

use callweave_history::CodeOwners;
use callweave_impact::Node;
use callweave_search::Target;
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::file::FileView;
use self::folder::FolderView;
use self::history::HistoryView;
use self::symbol::SymbolView;
use crate::answer::{Answer, Page};
use crate::audited::Exposure;
use crate::catalogue::Operation;
use crate::documents::{self, Documented};
use crate::measured::{Coverage, Flaky, Measured};
use crate::noted::{Attached, Site};
use crate::past::{Past, skipped_rules};
use crate::session::Session;
use crate::targets::{Others, choose_all};
use crate::{Failure, Toolset};

const NOTES_DIVISOR: usize = 8;

/// Read code by name: a symbol's source and relations, a file's outline, or a folder's map.
///
/// A symbol comes with its numbered source, callers, callees, overrides and tests. With no target, maps
/// the whole project.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Show {
    /// Symbols (`save`, `Model.save`, `file.py:Model.save`, `file.py:120`), files, folders, `README.md#install`,
    /// `Deployment/web` or `ENV_VAR`
    #[arg(value_name = "TARGET")]
    #[serde(default)]
    targets: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Views {
    targets: Vec<View>,
    /// Why each target that was not found is missing.
    missing: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
    /// The environment variables that have the name of a symbol among the targets.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    environment: Vec<documents::View>,
}

#[derive(Serialize)]
struct View {
    #[serde(flatten)]
    subject: Subject,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<Coverage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    flaky: Option<Flaky>,
    #[serde(skip_serializing_if = "Option::is_none")]
    history: Option<HistoryView>,
    #[serde(flatten)]
    exposure: Option<Exposure>,
    #[serde(flatten)]
    notes: Attached,
    other_matches: Others,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Subject {
    Symbol(Box<SymbolView>),
    File(Box<FileView>),
    Folder(Box<FolderView>),
    Item(Box<documents::View>),
}

impl Operation for Show {
    const NAME: &str = "show";
    const TOOLSET: Option<Toolset> = Some(Toolset::Core);
    type Answer = Views;

    fn run(&self, session: &Session<'_>) -> Result<Views, Failure> {
        let graph = session.graph()?;
        let root = [".".to_owned()];
        let texts = if self.targets.is_empty() {
            &root[..]
        } else {
            &self.targets
        };
        let mut documented = Documented::new(session)?;
        let (chosen, missing) = choose_all(session, texts, &mut documented)?;
        let library = &documented.library;
        let (mut targets, measured) = (Vec::new(), Measured::new(session.project, graph));
        let has_past = chosen.iter().any(|it| !matches!(it.1, Target::Folder(_)));
        let past = has_past.then(|| Past::at_hand(session)).transpose()?;
        let history = past.as_ref().and_then(|it| it.history.as_ref());
        let has_file = chosen.iter().any(|it| matches!(it.1, Target::File(_)));
        let owners = has_file.then(|| CodeOwners::find(&**graph.source()));
        let owners = owners.flatten();
        for (text, target, other_matches) in chosen {
            let history = match target {
                Target::Symbol(symbol) => history.and_then(|it| HistoryView::of_symbol(symbol, it)),
                Target::File(file) => {
                    let path = &graph.files()[file].path;
                    HistoryView::of_file(graph, path, history, owners.as_ref())
                }
                Target::Folder(_) => None,
            };
            let node = match target {
                Target::Symbol(symbol) => Some(Node::of(symbol)),
                Target::File(file) => Some(Node::top(file)),
                Target::Folder(_) => None,
            };
            let notes = Attached::to_site(session.project, graph, Site::of(target.clone()));
            let subject = match target {
                Target::Symbol(symbol) => {
                    Subject::Symbol(SymbolView::of(library, symbol, line_in(text)).into())
                }
                Target::File(file) => {
                    Subject::File(FileView::of(library, file, line_in(text)).into())
                }
                Target::Folder(folder) => Subject::Folder(FolderView::of(graph, &folder).into()),
            };
            targets.push(View {
                subject,
                coverage: node.and_then(|it| measured.coverage(it)),
                flaky: node.and_then(|it| measured.flaky(it.symbol?)),
                history,
                exposure: node.and_then(|it| Exposure::of(session.project, graph, it)),
                notes,
                other_matches,
            });
        }
        for (position, view, other_matches) in documented.views() {
            let view = View {
                subject: Subject::Item(view.into()),
                coverage: None,
                flaky: None,
                history: None,
                exposure: None,
                notes: Attached::default(),
                other_matches,
            };
            targets.insert(position, view);
        }
        Ok(Views {
            environment: documented.namesake_views(),
            targets,
            missing,
            notice: (measured.notice())
                .or(past.and_then(|it| it.problem))
                .or(owners.as_ref().and_then(skipped_rules)),
        })
    }
}

/// The line of `file.py:120`, which stays in sight however the source is folded.
fn line_in(target: &str) -> Option<u32> {
    let (_, rest) = target.split_once(':')?;
    rest.split([':', '-']).next()?.parse().ok()
}

/// How many lines on each side of such a line come with it.
const REACH: u32 = 15;

/// A line, then its neighbours outwards.
fn around(line: u32) -> impl Iterator<Item = u32> {
    (0..=REACH).flat_map(move |reach| [line.saturating_add(reach), line.saturating_sub(reach)])
}

impl Answer for Views {
    fn write(&self, page: &mut Page) {
        self.missing
            .iter()
            .chain(&self.notice)
            .for_each(|it| page.line(it));
        for view in &self.targets {
            page.gap();
            match &view.subject {
                Subject::Symbol(symbol) => symbol.write(page),
                Subject::File(file) => file.write(page),
                Subject::Folder(folder) => folder.write(page),
                Subject::Item(item) => item.write(page),
            }
            view.coverage
                .iter()
                .for_each(|it| page.line(format_args!("coverage: {it}")));
            view.flaky.iter().for_each(|it| page.line(it));
            view.exposure.iter().for_each(|it| it.write(page));
            view.notes.write(page, NOTES_DIVISOR);
            view.history.iter().for_each(|it| it.write(page));
            view.other_matches.write(page);
        }
        for variable in &self.environment {
            page.gap();
            variable.write(page);
        }
    }

    fn is_success(&self) -> bool {
        self.missing.is_empty()
    }
}
