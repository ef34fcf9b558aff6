//! The manual says what the program does. `CALLWEAVE_BLESS=1 cargo test manual` writes what is generated in it.

#[cfg(unix)]
mod examples;
mod reference;

use std::fs;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::scratch::{Scratch, assert_has, in_checkout};

struct Page {
    path: PathBuf,
    text: String,
}

fn pages() -> Vec<Page> {
    let folders = ["", "docs"].map(|it| fs::read_dir(in_checkout(it)).unwrap());
    let paths = folders.into_iter().flatten().map(|it| it.unwrap().path());
    let pages = paths.filter(|it| it.extension().is_some_and(|it| it == "md"));
    pages.map(|it| Page::at(&it)).collect()
}

impl Page {
    fn at(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            text: fs::read_to_string(path).unwrap(),
        }
    }

    fn name(&self) -> &str {
        self.path.file_name().unwrap().to_str().unwrap()
    }

    fn events(&self) -> Parser<'_> {
        Parser::new_ext(&self.text, Options::ENABLE_TABLES)
    }

    /// The text of each element that `starts` accepts.
    fn texts_of(&self, starts: impl Fn(&Tag<'_>) -> bool) -> Vec<String> {
        let (mut texts, mut end) = (Vec::new(), None::<TagEnd>);
        for event in self.events() {
            match event {
                Event::Start(tag) if starts(&tag) => {
                    texts.push(String::new());
                    end = Some(tag.to_end());
                }
                Event::End(tag) if Some(tag) == end => end = None,
                Event::Text(text) | Event::Code(text) if end.is_some() => {
                    texts.last_mut().unwrap().push_str(&text)
                }
                _ => {}
            }
        }
        texts
    }

    /// An indented block counts as `sh`.
    fn blocks(&self, language: &str) -> Vec<String> {
        self.texts_of(|tag| match tag {
            Tag::CodeBlock(CodeBlockKind::Fenced(it)) => **it == *language,
            Tag::CodeBlock(CodeBlockKind::Indented) => language == "sh",
            _ => false,
        })
    }

    /// As GitHub makes them.
    fn anchors(&self) -> Vec<String> {
        let anchor = |heading: String| {
            heading
                .to_lowercase()
                .replace(|it: char| !it.is_alphanumeric() && !" -_".contains(it), "")
                .replace(' ', "-")
        };
        self.texts_of(|it| matches!(it, Tag::Heading { .. }))
            .into_iter()
            .map(anchor)
            .collect()
    }
}

#[test]
fn every_link_leads_somewhere_and_the_readme_lists_every_page() {
    let (readme, mut wrong) = (Page::at(&in_checkout("README.md")), Vec::new());
    for page in pages() {
        for event in page.events() {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            else {
                continue;
            };
            let (file, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let path = page
                .path
                .with_file_name(if file.is_empty() { page.name() } else { file });
            let is_there = path.exists()
                && (anchor.is_empty() || Page::at(&path).anchors().contains(&anchor.to_owned()));
            if !is_there && !file.starts_with("https://") {
                wrong.push(format!("{}: {dest_url}", page.name()));
            }
        }
        if page.name() != readme.name() {
            assert_has(&readme.text, &format!("{})", page.name()));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

/// What is wrong with the flags of a command as it is written. Prose may leave out what is required.
fn usage_fault(line: &str, is_whole: bool) -> Option<String> {
    let words = shlex::split(line).expect(line);
    let words = words
        .into_iter()
        .take_while(|it| !["|", ">", "&&"].contains(&&**it));
    let error = callweave_cli::arguments::command()
        .try_get_matches_from(words)
        .err()?;
    let is_cut_short = matches!(
        error.kind(),
        ErrorKind::MissingRequiredArgument
            | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
            | ErrorKind::MissingSubcommand
    );
    // A file that a flag names is read as the flag is parsed.
    let lacks_file = error.to_string().contains("(os error");
    let is_fine = error.kind() == ErrorKind::DisplayHelp || lacks_file || is_cut_short && !is_whole;
    (!is_fine).then(|| format!("{line}: {}", error.to_string().lines().next().unwrap()))
}

#[test]
fn every_command_in_the_manual_parses() {
    let (mut wrong, mut count) = (Vec::new(), 0);
    for page in pages() {
        let blocks = page.blocks("sh").concat();
        let lines = blocks
            .lines()
            .map(|it| (it.split("  #").next().unwrap().to_owned(), true));
        let spans = page.events().filter_map(|it| match it {
            Event::Code(code) => Some((code.into_string(), false)),
            _ => None,
        });
        // A synopsis has brackets or a word for the command, and a SCIP symbol has dots.
        let is_command = |it: &str| {
            it.starts_with("callweave ")
                && !["[", "COMMAND", " . "].iter().any(|mark| it.contains(mark))
        };
        for (line, is_whole) in lines.chain(spans).filter(|it| is_command(&it.0)) {
            wrong.extend(usage_fault(&line, is_whole).map(|it| format!("{}: {it}", page.name())));
            count += 1;
        }
    }
    assert!(wrong.is_empty() && count > 100, "of {count}: {wrong:#?}");
}

#[test]
fn the_settings_in_the_manual_are_taken_and_none_is_left_out() {
    let project = Scratch::new(&[("a.py", "")]);
    let all = pages();
    for block in all.iter().flat_map(|it| it.blocks("toml")) {
        project.configure(&block);
        project.text(&["doctor", "--config"]);
    }
    let manual = ["settings", "ask"]
        .map(|it| Page::at(&in_checkout(&format!("docs/{it}.md"))).text)
        .concat();
    for setting in project.json(&["doctor", "--config"])["settings"]
        .as_array()
        .unwrap()
    {
        assert_has(&manual, &format!("`{}`", setting["key"].as_str().unwrap()));
    }
}

#[test]
fn the_rule_in_the_manual_passes_its_examples() {
    let rules = Page::at(&in_checkout("docs/security.md")).blocks("yaml");
    let project = Scratch::new(&[("callweave-rules/raw-report.yaml", rules.last().unwrap())]);
    assert_has(&project.text(&["rule", "raw-report", "--test"]), "1 rule");
}
