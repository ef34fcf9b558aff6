//! What was decided about security findings, wherever that is kept.

use std::collections::BTreeMap;

use callweave_notes::book::Decision;
use callweave_notes::{Notes, Triage};

use crate::audited::Reported;
use crate::{Failure, Project};

impl Project {
    /// The latest decision on each fingerprint.
    pub(crate) fn triage(&self) -> Result<BTreeMap<String, Triage>, Failure> {
        if self.hosting.is_none() {
            let notes = Notes::open_existing(&self.notes_folder()?)?;
            return Ok(notes.map(|it| it.triage()).transpose()?.unwrap_or_default());
        }
        let all = self.read_book(|book| Ok(book.decisions()?))?.into_iter();
        let latest = all.map(
            |Decision {
                 fingerprint,
                 verdict,
                 reason,
                 author,
                 decided,
                 ..
             }| {
                let date = format!(
                    "{:.10}",
                    jiff::Timestamp::from_second(decided)
                        .unwrap_or_default()
                        .to_string()
                );
                (
                    fingerprint,
                    Triage {
                        verdict,
                        reason,
                        author,
                        date,
                    },
                )
            },
        );
        Ok(latest.collect())
    }

    pub(crate) fn add_triage(&self, finding: &Reported, triage: &Triage) -> Result<(), Failure> {
        let Reported {
            fingerprint,
            rule,
            file,
            ..
        } = finding;
        if self.hosting.is_none() {
            return Ok(self
                .notes_to_keep()?
                .add_triage(fingerprint, rule, file, triage)?);
        }
        self.write_book(|book| {
            Ok(book.decide(&Decision {
                fingerprint: fingerprint.clone(),
                rule: rule.clone(),
                path: file.clone(),
                verdict: triage.verdict.clone(),
                reason: triage.reason.clone(),
                author: triage.author.clone(),
                decided: book.now / 1_000,
            })?)
        })
    }
}
