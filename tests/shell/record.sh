#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# perf xtop record: what its files hold, who reads them, and what a failure leaves.
# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=tests/lib/own-mounts.sh
. "$(dirname "$0")/../lib/own-mounts.sh"
# shellcheck source=tests/lib/symbols.sh
. "$(dirname "$0")/../lib/symbols.sh"
# shellcheck source=tests/lib/record.sh
. "$ROOT/tests/lib/record.sh"

BRIEF=(bash -c 'for i in {1..20000}; do :; done')
# xtop's extras are of this kind: "xtop", version 1, and a number.
EXTRA='\x00\x01\x00xtop'

record_whole_stacks() {
	run 0 "$XTOP" record -e cpu-clock:u -F 500 "$@" -- "$WORKLOADS/stacks-nofp" 1 1
}

# The samples of cpu-clock by leaf, as perf script has them from standard input or ./perf.data.
perf_leaves() {
	perf script "$@" -F event,ip,sym --max-stack 1 2>perf.err |
		awk '$1 ~ /^cpu-clock/ { getline; print $2 }' | grep '^step\|^f[0-9_]' | sort | uniq -c
}

our_leaves() {
	folded "$1" | awk '{ n = split($1, frames, ";"); for (i = 0; i < $NF; i++) print frames[n] }' |
		grep '^step\|^f[0-9_]' | sort | uniq -c
}

test_stock_perf_reads_whole_stacks_in_each_form() {
	local options

	need_command perf
	for options in "" -z "-o -" "-o - -z"; do
		# shellcheck disable=SC2086
		record_whole_stacks $options
		if [[ $options = -o* ]]; then
			cp out perf.data
			perf_leaves -i - <perf.data >theirs
		else
			assert_eq "$(cat out)" perf.data "the path that is printed"
			perf_leaves >theirs
		fi
		assert_no_match perf.err .
		our_leaves perf.data >ours
		assert_match ours .
		diff ours theirs
	done
	record_whole_stacks
	# There are no frame pointers, and perf has nothing to unwind.
	perf script -F event,ip,sym | awk -v RS= '$1 ~ /^cpu-clock/ { all++; whole += / start_thread\n/ }
		END { exit !(whole > 0.9 * all) }'
	run 0 perf report --stdio --no-children -g none
	assert_match out "Samples: [0-9]+ +of event 'cpu-clock:u'"
	run 0 "$XTOP" report --format folded
	assert_no_match out truncated
	assert_no_match err .
}

test_a_cut_stack_keeps_its_mark_and_perf_keeps_the_stack() {
	need_command perf
	record_whole_stacks --call-graph dwarf,128 --no-waits
	assert_match <(folded perf.data) '^\[truncated\];[^;]+;'
	perf script -F ip,sym | awk -v RS= -F '\n' '{ all++; deep += NF > 1 } END { exit !(deep > 0.9 * all) }'
}

test_each_counter_of_a_group_has_whole_stacks() {
	local options

	need_command perf
	for options in "-o perf.data" "-o -"; do
		# shellcheck disable=SC2086
		run 0 "$XTOP" record $options --no-waits -e '{page-faults/period=100/,minor-faults}:Su' -- "$WORKLOADS/faults" now 20000
		[ "$options" != "-o -" ] || cp out perf.data
		# Each CPU keeps less than one period back.
		run 0 "$XTOP" report --no-children -s sym --format json
		assert_json out --argjson cpus "$(getconf _NPROCESSORS_CONF)" '.events | length == 2 and
			all(.rows[0] | .sym == "touch_pages" and (.period - 20000 | fabs) <= 100 * $cpus + 200)'
		assert_match <(folded perf.data -e minor-faults) '^_start;.*;touch_pages '
		run 0 "$XTOP" report --group --no-children -g none --stdio
		assert_match out "of events 'page-faults.*, minor-faults"
		run 0 perf report --stdio --no-children -g none
		assert_match out touch_pages
	done
}

test_names_lines_and_inlined_calls_need_no_binary() {
	printf '%s\n' 'static volatile long sink;' \
		'static inline __attribute__((always_inline)) void inner(void)' \
		'{ for (long i = 0; i < 60000000; i++) sink += i; }' \
		'static __attribute__((noinline)) void outer(void) { inner(); }' \
		'int main(void) { outer(); return 0; }' >gone.c
	gcc -O1 -g -o gone gone.c
	run 0 "$XTOP" record -o - -- ./gone
	cp out perf.data
	rm gone
	run 0 "$XTOP" report --no-children --sort dso,sym,srcline --format json
	assert_json out '.events | length == 1 and (.[0].rows[0] | [.dso, .sym, .srcline] == ["gone", "outer", "gone.c:3"])'
	assert_no_match err gone
	assert_match <(folded perf.data --inline) ';main;outer;inner '
	# Nor does another program at that path change them.
	build_spin gone impostor
	assert_match <(folded perf.data) ';main;outer '
}

