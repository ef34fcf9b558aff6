//! Just enough of JavaScript's tokens to find where an expression in a template ends.

/// The first byte that stands outside all brackets, strings and comments, and that `stops` accepts.
pub(super) fn find_outer(code: &str, mut stops: impl FnMut(usize, u8) -> bool) -> Option<usize> {
    let bytes = code.as_bytes();
    // A backtick among these stands for the text of a template literal.
    let (mut open, mut at, mut previous) = (Vec::new(), 0, b'(');
    while let Some(&byte) = bytes.get(at) {
        let next = bytes.get(at + 1).copied();
        if open.last() == Some(&b'`') {
            match (byte, next) {
                (b'\\', _) => at += 1,
                (b'`', _) => _ = open.pop(),
                (b'$', Some(b'{')) => {
                    open.push(b'{');
                    at += 1;
                }
                _ => {}
            }
        } else if open.is_empty() && stops(at, byte) {
            return Some(at);
        } else {
            match (byte, next) {
                (b'(' | b'[' | b'{' | b'`', _) => open.push(byte),
                (b')' | b']' | b'}', _) => _ = open.pop(),
                (b'/', Some(b'/')) => at += code[at..].find('\n')?,
                (b'/', Some(b'*')) => at += code[at + 2..].find("*/")? + 3,
                (b'/', _) if b"(,=:[!&|?{;>".contains(&previous) => at = literal_end(bytes, at),
                (b'"' | b'\'', _) => at = literal_end(bytes, at),
                _ => {}
            }
        }
        if !byte.is_ascii_whitespace() {
            previous = byte;
        }
        at += 1;
    }
    None
}

/// The last byte of the string or the regular expression that starts at `start`, or of its line.
fn literal_end(bytes: &[u8], start: usize) -> usize {
    let (mark, mut at, mut in_class) = (bytes[start], start + 1, false);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\\' => at += 1,
            b'\n' => break,
            b'[' | b']' if mark == b'/' => in_class = byte == b'[',
            _ if byte == mark && !in_class => break,
            _ => {}
        }
        at += 1;
    }
    at
}

/// The offsets of a word that stands outside all brackets, with space before it.
pub(super) fn outer_words(code: &str, word: &str) -> Vec<usize> {
    let (bytes, mut found) = (code.as_bytes(), Vec::new());
    find_outer(code, |at, byte| {
        let rest = bytes[at + 1..].strip_prefix(word.as_bytes());
        let ends = |it: &u8| it.is_ascii_whitespace() || b"[{(".contains(it);
        if byte.is_ascii_whitespace() && rest.is_some_and(|it| it.first().is_none_or(ends)) {
            found.push(at + 1);
        }
        false
    });
    found
}
