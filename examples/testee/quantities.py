#!/usr/bin/env python3
"""A testee for the quantities suite, to copy for your own implementation.

    conform --suite quantities -- python3 examples/testee/quantities.py
"""
import json
import math
import sys
from collections import Counter


def parse(text):
    """Reads "cpus:1.5; mem:64" into whole thousandths, so that sums are exact."""
    amounts = Counter()
    for entry in filter(str.strip, text.split(";")):
        name, number = entry.split(":")
        amount = float(number)
        if not math.isfinite(amount) or amount < 0:
            raise ValueError(f"{number} is not an amount")
        amounts[name.strip()] += math.floor(amount * 1000 + 0.5)
    return +amounts  # The unary plus drops zeros.


def numbers(amounts):
    return {name: thousandths / 1000 for name, thousandths in sorted(amounts.items())}


def show(amounts):
    entries = [f"{name}:{number:.15g}" for name, number in numbers(amounts).items()]
    return "; ".join(entries) or "{}"


def answer(request):
    if request["suite"] != "quantities":
        return {"unsupported": True}
    try:
        a, b = parse(request["a"]), parse(request["b"])
    except ValueError:
        return {"error": True}
    return {
        "sum": numbers(a + b),
        "difference": numbers(a - b),  # A Counter stops at zero, as quantities do.
        "contains": not (b - a),
        "equal": a == b,
        "text": show(a),
    }


for line in sys.stdin:
    # Without the flush, the reply would wait in a buffer until the runner gave up.
    print(json.dumps(answer(json.loads(line))), flush=True)
