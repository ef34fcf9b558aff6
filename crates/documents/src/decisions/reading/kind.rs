//! Whether a page is a record, and of which kind. One sign is rarely enough: docs have a `status` too.

use super::fields::Sheet;
use super::page::{label_of, words_of};
use super::status::Stated;
use super::{CONTEXTS, DECISIONS};
use crate::decisions::candidates::{is_numbered, kind_by_folder, stem_of};
use crate::decisions::numbers::{date_at, is_among, numbers_in};
use crate::decisions::{RecordKind, Status};

pub(super) struct Signs<'s> {
    pub path: &'s str,
    pub title: &'s str,
    pub sheet: &'s Sheet,
    pub stated: Option<&'s Stated>,
    pub has_scope: bool,
}

impl Signs<'_> {
    pub fn kind(&self) -> Option<RecordKind> {
        if self.is_template() {
            return None;
        }
        let (sheet, stem) = (self.sheet, stem_of(self.path));
        let has_status = self.stated.is_some_and(|it| it.status > Status::Unknown);
        let (decides, has_context) = (sheet.has_section(&DECISIONS), sheet.has_section(&CONTEXTS));
        let is_numbered = is_numbered(stem);
        let has_number = is_numbered && date_at(stem).is_none();
        let folder = kind_by_folder(self.path);
        let is_adr = match folder {
            Some(RecordKind::Adr) if is_numbered => {
                self.stated.is_some()
                    || decides
                    || has_context
                    || has_number && self.path.to_lowercase().contains("adr")
            }
            Some(RecordKind::Adr) => {
                decides && has_context || has_status && (decides || has_context)
            }
            _ => {
                has_status
                    && decides
                    && (has_number || has_context && sheet.has_section(&["consequences"]))
                    || sheet.has_section(&["decision outcome"])
                        && sheet.has_section(&["considered options"])
            }
        };
        let is_rfc = has_number && self.has_rfc_header()
            || folder == Some(RecordKind::Rfc)
                && (has_status
                    || self.has_rfc_header()
                    || has_number && sheet.has_section(&["summary", "motivation"]));
        let by_id = self.kind_by_id().filter(|&it| {
            has_status
                || decides
                || folder == Some(it)
                    && sheet.heading.is_some()
                    && numbers_in(stem).all(|it| it.may_be_local())
        });
        self.kind_by_type().or(by_id).or(match folder {
            _ if is_rfc => Some(RecordKind::Rfc),
            Some(RecordKind::Standard)
                if has_status || self.has_scope || self.lays_down_rules() =>
            {
                folder
            }
            _ if is_adr => Some(RecordKind::Adr),
            _ if self.is_runbook(folder) => Some(RecordKind::Runbook),
            _ => None,
        })
    }

    /// A record that has a number of its own may have been left half filled in.
    fn is_template(&self) -> bool {
        let is_placeholder = [("{", "}"), ("[", "]"), ("<", ">")].iter().any(|it| {
            self.title.starts_with(it.0)
                && self.title.ends_with(it.1)
                && self.title.matches(it.0).count() == 1
        });
        let has_own_number = stem_of(self.path).contains(|it: char| ('1'..='9').contains(&it));
        is_placeholder || !has_own_number && self.stated.is_some_and(|it| it.is_blank)
    }

    fn kind_by_type(&self) -> Option<RecordKind> {
        let fields = self.sheet.fields.iter().filter(|it| it.is_front_matter);
        let mut types = fields.filter(|it| ["type", "kind", "doc type"].contains(&&*it.label));
        // `type: standard` also names a page's layout.
        let is_backed =
            self.has_scope || self.stated.is_some() || kind_by_folder(self.path).is_some();
        types.find_map(|it| match &*label_of(&it.value.text) {
            "adr" | "decision record" | "architecture decision record" => Some(RecordKind::Adr),
            "decision" if is_backed => Some(RecordKind::Adr),
            "rfc" => Some(RecordKind::Rfc),
            "standard" if is_backed => Some(RecordKind::Standard),
            "runbook" => Some(RecordKind::Runbook),
            _ => None,
        })
    }

    fn kind_by_id(&self) -> Option<RecordKind> {
        let names = [
            stem_of(self.path),
            self.title,
            self.sheet.value(&["id"]).unwrap_or_default(),
        ];
        let mut ids = names.into_iter().filter_map(|it| {
            numbers_in(it)
                .next()
                .filter(|it| it.range.start == 0 && it.may_be_local())
        });
        ids.find_map(|id| {
            words_of(id.series).find_map(|it| match &*it {
                "adr" => Some(RecordKind::Adr),
                "rfc" => Some(RecordKind::Rfc),
                _ => None,
            })
        })
    }

    /// That of Rust's RFCs, and of the projects that copied its process.
    fn has_rfc_header(&self) -> bool {
        let has = |labels: &[&str]| self.sheet.value(labels).is_some();
        has(&["rfc pr"]) || has(&["start date"]) && has(&["stage", "feature name"])
    }

    /// A folder of standards may also describe those of others, such as OAuth.
    fn lays_down_rules(&self) -> bool {
        let mut passages = self.sheet.sections.iter().flat_map(|it| &it.passages);
        words_of(self.title).any(|it| is_among(&it, "standard standards conventions"))
            || passages.any(|it| it.text.contains("MUST ") || it.text.contains("SHALL "))
    }

    fn is_runbook(&self, folder: Option<RecordKind>) -> bool {
        let title = self.title.to_lowercase();
        let is_about_them = title.contains("runbooks") || title.contains(" a runbook");
        let is_titled = title
            .strip_prefix("runbook")
            .is_some_and(|it| it.trim_start().starts_with([':', '-', '–', '—']));
        let is_named =
            words_of(stem_of(self.path)).any(|it| it == "runbook") && title.ends_with("runbook");
        !is_about_them && (folder == Some(RecordKind::Runbook) || is_titled || is_named)
    }
}
