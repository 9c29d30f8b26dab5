// SPDX-License-Identifier: GPL-2.0
// Four functions take turns for the same CPU time. Each is collected before the next is compiled.
"use strict";

function turn(name) {
	const body = "let sum = 0;\nfor (let i = 0; i < 1e5; i++) sum += i % 7;\nreturn sum;";
	const work = new Function(`return function ${name}() {\n${body}\n}`)();
	const start = process.cpuUsage();

	while (process.cpuUsage(start).user < 150000)
		for (let i = 0; i < 10; i++)
			work();
}

for (const name of ["turnA", "turnB", "turnC", "turnD"]) {
	turn(name);
	for (let i = 0; i < 8; i++)
		globalThis.gc();
}
