//! Places where something is used, with the text of their lines.

use callweave_facts::{FileId, FileRole};
use callweave_impact::MentionKind;
use callweave_index::{Graph, Link};
use callweave_resolve::{EdgeKind, Evidence};
use serde::Serialize;

use super::{Mention, Page, clipped, count};
use crate::documents::UseKind;

/// Enough to see a call's arguments.
const MOST_TEXT_CHARACTERS: usize = 120;

#[derive(Serialize)]
pub(crate) struct Site {
    pub file: String,
    pub line: u32,
    pub evidence: Evidence,
    pub kind: SiteKind,
    /// The symbol in which it stands; `None` at the top of a file.
    pub within: Option<String>,
    pub text: String,
    pub role: FileRole,
    /// The declaration that the call names, when it reaches the target only by dispatch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub via: Option<Mention>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum SiteKind {
    /// What a method overrides.
    Declaration,
    /// A request, or a name that is sent.
    Dispatch,
    #[serde(untagged)]
    Edge(EdgeKind),
    #[serde(untagged)]
    Text(MentionKind),
    #[serde(untagged)]
    Use(UseKind),
}

impl SiteKind {
    /// Whether it is by nature unproven, so that a mark would say nothing.
    fn is_only_text(self) -> bool {
        matches!(self, Self::Text(_)) || matches!(self, Self::Use(kind) if kind.is_only_text())
    }
}

impl Site {
    /// A place at which no edge starts.
    pub fn at(graph: &Graph, file: FileId, line: u32, kind: SiteKind, evidence: Evidence) -> Self {
        let within = graph.standing_at(file, line);
        Self {
            file: graph.files()[file].path.clone(),
            line,
            evidence,
            kind,
            within: within.map(|it| it.qualified_name()),
            text: graph
                .text(file)
                .map_or("", |it| it.line(line).trim())
                .to_owned(),
            role: within.map_or(graph.files()[file].role, |it| it.role()),
            via: None,
        }
    }

    pub fn of(link: Link<'_>) -> Self {
        let text = link.graph.text(link.file);
        Self {
            file: link.facts.path.clone(),
            line: link.line(),
            evidence: link.edge.evidence,
            kind: SiteKind::Edge(link.edge.kind),
            within: link.within().map(|it| it.qualified_name()),
            text: text.map_or("", |it| it.line(link.line()).trim()).to_owned(),
            role: link.role(),
            via: None,
        }
    }

    /// Production code first, then by place.
    pub fn order(&self) -> (FileRole, &str, u32) {
        (self.role, &self.file, self.line)
    }
}

/// In [`Site::order`].
pub(crate) fn sites_of<'g>(links: impl IntoIterator<Item = Link<'g>>) -> Vec<Site> {
    let mut sites: Vec<Site> = links.into_iter().map(Site::of).collect();
    sites.sort_by(|a, b| a.order().cmp(&b.order()));
    sites
}

/// Writes sites under their files, in one part in `divisor` of the room. Exact sites carry no mark, and
/// ambiguous ones are expected to stand under a heading that says so.
pub(crate) fn write_sites(page: &mut Page, sites: &[&Site], divisor: usize) {
    let (shown, hidden) = sites.split_at(page.allow(sites.len(), divisor));
    for in_file in shown.chunk_by(|a, b| a.file == b.file) {
        page.line(format_args!("  {}", in_file[0].file));
        for on_line in in_file.chunk_by(|a, b| (a.line, a.evidence) == (b.line, b.evidence)) {
            let site = on_line[0];
            let within = site
                .within
                .as_ref()
                .map_or(String::new(), |it| format!("{it}  "));
            let text = clipped(&site.text, MOST_TEXT_CHARACTERS);
            let mark = match site.evidence {
                Evidence::Inferred if !site.kind.is_only_text() => "  [inferred]",
                Evidence::Ambiguous if site.kind == SiteKind::Dispatch => "  [ambiguous]",
                _ => "",
            };
            page.line(format_args!("    {} {within}{text}{mark}", site.line));
        }
    }
    if !hidden.is_empty() {
        let files = count(hidden.chunk_by(|a, b| a.file == b.file).count(), "file");
        let tests = match hidden.iter().filter(|it| it.role == FileRole::Test).count() {
            0 => String::new(),
            tests if tests == hidden.len() => ", all in tests".to_owned(),
            tests => format!(", {tests} in tests"),
        };
        page.line(format_args!("  +{} in {files}{tests}", hidden.len()));
    }
}
