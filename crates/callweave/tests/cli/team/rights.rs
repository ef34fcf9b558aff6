//! Every route, tool and page, as every kind of caller. The lists come from the server, so a new one is tried too.

use serde_json::{Value, json};

use super::firm::{APP, Firm, rows};
use crate::scratch::assert_has;
use crate::served::{Reply, Served};

const TOOLSETS: &str = "?toolsets=graph,health,security,notes,ask";
/// It stands in the repository's code and notes, and in no request.
const PRIVATE: &str = "zebra";

/// What each needs, where that is more than a viewer: 2 is a member, 3 an admin of the repository, 4 of the organisation.
fn needed(name: &str) -> u8 {
    match name {
        "remember" | "forget" | "comments" | "ask" | "notes/confirm" | "notes/promote"
        | "notes/relate" | "repo/sync" => 2,
        "triage" | "role/set" | "repo/set" | "repo/pause" | "repo/resume" | "repo/webhook"
        | "repo/remove" | "exclusion/approve" | "exclusion/withdraw" => 3,
        "repo/add" | "repo/import" | "log/audit" => 4,
        "user/password" => 1,
        _ if name.starts_with("user/") || name.starts_with("team/") => 4,
        _ => 1,
    }
}

/// Arguments of the right types, which reach for what is private.
fn sample(name: &str, schema: &Value, repo: &str) -> Value {
    let required = schema["required"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|it| it.as_str().unwrap());
    let optional = ["query", "repo"]
        .into_iter()
        .filter(|it| schema["properties"][it].is_object());
    let mut arguments = Value::from_iter(required.chain(optional).map(|name| {
        let property = &schema["properties"][name];
        let value = match property["type"].as_str() {
            _ if name == "repo" => repo.into(),
            _ if property["enum"].is_array() => property["enum"][0].clone(),
            Some("integer") => 999.into(),
            Some("array") if name == "exports" => json!([{ "package": "lib", "name": "pay" }]),
            Some("array") => json!(["total"]),
            _ => "total".into(),
        };
        (name, value)
    }));
    if name == "comments" {
        arguments["summary"] = "a".into();
    }
    arguments
}

struct Person {
    title: &'static str,
    header: String,
    /// As [`needed`] counts; 0 may not see the repository.
    rank: u8,
    is_limited: bool,
}

fn people(firm: &Firm) -> Vec<Person> {
    let person = |title, header, rank| Person {
        title,
        header,
        rank,
        is_limited: false,
    };
    let limited = |title, flags, rank| Person {
        title,
        header: firm.key(flags),
        rank,
        is_limited: true,
    };
    let mut all = Vec::new();
    for (role, rank) in [("viewer", 1), ("member", 2), ("admin", 3)] {
        all.push(person(role, firm.user(role, "none"), rank));
        firm.admin(&format!("role set shop {role} --user {role}"));
    }
    all.extend([
        person("one with no role", firm.user("nobody", "none"), 0),
        person("one of a team", firm.user("tess", "none"), 2),
    ]);
    [
        "team add web",
        "team join web tess",
        "role set shop member --team web",
        "org add rival",
        "user add ada --role admin --org rival",
    ]
    .iter()
    .for_each(|it| drop(firm.admin(it)));
    all.extend([
        person(
            "another organisation",
            firm.key("--user ada --role admin --org rival"),
            0,
        ),
        limited(
            "an admin's key that only views",
            "--user ada --role viewer",
            1,
        ),
        limited(
            "an admin's key for another repository",
            "--user ada --role admin --repo lib",
            0,
        ),
        person(
            "an admin of the organisation",
            firm.key("--user ada --role admin"),
            4,
        ),
    ]);
    all
}

fn rpc(served: &Served, header: &str, tool: &str, arguments: Value) -> Reply {
    let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": tool, "arguments": arguments } });
    served.send(
        &format!("POST /mcp{TOOLSETS}"),
        &[
            header,
            "Content-Type: application/json",
            "Accept: application/json, text/event-stream",
        ],
        &request.to_string(),
    )
}

