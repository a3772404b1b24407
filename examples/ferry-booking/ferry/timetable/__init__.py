"""The sailings of a day."""

from datetime import date, time

DEPARTURES = [time(6, 40), time(12, 10), time(17, 30)]
RULED_OUT_BY_TIDE = {(date(2026, 5, 17), time(6, 40))}


def sailings(day: date) -> list[time]:
    return [departure for departure in DEPARTURES if (day, departure) not in RULED_OUT_BY_TIDE]


def next_sailing(day: date, after: time) -> time | None:
    return next((departure for departure in sailings(day) if departure > after), None)
