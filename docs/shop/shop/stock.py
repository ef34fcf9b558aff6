"""What is on the shelves."""


class Stock:
    def __init__(self) -> None:
        self.counts: dict[str, int] = {}

    def total(self) -> int:
        return sum(self.counts.values())


def is_sold_out(stock: Stock) -> bool:
    return stock.total() == 0
