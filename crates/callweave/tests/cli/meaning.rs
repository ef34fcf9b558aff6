//! Search by meaning: against an endpoint on the loopback interface, and with real models.

use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{fs, thread};

use serde_json::{Value, json};

use crate::scratch::{Outcome, Scratch, assert_has};
use crate::web::{Request, Server};

const QUESTION: &str = "giving money back to a customer";

fn project() -> Scratch {
    Scratch::new(&[
        (
            "pay.py",
            "def refund(payment):\n    \"\"\"Reimburse the buyer's cash.\"\"\"\n    bank.credit(payment.amount)\n",
        ),
        (
            "draw.py",
            "def circle(radius):\n    \"\"\"Paint a round shape on the canvas.\"\"\"\n    pen.arc(radius)\n",
        ),
        (
            "net.py",
            "def reconnect(socket):\n    \"\"\"Dial the server again after a timeout.\"\"\"\n    socket.open()\n",
        ),
    ])
}

fn inputs(request: &Request) -> Vec<String> {
    serde_json::from_value(serde_json::from_str::<Value>(&request.body).unwrap()["input"].take())
        .unwrap()
}

/// Knows one pair of synonyms. It answers OpenAI's way in reverse order, which the indexes put right.
fn embed(request: &Request) -> (u16, String) {
    let vector = |text: &String| {
        json!([
            u8::from(text.contains("money") || text.contains("cash")),
            0.5
        ])
    };
    let vectors = inputs(request).iter().map(vector).collect::<Vec<_>>();
    let numbered = vectors
        .iter()
        .enumerate()
        .rev()
        .map(|(index, it)| json!({ "index": index, "embedding": it }));
    let reply = match request.head.split(' ').nth(1).unwrap() {
        "/api/embed" => json!({ "embeddings": vectors }),
        "/v1/embeddings" => json!({ "data": Vec::from_iter(numbered) }),
        _ => return (404, String::new()),
    };
    (200, reply.to_string())
}

fn served(project: &Scratch, url: &str) {
    project.configure(&format!(
        "model = 'toy'\nmodel_url = '{url}'\nmodel_key = 'sesame'"
    ));
}

fn best(project: &Scratch) -> Value {
    project.json(&["context", QUESTION])["passages"][0]["symbol"]["name"].clone()
}

#[test]
fn an_endpoint_finds_what_words_cannot() {
    let server = Server::new(embed);
    for ending in ["", "/v1/", "/v1/embeddings", "/api/embed"] {
        let project = project();
        assert_eq!(best(&project), Value::Null);
        assert!(server.take_requests().is_empty());
        served(&project, &[&server.url, ending].concat());
        assert_eq!(best(&project), "refund");
        assert_has(&project.text(&["search", QUESTION]), "pay.py");
        assert_has(
            &server.take_requests()[0].head,
            "authorization: bearer sesame",
        );
    }
}

#[test]
fn a_lone_short_function_is_embedded() {
    let (server, project) = (
        Server::new(embed),
        Scratch::new(&[("a.py", "def cash(): ...\n")]),
    );
    served(&project, &server.url);
    assert_eq!(best(&project), "cash");
}

#[test]
fn only_what_changed_is_embedded_again() {
    let (server, project) = (Server::new(embed), project());
    served(&project, &server.url);
    assert_has(&project.text(&["model", "embed"]), "3 of 3");
    server.take_requests();
    let before = fs::read_to_string(project.root.join("pay.py")).unwrap();
    project.write(
        "pay.py",
        format!("def invoice(order):\n    return printer.print(order.lines)\n\n{before}"),
    );
    assert_has(&project.text(&["model", "status"]), "2 of 3");
    assert_has(&project.text(&["context", QUESTION]), "pay.py:4-6  refund");
    let sent: Vec<String> = server.take_requests().iter().flat_map(inputs).collect();
    assert_eq!(
        sent,
        [
            "pay invoice:\ndef invoice(order):\nreturn printer.print(order.lines)",
            QUESTION
        ]
    );
}

#[test]
fn a_failing_endpoint_costs_only_its_part_and_the_work_resumes() {
    let count = AtomicUsize::new(0);
    let server = Server::new(move |request| match count.fetch_add(1, Ordering::Relaxed) {
        1 | 2 => (503, "busy".to_owned()),
        _ => embed(request),
    });
    let project = project();
    served(&project, &server.url);
    project
        .run(&["model", "embed"])
        .assert_fails(2, "503 Service Unavailable busy");
    let text = project.text(&["context", "paint a circle"]);
    assert!(
        text.starts_with("ranked by words alone: ") && text.contains("draw.py"),
        "{text}"
    );
    server.take_requests();
    assert_has(&project.text(&["model", "embed"]), "3 of 3");
    assert_eq!(server.take_requests().len(), 2);
}

