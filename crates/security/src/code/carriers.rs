//! What outside functions do with the text that they are given, by their last names.

/// How a call's result holds its arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Carrier {
    /// The receiver, or else the first string, has holes for them.
    Format,
    /// End to end, after the receiver.
    Join,
    /// The same, and the receiver itself is changed.
    Append,
    /// In some other form.
    Convert,
    /// The receiver's text, much as it was.
    Keep,
    /// Its first argument goes into the others.
    Fill,
    /// It holds nothing of its receiver either: it is a number, a flag, a digest or a safe name.
    Stop,
}

const TABLE: [(Carrier, &str); 7] = [
    (Carrier::Format, "% format Format formatted Sprintf sprintf"),
    (
        Carrier::Join,
        "join Join concat Concat Combine joinpath urljoin resolve Sprint implode plus",
    ),
    (
        Carrier::Append,
        "append Append AppendLine push push_str add Add extend WriteString",
    ),
    (
        Carrier::Convert,
        "str String string bytes from valueOf list tuple dict loads load parse decode b64decode urlsafe_b64decode base64_decode decode64 \
         DecodeString FromBase64String atob unquote unquote_plus urldecode decodeURIComponent decodeURI json_decode replace Replace ReplaceAll \
         str_replace sub trim strtolower strtoupper substr stripslashes explode TrimSpace Trim TrimPrefix ToLower Split abspath normpath realpath \
         normalize Clean expanduser ReadAll NewReader NewDecoder NewBuffer dedent escape htmlspecialchars htmlentities escapeHtml HtmlEncode \
         Path File URL URI Uri StringBuilder StringReader StreamReader BytesIO StringIO ByteArrayInputStream MemoryStream InputSource \
         ObjectInputStream InputStreamReader BufferedReader of create new Some Ok listOf arrayOf asList",
    ),
    (
        Carrier::Keep,
        "toString ToString to_string to_owned to_s as_str as_ref clone into strip trimIndent encode freeze unwrap",
    ),
    (Carrier::Fill, "Unmarshal"),
    (
        Carrier::Stop,
        "to_i to_f toInt toLong toIntOrNull toLongOrNull toDouble toBoolean length Length size len count Count isdigit startswith endswith \
         startsWith endsWith includes contains Contains equals Equals test indexOf has is_valid isEmpty is_empty present? blank? hexdigest \
         digest hashCode getName file_name basename integer boolean id pk user",
    ),
];

/// A function of the project with one of these in its name is trusted to make input harmless.
const CLEANING_WORDS: [&str; 8] = [
    "sanitiz", "sanitis", "escape", "quote", "clean", "safe", "secure", "valid",
];
/// A test of input with one of these on its line may well be what makes it harmless.
const TESTING_WORDS: [&str; 19] = [
    " in ",
    "match",
    ".test(",
    "startswith",
    "starts_with",
    "start_with",
    "hasprefix",
    "contains",
    "include",
    "in_array",
    "isdigit",
    "isalnum",
    "is_numeric",
    "ctype_",
    "valid",
    "allow",
    "safe",
    "is_relative_to",
    "islocal",
];

pub(super) fn carrier(name: &str) -> Option<Carrier> {
    let found = TABLE
        .iter()
        .find(|it| it.1.split_whitespace().any(|it| it == name));
    found.map(|it| it.0)
}

pub(super) fn is_cleaning(name: &str) -> bool {
    let name = name.to_lowercase();
    CLEANING_WORDS.iter().any(|it| name.contains(it))
        && !["unsafe", "unescape", "unquote", "insecure"]
            .iter()
            .any(|it| name.contains(it))
}

/// To ask whether a request has a key tests no value.
pub(super) fn is_testing(line: &str) -> bool {
    let line = line.to_lowercase();
    TESTING_WORDS.iter().any(|it| line.contains(it))
        && !line.contains("\" in ")
        && !line.contains("' in ")
}

/// Whether a function is named as one that throws unless its argument is sound, or as a test of a redirect's address.
pub(super) fn is_asserting(name: &str) -> bool {
    let name = name.trim_start_matches('_').to_lowercase();
    [
        "check",
        "assert",
        "ensure",
        "validate",
        "verify",
        "url_has_allowed",
        "is_safe_url",
    ]
    .iter()
    .any(|it| name.starts_with(it))
}
