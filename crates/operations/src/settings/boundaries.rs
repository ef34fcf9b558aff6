//! The `boundaries` table.

use callweave_health::Paths;
use callweave_health::architecture::boundaries::{Denial, Layer, Rules, Side};
use toml::{Table, Value};

use super::values::{check_keys, texts};

/// Every file is held against every rule.
const MOST_RULES: usize = 1_000;

pub(super) fn rules(value: &Value) -> Result<Rules, String> {
    let table = value
        .as_table()
        .ok_or("must be a table with `layers` and `deny`")?;
    check_keys(table, &["layers", "deny"])?;
    let mut rules = Rules::default();
    for (entry, number) in entries(table, "layers")?.into_iter().zip(1..) {
        let layer = layer(entry, &rules.layers).map_err(|it| format!("layer {number} {it}"))?;
        rules.layers.push(layer);
    }
    for (entry, number) in entries(table, "deny")?.into_iter().zip(1..) {
        let denial =
            denial(entry, &rules.layers).map_err(|it| format!("deny rule {number} {it}"))?;
        rules.denials.push(denial);
    }
    Ok(rules)
}

fn entries<'t>(table: &'t Table, key: &str) -> Result<Vec<&'t Table>, String> {
    let entries: Option<Vec<&Table>> = match table.get(key) {
        None => Some(Vec::new()),
        Some(Value::Array(all)) => all.iter().map(Value::as_table).collect(),
        Some(one) => one.as_table().map(|it| vec![it]),
    };
    match entries {
        Some(all) if all.len() <= MOST_RULES => Ok(all),
        Some(_) => Err(format!("has more than {MOST_RULES} entries under `{key}`")),
        None => Err(format!(
            "must start each entry of `{key}` with [[boundaries.{key}]]"
        )),
    }
}

fn list(entry: &Table, key: &str) -> Result<Vec<String>, String> {
    entry
        .get(key)
        .map_or(Ok(Vec::new()), texts)
        .map_err(|it| format!("has a `{key}` that {it}"))
}

fn line(entry: &Table, key: &str) -> Option<String> {
    let words = entry.get(key)?.as_str()?.split_whitespace();
    Some(Vec::from_iter(words).join(" ")).filter(|it| !it.is_empty())
}

fn layer(entry: &Table, above: &[Layer]) -> Result<Layer, String> {
    check_keys(entry, &["name", "paths", "reason"])?;
    let name = line(entry, "name").ok_or("needs a `name`")?;
    if above.iter().any(|it| it.name == name) {
        return Err(format!("repeats the name `{}`", name.escape_debug()));
    }
    let paths = Some(list(entry, "paths")?)
        .filter(|it| !it.is_empty())
        .ok_or("needs `paths`")?;
    Ok(Layer {
        name,
        paths: Paths::new(&paths)?,
        reason: line(entry, "reason"),
    })
}

fn denial(entry: &Table, layers: &[Layer]) -> Result<Denial, String> {
    check_keys(entry, &["from", "to", "packages", "except", "reason"])?;
    let side = |key: &str| -> Result<Side, String> {
        let layer = |name: &String| layers.iter().position(|it| it.name == *name);
        let mut given = list(entry, key)?;
        let layers = given.iter().filter_map(layer).collect();
        given.retain(|it| layer(it).is_none());
        Ok(Side {
            layers,
            paths: Paths::new(&given)?,
        })
    };
    let packages = list(entry, "packages")?;
    if list(entry, "from")?.is_empty() {
        return Err("needs `from`".to_owned());
    } else if list(entry, "to")?.is_empty() && packages.is_empty() {
        return Err("needs `to` or `packages`".to_owned());
    }
    Ok(Denial {
        from: side("from")?,
        to: side("to")?,
        packages,
        except: side("except")?,
        reason: line(entry, "reason").ok_or("needs a `reason`, which whoever breaks it is told")?,
    })
}
