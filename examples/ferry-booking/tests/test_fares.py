from ferry.fares import price


def test_an_islander_gets_no_discount_on_a_van():
    assert price(age=40, metres=6, islander=True) == 400 + 3000


def test_an_infant_travels_free():
    assert price(age=1) == 0
