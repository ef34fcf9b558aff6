use callweave_notes::book::Kind;
use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::catalogue::Operation;
use crate::noted::{NoteView, Places, no_such_id, note_by_id};
use crate::operations::export::Printed;
use crate::session::Session;
use crate::{Failure, Toolset};

/// Print a proposed decision as a record in Markdown, to save, accept and commit.
#[derive(Args, Deserialize, JsonSchema)]
pub(in crate::operations) struct DraftRecord {
    /// The proposal's, as printed after #
    id: String,
}

impl Operation for DraftRecord {
    const NAME: &str = "notes draft";
    const TOOLSET: Option<Toolset> = None;
    const IS_LOCAL: bool = false;
    type Answer = Printed;

    fn run(&self, session: &Session<'_>) -> Result<Printed, Failure> {
        let places = Places::new(session.graph()?);
        let note = session.project.read_book(|book| {
            NoteView::of(book, Some(&places), note_by_id(book, &self.id)?).map(Some)
        })?;
        let note = note
            .filter(|it| it.kind == Kind::Proposal)
            .ok_or_else(|| no_such_id(&self.id, "a proposed decision"))?;
        let scope = note.on.and_then(|it| it.place).map_or(String::new(), |it| {
            let target = if it.name.is_empty() {
                it.file
            } else {
                format!("{}:{}", it.file, it.name)
            };
            // JSON is YAML, and quotes what needs it.
            format!("applies_to: {}\n", serde_json::json!([target]))
        });
        Ok(Printed(format!(
            "---\ntype: adr\nstatus: proposed\ndate: {:.10}\n{scope}---\n# {}\n\n## Decision\n\n{}\n",
            note.created,
            note.subject.unwrap_or_default(),
            note.text
        )))
    }
}
