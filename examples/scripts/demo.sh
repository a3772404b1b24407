#!/bin/sh
# Shows a whole `project-state run` on a scratch copy of examples/notice-board. It needs no account and no network.
# Arguments go to `run`, and PROJECT_STATE names a binary that is not on the PATH.
set -eu

if ! PROJECT_STATE=$(command -v "${PROJECT_STATE:-project-state}"); then
  echo "Install project-state first: cargo install --locked --path crates/cli" >&2
  exit 1
fi
# The agents are started in other folders.
case $PROJECT_STATE in /*) ;; *) PROJECT_STATE=$PWD/$PROJECT_STATE ;; esac
export PROJECT_STATE
# What is set up for real work, such as a shared store, is not for the example.
unset PROJECT_STATE_STORE PROJECT_STATE_PROJECT PROJECT_STATE_TRUNK

scratch=$(mktemp -d)
person=
trap '[ -z "$person" ] || kill "$person" 2>/dev/null || :; rm -rf "$scratch"' EXIT
# Ctrl-C is for `run`, which this script has to outlive to clean up.
trap : INT

cp -R "$(dirname "$0")/../notice-board" "$scratch/notice-board"
cd "$scratch/notice-board"
git init --quiet --initial-branch main
git config user.name Example
git config user.email example@example.invalid
git config commit.gpgSign false
git add .
git commit --quiet --no-verify --message "Plan the notices"

# Stands in for you at a second terminal, and leaves time to read the question.
answer_the_question() {
  until "$PROJECT_STATE" standup | grep -q "project-state answer"; do sleep 1; done
  sleep 3
  "$PROJECT_STATE" answer T002 "In euros"
}
answer_the_question >/dev/null 2>&1 &
person=$!

echo "An agent will ask a question, and this script will reply for you with"
echo "\`project-state answer T002 'In euros'\`."
echo
echo "\$ project-state run --agents 3 -- sh agent.sh"
"$PROJECT_STATE" run --agents 3 "$@" -- sh agent.sh
