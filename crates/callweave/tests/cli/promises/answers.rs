//! The fields of each command's JSON.

use serde_json::{Value, json};

use super::{Lines, add_shape, commands, pin};
use crate::advisories::{record, store_all};
use crate::model_mock::{says, scripted};
use crate::scratch::Scratch;

/// They print a format that is another's, run until they are stopped, or need a network or a team's database.
const WITHOUT_SHAPE: [&str; 12] = [
    "admin",
    "completions",
    "export csv",
    "export dot",
    "export graphml",
    "export mermaid",
    "hook",
    "mcp",
    "model embed",
    "model pull",
    "notes draft",
    "serve",
];

struct Survey {
    project: Scratch,
    lines: Lines,
}

impl Survey {
    /// Gives the first of its answers, if it prints one to a line.
    fn ask(&mut self, command: &str, arguments: &str) -> Value {
        let words = shlex::split(&format!("--json {command} {arguments}")).unwrap();
        let outcome = self
            .project
            .run(&Vec::from_iter(words.iter().map(String::as_str)));
        let answers = serde_json::Deserializer::from_str(&outcome.stdout).into_iter::<Value>();
        let answers: Vec<Value> = answers
            .map(|it| it.unwrap_or_else(|_| panic!("{command}: {outcome:#?}")))
            .collect();
        assert!(
            outcome.code < 2 && !answers.is_empty(),
            "{command}: {outcome:#?}"
        );
        (answers.iter()).for_each(|it| add_shape(&mut self.lines, &format!("{command} "), it));
        answers[0].clone()
    }

    fn ask_each(&mut self, questions: &[(&str, &str)]) {
        questions.iter().for_each(|it| _ = self.ask(it.0, it.1));
    }

    fn store_things(&mut self) {
        let id = |it: &Value| it["id"].as_str().unwrap().to_owned();
        let note = id(&self.ask(
            "remember",
            "'Rounds down' --on Basket.total --source ticket",
        )["note"]);
        self.ask("remember", "'Whole cents' --propose Cents --on shop");
        let passing = id(&self.ask("remember", "Passing --conversation one")["note"]);
        let review = id(&self.ask(
            "comments",
            "--on shop/basket.py:32 --text 'Name it' --category style",
        )["reviews"][0]);
        self.ask_each(&[
            ("remember", "Heroku --subject shop --predicate 'runs on'"),
            (
                "remember",
                "Fly --subject shop --predicate 'runs on' --replace",
            ),
            ("notes confirm", &note),
            ("notes promote", &passing),
            ("notes relate", "discounted split-from Basket.total"),
            ("forget", &passing),
            ("comments", &format!("{review} --set accepted --reason now")),
            ("recall", ""),
            ("recall", "--about shop"),
            ("import coverage", "lcov.info"),
            ("import tests", "junit.xml"),
        ]);
        let finding = self.ask("audit", "")["findings"][1]["fingerprint"].take();
        self.ask("triage", &format!("{finding} accepted --reason known"));
        self.ask("export notes", "");
        let exported = self.project.text(&["export", "notes"]);
        self.project.write("../notes.jsonl", exported);
        self.ask("import notes", "../notes.jsonl");
    }

    fn ask_a_model(&mut self) {
        for (command, arguments, reply) in [
            (
                "ask",
                "'what is a total'",
                says("`total` (shop/basket.py:15), gone.py:1"),
            ),
            (
                "assist triage",
                "",
                says(json!({ "verdict": "false-positive", "reason": "A rig" })),
            ),
            ("assist brief", "", says("It is in shop/basket.py:15")),
            ("assist summarize", "", says("Adds.")),
            (
                "assist fix",
                "",
                says(json!({ "edits": [{ "old": "return 2", "new": "return 1 + 1" }] })),
            ),
            (
                "assist review",
                "--base HEAD~1",
                says(json!({ "comments": [{ "line": 32, "text": "Why?" }] })),
            ),
        ] {
            scripted(&self.project, "openai", "", &[reply]);
            self.ask(command, arguments);
        }
        self.project.configure("");
    }
}

