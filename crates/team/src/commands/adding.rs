//! Adding repositories, one at a time or from a forge.

use callweave_operations::Failure;
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Command, Context, Scope, named, read_secret};
use crate::address;
use crate::db::Queries;
use crate::forges::Forge;
use crate::vault::Vault;
use url::Url;

const USUAL_MINUTES: u32 = 60;

pub(super) fn checked_branch(branch: &str) -> Result<&str, Failure> {
    let is_plain = |it: char| it.is_alphanumeric() || "/._-+@#".contains(it);
    Some(branch.trim().trim_start_matches("refs/heads/"))
        .filter(|it| it.len() <= 200 && it.chars().all(is_plain))
        .ok_or_else(|| Failure::Usage("that is no name of a branch".to_owned()))
}

fn checked_token(token: &str) -> Result<&str, Failure> {
    let token = Some(token.trim())
        .filter(|it| (1..=2_000).contains(&it.len()) && it.bytes().all(|it| it.is_ascii_graphic()));
    token.ok_or_else(|| Failure::Usage("a token is one word of ASCII characters".to_owned()))
}

pub(super) fn sealed(url: &Url, token: &str) -> Result<String, Failure> {
    Ok(Vault::open()?.seal(&address::origin(url), checked_token(token)?))
}

fn name_from(path: &str) -> String {
    let path = path.trim_matches('/').trim_end_matches(".git");
    path.replace(
        |it: char| !it.is_ascii_alphanumeric() && !"._".contains(it),
        "-",
    )
    .trim_matches(['.', '-', '_'])
    .to_owned()
}

/// False if the name is taken.
fn insert(
    context: &Context<'_>,
    name: &str,
    url: &Url,
    branch: Option<&str>,
    token: Option<&str>,
    minutes: Option<u32>,
) -> Result<bool, Failure> {
    // As a tool's `root`, this means the server's copy of the local project.
    if name == "team" {
        return Ok(false);
    }
    let token = token.map(|it| sealed(url, it)).transpose()?;
    let insert = "INSERT INTO repos (org, name, url, branch, token, minutes) VALUES ($1, $2, $3, nullif($4::text, 'HEAD'), $5::text, $6) ON CONFLICT DO NOTHING";
    let values = params![
        context.caller.org,
        name,
        url.as_str(),
        branch,
        token,
        minutes.unwrap_or(USUAL_MINUTES)
    ];
    Ok(context.db.execute(insert, values)? > 0)
}

/// Add a repository by its address
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Add {
    /// As `git clone` takes it, starting with https://
    url: String,
    /// Its name here [default: the last part of its address]
    #[arg(long)]
    name: Option<String>,
    /// The branch to sync [default: the repository's own]
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Between syncs; 0 syncs only when asked [default: 60]
    #[arg(long, value_name = "N")]
    minutes: Option<u32>,
    /// A token that may read it
    #[arg(long = "token-file", value_name = "FILE", value_parser = read_secret, help = "A token that may read it, from a file; - reads standard input")]
    token: Option<String>,
}

impl Command for Add {
    const NAME: &str = "repo add";
    const SCOPE: Scope = Scope::Organisation;
    const WRITES: bool = true;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let url = address::parse(&self.url)?;
        let last = url
            .path()
            .trim_end_matches('/')
            .rsplit('/')
            .next()
            .unwrap_or_default();
        let name = named(
            "repository",
            &self.name.clone().unwrap_or_else(|| name_from(last)),
        )?;
        let branch = self
            .branch
            .as_deref()
            .map(checked_branch)
            .transpose()?
            .filter(|it| !it.is_empty());
        match insert(
            context,
            &name,
            &url,
            branch,
            self.token.as_deref(),
            self.minutes,
        )? {
            true => Ok(json!({ "notice": "it is synced shortly", "name": name })),
            false => Err(Failure::Usage(format!(
                "the name {name} is taken; give another"
            ))),
        }
    }
}

/// Add the repositories of an organisation on GitHub, GitLab or Forgejo
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Import {
    /// The kind of site
    forge: Forge,
    /// The organisation, or on GitLab the group
    owner: String,
    /// The forge's address [default: github.com or gitlab.com]
    #[arg(long, value_name = "URL")]
    site: Option<String>,
    /// Between syncs; 0 syncs only when asked [default: 60]
    #[arg(long, value_name = "N")]
    minutes: Option<u32>,
    /// Also those that are archived
    #[arg(long)]
    #[serde(default)]
    archived: bool,
    /// A token that may list and read them
    #[arg(long = "token-file", value_name = "FILE", value_parser = read_secret, help = "A token that may list and read them, from a file; - reads standard input")]
    token: Option<String>,
}

impl Command for Import {
    const NAME: &str = "repo import";
    const SCOPE: Scope = Scope::Organisation;
    const WRITES: bool = true;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let site = self
            .site
            .as_deref()
            .or(self.forge.usual_site())
            .ok_or_else(|| Failure::Usage("give the forge's address as the site".to_owned()))?;
        let (site, token) = (
            address::parse(site)?,
            self.token.as_deref().map(checked_token).transpose()?,
        );
        // Before any request, so that a missing secret costs none.
        token.map(|it| sealed(&site, it)).transpose()?;
        let mut rows = Vec::new();
        for found in self
            .forge
            .list(&site, self.owner.trim().trim_matches('/'), token)?
        {
            let has = |url: &Url| {
                context.db.first(
                    "SELECT FROM repos WHERE org = $1 AND url = $2",
                    params![context.caller.org, url.as_str()],
                )
            };
            let outcome = match (
                address::parse(&found.url),
                named("repository", &name_from(&found.path)),
            ) {
                _ if found.is_archived && !self.archived => "left out: archived".to_owned(),
                (Err(failure), _) | (_, Err(failure)) => format!("left out: {failure}"),
                (Ok(url), _) if url.origin() != site.origin() => {
                    "left out: it is cloned from another host".to_owned()
                }
                (Ok(url), _) if has(&url)?.is_some() => "known".to_owned(),
                (Ok(url), Ok(name)) if insert(context, &name, &url, None, token, self.minutes)? => {
                    "added".to_owned()
                }
                _ => "left out: its name is taken".to_owned(),
            };
            rows.push(json!({ "name": name_from(&found.path).to_lowercase(), "outcome": outcome }));
        }
        let added = rows.iter().filter(|it| it["outcome"] == "added").count();
        Ok(json!({ "notice": format!("added {added} of {}", rows.len()), "rows": rows }))
    }
}
