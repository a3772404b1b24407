"""Holds on deck space. Confirming and cancelling are still to be written."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from ferry.deck import Deck
from ferry.fares import price


@dataclass(frozen=True)
class Hold:
    metres: int
    pence: int
    expires: datetime


def hold(deck: Deck, age: int, metres: int, now: datetime) -> Hold:
    deck.reserve(metres)
    return Hold(metres, price(age, metres), now + timedelta(minutes=10))


def release_expired(deck: Deck, holds: list[Hold], now: datetime) -> list[Hold]:
    """Puts the space of expired holds on sale again, and returns the other holds."""
    deck.release(sum(held.metres for held in holds if held.expires <= now))
    return [held for held in holds if held.expires > now]
