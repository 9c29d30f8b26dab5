#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf xtop memory: composing, rolling up, the allocator tree, live processes and export.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/chrome-trace.sh
. "$ROOT/tests/lib/chrome-trace.sh"

# memory_of EVENTS: leaves the JSON result in ./out.
memory_of() {
	chrome_trace "$1" >trace.json
	run 0 "$XTOP" memory -i trace.json --format json
}

# assert_tree 'PATH:SIZE:EFFECTIVE ...': all the nodes of the first dump, process after process.
assert_tree() {
	assert_eq "$(jq -r 'def nodes($path): .[] | "\($path)\(.name):\(.size):\(.effective_size)", (.name as $name | .children // [] | nodes("\($path)\($name)/"));
		.details[0] | [.processes[].allocators, .shared | nodes("")] | join(" ")' out)" "$1" "the tree"
}

is_asleep() {
	grep -q '(sleep) S' "/proc/$1/stat"
}

start_sleeper() {
	spawn "${1:-sleep}" 300
	wait_until is_asleep $!
}

test_usage_equals_the_reference_importers() {
	local expected

	need_samples
	for expected in "$XTOP_SAMPLES"/chrome-trace/memory*.expected.json; do
		run 0 "$XTOP" memory -i "${expected%.expected.json}".json.gz --format json
		# shellcheck disable=SC2016
		assert_json out --slurpfile want "$expected" '.global_dumps == ($want[0].global_dumps | del(.. | .allocator_global?))'
		assert_eq "$(cat err)" ""
	done
}

test_effective_sizes_equal_those_that_chromium_wrote() {
	local trace=${XTOP_SAMPLES-}/chrome-trace/memory_background.json.gz

	need_samples
	zcat "$trace" >raw.json
	run 0 "$XTOP" memory -i "$trace" --format json --dump 0x0
	# Chromium rounds down at each leaf.
	# shellcheck disable=SC2016
	assert_json out --slurpfile raw raw.json 'def number: reduce explode[] as $c (0; . * 16 + $c - (if $c > 57 then 87 else 48 end));
		(.details[0].processes | map({key: "\(.pid)", value: .allocators}) | from_entries) as $ours |
		[$raw[0].traceEvents[] | select(.ph == "v" and .id == "0x0") | .args.dumps.allocators as $theirs | $ours["\(.pid)"][] |
			.effective_size - ($theirs[.name].attrs.effective_size.value // empty | number)] | length > 30 and all(fabs < 64)'
}

test_pieces_compose_by_id_and_pid() {
	chrome_two_dumps >trace.json
	run 0 "$XTOP" memory -i trace.json --format json
	assert_json out '.global_dumps | map([.id, .pids, .start_us, .end_us, .has_mmaps]) == [["0xa", [1, 2], 999, 1002, true], ["0xb", [1], 2000, 2002, true]]'
	assert_json out '.global_dumps[0].usage == {allocator_gpu: 2048, allocator_malloc: 5120, mmaps_ashmem: 0, mmaps_java_heap: 0,
		mmaps_native_heap: 2048, mmaps_overall_pss: 2560, mmaps_private_dirty: 2560}'
	assert_json out '.details[0].processes[0] | .name == "Browser" and .totals == {resident_set_bytes: 9216} and .maps.Files.pss == 512'
	assert_tree 'malloc:5120:5120 malloc/large:4096:4096 malloc/small:1024:1024 gpu:1024:512 gpu:1024:512 global:1024:0 global/1:1024:0'
}

test_a_sized_parent_stands_for_its_children_and_attrs_may_be_missing() {
	memory_of 'piece(5; "1"; 0; {allocators: {"v8/b": node("1"; 8), "v8/a/x": node("2"; 1), "v8/a": node("3"; 4), v8: {guid: "4"},
		"gpu/android_memtrack/gl": {attrs: {memtrack_pss: (7 | bytes), allocated_objects_size: {type: "scalar", units: "objects", value: "1"}}}}})'
	assert_json out '.global_dumps[0] | .id == 5 and .usage == {allocator_v8: 12, android_memtrack_gl: 7}'
}

