//! What `duplicates` lists, and what it leaves alone.

use serde_json::Value;

use crate::scratch::{Scratch, assert_has};

/// A Python function with a loop and a branch.
pub fn total(name: &str, limit: u32) -> String {
    format!(
        "def {name}(rows):
    result = 0
    for row in rows:
        if row.price > {limit} and not row.is_free():
            result += row.price * (row.count - 1)
        else:
            report('skipped', row)
    return round(result / len(rows), 2)
"
    )
}

pub fn indented(code: &str) -> String {
    code.lines().map(|it| format!("    {it}\n")).collect()
}

/// Each group as `level kind: names`.
fn groups(scratch: &Scratch, arguments: &[&str]) -> Vec<String> {
    let found = scratch.json(&[&["duplicates"], arguments].concat());
    let describe = |group: &Value| {
        let names = group["members"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["name"].as_str().unwrap());
        format!(
            "{} {}: {}",
            group["level"],
            group["kind"],
            Vec::from_iter(names).join(" ")
        )
        .replace('"', "")
    };
    found["groups"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect()
}

/// A function of unlike statements, numbered from `first`.
fn steps(name: &str, first: usize, count: usize) -> String {
    let step = |number: usize| {
        let operators = ["+", "-", "*", "/", "%", "|", "&"];
        let (a, b) = (operators[number % 7], operators[number / 7 % 7]);
        format!("    x {a}= [x {b} y] {a} (y {b} x) {a} {{x {b} y}}\n")
    };
    format!(
        "def {name}(x, y):\n{}",
        String::from_iter((first..first + count).map(step))
    )
}

#[test]
fn groups_are_ranked_filtered_and_gated() {
    let scratch = Scratch::new(&[
        (
            "shop/cart.py",
            &(total("cart_total", 10) + &total("order_total", 25)),
        ),
        ("bank/a.py", &steps("settle", 0, 20)),
        ("bank/b.py", &steps("clear", 0, 20)),
        ("docs/notes.md", "# Notes"),
    ]);
    let (large, small) = (
        "high identical: settle clear",
        "medium renamed: cart_total order_total",
    );
    assert_eq!(groups(&scratch, &[]), [large, small]);
    assert_eq!(groups(&scratch, &["shop"]), [small]);
    assert_eq!(groups(&scratch, &["--path", "bank/b.py"]), [large]);

    let text = scratch.text(&["duplicates"]);
    assert_has(
        &text,
        "copies: 2 groups, 29 lines to save; 4 functions compared",
    );
    assert_has(
        &text,
        "saves 8 lines, medium, renamed: the same but for 1 name or constant\n  shop/cart.py:1 cart_total\n",
    );
    assert_has(&text, "callweave duplicates --plan bank/a.py:1");
    assert_has(
        &scratch.text(&["duplicates", "docs"]),
        "no copies found; 4 functions compared\nnot compared: tests",
    );

    let code = |arguments: &[&str]| {
        scratch
            .run(&[&["duplicates", "--fail-on"], arguments].concat())
            .code
    };
    assert_eq!(
        [
            code(&["high"]),
            code(&["high", "shop"]),
            code(&["any", "shop"]),
            code(&["any", "docs"])
        ],
        [1, 0, 1, 0]
    );
}

#[test]
fn bad_input_is_refused_with_a_reason() {
    let scratch = Scratch::new(&[("a.py", &total("total", 1))]);
    for similarity in ["0.5", "70", "NaN"] {
        scratch
            .run(&["duplicates", "--similarity", similarity])
            .assert_fails(2, "must be from 0.7 to 1");
    }
    scratch
        .run(&["duplicates", "nowhere"])
        .assert_fails(1, "nothing matches `nowhere`");
    scratch
        .run(&["duplicates", "--plan", "totl"])
        .assert_fails(1, "nearest: total");
    scratch
        .run(&["duplicates", "--plan", "a.py"])
        .assert_fails(2, "needs a symbol");
    assert_has(
        &scratch.text(&["duplicates", "--plan", "total"]),
        "no copy found of a.py:1 total",
    );
}

#[test]
fn tests_are_compared_on_request_and_borrowed_code_never() {
    let scratch = Scratch::new(&[
        ("a.py", &total("own", 1)),
        ("tests/test_a.py", &total("test_own", 1)),
        ("vendor/b.py", &total("vendored", 1)),
        ("c.py", &format!("# @generated\n{}", total("generated", 1))),
    ]);
    assert!(groups(&scratch, &[]).is_empty());
    assert_eq!(
        groups(&scratch, &["--tests"]),
        ["high identical: own test_own"]
    );
    assert_eq!(
        groups(&scratch, &["--plan", "test_own"]),
        ["high identical: own test_own"]
    );
}

#[test]
fn getters_tables_and_mere_patterns_are_not_copies() {
    let table = |name: &str| {
        let rows =
            (0..12).map(|it| format!("    self.{name}_{it} = options.get('{name}{it}', None)\n"));
        format!("def {name}(self, options):\n{}", String::from_iter(rows))
    };
    let getter = |name: &str| {
        format!("def {name}(self):\n    if self.size:\n        return self.size\n    return 0\n")
    };
    let unrelated = [
        "price", "is_free", "count", "report", "skipped", "round", "len",
    ]
    .iter()
    .fold(total("other", 3), |code, word| {
        code.replace(word, &format!("my_{word}"))
    });
    let code = [
        table("left"),
        table("right"),
        getter("size"),
        getter("length"),
        total("total", 1),
        unrelated,
    ];
    let scratch = Scratch::new(&[("a.py", &code.concat())]);
    assert_eq!(groups(&scratch, &[]), [""; 0]);
}

#[test]
fn indentation_is_code_in_python() {
    let moved = total("early", 1).replace("    return", "        return");
    let scratch = Scratch::new(&[("a.py", &(total("late", 1) + &moved))]);
    assert_eq!(groups(&scratch, &[]), ["medium near: late early"]);
    assert!(groups(&scratch, &["--similarity", "1"]).is_empty());
}

#[test]
fn inner_functions_count_once() {
    let outer = |name: &str| {
        let own = steps("own", 0, 8).replace("def own(x, y):\n", "");
        format!("def {name}(x, y):\n{}{own}", indented(&total("inner", 1)))
    };
    let scratch = Scratch::new(&[("a.py", &(outer("first") + &outer("second")))]);
    assert_eq!(groups(&scratch, &[]), ["high identical: first second"]);
    scratch.write("b.py", total("apart", 1));
    assert_eq!(
        groups(&scratch, &[]),
        [
            "high identical: first second",
            "high identical: first.inner apart"
        ]
    );

    let wrapper = format!(
        "def wrapper():\n{}    return inner\n",
        indented(&steps("inner", 0, 20))
    );
    assert!(groups(&Scratch::new(&[("a.py", &wrapper)]), &[]).is_empty());
}

#[test]
fn a_chain_of_small_edits_does_not_tie_its_ends() {
    let chain = (0..8).map(|it| steps(&format!("f{it}"), 2 * it, 20));
    let scratch = Scratch::new(&[("a.py", &String::from_iter(chain))]);
    let found = scratch.json(&["duplicates"]);
    let similarities = found["groups"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["similarity"].as_f64().unwrap());
    assert!(
        similarities.clone().count() > 1 && similarities.clone().all(|it| it >= 0.7),
        "{found}"
    );
    assert!(
        groups(&scratch, &[])
            .iter()
            .all(|it| !it.contains("f0") || !it.contains("f7"))
    );
}

#[test]
fn twins_overloads_and_examples_are_low_and_last() {
    let body = "{\n sum := 0\n for _, row := range rows {\n if row > 3 && !free(row) {\n sum += row * (row - 1)\n }\n }\n return sum / len(rows)\n}\n";
    let go = format!("package shop\n\nfunc total(rows []int) int {body}");
    let overload = |kind: &str| {
        format!(
            "int sum({kind}[] rows) {{\n int sum = 0;\n for (var row : rows) {{\n if (row > 3 && !free(row)) sum += row * (row - 1);\n }}\n return sum / rows.length;\n}}\n"
        )
    };
    let scratch = Scratch::new(&[
        ("shop/total_linux.go", &go),
        ("shop/total_other.go", &format!("//go:build !linux\n\n{go}")),
        (
            "Sums.java",
            &format!("class Sums {{\n{}{}}}", overload("int"), overload("short")),
        ),
        ("examples/one.py", &steps("one", 0, 20)),
        ("examples/two.py", &steps("two", 0, 20)),
        ("a.py", &(total("a", 1) + &total("b", 1))),
    ]);
    let expected = [
        "high identical: a b",
        "low identical: one two",
        "low identical: total total",
        "low identical: Sums.sum Sums.sum",
    ];
    assert_eq!(groups(&scratch, &[]), expected);
    let text = scratch.text(&["duplicates"]);
    for reason in [
        "another platform",
        "overloads of one name",
        "examples are meant",
        "8 lines to save",
    ] {
        assert_has(&text, reason);
    }
}

#[test]
fn thousands_of_copies_are_one_group_within_the_budget() {
    let code = (0..3_000).map(|it| total(&format!("total_{it}"), it));
    let scratch = Scratch::new(&[("a.py", &String::from_iter(code))]);
    let text = scratch.text(&["duplicates", "--max-tokens", "200"]);
    assert_has(&text, "copies: 1 group, 23992 lines to save");
    assert_has(&text, "duplicates --plan");
    assert!(text.len() <= 800, "{text}");
}
