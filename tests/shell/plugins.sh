#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The plugin loader and the ABI, with the example of the manual and with plugins made here.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"

MANUAL=$ROOT/Documentation/perf-xtop-plugins.txt

# compile NAME [OPTION...]: builds NAME.so from standard input, against the installed header alone.
compile() {
	mkdir -p include
	cp "$ROOT/util/plugin/xtop-plugin.h" include/
	gcc -shared -fPIC -fvisibility=hidden -Wall -Werror -I include -o "$1.so" -x c "${@:2}" -
}

example() {
	sed -n '/^\/\* slowest.c/,/^-----/p' "$MANUAL" | sed '$d'
}

trace_dat() {
	"$TOOLS/gen-ftrace" --events 10 t.dat >/dev/null
}

test_the_example_of_the_manual_runs() {
	trace_dat
	example | compile slowest
	run 0 perf-xtop trace -i t.dat --plugin slowest.so --plugin-arg seq
	assert_match out '^task[0-9]+: sample: seq=9 name=abc$'
	assert_eq "$(wc -l <out)" 1
	XTOP_PLUGIN_PATH=$PWD run 0 perf-xtop trace -i t.dat -e sched --consumer slowest --plugin-arg seq
	assert_match out 'sched_switch: seq=8 '
	run 1 perf-xtop trace -i t.dat --plugin slowest.so
	assert_match err 'slowest needs a field'
}

test_the_header_stands_alone_in_c99_and_cxx() {
	gcc -std=c99 -pedantic -Wall -Wextra -Werror -fsyntax-only -x c "$ROOT/util/plugin/xtop-plugin.h"
	g++ -std=c++11 -pedantic -Wall -Wextra -Werror -fsyntax-only -x c++ "$ROOT/util/plugin/xtop-plugin.h"
}

test_plugins_are_listed_from_each_folder() {
	run 0 perf-xtop plugins
	assert_match out "^sorted-raw .* source +$BUILD/plugins/sorted-raw.so"
	assert_eq "$(cat err)" ""

	mkdir -p moved/bin moved/lib/perf-xtop/plugins
	cp "$XTOP" moved/bin/
	cp "$BUILD/plugins/sorted-raw.so" moved/lib/perf-xtop/plugins/
	example | compile slowest
	XTOP_PLUGIN_PATH=/nonexistent:$PWD run 0 moved/bin/perf-xtop plugins --format json
	# shellcheck disable=SC2016
	assert_json out --arg here "$PWD" '.plugins | map([.name, .path, .consumer]) == [["slowest", $here + "/slowest.so", true],
		["sorted-raw", $here + "/moved/lib/perf-xtop/plugins/sorted-raw.so", false]]'
	chmod o+w moved/lib/perf-xtop/plugins
	run 0 moved/bin/perf-xtop plugins
	assert_no_match out moved
}

# refused REASON [WRAPPER...]: ./box/slowest.so, by either way to name it.
refused() {
	run 1 "${@:2}" "$XTOP" plugins --plugin box/slowest.so
	assert_match err "slowest.so is refused: $1"
	XTOP_PLUGIN_PATH=$PWD/box run 0 "${@:2}" "$XTOP" plugins
	assert_no_match out slowest
	assert_match err "slowest.so is refused: $1"
}

test_a_plugin_that_a_stranger_can_have_written_is_refused() {
	need_root "to be several users"
	mkdir box
	example | compile box/slowest
	chown 54321 box/slowest.so
	refused 'it belongs to another user'
	run 0 env SUDO_UID=54321 SUDO_GID=54321 "$XTOP" plugins --plugin box/slowest.so
	chown 0 box/slowest.so
	chmod g+w box/slowest.so
	refused 'it can be written by other users'
	chmod g-w box/slowest.so
	chmod g+w box
	refused 'its folder can be written by other users'
	mv box/slowest.so .
	ln -s ../slowest.so box/
	refused 'its folder can be written by other users'
	chmod g-w box
	chown 54321 box
	refused 'its folder belongs to another user'
}

test_a_users_own_files_load_through_sudo_with_umask_002() {
	local sudo=(env "SUDO_UID=$(id -u daemon)" "SUDO_GID=$(id -g daemon)")

	need_root "to be several users"
	umask 002
	mkdir -p box tree/plugins
	example | compile box/slowest
	chown -R daemon:daemon box
	run 0 "${sudo[@]}" "$XTOP" plugins --plugin box/slowest.so
	chgrp users box
	refused 'its folder can be written by other users' "${sudo[@]}"

	install -m 775 "$XTOP" tree/
	install -m 775 "$BUILD/plugins/sorted-raw.so" tree/plugins/
	chown -R daemon:users tree
	run 0 "${sudo[@]}" tree/perf-xtop plugins
	assert_match out tree/plugins/sorted-raw.so
}