test_a_leaf_has_an_empty_list_of_children_and_a_cut_node_has_none() {
	memory_of 'piece(5; "1"; 0; {allocators: {"v8/b": node("1"; 8), leaf: node("2"; 1)}})'
	assert_json out '.details[0].processes[0].allocators | .[0].children[0].children == [] and .[1].children == []'
	run 0 "$XTOP" memory -i trace.json --format json --depth 1
	assert_json out '.details[0].processes[0].allocators | map(has("children")) == [false, true]'
}

test_tracing_overhead_is_discounted() {
	memory_of 'piece(1; 1; 0; {allocators: {tracing: (node("1"; 100) | .attrs.resident_size = (60 | bytes))}}),
		piece(1; 1; 0; {allocators: {malloc: node("2"; 1000)}, process_totals: {resident_set_bytes: (5000 | hex)},
			process_mmaps: {vm_regions: [region(""; 700), region("[stack]"; 50)]}})'
	assert_json out '.global_dumps[0].usage | [.allocator_malloc, .mmaps_native_heap, .mmaps_overall_pss, .mmaps_private_dirty] == [900, 640, 690, 690]'
	assert_json out '.details[0].processes[0].totals.resident_set_bytes == 4940'
	assert_tree 'malloc:1000:900 malloc/allocated_objects:100:0 malloc/allocated_objects/tracing_overhead:100:0 tracing:100:100'
}

test_maps_are_classified() {
	memory_of 'piece(1; 1; 0; {process_mmaps: {vm_regions: [region("/dev/ashmem/dalvik-main space (deleted)"; 1),
		region("/dev/ashmem/dalvik-LinearAlloc"; 2), region("/dev/ashmem/CursorWindow: x"; 4), region("/dev/ashmem"; 8),
		region("/dev/ashmem/libc malloc", "[anon:x]", ""; 16), region("[stack:7]"; 64), region("/a.dex.x", "/libc.so.6"; 128),
		region("/dev/kgsl-3d0"; 512), region("anon_inode:dmabuf"; 1024), region("/dev/zero"; 2048), region("/run/a.socket"; 4096)]}})'
	assert_json out '.details[0].processes[0].maps | map_values(.pss) == {Total: 8063, Android: 15, "Android/Java runtime": 3,
		"Android/Java runtime/Spaces": 1, "Android/Java runtime/Others": 2, "Android/Cursor": 4, "Android/Ashmem": 8, "Native heap": 48,
		Stack: 64, Files: 256, Devices: 3584, "Devices/GPU": 512, "Devices/DMA": 1024, "Devices/Others": 2048, Others: 4096}'
}

test_owners_take_bytes_by_importance() {
	memory_of 'piece(1; 1; 0; {allocators: {pool: node("p"; 100), a: node("a"; 60), b: node("b"; 40), vip: node("v"; 20), keeps: node("k"; 5)},
		allocators_graph: [owns("a"; "p"; 1), owns("b"; "p"; 1), owns("v"; "p"; 2), owns("k"; "p"; 9) + {type: "retention"}]})'
	assert_tree 'pool:100:40 a:60:30 b:40:10 vip:20:20 keeps:5:5'
}

test_a_guid_of_two_processes_means_the_own_node() {
	memory_of 'piece(1; 1, 2; 0; {allocators: {pool: node("p"; 10), user: node("u"; 4)}, allocators_graph: [owns("u"; "p"; 0)]})'
	assert_tree 'pool:10:6 user:4:4 pool:10:6 user:4:4'
}

test_a_size_covers_children_and_owners_once() {
	memory_of 'piece(1; 1; 0; {allocators: {"v8/heap": node("h"; 50), "v8/objects": node("o"; 30), user: node("u"; 9), pool: {guid: "p"}},
		allocators_graph: [owns("o"; "h"; 0), owns("u"; "p"; 0)]})'
	assert_tree 'v8:50:50 v8/heap:50:20 v8/objects:30:30 pool:9:0 user:9:9'
}

test_weak_nodes_go_with_their_descendants_and_owners() {
	memory_of 'def weak: . + {flags: 1};
		piece(1; 1; 0; {allocators: {"a/w": (node("w"; 8) | weak), "a/w/child": node("c"; 4), owner: node("o"; 2),
			"global/s": (node("s"; 6) | weak), kept: node("k"; 6)}, allocators_graph: [owns("o"; "w"; 0), owns("k"; "s"; 0)]}),
		piece(1; 2; 0; {allocators: {"global/s": {guid: "s"}}})'
	assert_tree 'kept:6:6 global:6:0 global/s:6:0'
}

