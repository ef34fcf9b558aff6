//! The functions of Go's templates and of Helm that decide what a manifest holds. Any other gives an unknown value.

use std::sync::Arc;

use callweave_facts::Lines;

use super::value::{MOST_BYTES, Text, Value};
use crate::readers::File;
use crate::readers::settings::HOLE;
use crate::readers::yaml::tree::Tree;

/// No manifest is indented further.
const MOST_INDENT: usize = 80;
/// Maps may share their parts, so a merge is rationed by the keys that it visits.
const MOST_MERGED_KEYS: usize = 2_000;

pub(super) fn call(name: &str, arguments: &[Value]) -> Option<Value> {
    logic(name, arguments)
        .or_else(|| text(name, arguments).map(Value::from))
        .or_else(|| collection(name, arguments))
}

fn logic(name: &str, arguments: &[Value]) -> Option<Value> {
    let number = |it: &Value| it.sure()?.parse::<f64>().ok();
    let truth = match (name, arguments) {
        ("and" | "or" | "coalesce", [.., last]) => {
            let is_and = name == "and";
            let decider = arguments.iter().position(|it| it.truth() == Some(!is_and));
            let passed = &arguments[..decider.unwrap_or(arguments.len() - 1)];
            return match (decider, passed.iter().all(|it| it.truth().is_some())) {
                (None, is_known) => is_known.then(|| last.clone()),
                // Which of them it gives is not known, but it is a true one.
                (Some(_), false) if !is_and => Some(Value::scalar(HOLE)),
                (Some(index), _) => Some(arguments[index].clone()),
            };
        }
        ("default", [fallback, value]) => {
            return Some(if value.truth()? { value } else { fallback }.clone());
        }
        ("ternary", [yes, no, test]) => return Some(if test.truth()? { yes } else { no }.clone()),
        ("required", [_, value]) => return value.truth()?.then(|| value.clone()),
        ("int" | "int64" | "float64", [Value::Nil]) => return Some(Value::scalar(0)),
        ("int" | "int64" | "float64" | "deepCopy" | "default", [value]) => {
            return Some(value.clone());
        }
        ("not" | "empty", [value]) => !value.truth()?,
        ("eq", [a, b]) => a.sure()? == b.sure()?,
        ("ne", [a, b]) => a.sure()? != b.sure()?,
        ("gt", [a, b]) | ("lt", [b, a]) => number(a)? > number(b)?,
        ("ge", [a, b]) | ("le", [b, a]) => number(a)? >= number(b)?,
        ("contains", [part, whole]) => whole.sure()?.contains(part.sure()?),
        ("hasPrefix", [part, whole]) => whole.sure()?.starts_with(part.sure()?),
        ("hasSuffix", [part, whole]) => whole.sure()?.ends_with(part.sure()?),
        ("hasKey", [map, key]) => {
            let key = key.sure()?;
            map.entries()?.iter().any(|it| it.0 == key)
        }
        ("has", [wanted, list]) => {
            let texts: Option<Vec<&str>> = list.elements()?.iter().map(Value::sure).collect();
            texts?.contains(&wanted.sure()?)
        }
        ("kindIs" | "typeIs", [kind, value]) => match (kind.sure()?, value) {
            (_, Value::Unknown | Value::Nil) => return None,
            ("map", _) => matches!(value, Value::Map(_)),
            ("slice", _) => matches!(value, Value::List(_)),
            ("string", Value::Scalar(it)) => {
                number(value).is_none() && it.text.parse::<bool>().is_err()
            }
            ("string", _) => matches!(value, Value::String(_)),
            _ => return None,
        },
        _ => return None,
    };
    Some(Some(truth).into())
}

fn text(name: &str, arguments: &[Value]) -> Option<Text> {
    let (value, before) = arguments.split_last()?;
    let given = value.printed();
    let text = given.text.as_str();
    let mut made = Text::new("");
    match (name, before) {
        ("toYaml", []) => value.write_yaml(0, &mut made),
        ("quote" | "squote", []) => made = given.quoted(),
        ("toString", []) => made = given.changed(text),
        ("lower", []) => made = given.changed(text.to_lowercase()),
        ("upper", []) => made = given.changed(text.to_uppercase()),
        ("trim", []) => {
            let dropped = text[..text.len() - text.trim_start().len()].matches('\n');
            made = given.changed(text.trim());
            made.origins
                .drain(..dropped.count().min(made.origins.len()));
        }
        ("trimSuffix", [end]) => {
            made = given.changed(text.strip_suffix(end.sure()?).unwrap_or(text))
        }
        ("trimPrefix", [start]) => {
            made = given.changed(text.strip_prefix(start.sure()?).unwrap_or(text));
        }
        ("trunc", [length]) => {
            made = given.changed(&text[..text.floor_char_boundary(length.sure()?.parse().ok()?)]);
        }
        ("replace", [old, new]) if text.len() * new.size() < MOST_BYTES => {
            made = given.changed(text.replace(old.sure()?, new.sure()?));
        }
        ("indent" | "nindent", [width]) => {
            let width = width.sure()?.parse::<usize>().ok()?.min(MOST_INDENT);
            let start = format!("\n{:width$}", "");
            made.push(&Text::new(&start[usize::from(name == "indent")..]));
            made.push(&given.changed(text.replace('\n', &start)));
        }
        ("join", [between]) if between.size() * value.size() < MOST_BYTES => {
            for (index, element) in value.elements()?.iter().enumerate() {
                if index > 0 {
                    made.push(&between.printed());
                }
                made.push(&element.printed());
                (made.text.len() <= MOST_BYTES).then_some(())?;
            }
        }
        ("print", _) => arguments.iter().for_each(|it| made.push(&it.printed())),
        ("printf", _) => {
            let mut pieces = arguments[0].sure()?.split('%');
            made.push(&Text::new(pieces.next()?));
            for (piece, index) in pieces.zip(1..) {
                made.push(&arguments.get(index)?.printed());
                made.push(&Text::new(piece.strip_prefix(['s', 'v', 'd'])?));
            }
        }
        _ => return None,
    }
    Some(made)
}

