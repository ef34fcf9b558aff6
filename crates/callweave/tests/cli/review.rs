//! What `review` calls broken, and what it does not.

use serde_json::Value;

use crate::scratch::{Scratch, assert_has, places};
use crate::shop::shop;

/// The review of some replacements, each in a file, in a committed project.
pub fn reviewed(files: &[(&str, &str)], edits: &[(&str, &str, &str)]) -> Value {
    let project = Scratch::new(files).committed();
    edits
        .iter()
        .for_each(|(path, old, new)| project.replace(path, old, new));
    project.json(&["review"])
}

#[track_caller]
pub fn check(files: &[(&str, &str)], edits: &[(&str, &str, &str)], broken: &[&str]) {
    assert_eq!(
        places(&reviewed(files, edits)["broken"], &["reason"]),
        broken
    );
}

const PYTHON: &[(&str, &str)] = &[
    ("pay/__init__.py", "from pay.cards import charge\n"),
    (
        "pay/cards.py",
        "import os\n\n\ndef charge(amount, currency='EUR'):\n    return os.getpid(), amount\n\n\nclass Card:\n    def __init__(self, number):\n        self.number = number\n\n    def check(self, strict):\n        return strict\n",
    ),
    (
        "pay/visa.py",
        "from pay.cards import Card\n\n\nclass Visa(Card):\n    def check(self, strict):\n        return self.number\n",
    ),
    (
        "app.py",
        "import pay\nfrom pay.cards import Card\n\n\ndef buy():\n    Card(1).check(True)\n    return pay.charge(\n        5,\n        currency='USD',\n    )\n",
    ),
];

#[test]
fn a_rename_breaks_imports_and_calls_through_a_re_export() {
    let reason = "`charge` was renamed to `bill`";
    check(
        PYTHON,
        &[("pay/cards.py", "def charge", "def bill")],
        &[
            &format!("app.py:7 {reason}"),
            &format!("pay/__init__.py:1 {reason}"),
        ],
    );
    let whole = [
        ("pay/cards.py", "def charge", "def bill"),
        ("pay/__init__.py", "charge", "bill"),
        ("app.py", "charge", "bill"),
    ];
    check(PYTHON, &whole, &[]);
}

#[test]
fn arguments_that_no_longer_fit() {
    let edit = |new| [("pay/cards.py", "amount, currency='EUR'", new)];
    check(
        PYTHON,
        &edit("amount"),
        &["app.py:7 `charge` takes no argument `currency`"],
    );
    check(
        PYTHON,
        &edit("amount, payer, currency='EUR'"),
        &["app.py:7 `charge` needs an argument for `payer`"],
    );
    check(
        PYTHON,
        &edit("currency, amount=0"),
        &["app.py:7 `charge` is given `currency` twice"],
    );
    check(
        PYTHON,
        &edit("*, amount, currency"),
        &["app.py:7 `charge` takes fewer arguments"],
    );
    check(PYTHON, &edit("amount, currency='EUR', *, fee=0"), &[]);
    check(
        PYTHON,
        &[("pay/cards.py", "self, number", "self, number, owner")],
        &["app.py:6 `Card.__init__` needs an argument for `owner`"],
    );
    check(
        PYTHON,
        &[("app.py", "currency=", "money=")],
        &["app.py:7 `charge` takes no argument `money`"],
    );
}

#[test]
fn overrides_that_no_longer_match() {
    check(
        PYTHON,
        &[("pay/cards.py", "self, strict", "self, strict, loud=False")],
        &["pay/visa.py:5 an override of `Card.check` does not take `loud`"],
    );
    check(
        PYTHON,
        &[("pay/visa.py", "self, strict", "self, strict, loud")],
        &["pay/visa.py:5 an override of `Card.check` also needs `loud`"],
    );
    check(
        PYTHON,
        &[
            ("pay/cards.py", "def check", "def verify"),
            ("app.py", "check", "verify"),
        ],
        &["pay/visa.py:5 it overrides `Card.check`, which was renamed to `verify`"],
    );
}

#[test]
fn what_an_edit_takes_from_its_own_file() {
    check(
        PYTHON,
        &[("pay/cards.py", "import os\n", "")],
        &["pay/cards.py:4 `os` is no longer defined or imported here"],
    );
    check(
        PYTHON,
        &[("pay/cards.py", "self.number =", "self.digits =")],
        &["pay/visa.py:6 `Card.number` was renamed to `digits`"],
    );
    check(
        PYTHON,
        &[(
            "app.py",
            "    Card(1)",
            "    pay.refund()\n    print(__name__, aiter(()))\n    Card(1)",
        )],
        &["app.py:6 `refund` is not in that module"],
    );
}

