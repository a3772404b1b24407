#!/bin/sh
# The board is 40 characters wide. The pause stands for a real test suite.
sleep 1
[ -d notices ] || exit 0
awk 'length > 40 { print FILENAME " is wider than the board"; failed = 1 } END { exit failed }' notices/*.txt
