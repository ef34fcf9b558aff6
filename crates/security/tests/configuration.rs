//! How configuration is read and matched. Each rule's own examples are in its file.

use std::sync::{Arc, LazyLock};

use callweave_index::{Graph, Limits, Memory, Patched};
use callweave_security::{BUILT_IN, Rule, Scan, scan};

static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let rules = BUILT_IN
        .iter()
        .filter(|it| it.1.contains("\nconfiguration:"));
    rules.map(|it| Rule::parse(it.1).unwrap()).collect()
});

const POD: &str = "\
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: app
      image: web:1
";
const CHART: (&str, &str) = ("Chart.yaml", "name: web\n");

type Files<'f> = &'f [(&'f str, &'f str)];

fn graph(files: Files<'_>) -> Graph {
    let mut source = Patched::new(Arc::new(Memory::default()));
    files.iter().for_each(|it| source.write(it.0, it.1));
    Graph::build(Arc::new(source), Limits::default()).unwrap()
}

fn scanned(rules: &[Rule], files: Files<'_>) -> (Graph, Scan) {
    let graph = graph(files);
    let listed = Vec::from_iter(graph.files().listed().map(|it| it.0));
    let scan = scan(&graph, rules, &listed);
    (graph, scan)
}

/// Each hit, then each file that was not checked.
fn outcome(rules: &[Rule], files: Files<'_>) -> Vec<String> {
    let (graph, scan) = scanned(rules, files);
    let path = |file| &graph.files()[file].path;
    let hits = scan.hits.iter().map(|it| {
        let (id, severity) = (&rules[it.rule].id, it.severity.name());
        format!("{}:{} {severity} {id}", path(it.file), it.line)
    });
    let unchecked = scan
        .unchecked
        .iter()
        .map(|it| format!("{}: {}", path(it.0), it.1));
    hits.chain(unchecked).collect()
}

#[track_caller]
fn check(files: Files<'_>, expected: &[&str]) {
    assert_eq!(outcome(&RULES, files), expected);
    let as_windows_saves = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let texts = Vec::from_iter(files.iter().map(|it| as_windows_saves(it.1)));
    let files = Vec::from_iter(files.iter().zip(&texts).map(|it| (it.0.0, it.1.as_str())));
    assert_eq!(outcome(&RULES, &files), expected, "with a BOM and CRLF");
}

fn own_rule(check: &str) -> Result<Rule, String> {
    Rule::parse(&format!(
        "{{id: own, title: t, severity: high, cwe: 1, reason: r, fix: f, configuration: [{check}],
          examples: {{a: {{flagged: a, fixed: b}}}}}}"
    ))
}

fn privileged() -> String {
    format!("{POD}      securityContext:\n        privileged: true\n")
}

#[test]
fn every_workload_is_read_in_every_document_and_list() {
    let text = "\
apiVersion: batch/v1
kind: CronJob
spec:
  jobTemplate: {spec: {template: {spec: {hostPID: true}}}}
---
apiVersion: v1
kind: List
items:
  - apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    spec: {template: {spec: {initContainers: [{securityContext: {privileged: true}}]}}}
  - {apiVersion: policy/v1beta1, kind: PodSecurityPolicy, spec: {hostPID: true, privileged: true}}
";
    check(
        &[("a.yml", text)],
        &[
            "a.yml:4 medium host-namespace",
            "a.yml:11 high privileged-container",
        ],
    );
}

#[test]
fn an_anchor_is_reported_once_unless_it_is_overridden() {
    let text = "x-base: &base\n  image: web:1\n  privileged: true\nservices:\n  a: {<<: *base}\n  b: *base\n";
    check(
        &[("stack.yml", text)],
        &["stack.yml:3 high privileged-container"],
    );
    let text = "x-base: &base {image: 'web:1', privileged: true}\nservices:\n  a: {<<: *base, privileged: false}\n";
    check(&[("stack.yml", text)], &[]);
}

#[test]
fn values_that_share_a_line_are_each_found_and_a_check_may_lower_them() {
    let text = format!("{POD}      securityContext: {{capabilities: {{add: [SYS_ADMIN, BPF]}}}}\n");
    let second = "a.yaml:8 medium dangerous-capability";
    check(
        &[("a.yaml", &text)],
        &["a.yaml:8 high dangerous-capability", second],
    );
    check(
        &[("a.yaml", &text.replace("Pod", "DaemonSet"))],
        &[second, second],
    );
}

#[test]
fn the_rule_in_the_manual_passes_its_examples() {
    let manual = include_str!("../../../docs/configuration-rules.md");
    let text = manual
        .split("```")
        .nth(1)
        .unwrap()
        .trim_start_matches("yaml");
    assert_eq!(Rule::parse(text).unwrap().failures(), [""; 0]);
}