test_a_gap_among_frame_pointers_is_marked_without_the_binary() {
	cp "$WORKLOADS/stacks-nofp" gone
	run 0 "$XTOP" record -e cpu-clock:u -F 500 --call-graph fp -- ./gone 1 1
	folded perf.data >with 2>with.err
	rm gone
	folded perf.data >without 2>err
	assert_match with '^\[truncated\];'
	diff with without
	assert_match err 'keeps no frame pointer'
	diff <(grep 'frame pointer' with.err) <(grep 'frame pointer' err)
}

test_names_that_the_recorder_lacked_are_said_to_be_so() {
	strip -o gone "$WORKLOADS/stacks"
	run 0 "$XTOP" record -e cpu-clock:u --no-waits -- ./gone 1 1
	rm gone
	run 0 "$XTOP" report
	assert_match err 'missing for .*gone: the recorder lacked them, and here it was not found'
}

test_kernel_names_need_no_kallsyms() {
	need_root "to sample the kernel"
	run 0 "$XTOP" record -- dd if=/dev/zero of=/dev/null bs=1M count=2000
	mount --bind /dev/null /proc/kallsyms
	defer umount /proc/kallsyms
	assert_match <(folded perf.data) 'vfs_read'
}

test_jit_names_are_those_of_their_time_and_need_no_map() {
	gcc -O1 -o jit-reuse "$SOURCES/jit-reuse.c"
	run 0 "$XTOP" record -e cpu-clock:u --no-waits -- ./jit-reuse
	# It has removed its map.
	run 0 "$XTOP" report --no-children --sort sym --format json
	assert_json out '.events[0].rows | map({(.sym): .samples}) | add |
		.new_function > 0 and .old_function > 2 * .new_function'
}

test_a_lock_keeps_its_name_without_the_binary() {
	need_root "to trace wake-ups"
	cp "$WORKLOADS/convoy" convoy
	run 0 "$XTOP" record --locks -m 16M -- ./convoy 1
	rm convoy
	run 0 "$XTOP" summary -i perf.data --locks --format json
	assert_json out '.locks | map(select(.kind != "kernel"))[0] | .name != null and (.releasers | length > 0)'
}

# A packet on the loopback device is received in a softirq, on its sender's time.
test_interrupts_are_recorded_when_asked_for() {
	need_root "for tracepoints"
	run 0 "$XTOP" record --interrupts --call-graph none -- python3 -Sc 'if True:
		import socket
		own = socket.socket(type=socket.SOCK_DGRAM)
		own.bind(("127.0.0.1", 0))
		for _ in range(200):
			own.sendto(b"x", own.getsockname())
			own.recv(1)'
	run 0 "$XTOP" summary -i perf.data --format json
	assert_json out 'any(.threads[0].interrupts[]; .name == "NET_RX" and .count >= 200 and .ns > 0)'
	run 129 "$XTOP" record --interrupts --locks -- true
}

test_neither_stack_memory_nor_arguments_are_stored() {
	need_command perf
	run 0 env SECRET=in-the-environment "$XTOP" record -- "${BRIEF[@]}" in-an-argument
	assert_no_match perf.data 'in-the-environment|in-an-argument'
	assert_no_match <(perf evlist -v) 'STACK_USER|REGS_USER'
	assert_eq "$(stat -c %a perf.data)" 600 "the mode"
}

test_nor_are_spare_registers_or_what_a_false_frame_holds() {
	local mode

	gcc -O1 -fno-omit-frame-pointer -o secrets "$SOURCES/secrets.c"
	for mode in auto fp; do
		run 0 "$XTOP" record --call-graph $mode -- ./secrets
		assert_no_match perf.data 'ON-STACK|IN-A-REG'
	done
	assert_match <(folded perf.data) '\[unknown\];.*work '
}

test_why_on_a_file_has_the_command_as_its_subject() {
	need_root "to trace wake-ups"
	cp "$(command -v sleep)" pole
	run 3 "$XTOP" record -- sh -c './pole 0.4; exit 3'
	run 0 "$XTOP" why -i perf.data --format json
	assert_json out '.causes[0] | .name == "pole" and .state == "sleep" and .ns > 399e6 and .via == ["sh"]'
}

