//! Bats and ShellCheck; and the commands that matter.

use callweave_facts::folder_of;
use callweave_resolve::Tree;

use crate::customs::{
    Command, Customs, Hazard, Plan, TestName, Unseen, argument, as_pattern, nearest,
};

pub(super) static CUSTOMS: Customs = Customs {
    checks,
    is_collected: |test, _| super::is_bats(test.path) || test.path.ends_with("_test.sh"),
    set_ups: &["setup", "setup_file", "setup_suite"],
    unseen: Unseen::Globals,
    is_implicit: |name| name.starts_with("teardown") || name == "command_not_found_handle",
    checks_arity: |_| false,
    is_standard: |package| package == "bash" || super::programs::is_common(package),
    guards_members: false,
    hazards: &[
        (Hazard::Execution, "bash:eval sudo ssh"),
        (Hazard::Sql, "psql mysql sqlite3"),
        (Hazard::Cryptography, "openssl gpg ssh-keygen"),
        (Hazard::Deletion, "rm rmdir shred"),
    ],
    logging: "logger",
    ..Customs::usual(plan)
};

fn plan(_tree: &dyn Tree, test: &TestName<'_>) -> Plan {
    let file = argument("", test.path);
    if !super::is_bats(test.path) {
        let command = Command::new("", "bash").with(file);
        return Plan {
            runner: "bash",
            suite: command.clone(),
            command,
            selector: None,
            select: |_| Vec::new(),
        };
    }
    let folder = Some(folder_of(&file)).filter(|it| !it.is_empty());
    // Bats expands the variables in a title.
    let title = test
        .names
        .first()
        .filter(|it| !it.contains(['$', '`', '\\']));
    Plan {
        runner: "bats",
        suite: Command::new("", "bats").with(folder.unwrap_or(".")),
        command: Command::new("", "bats").with(&file),
        selector: title.map(|it| as_pattern(it)),
        select: |titles| vec!["--filter".to_owned(), format!("^({})$", titles.join("|"))],
    }
}

fn checks(tree: &dyn Tree, path: &str) -> Vec<Command> {
    let check = match nearest(tree, path, &[".shellcheckrc"]) {
        Some(_) => "shellcheck",
        None if super::is_bats(path) => "bats --count",
        None => "bash -n",
    };
    vec![Command::new("", check).with(argument("", path))]
}
