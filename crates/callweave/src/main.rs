//! The `callweave` command: arguments in, an answer and an exit code out.

mod progress;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use callweave_agents::Setup;
use callweave_cli::arguments::{Action, Arguments, Mcp};
use callweave_operations::{Failure, Format, Project, Request};

use crate::progress::Bar;

/// Parsers make many small allocations, and are about a quarter faster with this.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const NOT_FOUND: u8 = 1;
const FAILED: u8 = 2;

fn main() -> ExitCode {
    let Arguments { folder, action } = Arguments::parse();
    let outcome = match action {
        Action::Answer(request, format) => answer(&*request, folder.as_deref(), format),
        Action::SetUp(setup, json) => set_up(&setup, folder.as_deref(), json),
        Action::Completions(completions) => completions
            .text()
            .and_then(|it| print(&it))
            .map(|()| ExitCode::SUCCESS),
        Action::Hook(hook) => {
            print(&hook.run(folder)).ok();
            Ok(ExitCode::SUCCESS)
        }
        Action::Serve(serve, json) => serve
            .run(folder.as_deref(), |address, names| {
                announce(address, &names, json)
            })
            .map(|()| ExitCode::SUCCESS),
        Action::Report(report, json) => {
            let written =
                Project::open(folder.as_deref()).and_then(|it| report.run(it.root().clone(), json));
            written.map_or_else(
                |it| fail(&it, json),
                |it| print(&it).map(|()| ExitCode::SUCCESS),
            )
        }
        Action::Admin(admin, json) => match admin.run() {
            Ok(answer) if json => print(&format!("{answer}\n")).map(|()| ExitCode::SUCCESS),
            Ok(answer) => print(&callweave_team::text_of(&answer, 0)).map(|()| ExitCode::SUCCESS),
            Err(failure) => fail(&failure, json),
        },
        Action::Mcp(Mcp { toolsets, remote }) => {
            let options = callweave_server::Options {
                folder,
                toolsets,
                remote,
            };
            callweave_server::serve_stdio(options).map(|()| ExitCode::SUCCESS)
        }
    };
    outcome.unwrap_or_else(|cause| {
        complain(&cause);
        FAILED.into()
    })
}

fn set_up(setup: &Setup, folder: Option<&Path>, json: bool) -> io::Result<ExitCode> {
    let outcome = setup.run(folder, &Bar::new());
    print(&if json {
        format!("{}\n", outcome.json)
    } else {
        outcome.text
    })?;
    outcome.errors.iter().for_each(|it| complain(it));
    Ok(match (outcome.errors.is_empty(), outcome.found_faults) {
        (false, _) => FAILED.into(),
        (_, true) => NOT_FOUND.into(),
        _ => ExitCode::SUCCESS,
    })
}

fn answer(request: &dyn Request, folder: Option<&Path>, format: Format) -> io::Result<ExitCode> {
    let folder = folder.or((!request.needs_project()).then_some(Path::new(".")));
    let reply =
        Project::open(folder).and_then(|project| request.answer(&project, format, &Bar::new()));
    match reply {
        Ok(reply) if reply.is_success => print(&reply.text).map(|()| ExitCode::SUCCESS),
        Ok(reply) => print(&reply.text).map(|()| NOT_FOUND.into()),
        Err(failure) => fail(&failure, format.json),
    }
}

fn announce(address: &str, names: &[String], json: bool) {
    let text = match json {
        true => format!(
            "{}\n",
            serde_json::json!({ "url": address, "repos": names })
        ),
        false => format!(
            "Serving {} at {address}\n  API  {address}/api/v1/openapi.json\n  MCP  {address}/mcp\n",
            if names.is_empty() {
                "the team".to_owned()
            } else {
                names.join(", ")
            }
        ),
    };
    print(&text).ok();
}

fn fail(failure: &Failure, json: bool) -> io::Result<ExitCode> {
    let mut object = serde_json::json!({ "error": failure.message() });
    let mut code = FAILED;
    match failure {
        Failure::NoTarget { nearest, .. } => {
            object["nearest"] = nearest.clone().into();
            code = NOT_FOUND;
        }
        Failure::NoSuch(_) => code = NOT_FOUND,
        Failure::Index(callweave_index::Error::NotAProject(_)) => {
            object["error"] = format!("{failure} with -C").into();
        }
        _ => {}
    }
    complain(&object["error"].as_str().unwrap_or_default());
    if json {
        print(&format!("{object}\n"))?;
    }
    Ok(code.into())
}

/// A reader that stops early, such as `head`, is no error.
fn print(text: &str) -> io::Result<()> {
    let mut output = io::stdout().lock();
    match output
        .write_all(text.as_bytes())
        .and_then(|()| output.flush())
    {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

fn complain(message: &dyn std::fmt::Display) {
    writeln!(io::stderr(), "callweave: {message}").ok();
}
