# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Runs the commands of Documentation/guide.md. Source it after shell.sh.

GUIDE=$ROOT/Documentation/guide.md

# follow_guide HEADING SECONDS: runs that section, with each --duration cut to SECONDS. The output
# of its Nth command is left in ./N.
follow_guide() {
	local commands command nr=0

	# shellcheck disable=SC2016
	mapfile -t commands < <(sed -n "/^## $1\$/,/^## /p" "$GUIDE" |
		sed -En '/^```sh$/,/^```$/{/^```/d; s/--duration [0-9]+/--duration '"$2"'/; p}')
	[ ${#commands[@]} -gt 0 ] || fail "the guide has no commands under '$1'"
	for command in "${commands[@]}"; do
		run 0 bash -c "$command"
		mv out $((++nr))
	done
}
