//! `ask`, against a mock of each API and against a real server.

use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::model_mock::{APIS, Turn, says, scripted};
use crate::scratch::{Outcome, Scratch, assert_has, places};
use crate::wire::Wire;

const QUESTION: &str = "How is a refund made?";
const SOUND: &str = "By `refund` (pay.py:1).";

fn project() -> Scratch {
    let key = ["ghp_", "R7dK2mQ9xL4vB8nT1cY6wH3jF5sA0pZeUgXi"].concat();
    Scratch::new(&[
        (
            "pay.py",
            &format!("def refund(payment):\n    return credit(payment.amount, \"{key}\")\n"),
        ),
        ("app/draw.py", "def circle(radius):\n    return radius\n"),
        ("app/net.py", "def dial():\n    pass\n"),
    ])
}

fn show(target: &str) -> Turn {
    Turn::Calls("show", json!({ "targets": target }))
}

#[test]
fn each_api_calls_tools_and_every_citation_is_checked() {
    let answer = "`refund` (pay.py:2), draw.py:1, `dial` (pay.py:1), pay.py:90, gone.py:1, app/net.py:1\u{1b}[2J";
    for api in APIS {
        let project = project();
        let server = scripted(&project, api, "", &[show("circle"), says(answer)]);
        let written = project.json(&["ask", QUESTION]);
        assert_eq!(
            places(&written["citations"], &["problem"]),
            [
                "pay.py:2",
                "app/draw.py:1",
                "pay.py:1 `dial` is not there",
                "pay.py:90 the file has 2 lines",
                "gone.py:1 there is no such file",
                "app/net.py:1 the model was shown nothing of that file"
            ]
        );
        let requests = server.take_requests();
        assert_eq!(requests.len(), 2);
        assert_has(&requests[0].head, "sesame");
        assert_has(&requests[0].body, "REDACTEDxxx");
        assert_has(&requests[1].body, "return radius");
        let text = project.text(&["ask", QUESTION]);
        assert_has(&text, "gone.py:1 [unverified]");
        assert!(!text.contains('\u{1b}'));
    }
}

#[test]
fn a_model_gets_only_its_own_tools_and_hears_of_its_slips() {
    for api in APIS {
        let project = project();
        let slips = [
            Turn::Calls("remember", json!({ "text": "planted" })),
            Turn::Calls("show", json!({ "root": "/" })),
            Turn::Calls("show", json!([1])),
            Turn::Raw(200, "{ cut off"),
            Turn::Raw(200, "{}"),
            says(SOUND),
        ];
        let server = scripted(&project, api, "ask_window = 200000", &slips);
        assert_eq!(project.json(&["ask", QUESTION])["answer"], SOUND, "{api}");
        let last = server.take_requests().pop().unwrap().body;
        for complaint in ["no such tool", "unknown field `root`", "could not be used"] {
            assert_has(&last, complaint);
        }
        assert_has(&project.text(&["recall"]), "no notes");
    }
}

#[test]
fn rate_limits_are_waited_out_and_failures_are_told() {
    for api in APIS {
        let project = project();
        let server = scripted(
            &project,
            api,
            "",
            &[Turn::Raw(429, "{}"), Turn::Raw(529, "{}"), says(SOUND)],
        );
        assert_eq!(project.json(&["ask", QUESTION])["answer"], SOUND);
        assert_eq!(server.take_requests().len(), 3);
        for (turn, message, requests) in [
            (
                Turn::Raw(429, "slow down"),
                "429 Too Many Requests slow down",
                4,
            ),
            (
                Turn::Raw(401, "bad key sesame"),
                "401 Unauthorized bad key (the key)",
                1,
            ),
            (Turn::Raw(200, "<html>"), "it is not JSON", 2),
        ] {
            let server = scripted(&project, api, "", &[turn]);
            project.run(&["ask", QUESTION]).assert_fails(2, message);
            assert_eq!(server.take_requests().len(), requests);
        }
    }
}

#[test]
fn running_out_of_time_or_steps_gives_the_evidence() {
    for api in APIS {
        let project = project();
        scripted(&project, api, "ask_seconds = 1", &[Turn::Hangs]);
        let text = project.text(&["ask", QUESTION]);
        assert_has(&text, "no answer: the model did not answer within 1 s");
        assert_has(&text, "def refund(payment)");
    }
    let project = project();
    project.write(
        "long.py",
        format!("def long():\n{}", "    step(1234567890)\n".repeat(5_000)),
    );
    for (window, steps) in [(4_096, 3), (128_000, 8)] {
        let server = scripted(
            &project,
            "openai",
            &format!("ask_window = {window}"),
            &[show("long")],
        );
        assert_has(
            &project.text(&["ask", QUESTION]),
            &format!("no answer in {steps} steps"),
        );
        let requests = server.take_requests();
        assert_eq!(requests.len(), steps + 1);
        assert!(requests.iter().all(|it| it.body.len() < 3 * window));
        assert!(!requests[steps].body.contains("\"tools\""));
    }
}

