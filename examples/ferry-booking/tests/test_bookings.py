from datetime import datetime

from ferry.bookings import hold, release_expired
from ferry.deck import Deck


def test_an_unpaid_hold_goes_on_sale_again_after_ten_minutes():
    deck = Deck(metres_left=5)
    holds = [hold(deck, age=40, metres=5, now=datetime(2026, 5, 18, 9, 0))]
    assert release_expired(deck, holds, now=datetime(2026, 5, 18, 9, 9)) == holds
    assert deck.metres_left == 0
    assert release_expired(deck, holds, now=datetime(2026, 5, 18, 9, 10)) == []
    assert deck.metres_left == 5