test_bad_edges_are_left_out_with_a_warning() {
	memory_of 'piece(1; 1; 0; {allocators: {a: node("a"; 3), b: node("b"; 2), c: node("c"; 1)},
		allocators_graph: [owns("a"; "b"; 0), owns("b"; "a"; 0), owns("c"; "a"; 0), owns("c"; "b"; 0), owns("c"; "nobody"; 0)]})'
	assert_tree 'a:3:2 b:2:2 c:1:1'
	assert_match err 'form a cycle'
	assert_match err 'dump 1, pid 1: .*own two others'
	assert_match err 'edges of unknown allocators: 1'
}

test_of_conflicting_pieces_the_first_stays() {
	local what

	# shellcheck disable=SC2016
	memory_of 'def all($ts; $n): piece("0x7"; 42; $ts; {process_totals: {resident_set_bytes: ($n | hex)},
			process_mmaps: {vm_regions: [region(""; $n)]}, allocators: {same: node("s"; $n), other: node("\($n)"; $n)}});
		all(9; 1), all(0; 2)'
	assert_json out '[(.global_dumps[0].usage | .allocator_same, .allocator_other, .mmaps_overall_pss), .details[0].processes[0].totals[]] == [1, 1, 1, 1]'
	for what in 'process totals twice' 'two lists of memory maps' 'size of the allocator same twice' 'allocator other two guids'; do
		assert_match err "dump 0x7, pid 42: .*$what"
	done
}

test_a_wrong_type_costs_one_piece() {
	memory_of '(piece(1; 1; 0; {allocators: {bad: node("1"; 1)}}) | del(.id), .args.dumps = 1,
			(.args.dumps | .allocators.bad.attrs.size.value = "xyz", .allocators.more = [], .process_totals.resident_set_bytes = {},
				.allocators_graph = [{}], .process_mmaps.vm_regions = [{bs: {pss: "11112222333344445"}}] | piece(1; 1; 0; {}) + {args: {dumps: .}})),
		piece(1; 1; 0; {allocators: {good: node("2"; 2)}, heaps: [1, {}]})'
	assert_json out '.global_dumps[0].usage == {allocator_good: 2} and .health.dropped == 7'
}

test_a_cut_trace_gives_its_whole_pieces() {
	chrome_two_dumps | head -c -20 >trace.json
	run 2 "$XTOP" memory -i trace.json --format json
	assert_json out '.health.truncated and (.global_dumps | map(.pids)) == [[1], [1]]'
}

test_text_has_a_trend_and_a_table_per_process() {
	chrome_two_dumps >trace.json
	run 0 "$XTOP" memory -i trace.json
	assert_match out '^ +1 +1.00 ms +1 +8.0 KiB +11.0 KiB .* 0xb$'
	assert_match out '5.0 KiB +7.0 KiB +\+2.0 KiB  allocator_malloc'
	assert_match out '^# Process 1, Browser$'
	assert_match out '3.0 KiB +3.0 KiB    small$'
	run 0 "$XTOP" memory -i trace.json --dump 0xa --depth 1
	assert_match out '^# Process 2$'
	assert_no_match out 'small|Trend'
}

test_the_trend_keeps_an_allocator_that_is_gone() {
	chrome_trace 'piece(1; 1; 0; {allocators: {old: node("o"; 30)}}), piece(2; 1; 5; {allocators: {new: node("n"; 10)}})' >trace.json
	run 0 "$XTOP" memory -i trace.json
	assert_match out '^ +- +10 B +\+10 B  allocator_new$'
	assert_match out '^ +30 B +- +-30 B  allocator_old$'
}

test_text_sums_up_long_lists_of_nodes() {
	chrome_trace 'piece(1; 1; 0; {allocators: ([range(20) | {key: "a/\(.)", value: node("\(.)"; 10)}] | from_entries)})' >trace.json
	run 0 "$XTOP" memory -i trace.json
	assert_match out '120 B +120 B    \(12 more\)'
	run 0 "$XTOP" memory -i trace.json --depth 0
	assert_eq "$(grep -c ' 10 B ' out)" 20
}

