//! The language servers that may be run. Nothing in a repository adds to this list or alters it.

use std::path::Path;

use callweave_facts::Language;
use serde_json::{Value, json};

pub struct Server {
    /// As the user names it.
    pub name: &'static str,
    pub(super) program: &'static str,
    pub(super) arguments: &'static [&'static str],
    /// The flag that names a folder for its own files.
    pub(super) data_flag: Option<&'static str>,
    pub(super) environment: &'static [(&'static str, &'static str)],
    pub(super) languages: &'static [Language],
    /// Its initialization options, given the program's path and the URI of a file of the project. They turn off
    /// what runs the project's code, as far as options can.
    pub(super) options: fn(&Path, &str) -> Value,
    /// The settings that it asks for by section, given those options.
    pub(super) settings: fn(&Value) -> Value,
    /// Tells the notification that ends its loading, if until then it answers with nothing rather than waits.
    pub(super) is_ready: Option<fn(&str, &Value) -> bool>,
    /// For a server that falls back on a name's spelling, a request that gives an empty list where it would.
    pub(super) proof: Option<&'static str>,
    /// Whether it names one overload even when it does not know the types that would choose.
    pub(super) guesses_overloads: bool,
}

const PLAIN: Server = Server {
    name: "",
    program: "",
    arguments: &[],
    data_flag: None,
    environment: &[],
    languages: &[],
    options: |_, _| json!({}),
    settings: |_| json!({}),
    is_ready: None,
    proof: None,
    guesses_overloads: false,
};

pub static SERVERS: &[Server] = &[
    Server {
        name: "rust-analyzer",
        program: "rust-analyzer",
        environment: &[("CARGO_NET_OFFLINE", "true"), ("RUSTUP_AUTO_INSTALL", "0")],
        languages: &[Language::Rust],
        options: |_, _| {
            json!({
                "cargo": { "features": "all", "buildScripts": { "enable": false } },
                "procMacro": { "enable": false },
                "checkOnSave": false,
                "cachePriming": { "enable": false },
                "diagnostics": { "enable": false },
            })
        },
        settings: |options| json!({ "rust-analyzer": options }),
        is_ready: Some(|method, status| {
            method == "experimental/serverStatus" && status["quiescent"] == true
        }),
        ..PLAIN
    },
    Server {
        name: "pyright",
        program: "pyright-langserver",
        arguments: &["--stdio"],
        languages: &[Language::Python],
        settings: |_| json!({ "python": { "analysis": { "typeCheckingMode": "off", "autoSearchPaths": true } } }),
        ..PLAIN
    },
    Server {
        name: "typescript-language-server",
        program: "typescript-language-server",
        arguments: &["--stdio"],
        languages: &[Language::TypeScript, Language::JavaScript],
        options: |program, _| {
            // Left to itself it runs the project's own copy of TypeScript.
            let program = program.canonicalize().unwrap_or_default();
            let mut beside = program
                .ancestors()
                .map(|it| it.join("node_modules/typescript/lib/tsserver.js"));
            let path = beside
                .find(|it| it.is_file())
                .map(|it| it.to_string_lossy().into_owned());
            json!({
                "disableAutomaticTypingAcquisition": true,
                "tsserver": { "useSyntaxServer": "never", "path": path },
            })
        },
        ..PLAIN
    },
    Server {
        name: "gopls",
        program: "gopls",
        environment: &[("GOTOOLCHAIN", "local"), ("GOPROXY", "off")],
        languages: &[Language::Go],
        ..PLAIN
    },
    Server {
        name: "jdtls",
        program: "jdtls",
        data_flag: Some("-data"),
        languages: &[Language::Java],
        guesses_overloads: true,
        options: |_, file| {
            json!({
                // With no build to import, it finds the source folders from a file's package.
                "triggerFiles": [file],
                "extendedClientCapabilities": { "classFileContentsSupport": true },
                "settings": { "java": {
                    "autobuild": { "enabled": false },
                    "import": { "gradle": { "enabled": false }, "maven": { "enabled": false } },
                } },
            })
        },
        settings: |options| options["settings"].clone(),
        is_ready: Some(|method, status| {
            method == "language/status" && status["type"] == "ServiceReady"
        }),
        ..PLAIN
    },
    Server {
        name: "clangd",
        program: "clangd",
        arguments: &[
            "--background-index=false",
            "--enable-config=false",
            "--clang-tidy=false",
            "--log=error",
        ],
        languages: &[Language::C, Language::Cpp],
        proof: Some("textDocument/symbolInfo"),
        ..PLAIN
    },
];
