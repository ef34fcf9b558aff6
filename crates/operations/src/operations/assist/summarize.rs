use std::cmp::Reverse;
use std::collections::HashSet;

use callweave_facts::{DefinitionFlags, FileRole};
use callweave_impact::Node;
use callweave_index::Symbol;
use callweave_notes::book::Kind;
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Generated, Shortfall};
use crate::answer::{Answer, Mention, Page, count};
use crate::assisted::{CAUTION, client, numbered};
use crate::catalogue::{Access, Operation};
use crate::noted::text::shortened;
use crate::noted::{NoteView, Place, Places, Site, write_notes};
use crate::operations::flags::Flags;
use crate::session::Session;
use crate::{Failure, Toolset};

const INSTRUCTIONS: &str = "Say in one sentence what this code does, for a programmer who will call it. Reply with that sentence alone.";
const MOST_SUMMARY_BYTES: usize = 400;
/// Shorter code is read as fast as its summary.
const LEAST_LINES: u32 = 3;

/// Summarize the most used functions and types that have no doc comment, as notes that are marked as generated.
#[derive(Args, Deserialize, JsonSchema)]
pub(in crate::operations) struct Summarize {
    /// Only those in this file, folder or glob
    path: Option<String>,
    /// At most so many
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: usize,
}

#[derive(Serialize)]
pub(in crate::operations) struct Summaries {
    notes: Vec<NoteView>,
    /// How many still have none.
    left: usize,
    #[serde(flatten)]
    shortfall: Shortfall,
}

fn needs_one(symbol: &Symbol<'_>) -> bool {
    let definition = symbol.definition();
    (definition.kind.is_function() || definition.kind.is_type())
        && definition.doc.is_empty()
        && definition.last_line - definition.first_line + 1 >= LEAST_LINES
        && symbol.role() == FileRole::Production
        && !symbol.has(DefinitionFlags::LOCAL | DefinitionFlags::OVERLOAD)
}

impl Operation for Summarize {
    const NAME: &str = "assist summarize";
    const TOOLSET: Option<Toolset> = None;
    const ACCESS: Access = Access::Writes;
    type Answer = Summaries;

    fn run(&self, session: &Session<'_>) -> Result<Summaries, Failure> {
        let (project, graph) = (session.project, session.graph()?);
        let (filter, places) = (
            Flags::default().filter(session, self.path.as_deref())?,
            Places::new(graph),
        );
        let client = client(project, "summarize")?;
        let current: HashSet<Node<'_>> = project.read_book(|book| {
            let mut current = HashSet::new();
            for note in book.of_kind(Kind::Summary)? {
                if let Some(Place::At(site @ Site::Code(node))) =
                    note.anchor.map(|it| places.by_id(book, it)).transpose()?
                {
                    current.extend((places.code(&site) == note.code).then_some(node));
                }
            }
            Ok(current)
        })?;
        let files = graph
            .files()
            .iter()
            .filter(|it| it.1.is_production_source() && filter.admits_path(&it.1.path));
        let symbols = files.flat_map(|it| graph.symbols(it.0)).filter(needs_one);
        let mut symbols = Vec::from_iter(symbols.filter(|&it| !current.contains(&Node::of(it))));
        symbols.sort_by_cached_key(|it| Reverse(it.use_count()));
        let (mut notes, mut shortfall) = (Vec::new(), Shortfall::default());
        for &symbol in symbols.iter().take(self.limit) {
            let (definition, name) = (symbol.definition(), Mention::of(symbol).to_string());
            let (start, all) = (
                definition.first_line..=definition.line,
                definition.first_line..=definition.last_line,
            );
            let source = numbered(
                graph,
                symbol.file,
                start,
                all,
                client.allowance.prompt_bytes / 2,
            );
            let reply = client.text(
                &format!("{INSTRUCTIONS} {CAUTION}"),
                &format!("{name}\n{source}"),
            );
            let text = shortfall
                .take(&name, reply)?
                .map(|it| shortened(&it, MOST_SUMMARY_BYTES));
            if let Some(text) = text.filter(|it| !it.is_empty()) {
                let summary = Generated {
                    kind: Kind::Summary,
                    subject: None,
                    text,
                    site: Site::Code(Node::of(symbol)),
                };
                notes.push(summary.store(project, graph, &client.model.name)?);
            } else if shortfall.stopped.is_some() {
                break;
            }
        }
        Ok(Summaries {
            left: symbols.len() - notes.len(),
            notes,
            shortfall,
        })
    }
}

impl Answer for Summaries {
    fn write(&self, page: &mut Page) {
        page.line(format_args!(
            "summarized {}; {} more have no doc comment or summary",
            count(self.notes.len(), "symbol"),
            self.left
        ));
        self.shortfall.write(page);
        write_notes(page, "stored", &self.notes, usize::MAX, 1);
    }

    fn is_success(&self) -> bool {
        self.shortfall.is_none()
    }
}
