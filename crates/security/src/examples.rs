//! A rule's examples, run as its tests.

use std::sync::Arc;

use callweave_index::{Graph, Limits, Memory, Patched};

use crate::{Example, Rule, Severity, code, scan};

impl Rule {
    /// What is wrong with each example that does not come out as it says.
    pub fn failures(&self) -> Vec<String> {
        let lacking = self
            .code
            .languages()
            .filter(|it| !self.examples.contains_key(*it));
        let mut failures: Vec<String> = lacking
            .map(|it| format!("{it}: there is no example"))
            .collect();
        failures.extend(self.code.verify().err());
        for (label, example) in &self.examples {
            let problem = match (
                self.gravest(label, example, &example.flagged),
                self.gravest(label, example, &example.fixed),
            ) {
                (Err(problem), _) | (_, Err(problem)) => problem,
                (Ok(None), _) => "the flagged example is not found".to_owned(),
                (Ok(Some(severity)), _) if severity != self.severity => {
                    format!("the flagged example is only {}", severity.name())
                }
                (_, Ok(Some(_))) => "the fixed example is found".to_owned(),
                _ => continue,
            };
            failures.push(format!("{label}: {problem}"));
        }
        failures
    }

    fn gravest(
        &self,
        label: &str,
        example: &Example,
        text: &str,
    ) -> Result<Option<Severity>, String> {
        let path = example.file.as_deref().or(code::example_path(label));
        let path = path.ok_or("it is no language's, so it needs a `file`")?;
        let mut source = Patched::new(Arc::new(Memory::default()));
        example
            .beside
            .iter()
            .for_each(|(path, text)| source.write(path, text.as_str()));
        source.write(path, crate::secrets::filled_in(text).as_bytes());
        let graph =
            Graph::build(Arc::new(source), Limits::default()).map_err(|it| it.to_string())?;
        if let Some(fault) = graph.files().iter().find_map(|it| it.1.fault.as_ref()) {
            return Err(format!(
                "line {} does not parse: {}",
                fault.line, fault.message
            ));
        }
        let files = Vec::from_iter(graph.files().listed().map(|it| it.0));
        let hits = scan(&graph, std::slice::from_ref(self), &files).hits;
        Ok(hits.iter().map(|it| it.severity).max())
    }
}
