generated_at: '2026-05-11T16:05:00Z'
observations:
  external_tool_fail:acquirer-sandbox:refund-timeout:
    category: external_tool_fail
    count: 3
    count_last_7d: 3
    dedup_key: external_tool_fail:acquirer-sandbox:refund-timeout
    first_seen: '2026-05-08T09:12:00Z'
    last_seen: '2026-05-11T16:05:00Z'
    related:
    - capability://payments.refund
    severity: degraded
    status: open
    subject:
      id: acquirer-sandbox
      type: external_tool
    suggested_fix: record the sandbox's replies and replay them in the unit tests
    what_happened: the acquirer's sandbox times out on partial refunds
project_id: ferry-booking
schema: process-observation.v1
