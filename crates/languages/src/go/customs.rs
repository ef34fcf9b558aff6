//! `go test`, and the packages that matter.

use callweave_facts::folder_of;
use callweave_resolve::Tree;

use crate::customs::{Command, Customs, Hazard, Plan, TestName, Unseen, nearest, text_of};

pub(super) static CUSTOMS: Customs = Customs {
    plan,
    checks,
    is_collected: |test, _| {
        super::is_test_path(test.path) && !test.names.iter().any(|it| it.starts_with("Benchmark"))
    },
    set_ups: &["TestMain", "SetupTest", "SetupSuite"],
    fixture: |_, _| None,
    unseen: Unseen::Nothing,
    spreads_results: true,
    is_implicit: |name| {
        const OF_INTERFACES: &[&str] = &[
            "String",
            "Error",
            "Unwrap",
            "ServeHTTP",
            "Read",
            "Write",
            "Close",
            "Len",
            "Less",
            "Swap",
        ];
        OF_INTERFACES.contains(&name)
            || name.starts_with("Marshal")
            || name.starts_with("Unmarshal")
    },
    checks_arity: |_| true,
    is_standard: |package| !package.split('/').next().unwrap_or(package).contains('.'),
    is_predefined: |name| {
        const NAMES: &str = "_ C any append bool byte cap clear close comparable complex complex128 complex64 copy delete error false \
     float32 float64 imag int int16 int32 int64 int8 iota len make max min new nil panic print println real \
     recover rune string true uint uint16 uint32 uint64 uint8 uintptr";
        NAMES.split(' ').any(|it| it == name)
    },
    may_see: |_, _, _, _| true,
    guards_members: false,
    opens_member: |_, _, _| false,
    is_internal: |facts| {
        facts.path.split('/').any(|it| it == "internal")
            || facts
                .symbols()
                .any(|(_, it)| it.parent.is_none() && &facts[it.name] == "main")
    },
    hazards: &[
        (
            Hazard::Execution,
            "os/exec syscall:Exec os:StartProcess plugin",
        ),
        (
            Hazard::Sql,
            "database/sql github.com/jackc/pgx github.com/jmoiron/sqlx gorm.io/gorm",
        ),
        (Hazard::Deserialisation, "encoding/gob"),
        (
            Hazard::Cryptography,
            "crypto golang.org/x/crypto github.com/golang-jwt/jwt",
        ),
        (Hazard::Deletion, "os:Remove os:RemoveAll"),
    ],
    logging: "log go.uber.org/zap github.com/sirupsen/logrus github.com/rs/zerolog",
    errors: "errors:New errors:Join fmt:Errorf github.com/pkg/errors builtin:panic",
};

fn home<'p>(tree: &dyn Tree, path: &'p str) -> &'p str {
    nearest(tree, path, &["go.mod"]).unwrap_or_default()
}

fn plan(tree: &dyn Tree, test: &TestName<'_>) -> Plan {
    let home = home(tree, test.path);
    let package = match folder_of(test.path)[home.len()..].trim_start_matches('/') {
        "" => ".".to_owned(),
        below => format!("./{below}"),
    };
    let mut command = Command::new(home, "go test");
    let text = text_of(tree, "", test.path).unwrap_or_default();
    let constraint = text.lines().find_map(|it| it.strip_prefix("//go:build "));
    if let Some(tag) = constraint
        .map(str::trim)
        .filter(|it| it.chars().all(|it| it.is_alphanumeric() || it == '_'))
    {
        command = command.with(format!("-tags={tag}"));
    }
    Plan {
        runner: "go test",
        suite: Command::new(home, "go test ./..."),
        command: command.with(package),
        // A suite's method is run by some other function of its package.
        selector: (test.names.len() == 1).then(|| test.names[0].to_owned()),
        select: |names| vec!["-run".to_owned(), format!("^({})$", names.join("|"))],
    }
}

fn checks(tree: &dyn Tree, path: &str) -> Vec<Command> {
    let home = home(tree, path);
    let mut commands = vec![
        Command::new(home, "go build ./..."),
        Command::new(home, "go vet ./..."),
    ];
    if nearest(
        tree,
        path,
        &[".golangci.yml", ".golangci.yaml", ".golangci.toml"],
    )
    .is_some()
    {
        commands.push(Command::new(home, "golangci-lint run"));
    }
    commands
}
