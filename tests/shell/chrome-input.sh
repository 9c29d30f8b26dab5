#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Chrome traces as people save them, and broken ones.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/chrome-trace.sh
. "$ROOT/tests/lib/chrome-trace.sh"

GOOD='{"ph":"X","name":"a","pid":1,"tid":1,"ts":1,"dur":2}'

# read_trace STATUS: reads standard input, and leaves the JSON result in ./out.
read_trace() {
	run "$1" "$XTOP" timeline -i - --format json
}

test_every_way_of_saving_reads_alike() {
	local change

	chrome_every_phase >clean
	run 0 "$XTOP" timeline -i clean --format json -o want
	while read -r change; do
		bash -c "$change" <clean | read_trace 0
		cmp out want || fail "another result after: $change"
		assert_eq "$(cat err)" "" "the warnings after $change"
	done <<-'EOF'
		jq '{before: {traceEvents: [1]}, traceEvents: ., after: [{ph: "X"}]}'
		jq -S --tab . | sed 's/$/\r/'
		jq -a 'map(.pid |= tostring | .tid |= tostring | (.id, .ts, .dur | numbers) |= tostring)'
		sed 's/]$//'
		sed 's/]$/ ,\r/'
		sed 's/"ts":10/"ts":1.0E+1/g; s/"pid":1/"pid":1.0/g'
		jq 'map(.args //= "__stripped__" | .id //= null)'
		sed 's/]$/,\n]/'
		sed 's/.*/{"traceEvents":&,"more":[1,]}/; s/}],"more/}, ],"more/' | dd bs=1 status=none
		gzip
		sed 's/]$/,/' | gzip
		printf '\xef\xbb\xbf'; cat
		printf '\n\n  '; cat
		iconv -f UTF-8 -t UTF-16
		printf '\xff\xfe'; iconv -f UTF-8 -t UTF-16LE
		printf '\xfe\xff'; iconv -f UTF-8 -t UTF-16BE
		iconv -f UTF-8 -t UTF-16 | dd bs=1 status=none
		dd bs=1 status=none
	EOF
}

test_utf16_without_a_mark_is_refused_with_the_fix() {
	local order

	for order in LE BE; do
		echo "[$GOOD]" | iconv -t UTF-16$order | run 1 "$XTOP" timeline -i -
		assert_match err 'without a byte order mark'
		assert_match err 'Save it as UTF-8'
	done
}

test_empty_traces_are_traces() {
	local text

	for text in '[]' '[' '{"traceEvents":[]}'; do
		printf %s "$text" | read_trace 0
		assert_json out '[.events, .start_ns, .end_ns] == [0, 0, 0]'
	done
}

test_times_are_exact_to_the_nanosecond() {
	echo '[{"ph":"X","name":"a","ts":1790000000123456.789,"dur":0.0019999999}]' | read_trace 0
	assert_match out '"start_ns":1790000000123456789,"end_ns":1790000000123456791,'
	echo '[{"ph":"X","name":"a","ts":-25e-1,"dur":1234.4E-3}]' | read_trace 0
	assert_json out '[.start_ns, .end_ns] == [-2500, -1266]'
}

test_sums_of_endless_slices_do_not_wrap() {
	chrome_trace '(ev("B"; "open"; 0) | on(1; range(11))), x("late"; 1790000000000000; 1)' | read_trace 0
	assert_match out '"name":"open","category":"c","count":11,"total_ns":18446744073709551615,"self_ns":18446744073709551615,'
}

test_words_can_stand_for_pids_and_tids() {
	chrome_trace 'x("a"; 0; 1) | on("GPU"; "stream 7"), on("GPU"; "stream 8"), on("GPU"; "stream 7")' | read_trace 0
	assert_json out '.process_list | map([.name, (.threads[] | .name, .slices)]) == [["GPU", "stream 8", 1, "stream 7", 2]]'
}

test_a_wrong_type_costs_one_event() {
	chrome_trace '(x("bad"; 1; 1) | .ts = "soon", del(.ts), .ts = 1e300, .dur = [1], .dur = -1, .name = {a: [1]}, .cat = 1,
		.pid = true, .tid = 1.5, .args = [], .id = {}, .id2 = {local: []}, .ph = 5), 7, [{}], x("good"; 1; 1)' | read_trace 0
	assert_json out '[.events, .slices, .import_errors, .health.dropped, .health.truncated] == [16, 1, 15, 15, false]'
	assert_match err 'malformed events left out: 15; the first is event 1, whose "ts"'
	assert_no_match err kernel
}

test_null_costs_nothing_in_a_field_that_the_phase_does_not_use() {
	chrome_trace '(ev("B"; "kept"; 1), ev("E"; null; 5), (meta("process_name"; {name: "p"}) | .ts = null | .tid = null) | .dur = null),
		(x("bad"; 1; 1) | .name = null, .ts = null, .dur = null, .tid = null, .pid = null)' | read_trace 0
	assert_json out '[.process_list[].name, (.slices_by_total[] | .name, .total_ns), .health.dropped] == ["p", "kept", 4000, 5]'
}

