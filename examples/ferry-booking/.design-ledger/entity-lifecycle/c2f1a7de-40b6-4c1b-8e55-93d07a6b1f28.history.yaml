schema: entity-lifecycle.v1
entity_uuid: c2f1a7de-40b6-4c1b-8e55-93d07a6b1f28
kind: capability
current:
  final_uris:
  - capability://bookings.hold
  status: active
  successors: []
events:
- at: '2026-04-20T10:00:00Z'
  event: created
  initial_uri: capability://bookings.reserve
- at: '2026-05-04T08:30:00Z'
  event: renamed
  from_uri: capability://bookings.reserve
  to_uri: capability://bookings.hold
