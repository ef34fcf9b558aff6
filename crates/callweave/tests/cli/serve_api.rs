//! The HTTP API, and MCP over HTTP.

use serde_json::{Value, json};

use crate::scratch::{Scratch, assert_has, places};
use crate::served::Served;
use crate::shop::shop;

const API: &str = "/api/v1/repos/project";

#[test]
fn an_answer_is_the_commands_json_by_get_and_by_post() {
    let scratch = shop();
    let served = scratch.serve();
    let expected = scratch.json(&["impact", "Basket.total", "wrapping"]);
    assert_eq!(
        served
            .get(&format!(
                "{API}/impact?targets=Basket.total&targets=wrapping"
            ))
            .json(200),
        expected
    );
    assert_eq!(
        served
            .post(
                &format!("{API}/impact"),
                json!({ "targets": ["Basket.total", "wrapping"] })
            )
            .json(200),
        expected
    );
    let traced = served
        .get(&format!("{API}/trace?target=pay&depth=1"))
        .json(200);
    assert_eq!(traced, scratch.json(&["trace", "pay", "--depth", "1"]));
    let found = served
        .get(&format!("{API}/search?query=coupon%20has&regex"))
        .json(200);
    assert_eq!(places(&found["hits"], &[]), ["shop/basket.py:31"]);
    assert_eq!(
        served
            .get(&format!("{API}/search?query=total&max_tokens=60"))
            .json(200)["truncated"],
        true
    );
    let marked = served.send(
        &format!("POST {API}/callers"),
        &[],
        "\u{feff}{\"target\": \"wrapping\"}\r\n",
    );
    assert_eq!(marked.json(200), scratch.json(&["callers", "wrapping"]));
}

#[test]
fn every_documented_operation_answers_and_local_ones_are_absent() {
    let scratch = shop().committed();
    let served = scratch.serve();
    let document = served.get("/api/v1/openapi.json").json(200);
    let paths = document["paths"].as_object().unwrap();
    let tools = served.mcp(
        "?toolsets=graph,health,security,notes,ask",
        "tools/list",
        json!({}),
    );
    for tool in tools["tools"].as_array().unwrap() {
        assert!(
            paths.contains_key(&format!(
                "/api/v1/repos/{{repo}}/{}",
                tool["name"].as_str().unwrap()
            )),
            "{tool}"
        );
    }
    for (path, item) in paths.iter().filter(|it| it.1["post"].is_object()) {
        let reply = served.post(&path.replace("{repo}", "project"), json!({}));
        let needs_arguments = item["post"]["requestBody"]["required"] == true
            || ["search", "forget"].iter().any(|it| path.ends_with(it));
        assert!(
            reply
                .json(if needs_arguments { 400 } else { 200 })
                .is_object(),
            "{path}"
        );
    }
    for local in [
        "index",
        "export/csv",
        "export/notes",
        "import/notes",
        "snapshot/create",
        "ignore/add",
        "model/pull",
        "assist/fix",
    ] {
        served
            .post(&format!("{API}/{local}"), json!({}))
            .assert_refused(404, "no such operation");
    }
}

#[test]
fn each_fault_has_its_status_and_names_its_cause() {
    let scratch = shop();
    let served = scratch.serve();
    assert_eq!(
        served
            .get(&format!("{API}/callers?target=wraping"))
            .json(404)["nearest"],
        json!(["wrapping"])
    );
    for (path, status, message) in [
        ("callers", 400, "missing field `target`"),
        ("callers?target=a&target=b", 400, "given twice"),
        (
            "callers?target=pay&colour=red",
            400,
            "unknown field `colour`",
        ),
        ("callers?target=pay&root=/", 400, "`root` is no argument"),
        ("trace?target=pay&depth=deep", 400, "deep"),
        ("search?query=(&regex=true", 400, "regex"),
        ("review", 422, "not a git repository"),
        ("remember?text=a", 405, "takes POST"),
        ("ask?question=a", 405, "takes POST"),
    ] {
        served
            .get(&format!("{API}/{path}"))
            .assert_refused(status, message);
    }
    for body in ["{", "[]", &"[".repeat(100_000)] {
        served
            .send(&format!("POST {API}/status"), &[], body)
            .assert_refused(400, "one JSON object");
    }
    served
        .post(&format!("{API}/callers?target=pay"), json!({}))
        .assert_refused(400, "in the body");
    served
        .get("/api/v1/repos/other/status")
        .assert_refused(404, "no such repository");
    served.get("/api/v2").assert_refused(404, "no such route");
    served
        .post("/api/v1/repos", json!({}))
        .assert_refused(405, "method not allowed");
    scratch.write("callweave.toml", "max_token = 5");
    served
        .get(&format!("{API}/status"))
        .assert_refused(409, "max_tokens");
}

