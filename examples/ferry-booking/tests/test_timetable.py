from datetime import date, time

from ferry.timetable import sailings


def test_a_spring_tide_rules_out_the_first_sailing():
    assert sailings(date(2026, 5, 17)) == [time(12, 10), time(17, 30)]
