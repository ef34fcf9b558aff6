//! The merge plans of `duplicates --plan`.

use serde_json::{Value, json};

use crate::duplicates::{indented, total};
use crate::scratch::{Scratch, assert_has, places};

fn plan(scratch: &Scratch, target: &str) -> Value {
    scratch.json(&["duplicates", "--plan", target])["plan"].take()
}

fn risks(plan: &Value) -> Vec<&str> {
    plan["risks"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["kind"].as_str().unwrap())
        .collect()
}

#[test]
fn a_plan_has_a_name_a_home_parameters_callers_and_tests() {
    let report = "def report(*words):\n    pass\n";
    let scratch = Scratch::new(&[
        (
            "cart.py",
            &format!("import orders\n{}{report}", total("cart_total", 10)),
        ),
        (
            "orders.py",
            &format!("{}{report}", total("order_total", 25)),
        ),
        (
            "app.py",
            "from cart import cart_total\n\ndef main():\n    cart_total([])\n",
        ),
        (
            "tests/test_orders.py",
            "from orders import order_total\n\ndef test_it():\n    order_total([])\n",
        ),
    ]);
    let found = plan(&scratch, "order_total");
    assert_eq!(found, plan(&scratch, "cart.py:4"));
    assert_eq!(found["name"], "total");
    assert_eq!(
        found["home"],
        json!({"kind": "file", "file": "orders.py", "new_importers": []})
    );
    assert_eq!(
        found["parameters"],
        json!([{"line": 5, "constant": true, "values": ["10", "25"]}])
    );
    assert_eq!(
        places(&found["sites"], &[]),
        ["app.py:4", "tests/test_orders.py:4"]
    );
    assert_eq!(risks(&found), ["public_api", "different_callees"]);

    let text = scratch.text(&["duplicates", "--plan", "order_total"]);
    for part in [
        "line 5  10 | 25",
        "`report` (cart.py:10 or orders.py:9)",
        "tests/test_orders.py::test_it",
    ] {
        assert_has(&text, part);
    }
}

#[test]
fn the_home_closes_no_cycle() {
    let scratch = Scratch::new(&[
        (
            "app/a.py",
            &format!("from app import middle\n{}", total("first", 1)),
        ),
        ("app/middle.py", "import app.b\n"),
        ("app/b.py", &total("second", 1)),
    ]);
    let home = || plan(&scratch, "first")["home"].take();
    assert_eq!(
        home(),
        json!({"kind": "file", "file": "app/b.py", "new_importers": ["app/a.py"]})
    );

    scratch.write(
        "app/b.py",
        format!("import app.back\n{}", total("second", 1)),
    );
    scratch.write("app/back.py", "import app.a\n");
    assert_eq!(
        home(),
        json!({"kind": "new_file", "folder": "app", "ties": []})
    );
}

#[test]
fn sibling_methods_move_to_their_base() {
    let class = |name: &str, above: &str| {
        format!(
            "class {name}(Base):\n{}",
            indented(&(above.to_owned() + &total("total", 1)))
        )
    };
    let base = "class Base:\n    def total(self):\n        pass\nclass Gift(Base):\n    pass\n";
    let scratch = Scratch::new(&[(
        "a.py",
        &[base, &class("Cart", "@cache\n"), &class("Order", "")].concat(),
    )]);
    let found = plan(&scratch, "Order.total");
    assert_eq!(
        found["home"],
        json!({"kind": "base", "file": "a.py", "line": 1, "name": "Base"})
    );
    assert_eq!(
        risks(&found),
        [
            "public_api",
            "overrides",
            "different_decorators",
            "inheritance",
            "untested"
        ]
    );
    assert_has(
        found["risks"][3]["reason"].as_str().unwrap(),
        "Base.total, Gift",
    );
}

#[test]
fn a_taken_name_and_another_package_are_noticed() {
    let scratch = Scratch::new(&[
        ("one/pyproject.toml", ""),
        (
            "one/a.py",
            &format!("{}_total = 0\n", total("_cart_total", 1)),
        ),
        ("two/pyproject.toml", ""),
        (
            "two/b.py",
            &total("_order_total", 1).replace("(rows):", "(rows, unused=None):"),
        ),
    ]);
    let found = plan(&scratch, "_cart_total");
    assert_eq!(found["name"], "_cart_total");
    assert_eq!(
        risks(&found),
        ["different_packages", "different_signatures", "untested"]
    );
}
