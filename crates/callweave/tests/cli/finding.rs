use crate::scratch::{assert_has, places};
use crate::shop::shop;

#[test]
fn context_leads_with_files_then_gives_source_callers_and_tests() {
    let text = shop().text(&["context", "how is the total price of a basket worked out"]);
    assert!(
        text.contains("files, best first:\n  shop/basket.py  12 Basket.total"),
        "{text}"
    );
    assert_has(
        &text,
        "14      return discounted(sum(self.items), coupon)\n",
    );
    assert_has(&text, "shop/checkout.py:5 confirm");
    assert_has(&text, "tests: tests/test_basket.py:5 test_total");
}

#[test]
fn context_finds_an_error_message_and_a_stack_frame() {
    let shop = shop();
    let first = |task| shop.json(&["context", task])["passages"][0].clone();
    assert_eq!(
        first("ValueError: the coupon has expired")["symbol"]["name"],
        "unused"
    );
    let trace = "It crashes\n  File \"/srv/app/shop/checkout.py\", line 9, in preview";
    assert_eq!(first(trace)["symbol"]["name"], "preview");
}

#[test]
fn context_joins_the_functions_that_it_is_given() {
    let text = shop().text(&["context", "how does pay() reach discounted()"]);
    assert_has(
        &text,
        "call path:\n  shop/checkout.py:13 pay calls confirm\n",
    );
}

#[test]
fn context_gives_tests_or_docs_when_asked_for_them() {
    let shop = shop();
    let best = |task| shop.json(&["context", task])["files"][0]["file"].clone();
    assert_eq!(best("tests for the basket total"), "tests/test_basket.py");
    assert_eq!(
        best("where is the basket total documented"),
        "docs/baskets.md"
    );
}

#[test]
fn a_weak_match_is_called_weak() {
    let shop = shop();
    assert!(
        shop.text(&["context", "kubernetes ingress price"])
            .starts_with("weak match")
    );
    assert!(
        shop.text(&["context", "kubernetes"])
            .starts_with("no indexed file has")
    );
    for task in [
        "expired coupons #2846",
        "`GiftBasket` upsets kubernetes ingress",
    ] {
        assert!(
            !shop.text(&["context", task]).contains("weak match"),
            "{task}"
        );
    }
}

#[test]
fn search_takes_whole_partial_and_misspelt_names() {
    let shop = shop();
    let hits = |query| places(&shop.json(&["search", query])["hits"], &["matched"]);
    assert_eq!(hits("gift_basket"), ["shop/basket.py:17 name"]);
    assert_eq!(hits("count"), ["shop/basket.py:22 part_of_name"]);
    assert_eq!(hits("wrappnig"), ["shop/basket.py:26 similar_name"]);
    assert_has(&shop.text(&["search", "LIMIT"]), "LIMIT = 10");
    assert_eq!(hits("Basket.total"), ["shop/basket.py:12 name"]);
    assert_eq!(hits("expired coupons")[0], "shop/basket.py:31 words");
}

#[test]
fn search_filters_by_kind_language_and_path() {
    let shop = shop();
    let hits = |more: &[&str]| places(&shop.json(&[&["search"], more].concat())["hits"], &[]);
    assert_eq!(
        hits(&["total", "--kind", "function"]),
        ["tests/test_basket.py:4"]
    );
    assert_eq!(
        hits(&["confirm", "--path", "tests"]),
        ["tests/test_basket.py:8"]
    );
    assert_eq!(
        hits(&["--regex", "coupon", "--path", "*.md"]),
        ["docs/baskets.md:3"]
    );
    assert_eq!(hits(&["total", "--language", "go"]), [""; 0]);
    shop.run(&["search", "x", "--kind", "thing"])
        .assert_fails(2, "unknown kind `thing`, expected one of");
}

#[test]
fn regex_hits_stand_under_their_symbols() {
    let shop = shop();
    shop.write("crlf.txt", "total()\r\n");
    assert_eq!(
        shop.text(&["search", "--regex", r"total\(\)$"]),
        "\
matching lines: 2
shop/checkout.py
  8-9 preview
    9  return GiftBasket().total()
crlf.txt
  1  total()
"
    );
    shop.run(&["search", "--regex", "(open"])
        .assert_fails(2, "not valid");
}

