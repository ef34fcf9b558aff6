//! Projects in the families whose files share namespaces.

use crate::project::Family;

pub const JVM: Family = &[
    (
        "app/build.gradle",
        &["project(':core')\n", "project(':old')\n", "\n"],
    ),
    (
        "app/src/main/java/app/Main.java",
        &[
            "package app;\nimport shop.*;\nclass Main extends Cart { void run(Order order) { add(1).save(); add(order); order.cart.total(); shop.extra.Tax.rate(); each(it -> it.save()); } }\n",
            "package app;\nimport static shop.Cart.make;\nclass Main { void run() { make().total(); new Order().save(); } }\n",
        ],
    ),
    (
        "app/src/main/java/app/Order.java",
        &[
            "",
            "package app;\nclass Order { void save() {} }\n",
            "package other;\nclass Order {}\n",
        ],
    ),
    (
        "core/src/main/java/shop/Cart.java",
        &[
            "package shop;\npublic class Cart extends Base { Order add(int n) { return null; } void add(Order o) {} static Cart make() { return null; } }\n",
            "package shop;\nimport app.Order;\npublic class Cart { void add(Base o) {} Order add(long n) { return null; } int total() { return 0; } }\n",
            "package shop;\nimport app.*;\npublic class Cart extends Base { class Order { void save() {} } Order add(int n) { return null; } }\n",
        ],
    ),
    (
        "core/src/main/java/shop/Base.java",
        &[
            "package shop;\nclass Base { int total() { return 0; } void each(Step s) {} interface Step { void go(Order o); } }\n",
            "package shop;\nclass Base extends Cart { void add(Object o) {} void each(Step s) {} interface Step { void go(Order o); void stop(); } }\n",
        ],
    ),
    (
        "core/src/main/java/shop/Order.java",
        &[
            "package shop;\npublic class Order { Cart cart; void save() {} }\n",
            "package shop;\npublic class Order extends Base { Base cart; }\n",
            "package shop;\npublic class Order { Order cart; int total() { return 0; } }\n",
            "package gone;\npublic class Order {}\n",
        ],
    ),
    (
        "core/src/main/java/shop/extra/Tax.java",
        &[
            "",
            "package shop.extra;\npublic class Tax { static int rate() { return 1; } }\n",
        ],
    ),
    (
        "old/src/main/java/shop/Order.java",
        &["", "package shop;\npublic class Order { void save() {} }\n"],
    ),
];

pub const C: Family = &[
    (
        "include/cart.h",
        &[
            "#include \"base.h\"\nnamespace shop { class Cart : public Base { public: Order* add(int n = 1); void save(); }; Cart* make(); }\n",
            "namespace shop { struct Cart { Cart* add(const char* name); Cart* add(int n); }; }\n#define weigh(x) (x)\n",
            "#include \"base.h\"\nnamespace shop { typedef Order Cart; inline Cart* make() { return 0; } }\n",
        ],
    ),
    (
        "include/base.h",
        &[
            "namespace shop { struct Order { void ship(); }; struct Base { virtual void save(); }; }\nint weigh(int);\n",
            "#include \"cart.h\"\n#include \"units.h\"\nnamespace shop { struct Order { void ship() {} }; struct Base { void save() {} }; }\n",
        ],
    ),
    (
        "include/units.h",
        &[
            "",
            "#define weigh(x) 2\n",
            "#ifdef _WIN32\n#define weigh(x) 3\n#endif\n",
        ],
    ),
    (
        "vendor/include/units.h",
        &["", "static inline int weigh(int x) { return x; }\n"],
    ),
    (
        "src/cart.cc",
        &[
            "#include <cart.h>\nnamespace shop { Order* Cart::add(int n) { save(); return 0; } void Cart::save() {} void Order::ship() {} }\nshop::Cart* shop::make() { return 0; }\n",
            "#include <cart.h>\nusing namespace shop;\nvoid Base::save() {}\nCart* Cart::add(const char* name) { return add(1); }\n",
        ],
    ),
    (
        "src/weigh.c",
        &[
            "int weigh(int x) { return x; }\n",
            "static int weigh(int x) { return x; }\n",
            "int weigh(int x, int y) { return x; }\n",
            "int weigh(int x);\n",
        ],
    ),
    ("tools/weigh.c", &["", "int weigh(int x) { return 0; }\n"]),
    (
        "compile_commands.json",
        &[
            "",
            r#"[{"directory": "/a", "file": "src/main.cc", "arguments": ["cc", "-Ivendor/include", "-Iinclude"]}]"#,
        ],
    ),
    (
        "src/main.cc",
        &[
            "#include <cart.h>\nint main() { shop::make()->add(2)->ship(); shop::Cart cart; cart.save(); cart.add(\"a\"); return weigh(1); }\n",
            "#include <cart.h>\n#include <units.h>\nnamespace shop { struct Mine : Cart { void save() { add(weigh(1)); } }; }\n",
        ],
    ),
];
