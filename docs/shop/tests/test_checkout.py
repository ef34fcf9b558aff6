from shop.basket import Basket
from shop.checkout import charge


def test_charge():
    assert charge(Basket([300, 400]), 1000) == 300