test_plugins_of_one_file_name_stay_apart_and_find_their_libraries() {
	mkdir a b
	echo 'int other;' | compile b/libown
	example | compile a/p
	# shellcheck disable=SC2016
	example | sed 's/name = "slowest"/name = "second"/' | compile b/p -Lb -Wl,--no-as-needed,-rpath,'$ORIGIN' -lown
	run 0 perf-xtop plugins --plugin a/p.so --plugin a/p.so --plugin b/p.so --format json
	assert_json out '[.plugins[].name][:2] == ["slowest", "second"]'
}

test_nothing_loads_from_the_current_directory() {
	mkdir plugins
	example | compile slowest
	cp slowest.so plugins/
	XTOP_PLUGIN_PATH=:.:plugins: run 0 perf-xtop plugins
	assert_no_match out slowest
	assert_match err "ignoring '.' in XTOP_PLUGIN_PATH"
	run 1 perf-xtop plugins --plugin libc.so.6
	assert_match err 'No such file'
}

test_a_wrong_version_or_a_missing_symbol_is_refused() {
	example | sed 's/= XTOP_PLUGIN_ABI/= 2/' | compile future
	run 1 perf-xtop plugins --plugin future.so
	assert_match err 'ABI version 2, and this xtop has version 1'
	echo 'int other;' | compile stranger
	run 1 perf-xtop plugins --plugin stranger.so
	assert_match err 'lacks the symbol xtop_plugin_info'
	example | sed '/\.record = /d' | compile deaf -Wno-unused-function
	run 1 perf-xtop plugins --plugin deaf.so
	assert_match err "lacks its consumer's record function"
	XTOP_PLUGIN_PATH=$PWD run 0 perf-xtop plugins
	assert_eq "$(grep -c warning: err)" 3
	assert_match out sorted-raw
}

test_members_past_a_structs_size_are_not_used() {
	trace_dat
	example | sed 's/= sizeof(consumer)/= offsetof(struct xtop_consumer_ops, finish)/' | compile older
	run 0 perf-xtop trace -i t.dat --plugin older.so --plugin-arg seq
	assert_eq "$(cat out)" ""
}

test_a_verdict_of_a_later_release_fails_the_run() {
	trace_dat
	example | sed 's/return XTOP_HIDE/return 3/' | compile newer
	run 1 perf-xtop trace -i t.dat --plugin newer.so --plugin-arg seq
	assert_match err 'slowest returned 3, which means nothing'
}

test_a_foreign_source_feeds_a_consumer_that_stops() {
	compile lines <<-'END'
		#include <string.h>
		#include <xtop-plugin.h>

		static const char text[] = "name: tick\nID: 1\nformat:\n"
			"\tfield:int common_pid;\toffset:0;\tsize:4;\tsigned:1;\n\n"
			"\tfield:char word[4];\toffset:4;\tsize:4;\tsigned:1;\n\nprint fmt: \"%s!\", REC->word\n";
		static const struct { int pid; char word[4]; } ticks[] = { { 7, "one" }, { 7, "two" }, { 7, "end" }, { 7, "no" } };

		static int accepts(const void *head, size_t size) { return size >= 4 && !memcmp(head, "TICK", 4); }
		static void shut(void *state) {}

		static int start(const struct xtop_host *host, const struct xtop_source_config *config, void **state)
		{
			*state = (void *)host->add_format(host, "clock", text, strlen(text));
			return host->add_table(host, XTOP_TABLE_COMMS, "7 seven\n", 8);
		}

		static int emit(void *state, uint64_t until, xtop_record_fn fn, void *context)
		{
			for (int i = 0; i < 4; i++)
				if (fn(&(struct xtop_record){ .size = sizeof(struct xtop_record), .time = i, .format = state,
							      .data = &ticks[i], .data_size = 8 }, context))
					return XTOP_READ_STOPPED;
			return XTOP_READ_END;
		}

		static int judge(const struct xtop_host *host, void *state, const struct xtop_record *record)
		{
			const void *word;
			size_t size;

			return host->field_bytes(host, record, "word", &word, &size) ?: memcmp(word, "end", size) ? XTOP_KEEP : XTOP_STOP;
		}

		/* As from a later release, whose struct has grown. */
		static const struct { struct xtop_source_ops ops; void *more[8]; } source = {
			{ .size = sizeof(source), .accepts = accepts, .open = start, .read = emit, .close = shut } };
		static const struct xtop_consumer_ops consumer = { .size = sizeof(consumer), .record = judge };
		const struct xtop_plugin xtop_plugin_info = { sizeof(xtop_plugin_info), XTOP_PLUGIN_ABI, "lines",
							      .source = &source.ops, .consumer = &consumer };
	END
	echo TICK >ticks
	run 0 perf-xtop trace -i ticks --plugin lines.so
	assert_eq "$(tr -s ' ' <out)" $' seven-7 [000] 0.000000000: tick: one!\n seven-7 [000] 0.000000001: tick: two!'
}

run_tests "$@"
