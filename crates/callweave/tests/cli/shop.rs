//! The project that most tests ask about.

use crate::scratch::Scratch;

const BASKET: &str = r#""""Baskets and their prices."""

LIMIT = 10


class Basket:
    """What a customer means to buy."""

    def __init__(self):
        self.items = []

    def total(self, coupon=None):
        """The price of all items."""
        return discounted(sum(self.items), coupon)


class GiftBasket(Basket):
    def total(self, coupon=None):
        return super().total(coupon) + wrapping()


def discounted(price, coupon):
    return price


def wrapping():
    return 2


def unused():
    raise ValueError("the coupon has expired")
"#;

const CHECKOUT: &str = r#"from shop.basket import LIMIT, Basket, GiftBasket, wrapping


def confirm(basket: Basket):
    return min(basket.total(), LIMIT)


def preview():
    return GiftBasket().total()


def pay():
    confirm(Basket())
    return map(wrapping, [])
"#;

const TEST: &str = r#"from shop.basket import Basket


def test_total():
    assert Basket().total() == 0


def confirm():
    pass
"#;

pub fn shop() -> Scratch {
    Scratch::new(&[
        ("shop/__init__.py", ""),
        ("shop/basket.py", BASKET),
        ("shop/checkout.py", CHECKOUT),
        ("tests/test_basket.py", TEST),
        (
            "docs/baskets.md",
            "# Baskets\n\nThe total of a basket is its price less any coupon.\n",
        ),
    ])
}
