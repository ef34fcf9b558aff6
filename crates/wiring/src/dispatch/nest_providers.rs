//! NestJS's providers, and the constructors that ask for them by type or by token.

use callweave_facts::Family;

use super::{Dispatcher, Signal, lineage_of, listen, send};
use crate::Mechanism::NestProvider;
use crate::frameworks::{Framework, annotation};
use crate::machine::{Call, CodeId, Machine, Value};

pub(super) static PROVIDERS: Dispatcher = Dispatcher {
    mechanism: NestProvider,
    listening: "Injectable useClass useFactory useExisting",
    sending: "Injectable Controller",
    is_by_text: false,
    framework: Framework {
        family: Family::JavaScript,
        signs: "nestjs",
        packages: &["@nestjs/common"],
        triggers: "Injectable Controller Module",
        class,
        ..Framework::PLAIN
    },
};

fn class(m: &mut Machine<'_>, class: CodeId) {
    let (framework, annotations) = (&PROVIDERS.framework, m.annotations(class));
    if let Some(module) = annotation(&annotations, framework, "Module") {
        let providers = m.option(module, "providers");
        m.items(providers)
            .into_iter()
            .for_each(|it| provide(m, module, it));
    }
    let Some(mark) = annotation(&annotations, framework, PROVIDERS.sending) else {
        return;
    };
    if mark.name == "Injectable" {
        let signal = of_token(m, mark, Value::Code(class));
        listen(m, signal, Value::Code(class));
    }
    let constructor = m
        .members(class)
        .into_iter()
        .find(|&it| m.name_of(it) == "constructor");
    for parameter in constructor.map_or(&[][..], |it| &m.declaration(it).parameters) {
        let decorators = m.calls_in(class, &parameter.decorators);
        let token = match annotation(&decorators, framework, "Inject") {
            Some(inject) => inject.at(0),
            None => m.evaluate_in(class, &parameter.declared),
        };
        let line = parameter.pattern.word().map_or(mark.line, |it| it.line);
        let signal = Signal {
            line,
            ..of_token(m, mark, token)
        };
        send(m, signal);
    }
}

fn provide<'w>(m: &mut Machine<'w>, module: &Call<'w>, provider: Value<'w>) {
    if !m.is_record(provider) {
        return;
    }
    let token = m.get(provider, "provide");
    let given = ["useClass", "useExisting", "useFactory"].map(|it| m.get(provider, it));
    if let Some(given) = given.into_iter().find(|&it| it != Value::Nothing) {
        // It stands in for the class that is its token.
        let signal = Signal {
            is_primary: true,
            ..of_token(m, module, token)
        };
        listen(m, signal, given);
    }
}

fn of_token<'w>(m: &mut Machine<'w>, place: &Call<'w>, token: Value<'w>) -> Signal {
    Signal {
        scope: lineage_of(m, token).into_iter().take(1).collect(),
        ..Signal::new(NestProvider, place, m.last_word(token))
    }
}
