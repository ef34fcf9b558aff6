//! Malformed, oversized, cancelled and concurrent requests: the server goes on answering.

use std::fs::File;

use serde_json::json;

use crate::scratch::{Scratch, assert_has};
use crate::shop::shop;
use crate::wire::{Wire, text_of};

const MOST_MESSAGE_BYTES: usize = 16 << 20;

#[track_caller]
fn assert_answers(wire: &mut Wire) {
    let answer = wire.call("search", json!({ "query": "wrapping" }));
    assert_has(&answer, "shop/basket.py");
}

/// Keeps every call waiting, until it is dropped.
fn hold_the_index(project: &Scratch) -> File {
    project.write(".callweave/index.lock", "");
    let lock = File::open(project.root.join(".callweave/index.lock")).unwrap();
    lock.lock().unwrap();
    lock
}

#[test]
fn a_line_that_is_not_json_is_passed_over() {
    let shop = shop();
    let mut wire = Wire::open(shop.command(&["mcp"]));
    let nested = "[".repeat(50_000);
    let cut = br#"{"jsonrpc":"2.0","id":7,"method":"tools/"#;
    for line in [b"", &b"hello"[..], b"\xff\xfe\0", cut, nested.as_bytes()] {
        wire.send(line);
        wire.request(8, "ping", json!({}));
        while wire.receive()["id"] != 8 {}
    }
    assert_answers(&mut wire);
}

#[test]
fn a_request_of_the_wrong_shape_is_refused() {
    let shop = shop();
    let mut wire = Wire::open(shop.command(&["mcp"]));
    for (method, params) in [
        ("no/such", json!({})),
        ("tools/call", json!({})),
        ("tools/call", json!(3)),
        ("tools/call", json!({ "name": "nothing" })),
        ("tools/call", json!({ "name": "show", "arguments": [1] })),
    ] {
        wire.request(2, method, params);
        let reply = wire.receive();
        assert!(reply["error"].is_object(), "{reply}");
    }
    for arguments in [
        json!({ "targets": { "a": 1 } }),
        json!({ "max_tokens": -1 }),
        json!({ "max_tokens": 1e300 }),
        json!({ "root": 3 }),
    ] {
        wire.begin_call(2, "show", arguments);
        let reply = wire.receive();
        assert_eq!(reply["result"]["isError"], true, "{reply}");
    }
    wire.call("show", json!({ "max_tokens": u64::MAX }));
    assert_answers(&mut wire);
}

#[test]
fn a_message_over_the_limit_is_refused() {
    let shop = shop();
    let mut wire = Wire::open(shop.command(&["mcp"]));
    let task = |bytes| json!({ "task": "a".repeat(bytes) });
    wire.begin_call(2, "context", task(MOST_MESSAGE_BYTES));
    let reply = wire.receive();
    assert_eq!([&reply["id"], &reply["error"]["code"]], [2, -32600]);
    wire.begin_call(3, "context", task(MOST_MESSAGE_BYTES - 200));
    assert_has(&wire.receive().to_string(), "the limit is 100000");
    assert_answers(&mut wire);
}

#[test]
fn cancelled_calls_get_no_answer_and_hold_up_nothing() {
    let shop = shop();
    let lock = hold_the_index(&shop);
    let mut wire = Wire::open(shop.command(&["mcp"]));
    // More than the runtime has threads, one of which must be free to read the input.
    for id in 10..610 {
        wire.begin_call(id, "show", json!({}));
        wire.notify("notifications/cancelled", json!({ "requestId": id }));
    }
    wire.request(2, "ping", json!({}));
    assert_eq!(wire.receive()["id"], 2);
    drop(lock);
    assert_answers(&mut wire);
}

#[cfg(unix)]
#[test]
fn a_burst_of_calls_is_answered_with_few_open_files() {
    const CALLS: usize = 200;
    let shop = shop();
    let lock = hold_the_index(&shop);
    let limits = "ulimit -n 64; export RAYON_NUM_THREADS=2";
    let mut wire = Wire::open(shop.command_under(limits, &["mcp"]));
    let targets = ["wrapping", "discounted", "pay"];
    for id in 0..CALLS {
        wire.begin_call(id, "show", json!({ "targets": targets[id % 3] }));
    }
    wire.request(CALLS, "ping", json!({}));
    assert_eq!(wire.receive()["id"], CALLS);
    drop(lock);
    let expected = targets.map(|it| shop.text(&["show", it]));
    for _ in 0..CALLS {
        let reply = wire.receive();
        let id = reply["id"].as_u64().unwrap() as usize;
        assert_eq!(text_of(&reply), expected[id % 3]);
    }
}

#[test]
fn a_project_that_waits_does_not_hold_up_another() {
    let (waiting, other) = (shop(), shop());
    let _lock = hold_the_index(&waiting);
    let mut wire = Wire::open(waiting.command(&["mcp"]));
    (10..30).for_each(|id| wire.begin_call(id, "show", json!({})));
    wire.begin_call(2, "show", json!({ "root": other.root }));
    let replies = std::iter::repeat_with(|| wire.receive());
    let reply = { replies }.find(|it| it["id"] == 2).unwrap();
    assert_eq!(text_of(&reply), other.text(&["show"]));
}