#[test]
fn a_syntax_error_is_the_only_fault_of_its_file() {
    let answer = reviewed(PYTHON, &[("pay/cards.py", "def charge(", "def (")]);
    assert_eq!(
        places(&answer["broken"], &["kind"]),
        ["pay/cards.py:4 syntax"]
    );
}

#[test]
fn what_was_broken_before_is_not_reported_even_when_it_moves() {
    let old = "from lib import gone, take\n\n\ndef run():\n    gone()\n    take(1, 2)\n";
    let project =
        Scratch::new(&[("lib.py", "def take(a):\n    pass\n"), ("old.py", old)]).committed();
    project.git("mv old.py new.py");
    project.replace("lib.py", "take(a)", "take(b)");
    let answer = project.json(&["review"]);
    assert_eq!(places(&answer["broken"], &["reason"]), [""; 0]);
    assert_eq!(
        places(&answer["changes"], &["name", "change"]),
        ["lib.py:1 take signature", "new.py:4 run moved"]
    );
}

#[test]
fn a_deleted_or_moved_module_breaks_its_importers() {
    let project = Scratch::new(&[
        ("tax.py", "def rate(country):\n    return len(country)\n"),
        ("app.py", "from tax import rate\n\nrate('fr')\n"),
    ])
    .committed();
    project.git("mv tax.py levy.py");
    assert_eq!(
        places(&project.json(&["review"])["broken"], &["reason"]),
        [
            "app.py:1 imports tax.py, which is gone",
            "app.py:3 `rate` was moved to levy.py"
        ]
    );
}

#[test]
fn what_a_base_or_a_shim_still_supplies_is_not_broken() {
    let model = "from orm import Model\n\n\nclass Order(Model):\n    def save(self):\n        return super().save()\n\n    def total(self):\n        return 1\n";
    let files = [
        ("order.py", model),
        (
            "app.py",
            "from order import Order\n\nOrder().save()\nOrder().total()\n",
        ),
    ];
    let answer = reviewed(
        &files,
        &[(
            "order.py",
            "    def save(self):\n        return super().save()\n\n",
            "",
        )],
    );
    assert_eq!(places(&answer["broken"], &[]), [""; 0]);
    assert_eq!(
        places(&answer["retargeted"], &["reason"]),
        ["app.py:3 now calls `save` of orm, not `Order.save` in order.py"]
    );
    check(
        &files,
        &[("order.py", "\n    def total(self):\n        return 1\n", "")],
        &["app.py:4 `Order.total` was removed from order.py"],
    );

    let files = [
        ("lib.py", "def old():\n    return 1\n"),
        ("app.py", "import lib\n\nlib.old()\n"),
    ];
    check(
        &files,
        &[(
            "lib.py",
            "def old():\n    return 1\n",
            "def new():\n    return 1\n\n\ndef __getattr__(name):\n    return {'old': new}[name]\n",
        )],
        &[],
    );
}

#[test]
fn a_new_override_silently_takes_a_call() {
    let files = [
        (
            "a.py",
            "class A:\n    def go(self):\n        pass\n\n\nclass B(A):\n    pass\n",
        ),
        ("b.py", "from a import B\n\nB().go()\n"),
    ];
    let answer = reviewed(
        &files,
        &[(
            "a.py",
            "B(A):\n    pass",
            "B(A):\n    def go(self):\n        return 2",
        )],
    );
    assert_eq!(
        places(&answer["retargeted"], &["reason"]),
        ["b.py:3 now calls `B.go` in a.py, not `A.go` in a.py"]
    );
}

