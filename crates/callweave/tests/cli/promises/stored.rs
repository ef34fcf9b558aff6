//! Files as the first release took and wrote them.

use std::fs;
use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use crate::scratch::{Scratch, assert_has, files_of, places};

const SETTINGS: &str = ".config/callweave/callweave.toml";

fn stored() -> Scratch {
    let project = Scratch::new(&[]);
    let hash = |path: &Path| format!("{:016x}", xxh3_64(path.as_os_str().as_encoded_bytes()));
    let page = include_str!("../../stored/home.page")
        .replace("{HOME}", project.home.to_str().unwrap())
        .replace("{PROJECT}", &hash(&project.root))
        .replace("{SETTINGS}", &hash(&project.home.join(".claude.json")));
    for (path, text) in files_of(&page) {
        // A model's marker has no line end.
        let is_marker = path.contains("/models/");
        project.write(path, if is_marker { text.trim_end() } else { &text });
    }
    project
}

/// Without the user's settings, which name services.
fn offline() -> Scratch {
    let project = stored();
    fs::remove_file(project.home.join(SETTINGS)).unwrap();
    project
}

#[test]
fn every_setting_is_taken() {
    for setting in stored().json(&["doctor", "--config"])["settings"]
        .as_array()
        .unwrap()
    {
        assert!(
            setting["origin"].is_string(),
            "set it in home.page: {setting}"
        );
    }
}

#[test]
fn a_project_s_rules_and_exclusions_hold() {
    let project = offline();
    assert_eq!(project.files_with_needle(), ["web.py"]);
    assert_eq!(
        places(&project.json(&["boundaries"])["violations"], &[]),
        ["domain.py:1", "web.py:1"]
    );
    let audit = project.json(&["audit"]);
    assert_eq!(
        places(&audit["findings"], &["rule", "severity"]),
        ["web.py:6 raw-report high"]
    );
    assert_eq!(places(&audit["suppressed"], &[]), ["web.py:10"]);
}

#[test]
fn a_project_s_token_leads_to_its_notes() {
    let project = offline();
    project.text(&["remember", "In cents"]);
    let store = ".local/share/callweave/projects/98e98d5a6ec0e0e23beb94459ded4e2e/notes.db";
    assert!(project.home.join(store).exists());
}

#[test]
fn the_pulled_models_and_the_counts_are_found() {
    let project = offline();
    let shown = &project.json(&["stats", "--days", "36500"])["tools"]["show"];
    assert_eq!(
        ["calls", "then_read", "then_edited"].map(|it| &shown[it]),
        [1, 1, 1]
    );
    for (other, pulled) in [("model", "owner/reranker"), ("reranker", "owner/embedder")] {
        project.configure(&format!("{other} = 'none'"));
        assert_has(&project.run(&["model", "status"]).stderr, pulled);
    }
}

#[test]
fn uninstalling_puts_the_kept_copy_back() {
    let project = offline();
    project.text(&["uninstall", "claude"]);
    assert_eq!(
        fs::read_to_string(project.home.join(".claude.json")).unwrap(),
        "{ \"theme\":\"dark\" }\n"
    );
}
