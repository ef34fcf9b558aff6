//! Every built-in rule's examples. `RULE=sql` runs only the rules whose ids hold that.

use callweave_security::{BUILT_IN, Rule};
use rayon::prelude::*;

#[test]
fn each_rule_flags_its_flagged_examples_and_not_its_fixed_ones() {
    let wanted = std::env::var("RULE").unwrap_or_default();
    let rules = BUILT_IN.par_iter().filter(|it| it.0.contains(&wanted));
    let failures = rules.flat_map(|&(id, text)| {
        let failures = match Rule::parse(text) {
            Ok(rule) if rule.id == id => rule.failures(),
            Ok(_) => vec!["its id is not its file's name".to_owned()],
            Err(problem) => vec![problem],
        };
        Vec::from_iter(failures.iter().map(|it| format!("{id}: {it}")))
    });
    let failures: Vec<String> = failures.collect();
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}
