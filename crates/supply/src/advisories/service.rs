//! OSV's API. A batch of queries gives ids, and each record is then fetched once.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::thread;
use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use ureq::http::Response;
use ureq::{Agent, Body};

use super::record::Record;
use super::{Error, Release};
use crate::{Ecosystem, http};

pub const OSV_URL: &str = "https://api.osv.dev";
/// The service refuses more.
const MOST_QUERIES_TO_A_BATCH: usize = 1_000;
/// The service's own limit over HTTP/1.1.
const MOST_REPLY_BYTES: u64 = 32 << 20;
/// The service works on a batch for up to 35 seconds.
const TIMEOUT: Duration = Duration::from_secs(60);
/// A page holds up to a thousand ids, so a query with more pages than this is going in circles.
const MOST_PAGES: usize = 100;
/// Hides the round trips of some hundred records, and is modest for a free service.
const CONNECTIONS: usize = 8;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

pub(super) struct Service {
    url: String,
    agent: Agent,
}

#[derive(Deserialize)]
struct Batch {
    results: Vec<Page>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Page {
    vulns: Vec<Listed>,
    next_page_token: String,
}

#[derive(Deserialize)]
struct Listed {
    id: String,
}

impl Service {
    pub fn new(url: &str) -> Self {
        let url = url.trim_end_matches('/');
        Self {
            url: url.strip_suffix("/v1").unwrap_or(url).to_owned(),
            agent: http::agent(TIMEOUT),
        }
    }

    /// For each release, the ids of the records that affect it.
    pub fn ids(&self, releases: &[Release]) -> Result<Vec<BTreeSet<String>>, Error> {
        let url = format!("{}/v1/querybatch", self.url);
        let mut ids = vec![BTreeSet::new(); releases.len()];
        let mut pages = vec![0; releases.len()];
        let mut pending = VecDeque::from_iter(releases.iter().map(query).enumerate());
        while !pending.is_empty() {
            let size = pending.len().min(MOST_QUERIES_TO_A_BATCH);
            let (places, queries): (Vec<usize>, Vec<Value>) = pending.drain(..size).unzip();
            let body = json!({ "queries": queries });
            let Batch { results } = reply(&url, || self.agent.post(&url).send_json(&body))?;
            if results.len() != size {
                let cause = format!("it gave {} results for {size} queries", results.len());
                return Err(Error::at(&url, cause));
            }
            for ((place, mut query), page) in places.into_iter().zip(queries).zip(results) {
                ids[place].extend(page.vulns.into_iter().map(|it| it.id));
                pages[place] += 1;
                if page.next_page_token.is_empty() {
                    continue;
                }
                if pages[place] == MOST_PAGES {
                    return Err(Error::at(
                        &url,
                        format!("its answer goes on past {MOST_PAGES} pages"),
                    ));
                }
                query["page_token"] = page.next_page_token.into();
                pending.push_back((place, query));
            }
        }
        Ok(ids)
    }

    pub fn records<'i>(
        &self,
        ids: BTreeSet<&'i String>,
    ) -> Result<BTreeMap<&'i String, Record>, Error> {
        let fetch = |id: &&'i String| {
            let url = format!("{}/v1/vulns/{}", self.url, utf8_percent_encode(id, ESCAPED));
            Ok((*id, reply(&url, || self.agent.get(&url).call())?))
        };
        let ids = Vec::from_iter(ids);
        thread::scope(|scope| {
            let shares = ids.chunks(ids.len().div_ceil(CONNECTIONS).max(1));
            let workers = shares
                .map(|it| scope.spawn(|| it.iter().map(fetch).collect::<Result<Vec<_>, Error>>()));
            let mut records = BTreeMap::new();
            for worker in Vec::from_iter(workers) {
                records.extend(
                    worker
                        .join()
                        .unwrap_or_else(|it| std::panic::resume_unwind(it))?,
                );
            }
            Ok(records)
        })
    }
}

/// The service has Python's names normalised, and Go's versions without their `v`.
fn query(
    Release {
        ecosystem,
        name,
        version,
    }: &Release,
) -> Value {
    let (name, version) = match ecosystem {
        Ecosystem::PyPi => (ecosystem.key(name), version.as_str()),
        Ecosystem::Go => (name.clone(), version.trim_start_matches('v')),
        _ => (name.clone(), version.as_str()),
    };
    json!({ "package": { "ecosystem": ecosystem, "name": name }, "version": version })
}

fn reply<T: DeserializeOwned>(
    url: &str,
    send: impl Fn() -> Result<Response<Body>, ureq::Error>,
) -> Result<T, Error> {
    let mut response = http::retried(send).map_err(|it| Error::at(url, it))?;
    if !response.status().is_success() {
        return Err(Error::at(url, http::complaint(response)));
    }
    let body = response.body_mut().with_config().limit(MOST_REPLY_BYTES);
    body.read_json()
        .map_err(|it| Error::at(url, format!("its answer is not OSV's: {it}")))
}
