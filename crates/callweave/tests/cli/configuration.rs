//! YAML, Helm charts, Dockerfiles and Terraform as items.

use crate::documents::{outline, related, shown};
use crate::scratch::{Scratch, assert_has, places};

fn uses(project: &Scratch, target: &str) -> Vec<String> {
    related(&shown(project, target)["refers_to"])
}

fn users(project: &Scratch, target: &str) -> Vec<String> {
    places(
        &project.json(&["refs", target])["sites"],
        &["within", "kind"],
    )
}

const MANIFESTS: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    metadata:
      labels: {app: web, tier: front}
    spec:
      containers:
        - envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: outside}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector: {app: web}
---
apiVersion: v1
kind: Service
metadata: {name: stray}
spec:
  selector: {app: web, tier: back}
";

#[test]
fn kubernetes_resources_are_joined_by_names_and_selectors() {
    let settings = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n";
    let project = Scratch::new(&[
        ("prod/deploy.yaml", &MANIFESTS.replace('\n', "\r\n")),
        ("prod/settings.yaml", settings),
        ("other/settings.yaml", settings),
    ]);
    assert_eq!(
        outline(&project, "deploy.yaml"),
        [
            "Deployment/web 1-12",
            "Service/web 14-18",
            "Service/stray 20-24"
        ]
    );
    assert_eq!(
        uses(&project, "deployment/web"),
        ["uses prod/settings.yaml ConfigMap/settings"]
    );
    assert_eq!(
        users(&project, "Deployment/web"),
        ["prod/deploy.yaml:18 Service/web selects"]
    );
    assert_eq!(
        users(&project, "other/settings.yaml#ConfigMap/settings"),
        [""; 0]
    );
    assert_eq!(
        project.json(&["show", "deploy.yaml:5"])["targets"][0]["type"],
        "file"
    );
    assert_has(
        &project.text(&["show", "deploy.yaml#L5"]),
        "not found in the repository: Secret/outside (line 12)",
    );
    assert_has(
        &project.text(&["impact", "prod/settings.yaml#L1"]),
        "2 steps away: prod/deploy.yaml:14 Service/web",
    );
}

