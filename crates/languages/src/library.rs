//! Library models: what a language's own types give back, written as stubs in that language.
//!
//! A model is not a copy of a library's interface. It holds the containers, wrappers and callbacks through
//! which a repository's own values pass, and the names of the commonest methods. Anything else in a
//! modelled package is simply external.

use std::sync::OnceLock;

use callweave_facts::{FileFacts, Language};
use callweave_resolve::Module;

use crate::support;

/// Starts a module in a family's `library.stub`; its name follows.
const HEADING: &str = "=== ";

pub(crate) struct Library {
    language: Language,
    text: &'static str,
    /// Each is extracted when it is first needed.
    modules: OnceLock<Vec<(&'static str, &'static str, OnceLock<FileFacts>)>>,
}

impl Library {
    pub const fn new(language: Language, text: &'static str) -> Self {
        Self {
            language,
            text,
            modules: OnceLock::new(),
        }
    }

    fn sections(&self) -> &[(&'static str, &'static str, OnceLock<FileFacts>)] {
        self.modules.get_or_init(|| {
            let sections = self
                .text
                .split(HEADING)
                .filter_map(|it| it.split_once('\n'));
            sections
                .map(|(name, text)| (name.trim(), text, OnceLock::new()))
                .collect()
        })
    }

    pub fn module(&self, name: &str) -> Option<&FileFacts> {
        let (name, text, facts) = self.sections().iter().find(|it| it.0 == name)?;
        Some(
            facts.get_or_init(|| {
                (support(self.language.family()).extract)(name, self.language, text)
            }),
        )
    }

    /// The model of a module, or else the part of a package that it names.
    pub fn module_or_external(&'static self, name: &str, package: &str, path: &str) -> Module {
        let external = || Module::External {
            package: package.to_owned(),
            path: path.to_owned(),
        };
        self.module(name).map_or_else(external, Module::Library)
    }

    /// The first module.
    pub fn prelude(&self) -> &FileFacts {
        self.module(self.sections()[0].0)
            .expect("the module is listed")
    }

    pub fn all(&self) -> Vec<&FileFacts> {
        self.sections()
            .iter()
            .filter_map(|it| self.module(it.0))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use callweave_facts::Language;

    #[test]
    fn every_model_parses() {
        for family in Language::ALL.map(Language::family) {
            let rules = crate::rules(family);
            for model in rules
                .common_libraries()
                .into_iter()
                .chain(rules.extending_libraries())
                .chain([rules.prelude()])
            {
                assert_eq!(model.fault, None, "{family:?} {}", model.path);
            }
        }
    }
}
