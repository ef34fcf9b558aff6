//! Whether a task asks for tests, documents or examples, rather than merely mentioning them.

use callweave_facts::FileRole;

use crate::query::is_question;

const NOUNS: [(FileRole, &[&str]); 3] = [
    (FileRole::Test, &["test", "tests", "specs"]),
    (FileRole::Document, &["docs", "documentation", "guide"]),
    (FileRole::Example, &["example", "examples"]),
];
const PARTICIPLES: [(FileRole, &str); 2] = [
    (FileRole::Test, "tested"),
    (FileRole::Document, "documented"),
];
/// What may stand before the noun in a request that is no question.
const OPENERS: [&str; 8] = [
    "all",
    "an",
    "existing",
    "integration",
    "regression",
    "the",
    "unit",
    "usage",
];
/// What ties the noun to its subject.
const LINKS: [&str; 13] = [
    "about", "cover", "covering", "covers", "exercise", "explain", "for", "mention", "of", "on",
    "say", "says", "that",
];
/// `paginator tests` asks for tests, and a longer line that ends so seldom does.
const MOST_WORDS_OF_A_LABEL: usize = 3;

pub(crate) fn wanted_role(headline: &str) -> Option<FileRole> {
    let headline = headline.to_lowercase();
    let words: Vec<&str> = headline
        .trim_end_matches(['?', '.'])
        .split_whitespace()
        .collect();
    let is_question = is_question(&headline);
    let asks = |at: usize| {
        let is_linked = words.get(at + 1).is_some_and(|it| LINKS.contains(it));
        let is_first = words[..at].iter().all(|it| OPENERS.contains(it));
        let is_label =
            at > 0 && at + 1 == words.len() && at < MOST_WORDS_OF_A_LABEL && !is_question;
        let is_asked = at == 1 && ["which", "what"].contains(&words[0]) && words[at].ends_with('s');
        (is_linked && (is_first || is_question)) || is_label || is_asked
    };
    words.iter().enumerate().find_map(|(at, word)| {
        let noun = NOUNS
            .iter()
            .find(|it| it.1.contains(word) && asks(at))
            .map(|it| it.0);
        noun.or(PARTICIPLES
            .iter()
            .find(|it| is_question && it.1 == *word)
            .map(|it| it.0))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn asking_differs_from_mentioning() {
        for task in [
            "unit tests of the pager",
            "which tests use the cache?",
            "is paging tested",
            "pager tests",
        ] {
            assert_eq!(wanted_role(task), Some(FileRole::Test), "{task}");
        }
        for task in [
            "Documentation about signals",
            "what do the docs say about caching",
        ] {
            assert_eq!(wanted_role(task), Some(FileRole::Document), "{task}");
        }
        for task in [
            "how does the test runner find tests",
            "Fixed a crash in tests for forms",
            "test client drops cookies",
        ] {
            assert_eq!(wanted_role(task), None, "{task}");
        }
    }
}
