//! Telling a real value from what stands in for one.

/// What people write where a secret would go.
const STAND_INS: &[&str] = &[
    "example",
    "sample",
    "dummy",
    "fake",
    "placeholder",
    "redacted",
    "changeme",
    "change-me",
    "change_me",
    "changeit",
    "changethis",
    "change-this",
    "change_this",
    "replace",
    "your",
    "xxxx",
    "****",
    "...",
];
/// A template or a format takes the value from elsewhere.
const REFERENCES: &[&str] = &["${", "{{", "#{", "<%", "%{"];
/// One long token in ten thousand holds a word as short as this somewhere.
const CHANCE_WORD_BYTES: usize = 4;
/// Nobody types a longer stand-in, and the code between a key's lines may hold any word.
const MOST_SEARCHED_BYTES: usize = 200;

pub(crate) fn is_placeholder(value: &str) -> bool {
    if value.len() > MOST_SEARCHED_BYTES {
        return false;
    }
    let lower = value.to_ascii_lowercase();
    // People write a word in one case, but for its first letter. Chance seldom does.
    let is_written = |(at, word): (usize, &str)| {
        let rest = &value[at + 1..at + word.len()];
        let is_inside = value[..at].ends_with(|it: char| it.is_ascii_alphanumeric());
        let could_be_chance = word.len() <= CHANCE_WORD_BYTES && is_inside;
        !could_be_chance && (rest == &word[1..] || rest == word[1..].to_ascii_uppercase())
    };
    let is_within = |open, close| value.starts_with(open) && value.ends_with(close);
    (STAND_INS.iter()).any(|word| lower.match_indices(word).any(is_written))
        || REFERENCES.iter().any(|it| value.contains(it))
        || is_within('<', '>')
        || is_within('{', '}')
        || is_within('[', ']')
        || is_within('%', '%')
        || is_within('@', '@')
}

/// Shannon's, in bits to a byte.
pub(crate) fn entropy(value: &str) -> f32 {
    let mut counts = [0u32; 256];
    value.bytes().for_each(|it| counts[it as usize] += 1);
    let shares = counts.iter().filter(|&&it| it > 0);
    let shares = shares.map(|&it| it as f32 / value.len() as f32);
    shares.map(|it| -it * it.log2()).sum()
}
