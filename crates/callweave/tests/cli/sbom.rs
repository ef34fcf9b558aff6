use serde_json::{Value, json};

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
    for text in [&whole, &Scratch::new(&[]).text(&["sbom"])] {
        let outcome = validate(text);
        assert_eq!(outcome.code, 0, "{outcome:#?}");
    }
    validate(&whole.replace("\"excluded\"", "\"test\"")).assert_fails(1, "'test' is not one of");
}
