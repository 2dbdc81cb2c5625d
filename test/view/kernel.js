// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Checks of the views of a kernel trace.

import assert from 'node:assert/strict';
import {
	assertFormatted,
	assertNear,
	assertSameRows,
	parseValue,
	queryRow,
	queryRows,
	span,
} from './expected.js';

const ON_CPU = "state IN ('running', 'syscall', 'interrupted')";
const around = (begin, end) => [
	Math.max(begin - (end - begin), 0),
	Math.min(end + (end - begin), span),
];

export async function cpuUsage(viewer) {
	const [cpus] = queryRow('SELECT count(DISTINCT cpu) FROM events');

	for (const [from, to] of [
		[0, span],
		[Math.round(span / 4), Math.round(span / 2)],
	]) {
		const expected =
			queryRows(`SELECT thread || ' ' || tid, sum(min(end_ns - ZERO, ${to}) - max(begin_ns - ZERO, ${from})) AS time FROM thread_states
			WHERE ${ON_CPU} AND end_ns - ZERO > ${from} AND begin_ns - ZERO < ${to} GROUP BY 1 HAVING time > 0`);

		await viewer.open({ view: 'cpu', selection: [from, to] });
		assertSameRows(
			(await viewer.table('Threads')).map(([name, , time]) => [name, time]),
			expected,
		);
		assertFormatted(
			await viewer.text('#view h2'),
			expected.reduce((sum, [, time]) => sum + time, 0) / (to - from) / cpus,
			0.05,
		);
	}

	const { at, columns } = await viewer.canvas(`total, % of ${cpus} CPUs`);
	const first = span / columns;

	assertFormatted(
		(await viewer.tooltip(at(0.5 / columns, 40))).busy,
		queryRow(
			`SELECT sum(min(end_ns - ZERO, ${first}) - (begin_ns - ZERO)) FROM thread_states WHERE ${ON_CPU} AND begin_ns - ZERO < ${first}`,
		)[0] /
			first /
			cpus,
		0.02,
	);
}

// In this trace, `sh` 407 runs `ls` 525.
export async function controlFlow(viewer) {
	const [begin, end, syscall] = queryRow(
		"SELECT begin_ns - ZERO, end_ns - ZERO, syscall FROM thread_states WHERE tid = 525 AND state = 'syscall' ORDER BY duration_ns DESC LIMIT 1",
	);

	await viewer.open({ view: 'control-flow', range: around(begin, end) });

	const canvas = await viewer.canvas('Control flow', around(begin, end));
	const tooltip = await viewer.findTooltip(
		canvas,
		(begin + end) / 2,
		({ title }) => title === 'ls 525',
		8,
	);

	assert.deepEqual([tooltip.state, tooltip['system call']], ['system call', syscall]);
	assertFormatted(tooltip.duration, end - begin);
	assert.equal((await viewer.tooltip([canvas.x + 100, tooltip.position[1]])).parent, 'sh 407');
}

export async function resources(viewer) {
	const [cpu, irq, begin, end] = queryRow(
		"SELECT cpu, irq, begin_ns - ZERO, end_ns - ZERO FROM interrupts WHERE kind = 'hard' ORDER BY duration_ns DESC LIMIT 1",
	);
	const [thread, where, from, to] = queryRow(
		`SELECT thread || ' ' || tid, cpu, begin_ns - ZERO, end_ns - ZERO FROM thread_states WHERE ${ON_CPU} ORDER BY duration_ns DESC LIMIT 1`,
	);

	await viewer.open({ view: 'resources', range: around(begin, end) });

	const tooltip = await viewer.findTooltip(
		await viewer.canvas('Resources', around(begin, end)),
		(begin + end) / 2,
		({ title, on }) => title.startsWith(`IRQ ${irq} `) && on === `CPU ${cpu}`,
	);

	assertFormatted(tooltip.duration, end - begin);
	await viewer.open({ view: 'resources', range: around(from, to) });
	assert.equal(
		(
			await viewer.findTooltip(
				await viewer.canvas('Resources', around(from, to)),
				(from + to) / 2,
				({ state, on }) => state && on === `CPU ${where}`,
			)
		).title,
		thread,
	);
}

export async function memory(viewer) {
	const expected = queryRows(
		"SELECT coalesce(thread || ' ' || tid, 'no known thread'), sum(bytes), iif(tid, sum(max(bytes, 0)), NULL) FROM kernel_memory GROUP BY 1 ORDER BY 2 DESC",
	);

	await viewer.open({ view: 'memory' });
	assertSameRows(
		(await viewer.table('Memory')).map((cells) => cells.slice(0, 3)),
		expected,
	);

	const { at, columns } = await viewer.canvas('allocated and not yet freed');

	assertFormatted(
		(await viewer.tooltip(at(1 - 0.5 / columns, 40)))[expected[0][0]],
		expected[0][1],
	);
}

export async function disks(viewer) {
	await viewer.open({ view: 'disks' });
	assertSameRows(
		(await viewer.table('disk')).map((cells) => [1, 2, 4].map((i) => cells[i])),
		queryRows(
			"SELECT disk, sum(bytes * (direction = 'read')), sum(bytes * (direction = 'write')) FROM disk_io GROUP BY 1",
		),
	);

	const [disk, middle, rate] = queryRow(
		"SELECT disk, (begin_ns - ZERO + end_ns - ZERO) / 2, bytes * 1e9 / (end_ns - begin_ns) FROM disk_io WHERE direction = 'write' LIMIT 1",
	);

	assertNear(
		parseValue(
			(await viewer.tooltip((await viewer.canvas('written', [0, span])).at(middle, 40)))[
				disk
			],
		),
		rate,
		rate / 100,
	);
}
