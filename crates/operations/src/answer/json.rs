use serde::Serialize;
use serde_json::Value;

use super::most_that_fits;

/// One object on one line. To fit a limit, every list is cut to the same length and `truncated` is set.
pub(super) fn fit(answer: &impl Serialize, bytes: Option<usize>) -> String {
    let whole = serde_json::to_string(answer).expect("answers hold only plain data") + "\n";
    let Some(bytes) = bytes.filter(|&bytes| whole.len() > bytes) else {
        return whole;
    };
    let whole = serde_json::to_value(answer).expect("answers hold only plain data");
    most_that_fits(bytes, |room| {
        let mut cut = shortened(&whole, room);
        cut["truncated"] = true.into();
        format!("{cut}\n")
    })
}

fn shortened(value: &Value, room: usize) -> Value {
    match value {
        Value::Array(items) => items
            .iter()
            .take(room)
            .map(|it| shortened(it, room))
            .collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(name, it)| (name.clone(), shortened(it, room)))
            .collect(),
        other => other.clone(),
    }
}