test_a_killed_recorder_leaves_the_good_part_and_the_target() {
	local target

	need_root "to trace wake-ups"
	cp "$WORKLOADS/chains" chains
	start_recorder -F 500 -- sh -c 'echo $$ >pid; exec ./chains 60 truth'
	wait_until has_stack perf.data render_thumbnails
	target=$(cat pid)
	defer kill "$target"
	kill -KILL "$RECORDER"
	recorder_ends 137
	rm chains
	run 2 "$XTOP" report --format folded
	assert_match out 'thumbnailer;render_thumbnails'
	assert_match err 'was not finished by its recorder'
	run 2 "$XTOP" summary -i perf.data --format json
	assert_json out '.health.truncated and (.threads[] | select(.name == "idle") | .block_ns.lock > 0)'
	kill -0 "$target"
}

test_a_full_disk_leaves_the_good_part_and_the_command_runs_on() {
	need_root "to mount a small disk"
	mkdir disk
	mount -t tmpfs -o size=400k none disk
	defer umount disk
	start_recorder -o disk/perf.data -- sh -c '"$WORKLOADS/stacks" 1 60 & until [ -e go ]; do sleep 0.1; done; kill $!; : >survived'
	wait_until grep -q 'No space left on device; the command runs on' said
	: >go
	recorder_ends 1
	[ -e survived ] || fail "the command was ended"
	assert_match said '^What was recorded until then is in disk/perf.data'
	assert_no_match paths .
	run 2 "$XTOP" report -i disk/perf.data --format folded
	assert_match out ';worker;'
}

test_the_signal_for_a_flight_recorder_does_no_harm() {
	start_recorder --no-waits -- sleep 60
	wait_until test -e perf.data
	kill -USR2 "$RECORDER"
	stop_recorder
	assert_eq "$(cat paths)" perf.data "the paths"
}

test_a_cut_pipe_reads_as_cut() {
	run 0 "$XTOP" record -o - -- "${BRIEF[@]}"
	# All but the mark of the end, and the end of its round.
	head -c -40 out >part
	run 2 "$XTOP" report -i part
	assert_match err 'is cut short'
}

test_an_older_recording_is_kept_and_never_lost_to_a_failed_start() {
	run 0 "$XTOP" record -- true
	cp perf.data first
	run 0 "$XTOP" record -- true
	cmp first perf.data.old
	cp perf.data second
	run 1 "$XTOP" record -- ./no-such-program
	run 1 "$XTOP" record -e no-such-event -- true
	run 1 "$XTOP" record --last 1 -- ./no-such-program
	cmp first perf.data.old
	cmp second perf.data
	assert_eq "$(echo perf.data*)" "perf.data perf.data.old" "the list of files"
}

test_a_program_is_not_replaced_under_either_name() {
	cp "$(command -v sleep)" program
	run 1 "$XTOP" record -o program -- true
	assert_match err 'it is a program'
	run 0 "$XTOP" record -- true
	mv program perf.data.old
	run 1 "$XTOP" record -- touch started
	[ ! -e started ] || fail "the command was run"
	cmp perf.data.old "$(command -v sleep)"
}

test_a_newer_version_is_skipped_with_a_warning() {
	record_whole_stacks --no-waits
	our_leaves perf.data >before
	LC_ALL=C sed "s/$EXTRA/\\x00\\x02\\x00xtop/g" perf.data >newer
	our_leaves newer 2>err >after
	assert_eq "$(grep -c 'version 2 of xtop.s format, and this xtop knows version 1' err)" 1 "the number of warnings"
	diff before after
}

test_damaged_names_are_reported() {
	record_whole_stacks --no-waits
	python3 - <<-'END'
		data = bytearray(open("perf.data", "rb").read())
		data[data.index(b"\x04\x00\x01\x00xtop") + 24] = 99
		open("perf.data", "wb").write(data)
	END
	run 2 "$XTOP" report
	assert_match err 'has damaged names'
}

test_wrong_usage() {
	run 129 "$XTOP" record --trigger stall=50ms -- true
	assert_match err 'add --last'
	run 129 "$XTOP" record --last 1 --trigger stall -- true
	assert_match err 'stall=DURATION'
	run 129 "$XTOP" record --last 1 -o - -- true
	run 129 "$XTOP" record --last 1 --no-waits --trigger stall=1s -- true
	run 1 "$XTOP" record --last 1 -e page-faults --trigger cpu=50 -- true
	assert_match err 'goes by a clock'
	assert_eq "$(echo perf.data*)" "perf.data*" "the list of files"
}

run_tests "$@"
