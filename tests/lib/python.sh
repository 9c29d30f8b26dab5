# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the tests and the benchmarks of Python frames share. Source it after shell.sh.

PROGRAMS=$ROOT/tests/workloads/python
export PYTHONDONTWRITEBYTECODE=1

# Debian's, and those that scripts/install-pythons.sh has put in XTOP_PYTHONS.
PYTHONS=(/usr/bin/python3)
[ -z "${XTOP_PYTHONS-}" ] || PYTHONS+=("$XTOP_PYTHONS"/3.*[0-9]/bin/python3)

# The stacks in ./out in which shares.py runs a leaf, as {"LEAF": PERCENT, ...}.
shares_of_leaves() {
	awk 'match($0, /py::(small|medium|large):/) { sum[substr($0, RSTART + 4, RLENGTH - 5)] += $NF; all += $NF }
		END { for (leaf in sum) printf "{\"%s\": %f}\n", leaf, 100 * sum[leaf] / all }' out | jq -s add
}

# worst_share TRUTH: by how many points those differ at most from what shares.py has printed there.
worst_share() {
	shares_of_leaves | jq --slurpfile truth "$1" '. as $ours | $truth[0] | to_entries |
		map(.value - ($ours[.key] // 0) | fabs) | max'
}

# The stacks in ./out that shares.py cannot have. A mark may stand for any frames.
impossible_shares() {
	awk -v paths='^;<module>;main;left;small; ^;<module>;main;middle;medium; ^;<module>;main;right;large; ^;<module>;main;small;' '{
		own = "^;"
		for (i = 1; i <= split($0, frames, ";"); i++)
			if (frames[i] ~ /^\[(unconfirmed|truncated)\]/)
				own = own "|;"
			else if (frames[i] ~ /^py::.*shares\.py/ && frames[i] !~ /comp>/ && split(frames[i], parts, ":"))
				own = own parts[3] ";"
		for (i = split(own, pieces, "|"); i; i--)
			if (!index(paths, pieces[i])) { print; break }
	}' out
}

# watch_library PYTHON ROUNDS: leaves its stacks in ./out, and library.py's counts of them in ./verdict.
watch_library() {
	rm -f ready
	spawn "$1" "$PROGRAMS/library.py" "$2" >ready
	wait_until grep -qs ready ready
	run 0 "$XTOP" -g -e cpu-clock -F 1000 --format folded -p $! -- sh -c "kill -USR1 $!; exec sleep 1000"
	"$1" "$PROGRAMS/library.py" out >verdict
}
