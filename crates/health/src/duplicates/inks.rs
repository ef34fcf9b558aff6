//! The lexer's view of a text, for those who colour it.

use std::ops::Range;

use callweave_facts::Language;

use super::lexer::{is_word, lex};
use super::token::Class;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    Plain,
    Keyword,
    Name,
    Number,
    Text,
    Comment,
}

/// Stretches that cover the text in order, and part it only between characters.
pub fn inks(language: Language, text: &str) -> Vec<(Range<usize>, Ink)> {
    // A lexer of function bodies starts within code.
    let start = match language {
        Language::Php => text.find("<?").unwrap_or(0),
        _ => 0,
    };
    let mut tokens = Vec::new();
    lex(language, &text[start..], &mut tokens);
    let (mut all, mut at) = (vec![(0..start, Ink::Plain)], start);
    for token in tokens {
        let range = start + token.range().start..start + token.range().end;
        let Some(written) = text
            .get(range.clone())
            .filter(|it| !it.is_empty() && range.start >= at)
        else {
            continue;
        };
        let first = written.as_bytes()[0];
        let ink = match token.class {
            Class::Syntax if is_word(first) => Ink::Keyword,
            Class::Syntax => Ink::Plain,
            Class::Variable | Class::Term => Ink::Name,
            Class::Constant if first.is_ascii_digit() || written.bytes().all(is_word) => {
                Ink::Number
            }
            Class::Constant => Ink::Text,
        };
        push_gap(&mut all, text, at..range.start);
        at = range.end;
        all.push((range, ink));
    }
    push_gap(&mut all, text, at..text.len());
    all.retain(|it| !it.0.is_empty());
    all
}

/// What the lexer passes over: layout, the marks that copies may differ in, and comments.
fn push_gap(all: &mut Vec<(Range<usize>, Ink)>, text: &str, gap: Range<usize>) {
    let is_mark = |it: char| it.is_whitespace() || ",;\\${}()".contains(it);
    let comment = text[gap.clone()].find(|it| !is_mark(it));
    let comment = comment.map_or(gap.end, |it| gap.start + it);
    all.extend([
        (gap.start..comment, Ink::Plain),
        (comment..gap.end, Ink::Comment),
    ]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_token_has_its_ink() {
        let text = "def f(a,):  # why\n    return f'x{a}' + 12\n";
        let inked = inks(Language::Python, text)
            .into_iter()
            .filter(|it| it.1 != Ink::Plain);
        let inked =
            Vec::from_iter(inked.map(|(range, ink)| format!("{ink:?} {}", text[range].trim())));
        assert_eq!(
            inked.join("|"),
            "Keyword def|Name f|Name a|Comment # why|Keyword return|Text f'x|Name a|Text '|Number 12"
        );
    }

    #[test]
    fn any_text_is_covered_once() {
        const PIECES: [&str; 20] = [
            "\"", "'", "`", "${", "}", "é", "\\", "\n", " ", "#", "//", "/*", "*/", "<<END", "END",
            "<?", "?>", "if", "%w[", "$x",
        ];
        let mut random = fastrand::Rng::with_seed(13);
        for language in Language::ALL {
            for _ in 0..200 {
                let text: String = (0..30)
                    .map(|_| PIECES[random.usize(..PIECES.len())])
                    .collect();
                let joined: String = inks(language, &text)
                    .into_iter()
                    .map(|it| &text[it.0])
                    .collect();
                assert_eq!(joined, text);
            }
        }
    }
}
