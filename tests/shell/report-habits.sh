#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The options that report and top take from perf, beside stock perf on the same file.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"

DATA=$(mktemp)
trap 'rm -f "$DATA" "$DATA.old"' EXIT
perf record -q -N -e cpu-clock:u -g -F 3000 -o "$DATA" "$WORKLOADS/server" 1 >/dev/null 2>&1
FUNCTIONS='checksum|compress_block|parse_headers|escape_html|render_page'

use_recording() {
	[ -s "$DATA" ] || skip "perf record may not sample here"
	ln -s "$DATA" perf.data
}

# lines PATTERN: those of standard input that match, without their padding and the callers of main().
lines() {
	grep -aE "$1" | sed -E 's/ +/ /g; s/ ?, ?/,/g; s/^ | $//g; s/ .*;(main;handle_request)/ \1/; s/(handle_request;main);.*/\1/'
}

# same_lines PATTERN OPTION...: both print the same such lines, in any order.
same_lines() {
	run 0 "$XTOP" report "${@:2}"
	lines "$1" <out | sort >ours
	perf report --stdio "${@:2}" 2>/dev/null | lines "$1" | sort >theirs
	[ -s theirs ] || fail "perf prints no '$1' with: ${*:2}"
	diff ours theirs || fail "the results differ with: ${*:2}"
}

same_rows() {
	same_lines "^[^#].*($FUNCTIONS)" -g none "$@"
}

test_columns() {
	use_recording
	same_rows -F overhead,sample,sym --no-children
	same_rows -F period,sym,dso --no-children
	same_rows -F +period -s sym
	same_rows -t , -n --no-children
	same_rows --show-total-period --show-cpu-utilization --no-children -s sym
	same_rows --showcpuutilization --no-children -s sym
	same_rows -s +cpu
	run 0 "$XTOP" report -q -g none -F sym,sample -t _ -S compress_block
	assert_match out '^\[\.\] compress\.block_[0-9]+$'
	run 0 "$XTOP" report -q -g none -F sym,dso -w 12 -S compress_block
	assert_match out '^  \[\.\] compr.{3}  server$'
}

test_fields_order_the_rows() {
	use_recording
	run 0 "$XTOP" report -q -g none -F sym,sample
	lines "$FUNCTIONS" <out >ours
	perf report --stdio -q -g none -F sym,sample --no-children | lines "$FUNCTIONS" | diff ours -
}

test_parent() {
	use_recording
	same_rows --no-children -s sym -p 'compress|parse'
	same_rows --no-children -s sym -p parse -x
	assert_no_match out other
	same_rows -s parent -p render
	run 129 "$XTOP" report -p '('
	assert_match err 'takes a regular expression'
}

test_source_files_and_offsets() {
	use_recording
	same_lines 'server\.c' -g none --no-children -s srcfile -d server
	run 0 "$XTOP" report --format json --no-children -s symoff -S checksum
	jq -r '.events[0].rows[] | "\(.samples) \(.symoff)"' out | sort >ours
	perf script -G -F ip,sym,symoff | awk '$2 ~ /^checksum\+/ { print $2 }' | sort | uniq -c | lines . | sort | diff ours -
	[ -s ours ] || fail "no instruction of checksum has samples"
}

test_filters() {
	use_recording
	same_rows --no-children --symbol-filter=_h
	assert_no_match out checksum
	same_rows --no-children -s sym -S checksum,escape_html --percentage relative
	same_rows --no-children -s sym -S checksum,escape_html --percentage absolute
	printf 'map 1000 1000 0 - /lib/gone\nsample 1008\n' | "$TOOLS/script-perf-data" >gone.data
	run 0 "$XTOP" report -i gone.data --hide-unresolved --format json
	assert_json out '.events[0] | .samples == 0 and .rows == []'
	run 0 "$XTOP" report -i gone.data -s comm
	assert_no_match err gone
	run 0 "$XTOP" report -i gone.data
	assert_match err gone
	same_rows --no-children --hide-unresolved -F sample,sym
}

