#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# perf xtop trace on files, and the sorted-raw plugin on generated pages.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"

PLUGIN=$BUILD/plugins/sorted-raw.so

# generate OPTION... PATH: also leaves "TIME CPU SERIAL" in ./expected, in the right order.
generate() {
	"$TOOLS/gen-ftrace" "$@" | sort -k1,1n -k2,2n -k3,3n >expected
}

# read_events STATUS OPTION...: leaves the same in ./got.
read_events() {
	run "$1" perf-xtop trace --format json "${@:2}"
	jq -r 'select(.event != "xtop:lost") | "\(.ts) \(.cpu) \(.fields.seq)"' out >got
}

assert_good_part() {
	assert_match err 'warning: .* is damaged'
	grep -Fxf got expected | diff - got
	[ "$(wc -l <got)" -ge "$1" ] || fail "only $(wc -l <got) events are left"
}

# poke FILE OFFSET BYTES
poke() {
	printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# assert_prints PRINT_FORMAT TEXT
assert_prints() {
	generate --events 2 --print "$1" t.dat
	run 0 perf-xtop trace -i t.dat -e sample
	assert_eq "$(sed 's/.* sample: *//' out)" "$2"
}

iterate() {
	"$TOOLS/raw-iterate" "$@"
}

test_samples_read_as_in_trace_cmd() {
	need_samples
	need_command trace-cmd
	need_root "to keep trace-cmd from mounting tracefs"
	for file in "$XTOP_SAMPLES"/trace-dat/*.dat; do
		run 0 perf-xtop trace -i "$file"
		unshare -m trace-cmd report -t -N "$file" | tail -n +2 | diff - out
	done
}

test_a_cut_sample_keeps_its_cpu_numbers() {
	need_samples
	perf-xtop trace -i "$XTOP_SAMPLES/trace-dat/guest-v7.dat" >expected
	for cut in 50:6227 300:6227 20000:2900; do
		head -c -"${cut%:*}" "$XTOP_SAMPLES/trace-dat/guest-v7.dat" >cut.dat
		run 2 perf-xtop trace -i cut.dat
		mv out got
		assert_good_part "${cut#*:}"
	done
}

test_every_version_codec_word_size_and_byte_order_gives_the_same_events() {
	for file in "" "--version 7" "--version 7 --codec zlib" "--version 7 --codec zstd"; do
		for machine in "" "--long 4 --page 1024" "--big-endian --stride 7" "--big-endian --long 4 --page 16384"; do
			# shellcheck disable=SC2086
			generate $file $machine t.dat
			read_events 0 -i t.dat
			diff expected got
		done
	done
}

test_the_generator_agrees_with_trace_cmd() {
	need_command trace-cmd
	need_root "to keep trace-cmd from mounting tracefs"
	for options in "--big-endian --long 4 --lose" "--date 0x5f0000000000a" "--offset -7 --tsc-mult 715827883 --tsc-shift 31"; do
		# shellcheck disable=SC2086
		generate --cpus 2 $options t.dat
		run 0 perf-xtop trace -i t.dat
		unshare -m trace-cmd report -t -N t.dat | tail -n +2 | diff - out
	done
}

# assert_first_time NANOSECONDS OPTION...: the ring's own first time is 5.3 s.
assert_first_time() {
	for file in "" "--version 7 --big-endian"; do
		# shellcheck disable=SC2086
		generate --events 2 $file "${@:2}" t.dat
		run 0 perf-xtop trace -i t.dat --format json
		assert_match out "^\{\"ts\":$1,"
	done
}

test_times_follow_the_files_date_offset_and_clock_rate() {
	assert_first_time 1700000005300001000 --date "$(printf %#x 1700000000000001)"
	assert_first_time 5299999993 --offset -7
	assert_first_time 3975000000 --tsc-mult 3 --tsc-shift 2
	assert_first_time 3975002005 --tsc-mult 3 --tsc-shift 2 --offset 5 --date 2
	generate --tsc-mult 3 --tsc-shift 33 t.dat
	run 2 perf-xtop trace -i t.dat
	assert_match err "clock is corrupt"
}

test_any_number_of_cpus_merges_in_order() {
	for cpus in 1 2 3 5 67; do
		generate --cpus $cpus t.dat
		read_events 0 -i t.dat
		diff expected got
	done
}

test_a_loss_with_no_event_after_it_is_shown() {
	generate --cpus 1 --events 2 t.dat
	poke t.dat $((4096 + 8)) '\0\0\0\xc0\0\0\0\0\x09\0\0\0\0\0\0\0'
	run 0 perf-xtop trace -i t.dat --format json
	assert_json out -s 'map([.ts, .event, .fields.count]) == [[5300000000, "xtop:lost", 9]]'
}

test_offsets_come_from_the_format_of_a_vendor_kernel() {
	generate t.dat
	perf-xtop trace -i t.dat --format json >plain
	generate --vendor 4 t.dat
	run 0 perf-xtop trace -i t.dat --format json
	diff plain out
	assert_json out -s 'map(select(.event == "sched:sched_switch")) | all(.pid == .cpu + 100 and .fields.next_pid == .pid)'
}

test_json_has_typed_fields() {
	generate --cpus 1 --events 2 --big-endian t.dat
	run 0 perf-xtop trace -i t.dat --format json -e demo
	assert_json out '. == {ts: 5300000000, cpu: 0, pid: 100, comm: "task100", event: "demo:sample",
		fields: {seq: 1, value: -5, addr: [32,1,13,184,0,0,0,0,0,0,0,0,0,0,0,1], ip: 3221229584, name: "abc"}}'
}

test_names_come_from_events_too_and_stay_text() {
	generate t.dat
	run 0 perf-xtop trace -i t.dat
	assert_match out ' task103-103 '
	assert_match out ' esc\\x1b\[1m"-102 '
	assert_no_match out $'\033'
}

test_a_pipe_and_gzip_read_like_a_file() {
	generate --version 7 t.dat
	gzip <t.dat | read_events 0 -i -
	diff expected got
}

test_an_overrun_is_a_marker_with_cpu_and_count() {
	generate --lose --stride 3 t.dat
	read_events 0 -i t.dat
	diff expected got
	assert_json out -s 'map(select(.event == "xtop:lost") | [.cpu, .fields.count]) == [[3, 77]]'
	assert_match err 'lacks 77 events'
}

test_unknown_ids_are_counted() {
	generate --unknown t.dat
	read_events 0 -i t.dat
	grep -v '99$' expected | diff - got
	assert_match err '20 events have unknown ids'
}

test_events_cpus_threads_and_buffers_can_be_picked() {
	generate --version 7 --instance foo t.dat
	read_events 0 -i t.dat -e 'sched/*sw*' -C 1,3
	awk '$2 % 2 == 1 && $3 % 2 == 0' expected | diff - got
	read_events 0 -i t.dat -t 102 --instance foo
	awk '$2 == 2' expected | diff - got
	assert_json out -s 'all(.instance == "foo")'
	run 1 perf-xtop trace -i t.dat --instance bar
	run 1 perf-xtop trace -i t.dat -e nosuch
	assert_match err "no event matches 'nosuch'"
}

test_filters_have_the_kernels_syntax() {
	generate t.dat
	read_events 0 -i t.dat -e sample --filter 'value < 0 && (seq <= 9 || !(seq < 1995)) && name ~ "a?c"' \
		-e sched_switch --filter 'next_comm == task101' --filter 'seq & 0x400'
	awk '$3 % 2 ? $3 <= 9 || $3 >= 1995 : $2 == 1 && $3 >= 1024' expected | diff - got
	read_events 0 -i t.dat --filter 'CPU != 0 && COMM == "task101" && value == -5'
	awk '$3 % 2 && $2 == 1' expected | diff - got
	assert_match err 'leaving out 1 events'
	for bad in 'seq ==' 'seq ~ "a"' 'name > 3' '(seq == 1' 'seq == 1 1' 'nosuch == 1' "$(printf '(%.0s' {1..5000})"; do
		run 1 perf-xtop trace -i t.dat -e sample --filter "$bad"
	done
	run 1 perf-xtop trace -i t.dat -e sample --filter 'nosuch == 1'
	assert_match err '^It has seq, value, addr, ip, name, common_pid, CPU and COMM'
}

test_print_formats_follow_c_and_the_kernel() {
	assert_prints '"%d %u %#x %05d|%-4d|%+d %hhu %llX %o %c%%", REC->value, REC->value, 255, REC->value, 7, 7, REC->value,
		(u64)REC->value >> 56, 8, 65' '-5 4294967291 0xff -0005|7   |+7 251 FF 10 A%'
	assert_prints '"%d %d %d %d %d", 1 + 2 * 3 << 1, REC->value / 2, REC->value < 0, REC->value < 0U, REC->seq / 0' '14 -2 1 0 0'
	assert_prints '"%ps %pS %s %pI4 %pI6c %pM %*ph", (void *)REC->ip, REC->ip, REC->ip, REC->addr, (REC)->addr, REC->addr, 2,
		REC->addr' 'first_function first_function+0x10 constant 32.1.13.184 2001:db8::1 20:01:0d:b8:00:00 20 01'
	assert_prints '"%s %s %s" "[%5.*s]", __print_flags(REC->seq + 12, "|", { 1, "A" }, { 2, "B" }, { 4, "C" }),
		__print_symbolic(REC->value, { UNRESOLVED, "x" }, { -5, "EIO" }), __print_hex_str(REC->addr, 2), 2,
		__get_str(name)' 'A|C|0x8 EIO 2001[   ab]'
	assert_prints '"%s %s %pU %d", __print_array(REC->addr, 2, sizeof(u16)), __get_bitmask(name), REC->addr, REC->addr[3]' \
		'{0x120,0xb80d} 00636261 20010db8-0000-0000-0000-000000000001 184'
}

# As mm_page_alloc does, whose page is an offset from vmemmap_base.
test_an_argument_with_a_kernel_variable_does_not_hide_the_others() {
	assert_prints '"page=%p seq=%u flags=%s age=%lu", (struct page *)vmemmap_base + (REC->seq), REC->seq,
		__print_flags(REC->seq, "|", { 1, "GFP_A" }), elapsed(jiffies, REC->value)' 'page=? seq=1 flags=GFP_A age=? value=-5'
}

test_an_unparsable_print_format_is_printed_by_field() {
	for format in '"%s", mystery(REC->seq)' '"%d %d", REC->seq' '"%n", 1' '"open' "\"%d\", $(printf '(-%.0s' {1..20000})"; do
		assert_prints "$format" 'seq=1 value=-5 addr=[32,1,13,184,0,0,0,0,0,0,0,0,0,0,0,1] ip=3221229584 name=abc'
		assert_eq "$(cat err)" ""
	done
}

test_a_cut_file_gives_its_good_part() {
	for file in "" "--version 7" "--version 7 --codec zstd"; do
		# shellcheck disable=SC2086
		generate --events 8000 $file t.dat
		size=$(stat -c %s t.dat)
		for cut in 12:0 600:0 $((size * 2 / 3)):4000 $((size - 1)):8000; do
			head -c "${cut%:*}" t.dat >cut.dat
			read_events 2 -i cut.dat
			assert_good_part "${cut#*:}"
		done
	done
}

test_a_corrupt_page_costs_only_itself() {
	# A size past the page's end; padding that leads back to itself; an event that outgrows the page.
	for damage in '8 \xff\xff\xff' '16 \x3d\0\0\0\xfc\xff\xff\xff' '16 \0\0\0\0\0\0\1\0'; do
		generate t.dat
		poke t.dat $((2 * 4096 + ${damage% *})) "${damage#* }"
		read_events 2 -i t.dat
		assert_match err 'CPU 0, page 2: the page is corrupt'
		assert_good_part 1900
	done
}

test_a_corrupt_format_or_table_is_damage() {
	for case in 'offset:12:1000' 'first_function:2000'; do
		generate t.dat
		poke t.dat "$(grep -abo "${case%:*}" t.dat | head -n 1 | cut -d: -f1)" '\0'
		read_events 2 -i t.dat
		assert_good_part "${case##*:}"
	done
}

test_other_files_and_wrong_usage_are_refused() {
	printf 'PERFILE2........' >perf.data
	run 1 perf-xtop trace -i perf.data
	assert_match err 'perf xtop report'
	generate t.dat
	run 129 perf-xtop trace -i t.dat -- true
	run 129 perf-xtop trace -- true
	run 129 perf-xtop trace -i t.dat --plugin-arg seq
	run 1 perf-xtop trace -i t.dat -o /dev/full
	run 1 perf-xtop trace -i t.dat -o ./t.dat
	assert_match err 'is the input'
	poke t.dat 10 8
	run 1 perf-xtop trace -i t.dat
	assert_match err "version '8'"
}

test_chrome_output_reads_back_with_every_event() {
	generate --lose t.dat
	run 0 perf-xtop trace -i t.dat --format chrome -o t.json
	# Of 1000 switches, the first of each CPU and the first after the loss end no slice.
	assert_json t.json '.traceEvents | [map(select(.ph == "i" or .ph == "I")), map(select(.ph == "X")) | length] == [2001, 995]'
	# Perfetto needs tids that are unique across processes, and keeps 0 for the idle task.
	assert_json t.json '.traceEvents | all(.tid > 0 or .pid == 0) and (group_by(.tid) | all(map(.pid) | unique | length == 1))'
	run 0 perf-xtop timeline -i t.json
	assert_match out task101
}

test_a_terminal_gets_the_pager() {
	need_command script
	generate --events 20000 t.dat
	PERF_PAGER='head -n 3 >paged' run 0 script -qec 'perf-xtop trace -i t.dat' /dev/null
	assert_eq "$(wc -l <paged)" 3
	PERF_PAGER='cat >unwanted' run 0 script -qec 'perf-xtop trace -i t.dat --no-pager' /dev/null
	[ ! -e unwanted ]
}

test_a_folder_of_sparse_cpus_reads_as_an_instance() {
	generate --folder --cpus 12 --stride 50 --page 8192 dir
	read_events 0 --instance ./dir
	diff expected got
}

test_another_program_gets_what_libtracefs_gives() {
	generate --folder --cpus 16 dir
	for mask in "" "--only 5"; do
		# shellcheck disable=SC2086
		iterate --cpus 16 $mask dir | cut -d' ' -f1-4,6 >peer
		# shellcheck disable=SC2086
		iterate --plugin "$PLUGIN" $mask dir | cut -d' ' -f1-4,6 | diff peer -
		[ -s peer ]
	done
}

test_the_call_after_a_stop_goes_on_with_the_next_event() {
	generate --folder --lose dir
	iterate --plugin "$PLUGIN" dir >whole
	cut -d' ' -f1,2 whole | diff <(cut -d' ' -f1,2 expected) -
	assert_eq "$(awk '$5 { print $2, $5 }' whole)" "1 77"
	for every in 1 10 2000; do
		iterate --plugin "$PLUGIN" --stop $every dir | diff whole -
	done
	iterate --plugin "$PLUGIN" --stop 10 --forget dir | diff <(head whole && cat whole) -
}

test_ticks_are_not_given_as_nanoseconds() {
	for version in 6 7; do
		for clock in x86-tsc counter uptime; do
			generate --events 2 --version $version --clock $clock t.dat
			run 0 perf-xtop trace -i t.dat
			assert_match out '\] +5300000000: '
		done
		run 0 perf-xtop trace -i t.dat --format json
		assert_match out '^\{"ts":5300000000,"clock":"uptime",'
		for command in 'trace --format chrome' 'trace --time 1,2' summary 'serve --listen 127.0.0.1:0'; do
			# shellcheck disable=SC2086
			run 1 timeout 20 perf-xtop $command -i t.dat
			assert_match err 'clock, uptime, does not count nanoseconds'
		done
		generate --events 2 --version $version --clock x86-tsc --tsc-mult 3 --tsc-shift 2 t.dat
		run 0 perf-xtop trace -i t.dat
		assert_match out ' 3\.975000000: '
		generate --events 2 --version $version --clock boot t.dat
		run 0 perf-xtop trace -i t.dat
		assert_match out ' 5\.300000000: '
	done
}

run_tests "$@"
