//! PostgreSQL and an S3-compatible server, each in a temporary folder and on loopback.

use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::scratch::Outcome;

/// Turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(300);
const NOBODY: u32 = 65_534;

#[track_caller]
pub fn until<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "this never came: {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// Below the ports that the system hands out, so that no connection takes it while a server restarts.
pub fn free_port() -> u16 {
    until("a free port", || {
        Some(fastrand::u16(10_000..30_000))
            .filter(|&it| TcpListener::bind(("127.0.0.1", it)).is_ok())
    })
}

pub struct Postgres {
    folder: TempDir,
    pub url: String,
}

impl Postgres {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        // It refuses to run as root.
        if folder.path().metadata().unwrap().uid() == 0 {
            chown(folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let mut postgres = Self {
            folder,
            url: String::new(),
        };
        let settings = [
            "listen_addresses=127.0.0.1",
            "unix_socket_directories=",
            "fsync=off",
        ];
        let settings = settings.into_iter().flat_map(|it| ["--set", it]);
        postgres.run(
            "initdb",
            &Vec::from_iter(
                [
                    "--username=callweave",
                    "--auth=trust",
                    "--encoding=UTF8",
                    "--no-sync",
                ]
                .into_iter()
                .chain(settings),
            ),
        );
        // A start can fail, as when another test has taken the port meanwhile.
        let port = [(); 5].map(|()| free_port()).into_iter().find(|port| {
            let arguments = ["start", "--log=log", &format!("--options=-p {port}")];
            Outcome::of(&mut postgres.command("pg_ctl", &arguments)).code == 0
        });
        let log = std::fs::read_to_string(postgres.folder.path().join("log")).unwrap();
        postgres.url = format!(
            "postgres://callweave@127.0.0.1:{}/postgres",
            port.expect(&log)
        );
        postgres
    }

    fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let (mut command, owner) = (
            Command::new(program),
            self.folder.path().metadata().unwrap(),
        );
        command
            .args(arguments)
            .current_dir(&self.folder)
            .env("PGDATA", "data")
            .env("HOME", self.folder.path())
            .uid(owner.uid())
            .gid(owner.gid());
        command
    }

    fn run(&self, program: &str, arguments: &[&str]) -> String {
        let outcome = Outcome::of(&mut self.command(program, arguments));
        assert_eq!(outcome.code, 0, "{outcome:#?}");
        outcome.stdout
    }

    /// With no clean shutdown, so that it has to recover.
    pub fn crash_and_restart(&self) {
        self.run("pg_ctl", &["restart", "--mode=immediate", "--log=log"]);
    }

    pub fn sql(&self, query: &str) -> String {
        self.run(
            "psql",
            &[
                &self.url,
                "--no-psqlrc",
                "--tuples-only",
                "--no-align",
                "--command",
                query,
            ],
        )
        .trim()
        .to_owned()
    }

    pub fn dump(&self) -> String {
        self.run("pg_dump", &[&self.url, "--data-only"])
    }

    /// As the manual says to back up and restore. Gives the copy's address.
    pub fn restored_copy(&self) -> String {
        self.run("pg_dump", &[&self.url, "--format=custom", "--file=backup"]);
        self.sql("CREATE DATABASE restored");
        let url = format!("{}restored", self.url.trim_end_matches("postgres"));
        self.run(
            "pg_restore",
            &["--dbname", &url, "--no-owner", "--exit-on-error", "backup"],
        );
        url
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.command("pg_ctl", &["stop", "--mode=immediate"])
            .output()
            .ok();
    }
}

/// SeaweedFS, which checks signatures.
pub struct Bucket {
    process: Child,
    folder: TempDir,
    pub variables: Vec<(String, String)>,
}

impl Bucket {
    pub fn start() -> Self {
        let (folder, ports) = (tempfile::tempdir().unwrap(), [(); 8].map(|()| free_port()));
        let names = ["s3.port", "master.port", "volume.port", "filer.port"]
            .into_iter()
            .flat_map(|it| [it.to_owned(), format!("{it}.grpc")]);
        let variables = [
            ("AWS_ACCESS_KEY_ID", "test-key"),
            ("AWS_SECRET_ACCESS_KEY", "test-secret"),
            (
                "AWS_ENDPOINT_URL",
                &format!("http://127.0.0.1:{}", ports[0]),
            ),
        ];
        let mut command = Command::new("weed");
        command.args([
            "server",
            "-s3",
            "-dir=.",
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            "-master.volumeSizeLimitMB=64",
            "-volume.max=32",
        ]);
        command
            .args(["-master.telemetry=false", "-s3.port.iceberg=0"])
            .args(
                names
                    .zip(ports)
                    .map(|(name, port)| format!("-{name}={port}")),
            );
        command
            .current_dir(&folder)
            .env("HOME", folder.path())
            .envs(variables)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let variables = variables
            .into_iter()
            .chain([("CALLWEAVE_STORE", "s3://snapshots/of/tests")])
            .map(|it| (it.0.to_owned(), it.1.to_owned()));
        let bucket = Self {
            process: command.spawn().unwrap(),
            folder,
            variables: variables.collect(),
        };
        until("the S3 server", || {
            TcpStream::connect(("127.0.0.1", ports[0])).ok()
        });
        let mut shell = Command::new("weed");
        shell
            .args([
                "shell",
                &format!("-master=127.0.0.1:{}.{}", ports[2], ports[3]),
            ])
            .env("HOME", bucket.folder.path());
        until("the bucket", || {
            Outcome::given(&mut shell, b"s3.bucket.create -name snapshots\n")
                .stdout
                .contains("created")
                .then_some(())
        });
        bucket
    }
}

impl Drop for Bucket {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
