#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: asan tsan
#
# The browser on a running program.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/tmux.sh
. "$ROOT/tests/lib/tmux.sh"

# watch [OPTION...]: leaves the id of the workload in $target.
watch() {
	spawn "$WORKLOADS/server" 120
	target=$!
	term_start "perf-xtop -e cpu-clock:u -d 0.1 -p $target $*"
	see checksum
}

quit() {
	press C-c
	see '^status=0$'
}

# changes REGEX: waits until the lines that match are others than they are now.
changes() {
	look
	grep -aE "$1" screen >before
	eventually eval "look && ! grep -aE '$1' screen | cmp -s - before"
}

test_old_samples_decay_while_the_selection_stays_on_its_row() {
	watch
	see '^Samples: [0-9]+ of .*, [1-9][0-9]* Hz +lost 0, dropped 0, late [0-9]'
	pick compress_block
	kill -USR1 "$target"
	eventually eval "look && sed -n 4p screen | grep -q rebuild_index"
	see_selected compress_block
	see '^ +0\.[0-9]+% .* checksum'
	quit
}

test_zeroing_and_a_baseline_show_a_change_of_behaviour() {
	watch
	press z b
	see 'baseline +zero'
	see 'Overhead +Change'
	kill -USR1 "$target"
	see '^ +([0-9.]+)% +\+\1% .* rebuild_index'
	see '^ +0\.00% +-[1-9][0-9.]+% .* checksum'
	quit
}

test_freezing_holds_the_rows_until_it_is_undone() {
	watch -g
	press f
	see frozen
	press / checksum Enter Enter
	see compress_block
	grep -a '\[\.\]' screen >frozen
	kill -USR1 "$target"
	changes decay
	grep -a '\[\.\]' screen | diff frozen -
	press Escape
	see handle_request
	assert_no_match screen rebuild_index
	press f
	see rebuild_index
	quit
}

test_trees_flame_graph_and_annotation_follow_the_refreshes() {
	watch -g --no-children
	pick checksum
	press e
	see '% compress_block'
	changes '% compress_block'
	press a
	see 'sum = sum'
	changes '^ +[0-9]+\.[0-9]+ '
	press q g
	see '% all'
	kill -USR1 "$target"
	see rebuild_index
	quit
}

test_the_final_result_stays_when_the_target_exits() {
	watch -z
	kill "$target"
	see 'target exited: final result'
	assert_match screen checksum
	press f
	see 'No more samples will come'
	quit
}

test_a_range_holds_the_past_while_sampling_goes_on() {
	watch
	see '^ +0\.0+s .* [1-9]\.[0-9]s$'
	kill -USR1 "$target"
	eventually eval "look && sed -n 4p screen | grep -q rebuild_index"
	press T ,0.8 Enter
	see '^Range: 0\.000s to 0\.800s'
	see_selected checksum
	grep -aE '^Samples|\[\.\]' screen >held
	assert_no_match held rebuild_index
	changes '\^\^'
	changes paused
	grep -aE '^Samples|\[\.\]' screen | diff held -
	press '='
	see_no Range:
	see rebuild_index
	assert_no_match screen checksum
	press '['
	see '^Range: '
	kill "$target"
	see 'target exited$'
	assert_no_match screen checksum
	press f
	see 'final result'
	see checksum
	quit
}

# Decay has left little of the first second by the end. A range never decays.
test_the_final_result_covers_the_whole_run() {
	local samples

	watch -n
	see '^ +0\.0+s .* [1-9]\.[0-9]s$'
	kill -USR1 "$target"
	see '^ +[0-5]\.[0-9]+% .* checksum'
	kill "$target"
	see 'final result'
	grep -aE '^Samples|checksum|rebuild_index' screen >final
	samples=$(awk '/checksum/ { print $2 }' final)
	[ "$samples" -gt 20 ] || fail "$(cat final)"
	press T , Enter
	see '^Range: 0\.0'
	grep -aE '^Samples|checksum|rebuild_index' screen | diff final -
	quit
}

test_a_command_gets_no_keys_and_keeps_its_status() {
	term_start "perf-xtop -e cpu-clock:u -d 0.1 -- sh -c 'cat; $WORKLOADS/server 0; echo litter; exit 7'"
	see 'target exited: final result'
	assert_no_match screen litter
	press q
	see '^status=7$'
}

test_the_end_of_the_duration_leaves_the_table_behind() {
	watch -E 5 --duration 0.5
	see '^status=0$'
	assert_terminal_restored
	assert_match screen checksum
}

run_tests "$@"