#[test]
fn compose_leads_through_a_dockerfile_to_code() {
    let compose = "\
x-base: &base
  depends_on: {db: {condition: service_healthy}}
services:
  web:
    <<: *base
    build: {context: ./site, target: runtime}
    volumes: ['data:/data']
  db:
    image: postgres
  lost:
    build: nowhere
volumes:
  data:
";
    let dockerfile = "\
FROM python AS Base
COPY requirements.txt \\
  # why
  /app/
RUN <<END
FROM is not an instruction here
END
FROM base AS runtime
COPY --from=0 /app /app
CMD [\"uvicorn\", \"app.main:app\"]
FROM scratch
";
    let project = Scratch::new(&[
        ("compose.yaml", compose),
        ("site/Dockerfile", dockerfile),
        ("site/requirements.txt", ""),
        ("site/app/main.py", "app = 1\n"),
    ]);
    assert_eq!(
        uses(&project, "web"),
        [
            "depends_on compose.yaml db",
            "builds site/Dockerfile runtime",
            "uses compose.yaml volumes.data"
        ]
    );
    assert_eq!(
        outline(&project, "Dockerfile"),
        ["base 1-7", "runtime 8-10", "stage-2 11-11"]
    );
    assert_eq!(uses(&project, "base"), ["copies site/requirements.txt"]);
    assert_eq!(users(&project, "db"), ["compose.yaml:4 web depends_on"]);
    assert_eq!(users(&project, "runtime"), ["compose.yaml:6 web builds"]);
    assert_eq!(
        users(&project, "site/app/main.py"),
        ["site/Dockerfile:10 runtime runs"]
    );
    assert_eq!(shown(&project, "stage-2")["title"], "from scratch");
    assert_has(
        &project.text(&["show", "lost"]),
        "broken: nowhere/Dockerfile (line 11)",
    );
}

#[test]
fn a_workflow_gives_its_jobs_and_steps() {
    let workflow = "\
on: push
jobs:
  check:
    steps:
      - uses: ./.github/actions/setup
      - id: unit
        run: |
          echo start
          bash scripts/ci.sh
  ship:
    needs: [check, gone]
";
    let project = Scratch::new(&[
        (".github/workflows/ci.yml", workflow),
        (
            ".github/actions/setup/action.yml",
            "runs:\n  using: composite\n  steps: []\n",
        ),
        ("scripts/ci.sh", "true\n"),
    ]);
    assert_eq!(
        outline(&project, "ci.yml"),
        ["check 3-9", "check/1 5-5", "check/unit 6-9", "ship 10-11"]
    );
    assert_eq!(
        users(&project, "check"),
        [".github/workflows/ci.yml:11 ship depends_on"]
    );
    assert_eq!(
        users(&project, "setup/action.yml"),
        [".github/workflows/ci.yml:5 check/1 uses"]
    );
    assert_eq!(
        users(&project, "scripts/ci.sh"),
        [".github/workflows/ci.yml:9 check/unit runs"]
    );
    assert_eq!(
        uses(&project, "check/1"),
        ["uses .github/actions/setup/action.yml"]
    );
    assert_has(&project.text(&["show", "ship"]), "broken: gone (line 11)");
}

#[test]
fn a_chart_joins_values_and_defines_to_templates() {
    let deployment = r#"{{- $name := include "shop.name" . }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
spec:
  {{- with .Values.image }}
  image: "{{ .repository }}:{{ $.Values.image.tag }}"
  {{- end }}
  {{/* .Values.unused }} */}}
  port: {{ index .Values "service" "port" }}
"#;
    let project = Scratch::new(&[
        ("chart/Chart.yaml", "name: shop\n"),
        (
            "chart/values.yaml",
            "image:\n  repository: shop\n  tag: v1\nunused: 1\n",
        ),
        (
            "chart/templates/_names.tpl",
            "{{- define \"shop.name\" -}}\n{{ if .x }}a{{ end }}\n{{- end }}\n",
        ),
        ("chart/templates/deployment.yaml", deployment),
    ]);
    assert_eq!(outline(&project, "_names.tpl"), ["shop.name 1-3"]);
    assert_eq!(
        users(&project, "shop.name"),
        ["chart/templates/deployment.yaml:1 Deployment/<shop.name> includes"]
    );
    assert_eq!(
        places(
            &project.json(&["refs", ".Values.image.repository"])["sites"],
            &["evidence"]
        ),
        [
            "chart/templates/deployment.yaml:7 inferred",
            "chart/templates/deployment.yaml:8 exact"
        ]
    );
    assert_has(&project.text(&["show", ".Values.unused"]), "no uses found");
    assert_has(
        &project.text(&["show", "Deployment/<shop.name>"]),
        "values with no default: .Values.service.port (line 11)",
    );
    assert_eq!(
        shown(&project, ".Values.service.port")["title"],
        "has no default"
    );
}

#[test]
fn branches_that_clash_do_not_hide_a_resource() {
    let template = "\
apiVersion: apps/v1
{{- if .Values.stateful }}
kind: StatefulSet
metadata:
  labels: {}
{{- else }}
kind: Deployment
metadata:
{{- end }}
  name: web
spec:
  {{- if .Values.few }}
  list: []
  {{- else }}
  - a
  {{- end }}
  serviceAccountName: runner
";
    let project = Scratch::new(&[
        ("Chart.yaml", "name: a\n"),
        ("templates/web.yaml", template),
    ]);
    assert_has(
        &project.text(&["show", "Deployment/web"]),
        "ServiceAccount/runner (line 17)",
    );
}

#[test]
fn terraform_addresses_are_followed_into_local_modules() {
    let main = r#"variable "region" {}
module "store" {
  source = "./store"
  region = var.region
  typo   = var.gone
}
locals {
  arn = "${module.store.arn}/*"
}
"#;
    let store = r#"variable "region" {}
resource "aws_s3_bucket" "logs" {
  policy = <<-END
    ${var.region}
  END
}
resource "broken" "one" {
  a = = 1
}
output "arn" {
  value = aws_s3_bucket.logs[0].arn
}
"#;
    let project = Scratch::new(&[("main.tf", main), ("store/main.tf", store)]);
    assert_eq!(
        users(&project, "var.region"),
        ["main.tf:4 module.store uses"]
    );
    assert_eq!(
        users(&project, "store/main.tf#var.region"),
        [
            "main.tf:4 module.store sets",
            "store/main.tf:4 aws_s3_bucket.logs uses"
        ]
    );
    assert_has(
        &project.text(&["impact", "aws_s3_bucket.logs"]),
        "2 steps away: main.tf:8 local.arn",
    );
    assert_has(
        &project.text(&["show", "module.store"]),
        "broken: var.typo (line 5), var.gone (line 5)",
    );
    assert_eq!(shown(&project, "store/main.tf")["syntax_error"]["line"], 8);
}

#[test]
fn other_yaml_gives_its_keys_up_to_an_error() {
    let project = Scratch::new(&[(
        "app.yml",
        "server:\n  port: 1\n  empty:\n\nbad: [\n---\nnext: 1\n",
    )]);
    let keys = outline(&project, "app.yml");
    assert_eq!(
        keys[..3],
        ["server 1-3", "server.port 2-2", "server.empty 3-3"]
    );
    assert_eq!(keys.last().unwrap(), "next 7-7");
    assert_has(&project.text(&["show", "app.yml"]), "not valid YAML");
    assert_eq!(shown(&project, "app.yml#server.port")["kind"], "key");
    project.write("app.yml", "a: 1\rb: 2\r");
    assert_has(
        &project.text(&["show", "app.yml"]),
        "its lines end with CR alone",
    );
}

#[test]
fn bombs_and_deep_nesting_are_answered() {
    let level = |it: usize| {
        format!(
            "a{}: &a{0} {{<<: [{}]}}\n",
            it + 1,
            format!("*a{it}, ").repeat(30)
        )
    };
    let levels: String = (0..12).map(level).collect();
    let deep = "[\n".repeat(50_000);
    let project = Scratch::new(&[
        (
            "compose.yaml",
            &format!("a0: &a0 {{image: x}}\n{levels}services: {{web: *a6, loop: &l {{<<: *l}}}}\n"),
        ),
        ("deep.yaml", &format!("a: {deep}")),
        ("deep.tf", &format!("locals {{\na = {deep}")),
        ("deep.tpl", &"{{ if x }}{{ define \"a\" }}\n".repeat(20_000)),
    ]);
    assert_has(
        &project.text(&["show", "compose.yaml"]),
        "its aliases stand for too many nodes",
    );
    assert_has(&project.text(&["show", "deep.yaml"]), "nested too deep");
    assert_has(&project.text(&["show", "deep.tf"]), "not valid HCL");
    assert!(project.text(&["show", "deep.tpl"]).len() <= 8_000);
}
