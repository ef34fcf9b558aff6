use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::scratch::{Outcome, Scratch, assert_has};
use crate::web::Server;

const MIT: &str = "You may deal with it, that is to deal in the Software without restriction.\n\
                   This notice shall be included in all copies.";
const GPL: &str = "   GNU GENERAL PUBLIC LICENSE\r\n   Version 2, June 1991\r\n";

/// Each package is a name and the other fields of its entry. The first is direct, and needs the rest.
pub fn npm(license: &str, packages: &[(&str, Value)]) -> Scratch {
    let mut manifest = json!({ "name": "shop", "version": "2.0.0", "license": license });
    manifest["dependencies"][packages[0].0] = "1.0.0".into();
    let mut lock = json!({ "lockfileVersion": 3, "packages": { "": manifest } });
    for (name, fields) in packages {
        let entry = &mut lock["packages"][format!("node_modules/{name}")];
        *entry = fields.clone();
        entry["version"] = "1.0.0".into();
    }
    for (name, _) in packages[1..].iter().filter(|it| it.1["dev"].is_null()) {
        let first = format!("node_modules/{}", packages[0].0);
        lock["packages"][first]["dependencies"][name] = "1.0.0".into();
    }
    Scratch::new(&[
        ("package.json", &manifest.to_string()),
        ("package-lock.json", &format!("{lock:#}")),
    ])
}

pub fn shop() -> Scratch {
    npm(
        "MIT",
        &[
            ("@web/cart", json!({ "license": "(MIT OR GPL-3.0)" })),
            ("ledger", json!({ "license": "GPL-3.0" })),
            ("certs", json!({ "license": "MPL-2.0" })),
            ("linter", json!({ "license": "AGPL-3.0-only", "dev": true })),
            ("mystery", json!({})),
        ],
    )
}

/// Each package with the values of `fields`, worst first.
fn rows(answer: &Value, fields: &[&str]) -> Vec<String> {
    let row = |it: &Value| {
        let values = ["name"]
            .iter()
            .chain(fields)
            .filter_map(|field| it[field].as_str());
        Vec::from_iter(values).join(" | ")
    };
    answer["packages"]
        .as_array()
        .unwrap()
        .iter()
        .map(row)
        .collect()
}

fn found(project: &Scratch) -> Vec<String> {
    let mut rows = rows(&project.json(&["licenses"]), &["license", "source"]);
    rows.sort();
    rows
}

#[test]
fn each_verdict_has_its_reason_source_and_chain() {
    let shop = shop();
    let answer = shop.json(&["licenses"]);
    assert_eq!(
        rows(&answer, &["verdict"]),
        [
            "ledger | conflict",
            "mystery | unknown",
            "certs | review",
            "@web/cart | fine",
            "linter | fine"
        ]
    );
    assert_eq!(
        answer["packages"][0]["chain"],
        json!(["@web/cart@1.0.0", "ledger@1.0.0"])
    );
    assert_eq!(answer["packages"][0]["source"], "package-lock.json");
    let text = shop.text(&["licenses"]);
    for part in [
        "5 packages: 1 conflict, 1 unknown, 1 review, 2 fine\n",
        "package-lock.json: the project is MIT (package.json)\n",
        "conflict: GPL-3.0-only requires a work that is shipped with it to take the same terms, and the project has MIT\n",
        "GPL-3.0-only  by @web/cart@1.0.0\n",
        "fine while only development needs them: linter@1.0.0 AGPL-3.0-only\n",
        "no legal advice",
    ] {
        assert_has(&text, part);
    }
}

