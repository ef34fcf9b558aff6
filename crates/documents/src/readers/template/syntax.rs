//! A Go template's actions, nested into branches and pipelines.

use callweave_facts::Lines;

use super::actions::{Action, Token, actions};

/// Of branches, and of parentheses. Real charts stay under 20.
const MOST_NESTING: usize = 64;

pub enum Part {
    Literal(String, u32),
    Print(Pipeline, u32),
    Branch(Keyword, Pipeline, Vec<Part>, Vec<Part>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    If,
    With,
    Range,
}

#[derive(Default)]
pub struct Pipeline {
    pub variables: Vec<String>,
    /// Whether the variables are new: `:=` rather than `=`.
    pub declares: bool,
    pub commands: Vec<Vec<Term>>,
}

pub enum Term {
    Text(String),
    /// A function, a number, or a chain such as `$.Values.image`.
    Word(String),
    /// In parentheses, with the members that follow them.
    Group(Pipeline, String),
}

#[derive(Default)]
pub struct Template {
    pub parts: Vec<Part>,
    pub defines: Vec<(String, Vec<Part>)>,
}

impl Template {
    /// `None` if an action or a branch is not closed.
    pub fn parse(text: &str) -> Option<Self> {
        let (actions, None) = actions(text) else {
            return None;
        };
        let mut parser = Parser {
            text,
            lines: Lines::new(text),
            actions: actions.iter(),
            at: 0,
            defines: Vec::new(),
        };
        let (parts, end) = parser.parts(0)?;
        let defines = parser.defines;
        end.is_none().then_some(Self { parts, defines })
    }
}

struct Parser<'t> {
    text: &'t str,
    lines: Lines,
    actions: std::slice::Iter<'t, Action<'t>>,
    at: usize,
    defines: Vec<(String, Vec<Part>)>,
}

impl<'t> Parser<'t> {
    /// Up to the `else` or the `end` that is returned, or to the end of the text.
    fn parts(&mut self, depth: usize) -> Option<(Vec<Part>, Option<&'t Action<'t>>)> {
        if depth >= MOST_NESTING {
            return None;
        }
        let mut parts = Vec::new();
        loop {
            let action = self.actions.next();
            parts.push(self.literal(action));
            let Some(action) = action else {
                return Some((parts, None));
            };
            let line = self.lines.line_of(action.bytes.start as u32);
            match (action.keyword(), action.token(1)) {
                ("else" | "end", _) => return Some((parts, Some(action))),
                ("if" | "with" | "range", _) => parts.push(self.branch(action, 0, depth + 1)?),
                (keyword @ ("define" | "block"), Some(Token::Text(name))) => {
                    let (body, end) = self.parts(depth + 1)?;
                    end?;
                    self.defines.push((name.to_owned(), body));
                    if keyword == "block" {
                        parts.push(Part::Print(self.pipeline(action, &mut 0, 0)?, line));
                    }
                }
                _ if action.tokens.is_empty() => {}
                _ => parts.push(Part::Print(self.pipeline(action, &mut 0, 0)?, line)),
            }
        }
    }

    /// The text before an action, less the space that a `-` on either side removes.
    fn literal(&mut self, action: Option<&Action<'_>>) -> Part {
        let end = action.map_or(self.text.len(), |it| it.bytes.start);
        let mut text = &self.text[self.at..end];
        if self.text[..self.at].ends_with("-}}") {
            text = text.trim_start();
        }
        let line = self.lines.line_of((end - text.len()) as u32);
        if self.text[end..].starts_with("{{-") {
            text = text.trim_end();
        }
        self.at = action.map_or(end, |it| it.bytes.end);
        Part::Literal(text.to_owned(), line)
    }

    fn branch(&mut self, action: &Action<'_>, index: usize, depth: usize) -> Option<Part> {
        let keyword = match action.token(index)? {
            Token::Word("if") => Keyword::If,
            Token::Word("with") => Keyword::With,
            _ => Keyword::Range,
        };
        let pipeline = self.pipeline(action, &mut (index + 1), 0)?;
        let (body, end) = self.parts(depth)?;
        let end = end?;
        let otherwise = match (end.keyword(), end.token(1)) {
            ("end", _) => Vec::new(),
            (_, Some(_)) => vec![self.branch(end, 1, depth + 1)?],
            _ => self.parts(depth).filter(|it| it.1.is_some())?.0,
        };
        Some(Part::Branch(keyword, pipeline, body, otherwise))
    }

    fn pipeline(&self, action: &Action<'_>, index: &mut usize, depth: usize) -> Option<Pipeline> {
        let (mut pipeline, mut command) = (Pipeline::default(), Vec::new());
        while let Some(&(token, at)) = action.tokens.get(*index) {
            *index += 1;
            match token {
                Token::Text(raw) if self.text[at..].starts_with('`') => {
                    command.push(Term::Text(raw.to_owned()));
                }
                Token::Text(text) => {
                    command.push(Term::Text(text.replace("\\n", "\n").replace("\\\"", "\"")));
                }
                Token::Word(word) => command.push(Term::Word(word.to_owned())),
                Token::Mark('|') => pipeline.commands.push(std::mem::take(&mut command)),
                Token::Mark(':') => pipeline.declares = true,
                Token::Mark('=') => {
                    for term in command.drain(..) {
                        if let Term::Word(name) = term {
                            pipeline.variables.push(name);
                        }
                    }
                }
                Token::Mark('(') if depth == MOST_NESTING => return None,
                Token::Mark('(') => {
                    let inner = self.pipeline(action, index, depth + 1)?;
                    let members = match action.tokens.get(*index) {
                        Some(&(Token::Word(word), at)) if self.text[..at].ends_with(')') => word,
                        _ => "",
                    };
                    *index += usize::from(!members.is_empty());
                    command.push(Term::Group(inner, members.to_owned()));
                }
                Token::Mark(')') => break,
                Token::Mark(_) => {}
            }
        }
        pipeline.commands.push(command);
        Some(pipeline)
    }
}
