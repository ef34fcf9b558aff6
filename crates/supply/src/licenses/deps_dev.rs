//! Licences from the batch call of deps.dev's API.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use callweave_http::{agent, complaint, retried};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::expression::{Expression, Joint};
use crate::{Ecosystem, Origin, Package};

pub const DEPS_DEV_URL: &str = "https://api.deps.dev";
/// The service's limit.
const MOST_TO_A_BATCH: usize = 5_000;
const TIMEOUT: Duration = Duration::from_secs(60);
/// What it says of a licence that SPDX does not list.
const NON_STANDARD: &str = "non-standard";

#[derive(Debug, thiserror::Error)]
#[error("deps.dev gave no licences: {0}; leave out --online to use only what is installed")]
pub struct Unanswered(String);

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Key {
    system: String,
    name: String,
    version: String,
}

impl Key {
    /// `None` for a package that the service cannot know. Its name is then not sent.
    pub fn of(ecosystem: Ecosystem, package: &Package) -> Option<Self> {
        let (system, version) = match (ecosystem, package.version.as_str()) {
            (Ecosystem::Packagist, _) | (_, "") => return None,
            (Ecosystem::Go, it) => ("GO", format!("v{}", it.trim_start_matches('v'))),
            (Ecosystem::Npm, it) => ("NPM", it.to_owned()),
            (Ecosystem::PyPi, it) => ("PYPI", it.to_owned()),
            (Ecosystem::Cargo, it) => ("CARGO", it.to_owned()),
            (Ecosystem::RubyGems, it) => ("RUBYGEMS", it.to_owned()),
            (Ecosystem::NuGet, it) => ("NUGET", it.to_owned()),
            (Ecosystem::Maven, it) => ("MAVEN", it.to_owned()),
        };
        (package.origin == Origin::Registry).then(|| Self {
            system: system.to_owned(),
            name: package.name.clone(),
            version,
        })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    responses: Vec<Response>,
    next_page_token: Option<String>,
}

#[derive(Deserialize)]
struct Response {
    /// As it was sent, while the names in `version` are made canonical.
    request: Request,
    /// Absent or empty if it is not known.
    version: Option<Version>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    version_key: Key,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Version {
    licenses: Vec<String>,
    license_details: Vec<Detail>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Detail {
    license: String,
    spdx: String,
}

impl Version {
    /// The author's own words stand for a licence that the service could not name.
    fn expression(&self) -> Option<Expression> {
        let unnamed = self
            .license_details
            .iter()
            .filter(|it| it.spdx == NON_STANDARD);
        let mut written = unnamed
            .map(|it| &*it.license)
            .filter(|it| Expression::parse(it).is_some());
        let names = self.licenses.iter().map(|it| match it.as_str() {
            NON_STANDARD => written.next().unwrap_or(NON_STANDARD),
            name => name,
        });
        Expression::list(Joint::Unstated, names)
    }
}

pub(super) fn licenses(
    url: &str,
    keys: BTreeSet<Key>,
) -> Result<BTreeMap<Key, Expression>, Unanswered> {
    let url = format!("{}/v3alpha/versionbatch", url.trim_end_matches('/'));
    let agent = agent(TIMEOUT);
    let requests = Vec::from_iter(keys.into_iter().map(|version_key| Request { version_key }));
    let mut found = BTreeMap::new();
    for batch in requests.chunks(MOST_TO_A_BATCH) {
        let mut body = json!({ "requests": batch });
        // Each page answers a request at least, so a server that pages for ever is found out.
        let mut answered = 0;
        loop {
            let response = retried(|| agent.post(&url).send_json(&body));
            let mut response = response.map_err(|it| Unanswered(it.to_string()))?;
            if !response.status().is_success() {
                return Err(Unanswered(complaint(response)));
            }
            let page = response.body_mut().read_json::<Page>();
            let page = page.map_err(|it| Unanswered(format!("its answer cannot be read: {it}")))?;
            answered += page.responses.len().max(1);
            for it in page.responses {
                let expression = it.version.and_then(|it| it.expression());
                found.extend(expression.map(|license| (it.request.version_key, license)));
            }
            match page.next_page_token.filter(|it| !it.is_empty()) {
                None => break,
                Some(token) if answered <= batch.len() => body["pageToken"] = token.into(),
                Some(_) => return Err(Unanswered("its pages do not end".to_owned())),
            }
        }
    }
    Ok(found)
}
