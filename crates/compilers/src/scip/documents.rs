//! Which of the project's files a SCIP document is, and whether it is of that file's present text.

use std::ops::Range;
use std::path::Path;

use callweave_facts::{FileId, decode, join_path};
use callweave_index::Graph;
use scip::types::occurrence::Typed_range;
use scip::types::{Document, Index, Occurrence, PositionEncoding};

use crate::positions::{Encoding, splits_word};
use crate::uri::{below, path_of};

/// The line, from 1, and the columns. `None` for a range that is empty or spans lines, which no name's is.
pub(super) fn place(occurrence: &Occurrence) -> Option<(u32, Range<usize>)> {
    let (line, start, end) = match (&occurrence.typed_range, &occurrence.range[..]) {
        (Some(Typed_range::SingleLineRange(it)), _) => {
            (it.line, it.start_character, it.end_character)
        }
        (Some(Typed_range::MultiLineRange(it)), _) if it.start_line == it.end_line => {
            (it.start_line, it.start_character, it.end_character)
        }
        (None, &[line, start, end]) => (line, start, end),
        (None, &[line, start, last, end]) if line == last => (line, start, end),
        _ => return None,
    };
    let columns = usize::try_from(start).ok()?..usize::try_from(end).ok()?;
    Some((u32::try_from(line).ok()? + 1, columns)).filter(|it| !it.1.is_empty())
}

pub(super) fn path_in(folder: &str, document: &Document) -> Option<String> {
    join_path(folder, &document.relative_path.replace('\\', "/"))
}

/// The folder that an index's paths start at. It may have been made in a package, and on another machine.
pub(super) fn base_folder(graph: &Graph, root: &Path, index: &Index, origin: &Path) -> String {
    let written = path_of(&index.metadata.project_root).unwrap_or_default();
    let mut folders = Vec::from_iter(below(root, &written));
    let endings: Vec<String> = written
        .ancestors()
        .filter_map(|it| below(it, &written))
        .collect();
    folders.extend(
        endings
            .into_iter()
            .rev()
            .filter(|it| !it.is_empty() && !graph.files().below(it).is_empty()),
    );
    folders.extend(origin.parent().and_then(|it| below(root, it)));
    folders.push(String::new());
    let matches = |folder: &String| {
        let paths = index.documents.iter().filter_map(|it| path_in(folder, it));
        paths.filter(|it| graph.files().find(it).is_some()).count()
    };
    // The first of the best.
    folders
        .into_iter()
        .rev()
        .max_by_key(matches)
        .unwrap_or_default()
}

/// The encoding in which a document's names fall on the words of a file. `None` if it is of another text.
pub(super) fn fit(document: &Document, graph: &Graph, file: FileId) -> Option<Encoding> {
    let text = graph.text(file)?;
    let encodings: &[Encoding] = match document.position_encoding.enum_value_or_default() {
        PositionEncoding::UTF8CodeUnitOffsetFromLineStart => &[Encoding::Utf8],
        PositionEncoding::UTF16CodeUnitOffsetFromLineStart => &[Encoding::Utf16],
        PositionEncoding::UTF32CodeUnitOffsetFromLineStart => &[Encoding::Utf32],
        PositionEncoding::UnspecifiedPositionEncoding => {
            &[Encoding::Utf16, Encoding::Utf8, Encoding::Utf32]
        }
    };
    let differs = |own: String| decode(document.text.as_bytes()) != own;
    if !document.text.is_empty() && graph.read_unmasked(file).is_none_or(differs) {
        return None;
    }
    // A file's own symbol is put on its first line, where a byte order mark may also shift the columns.
    let places = || {
        document
            .occurrences
            .iter()
            .filter_map(place)
            .filter(|it| it.0 > 1)
    };
    let is_of_word = |encoding: Encoding, (line, columns): (u32, Range<usize>)| {
        let line = text.line(line);
        let (Some(start), Some(end)) = (
            encoding.byte(line, columns.start),
            encoding.byte(line, columns.end),
        ) else {
            return false;
        };
        let spelled = &line[start..end];
        if spelled.trim().is_empty() {
            // rust-analyzer gives an operator's symbol to the spaces beside it too.
            let is_operator = |it: char| it.is_ascii_punctuation();
            return line[..start].ends_with(is_operator) || line[end..].starts_with(is_operator);
        }
        !splits_word(line, start) && !splits_word(line, end) && spelled.trim() == spelled
    };
    encodings
        .iter()
        .copied()
        .find(|&encoding| places().all(|it| is_of_word(encoding, it)))
}
