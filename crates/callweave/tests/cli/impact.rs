//! `impact` and `handoff`.

use crate::scratch::{Scratch, assert_has, places};
use crate::shop::shop;

#[test]
fn the_checklist_has_every_place_that_a_rename_must_touch() {
    let shop = shop();
    shop.write("tests/test_mocks.py", "from unittest import mock\n\n\n@mock.patch('shop.basket.Basket.total')\ndef test_free(total):\n    assert 'the total is free'\n");
    shop.write(
        "docs/api.md",
        "Call `Basket.total()`.\n\nThe total is a price.\n",
    );
    assert_eq!(
        places(
            &shop.json(&["impact", "Basket.total"])["sites"],
            &["kind", "evidence"]
        ),
        [
            "shop/basket.py:19 call exact",
            "shop/checkout.py:5 call exact",
            "shop/checkout.py:9 call exact",
            "shop/basket.py:18 override exact",
            "tests/test_mocks.py:4 mock inferred",
            "tests/test_basket.py:5 call exact",
            "docs/api.md:1 doc inferred",
        ]
    );
    let sites = places(
        &shop.json(&["impact", "GiftBasket.total"])["sites"],
        &["kind"],
    );
    assert_eq!(
        sites[..3],
        [
            "shop/checkout.py:9 call",
            "shop/basket.py:12 declaration",
            "shop/checkout.py:5 call"
        ]
    );
}

