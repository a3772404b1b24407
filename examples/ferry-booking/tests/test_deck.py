import pytest

from ferry.deck import Deck


def test_the_last_space_is_reserved_only_once():
    deck = Deck(metres_left=5)
    deck.reserve(5)
    with pytest.raises(ValueError, match="only 0 m"):
        deck.reserve(5)
