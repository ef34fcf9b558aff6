use serde_json::{Value, json};

use crate::advisories::{go_project, markup, record, store_all, with};
use crate::licenses::{npm, shop};
use crate::scratch::{Outcome, Scratch, assert_has};

fn named<'d>(list: &'d Value, key: &str, name: &str) -> &'d Value {
    let mut all = list.as_array().unwrap().iter();
    all.find(|it| it[key] == name).unwrap_or(&Value::Null)
}

/// Two lockfiles with a graph, one without, one that is broken, and every form of licence.
fn mixed() -> Scratch {
    let project = npm(
        "MIT OR Apache-2.0",
        &[
            ("@web/cart", json!({ "license": "MIT/GPL-2.0+" })),
            ("plain", json!({ "license": "ISC" })),
            ("loose", json!({ "license": "BSD" })),
            ("listed", json!({ "license": "MIT, Zlib" })),
            ("odd", json!({ "license": "MIT AND Acme" })),
            ("linter", json!({ "dev": true })),
            (
                "forked",
                json!({ "resolved": "git+ssh://git@a.test/forked.git#abc" }),
            ),
        ],
    );
    let lock = std::fs::read_to_string(project.root.join("package-lock.json")).unwrap();
    project.write("admin/package-lock.json", lock);
    project.write("admin/package.json", r#"{"name": "admin"}"#);
    project.write(
        "api/go.mod",
        "module api\ngo 1.22\nrequire a.test/log v2.0.0+incompatible // indirect\n",
    );
    project.write("broken/Cargo.lock", "[[");
    project
}

#[test]
fn packages_have_urls_scopes_licences_and_a_graph() {
    let bill = mixed().json(&["sbom"]);
    let component = |name| named(&bill["components"], "name", name);
    let lockfile = |path| json!({ "name": "callweave:lockfile", "value": path });
    assert_eq!(
        *component("cart"),
        json!({
            "type": "library",
            "bom-ref": "pkg:npm/%40web/cart@1.0.0",
            "group": "@web",
            "name": "cart",
            "version": "1.0.0",
            "scope": "required",
            "licenses": [{ "expression": "MIT OR GPL-2.0-or-later" }],
            "purl": "pkg:npm/%40web/cart@1.0.0",
            "properties": [lockfile("admin/package-lock.json"), lockfile("package-lock.json")],
        })
    );
    assert_eq!(
        component("plain")["licenses"],
        json!([{ "license": { "id": "ISC" } }])
    );
    assert_eq!(
        component("loose")["licenses"],
        json!([{ "license": { "name": "BSD" } }])
    );
    assert_eq!(component("listed")["licenses"][1]["license"]["id"], "Zlib");
    assert_eq!(
        component("odd")["licenses"][0]["license"]["name"],
        "MIT AND Acme"
    );
    assert_eq!(component("linter")["scope"], "excluded");
    assert_eq!(component("forked")["version"], "1.0.0");
    assert_eq!(component("forked").get("purl"), None);
    assert_eq!(component("a.test/log").get("scope"), None);

    let needs = |name| &named(&bill["dependencies"], "ref", name)["dependsOn"];
    assert_eq!(needs("project")[2], "lockfile:package-lock.json");
    assert_eq!(
        needs("lockfile:package-lock.json")[0],
        "pkg:npm/%40web/cart@1.0.0"
    );
    assert_eq!(needs("pkg:npm/%40web/cart@1.0.0")[3], "pkg:npm/plain@1.0.0");
    assert_eq!(*needs("pkg:npm/plain@1.0.0"), json!([]));
    for entry in bill["dependencies"].as_array().unwrap() {
        for to in entry["dependsOn"].as_array().unwrap() {
            assert!(
                !named(&bill["components"], "bom-ref", to.as_str().unwrap()).is_null(),
                "{to}"
            );
        }
    }
}

#[test]
fn it_admits_what_it_does_not_know() {
    let project = mixed();
    let bill = project.json(&["sbom"]);
    let module = "pkg:golang/a.test/log@v2.0.0%2Bincompatible";
    assert!(named(&bill["dependencies"], "ref", module).is_null());
    assert_eq!(bill["compositions"][0]["aggregate"], "incomplete");
    assert_eq!(bill["compositions"][1]["aggregate"], "unknown");
    assert_has(&bill["compositions"][1]["dependencies"].to_string(), module);
    let property = |name| named(&bill["metadata"]["properties"], "name", name)["value"].to_string();
    assert_has(&property("callweave:unread"), "broken/Cargo.lock: ");
    assert_has(&property("callweave:vulnerabilities"), "not checked");
    assert_eq!(bill.get("vulnerabilities"), None);

    let part = project.json(&["sbom", "--path", "admin"]);
    assert_eq!(part["metadata"]["component"]["name"], "admin");
    assert!(named(&part["components"], "name", "a.test/log").is_null());
    assert_eq!(
        shop().json(&["sbom"])["compositions"][0]["aggregate"],
        "unknown"
    );
}

#[test]
fn the_bytes_depend_on_the_content_alone_and_no_budget_cuts_them() {
    let (first, second) = (mixed(), mixed());
    let text = first.text(&["sbom"]);
    assert_eq!(text, second.text(&["sbom", "--json", "--max-tokens", "10"]));
    let serial = |project: &Scratch| project.json(&["sbom"])["serialNumber"].clone();
    second.replace("api/go.mod", "v2.0.0", "v2.0.1");
    assert_ne!(serial(&first), serial(&second));
}

const CHECK: [&str; 3] = ["sbom", "--advisories", "../home/db"];

/// `linter` needs `parser`, and both are for development. `kit` needs `deep` and `fork`.
fn flawed() -> Scratch {
    let git = "git+ssh://git@a.test/fork.git#abc";
    let project = npm(
        "MIT",
        &[
            ("kit", json!({})),
            ("deep", json!({})),
            ("fork", json!({ "resolved": git })),
            (
                "linter",
                json!({ "dev": true, "dependencies": { "parser": "1" } }),
            ),
            ("parser", json!({ "dev": true })),
        ],
    );
    project.write("app.js", "import { run } from 'kit';\nrun();\n");
    project.write(
        "tests/lint.test.js",
        "import { lint } from 'linter';\nlint();\n",
    );
    let vector =
        json!([{ "type": "CVSS_V3", "score": "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H" }]);
    let kit = with(record("T-kit", "npm", "kit", "1.1.0"), "severity", vector);
    let records = [
        with(kit, "aliases", json!(["CVE-2000-1"])),
        record("T-deep", "npm", "deep", "1.1.0"),
        record("T-parser", "npm", "parser", "1.1.0"),
        record("MAL-1", "npm", "linter", "1.1.0"),
    ];
    store_all(&project, &records);
    project
}

fn analysis(project: &Scratch, id: &str) -> String {
    let bill = project.json(&CHECK);
    let fields = named(&bill["vulnerabilities"], "id", id)["analysis"]
        .as_object()
        .unwrap();
    Vec::from_iter(fields.values().filter_map(Value::as_str)).join(" | ")
}

#[test]
fn a_vulnerability_has_its_rating_fix_and_package_and_gaps_are_named() {
    let bill = flawed().json(&CHECK);
    let kit = named(&bill["vulnerabilities"], "id", "T-kit");
    assert_eq!(kit["affects"], json!([{ "ref": "pkg:npm/kit@1.0.0" }]));
    assert_eq!(kit["references"][0]["id"], "CVE-2000-1");
    assert_eq!(kit["ratings"][0]["score"], 9.8);
    assert_eq!(kit["ratings"][0]["method"], "CVSSv31");
    assert_eq!(kit["recommendation"], "Upgrade kit to 1.1.0.");
    let properties = bill["metadata"]["properties"].to_string();
    assert_has(&properties, "4 checked against OSV records, 1 not checked");
    assert_has(&properties, "fork@1.0.0: it comes from git");
}

#[test]
fn only_what_shipped_code_cannot_lead_to_is_not_affected() {
    let project = flawed();
    let cleared = "not_affected | code_not_reachable | Only development needs it";
    assert_has(&analysis(&project, "T-parser"), cleared);
    assert_has(
        &analysis(&project, "T-kit"),
        "in_triage | The project calls the package (app.js:2)",
    );
    assert_has(
        &analysis(&project, "T-deep"),
        "in_triage | The project's own code does not use",
    );
    assert_has(
        &analysis(&project, "MAL-1"),
        "exploitable | The package is malicious",
    );

    // Bundlers ship what is imported, whatever the manifest calls it.
    for text in ["import 'linter';", "import 'parser';", "function ( {"] {
        project.write("page.js", text);
        assert_has(&analysis(&project, "T-parser"), "in_triage");
    }
    project.write("page.js", "");
    assert_has(&analysis(&project, "T-parser"), cleared);
    let shipped = json!({ "lockfileVersion": 3, "packages": {
        "": { "dependencies": { "parser": "1" } },
        "node_modules/parser": { "version": "1.0.0" },
    }});
    project.write("admin/package-lock.json", shipped.to_string());
    assert_has(&analysis(&project, "T-parser"), "in_triage");
}

#[test]
fn a_call_of_the_flawed_function_is_exploitable_and_its_absence_proves_nothing() {
    let project = go_project();
    let flaw_in = |symbol: &str| {
        let mut record = markup(symbol);
        let imports = json!([{ "path": "example.test/markup/html", "symbols": [symbol] }]);
        record["affected"][0]["ecosystem_specific"]["imports"] = imports;
        record
    };
    store_all(&project, &[flaw_in("Parse"), flaw_in("Render")]);
    assert_has(
        &analysis(&project, "Parse"),
        "exploitable | The project calls the affected code (main.go:6)",
    );
    assert_has(
        &analysis(&project, "Render"),
        "in_triage | The project imports the package (main.go:3)",
    );
}

#[test]
#[ignore = "needs Python with cyclonedx-python-lib[json-validation]"]
fn it_passes_the_official_schema() {
    const VALIDATE: &str = "
import json, sys
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
from packageurl import PackageURL
text = sys.stdin.read()
if fault := JsonStrictValidator(SchemaVersion.V1_6).validate_str(text):
    sys.exit(str(fault))
for purl in filter(None, (it.get('purl') for it in json.loads(text)['components'])):
    assert PackageURL.from_string(purl).to_string() == purl, purl
";
    let project = mixed();
    let validate = |text: &str| {
        Outcome::given(
            &mut project.isolated("python3", &["-c", VALIDATE]),
            text.as_bytes(),
        )
    };
    let whole = project.text(&["sbom"]);
    for text in [
        &whole,
        &flawed().text(&CHECK),
        &Scratch::new(&[]).text(&["sbom"]),
    ] {
        let outcome = validate(text);
        assert_eq!(outcome.code, 0, "{outcome:#?}");
    }
    validate(&whole.replace("\"excluded\"", "\"test\"")).assert_fails(1, "'test' is not one of");
}
