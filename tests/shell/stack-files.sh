#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: release asan
# shellcheck disable=SC2016
#
# pprof and folded files in report and serve.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/serve.sh
. "$ROOT/tests/lib/serve.sh"
# shellcheck source=tests/lib/stack-files.sh
. "$ROOT/tests/lib/stack-files.sh"
# shellcheck source=tests/lib/tmux.sh
. "$ROOT/tests/lib/tmux.sh"

CPU='samples/count cpu/nanoseconds'
SAMPLES='[["leaf", "inner+outer", "main"], 3, 30], [["inner+outer", "main"], 1, 10], [["main", "main"], 2, 20]'
ROWS='inner 10 40|leaf 30 30|main 20 60|outer 0 40'

# rows FILE [OPTION...]: name, self and inclusive weight of each row, in one line.
rows() {
	run 0 "$XTOP" report --format json --sort sym -i "$@"
	report_rows <out | paste -sd '|'
}

# refused FILE REGEX [OPTION...]
refused() {
	run 1 "$XTOP" report --stdio -i "$1" "${@:3}"
	assert_match err "$2"
}

test_profiles_of_the_go_runtime_have_the_numbers_of_pprof() {
	local file type unit name

	need_command go
	HOME=$PWD go run "$ROOT/tests/workloads/go-profiles/main.go"
	while read -r file type unit name; do
		HOME=$PWD "${PPROF_TOP[@]}" -unit="$unit" -sample_index="$type" "$file.pprof" | pprof_rows >want
		assert_match want "^$name "
		assert_eq "$(rows "$file.pprof" -e "$type")" "$(paste -sd '|' want)" "$type"
	done <<-END
		cpu cpu ns main.spin
		heap inuse_space B main.allocate
		heap alloc_objects count main.allocate
		block delay ns runtime.chanrecv1
		goroutine goroutine count main.main
	END
	rows heap.pprof >/dev/null
	assert_match err 'inuse_space is shown; -e picks among alloc_objects, '
	refused heap.pprof 'one of: alloc_objects, alloc_space, inuse_objects, inuse_space' -e cpu
}

test_every_encoding_of_a_pprof_file_reads_the_same() {
	local edit

	for edit in . reverse_fields unpack sparse_ids '. + [[99, "new"], [98, 1]]'; do
		write_pprof "$CPU" "$SAMPLES" '
			def reverse_fields: sort_by(-.[0]);
			def unpack: map(if .[0] == 2 then .[1] |= [.[] | [.[0]] + (.[1].packed[] | [.])] else . end);
			def sparse_ids: map(if .[0] == 2 then .[1][0][1].packed[] += 1e12
				elif .[0] == 4 then .[1][0][1] += 1e12 else . end);'"$edit" >file
		assert_eq "$(rows file)" "$ROWS" "$edit"
	done
	assert_eq "$(gzip -c file | rows -)" "$ROWS"
	assert_json out '.events[0] | .samples == 6 and .name == "cpu"'
}

test_units_of_time_become_nanoseconds_and_the_default_type_is_obeyed() {
	write_pprof 'cpu/milliseconds other/bytes' '[["a"], 3, 5]' '. + [[14, ("cpu" | string)]]' >file
	assert_eq "$(rows file)" 'a 3000000 3000000'
	assert_eq "$(rows file -e other)" 'a 5 5'
}

test_a_damaged_pprof_file_is_refused_with_its_flaw() {
	local edit flaw

	while IFS='#' read -r edit flaw; do
		write_pprof "$CPU" "$SAMPLES" "$edit" >file
		refused file "$flaw"
	done <<-'END'
		. + [[2, [[1, 77], [2, 1], [2, 1]]]]#a location that it does not have
		. + [[4, [[1, 77], [4, [[1, 77]]]]]]#a function that it does not have
		. + [[5, [[1, 77], [2, 77]]]]#a string that it does not have
		. + [[5, [[1, 1]]]]#the same id
		. + [[2, [[1, 1], [2, 1]]]]#one value for each sample type
		. + [[2, [[1, 1], [2, 1], [2, -1]]]]#negative values of cpu
	END
	write_pprof "$CPU" "$SAMPLES" >file
	head -c -3 file >short
	refused short 'cut short'
	gzip -c file | head -c -12 >short
	refused short 'damaged pprof file'
}

test_what_xtop_writes_it_reads_back() {
	local format

	echo 'main;a 3
main;b;c 0.25' >fractions
	write_pprof "$CPU" "$SAMPLES" >cpu
	write_pprof 'contentions/count delay/nanoseconds' "$SAMPLES" >waits
	write_pprof 'objects/count space/bytes' "$SAMPLES" >heap
	for format in fractions:folded fractions:pprof cpu:pprof waits:pprof waits:folded heap:pprof heap:folded; do
		run 0 "$XTOP" report -i "${format%:*}" --format "${format#*:}" -o copy
		assert_eq "$(rows copy)" "$(rows "${format%:*}")" "$format"
	done
	"$TOOLS/gen-profile" cpu pprof >file
	run 0 "$XTOP" report -i file --format json --sort comm,tid,sym --no-children
	assert_json out '[.events[0].rows[] | select(.sym == "read") | [.comm, .samples]] == [["worker", 24], ["other", 4]]'
}

