//! Searching the text of every indexed file, as ripgrep would.

use callweave_facts::FileId;
use callweave_index::{Graph, Symbol, on_workers};
use grep_regex::RegexMatcherBuilder;
use grep_searcher::Searcher;
use grep_searcher::sinks::UTF8;
use rayon::prelude::*;

use crate::{BadQuery, Filter};

/// The memory that a compiled expression may take. Real ones need a few hundred kilobytes.
const MOST_REGEX_BYTES: usize = 20 << 20;

/// A matching line.
pub struct Line<'g> {
    pub file: FileId,
    pub line: u32,
    pub text: String,
    pub within: Option<Symbol<'g>>,
}

impl<'g> Line<'g> {
    pub(crate) fn admitted(
        graph: &'g Graph,
        file: FileId,
        line: u32,
        text: &str,
        filter: &Filter,
    ) -> Option<Self> {
        let within = graph.symbol_at(file, line);
        filter.admits_place(within).then(|| Self {
            file,
            line,
            text: text.trim_end().to_owned(),
            within,
        })
    }
}

/// By path and line.
pub fn by_regex<'g>(
    graph: &'g Graph,
    pattern: &str,
    filter: &Filter,
) -> Result<Vec<Line<'g>>, BadQuery> {
    let matcher = RegexMatcherBuilder::new()
        .multi_line(true)
        .line_terminator(Some(b'\n'))
        .size_limit(MOST_REGEX_BYTES)
        .build(pattern)?;
    let files = graph.files();
    let admitted = files
        .ids()
        .par_iter()
        .filter(|&&it| filter.admits_file(&files[it]));
    let found = admitted.map_init(
        || (Searcher::new(), matcher.clone()),
        |(searcher, matcher), &file| {
            let mut lines = Vec::new();
            let sink = UTF8(|line, text: &str| {
                lines.extend(Line::admitted(graph, file, line as u32, text, filter));
                Ok(true)
            });
            let mut text = graph.read(file).unwrap_or_default();
            if text.contains('\r') {
                text = text.replace("\r\n", "\n");
            }
            searcher
                .search_slice(&*matcher, text.as_bytes(), sink)
                .expect("decoded text in memory can always be searched");
            lines
        },
    );
    Ok(on_workers(|| found.flatten_iter().collect()))
}
