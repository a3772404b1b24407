from datetime import date, datetime

from ferry.bookings import hold
from ferry.deck import Deck
from ferry.timetable import sailings


def test_holding_space_for_a_car_leaves_less_deck():
    decks = {departure: Deck(metres_left=40) for departure in sailings(date(2026, 5, 17))}
    hold(decks[min(decks)], age=40, metres=4, now=datetime(2026, 5, 16, 9))
    assert [deck.metres_left for deck in decks.values()] == [36, 40]
