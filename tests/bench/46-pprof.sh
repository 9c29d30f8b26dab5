#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# report and diff of pprof files that hold 50 MB, beside go tool pprof.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"
# shellcheck source=tests/lib/stack-files.sh
. "$ROOT/tests/lib/stack-files.sh"

SAMPLES=${SAMPLES:-720000}
DEPTH=30

# compare WORK ROWS_FUNCTION 'PPROF_ARGUMENTS' XTOP_ARGUMENT...
compare() {
	local ours arguments wrong

	read -ra arguments <<<"$3"
	measure_best 3 "$XTOP" "${@:4}" --format json
	ours=$CPU
	"$2" <out >ours
	HOME=$PWD measure "${PPROF_TOP[@]}" -unit=ns "${arguments[@]}"
	ratio_row "$1: CPU" "$ours" "go tool pprof" "$CPU" s 10
	pprof_rows <out >theirs
	wrong=$(comm -3 ours theirs | wc -l)
	row "$1: numbers" "$(wc -l <ours) rows" "go tool pprof: $(wc -l <theirs) rows" "$wrong differ" "the same" \
		"$wrong == 0 && $(wc -l <ours) > 0"
}

if ! command -v go >/dev/null; then
	skip_row "report and diff of pprof files" "needs go"
	exit
fi
"$TOOLS/draw-profile" pprof 1 "$SAMPLES" $DEPTH >old
"$TOOLS/draw-profile" pprof 2 "$SAMPLES" $DEPTH 33 >new
size="$(($(zcat <old | wc -c) / 1000000)) MB"
compare "report, a pprof file of $size" report_rows old report -i old --sort sym
compare "diff, two pprof files of $size" diff_rows "-diff_base old new" diff old new
