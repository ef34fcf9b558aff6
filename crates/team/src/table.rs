//! A command's answer as text.

use serde_json::Value;

/// A wider cell runs on into the next.
const WIDEST_COLUMN: usize = 48;

/// On one line, so that it cannot pass for another row.
fn cell(value: &Value) -> String {
    match value {
        Value::Null => "-".to_owned(),
        Value::Bool(it) => if *it { "yes" } else { "no" }.to_owned(),
        Value::String(text) => text.replace(char::is_control, " "),
        other => other.to_string(),
    }
}

/// Rows are left out to fit `most_bytes`, unless that is 0.
pub fn text_of(answer: &Value, most_bytes: usize) -> String {
    let fields = answer
        .as_object()
        .into_iter()
        .flatten()
        .filter(|it| !["rows", "more"].contains(&&**it.0));
    let mut text: String = fields
        .map(|(name, it)| {
            if name == "notice" {
                format!("{}\n", cell(it))
            } else {
                format!("{name}: {}\n", cell(it))
            }
        })
        .collect();
    let rows = Vec::from_iter(
        answer["rows"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_object),
    );
    let Some(first) = rows.first() else {
        return text
            + if answer["rows"].is_array() {
                "none\n"
            } else {
                ""
            };
    };
    let mut lines = vec![Vec::from_iter(first.keys().cloned())];
    lines.extend(rows.iter().map(|row| row.values().map(cell).collect()));
    let width = |column: usize| {
        lines
            .iter()
            .map(|it| it[column].chars().count())
            .filter(|&it| it <= WIDEST_COLUMN)
            .max()
            .unwrap_or(0)
    };
    let widths = Vec::from_iter((0..first.len()).map(width));
    for (shown, line) in lines.iter().enumerate() {
        let line = Vec::from_iter(
            line.iter()
                .zip(&widths)
                .map(|(it, &width)| format!("{it:width$}")),
        )
        .join("  ");
        if shown > 1 && most_bytes > 0 && text.len() + line.len() > most_bytes {
            return text
                + &format!(
                    "+{} more on this page; raise max_tokens\n",
                    lines.len() - shown
                );
        }
        text += line.trim_end();
        text.push('\n');
    }
    text + if answer["more"] == true {
        "there are more on the next page\n"
    } else {
        ""
    }
}
