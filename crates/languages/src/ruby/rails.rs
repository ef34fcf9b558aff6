//! The macros of Rails that define or name methods. What they give rests on convention.

use callweave_facts::{BaseKind, Bind, DefinitionKind, ScopeKind, Space, Term, TermId, Visibility};

use super::literals::{arguments, items, names_given, option, spelling};
use super::{Context, Extractor, Side, lists};
use crate::syntax::Node;

const CLASS_ACCESSORS: &str =
    "class_attribute cattr_accessor cattr_reader mattr_accessor mattr_reader";

/// What gives one record of a model's class, or of a relation.
const FINDERS: &str = "find find_by find_by! first first! last take create create! build find_or_create_by \
    find_or_create_by! find_or_initialize_by first_or_create first_or_initialize";

/// What gives a relation, which stands here for its class.
const QUERIES: &str = "all where not or order reorder limit offset includes preload eager_load joins left_joins \
    distinct unscoped lock";

/// The name of the class of `line_item`, or of `line_items`.
fn class_name(association: &str, is_plural: bool) -> String {
    let endings = [
        ("ies", "y"),
        ("sses", "ss"),
        ("xes", "x"),
        ("ches", "ch"),
        ("s", ""),
    ];
    let singular = endings
        .iter()
        .filter(|_| is_plural)
        .find_map(|(plural, singular)| {
            Some([association.strip_suffix(plural)?, singular].concat())
        });
    let words = singular.as_deref().unwrap_or(association).split('_');
    let letters = words.flat_map(str::char_indices);
    letters
        .map(|(at, it)| if at == 0 { it.to_ascii_uppercase() } else { it })
        .collect()
}

impl<'t> Extractor<'t> {
    pub(super) fn rails_macro(&mut self, name: &str, call: Node<'t>) -> bool {
        match name {
            "belongs_to" | "has_one" => self.association(call, false),
            "has_many" | "has_and_belongs_to_many" => self.association(call, true),
            _ if lists(CLASS_ACCESSORS, name) => {
                let around = self.here;
                self.here = Context {
                    side: Side::Class,
                    visibility: Visibility::Public,
                    ..around
                };
                self.attributes(call, true, true);
                for (name, _) in names_given(call) {
                    let reader = self.method_named(name, Side::Class);
                    reader
                        .into_iter()
                        .for_each(|it| self.bind_method_on(Side::Instance, it));
                }
                self.here = around;
            }
            "validate" | "helper_method" => self.callbacks(call, true),
            "validates" | "rescue_from" => self.callbacks(call, false),
            _ if ["before_", "after_", "around_"]
                .iter()
                .any(|it| name.starts_with(it)) =>
            {
                self.callbacks(call, true)
            }
            _ => {}
        }
        false
    }

    pub(super) fn rails_object(&mut self, class: &str) -> TermId {
        let class = self.constant_spelled(class);
        self.instance_of(class, &[])
    }

    /// Says what Rails passes to the block of a method of this name.
    pub(super) fn rails_block(&mut self, name: &str, block: TermId) {
        let class = match name {
            "create_table" | "create_join_table" => {
                "::ActiveRecord::ConnectionAdapters::TableDefinition"
            }
            "change_table" => "::ActiveRecord::ConnectionAdapters::Table",
            "respond_to" => "::ActionController::MimeResponds::Collector",
            _ => return,
        };
        let passed = self.rails_object(class);
        if let Term::Function(signature) = self.out[block]
            && let Some(first) = self.out[signature].parameters.first_mut()
        {
            first.likely = Some(passed);
        }
    }

    /// `scope :name, -> { … }` defines a method of the class. It gives a relation, which has the class's methods.
    pub(super) fn named_scope(&mut self, call: Node<'t>) -> bool {
        let given: Vec<Node<'t>> = arguments(call).collect();
        let [name, lambda] = given[..] else {
            return false;
        };
        let Some(spelled) = spelling(name).filter(|_| lambda.kind() == "lambda") else {
            return false;
        };
        let around = self.here;
        self.here = Context {
            side: Side::Class,
            visibility: Visibility::Public,
            ..around
        };
        let id = self.declare_method(spelled, name, call);
        self.out[id].header.end = name.span().end;
        self.bind_method(id);
        let body = lambda.field("body").and_then(|it| it.field("body"));
        self.function(id, None, lambda.field("parameters"), body, true);
        if let Some(signature) = self.out[id].signature {
            self.out[signature].returns = Some(self.out.likely(around.holder.class));
        }
        self.here = around;
        true
    }

