#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: release asan
# shellcheck disable=SC2016
#
# perf xtop diff.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/stack-files.sh
. "$ROOT/tests/lib/stack-files.sh"
# shellcheck source=tests/lib/go-trace.sh
. "$ROOT/tests/lib/go-trace.sh"

CPU='samples/count cpu/nanoseconds'

compare() {
	run 0 "$XTOP" diff --format json "$@"
}

# changes ARGUMENT...: name, change in self and change with callees of each row, in one line.
changes() {
	compare "$@"
	diff_rows <out | paste -sd '|'
}

# folded FILE LINE...
folded() {
	printf '%s\n' "${@:2}" >"$1"
}

# refused STATUS REGEX ARGUMENT...
refused() {
	run "$1" "$XTOP" diff "${@:3}"
	assert_match err "$2"
}

two_folded_files() {
	folded old 'main;parse;lex 1000' 'main;parse 500' 'main;gone 300' 'main;walk;walk 2000' 'main;steady 700'
	folded new 'main;parse;lex 1900' 'main;parse 510' 'main;fresh 200' 'main;walk;walk 1500' 'main;steady 700'
}

test_rows_have_self_and_inclusive_weights_with_the_largest_change_first() {
	two_folded_files
	compare old new
	assert_json out '[.rows[] | [.sym, .old, .new, .significant]] == [["lex", 1000, 1900, true], ["walk", 2000, 1500, true],
		["gone", 300, 0, true], ["fresh", 0, 200, true], ["parse", 500, 510, false], ["main", 0, 0, false],
		["steady", 700, 700, false]]'
	assert_json out '[.rows[1, 4].children | .old, .new, .significant] == [2000, 1500, true, 1500, 2410, true]'
	assert_json out '.unit == "samples" and .test == "sampling" and [.total.old, .total.new] == [4500, 4810]'
	compare old new --children -E 2
	assert_json out '[.rows[].sym] == ["parse", "lex"]'
	run 0 "$XTOP" diff old - <new
	assert_match out '^# Total: 4500 -> 4810 \(\+6.9%, significant\)'
	assert_match out '^ +1000 +1900 +\+900 +\+90.0% \* .* lex$'
	assert_match out '^ +300 +0 +-300 +gone \* .* gone$'
	assert_no_match out steady
}

test_the_chances_are_those_of_the_binomial_and_t_distributions() {
	# 2 * 2^-10; 2 * (1 + 10 + 45) / 1024; and erfc(1999.5 / sqrt(2 * 1001000)).
	folded old 'b 2' 'c 2000000'
	folded new 'a 10' 'b 8' 'c 2004000'
	compare old new
	assert_json out '[.rows[] | {(.sym): .p}] | add == {a: 0.00195, b: 0.109, c: 0.0457}'
	# Here t is 2 with two degrees of freedom, so p is 1 - 2 / sqrt(6).
	for n in 1 2 3 4; do folded $n "a ${n}000.5"; done
	compare 1 3 -- 4 <(echo 'a 4000.5')
	assert_json out '.test == "spread" and .total.p == 0.184 and .total.old == 2000.5'
}

test_noise_is_rarely_significant_and_a_real_change_is_found() {
	local seed

	for seed in {1..10}; do
		"$TOOLS/draw-profile" folded "$seed" 10000 3 >old
		"$TOOLS/draw-profile" folded $((seed + 100)) 10000 3 >same
		"$TOOLS/draw-profile" folded $((seed + 200)) 10000 3 33.3 >grown
		"$XTOP" diff old same --format json -E 200 >>alike
		"$XTOP" diff old grown --format json -E 200 >>changed
	done
	assert_json alike -s '[.[] | select(any(.rows[]; .significant))] | length <= 1'
	assert_json changed -s 'length == 10 and all(.rows[0] | .sym == "hot" and .significant)'
}

test_the_bar_rises_with_the_number_of_rows() {
	folded old 'a 100'
	folded new 'a 150'
	compare old new
	assert_json out '.rows[0].significant'
	seq -f 'f%g 100' 1000 | tee -a old >>new
	compare old new
	assert_json out '.rows[0] | .sym == "a" and (.significant | not)'
}

test_several_files_a_side_are_judged_by_their_spread() {
	local i noisy=(10000 14000 8000 12000 13000 9000 15000 11000)

	for i in {0..7}; do
		folded "run$i" "noisy ${noisy[i]}" "slower $((i < 4 ? 5000 + i : 6000 + i))"
	done
	compare run0 run4
	assert_json out 'all(.rows[]; .significant)'
	compare run{0..3} -- run{4..7} -E 2
	assert_json out '[.rows[] | [.sym, .old, .new, .significant]] == [["slower", 5001.5, 6005.5, true], ["noisy", 11000, 12000, false]]'
	assert_json out '.files.new | length == 4'
	refused 129 'put -- between' run{0..3}
}

