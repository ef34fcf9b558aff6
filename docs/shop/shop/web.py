"""The HTTP interface."""

from flask import Flask, request

from shop.basket import Basket
from shop.checkout import charge

app = Flask(__name__)


@app.post("/orders")
def order() -> dict[str, int]:
    return {"left": charge(Basket(request.json["prices"]), 5000)}
