#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The whole check: installs what is missing, lints, builds plain and with the
# sanitizers, and runs each test on the builds that it names.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-deps.sh build test
make -sk lint
echo "Linted after $SECONDS s"
for sanitize in "" asan tsan; do
	make -s -j"$(nproc)" SANITIZE=$sanitize test-programs >/dev/null
	echo "Built ${sanitize:-release} after $SECONDS s"
done
exec tests/run.sh release=build asan=build/asan tsan=build/tsan