#[test]
fn typescript_counts_arguments_and_javascript_does_not() {
    for (ending, broken) in [
        ("ts", &["b.ts:2 `add` needs an argument for `b`"][..]),
        ("js", &[]),
    ] {
        let [a, b] = ["a", "b"].map(|it| format!("{it}.{ending}"));
        let files = [
            (&*a, "export function add(a) { return a; }\n"),
            (&*b, "import { add } from './a';\nadd(1);\n"),
        ];
        let answer = reviewed(&files, &[(&a, "add(a)", "add(a, b)")]);
        assert_eq!(places(&answer["broken"], &["reason"]), broken);
        assert_eq!(
            answer["changes"][0]["untouched_callers"]
                .as_array()
                .unwrap()
                .len(),
            1 - broken.len()
        );
    }
    let files = [
        (
            "a.ts",
            "export interface Shape {\n  area(): number;\n}\nexport function unit() {}\n",
        ),
        (
            "b.ts",
            "import { Shape, unit } from './a';\nclass Box implements Shape {\n  area() { return 1; }\n}\n",
        ),
    ];
    check(
        &files,
        &[("a.ts", "}\n", "  sides(): number;\n}\n")],
        &["b.ts:2 does not implement `Shape.sides`"],
    );
    check(&files, &[("a.ts", "}\n", "  sides?(): number;\n}\n")], &[]);
    check(
        &files,
        &[("a.ts", "export function", "function")],
        &["b.ts:1 `unit` is still in a.ts, and is no longer found from here"],
    );
}

#[test]
fn go_types_stop_satisfying_interfaces() {
    let files = [
        ("go.mod", "module example.com/m\n"),
        (
            "store.go",
            "package m\n\ntype Store interface {\n\tGet(key string) int\n}\n\nfunc pair() (int, int) { return 1, 2 }\n\nfunc sum(a, b int) int { return a + b }\n",
        ),
        (
            "disk.go",
            "package m\n\ntype Disk struct{}\n\nfunc (Disk) Get(key string) int { return 0 }\n\nvar _ Store = Disk{}\n",
        ),
    ];
    let unmet = "no longer satisfies `Store`";
    check(
        &files,
        &[("store.go", "key string", "key string, fresh bool")],
        &[&format!("disk.go:5 {unmet}")],
    );
    check(
        &files,
        &[("store.go", "int\n}", "int\n\tClose()\n}")],
        &[&format!("disk.go:3 {unmet}")],
    );
    check(
        &files,
        &[("disk.go", "return 0", "return sum(pair()) + min(1, 2)")],
        &[],
    );
    check(
        &files,
        &[("disk.go", "return 0", "return sum(1)")],
        &["disk.go:5 `sum` needs an argument for `b`"],
    );
}

#[test]
fn rust_implementations_follow_their_trait() {
    let files = [
        ("Cargo.toml", "[package]\nname = \"m\"\n"),
        (
            "src/lib.rs",
            "mod disk;\n\npub trait Store {\n    fn get(&self) -> u8;\n}\n",
        ),
        (
            "src/disk.rs",
            "pub struct Disk;\n\nimpl crate::Store for Disk {\n    fn get(&self) -> u8 {\n        0\n    }\n}\n",
        ),
    ];
    check(
        &files,
        &[("src/lib.rs", "u8;\n", "u8;\n    fn put(&self);\n")],
        &["src/disk.rs:3 does not implement `Store::put`"],
    );
    check(
        &files,
        &[("src/lib.rs", "u8;\n", "u8;\n    fn put(&self) {}\n")],
        &[],
    );
    check(
        &files,
        &[("src/lib.rs", "&self", "&self, key: u8")],
        &["src/disk.rs:4 an override of `Store::get` does not take `key`"],
    );
    check(
        &files,
        &[("src/lib.rs", "    fn get(&self) -> u8;\n", "")],
        &["src/disk.rs:4 `Disk::get` is not in `Store`"],
    );
}

#[test]
fn changes_are_told_apart_and_members_follow_their_class() {
    let shop = shop().committed();
    shop.replace("shop/basket.py", "class GiftBasket", "class Hamper");
    shop.replace("shop/basket.py", "return price", "return price - 1");
    shop.replace(
        "shop/basket.py",
        "LIMIT = 10\n",
        "LIMIT = 10\n\n\n\ndef _spare(a, b):\n    return [a] * b\n",
    );
    shop.replace(
        "shop/basket.py",
        "def unused():\n    raise ValueError(\"the coupon has expired\")\n",
        "",
    );
    let answer = shop.json(&["review"]);
    let changes = answer["changes"].as_array().unwrap().iter();
    let changes: Vec<String> = changes
        .map(|it| format!("{} {} {}", it["name"], it["change"], it["breaks_api"]).replace('"', ""))
        .collect();
    assert_eq!(
        changes,
        [
            "_spare added null",
            "Hamper renamed true",
            "discounted modified null",
            "unused removed true"
        ]
    );
    assert_eq!(
        places(&answer["broken"], &[]),
        ["shop/checkout.py:1", "shop/checkout.py:9"]
    );
    assert_eq!(
        answer["commands"][0],
        "python -m pytest tests/test_basket.py::test_total"
    );
}

