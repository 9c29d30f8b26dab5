#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Installs what is missing, builds, and shows a live profile of a bundled workload.
# Arguments go to perf xtop. Without a terminal it prints the top of one short profile.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-deps.sh build
make -s -j"$(nproc)" all build/tests/workloads/server >&2

[ -t 1 ] || set -- --duration 3 --entries 20 "$@"

# Debian's kernel lets only root profile. sudo resets PATH, so env sets it.
as_root=()
if [ "$(id -u)" != 0 ] && [ "$(cat /proc/sys/kernel/perf_event_paranoid)" -gt 2 ]; then
	echo "Only root may profile on this machine (kernel.perf_event_paranoid), so the demo runs through sudo." >&2
	as_root=(sudo)
fi
exec "${as_root[@]}" env PATH="$PWD/build:$PATH" perf xtop -g "$@" -- build/tests/workloads/server 600
