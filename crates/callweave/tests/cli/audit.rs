//! `audit`, `rule` and `triage`: the answer, its suppressions, and the user's own rules.

use serde_json::{Value, json};

use crate::scratch::{Scratch, assert_has, places};

const VIEWS: &str = "from flask import Flask, request
from flask_login import login_required
from shop.tools import ping

app = Flask(__name__)

@app.route('/admin/ping')
@login_required
def guarded():
    return ping(request.args['host'])

@app.route('/report/<int:number>')
def report(number):
    return open(f'reports/{number}').read()

@app.route('/')
def home():
    return 'hello'
";
const TOOLS: &str =
    "import os\n\ndef ping(host):\n    command = 'ping ' + host\n    return os.system(command)\n";

pub fn shop() -> Scratch {
    Scratch::new(&[("shop/views.py", VIEWS), ("shop/tools.py", TOOLS)])
}

/// Those of the rules on code.
pub fn found(scratch: &Scratch) -> Vec<String> {
    places(&scratch.json(&["audit"])["findings"], &["severity", "rule"])
}

#[test]
fn a_finding_has_its_flow_its_routes_and_a_grade() {
    let scratch = shop();
    scratch.write("native.c", "int main() {}\n");
    scratch.write("tests/test_it.py", "eval(input())\n");
    let audit = scratch.json(&["audit"]);
    assert_eq!(found(&scratch), ["shop/tools.py:5 high command-injection"]);
    let finding = &audit["findings"][0];
    assert_eq!(
        places(&finding["flow"], &[]),
        [
            "shop/views.py:10",
            "shop/tools.py:3",
            "shop/tools.py:4",
            "shop/tools.py:5"
        ]
    );
    assert_eq!(
        finding["routes"],
        json!([{"method": "GET", "path": "/admin/ping", "guarded": true}])
    );
    assert_eq!(
        (&finding["cwe"], &audit["grade"]),
        (&json!(78), &json!("D"))
    );
    assert_has(&scratch.text(&["audit"]), "not checked: c 1, tests 1;");
    assert_eq!(scratch.run(&["audit", "--fail-on", "high"]).code, 1);
    assert_eq!(
        scratch.run(&["audit", "native.c", "--fail-on", "any"]).code,
        0
    );

    scratch.replace("shop/views.py", "@login_required\n", "");
    let text = scratch.text(&["audit"]);
    assert_has(&text, "grade F: 1 high");
    assert_has(&text, "routes: GET /admin/ping [unguarded]");
}

#[test]
fn nothing_to_check_is_no_grade() {
    let scratch = Scratch::new(&[("main.c", "int main() {}\n"), ("README.md", "# Shop\n")]);
    assert_eq!(scratch.json(&["audit"])["grade"], Value::Null);
    assert_has(&scratch.text(&["audit"]), "no grade");
}