#[test]
fn tests_and_examples_are_lowered_and_vendored_files_skipped() {
    let text = privileged();
    check(
        &[
            ("examples/a.yaml", &text),
            ("pkg/test/a.yaml", &text),
            ("vendor/a.yaml", &text),
        ],
        &[
            "examples/a.yaml:9 low privileged-container",
            "pkg/test/a.yaml:9 low privileged-container",
        ],
    );
}

#[test]
fn a_file_that_does_not_parse_is_unchecked_and_other_yaml_is_not_counted() {
    let files = [
        (".github/workflows/a.yml", "on: [push\njobs: {"),
        ("Dockerfile", "RUN make\n"),
        ("a.yaml", &format!("{POD}  x: [\n")),
        ("good.yaml", POD),
        ("mkdocs.yml", "nav: [\n"),
        ("renovate.json", "{\"extends\": ["),
        ("x.tf", "resource \"a\" {\n"),
    ];
    let (graph, scan) = scanned(&RULES, &files);
    assert_eq!(
        scan.checked,
        [(graph.files().find("good.yaml").unwrap(), "kubernetes")]
    );
    let mut unchecked = outcome(&RULES, &files);
    unchecked.sort();
    let expected = [
        ".github/workflows/a.yml: it is not valid YAML",
        "Dockerfile: it has no FROM instruction",
        "a.yaml: it is not valid YAML",
        "renovate.json: it is not valid JSON",
        "x.tf: it does not parse as HCL",
    ];
    assert_eq!(unchecked, expected);
}

#[test]
fn a_file_with_a_secret_is_checked_and_the_secret_is_not_quoted() {
    let token = format!("ghp_{}", "R8kq2ZxV7mT4bN1cY6hW3sJ9dF5gL0pAe2Uo");
    let text = format!("{POD}      env:\n        - name: TOKEN\n          value: {token}\n");
    let rule = own_rule("{format: kubernetes, at: '**.env.value', detail: 'it is {.}'}").unwrap();
    let (_, scan) = scanned(&[rule], &[("a.yaml", &text), ("secrets.yaml", &text)]);
    assert_eq!((scan.hits.len(), scan.unchecked.len()), (2, 0));
    assert!(
        scan.hits
            .iter()
            .all(|it| !(it.detail.clone() + &it.identity).contains(&token[12..]))
    );
}

#[test]
fn identities_differ_and_survive_moved_lines() {
    let identities = |text: &str| {
        let hits = scanned(&RULES, &[("a.yaml", text)]).1.hits;
        Vec::from_iter(hits.into_iter().map(|it| it.identity))
    };
    let other = "    - {name: other, securityContext: {privileged: true}}\n";
    let before = identities(&(privileged() + other));
    let moved = privileged().replace("containers:\n", &format!("containers:\n\n{other}"));
    assert_ne!(before[0], before[1]);
    assert_eq!(identities(&moved), [before[1].as_str(), &before[0]]);
}

#[test]
fn a_template_takes_the_branches_that_its_defaults_choose() {
    let template = format!(
        "{POD}{}",
        r#"      {{- with.Values.context }}
      securityContext: {{- include "web.context" (dict "given" .) | nindent 8 }}
      {{- end }}
  {{- if and .Values.host (not .Values.safe) }}
  hostPID: true
  {{- else if eq .Values.mode "node" }}
  hostIPC: true
  {{- end }}
  volumes:
  {{- range $name, $path := .Values.paths }}
    - name: {{ $name }}
      hostPath: {path: {{ tpl $path $ | quote }}}
  {{- end }}
"#
    );
    let helpers = r#"{{- define "web.context" -}}{{ omit .given "runAsUser" | toYaml }}{{- end }}"#;
    let values = "\
host: true
safe: true
mode: node
context:
  runAsUser: 0
  privileged: true
root: /etc
paths: {a: '{{ .Values.root }}'}
";
    let files = [
        CHART,
        ("templates/_a.tpl", helpers),
        ("templates/a.yaml", &template),
        ("values.yaml", values),
    ];
    let expected = [
        "templates/a.yaml:14 medium host-namespace",
        "values.yaml:7 medium host-path-mount",
        "values.yaml:6 high privileged-container",
    ];
    check(&files, &expected);

    // A change to the values alone is enough to find what they set.
    let graph = graph(&files);
    let values = graph.files().find("values.yaml").unwrap();
    let scan = scan(&graph, &RULES, &[values]);
    assert_eq!((scan.hits.len(), scan.checked), (2, vec![(values, "helm")]));
}

