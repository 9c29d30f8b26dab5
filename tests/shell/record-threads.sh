#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The flight recorder writes files on one thread while another fills and trims its tape.
# builds: tsan
# shellcheck disable=SC2016 # the command has variables too
# shellcheck source=tests/lib/own-mounts.sh
. "$(dirname "$0")/../lib/own-mounts.sh"
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/record.sh
. "$ROOT/tests/lib/record.sh"

# Whether the tape has let the first process go, so that a new file has only later ones.
next_file_has_moved_on() {
	ask_for_file
	"$XTOP" summary -i "$FILE" --format json 2>/dev/null |
		jq -e '.threads | any(.name == "sleep") and all(.name != "first")' >/dev/null
}

test_files_are_written_while_processes_come_and_go() {
	need_root "to trace wake-ups"
	cp "$(command -v sleep)" first
	start_flight --last 0.2 --trigger stall=1s,cpu=1000 --max-files 1000 -F 200 -z -- \
		sh -c './first 0.1; : >begun; for _ in $(seq 3000); do sleep 0.1; done'
	wait_until test -e begun
	wait_until next_file_has_moved_on
	ask_for_file
	stop_recorder
	assert_eq "$(tail -n 1 paths)" perf.data "the last path"
}

run_tests "$@"