test_types_of_call_graph() {
	local words

	use_recording
	for words in folded folded,0,caller,count folded,0,callee,period; do
		same_lines '^[0-9].*handle_request' --no-children -s sym -S checksum,compress_block -g $words
	done
	same_lines '^[0-9].*handle_request' --no-children -s sym -S checksum -g folded -G
	same_lines "^ *([0-9.]+%|$FUNCTIONS)$" --no-children -s sym -S checksum -g flat,5
	perf report --stdio --no-children -s sym -S checksum -g fractal,5 | grep -oE '[0-9.]+%--[a-z_]+' | tr -s - >theirs
	run 0 "$XTOP" report --no-children -s sym -S checksum -g fractal,5
	grep -oE '[0-9.]+%-(compress_block|parse_headers)' out | diff - theirs
	run 0 "$XTOP" report --no-children -s sym -S checksum -g folded,0,srcline
	assert_match out '% checksum server\.c:[0-9]+;compress_block server\.c:[0-9]+;'
	run 0 "$XTOP" report --no-children -s sym -S checksum -g folded,0,address
	assert_match out '% checksum\+0x[0-9a-f]+ server\.c'
}

test_header_stats_and_tasks() {
	use_recording
	same_lines '^# (hostname|os release|perf version|arch|nrcpus|cpudesc|cpuid|total memory|cmdline|time of|sample duration)' --header-only
	assert_no_match out Overhead
	same_lines '^# hostname|% .*checksum' --header -g none
	same_lines 'events:|stats:' --stats
	same_lines '\|(server|loader)' --tasks
	run 129 "$XTOP" report --stats --format json
}

test_stats_count_the_packed_records_too() {
	perf record -q -N -z -e cpu-clock:u "$WORKLOADS/faults" now 2000 || skip "perf record may not sample here"
	same_lines 'events:' --stats
	assert_match out COMPRESSED
}

test_tasks_hang_under_a_parent_that_is_recorded_after_them() {
	need_samples
	same_lines '\| +(ksoftirqd|migration)/0$' --tasks -i "$XTOP_SAMPLES/perf-data/public/perf.data.weight_struct"
	assert_match out '\|  ksoftirqd/0$'
}

test_groups_side_by_side() {
	perf record -q -N -c 100 -e '{page-faults,task-clock}:Su' "$WORKLOADS/faults" now 20000 || skip "perf record may not sample here"
	same_lines touch_pages --group -n --show-total-period -s sym
	assert_match out "of events 'page-faults.*, task-clock"
	same_lines touch_pages --no-group -n -s sym
	perf record -q -N -c 100 -e page-faults:u,minor-faults:u "$WORKLOADS/faults" now 20000
	same_lines touch_pages --group -s sym
}

test_a_live_leader_reads_the_counts_of_its_group() {
	run 0 "$XTOP" top -e '{page-faults/period=100/,minor-faults}:Su' -s sym --format json -- "$WORKLOADS/faults" now 20000
	# Each CPU keeps less than one period back.
	assert_json out --argjson cpus "$(getconf _NPROCESSORS_CONF)" '.events | length == 2 and
		all(.rows[0] | .sym == "touch_pages" and (.period - 20000 | fabs) <= 100 * $cpus + 200 and .samples < 220)'
	run 1 "$XTOP" top -e '{page-faults,minor-faults:S}' -- true
	assert_match err "'S' is for a whole group"
}

test_fields_of_tracepoints() {
	local keys

	need_root "for tracepoints"
	unshare -m perf record -q -N -e kmem:kmalloc -e kmem:kfree ls -R "$ROOT/util" >/dev/null
	for keys in bytes_alloc kmem:kmalloc.bytes_req,gfp_flags; do
		same_lines '% +[0-9]+ +[0-9]' -n -s $keys
	done
	same_lines '% +[0-9]+ +[a-z_]' -n -s kmem:kmalloc.call_site
	same_lines '% .*bytes_req' -n -s trace
	same_lines '% +[0-9]+ +0x' -n -s call_site --raw-trace
	run 0 "$XTOP" report -e kmem:kmalloc -s bytes_alloc --format json
	assert_json out '.events[0] | .samples == (.rows | map(.samples) | add) and (.rows | all(.bytes_alloc | test("^[0-9]+$")))'
	run 129 "$XTOP" report -s bytes
	assert_match err 'kmem:kmalloc has: .*bytes_alloc'
	run 0 unshare -m "$XTOP" top -e syscalls:sys_enter_madvise -s len_in/raw --format json -- "$WORKLOADS/faults" now 50
	assert_json out '.events[0].rows[0] | .samples == 50 and .["len_in/raw"] == "4096"'
}