#[test]
fn gates_trip_at_their_level() {
    let shop = shop().committed();
    let codes =
        || ["any", "api", "low", "critical"].map(|it| shop.run(&["review", "--fail-on", it]).code);
    assert_eq!(codes(), [0, 0, 0, 0]);
    shop.replace("shop/basket.py", "return 2", "return 3");
    assert_eq!(codes(), [0, 0, 1, 0]);
    shop.replace("shop/basket.py", "def unused", "def spare");
    assert_eq!(codes(), [0, 1, 1, 0]);
    shop.replace("shop/basket.py", "def wrapping", "def ribbon");
    assert_eq!(codes(), [1, 1, 1, 1]);
    assert_eq!(shop.run(&["review"]).code, 0);
}

#[test]
fn markdown_keeps_the_project_s_text_as_text() {
    let call = "import lib\nlib.go()  # `x` <img src=x> @team\n";
    let project =
        Scratch::new(&[("lib.py", "def go():\n    pass\n"), ("@a<b>.py", call)]).committed();
    project.write("lib.py", "");
    let text = project.text(&["review", "--markdown"]);
    assert_has(&text, "## Callweave: 1 place broken\n");
    assert_has(
        &text,
        "- `go` was removed from `lib.py`\n  - `@a<b>.py:2` `` lib.go()  # `x` <img src=x> @team ``\n",
    );
}

#[test]
fn data_classes_and_decorators_change_what_a_call_must_give() {
    let item = "from dataclasses import dataclass\n\n\n@dataclass\nclass Item:\n    name: str\n    price: int = 0\n\n    @staticmethod\n    def zero(a):\n        pass\n";
    let files = [
        ("item.py", item),
        ("app.py", "from item import Item\n\nItem('a').zero(1)\n"),
    ];
    check(
        &files,
        &[("item.py", "str\n", "str\n    sku: str\n")],
        &["app.py:3 `Item` needs an argument for `sku`"],
    );
    check(
        &files,
        &[("item.py", "= 0\n", "= 0\n    sku: str = ''\n")],
        &[],
    );
    check(
        &files,
        &[("item.py", "    @staticmethod\n", "")],
        &["app.py:3 `Item.zero` takes fewer arguments"],
    );
    check(
        PYTHON,
        &[
            (
                "pay/visa.py",
                "Visa(Card):\n    def check(self, strict):\n        return self.number",
                "Visa(Card):\n    pass",
            ),
            (
                "app.py",
                "def buy():\n",
                "from .gone import x\ndef buy():\n",
            ),
        ],
        &["app.py:5 `.gone` is not in the project"],
    );
}

#[test]
fn mocks_and_fixtures_that_name_what_is_gone() {
    let files = [
        ("lib.py", "def local():\n    return 1\n"),
        (
            "tests/conftest.py",
            "import pytest\n\n\n@pytest.fixture\ndef db():\n    return 1\n",
        ),
        (
            "tests/test_a.py",
            "from unittest import mock\n\n\n@mock.patch('lib.local')\ndef test_a(patched, db):\n    pass\n",
        ),
    ];
    check(
        &files,
        &[("lib.py", "local", "near")],
        &["tests/test_a.py:4 `local` was renamed to `near`"],
    );
    check(
        &files,
        &[("tests/conftest.py", "def db", "def store")],
        &["tests/test_a.py:5 `db` was renamed to `store`"],
    );
}

#[test]
fn what_is_hidden_or_no_longer_exported() {
    let files = [
        (
            "a.ts",
            "export default function f() {}\nexport class A {\n  go() { this.go(); }\n}\n",
        ),
        ("b.ts", "import f, { A } from './a';\nnew A().go();\n"),
    ];
    check(
        &files,
        &[("a.ts", "default ", "")],
        &["b.ts:1 a.ts no longer has a default export"],
    );
    check(
        &files,
        &[("a.ts", "  go", "  private go")],
        &["b.ts:2 `A.go` is now private"],
    );
    let files = [
        ("Cargo.toml", "[package]\nname = \"m\"\n"),
        ("src/lib.rs", "pub mod a;\nfn b() { a::get() }\n"),
        ("src/a.rs", "pub fn get() {}\n"),
        ("tests/t.rs", "fn t() { m::a::get() }\n"),
    ];
    check(
        &files,
        &[("src/a.rs", "pub ", "pub(crate) ")],
        &["tests/t.rs:1 `get` is no longer public"],
    );
    check(
        &files,
        &[("src/a.rs", "pub ", "")],
        &[
            "src/lib.rs:2 `get` is now private",
            "tests/t.rs:1 `get` is now private",
        ],
    );
    check(
        &files,
        &[("src/a.rs", "pub fn get() {}", "getter!(get);")],
        &[],
    );
}

