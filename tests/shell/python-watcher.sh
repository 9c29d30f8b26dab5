#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: tsan
#
# The thread that takes snapshots of Python's frames, beside those that unwind and name.

# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/python.sh
. "$ROOT/tests/lib/python.sh"

test_threads_processes_and_code_come_and_go_while_snapshots_are_taken() {
	run 0 "$XTOP" -g -e cpu-clock -F 1000 --sort sym,srcline --format json -- \
		"${PYTHONS[0]}" "$PROGRAMS/scenes.py" threads forks churns
	assert_json out 'any(.events[0].rows[]; .sym // "" | startswith("py::spin:"))'
}

run_tests "$@"
