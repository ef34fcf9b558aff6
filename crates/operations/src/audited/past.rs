//! The secrets that past commits hold.

use callweave_history::{BlobExtent, BlobLimits, past_files};
use callweave_security::secrets::Finder;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::{Auditor, Reported};
use crate::Failure;
use crate::answer::Page;
use crate::session::Session;

/// Some minutes of work.
const LIMITS: BlobLimits = BlobLimits {
    commits: 100_000,
    file_bytes: 4_000_000,
    total_bytes: 4_000_000_000,
};

/// Where a value was first committed.
#[derive(Clone, Serialize, serde::Deserialize)]
pub(crate) struct Committed {
    pub commit: String,
    pub date: String,
    pub file: String,
    pub line: u32,
    pub on_disk: bool,
}

impl Auditor {
    /// Dates the secrets among `found`, and adds those that only commits have.
    pub fn add_past(
        &self,
        session: &Session<'_>,
        found: &mut Vec<Reported>,
    ) -> Result<BlobExtent, Failure> {
        let (root, graph) = (&session.project.root, session.graph()?);
        if session.project.repository()?.is_none() {
            return Err(Failure::Usage(
                "this is not a git repository, so it has no history".to_owned(),
            ));
        }
        let Some(finder) = Finder::new(&self.rules) else {
            return Err(Failure::Usage(
                "--history looks for secrets, and no rule in force is on them".to_owned(),
            ));
        };
        let files = Vec::from_iter(graph.files().listed().map(|it| it.0));
        let mut present = FxHashMap::<u64, Vec<_>>::default();
        for (file, secrets) in finder.on_disk(graph, &files) {
            for secret in secrets.into_iter().flatten() {
                let place = (
                    &graph.files()[file].path,
                    secret.line,
                    &self.rules[secret.rule].id,
                );
                present.entry(secret.digest).or_default().push(place);
            }
        }
        let (versions, extent) = past_files(root, LIMITS, session.progress, |path, bytes| {
            finder.secrets_in(path, bytes).filter(|it| !it.is_empty())
        })?;
        let mut sightings = Vec::from_iter(
            versions
                .iter()
                .flat_map(|version| version.found.iter().map(move |it| (version, it))),
        );
        // A value that stood first in a test and later in production is as grave as the later.
        sightings.sort_by_key(|it| std::cmp::Reverse(it.1.severity));
        let mut seen = FxHashSet::default();
        for (version, secret) in sightings.into_iter().filter(|it| seen.insert(it.1.digest)) {
            let committed = |on_disk| Committed {
                commit: version.commit.clone(),
                date: version.date.clone(),
                file: version.path.clone(),
                line: secret.line,
                on_disk,
            };
            let places = present.get(&secret.digest).map_or(&[][..], Vec::as_slice);
            let mut is_told = false;
            for finding in found
                .iter_mut()
                .filter(|it| places.contains(&(&it.file, it.line, &it.rule)))
            {
                finding.committed = Some(committed(true));
                is_told |= finding.severity >= secret.severity;
            }
            if is_told {
                continue;
            }
            let rule = &self.rules[secret.rule];
            let identity = format!(
                "{}\0{}\0{}\0{}",
                rule.id, version.commit, version.path, secret.line
            );
            let fingerprint = format!("{:016x}", xxh3_64(identity.as_bytes()));
            found.push(Reported {
                file: version.path.clone(),
                line: secret.line,
                rule: rule.id.clone(),
                severity: secret.severity,
                cwe: rule.cwe,
                message: match &*secret.detail {
                    "" => rule.title.clone(),
                    detail => format!("{}: {detail}", rule.title),
                },
                text: String::new(),
                suppression: self.triaged(&fingerprint),
                fingerprint,
                flow: Vec::new(),
                routes: Vec::new(),
                committed: Some(committed(!places.is_empty())),
                identity,
            });
        }
        found.sort_by_key(|it| std::cmp::Reverse(it.severity));
        Ok(extent)
    }
}

pub(crate) fn write_extent(extent: &BlobExtent, page: &mut Page) {
    let gaps = [
        extent
            .shallow
            .then(|| "what this shallow clone lacks".to_owned()),
        extent
            .limited
            .then(|| "the oldest, past the limit".to_owned()),
        (extent.too_large > 0).then(|| format!("{} too large", extent.too_large)),
        (extent.missing > 0).then(|| format!("{} missing from this clone", extent.missing)),
    ];
    let gaps = Vec::from_iter(gaps.into_iter().flatten()).join(", ");
    page.line(format_args!(
        "history: commits {}, versions of files {}{}{gaps}",
        extent.commits,
        extent.versions,
        if gaps.is_empty() { "" } else { "; not read: " },
    ));
}