#[test]
fn every_answer_keeps_its_fields() {
    let project = Scratch::of_page(include_str!("../../promises/project.page"));
    project.replace("shop/basket.py", "return 2", "return 3");
    let project = project.committed();
    project.git("config user.name test");
    project.git("config user.email test@example.invalid");
    project.replace("shop/basket.py", "return 3", "return 2");
    project.git("commit --quiet --all --message=Lower\tthe\tprice\tof\twrapping\ta\tbasket");
    store_all(
        &project,
        &[
            record("GHSA-1", "npm", "kit", "1.1.0"),
            record("GHSA-2", "npm", "deep", "3.0.0"),
        ],
    );
    let mut survey = Survey {
        project,
        lines: Lines::new(),
    };
    survey.ask_each(&[("index", ""), ("tour", ""), ("stats", "")]);
    survey.store_things();
    survey.ask_each(QUESTIONS);
    let digest = survey.ask("snapshot create", "index.snapshot")["digest"].take();
    survey.ask("snapshot inspect", "index.snapshot");
    survey.ask(
        "snapshot restore",
        &format!("index.snapshot --digest {digest}"),
    );
    survey.ask_a_model();
    for (path, old, new) in [
        ("shop/basket.py", "def wrapping", "def ribbon"),
        (
            "shop/basket.py",
            "price, coupon):",
            "price, coupon, day=0):",
        ),
        (
            "shop/basket.py",
            "import os\n",
            "import os\nfrom shop.reports import sums\n",
        ),
        (
            "shop/reports/sums.py",
            "from shop.basket",
            "import shop.views\nfrom shop.basket",
        ),
        (
            "shop/views.py",
            "    return basket",
            "    eval(request.args['a'])\n    return basket",
        ),
    ] {
        survey.project.replace(path, old, new);
    }
    survey.ask_each(&[("review", ""), ("recall", "--stale")]);

    survey.project = crate::scip::pens();
    survey.ask_each(&[("import scip", "index.scip"), ("status", "")]);

    for (name, _) in commands(&callweave_cli::arguments::command()) {
        let is_asked = survey
            .lines
            .iter()
            .any(|it| it.starts_with(&format!("{name} .")));
        assert!(
            is_asked || WITHOUT_SHAPE.iter().any(|it| name.starts_with(it)),
            "ask `{name}` here"
        );
    }
    pin("answers", &survey.lines);
}

const QUESTIONS: &[(&str, &str)] = &[
    ("hotspots", ""),
    ("context", "'where is the total of a basket limited'"),
    ("context", "'pay discounted'"),
    ("show", ""),
    (
        "show",
        "Basket.total Basket total shop/basket.py shop 'GET /orders' compose.yaml DATABASE_URL docs/adr/0001-cents.md nothing",
    ),
    ("search", "basket"),
    ("search", "--regex total"),
    ("search", "--like by_day"),
    ("impact", "Basket.total shop/views.py DATABASE_URL"),
    ("callers", "GiftBasket.total"),
    ("callers", "Basket.total"),
    ("callers", "Baskte"),
    ("callees", "pay"),
    ("callees", "orders"),
    ("refs", "Basket"),
    ("refs", "DATABASE_URL"),
    ("trace", "pay --direction both"),
    ("trace", "'GET /orders' --to discounted"),
    ("routes", ""),
    ("routes", "--reaching discounted"),
    ("handoff", "'round the total of a basket'"),
    ("status", ""),
    ("dead-code", ""),
    ("duplicates", ""),
    ("cycles", ""),
    ("coupling", ""),
    ("boundaries", ""),
    ("cleanup", ""),
    ("trends", ""),
    ("decisions", ""),
    ("audit", "--suppressed"),
    ("rule", "sql-injection"),
    ("deps", "--advisories ../home/db"),
    ("deps", "kit"),
    ("licenses", ""),
    ("eval", ""),
    ("ignore init", ""),
    ("ignore add", "generated/"),
    ("ignore list", ""),
    ("ignore list", "lcov.info"),
    ("ignore remove", "generated/"),
    ("export calls", ""),
    ("export scip", "index.scip"),
    ("export report", "report.html"),
    ("sbom", ""),
    ("model status", ""),
    ("install", "claude"),
    ("doctor", ""),
    ("doctor", "--config"),
    ("uninstall", "claude"),
];
