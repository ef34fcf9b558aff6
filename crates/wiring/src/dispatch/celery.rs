//! Celery's tasks, queued through their functions or by their names.

use callweave_index::Symbol;

use super::{Dispatcher, Signal, listen, send};
use crate::Mechanism::CeleryTask;
use crate::frameworks::{Framework, Made, module_named};
use crate::machine::{Call, Machine, Value};
use crate::survey::has;

const QUEUEING: &str = "delay apply_async delay_on_commit apply_async_on_commit s si signature";

pub(super) static TASKS: Dispatcher = Dispatcher {
    mechanism: CeleryTask,
    listening: "task shared_task",
    sending: "send_task delay apply_async delay_on_commit apply_async_on_commit s si signature",
    is_by_text: false,
    framework: Framework {
        signs: "celery",
        packages: &["celery"],
        triggers: "task shared_task send_task signature",
        loose: QUEUEING,
        call,
        function: |m, function| {
            let decorators = m.annotations(function);
            let mut own = decorators.iter().filter(|it| it.is(&TASKS.framework));
            let decorator = own.find(|it| has(TASKS.listening, &it.name));
            let Some((decorator, task)) = decorator.zip(m.symbol_of(Value::Code(function))) else {
                return;
            };
            listen(m, of_task(decorator, task), Value::Code(function));
            if let Some(name) = m.option_text(decorator, "name") {
                listen(
                    m,
                    Signal::new(CeleryTask, decorator, name),
                    Value::Code(function),
                );
            }
        },
        ..Framework::PLAIN
    },
};

fn call<'w>(m: &mut Machine<'w>, call: &Call<'w>) -> Made<'w> {
    let function = m
        .symbol_of(call.receiver)
        .filter(|it| it.definition().kind.is_function());
    let signal = match function.filter(|it| !call.is_bare && !it.definition().decorators.is_empty())
    {
        Some(task) if has(QUEUEING, &call.name) => of_task(call, task),
        _ if call.is(&TASKS.framework) && has("send_task signature", &call.name) => {
            let name = m.path_text(call.get(0, "name"));
            match task_named(m, call, &name) {
                Some(task) => of_task(call, task),
                None => Signal::new(CeleryTask, call, name),
            }
        }
        _ => return None,
    };
    send(m, signal);
    Some(Value::Unknown)
}

/// A task is named by default for its module and its function.
fn task_named<'w>(m: &Machine<'w>, call: &Call<'w>, name: &str) -> Option<Symbol<'w>> {
    let (module, function) = name.rsplit_once('.')?;
    let mut symbols = m.graph.symbols(module_named(m, call.file, module)?);
    symbols.find(|it| it.name() == function && it.parent().is_none())
}

fn of_task(call: &Call<'_>, task: Symbol<'_>) -> Signal {
    Signal {
        scope: vec![(task.file, task.definition().line)],
        ..Signal::new(CeleryTask, call, task.name().to_owned())
    }
}
