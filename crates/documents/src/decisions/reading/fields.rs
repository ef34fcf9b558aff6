//! A page as a title, labelled values and sections, however the values are laid out.

use callweave_facts::Lines;

use super::front_matter;
use super::page::{Passage, Shape, label_of, passages};

/// A longer text before a colon is a sentence.
const MOST_LABEL_BYTES: usize = 32;
/// The sections that hold one value.
const LABELS: [&str; 7] = [
    "status",
    "date",
    "supersedes",
    "superseded by",
    "applies to",
    "scope",
    "affected paths",
];
/// The sections that hold several, each with its label.
const HEADERS: [&str; 6] = [
    "status",
    "metadata",
    "meta",
    "header",
    "document information",
    "details",
];
/// A first heading of these is a section's, and the page has no title.
const OPENINGS: [&str; 7] = [
    "summary",
    "context",
    "status",
    "abstract",
    "motivation",
    "changelog",
    "decision",
];

pub(super) struct Field {
    pub label: String,
    pub value: Passage,
    pub is_front_matter: bool,
}

pub(super) struct Section {
    /// The labels of its heading and of those around it, outermost first. Empty before the first section.
    pub trail: Vec<String>,
    pub passages: Vec<Passage>,
}

impl Section {
    pub fn label(&self) -> &str {
        self.trail.last().map_or("", String::as_str)
    }

    pub fn is_header(&self) -> bool {
        self.trail.is_empty() || HEADERS.contains(&self.label())
    }
}

pub(super) struct Sheet {
    pub heading: Option<String>,
    pub fields: Vec<Field>,
    /// The first is what stands before any other.
    pub sections: Vec<Section>,
}

impl Sheet {
    pub fn read(text: &str) -> Self {
        let lines = Lines::new(text);
        let (fields, start) = front_matter::read(text, &lines);
        let mut sheet = Self {
            heading: None,
            fields,
            sections: Vec::new(),
        };
        let mut section = Section {
            trail: Vec::new(),
            passages: Vec::new(),
        };
        let mut levels = Vec::new();
        for passage in passages(text, start, &lines) {
            let Shape::Heading(level) = passage.shape else {
                section.passages.push(passage);
                continue;
            };
            let label = label_of(&passage.text);
            let is_field = labelled(&passage).filter(|it| LABELS.contains(&&*it.label));
            if is_field.is_some() || label.starts_with("this ") {
                section.passages.push(passage);
            } else if sheet.heading.is_none() && levels.is_empty() && !OPENINGS.contains(&&*label) {
                sheet.heading = Some(passage.text);
            } else {
                levels.retain(|it| *it < level);
                let trail = [&section.trail[..levels.len()], &[label]].concat();
                levels.push(level);
                sheet.close(std::mem::replace(
                    &mut section,
                    Section {
                        trail,
                        passages: Vec::new(),
                    },
                ));
            }
        }
        sheet.close(section);
        sheet
    }

    fn close(&mut self, section: Section) {
        if section.is_header() {
            let passages = section
                .passages
                .chunk_by(|a, b| a.shape == Shape::Row && b.shape == Shape::Row);
            for run in passages {
                match run[0].shape {
                    Shape::Row => self.fields.extend(tabled(run)),
                    _ => {
                        let lines = run[0].pieces(|it| "\n·•".contains(it));
                        self.fields
                            .extend(lines.filter_map(|it| labelled(&run[0].part(it))));
                    }
                }
            }
        }
        // An option that was weighed may have a status of its own.
        if section.trail.len() == 1 && LABELS.contains(&section.label()) {
            self.fields.extend(section.passages.iter().map(|it| Field {
                label: section.label().to_owned(),
                value: it.clone(),
                is_front_matter: false,
            }));
        }
        self.sections.push(section);
    }

    /// The values of the first of the labels that has any.
    pub fn values(&self, labels: &[&str]) -> Vec<&Passage> {
        let of = |label: &&str| {
            let fields = self.fields.iter().filter(|it| it.label == *label);
            Vec::from_iter(fields.map(|it| &it.value))
        };
        labels
            .iter()
            .map(of)
            .find(|it| !it.is_empty())
            .unwrap_or_default()
    }

    pub fn value(&self, labels: &[&str]) -> Option<&str> {
        Some(&self.values(labels).first()?.text)
    }

    pub fn has_section(&self, labels: &[&str]) -> bool {
        self.sections.iter().any(|it| labels.contains(&it.label()))
    }
}

/// `Status: Accepted`, whose emphasis is already gone. The label may be set off by that alone.
pub(super) fn labelled(line: &Passage) -> Option<Field> {
    let is_bare = line.text.starts_with("Status ") && line.text.split_whitespace().count() == 2;
    let (at, sign) = line
        .text
        .match_indices([':', '：'])
        .next()
        .or(is_bare.then_some(("Status".len(), " ")))?;
    field(
        &line.text[..at],
        line.part(at + sign.len()..line.text.len()),
    )
}

fn field(label: &str, value: Passage) -> Option<Field> {
    (label.len() <= MOST_LABEL_BYTES && !value.text.is_empty()).then(|| Field {
        label: label_of(label),
        value,
        is_front_matter: false,
    })
}

/// Labels down the first column, or along the top of a single row.
fn tabled(rows: &[Passage]) -> Vec<Field> {
    let cells = |row: &Passage| Vec::from_iter(row.pieces(|it| it == '\t').map(|it| row.part(it)));
    let rows: Vec<Vec<Passage>> = rows.iter().map(cells).collect();
    let is_label = |it: &Passage| LABELS.contains(&&*label_of(&it.text));
    let pairs: Vec<(&Passage, &Passage)> = match &rows[..] {
        [labels, values] if labels.iter().skip(1).any(is_label) || labels.len() != 2 => {
            labels.iter().zip(values).collect()
        }
        _ => rows
            .iter()
            .filter_map(|it| Some((it.first()?, it.get(1)?)))
            .collect(),
    };
    pairs
        .into_iter()
        .filter_map(|it| field(&it.0.text, it.1.clone()))
        .collect()
}