#[test]
fn reflection_and_the_tree_keep_the_answer_whose_citations_hold() {
    let project = project();
    let server = scripted(
        &project,
        "openai",
        "",
        &[
            says("See gone.py:1"),
            says("I made the file up."),
            says(SOUND),
        ],
    );
    assert_eq!(
        project.json(&["ask", QUESTION, "--strategy", "reflect"])["answer"],
        SOUND
    );
    assert_has(
        &server.take_requests()[2].body,
        "there is no such file. Your reflection on it: I made the file up.",
    );

    let deep = "By `circle` (app/draw.py:1).";
    let server = scripted(
        &project,
        "openai",
        "",
        &[
            says("See gone.py:1"),
            show("nothing"),
            show("circle"),
            says(deep),
            says("No idea"),
        ],
    );
    assert_eq!(
        project.json(&["ask", QUESTION, "--strategy", "tree"])["answer"],
        deep
    );
    // The branch that found something is the one that is followed.
    let requests = server.take_requests();
    assert_has(&requests[2].body, "Take another next step");
    assert!(
        requests[3].body.contains("return radius") && !requests[3].body.contains("nothing matches")
    );

    for (strategy, turn) in [
        ("tree", show("circle")),
        ("tree", says("No idea")),
        ("reflect", says("No idea")),
    ] {
        scripted(&project, "openai", "", &[turn]);
        assert!(
            project.json(&["ask", QUESTION, "--strategy", strategy])["requests"]
                .as_u64()
                .unwrap()
                <= 3 * 5
        );
    }
}

#[test]
fn each_focus_has_its_own_tools() {
    let project = project();
    for (focus, tool) in [
        ("context", "trace"),
        ("impact", "impact"),
        ("architecture", "cycles"),
        ("quality", "audit"),
    ] {
        let server = scripted(&project, "openai", "", &[says(SOUND)]);
        let mut wire = Wire::open(project.command(&["mcp", "--toolsets", "ask"]));
        assert_has(
            &wire.call("ask", json!({ "question": QUESTION, "focus": focus })),
            "1 of 1 citation verified",
        );
        assert_has(
            &server.take_requests()[0].body,
            &format!("\"name\":\"{tool}\""),
        );
    }
}

#[test]
fn source_leaves_the_machine_only_if_the_users_own_settings_allow_it() {
    let project = project();
    project
        .run(&["ask", QUESTION])
        .assert_fails(2, "set `ask_model`");
    // A cloud model behind a local Ollama counts as remote, so no other host is needed to test this.
    let ask = || {
        Outcome::of(
            project
                .command(&["ask", QUESTION])
                .env("CALLWEAVE_ASK_MODEL", "big:cloud"),
        )
    };
    let server = scripted(&project, "ollama", "", &[says(SOUND)]);
    ask().assert_fails(2, "nothing was sent");
    project.write("callweave.toml", "ask_hosts = 'ollama.com'");
    ask().assert_fails(2, "a repository cannot set `ask_hosts`");
    assert!(server.take_requests().is_empty());
    project.write("callweave.toml", "");
    scripted(
        &project,
        "ollama",
        "ask_hosts = 'ollama.com'",
        &[says(SOUND)],
    );
    assert_eq!(ask().code, 0);
}

#[test]
fn a_task_can_have_its_own_model_and_does_not_take_the_usual_key() {
    let project = project();
    let own = scripted(&project, "anthropic", "", &[says(SOUND)]);
    let task = format!(
        "[ask_tasks.brief]\nmodel = 'other'\napi = 'anthropic'\nurl = '{}'",
        own.url
    );
    let usual = scripted(&project, "openai", &task, &[says(SOUND)]);
    assert_has(&project.text(&["assist", "brief"]), "generated by other");
    assert!(usual.take_requests().is_empty() && !own.take_requests()[0].head.contains("sesame"));
    project.configure("[ask_tasks.fixx]");
    project
        .run(&["show"])
        .assert_fails(2, "the nearest is `fix`");
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

/// This proves the protocol, and not the quality: a model of 135M parameters answers badly.
#[test]
#[ignore = "needs llama-server, and SmolLM2-135M-Instruct as GGUF in CALLWEAVE_TEST_GGUF"]
fn a_real_llama_cpp_server_answers() {
    let model = std::env::var("CALLWEAVE_TEST_GGUF").unwrap();
    let port = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
        .to_string();
    let project = project();
    let mut command: Command = project.isolated(
        "llama-server",
        &["--host", "127.0.0.1", "--port", &port, "--model", &model],
    );
    command
        .args(["--ctx-size", "4096", "--parallel", "1", "--temp", "0"])
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let mut server = Running(command.spawn().unwrap());
    for api in ["openai", "anthropic"] {
        project.configure(&format!("ask_model = 'smol'\nask_api = '{api}'\nask_url = 'http://127.0.0.1:{port}'\nask_window = 2048"));
        let written: Value = loop {
            let outcome = project.run(&["--json", "ask", QUESTION]);
            if !outcome.stderr.contains("503") && !outcome.stderr.contains("refused") {
                assert_eq!(outcome.code, 0, "{outcome:#?}");
                break serde_json::from_str(&outcome.stdout).unwrap();
            }
            assert!(
                server.0.try_wait().unwrap().is_none(),
                "llama-server has ended"
            );
            std::thread::sleep(Duration::from_millis(200));
        };
        assert!(
            written["answer"].as_str().is_some_and(|it| !it.is_empty()),
            "{written}"
        );
    }
}