#[test]
fn nothing_is_claimed_of_what_a_template_cannot_know() {
    let check = |ending: &str, expected: &[&str]| {
        check(
            &[CHART, ("templates/a.yaml", &format!("{POD}{ending}"))],
            expected,
        );
    };
    check(
        "    - image: shop/{{ randAlpha 4 }}\n  hostPID: {{ lookup 1 }}\n",
        &[],
    );
    check(
        "{{ if .Capabilities.APIVersions.Has \"a\" }}\n      securityContext: {privileged: true}\n{{ end }}",
        &["templates/a.yaml:9 medium privileged-container"],
    );
    check(
        "      {{- include \"library.context\" . | nindent 6 }}\n",
        &["templates/a.yaml: some of it cannot be worked out from its chart's defaults"],
    );
    check(
        "{{ if true }}",
        &["templates/a.yaml: it is not a valid template"],
    );
    check("  note: |\n    {{ `a\\nb` }}\n", &[]);
}

#[test]
fn text_that_grows_without_end_is_refused() {
    let too_long = ["templates/a.yaml: it takes too long to work out"];
    let looping =
        r#"{{ define "a" }}{{ include "a" . }}{{ include "a" . }}{{ end }}{{ include "a" . }}"#;
    check(&[CHART, ("templates/a.yaml", looping)], &too_long);
    let doubling = r#"{{ $a := "ab" }}"#.to_owned() + &"{{ $a = print $a $a }}".repeat(60);
    check(&[CHART, ("templates/a.yaml", &doubling)], &too_long);

    let aliases = (1..40).map(|it| format!("a{it}: &a{it} [*a{0}, *a{0}]\n", it - 1));
    let text = format!("{POD}a0: &a0 x\n{}", String::from_iter(aliases));
    check(
        &[("a.yaml", &text)],
        &["a.yaml: it nests too deep, or its aliases stand for too many nodes"],
    );
    let locals = "locals {\n  a = [local.a, local.a]\n}\n";
    check(
        &[("a.tf", locals)],
        &["a.tf: it takes too long to work out"],
    );
}

#[test]
fn terraform_follows_locals_defaults_and_policies() {
    let variables = "variable \"open\" { default = true }\nvariable \"given\" {}\nlocals { all = [\"0.0.0.0/0\"] }\n";
    let text = r#"resource "aws_db_instance" "a" { publicly_accessible = var.open }
resource "aws_db_instance" "b" { publicly_accessible = var.given }
resource "aws_db_instance" "c" {
  count               = 0
  publicly_accessible = true
}
resource "aws_security_group_rule" "in" {
  type        = "ingress"
  protocol    = -1
  cidr_blocks = local.all
}
resource "aws_security_group_rule" "out" {
  type        = "egress"
  protocol    = "-1"
  cidr_blocks = local.all
}
resource "aws_iam_policy" "a" {
  policy = <<-JSON
    {"Statement": [
      {"Effect": "Deny", "Action": "*", "Resource": "*"},
      {"Effect": "Allow", "Action": "*", "Resource": "${var.given}"},
      {"Effect": "Allow", "Action": ["*"], "Resource": "*"}
    ]}
  JSON
}
"#;
    check(
        &[("main.tf", text), ("variables.tf", variables)],
        &[
            "main.tf:22 high iam-wildcard",
            "main.tf:10 high open-ingress",
            "main.tf:1 medium public-database",
        ],
    );
}

#[test]
fn each_injection_is_at_its_own_line_and_a_boolean_is_none() {
    let text = "\
on: {issues: {types: [opened]}}
jobs:
  a:
    steps:
      - run: |
          echo ${{ contains(github.event.issue.title, 'a') }} ${{ github.event.issue.body == '' }}
          echo ${{ github.event.issue.number }} ${{ github.event.issue.title && 'a' || 'b' }}
          echo ${{ inputs.title || github.event.issue.title }}
          echo ${{toJSON(github.event.issue.body)}}
          echo ${{toJSON(github.event.issue.body)}}
";
    let path = ".github/workflows/a.yml";
    let expected =
        |severity| [8, 9, 10].map(|it| format!("{path}:{it} {severity} workflow-script-injection"));
    assert_eq!(outcome(&RULES, &[(path, text)]), expected("high"));
    assert_eq!(
        outcome(
            &RULES,
            &[(path, &text.replace("{issues:", "{pull_request:"))]
        ),
        expected("medium")
    );
}

#[test]
fn a_stage_inherits_its_user_and_arguments_have_defaults() {
    let text = "\
ARG TAG=latest
ARG GIVEN
FROM debian:${TAG} AS base
USER 0
FROM $GIVEN AS build
USER root
RUN apt-get update && \\
    # A comment.
    curl -fsSL https://example.com/a \\
    | sh
RUN <<END
curl -O https://example.com/a
cat b | sh
END
FROM base
";
    let expected = [
        "Dockerfile:4 medium dockerfile-root-user",
        "Dockerfile:3 low dockerfile-unpinned-base",
        "Dockerfile:9 medium download-piped-to-shell",
    ];
    check(&[("Dockerfile", text)], &expected);
}

