# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2016
#
# pprof files for tests, and what the real pprof reads in them. It needs $ROOT.

# write_pprof 'TYPE/UNIT...' SAMPLES [EDIT]: SAMPLES is JSON such as [["leaf", "main"], 1, 10], with a
# value for each type. In "inner+outer" the first is inlined. EDIT is jq, and changes the list of fields.
write_pprof() {
	jq -nc --arg types "$1" --argjson samples "[$2]" '
		($types | split(" ") | map(split("/"))) as $types |
		([$samples[][0][]] | unique) as $places | ([$places[] | split("+")[]] | unique) as $names |
		([""] + $names + ($types | flatten) | unique) as $strings |
		def string: . as $text | $strings | index([$text]);
		def id($list): . as $item | $list | index([$item]) + 1;
		[($types[] | [1, [[1, (.[0] | string)], [2, (.[1] | string)]]]),
		 ($samples[] | [2, [[1, {packed: (.[0] | map(id($places)))}], [2, {packed: .[1:]}]]]),
		 ($places[] | [4, [[1, id($places)], (split("+")[] | [4, [[1, id($names)]]])]]),
		 ($names[] | [5, [[1, id($names)], [2, string]]]),
		 ($strings[] | [6, .])] | '"${3:-.}" | python3 -S "$ROOT/tests/tools/protobuf.py"
}

# What `go tool pprof -top` needs to print every row, with whole numbers. Add -unit=ns or -unit=B.
# shellcheck disable=SC2034
PPROF_TOP=(go tool pprof -symbolize=none -top -nodefraction=0 -edgefraction=0)

# pprof_rows <TOP: its rows that are not 0, as sorted lines of name, self and inclusive weight.
pprof_rows() {
	sed -nE 's/ \((partial-)?inline\)$//
		s/^ *(-?[0-9]+)[a-zA-Z]* +\S+% +\S+% +(-?[0-9]+)[a-zA-Z]* +\S+% +(.*)/\3 \1 \2/p' |
		sed '/ 0 0$/d' | sort
}

# report_rows <JSON: likewise, of perf xtop report.
report_rows() {
	jq -r '.events[0].rows[] | "\(.sym) \(.period) \(.children_period // .period)"' | sort
}

# diff_rows <JSON: likewise, of the changes that perf xtop diff gives.
diff_rows() {
	jq -r '.rows[] | "\(.sym) \(.new - .old) \(.children | .new - .old)"' | sed '/ 0 0$/d' | sort
}
