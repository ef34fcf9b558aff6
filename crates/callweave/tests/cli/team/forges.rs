//! Importing from GitHub, GitLab and Forgejo, as their manuals describe paging, rate limits and errors.

use std::sync::Mutex;
use std::time::SystemTime;

use serde_json::{Value, json};

use super::firm::{Firm, rows};
use super::git_host::TOKEN;
use crate::web::Server;

/// Gives these answers in turn, with `SELF` for its own address and `SOON` for this second.
fn forge(answers: Vec<(u16, &'static str, Value)>) -> Server {
    let answers = Mutex::new(answers.into_iter());
    Server::answering(move |request| {
        let (status, headers, body) = answers.lock().unwrap().next().unwrap();
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
        let filled = |text: &str| {
            text.replace("SELF", &request.origin())
                .replace("SOON", &now.to_string())
                .replace("LATER", &(now + 900).to_string())
        };
        (status, filled(headers), filled(&body.to_string()))
    })
}

fn listed(name: &str) -> Value {
    json!({ "name": name, "clone_url": format!("SELF/acme/{name}.git"), "archived": name == "old" })
}

fn paths(forge: &Server) -> Vec<String> {
    let requests = forge.take_requests();
    assert!(
        requests
            .iter()
            .all(|it| it.head.contains(&format!("authorization: bearer {TOKEN}")))
    );
    requests
        .iter()
        .map(|it| it.head.split(' ').nth(1).unwrap().to_owned())
        .collect()
}

#[test]
#[ignore = "needs PostgreSQL with pgvector on PATH; .ci/run installs it"]
fn each_forge_is_read_to_its_last_page_through_its_rate_limits() {
    let firm = Firm::new();
    let import = |words: &str, forge: &Server| {
        rows(
            &firm.admin_given(
                &format!("repo import {words} --site {} --token-file -", forge.url),
                TOKEN,
            ),
            &["name", "outcome"],
        )
    };
    let github = forge(vec![
        (
            403,
            "x-ratelimit-remaining: 0\r\nx-ratelimit-reset: SOON\r\n",
            json!({ "message": "API rate limit exceeded" }),
        ),
        (
            200,
            "link: <SELF/api/v3/organizations/1/repos?page=2>; rel=\"next\", <SELF/x?page=9>; rel=\"last\"\r\n",
            json!([listed("Web"), listed("old")]),
        ),
        (
            403,
            "retry-after: 1\r\n",
            json!({ "message": "secondary rate limit" }),
        ),
        (502, "", json!({})),
        (
            200,
            "link: <SELF/x?page=1>; rel=\"prev\"\r\n",
            json!([listed(".github"), { "name": "far", "clone_url": "http://127.0.0.1:1/far.git" }]),
        ),
        (200, "", json!([listed("Web")])),
    ]);
    assert_eq!(
        import("github acme", &github),
        [
            "web added",
            "old left out: archived",
            "github added",
            "far left out: it is cloned from another host"
        ]
    );
    let [first, second] = [
        "/api/v3/orgs/acme/repos?per_page=100",
        "/api/v3/organizations/1/repos?page=2",
    ];
    assert_eq!(paths(&github), [first, first, second, second, second]);
    assert_eq!(import("github acme", &github), ["web known"]);

    let project = |path: &str| json!([{ "name": "A title", "path_with_namespace": format!("acme/tools/{path}"), "http_url_to_repo": format!("SELF/acme/tools/{path}.git") }]);
    let gitlab = forge(vec![
        (
            200,
            "link: <SELF/first>; rel=\"first\", <SELF/next?page=2>; rel=\"next\"\r\n",
            project("ci/runner"),
        ),
        (
            429,
            "ratelimit-remaining: 0\r\nratelimit-reset: SOON\r\n",
            json!("Retry later"),
        ),
        (200, "", project("web")),
    ]);
    assert_eq!(
        import("gitlab acme/tools", &gitlab),
        ["ci-runner added", "web left out: its name is taken"]
    );
    assert!(
        paths(&gitlab)[0].starts_with(
            "/api/v4/groups/acme%2ftools/projects?per_page=100&include_subgroups=true"
        )
    );

    let forgejo = forge(vec![
        (
            200,
            "link: <SELF/api/v1/orgs/acme/repos?limit=50&page=2>; rel=\"next\",<SELF/x>; rel=\"last\"\r\n",
            json!([listed("a")]),
        ),
        (200, "", json!([listed("old")])),
    ]);
    assert_eq!(
        import("forgejo acme --archived", &forgejo),
        ["a added", "old added"]
    );
    assert_eq!(
        paths(&forgejo),
        [
            "/api/v1/orgs/acme/repos?limit=50",
            "/api/v1/orgs/acme/repos?limit=50&page=2"
        ]
    );
    assert_eq!(firm.postgres.sql("SELECT count(token) FROM repos"), "5");
}

#[test]
#[ignore = "needs PostgreSQL with pgvector on PATH; .ci/run installs it"]
fn a_forges_refusal_says_what_to_do_and_adds_nothing() {
    let (firm, elsewhere) = (Firm::new(), Server::new(|_| (200, "[]".to_owned())));
    let [moved, paged] = [
        format!("location: {}/\r\n", elsewhere.url),
        format!("link: <{}/>; rel=\"next\"\r\n", elsewhere.url),
    ]
    .map(|it| &*it.leak());
    for (answer, message) in [
        (
            (
                401,
                "",
                json!({ "message": format!("Bad credentials {TOKEN}") }),
            ),
            "check the token",
        ),
        (
            (404, "", json!({ "message": "Not Found" })),
            "check the organisation's name",
        ),
        (
            (
                403,
                "x-ratelimit-remaining: 0\r\nx-ratelimit-reset: LATER\r\n",
                json!({}),
            ),
            "try again in 90",
        ),
        (
            (
                403,
                "",
                json!({ "message": "You have exceeded a secondary rate limit" }),
            ),
            "try again in 60 s",
        ),
        ((200, "", json!("<html>")), "no list of repositories"),
        ((301, moved, json!({})), "it has moved"),
        ((200, paged, json!([listed("b")])), "another host"),
    ] {
        let forge = forge(vec![
            (
                200,
                "link: <SELF/2>; rel=\"next\"\r\n",
                json!([listed("a")]),
            ),
            answer,
        ]);
        let outcome = firm.try_admin(
            &format!(
                "repo import github acme --site {} --token-file -",
                forge.url
            ),
            TOKEN,
        );
        outcome.assert_fails(2, message);
        assert!(!outcome.stderr.contains(TOKEN));
    }
    assert!(elsewhere.take_requests().is_empty() && rows(&firm.admin("repo list"), &[]).is_empty());
}
