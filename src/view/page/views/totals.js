// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The views of counters. A time in them is one operation's, and never a message's latency.

import { countText, durationText, sizeText } from '../core/format.js';
import { box, surface } from '../draw/canvas.js';
import { BLUE, GREEN, GREY, ORANGE, PURPLE, RED } from '../draw/colours.js';
import { el, legend } from '../draw/dom.js';
import { pointAt } from '../draw/gestures.js';
import { drawPlane, sizeName } from '../draw/plane.js';
import { table } from '../draw/table.js';
import { openFlows } from './flows.js';
import { job, totalsScope } from './job.js';
import { openPairs } from './pairs.js';

/** @import {Total, TotalCell} from '../core/data.js' */
/** @import {View} from './view.js' */

/** @type {Record<string, string>} */
const KINDS = { send: BLUE, recv: ORANGE, read: GREEN, write: PURPLE, atomic: RED };
const MARK = 7;

/** @type {import('./pairs.js').Measure<TotalCell>[]} */
const MEASURES = [
	{ id: '', title: 'bytes', value: ({ bytes }) => bytes, text: sizeText },
	{ id: 'count', title: 'operations', value: ({ count }) => count, text: countText },
	{ id: 'mean', title: 'mean time to complete', value: ({ sum, timed }) => (timed ? sum / timed : null), text: durationText },
	{ id: 'max', title: 'longest', value: ({ max }) => max, text: durationText },
];

/** @type {View} */
export const peersView = {
	id: 'peers',
	title: 'Peers',
	open(root) {
		const now = job.totalMatrix ?? [];

		return openPairs(root, MEASURES, now, () => ({ now, text: `Sends, writes, reads and atomics of ${totalsScope()}, whatever is selected` }));
	},
};

/** @type {import('../draw/table.js').Column<Total>[]} */
const COLUMNS = [
	{ title: 'kind', value: ({ kind }) => kind },
	{ title: 'size', value: ({ size }) => size, text: sizeName },
	{ title: 'operations', value: ({ count }) => count, text: countText },
	{ title: 'bytes', value: ({ bytes }) => bytes, text: sizeText },
	{ title: 'timed', value: ({ timed }) => timed, text: countText },
	.../** @type {const} */ (['mean', 'p50', 'p99', 'max']).map((key) => ({ title: key, value: (/** @type {Total} */ row) => row[key], text: durationText })),
];

/**
 * Kinds stand side by side. Returns where each mark is.
 * @param {import('../draw/canvas.js').Pen} pen
 * @param {ReturnType<typeof drawPlane>} plane
 * @param {(Total & {min: number, top: number})[]} rows
 * @param {string[]} kinds
 */
function drawMarks(pen, { x, y }, rows, kinds) {
	return rows.map((row) => {
		const middle = Math.round(x(row.size) + (kinds.indexOf(row.kind) - (kinds.length - 1) / 2) * (MARK + 2)), colour = KINDS[row.kind] ?? GREY;
		const top = y(row.top), bottom = y(row.min);

		box(pen, colour, middle - 1, top, 2, bottom - top);
		box(pen, colour, middle - MARK / 2, top - 1, MARK, 2);
		box(pen, colour, middle - MARK / 2, bottom - MARK / 2, MARK, MARK);
		return { row, middle, top, bottom };
	});
}

/** @type {View} */
export const completionsView = {
	id: 'completions',
	title: 'Time by size',
	open(root) {
		const { canvas, pen, clear } = surface('Time by size'), all = job.totalSizes ?? [], list = table('Operations', COLUMNS);
		const rows = all.flatMap((row) => (row.size === null || row.p50 === null ? [] : [{ ...row, min: row.p50, top: row.p99 ?? row.p50 }]))
			.sort((a, b) => (a.size ?? 0) - (b.size ?? 0));
		const kinds = Object.keys(KINDS).filter((name) => rows.some(({ kind }) => kind === name));
		const scroller = el('div', 'scroll sheet', canvas, el('h2', {}, `Operations of ${totalsScope()}`),
			el('p', 'remark', 'A time is one operation\'s, from its call until its completion is read. A receive\'s includes the wait for its sender, and an inject has none. Percentiles are within 6.25%.'),
			list.element);
		/** @type {ReturnType<typeof drawMarks>} */
		let marks = [];

		list.show(all);
		root.append(el('div', 'tools', legend(kinds.map((name) => ({ name, colour: KINDS[name] }))), el('span', 'gap'),
			el('span', 'remark', `From the median (square) up to the 99th percentile, of ${totalsScope()}`)), scroller);
		pointAt(canvas, (x, y) => {
			const row = marks.find(({ middle, top, bottom }) => Math.abs(x - middle) <= MARK / 2 + 1 && y >= top - MARK && y <= bottom + MARK)?.row;

			return row ? {
				title: `${row.kind}, ${sizeName(row.size)}`,
				facts: [['timed', countText(row.timed)], ['median', durationText(row.p50)], ['99th percentile', durationText(row.p99)]],
			} : null;
		});
		return {
			draw() {
				const height = rows.length ? Math.max(scroller.clientHeight * 0.55, 260) : 0, width = clear(height);

				if (!rows.length) return;
				marks = drawMarks(pen, drawPlane(pen, rows.map(({ size, min, top }) => ({ size, min, max: top })), width, height,
					['size of the operation, up to', 'from call to completion']), rows, kinds);
			},
		};
	},
};

/** @type {View} */
export const throughputView = {
	id: 'throughput',
	title: 'Throughput',
	open(root) {
		const none = { width: 1, strips: [] };

		return openFlows(root, 'NIC', job.nics.map(({ host, nic }, number) => ({ number, host, name: nic })),
			[{ title: 'sent', source: { series: job.totalSent ?? none } }, { title: 'received', source: { series: job.totalReceived ?? none } }],
			'readings of counters, each spread evenly over the time since the one before');
	},
};
