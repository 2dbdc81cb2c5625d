// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Checks of the views of function tracing.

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

// Returns the longest call at depth 2 that has a callee.
function sampleCall() {
	const [name, begin, end, self] = queryRow(
		'SELECT function, begin_ns - ZERO, end_ns - ZERO, self_ns FROM calls WHERE depth = 2 AND self_ns < duration_ns ORDER BY duration_ns DESC LIMIT 1',
	);

	return { name, begin, end, self };
}

export async function flameChart(viewer) {
	const { name, begin, end, self } = sampleCall();
	const range = [begin - (end - begin), end + (end - begin)].map((time) =>
		Math.min(Math.max(time, 0), span),
	);

	await viewer.open({ view: 'flame-chart', range });

	const tooltip = await viewer.findTooltip(
		await viewer.canvas('Flame chart', range),
		(begin + end) / 2,
		({ title, start }) => title === name && Math.abs(parseValue(start) - begin) < 1,
	);

	assertFormatted(tooltip.duration ?? tooltip['duration at least'], end - begin);
	assertFormatted(tooltip['self time'], self);
	await viewer.page.mouse.click(...tooltip.position);
	assert.deepEqual((await viewer.urlOptions()).selection, [begin, end]);
}

export async function flameGraph(viewer) {
	const { begin, end } = sampleCall();

	for (const [from, to] of [
		[0, span],
		[begin + 1, end - 1],
	]) {
		const longestAt = (depth) =>
			queryRow(`SELECT function, count(*), sum(min(end_ns - ZERO, ${to}) - max(begin_ns - ZERO, ${from})) FROM calls
			WHERE depth = ${depth} AND end_ns - ZERO >= ${from} AND begin_ns - ZERO <= ${to} GROUP BY 1 ORDER BY 3 DESC LIMIT 1`);

		await viewer.open({ view: 'flame-graph', selection: [from, to] });

		const { x, y, width } = await viewer.canvas('Flame graph');
		const barAt = (depth, left = 1) => [x + left, y + 24 + 19 * (depth + 1.5)];
		const [name, count, time] = longestAt(0);
		const tooltip = await viewer.tooltip(barAt(0));

		assert.deepEqual([tooltip.title, parseValue(tooltip.calls)], [name, count]);
		assertFormatted(tooltip.time, time);

		const callee = await viewer.tooltip(barAt(1));

		await viewer.page.mouse.click(...barAt(1));
		await viewer.waitForFrames();
		assert.deepEqual(await viewer.tooltip(barAt(1, width - 2)), callee);
	}
}

export async function functionTable(viewer) {
	const { name, begin, end } = sampleCall();

	for (const [from, to] of [
		[0, span],
		[begin, end],
	]) {
		const overlaps = `end_ns - ZERO >= ${from} AND begin_ns - ZERO <= ${to}`;
		const expected = queryRows(
			`SELECT function, count(*), sum(duration_ns), sum(self_ns), min(duration_ns), max(duration_ns), percentile(duration_ns, 50) FROM calls WHERE ${overlaps} GROUP BY 1`,
		);

		await viewer.open({ view: 'functions', selection: [from, to] });

		const actual = await viewer.table('Functions');

		assertSameRows(
			actual.map((cells) => [...cells.slice(0, 5), cells[7]]),
			expected.map((cells) => cells.slice(0, 6)),
		);
		for (const cells of actual)
			assertNear(cells[5], expected.find(([each]) => each === cells[0])[6], cells[5] / 100);
		await viewer.page.getByRole('cell', { name, exact: true }).click();
		await viewer.waitForFrames();

		const times = queryRows(
			`SELECT duration_ns FROM calls WHERE function = '${name}' AND ${overlaps}`,
		).flat();
		const bars = Object.entries(await viewer.bars('#distribution .bars'));

		for (const [label, count] of bars)
			assert.equal(
				parseValue(count),
				times.filter(
					(time) =>
						Math.floor(Math.log2(time)) === Math.round(Math.log2(parseValue(label))),
				).length,
			);
		assert.equal(
			bars.reduce((sum, [, count]) => sum + parseValue(count), 0),
			times.length,
		);
	}
}
