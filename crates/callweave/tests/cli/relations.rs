use serde_json::{Value, json};

use crate::scratch::{Scratch, assert_has, places};
use crate::shop::shop;

#[test]
fn callers_come_with_their_lines_and_tests_come_last() {
    assert_eq!(
        shop().text(&["callers", "Basket.total"]),
        "\
shop/basket.py:12-14  Basket.total  def total(self, coupon=None)

callers: 2
  shop/basket.py
    19 GiftBasket.total  return super().total(coupon) + wrapping()
  shop/checkout.py
    5 confirm  return min(basket.total(), LIMIT)
called by tests: 1
  tests/test_basket.py
    5 test_total  assert Basket().total() == 0
overridden by: shop/basket.py:18 GiftBasket.total
"
    );
}

#[test]
fn callers_of_an_override_include_calls_of_its_base_but_not_super_calls() {
    let answer = shop().json(&["callers", "GiftBasket.total"]);
    let sites = places(&answer["sites"], &[]);
    assert_eq!(sites[..2], ["shop/checkout.py:9", "shop/checkout.py:5"]);
    assert_eq!(answer["sites"][0]["via"], Value::Null);
    assert_eq!(answer["sites"][1]["via"]["name"], "Basket.total");
    assert!(
        !sites.iter().any(|it| it.starts_with("shop/basket.py")),
        "{sites:?}"
    );
}

#[test]
fn a_constructor_is_called_by_calls_of_its_class_and_of_subclasses() {
    assert_eq!(
        shop().callers("Basket.__init__"),
        [
            "shop/checkout.py:9",
            "shop/checkout.py:13",
            "tests/test_basket.py:5"
        ]
    );
}

#[test]
fn an_empty_answer_says_what_could_not_be_seen() {
    let shop = shop();
    shop.write("other.py", "from .missing import unused\nunused()\n");
    shop.write("broken.py", "def (:\n");
    let text = shop.text(&["callers", "unused"]);
    assert_has(
        &text,
        "no callers found\nunresolved calls named `unused`: 1\n",
    );
    assert_has(&text, "1 partly indexed");
}

#[test]
fn doubtful_callers_stand_apart() {
    let class = |name: &str| format!("class {name}:\n    def frobnicate(self): ...\n");
    let project = Scratch::new(&[
        ("kinds.py", &(class("One") + &class("Two"))),
        ("user.py", "def run(thing):\n    thing.frobnicate()\n"),
    ]);
    let text = project.text(&["callers", "One.frobnicate"]);
    assert_has(
        &text,
        "no callers found\nambiguous, may call something else: 1\n  user.py\n",
    );
    assert_has(&project.text(&["callees", "run"]), " or kinds.py:");
}

#[test]
fn callees_name_their_targets_and_overrides() {
    let shop = shop();
    let text = shop.text(&["callees", "confirm"]);
    assert_has(
        &text,
        "shop/basket.py:12 Basket.total  [or its override shop/basket.py:18 GiftBasket.total]",
    );
    let sites = &shop.json(&["callees", "confirm"])["sites"];
    let mut sites = places(sites, &["name", "evidence"]);
    sites.sort();
    assert_eq!(
        sites,
        [
            "shop/checkout.py:5 min external",
            "shop/checkout.py:5 total exact"
        ]
    );
}

#[test]
fn refs_tell_kinds_of_use_apart() {
    let shop = shop();
    let uses = |target| places(&shop.json(&["refs", target])["sites"], &["kind"]);
    assert_eq!(
        uses("wrapping"),
        [
            "shop/basket.py:19 call",
            "shop/checkout.py:1 import",
            "shop/checkout.py:14 value"
        ]
    );
    assert_eq!(
        uses("LIMIT"),
        ["shop/checkout.py:1 import", "shop/checkout.py:5 read"]
    );
    assert!(uses("Basket").contains(&"shop/checkout.py:4 type".to_owned()));
    assert!(uses("Basket").contains(&"shop/basket.py:17 inherit".to_owned()));
    assert_eq!(
        uses("shop/basket.py"),
        ["shop/checkout.py:1 import", "tests/test_basket.py:1 import"]
    );
}

#[test]
fn trace_goes_both_ways_and_stops_at_its_depth() {
    let shop = shop();
    let names = |arguments: &[&str], tree: &str| -> Vec<Value> {
        let nodes = shop.json(arguments)[tree]["nodes"].clone();
        nodes
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["name"].clone())
            .collect()
    };
    assert_eq!(
        names(&["trace", "confirm", "--depth", "1"], "callees"),
        ["Basket.total", "GiftBasket.total"]
    );
    assert_eq!(
        names(&["trace", "confirm"], "callees")[2..],
        ["discounted", "wrapping"]
    );
    let up = names(
        &["trace", "discounted", "--direction", "callers"],
        "callers",
    );
    assert_eq!(
        up[..4],
        ["Basket.total", "GiftBasket.total", "confirm", "test_total"]
    );
    assert!(up.contains(&json!("pay")));
}

#[test]
fn a_path_follows_dispatch_and_marks_it() {
    let shop = shop();
    assert_has(
        &shop.text(&["trace", "pay", "--to", "wrapping"]),
        "\
path 1: 3 calls
  shop/checkout.py:13 pay calls confirm
  shop/checkout.py:5 confirm calls GiftBasket.total  [dispatch through Basket.total]
  shop/basket.py:19 GiftBasket.total calls wrapping
",
    );
    assert_has(
        &shop.text(&["trace", "wrapping", "--to", "pay"]),
        "no call path found",
    );
}

#[test]
fn a_path_prefers_plain_calls_to_a_short_cut_through_many_overrides() {
    let sink = |number| format!("class Sink{number}(Sink):\n    def close(self): goal()\n");
    let text = "\
def goal(): ...
def second(): goal()
def first(): second()
class Sink:
    def close(self): ...
def start(sink: Sink):
    sink.close()
    first()
";
    let project = Scratch::new(&[(
        "a.py",
        &(text.to_owned() + &String::from_iter((0..8).map(sink))),
    )]);
    let first_step = |depth| {
        project.json(&["trace", "start", "--to", "goal", "--depth", depth])["paths"][0][0]["name"]
            .clone()
    };
    assert_eq!(first_step("3"), "first");
    assert_eq!(first_step("2"), "Sink0.close");
}

#[test]
fn export_has_a_line_for_each_call_site() {
    let text = shop().text(&["export", "calls"]);
    let lines: Vec<Value> = text
        .lines()
        .map(|it| serde_json::from_str(it).unwrap())
        .collect();
    assert!(lines.contains(&json!({
        "file": "shop/checkout.py", "line": 5, "name": "total", "caller_line": 4, "evidence": "exact",
        "target_file": "shop/basket.py", "target_line": 12, "target_name": "Basket.total",
    })));
    let status = shop().json(&["status"]);
    let calls = status["languages"]["python"]["calls"]
        .as_object()
        .unwrap()
        .values();
    assert_eq!(
        calls.map(|it| it.as_u64().unwrap()).sum::<u64>(),
        lines.len() as u64
    );
}
