//! What Markdown and reStructuredText share: nested sections, their anchors, and links by URL.

use callweave_facts::{folder_of, join_path};
use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;

use super::File;
use crate::document::Wanted;
use crate::{Absence, Document, Item, Kind, Relation};

/// What a site generator may serve at a path that has no ending.
const PAGE_ENDINGS: [&str; 6] = [
    ".md",
    ".mdx",
    ".rst",
    "/index.md",
    "/README.md",
    "/_index.md",
];
/// Longer spans of code are examples, not names.
const MOST_CODE_BYTES: usize = 200;

pub(super) struct Heading {
    pub level: usize,
    pub offset: usize,
    pub title: String,
}

/// The anchor that GitHub gives a heading.
pub(crate) fn slug(title: &str) -> String {
    let lower = title.trim().to_lowercase();
    let kept = lower
        .chars()
        .filter(|&it| it.is_alphanumeric() || " -_".contains(it));
    kept.map(|it| if it == ' ' { '-' } else { it }).collect()
}

/// A section runs up to the next heading of its own level or above.
pub(super) fn add_sections(file: File<'_>, headings: &[Heading], document: &mut Document) {
    let (mut open, mut seen) = (Vec::<usize>::new(), FxHashMap::<String, usize>::default());
    let last_line = file.line_before(file.text.len());
    for (index, heading) in headings.iter().enumerate() {
        while let Some(ended) = open.pop_if(|it| headings[*it].level >= heading.level) {
            let item = &mut document.items[ended];
            item.end_line = file.line_before(heading.offset).max(item.line);
        }
        let mut name = slug(&heading.title);
        if name.is_empty() {
            name.push_str("section");
        }
        let namesakes = seen.entry(name.clone()).or_default();
        if *namesakes > 0 {
            name = format!("{name}-{namesakes}");
        }
        *namesakes += 1;
        let lines = file.line_of(heading.offset)..=last_line;
        let item = Item::new(Kind::Section, &name, lines, open.len());
        document.items.push(item.titled(&heading.title));
        open.push(index);
    }
}

/// Gives each anchor to the heading that follows it with no text between, else to the section that it is in.
pub(super) fn add_anchors(file: File<'_>, anchors: Vec<(String, u32)>, document: &mut Document) {
    /// Room for a few labels, with a blank line after each.
    const MOST_LINES_ABOVE: u32 = 8;
    for (name, line) in anchors {
        let next = document.items.partition_point(|it| it.line < line);
        let is_markup = |line: u32| {
            let text = file.lines.text(file.text, line).trim();
            text.is_empty() || text.starts_with(".. ") || text.starts_with('<')
        };
        let leads = document
            .items
            .get(next)
            .is_some_and(|it| it.line - line <= MOST_LINES_ABOVE && (line..it.line).all(is_markup));
        let index = if leads { next } else { next.saturating_sub(1) };
        document.anchors.push((name, index));
    }
}

pub(super) fn add_link(file: File<'_>, line: u32, url: &str, document: &mut Document) {
    if let Some((wanted, absence)) = linked(file.path, url) {
        document.refer(line, Relation::Links, wanted, absence);
    }
}

/// What a link in the page at `from` asks for; `None` if it leaves the repository.
pub(crate) fn linked(from: &str, url: &str) -> Option<(Wanted, Absence)> {
    let (address, anchor) = url.split_once('#').unwrap_or((url, ""));
    let address = address.split('?').next().unwrap_or_default();
    let is_foreign = address.contains([':', '{', '$', '@', '<']) || address.starts_with("//");
    if is_foreign || address.is_empty() && ["", "top"].contains(&anchor) {
        return None;
    }
    let [address, anchor] = [address, anchor].map(|it| percent_decode_str(it).decode_utf8_lossy());
    let is_absolute = address.starts_with('/');
    let mut candidates = Vec::new();
    if address.is_empty() {
        candidates.push(from.to_owned());
    } else if let Some(path) = join_path(if is_absolute { "" } else { folder_of(from) }, &address) {
        candidates.push(path.clone());
        // A site may serve each page as a folder, which puts its links one level deeper.
        let as_folder = from.rsplit_once('.').map_or(from, |it| it.0);
        for page in [Some(path), join_path(as_folder, &address)]
            .iter()
            .flatten()
        {
            let stem = page.strip_suffix(".html").unwrap_or(page);
            candidates.extend(PAGE_ENDINGS.map(|it| format!("{stem}{it}")));
        }
    }
    // The root of a site need not be the repository's, and a built page need not have a source.
    let absence = match is_absolute || address.ends_with(".html") {
        true => Absence::Elsewhere,
        false => Absence::Broken,
    };
    let wanted = Wanted::path(url, candidates).at(Some(&*anchor).filter(|it| !it.is_empty()));
    Some((wanted, absence))
}

/// `module` is that which the markup says a symbol is in, or `None` if it is only set as code.
pub(super) fn add_code(
    line: u32,
    relation: Relation,
    code: &str,
    module: Option<&str>,
    document: &mut Document,
) {
    if let Some(wanted) = spanned(code, module) {
        document.refer(line, relation, wanted, Absence::Unremarkable);
    }
}

/// What a span of code asks for; `None` if it is no name.
pub(crate) fn spanned(code: &str, module: Option<&str>) -> Option<Wanted> {
    let code = code.trim();
    let (name, arguments) = code
        .split_once('(')
        .map_or((code, None), |it| (it.0, Some(it.1)));
    let name = name.trim_start_matches('@');
    let is_name = name
        .chars()
        .all(|it| it.is_alphanumeric() || "_.:/\\#->$".contains(it));
    let is_name = is_name && name.contains(char::is_alphabetic) && name.len() <= MOST_CODE_BYTES;
    is_name.then(|| Wanted::Code {
        text: name.to_owned(),
        module: module.unwrap_or_default().to_owned(),
        is_marked: module.is_some() || arguments.is_some(),
    })
}
