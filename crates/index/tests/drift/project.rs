//! A small project in each family. Each file has versions that change what other files resolve to.

/// Paths with their versions. A file whose first version is empty is absent at the start.
pub type Family = &'static [(&'static str, &'static [&'static str])];

use crate::shared_names::{C, JVM};

pub const FAMILIES: &[Family] = &[PYTHON, JAVASCRIPT, GO, RUST, JVM, C];

const PYTHON: Family = &[
    (
        "shop/__init__.py",
        &[
            "from .make import make\nfrom .models import *\n",
            "from .other import make\nfrom .other import *\n",
            "def make(): ...\n",
        ],
    ),
    (
        "shop/models.py",
        &[
            "from .base import Base\nclass Cart(Base):\n    def total(self): ...\nclass Order(Base):\n    def total(self): ...\n    def save(self): super().save()\n",
            "from .base import Base\n__all__ = ['Order']\nclass Cart(Base):\n    def save(self): ...\nclass Order(Cart):\n    def total(self): ...\n",
            "class Cart:\n    def __init__(self): self.order = Order()\nclass Order:\n    def total(self): ...\n",
        ],
    ),
    (
        "shop/base.py",
        &[
            "class Base:\n    def save(self): ...\n    def again(self): return self\n",
            "from .other import Root\nclass Base(Root): ...\n",
            "from .models import Cart\nclass Base(Cart):\n    def again(self) -> 'Base': ...\n",
        ],
    ),
    (
        "shop/make.py",
        &[
            "from .models import Cart, Order\ndef make() -> Cart: ...\n",
            "from .models import Cart, Order\ndef make() -> Order: ...\n",
            "from .models import Cart, Order\ndef make():\n    made = Order()\n    return made\n",
            "from .other import make\n",
        ],
    ),
    (
        "shop/other.py",
        &[
            "class Root:\n    def save(self): ...\nclass Cart(Root):\n    def total(self): ...\ndef make(): return Cart()\n",
            "from .make import make\nclass Root:\n    def rare(self): ...\n",
        ],
    ),
    ("shop/make/__init__.py", &["", "def make(): return 1\n"]),
    ("json.py", &["", "def dumps(value): ...\n"]),
    ("pyproject.toml", &["", "[project]\nname = \"shop\"\n"]),
    (
        "app.py",
        &[
            "import json\nfrom shop import make, Cart\ndef run(thing):\n    make().total()\n    make().again().save()\n    Cart().order.total()\n    thing.rare()\n    thing.total()\n    json.dumps(1)\n",
            "import shop.models\nclass Mine(shop.models.Order):\n    def save(self): self.total()\n",
        ],
    ),
    (
        "tests/conftest.py",
        &[
            "import pytest\nfrom shop.models import *\n@pytest.fixture\ndef cart(): return Cart()\n",
            "import pytest\nfrom shop.models import *\n@pytest.fixture\ndef cart(): return Order()\n",
        ],
    ),
    (
        "tests/test_cart.py",
        &["def test_total(cart):\n    cart.total()\n"],
    ),
];

const JAVASCRIPT: Family = &[
    (
        "tsconfig.json",
        &[
            r#"{"extends": "./base.json"}"#,
            r#"{"compilerOptions": {"paths": {"@/*": ["./old/*"]}}}"#,
            "{}",
        ],
    ),
    (
        "base.json",
        &[
            r#"{"compilerOptions": {"baseUrl": ".", "paths": {"@/*": ["src/*"]}}}"#,
            r#"{"compilerOptions": {"baseUrl": ".", "paths": {"@/*": ["old/*"]}}}"#,
        ],
    ),
    (
        "package.json",
        &[
            r#"{"name": "top", "workspaces": ["kit"]}"#,
            r#"{"name": "top"}"#,
        ],
    ),
    (
        "kit/package.json",
        &[
            r#"{"name": "kit", "main": "first.js"}"#,
            r#"{"name": "kit", "exports": {".": "./second.js"}}"#,
            r#"{"name": "renamed", "main": "first.js"}"#,
        ],
    ),
    (
        "kit/first.js",
        &[
            "exports.help = function () {};\n",
            "module.exports = require('./second');\n",
        ],
    ),
    (
        "kit/second.js",
        &["function help() {}\nmodule.exports = { help };\n"],
    ),
    (
        "src/index.ts",
        &[
            "export * from './models';\nexport { make } from './make';\n",
            "export * from '../old/models';\nexport * from './make';\n",
        ],
    ),
    (
        "src/models.ts",
        &[
            "export interface Priced { total(): number }\nexport class Cart implements Priced { total() { return 1; } }\nexport class Order extends Cart { total() { return 2; } }\n",
            "export class Cart { order = new Order(); }\nexport class Order { total() {} rare() {} }\n",
        ],
    ),
    (
        "src/make.ts",
        &[
            "import { Cart, Order } from '@/models';\nexport function make(): Cart { return new Order(); }\n",
            "import { Cart, Order } from '@/models';\nexport function make() { return new Order(); }\n",
            "import { Order } from './index';\nexport const make = (): Order => new Order();\n",
        ],
    ),
    ("src/make/index.ts", &["", "export function make() {}\n"]),
    (
        "old/models.ts",
        &["export class Cart { total() {} }\nexport class Order extends Cart {}\n"],
    ),
    (
        "app.ts",
        &[
            "import { make, Cart } from './src';\nimport { help } from 'kit';\nexport function run(thing) {\n  make().total();\n  new Cart().order.total();\n  thing.rare();\n  help();\n}\n",
            "import * as all from '@/models';\nclass Mine extends all.Order { total() { super.total(); } }\n",
        ],
    ),
];

