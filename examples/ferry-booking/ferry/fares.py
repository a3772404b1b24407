"""The price of a crossing, in pence."""

PER_PASSENGER = 800
PER_METRE = 500


def price(age: int, metres: int = 0, islander: bool = False) -> int:
    """Infants travel free. Islanders pay half for themselves, and in full for a vehicle."""
    passenger = 0 if age < 2 else PER_PASSENGER
    return (passenger // 2 if islander else passenger) + metres * PER_METRE
