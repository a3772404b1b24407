#!/bin/sh
# A stand-in for a coding agent. Like a real one, it reads its work order from standard input and edits the files of the
# folder that it is started in. `run` commits, tests and lands what it leaves there.
set -eu

order=$(cat)
order_says() { printf '%s\n' "$order" | grep -q "$1"; }
work() { echo "$1" && sleep "$2"; }
write() {
  work "Writing notices/$1.txt" 1
  mkdir -p notices
  printf '%s\n' "$2" >"notices/$1.txt"
}

work "Reading the work order" 1
case ${PROJECT_STATE_TASK##*/} in
T001) write sailings "Boats leave at 08:00, 12:00 and 17:30." ;;
T002)
  if order_says "In euros"; then
    write fares "A crossing costs 4 euros."
  else
    "${PROJECT_STATE:-project-state}" claim ask "Are the fares in pounds or in euros?"
  fi
  ;;
T003)
  warning="The slipway is under water for two hours around high tide."
  # The order for a second attempt has the output of the test that failed.
  if order_says "wider than the board"; then
    work "Wrapping the long line" 1
    warning=$(echo "$warning" | fold -s -w 40)
  else
    work "Looking up the tide tables" 2
  fi
  write tide "$warning"
  ;;
T004) write bicycles "Bicycles go on the foredeck." ;;
T005) write winter "In winter the last boat is at 15:30." ;;
T006) write buses "Bus 7 meets every boat." ;;
T007) write season "A season ticket costs 90 euros." ;;
T008) write index "$(ls notices)" ;;
*) echo "This stand-in knows only the example's plan" >&2 && exit 1 ;;
esac
