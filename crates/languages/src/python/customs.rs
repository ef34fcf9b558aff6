//! pytest, unittest and Django's runner; and the libraries that matter.

use callweave_facts::{file_name, folder_of, folders_from};
use callweave_resolve::Tree;

use crate::customs::{
    Command, Customs, Hazard, Plan, TestName, Unseen, argument, nearest, text_of,
};

pub(super) static CUSTOMS: Customs = Customs {
    plan,
    checks,
    is_collected: |test, has_bases| {
        let name = file_name(test.path);
        (name.starts_with("test") || name.ends_with("_test.py"))
            && (test.names.len() < 2 || has_bases || test.names[0].starts_with("Test"))
    },
    set_ups: &[
        "setUp",
        "setUpClass",
        "setUpTestData",
        "asyncSetUp",
        "setup_method",
        "setup_class",
    ],
    fixture: super::conventions::fixture_reach,
    unseen: Unseen::Nothing,
    spreads_results: false,
    is_implicit: |name| name.starts_with("__") && name.ends_with("__"),
    checks_arity: |_| true,
    is_standard: |package| {
        super::rules::is_standard(package) || MORE_STANDARD.split(' ').any(|it| it == package)
    },
    is_predefined: |name| {
        name.starts_with("__")
            || name == "_"
            || name.ends_with("Error")
                && STANDARD_ERRORS
                    .split(' ')
                    .any(|it| name.strip_suffix("Error") == Some(it))
            || name.ends_with("Warning")
            || BUILTINS.split(' ').any(|it| it == name)
    },
    may_see: |_, _, _, _| true,
    guards_members: false,
    opens_member: |_, _, _| false,
    is_internal: |facts| {
        let mut parts = facts.path.split('/');
        parts.any(|it| it.starts_with('_') && it != "__init__.py")
    },
    hazards: &[
        (
            Hazard::Execution,
            "subprocess:run subprocess:call subprocess:check_call subprocess:check_output subprocess:Popen os:system os:popen os:execv os:execvp os:execve builtins:eval builtins:exec asyncio:create_subprocess_shell asyncio:create_subprocess_exec",
        ),
        (
            Hazard::Sql,
            "sqlite3 psycopg psycopg2 asyncpg pymysql MySQLdb sqlalchemy:text django:db.connection.cursor",
        ),
        (
            Hazard::Deserialisation,
            "pickle:load pickle:loads marshal:load marshal:loads yaml:load yaml:unsafe_load shelve",
        ),
        (
            Hazard::Cryptography,
            "hashlib hmac secrets ssl cryptography Crypto nacl jwt bcrypt itsdangerous",
        ),
        (
            Hazard::Deletion,
            "shutil:rmtree os:remove os:unlink os:rmdir pathlib:Path.unlink",
        ),
    ],
    logging: "logging structlog loguru warnings:warn",
    errors: "",
};

/// Besides the errors, the warnings and the names between double underscores.
const BUILTINS: &str = "BaseException BaseExceptionGroup Ellipsis Exception ExceptionGroup False GeneratorExit KeyboardInterrupt \
    None NotImplemented StopAsyncIteration StopIteration SystemExit True abs aiter all anext any ascii bin \
    bool breakpoint bytearray bytes callable chr classmethod compile complex copyright credits delattr dict \
    dir divmod enumerate eval exec exit filter float format frozenset getattr globals hasattr hash help hex \
    id input int isinstance issubclass iter len license list locals map max memoryview min next object oct \
    open ord pow print property quit range repr reversed round set setattr slice sorted staticmethod str sum \
    super tuple type vars zip reveal_type";
/// The standard modules that a project's own seldom share a name with, which the rules need not know.
const MORE_STANDARD: &str = "__future__ atexit binascii bisect bz2 configparser ctypes difflib errno fcntl fnmatch \
    fractions gc getpass gzip heapq hmac ipaddress keyword linecache lzma mimetypes pkgutil posixpath pprint shlex smtplib \
    sysconfig tarfile textwrap tokenize tomllib unicodedata weakref webbrowser zipfile zlib zoneinfo";

