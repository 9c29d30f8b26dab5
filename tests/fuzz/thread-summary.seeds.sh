#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
set -eu

for kind in cpus tasks vendor; do
	"$XTOP_BUILD/tests/tools/gen-sched-data" "$1/$kind" $kind arch=x86_64 <<-END
		0 0 0 switch 0 100
		2 0 100 enter 0
		10 0 100 softirq 3
		11 0 100 timer 236
		12 0 100 irq 24
		13 0 100 wake 101 8
		15 0 100 irq-end 24
		16 0 100 timer-end 236
		17 1 0 irq 9
		18 1 0 irq-end 9
		20 0 100 softirq-end 3
		22 0 100 leave
		30 0 100 switch 1 101
		31 0 101 softirq 1
		32 0 101 lost 2
		33 0 101 softirq-end 1
		40 0 101 exit
	END
done
