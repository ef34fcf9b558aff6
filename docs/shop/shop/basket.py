"""Baskets and their prices."""


class Basket:
    """What a customer means to buy."""

    def __init__(self, prices: list[int]) -> None:
        self.prices = prices

    def total(self) -> int:
        """The price of all items, in cents."""
        return sum(self.prices)


class GiftBasket(Basket):
    def total(self) -> int:
        return super().total() + 200