#[test]
#[ignore = "needs PostgreSQL with pgvector on PATH; .ci/run installs it"]
fn every_route_tool_and_page_holds_for_every_caller() {
    let firm = Firm::new();
    let code = format!(
        "{}\nimport lib\ndef total_{PRIVATE}():\n    lib.pay()\n",
        APP.replace("return sum", &format!("{PRIVATE} = 1\n    return sum"))
    );
    firm.add(
        "shop",
        &[
            ("app.py", &code),
            (".callweaveignore", PRIVATE),
            ("requirements.txt", "total==1.0\n"),
        ],
    );
    firm.add("lib", &[("lib/__init__.py", "def pay(): pass\n")]);
    let mut served = firm.serve();
    served
        .post(
            "/api/v1/repos/shop/remember",
            json!({ "text": format!("total {PRIVATE}"), "on": "total" }),
        )
        .json(200);
    let (document, tools) = (
        served.get("/api/v1/openapi.json").json(200),
        served.mcp(TOOLSETS, "tools/list", json!({})),
    );
    let links = |page: &str| {
        Vec::from_iter(
            served
                .visit(page)
                .body
                .split(" href=\"")
                .skip(1)
                .map(|it| it.split('"').next().unwrap().to_owned()),
        )
    };
    let own_pages = links("/r/shop/notes")
        .into_iter()
        .filter(|it| !it.starts_with(['/', '#']))
        .chain(["state".to_owned()])
        .map(|it| format!("/r/REPO/{it}"));
    let pages = Vec::from_iter(
        own_pages
            .chain(
                links("/")
                    .into_iter()
                    .filter(|it| it.starts_with("/team/"))
                    .map(|it| it + "?repo=REPO&question=search&query=total"),
            )
            .chain(["/".to_owned()]),
    );
    served.headers.clear();
    let (people, mut tried) = (people(&firm), 0);
    let [revoked, expired] = [(); 2].map(|()| firm.key("--user ada --role admin"));
    let last = firm
        .postgres
        .sql("SELECT max(id) FROM keys")
        .parse::<u32>()
        .unwrap();
    firm.admin(&format!("key revoke {}", last - 1));
    firm.postgres.sql(&format!(
        "UPDATE keys SET expires = now() WHERE id = {last}"
    ));
    let outsiders = [&*revoked, &expired, "X: y", "Authorization: Bearer cwk_0"];

    // `send` is given a header and a repository's name; `is_refused` reads its reply.
    let mut check = |name: &str,
                     names_repo: bool,
                     send: &dyn Fn(&str, &str) -> Reply,
                     is_refused: &dyn Fn(&Reply) -> bool| {
        outsiders
            .iter()
            .for_each(|it| assert_eq!(send(it, "shop").status, 401, "{name}"));
        for Person {
            title,
            header,
            rank,
            is_limited,
        } in &people
        {
            let reply = send(header, "shop");
            let (about, needs_whole_key) = (
                format!("{name} as {title}: {reply:#?}"),
                name.starts_with("key/") || name == "user/password",
            );
            assert!(reply.status < 500, "{about}");
            // An audit log repeats what its own users typed.
            let may_name_it = names_repo || name == "log/audit";
            if *rank == 0 {
                assert!(
                    !reply.body.contains(PRIVATE) && (may_name_it || !reply.body.contains("shop")),
                    "{about}"
                );
            }
            if *rank == 0 && names_repo {
                assert_eq!(
                    reply.body.replace("shop", "void"),
                    send(header, "void").body,
                    "{about}"
                );
            } else if *title != "another organisation" {
                assert_eq!(
                    is_refused(&reply),
                    needed(name) > *rank.max(&1) || needs_whole_key && *is_limited,
                    "{about}"
                );
            }
            tried += 1;
        }
    };
    for (path, item) in document["paths"]
        .as_object()
        .unwrap()
        .iter()
        .filter(|it| it.0 != "/healthz")
    {
        let name = path
            .trim_start_matches("/api/v1/repos/{repo}/")
            .trim_start_matches("/api/v1/team/");
        let schema = &item["post"]["requestBody"]["content"]["application/json"]["schema"];
        let send = |header: &str, repo: &str| match schema.is_null() {
            true => served.send(&format!("GET {path}"), &[header], ""),
            false => served.send(
                &format!("POST {}", path.replace("{repo}", repo)),
                &[header],
                &sample(name, schema, repo).to_string(),
            ),
        };
        check(
            name,
            path.contains("{repo}") || schema["properties"]["repo"].is_object(),
            &send,
            &|it| it.status == 403,
        );
    }
    for tool in tools["tools"].as_array().unwrap() {
        let name = tool["name"].as_str().unwrap();
        let send = |header: &str, repo: &str| {
            let mut arguments = sample(name, &tool["inputSchema"], repo);
            arguments[if name == "across" { "repo" } else { "root" }] = repo.into();
            rpc(&served, header, name, arguments)
        };
        check(name, true, &send, &|it| {
            it.body.contains("this needs the role")
        });
    }
    for page in &pages {
        let send = |header: &str, repo: &str| {
            served.send(
                &format!("GET {}", page.replace("REPO", repo)),
                &[header, "Accept: text/html"],
                "",
            )
        };
        let name = match page.split('?').next() {
            Some("/team/audit") => "log/audit",
            Some("/team/account") => "key/list",
            _ => page,
        };
        check(name, name.contains("REPO"), &send, &|it| it.status == 403);
    }
    for (action, name) in [
        ("remember", "remember"),
        ("forget", "forget"),
        ("confirm", "notes/confirm"),
        ("comment", "comments"),
        ("set-status", "comments"),
        ("triage", "triage"),
    ] {
        let send = |header: &str, repo: &str| {
            served.send(
                &format!("POST /r/{repo}/notes"),
                &[header, "Accept: text/html"],
                &format!("action={action}&text=a&id=a"),
            )
        };
        check(name, true, &send, &|it| it.status == 403);
    }
    assert!(tried > 1_000, "{tried}");

    // What is across repositories, where the one that is asked about may be seen and the other may not.
    let only_lib = &people[7].header;
    for (header, expected) in [(only_lib, 0), (&people[8].header, 1)] {
        let uses = served
            .send("GET /api/v1/repos/lib/impact?targets=pay", &[header], "")
            .json(200)["elsewhere"]
            .take();
        assert_eq!(uses.as_array().unwrap().len(), expected);
        for query in [
            "search&query=total",
            "callers&repo=lib&query=pay",
            "dependents&query=total",
        ] {
            assert_eq!(
                served
                    .send(
                        &format!("GET /api/v1/team/across?question={query}"),
                        &[header],
                        ""
                    )
                    .body
                    .contains("shop"),
                expected > 0,
                "{query}"
            );
        }
    }
    let audit = rows(
        &firm.admin("log audit --user viewer"),
        &["action", "outcome"],
    );
    assert!(
        audit.contains(&"remember refused".to_owned())
            && audit.contains(&"repo pause refused".to_owned()),
        "{audit:?}"
    );
    assert!(
        rows(&firm.admin("log audit --org rival"), &["user"])
            .iter()
            .all(|it| it == "ada" || it == "(operator)")
    );
}

