#!/usr/bin/env bash
# What the executing agent runs before he moves a component on: claim, reconcile, promote, gate.
#
#   transition.sh PROJECT_ROOT COMPONENT INTEGRATED|VERIFIED
#
# Exit 0 means that the move may go ahead, 75 that it should be tried again, and 1 that it must not.
set -euo pipefail

root=$1 component=$2 stage=$3
project_state() { "${PROJECT_STATE:-project-state}" --project-root "$root" "$@"; }

# 1. Claim. An agent with a claims tool passes its id in CLAIM_UUID; otherwise the file that such a
#    tool would write is made here.
claim=${CLAIM_UUID:-}
if [ -z "$claim" ]; then
  claim=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n' | sed -E 's/(.{8})(.{4})(.{4})(.{4})/\1-\2-\3-\4-/')
  format=+%Y-%m-%dT%H:%M:%SZ
  now=$(date -u $format)
  lease_until=$(date -u -d '+10 minutes' $format 2>/dev/null || date -u -v+10M $format)
  claim_file=$root/.ledger/claims/$claim.claim.yaml
  mkdir -p "$(dirname "$claim_file")"
  trap 'rm -f "$claim_file"' EXIT
  cat >"$claim_file" <<YAML
claim_uuid: '$claim'
expected_generations: {}
issued_at: '$now'
issued_by: bob
last_heartbeat: '$now'
lease_until: '$lease_until'
revoked: false
skill: project-state
stale: false
wp: project-state
YAML
fi

# 2. Reconcile: builds a signed run, and writes .ledger/requests/$claim.request.yaml.
project_state reconcile --claim-uuid "$claim"

# 3. Promote: checks the run, the request and the claim, and replaces latest.json.
project_state promote --claim-uuid "$claim" --wait 5

# 4. Gate: refuses if a blocking finding is on the component or on anything that it needs.
project_state gate --to "$stage" --uri "component://$component"
