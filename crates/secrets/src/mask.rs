//! Overwriting values, byte for byte.

use std::borrow::Cow;
use std::ops::Range;

use crate::Found;

/// How a mask starts. Stars would be an alias in YAML, and a syntax error in a name.
pub const MARK: &str = "REDACTED";
const FILLER: u8 = b'x';
/// In a block, a run as long as this is data wherever it stands. Names in the code around the data are shorter.
const LEAST_DATA_BYTES: usize = 20;
/// One group of base64. Shorter runs before a quote are prefixes and operators.
const LEAST_TAIL_BYTES: usize = 4;

pub fn mask<'t>(text: &'t str, found: &[Found]) -> Cow<'t, str> {
    if found.is_empty() {
        return text.into();
    }
    let mut bytes = text.as_bytes().to_vec();
    for secret in found {
        let value = &mut bytes[secret.value.clone()];
        if secret.is_encoded {
            let runs = data_in(value);
            runs.into_iter().for_each(|it| overwrite(&mut value[it]));
        } else {
            (value.split_mut(|it| b"\r\n".contains(it))).for_each(overwrite);
        }
    }
    let masked = String::from_utf8(bytes);
    masked
        .expect("only whole characters are overwritten")
        .into()
}

fn overwrite(value: &mut [u8]) {
    value.fill(FILLER);
    if let Some(start) = value.get_mut(..MARK.len()) {
        start.copy_from_slice(MARK.as_bytes());
    }
}

/// The runs of base64 in a block, without the escapes, quotes and code that join them.
fn data_in(block: &[u8]) -> Vec<Range<usize>> {
    let is_data = |it: &&u8| it.is_ascii_alphanumeric() || b"+/=".contains(it);
    let (mut runs, mut at) = (Vec::new(), 0);
    while at < block.len() {
        if block[at] == b'\\' || block[at..].starts_with(b"//") {
            at += 2;
            continue;
        }
        let length = block[at..].iter().take_while(is_data).count();
        let ends_a_line = || {
            let after = &block[at + length..];
            after.trim_ascii_start().is_empty() || b"\r\n\\\"'`".contains(&after[0])
        };
        if length >= LEAST_DATA_BYTES || (length >= LEAST_TAIL_BYTES && ends_a_line()) {
            runs.push(at..at + length);
        }
        at += length.max(1);
    }
    runs
}
