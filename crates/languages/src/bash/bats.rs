//! Bats' own syntax, which the grammar lacks.

use rustc_hash::FxHashMap;

/// Rewrites each `@test "title" {` as a function's first line of the same length, as Bats itself does. Gives the
/// titles too, by offset.
pub(super) fn as_functions(text: String, is_bats: bool) -> (String, FxHashMap<u32, String>) {
    let mut titles = FxHashMap::default();
    if !is_bats {
        return (text, titles);
    }
    let mut plain = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let code = line.trim_start();
        plain.push_str(&line[..line.len() - code.len()]);
        match heading(code) {
            Some((title, length)) => {
                titles.insert(plain.len() as u32, title);
                plain.extend(["t()", &" ".repeat(length - "t()".len()), &code[length..]]);
            }
            None => plain.push_str(code),
        }
    }
    (plain, titles)
}

/// A test's title, and the length of what stands before its brace.
fn heading(line: &str) -> Option<(String, usize)> {
    let rest = line
        .strip_prefix("@test")
        .filter(|it| it.starts_with([' ', '\t']))?;
    let written = &rest[..rest.rfind(" {")?];
    let title = shlex::split(written).map_or_else(|| written.trim().to_owned(), |it| it.join(" "));
    Some((title, "@test".len() + written.len()))
}