#[test]
fn routes_and_show_tell_of_findings_and_sensitive_calls() {
    let scratch = shop();
    let surface = scratch.json(&["routes", "--sensitive"]);
    let paths: Vec<&Value> = surface["routes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["path"])
        .collect();
    assert_eq!(paths, ["/admin/ping", "/report/{number}"]);
    assert_has(
        &scratch.text(&["routes", "--sensitive"]),
        "[unguarded]\n    shop/views.py:14  sensitive call, path-traversal",
    );
    assert_has(
        &scratch.text(&["show", "ping"]),
        "5 high command-injection: request input reaches `system`",
    );
    assert_has(
        &scratch.text(&["show", "report"]),
        "sensitive calls, on lines: 14 (path-traversal)",
    );
    assert!(!scratch.text(&["show", "home"]).contains("sensitive"));
}

#[test]
fn a_comment_suppresses_its_own_rule_if_it_gives_a_reason() {
    let scratch = shop();
    let with = |comment: &str| {
        scratch.write(
            "shop/tools.py",
            TOOLS.replace("    return", &format!("    # {comment}\n    return")),
        );
        scratch.text(&["audit", "--suppressed"])
    };
    assert_has(
        &with("callweave:ignore sql-injection admins only"),
        "1 high",
    );
    assert_has(
        &with("callweave:ignore command-injection"),
        "needs a reason",
    );
    let text = with("callweave:ignore weak-hash,command-injection admins only");
    assert_has(&text, "grade A: 0 high, 0 medium, 0 low; 1 suppressed");
    assert_has(&text, "suppressed (comment): admins only");
}

#[test]
fn a_triage_follows_its_finding_and_outlives_the_index() {
    let scratch = shop().committed();
    let fingerprint = scratch.json(&["audit"])["findings"][0]["fingerprint"].clone();
    let decide = |finding: &str, verdict| {
        scratch.run(&[
            "triage",
            finding,
            verdict,
            "--reason",
            "admins only",
            "--by",
            "test",
        ])
    };
    assert_eq!(
        decide(&fingerprint.as_str().unwrap()[..8], "accepted").code,
        0
    );
    scratch.write(
        "shop/tools.py",
        format!("\n\n{}", TOOLS.replace("(command)", "( command )")),
    );
    scratch.git("clean -xdf --quiet");
    let audit = scratch.json(&["audit", "--fail-on", "any"]);
    let (finding, suppression) = (
        &audit["suppressed"][0],
        &audit["suppressed"][0]["suppression"],
    );
    assert_eq!(
        (&finding["fingerprint"], &finding["line"]),
        (&fingerprint, &json!(7))
    );
    assert_eq!(
        [
            &suppression["kind"],
            &suppression["author"],
            &suppression["reason"]
        ],
        ["accepted", "test", "admins only"]
    );
    assert_eq!(
        suppression["date"].as_str().unwrap().len(),
        "2000-01-01".len()
    );

    assert_eq!(decide("shop/tools.py:7", "open").code, 0);
    assert_eq!(found(&scratch).len(), 1);
    decide("shop/tools.py:1", "accepted").assert_fails(1, "nothing matches");
    scratch
        .run(&["triage", "shop/tools.py:7", "accepted", "--reason", " "])
        .assert_fails(2, "the reason must have");
}

#[test]
fn review_and_the_gate_count_only_what_is_new() {
    let scratch = shop();
    scratch.write(
        "shop/old.py",
        "import tempfile\na = tempfile.mktemp()\nb = tempfile.mktemp()\n",
    );
    let scratch = scratch.committed();
    scratch.git("mv shop/old.py shop/moved.py");
    scratch.write(
        "shop/tools.py",
        format!("# Tools\n{}", TOOLS.replace("command", "line")),
    );
    assert_eq!(
        scratch.json(&["review", "--fail-on", "any"])["security"],
        json!({"added": [], "fixed": []})
    );

    scratch.write("shop/moved.py", "import tempfile\n");
    scratch.replace("shop/views.py", "<int:number>", "<path:number>");
    let outcome = scratch.run(&["review", "--fail-on", "any"]);
    assert_eq!(outcome.code, 1);
    assert_has(
        &outcome.stdout,
        "security: adds 1 high, fixes 2\n  shop/views.py:14  high path-traversal",
    );
    assert_has(
        &scratch.text(&["review", "--markdown"]),
        "### Security: adds 1 high, fixes 2",
    );
    assert_has(
        &scratch.text(&["audit", "--changed"]),
        "the change adds 1 high, 0 medium, 0 low, and fixes 2",
    );
    assert_eq!(
        scratch
            .run(&["audit", "--changed", "--fail-on", "high"])
            .code,
        1
    );
    assert_eq!(
        scratch
            .run(&["audit", "--changed", "--staged", "--fail-on", "any"])
            .code,
        0
    );
    let added = |arguments: &[&str]| places(&scratch.json(arguments)["findings"], &[]);
    scratch.git("add --all");
    assert_eq!(added(&["audit", "--staged"]), ["shop/views.py:14"]);
    scratch.commit();
    assert_eq!(added(&["audit", "--base", "HEAD~1"]), ["shop/views.py:14"]);
}

#[test]
fn a_change_that_only_hands_input_on_adds_the_finding() {
    let scratch = shop();
    scratch.replace("shop/views.py", "request.args['host']", "'localhost'");
    let scratch = scratch.committed();
    scratch.write("shop/views.py", VIEWS);
    let added = &scratch.json(&["review"])["security"]["added"];
    assert_eq!(places(added, &["severity"]), ["shop/tools.py:5 high"]);
}

const OWN_RULE: &str = "id: no-raw
title: A raw query
severity: medium
cwe: 89
reason: It skips the tenant's filter.
fix: Use `scoped`.
code:
  python:
    - call: shop.db.raw
    - pattern: $TABLE.unscoped
examples:
  python:
    flagged: rows = Order.unscoped
    fixed: rows = Order.scoped
";

#[test]
fn a_project_adds_its_own_rules_and_switches_others_off() {
    let scratch = shop();
    scratch.write(
        "callweave-rules/no-raw.yaml",
        format!("\u{feff}{}", OWN_RULE.replace('\n', "\r\n")),
    );
    scratch.write("callweave.toml", "disabled_rules = ['command-injection']\n");
    scratch.write("shop/db.py", "def raw(text): pass\n");
    scratch.write(
        "shop/orders.py",
        "from shop.db import raw as query\nquery('a')\nrows = Order.unscoped\n",
    );
    assert_eq!(
        found(&scratch),
        [
            "shop/orders.py:2 medium no-raw",
            "shop/orders.py:3 medium no-raw"
        ]
    );
    assert_has(
        &scratch.text(&["rule", "no-raw"]),
        "why: It skips the tenant's filter.",
    );
    assert_has(
        &scratch.text(&["rule", "no-raw", "--test"]),
        "1 rule tested, 0 failures",
    );

    scratch.write(
        "callweave-rules/no-raw.yaml",
        OWN_RULE.replace("Order.scoped", "Order.unscoped"),
    );
    let outcome = scratch.run(&["rule", "no-raw", "--test"]);
    assert_eq!(outcome.code, 1);
    assert_has(&outcome.stdout, "python: the fixed example is found");
    for (old, new, message) in [
        ("call:", "cal:", "unknown field `cal`"),
        (
            "  python:\n    -",
            "  pyton:\n    -",
            "`pyton` is not one of",
        ),
        (
            "shop.db.raw",
            "shop.db.raw\n      value: '('",
            "unclosed group",
        ),
        ("$TABLE.unscoped", "'if ('", "the pattern `if (`"),
    ] {
        scratch.write("callweave-rules/no-raw.yaml", OWN_RULE.replace(old, new));
        let outcome = scratch.run(&["audit"]);
        outcome.assert_fails(2, message);
        assert_has(&outcome.stderr, "callweave-rules/no-raw.yaml");
    }
}

#[test]
fn the_guide_and_the_list() {
    let scratch = shop();
    let text = scratch.text(&["rule", "sql-injection"]);
    assert_has(&text, "sql-injection  high, CWE-89");
    assert_has(&text, "python, fixed:");
    assert!(!text.contains("java, flagged"), "{text}");
    assert!(scratch.json(&["rule"])["rules"].as_array().unwrap().len() >= 60);
    scratch
        .run(&["rule", "sql"])
        .assert_fails(1, "sql-injection");
    scratch.write("callweave.toml", "disabled_rules = 'sql'\n");
    scratch
        .run(&["audit"])
        .assert_fails(2, "`sql`, which is no rule");
}

fn sarif(scratch: &Scratch) -> String {
    scratch.write(
        "odd [name] #1.py",
        "import tempfile\ntempfile.mktemp()  # callweave:ignore temporary-file-race a sandbox\n",
    );
    scratch.text(&["audit", "--sarif", "--max-tokens", "10"])
}

#[test]
fn sarif_is_whole_whatever_the_budget() {
    let log: Value = serde_json::from_str(&sarif(&shop())).unwrap();
    let (run, results) = (&log["runs"][0], &log["runs"][0]["results"]);
    let rule = &run["tool"]["driver"]["rules"][results[0]["ruleIndex"].as_u64().unwrap() as usize];
    assert_eq!(
        [&rule["id"], &results[0]["level"]],
        ["command-injection", "error"]
    );
    assert_eq!(
        results[0]["codeFlows"][0]["threadFlows"][0]["locations"]
            .as_array()
            .unwrap()
            .len(),
        4
    );
    assert_eq!(
        results[1]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "odd%20%5Bname%5D%20%231.py"
    );
    assert_eq!(results[1]["suppressions"][0]["kind"], "inSource");
}

#[test]
fn one_rule_s_low_findings_do_not_bury_the_rest() {
    let scratch = shop();
    scratch.write(
        "shop/old.py",
        String::from_iter((0..8).map(|it| format!("def f{it}(text):\n    eval(text)\n"))),
    );
    scratch.write("job.yaml", "run: |\n  token = secrets.token_hex(16)\n");
    let text = scratch.text(&["audit"]);
    assert_has(&text, "1 high, 0 medium, 8 low");
    assert_has(&text, "+3 more low: callweave audit --rule code-injection");
    let alone = scratch.text(&["audit", "--rule", "code-injection"]);
    assert_eq!(
        [&text, &alone].map(|it| it.matches("shop/old.py").count()),
        [5, 8]
    );
}
