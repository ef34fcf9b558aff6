use crate::scratch::Outcome;
use crate::shop::shop;

#[test]
fn flags_beat_variables_beat_the_repository_beats_the_user() {
    let shop = shop();
    let is_cut = |variable: &str, flags: &[&str]| {
        let mut command = shop.command(&[&["show", "Basket.total"], flags].concat());
        let outcome = Outcome::of(command.env("CALLWEAVE_MAX_TOKENS", variable));
        assert_eq!(outcome.code, 0, "{outcome:#?}");
        outcome.stdout.contains("cut to fit")
    };
    assert!(!is_cut("", &[]));
    shop.write(
        shop.home.join(".config/callweave/callweave.toml"),
        "max_tokens = 50",
    );
    assert!(is_cut("", &[]));
    shop.write("callweave.toml", "max_tokens = 0");
    assert!(!is_cut("", &[]));
    assert!(is_cut("50", &[]));
    assert!(!is_cut("50", &["--max-tokens", "5000"]));
}

#[test]
fn a_bad_setting_is_named() {
    let shop = shop();
    for (text, message) in [
        (
            "max_token = 1",
            "`max_token` is not a setting; the nearest is `max_tokens`",
        ),
        ("max_tokens = -1", "`max_tokens` must be a whole number"),
        (
            "max_file_bytes = 'big'",
            "`max_file_bytes` must be a whole number from 1 to",
        ),
        ("\nmax_tokens", "line 2"),
        (
            "index_dir = 'elsewhere'",
            "a repository cannot set `index_dir`",
        ),
    ] {
        shop.write("callweave.toml", text);
        let outcome = shop.run(&["status"]);
        outcome.assert_fails(2, message);
        outcome.assert_fails(2, "callweave.toml: ");
    }
    shop.write("callweave.toml", "");
    let outcome = Outcome::of(
        shop.command(&["status"])
            .env("CALLWEAVE_MAX_TOKENS", "lots"),
    );
    outcome.assert_fails(2, "CALLWEAVE_MAX_TOKENS: must be a whole number");
}

#[test]
fn the_size_limit_applies_at_once_however_the_file_was_saved() {
    let shop = shop();
    let text = "\u{feff}max_file_bytes = 400  \r\n";
    let utf16 = text.encode_utf16().flat_map(u16::to_be_bytes);
    for bytes in [Vec::from(text), utf16.collect()] {
        shop.write("callweave.toml", bytes);
        assert_eq!(shop.skipped(), ["shop/basket.py too_large"]);
        shop.write("callweave.toml", "");
        assert_eq!(shop.callers("GiftBasket"), ["shop/checkout.py:9"]);
    }
}

#[test]
fn the_index_can_live_elsewhere() {
    let shop = shop();
    let index_in = |folder: &std::path::Path| {
        Outcome::of(shop.command(&["index"]).env("CALLWEAVE_INDEX_DIR", folder))
    };
    let cache = shop.home.join("cache");
    assert_eq!(index_in(&cache).code, 0);
    assert!(index_in(&cache).stdout.ends_with("up to date\n"));
    assert_eq!(cache.read_dir().unwrap().count(), 1);
    assert!(!shop.root.join(".callweave").exists());
    index_in(&shop.root.join("shop/basket.py")).assert_fails(2, "set CALLWEAVE_INDEX_DIR");
}
