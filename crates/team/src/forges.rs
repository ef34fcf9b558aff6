//! Listing an organisation's repositories on GitHub, GitLab or Forgejo.

use std::time::{Duration, SystemTime};

use callweave_http::{agent, pause_before_retry, refusal};
use callweave_operations::Failure;
use clap::ValueEnum;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ureq::http::{HeaderMap, StatusCode};
use url::Url;

use crate::address;

const PATIENCE: Duration = Duration::from_secs(30);
/// A longer wait would outlast the request that asked.
const LONGEST_WAIT: Duration = Duration::from_secs(45);
const MOST_WAITS: u32 = 3;
const MOST_PAGES: usize = 500;

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Forge {
    Github,
    Gitlab,
    Forgejo,
}

pub(crate) struct Found {
    /// Below the organisation.
    pub path: String,
    pub url: String,
    pub is_archived: bool,
}

/// GitHub and Forgejo give the first pair, and GitLab the second.
#[derive(Deserialize)]
struct Listed {
    name: String,
    clone_url: Option<String>,
    path_with_namespace: Option<String>,
    http_url_to_repo: Option<String>,
    #[serde(default)]
    archived: bool,
}

impl Forge {
    pub fn usual_site(self) -> Option<&'static str> {
        match self {
            Self::Github => Some("https://github.com"),
            Self::Gitlab => Some("https://gitlab.com"),
            Self::Forgejo => None,
        }
    }

    fn first_page(self, site: &Url, owner: &str) -> String {
        const ESCAPED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
        let (root, owner) = (
            site.as_str().trim_end_matches('/'),
            utf8_percent_encode(owner, ESCAPED),
        );
        let host = site.host_str().unwrap_or_default();
        match self {
            // The sites that GitHub runs itself have their API on a host of its own.
            Self::Github if root == "https://github.com" || host.ends_with(".ghe.com") => {
                format!("https://api.{host}/orgs/{owner}/repos?per_page=100")
            }
            Self::Github => format!("{root}/api/v3/orgs/{owner}/repos?per_page=100"),
            Self::Gitlab => format!(
                "{root}/api/v4/groups/{owner}/projects?per_page=100&include_subgroups=true&with_shared=false&order_by=id&sort=asc"
            ),
            Self::Forgejo => format!("{root}/api/v1/orgs/{owner}/repos?limit=50"),
        }
    }

    /// The token goes only to the site's own API: no redirect is followed, nor a next page elsewhere.
    pub fn list(self, site: &Url, owner: &str, token: Option<&str>) -> Result<Vec<Found>, Failure> {
        let first = Url::parse(&self.first_page(site, owner))
            .map_err(|it| Failure::Usage(it.to_string()))?;
        address::resolve(&first)?;
        let (mut next, mut found) = (Some(first.clone()), Vec::new());
        for _ in 0..MOST_PAGES {
            let Some(url) = next else {
                return Ok(found);
            };
            if url.origin() != first.origin() {
                return Err(Failure::Unanswerable("the forge put its next page on another host; give the address that it calls its own".to_owned()));
            }
            let (headers, body) = get(&url, token)?;
            let page: Vec<Listed> = serde_json::from_str(&body).map_err(|_| {
                Failure::Unanswerable(
                    "the answer is no list of repositories; is that the forge's address?"
                        .to_owned(),
                )
            })?;
            found.extend(page.into_iter().filter_map(|it| {
                let below = it
                    .path_with_namespace
                    .and_then(|it| Some(it.get(owner.len() + 1..)?.to_owned()));
                Some(Found {
                    path: below.unwrap_or(it.name),
                    url: it.clone_url.or(it.http_url_to_repo)?,
                    is_archived: it.archived,
                })
            }));
            next = next_page(&headers).and_then(|it| url.join(it).ok());
        }
        Err(Failure::Usage(format!(
            "the forge has more than {MOST_PAGES} pages of repositories"
        )))
    }
}

fn next_page(headers: &HeaderMap) -> Option<&str> {
    let links = headers
        .get_all("link")
        .iter()
        .filter_map(|it| it.to_str().ok())
        .flat_map(|it| it.split('<'));
    links
        .filter_map(|it| it.split_once('>'))
        .find(|it| it.1.contains("rel=\"next\""))
        .map(|it| it.0)
}

/// How long a refusal asks one to wait, if it is for the rate. GitHub may refuse so with 403.
fn rate_pause(status: StatusCode, headers: &HeaderMap, body: &str) -> Option<Duration> {
    let number = |name: &str| headers.get(name)?.to_str().ok()?.trim().parse::<u64>().ok();
    let is_spent = number("x-ratelimit-remaining").or(number("ratelimit-remaining")) == Some(0);
    let reset = number("x-ratelimit-reset")
        .or(number("ratelimit-reset"))
        .filter(|_| is_spent);
    let now = SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_secs();
    let seconds = number("retry-after").or(reset.map(|it| it.saturating_sub(now) + 1));
    let is_for_rate =
        status == 429 || status == 403 && (seconds.is_some() || body.contains("rate limit"));
    is_for_rate.then(|| Duration::from_secs(seconds.unwrap_or(60)))
}

fn get(url: &Url, token: Option<&str>) -> Result<(HeaderMap, String), Failure> {
    let agent = agent(PATIENCE);
    for retries in 0.. {
        let request = agent
            .get(url.as_str())
            .config()
            .max_redirects(0)
            .build()
            .header("Accept", "application/json");
        let request = token.iter().fold(request, |request, it| {
            request.header("Authorization", format!("Bearer {it}"))
        });
        let unreachable = |it| Failure::Unanswerable(format!("the forge cannot be reached: {it}"));
        let (parts, mut body) = request.call().map_err(unreachable)?.into_parts();
        let body = body.read_to_string().map_err(unreachable)?;
        let pause = match rate_pause(parts.status, &parts.headers, &body) {
            _ if parts.status.is_success() => return Ok((parts.headers, body)),
            Some(pause) if pause > LONGEST_WAIT || retries >= MOST_WAITS => {
                return Err(Failure::Unanswerable(format!(
                    "the forge's rate limit is reached; try again in {} s",
                    pause.as_secs()
                )));
            }
            Some(pause) => Some(pause),
            None => pause_before_retry(retries, Some((parts.status, &parts.headers))),
        };
        let Some(pause) = pause else {
            let advice = match parts.status.as_u16() {
                300..=399 => "; it has moved, so give its new name",
                401 | 403 => "; check the token and what it may read",
                404 => "; check the organisation's name, and that the token may see it",
                _ => "",
            };
            let words = token.map_or(body.clone(), |it| body.replace(it, "…"));
            return Err(Failure::Unanswerable(format!(
                "the forge answered {}{advice}",
                refusal(parts.status, &parts.headers, &words)
            )));
        };
        std::thread::sleep(pause);
    }
    unreachable!("each kind of pause has a limit")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn github_s_api_is_found_from_its_site() {
        for (site, api) in [
            ("https://github.com", "https://api.github.com"),
            ("https://acme.ghe.com", "https://api.acme.ghe.com"),
            ("https://git.acme.test", "https://git.acme.test/api/v3"),
        ] {
            assert_eq!(
                Forge::Github.first_page(&Url::parse(site).unwrap(), "shop"),
                format!("{api}/orgs/shop/repos?per_page=100")
            );
        }
    }
}
