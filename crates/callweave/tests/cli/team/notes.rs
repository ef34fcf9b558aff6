//! What every store of notes must do. It is asked through the API, so the same test runs on both.

use serde_json::{Value, json};

use super::firm::{APP, Firm};
use crate::scratch::{Scratch, places};
use crate::served::Served;

/// `edit` gives `app.py` a new text, and returns once that is served.
fn contract(served: &Served, edit: &dyn Fn(&str)) {
    let ask = |operation: &str, arguments: Value| {
        served
            .post(&format!("/api/v1/repos/project/{operation}"), arguments)
            .json(200)
    };
    let recall = |arguments| {
        Vec::from_iter(
            ask("recall", arguments)["notes"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["text"].as_str().unwrap().to_owned()),
        )
    };
    assert!(recall(json!({})).is_empty());

    let odd = "Prices are in cents: 'é' \"€\" \\ $1 %; DROP TABLE notes; 日本";
    let first = ask(
        "remember",
        json!({ "text": odd, "on": "total", "source": "a ticket" }),
    );
    assert_eq!(
        (&first["outcome"], &first["note"]["text"]),
        (&json!("stored"), &json!(odd))
    );
    assert_eq!(
        ask("remember", json!({ "text": odd, "on": "total" }))["outcome"],
        "confirmed"
    );
    ask("remember", json!({ "text": "Orders are paid by card" }));
    assert_eq!(recall(json!({ "query": "price" })), [odd]);
    assert_eq!(recall(json!({})), ["Orders are paid by card", odd]);

    let fact = |subject, text, replace| {
        ask(
            "remember",
            json!({ "subject": subject, "predicate": "runs on", "text": text, "replace": replace }),
        )
    };
    fact("Shop", "Heroku", false);
    assert_eq!(
        fact("shop", "Fly", true)["replaced"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    fact("Fly", "Firecracker", false);
    assert_eq!(
        recall(json!({ "about": "SHOP", "depth": 2 })),
        ["Fly", "Firecracker"]
    );

    let passing = ask(
        "remember",
        json!({ "text": "Only for now", "conversation": "c1" }),
    );
    assert!(recall(json!({ "query": "now" })).is_empty());
    assert_eq!(
        recall(json!({ "query": "now", "conversation": "c1" })),
        ["Only for now"]
    );
    ask("notes/promote", json!({ "id": passing["note"]["id"] }));
    assert_eq!(recall(json!({ "query": "now" })), ["Only for now"]);

    let review = ask(
        "comments",
        json!({ "summary": "One thing", "submit": [{ "file": "app.py", "line": 7, "text": "Round it" }] }),
    );
    ask(
        "comments",
        json!({ "which": review["reviews"][0]["id"], "set": "deferred", "reason": "Later" }),
    );
    let finding = ask("audit", json!({}))["findings"][0]["fingerprint"].take();
    for (verdict, open) in [("accepted", 0), ("open", 1), ("false-positive", 0)] {
        ask(
            "triage",
            json!({ "finding": finding, "verdict": verdict, "reason": "Staff only" }),
        );
        assert_eq!(
            ask("audit", json!({}))["findings"]
                .as_array()
                .unwrap()
                .len(),
            open
        );
    }

    edit(&format!(
        "import os\n\n{}",
        APP.replace("total", "grand_total")
    ));
    // A renamed one-liner is doubtful until someone says so.
    ask(
        "notes/confirm",
        json!({ "id": first["note"]["id"], "on": "grand_total" }),
    );
    assert_eq!(recall(json!({ "on": "grand_total" })), [odd]);
    assert_eq!(
        places(
            &ask("comments", json!({}))["reviews"][0]["comments"],
            &["status"]
        ),
        ["app.py:9 deferred"]
    );
    ask(
        "notes/relate",
        json!({ "target": "orders", "relation": "copied-from", "origin": "grand_total" }),
    );
    assert_eq!(recall(json!({ "on": "orders" })), [odd]);

    std::thread::scope(|scope| {
        (0..8).for_each(|_| {
            drop(scope.spawn(|| ask("remember", json!({ "text": "Said by many at once" }))))
        })
    });
    assert_eq!(recall(json!({ "query": "many" })), ["Said by many at once"]);
    let refused = served.post("/api/v1/repos/project/comments", json!({ "submit": [{ "file": "app.py", "line": 1, "text": "a" }, { "file": "none.py", "line": 1, "text": "b" }] }));
    refused.assert_refused(400, "nothing was stored");
    assert_eq!(
        ask(
            "forget",
            json!({ "ids": [first["note"]["id"], review["reviews"][0]["id"]] })
        ),
        json!({ "notes": 1, "comments": 1, "reviews": 1 })
    );
    assert!(recall(json!({ "query": "price" })).is_empty());
    assert_eq!(
        ask("comments", json!({ "all": true }))["reviews"],
        json!([])
    );
}

#[test]
fn sqlite_keeps_the_contract() {
    let scratch = Scratch::new(&[("app.py", APP)]).committed();
    contract(&scratch.serve(), &|text| scratch.write("app.py", text));
}

#[test]
#[ignore = "needs PostgreSQL with pgvector on PATH; .ci/run installs it"]
fn postgresql_keeps_the_contract_for_each_repository_by_itself() {
    let firm = Firm::new();
    ["project", "other"]
        .iter()
        .for_each(|it| drop(firm.add(it, &[("app.py", APP)])));
    let served = firm.serve();
    let other = served
        .post(
            "/api/v1/repos/other/remember",
            json!({ "text": "The price of many others", "on": "total" }),
        )
        .json(200);
    assert_eq!(other["note"]["author"], "ada, through an API client");
    contract(&served, &|text| {
        firm.git.push("project", &[("app.py", text)]);
        firm.sync("project");
    });
    served
        .post(
            "/api/v1/repos/project/forget",
            json!({ "ids": other["note"]["id"] }),
        )
        .json(404);
    assert_eq!(
        served.get("/api/v1/repos/other/recall").json(200)["notes"],
        json!([other["note"]])
    );
    assert_eq!(
        served.get("/api/v1/repos/other/audit").json(200)["suppressed"],
        json!([])
    );
}