#[test]
fn updaters_are_found_wherever_they_are_set() {
    let manifests = [
        ("a/go.mod", "module a\n"),
        ("Gemfile", "gem 'a'\n"),
        ("tests/a/pom.xml", "<project/>"),
    ];
    let with = |more: Files<'_>, expected: &[&str]| check(&[&manifests, more].concat(), expected);
    with(&[], &["Gemfile:1 low no-dependency-updates"]);
    with(&[(".renovaterc", "{}")], &[]);
    with(
        &[(
            ".github/renovate.json5",
            "{extends: ['local>acme/presets'], automerge: true}",
        )],
        &[],
    );
    with(
        &[(
            "package.json",
            "{\"renovate\": {\n\"extends\": [\":automergeMinor\"]}}",
        )],
        &["package.json:2 medium automerge-without-delay"],
    );
    let dependabot = (
        ".github/dependabot.yml",
        "updates:\n  - package-ecosystem: gomod\n",
    );
    let (_, scan) = scanned(&RULES, &[&manifests[..], &[dependabot]].concat());
    assert_eq!(
        Vec::from_iter(scan.hits.iter().map(|it| &it.detail)),
        ["there is no entry for bundler"]
    );
    with(&[dependabot, ("renovate.json", "{}")], &[]);
}

#[test]
fn missing_is_not_claimed_where_part_of_the_file_is_unknown() {
    let check = "{format: kubernetes, at: spec.containers, when: {path: resources.limits, missing: true}, detail: d}";
    let rules = [own_rule(check).unwrap()];
    let lines = |ending: &str| {
        let scan = scanned(
            &rules,
            &[CHART, ("templates/a.yaml", &format!("{POD}{ending}"))],
        )
        .1;
        Vec::from_iter(scan.hits.iter().map(|it| it.line))
    };
    assert_eq!(lines("      resources: {}\n"), [6]);
    assert!(lines("      resources: {limits: {cpu: 1}}\n").is_empty());
    assert!(lines("      resources: {{ lookup 1 }}\n").is_empty());
    assert!(lines("      {{ lookup 1 }}\n").is_empty());
}

#[test]
fn a_bad_check_is_refused_with_its_cause() {
    for (check, cause) in [
        ("format: helm, at: a", "kubernetes"),
        ("format: compose, at: a..b", "has an empty key"),
        ("format: compose, at: 'a[0]'", "each of its elements"),
        ("format: compose, at: 'aws_*'", "whole step"),
        ("format: compose, at: []", "needs a path"),
        ("format: compose, at: a, when: {equal: 1}", "equals"),
        (
            "format: compose, at: a, when: {not: {path: b}}",
            "needs a test",
        ),
        (
            "format: compose, at: a, when: {missing: true}",
            "needs a `path`",
        ),
        ("format: compose, at: a, when: {any: []}", "empty list"),
        (
            "format: compose, at: a, when: {matches: '('}",
            "unclosed group",
        ),
    ] {
        let problem = own_rule(&format!("{{{check}, detail: d}}")).err().unwrap();
        assert!(problem.contains(cause), "{check}: {problem}");
    }
    let problem = own_rule("{format: compose, at: a, detail: '{match}'}")
        .err()
        .unwrap();
    assert!(problem.contains("needs `matches`"), "{problem}");
}

#[test]
fn a_damaged_example_gives_hits_only_on_lines_that_exist() {
    let mut random = fastrand::Rng::with_seed(11);
    let pieces = [
        "{{",
        "}}",
        "-}}",
        "\n",
        "\"",
        "é",
        "${",
        "(",
        "[",
        "- ",
        "\r",
        "{{ end }}",
    ];
    for example in RULES.iter().flat_map(|it| it.examples.values()) {
        let mut files = example.beside.clone();
        files.insert(example.file.clone().unwrap(), example.flagged.clone());
        for text in files.values_mut() {
            let at = text.floor_char_boundary(random.usize(..text.len()));
            text.insert_str(at, pieces[random.usize(..pieces.len())]);
        }
        let listed = Vec::from_iter(files.iter().map(|it| (it.0.as_str(), it.1.as_str())));
        let (graph, scan) = scanned(&RULES, &listed);
        for hit in scan.hits {
            let text = &files[&graph.files()[hit.file].path];
            assert!(
                (1..=text.lines().count()).contains(&(hit.line as usize)),
                "{text}"
            );
        }
    }
}
