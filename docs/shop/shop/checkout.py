"""Taking payment."""

from shop.basket import Basket


def charge(basket: Basket, balance: int) -> int:
    """What is left on the card."""
    left = balance - basket.total()
    if left < 0:
        raise ValueError("the card was declined")
    return left