test_numbers_that_json_lacks_cost_at_most_their_event() {
	local change text

	python3 - >clean <<-'EOF'
		import json
		nan, inf = float("nan"), float("inf")
		good = {"ph": "X", "args": {"a": [nan, {"b": -inf}, [inf]], "name": nan}, "name": "x: NaN", "ts": 1, "dur": 2}
		print(json.dumps({"scale": inf, "traceEvents": [good, good | {"dur": inf}, nan, good | {"ts": 5}]}))
	EOF
	while read -r change; do
		bash -c "$change" <clean | read_trace 0
		assert_json out '[.events, .health.dropped, (.slices_by_total[] | .name, .total_ns)] == [4, 2, "x: NaN", 4000]'
		assert_match err 'read as null: 15$'
		assert_match err 'the first is event 2, whose "dur"'
	done <<-'EOF'
		cat
		sed -E 's/NaN([^"])/-nan\1/g; s/Infinity/inf/g'
		sed -E 's/NaN([^"])/nan\1/g; s/-?Infinity/+Inf/g'
		dd bs=1 status=none
		iconv -t UTF-16 | dd bs=1 status=none
	EOF
	for text in '{NaN:1}' '{"a":1,NaN}' '{"a":NaNa}' '{"a":1 NaN}' '{"a":--inf}' '{"a":Infinit}' $'{"a":":NaN\n}'; do
		printf %s "[$GOOD,$text,$GOOD]" | read_trace 2
		assert_json out '.slices == 1'
	done
}

test_an_infinity_may_straddle_two_reads() {
	# At 11 bytes each, they end at every distance from the edges of a buffer.
	{ printf '[{"ph":"C","ts":1,"args":{"a":[' && yes -- -Infinity, | head -n 1200000 && echo '1]}}]'; } | gzip -1 >many.gz
	read_trace 0 <many.gz
	assert_match err 'read as null: 1200000$'
}

test_broken_json_gives_the_good_part_and_the_offset() {
	local head="[$GOOD,$GOOD,"

	printf %s "$head" '{"ph":@},' "$GOOD]" | read_trace 2
	assert_json out '.slices == 2 and .health.truncated'
	assert_match err "byte offset $((${#head} + 6)) \(lexical error"
	printf %s "$head" '{"ph":@}]' | iconv -t UTF-16 | read_trace 2
	assert_match err "byte offset $((2 + 2 * (${#head} + 6))) "
}

test_a_cut_or_a_tail_is_damage() {
	local text

	for text in "[$GOOD,{\"ph\":\"X\"" "[$GOOD,\"a," "{\"traceEvents\":[$GOOD" "{\"traceEvents\":[$GOOD],\"x\":" "[$GOOD][$GOOD]" "[$GOOD,,]"; do
		printf %s "$text" | read_trace 2
		assert_json out '.slices == 1 and .health.truncated'
		assert_match err 'damaged at byte offset [0-9]+'
	done
}

test_cut_gzip_is_damage_even_for_an_open_array() {
	printf %s "[$GOOD," | gzip | head -c -4 | read_trace 2
	assert_json out '.slices == 1'
	assert_match err 'gzip data is cut short'
}

test_nesting_has_a_limit() {
	nested() {
		printf '[%s,{"ph":"I","ts":1,"args":{"a":' "$GOOD"
		head -c "$1" /dev/zero | tr '\0' '['
		head -c "$1" /dev/zero | tr '\0' ']'
		printf '}}]'
	}
	nested 997 | read_trace 0
	nested 998 >deep
	read_trace 2 <deep
	assert_match err 'deeper than the limit of 1000 levels'
	assert_json out '.slices == 1'
}

test_other_files_are_named() {
	printf '\x0a\x06\x50\x01\x68\x03\x40\x00\x0a\x02\x50\x01' | read_trace 1
	assert_match err 'is a Perfetto protobuf trace'
	echo '{"name": "package", "traceEvents": 5}' | read_trace 1
	assert_match err 'no "traceEvents" array'
	printf '%s\n' "$GOOD" "$GOOD" | read_trace 1
	assert_match err 'jq -s'
	echo '[{"name": "a"}, 2]' | read_trace 1
	assert_match err 'no element of its array'
	read_trace 1 </dev/null
	assert_match err 'it is empty'
}

test_a_failure_leaves_the_old_output() {
	echo old >result
	echo '{}' >trace.json
	run 1 "$XTOP" timeline -i trace.json -o result
	run 1 "$XTOP" memory -i trace.json -o result
	assert_eq "$(cat result)" old
	echo "[$GOOD]" | run 1 "$XTOP" timeline -i - -o /dev/full
}

run_tests "$@"