test_a_few_long_waits_are_noisier_than_many_short_ones() {
	write_pprof 'contentions/count delay/nanoseconds' '[["few"], 2, 1000000000], [["many"], 2000, 1000000000]' >old
	write_pprof 'contentions/count delay/nanoseconds' '[["few"], 2, 2000000000], [["many"], 2000, 1900000000]' >new
	compare old new
	assert_json out '.unit == "ns" and [.rows[] | [.sym, .significant]] == [["few", false], ["many", true]]'
}

test_weights_are_absolute_unless_they_are_normalised() {
	write_pprof "$CPU" '[["a"], 1000, 1000000], [["b"], 1000, 1000000]' '. + [[10, 1000]]' >old
	write_pprof "$CPU" '[["a"], 2000, 2000000], [["b"], 6000, 6000000]' '. + [[10, 2000]]' >new
	assert_eq "$(changes old new)" 'a 1000000 1000000|b 5000000 5000000'
	assert_eq "$(changes old new --normalize duration)" 'b 2000000 2000000'
	assert_eq "$(changes old new --normalize total)" 'a -500000 -500000|b 500000 500000'
	folded text 'a 1'
	refused 1 'text does not tell its duration' text text --normalize duration
}

test_another_sampling_rate_is_no_change() {
	write_pprof "$CPU" '[["a"], 100, 1000000000], [["b"], 100, 1000000000]' >old
	write_pprof "$CPU" '[["a"], 11000, 1100000000], [["b"], 20000, 2000000000]' >new
	compare old new
	assert_json out '[.rows[] | [.sym, .significant]] == [["b", true], ["a", false]]'
}

test_files_of_other_units_are_refused_with_both() {
	write_pprof "$CPU" '[["a"], 1, 10]' >cpu
	write_pprof 'objects/count space/bytes' '[["a"], 1, 10]' >heap
	write_pprof 'contentions/count delay/nanoseconds' '[["a"], 1, 10]' >waits
	folded text 'a 1'
	printf 'event 0 0 cycles\nchain 0 50 5008\n' | "$TOOLS/script-perf-data" >perf.data
	refused 1 'cpu has nanoseconds of CPU time, and heap has bytes of space' cpu heap
	refused 1 'perf.data has counts of cycles, and cpu has nanoseconds' perf.data cpu
	refused 1 'CPU time, and waits has nanoseconds of waiting' cpu waits
	refused 1 'text has samples, and heap has bytes' text heap
	refused 1 'text has samples, and waits has nanoseconds' text waits
	assert_eq "$(changes text waits --profile block)" 'a 9 9'
	refused 1 'profile of cpu, and not of waits' cpu cpu --profile block
}

test_folded_weights_that_look_like_nanoseconds_get_a_warning() {
	folded old 'sleep 30000000'
	folded new 'sleep 31000000'
	compare old new
	assert_match err 'if they are nanoseconds, give --profile'
	compare old new --profile wall
	assert_json out '.unit == "ns" and (.total.significant | not)'
	assert_no_match err nanoseconds
}

test_names_match_across_builds() {
	folded old 'parse.isra.0 1' 'f(int) [clone .cold] 1' 'app::run::h0123456789abcdef 1' 'work (app.py:12) 1' \
		'App$$Lambda$14/0x0000000800c03000.run 1' 'read_[k] 1' 'net/http.cold 1' 'step1 1'
	folded new 'parse.llvm.8312 1' 'f(int) 1' 'app::run::hfedcba9876543210 1' 'work (app.py:14) 1' \
		'App$$Lambda$15/0x0000000800c04440.run 1' 'read 1' 'net/http 1' 'step2 1'
	assert_eq "$(changes old new)" 'net/http 1 1|net/http.cold -1 -1|step1 -1 -1|step2 1 1'
}

test_code_without_names_is_compared_by_object() {
	local script='event 0 0 cycles\nmap 1000 1000 0 - /lib/libz.so.%s\nmap 2000 1000 0 - /bin/app\nchain 0 %s 1008 2008\nchain 0 5 2008\n'

	# shellcheck disable=SC2059
	printf "$script" 1.2 3 | "$TOOLS/script-perf-data" >old
	# shellcheck disable=SC2059
	printf "$script" 1.3 7 | "$TOOLS/script-perf-data" >new
	assert_eq "$(changes old new)" '[unknown] in app 0 4|[unknown] in libz.so 4 4'
}

