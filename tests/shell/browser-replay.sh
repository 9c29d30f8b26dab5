#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The browser's screens and keys on one fresh recording, beside the figures of the plain report.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/tmux.sh
. "$ROOT/tests/lib/tmux.sh"

DATA=$(mktemp)
trap 'rm -f "$DATA" "$DATA.old"' EXIT
perf record -q -N -g -F 2000 -e cpu-clock,task-clock:u -o "$DATA" \
	"$WORKLOADS/server" 1 $'ld\e[31m\xe6\xbc\xa2' >/dev/null 2>&1

# browse [OPTION...]: $BEFORE goes before the command.
browse() {
	[ -s "$DATA" ] || skip "perf record may not sample here"
	ln -sf "$DATA" perf.data
	term_start "${BEFORE-} perf-xtop report $*"
	see '^[+ ] +[0-9.]+% '
}

quit() {
	press C-c
	see '^status=0$'
}

# share REGEX: the percentage of the first event's samples whose folded stack matches.
share() {
	"$XTOP" report -e cpu-clock --format folded 2>/dev/null |
		awk -v stack="$1" '{ all += $NF } $0 ~ stack { some += $NF } END { printf "%.2f%%", 100 * some / all }'
}

test_rows_are_those_of_the_plain_report() {
	browse -n --sort sym
	"$XTOP" report -n --sort sym -g none 2>/dev/null | awk '/^ / && n++ < 15 { $1 = $1; print }' >want
	[ -s want ] || fail "the report has no rows"
	awk '/^\+/ && n++ < 15 { $1 = ""; $0 = $0; $1 = $1; print }' screen | diff want -
	assert_match screen "^Samples: [0-9]+ of 'cpu-clock' \[1/2\] +lost 0, dropped 0, late 0"
	press End
	see_selected "$("$XTOP" report --sort sym --format json 2>/dev/null | jq -r '.events[0].rows[-1].sym' | tr '[]' ..)"
	press Home Down Down Up
	see_selected "$(sed -n '2s/.* //p' want)"
	quit
}

test_enter_opens_nothing_on_an_empty_table() {
	browse
	press / nothing-is-called-so Enter
	see 'No rows match'
	press Enter
	see 'There is no row to open'
	quit
}

test_periods_and_the_style_of_annotations_follow_the_options() {
	browse --show-total-period -M intel --no-source
	see 'Self +Period +Command'
	pick checksum
	press a
	see 'dword ptr'
	assert_no_match screen 'server\.c'
	quit
}

test_rows_open_into_callers_and_callees() {
	browse --no-children
	press / checksum Enter
	see 'Filter: checksum'
	see_selected checksum
	press Enter
	see '^ +[-+] callers'
	see "^ +\+ $(share 'compress_block;checksum ') compress_block"
	assert_match screen "^ +\+ $(share 'parse_headers;checksum ') parse_headers"
	assert_no_match screen render_page
	press Down Down +
	see '^ +render_page'
	press Home e
	see_no '^ +[-+] callers'
	press e
	see '^ +handle_request'
	press C
	see_no '^ +[-+] callers'
	quit
	browse
	press / render_page Enter
	see_selected '^\+.*render_page'
	press E
	see '^ +- callees'
	assert_match screen "^ +[-+ ] $(share 'render_page;compress_block') compress_block"
	assert_match screen "^ +[-+ ] $(share 'render_page;compress_block;checksum') checksum"
	quit
}

test_rows_are_ordered_by_self_and_merged_over_threads() {
	browse -n --sort tid,sym
	press M
	see 'Samples +Symbol'
	"$XTOP" report -n --sort sym -e cpu-clock -g none 2>/dev/null | awk '/^ / { $1 = $1; print }' | sort >want
	press P
	see Saved
	awk '/^\+/ { $1 = ""; $0 = $0; $1 = $1; print }' perf.hist.0 | sort | diff want -
	press o
	see 'by Self'
	awk '/^\+/ { print $3 + 0 }' screen | sort -crn
	pick checksum
	press Enter
	see "^ +\+ $(share 'compress_block;checksum[ ;]') compress_block"
	press M
	see ':server +\[\.\] checksum'
	quit
	browse --sort comm
	press M
	see 'No column would be left'
	quit
}

test_a_range_has_the_rows_of_report_with_that_time() {
	local start from to

	browse -n --sort sym --no-children
	# The run starts with its first sample or the exec before that.
	start=$(perf script -G --ns -F time --show-task-events 2>/dev/null |
		awk -F : '$1 + 0 && !n++ { print $1 }')
	from=$(awk "BEGIN { printf \"%.9f\", $start + 0.25 }")
	to=$(awk "BEGIN { printf \"%.9f\", $start + 0.5 }")
	"$XTOP" report -n --sort sym --no-children -e cpu-clock -g none --time "$from,$to" 2>/dev/null |
		awk '/^ / { $1 = $1; print }' >want
	[ -s want ] || fail "the report has no rows"
	press T 0.25,0.5 Enter
	see '^Range: 0\.250s to 0\.500s \(250\.00 ms\)'
	see "^Samples: $(awk '{ n += $2 } END { print n }' want) of"
	see "^\+ +$(head -n 1 want | sed 's/ \[.*//; s/ / +/') "
	press P
	see Saved
	awk '/^\+/ { $1 = ""; $0 = $0; $1 = $1; print }' perf.hist.0 | diff want -
	press g
	see "^100\.00% all, $(awk '{ n += $2 } END { print n }' want) samples"
	press Z
	see '^ +0\.25s \^+ 0\.50s'
	press T 900,901 Enter
	see 'A range is START,END in seconds, from 0 to'
	assert_match screen '^Range: 0\.250s'
	press '='
	see_no Range:
	quit
}

