"""Card payments. Refunds are still to be written."""


def charge(charges: dict[str, int], reference: str, pence: int) -> int:
    """Charges a booking once, however often it is retried, and returns the amount taken."""
    return charges.setdefault(reference, pence)