/// Each without its ending.
const STANDARD_ERRORS: &str = "Arithmetic Assertion Attribute BlockingIO BrokenPipe Buffer ChildProcess Connection ConnectionAborted \
    ConnectionRefused ConnectionReset EOF Environment FileExists FileNotFound FloatingPoint IO Import \
    Indentation Index Interrupted IsADirectory Key Lookup Memory ModuleNotFound Name NotADirectory \
    NotImplemented OS Overflow Permission ProcessLookup PythonFinalization Recursion Reference Runtime Syntax \
    System Tab Timeout Type UnboundLocal Unicode UnicodeDecode UnicodeEncode UnicodeTranslate Value Windows \
    ZeroDivision";

const MANIFESTS: &[&str] = &[
    "pyproject.toml",
    "setup.cfg",
    "setup.py",
    "tox.ini",
    "pytest.ini",
];
const REQUIREMENTS: &[&str] = &[
    "requirements.txt",
    "requirements-dev.txt",
    "requirements-test.txt",
];

fn names_pytest(tree: &dyn Tree, path: &str) -> bool {
    folders_from(folder_of(path)).any(|folder| {
        let mut texts = MANIFESTS
            .iter()
            .chain(REQUIREMENTS)
            .filter_map(|it| text_of(tree, folder, it));
        text_of(tree, folder, "conftest.py").is_some() || texts.any(|it| it.contains("pytest"))
    })
}

fn plan(tree: &dyn Tree, test: &TestName<'_>) -> Plan {
    let home = nearest(tree, test.path, MANIFESTS).unwrap_or_default();
    let text = text_of(tree, "", test.path).unwrap_or_default();
    let dotted = |folder: &str| {
        let module = argument(folder, test.path.trim_end_matches(".py")).replace('/', ".");
        [&[module.as_str()], &test.names[..]].concat().join(".")
    };
    let by = |runner, suite: Command, selector| Plan {
        runner,
        command: suite.clone(),
        suite,
        selector: Some(selector),
        select: |selectors| selectors,
    };
    let needs_pytest =
        test.names.len() == 1 || text.contains("pytest") || names_pytest(tree, test.path);
    let script = nearest(tree, test.path, &["runtests.py"])
        .filter(|it| text_of(tree, it, "runtests.py").is_some_and(|it| it.contains("django")));
    match (script, nearest(tree, test.path, &["manage.py"])) {
        (Some(folder), _) if !needs_pytest => by(
            "django",
            Command::new(folder, "python runtests.py"),
            dotted(folder),
        ),
        (_, Some(folder)) if !needs_pytest => by(
            "django",
            Command::new(folder, "python manage.py test"),
            dotted(folder),
        ),
        _ if !needs_pytest && text.contains("unittest") => {
            let mut plan = by(
                "unittest",
                Command::new(home, "python -m unittest"),
                dotted(home),
            );
            // Discovery enters only packages.
            let folder = folder_of(test.path);
            if folder != home && text_of(tree, folder, "__init__.py").is_none() {
                plan.suite = plan.suite.with("discover").with(argument(home, folder));
            }
            plan
        }
        // With `-m` the project's own packages are found without being installed.
        _ => {
            let file = argument(home, test.path);
            let node = [&[file.as_str()], &test.names[..]].concat().join("::");
            by("pytest", Command::new(home, "python -m pytest"), node)
        }
    }
}

/// Each tool with the files that configure it, and the start of its section in a shared file.
const LINTERS: &[(&str, &[&str], &[&str])] = &[
    ("ruff check", &["ruff.toml", ".ruff.toml"], &["[tool.ruff"]),
    ("flake8", &[".flake8"], &["[flake8]"]),
    (
        "mypy .",
        &["mypy.ini", ".mypy.ini"],
        &["[tool.mypy", "[mypy]"],
    ),
    ("pyright", &["pyrightconfig.json"], &["[tool.pyright"]),
];

fn checks(tree: &dyn Tree, path: &str) -> Vec<Command> {
    let home = nearest(tree, path, MANIFESTS).unwrap_or_default();
    let shared: String = MANIFESTS
        .iter()
        .filter_map(|it| Some(text_of(tree, home, it)?.to_string()))
        .collect();
    // mypy takes no argument when its settings list the files.
    let lists_files = shared.lines().any(|it| it.starts_with("files ="));
    let configured = LINTERS.iter().filter(|(_, files, sections)| {
        files.iter().any(|it| text_of(tree, home, it).is_some())
            || sections.iter().any(|it| shared.contains(it))
    });
    configured
        .map(|it| {
            Command::new(
                home,
                it.0.strip_suffix(" .")
                    .filter(|_| lists_files)
                    .unwrap_or(it.0),
            )
        })
        .collect()
}