#[test]
fn dependents_come_by_distance_and_the_risk_adds_up() {
    let answer = shop().json(&["impact", "discounted"]);
    let dependents = answer["dependents"].as_array().unwrap().iter();
    let mut dependents: Vec<String> = dependents
        .map(|it| format!("{} {}", it["distance"], it["name"].as_str().unwrap()))
        .collect();
    dependents.sort();
    assert_eq!(
        dependents,
        [
            "1 Basket.total",
            "2 GiftBasket.total",
            "2 confirm",
            "3 pay",
            "3 preview"
        ]
    );
    assert_eq!(
        places(&answer["tests"], &["name", "basis"]),
        ["tests/test_basket.py:4 test_total calls"]
    );
    let reasons = r#"[{"points":3,"reason":"1 direct caller"},{"points":4,"reason":"4 indirect dependents"},{"points":10,"reason":"exported"}]"#;
    assert_eq!(
        answer["risk"].to_string(),
        format!(r#"{{"score":17,"level":"low","reasons":{reasons}}}"#)
    );
}

#[test]
fn sensitive_operations_and_missing_tests_raise_the_risk() {
    let source = "import hashlib\nimport subprocess as sp\n\n\ndef _digest(a):\n    return hashlib.sha256(a)\n\n\ndef _deploy(db, a):\n    sp.run(_digest(a))\n    db.execute('DELETE FROM t')\n";
    let project = Scratch::new(&[("ops.py", source)]);
    let text = project.text(&["impact", "_deploy"]);
    assert_has(
        &text,
        "risk 45 high: runs a program or code at ops.py:10 (15), runs SQL at ops.py:11 (15), no test reaches it (15)\n",
    );
    assert_has(
        &project.text(&["impact", "_digest"]),
        "risk 26 medium: 1 direct caller (3), uses cryptography at ops.py:6 (8), no test",
    );
}

#[test]
fn tests_are_reached_through_fixtures_set_ups_and_mixins() {
    let project = Scratch::new(&[
        ("db.py", "def connect():\n    pass\n"),
        (
            "tests/conftest.py",
            "import pytest\nfrom db import connect\n\n\n@pytest.fixture\ndef db():\n    return connect()\n",
        ),
        (
            "tests/test_a.py",
            "def test_with(db):\n    pass\n\n\ndef test_without():\n    pass\n",
        ),
        (
            "tests/test_b.py",
            "import unittest\nfrom db import connect\n\n\nclass Shared:\n    def test_shared(self):\n        connect()\n\n\nclass Own(Shared, unittest.TestCase):\n    def setUp(self):\n        connect()\n\n    def test_own(self):\n        pass\n",
        ),
    ]);
    let command = project.json(&["impact", "connect"])["commands"][0].to_string();
    let mut named: Vec<&str> = command.trim_matches('"').split(' ').skip(3).collect();
    named.sort_unstable();
    assert_eq!(
        named,
        [
            "tests/test_a.py::test_with",
            "tests/test_b.py::Own::test_own",
            "tests/test_b.py::Own::test_shared"
        ]
    );
}

#[test]
fn what_only_a_framework_calls_gets_guesses_by_its_words() {
    let project = Scratch::new(&[
        (
            "views.py",
            "from web import route\n\n\n@route('/refund')\ndef refund_order():\n    pass\n",
        ),
        (
            "tests/test_web.py",
            "def test_login(client):\n    client.get('/login')\n\n\ndef test_refund(client):\n    client.get('/refund')\n",
        ),
    ]);
    let text = project.text(&["impact", "refund_order"]);
    assert_has(
        &text,
        "not seen: a decorator may hand `refund_order` to a framework",
    );
    assert_has(
        &text,
        "tests: no test reaches it by calls; 1 guessed from names and neighbours\n  tests/test_web.py:5 test_refund  [guess]\n",
    );
}

#[test]
fn reaching_most_of_the_suite_is_said() {
    let project = Scratch::new(&[("core.py", "def base():\n    pass\n")]);
    (0..12).for_each(|it| {
        project.write(
            format!("tests/test_{it}.py"),
            "from core import base\n\n\ndef test_it():\n    base()\n",
        )
    });
    let text = project.text(&["impact", "core.py"]);
    assert_has(
        &text,
        "tests: this reaches most of the suite, 12 of 12 files\n",
    );
    assert_has(&text, "whole suite: python -m pytest\n");
}

#[test]
fn a_missing_target_costs_only_its_own_part() {
    let outcome = shop().run(&["impact", "discounted", "nothing_like_it"]);
    assert_eq!(outcome.code, 1);
    assert_has(&outcome.stdout, "nothing matches `nothing_like_it`");
    assert_has(&outcome.stdout, "calls: 1\n");
}

#[test]
fn a_handoff_has_starts_tests_and_counted_conventions_within_its_budget() {
    let shop = shop();
    shop.write(
        "shop/mail.py",
        "import logging\nimport requests\n\nlogging.info('sent')\n",
    );
    let task = "apply the coupon to the total of a basket";
    let text = shop.text(&["handoff", task]);
    for part in [
        "task: apply the coupon",
        "  shop/basket.py:12-14  Basket.total",
        "run: python -m pytest tests/test_basket.py::test_total\n",
        "  tests (pytest): functions in test files 1\n  assertions: assert 1\n  errors: ValueError 1\n  logging: logging 1\n  libraries, by importing files: requests 1\n",
    ] {
        assert_has(&text, part);
    }
    let short = shop.text(&["handoff", task, "--max-tokens", "150"]);
    assert!(
        short.len() <= 600 && short.contains("shop/basket.py"),
        "{short}"
    );
}

#[test]
fn a_shared_suite_is_run_through_the_files_that_call_it() {
    let project = Scratch::new(&[
        ("package.json", r#"{"devDependencies": {"vitest": "3"}}"#),
        ("src/match.ts", "export function match() {}\n"),
        (
            "src/common.case.test.ts",
            "import { match } from './match'\nexport const runCases = () => {\n  describe('common', () => {\n    it('matches', () => { match() })\n  })\n}\n",
        ),
        (
            "src/trie.test.ts",
            "import { runCases } from './common.case.test'\ndescribe('trie', () => {\n  runCases()\n})\n",
        ),
    ]);
    let commands = &project.json(&["impact", "match"])["commands"];
    assert_eq!(commands.as_array().unwrap().len(), 1, "{commands}");
    assert_has(commands[0].as_str().unwrap(), "vitest run src/trie.test.ts");
}
