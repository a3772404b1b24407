schema_version: "1.0.0"
revision: 3
generated_at: "2026-05-04T08:30:00Z"
types: {}

components:
  - id: timetable
    purpose: List the sailings between two piers on a day, with tide cancellations applied.
    owner_wp: WP-1
    source_paths: [ferry/timetable/]
    test_paths: {unit: tests/test_timetable.py, integration: tests/test_search.py}
    fixtures_path: tests/fixtures/timetable/
    inputs: [{name: day, semantic_type: iso_8601_date}]
    outputs: [{name: sailings, kind: collection}]
    dependencies: []
    callers: [deck-space]
    callees: []
    success_criteria: [A sailing that the tide rules out is never listed.]
    test_scenarios:
      - {id: TS-TT-1, name: spring tide, fixture_refs: [day], expected: the 06:40 sailing is left out}
    flow_terminal: true

  - id: fares
    purpose: Price a crossing by passengers, vehicle length and islander discount.
    owner_wp: WP-2
    source_paths: [ferry/fares.py]
    test_paths: {unit: tests/test_fares.py, integration: tests/test_checkout.py}
    fixtures_path: tests/fixtures/fares/
    inputs: [{name: traveller, semantic_type: user_id}]
    outputs: [{name: price, semantic_type: currency_amount}]
    dependencies: [timetable]
    callers: [bookings]
    callees: []
    success_criteria: [The discount never applies to freight.]
    test_scenarios:
      - {id: TS-FA-1, name: islander with a van, fixture_refs: [traveller], expected: only the driver is discounted}
      - {id: TS-FA-2, name: infant, fixture_refs: [traveller], expected: a price of zero}

  - id: deck-space
    purpose: Track the lane metres and seats that are left on each sailing.
    owner_wp: WP-3
    source_paths: [ferry/deck/]
    test_paths: {unit: tests/test_deck.py, integration: tests/test_checkout.py}
    fixtures_path: tests/fixtures/deck/
    inputs: [{name: sailing, semantic_type: technical, technical: id}]
    outputs: [{name: space_left, kind: record}]
    dependencies: [timetable]
    callers: [bookings]
    callees: [timetable]
    success_criteria: [Two holds never share a lane metre.]
    test_scenarios:
      - {id: TS-DS-1, name: last space, fixture_refs: [sailing], expected: one of two holds is refused}

  - id: payments
    purpose: Take and return card payments through the acquirer.
    owner_wp: WP-4
    source_paths: [ferry/payments/]
    test_paths: {unit: tests/test_payments.py, integration: tests/test_checkout.py}
    fixtures_path: tests/fixtures/payments/
    inputs: [{name: amount, semantic_type: currency_amount}]
    outputs: [{name: receipt, semantic_type: technical, technical: id}]
    callers: []
    callees: []
    success_criteria: [A retried charge is taken once.]
    test_scenarios:
      - {id: TS-PA-1, name: timeout then retry, fixture_refs: [amount], expected: one charge}
    capabilities:
      charge:
        purpose: Charge a card once for each booking.
        status: VERIFIED
      refund:
        purpose: Return all or part of a charge.
        blocked_by: [charge]

  - id: bookings
    purpose: Hold, confirm and cancel a crossing.
    owner_wp: WP-5
    source_paths: [ferry/bookings/]
    test_paths: {unit: tests/test_bookings.py, integration: tests/test_checkout.py, flow: tests/flows/}
    fixtures_path: tests/fixtures/bookings/
    inputs: [{name: traveller, semantic_type: user_id}]
    outputs: [{name: reference, semantic_type: technical, technical: id}]
    dependencies: [fares, deck-space]
    callers: []
    callees: [fares, deck-space]
    success_criteria: [A hold that is not paid for lapses after ten minutes.]
    test_scenarios:
      - {id: TS-BO-1, name: lapsed hold, fixture_refs: [traveller], expected: the space is on sale again}
    flow_entry_point: true
    capabilities:
      hold:
        purpose: Keep deck space for ten minutes while the traveller pays.
      confirm:
        purpose: Turn a paid hold into a booking.
        status: PLANNED
        blocked_by: [hold, "capability://payments.charge"]
      cancel:
        purpose: Release the space and refund by the notice given.
        status: PLANNED
        blocked_by: [confirm, "capability://payments.refund"]

  - id: sailing-alerts
    purpose: Text travellers when their sailing is delayed or called off.
    owner_wp: WP-6
    source_paths: [ferry/alerts/]
    test_paths: {unit: tests/test_alerts.py}
    fixtures_path: tests/fixtures/alerts/
    inputs: [{name: phone, semantic_type: phone_e164}]
    outputs: []
    dependencies: [timetable]
    callers: []
    callees: []
    entry_point: cron
    success_criteria: [Nobody is texted twice about one change.]
    test_scenarios:
      - {id: TS-SA-1, name: gale warning, fixture_refs: [phone], expected: one text for each booking}

  - id: paper-manifest
    purpose: Print the passenger list in the old harbour office's layout.
    owner_wp: WP-7
    source_paths: [ferry/manifest.py]
    test_paths: {unit: tests/test_manifest.py}
    fixtures_path: tests/fixtures/manifest/
    inputs: [{name: sailing, semantic_type: technical, technical: id}]
    outputs: [{name: pages, kind: collection}]
    dependencies: [bookings]
    callers: []
    callees: []
    success_criteria: [Every confirmed traveller is listed once.]
    test_scenarios:
      - {id: TS-PM-1, name: full sailing, fixture_refs: [sailing], expected: four pages}

flows:
  - id: FLOW-001
    name: Book a crossing with a car
    path: [bookings, deck-space, fares, timetable]
    expected_outcome: The traveller has a reference, and the deck has less space.
    priority: critical
