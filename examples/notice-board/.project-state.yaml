test: sh test.sh
