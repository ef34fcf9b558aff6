mod ask;
mod assist;
mod callees;
mod callers;
mod context;
mod eval;
mod export;
mod export_calls;
mod flags;
mod handoff;
mod health;
mod ignore;
mod impact;
mod import;
mod index;
mod model;
mod notes;
mod refs;
mod review;
mod routes;
mod search;
mod security;
mod show;
mod snapshot;
mod stats;
mod status;
mod supply;
mod tour;
mod trace;

pub(crate) use health::trends::point_of_head;
pub(crate) use review::sides_of;
pub use status::skip_phrase;

use crate::{Entry, Failure};

/// Every operation, in the order of the help.
pub static CATALOGUE: &[Entry] = &[
    Entry::of::<context::Context>(),
    Entry::of::<show::Show>(),
    Entry::of::<search::Search>(),
    Entry::of::<impact::Impact>(),
    Entry::of::<review::Review>(),
    Entry::of::<callers::Callers>(),
    Entry::of::<callees::Callees>(),
    Entry::of::<refs::Refs>(),
    Entry::of::<trace::Trace>(),
    Entry::of::<routes::Routes>(),
    Entry::of::<tour::Tour>(),
    Entry::of::<handoff::Handoff>(),
    Entry::of::<status::Status>(),
    Entry::of::<health::dead_code::DeadCode>(),
    Entry::of::<health::duplicates::Duplicates>(),
    Entry::of::<health::cycles::Cycles>(),
    Entry::of::<health::hotspots::Hotspots>(),
    Entry::of::<health::coupling::Coupling>(),
    Entry::of::<health::boundaries::Boundaries>(),
    Entry::of::<health::cleanup::Cleanup>(),
    Entry::of::<health::trends::Trends>(),
    Entry::of::<health::decisions::Decisions>(),
    Entry::of::<security::audit::Audit>(),
    Entry::of::<security::rule::Guide>(),
    Entry::of::<security::triage::Decide>(),
    Entry::of::<supply::deps::Deps>(),
    Entry::of::<supply::licenses::Licenses>(),
    Entry::of::<supply::sbom::Sbom>(),
    Entry::of::<notes::Remember>(),
    Entry::of::<notes::Recall>(),
    Entry::of::<notes::Forget>(),
    Entry::of::<notes::Comments>(),
    Entry::of::<notes::Confirm>(),
    Entry::of::<notes::Promote>(),
    Entry::of::<notes::Relate>(),
    Entry::of::<notes::DraftRecord>(),
    Entry::of::<ask::Ask>(),
    Entry::of::<assist::Triage>(),
    Entry::of::<assist::Review>(),
    Entry::of::<assist::Brief>(),
    Entry::of::<assist::Summarize>(),
    Entry::of::<assist::Fix>(),
    Entry::of::<index::Index>(),
    Entry::of::<eval::Eval>(),
    Entry::of::<stats::Stats>(),
    Entry::of::<ignore::Init>(),
    Entry::of::<ignore::List>(),
    Entry::of::<ignore::Add>(),
    Entry::of::<ignore::Remove>(),
    Entry::of::<export_calls::ExportCalls>(),
    Entry::of::<export::ExportScip>(),
    Entry::of::<export::ExportGraphml>(),
    Entry::of::<export::ExportCsv>(),
    Entry::of::<export::ExportDot>(),
    Entry::of::<export::ExportMermaid>(),
    Entry::of::<notes::Export>(),
    Entry::of::<notes::Import>(),
    Entry::of::<import::ImportScip>(),
    Entry::of::<import::ImportCoverage>(),
    Entry::of::<import::ImportTests>(),
    Entry::of::<model::Pull>(),
    Entry::of::<model::Embed>(),
    Entry::of::<model::Status>(),
    Entry::of::<snapshot::Create>(),
    Entry::of::<snapshot::Inspect>(),
    Entry::of::<snapshot::Restore>(),
];

/// The first words of the operations that have two, each with its help.
pub static GROUPS: &[(&str, &str)] = &[
    ("assist", "Put your language model to a task"),
    (
        "export",
        "Write the graph, the notes or a report for other programs",
    ),
    ("ignore", "Choose what is left out of the index"),
    (
        "import",
        "Store what test runners and compilers found, or exported notes",
    ),
    ("model", "Set up search by meaning"),
    (
        "notes",
        "Look after notes: confirm, promote, relate, or draft a decision",
    ),
    ("snapshot", "Carry an index to CI or a teammate"),
];

/// A long issue with its logs and stack traces has about a third of this.
const MOST_QUERY_BYTES: usize = 100_000;

fn check_query(what: &str, text: &str) -> Result<(), Failure> {
    let problem = match text.len() {
        0 => "is empty".to_owned(),
        1..=MOST_QUERY_BYTES => return Ok(()),
        bytes => format!("has {bytes} bytes, and the limit is {MOST_QUERY_BYTES}"),
    };
    Err(Failure::Usage(format!("the {what} {problem}")))
}

/// Whether a path is a file that was listed, or lies in a folder that was. The root is the empty text.
fn covers(listed: &str, path: &str) -> bool {
    listed.is_empty()
        || path
            .strip_prefix(listed)
            .is_some_and(|it| it.is_empty() || it.starts_with('/'))
}
