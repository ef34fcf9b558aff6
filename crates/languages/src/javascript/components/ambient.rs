//! What a component's compiler supplies: macros, runes, subscriptions to stores, and the values of refs.

use callweave_facts::{Bind, Language, ScopeId, Space, Term, TermId, Timing, file_name};
use oxc_ast::ast::{CallExpression, Expression};
use rustc_hash::FxHashSet;

use super::super::Extractor;

/// The macros, and what is commonly imported by a plugin of the build.
const VUE: &str = "defineProps defineEmits defineExpose defineModel defineOptions defineSlots withDefaults computed \
    defineAsyncComponent defineComponent getCurrentInstance h inject isRef markRaw nextTick onActivated onBeforeMount \
    onBeforeUnmount onBeforeUpdate onDeactivated onMounted onUnmounted onUpdated provide reactive readonly ref \
    resolveComponent shallowReactive shallowRef toRaw toRef toRefs toValue unref useAttrs useSlots useTemplateRef \
    watch watchEffect";

const RUNES: &str = "$state $derived $effect $props $bindable $inspect $host";

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|it| it == name)
}

impl<'a> Extractor<'a> {
    /// Binds the compiler's names that the file uses and does not bind.
    pub(in super::super) fn supply_ambient(&mut self) {
        let facts = self.out.facts();
        let (package, names) = match facts.language {
            Language::Vue => ("vue", VUE),
            Language::Svelte => ("svelte", RUNES),
            _ if file_name(&facts.path).contains(".svelte.") => ("svelte", RUNES),
            _ => return,
        };
        let used = facts.terms.iter().filter_map(|it| match *it {
            Term::Free { name, .. } => Some(&facts[name]),
            _ => None,
        });
        let (used, bound): (FxHashSet<&str>, _) = (used.collect(), self.names_in(&[ScopeId::ROOT]));
        let wanted = |name: &&str| used.contains(name) && !bound.contains(*name);
        for name in names.split(' ').filter(wanted).collect::<Vec<_>>() {
            let module = self.out.module(package);
            let member = self.out.silent_member(module, name, Space::ANY);
            self.out.bind_in(ScopeId::ROOT, name, Bind::alias(member));
        }
    }

    /// In Svelte, `$store` is a use of `store`.
    pub(in super::super) fn note_subscription(&mut self, name: &'a str, at: u32) {
        if let Some(store) = name.strip_prefix('$')
            && self.out.facts().language == Language::Svelte
            && !(store.is_empty() || store.starts_with('$') || is_among(RUNES, name))
        {
            let store = self.out.name(store, Space::VALUE, at);
            self.own().subscriptions.push((name, store));
        }
    }

    /// Binds each `$store` in the current scope. A name that the file declares with its `$` is no subscription.
    pub(super) fn bind_subscriptions(&mut self) {
        let facts = self.out.facts();
        let declared = facts.bindings.iter().filter(|it| it.space != Space::ANY);
        let declared: FxHashSet<String> = declared.map(|it| facts[it.name].to_owned()).collect();
        let mut bound = FxHashSet::default();
        for (name, store) in std::mem::take(&mut self.own().subscriptions) {
            if declared.contains(name) {
                self.out[store] = Term::Unknown;
            } else if bound.insert(name) {
                let store = self.out.silent_name(&name[1..], Space::VALUE);
                let value = self.out.protocol(store, "__current", &[]);
                self.out
                    .bind(name, Bind::variable(Timing::Hoisted, None, Some(value)));
            }
        }
    }

    /// The value that a name has in a template of Vue's.
    pub(in super::super) fn unwrapped(
        &mut self,
        written: &Expression<'_>,
        value: TermId,
    ) -> TermId {
        let unwraps = self.component.as_ref().is_some_and(|it| it.unwraps);
        if !unwraps || !matches!(written.get_inner_expression(), Expression::Identifier(_)) {
            return value;
        }
        let held = self.out.protocol(value, "__unwrapped", &[]);
        self.out.first(&[held, value])
    }

    /// The props that a script declares, and what it exposes, are members of its component.
    pub(in super::super) fn note_macro(
        &mut self,
        call: &CallExpression<'_>,
        arguments: &[TermId],
        result: TermId,
    ) {
        let Some(members) = self.component.as_ref().map(|it| it.members) else {
            return;
        };
        match arguments {
            [] if call.callee.is_specific_id("defineProps") => {
                self.out.glob(members, result, false)
            }
            &[exposed] if call.callee.is_specific_id("defineExpose") => {
                self.out.glob(members, exposed, false)
            }
            _ => {}
        }
    }
}