test_folded_files_read_the_same_however_they_are_saved() {
	local file

	printf 'main;my func 3\nmain;é 2\nmain;my func 1\n' >clean
	sed 's/$/\r/' clean >crlf
	tr '\n' '\r' <clean >cr
	{ printf '\xef\xbb\xbf' && cat crlf; } >bom
	iconv -t UTF-16 crlf >utf16
	sed 'G; s/^/  /; s/ \([0-9]\)/\t\1 /' clean >blanks
	{ echo '# taken in 2024' && head -c -1 clean; } >comment
	gzip -k clean
	for file in clean crlf cr bom utf16 blanks comment clean.gz; do
		assert_eq "$(rows $file)" 'main 0 6|my func 4 4|é 2 2' $file
	done
}

test_semicolons_and_spaces_stay_in_the_names_of_cxx_java_and_rust() {
	local name

	for name in 'void f(T, U) [with T = int; U = char]' 'std::map<int, long>::operator[](int const&)' \
		'Ljava/lang/String;::hashCode' 'App.run(Ljava/lang/String;I)V' 'App.name()Ljava/lang/String;' \
		'<[u8; 4] as Debug>::fmt' 'parse (app.py:12)' 'cut(int, lo' 'worker 7' \
		'#<Class:Parser>#run' '#1 worker'; do
		printf '%s\n' "[unknown];$name;leaf() 2" "$name 1" >file
		run 0 "$XTOP" report -i file --format json --sort sym
		assert_json out --arg name "$name" '[.events[0].rows[] | [.sym, .period, .children_period]] | sort ==
			([[$name, 1, 3], ["[unknown]", 0, 2], ["leaf()", 2, 2]] | sort)'
	done
}

test_fractional_weights_are_exact() {
	printf 'a 0.1\na 0.2\nb 1.5e-3\nc 2\nd 0\n' >file
	assert_eq "$(rows file)" 'a 0.3 0.3|b 0.0015 0.0015|c 2 2'
	run 0 "$XTOP" report -i file --stdio
	assert_match out 'Event count \(approx.\): 2.3015$'
	assert_match out '86.90%.* c$'
}

test_a_bad_line_is_named_by_its_number() {
	local line

	for line in 'main;b' 'main;b -1' 'main;b 1,5' 'main;b nan' 'main;b 0x10' '12' 'a\0b 1'; do
		printf 'main;a 1\r\n\r\n%b\r\nmain;c 1\r\n' "$line" >file
		refused file '^.*line 3 of '
	done
	printf 'main;a 1\nmain;' >file
	run 2 "$XTOP" report -i file --format json
	assert_match err 'up to line 2 only'
	assert_json out '.health.truncated and .events[0].samples == 1'
	printf 'a 9e18\nb 9e18\n' >file
	refused file 'more than 2\^63'
}

test_limits_of_depth_and_size_hold() {
	{ seq -s ';' -f 'f%g' 3000 | tr -d '\n' && echo ' 5'; } >deep
	run 0 "$XTOP" report -i deep --format folded
	assert_match out '^\[truncated\];f954;.*;f3000 5$'
	assert_match err 'deeper than 2048 frames'
	{ echo 'a 1' && head -c 17M /dev/zero | tr '\0' x; } >long
	refused long 'line 2 of .* is longer than 16'
}

test_gzip_bombs_are_refused_early() {
	local kind

	# Each unpacks to 10 GiB, as gzip joins its members.
	head -c 10M /dev/zero | tr '\0' '\n' | gzip >folded.part
	head -c 10M /dev/zero | tr '\0' 8 | gzip >pprof.part
	echo 'a 1' | gzip >folded
	write_pprof "$CPU" "$SAMPLES" | gzip >pprof
	for kind in folded pprof; do
		yes $kind.part | head -n 1024 | xargs cat >>$kind
		refused $kind '400 times'
	done
}

test_filters_work_and_those_that_need_samples_are_refused() {
	write_pprof "$CPU" "$SAMPLES" >file
	assert_eq "$(rows file --symbols leaf)" 'leaf 30 30'
	assert_eq "$(rows file --max-stack 1)" 'inner 10 10|leaf 30 30|main 20 20'
	refused file 'no single samples' --time 0%-50%
	refused file 'no single samples' --sort time
	run 1 "$XTOP" summary -i file
	assert_match err 'is a pprof profile'
}

test_serve_has_the_profile_in_every_format() {
	local file

	write_pprof "$CPU" "$SAMPLES" >pprof
	write_pprof 'contentions/count delay/nanoseconds' "$SAMPLES" >waits
	printf 'main;outer;inner;leaf 30\nmain;outer;inner 10\nmain;main 20\n' >folded
	for file in pprof waits folded; do
		serve -i $file
		get 200 '/?format=json'
		assert_json out '.views | index("cpu") and (index("threads") | not)'
		get 200 /cpu
		assert_match out '"leaf"'
		get 200 /debug/pprof/profile
		mv out copy
		assert_eq "$(rows copy)" "$ROWS" $file
		get 404 /threads
		get 200 /metrics
		stop_server
	done
}

test_the_browser_opens_them() {
	write_pprof "$CPU" "$SAMPLES" >file
	term_start 'perf-xtop report -i file'
	see '50.00% .* leaf'
	press a
	press Escape
	press w
	see 'no scheduler events'
	term respawn-pane -k sleep 60
}

run_tests "$@"
