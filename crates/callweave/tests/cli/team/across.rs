//! Questions across repositories, on the server and from a laptop.

use serde_json::{Value, json};

use super::firm::{Firm, rows};
use super::services::until;
use crate::scratch::{Scratch, assert_has, places};
use crate::served::Served;
use crate::web;
use crate::wire::Wire;

const MONEY: &str = "def add(a, b):\n    \"\"\"Sums two amounts.\"\"\"\n    return a + b\n\n\nclass Wallet:\n    def add(self, amount):\n        pass\n";
const SHOP: &str = "import requests\nfrom money.core import Wallet, add\n\n\ndef checkout(id):\n    add(1, 2)\n    Wallet().add(3)\n    requests.get(f\"https://users.example/users/{id}\")\n    requests.post(\"https://users.example/users/7\")\n";

fn copy(name: &str, variable: &str) -> String {
    format!(
        "def {name}({variable}):\n{}    return {variable}\n",
        (0..8)
            .map(|it| format!("    {variable} = scale({variable}, {it}) + offset({variable})\n"))
            .collect::<String>()
    )
}

fn firm() -> (Firm, Served) {
    let firm = Firm::new();
    firm.add(
        "money",
        &[
            ("src/money/__init__.py", ""),
            ("src/money/core.py", MONEY),
            ("src/money/sums.py", &copy("blend", "x")),
            ("js/package.json", r#"{"name": "@acme/money"}"#),
            ("js/index.ts", "export function format() {}\n"),
            ("go/go.mod", "module example.test/money\n"),
            (
                "go/rates/rates.go",
                "package rates\ntype Table struct{}\nfunc (t Table) Find() {}\n",
            ),
            ("rs/Cargo.toml", "[package]\nname = \"acme-money\"\n"),
            ("rs/src/lib.rs", "pub fn round() {}\n"),
            (
                "Ledger.java",
                "package com.acme;\npublic class Ledger { public void post() {} }\n",
            ),
            ("requirements.txt", "jinja2==3.1.6\n"),
        ],
    );
    firm.add("shop", &[
        ("shop.py", SHOP),
        ("mix.py", &copy("mix", "value")),
        ("other.py", "from operator import add\nadd(1, 2)\n"),
        ("a.ts", "import { format } from '@acme/money';\nformat();\n"),
        ("go.mod", "module shop\nrequire example.test/money v1.0.0\n"),
        ("a.go", "package main\nimport \"example.test/money/rates\"\nfunc f(t rates.Table) { t.Find() }\n"),
        ("Cargo.toml", "[package]\nname = \"shop\"\n[dependencies]\nacme-money = \"1\"\n"),
        ("src/main.rs", "fn main() { acme_money::round(); }\n"),
        ("A.java", "import com.acme.Ledger;\nclass A { void f(Ledger l) { l.post(); } }\n"),
        ("requirements.txt", "jinja2==2.10\n"),
    ]);
    let served = firm.serve();
    (firm, served)
}

#[test]
#[ignore = "needs PostgreSQL with pgvector on PATH; .ci/run installs it"]
fn each_question_finds_what_the_others_have() {
    let (firm, served) = firm();
    let ask = |question: Value| served.post("/api/v1/team/across", question).json(200);
    let found = |question| rows(&ask(question), &["repo", "file", "line"]);
    assert_eq!(
        found(json!({ "question": "search", "query": "Wallet.add" }))[0],
        "money src/money/core.py 7"
    );
    assert_eq!(
        found(json!({ "question": "search", "query": "summing the amount" })),
        ["money src/money/core.py 1"]
    );
    assert!(found(json!({ "question": "search", "query": "wallet", "repo": "money" })).is_empty());
    for (target, place) in [
        ("core.py:1", "shop.py 6"),
        ("Wallet.add", "shop.py 7"),
        ("format", "a.ts 2"),
        ("Table.Find", "a.go 3"),
        ("round", "src/main.rs 1"),
        ("Ledger.post", "A.java 2"),
    ] {
        let mut callers = rows(
            &ask(json!({ "question": "callers", "repo": "money", "query": target })),
            &["repo", "file", "line", "evidence"],
        );
        // A module cannot be told from a function that gives a wallet.
        callers.retain(|it| it != "shop shop.py 6 ambiguous");
        assert_eq!(callers, [format!("shop {place} inferred")], "{target}");
    }
    assert_eq!(
        found(json!({ "question": "clients", "query": "GET /users/{user_id}" })),
        ["shop shop.py 8"]
    );
    assert_eq!(
        found(json!({ "question": "clients", "query": "/users/{user_id}" })).len(),
        2
    );
    assert_eq!(
        found(json!({ "question": "duplicates" })),
        ["money src/money/sums.py 1", "shop mix.py 1"]
    );
    let diff = "--- a/src/money/core.py\n+++ b/src/money/core.py\n@@ -1,2 +1,2 @@\n-def add(a, b):\n+def add(a, b, currency):\n     \"\"\"Sums two amounts.\"\"\"\n";
    assert_eq!(
        places(
            &served
                .post("/api/v1/repos/money/review", json!({ "diff": diff }))
                .json(200)["elsewhere"],
            &["repo", "evidence"]
        ),
        ["shop.py:6 shop inferred"]
    );

    let dependents = |query: Value| ask(json!({ "question": "dependents", "query": query }));
    assert_has(
        dependents(json!("Jinja2"))["notice"].as_str().unwrap(),
        "flaws are not known",
    );
    let affected = json!([{ "package": { "ecosystem": "PyPI", "name": "jinja2" }, "ranges": [{ "type": "ECOSYSTEM", "events": [{ "introduced": "0" }, { "fixed": "2.11.3" }] }] }]);
    firm.scratch.write("osv/a.json", json!({ "id": "TEST-1", "modified": "2026-01-01T00:00:00Z", "aliases": ["CVE-0-1"], "affected": affected }).to_string());
    firm.scratch.configure(&format!(
        "advisories = '{}'",
        firm.scratch.root.join("osv").display()
    ));
    let flawed = "shop 2.10 TEST-1 (unrated, fixed in 2.11.3)";
    assert_eq!(
        rows(&dependents(json!("jinja2")), &["repo", "version", "flaws"]),
        [flawed, "money 3.1.6 null"]
    );
    [Value::Null, json!("cve-0-1")].into_iter().for_each(|it| {
        assert_eq!(
            rows(&dependents(it), &["repo", "version", "flaws"]),
            [flawed]
        )
    });
}

#[test]
#[ignore = "needs PostgreSQL with pgvector on PATH; .ci/run installs it"]
fn with_a_model_search_goes_by_meaning_too() {
    let firm = Firm::new();
    let model = web::Server::new(|request| {
        let inputs = serde_json::from_str::<Value>(&request.body).unwrap()["input"].take();
        let vector = |text: &str| {
            if text.contains("Wallet") || text.contains("purse") {
                [1.0, 0.0]
            } else {
                [0.0, 1.0]
            }
        };
        let data = inputs.as_array().unwrap().iter().enumerate().map(
            |(index, it)| json!({ "index": index, "embedding": vector(it.as_str().unwrap()) }),
        );
        (200, json!({ "data": Vec::from_iter(data) }).to_string())
    });
    firm.scratch
        .configure(&format!("model = 'm'\nmodel_url = '{}/v1'\n", model.url));
    firm.add("money", &[("money.py", MONEY)]);
    let served = firm.serve();
    let found = until("the vectors", || {
        Some(rows(
            &served
                .get("/api/v1/team/across?question=search&query=purse")
                .json(200),
            &["name"],
        ))
        .filter(|it| !it.is_empty())
    });
    assert_eq!(found, ["Wallet", "Wallet.add", "add"]);
}

#[test]
#[ignore = "needs PostgreSQL with pgvector on PATH; .ci/run installs it"]
fn a_laptop_answers_for_itself_and_the_server_adds_the_rest() {
    let (firm, served) = firm();
    served
        .post(
            "/api/v1/repos/money/remember",
            json!({ "text": "Amounts are in cents", "on": "core.py:1" }),
        )
        .json(200);
    let laptop = Scratch::new(&[]);
    laptop.git(&format!("clone --quiet {}/money .", firm.git.url));
    laptop.replace(
        "src/money/core.py",
        "def add(a, b):",
        "def add(a, b, currency):",
    );
    let mut command = laptop.command(&[
        "mcp",
        "--toolsets",
        "notes",
        "--remote",
        &format!("http://{}", served.address),
    ]);
    command.env(
        "CALLWEAVE_KEY",
        served.headers[0].rsplit(' ').next().unwrap(),
    );
    let mut wire = Wire::open(command);

    let impact = wire.call("impact", json!({ "targets": ["core.py:add"] }));
    [
        "add(a, b, currency)",
        "shop shop.py:6 checkout  add(1, 2)",
        "\"Amounts are in cents\" on add",
    ]
    .iter()
    .for_each(|it| assert_has(&impact, it));
    assert_has(
        &wire.call("review", json!({})),
        "in other repositories, by name: 1 use in 1",
    );
    assert_has(
        &wire.call("search", json!({ "query": "checkout" })),
        "shop.py",
    );
    assert_has(
        &wire.call("show", json!({ "targets": "checkout", "root": "shop" })),
        "Wallet().add(3)",
    );
    assert_has(
        &wire.call(
            "across",
            json!({ "question": "callers", "query": "Wallet.add" }),
        ),
        "Wallet().add(3)",
    );
    wire.call(
        "remember",
        json!({ "text": "For everyone", "root": "team" }),
    );
    wire.call("remember", json!({ "text": "For me" }));
    let shared = served.get("/api/v1/repos/money/recall").body;
    assert!(shared.contains("For everyone") && !shared.contains("For me"));

    let timeline = until("the timeline", || {
        let conversation = rows(&firm.admin("log conversations"), &["conversation"])
            .into_iter()
            .find(|it| it.starts_with("mcp-"))?;
        Some(rows(
            &firm.admin(&format!("log timeline {conversation}")),
            &["operation", "repo"],
        ))
        .filter(|it| it.len() == 7)
    });
    assert_eq!(
        timeline,
        [
            "uses null",
            "recall money",
            "uses null",
            "across null",
            "show shop",
            "across null",
            "remember money"
        ]
    );

    assert!(
        !wire
            .call("recall", json!({ "stale": true }))
            .contains("For everyone")
    );
    drop(served);
    let alone = wire.call("impact", json!({ "targets": ["core.py:add"] }));
    [
        "add(a, b, currency)",
        "not seen in other repositories: the team server cannot be reached",
    ]
    .iter()
    .for_each(|it| assert_has(&alone, it));
}
