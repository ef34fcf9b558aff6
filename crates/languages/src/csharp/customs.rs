//! The `dotnet` command, and the libraries that matter.

use callweave_facts::{
    Definition, DefinitionFlags, FileFacts, Term, TermId, folder_of, folders_from,
};
use callweave_resolve::Tree;

use super::dotted;
use super::projects::ENDING;
use crate::customs::{Command, Customs, Hazard, Plan, TestName, argument};

pub(super) static CUSTOMS: Customs = Customs {
    checks: |tree, path| {
        Vec::from_iter(project_of(tree, path).map(|it| Command::new("", "dotnet build").with(it)))
    },
    set_ups: &[
        "SetUp",
        "Setup",
        "OneTimeSetUp",
        "TestInitialize",
        "ClassInitialize",
        "Initialize",
        "InitializeAsync",
    ],
    is_implicit: |name| {
        const CALLED: &str = "Main ToString Equals GetHashCode CompareTo Dispose DisposeAsync GetEnumerator \
            GetAsyncEnumerator MoveNext GetAwaiter Deconstruct Invoke InvokeAsync";
        name.starts_with('~')
            || name.starts_with("operator ")
            || CALLED.split_whitespace().any(|it| it == name)
    },
    is_standard: |package| matches!(package.split('.').next(), Some("" | "System")),
    is_internal: |facts| facts.path.split('/').any(|it| it == "Internal"),
    // A type that a `using` brings from another package has no known package.
    hazards: &[
        (
            Hazard::Execution,
            ":Process.Start :ProcessStartInfo :Assembly.Load :CSharpScript System.Diagnostics:Process.Start",
        ),
        (
            Hazard::Sql,
            ":SqlCommand :DbCommand :IDbCommand :NpgsqlCommand :SqliteCommand :MySqlCommand System:DbSet.FromSqlRaw \
            :DbContext.Database.ExecuteSqlRaw :DbContext.Database.ExecuteSqlRawAsync",
        ),
        (
            Hazard::Deserialisation,
            ":BinaryFormatter :SoapFormatter :NetDataContractSerializer :LosFormatter",
        ),
        (
            Hazard::Cryptography,
            "System.Security.Cryptography System:Security.Cryptography :Aes :RSA :ECDsa :MD5 :SHA1 :SHA256 :SHA512 :HMACSHA256 \
            :Rfc2898DeriveBytes :RandomNumberGenerator",
        ),
        (
            Hazard::Deletion,
            ":File.Delete :Directory.Delete :FileInfo.Delete :DirectoryInfo.Delete System:IO.File.Delete System:IO.Directory.Delete",
        ),
    ],
    logging: ":ILogger :ILogger`1 :Log :Trace",
    ..Customs::usual(plan)
};

/// The nearest project file around a path, as an argument.
fn project_of(tree: &dyn Tree, path: &str) -> Option<String> {
    let files = folders_from(folder_of(path)).flat_map(|it| tree.files_in(it));
    files
        .map(|it| tree.path(it))
        .find(|it| it.ends_with(ENDING))
        .map(|it| argument("", it))
}

fn plan(tree: &dyn Tree, test: &TestName<'_>) -> Plan {
    let mut command = Command::new("", "dotnet test");
    command.words.extend(project_of(tree, test.path));
    let facts = tree.file(test.path).and_then(|it| tree.facts(it));
    let mut names = facts
        .map(|it| runtime_names(it, &test.names))
        .unwrap_or_default();
    names.dedup();
    // NUnit puts a case's arguments after its name, so a name is matched as a part.
    let filters: Vec<String> = names
        .iter()
        .map(|it| format!("FullyQualifiedName~{it}"))
        .collect();
    Plan {
        runner: "dotnet",
        suite: command.clone(),
        command,
        selector: (!filters.is_empty()).then(|| filters.join("|")),
        select: |filters| vec!["--filter".to_owned(), filters.join("|")],
    }
}

/// What the runner calls the tests at or below a path of names.
fn runtime_names(facts: &FileFacts, wanted: &[&str]) -> Vec<String> {
    let mut found = Vec::new();
    for (id, test) in facts
        .symbols()
        .filter(|it| it.1.flags.contains(DefinitionFlags::TEST))
    {
        let path = facts.name_path(id);
        let Some((method, classes)) = path.split_last().filter(|_| path.starts_with(wanted)) else {
            continue;
        };
        let outermost = std::iter::successors(Some(id), |&it| facts[it].parent).last();
        let namespace = outermost.and_then(|it| facts.namespace_around(it));
        let class = dotted(namespace.unwrap_or_default(), &classes.join("+"));
        found.push(
            match test
                .parent
                .is_some_and(|it| runs_under_other_names(facts, &facts[it]))
            {
                true => format!(".{method}"),
                false if wanted.len() < path.len() => format!("{class}."),
                false => format!("{class}.{method}"),
            },
        );
    }
    found
}

/// Whether its tests are named after its subclasses, or after the arguments of a fixture.
fn runs_under_other_names(facts: &FileFacts, class: &Definition) -> bool {
    let is_fixture_with_arguments = |&term: &TermId| match facts[term] {
        Term::Call { callee, arguments } if !arguments.is_empty() => {
            matches!(facts[callee], Term::Free { name, .. } if facts[name].starts_with("TestFixture"))
        }
        _ => false,
    };
    class.flags.contains(DefinitionFlags::ABSTRACT)
        || !class.type_parameters.is_empty()
        || facts
            .terms_in(class.decorators)
            .iter()
            .any(is_fixture_with_arguments)
}
