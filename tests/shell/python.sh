#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Python frames, from Debian's interpreter and from those in XTOP_PYTHONS.
# shellcheck disable=SC2016

# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/python.sh
. "$ROOT/tests/lib/python.sh"

SCENES=$PROGRAMS/scenes.py
PYTHON=${PYTHONS[0]}

# Leaves in ./stacks those of ./out, with each Python frame as py:NAME.
shorten() {
	sed -E 's/py::([^:;]*):[^;]*([;]| ([0-9]+)$)/py:\1\2/g' out >stacks
}

profile() {
	run 0 "$XTOP" -g -e cpu-clock -F 1000 --format folded "$@"
	shorten
}

# weight PATTERN: of the stacks that match.
weight() {
	PATTERN=$1 awk '$0 ~ ENVIRON["PATTERN"] { sum += $NF } END { printf "%.0f", sum }' stacks
}

# assert_most PICKED WANTED: most of the weight of the stacks that match PICKED matches WANTED.
assert_most() {
	local picked wanted

	picked=$(weight "$1") wanted=$(weight "$2")
	((picked > 0 && wanted * 2 > picked)) ||
		fail "$wanted of $picked match '$2':"$'\n'"$(grep -E "$1" stacks | sort -t ' ' -k 2nr | head)"
}

line_of() {
	grep -n "line of $1\$" "$SCENES" | cut -d: -f1
}

need_more_pythons() {
	[ -d "${XTOP_PYTHONS-}" ] || skip "XTOP_PYTHONS does not name what scripts/install-pythons.sh has installed"
}

# for_each_python FUNCTION: calls it with each in $PYTHON.
for_each_python() {
	local PYTHON

	for PYTHON in "${PYTHONS[@]}"; do
		echo "with $PYTHON"
		"$1"
	done
}

check_scenes() {
	profile -- "$PYTHON" "$SCENES" native threads forks deep churns
	assert_most ';deflate' '^_start;.*;py:<module>;py:native;py:größe;py:squeeze;(.*;)?deflate'
	assert_most 'py:run;|Thread.run;' 'start_thread;.*;py:(Thread.)?_bootstrap_inner;py:(Thread.)?run;py:(one|two);py:spin'
	assert_most 'py:forks;py:one' ';py:<module>;py:forks;py:one;py:spin'
	assert_most 'py:forks;py:two' ';py:<module>;py:forks;py:two;py:spin'
	assert_most 'py:descend' ";py:<module>;py:deep;$(printf 'py:descend;%.0s' {0..40})py:spin"
	assert_no_match stacks 'py:in_crc32;.*adler32|py:in_adler32;.*crc32'
	assert_no_match stacks 'py:.*_PyEval_EvalFrameDefault.*py:'
}

test_stacks_run_from_main_through_python_into_c_in_threads_and_forks() {
	for_each_python check_scenes
}

test_short_calls_at_one_address_keep_their_own_callers_and_shares() {
	profile -o stacks.folded -- "$PYTHON" "$PROGRAMS/shares.py" 0.0001 0.6
	mv out truth
	mv stacks.folded out
	shorten
	assert_eq "$(impossible_shares)" "" "what the program cannot have"
	assert_most 'py:medium' 'py:<module>;py:main;py:middle;py:medium'
	# So few samples have an error of two points by chance alone.
	worst_share truth >worst
	assert_json worst '. < 10'
}

test_a_rare_caller_of_a_helper_is_not_taken_for_the_usual_one() {
	local scene

	for scene in direct phases recursion generator callback; do
		echo "in $scene"
		profile -- "$PYTHON" "$PROGRAMS/callers.py" $scene 0.0001 1
		assert_match stacks 'py:helper;py:for_usual'
		assert_no_match stacks 'py:usual;.*py:for_rare|py:rare;.*py:for_usual'
	done
}

test_a_generator_that_has_just_yielded_is_not_taken_for_its_caller() {
	profile -F 5000 -- "$PYTHON" "$PROGRAMS/relay.py" 1
	assert_match stacks 'py:main;py:third;py:second;py:first'
	assert_no_match stacks 'py:(<module>;py:third|main;py:(second|first)|third;py:first)'
}

check_library() {
	watch_library "$PYTHON" 60
	assert_json verdict '.samples > 50 and .impossible == 0 and .no_leaf < .samples / 2'
}