test_a_recording_equals_its_own_exports_and_its_halves_are_those_of_report() {
	local format half

	perf record -q -N -g -e cpu-clock:u -c 1000000 -- "$WORKLOADS/stacks" 2 1 >/dev/null 2>&1 ||
		skip "perf record may not sample here"
	for format in pprof folded; do
		run 0 "$XTOP" report --format $format -o $format
		assert_eq "$(changes perf.data $format)" "" "the changes from $format"
		assert_json out '.total.old > 0'
	done
	assert_json out '.unit == "samples"'
	compare perf.data --time 0%-30% --time 30%-100%
	mv out both
	for half in old:0%-30% new:30%-100%; do
		run 0 "$XTOP" report --format json --sort sym --no-children --time "${half#*:}"
		assert_json out --slurpfile both both --arg side "${half%:*}" '.events[0] | .period == $both[0].total[$side] and
			all(.rows[] | select(.sym | startswith("step_")); . as $row |
				any($both[0].rows[]; .sym == $row.sym and .[$side] == $row.period))'
	done
	compare perf.data --time 0%-30%:30%-100%
	cmp out both
	refused 1 'no times to pick from' pprof --time 0%-30%:30%-100%
}

# lock_waits MICROSECONDS TIMES OTHER: thread 1 waits that long for a futex, while thread OTHER runs.
lock_waits() {
	local i at

	echo '0 0 0 switch 0 1'
	for ((i = 0; i < $2; i++)); do
		at=$((i * 1000))
		printf '%s\n' "$((at + 10)) 0 1 enter 202 1 0" "$((at + 20)) 0 1 switch 1 $3" "$((at + 20 + $1)) 0 $3 wake 1" \
			"$((at + 30 + $1)) 0 $3 switch 256 1" "$((at + 40 + $1)) 0 1 leave"
	done
}

test_a_few_waits_that_all_grew_are_significant() {
	local kind

	lock_waits 200 30 0 | "$TOOLS/gen-sched-data" old arch=x86_64
	lock_waits 400 30 0 | "$TOOLS/gen-sched-data" longer arch=x86_64
	lock_waits 400 16 0 | "$TOOLS/gen-sched-data" fewer arch=x86_64
	for kind in block wall; do
		compare old longer --profile $kind
		assert_json out 'any(.rows[]; .sym == "[unknown]" and .significant)'
	done
	run 3 "$XTOP" diff old longer --profile block --fail-above 50
	run 0 "$XTOP" diff old fewer --profile block --fail-above 0
}

test_wall_and_wait_profiles_are_those_of_summary() {
	local kind file

	lock_waits 100 50 2 | "$TOOLS/gen-sched-data" old arch=x86_64
	lock_waits 400 50 2 | "$TOOLS/gen-sched-data" new arch=x86_64
	compare old new --profile block
	assert_json out '.unit == "ns" and .total.significant and [.total.old, .total.new] == [5000000, 20000000]'
	{ go_first_generation && go_second_generation; } | "$TOOLS/gen-go-trace" 26 >go.trace
	while read -r file kind; do
		for format in pprof folded; do
			run 0 "$XTOP" summary -i "$file" --profile "$kind" --format $format -o export
			assert_eq "$(changes "$file" export --profile "$kind")" "" "the changes in $kind from $format"
			assert_json out '.total.old > 0'
		done
	done <<-END
		new wall
		new block
		new sched
		new syscall
		go.trace io
	END
	refused 1 'go.trace has no CPU profile' go.trace go.trace
}

test_the_changes_are_those_of_pprof_diff_base() {
	need_command go
	"$TOOLS/draw-profile" pprof 1 1000 8 >old
	"$TOOLS/draw-profile" pprof 2 1000 8 50 >new
	HOME=$PWD "${PPROF_TOP[@]}" -unit=ns -diff_base old new | pprof_rows >want
	assert_match want '^hot [1-9]'
	compare old new
	diff_rows <out | diff - want
}

test_fail_above_needs_a_growth_that_is_both_large_and_significant() {
	folded old 'a 10000'
	folded new 'a 11000'
	run 3 "$XTOP" diff old new --fail-above 9 --format json -o result
	assert_match err 'grown significantly \(\+10.0%\), and by more than 9%'
	assert_json result '.total.significant'
	run 0 "$XTOP" diff old new --fail-above 10%
	run 0 "$XTOP" diff new old --fail-above 0
	folded old 'a 10'
	folded new 'a 15'
	run 0 "$XTOP" diff old new --fail-above 5
	assert_match err 'within noise'
	folded new 'a 15.5'
	refused 1 'without counts' old new --fail-above 5
	refused 129 'makes equal' old new --fail-above 5 --normalize total
	refused 129 'takes a percentage' old new --fail-above -1
}

test_bad_input_and_usage_are_told_and_the_inputs_are_safe() {
	two_folded_files
	printf 'main;a 1\nmain;' >short
	run 2 "$XTOP" diff old short --format json
	assert_json out '.health.truncated'
	refused 1 missing old missing
	refused 1 '' old new -o new
	assert_match new fresh
	refused 129 'an old file and a new one' old
	refused 129 'an old file and a new one' old -- --
	refused 129 'only once' - -
	refused 129 'profile takes' old new --profile heap
	folded new $'a\e[2Jb 1'
	run 0 "$XTOP" diff old new
	assert_match out 'a\\x1b\[2Jb$'
}

run_tests "$@"
