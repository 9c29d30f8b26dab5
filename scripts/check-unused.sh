#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Checks that the product itself uses each function that its headers declare. A call from
# a test does not count. The compiler does the same for static functions.
set -euo pipefail
cd "${1:-$(dirname "$0")/..}"

# Plugins call the first. The test that runs perf's own ordered_events beside ours needs the rest.
kept='^(xtop_.*|ordered_events__(flush_time|last_flush_time))$'

# In the kernel's style, only a declaration or a definition has "name(" on a line that starts with a letter.
find builtin plugins util -name '*.[ch]' -exec grep -Hv '^\s*\(/\*\|\* \)' {} + | awk -v kept="$kept" '
	{
		file = substr($0, 1, index($0, ":") - 1)
		code = substr($0, length(file) + 2)
		if (code ~ /^[a-z]/ && code !~ /^(typedef|extern)/ && match(code, /[a-z][a-z0-9_]*\([^*]/)) {
			if (file ~ /\.h$/)
				declared[substr(code, RSTART, RLENGTH - 2)] = file
			code = substr(code, RSTART + RLENGTH - 1)
		}
		for (i = split(code, words, /[^A-Za-z0-9_]+/); i; i--)
			used[words[i]]
	}
	END {
		for (name in declared)
			if (!(name in used) && name !~ kept) {
				print declared[name] ": nothing in the product uses " name "()"
				status = 1
			}
		exit status
	}'
