"""The passenger list. The harbour office's layout is still to be written."""

NAMES_PER_PAGE = 30


def pages(names: list[str]) -> list[list[str]]:
    listed = sorted(names)
    return [listed[start : start + NAMES_PER_PAGE] for start in range(0, len(listed), NAMES_PER_PAGE)]