test_no_stack_in_the_standard_library_is_one_that_the_program_never_has() {
	for_each_python check_library
}

check_blocked() {
	rm -f ready
	spawn "$PYTHON" "$SCENES" waits >ready
	wait_until grep -qs ready ready
	wait_until grep -q pipe_read "/proc/$!/wchan"
	run 0 "$XTOP" summary --profile wall --format folded -p $! --duration 0.1
	shorten
	assert_most . ';py:<module>;py:waits;py:listen;.*read'
}

test_a_thread_that_was_blocked_before_has_its_frames() {
	need_root "to read its memory and its kernel stack"
	for_each_python check_blocked
}

check_gil() {
	run 0 "$XTOP" summary --format json -- "$PYTHON" "$SCENES" threads
	assert_json out '[.threads[] | select(.tid != .pid)] | all(.detail_ns.timeout == null and
		.block_ns.lock >= (.detail_ns.gil // 0)) and (map(.detail_ns.gil) | add) > 2e7'
	assert_json out '.threads[] | select(.tid == .pid) | .block_ns.lock - (.detail_ns.gil // 0) > 1e8'
}

test_waiting_for_the_gil_is_a_lock_and_joining_is_not_the_gil() {
	need_root "to trace waits"
	for_each_python check_gil
}

test_the_gil_is_one_lock_with_python_waiters() {
	need_root "to trace wake-ups"
	run 0 "$XTOP" summary --locks --format json -- "$PYTHON" "$SCENES" threads
	assert_json out '.locks | map(select(.detail == "gil")) | length == 1 and any(.[0].waiters[].stack[]; startswith("py::spin:"))'
	assert_json out 'any(.locks[]; .name // "" | startswith("_PyRuntime")) | not'
}

test_waits_and_why_name_python_functions_and_lines() {
	need_root "to trace wake-ups"
	run 0 "$XTOP" summary --profile wall --format folded -- "$PYTHON" "$SCENES" naps
	assert_match out ";py::<module>:$SCENES;py::naps:$SCENES;py::nap:$SCENES;.*nanosleep.* [0-9]{9,}\$"
	run 0 "$XTOP" why -- "$PYTHON" "$SCENES" naps
	assert_match out "slept in py::nap scenes.py:$(line_of nap) < py::naps < py::<module>"
}

check_lines() {
	run 0 "$XTOP" -g -e cpu-clock -F 1000 --sort srcline --format json -- "$PYTHON" "$SCENES" one native
	assert_json out --arg spin "scenes.py:$(line_of spin)" --arg squeeze "scenes.py:$(line_of squeeze)" \
		'.events[0] | .period as $all | [.rows[] | select(.srcline == $spin or .srcline == $squeeze)] |
			length == 2 and all(.children_period > $all / 8)'
}

test_frames_have_lines() {
	for_each_python check_lines
}

test_coroutines_lie_on_their_event_loop() {
	profile -- "$PYTHON" "$SCENES" coroutines
	assert_most 'py:spin' 'py:coroutines;py:run;.*py:Handle._run;(.*;)?py:task;py:step;py:spin'
}

test_health_counts_the_marked_stacks() {
	run 0 "$XTOP" -g -e cpu-clock -F 1000 --format json -- "$PYTHON" "$SCENES" churns
	assert_json out '.health | .unconfirmed > 0 and .unconfirmed <= .python_stacks'
	assert_json out '.health.python_stacks <= .events[0].samples and any(.events[0].rows[]; .sym == "[unconfirmed]")'
	assert_match err '[0-9]+ of [0-9]+ Python stacks have \[unconfirmed\]'
}

test_a_recording_has_the_frames_lines_and_counts_without_the_program() {
	need_root "to trace waits"
	cp "$SCENES" gone.py
	run 0 "$XTOP" record -F 1000 -o python.data -- "$PYTHON" gone.py threads naps
	rm gone.py
	run 0 "$XTOP" report -i python.data --format folded
	shorten
	assert_most 'py:spin' 'py:Thread.run;py:(one|two);py:spin'
	run 0 "$XTOP" report -i python.data --sort srcline --format json
	assert_json out --arg line "gone.py:$(line_of spin)" '.events[0] | .period as $all |
		any(.rows[]; .srcline == $line and .period > $all / 8)'
	assert_json out '.health | .python_stacks > 100 and .unconfirmed < .python_stacks'
	run 0 "$XTOP" summary -i python.data --profile wall --format folded
	shorten
	assert_match stacks 'py:<module>;py:naps;py:nap;.*nanosleep'
	run 0 "$XTOP" summary -i python.data --format json
	assert_json out '[.threads[].detail_ns.gil] | add > 2e7'
	perf script -i python.data -F ip,dso >frames
	assert_match frames '\[python\]'
}

test_a_shared_library_a_virtualenv_and_a_container() {
	need_root "for namespaces"
	echo 'int Py_BytesMain(int, char **); int main(int argc, char **argv) { return Py_BytesMain(argc, argv); }' >embed.c
	gcc -o embed embed.c -l"$("$PYTHON" -c 'import sys; print("python%d.%d" % sys.version_info[:2])')"
	profile -- ./embed "$SCENES" one
	assert_most 'py:spin' ';main;.*;py:<module>;py:one;py:spin'

	# The interpreter's file is only in the container, and its threads have other ids there.
	mkdir inside
	profile -- unshare --mount --pid --fork sh -c 'mount -t tmpfs tmpfs inside &&
		"$0" -m venv --copies --without-pip inside && inside/bin/python "$1" threads' "$PYTHON" "$SCENES"
	assert_most 'py:spin' 'py:Thread.run;py:(one|two);py:spin'
}

assert_native_with_a_note() {
	assert_most . '_PyEval_EvalFrameDefault'
	assert_no_match stacks 'py:|unconfirmed'
	assert_eq "$(grep -c "is $1, so its stacks have native frames only" err)" 1 "the number of notes"
}

test_a_process_whose_memory_may_not_be_read_has_native_frames_and_one_note() {
	need_root "to drop a capability"
	run 0 setpriv --bounding-set -sys_ptrace "$XTOP" -g -e cpu-clock -F 1000 --format folded -- \
		setpriv --reuid 65534 "$PYTHON" - forks <"$SCENES"
	shorten
	assert_most . '_PyEval_EvalFrameDefault'
	assert_no_match stacks 'py:|unconfirmed'
	assert_eq "$(grep -c "memory of a Python process may not be read" err)" 1 "the number of notes"
}

test_an_unknown_version_has_native_frames_and_one_note() {
	"$PYTHON" - <<-'EOF'
		import struct, sys
		versions = (struct.pack("Q", version) for version in (sys.hexversion, 0x036300f0))
		open("python3.99", "wb").write(open(sys.executable, "rb").read().replace(*versions))
	EOF
	chmod +x python3.99
	PYTHONHOME=/usr profile -- ./python3.99 "$SCENES" forks
	assert_native_with_a_note "of an unknown version"
}

test_a_free_threaded_build_has_native_frames_and_one_note() {
	need_more_pythons
	profile -- "$XTOP_PYTHONS/3.14t/bin/python3" "$SCENES" forks
	assert_native_with_a_note "a free-threaded build"
}

test_stacks_are_whole_through_the_trampolines_of_x_perf() {
	local version

	need_more_pythons
	for version in 3.12 3.14; do
		profile -- sh -c 'echo $$ >pid; exec "$0" -X perf "$1" native' "$XTOP_PYTHONS/$version/bin/python3" "$SCENES"
		defer rm -f "/tmp/perf-$(<pid).map"
		assert_most ';deflate' '^_start;.*;py:<module>;py:native;py:größe;py:squeeze;(.*;)?deflate'
	done

	perf record -q -N -e cpu-clock:u -F 200 --call-graph dwarf,32768 -o perf.data -- \
		sh -c 'echo $$ >pid; exec "$0" -X perf "$1" one' "$XTOP_PYTHONS/3.12/bin/python3" "$SCENES"
	defer rm -f "/tmp/perf-$(<pid).map"
	run 0 "$XTOP" report -i perf.data --format folded
	shorten
	assert_most 'py:spin' '^_start;.*;py:<module>;.*;py:one;.*;py:spin'
}

check_layout() {
	"$ROOT/scripts/python-layouts.sh" "$PYTHON" | sed -n '/^\t{$/,/^\t},$/p' >layout
	assert_match layout minor
	[[ $(<"$ROOT/util/python/layouts.c") = *"$(<layout)"* ]] || fail "layouts.c lacks $(<layout)"
}

test_the_offsets_are_those_of_the_headers() {
	for_each_python check_layout
}

run_tests "$@"
