//! `decisions`, and the binding ones in other answers.

use serde_json::{Value, json};

use crate::scratch::{Scratch, assert_has, places};

const FLOATS: &str = "# 1. Keep money in floats\n\nDate: 2021-03-04\n\n## Status\n\nSuperseded by [2. Keep money in cents](0002-cents.md)\n\n## Context\n\nPrices.\n\n## Decision\n\nUse floats in `shop/money.py`.\n";
const CENTS: &str = "---\nstatus: accepted\ndate: 2022-05-06\napplies_to:\n  - shop/money.py\n---\n# Keep money in cents\n\n## Context and Problem Statement\n\nFloats round.\n\n## Decision Outcome\n\nAmounts are whole cents. No floats.\n";

fn shop() -> Scratch {
    Scratch::new(&[
        ("docs/adr/0001-floats.md", FLOATS),
        ("docs/adr/0002-cents.md", CENTS),
        (
            "docs/adr/0003-queue.md",
            "# ADR-0003: Use a queue\n\n* Status: Proposed\n\n## Decision\n\n`send_invoice` will enqueue.\n",
        ),
        (
            "docs/adr/template.md",
            "# {title}\n\n## Status\n\n{proposed | accepted}\n\n## Decision\n\nText.\n",
        ),
        (
            "docs/adr/README.md",
            "# Decisions\n\nStatus: all are listed here.\n",
        ),
        (
            "docs/standards/mail.md",
            "# Mail standard\n\nAll mail MUST go through `Mailer.deliver`.\n",
        ),
        (
            "docs/runbooks/outage.md",
            "# Mail is stuck\n\nRestart what calls `Mailer.deliver` first.\n",
        ),
        (
            "rfcs/0007-plugins.md",
            "- Feature Name: plugins\n- Start Date: 2020-01-02\n- RFC PR: [#7](https://example.com/7)\n\n# Summary\n\nLoad plugins by name.\n",
        ),
        (
            "docs/api.md",
            "# API\n\n## Status\n\nThe status code is 200.\n",
        ),
        (
            "shop/money.py",
            "def round_amount(cents):\n    return cents\n",
        ),
        (
            "shop/mail.py",
            "class Mailer:\n    def deliver(self):\n        pass\n\ndef send_invoice():\n    pass\n",
        ),
    ])
}

