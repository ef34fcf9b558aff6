use std::path::PathBuf;

use clap::Args;
use csv::{IntoInnerError, QuoteStyle, WriterBuilder};
use schemars::JsonSchema;
use serde::Deserialize;

use super::network::NODE_FIELDS;
use super::selection::{Purpose, Selection};
use super::{Written, unwritable, write_file};
use crate::catalogue::Operation;
use crate::session::Session;
use crate::{Failure, Toolset};

/// A spreadsheet takes a cell that starts with one of these for a formula, and so they are put behind a `'`.
/// So is a `'`, for a reader to be able to take one off wherever there is one.
const GUARDED: [char; 9] = ['=', '+', '-', '@', '＝', '＋', '－', '＠', '\''];

/// Write nodes.csv and relationships.csv, as Neo4j imports them.
#[derive(Args, Deserialize, JsonSchema)]
pub(in crate::operations) struct ExportCsv {
    /// The folder to write them in
    #[arg(value_name = "FOLDER")]
    destination: PathBuf,
    #[command(flatten)]
    #[serde(flatten)]
    selection: Selection,
}

impl Operation for ExportCsv {
    const NAME: &str = "export csv";
    const TOOLSET: Option<Toolset> = None;
    type Answer = Written;

    fn run(&self, session: &Session<'_>) -> Result<Written, Failure> {
        let network = self.selection.network(session, Purpose::Data)?;
        let fields = NODE_FIELDS.map(|(name, kind)| format!("{name}:{kind}"));
        let nodes = network.nodes.iter().enumerate().map(|(place, node)| {
            let label = node.grain[..1].to_uppercase() + &node.grain[1..];
            // An empty cell would be quoted, and is then no number.
            let fields = node.fields(node.line.or(Some(0)));
            [format!("n{place}"), label]
                .into_iter()
                .chain(fields)
                .collect()
        });
        let nodes = table(
            ["id:ID", ":LABEL"]
                .into_iter()
                .chain(fields.iter().map(String::as_str)),
            nodes,
        );
        let edges = network.edges.iter().map(|it| {
            let (from, to) = (format!("n{}", it.from), format!("n{}", it.to));
            vec![
                from,
                to,
                it.kind.to_uppercase(),
                it.evidence.name().to_owned(),
                it.count.to_string(),
            ]
        });
        let edges = table(
            [
                ":START_ID",
                ":END_ID",
                ":TYPE",
                "evidence:string",
                "count:int",
            ],
            edges,
        );
        std::fs::create_dir_all(&self.destination)
            .map_err(|it| unwritable(&self.destination, it))?;
        let files = [("nodes.csv", nodes), ("relationships.csv", edges)].into_iter();
        let files = files.map(|(name, bytes)| write_file(&self.destination.join(name), &bytes));
        Ok(Written {
            files: files.collect::<Result<_, _>>()?,
        })
    }
}

/// Text is quoted, or a spreadsheet that also splits at `;` would start a cell within it.
fn table<'h>(
    header: impl IntoIterator<Item = &'h str>,
    rows: impl Iterator<Item = Vec<String>>,
) -> Vec<u8> {
    let cell = |text: String| match text.trim_start().starts_with(GUARDED) {
        true => format!("'{text}"),
        false => text,
    };
    let write = || -> csv::Result<Vec<u8>> {
        let mut table = WriterBuilder::new()
            .quote_style(QuoteStyle::NonNumeric)
            .from_writer(Vec::new());
        table.write_record(header)?;
        for row in rows {
            table.write_record(row.into_iter().map(cell))?;
        }
        Ok(table.into_inner().map_err(IntoInnerError::into_error)?)
    };
    write().expect("memory takes any write, and the rows are of one length")
}
