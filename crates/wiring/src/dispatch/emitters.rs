//! Node's event emitters, and the libraries that copy them.

use callweave_facts::Family;

use super::{Dispatcher, Signal, lineage_of, listen, send};
use crate::Mechanism::NodeEvent;
use crate::frameworks::Framework;
use crate::machine::Value;
use crate::survey::has;

pub(super) static EVENTS: Dispatcher = Dispatcher {
    mechanism: NodeEvent,
    listening: "on once addListener prependListener prependOnceListener OnEvent",
    sending: "emit emitAsync",
    is_by_text: true,
    framework: Framework {
        family: Family::JavaScript,
        signs: "EventEmitter EventEmitter2",
        packages: &[
            "events",
            "node:events",
            "eventemitter2",
            "eventemitter3",
            "@nestjs/event-emitter",
        ],
        triggers: "on once addListener prependListener prependOnceListener OnEvent emit emitAsync",
        call: |m, call| {
            if call.is_bare || !has(EVENTS.framework.triggers, &call.name) {
                return None;
            }
            let (emitter, given) = (m.force(call.receiver), call.at(0));
            let name = match m.text(given) {
                Some(text) => text,
                // A constant that holds a JavaScript symbol.
                None if let Some(constant) = m.symbol_of(given) => constant.qualified_name(),
                None => m.path_text(given),
            };
            let made = m.call_behind(emitter).filter(|it| it.is(&EVENTS.framework));
            let signal = Signal {
                scope: made.map_or_else(|| lineage_of(m, emitter), |it| vec![(it.file, it.line)]),
                ..Signal::new(NodeEvent, call, name)
            };
            if has(EVENTS.sending, &call.name) {
                send(m, signal);
            } else {
                listen(m, signal, call.at(1));
            }
            Some(call.receiver)
        },
        function: |m, method| {
            for decorator in m.annotations(method) {
                if decorator.is(&EVENTS.framework) && decorator.name == "OnEvent" {
                    let name = m.path_text(decorator.at(0));
                    listen(
                        m,
                        Signal::new(NodeEvent, &decorator, name),
                        Value::Code(method),
                    );
                }
            }
        },
        ..Framework::PLAIN
    },
};
