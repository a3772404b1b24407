from datetime import date, time

from ferry.timetable import next_sailing


def test_the_next_sailing_is_found_until_the_last_has_left():
    assert next_sailing(date(2026, 5, 18), after=time(9)) == time(12, 10)
    assert next_sailing(date(2026, 5, 18), after=time(18)) is None
