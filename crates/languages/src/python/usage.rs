//! How Python code is used with no call in sight.

use callweave_facts::file_name;
use callweave_resolve::Tree;
use serde_json::Value;

use crate::customs::{lists, text_of};
use crate::paths::in_folder;
use crate::usage::{Dependency, Loading, Package, Start, Usage};

const PROJECT: &str = "pyproject.toml";
const REQUIREMENTS: &str = "requirements.txt";
/// What those who publish a package tell of it, and applications leave out.
const PUBLISHED: [&str; 6] = [
    "classifiers",
    "urls",
    "keywords",
    "license",
    "repository",
    "homepage",
];
const LOADED_FILES: &str = "conf celeryconfig setup noxfile fabfile tasks dodo conftest wsgi asgi settings local_settings urls \
    admin apps models sitecustomize usercustomize gunicorn locustfile hatch_build lambda_function handler";
const LOADED_FOLDERS: &str =
    "migrations versions alembic commands templatetags settings locale plugins dags";
/// Distributions whose module has quite another name.
const MODULES: &str = "beautifulsoup4:bs4 pillow:PIL scikit-learn:sklearn scikit-image:skimage opencv-python:cv2 \
    opencv-python-headless:cv2 protobuf:google.protobuf djangorestframework:rest_framework attrs:attr pyzmq:zmq \
    setuptools:pkg_resources grpcio:grpc pycryptodome:Crypto pymupdf:fitz mysqlclient:MySQLdb gitpython:git \
    dnspython:dns markdown-it-py:markdown_it django-filter:django_filters django-cors-headers:corsheaders";
/// Programs, and drivers and plug-ins that another package looks for.
const UNNAMED: &str = "gunicorn uvicorn uwsgi hypercorn daphne waitress psycopg psycopg2 psycopg2-binary asyncpg \
    mysqlclient pymysql aiosqlite tzdata python-multipart email-validator setuptools wheel pip cryptography \
    colorama greenlet gevent uvloop httptools openpyxl pyarrow lxml bcrypt argon2-cffi hiredis pillow black ruff \
    mypy flake8 pylint isort tox coverage pre-commit ipython sphinx";

pub(super) static USAGE: Usage = Usage {
    manifests: &[PROJECT, "setup.py", REQUIREMENTS],
    package,
    loading: Loading::ByImport,
    start,
    is_closed: |path, _| {
        let mut parts = path.split('/');
        parts.any(|it| it.starts_with('_') && it != "__init__.py")
    },
    is_duck_typed: true,
    is_reflective: false,
    inert: "staticmethod classmethod property cached_property setter getter deleter abstractmethod overload final \
        cache lru_cache contextmanager asynccontextmanager dataclass total_ordering runtime_checkable no_type_check \
        object Generic Protocol ABC NamedTuple TypedDict Enum IntEnum StrEnum Flag IntFlag Exception ValueError \
        TypeError KeyError RuntimeError Warning str int tuple",
    // `_missing_` and `_repr_html_` are protocols too.
    is_kept: |name, _| name.starts_with('_') && name.ends_with('_'),
    comments: &["#"],
    lookups: &[
        "getattr(self,",
        "getattr(cls,",
        "globals(",
        "locals(",
        "dir(self",
        "dir(cls",
        "modules[__name__",
    ],
    ..Usage::USUAL
};

fn start(path: &str, text: &str) -> Option<Start> {
    let stem = file_name(path).split('.').next().unwrap_or_default();
    let is_guard = |line: &str| line.starts_with("if") && line.contains("__main__");
    if path.ends_with(".pyi") || path.ends_with(".ipynb") {
        Some(Start::Declarations)
    } else if lists(LOADED_FILES, stem) || path.split('/').any(|it| lists(LOADED_FOLDERS, it)) {
        Some(Start::Loaded)
    } else {
        let is_run = text.starts_with("#!") || text.lines().any(is_guard);
        (is_run || matches!(stem, "__main__" | "__init__")).then_some(Start::Program)
    }
}

fn package(tree: &dyn Tree, folder: &str) -> Package {
    let text = text_of(tree, folder, PROJECT).unwrap_or_default();
    let manifest: Value = toml::from_str(&text).unwrap_or_default();
    let (project, poetry) = (&manifest["project"], &manifest["tool"]["poetry"]);
    let is_private = poetry["package-mode"] == false
        || manifest["tool"]["uv"]["package"] == false
        || text.contains("Private :: ");
    let is_published = tree.file(&in_folder(folder, "setup.py")).is_some()
        || (PUBLISHED.iter()).any(|it| !project[it].is_null() || !poetry[it].is_null());
    let listed = project["dependencies"].as_array().into_iter().flatten();
    let keyed = poetry["dependencies"].as_object().into_iter().flatten();
    let names = (listed.filter_map(Value::as_str)).chain(
        keyed
            .filter(|it| it.1["optional"] != true)
            .map(|it| &**it.0),
    );
    let path = in_folder(folder, PROJECT);
    let mut dependencies: Vec<_> = names.filter_map(|it| required(it, &path, &text)).collect();
    // A file that a tool compiled, or that pins everything, also lists what the dependencies need.
    let text = text_of(tree, folder, REQUIREMENTS).unwrap_or_default();
    if dependencies.is_empty() && !text.contains("# via") {
        let path = in_folder(folder, REQUIREMENTS);
        dependencies.extend(text.lines().filter_map(|line| {
            let mut dependency = required(line, &path, &text)?;
            if line.contains("==") {
                dependency.doubt = Some("it is pinned, so it may be another's dependency");
            }
            Some(dependency)
        }));
    }
    Package {
        is_library: (is_private || is_published).then_some(!is_private),
        dependencies,
        ..Package::default()
    }
}

fn required(requirement: &str, manifest: &str, text: &str) -> Option<Dependency> {
    let requirement = requirement.trim();
    let is_part = |it: char| it.is_ascii_alphanumeric() || "-_.".contains(it);
    let (name, rest) = requirement.split_at(
        requirement
            .find(|it| !is_part(it))
            .unwrap_or(requirement.len()),
    );
    let plain = name.to_lowercase().replace(['_', '.'], "-");
    if !name.starts_with(char::is_alphanumeric)
        || rest.starts_with(['+', ':', '/'])
        || plain == "python"
        || lists(UNNAMED, &plain)
        || ["types-", "pytest", "sphinx"]
            .iter()
            .any(|it| plain.starts_with(it))
        || plain.ends_with("-stubs")
    {
        return None;
    }
    let mut dependency = Dependency::new(name, manifest, text);
    let known = MODULES
        .split_whitespace()
        .filter_map(|it| it.split_once(':'));
    let bare = ["python-", "django-", "py-", "py"].map(|it| plain.strip_prefix(it));
    let cut =
        ["-python", "-py", "-binary", "-sdk", "-client", "-cpu"].map(|it| plain.strip_suffix(it));
    let joined = plain.replace('-', "");
    let others = (known.filter(|it| it.0 == plain).map(|it| it.1))
        .chain(bare.into_iter().chain(cut).flatten())
        .chain(plain.starts_with("google-").then_some("google"))
        .chain([&*joined]);
    dependency.spellings.extend(others.map(str::to_owned));
    if rest.contains(';') {
        dependency.doubt = Some("it is for some platforms only");
    }
    Some(dependency)
}