test_diff_shows_what_grew() {
	chrome_two_dumps >trace.json
	run 0 "$XTOP" memory -i trace.json --diff 0xa 0xb --format json
	assert_json out '[.changes[] | select(.pid == 1 and .kind == "allocator") | [.name, .growth]] == [["malloc", 2048], ["malloc/small", 2048], ["gpu", 512]]'
	assert_json out '[.changes[] | select(.name == "allocator_gpu") | [.pid, .before, .after]] == [[null, 2048, 1024], [2, 1024, 0]]'
	run 0 "$XTOP" memory --diff 0 1 -i trace.json
	assert_match out '\+2.0 KiB +2.0 KiB +4.0 KiB  PSS of Native heap'
	run 1 "$XTOP" memory -i trace.json --diff 0xa 0xc
	assert_match err "no dump '0xc'"
}

test_wrong_usage_is_refused() {
	local options

	for options in '' '-i x -p 1' '-i x --diff 0' '-i x -d 1' '-p 1,x' '-p 1 --iterations 0' '-i x --diff 0 1 --format chrome'; do
		# shellcheck disable=SC2086
		run 129 "$XTOP" memory $options
	done
}

test_an_export_reads_back_the_same() {
	local trace

	chrome_two_dumps >trace.json
	for trace in trace.json ${XTOP_SAMPLES:+"$XTOP_SAMPLES/chrome-trace/memory_pieces_derived.json.gz"}; do
		run 0 "$XTOP" memory -i "$trace" --format json -o want
		run 0 "$XTOP" memory -i "$trace" --format chrome -o export.json
		assert_json export.json '.traceEvents | map(.ph) | unique == ["C", "M", "v"]'
		run 0 "$XTOP" memory -i export.json --format json
		cmp out want
	done
}

test_a_live_dump_agrees_with_smaps_rollup() {
	need_command busybox
	# A static program in a file of its own shares only the vDSO, so its figures stand still.
	cp "$(command -v busybox)" sleep
	start_sleeper ./sleep
	run 0 "$XTOP" memory -p $!,$! --format json
	awk 'NR > 1 { printf "{\"%s\": %d}", $1, $2 * 1024 }' /proc/$!/smaps_rollup | jq -s add >rollup
	assert_json out ".global_dumps | map(.pids) == [[$!]]"
	# shellcheck disable=SC2016
	assert_json out --slurpfile r rollup '$r[0] as $r | .details[0].processes[0] | .name == "sleep" and
		.totals.resident_set_bytes == $r["Rss:"] and .totals.private_footprint_bytes == $r["Anonymous:"] + $r["Swap:"] and
		(.maps.Total | .private_dirty + .private_clean + .shared_dirty + .shared_clean) == $r["Rss:"] and
		all(.maps.Total.pss, .totals.proportional_set_bytes; . - $r["Pss:"] | fabs <= 8192) and .maps.Stack.regions == 1'
}

test_a_process_outlives_its_first_thread() {
	spawn "$WORKLOADS/idler" -t
	wait_until grep -q '^State:.Z' /proc/$!/status
	run 0 "$XTOP" memory -p $! --format json
	assert_json out ".details[0].processes[0] | .pid == $! and .name == \"idler\" and
		.totals.resident_set_bytes > 0 and .maps.Files.regions > 0"
}

test_a_thread_stands_for_its_process() {
	spawn "$WORKLOADS/idler" -t
	wait_until grep -q '^State:.Z' /proc/$!/status
	run 0 "$XTOP" memory -p "$(cd /proc/$!/task && echo * | tr ' ' ,)" --format json
	assert_json out ".global_dumps[0].pids == [$!]"
}

test_a_live_diff_takes_the_dumps_that_it_needs() {
	start_sleeper
	run 0 "$XTOP" memory -p $! -d 1ms --diff 1 0xb --format json
	assert_json out '[.before, .after] == ["0x1", "0xb"]'
	run 129 "$XTOP" memory -p $! --iterations 2 --diff 0 2
	assert_match err 'needs 3 dumps'
	run 129 "$XTOP" memory -p $! --diff first last
}

