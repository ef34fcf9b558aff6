//! Holding a call or a setting against the checks.

use callweave_facts::FileId;
use callweave_wiring::sketch::Invocation;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Sensitive;
use super::calls::Arguments;
use super::checks::{Entry, Expression};
use super::flow::Flow;
use super::names::Called;
use super::value::{Value, bit_of};
use crate::{Hit, Rule, Severity};

/// How far below the last known line a record's key is looked for.
const MOST_LINES_TO_A_KEY: u32 = 60;

pub(super) struct Verdicts<'r> {
    rules: &'r [Rule],
    /// The gravest for each rule and place.
    hits: FxHashMap<(usize, FileId, u32), Hit>,
    sensitive: FxHashSet<Sensitive>,
    /// The last line that the run is known to have passed. A literal has none of its own.
    pub line: u32,
}

impl<'r> Verdicts<'r> {
    pub fn new(rules: &'r [Rule]) -> Self {
        Self {
            rules,
            hits: FxHashMap::default(),
            sensitive: FxHashSet::default(),
            line: 1,
        }
    }

    /// Each by line.
    pub fn finish(self) -> (Vec<Hit>, Vec<Sensitive>) {
        let (mut hits, mut sensitive) = (
            Vec::from_iter(self.hits.into_values()),
            Vec::from_iter(self.sensitive),
        );
        hits.sort_by_key(|it| (it.line, it.rule));
        sensitive.sort_by_key(|it| (it.line, it.rule));
        (hits, sensitive)
    }
}

impl Flow<'_, '_> {
    pub fn judge_call(&mut self, call: &Invocation, called: &Called, arguments: &Arguments<'_>) {
        self.analysis.verdicts.line = call.line;
        for entry in self.source.chapter.on(called) {
            let has = |(names, expression): (&String, &Expression)| {
                names
                    .split_whitespace()
                    .filter_map(|it| arguments.get(it))
                    .any(|it| expression.is_match(it.spelling()))
            };
            if entry.check.with.iter().all(has) && !entry.check.without.iter().any(has) {
                let value = entry
                    .check
                    .argument
                    .split_whitespace()
                    .find_map(|it| arguments.get(it));
                let name = call.callee.word().map_or("", |it| &it.text);
                self.judge(entry, name, value.as_ref(), call.line);
            }
        }
    }

    pub fn judge_setting(&mut self, name: &str, value: &Value, line: Option<u32>) {
        let (source, from) = (self.source, self.analysis.verdicts.line);
        for &entry in source
            .chapter
            .sets
            .iter()
            .filter(|it| it.check.set.has_word(name))
        {
            let written = || {
                (from..from + MOST_LINES_TO_A_KEY).find(|&it| source.text.line(it).contains(name))
            };
            self.judge(
                entry,
                name,
                Some(value),
                line.or_else(written).unwrap_or(from),
            );
        }
    }

    fn judge(
        &mut self,
        Entry { rule, check }: Entry<'_>,
        name: &str,
        value: Option<&Value>,
        line: u32,
    ) {
        let (file, spelling) = (self.source.file, value.map(Value::spelling));
        let is_near = |it: &Expression| {
            it.is_match(self.source.text.line(line)) || it.is_match(self.function_name)
        };
        if !check
            .value
            .as_ref()
            .is_none_or(|it| spelling.is_some_and(|text| it.is_match(text)))
            || check
                .unless
                .as_ref()
                .zip(spelling)
                .is_some_and(|(it, text)| it.is_match(text))
            || !check.near.as_ref().is_none_or(is_near)
        {
            return;
        }
        let step = self.step(line);
        let verdicts = &mut self.analysis.verdicts;
        let mut flow = Vec::new();
        let (severity, detail) = match (
            &check.when,
            value.filter(|it| !it.is_fixed || it.is_input()),
        ) {
            (None, _) => (
                check.severity.unwrap_or(verdicts.rules[rule].severity),
                String::new(),
            ),
            (Some(_), None) => return,
            (Some(when), Some(value)) => {
                verdicts.sensitive.insert(Sensitive { rule, file, line });
                match (
                    &value.taint,
                    when.input,
                    when.built.filter(|_| value.is_built()),
                    when.variable,
                ) {
                    (Some(taint), ..) if taint.cleaned & bit_of(rule) != 0 => return,
                    (Some(taint), Some(severity), ..) => {
                        flow = taint.clone().through(step).flow.to_vec();
                        match taint.is_checked {
                            true => (
                                Severity::Low,
                                format!(
                                    "request input reaches `{name}`, after a check that may be enough"
                                ),
                            ),
                            false => (severity, format!("request input reaches `{name}`")),
                        }
                    }
                    (_, _, Some(severity), _) => (
                        severity,
                        format!(
                            "`{name}` is given a string that is put together; no request input was traced to it"
                        ),
                    ),
                    (.., Some(severity)) => (
                        severity,
                        format!("`{name}` is given a variable; no request input was traced to it"),
                    ),
                    _ => return,
                }
            }
        };
        let gravity = |it: &Hit| (it.severity, !it.flow.is_empty());
        let hit = Hit {
            rule,
            file,
            line,
            severity,
            detail,
            identity: String::new(),
            flow,
        };
        if verdicts
            .hits
            .get(&(rule, file, line))
            .is_none_or(|it| gravity(it) < gravity(&hit))
        {
            verdicts.hits.insert((rule, file, line), hit);
        }
    }
}
