//! The values of the constants that a symbol reads, which its source alone does not tell.

use callweave_facts::{DefinitionFlags, DefinitionKind};
use callweave_index::Symbol;
use callweave_resolve::{EdgeKind, Evidence};
use serde::Serialize;

use super::{Page, clipped};

const MOST_LISTED: usize = 4;
const MOST_CHARACTERS: usize = 120;

#[derive(Serialize)]
struct Constant {
    file: String,
    line: u32,
    text: String,
}

#[derive(Default, Serialize)]
pub(crate) struct Constants(Vec<Constant>);

impl Constants {
    /// Those that are written in capitals and fit on a line, in the order of their first use. A type
    /// has none: its methods read them.
    pub fn read_by(symbol: Symbol<'_>) -> Self {
        let reads = symbol
            .outgoing()
            .filter(|_| !symbol.definition().kind.is_type())
            .filter(|it| it.edge.kind == EdgeKind::Read && it.edge.evidence <= Evidence::Inferred);
        let mut found: Vec<Symbol<'_>> = Vec::new();
        for read in reads.filter_map(|it| it.target()) {
            let definition = read.definition();
            if matches!(
                definition.kind,
                DefinitionKind::Constant | DefinitionKind::Variable
            ) && !read.name().contains(char::is_lowercase)
                && !read.has(DefinitionFlags::LOCAL)
                && definition.line == definition.last_line
                && !found.contains(&read)
            {
                found.push(read);
            }
        }
        let describe = |constant: Symbol<'_>| {
            let line = constant.definition().line;
            let text = constant
                .graph
                .text(constant.file)?
                .line(line)
                .trim()
                .to_owned();
            Some(Constant {
                file: constant.path().to_owned(),
                line,
                text,
            })
        };
        Self(found.into_iter().filter_map(describe).collect())
    }

    /// `file` is that of the source above, whose path is not repeated.
    pub fn write(&self, page: &mut Page, file: &str, divisor: usize) {
        let shown = page.allow(self.0.len().min(MOST_LISTED), divisor);
        for constant in &self.0[..shown] {
            let file = if constant.file == file {
                ""
            } else {
                &constant.file
            };
            page.line(format_args!(
                "reads {file}:{}  {}",
                constant.line,
                clipped(&constant.text, MOST_CHARACTERS)
            ));
        }
    }
}
