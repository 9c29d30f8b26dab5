#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Checks that includes follow the arrows between the layers of util/, and that
# nothing below builtin/ prints to standard error or exits.
set -euo pipefail
cd "${1:-$(dirname "$0")/..}"

# A layer may include itself, those named here, and whatever they may include.
declare -A arrows=(
	[base]=""
	[order]="base"
	[event]="base"
	[symbol]="base"
	[process]="base"
	[target]="base"
	[output]="base"
	[plugin]="event"
	[python]="event symbol"
	[machine]="python"
	[perf]="event target"
	[profile]="machine output"
	[sched]="profile"
	[ftrace]="perf plugin profile"
	[go]="profile"
	[memory]="output"
	[chrome]="profile memory"
	[session]="order sched ftrace go chrome"
	[ui]="session"
	[http]="session"
)

reaches() {
	local next

	[ "$1" != "$2" ] || return 0
	for next in ${arrows[$1]-}; do
		! reaches "$next" "$2" || return 0
	done
	return 1
}

status=0
while IFS=: read -r file line included; do
	from=${file#util/} to=${included#*\"util/}
	if [[ $included != *'"util/'* ]] || ! reaches "${from%%/*}" "${to%%/*}"; then
		echo "$file:$line: against the arrows: $included"
		status=1
	fi
done < <(grep -rnE '^#include ["<](util/|builtin/|plugins/|tests/|\.\./)' util)

if grep -srnE '^#include ["<](builtin|tests)/' plugins || grep -rnE '^#include ["<](plugins|tests)/' builtin; then
	echo "builtin/ and plugins/ may include util/, but neither each other nor tests/"
	status=1
fi
if grep -rnE --include='*.[ch]' '\(stderr,|, stderr\)|^[^*"]*[^_a-z>."](exit|perror)\(' util; then
	echo "only builtin/ prints errors and picks exit statuses"
	status=1
fi
exit $status