#[test]
fn short_functions_are_not_renames_of_one_another_by_chance() {
    let (old, kept) = (
        "def start(job):\n    return job.start()\n\n\n",
        "def keep():\n    pass\n",
    );
    let answer = reviewed(
        &[("a.py", &format!("{old}{kept}"))],
        &[
            ("a.py", old, ""),
            (
                "a.py",
                "pass\n",
                "pass\n\n\ndef is_done(job):\n    return job.finished\n",
            ),
        ],
    );
    assert_eq!(
        places(&answer["changes"], &["change"]),
        ["a.py:1 removed", "a.py:5 added"]
    );
}

#[test]
fn a_go_call_that_passes_one_result_on_is_counted() {
    let files = [
        ("go.mod", "module example.com/m\n"),
        ("log.go", "package m\n\nfunc log(text string) {}\n"),
        (
            "use.go",
            "package m\n\nimport \"os\"\n\ntype Word = string\n\nfunc name() string { return \"\" }\n\nfunc run() {\n\tlog(name())\n\tlog(Word(\"a\"))\n\tlog(os.TempDir())\n}\n",
        ),
    ];
    let wider = ("log.go", "text string", "text string, level int");
    let lacking = |line| format!("use.go:{line} `log` needs an argument for `level`");
    check(
        &files,
        &[wider],
        &[&lacking(10), &lacking(11), &lacking(12)],
    );
    let paired = (
        "use.go",
        "string { return \"\"",
        "(string, int) { return \"\", 0",
    );
    check(&files, &[wider, paired], &[&lacking(11), &lacking(12)]);
}

#[test]
fn a_go_type_that_is_only_asserted_to_an_interface_is_named_and_not_broken() {
    let files = [
        ("go.mod", "module example.com/m\n"),
        (
            "host.go",
            "package m\n\ntype Starter interface {\n\tStart(name string)\n}\n\nfunc load(it any) { it.(Starter).Start(\"\") }\n",
        ),
        (
            "plugin/plugin.go",
            "package plugin\n\ntype Cache struct{}\n\nfunc (Cache) Start(name string) {}\n",
        ),
    ];
    let edits = [
        ("host.go", "name string", "name string, n int"),
        ("host.go", "\"\"", "\"\", 1"),
    ];
    let review = reviewed(&files, &edits);
    assert_eq!(places(&review["broken"], &[]), [""; 0]);
    assert_eq!(
        places(&review["retargeted"], &["reason"]),
        ["plugin/plugin.go:5 no longer satisfies `Starter`"]
    );
}

#[test]
fn only_what_a_package_s_exports_lead_to_is_public() {
    let function = |name| format!("export function {name}(a: number) {{}}\n");
    let [named, starred, inner] = ["named", "starred", "inner"].map(function);
    let files = [
        (
            "package.json",
            r#"{"name": "p", "exports": "./src/index.ts"}"#,
        ),
        (
            "src/index.ts",
            "export { named } from './a'\nexport * from './b'\n",
        ),
        ("src/a.ts", &*format!("{named}{inner}")),
        ("src/b.ts", &starred),
    ];
    let edits = [
        ("src/a.ts", "named(a", "named(b: string, a"),
        ("src/a.ts", "inner(a", "inner(b: string, a"),
        ("src/b.ts", "starred(a", "starred(b: string, a"),
    ];
    let review = reviewed(&files, &edits);
    let changes = review["changes"].as_array().unwrap().iter();
    let public = changes
        .filter(|it| it["breaks_api"] == true)
        .map(|it| &it["name"]);
    assert_eq!(Vec::from_iter(public), ["named", "starred"]);
}

#[test]
fn many_changed_tests_do_not_crowd_out_a_file() {
    let many: String = (0..12)
        .map(|it| format!("def test_{it}():\n    assert {it}\n"))
        .collect();
    let project = Scratch::new(&[("pytest.ini", "")]).committed();
    project.write("tests/test_a.py", many);
    project.write("tests/test_b.py", "def test_last():\n    assert 1\n");
    let review = project.json(&["review"]);
    assert_has(
        review["commands"][0].as_str().unwrap(),
        "pytest tests/test_a.py tests/test_b.py",
    );
    assert_eq!(review["suite_commands"], serde_json::json!([]));
}