#[test]
fn the_projects_licence_is_the_setting_else_the_manifests_else_its_text() {
    let project = npm("", &[("ledger", json!({ "license": "GPL-2.0-only" }))]);
    let own = || {
        let answer = project.json(&["licenses"]);
        format!(
            "{} {}",
            answer["projects"][0]["license"], answer["packages"][0]["verdict"]
        )
    };
    assert_eq!(own(), r#"null "conflict""#);
    assert_has(
        &project.text(&["licenses"]),
        "states no licence, so it is taken as proprietary",
    );
    project.write("COPYING", GPL);
    assert_eq!(own(), r#""GPL-2.0-only" "fine""#);
    project.write("package.json", "\u{feff}{\r\n\"license\": \"GPL-3.0+\"}");
    assert_eq!(own(), r#""GPL-3.0-or-later" "conflict""#);
    project.write("callweave.toml", "license = 'GPL-2.0-or-later'");
    assert_eq!(own(), r#""GPL-2.0-or-later" "fine""#);
    project.write("callweave.toml", "license = 'MTI'");
    project
        .run(&["licenses"])
        .assert_fails(2, "`license` must be an SPDX expression");
}

#[test]
fn a_gate_passes_only_what_was_checked() {
    let codes = |project: &Scratch| {
        ["conflict", "unknown", "review", "any"]
            .map(|it| project.run(&["licenses", "--fail-on", it]).code)
    };
    let with = |license: &str| npm("MIT", &[("cart", json!({ "license": license }))]);
    assert_eq!(codes(&with("GPL-3.0")), [1, 1, 1, 1]);
    assert_eq!(codes(&with("Acme")), [0, 1, 1, 1]);
    assert_eq!(codes(&with("MPL-2.0")), [0, 0, 1, 1]);
    let project = with("ISC");
    assert_eq!(codes(&project), [0, 0, 0, 0]);
    project.write("admin/package-lock.json", "{");
    assert_eq!(codes(&project), [0, 1, 1, 1]);
    assert_has(
        &project.text(&["licenses"]),
        "not checked\n  admin/package-lock.json",
    );
    project.text(&[
        "licenses",
        "--path",
        "package-lock.json",
        "--fail-on",
        "any",
    ]);
    let outcome = project.run(&["licenses", "--path", "admin", "--fail-on", "conflict"]);
    outcome.assert_fails(2, "no licence was checked; admin/package-lock.json");
    project
        .run(&["licenses", "--path", "nowhere"])
        .assert_fails(1, "nothing matches");
}

#[test]
fn node_modules_are_read_in_every_layout_and_only_at_the_locked_version() {
    let names = ["old", "nested", "@pnpm/kept", "stale", "bare", "silent"];
    let mut packages = Vec::from(names.map(|it| (it, json!({}))));
    packages.push(("pointer", json!({ "license": "SEE LICENSE IN terms.txt" })));
    let project = npm("MIT", &packages);
    let install = |folder: &str, name: &str, mut fields: Value| {
        fields["name"] = name.into();
        fields["version"] = if name == "stale" { "0.9.0" } else { "1.0.0" }.into();
        project.write(
            format!("node_modules/{folder}/package.json"),
            fields.to_string(),
        );
    };
    install(
        "old",
        "old",
        json!({ "licenses": [{ "type": "MIT" }, { "type": "GPLv2" }] }),
    );
    install(
        "old/node_modules/nested",
        "nested",
        json!({ "license": { "type": "ISC" } }),
    );
    install(
        ".pnpm/k/node_modules/@pnpm/kept",
        "@pnpm/kept",
        json!({ "license": "Zlib" }),
    );
    install("stale", "stale", json!({ "license": "MIT" }));
    install("bare", "bare", json!({}));
    install("silent", "silent", json!({}));
    install(
        "pointer",
        "pointer",
        json!({ "license": "SEE LICENSE IN terms.txt" }),
    );
    project.write("node_modules/bare/LICENSE.md", MIT);
    project.write("node_modules/pointer/terms.txt", GPL);
    assert_eq!(
        found(&project),
        [
            "@pnpm/kept | Zlib | node_modules/.pnpm/k/node_modules/@pnpm/kept/package.json",
            "bare | MIT | node_modules/bare/LICENSE.md",
            "nested | ISC | node_modules/old/node_modules/nested/package.json",
            "old | MIT OR GPL-2.0-only | node_modules/old/package.json",
            "pointer | GPL-2.0-only | node_modules/pointer/terms.txt",
            "silent",
            "stale",
        ]
    );
    assert_has(
        &project.text(&["licenses"]),
        "without one it grants no rights\n  silent@1.0.0",
    );
}

fn cargo_lock(names: &[&str]) -> String {
    let entry =
        |name| format!("[[package]]\nname = '{name}'\nversion = '1.0.0'\nsource = 'registry+x'\n");
    format!(
        "version = 4\n{}",
        String::from_iter(names.iter().map(entry))
    )
}

#[test]
fn cargos_and_gos_caches_and_vendor_folders_are_read() {
    let project = Scratch::new(&[
        ("Cargo.lock", &cargo_lock(&["cached", "filed"])),
        (
            "vendor/filed/Cargo.toml",
            "[package]\nname = 'filed'\nversion = '1.0.0'\nlicense-file = 'T'",
        ),
        ("vendor/filed/T", MIT),
        (
            "go.mod",
            "module shop\ngo 1.22\nrequire (\na.test/Big v1.0.0\na.test/kept v1.1.0\na.test/stale v1.2.0\n)",
        ),
        (
            "vendor/modules.txt",
            "# a.test/kept v1.1.0\n## explicit\n# a.test/stale v1.1.0\n",
        ),
        ("vendor/a.test/kept/LICENSE", MIT),
        ("vendor/a.test/stale/LICENSE", MIT),
    ]);
    project.write(
        project
            .home
            .join(".cargo/registry/src/x/cached-1.0.0/Cargo.toml"),
        "[package]\nname = 'cached'\nversion = '1.0.0'\nlicense = 'MIT/Apache-2.0'",
    );
    project.write(
        project.home.join("go/pkg/mod/a.test/!big@v1.0.0/COPYING"),
        GPL,
    );
    assert_eq!(
        found(&project),
        [
            "a.test/Big | GPL-2.0-only | ~/go/pkg/mod/a.test/!big@v1.0.0/COPYING",
            "a.test/kept | MIT | vendor/a.test/kept/LICENSE",
            "a.test/stale",
            "cached | MIT OR Apache-2.0 | ~/.cargo/registry/src/x/cached-1.0.0/Cargo.toml",
            "filed | MIT | vendor/filed/T",
        ]
    );
}

#[test]
fn a_virtual_environment_is_read_by_expression_field_classifier_and_text() {
    let gpl =
        "Classifier: License :: OSI Approved :: GNU General Public License v3 or later (GPLv3+)";
    let packages = [
        ("a_modern", "License-Expression: MIT OR ISC".to_owned()),
        ("b", format!("License: see below\r\n{gpl}")),
        (
            "c",
            format!("{gpl}\nClassifier: License :: OSI Approved :: BSD License"),
        ),
        ("d", format!("License: {}", MIT.replace('\n', "\n        "))),
        ("e", "License: UNKNOWN\n\nLicense: ISC".to_owned()),
    ];
    let project = Scratch::new(&[
        (
            "requirements.txt",
            "A.Modern==1.0.0\nb==1.0\nc==1.0\nd==1.0\ne==1.0\n",
        ),
        (
            "pyproject.toml",
            "[project]\nname = 'shop'\nlicense = { text = 'Apache 2.0' }",
        ),
        ("env/pyvenv.cfg", "home = /usr/bin"),
    ]);
    let site = "env/lib/python3.12/site-packages";
    for (name, headers) in packages {
        let metadata = format!("Metadata-Version: 2.4\nName: {name}\nVersion: 1.0\n{headers}\n");
        project.write(format!("{site}/{name}-1.0.dist-info/METADATA"), metadata);
    }
    project.write(format!("{site}/e-1.0.dist-info/licenses/COPYING"), GPL);
    let answer = project.json(&["licenses"]);
    assert_eq!(answer["projects"][0]["license"], "Apache-2.0");
    assert_eq!(
        rows(&answer, &["license", "verdict"]),
        [
            "b | GPL-3.0-or-later | conflict",
            "e | GPL-2.0-only | conflict",
            "c | GPL-3.0-or-later, BSD | review",
            "A.Modern | MIT OR ISC | fine",
            "d | MIT | fine",
        ]
    );
}

#[test]
fn composers_bundlers_nugets_and_gradles_packages_are_read() {
    let composer = json!({ "packages": [
        { "name": "web/cart", "version": "v1.0.0", "license": ["LGPL-2.1-only", "MIT"] },
        { "name": "web/bare", "version": "v1.0.0" },
    ]});
    let direct = json!({ "type": "Direct", "resolved": "1.0.0" });
    let nuget = json!({ "version": 1, "dependencies": { "net8.0": { "Web.Filed": direct, "Web.Old": direct } } });
    let project = Scratch::new(&[
        ("composer.lock", &composer.to_string()),
        ("vendor/composer/installed.json", &composer.to_string()),
        ("vendor/web/bare/LICENSE", MIT),
        (
            "Gemfile.lock",
            "GEM\n  specs:\n    racks (1.0.0-x86_64-linux)\n\nDEPENDENCIES\n  racks\n",
        ),
        (
            "vendor/bundle/ruby/3.3.0/specifications/racks-1.0.0-x86_64-linux.gemspec",
            "s.name = \"racks\".freeze\ns.version = \"1.0.0\"\ns.licenses = [\"Ruby\".freeze, \"ISC\".freeze]",
        ),
        ("packages.lock.json", &nuget.to_string()),
        ("gradle.lockfile", "test.web:child:1.0=runtimeClasspath\n"),
    ]);
    let nuspec =
        |field| format!("\u{feff}<package xmlns='x'><metadata>{field}</metadata></package>");
    let parent = "<parent><groupId>test.web</groupId><artifactId>top</artifactId><version>7</version></parent>";
    let licenses = "<license><name>Ours</name><url>https://www.eclipse.org/legal/epl-2.0</url></license>\
                    <!-- or --><license><name>The Apache License, Version 2.0</name></license>";
    for (path, text) in [
        (
            ".nuget/packages/web.filed/1.0.0/web.filed.nuspec",
            nuspec(r"<license type='file'>a\T</license>"),
        ),
        (".nuget/packages/web.filed/1.0.0/a/T", GPL.to_owned()),
        (
            ".nuget/packages/web.old/1.0.0/web.old.nuspec",
            nuspec("<licenseUrl>https://opensource.org/licenses/MIT</licenseUrl>"),
        ),
        (
            ".gradle/caches/modules-2/files-2.1/test.web/child/1.0/ab12/child-1.0.pom",
            format!("<project>{parent}</project>"),
        ),
        (
            ".m2/repository/test/web/top/7/top-7.pom",
            format!("<project><licenses>{licenses}</licenses></project>"),
        ),
    ] {
        project.write(project.home.join(path), text);
    }
    assert_eq!(
        found(&project),
        [
            "Web.Filed | GPL-2.0-only | ~/.nuget/packages/web.filed/1.0.0/a/T",
            "Web.Old | MIT | ~/.nuget/packages/web.old/1.0.0/web.old.nuspec",
            "racks | Ruby, ISC | vendor/bundle/ruby/3.3.0/specifications/racks-1.0.0-x86_64-linux.gemspec",
            "test.web:child | EPL-2.0 OR Apache-2.0 | ~/.m2/repository/test/web/top/7/top-7.pom",
            "web/bare | MIT | vendor/web/bare/LICENSE",
            "web/cart | LGPL-2.1-only OR MIT | composer.lock",
        ]
    );
}

#[cfg(unix)]
#[test]
fn no_name_or_link_leads_a_read_out_of_the_folders() {
    let project = npm("MIT", &[("linked", json!({})), ("pointer", json!({}))]);
    let manifest =
        |name, license| json!({ "name": name, "version": "1.0.0", "license": license }).to_string();
    project.write(
        "go.mod",
        "module shop\ngo 1.22\nrequire ../../../private v1.0.0\n",
    );
    project.write(project.home.join("go/pkg/mod/cache/lock"), "");
    project.write(project.home.join("private@v1.0.0/LICENSE"), MIT);
    project.write(
        project.home.join("linked/package.json"),
        manifest("linked", "MIT"),
    );
    project.write("LICENSE", MIT);
    project.write(
        "node_modules/pointer/package.json",
        manifest("pointer", "SEE LICENSE IN ../../LICENSE"),
    );
    let link =
        |to, name| std::os::unix::fs::symlink(to, project.root.join("node_modules").join(name));
    link(project.home.join("linked"), "linked").unwrap();
    link(project.root.join("node_modules"), "@loop").unwrap();
    assert_eq!(
        rows(&project.json(&["licenses"]), &["verdict"]),
        [
            "../../../private | unknown",
            "linked | unknown",
            "pointer | unknown"
        ]
    );
}

fn online(project: &Scratch, server: &Server, arguments: &[&str]) -> Outcome {
    let mut command = project.command(&[&["--json", "licenses"], arguments].concat());
    Outcome::of(command.env("CALLWEAVE_DEPS_DEV_URL", &server.url))
}

#[test]
fn deps_dev_is_asked_only_with_the_flag_only_for_what_is_unknown_and_page_by_page() {
    let project = npm(
        "MIT",
        &[
            ("known", json!({ "license": "MIT" })),
            ("@web/cart", json!({})),
            ("absent", json!({})),
            ("custom", json!({})),
            ("several", json!({})),
            (
                "private",
                json!({ "resolved": "git+ssh://git@a.test/private.git#abc" }),
            ),
        ],
    );
    let calls = AtomicUsize::new(0);
    let server = Server::new(move |request| {
        if calls.fetch_add(1, Ordering::Relaxed) == 1 {
            return (429, String::new());
        }
        let body: Value = serde_json::from_str(&request.body).unwrap();
        let at: usize = body["pageToken"]
            .as_str()
            .map_or(0, |it| it.parse().unwrap());
        let mut response = json!({ "request": body["requests"][at] });
        match body["requests"][at]["versionKey"]["name"].as_str().unwrap() {
            "@web/cart" => response["version"] = json!({ "licenses": ["GPL-3.0"] }),
            "several" => response["version"] = json!({ "licenses": ["GPL-3.0", "MIT"] }),
            "custom" => {
                let details = json!([{ "license": "Acme terms", "spdx": "non-standard" }]);
                response["version"] =
                    json!({ "licenses": ["non-standard"], "licenseDetails": details });
            }
            _ => {}
        }
        let next = if at < 3 {
            (at + 1).to_string()
        } else {
            String::new()
        };
        (
            200,
            json!({ "responses": [response], "nextPageToken": next }).to_string(),
        )
    });
    assert_eq!(online(&project, &server, &[]).code, 0);
    assert!(server.take_requests().is_empty());
    let answer = serde_json::from_str(&online(&project, &server, &["--online"]).stdout).unwrap();
    assert_eq!(
        rows(&answer, &["verdict", "license", "source"]),
        [
            "@web/cart | conflict | GPL-3.0-only | deps.dev",
            "absent | unknown",
            "custom | unknown | Acme terms | deps.dev",
            "private | unknown",
            "several | review | GPL-3.0-only, MIT | deps.dev",
            "known | fine | MIT | package-lock.json",
        ]
    );
    let requests = server.take_requests();
    assert_eq!(requests.len(), 5);
    assert_has(&requests[0].head, "post /v3alpha/versionbatch ");
    let key = |name| json!({ "versionKey": { "system": "NPM", "name": name, "version": "1.0.0" } });
    assert_eq!(
        serde_json::from_str::<Value>(&requests[0].body).unwrap(),
        json!({ "requests": (["@web/cart", "absent", "custom", "several"].map(key)) })
    );
}

#[test]
fn a_batch_keeps_to_the_services_limit() {
    let names = Vec::from_iter((0..5_001).map(|it| format!("p{it}")));
    let names = Vec::from_iter(names.iter().map(String::as_str));
    let project = Scratch::new(&[("Cargo.lock", &cargo_lock(&names))]);
    let server = Server::new(|_| (200, r#"{"responses": []}"#.to_owned()));
    assert_eq!(online(&project, &server, &["--online"]).code, 0);
    let sizes = (server.take_requests().into_iter()).map(|it| it.body.matches("CARGO").count());
    assert_eq!(Vec::from_iter(sizes), [5_000, 1]);
}

#[test]
fn a_service_that_fails_is_a_failure_and_a_repository_cannot_name_one() {
    let shop = shop();
    for (status, body, message) in [
        (400, "bad system", "400 Bad Request bad system"),
        (404, "", "404"),
        (200, "<html>", "its answer cannot be read"),
        (
            200,
            r#"{"responses": [], "nextPageToken": "x"}"#,
            "its pages do not end",
        ),
    ] {
        let server = Server::new(move |_| (status, body.to_owned()));
        online(&shop, &server, &["--online"]).assert_fails(2, message);
    }
    let server = Server::new(|_| (500, String::new()));
    shop.write("callweave.toml", format!("deps_dev_url = '{}'", server.url));
    online(&shop, &server, &["--online"]).assert_fails(2, "a repository cannot set `deps_dev_url`");
    assert!(server.take_requests().is_empty());
}
