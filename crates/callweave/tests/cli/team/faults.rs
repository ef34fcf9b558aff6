//! Many processes, and what their deaths may not cost.

use std::collections::BTreeSet;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, RwLock};

use serde_json::json;

use super::firm::Firm;
use super::services::{Bucket, until};
use crate::scratch::places;

const REPOSITORIES: usize = 100;
const WORKER: [&str; 3] = ["--only-work", "--lease", "4"];
const SERVER: [&str; 2] = ["--workers", "0"];

/// Whether the server said that it was stored.
fn remember(address: &str, key: &str, text: &str) -> bool {
    let body = json!({ "text": text }).to_string();
    let request = format!(
        "POST /api/v1/repos/r0/remember HTTP/1.0\r\n{key}\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    );
    let mut reply = String::new();
    let sent = TcpStream::connect(address).and_then(|mut it| {
        it.write_all(request.as_bytes())
            .and_then(|()| it.read_to_string(&mut reply))
    });
    sent.is_ok() && reply.starts_with("HTTP/1.0 200")
}

#[test]
#[ignore = "needs PostgreSQL and SeaweedFS on PATH; .ci/run installs them"]
fn kills_and_a_restart_lose_no_job_and_no_note_and_publish_nothing_twice() {
    let (mut firm, bucket) = (Firm::new(), Bucket::start());
    firm.variables.extend(bucket.variables.clone());
    let key = firm.user("ada", "admin");
    let mut servers = [(); 2].map(|()| firm.start(&SERVER));
    for number in 0..REPOSITORIES {
        firm.git.push(
            &format!("r{number}"),
            &[("a.py", &format!("def f{number}(): pass\n"))],
        );
        let added = json!({ "url": format!("{}/r{number}", firm.git.url), "minutes": 0 });
        servers[number % 2]
            .send("POST /api/v1/team/repo/add", &[&key], &added.to_string())
            .json(200);
    }
    let mut workers = [(); 2].map(|()| firm.start(&WORKER));
    let count = |rows: &str| {
        firm.postgres
            .sql(&format!("SELECT count(*) FROM {rows}"))
            .parse::<usize>()
            .unwrap()
    };
    let published = |least: usize| {
        until("more snapshots", || {
            (count("repos WHERE published IS NOT NULL") >= least).then_some(())
        })
    };
    published(5);

    let addresses = RwLock::new(servers.each_ref().map(|it| it.address.clone()));
    let (stored, is_over) = (Mutex::new(BTreeSet::new()), AtomicBool::new(false));
    std::thread::scope(|scope| {
        for writer in 0..2 {
            let (addresses, stored, is_over, key) = (&addresses, &stored, &is_over, &key);
            scope.spawn(move || {
                for text in (0..2_000)
                    .map(|it| format!("note {writer}-{it}"))
                    .take_while(|_| !is_over.load(Ordering::Relaxed))
                {
                    let address = addresses.read().unwrap()[writer].clone();
                    if remember(&address, key, &text) {
                        stored.lock().unwrap().insert(text);
                    }
                    std::thread::sleep(std::time::Duration::from_millis(40));
                }
            });
        }
        // Both workers are surely within a job: each waits for the git host.
        let gate = firm.git.gate.write().unwrap();
        let asked = firm.git.heads.lock().unwrap().len();
        until("a held fetch", || {
            firm.git.heads.lock().unwrap()[asked..]
                .iter()
                .any(|it| it.starts_with("POST"))
                .then_some(())
        });
        workers = [(); 2].map(|()| firm.start(&WORKER));
        drop(gate);
        for (round, least) in [20, 35, 50, 65, 80].into_iter().enumerate() {
            published(least);
            workers[round % 2] = firm.start(&WORKER);
            // This request has half of its body.
            let mut cut = servers[round % 2].begin("POST /api/v1/repos/r0/remember", &[&key], 100);
            cut.write_all(br#"{"text": "cut"#).unwrap();
            servers[round % 2] = firm.start(&SERVER);
            addresses.write().unwrap()[round % 2].clone_from(&servers[round % 2].address);
            if round % 2 == 1 {
                firm.postgres.crash_and_restart();
            }
        }
        firm.settle();
        is_over.store(true, Ordering::Relaxed);
    });

    assert_eq!(
        [
            count("repos WHERE published IS NOT NULL AND problem IS NULL"),
            count("syncs"),
            count("symbols")
        ],
        [REPOSITORIES; 3]
    );
    assert!(count("repos WHERE turn > 1") > 0, "no job was cut short");
    assert_eq!(count("litter JOIN syncs USING (object)"), 0);
    for number in 0..REPOSITORIES {
        let shown = servers[number % 2]
            .send(
                &format!("GET /api/v1/repos/r{number}/show?targets=a.py"),
                &[&key],
                "",
            )
            .json(200);
        assert_eq!(
            places(&shown["targets"][0]["outline"], &["name"]),
            [format!("a.py:1 f{number}")]
        );
    }
    let recalled = servers[0]
        .send("GET /api/v1/repos/r0/recall?limit=10000", &[&key], "")
        .json(200);
    let texts = Vec::from_iter(
        recalled["notes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["text"].as_str().unwrap().to_owned()),
    );
    let (kept, stored) = (
        BTreeSet::from_iter(texts.clone()),
        stored.into_inner().unwrap(),
    );
    assert!(
        stored.len() > 10 && kept.is_superset(&stored) && kept.len() == texts.len(),
        "{} stored, {} kept",
        stored.len(),
        kept.len()
    );
}
