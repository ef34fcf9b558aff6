//! Variables in code. The text around a name says what is done with it, and the graph says what that text means.

use callweave_facts::{Family, FileId, Span};
use callweave_impact::whole_words;
use callweave_index::{Graph, Link, Symbol, Text};
use callweave_resolve::{EdgeKind, Evidence};

use super::accessors::{access_of, dotted, reads_variables};
use super::{Access, Occurrence};

/// Room for a call whose first argument stands on a line of its own.
const MOST_CONTEXT_BYTES: usize = 240;
/// Room for a pattern that takes a few dozen names out of the environment.
const MOST_PATTERN_BYTES: usize = 2_000;
/// A longer function does more than fetch a variable.
const MOST_WRAPPER_LINES: u32 = 40;
/// `envbool` may call `env`, which calls the library.
const MOST_WRAPPERS: u32 = 2;
const QUOTES: [char; 3] = ['"', '\'', '`'];
/// The tags, attributes and keywords by which libraries fill a field or an option from a variable.
const BINDINGS: [&str; 6] = [
    "env",
    "envvar",
    "envconfig",
    "env_var",
    "EnvVar",
    "validation_alias",
];

struct Place<'g> {
    graph: &'g Graph,
    file: FileId,
    family: Family,
    text: &'g Text,
    /// Where the name starts.
    at: usize,
    before: &'g str,
    after: &'g str,
}

pub(super) fn occurrences(
    graph: &Graph,
    file: FileId,
    family: Family,
    text: &Text,
    name: &str,
) -> Vec<Occurrence> {
    let (mut found, all) = (Vec::new(), text.as_str());
    for at in whole_words(all, name) {
        let (line, end) = (text.line_of(at as u32), at + name.len());
        let place = Place {
            graph,
            file,
            family,
            text,
            at,
            before: &all[all.floor_char_boundary(at.saturating_sub(MOST_CONTEXT_BYTES))..at],
            after: &all[end..all.floor_char_boundary(end + MOST_PATTERN_BYTES)],
        };
        if let Some((access, is_certain, means)) = place.classify().filter(|_| !place.is_comment())
        {
            found.push(Occurrence::new(file, line, access, is_certain, &means));
        }
    }
    if family == Family::Python && all.contains("BaseSettings") {
        let is_setting = |it: &Symbol<'_>| {
            let is_settings = |it: Symbol<'_>| {
                it.header().contains("BaseSettings") && it.definition().kind.is_type()
            };
            it.name().eq_ignore_ascii_case(name)
                && it.definition().kind.is_variable()
                && it.parent().is_some_and(is_settings)
        };
        let fields = graph
            .symbols(file)
            .filter(is_setting)
            .filter(|_| !name.contains(char::is_lowercase));
        found.extend(fields.map(|it| {
            Occurrence::new(
                file,
                it.definition().line,
                Access::Read,
                false,
                "BaseSettings",
            )
        }));
    }
    found
}

/// What is done, whether that is certain, and what does it.
type Verdict = (Access, bool, String);