# A sample every microsecond: the moments of more than a second do not fit in 16 MiB.
test_a_range_among_coarse_slices_is_widened_and_says_so() {
	"$TOOLS/gen-perf-data" --samples 1200000 --depth 0 --stacks 10 >long.data
	browse -i long.data --stack-memory 1M
	see '^ +0\.0s ~~~'
	press T 0.1,0.101 Enter
	see '^Range: .*, widened to whole slices'
	see '=\^+='
	press T 1.19,1.191 Enter
	see '^Range: 1\.19000s to 1\.19100s \(1\.00 ms\)  ='
	see '^Samples: 1000 of'
	quit
}

test_zooms_and_the_filter_narrow_the_rows() {
	browse --no-children
	pick checksum
	press t
	see '^Thread: server'
	see_no 'ld.x1b'
	press d
	see 'DSO: server'
	see_no '\[k\]'
	press Escape
	see_no DSO:
	press t k
	see '^DSO: kernel'
	see_no '\[\.\]'
	assert_match screen '\[k\]'
	press k / nothing_like_it
	see 'No rows match'
	press Escape
	see checksum
	press L 15 Enter
	see_no escape_html
	assert_match screen checksum
	quit
}

test_tab_switches_events_and_a_baseline_compares_them() {
	browse --no-children
	press b
	see ' = +server +server +\[\.\] checksum'
	press Tab
	see "'task-clock:u' \[2/2\]"
	see '% +\+[0-9.]+% +server +server +\[\.\] checksum'
	press k
	see '^\+ +0\.00% +-[0-9.]+% .*\[k\]'
	press b BTab
	see_no Change
	see "'cpu-clock' \[1/2\]"
	press Escape b Tab
	see '% +\+[0-9.]+% +server +server +\[\.\] checksum'
	quit
	browse -e task-clock
	assert_match screen "'task-clock:u' \[2/2\]"
	quit
}

test_hierarchy_has_the_levels_of_perf_report() {
	local options=(--hierarchy --sort "comm,dso" -g none --percent-limit 5)

	browse "${options[@]}"
	perf report --stdio "${options[@]}" 2>/dev/null | awk '/Samples/ { n++ } n == 2 && /%/' >theirs
	"$XTOP" report -e cpu-clock "${options[@]}" 2>/dev/null | grep % >ours
	[ "$(wc -l <ours)" -ge 4 ] || fail "too few lines"
	diff <(grep -av ' ld' theirs | sed 's/ *$//') <(grep -av ' ld' ours)
	press Enter
	see "^   \+ +$(awk 'NR == 2 { print $1 " +" $2 }' ours)"
	press H
	see 'Command +Shared Object'
	quit
}

