from ferry.payments import charge


def test_a_retried_charge_is_taken_once():
    charges = {}
    assert charge(charges, "B-1", 800) == 800
    assert charge(charges, "B-1", 900) == 800
    assert charges == {"B-1": 800}
