"""Text messages about changed sailings."""


def alert(sent: set[tuple[str, str]], phones: list[str], change: str) -> list[str]:
    """Returns the phones that have yet to hear of this change, and records that they have."""
    due = sorted({phone for phone in phones if (phone, change) not in sent})
    sent.update((phone, change) for phone in due)
    return due