#[test]
fn any_query_is_only_text() {
    let shop = shop();
    for query in [
        "'; DROP TABLE rows; --",
        "\"a\" OR (b*",
        "密码 ∑ 🙂",
        "a.",
        "::",
        "\u{1b}[2J",
        "é.é(é)",
    ] {
        for command in ["context", "search"] {
            assert!(!shop.text(&[command, "--", query]).is_empty());
        }
        assert_eq!(shop.run(&["show", "--", query]).code, 1, "{query}");
    }
    assert_eq!(shop.callers("wrapping"), ["shop/basket.py:19"]);
}

#[test]
fn show_gives_a_symbol_a_file_or_the_map() {
    let shop = shop();
    let symbol = shop.text(&["show", "GiftBasket.total"]);
    assert_has(
        &symbol,
        "18  def total(self, coupon=None):\n19      return super()",
    );
    assert_has(&symbol, "overrides: shop/basket.py:12 Basket.total\n");
    assert_has(
        &symbol,
        "by dispatch through shop/basket.py:12 Basket.total",
    );
    assert_has(
        &shop.text(&["show", "Basket"]),
        "subtypes: shop/basket.py:17 GiftBasket\n",
    );

    let file = shop.text(&["show", "shop/basket.py"]);
    assert_has(&file, "31 lines  Baskets and their prices.\n");
    assert_has(&file, "    12-14  def total(self, coupon=None)\n");
    assert_has(
        &file,
        "imported by: shop/checkout.py, tests/test_basket.py\n",
    );
    assert_has(
        &shop.text(&["show", "checkout.py"]),
        "imports: shop/basket.py\n",
    );
    assert_has(&shop.text(&["show", "baskets.md"]), "1  # Baskets\n");
    assert_has(
        &shop.text(&["show"]),
        "  tests/  1 source file, 9 lines  test_basket.py",
    );
}

#[test]
fn a_task_of_names_gets_just_those_symbols() {
    let passages = shop().json(&["context", "Basket.total and wrapping()"])["passages"].clone();
    let names = passages
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["symbol"]["name"]);
    assert_eq!(Vec::from_iter(names), ["Basket.total", "wrapping"]);
}

#[test]
fn a_trace_leads_with_its_innermost_frame() {
    let trace = "Boom\n  File \"/x/shop/checkout.py\", line 5, in <lambda>\n  File \"/x/shop/basket.py\", line 23, in <lambda>\n  File \"/lib/other/basket.py\", line 27, in f";
    let passages = shop().json(&["context", trace])["passages"].clone();
    assert_eq!(
        [0, 1].map(|it| passages[it]["symbol"]["name"].as_str().unwrap()),
        ["discounted", "confirm"]
    );
}

#[test]
fn a_constant_comes_with_its_comment_and_its_readers() {
    let shop = shop();
    shop.write(
        "shop/rates.py",
        "# In per cent.\nVAT_RATE = 20\n\ndef tax():\n    return VAT_RATE\n",
    );
    assert_has(
        &shop.text(&["context", "VAT_RATE"]),
        "1  # In per cent.\n2  VAT_RATE = 20\nread in: shop/rates.py:5 tax\n",
    );
}

#[test]
fn source_comes_with_the_constants_that_it_reads_and_the_doc_lines_that_match() {
    let shop = shop();
    assert_has(
        &shop.text(&["show", "checkout.confirm"]),
        "reads shop/basket.py:3  LIMIT = 10\n",
    );
    shop.write("pool.rs", "const SIZE: u8 = 4;\n/// Starts.\n///\n/// An idle thread exits.\nfn start() {\n    spawn(SIZE)\n}\n");
    let text = shop.text(&["context", "when does an idle thread exit"]);
    assert_has(&text, "4  /// An idle thread exits.\n5  fn start() {\n");
    assert_has(&text, "reads :1  const SIZE: u8 = 4;\n");
}
