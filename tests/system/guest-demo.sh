#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: release
#
# scripts/demo.sh for a user of stock Debian, with the real sudo. The guest has no compiler,
# so the build is laid out beforehand and make does nothing. Also the guide's function tracing.

# shellcheck source=tests/lib/guest.sh
. "$(dirname "$0")/../lib/guest.sh"
# shellcheck source=tests/lib/guide.sh
. "$ROOT/tests/lib/guide.sh"

guest_needs --file "$GUIDE"
guest_needs --cpus 2 --program perf --program sudo --file /usr/libexec/sudo/sudoers.so \
	--file /lib/x86_64-linux-gnu/security/pam_permit.so --file "$ROOT/scripts/demo.sh" --file "$ROOT/scripts/install-deps.sh"

PARANOID=/proc/sys/kernel/perf_event_paranoid

# demo PARANOID_LEVEL [ARGUMENT...]
demo() {
	mkdir -p scripts build/tests/workloads bin /etc/pam.d
	cp "$ROOT"/scripts/{demo,install-deps}.sh scripts
	ln -s "$XTOP" build
	ln -s "$WORKLOADS/chains" build/tests/workloads
	echo '#!/bin/sh' >bin/make
	chmod +x bin/make
	chmod u+s /usr/bin/sudo
	printf '%s required pam_permit.so\n' auth account session >/etc/pam.d/sudo
	printf '%s\n' 'Defaults !fqdn, secure_path=/usr/bin' "Defaults logfile=$PWD/sudo.log" \
		'tester ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers
	echo "$1" >$PARANOID

	PATH=$PWD/bin:/usr/bin run 0 as_user scripts/demo.sh "${@:2}"
	assert_eq "$(cat $PARANOID)" "$1" perf_event_paranoid
}

test_it_goes_through_sudo_where_users_may_not_profile() {
	demo 3 -F 250
	assert_match out render_thumbnails
	assert_match sudo.log 'USER=root'
	assert_match err sudo
	run 1 as_user "$XTOP" -- true
}

test_it_needs_no_sudo_where_they_may() {
	demo 2 -F 250
	assert_match out render_thumbnails
	[ ! -e sudo.log ] || fail "sudo was used"
}

test_it_shows_a_stall_and_its_cause() {
	demo 2
	assert_match sudo.log 'USER=root'
	assert_match out '^The worst stall: '
	assert_match out 'compactor .* in rebuild_index'
}

test_the_guide_follows_a_kernel_path() {
	spawn dd if=/dev/urandom of=/dev/null bs=1M
	export pid=$!
	follow_guide 'Time goes to the kernel' 2
	assert_match 1 vfs_read
	assert_match 2 ' vfs_read$'
	assert_match calls.txt '\|    vfs_read\(\) \{'
}

run_tests "$@"