test_iterations_give_a_result_each() {
	start_sleeper
	run 0 "$XTOP" memory -p $!,$$ -d 10ms --iterations 3 --format json
	assert_json out -s 'map(.global_dumps[] | [.id, (.pids | length)]) == [["0x0", 2], ["0x1", 2], ["0x2", 2]] and length == 3'
	assert_json out -s '.[2].global_dumps[0].start_us - .[0].global_dumps[0].start_us >= 10000'
	run 0 "$XTOP" memory -p $! -d 10ms --iterations 2
	assert_match out 'Trend across 2 dumps'
	run 0 "$XTOP" memory -p $! -d 10ms --iterations 2 --diff 0 1
	assert_match out 'from dump 0x0 to dump 0x1'
	run 0 "$XTOP" memory -p $! -d 100 --duration 10ms --format json
	assert_json out '.global_dumps | length == 1'
}

test_a_live_export_has_totals_and_regions_as_separate_pieces() {
	start_sleeper
	run 0 "$XTOP" memory -p $! -d 1ms --iterations 2 --format chrome -o export.json
	assert_json export.json '[.traceEvents[] | select(.ph == "v") | .args.dumps | keys[1]] == ["process_totals", "process_mmaps", "process_totals", "process_mmaps"]'
	run 0 "$XTOP" memory -i export.json --format json
	# shellcheck disable=SC2016
	assert_json out --slurpfile export export.json '[.global_dumps[].usage.mmaps_overall_pss] ==
		[$export[0].traceEvents[] | select(.name == "mmaps_overall_pss").args.bytes]'
}

test_a_watch_ends_whole_on_a_signal_or_when_the_target_exits() {
	local sleeper

	start_sleeper
	sleeper=$!
	spawn "$XTOP" memory -p $sleeper -d 100 --format chrome >signalled.json
	wait_until test -s signalled.json
	kill -TERM $!
	wait $!
	assert_json signalled.json '.health.truncated == false'

	spawn "$XTOP" memory -p $sleeper -d 10ms --format chrome >exited.json 2>err
	wait_until test -s exited.json
	kill $sleeper
	wait $!
	assert_json exited.json '.health.truncated == false'
	assert_match err "pid $sleeper has exited"
}

test_a_name_picks_every_instance() {
	local first

	mkdir bin
	cp "$(command -v sleep)" bin/sleep
	start_sleeper "$PWD/bin/sleep"
	first=$!
	start_sleeper "$PWD/bin/sleep"
	run 0 "$XTOP" memory --name "$PWD/bin/sleep" --format json
	assert_json out ".global_dumps[0].pids == ([$first, $!] | sort)"
	run 1 "$XTOP" memory --name "$PWD/bin/nothing"
}

test_a_missing_or_forbidden_process_is_an_error() {
	run 1 "$XTOP" memory -p 2147483647
	assert_match err 'no process 2147483647'
	need_root "to become another user"
	start_sleeper
	cp "$XTOP" xtop
	run 1 "${AS_NOBODY[@]}" ./xtop memory -p $!
	assert_match err 'Run as root'
}

test_a_light_dump_and_the_maps_of_current_android() {
	chrome_trace 'piece("0x0"; 7; 1; {process_mmaps: {vm_regions: [region("[anon:dalvik-main space (region space)]"; 64),
			region("[anon:dalvik-free list large object space]"; 32), region("[anon:dalvik-LinearAlloc]"; 16),
			region("[anon:stack_and_tls:12]"; 8), region("[anon:scudo:primary]"; 4)]}}),
		piece("0x1"; 7; 2; {process_totals: {private_footprint_bytes: "20"}, process_mmaps: {vm_regions: null}, allocators: null})' >trace.json
	run 0 "$XTOP" memory -i trace.json --format json
	assert_json out '(.global_dumps | length) == 2 and .health.dropped == 0'
	assert_json out '.global_dumps[0].usage | .mmaps_java_heap == 96 and .mmaps_native_heap == 4'
}

test_shared_memory_is_no_device() {
	need_command python3
	spawn python3 -c 'import mmap, os, tempfile, time
size = 4 << 20
shm, memfd = tempfile.TemporaryFile(dir="/dev/shm"), os.memfd_create("x")
os.ftruncate(shm.fileno(), size), os.ftruncate(memfd, size)
maps = [mmap.mmap(fd, size) for fd in (-1, shm.fileno(), memfd)]
for each in maps: each.write(b"x" * size)
open("ready", "w").write(str(os.getpid()))
time.sleep(60)'
	wait_until test -s ready
	run 0 "$XTOP" memory -p "$(cat ready)" --iterations 1
	assert_match out '12\.0 MiB.* Shared memory'
	assert_no_match out Devices
}

run_tests "$@"
