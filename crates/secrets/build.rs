//! Gathers the `secret` sections of the built-in rules, so that masking need not parse their guides and examples.

use std::path::Path;
use std::{env, fs, io};

const RULES: &str = "../security/rules/secrets";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={RULES}");
    let paths = fs::read_dir(RULES)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
    paths.retain(|it| it.extension().is_some_and(|it| it == "yaml"));
    paths.sort();
    let mut patterns = String::new();
    for path in paths {
        let text = fs::read_to_string(path)?;
        let section = text.lines().skip_while(|it| *it != "secret:").skip(1);
        for line in section.take_while(|it| it.is_empty() || it.starts_with(' ')) {
            patterns.extend([line, "\n"]);
        }
    }
    let folder = env::var_os("OUT_DIR").unwrap_or_default();
    fs::write(Path::new(&folder).join("patterns.yaml"), patterns)
}
