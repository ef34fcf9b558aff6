//! The rules on secrets. They alone see a file as it is, since the graph's texts are masked.

mod place;

use std::sync::Arc;

use callweave_facts::{FileId, SkipReason, decode};
use callweave_index::{Graph, Limits, on_workers};
use callweave_secrets::{Detector, Found, Origin, Pattern, mask};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

pub(crate) use callweave_secrets::filled_in;

use crate::{Hit, Rule, Scan, Severity};

/// Git looks as far for a NUL byte.
const SNIFFED_BYTES: usize = 8_000;

/// The forms that a rule's secret takes.
#[derive(Deserialize)]
#[serde(try_from = "Vec<Arc<Pattern>>")]
pub struct Check(Vec<Arc<Pattern>>);

impl TryFrom<Vec<Arc<Pattern>>> for Check {
    type Error = String;

    fn try_from(patterns: Vec<Arc<Pattern>>) -> Result<Self, String> {
        if patterns.is_empty() {
            return Err("`secret` needs a pattern".to_owned());
        }
        patterns.iter().try_for_each(|it| it.check())?;
        Ok(Self(patterns))
    }
}

/// Finds the secrets of some rules, each under its rule's place. `None` if none is on secrets.
pub fn detector(rules: &[Rule]) -> Option<Detector> {
    let checks = rules.iter().enumerate();
    let checks = checks.filter_map(|(place, it)| Some((place, it.secret.as_ref()?)));
    let patterns = checks.flat_map(|(place, it)| it.0.iter().map(move |it| (place, it.clone())));
    let patterns = Vec::from_iter(patterns);
    (!patterns.is_empty()).then(|| Detector::new(patterns))
}

/// A value in one text.
#[derive(Clone)]
pub struct Secret {
    /// A place in the rules that were run.
    pub rule: usize,
    pub line: u32,
    pub severity: Severity,
    pub detail: String,
    /// What it is assigned to, if its pattern tells.
    pub name: String,
    /// Equal for equal values. A weak value could be guessed from it, so it must not be stored or printed.
    pub digest: u64,
}

pub struct Finder<'r> {
    rules: &'r [Rule],
    detector: Detector,
}

impl<'r> Finder<'r> {
    /// `None` if no rule is on secrets.
    pub fn new(rules: &'r [Rule]) -> Option<Self> {
        detector(rules).map(|detector| Self { rules, detector })
    }

    /// `None` if the file is not text.
    pub fn secrets_in(&self, path: &str, bytes: &[u8]) -> Option<Vec<Secret>> {
        if decode(&bytes[..bytes.len().min(SNIFFED_BYTES)]).contains('\0') {
            return None;
        }
        let text = decode(bytes);
        let role = callweave_languages::role_of(path, &text);
        let found = self.detector.find(&text, Origin::File(path, role));
        if found.is_empty() {
            return Some(Vec::new());
        }
        let (shown, lines) = (mask(&text, &found), callweave_facts::Lines::new(&text));
        let aside = place::aside(path, role);
        let describe = |found: &Found| {
            let name = found.name.clone().and_then(|it| shown.get(it));
            let named = name.map(|it| format!("the value of `{it}`"));
            let detail = named.into_iter().chain(aside.map(|it| format!("in {it}")));
            // A key is the same key however its lines are ended or indented.
            let value = text[found.value.clone()].split_ascii_whitespace();
            Secret {
                rule: found.owner,
                line: lines.line_of(found.start as u32),
                severity: aside.map_or(self.rules[found.owner].severity, |_| Severity::Low),
                detail: Vec::from_iter(detail).join(", "),
                name: name.unwrap_or_default().to_owned(),
                digest: xxh3_64(String::from_iter(value).as_bytes()),
            }
        };
        Some(self.distinct(&found).into_iter().map(describe).collect())
    }

    /// The secrets in each file, or why it could not be searched. Files that are not the project's own are left out.
    pub fn on_disk(
        &self,
        graph: &Graph,
        files: &[FileId],
    ) -> Vec<(FileId, Result<Vec<Secret>, &'static str>)> {
        let examine = |&file: &FileId| {
            let listed = &graph.files()[file];
            let bytes = match listed.skipped {
                Some(SkipReason::TooLarge) => return Some((file, Err("too large"))),
                Some(
                    SkipReason::NestedRepository
                    | SkipReason::Dependencies
                    | SkipReason::Ignored
                    | SkipReason::NotRegular
                    | SkipReason::Binary,
                ) => return None,
                _ => graph.source().read(&listed.path),
            };
            let secrets = match bytes {
                Err(_) => Err("unreadable"),
                Ok(it) if it.len() as u64 > Limits::LARGEST_FILE_BYTES => Err("too large"),
                Ok(it) => self.secrets_in(&listed.path, &it).ok_or("not text"),
            };
            Some((file, secrets))
        };
        on_workers(|| files.par_iter().filter_map(examine).collect())
    }

    /// Of those that overlap, the gravest, and then one that is known by its own form and not by its name.
    fn distinct<'f>(&self, found: &'f [Found]) -> Vec<&'f Found> {
        let rank = |it: &Found| (self.rules[it.owner].severity, it.name.is_none());
        let mut kept: Vec<&Found> = Vec::new();
        for next in found {
            match kept.last_mut() {
                Some(last) if next.value.start < last.value.end => {
                    if rank(next) > rank(last) {
                        *last = next;
                    }
                }
                _ => kept.push(next),
            }
        }
        kept
    }
}

/// `files` may hold skipped ones: those that are skipped for what they may hold matter most.
pub(crate) fn scan(graph: &Graph, rules: &[Rule], files: &[FileId]) -> Scan {
    let mut scan = Scan::default();
    let Some(finder) = Finder::new(rules) else {
        return scan;
    };
    for (file, secrets) in finder.on_disk(graph, files) {
        match secrets {
            Ok(secrets) => {
                scan.checked.push((file, "secrets"));
                scan.hits.extend(hits(file, secrets));
            }
            Err(why) => scan.unchecked.push((file, why)),
        }
    }
    scan
}

fn hits(file: FileId, secrets: Vec<Secret>) -> impl Iterator<Item = Hit> {
    let mut seen: FxHashMap<(usize, String), usize> = FxHashMap::default();
    secrets.into_iter().map(move |it| {
        let earlier = seen.entry((it.rule, it.name.clone())).or_default();
        *earlier += 1;
        Hit {
            rule: it.rule,
            file,
            line: it.line,
            severity: it.severity,
            detail: it.detail,
            identity: format!("{} {earlier}", it.name),
            flow: Vec::new(),
        }
    })
}