#[test]
fn an_answer_does_not_wait_for_all_vectors_and_the_server_makes_the_rest() {
    let (server, project) = (Server::new(embed), project());
    for number in 0..20 {
        project.write(
            format!("step{number}.py"),
            "def step(argument):\n    return some_other_work(argument)\n",
        );
    }
    served(&project, &server.url);
    assert_has(
        &project.text(&["context", "paint a circle"]),
        "of 23 files are embedded so far",
    );
    let mut mcp = project
        .command(&["mcp"])
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    let is_done = (0..600).any(|_| {
        thread::sleep(Duration::from_millis(100));
        project.text(&["model", "status"]).contains("23 of 23")
    });
    drop(mcp.stdin.take());
    assert!(mcp.wait().unwrap().success() && is_done);
}

#[test]
fn a_repository_cannot_choose_a_model_or_a_host() {
    for key in ["model", "reranker", "model_url", "model_key"] {
        let project = Scratch::new(&[("callweave.toml", &format!("{key} = 'http://127.0.0.1:1'"))]);
        project
            .run(&["status"])
            .assert_fails(2, &format!("a repository cannot set `{key}`"));
    }
}

#[test]
fn a_pull_that_fails_says_why_and_turns_nothing_on() {
    let hub = Server::new(|request| match request.head.contains("/acme/other/") {
        true => (200, r#"{"model_type": "t5"}"#.to_owned()),
        false => (404, String::new()),
    });
    let project = project();
    let pull = |name| {
        Outcome::of(
            project
                .command(&["model", "pull", name])
                .env("HF_ENDPOINT", &hub.url)
                .current_dir(&project.home),
        )
    };
    pull("../../escape").assert_fails(2, "is not a model's name");
    pull("acme/absent").assert_fails(2, "no such model or file");
    pull("acme/other").assert_fails(2, "only \"bert\" runs in-process");
    assert_has(&project.text(&["model", "status"]), "model     none");
    project
        .run(&["model", "embed"])
        .assert_fails(2, "run `callweave model pull`");
    project.configure("model = 'acme/other'");
    assert_has(
        &project.text(&["context", "circle shape"]),
        "neither a folder nor pulled",
    );
}

#[test]
#[ignore = "needs CALLWEAVE_TEST_MODELS, a folder of pulled models; .ci/run makes one"]
fn real_models_embed_and_rerank() {
    let models = std::env::var("CALLWEAVE_TEST_MODELS").unwrap();
    let embedder = format!("{models}/sentence-transformers/all-MiniLM-L6-v2");
    let reranker = format!("{models}/cross-encoder/ms-marco-MiniLM-L6-v2");
    let project = project();
    project.configure(&format!("model = '{embedder}'"));
    assert_eq!(best(&project), "refund");

    // Words tie these two, and the tie goes to the first path.
    project.write("a.py", "def one():\n    \"\"\"The order of the colours in a rainbow, which nobody can cancel.\"\"\"\n");
    project.write("b.py", "def two():\n    \"\"\"To cancel an order, ring the shop and quote your receipt number.\"\"\"\n");
    let first =
        || project.json(&["context", "how do I cancel my order"])["files"][0]["file"].clone();
    project.configure("");
    assert_eq!(first(), "a.py");
    project.configure(&format!("reranker = '{reranker}'"));
    assert_eq!(first(), "b.py");

    project.configure(&format!("model = '{reranker}'"));
    project
        .run(&["model", "embed"])
        .assert_fails(2, "it is a reranker");
}

#[test]
fn notes_are_recalled_by_meaning_too() {
    let project = project();
    for text in [
        "The buyer gets cash within a week",
        "Circles are drawn clockwise",
    ] {
        project.text(&["remember", text]);
    }
    assert_eq!(project.json(&["recall", "money"])["notes"], json!([]));
    let server = Server::new(embed);
    served(&project, &server.url);
    assert_has(
        project.json(&["recall", "money"])["notes"][0]["text"]
            .as_str()
            .unwrap(),
        "cash",
    );
    served(&project, &Server::new(|_| (500, "down".into())).url);
    let recalled = project.text(&["recall", "circle"]);
    assert_has(&recalled, "by words alone");
    assert_has(&recalled, "clockwise");
}
