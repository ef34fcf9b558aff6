//! A language model that says what it is scripted to, in the form of each API.

use std::sync::Mutex;

use serde_json::{Value, json};

use crate::scratch::Scratch;
use crate::web::Server;

pub const APIS: [&str; 3] = ["openai", "ollama", "anthropic"];

#[derive(Clone)]
pub enum Turn {
    Says(String),
    Calls(&'static str, Value),
    Raw(u16, &'static str),
    Hangs,
}

pub fn says(text: impl ToString) -> Turn {
    Turn::Says(text.to_string())
}

fn reply(api: &str, turn: Turn) -> (u16, String) {
    let (text, call) = match turn {
        Turn::Says(text) => (Some(text), None),
        Turn::Calls(name, arguments) => (None, Some((name, arguments))),
        Turn::Raw(status, body) => return (status, body.to_owned()),
        Turn::Hangs => loop {
            std::thread::park();
        },
    };
    let body = match api {
        "openai" => {
            let calls = call.map(|(name, it)| json!([{ "id": "c1", "type": "function", "function": { "name": name, "arguments": it.to_string() } }]));
            json!({ "choices": [{ "index": 0, "message": { "role": "assistant", "content": text, "tool_calls": calls } }] })
        }
        "ollama" => {
            let calls =
                call.map(|(name, it)| json!([{ "function": { "name": name, "arguments": it } }]));
            json!({ "message": { "role": "assistant", "content": text.unwrap_or_default(), "tool_calls": calls }, "done": true })
        }
        _ => {
            let block = call.map(
                |(name, it)| json!({ "type": "tool_use", "id": "c1", "name": name, "input": it }),
            );
            json!({ "type": "message", "role": "assistant", "content": [block.unwrap_or(json!({ "type": "text", "text": text }))] })
        }
    };
    (200, body.to_string())
}

/// Makes it the user's model. The last turn is repeated for ever.
pub fn scripted(project: &Scratch, api: &'static str, settings: &str, turns: &[Turn]) -> Server {
    let turns = Mutex::new(turns.to_vec());
    let server = Server::with_headers(
        "content-type: application/json\r\nretry-after: 0\r\n",
        move |request| {
            let path = [
                ("openai", "/v1/chat/completions"),
                ("ollama", "/api/chat"),
                ("anthropic", "/v1/messages"),
            ];
            if !path.contains(&(api, request.head.split(' ').nth(1).unwrap())) {
                return (404, String::new());
            }
            let mut turns = turns.lock().unwrap();
            reply(
                api,
                if turns.len() > 1 {
                    turns.remove(0)
                } else {
                    turns[0].clone()
                },
            )
        },
    );
    project.configure(&format!(
        "ask_model = 'toy'\nask_api = '{api}'\nask_url = '{}'\nask_key = 'sesame'\n{settings}",
        server.url
    ));
    server
}
