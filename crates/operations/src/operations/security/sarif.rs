//! An audit as SARIF 2.1.0.

use callweave_security::{Rule, Severity};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::audit::Audited;
use crate::audited::Reported;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// With the score by which GitHub calls it high, medium or low.
fn level(severity: Severity) -> (&'static str, &'static str) {
    match severity {
        Severity::High => ("error", "8.0"),
        Severity::Medium => ("warning", "5.5"),
        Severity::Low => ("note", "2.0"),
    }
}

/// In a message, braces stand for arguments and square brackets for links.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace('[', "\\[").replace(']', "\\]")})
}

fn location(file: &str, line: u32) -> Value {
    let uri = utf8_percent_encode(file, IN_PATH).to_string();
    json!({"physicalLocation": {"artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"}, "region": {"startLine": line.max(1)}}})
}

fn descriptor(rule: &Rule) -> Value {
    let (level, score) = level(rule.severity);
    json!({
        "id": rule.id,
        "shortDescription": message(&rule.title),
        "fullDescription": message(&rule.reason),
        "help": message(&rule.fix),
        "defaultConfiguration": {"level": level},
        "properties": {"tags": ["security", format!("external/cwe/cwe-{}", rule.cwe)], "security-severity": score},
    })
}

fn result(rules: &[Rule], finding: &Reported) -> Value {
    let mut result = json!({
        "ruleId": finding.rule,
        "ruleIndex": rules.iter().position(|it| it.id == finding.rule),
        "level": level(finding.severity).0,
        "message": message(&finding.message),
        "locations": [location(&finding.file, finding.line)],
        "partialFingerprints": {"callweave/v1": finding.fingerprint},
        "properties": {"routes": finding.routes, "committed": finding.committed},
    });
    if !finding.flow.is_empty() {
        let steps = Vec::from_iter(
            finding
                .flow
                .iter()
                .map(|it| json!({"location": location(&it.file, it.line)})),
        );
        result["codeFlows"] = json!([{"threadFlows": [{"locations": steps}]}]);
    }
    if let Some(suppression) = &finding.suppression {
        let kind = if suppression.author.is_some() {
            "external"
        } else {
            "inSource"
        };
        result["suppressions"] =
            json!([{"kind": kind, "status": "accepted", "justification": suppression.reason}]);
    }
    result
}

pub(super) fn log(audited: &Audited) -> Value {
    let results = audited
        .findings
        .iter()
        .chain(&audited.suppressed)
        .map(|it| result(&audited.rules, it));
    let gaps = audited.coverage.not_checked.iter();
    let gaps = gaps.map(|(why, files)| json!({"level": "note", "message": message(&format!("not checked: {why} {files}"))}));
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "Callweave", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(audited.rules.iter().map(descriptor))}},
            "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": Vec::from_iter(gaps)}],
            "results": Vec::from_iter(results),
        }],
    })
}
