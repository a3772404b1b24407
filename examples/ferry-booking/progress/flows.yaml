schema: flows.v1
flows:
  storm-refund:
    purpose: When a sailing is called off, tell everyone on it and refund them in full.
    calls:
      - component://sailing-alerts
      - capability://bookings.cancel
