// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Checks of the views of function tracing.

import assert from 'node:assert/strict';
import { near, reads, row, rows, sameRows, span, valueOf } from './truth.js';

// Returns the longest call at depth 2 that has a callee.
function aCall() {
	const [name, begin, end, self] = row('SELECT function, begin_ns - ZERO, end_ns - ZERO, self_ns FROM calls WHERE depth = 2 AND self_ns < duration_ns ORDER BY duration_ns DESC LIMIT 1');

	return { name, begin, end, self };
}

export async function flameChart(viewer) {
	const { name, begin, end, self } = aCall(), range = [begin - (end - begin), end + (end - begin)].map((time) => Math.min(Math.max(time, 0), span));

	await viewer.open({ view: 'flame-chart', range });

	const tip = await viewer.findTip(await viewer.canvas('Flame chart', range), (begin + end) / 2, ({ title, begins }) => title === name && Math.abs(valueOf(begins) - begin) < 1);

	reads(tip.lasts ?? tip['lasts at least'], end - begin);
	reads(tip['in itself'], self);
	await viewer.page.mouse.click(...tip.place);
	assert.deepEqual((await viewer.address()).selection, [begin, end]);
}

export async function flameGraph(viewer) {
	const { begin, end } = aCall();

	for (const [from, to] of [[0, span], [begin + 1, end - 1]]) {
		const longestAt = (depth) => row(`SELECT function, count(*), sum(min(end_ns - ZERO, ${to}) - max(begin_ns - ZERO, ${from})) FROM calls
			WHERE depth = ${depth} AND end_ns - ZERO >= ${from} AND begin_ns - ZERO <= ${to} GROUP BY 1 ORDER BY 3 DESC LIMIT 1`);

		await viewer.open({ view: 'flame-graph', selection: [from, to] });

		const { x, y, width } = await viewer.canvas('Flame graph'), barAt = (depth, left = 1) => [x + left, y + 24 + 19 * (depth + 1.5)];
		const [name, count, time] = longestAt(0), tip = await viewer.tip(barAt(0));

		assert.deepEqual([tip.title, valueOf(tip.calls)], [name, count]);
		reads(tip.time, time);

		const callee = await viewer.tip(barAt(1));

		await viewer.page.mouse.click(...barAt(1));
		await viewer.settle();
		assert.deepEqual(await viewer.tip(barAt(1, width - 2)), callee);
	}
}

export async function functionTable(viewer) {
	const { name, begin, end } = aCall();

	for (const [from, to] of [[0, span], [begin, end]]) {
		const overlaps = `end_ns - ZERO >= ${from} AND begin_ns - ZERO <= ${to}`;
		const expected = rows(`SELECT function, count(*), sum(duration_ns), sum(self_ns), min(duration_ns), max(duration_ns), percentile(duration_ns, 50) FROM calls WHERE ${overlaps} GROUP BY 1`);

		await viewer.open({ view: 'functions', selection: [from, to] });

		const actual = await viewer.table('Functions');

		sameRows(actual.map((cells) => [...cells.slice(0, 5), cells[7]]), expected.map((cells) => cells.slice(0, 6)));
		for (const cells of actual) near(cells[5], expected.find(([each]) => each === cells[0])[6], cells[5] / 100);
		await viewer.page.getByRole('cell', { name, exact: true }).click();
		await viewer.settle();

		const times = rows(`SELECT duration_ns FROM calls WHERE function = '${name}' AND ${overlaps}`).flat(), bars = Object.entries(await viewer.bars('#distribution .bars'));

		for (const [label, count] of bars)
			assert.equal(valueOf(count), times.filter((time) => Math.floor(Math.log2(time)) === Math.round(Math.log2(valueOf(label)))).length);
		assert.equal(bars.reduce((sum, [, count]) => sum + valueOf(count), 0), times.length);
	}
}
