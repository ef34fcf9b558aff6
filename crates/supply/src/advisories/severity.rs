//! How bad a flaw is: by its CVSS 3 base score, else by the word that its database gives.

use serde::Serialize;

use super::record::{Affected, Record};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Low,
    Medium,
    High,
    Critical,
}

#[derive(Clone, Debug, Serialize)]
pub struct Cvss {
    pub vector: String,
    /// The base score, from 0 to 10.
    pub score: f64,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::Critical => "critical",
        }
    }

    pub(super) fn stated(record: &Record, entry: &Affected) -> Option<Self> {
        let places = [
            &entry.ecosystem_specific,
            &entry.database_specific,
            &record.database_specific,
        ];
        let word = places.iter().find_map(|it| it["severity"].as_str())?;
        match word.to_ascii_lowercase().as_str() {
            "low" => Some(Self::Low),
            "medium" | "moderate" => Some(Self::Medium),
            "high" => Some(Self::High),
            "critical" => Some(Self::Critical),
            _ => None,
        }
    }
}

impl Cvss {
    /// The weights and the formula are those of CVSS 3.1, section 7.
    pub(super) fn parse(vector: &str) -> Option<Self> {
        let metrics = vector.strip_prefix("CVSS:3.")?.split('/');
        let metrics = Vec::from_iter(metrics.filter_map(|it| it.split_once(':')));
        let value = |name| metrics.iter().find(|it| it.0 == name).map(|it| it.1);
        let weight = |name, weights: &[(&str, f64)]| {
            let value = value(name)?;
            weights.iter().find(|it| it.0 == value).map(|it| it.1)
        };
        let changes_scope = value("S").filter(|it| ["U", "C"].contains(it))? == "C";
        let (low, high) = if changes_scope {
            (0.68, 0.5)
        } else {
            (0.62, 0.27)
        };
        let exploitability = 8.22
            * weight("AV", &[("N", 0.85), ("A", 0.62), ("L", 0.55), ("P", 0.2)])?
            * weight("AC", &[("L", 0.77), ("H", 0.44)])?
            * weight("PR", &[("N", 0.85), ("L", low), ("H", high)])?
            * weight("UI", &[("N", 0.85), ("R", 0.62)])?;
        let spared = |name| Some(1.0 - weight(name, &[("H", 0.56), ("L", 0.22), ("N", 0.0)])?);
        let harm = 1.0 - spared("C")? * spared("I")? * spared("A")?;
        let sum = match changes_scope {
            _ if harm <= 0.0 => 0.0,
            true => 1.08 * (7.52 * (harm - 0.029) - 3.25 * (harm - 0.02).powi(15) + exploitability),
            false => 6.42 * harm + exploitability,
        };
        Some(Self {
            vector: vector.to_owned(),
            score: ((sum.min(10.0) * 100_000.0).round() / 10_000.0).ceil() / 10.0,
        })
    }

    pub fn severity(&self) -> Severity {
        match self.score {
            9.0.. => Severity::Critical,
            7.0.. => Severity::High,
            4.0.. => Severity::Medium,
            _ => Severity::Low,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn base_scores() {
        for (metrics, expected) in [
            ("3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H", Some(9.8)),
            ("3.1/AV:N/AC:L/PR:N/UI:N/S:C/C:H/I:H/A:H/E:U", Some(10.0)),
            ("3.0/AV:N/AC:L/PR:L/UI:R/S:C/C:L/I:L/A:N", Some(5.4)),
            ("3.1/A:N/I:N/C:L/S:U/UI:R/PR:H/AC:H/AV:P", Some(1.6)),
            ("3.1/AV:N/AC:L/PR:N/UI:N/S:C/C:N/I:N/A:N", Some(0.0)),
            ("3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H", None),
            ("4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H", None),
        ] {
            let found = Cvss::parse(&format!("CVSS:{metrics}"));
            assert_eq!(found.map(|it| it.score), expected, "{metrics}");
        }
    }
}
