//! Questions across the repositories that a caller may see.

pub(crate) mod meaning;
mod packages;
mod siblings;

use callweave_operations::hosted::{last_fixed_segment, may_serve, words_of};
use callweave_operations::{Audience, Failure, Role};
use clap::{Args, ValueEnum};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(crate) use self::siblings::Siblings;
pub(super) use self::siblings::Uses;
use super::{Command, Context, Scope};
use crate::asking::ask;
use crate::caller::SEEN;
use crate::db::Queries;

const MOST_QUERY_BYTES: usize = 1_000;
/// Of the requests that spell a route's last fixed part.
const MOST_CANDIDATES: usize = 20_000;

/// Ask across the team's repositories.
///
/// `search`: symbols by name or words. `callers`: the uses elsewhere of a symbol of `repo`. `clients`: the requests for a
/// route, such as `GET /users/{id}`. `duplicates`: functions that several have. `dependents`: who has a package, or the
/// flaw of an advisory; with no query, every known flaw.
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Across {
    /// What to find
    question: Question,
    /// Words, a symbol, a route, a package or an advisory's id
    query: Option<String>,
    /// The repository that you ask from. The answer is about the others
    #[arg(long, value_name = "NAME")]
    repo: Option<String>,
}

#[derive(Clone, Copy, ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Question {
    Search,
    Callers,
    Clients,
    Duplicates,
    Dependents,
}

/// `$1` to `$3` of a query that has [`others`].
fn scope(context: &Context<'_>, own: Option<i64>, rest: &[Value]) -> Vec<Value> {
    [
        &params![context.caller.org, context.caller.key, own][..],
        rest,
    ]
    .concat()
}

fn others() -> String {
    format!(
        "(SELECT id, name FROM {SEEN} AS seen WHERE id IS DISTINCT FROM $3::bigint) AS others ON others.id = repo"
    )
}

fn search(context: &Context<'_>, own: Option<i64>, query: &str) -> Result<Value, Failure> {
    let last = query.rsplit(['.', ':', '#']).next().unwrap_or(query);
    let parameters = scope(
        context,
        own,
        params![words_of(query), callweave_index::words::fold(last)],
    );
    let find = |holds: &str| {
        let wanted = "ARRAY(SELECT jsonb_array_elements($4)::bigint)";
        let shared = |column: &str| {
            format!("(SELECT count(*) FROM unnest({column}) AS word WHERE word = ANY ({wanted}))")
        };
        let (in_name, in_all) = (shared("name_words"), shared("words"));
        let query = format!(
            "SELECT others.name AS repo, file, line, symbols.name, kind, signature FROM symbols JOIN {}
            WHERE folded = $5 OR $4 <> '[]' AND words {holds} {wanted}
            ORDER BY {in_name} + {in_all} + 2 * (folded = $5)::int DESC, users DESC, others.name, file, line",
            others()
        );
        context.list(&query, &parameters)
    };
    let mut found = find("@>")?;
    if found["rows"] == json!([]) && context.page == 1 {
        found = find("&&")?;
        found["more"] = false.into();
    }
    if context.page == 1 {
        meaning::blend(context, &scope(context, own, &[]), query, &mut found);
    }
    Ok(found)
}

fn callers(context: &Context<'_>, repo: Option<&str>, target: &str) -> Result<Value, Failure> {
    let repo = repo.ok_or_else(|| {
        Failure::Usage("give the repository that has the symbol as `repo`".to_owned())
    })?;
    let seen = context.caller.repository(&context.db, repo, Role::Viewer)?;
    let project = context.team.repository(context.caller, &seen)?.project()?;
    let mut answer = ask(
        &project,
        Audience::Tool,
        "callers",
        json!({ "target": target }),
    )?;
    match answer["elsewhere"].take() {
        Value::Array(rows) => Ok(context.page_of(rows)),
        _ => Err(Failure::Unavailable(
            answer["elsewhere_problem"]
                .as_str()
                .unwrap_or_default()
                .to_owned(),
        )),
    }
}

fn clients(context: &Context<'_>, own: Option<i64>, route: &str) -> Result<Value, Failure> {
    let (method, path) = route
        .split_once(' ')
        .map_or((None, route), |it| (Some(it.0.to_uppercase()), it.1.trim()));
    let fixed = last_fixed_segment(path).filter(|_| path.starts_with('/'));
    let fixed = fixed.ok_or_else(|| {
        Failure::Usage("give a route with some fixed part, such as `GET /users/{id}`".to_owned())
    })?;
    let query = format!(
        "SELECT others.name AS repo, file, line, method, path, text FROM requests JOIN {}
        WHERE strpos(path, $4) > 0 AND coalesce(method = $5::text, true) ORDER BY 1, 2, 3 LIMIT {MOST_CANDIDATES}",
        others()
    );
    let rows = context
        .db
        .rows(
            &query,
            &scope(
                context,
                own,
                params![fixed, method.filter(|it| it != "ANY")],
            ),
        )?
        .into_iter();
    let mut page = context.page_of(
        rows.filter(|it| may_serve(path, it["path"].as_str().unwrap_or_default()))
            .map(Value::from)
            .collect(),
    );
    page["notice"] = "these match by their path; which host each goes to is not known".into();
    Ok(page)
}

fn duplicates(context: &Context<'_>, own: Option<i64>) -> Result<Value, Failure> {
    let query = format!(
        "WITH known AS NOT MATERIALIZED (SELECT prints.*, seen.name AS repo_name FROM prints JOIN {SEEN} AS seen ON seen.id = repo),
        shared AS (
            SELECT print, row_number() OVER (ORDER BY max(lines) * (count(*) - 1) DESC, print) AS rank FROM known
            WHERE $3::bigint IS NULL OR print IN (SELECT print FROM prints WHERE repo = $3::bigint)
            GROUP BY print HAVING min(repo) <> max(repo)
        )
        SELECT rank AS group, lines, repo_name AS repo, file, line, name FROM known JOIN shared USING (print) ORDER BY rank, repo_name, file, line"
    );
    context.list(&query, &scope(context, own, &[]))
}

impl Command for Across {
    const NAME: &str = "across";
    const SCOPE: Scope = Scope::Anyone;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        let own = self
            .repo
            .as_deref()
            .map(|it| context.caller.repository(&context.db, it, Role::Viewer))
            .transpose()?
            .map(|it| it.id);
        let query = self
            .query
            .as_deref()
            .map(str::trim)
            .filter(|it| !it.is_empty());
        match (self.question, query) {
            (_, Some(query)) if query.len() > MOST_QUERY_BYTES => Err(Failure::Usage(format!(
                "the query is over the limit of {MOST_QUERY_BYTES} bytes"
            ))),
            (Question::Duplicates, _) => duplicates(context, own),
            (Question::Dependents, query) => packages::dependents(context, own, query),
            (_, None) => Err(Failure::Usage("this question needs a query".to_owned())),
            (Question::Search, Some(query)) => search(context, own, query),
            (Question::Callers, Some(query)) => callers(context, self.repo.as_deref(), query),
            (Question::Clients, Some(query)) => clients(context, own, query),
        }
    }
}