fn collection(name: &str, arguments: &[Value]) -> Option<Value> {
    let list = |elements: Vec<Value>| Value::List(Arc::new(elements));
    Some(match (name, arguments) {
        ("list" | "tuple", _) => list(arguments.to_vec()),
        ("prepend" | "mustPrepend", [held, first]) => {
            list([std::slice::from_ref(first), held.elements()?].concat())
        }
        ("append" | "mustAppend", [held, last]) => {
            list([held.elements()?, std::slice::from_ref(last)].concat())
        }
        ("concat", _) => {
            let lists: Option<Vec<_>> = arguments.iter().map(Value::elements).collect();
            list(lists?.concat())
        }
        ("len", [Value::List(it)]) => Value::scalar(it.len()),
        ("len", [map]) => Value::scalar(map.entries()?.len()),
        ("dict", _) => {
            let pairs = arguments.as_chunks().0.iter();
            let entries = pairs.map(|[key, value]| Some((key.sure()?, value.clone())));
            Value::map(entries.collect::<Option<Vec<_>>>()?)
        }
        ("index" | "get", [holder, keys @ ..]) => {
            keys.iter()
                .try_fold(holder.clone(), |holder, key| match &holder {
                    Value::List(it) => it.get(key.sure()?.parse::<usize>().ok()?).cloned(),
                    _ => Some(holder.member(key.sure()?)),
                })?
        }
        ("omit" | "unset" | "pick", [map, keys @ ..]) => {
            let keys: Vec<&str> = keys.iter().map(Value::sure).collect::<Option<_>>()?;
            let entries = map
                .entries()?
                .iter()
                .map(|it| (it.0.as_str(), it.1.clone()));
            Value::map(entries.filter(|it| keys.contains(&it.0) == (name == "pick")))
        }
        ("set", [map, key, value]) => {
            let key = key.sure()?;
            let others = map.entries()?.iter().filter(|it| it.0 != key);
            let others = others.map(|it| (it.0.as_str(), it.1.clone()));
            Value::map(others.chain([(key, value.clone())]))
        }
        ("merge" | "mustMerge" | "mergeOverwrite" | "mustMergeOverwrite", [first, rest @ ..]) => {
            let mut ration = MOST_MERGED_KEYS;
            rest.iter().try_fold(first.clone(), |held, next| {
                match name.ends_with("Overwrite") {
                    true => merged(next, &held, &mut ration),
                    false => merged(&held, next, &mut ration),
                }
            })?
        }
        ("fromYaml", [text]) => {
            let mut value = parsed(text.sure()?)?;
            // Its lines are not those of the chart's values.
            value.forget_lines();
            value
        }
        _ => return None,
    })
}

fn merged(strong: &Value, weak: &Value, ration: &mut usize) -> Option<Value> {
    let mut entries = strong.entries()?.to_vec();
    for (key, value) in weak.entries()? {
        *ration = ration.checked_sub(1)?;
        match entries.iter_mut().find(|it| it.0 == *key) {
            Some((_, held @ Value::Map(_))) => *held = merged(held, value, ration)?,
            Some(_) => {}
            None => entries.push((key.clone(), value.clone())),
        }
    }
    Some(Value::Map(Arc::new(entries)))
}

/// The first document of some YAML. `None` if the text is not valid.
pub(super) fn parsed(text: &str) -> Option<Value> {
    let lines = Lines::new(text);
    let tree = Tree::parse(File {
        path: "",
        folder: "",
        text,
        lines: &lines,
    });
    let value = tree
        .roots()
        .next()
        .map_or(Value::Nil, |it| Value::of(it, 0));
    (tree.fault.is_none() && !tree.is_exhausted()).then_some(value)
}