impl Place<'_> {
    fn is_comment(&self) -> bool {
        let line = self.before.rsplit('\n').next().unwrap_or_default();
        let has_hash_comments = matches!(self.family, Family::Python | Family::Ruby);
        let code = line.trim_start();
        let is_doc = || {
            let facts = self.graph.facts(self.file);
            facts.is_some_and(|it| {
                it.definitions
                    .iter()
                    .any(|it| it.doc.range().contains(&self.at))
            })
        };
        ["//", "/*", "* "].iter().any(|it| code.starts_with(it))
            || has_hash_comments && (code.starts_with('#') || line.contains("  # "))
            || !has_hash_comments && line.contains(" // ")
            || is_doc()
    }

    fn classify(&self) -> Option<Verdict> {
        if self.family == Family::Jvm
            && self.before.ends_with("${")
            && self.after.starts_with(['}', ':'])
        {
            return self
                .before
                .contains("@Value")
                .then(|| (Access::Read, false, "@Value".to_owned()));
        }
        let Some(before) = self.before.strip_suffix(QUOTES) else {
            return self.member().or_else(|| self.destructured());
        };
        // `putenv` takes the value in the same string, and a tag may go on with options.
        let after = self
            .after
            .strip_prefix(QUOTES)
            .or_else(|| self.after.strip_prefix(['=', ',']))?;
        let before = before
            .strip_suffix(['L', '@', 'c'])
            .filter(|it| it.ends_with('('))
            .unwrap_or(before)
            .trim_end();
        let verdict = if let Some(callee) = before.strip_suffix('(') {
            self.accessed(callee, true)
        } else if let Some(holder) = before.strip_suffix('[') {
            let holder = holder.strip_suffix("?.").unwrap_or(holder);
            self.accessed(holder, false)
                .map(|it| assigned(it, after.trim_start().trim_start_matches(']')))
        } else if let Some(key) = before.strip_suffix([':', '=']) {
            let key = trailing_name(key.trim_end());
            let binding = BINDINGS.iter().find(|&&it| it == key);
            binding.map(|it| (Access::Read, false, format!("{it} binding")))
        } else {
            None
        };
        let tested = || {
            let holder = after
                .strip_prefix(" not")
                .unwrap_or(after)
                .strip_prefix(" in ")?;
            let holder = holder
                .split(|it: char| !it.is_alphanumeric() && it != '.')
                .next()?;
            access_of(self.family, holder)
                .map(|(access, is_certain)| (access, is_certain, holder.to_owned()))
        };
        let named = || {
            self.after
                .starts_with(QUOTES)
                .then(|| (Access::Named, false, "string".to_owned()))
        };
        verdict
            .or_else(tested)
            .or_else(|| self.later_argument(before))
            .or_else(named)
    }

    /// As in `mustMapEnv(&address, "ADDRESS")`, which only the graph can vouch for.
    fn later_argument(&self, before: &str) -> Option<Verdict> {
        let (callee, arguments) = before.strip_suffix(',')?.rsplit_once('(')?;
        let verdict = self
            .accessed(callee, true)
            .filter(|_| !arguments.contains([')', '"', '\'']))?;
        Some(verdict).filter(|it| !it.1)
    }

    /// `process.env.NAME`.
    fn member(&self) -> Option<Verdict> {
        let holder = self
            .before
            .strip_suffix('.')
            .filter(|_| self.family == Family::JavaScript)?;
        let verdict = self.accessed(holder.trim_end_matches(['?', '!']), false)?;
        Some(assigned(verdict, self.after))
    }

    /// `const { NAME } = process.env`.
    fn destructured(&self) -> Option<Verdict> {
        if self.family != Family::JavaScript || !self.before.trim_end().ends_with(['{', ',']) {
            return None;
        }
        let source = self
            .after
            .split_once('}')?
            .1
            .trim_start()
            .strip_prefix('=')?
            .trim_start();
        let holder = source
            .split(|it: char| !it.is_alphanumeric() && it != '.')
            .next()?;
        access_of(self.family, holder)
            .map(|(access, is_certain)| (access, is_certain, holder.to_owned()))
    }

    /// What the expression that `code`, a start of `before`, ends with does.
    fn accessed(&self, code: &str, is_call: bool) -> Option<Verdict> {
        let code = without_type_arguments(code);
        let written = trailing_chain(code);
        let spelled = dotted(written);
        let spelled = spelled.trim_start_matches('.');
        let line = self
            .text
            .line_of((self.at - self.before.len() + code.len()) as u32);
        let link_to = |name: &str| {
            let mut links = self
                .graph
                .links(self.file)
                .skip_while(|it| it.line() < line)
                .take_while(|it| it.line() == line);
            links.find(|it| it.name() == name && it.edge.evidence != Evidence::Ambiguous)
        };
        let link = link_to(spelled.rsplit('.').next()?);
        let verdict = |(access, is_certain)| (access, is_certain, written.to_owned());
        if let Some(own) = link
            .and_then(Link::target)
            .filter(|it| is_call && it.definition().kind.is_function())
        {
            return is_wrapper(own, MOST_WRAPPERS).then(|| verdict((Access::Read, false)));
        }
        let outside = link
            .and_then(Link::outside)
            .map(|it| dotted(&format!("{}.{}", it.package, it.name)));
        let resolved = outside.and_then(|it| access_of(self.family, it.trim_start_matches('.')));
        let (access, is_certain) = resolved
            .filter(|it| it.1)
            .or_else(|| access_of(self.family, spelled))
            .or(resolved)?;
        let root = link_to(spelled.split('.').next()?);
        let is_shadowed = root.is_some_and(|it| it.target().is_some());
        Some(verdict((access, is_certain && !is_shadowed)))
    }
}

fn assigned((access, is_certain, means): Verdict, after: &str) -> Verdict {
    let sign = after.trim_start().trim_start_matches(['|', '?']);
    let is_set = sign.starts_with('=')
        && !sign.starts_with("==")
        && !sign.starts_with("=>")
        && !sign.starts_with("=~");
    (if is_set { Access::Set } else { access }, is_certain, means)
}

/// Whether a function of the project's own reads the variable that it is given.
fn is_wrapper(function: Symbol<'_>, depth: u32) -> bool {
    let (definition, text) = (function.definition(), function.graph.text(function.file));
    let Some(text) = text.filter(|_| {
        depth > 0 && definition.last_line - definition.first_line <= MOST_WRAPPER_LINES
    }) else {
        return false;
    };
    let calls = function
        .outgoing()
        .filter(|it| it.edge.kind == EdgeKind::Call && it.edge.evidence <= Evidence::Inferred);
    reads_variables(
        function.facts.language.family(),
        Span::new(definition.header.end, definition.span.end).of(text.as_str()),
    ) || calls
        .filter_map(Link::target)
        .any(|it| it.definition().kind.is_function() && is_wrapper(it, depth - 1))
}

fn without_type_arguments(code: &str) -> &str {
    let generic = code.strip_suffix('>').and_then(|it| it.rsplit_once('<'));
    generic.map_or(code, |it| it.0.trim_end_matches(':'))
}

fn trailing_name(code: &str) -> &str {
    &code[code
        .trim_end_matches(|it: char| it.is_alphanumeric() || it == '_')
        .len()..]
}

/// The `a.b().c` that some code ends with.
fn trailing_chain(code: &str) -> &str {
    let mut rest = code.trim_end_matches(['!', '?']);
    loop {
        rest = rest.strip_suffix("()").unwrap_or(rest);
        rest = &rest[..rest.len() - trailing_name(rest).len()];
        rest = rest.strip_suffix('$').unwrap_or(rest);
        match ["?.", ".", "::", "->", "\\"]
            .iter()
            .find_map(|it| rest.strip_suffix(it))
        {
            Some(before) => rest = before,
            None => return &code[rest.len()..],
        }
    }
}