const GO: Family = &[
    (
        "go.mod",
        &[
            "module example.com/shop\n",
            "module example.com/other\n",
            "module example.com/shop\nreplace example.com/kit => ./tools\n",
        ],
    ),
    (
        "tools/go.mod",
        &["module example.com/kit\n", "module example.com/tools\n"],
    ),
    (
        "tools/help.go",
        &[
            "package kit\nfunc Help() {}\n",
            "package kit\nfunc Aid() {}\n",
        ],
    ),
    (
        "models/types.go",
        &[
            "package models\ntype Cart struct{ Base }\ntype Order struct{ Cart }\ntype Base struct{}\n",
            "package models\ntype Cart struct{}\ntype Order struct{ Base }\ntype Base struct{}\n",
            "package models\ntype Cart = Order\ntype Order struct{ Base }\ntype Base struct{}\n",
        ],
    ),
    (
        "models/methods.go",
        &[
            "package models\nfunc (c *Cart) Total() int { return 1 }\nfunc (b Base) Save() {}\n",
            "package models\nfunc (b *Base) Total() int { return 1 }\n",
        ],
    ),
    (
        "models/more.go",
        &[
            "",
            "package models\nfunc (o *Order) Total() int { return 2 }\nfunc (o *Order) Save() {}\n",
        ],
    ),
    (
        "models/make.go",
        &[
            "package models\nfunc Make() *Cart { return nil }\n",
            "package models\nfunc Make() *Base { return nil }\n",
            "//go:build windows\n\npackage models\nfunc Make() *Order { return nil }\n",
        ],
    ),
    ("models/go.mod", &["", "module example.com/apart\n"]),
    (
        "priced.go",
        &[
            "package main\ntype Priced interface{ Total() int }\n",
            "package main\ntype Priced interface{ Save() }\n",
            "package main\ntype Priced interface{ Total() int; Rare() }\n",
        ],
    ),
    (
        "main.go",
        &[
            "package main\nimport (\n\t\"example.com/kit\"\n\t\"example.com/shop/models\"\n)\nfunc run(p Priced, o models.Order) {\n\tmodels.Make().Total()\n\tmodels.Make().Save()\n\to.Total()\n\tp.Total()\n\tkit.Help()\n}\n",
            "package main\nimport . \"example.com/shop/models\"\nfunc run() { Make().Total() }\n",
        ],
    ),
];

const RUST: Family = &[
    (
        "Cargo.toml",
        &[
            "[package]\nname = \"shop\"\n[dependencies]\nkit = { path = \"kit\" }\n",
            "[package]\nname = \"store\"\n",
            "[package]\nname = \"shop\"\n[lib]\npath = \"src/other.rs\"\n",
        ],
    ),
    (
        "kit/Cargo.toml",
        &[
            "[package]\nname = \"kit\"\n",
            "[package]\nname = \"kit\"\n[lib]\npath = \"none.rs\"\n",
        ],
    ),
    (
        "kit/src/lib.rs",
        &[
            "pub fn help() {}\n",
            "mod inner { pub fn help() {} }\npub use inner::*;\n",
        ],
    ),
    (
        "src/lib.rs",
        &[
            "mod impls;\nmod make;\npub mod models;\npub use make::make;\npub use models::*;\n",
            "mod other;\npub mod models;\npub use other::*;\n",
            "mod impls;\n#[path = \"other.rs\"]\nmod make;\npub mod models;\npub use make::*;\n",
        ],
    ),
    (
        "src/models.rs",
        &[
            "pub struct Cart { pub order: Order }\npub struct Order;\npub trait Priced { fn total(&self) {} }\n",
            "pub struct Cart { pub order: Box<Cart> }\npub struct Order;\npub trait Priced { fn price(&self); }\n",
        ],
    ),
    (
        "src/impls.rs",
        &[
            "use crate::models::*;\nimpl Cart { pub fn total(&self) {} }\nimpl Priced for Order {}\n",
            "use super::models::*;\nimpl Priced for Order { fn total(&self) {} }\nimpl std::ops::Deref for Cart { type Target = Order; fn deref(&self) -> &Order { &self.order } }\n",
        ],
    ),
    (
        "src/make.rs",
        &[
            "use crate::models::{Cart, Order};\npub fn make() -> Option<Cart> { kit::help(); None }\n",
            "use crate::models::{Cart, Order};\npub fn make() -> Option<Order> { None }\n",
        ],
    ),
    ("src/make/mod.rs", &["", "pub fn make() {}\n"]),
    (
        "src/other.rs",
        &[
            "pub struct Cart;\nimpl Cart { pub fn total(&self) {} }\npub fn make() -> Option<Cart> { None }\n",
            "pub use crate::models::Cart;\n",
        ],
    ),
    (
        "tests/app.rs",
        &[
            "use shop::models::Priced;\nuse shop::{Cart, make};\nfn run(cart: Cart) {\n    make().unwrap().total();\n    cart.order.total();\n    kit::help();\n}\n",
            "use shop::*;\nfn run() { make().map(|it| it.total()); }\n",
        ],
    ),
];
