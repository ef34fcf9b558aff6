//! Django's signals. The name is that of the variable which holds the signal.

use super::{Dispatcher, Signal, lineage_of, listen, send};
use crate::Mechanism::DjangoSignal;
use crate::frameworks::Framework;
use crate::machine::{Call, HOLE, Machine, Value};

pub(super) static SIGNALS: Dispatcher = Dispatcher {
    mechanism: DjangoSignal,
    listening: "connect receiver",
    sending: "send send_robust asend asend_robust",
    is_by_text: false,
    framework: Framework {
        signs: "django",
        packages: &["django"],
        home: "django/",
        triggers: "connect receiver send send_robust asend asend_robust",
        call: |m, call| {
            if !call.path().contains("Signal.") && !call.path().contains("signals.") {
                return None;
            }
            match call.name.as_str() {
                "connect" => {
                    let signal = signal(m, call, call.receiver, call.get(1, "sender"));
                    listen(m, signal, call.get(0, "receiver"));
                }
                name if name.contains("send") => {
                    let signal = signal(m, call, call.receiver, call.get(0, "sender"));
                    send(m, signal);
                }
                _ => return None,
            }
            Some(Value::Unknown)
        },
        function: |m, function| {
            for decorator in m.annotations(function) {
                if !decorator.is(&SIGNALS.framework) || decorator.name != "receiver" {
                    continue;
                }
                for one in m.flat(&[decorator.get(0, "signal")]) {
                    let signal = signal(m, &decorator, one, decorator.get(1, "sender"));
                    listen(m, signal, Value::Code(function));
                }
            }
        },
        ..Framework::PLAIN
    },
};

fn signal<'w>(m: &mut Machine<'w>, call: &Call<'w>, value: Value<'w>, sender: Value<'w>) -> Signal {
    let made = m.call_behind(value).map(|it| (it.file, it.line));
    let own = m
        .symbol_of(value)
        .or_else(|| made.and_then(|it| m.graph.symbol_at(it.0, it.1)));
    let name = match (own, m.origin_of(value)) {
        (Some(variable), _) => variable.name().to_owned(),
        (_, Some(outside)) => outside.leaf().to_owned(),
        _ => HOLE.to_string(),
    };
    Signal {
        // Two modules may each have a signal of one name.
        qualifier: Some(own.map_or("", |it| it.path()).to_owned()),
        scope: lineage_of(m, sender).into_iter().take(1).collect(),
        ..Signal::new(DjangoSignal, call, name)
    }
}
