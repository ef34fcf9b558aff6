use crate::scratch::{Scratch, assert_has};
use crate::shop::shop;

#[track_caller]
fn shown(project: &Scratch, target: &str) -> String {
    let view = &project.json(&["show", target])["targets"][0];
    let fields = ["file", "name", "path"]
        .iter()
        .filter_map(|it| view[it].as_str());
    fields.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_symbol_is_found_however_it_is_typed() {
    let shop = shop();
    let absolute = format!("{}/shop/basket.py:13", shop.root.display());
    for target in [
        "total",
        "Basket.total",
        "basket.TOTAL",
        "Basket::total()",
        "shop.basket.Basket.total",
        "shop.Basket.total",
        "basket.py:14",
        "./shop/basket.py:12-14",
        "shop\\basket.py:Basket.total",
        "shop/basket.py::Basket::total",
        &absolute,
    ] {
        assert_eq!(
            shown(&shop, target),
            "shop/basket.py Basket.total",
            "{target}"
        );
    }
    assert_eq!(
        shown(&shop, "GiftBasket.__init__"),
        "shop/basket.py Basket.__init__"
    );
}

#[test]
fn files_modules_and_folders_are_targets() {
    let shop = shop();
    for target in [
        "shop/checkout.py",
        "checkout.py",
        "shop.checkout",
        "checkout.py:1",
    ] {
        assert_eq!(shown(&shop, target), "shop/checkout.py", "{target}");
    }
    assert_eq!(shown(&shop, "shop"), "shop/");
    assert_eq!(shown(&shop, "."), "./");
}

#[test]
fn production_code_wins_and_the_rest_is_listed() {
    let text = shop().text(&["callers", "confirm"]);
    assert!(text.starts_with("shop/checkout.py:4-5  confirm"), "{text}");
    assert_has(&text, "also matches: tests/test_basket.py:8 confirm\n");
}

#[test]
fn an_unknown_target_gets_the_nearest_names() {
    let shop = shop();
    shop.run(&["callers", "discuonted"])
        .assert_fails(1, "nearest: discounted");
    shop.run(&["callers", "Casket.total"])
        .assert_fails(1, "nearest: Basket.total");
    shop.run(&["show", "shop/baskte.py"])
        .assert_fails(1, "nearest: shop/basket.py");
    shop.run(&["show", "../home/x.py"])
        .assert_fails(1, "nothing matches");
    shop.run(&["callers", "shop/basket.py"])
        .assert_fails(2, "needs a symbol");

    let partial = shop.run(&["show", "wrapping", "nowhere"]);
    assert_eq!(partial.code, 1);
    assert_has(&partial.stdout, "nothing matches `nowhere`");
    assert_has(&partial.stdout, "26  def wrapping():");
}

#[test]
fn each_language_has_its_own_spelling() {
    let project = Scratch::new(&[
        ("go.mod", "module example.com/web\n"),
        (
            "http/server.go",
            "package http\n\ntype Server struct{}\n\nfunc (s *Server) Serve() {}\n\nfunc Serve() { Serve() }\n",
        ),
        ("rpc/type.go", "package rpc\n\ntype Server struct{}\n"),
        (
            "rpc/wrap.go",
            "package rpc\n\nimport \"example.com/web/http\"\n\nfunc (Server) Wrap(http.Server) {}\n",
        ),
        ("Cargo.toml", "[package]\nname = \"net\"\n"),
        ("src/lib.rs", "pub mod client;\n"),
        (
            "src/client.rs",
            "pub struct Client;\n\nimpl Client {\n    pub fn send(&self) {}\n}\n",
        ),
        ("ui/view.ts", "export class View {\n  render() {}\n}\n"),
    ]);
    assert_eq!(
        shown(&project, "(*Server).Serve"),
        "http/server.go Server.Serve"
    );
    assert_eq!(
        shown(&project, "http.Server.Serve"),
        "http/server.go Server.Serve"
    );
    assert_eq!(
        shown(&project, "net::client::Client::send"),
        "src/client.rs Client::send"
    );
    assert_eq!(shown(&project, "View#render"), "ui/view.ts View.render");
    assert_has(
        &project.text(&["show", "Client"]),
        "members: 1\n  4  pub fn send(&self)",
    );
    assert_has(
        &project.text(&["show", "http.Server"]),
        "members: 1\n  5  func (s *Server) Serve()",
    );
}
