#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # inner shells expand their own variables
#
# Who may read a result file, what it may replace, and what a failed write leaves.

# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/own-mounts.sh
. "$ROOT/tests/lib/own-mounts.sh"

TRACE='{"traceEvents":[{"ph":"X","name":"slice","pid":1,"tid":1,"ts":1,"dur":2}]}'
STRANGER=65533

# write_to STATUS FILE [OPTION...]
write_to() {
	echo "$TRACE" >input.json
	run "$1" timeout 20 "$XTOP" timeline -i input.json -o "${@:2}"
}

# kept FILE REASON COMMAND...: the command is refused, and FILE stays as it was.
kept() {
	local before

	before=$(cksum <"$1")
	run 1 timeout 20 "${@:3}"
	assert_match err "will not write to .*: it is $2"
	assert_eq "$(cksum <"$1")" "$before" "$1"
	[ ! -e started ] || fail "the command was started"
}

test_a_result_is_private_even_in_place_of_a_public_one() {
	umask 0
	write_to 0 new
	install -m 666 new wide
	write_to 0 wide
	run 0 "$XTOP" -o top -- true
	run 0 "$XTOP" summary -o summary -- true
	run 0 "$XTOP" memory -p $$ -o memory
	run 0 "$XTOP" plugins -o plugins
	assert_eq "$(stat -c %a new wide top summary memory plugins | sort -u)" 600
}

test_under_sudo_a_result_is_the_users() {
	need_root
	mkdir -m 1777 shared
	for _ in new again; do
		SUDO_UID=65534 SUDO_GID=65532 write_to 0 shared/result
		assert_eq "$(stat -c '%u:%g %a' shared/result)" '65534:65532 600'
	done
}

test_every_kind_of_result_is_replaced() {
	for format in text json folded pprof html; do
		write_to 0 result --format $format
	done
	for format in chrome json text; do
		run 0 "$XTOP" memory -p $$ --format $format -o result
	done
	for format in chrome chrome text; do
		run 0 "$XTOP" summary --format $format -o result -- true
	done
	for format in pprof json; do
		run 0 "$XTOP" --format $format -o result -- true
	done
	assert_json result '.events | length == 1'
	assert_eq "$(echo result*)" result
}

test_recordings_programs_and_other_data_are_kept() {
	printf 'PERFILE2\x68\0\0\0\0\0\0\0' >perf.data
	printf '\x17\x08\x44tracing6\0' >trace.dat
	printf 'go 1.22 trace\0\0\0' >go.trace
	echo "$TRACE" >chrome.json
	echo "$TRACE" | jq .traceEvents >array.json
	gzip -k perf.data chrome.json
	ln -s perf.data link
	for file in perf.data{,.gz} trace.dat go.trace chrome.json{,.gz} array.json link; do
		kept "$file" 'a recording' "$XTOP" -o "$file" -- touch started
	done
	install -m 644 "$BUILD/plugins/sorted-raw.so" library
	ar rc archive.a library
	echo '#!/bin/sh' >script
	install -m 755 <(echo true) bare
	for file in library archive.a script bare; do
		kept $file 'a program' "$XTOP" summary -o $file -- touch started
	done
	tar czf sources.tgz script
	printf 'SQLite format 3\0' >database
	for file in sources.tgz database; do
		kept $file '.* binary data' "$XTOP" pids -o $file init
	done
}

test_an_input_is_kept_under_any_name() {
	run 0 "$XTOP" memory -p $$ --format chrome -o own.json
	ln own.json hard
	ln -s own.json soft
	for command in memory timeline; do
		for name in own.json hard soft; do
			kept own.json 'the input' "$XTOP" $command -i own.json -o $name
		done
		kept own.json 'the input' sh -c 'exec "$@" <hard' - "$XTOP" $command -i - -o own.json
	done
	echo 'touch started' >job
	kept job 'the input' "$XTOP" -o job -- sh job
	kept job 'the input' "$XTOP" trace -e sched -o job -- sh ./job
	kept job 'the input' "$XTOP" --kallsyms job -o job -- true
}

test_a_recording_made_during_the_run_is_kept_and_so_is_the_result() {
	run 1 "$XTOP" --format json -o data -- sh -c 'printf PERFILE2 >data'
	assert_eq "$(cat data)" PERFILE2
	assert_match err "The result is in $(echo data.*)"
	assert_json data.* '.events | length == 1'
}