fn records(found: &Value) -> Vec<String> {
    let describe = |it: &Value| {
        format!(
            "{} {} {} {}",
            it["id"], it["kind"], it["status"], it["binding"]
        )
        .replace('"', "")
    };
    found["records"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect()
}

fn bound(scratch: &Scratch, arguments: &[&str]) -> Vec<String> {
    let found = scratch.json(arguments);
    let decisions = found["decisions"].as_array().into_iter().flatten();
    decisions
        .map(|it| format!("{} {}", it["id"], it["basis"]).replace('"', ""))
        .collect()
}

#[test]
fn each_kind_is_read_with_its_status_and_its_code() {
    let scratch = shop();
    let found = scratch.json(&["decisions", "--fail-on", "any"]);
    let expected = [
        "ADR-0002 adr accepted true",
        "mail standard unstated true",
        "RFC-0007 rfc accepted true",
        "outage runbook unstated false",
        "ADR-0001 adr superseded false",
        "ADR-0003 adr proposed false",
    ];
    assert_eq!(records(&found), expected);
    let cents = &found["records"][0];
    assert_eq!(
        (&cents["date"], &cents["gist"]),
        (&json!("2022-05-06"), &json!("Amounts are whole cents."))
    );
    assert_eq!(cents["supersedes"], json!(["ADR-0001"]));
    assert_eq!(
        cents["applies_to"],
        json!([{"target": "shop/money.py", "basis": "declared"}])
    );
    assert_has(
        &scratch.text(&["decisions"]),
        "Keep money in floats [superseded by ADR-0002]",
    );
    assert_eq!(
        records(&scratch.json(&["decisions", "shop/money.py"])),
        [expected[0], expected[4]]
    );
}

#[test]
fn a_status_is_found_however_it_is_laid_out() {
    for (header, status) in [
        ("**Status:** Accepted", "accepted"),
        (
            "| Status | Deprecated |\n|---|---|\n| Date | 2020-01-01 |",
            "deprecated",
        ),
        ("## Status\n\n~~Accepted~~ Rejected", "rejected"),
        ("Status: Draft", "proposed"),
        (
            "- status: Proposed, then accepted on 2020-01-01",
            "accepted",
        ),
    ] {
        let text = format!("# Use cents\n\n{header}\n\n## Decision\n\nKeep whole cents.\n");
        for text in [
            text.clone(),
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
        ] {
            let scratch = Scratch::new(&[("adr/001-cents.md", &text)]);
            assert_eq!(
                scratch.json(&["decisions"])["records"][0]["status"],
                status,
                "{text:?}"
            );
        }
    }
}

#[test]
fn only_binding_records_reach_other_answers() {
    let scratch = shop();
    assert_eq!(
        bound(&scratch, &["impact", "round_amount"]),
        ["ADR-0002 declared"]
    );
    assert_eq!(
        bound(&scratch, &["impact", "Mailer.deliver"]),
        ["mail named"]
    );
    assert_eq!(bound(&scratch, &["impact", "send_invoice"]), [""; 0]);
    for command in ["context", "handoff", "impact"] {
        assert_has(
            &scratch.text(&[command, "round_amount"]),
            "docs/adr/0002-cents.md  Keep money in cents\n    Amounts are whole cents.",
        );
    }
    scratch.replace(
        "shop/mail.py",
        "def send_invoice",
        "# Totals follow ADR-2.\ndef send_invoice",
    );
    assert_eq!(
        bound(&scratch, &["impact", "send_invoice"]),
        ["ADR-0002 cited"]
    );
}

#[test]
fn stale_references_are_listed_and_gate() {
    let scratch = shop();
    let cites = "# See ADR-0001.\nx = 1\n# ADR-0001 was superseded.\ny = 'ADR-0009'\n# As ADR-0009 says.\n# For example, type ADR 12.\n";
    scratch.write("shop/old.py", cites);
    scratch.replace("shop/mail.py", "def deliver", "def post");
    std::fs::remove_file(scratch.root.join("shop/money.py")).unwrap();
    let found = places(&scratch.json(&["decisions"])["stale"], &["level", "reason"]);
    let expected = [
        "docs/adr/0002-cents.md:5 high ADR-0002 applies to `shop/money.py`, which matches nothing",
        "docs/runbooks/outage.md:3 medium outage names `Mailer.deliver`, which is gone",
        "docs/standards/mail.md:3 medium mail names `Mailer.deliver`, which is gone",
        "shop/old.py:1 medium cites ADR-0001, which is superseded; docs/adr/0002-cents.md is in force",
        "shop/old.py:5 medium cites `ADR-0009`, which is not there",
    ];
    assert_eq!(found, expected);
    assert_eq!(scratch.run(&["decisions", "--fail-on", "high"]).code, 1);
}

#[test]
fn records_that_disagree_on_what_supersedes_what() {
    let record =
        |status: &str| format!("# A choice\n\n## Status\n\n{status}\n\n## Decision\n\nDo it so.\n");
    let scratch = Scratch::new(&[
        ("adr/0001-a.md", &record("Accepted")),
        ("adr/0002-b.md", &record("Accepted. Supersedes ADR-0001.")),
        ("adr/0003-c.md", &record("Superseded by ADR-0004")),
        ("adr/0004-d.md", &record("Superseded by ADR-0003")),
        ("adr/0005-e.md", &record("Proposed. Supersedes ADR-0002.")),
    ]);
    let found = scratch.json(&["decisions"]);
    assert_eq!(
        records(&found)[..2],
        [
            "ADR-0002 adr accepted true",
            "ADR-0001 adr superseded false"
        ]
    );
    let expected = [
        "adr/0001-a.md:5 ADR-0001 says that it is accepted, and ADR-0002 supersedes it",
        "adr/0003-c.md:5 these supersede one another: ADR-0003, ADR-0004",
    ];
    assert_eq!(places(&found["stale"], &["reason"]), expected);
}
