//! A Dockerfile's stages, with what they copy, run and set.

use callweave_facts::{folders_from, join_path};

use super::commands::add_programs;
use super::{File, is_variable_name};
use crate::document::{Scope, Wanted};
use crate::{Absence, Document, Item, Kind, Relation};

/// A word of an instruction, less its quotes.
pub(super) struct Word {
    pub text: String,
    pub line: u32,
    pub end_line: u32,
}

pub(super) fn read(file: File<'_>, document: &mut Document) {
    for words in instructions(file.text) {
        let Some((keyword, rest)) = words.split_first() else {
            continue;
        };
        let (flags, arguments) = rest.split_at(
            rest.iter()
                .take_while(|it| it.text.starts_with("--"))
                .count(),
        );
        let sources = flags
            .iter()
            .filter_map(|it| Some((it.line, it.text.split_once("from=")?.1.split(',').next()?)));
        let is_from_context = sources.clone().next().is_none();
        sources.for_each(|(line, name)| refer_to_stage(line, Relation::Copies, name, document));
        let name = keyword.text.to_ascii_uppercase();
        match name.as_str() {
            "FROM" => add_stage(keyword.line, arguments, document),
            "ENV" | "ARG" => add_variables(&name, arguments, document),
            "COPY" | "ADD" if is_from_context => {
                for source in arguments.split_last().map_or(&[][..], |it| it.1) {
                    add_source(file, source, document);
                }
            }
            "RUN" | "CMD" | "ENTRYPOINT" => {
                for on_line in arguments.chunk_by(|a, b| a.line == b.line) {
                    let command =
                        Vec::from_iter(on_line.iter().map(|it| it.text.as_str())).join(" ");
                    add_programs(file.folder, on_line[0].line, &command, document);
                }
            }
            _ => {}
        }
        if let Some((stage, last)) = document.items.last_mut().zip(words.last()) {
            stage.end_line = last.end_line;
        }
    }
}

fn add_stage(line: u32, arguments: &[Word], document: &mut Document) {
    let image = arguments.first().map_or("", |it| &it.text);
    refer_to_stage(line, Relation::Extends, image, document);
    let name = match arguments {
        [_, keyword, name] if keyword.text.eq_ignore_ascii_case("as") => name.text.to_lowercase(),
        _ => format!("stage-{}", document.items.len()),
    };
    let stage = Item::new(Kind::Stage, &name, line..=line, 0);
    document.items.push(stage.titled(&format!("from {image}")));
}

/// A name that no stage has is an image's.
fn refer_to_stage(line: u32, relation: Relation, name: &str, document: &mut Document) {
    let numbered = name
        .parse::<usize>()
        .ok()
        .and_then(|it| document.items.get(it));
    let name = numbered.map_or_else(|| name.to_lowercase(), |it| it.name.clone());
    let wanted = Wanted::item(Kind::Stage, name, Scope::File);
    document.refer(line, relation, wanted, Absence::Unremarkable);
}

fn add_variables(keyword: &str, arguments: &[Word], document: &mut Document) {
    // The older form is `ENV NAME a value`.
    if let ([name, .., last], "ENV") = (arguments, keyword)
        && !name.text.contains('=')
    {
        document.set(&name.text, name.line, keyword, true);
        return document.conceal(&name.text, name.line..=last.end_line);
    }
    for word in arguments {
        let name = word.text.split('=').next().unwrap_or_default();
        if is_variable_name(name) {
            document.set(name, word.line, keyword, true);
        }
        if name != word.text {
            document.conceal(name, word.line..=word.end_line);
        }
    }
}

/// The build's context is not written in the file. It is most often the file's folder, or one above.
fn add_source(file: File<'_>, source: &Word, document: &mut Document) {
    let path = source.text.trim_matches(['[', ']', ',']);
    if !path.contains([':', '$', '<']) {
        let candidates = folders_from(file.folder).filter_map(|it| join_path(it, path));
        document.refer(
            source.line,
            Relation::Copies,
            Wanted::path(path, candidates),
            Absence::Unremarkable,
        );
    }
}

pub(super) fn instructions(text: &str) -> Vec<Vec<Word>> {
    let mut directives = text
        .lines()
        .map_while(|it| it.strip_prefix('#')?.split_once('='));
    let is_windows = directives
        .any(|(name, value)| name.trim().eq_ignore_ascii_case("escape") && value.trim() == "`");
    let escape = if is_windows { '`' } else { '\\' };
    let (mut all, mut lines) = (Vec::new(), text.lines().zip(1..));
    let mut splitter = Splitter::default();
    while let Some((text, line)) = lines.next() {
        let text = text.trim_end();
        if text.is_empty() || text.trim_start().starts_with('#') {
            continue;
        }
        let continued = text.strip_suffix(escape);
        splitter.feed(continued.unwrap_or(text), line, escape);
        if continued.is_some() {
            continue;
        }
        let mut words = std::mem::take(&mut splitter).words;
        let ends: Vec<String> = words
            .iter()
            .filter_map(|it| heredoc_end(&it.text))
            .collect();
        let is_script = words
            .first()
            .is_some_and(|it| it.text.eq_ignore_ascii_case("run"));
        for end in ends {
            for (text, line) in lines.by_ref() {
                if is_script {
                    let (text, end_line) = (text.to_owned(), line);
                    words.push(Word {
                        text,
                        line,
                        end_line,
                    });
                } else if let Some(last) = words.last_mut() {
                    last.end_line = line;
                }
                if text.trim() == end {
                    break;
                }
            }
        }
        all.push(words);
    }
    all.push(splitter.words);
    all
}

fn heredoc_end(word: &str) -> Option<String> {
    let name = word.strip_prefix("<<")?.trim_start_matches('-');
    is_variable_name(name).then(|| name.to_owned())
}

/// Splits an instruction into words, a line at a time.
#[derive(Default)]
struct Splitter {
    words: Vec<Word>,
    quote: Option<char>,
    is_in_word: bool,
}

impl Splitter {
    fn feed(&mut self, text: &str, line: u32, escape: char) {
        let mut characters = text.chars();
        while let Some(character) = characters.next() {
            if self.quote.is_none()
                && (character.is_whitespace() || character == ',' && self.is_in_list())
            {
                self.is_in_word = false;
                continue;
            }
            if !std::mem::replace(&mut self.is_in_word, true) {
                let (text, end_line) = (String::new(), line);
                self.words.push(Word {
                    text,
                    line,
                    end_line,
                });
            }
            let Some(word) = self.words.last_mut() else {
                return;
            };
            word.end_line = line;
            match (character, self.quote) {
                ('"' | '\'', None) => self.quote = Some(character),
                (_, Some(quote)) if quote == character => self.quote = None,
                _ if character == escape => word.text.extend(characters.next()),
                _ => word.text.push(character),
            }
        }
    }

    /// Whether the arguments are a JSON list.
    fn is_in_list(&self) -> bool {
        self.words.get(1).is_some_and(|it| it.text.starts_with('['))
    }
}