test_the_configuration_changes_text_alone() {
	local format

	use_recording
	printf '\xef\xbb\xbf# mine\r\n[report]\r\n\tchildren = no\r\n\tsort_order = "sym" ; short\r\n\tpercent-limit = 5\r\n' >.perfconfig
	printf '[call-graph]\n\tprint-type = folded\n\torder = caller\n' >>.perfconfig
	tail -c +4 .perfconfig >config
	sed -i 's/folded$/folded\rthreshold = 5/' .perfconfig
	run 0 env -u PERF_CONFIG HOME="$PWD" "$XTOP" report
	mv out configured
	run 0 "$XTOP" report --no-children -s sym --percent-limit 5 -g folded,caller
	cmp out configured
	PERF_CONFIG=config same_lines "% .*($FUNCTIONS)" -S checksum,compress_block -g 5
	PERF_CONFIG=config run 0 "$XTOP" report --children -s dso -g none
	assert_match out '^# Children +Self +Shared Object$'
	for format in json folded pprof; do
		run 0 "$XTOP" report --format $format
		PERF_CONFIG=config "$XTOP" report --format $format 2>/dev/null | cmp - out
	done
}

test_a_bad_configuration_is_ignored_with_a_warning() {
	use_recording
	run 0 "$XTOP" report
	mv out plain
	printf 'stray\n[report]\nchildren = perhaps\nsort_order = size\n[call-graph]\norder = up\n' >config
	PERF_CONFIG=config run 0 "$XTOP" report
	cmp out plain
	assert_match err 'line 1 of config'
	assert_eq "$(grep -c ' in config is ignored' err)" 3
}

test_every_option_of_perf_is_taken_or_listed() {
	local command option

	for command in report top annotate; do
		"$XTOP" $command -h >help 2>&1 || true
		perf $command -h 2>&1 | sed -nE 's/^ +(-., )?(--[a-z_0-9-]+).*/\2/p' >options || true
		assert_match options vmlinux
		while read -r option; do
			! grep -qE -- " --(no-)?${option#--}\b" help || continue
			grep -qE -- "$option\b" "$ROOT/Documentation/perf-options.txt" || fail "the manual lacks $command $option"
			# The format ends the run, should the option be accepted.
			run 129 "$XTOP" $command "$option" --format bad
			assert_match err "lacks perf's option|no format 'bad'"
		done < <(grep -v stdio-color options)
	done
}

test_the_advice_for_a_lacking_option_is_that_of_the_manual() {
	local options command advice option

	while IFS='|' read -r _ options command advice; do
		command=${command%%[, ]*}
		for option in ${options//,/}; do
			run 129 "$XTOP" "${command/all/report}" "$option" --format bad
			assert_match err "lacks perf's option"
			assert_eq "$(tail -n +2 err)" "${advice% }" "the advice for $option"
		done
	done < <(grep '^|-' "$ROOT/Documentation/perf-options.txt")
	assert_match err colour
	run 129 "$XTOP" report -s mispredict
	assert_match err "lacks perf's sort key"
}

test_a_folded_file_has_periods_but_no_fields_or_header() {
	printf 'main;a 1.5\nmain;b 0.25\n' >stacks
	run 0 "$XTOP" report -i stacks -q -g none -F period,sym
	assert_eq "$(xargs <out)" '1.5 [.] a 0.25 [.] b'
	run 129 "$XTOP" report -i stacks -s bytes_alloc
	run 1 "$XTOP" report -i stacks --header
}

run_tests "$@"
