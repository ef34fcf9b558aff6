//! Vitest, Jest, Mocha and Node's own runner; and the packages that matter.

use callweave_facts::{Language, file_name, folder_of, folders_from};
use callweave_resolve::Tree;
use serde_json::Value;

use crate::customs::{
    Command, Customs, Hazard, Plan, TestName, Unseen, argument, as_pattern, nearest, text_of,
};

pub(super) static CUSTOMS: Customs = Customs {
    plan,
    checks,
    is_collected: |test, _| {
        let is_aid = |part: &str| {
            ["fixture", "helper", "mock", "util", "setup"]
                .iter()
                .any(|it| part.contains(it))
        };
        let name = file_name(test.path);
        !test.names.is_empty()
            || name.contains(".test.")
            || name.contains(".spec.")
            || !test.path.split('/').any(is_aid)
    },
    set_ups: &[],
    fixture: |_, _| None,
    unseen: Unseen::Globals,
    spreads_results: false,
    is_implicit: |name| {
        matches!(name, "toString" | "toJSON" | "valueOf" | "then" | "render")
            || name.starts_with('[')
    },
    checks_arity: |language| language == Language::TypeScript,
    is_standard: |package| STANDARD.split(' ').any(|it| it == package),
    is_predefined: |name| matches!(name, "require" | "__dirname" | "__filename"),
    may_see: |_, _, _, _| true,
    guards_members: true,
    opens_member: |_, _, _| false,
    is_internal: |facts| facts.path.split('/').any(|it| it == "internal"),
    hazards: &[
        (
            Hazard::Execution,
            "child_process execa vm globalThis:eval globalThis:Function",
        ),
        (
            Hazard::Sql,
            "pg mysql mysql2 sqlite3 better-sqlite3 knex sequelize",
        ),
        (Hazard::Deserialisation, "v8:deserialize node-serialize"),
        (
            Hazard::Cryptography,
            "crypto tls jsonwebtoken jose bcrypt bcryptjs",
        ),
        (
            Hazard::Deletion,
            "rimraf fs:rm fs:rmSync fs:unlink fs:unlinkSync fs:promises.rm fs:promises.unlink",
        ),
    ],
    logging: "globalThis:console globalThis:Console debug pino winston bunyan loglevel",
    errors: "",
};

const STANDARD: &str = "assert async_hooks buffer child_process cluster console crypto dgram dns events fs \
    http http2 https inspector module net os path perf_hooks process querystring readline stream \
    string_decoder test timers tls tty url util v8 vm worker_threads zlib";
const RUNNERS: [&str; 3] = ["vitest", "jest", "mocha"];
/// The options of a `test` script that its runner needs to load the tests at all.
const LOADING_OPTIONS: &[&str] = &[
    "--config",
    "--require",
    "-r",
    "--import",
    "--loader",
    "--ui",
];
const CHECK_SCRIPTS: [&str; 4] = ["build", "typecheck", "type-check", "lint"];

fn manifest(tree: &dyn Tree, folder: &str) -> Option<Value> {
    serde_json::from_str(&text_of(tree, folder, "package.json")?).ok()
}

/// The runner that a test imports; else that of the nearest package that names one, in its `test` script
/// or among its dependencies.
fn runner_of<'p>(tree: &dyn Tree, path: &'p str, text: &str) -> (&'static str, &'p str) {
    let imports =
        |name: &str| text.contains(&format!("'{name}'")) || text.contains(&format!("\"{name}\""));
    let imported = [
        ("node:test", "node"),
        ("vitest", "vitest"),
        ("@jest/globals", "jest"),
    ];
    let imported = imported.into_iter().find(|it| imports(it.0)).map(|it| it.1);
    let named = folders_from(folder_of(path)).find_map(|folder| {
        let manifest = manifest(tree, folder)?;
        let script = manifest["scripts"]["test"].as_str().unwrap_or_default();
        let depends = |name: &&str| {
            ["devDependencies", "dependencies"]
                .iter()
                .any(|it| manifest[it].get(name).is_some())
        };
        let mut runners = RUNNERS
            .into_iter()
            .filter(|&it| imported.is_none_or(|imported| imported == it));
        let runner = runners
            .clone()
            .find(|it| script.contains(it))
            .or_else(|| runners.find(depends))?;
        Some((runner, folder))
    });
    named.unwrap_or_else(|| {
        (
            imported.unwrap_or("node"),
            nearest(tree, path, &["package.json"]).unwrap_or_default(),
        )
    })
}

fn plan(tree: &dyn Tree, test: &TestName<'_>) -> Plan {
    let text = text_of(tree, "", test.path).unwrap_or_default();
    let (runner, home) = runner_of(tree, test.path, &text);
    let mut suite = Command::new(
        home,
        match runner {
            "vitest" => "npx vitest run",
            "jest" => "npx jest",
            "mocha" => "npx mocha",
            _ => "node --test",
        },
    );
    let manifest = manifest(tree, home).unwrap_or_default();
    let script = manifest["scripts"]["test"].as_str();
    let words: Vec<&str> = script
        .unwrap_or_default()
        .split_whitespace()
        .skip_while(|it| !it.ends_with(runner))
        .take_while(|&it| it != "&&")
        .collect();
    for pair in words
        .windows(2)
        .filter(|it| LOADING_OPTIONS.contains(&it[0]))
    {
        suite = suite.with(pair[0]).with(pair[1].trim_matches(['"', '\'']));
    }
    let mut command = suite.clone();
    if runner == "jest" {
        command = command.with("--runTestsByPath");
    }
    // Node's filter skips a group whose own title does not match.
    let title = test
        .names
        .last()
        .filter(|it| runner != "node" && !it.contains(['$', '%', '\\']) && text.contains(**it));
    Plan {
        runner,
        suite: if script.is_some() {
            Command::new(home, package_manager(tree, test.path)).with("test")
        } else {
            suite
        },
        command: command.with(argument(home, test.path)),
        selector: title.map(|it| as_pattern(it)),
        select: match runner {
            "mocha" => |titles| vec![format!("--grep=({})", titles.join("|"))],
            _ => |titles| vec![format!("--testNamePattern=({})", titles.join("|"))],
        },
    }
}

fn package_manager(tree: &dyn Tree, path: &str) -> &'static str {
    let locks = [
        ("pnpm-lock.yaml", "pnpm run"),
        ("yarn.lock", "yarn run"),
        ("bun.lock", "bun run"),
    ];
    let found = locks
        .into_iter()
        .find(|it| nearest(tree, path, &[it.0]).is_some());
    found.map_or("npm run", |it| it.1)
}

fn checks(tree: &dyn Tree, path: &str) -> Vec<Command> {
    let home = nearest(tree, path, &["package.json"]).unwrap_or_default();
    let manifest = manifest(tree, home).unwrap_or_default();
    let scripts = CHECK_SCRIPTS
        .iter()
        .filter(|it| manifest["scripts"].get(it).is_some());
    let mut commands: Vec<Command> = scripts
        .map(|&it| Command::new(home, package_manager(tree, path)).with(it))
        .collect();
    if commands.is_empty() && text_of(tree, home, "tsconfig.json").is_some() {
        commands.push(Command::new(home, "npx tsc --noEmit"));
    }
    commands
}