#[test]
#[ignore = "needs PostgreSQL with pgvector on PATH; .ci/run installs it"]
fn a_change_of_rights_holds_at_once() {
    let firm = Firm::new();
    firm.add("shop", &[("app.py", APP)]);
    let mut served = firm.serve();
    firm.try_admin("user remove ada", "")
        .assert_fails(2, "last admin");
    firm.try_admin("user set ada --role member", "")
        .assert_fails(2, "last admin");
    served.headers = vec![firm.user("Bo", "none")];
    for (change, status) in [
        ("team add web", 404),
        ("role set shop viewer --team web", 404),
        ("team join web bo", 200),
        ("team leave web bo", 404),
        ("user set bo --role viewer", 200),
        ("user remove bo", 401),
    ] {
        firm.admin(change);
        assert_eq!(
            served.get("/api/v1/repos/shop/routes").status,
            status,
            "{change}"
        );
    }
    served.headers = vec![firm.user("cy", "member")];
    served
        .post(
            "/api/v1/team/key/add",
            json!({ "label": "a", "user": "ada" }),
        )
        .assert_refused(403, "admin of the organisation");
    served
        .post("/api/v1/team/key/revoke", json!({ "id": 1 }))
        .assert_refused(404, "no such key");
    let own = served
        .post(
            "/api/v1/team/key/add",
            json!({ "label": "a", "role": "admin" }),
        )
        .json(200);
    served.headers = vec![format!(
        "Authorization: Bearer {}",
        own["key"].as_str().unwrap()
    )];
    served
        .post("/api/v1/team/repo/pause", json!({ "repo": "shop" }))
        .assert_refused(403, "you have member");
    assert!(
        !firm
            .postgres
            .dump()
            .contains(&own["key"].as_str().unwrap()[4..])
    );
    assert_has(
        &crate::scratch::Outcome::of(&mut firm.command(&["admin", "user", "list"])).stdout,
        "cy    member  no",
    );
}
