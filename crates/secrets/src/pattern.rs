//! One form that a secret takes, as a rule gives it.

use std::ops::Range;
use std::sync::OnceLock;

use callweave_facts::{FileRole, file_name};
use globset::{Glob, GlobSet, GlobSetBuilder};
use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

use crate::value::{entropy, is_placeholder};
use crate::{Found, Origin};

/// A shorter one is on most lines, and so filters nothing.
const LEAST_KEYWORD_BYTES: usize = 3;
/// Twice what the longest armoured keys take.
const MOST_LINES: usize = 500;
/// What a byte can hold.
const MOST_ENTROPY: f32 = 8.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pattern {
    /// The expression is tried only on lines that hold one of these, in any case.
    pub(crate) keywords: Vec<String>,
    /// The value is its last unnamed group that matched, or else the whole. A group called `name` names the value.
    pattern: String,
    /// How many lines a match may take, from the keyword's.
    #[serde(default = "one")]
    pub(crate) lines: usize,
    /// Whether the value is lines of base64, between which there may be code that a mask must keep.
    #[serde(default)]
    encoded: bool,
    /// The least, in bits to a character.
    #[serde(default)]
    entropy: f32,
    /// Expressions for values that are no secrets.
    #[serde(default)]
    except: Vec<String>,
    /// Globs for the names of the only files to look in.
    #[serde(default)]
    files: Vec<String>,
    /// Whether tests, examples and documents are passed over.
    #[serde(default)]
    production_only: bool,
    /// Whether it is for notes, prompts and messages alone. In code it would match too much.
    #[serde(default)]
    prose_only: bool,
    #[serde(skip)]
    compiled: Compiled,
}

/// Each part is compiled when it is first needed, which for most is never.
#[derive(Default)]
struct Compiled {
    pattern: OnceLock<Result<Regex, String>>,
    except: OnceLock<Result<Vec<Regex>, String>>,
    files: OnceLock<Result<GlobSet, String>>,
}

fn one() -> usize {
    1
}

fn compile(key: &str, expression: &str) -> Result<Regex, String> {
    let mut builder = RegexBuilder::new(expression);
    let built = builder.unicode(false).multi_line(true).crlf(true).build();
    built.map_err(|cause| {
        let cause = cause.to_string();
        let cause = cause.lines().last().unwrap_or_default();
        let cause = cause.trim_start_matches("error: ");
        format!("`{key}` is not a regular expression: {cause}")
    })
}

impl Pattern {
    /// What is wrong with it, if anything. One that fails this finds nothing.
    pub fn check(&self) -> Result<(), String> {
        let is_short = |it: &String| it.len() < LEAST_KEYWORD_BYTES;
        if self.keywords.is_empty() || self.keywords.iter().any(is_short) {
            return Err(format!(
                "`keywords` needs words of {LEAST_KEYWORD_BYTES} characters or more"
            ));
        } else if !(1..=MOST_LINES).contains(&self.lines) {
            return Err(format!("`lines` must be from 1 to {MOST_LINES}"));
        } else if !(0.0..=MOST_ENTROPY).contains(&self.entropy) {
            return Err(format!("`entropy` must be from 0 to {MOST_ENTROPY}"));
        } else if self.regex().as_ref()?.is_match(b"") {
            return Err("`pattern` matches an empty text".to_owned());
        }
        self.exceptions().as_ref()?;
        self.globs().as_ref()?;
        Ok(())
    }

    fn regex(&self) -> &Result<Regex, String> {
        (self.compiled.pattern).get_or_init(|| compile("pattern", &self.pattern))
    }

    fn exceptions(&self) -> &Result<Vec<Regex>, String> {
        let all = || self.except.iter().map(|it| compile("except", it)).collect();
        self.compiled.except.get_or_init(all)
    }

    fn globs(&self) -> &Result<GlobSet, String> {
        let build = || {
            let mut set = GlobSetBuilder::new();
            for glob in &self.files {
                set.add(Glob::new(glob)?);
            }
            set.build()
        };
        (self.compiled.files).get_or_init(|| build().map_err(|it| format!("`files`: {it}")))
    }

    pub(crate) fn applies_to(&self, origin: Origin<'_>) -> bool {
        match origin {
            _ if self.prose_only => matches!(origin, Origin::Prose),
            Origin::File(_, FileRole::Test | FileRole::Example | FileRole::Document)
                if self.production_only =>
            {
                false
            }
            Origin::File(path, _) => {
                let is_named = |it: &GlobSet| it.is_match(file_name(path));
                self.files.is_empty() || self.globs().as_ref().is_ok_and(is_named)
            }
            Origin::Prose => self.files.is_empty(),
            Origin::Answer => {
                let needs_context = self.production_only || self.pattern.contains("<name>");
                self.files.is_empty() && self.lines == 1 && !needs_context
            }
        }
    }

    pub(crate) fn find(
        &self,
        owner: usize,
        text: &str,
        window: Range<usize>,
        all: &mut Vec<Found>,
    ) {
        let Ok(regex) = self.regex() else {
            return;
        };
        let place = |it: regex::bytes::Match<'_>| {
            let (start, end) = (window.start + it.start(), window.start + it.end());
            text.floor_char_boundary(start)..text.ceil_char_boundary(end)
        };
        for groups in regex.captures_iter(&text.as_bytes()[window.clone()]) {
            let whole = groups.get_match();
            let unnamed = groups.iter().zip(regex.capture_names());
            let unnamed = unnamed.filter_map(|(group, name)| group.filter(|_| name.is_none()));
            let value = place(unnamed.last().unwrap_or(whole));
            if self.admits(&text[value.clone()]) {
                all.push(Found {
                    owner,
                    start: place(whole).start,
                    value,
                    name: groups.name("name").map(place),
                    is_encoded: self.encoded,
                });
            }
        }
    }

    fn admits(&self, value: &str) -> bool {
        let is_excepted = |all: &Vec<Regex>| all.iter().any(|it| it.is_match(value.as_bytes()));
        !value.is_empty()
            && entropy(value) >= self.entropy
            && !is_placeholder(value)
            && !self.exceptions().as_ref().is_ok_and(is_excepted)
    }
}
