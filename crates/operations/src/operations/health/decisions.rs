use callweave_documents::decisions::{
    Application, Basis, Flaw, Problem, Record, RecordId, RecordKind, Register, Status, Subject,
};
use callweave_health::Level;
use callweave_history::Repository;
use callweave_index::Graph;
use callweave_notes::book::Kind;
use clap::Args;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, Page, count, is_committed};
use crate::catalogue::Operation;
use crate::noted::{NoteView, Places, write_notes};
use crate::operations::flags::Flags;
use crate::session::Session;
use crate::{Failure, Toolset};

/// Records that there is no room to describe are still named, on one line each.
const DESCRIBED_DIVISOR: usize = 3;
const MOST_SUBJECTS_LISTED: usize = 6;

/// ADRs, RFCs, standards and runbooks: their status, what supersedes what, the code they apply to, and stale references.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::operations) struct Decisions {
    /// Only the records in this file, folder or glob, and those that apply to code there
    path: Option<String>,
    #[command(flatten)]
    #[serde(skip)]
    flags: Flags,
}

#[derive(Serialize)]
pub(in crate::operations) struct Log {
    /// Binding ones first, then by path.
    records: Vec<Listed>,
    /// The gravest first.
    stale: Vec<Stale>,
    /// Records and links that are only in the notes.
    proposals: Vec<NoteView>,
    #[serde(skip)]
    is_filtered: bool,
    #[serde(skip)]
    is_tripped: bool,
}

#[derive(Serialize)]
struct Listed {
    id: String,
    file: String,
    kind: RecordKind,
    title: String,
    status: Status,
    status_text: Option<String>,
    date: Option<String>,
    binding: bool,
    committed: bool,
    gist: String,
    supersedes: Vec<String>,
    superseded_by: Vec<String>,
    partly_superseded_by: Vec<String>,
    applies_to: Vec<Applied>,
    #[serde(skip)]
    is_in_force: bool,
}

#[derive(Serialize)]
struct Applied {
    target: String,
    basis: Basis,
}

#[derive(Serialize)]
pub(super) struct Stale {
    pub file: String,
    pub line: u32,
    pub level: Level,
    record: Option<String>,
    pub reason: String,
}

impl Operation for Decisions {
    const NAME: &str = "decisions";
    const TOOLSET: Option<Toolset> = Some(Toolset::Health);
    type Answer = Log;

    fn run(&self, session: &Session<'_>) -> Result<Log, Failure> {
        let filter = self.flags.filter(session, self.path.as_deref())?;
        let graph: &Graph = session.graph()?;
        let register = Register::of(graph);
        let survey = register.survey(graph);
        let admits = |file| filter.admits_path(&graph.files()[file].path);
        let mut applications = FxHashMap::<RecordId, Vec<&Application<'_>>>::default();
        survey
            .applications
            .iter()
            .for_each(|(id, it)| applications.entry(*id).or_default().push(it));
        let repository = match session.project.hosting {
            Some(_) => None,
            None => Repository::open(&session.project.root)?,
        };
        let (mut records, mut listed) = (Vec::new(), FxHashSet::default());
        for (id, record) in register.iter() {
            let own = applications.remove(&id).unwrap_or_default();
            if admits(record.file)
                || own
                    .iter()
                    .flat_map(|it| it.subject.files())
                    .any(|&it| admits(it))
            {
                records.push(Listed::of(
                    graph,
                    &register,
                    record,
                    &own,
                    is_committed(repository.as_ref(), record),
                ));
                listed.insert(record.file);
            }
        }
        records.sort_by_key(|it| (!it.binding, !it.is_in_force));
        let flaws = survey
            .flaws
            .iter()
            .filter(|it| admits(it.file) || listed.contains(&it.file));
        let mut stale: Vec<Stale> = flaws.map(|it| Stale::of(graph, &register, it)).collect();
        stale.sort_by_key(|it| std::cmp::Reverse(it.level));
        let mut proposals = proposals(session).unwrap_or_default();
        proposals.retain(|it| {
            it.on
                .as_ref()
                .and_then(|it| it.place.as_ref())
                .is_none_or(|it| filter.admits_path(&it.file))
        });
        Ok(Log {
            proposals,
            is_tripped: self.flags.is_tripped(stale.iter().map(|it| it.level)),
            is_filtered: records.len() < register.iter().count(),
            records,
            stale,
        })
    }
}

