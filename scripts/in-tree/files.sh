#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Lists the files that a Linux tree needs to build, document and test xtop.
set -euo pipefail
cd "$(dirname "$0")/../.."

wanted=(
	Makefile 'builtin/.*' 'util/.*' 'plugins/.*'
	'scripts/make/.*' 'scripts/(bundle|embed|syscall-names)\.sh' 'scripts/in-tree/.*\.mk' 'scripts/perf-script/.*'
	'scripts/install/(install\.sh|completion\.bash|.*\.service)'
	'Documentation/.*\.txt' 'Documentation/(architecture|symbols|guide)\.md'
	'scripts/(fuzz|install-pythons|python-layouts)\.sh' 'scripts/packages/(build|test)'
	'tests/run\.sh' 'tests/(fuzz|lib|recordings|shell|tools|unit|workloads)/.*'
)
unwanted=(
	'.*\.go' '.*/\.[^/]*' 'scripts/make/(lint|patches)\.mk' 'tests/lib/(bench|guest|guide|package|released)\.sh'
	'tests/tools/(bench-.*|growth\.py)' 'tests/recordings/make\.sh'
)
# A shell test that needs a file which is left out stays out with it.
mapfile -t -O ${#unwanted[@]} unwanted < <(
	grep -lE '/[^ ]*\.go\b|ROOT/[^ ]*(workloads/go|README|released|guide|scripts/(guest|check))' tests/shell/*.sh
)

IFS='|'
scripts/source-files.sh | tar -t | grep -xE "${wanted[*]}" | grep -vxE "${unwanted[*]}"
