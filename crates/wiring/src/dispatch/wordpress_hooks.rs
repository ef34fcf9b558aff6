//! WordPress's actions and filters, which share one table of names.

use callweave_facts::Family;

use super::{Dispatcher, Signal, listen, send};
use crate::Mechanism::WordpressHook;
use crate::frameworks::Framework;
use crate::survey::has;

const TRIGGERS: &str = "add_action add_filter do_action apply_filters do_action_ref_array \
    apply_filters_ref_array do_action_deprecated apply_filters_deprecated";

pub(super) static HOOKS: Dispatcher = Dispatcher {
    mechanism: WordpressHook,
    listening: "add_action add_filter",
    sending: "do_action apply_filters do_action_ref_array apply_filters_ref_array do_action_deprecated \
        apply_filters_deprecated",
    is_by_text: true,
    framework: Framework {
        family: Family::Php,
        signs: "add_action add_filter do_action apply_filters",
        packages: &[""],
        home: "wp-includes/",
        triggers: TRIGGERS,
        call: |m, call| {
            if !has(TRIGGERS, call.path()) {
                return None;
            }
            let signal = Signal::new(WordpressHook, call, m.path_text(call.get(0, "hook_name")));
            if call.path().starts_with("add_") {
                let listener = m.callable(call.get(1, "callback"));
                listen(m, signal, listener);
            } else {
                send(m, signal);
            }
            // A filter gives its value back, unless a listener changes it.
            Some(call.at(1))
        },
        ..Framework::PLAIN
    },
};