fn proposals(session: &Session<'_>) -> Result<Vec<NoteView>, Failure> {
    let places = Places::new(session.graph()?);
    session.project.read_book(|book| {
        let notes = book
            .of_kind(Kind::Proposal)?
            .into_iter()
            .chain(book.of_kind(Kind::Link)?);
        notes
            .map(|it| NoteView::of(book, Some(&places), it))
            .collect()
    })
}

impl Listed {
    fn of(
        graph: &Graph,
        register: &Register,
        record: &Record,
        applications: &[&Application<'_>],
        committed: bool,
    ) -> Self {
        let ids = |ids: &[RecordId]| ids.iter().map(|&it| register[it].id.clone()).collect();
        let applied = applications.iter().map(|it| Applied {
            target: match &it.subject {
                Subject::Symbol(symbol) => format!("{}:{}", symbol.path(), symbol.qualified_name()),
                Subject::File(file) => graph.files()[*file].path.clone(),
                Subject::Files(pattern, _) => pattern.clone(),
            },
            basis: it.basis,
        });
        let mut seen = FxHashSet::default();
        Self {
            id: record.id.clone(),
            file: record.path.clone(),
            kind: record.kind,
            title: record.title.clone(),
            status: record.status,
            status_text: record.status_text.clone(),
            date: record.date.clone(),
            binding: record.is_binding() && committed,
            committed,
            gist: record.gist.clone(),
            supersedes: ids(&record.supersedes),
            superseded_by: ids(&record.superseded_by),
            partly_superseded_by: ids(&record.partly_superseded_by),
            applies_to: applied
                .filter(|it| seen.insert(it.target.clone()))
                .collect(),
            is_in_force: record.is_in_force && committed,
        }
    }

    fn heading(&self) -> String {
        let status = match (self.status, &self.status_text) {
            _ if !self.superseded_by.is_empty() => {
                format!("superseded by {}", self.superseded_by.join(", "))
            }
            (Status::Unknown, Some(text)) => text.clone(),
            (Status::Unstated, _) if self.kind >= RecordKind::Standard => {
                self.kind.name().to_owned()
            }
            (Status::Unstated, _) => "no status".to_owned(),
            (status, _) => status.name().to_owned(),
        };
        let caveat = if self.committed {
            ""
        } else {
            ", not committed"
        };
        format!("  {}  {} [{status}{caveat}]", self.file, self.title)
    }

    fn describe(&self, page: &mut Page) {
        if !self.gist.is_empty() {
            page.line(format_args!("    {}", self.gist));
        }
        page.row("    supersedes", &self.supersedes, 1);
        page.row("    partly superseded by", &self.partly_superseded_by, 1);
        for (basis, label) in [
            (Basis::Declared, "    applies to"),
            (Basis::Cited, "    cited in"),
            (Basis::Named, "    names"),
        ] {
            let targets: Vec<&String> = self
                .applies_to
                .iter()
                .filter(|it| it.basis == basis)
                .map(|it| &it.target)
                .collect();
            page.row_of_at_most(MOST_SUBJECTS_LISTED, label, &targets, DESCRIBED_DIVISOR);
        }
    }
}

impl Stale {
    pub(super) fn of(graph: &Graph, register: &Register, flaw: &Flaw) -> Self {
        let id = |it: &RecordId| &*register[*it].id;
        let own = flaw.record.as_ref().map_or("", id);
        let (level, reason) = match &flaw.problem {
            Problem::Loop(ring) => (
                Level::High,
                format!(
                    "these supersede one another: {}",
                    Vec::from_iter(ring.iter().map(id)).join(", ")
                ),
            ),
            Problem::StillAccepted(new) => (
                Level::High,
                format!(
                    "{own} says that it is accepted, and {} supersedes it",
                    id(new)
                ),
            ),
            Problem::EmptyScope(entry) => (
                Level::High,
                format!("{own} applies to `{entry}`, which matches nothing"),
            ),
            Problem::BadGlob(entry) => (
                Level::High,
                format!("{own} applies to `{entry}`, which is not a valid glob"),
            ),
            Problem::SuccessorNotAccepted(new) => (
                Level::Medium,
                format!(
                    "{own} gives way to {}, which is {}",
                    id(new),
                    register[*new].status.name()
                ),
            ),
            Problem::SuccessorGone(written) => (
                Level::Medium,
                format!("{own} is superseded by `{written}`, which is not there"),
            ),
            Problem::CitesSuperseded => {
                let current = flaw.record.map_or(Vec::new(), |it| register.current(it));
                let advice = current.first().map_or(String::new(), |&it| {
                    format!("; {} is in force", register[it].path)
                });
                (
                    Level::Medium,
                    format!("cites {own}, which is superseded{advice}"),
                )
            }
            Problem::CitesMissing(written) => (
                Level::Medium,
                format!("cites `{written}`, which is not there"),
            ),
            Problem::RecordGone(written) => (
                Level::Medium,
                format!("{own} refers to `{written}`, which is not there"),
            ),
            // An ADR is an account of its day, and is not expected to follow the code.
            Problem::PathGone(written) | Problem::SymbolGone(written) => {
                let is_living = flaw.record.is_some_and(|it| register[it].is_living());
                (
                    if is_living { Level::Medium } else { Level::Low },
                    format!("{own} names `{written}`, which is gone"),
                )
            }
        };
        Self {
            file: graph.files()[flaw.file].path.clone(),
            line: flaw.line,
            level,
            record: flaw.record.map(|it| register[it].id.clone()),
            reason,
        }
    }
}

impl Answer for Log {
    fn write(&self, page: &mut Page) {
        match (self.records.len(), self.is_filtered) {
            (0, true) => page.line("no record is there, or applies to code there"),
            (0, false) => page.line("no records found: they are Markdown files in a folder such as docs/adr, rfcs, standards or runbooks, or with a status and a decision"),
            (records, _) => page.line(format_args!("{}, {}", count(records, "record"), count(self.stale.len(), "stale reference"))),
        }
        if !self.stale.is_empty() {
            page.line("stale:");
            page.list(&self.stale, 2, |it| {
                format!(
                    "  {}:{}  {}: {}",
                    it.file,
                    it.line,
                    it.level.name(),
                    it.reason
                )
            });
        }
        for group in self
            .records
            .chunk_by(|a, b| (a.binding, a.is_in_force) == (b.binding, b.is_in_force))
        {
            let (heading, divisor) = match (group[0].binding, group[0].is_in_force) {
                (true, _) => ("binding", 1),
                (_, true) => ("runbooks", 2),
                _ => ("not in force", 2),
            };
            page.line(format_args!("{heading}: {}", group.len()));
            let shown = page.allow(group.len(), divisor);
            let described = if group[0].is_in_force {
                page.allow(shown, divisor * DESCRIBED_DIVISOR)
            } else {
                0
            };
            for (place, record) in group[..shown].iter().enumerate() {
                page.line(record.heading());
                if place < described {
                    record.describe(page);
                }
            }
            if shown < group.len() {
                page.line(format_args!("  +{} more", group.len() - shown));
            }
        }
        let left = write_notes(
            page,
            "proposed in the notes",
            &self.proposals,
            usize::MAX,
            2,
        );
        if left > 0 {
            page.line(format_args!("  +{left} more"));
        }
    }

    fn is_success(&self) -> bool {
        !self.is_tripped
    }
}
