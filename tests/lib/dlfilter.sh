# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2016 # jq and awk expand their own variables
#
# The tests of the hooks for perf script, which every release of perf must pass.
# Source it after shell.sh, with that perf first on PATH.

PLUGIN=$BUILD/plugins/dlfilter-xtop.so
GUEST=${XTOP_SAMPLES-}/perf-data/guest
SCHED=$GUEST/sched-syscalls-g.data
CPU=$GUEST/cpu-clock-g.data

# hook STATUS 'DLARG...' OPTION...
hook() {
	local word dlargs=()

	for word in $2; do
		dlargs+=(--dlarg "$word")
	done
	run "$1" perf script -f --dlfilter "$PLUGIN" "${dlargs[@]}" "${@:3}"
}

# same_as SUBCOMMAND OPTION...: ./out holds something, and it is what perf xtop prints.
same_as() {
	"$XTOP" "$@" >want 2>/dev/null
	[ -s out ] || fail "no output beside perf xtop $*"
	cmp want out || fail "differs from perf xtop $*: $(diff want out | head -c 2000)"
}

# with_tracefs COMMAND...: perf mounts tracefs, so it gets mounts of its own.
with_tracefs() {
	need_root "to record tracepoints"
	HOME=$PWD unshare -m "$@"
}

install_in_exec_path() {
	export PERF_EXEC_PATH=$PWD/exec
	install -D -t exec/dlfilters "$PLUGIN"
	install -D -t exec/scripts/xtop/bin "$ROOT"/scripts/perf-script/*
}

test_is_listed_with_a_description() {
	install_in_exec_path
	run 0 perf script -v --list-dlfilters
	assert_match out "dlfilter-xtop.so +perf xtop's summary"
	assert_match out 'min-wait=5ms'
	run 0 perf script --list
	assert_match out 'xtop .*where the wall time'
}

test_summary_and_wait_profiles_equal_those_of_xtop() {
	local format kind

	need_samples
	gunzip -c "$GUEST/kallsyms.gz" >kallsyms
	for format in text chrome; do
		hook 0 "summary format=$format" -i "$SCHED" --kallsyms kallsyms
		same_as summary -i "$SCHED" --kallsyms kallsyms --format $format
	done
	for kind in syscall sched; do
		hook 0 "profile=$kind format=folded" -i "$SCHED" --kallsyms=kallsyms
		same_as summary -i "$SCHED" --kallsyms kallsyms --profile $kind --format folded
	done
	assert_match out ';schedule'
}

test_cpu_profile_equals_that_of_xtop_report() {
	local format

	need_samples
	gunzip -c "$GUEST/kallsyms.gz" >kallsyms
	for format in text json pprof; do
		hook 0 "profile=cpu format=$format output=result" -i "$CPU" --kallsyms kallsyms
		assert_eq "$(wc -c <out)" 0 "the size of standard output"
		mv result out
		same_as report -i "$CPU" --kallsyms kallsyms --format $format
	done
}

test_cpu_profile_has_the_samples_that_perf_selects() {
	local all selection

	need_samples
	all=$(perf script -f -i "$CPU" -F tid | wc -l)
	for selection in --cpu=1,3 --comms=swapper --time=10%/2,10%/7; do
		hook 0 'profile=cpu format=json' -i "$CPU" $selection
		assert_json out --argjson all "$all" \
			--argjson want "$(perf script -f -i "$CPU" -F tid $selection | wc -l)" \
			'.events[0].samples | . == $want and . > 0 and . < $all'
	done
}

test_selected_threads_keep_the_wakeups_of_others() {
	local tid

	need_samples
	"$XTOP" summary -i "$SCHED" --format json >all
	tid=$(jq '.threads | max_by(.switches).tid' all)
	hook 0 'summary format=json' -i "$SCHED" --tid "$tid"
	assert_json out --slurpfile all all ".threads == [\$all[0].threads[] | select(.tid == $tid)]"
	hook 0 'summary format=json' -i "$SCHED" --comms no-such-name
	assert_json out '.threads == []'
}

test_summary_covers_the_selected_time_and_cpus() {
	local span

	need_samples
	"$XTOP" summary -i "$SCHED" --format json >all
	span=$(perf script -f -i "$SCHED" --time 30%-60% -F time --ns | tr -d .: | sort -n |
		awk 'NR == 1 { first = $1 } END { printf "%.0f", $1 - first }')
	hook 0 'summary format=json' -i "$SCHED" --time 30%-60%
	assert_json out ".duration_ns == $span"
	assert_no_match err gaps
	hook 0 summary -i "$SCHED" --time 10%/2,10%/7
	assert_match err 'has gaps'

	hook 0 'summary format=json' -i "$SCHED" --cpu 2
	perf script -f -i "$SCHED" --cpu 2 -F tid | sort -u >tids
	assert_json out --slurpfile all all --slurpfile tids tids \
		'.threads == [$all[0].threads[] | select(.tid | IN($tids[]))] and .threads != $all[0].threads'
}

# The times of the events that end a wait of $1 ns, worked out from perf script's text.
long_wait_ends() {
	local terse='(sched_switch:) .*:([0-9]+) \[[0-9-]+\] (.*) ==> .*:([0-9]+) .*' # with a plugin

	perf script -f -i "$SCHED" -F trace:time,event,trace --ns |
		sed -E "s/$terse/\\1 prev_pid=\\2 prev_state=\\3 next_pid=\\4/" | awk -v least="$1" '
		function field(name) {
			match($0, " " name "=[^ ]*")
			return substr($0, RSTART + length(name) + 2, RLENGTH - length(name) - 2)
		}
		function ends(tid) { if (tid && (tid in left) && now - left[tid] >= least) print $1 }
		{ now = $1; gsub(/[.:]/, "", now) }
		/sched_waking:/ && asleep[field("pid")] { ends(field("pid")); asleep[field("pid")] = 0 }
		/sched_switch:/ {
			ends(field("next_pid") + 0)
			delete left[field("next_pid")]
			asleep[field("next_pid")] = 0
			left[field("prev_pid")] = now
			asleep[field("prev_pid")] = field("prev_state") ~ /^[^R]/
		}'
}

test_min_wait_prints_the_ends_of_long_waits() {
	local extra

	need_samples
	long_wait_ends 5000000 | sort -u >want
	hook 0 min-wait=5ms -i "$SCHED" -F time,event --ns
	assert_no_match out 'syscalls'
	awk '{ print $1 }' out | sort -u >got
	[ "$(wc -l <want)" -gt 100 ] || fail "the sample has few long waits"
	assert_eq "$(comm -23 want got)" "" "what was missed"
	# The rest end the first wait of a thread, which began before the recording or at its birth.
	extra=$(comm -13 want got | wc -l)
	"$XTOP" summary -i "$SCHED" --format json >all
	assert_json all ".threads | length >= $extra"

	hook 0 min-wait=5ms -i "$SCHED" -F cpu,time,event --ns --cpu 2
	perf script -f -i "$SCHED" -F cpu,time --ns --cpu 2 | awk '{ print $2 }' | sort -u | comm -12 - got >want
	[ -s want ] || fail "no long wait ends on CPU 2"
	assert_eq "$(awk '{ print $2 }' out | sort -u)" "$(cat want)" "what CPU 2 has"
	hook 0 min-wait=1h -i "$SCHED"
	assert_eq "$(wc -c <out)" 0 "the size of the output"
}

test_min_wait_warns_of_a_recording_by_xtop() {
	hook 0 min-wait=1us -i "$ROOT/tests/recordings/v1.data"
	assert_match err 'cannot print the wake-ups.*perf xtop why'
}

test_wrappers_record_and_report() {
	install_in_exec_path
	with_tracefs perf script record xtop -- "$WORKLOADS/waits" 0.2 truth >/dev/null
	run 0 perf script report xtop
	same_as summary -i perf.data
	run 0 perf script report xtop profile=block --dlarg format=folded -i perf.data
	same_as summary -i perf.data --profile block --format folded
	run 0 perf script report xtop profile=cpu format=json
	same_as report -i perf.data -e cpu-clock --format json
	run 0 perf script report xtop min-wait=1ms
	assert_match err 'only the waits that its own threads end.*perf record -a'
}

test_a_pipe_gives_what_its_file_gives_with_dwarf_stacks() {
	with_tracefs perf record -q -o - --call-graph dwarf,2048 --switch-events \
		-e sched:sched_switch,sched:sched_waking -- "$WORKLOADS/waits" 0.2 truth >piped
	hook 0 'profile=block format=folded' -i - < <(cat piped)
	same_as summary -i piped --profile block --format folded
	assert_match out 'pthread_mutex_lock'
	hook 0 'summary format=json' -i - <piped
	same_as summary -i piped --format json

	hook 0 min-wait=1us -i piped -F time,event
	mv out want
	hook 0 min-wait=1us -i - -F time,event < <(cat piped)
	cmp want out
	assert_match err 'only the waits that its own threads end'

	TMPDIR=$PWD/missing hook 1 summary -i - < <(cat piped)
	assert_match err 'Set TMPDIR'
	hook 2 summary -i - < <(head -c $(($(wc -c <piped) - 1001)) piped)
}

test_missing_events_get_the_record_line_and_keep_the_old_output() {
	need_samples
	echo old >result
	hook 1 'summary output=result' -i "$CPU"
	assert_match err 'perf record .*sched:sched_switch'
	hook 1 profile=syscall -i "$CPU"
	assert_match err 'perf record .*raw_syscalls:sys_enter'
	hook 1 min-wait=1ms -i "$CPU"
	assert_match err 'perf record .*sched:sched_switch'
	hook 1 'profile=cpu output=result' -i "$SCHED"
	assert_match err 'perf record .*cpu-clock'
	hook 1 'profile=cpu output=result' -i "$CPU" --time nonsense
	assert_match err 'gave up before the first sample'
	assert_eq "$(cat result*)" old

	hook 0 'profile=cpu event=sched:sched_switch format=json' -i "$SCHED"
	same_as report -i "$SCHED" -e sched:sched_switch --format json
}

test_bad_arguments_and_outputs_fail_with_cause_and_fix() {
	local dlargs message

	need_samples
	while IFS='|' read -r dlargs message; do
		hook 129 "$dlargs" -i "$CPU"
		assert_match err "$message"
		assert_eq "$(wc -c <out)" 0 "the size of the output"
	done <<-'END'
		|Give one of --dlarg summary
		sumary|unknown --dlarg 'sumary'
		profile=disk|profile=cpu, wall, io, block
		min-wait=soon|as in --dlarg min-wait=5ms
		summary format=folded|text, json.*chrome
		profile=io profile=cpu|a second result
		summary min-wait=1ms|a second result
		min-wait=1ms output=x|Leave out format and output
		summary event=x|profile=cpu
		summary output=|names no file
	END
	hook 1 'profile=cpu output=missing/x' -i "$CPU"
	assert_match err 'missing/x'
	hook 1 'profile=cpu output=/dev/full' -i "$CPU"
	assert_match err 'No space left'
	assert_match err 'with --dlarg output=FILE'
}
