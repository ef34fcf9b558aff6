//! Runs the projects in `tests/examples`, one to a framework.
//!
//! A line `--- PATH` starts a file. After `===` stand its routes and then its wires. A guard that checks access is
//! marked with `*`, and one that lifts the checks with `~`.

use std::sync::Arc;

use callweave_index::{Graph, Limits, Memory};

use crate::{Access, Guard, Route, Wire, Wiring};

fn graph_of(files: &str) -> Graph {
    let files = format!("\n{files}");
    let files = files
        .split("\n--- ")
        .skip(1)
        .map(|it| it.split_once('\n').unwrap());
    let files = files.map(|(path, text)| (path.trim_end(), text));
    Graph::build(Arc::new(Memory::from_iter(files)), Limits::default()).unwrap()
}

fn route_line(route: &Route) -> String {
    let guard = |it: &Guard| match it.access {
        Access::Checks => format!(" *{}", it.name),
        Access::Opens => format!(" ~{}", it.name),
        Access::Other => format!(" {}", it.name),
    };
    let guards: String = route.guards.iter().map(guard).collect();
    let (bar, unmounted) = (
        if guards.is_empty() { "" } else { " |" },
        if route.is_mounted { "" } else { " (unmounted)" },
    );
    format!(
        "{}{unmounted} -> {}{bar}{guards}",
        route.title(),
        route.handler.name
    )
}

fn wire_line(graph: &Graph, Wire { from, to, evidence }: &Wire) -> String {
    let path = &graph.files()[from.file].path;
    format!(
        "{path}:{} {} {} -> {} {}",
        from.line,
        from.mechanism.label(),
        from.name,
        to.name,
        evidence.name()
    )
}

/// Each wire must be found from both of its ends.
fn found_in(graph: &Graph) -> Vec<String> {
    let wiring = Wiring::new(graph);
    let mut lines: Vec<String> = wiring.routes().all.iter().map(route_line).collect();
    let (mut forwards, mut backwards) = (Vec::new(), Vec::new());
    for &file in graph.files().ids() {
        let all = 1..=graph.text(file).unwrap().as_str().lines().count() as u32;
        for wires in [
            wiring.dispatch_from(file, all.clone(), true),
            wiring.requests_from(file, all),
        ] {
            forwards.extend(wires.wires);
            let own = wires.unnamed.iter().filter(|it| it.file == file);
            lines.extend(own.map(|it| {
                format!(
                    "{}:{} not seen {}",
                    graph.files()[file].path,
                    it.line,
                    it.name
                )
            }));
        }
        backwards.extend(
            graph
                .symbols(file)
                .flat_map(|it| wiring.dispatch_to(it, &it.incoming()).wires),
        );
        backwards.extend(wiring.dispatch_within(file));
    }
    backwards.extend((0..wiring.routes().all.len()).flat_map(|it| wiring.requests_to(it)));
    for wire in &forwards {
        let one_way = if backwards.contains(wire) {
            ""
        } else {
            " (only from the sender)"
        };
        lines.push(wire_line(graph, wire) + one_way);
    }
    backwards.retain(|it| !forwards.contains(it));
    lines.extend(
        backwards
            .iter()
            .map(|it| wire_line(graph, it) + " (only from the receiver)"),
    );
    lines
}

#[test]
fn each_example_has_the_routes_and_wires_that_it_states() {
    let (mut wrong, mut count) = (String::new(), 0);
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/examples")).unwrap()
    {
        let path = entry.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        let (files, stated) = text.split_once("\n===\n").unwrap();
        for files in [
            files.to_owned(),
            files.replace('\n', "\r\n").replace("\r\n--- ", "\n--- "),
        ] {
            let found = found_in(&graph_of(&files));
            if found.is_empty() || found != Vec::from_iter(stated.lines()) {
                wrong += &format!(
                    "\n## {}\n{}",
                    path.file_name().unwrap().display(),
                    found.join("\n")
                );
                break;
            }
        }
        count += 1;
    }
    assert!(wrong.is_empty() && count > 0, "found:{wrong}\n##");
}