    fn association(&mut self, call: Node<'t>, is_plural: bool) {
        let Some(&(name, node)) = names_given(call).first() else {
            return;
        };
        let written = option(call, "class_name").and_then(spelling);
        let class = self
            .constant_spelled(&written.map_or_else(|| class_name(name, is_plural), str::to_owned));
        let mut value = self.instance_of(class, &[]);
        if is_plural {
            let records = self.out.builtin("Array", &[value]);
            value = self.out.union(&[records, class]);
        }
        let is_named = option(call, "polymorphic").is_none()
            && (written.is_some() || option(call, "source").is_none());
        let value = if is_named {
            self.out.likely(value)
        } else {
            TermId::UNKNOWN
        };
        self.forwarder(name, node, call, Some(0), |_| value);
        self.forwarder(&format!("{name}="), node, call, Some(1), |_| {
            TermId::UNKNOWN
        });
    }

    /// The value of a call, else what Active Record or FactoryBot would give for it.
    pub(super) fn record_from(
        &mut self,
        name: &str,
        node: Node<'t>,
        receiver: TermId,
        call: TermId,
    ) -> TermId {
        if name == "reload" {
            let same = self.out.likely(receiver);
            return self.out.first(&[call, same]);
        }
        let is_factory = self.is_test
            && lists("create build build_stubbed", name)
            && node
                .field("receiver")
                .is_none_or(|it| it.text() == "FactoryBot");
        let class = match arguments(node).next().and_then(spelling) {
            Some(factory) if is_factory => self.constant_spelled(&class_name(factory, false)),
            _ if lists(FINDERS, name) || lists(QUERIES, name) => receiver,
            _ => return call,
        };
        let mut value = self.instance_of(class, &[]);
        if lists(QUERIES, name) {
            value = self.out.term(Term::ClassOf(value));
        }
        let value = self.out.likely(value);
        self.out.first(&[call, value])
    }

    /// The columns of a table in `db/schema.rb` are accessors, in a module that its model is taken to include.
    pub(super) fn table(&mut self, call: Node<'t>) {
        let (Some(&(table, at)), Some(block)) = (names_given(call).first(), call.field("block"))
        else {
            return;
        };
        let model = class_name(table, true);
        let id = self.out.define(
            &format!("<{model}>"),
            DefinitionKind::Trait,
            call.span(),
            at.start(),
        );
        self.out[id].header.end = block.start();
        self.out.enter_definition(id);
        let holder = self.holder(id, None);
        self.within(Context::of_body(holder), ScopeKind::Block, false, |this| {
            for column in items(block.field("body")) {
                let is_column = column
                    .field("method")
                    .is_some_and(|it| !lists("index check_constraint", it.text()));
                if let Some(&(name, at)) = names_given(column).first().filter(|_| is_column) {
                    let reader = this.forwarder(name, at, column, Some(0), |_| TermId::UNKNOWN);
                    this.forwarder(&format!("{name}="), at, column, Some(1), |_| {
                        TermId::UNKNOWN
                    });
                    // Any column has a predicate, but only a flag's is called often enough to be guessed at.
                    let predicate = format!("{name}?");
                    if column
                        .field("method")
                        .is_some_and(|it| it.text() == "boolean")
                    {
                        this.forwarder(&predicate, at, column, Some(0), |_| TermId::UNKNOWN);
                    } else {
                        this.out.bind_in(
                            holder.members,
                            &predicate,
                            Bind::item(reader, Space::VALUE),
                        );
                    }
                }
            }
        });
        self.out.leave_definition();
        let class = self.constant_spelled(&model);
        let (target, columns) = (
            self.instance_of(class, &[]),
            self.out.likely(holder.instance),
        );
        self.add_from_outside(target, &model, columns, BaseKind::Mixin);
    }

    /// Calls the methods that conditions name and, if `names_methods`, those that the arguments do.
    fn callbacks(&mut self, call: Node<'t>, names_methods: bool) {
        let conditions = ["if", "unless", "with"]
            .into_iter()
            .filter_map(|it| option(call, it));
        let named = arguments(call).filter(|_| names_methods).chain(conditions);
        for node in named.filter(|it| it.kind() == "simple_symbol") {
            let this = self.out.likely(self.here.holder.instance);
            let rest = self.spread();
            self.send(
                this,
                spelling(node).unwrap_or_default(),
                &[rest],
                node.start(),
            );
        }
    }
}
