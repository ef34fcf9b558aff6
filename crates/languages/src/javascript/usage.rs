//! How JavaScript is used with no call in sight.

use callweave_facts::{ScopeId, Visibility, file_name, join_path};
use callweave_resolve::Tree;
use serde_json::Value;

use super::sources_of;
use crate::customs::{lists, text_of};
use crate::paths::in_folder;
use crate::usage::{Dependency, Loading, Package, Reach, Start, Usage};

const MANIFEST: &str = "package.json";
/// The folders and files that Next, Nuxt, SvelteKit, Remix, Storybook and the like find by name.
const LOADED_FOLDERS: &str = "pages routes layouts middleware plugins composables migrations seeds seeders api \
    functions public static stories types";
const LOADED_FILES: &str = "page layout route loading error not-found global-error template default middleware \
    instrumentation sitemap robots manifest opengraph-image icon root app App hooks entry gulpfile Gruntfile \
    Makefile gatsby-node gatsby-browser gatsby-ssr service-worker sw worker setupTests setupProxy proxy mdx-components";
/// What a compiler or a framework imports on the code's behalf.
const UNNAMED: &str = "tslib typescript next nuxt react react-dom vue svelte core-js regenerator-runtime @babel/runtime \
    @swc/helpers reflect-metadata rxjs zone.js sharp sass postcss autoprefixer tailwindcss pg mysql2 sqlite3 \
    class-transformer @nestjs/platform-express @emotion/react @emotion/styled graphql";
/// What Node's streams and the browser's custom elements call.
const HOOKS: &str = "_read _write _writev _transform _flush _final _destroy _construct connectedCallback \
    disconnectedCallback attributeChangedCallback adoptedCallback observedAttributes";

pub(super) static USAGE: Usage = Usage {
    manifests: &[MANIFEST],
    package,
    names_entries: true,
    loading: Loading::ByImport,
    start,
    is_duck_typed: true,
    is_reflective: false,
    reach: |facts, it| {
        let is_hidden = it.scope == ScopeId::ROOT || facts[it.name].starts_with('#');
        match it.visibility {
            Visibility::Private if is_hidden => Reach::File,
            _ => Reach::Project,
        }
    },
    inert: "Error",
    is_kept: |name, head| {
        lists(HOOKS, name) || head.contains("@public") || head.split(' ').any(|it| it == "declare")
    },
    lookups: &["this["],
    ..Usage::USUAL
};

fn start(path: &str, text: &str) -> Option<Start> {
    let name = file_name(path);
    let mut parts = name.split('.');
    let stem = parts.next().unwrap_or_default();
    if name.contains(".d.") || text.contains("declare global") || text.contains("declare module") {
        Some(Start::Declarations)
    } else if stem.starts_with('+')
        || path.starts_with("modules/")
        || lists(LOADED_FILES, stem)
        || parts.any(|it| matches!(it, "config" | "conf" | "stories" | "setup" | "worker"))
        || (path.split('/')).any(|it| it.starts_with('.') || lists(LOADED_FOLDERS, it))
    {
        Some(Start::Loaded)
    } else {
        let is_shallow = path.matches('/').count() <= 1;
        let is_run = text.starts_with("#!") || is_shallow && matches!(stem, "main" | "index");
        is_run.then_some(Start::Program)
    }
}

/// The strings at any depth.
fn leaves(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(leaves).collect(),
        Value::Object(fields) => fields.values().flat_map(leaves).collect(),
        _ => Vec::new(),
    }
}

fn package(tree: &dyn Tree, folder: &str) -> Package {
    let text = text_of(tree, folder, MANIFEST).unwrap_or_default();
    let manifest: Value = serde_json::from_str(&text).unwrap_or_default();
    let files = |keys: &[&str]| -> Vec<Vec<String>> {
        let named = keys.iter().flat_map(|&it| leaves(&manifest[it]));
        let paths = named.filter_map(|it| join_path("", it));
        paths
            .filter(|it| !it.ends_with(".json"))
            .map(|it| sources_of(folder, &it))
            .collect()
    };
    let mut exports = files(&["exports", "main", "module", "browser", "source", "svelte"]);
    let is_private = manifest["private"] == true;
    if exports.is_empty() && tree.file(&in_folder(folder, "index.js")).is_some() {
        exports.push(vec![in_folder(folder, "index.js")]);
    }
    let is_named = !manifest["name"].is_null();
    let (path, peers) = (in_folder(folder, MANIFEST), &manifest["peerDependencies"]);
    let listed = manifest["dependencies"].as_object().into_iter().flatten();
    let names = listed.map(|it| it.0).filter(|it| {
        !lists(UNNAMED, it) && !it.starts_with("@types/") && peers[it.as_str()].is_null()
    });
    let dependency = |name: &String| {
        let mut dependency = Dependency::new(name, &path, &text);
        // Configuration names `eslint-plugin-x` and `@scope/preset-x` by their ends.
        let short = ["plugin-", "preset-", "config-"].map(|it| name.split_once(it));
        (dependency.spellings).extend(short.into_iter().flatten().map(|it| it.1.to_owned()));
        dependency
    };
    Package {
        is_library: match (is_private, exports.is_empty()) {
            (false, false) if is_named => Some(true),
            (true, true) => Some(false),
            (false, true) if !manifest["bin"].is_null() => Some(false),
            _ => None,
        },
        is_leaky: manifest["exports"].is_null(),
        exports,
        programs: files(&["bin"]),
        dependencies: names.map(dependency).collect(),
    }
}
