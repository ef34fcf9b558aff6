//! Pictures, as SVG. The security policy allows no inline style, so places are attributes and looks are classes.

pub(crate) mod chart;
pub(crate) mod layered;
pub(crate) mod treemap;

fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}