test_what_another_user_put_in_a_shared_folder_is_refused() {
	need_root
	mkdir private
	echo mine >private/file
	echo mine >private/linked
	for mode in 1777 775; do
		mkdir -m $mode $mode
		install -m 666 private/file $mode/file
		mkfifo $mode/fifo
		ln -s ../private/file $mode/link
		ln -s ../private/new $mode/dangling
		ln -s ../private $mode/folder
		ln -s /dev/null $mode/device
		chown -h $STRANGER $mode/*
		ln private/linked $mode/hard
		ln -s folder/file $mode/own-link
		for name in file fifo link dangling folder/file folder/new device hard own-link; do
			write_to 1 $mode/$name
			assert_match err "another user's|hard link"
		done
		assert_eq "$(cat private/* $mode/file | xargs)" 'mine mine mine'
	done
}

test_another_users_link_leads_only_to_their_own_folders() {
	need_root
	mkdir -p home/real private
	ln -s real home/inside
	ln -s ../private home/outside
	chown -hR $STRANGER home
	write_to 0 home/inside/result
	assert_match home/real/result slice
	write_to 1 home/outside/result
	assert_eq "$(ls private)" ''
}

test_own_links_devices_pipes_and_descriptors_work() {
	mkdir real
	ln -s real folder
	ln -s ../folder/result real/link
	for _ in new again; do
		write_to 0 folder/link
		assert_match real/result slice
		[ -L real/link ]
	done
	write_to 0 /dev/null
	write_to 0 /dev/stdout
	cmp out real/result
	write_to 0 /dev/stderr
	cmp err real/result
	write_to 0 /dev/fd/3 3>third
	cmp third real/result
	write_to 0 >(cat >substituted)
	wait_until cmp -s substituted real/result
	mkfifo fifo
	spawn cp fifo copy
	write_to 0 fifo
	wait $!
	cmp copy real/result
	write_to 0 "$(printf '%0255d' 0)"
	ln -s loop loop
	for path in loop real real/ missing/result / ''; do
		write_to 1 "$path"
		assert_match err 'cannot write'
	done
}

# on_a_small_disk COMMAND...: ./disk holds 256 KiB while it runs, and its files stay afterwards.
on_a_small_disk() {
	need_root "to mount"
	mkdir -p disk
	run 1 unshare -m sh -c 'cp -a disk before; mount -t tmpfs -o size=256k small disk; cp -a before/. disk
		timeout -k 5 20 "$@"; status=$?; cp -a disk after; exit $status' - "$@"
	rm -r before disk
	mv after disk
	assert_match err 'No space left'
}

test_a_full_disk_leaves_the_good_part_of_a_trace() {
	local trace=("$XTOP" trace -e raw_syscalls --format json -o disk/result -- sh -c 'while :; do : </dev/null; done')

	on_a_small_disk "${trace[@]}"
	assert_match err 'is in disk/result\. '
	assert_json disk/result -s 'length > 500'
	echo earlier >disk/result
	on_a_small_disk "${trace[@]}"
	assert_match err 'is in disk/result.partial\. '
	assert_eq "$(cat disk/result)" earlier
	assert_json disk/result.partial -s 'length > 500'
}

test_a_run_that_captured_nothing_leaves_nothing() {
	for command in summary 'trace -e sched'; do
		# shellcheck disable=SC2086
		run 1 "$XTOP" $command --format chrome -o result -- ./missing
		assert_eq "$(echo result*)" 'result*'
	done
}

test_a_full_disk_ends_every_capture_and_leaves_its_good_part() {
	spawn sh -c 'while :; do sleep 0.001; done'
	on_a_small_disk "$XTOP" summary --format chrome -p $! -o disk/result
	run 2 "$XTOP" timeline -i disk/result
	assert_match out running
	rm disk/result
	on_a_small_disk "$XTOP" memory --format json --iterations 9999 -d 1ms -p $$ -o disk/result
	assert_json disk/result -s 'length > 1'
}

test_a_run_ends_once_its_reader_has_gone() {
	local options

	spawn sleep 100
	for options in 'summary --format chrome' 'memory --format chrome -d 100' 'memory --iterations 9 -d 100'; do
		# shellcheck disable=SC2086
		timeout 20 "$XTOP" $options -p $! 2>err | head -c1 >/dev/null
		[ "${PIPESTATUS[0]}" -le 1 ] || fail "$options ran on"
	done
	for options in top 'top --iterations 9 -d 100' summary 'summary --iterations 9 -d 100'; do
		# shellcheck disable=SC2086
		timeout 20 "$XTOP" $options -p $! 2>err | true
		assert_eq "${PIPESTATUS[0]}" 1 "the status of $options"
		assert_match err 'Broken pipe'
	done
	run 1 timeout 20 "$XTOP" summary --format chrome -p $! -o /dev/full
	assert_match err 'No space left'
}

run_tests "$@"
