//! Hits with an identity that lasts, and with what comments say of them.

use std::cmp::Reverse;

use callweave_index::Graph;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Hit, Rule};

const IGNORE: &str = "callweave:ignore";
const COMMENTS: [&str; 7] = ["#", "//", "/*", "*", "--", "<!--", "{{"];

pub struct Finding {
    pub hit: Hit,
    /// Of its rule, its file's path and what it is there. It has no line in it.
    pub fingerprint: String,
    /// The reason in a comment that names its rule. Empty if that gives none, and so does not count.
    pub ignored: Option<String>,
}

/// The gravest first, then by path and line.
pub fn findings(graph: &Graph, rules: &[Rule], mut hits: Vec<Hit>) -> Vec<Finding> {
    hits.sort_by(|a, b| {
        graph
            .files()
            .order(a.file, b.file)
            .then((a.line, a.rule).cmp(&(b.line, b.rule)))
    });
    let mut twins = FxHashMap::<String, u32>::default();
    let finding = |hit: Hit| {
        let (id, path) = (&rules[hit.rule].id, &graph.files()[hit.file].path);
        let identity = format!("{id}\0{path}\0{}", hit.identity);
        let place = *twins
            .entry(identity.clone())
            .and_modify(|it| *it += 1)
            .or_default();
        Finding {
            fingerprint: format!(
                "{:016x}",
                xxh3_64(format!("{identity}\0{place}").as_bytes())
            ),
            ignored: ignored(graph, &hit, id),
            hit,
        }
    };
    let mut findings: Vec<Finding> = hits.into_iter().map(finding).collect();
    findings.sort_by_key(|it| (Reverse(it.hit.severity), it.hit.flow.is_empty()));
    findings
}

/// On its line, or among the comments right above it.
fn ignored(graph: &Graph, hit: &Hit, id: &str) -> Option<String> {
    let text = graph.text(hit.file)?;
    let is_comment = |line: &&str| COMMENTS.iter().any(|it| line.trim_start().starts_with(it));
    let above = (1..hit.line)
        .rev()
        .map(|it| text.line(it))
        .take_while(is_comment);
    std::iter::once(text.line(hit.line))
        .chain(above)
        .find_map(|line| {
            let rest = line.split_once(IGNORE)?.1.trim_start();
            let (ids, reason) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
            let reason =
                reason.trim_matches(|it: char| it.is_whitespace() || "-:*/>}".contains(it));
            ids.trim_end_matches(':')
                .split(',')
                .any(|it| it == id)
                .then(|| reason.to_owned())
        })
}
