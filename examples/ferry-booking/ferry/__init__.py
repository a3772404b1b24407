"""Bookings for a small island ferry."""
