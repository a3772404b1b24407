from datetime import datetime

from ferry.bookings import hold
from ferry.deck import Deck
from ferry.payments import charge


def test_a_hold_is_charged_at_its_fare():
    held = hold(Deck(metres_left=40), age=40, metres=4, now=datetime(2026, 5, 18, 9))
    assert charge({}, "B-1", held.pence) == 2800
