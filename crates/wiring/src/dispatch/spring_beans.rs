//! Spring's components and beans, and the fields and parameters that ask for them.

use std::rc::Rc;

use callweave_facts::Family;

use super::{Dispatcher, Signal, lineage_of, listen, send};
use crate::Mechanism::SpringBean;
use crate::frameworks::{Framework, annotation};
use crate::machine::{Call, CodeId, Machine, Value};
use crate::sketch::{Expr, Kind};

const COMPONENTS: &str = "Component Service Repository Controller RestController Configuration \
    SpringBootApplication ControllerAdvice RestControllerAdvice";
const ASKING: &str = "Autowired Inject Resource";
/// With one of these, Lombok writes a constructor from the fields.
const LOMBOK: &str = "RequiredArgsConstructor AllArgsConstructor";
const MARKS: &str = "Component Service Repository Controller RestController Configuration \
    SpringBootApplication ControllerAdvice RestControllerAdvice Bean Autowired";

pub(super) static BEANS: Dispatcher = Dispatcher {
    mechanism: SpringBean,
    listening: "Component Service Repository Bean",
    sending: MARKS,
    is_by_text: false,
    framework: Framework {
        family: Family::Jvm,
        signs: "springframework",
        packages: &["org.springframework", "jakarta", "javax", "lombok", ""],
        triggers: MARKS,
        class,
        ..Framework::PLAIN
    },
};

fn class(m: &mut Machine<'_>, class: CodeId) {
    let (framework, annotations) = (&BEANS.framework, m.annotations(class));
    let component = annotation(&annotations, framework, COMPONENTS);
    // Spring makes an object of an abstract type only if that extends one of its repositories.
    let is_made = !m.declaration(class).is_abstract || !m.declaration(class).types.is_empty();
    if let Some(component) = component.filter(|_| is_made) {
        provide(m, class, Value::Code(class), component, &annotations);
        ask_by_parameters(m, class);
    }
    let is_by_fields = component.is_some() && annotation(&annotations, framework, LOMBOK).is_some();
    for member in m.members(class) {
        let (own, declaration) = (m.annotations(member), m.declaration(member));
        let (asks, bean) = (
            annotation(&own, framework, ASKING).is_some(),
            annotation(&own, framework, "Bean"),
        );
        let is_constructor = component.is_some() && m.name_of(member) == m.name_of(class);
        match (declaration.kind, declaration.types.first()) {
            (Kind::Field, Some(declared))
                if asks || is_by_fields && matches!(declaration.body, Expr::Unknown) =>
            {
                ask(m, member, declared, &own);
            }
            (Kind::Function, _) if asks || is_constructor || bean.is_some() => {
                ask_by_parameters(m, member)
            }
            _ => {}
        }
        if let (Some(bean), Some(&made)) = (bean, m.types(member).first()) {
            provide(m, member, made, bean, &own);
        }
    }
}

/// A bean serves for its type and for each ancestor of that.
fn provide<'w>(
    m: &mut Machine<'w>,
    code: CodeId,
    made: Value<'w>,
    mark: &Call<'w>,
    all: &[Rc<Call<'w>>],
) {
    let named = annotation(all, &BEANS.framework, "Qualifier")
        .unwrap_or(mark)
        .get(0, "value name");
    let name = m
        .texts(named)
        .into_iter()
        .next()
        .unwrap_or_else(|| m.name_of(code).to_owned());
    let ancestors = m
        .class_of(made)
        .map(|it| m.lineage(it).into_iter().map(Value::Code).collect());
    for served in ancestors.unwrap_or(vec![made]) {
        let signal = Signal {
            qualifier: Some(name.to_lowercase()),
            is_primary: annotation(all, &BEANS.framework, "Primary").is_some(),
            ..of_type(m, mark, served)
        };
        listen(m, signal, Value::Code(code));
    }
}

fn ask_by_parameters(m: &mut Machine<'_>, code: CodeId) {
    for parameter in &m.declaration(code).parameters {
        let annotations = m.calls_in(code, &parameter.decorators);
        ask(m, code, &parameter.declared, &annotations);
    }
}

fn ask<'w>(m: &mut Machine<'w>, code: CodeId, declared: &'w Expr, annotations: &[Rc<Call<'w>>]) {
    let (wanted, mut place) = (m.evaluate_in(code, declared), m.call_at(m.file_of(code)));
    let Some(word) = declared
        .word()
        .filter(|_| annotation(annotations, &BEANS.framework, "Value").is_none())
    else {
        return;
    };
    place.line = word.line;
    let named = annotation(annotations, &BEANS.framework, "Qualifier Resource Named");
    let signal = Signal {
        qualifier: named
            .and_then(|it| m.text(it.get(0, "value name")))
            .map(|it| it.to_lowercase()),
        ..of_type(m, &place, wanted)
    };
    send(m, signal);
}

fn of_type<'w>(m: &mut Machine<'w>, place: &Call<'w>, value: Value<'w>) -> Signal {
    Signal {
        scope: lineage_of(m, value).into_iter().take(1).collect(),
        ..Signal::new(SpringBean, place, m.last_word(value))
    }
}