#[test]
fn answers_follow_edits_however_many_ask_at_once() {
    let scratch = shop();
    let served = scratch.serve();
    for round in 0..5 {
        scratch.write(
            format!("round{round}.py"),
            "from shop.basket import unused\n\nunused()\n",
        );
        let callers = || {
            served
                .get(&format!("{API}/callers?target=unused"))
                .json(200)["sites"]
                .as_array()
                .unwrap()
                .len()
        };
        std::thread::scope(|scope| {
            (0..12).for_each(|_| drop(scope.spawn(|| assert_eq!(callers(), round + 1))))
        });
    }
}

#[test]
fn what_is_stored_is_there_for_the_command_line() {
    let scratch = shop();
    let served = scratch.serve();
    let stored = served
        .post(
            &format!("{API}/remember"),
            json!({ "text": "Prices are in cents", "on": "Basket.total" }),
        )
        .json(200);
    let note = &scratch.json(&["recall", "cents"])["notes"][0];
    assert_eq!(
        (&note["id"], &note["author"]),
        (&stored["note"]["id"], &json!("an API client"))
    );
    served
        .post(
            &format!("{API}/comments"),
            json!({ "summary": "Looks right" }),
        )
        .json(200);
    let written = served
        .post(&format!("{API}/comments"), json!({ "markdown": true }))
        .json(200);
    assert_has(written["text"].as_str().unwrap(), "Looks right");
}

fn text_of(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap()
}

#[test]
fn mcp_serves_the_toolsets_of_its_address() {
    let scratch = shop();
    let served = scratch.serve();
    let names = |query| {
        Vec::from_iter(
            served.mcp(query, "tools/list", json!({}))["tools"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["name"].clone()),
        )
    };
    assert_eq!(names(""), ["context", "show", "search", "impact", "review"]);
    assert_eq!(
        names("?toolsets=notes,ask")[5..],
        ["remember", "recall", "forget", "comments", "ask"]
    );
    let called = served.mcp(
        "?toolsets=graph",
        "tools/call",
        json!({ "name": "callers", "arguments": { "target": "discounted" } }),
    );
    assert_eq!(text_of(&called), scratch.text(&["callers", "discounted"]));
    served.mcp(
        "?toolsets=notes",
        "tools/call",
        json!({ "name": "remember", "arguments": { "text": "In cents" } }),
    );
    assert_eq!(scratch.json(&["recall"])["notes"][0]["author"], "an agent");
    served
        .post("/mcp?toolsets=all", json!({}))
        .assert_refused(400, "there are core, graph");
}

#[test]
fn several_repositories_are_told_apart_and_no_other_is_reached() {
    let (scratch, second, unserved) = (
        shop(),
        Scratch::new(&[("a.py", "def second(): pass")]),
        Scratch::new(&[("a.py", "def third(): pass")]),
    );
    let served = Served::start(scratch.server(&[".", second.root.to_str().unwrap(), "."]));
    let listed = served.get("/api/v1/repos").json(200);
    assert_eq!(
        Vec::from_iter(
            listed["repos"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| &it["name"])
        ),
        ["project", "project-2"]
    );
    assert_eq!(
        served
            .get("/api/v1/repos/project-2/show?targets=second")
            .json(200)["targets"][0]["file"],
        "a.py"
    );
    let show = |query, root: Value| {
        served.mcp(
            query,
            "tools/call",
            json!({ "name": "show", "arguments": { "targets": "a.py", "root": root } }),
        )
    };
    assert_has(text_of(&show("", json!("project-2"))), "second");
    assert_has(text_of(&show("?repo=project-2", Value::Null)), "second");
    for root in [Value::Null, json!(unserved.root), json!("..")] {
        assert_eq!(
            text_of(&show("", root)),
            "give one of this server's repositories as `root`: project, project-2"
        );
    }
    assert!(!unserved.root.join(".callweave").exists());
}
