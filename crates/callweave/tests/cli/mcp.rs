//! The server, through the official SDK's client.

use std::fs::File;
use std::process::Command;

use rmcp::RoleClient;
use rmcp::model::{CallToolRequestParams, GetPromptRequestParams, ProtocolVersion};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::TokioChildProcess;
use serde_json::{Value, json};

use crate::scratch::assert_has;
use crate::shop::shop;

type Client = RunningService<RoleClient, ()>;

pub async fn connect(command: Command, lifecycle: ClientLifecycleMode) -> Client {
    let child = TokioChildProcess::new(tokio::process::Command::from(command)).unwrap();
    ().serve_with_lifecycle(child, lifecycle).await.unwrap()
}

/// A result's text, and whether it is an error.
pub async fn call(client: &Client, tool: &'static str, arguments: Value) -> (String, bool) {
    let arguments = arguments.as_object().unwrap().clone();
    let request = CallToolRequestParams::new(tool).with_arguments(arguments);
    let result = client.call_tool(request).await.unwrap();
    assert!(result.structured_content.is_none());
    let text = result.content[0].as_text().unwrap().text.clone();
    (text, result.is_error == Some(true))
}

async fn tool_names(client: &Client) -> Vec<String> {
    let tools = client.list_all_tools().await.unwrap();
    tools.into_iter().map(|tool| tool.name.into()).collect()
}

#[tokio::test]
async fn both_eras_give_the_command_line_s_answer() {
    let shop = shop();
    let task = "how is the total price of a basket worked out";
    let without_handshake = ClientLifecycleMode::Discover {
        preferred_versions: vec![ProtocolVersion::V_2026_07_28],
    };
    for (lifecycle, has_handshake) in [
        (ClientLifecycleMode::Initialize, true),
        (without_handshake, false),
    ] {
        let client = connect(shop.command(&["mcp"]), lifecycle).await;
        let server = client.peer_info().unwrap();
        assert_eq!(server.protocol_version.has_initialize(), has_handshake);
        assert!(server.instructions.as_ref().unwrap().len() < 1_500);
        assert_eq!(
            tool_names(&client).await,
            ["context", "show", "search", "impact", "review"]
        );
        let answer = call(&client, "context", json!({ "task": task })).await;
        assert_eq!(answer, (shop.text(&["context", task]), false));
        client.cancel().await.unwrap();
    }
}

#[tokio::test]
async fn toolsets_add_tools_and_the_core_list_is_small() {
    let shop = shop();
    let core = connect(shop.command(&["mcp"]), ClientLifecycleMode::Initialize).await;
    let list = serde_json::to_string(&core.list_all_tools().await.unwrap()).unwrap();
    assert!(list.len() < 5_000, "{list}");
    assert!(
        core.call_tool(CallToolRequestParams::new("status"))
            .await
            .is_err()
    );

    let command = shop.command(&["mcp", "--toolsets", "graph"]);
    let graph = connect(command, ClientLifecycleMode::Initialize).await;
    assert_eq!(
        tool_names(&graph).await[5..],
        [
            "callers", "callees", "refs", "trace", "routes", "tour", "handoff", "status"
        ]
    );
    let arguments =
        json!({ "target": "discounted", "direction": "callers", "depth": 1, "to": null });
    assert_has(
        &call(&graph, "trace", arguments).await.0,
        "  Basket.total  :14\n",
    );

    shop.write("late.py", "from shop.basket import unused\nunused()\n");
    let (text, _) = call(
        &graph,
        "callers",
        json!({ "target": "unused", "json": true }),
    )
    .await;
    assert_eq!(text, shop.text(&["callers", "unused", "--json"]));
    assert_has(&text, "late.py");
}

#[tokio::test]
async fn what_is_expected_is_guidance_and_not_an_error() {
    let shop = shop();
    let mut command = shop.command(&["mcp"]);
    command.current_dir(&shop.home);
    let client = connect(command, ClientLifecycleMode::Initialize).await;
    let show = async |arguments| call(&client, "show", arguments).await;

    let (text, is_error) = show(json!({})).await;
    assert!(
        !is_error && text.ends_with("with the `root` argument"),
        "{text}"
    );
    let (text, is_error) = show(json!({ "targets": "wraping", "root": shop.root })).await;
    assert!(!is_error && text.ends_with("nearest: wrapping"), "{text}");
    let (text, is_error) =
        show(json!({ "targets": ["Basket"], "root": shop.root, "max_tokens": 40 })).await;
    assert!(!is_error && text.contains("raise max_tokens"), "{text}");
    let (text, is_error) = show(json!({ "target": "Basket", "root": shop.root })).await;
    assert!(
        is_error && text.contains("unknown field `target`, expected `targets`"),
        "{text}"
    );
}

#[tokio::test]
async fn the_handshake_does_not_wait_for_the_index() {
    let shop = shop();
    shop.write(".callweave/index.lock", "");
    let lock = File::open(shop.root.join(".callweave/index.lock")).unwrap();
    lock.lock().unwrap();
    let client = connect(shop.command(&["mcp"]), ClientLifecycleMode::Initialize).await;
    assert_eq!(tool_names(&client).await.len(), 5);
    // Nor does the end of the input wait for it.
    assert_eq!(shop.text(&["mcp"]), "");
    lock.unlock().unwrap();
    assert_has(
        &call(&client, "search", json!({ "query": "wrapping" }))
            .await
            .0,
        "shop/basket.py",
    );
}

#[tokio::test]
async fn prompts_carry_their_argument() {
    let shop = shop();
    let client = connect(shop.command(&["mcp"]), ClientLifecycleMode::Initialize).await;
    let prompts = client.list_all_prompts().await.unwrap();
    assert_eq!(
        Vec::from_iter(prompts.iter().map(|it| &it.name)),
        [
            "onboard",
            "investigate_bug",
            "refactor",
            "review_change",
            "security_review"
        ]
    );
    let request = || GetPromptRequestParams::new("investigate_bug");
    let arguments = json!({ "report": "the total is {wrong}" })
        .as_object()
        .unwrap()
        .clone();
    let prompt = client
        .get_prompt(request().with_arguments(arguments))
        .await
        .unwrap();
    assert_has(
        &serde_json::to_string(&prompt.messages).unwrap(),
        "the total is {wrong}",
    );
    assert_has(
        &client.get_prompt(request()).await.unwrap_err().to_string(),
        "needs `report`",
    );
}

#[tokio::test]
async fn a_diff_is_given_as_text_and_never_read_from_the_server_s_input() {
    let shop = shop().committed();
    shop.replace("shop/basket.py", "def wrapping", "def gift_wrap");
    let client = connect(shop.command(&["mcp"]), ClientLifecycleMode::Initialize).await;
    let (text, is_error) = call(&client, "review", json!({ "diff": shop.git("diff") })).await;
    assert!(!is_error);
    assert_has(&text, "`wrapping` was renamed to `gift_wrap`");
    let (text, is_error) = call(&client, "review", json!({ "diff": "-" })).await;
    assert!(!is_error && text.contains("unified diff"), "{text}");
    let answer = call(&client, "impact", json!({ "targets": "discounted" })).await;
    assert_eq!(answer, (shop.text(&["impact", "discounted"]), false));
}