test_annotation_has_source_and_the_percentages_of_the_samples() {
	browse --no-children
	pick checksum
	press a
	see 'server\.c:[0-9]+ +sum = sum \* 31 \+ i;'
	read -r percent ip < <(perf script -G -F event,ip,sym 2>/dev/null |
		awk '/cpu-clock/ && $3 == "checksum" { n[$2]++; all++ }
			END { for (ip in n) printf "%.2f %s\n", 100 * n[ip] / all, ip }' | sort -k1,1rn -k2 | head -n 1)
	see_selected "^ +$percent .* [0-9a-f]*${ip: -3}[: ]"
	press Tab
	eventually eval "! is_selected '${ip: -3}[: ]'"
	press s
	see_no 'server\.c'
	press / jl Enter
	see_selected jl
	target=$(selection | sed 's/.*0x//; s/ *$//')
	press Enter
	see_selected " $target: "
	press P
	see 'Saved to perf.hist.0'
	assert_match perf.hist.0 'call.* <getppid@plt>'
	press q
	see 'Shared Object'
	quit
}

test_annotation_reads_arm64_code() {
	need_command aarch64-linux-gnu-gcc
	echo 'int twice(int x) { return 2 * x; }' >twice.c
	aarch64-linux-gnu-gcc -O2 -g -shared -nostdlib -o twice.so twice.c
	start=$(nm twice.so | awk '$3 == "twice" { print $1 }')
	printf 'arch aarch64\nmap 10000 10000 0 - %s\nsample %x\n' "$PWD/twice.so" $((0x10000 + 0x$start)) |
		"$TOOLS/script-perf-data" >arm64.data
	browse -i arm64.data
	press a
	see_selected '^ +100\.00 .* lsl +w0, w0, #1'
	assert_match screen 'twice\.c:1 +int twice'
	quit
}

test_annotation_lists_the_sampled_addresses_where_there_is_no_code() {
	printf '%s\n' 'ksymbol ffffffffc0001000 100 bpf_prog_a' \
		'ksample ffffffffc0001010' 'ksample ffffffffc0001020' 'ksample ffffffffc0001020' \
		'ksample ffffffffc0001020' | "$TOOLS/script-perf-data" >bpf.data
	browse -i bpf.data
	press a
	see '^No disassembly: '
	see_selected '^ +75\.00 .* bpf_prog_a\+0x20'
	assert_match screen '^ +25\.00 .* bpf_prog_a\+0x10'
	quit
}

test_flame_graph_zooms_and_follows_the_thread() {
	BEFORE=NO_COLOR=1 browse --no-children
	press g
	see '\[render_page +\]'
	assert_match screen '^100\.00% all, [0-9]+ samples'
	press Down Down Down Down
	see "^$(share ';handle_request;render_page') render_page in server"
	press Enter
	see '^\[render_page {67}\]$'
	assert_no_match screen parse_h
	press Down Right
	see '% escape_html in server'
	press a
	see 'Percent .* escape_html'
	press q Escape
	see parse_h
	press q k g
	see '^100\.00% all'
	see_no '\[render_page +\]'
	quit
}

test_saving_writes_what_is_open_and_overwrites_nothing() {
	echo mine >perf.hist.0
	browse --no-children
	press e
	see handle_request
	press P
	see 'Saved to perf.hist.1'
	assert_eq "$(cat perf.hist.0)" mine
	assert_eq "$(stat -c %a perf.hist.1)" 600
	diff <(sed -n 3,14p screen | tr -s ' ') <(head -n 12 perf.hist.1 | tr -s ' ')
	[ "$(wc -l <perf.hist.1)" -gt 24 ] || fail "only the window was saved"
	assert_no_match perf.hist.1 $'\e'
	quit
	term_start "(cd /proc && perf-xtop report -i $DATA)"
	see checksum
	press P
	see 'Cannot write perf.hist.0: '
	quit
}

test_help_menu_and_notes() {
	echo '0000000000000000 T hidden' >kallsyms
	browse --no-children --kallsyms kallsyms
	see ' i: [0-9]+ notes?'
	press i
	see '^ \* .*kernel'
	press q '?'
	see 'Zoom into this thread'
	press End
	see 'Ctrl-C quits'
	press q
	pick checksum
	press m
	see 't  Zoom into thread server'
	press Down Down Enter
	see '^Thread: server'
	quit
}

test_the_filter_reaches_rows_beyond_the_longest_table() {
	awk 'BEGIN { for (i = 0; i < 50010; i++) printf "ksymbol ffffffffc%06x0 10 f%d_\nksample ffffffffc%06x0\n", i, i, i }' |
		"$TOOLS/script-perf-data" >many.data
	browse -i many.data --sort sym
	see 'lists only the 50000 heaviest rows'
	press P
	see Saved
	assert_eq "$(wc -l <perf.hist.0)" 50001
	hidden=$(seq -f 'f%g_' 0 50009 | grep -vxFf <(awk '{ print $NF }' perf.hist.0) | tail -n 1)
	press / "$hidden" Enter
	see_selected "$hidden"
	quit
}

test_every_screen_survives_every_size() {
	browse
	for keys in E g 'q m' 'q ?' 'q / checksum Enter a'; do
		for size in 1x1 7x3 300x100 25x8; do
			term resize-window -x "${size%x*}" -y "${size#*x}"
			# shellcheck disable=SC2086
			[ $size != 1x1 ] || press $keys
			[ "$keys" = 'q m' ] || press NPage Down PPage
		done
		term resize-window -x 120 -y 30
		see '^Samples: .{80,}late 0$'
	done
	quit
}

test_names_stay_text_on_a_plain_terminal() {
	browse --sort comm
	see 'ld\\x1b\[31m漢'
	quit
	BEFORE='TERM=vt100 LC_ALL=C' browse --sort comm
	see 'ld\\x1b\[31m\?'
	press NPage Home g
	see '\[handle_request +\]'
	term capture-pane -p -e >screen
	assert_no_match screen $'\e\\[[0-9;]*[34][0-8][m;]'
	LC_ALL=C assert_no_match screen $'[\x80-\xff]'
	quit
}

test_keys_come_from_the_terminal_when_the_data_is_piped() {
	BEFORE='cat perf.data |' browse -i -
	press q
	see '^status=0$'
}

test_an_unknown_terminal_gets_plain_tables() {
	BEFORE=TERM=unheard-of browse -E 1 -g none
	see '^status=0$'
	term capture-pane -p -J -S - >screen
	assert_match screen "terminal type 'unheard-of' is unknown"
}

test_the_share_of_the_kernel_is_shown_only_where_it_was_measured() {
	browse -e cpu-clock
	see ' kernel [0-9.]+%$'
	quit
	browse -e task-clock
	see ' kernel not measured$'
	quit
}

run_tests "$@"
