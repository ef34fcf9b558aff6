//! The scope that a record declares, and what its text names.

use super::fields::{Field, Section, Sheet};
use super::page::{Passage, Shape, words_of};
use crate::decisions::numbers::{is_among, numbers_in};
use crate::decisions::record::{Declared, Form, Holds, Mention, Pointer};

/// A heading with one of these is about what was not chosen, or not yet.
const ASIDES: &str =
    "alternative alternatives options considered rejected pros cons prior future unresolved";
/// One with these tells how things were, or shows what they might be.
const ACCOUNTS: &str = "context background problem motivation history changelog before previous current migration example examples plan drivers don bad";
/// Near one of these, a name need not exist.
const HEDGES: &str = "remove removed removes removing removal delete deleted deletes deleting drop dropped replace replaced replaces replacing rename renamed move moved moves moving retire retired split merged old former formerly previous previously legacy was were had longer instead not no never don avoid new create creates created add adds introduce will would could future planned later example examples eg g like such if optional generated generates";

pub(super) fn declared(sheet: &Sheet) -> Vec<Declared> {
    let mut all = Vec::new();
    for Field {
        label,
        value,
        is_front_matter,
    } in &sheet.fields
    {
        let holds = match &**label {
            "paths" | "files" | "globs" | "affected paths" | "affected files" | "code paths" => {
                Holds::Paths
            }
            "symbols" => Holds::Symbols,
            "applies to" | "apply to" | "scope" | "affects" | "governs" => Holds::Anything,
            _ => continue,
        };
        let entries = match value.spans.is_empty() {
            true => listed(&value.text),
            false => value
                .spans
                .iter()
                .map(|it| &value.text[it.clone()])
                .collect(),
        };
        // A section on scope is prose, which may as well say what is out of it.
        let is_prose = !is_front_matter
            && (label == "scope" && value.shape != Shape::Row && is_hedged(value)
                || entries.iter().any(|it| it.contains(' ')));
        all.extend(
            entries
                .into_iter()
                .filter(|it| !is_prose && !it.is_empty())
                .map(|it| Declared {
                    line: value.line,
                    text: it.to_owned(),
                    holds: if *is_front_matter {
                        holds
                    } else {
                        Holds::Anything
                    },
                }),
        );
    }
    all
}

/// Cut at the commas that are outside a glob's braces.
fn listed(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let entries = text.split(|it| {
        depth += i32::from(it == '{') - i32::from(it == '}');
        depth == 0 && (it == ',' || it == '\n')
    });
    entries.map(str::trim).collect()
}

pub(super) fn mentions(sheet: &Sheet) -> Vec<Mention> {
    let is_under = |section: &Section, list| {
        section
            .trail
            .iter()
            .flat_map(|it| it.split(' '))
            .any(|it| is_among(it, list))
    };
    let mut all = Vec::new();
    for section in sheet.sections.iter().filter(|it| !is_under(it, ASIDES)) {
        let is_account = is_under(section, ACCOUNTS);
        let mut is_lead_hedged = false;
        for (place, passage) in section.passages.iter().enumerate() {
            let forms = forms_in(passage);
            // What leads into a list or a table speaks for all of it.
            let is_lead = passage.shape == Shape::Paragraph || place == 0;
            let leads = is_lead
                && section
                    .passages
                    .get(place + 1)
                    .is_some_and(|it| it.shape != Shape::Paragraph);
            let is_hedged = !is_account && (leads || !forms.is_empty()) && is_hedged(passage);
            if is_lead {
                is_lead_hedged = is_hedged;
            }
            all.extend(forms.into_iter().map(|(at, form)| Mention {
                line: passage.line_at(at),
                form,
                is_present: !is_account && !is_hedged && !is_lead_hedged,
            }));
        }
    }
    all
}

fn is_hedged(passage: &Passage) -> bool {
    let mut prose = passage.text.clone();
    for span in passage.spans.iter().rev() {
        prose.replace_range(span.clone(), " ");
    }
    prose.contains(['→', '❌']) || words_of(&prose).any(|it| is_among(&it, HEDGES))
}

/// Each with its offset.
fn forms_in(passage: &Passage) -> Vec<(usize, Form)> {
    let text = &passage.text;
    let is_linked = |at: usize| passage.links.iter().any(|it| it.0.contains(&at));
    let is_bare = |at: usize| !is_linked(at) && !passage.spans.iter().any(|it| it.contains(&at));
    let links = passage
        .links
        .iter()
        .map(|it| (it.0.start, Form::Link(it.1.clone())));
    let spans = passage.spans.iter().filter(|it| !is_linked(it.start));
    let mut forms: Vec<_> = links
        .chain(spans.map(|it| (it.start, Form::Span(text[it.clone()].to_owned()))))
        .collect();
    if text.contains('/') {
        for range in passage.pieces(|it| it.is_whitespace() || "(),;\"".contains(it)) {
            let word = text[range.clone()].trim_end_matches(['.', ':']);
            let is_path = word
                .rsplit_once('/')
                .is_some_and(|it| !it.0.is_empty() && (it.1.is_empty() || it.1.contains('.')));
            if is_path && !word.contains("://") && is_bare(range.start) {
                forms.push((range.start, Form::Span(word.to_owned())));
            }
        }
    }
    let numbers = numbers_in(text)
        .filter(|it| is_bare(it.range.start) && it.may_be_local() && !it.is_foreign(text));
    forms.extend(numbers.map(|it| {
        let written = text[it.range.clone()].to_owned();
        (
            it.range.start,
            Form::Number(Pointer {
                written,
                address: None,
                number: Some(it.number()),
            }),
        )
    }));
    forms
}
