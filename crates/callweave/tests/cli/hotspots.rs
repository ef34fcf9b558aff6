use rmcp::service::ClientLifecycleMode;
use serde_json::{Value, json};

use crate::history::{branchy, repository};
use crate::mcp::{call, connect};
use crate::scratch::{Scratch, assert_has};

const ANN: &str = "Ann <ann@example.invalid>";

/// One field of each finding, in their order.
fn column(project: &Scratch, arguments: &[&str], field: &str) -> Value {
    let answer = project.json(&[&["hotspots"], arguments].concat());
    let findings = answer["hotspots"].as_array().unwrap().iter();
    findings.map(|it| it[field].clone()).collect()
}

fn busy() -> Scratch {
    let pricing = [branchy("quote", 40), branchy("round_up", 2)].concat();
    let project = repository(&[
        ("shop/pricing.py", &pricing),
        ("shop/cart.py", "from shop.pricing import quote\nquote(1)\n"),
        ("shop/export.py", "def columns(): pass\n"),
        ("old/ledger.py", &branchy("post", 60)),
        ("tests/test_big.py", &branchy("test_big", 99)),
        ("CODEOWNERS", "/shop/ @shop/money\n"),
    ]);
    for day in 0..9 {
        project.touch(ANN, day, &["old/ledger.py"]);
    }
    for day in 500..511 {
        project.touch(
            ANN,
            day,
            &["shop/pricing.py", "shop/cart.py", "shop/export.py"],
        );
    }
    project
}

#[test]
fn recent_churn_in_complex_code_comes_first_with_its_reasons() {
    assert_eq!(
        busy().text(&["hotspots"]),
        "\
hotspots: 0 high, 1 medium, 1 low among 4 production files, from 20 commits until 2021-05-25

shop/pricing.py  medium 945
  12 commits, 11 in the last 365 days; 42 branches; used by 1 file; no test reaches it by calls
  most complex: 1 quote (41)
  owners: Ann 100% (single owner); CODEOWNERS @shop/money
  changes with: shop/cart.py (12), shop/export.py (12, no import between them)

old/ledger.py  low 270
  9 commits, 0 in the last 365 days; 60 branches; no test reaches it by calls
  most complex: 1 post (61)
  owners: Ann 100% (single owner)
"
    );
}

#[test]
fn a_path_narrows_the_list_and_the_gate() {
    let project = busy();
    assert_eq!(column(&project, &["old"], "score"), json!([270]));
    assert_eq!(column(&project, &["--path", "pri*"], "score"), json!([945]));
    for (arguments, code) in [
        ("--fail-on high", 0),
        ("--fail-on medium", 1),
        ("old --fail-on medium", 0),
        ("old --fail-on any", 1),
        ("shop/cart.py --fail-on any", 0),
    ] {
        let words = Vec::from_iter(["hotspots"].into_iter().chain(arguments.split(' ')));
        assert_eq!(project.run(&words).code, code, "{arguments}");
    }
    (project.run(&["hotspots", "nowhere"])).assert_fails(1, "nothing matches `nowhere`");
}

#[test]
fn without_git_the_graph_decides() {
    let user = |of: &str| format!("from {of} import f as g\ng(1)\n{}", branchy("f", 10));
    let project = Scratch::new(&[
        ("alone.py", &branchy("f", 10)),
        ("base.py", &branchy("f", 10)),
        ("bridge.py", &user("base")),
        ("top.py", &user("bridge")),
    ]);
    assert_eq!(
        column(&project, &[], "file"),
        json!(["bridge.py", "base.py", "alone.py", "top.py"])
    );
    let text = project.text(&["hotspots"]);
    assert_has(&text, "churn is missing");
    assert_has(
        &text,
        "10 branches; used by 1 file; on 33% of dependency paths",
    );
    assert_eq!(project.json(&["hotspots"])["history"], Value::Null);
}

#[test]
fn a_test_reaches_through_calls_overrides_and_requests() {
    let method = branchy("run", 9)
        .replace("(x)", "(self, x)")
        .replace('\n', "\n    ");
    let view = "from flask import Flask\napp = Flask(__name__)\n@app.get('/price')\n";
    let tests = "\
import imported
from base import start
def test_start():
    start(None)
def test_price(client):
    client.get('/price')
";
    let base = "\
from called import f
class Job:
    def run(self, x): pass
def start(job: Job):
    job.run(f(1))
";
    let project = Scratch::new(&[
        ("base.py", base),
        ("called.py", &branchy("f", 9)),
        ("imported.py", &branchy("never", 9)),
        (
            "override.py",
            &format!("from base import Job\nclass Mail(Job):\n    {method}"),
        ),
        ("view.py", &format!("{view}{}", branchy("price", 9))),
        ("tests/test_all.py", tests),
    ]);
    for (file, is_tested) in [
        ("called.py", true),
        ("override.py", true),
        ("view.py", true),
        ("imported.py", false),
    ] {
        assert_eq!(
            column(&project, &[file], "tested"),
            json!([is_tested]),
            "{file}"
        );
    }
}

#[test]
fn measured_coverage_outweighs_calls() {
    let project = Scratch::new(&[("a.py", &branchy("f", 10))]).committed();
    assert_eq!(column(&project, &[], "score"), json!([15]));
    project.write("lcov.info", "SF:a.py\nDA:1,1\nDA:2,1\nend_of_record\n");
    project.text(&["import", "coverage", "lcov.info"]);
    assert_eq!(column(&project, &[], "score"), json!([10]));
}

#[test]
fn a_long_list_fits_its_budget() {
    let project = Scratch::new(&[]);
    (0..200).for_each(|it| project.write(format!("m{it}.py"), branchy("f", 10)));
    let text = project.text(&["hotspots", "--max-tokens", "300"]);
    assert!((900..=1_200).contains(&text.len()), "{text}");
    assert_has(&text, "raise --max-tokens");
    assert_eq!(column(&project, &[], "file").as_array().unwrap().len(), 200);
}

#[tokio::test]
async fn a_server_sees_a_commit_that_changes_no_file() {
    let project = busy();
    let command = project.command(&["mcp", "--toolsets", "health"]);
    let client = connect(command, ClientLifecycleMode::Initialize).await;
    project.append("old/ledger.py", "# again");
    for recent in ["0 in the last", "1 in the last"] {
        let answer = call(&client, "hotspots", json!({"path": "old"})).await;
        assert_has(&answer.0, recent);
        assert_eq!(answer, (project.text(&["hotspots", "old"]), false));
        project.commit_as(ANN, 600, "Again");
    }
    client.cancel().await.unwrap();
}
