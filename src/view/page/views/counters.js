// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The views of a job's counters: Peers, "Time by size" and Throughput. Their times are the
// completion times of single operations, and must not be called latencies.

import { countText, durationText, sizeText } from '../core/format.js';
import { createCanvas, fillRect } from '../draw/canvas.js';
import { BLUE, GREEN, GREY, ORANGE, PURPLE, RED } from '../draw/colours.js';
import { el, legend } from '../draw/dom.js';
import { attachMouse } from '../draw/mouse.js';
import { drawSizeAxes, sizeClassText } from '../draw/size-axes.js';
import { table } from '../draw/table.js';
import { countersScopeText, job } from './job.js';
import { openPairMatrix } from './pair-matrix.js';
import { openThroughput } from './throughput.js';

/** @import {CounterCell, CounterSizeStats} from '../core/data-types.js' */
/** @import {Context} from '../draw/canvas.js' */
/** @import {Column} from '../draw/table.js' */
/** @import {Measure} from './pair-matrix.js' */
/** @import {View} from './view.js' */

/** @type {Record<string, string>} */
const KIND_COLOURS = { send: BLUE, recv: ORANGE, read: GREEN, write: PURPLE, atomic: RED };
const MARK_SIZE = 7;

/** @type {Measure<CounterCell>[]} */
const MEASURES = [
	{ id: '', title: 'bytes', value: ({ bytes }) => bytes, text: sizeText },
	{ id: 'count', title: 'operations', value: ({ count }) => count, text: countText },
	{
		id: 'mean',
		title: 'mean completion time',
		value: ({ sum, timed }) => (timed ? sum / timed : null),
		text: durationText,
	},
	{ id: 'max', title: 'max completion time', value: ({ max }) => max, text: durationText },
];

/** @type {View} */
export const peersView = {
	id: 'peers',
	title: 'Peers',
	open(root) {
		const cells = job.totalMatrix ?? [];

		return openPairMatrix(root, MEASURES, cells, () => ({
			cells,
			text: `Sends, writes, reads and atomics of ${countersScopeText()}, regardless of the selection`,
		}));
	},
};

/** @type {Column<CounterSizeStats>[]} */
const COLUMNS = [
	{ title: 'kind', value: ({ kind }) => kind },
	{ title: 'size', value: ({ size }) => size, text: sizeClassText },
	{ title: 'operations', value: ({ count }) => count, text: countText },
	{ title: 'bytes', value: ({ bytes }) => bytes, text: sizeText },
	{ title: 'timed', value: ({ timed }) => timed, text: countText },
	.../** @type {const} */ (['mean', 'p50', 'p99', 'max']).map((key) => ({
		title: key,
		value: (/** @type {CounterSizeStats} */ row) => row[key],
		text: durationText,
	})),
];

/**
 * Draws a mark from the median to the 99th percentile for each row, with the kinds of one size side
 * by side. Returns the marks' coordinates.
 * @param {Context} ctx
 * @param {ReturnType<typeof drawSizeAxes>} axes
 * @param {(CounterSizeStats & {min: number, top: number})[]} rows
 * @param {string[]} kinds
 */
function drawMarks(ctx, { x, y }, rows, kinds) {
	return rows.map((row) => {
		const middle = Math.round(
			x(row.size) + (kinds.indexOf(row.kind) - (kinds.length - 1) / 2) * (MARK_SIZE + 2),
		);
		const colour = KIND_COLOURS[row.kind] ?? GREY;
		const top = y(row.top);
		const bottom = y(row.min);

		fillRect(ctx, colour, middle - 1, top, 2, bottom - top);
		fillRect(ctx, colour, middle - MARK_SIZE / 2, top - 1, MARK_SIZE, 2);
		fillRect(ctx, colour, middle - MARK_SIZE / 2, bottom - MARK_SIZE / 2, MARK_SIZE, MARK_SIZE);
		return { row, middle, top, bottom };
	});
}

/** @type {View} */
export const completionsView = {
	id: 'completions',
	title: 'Time by size',
	open(root) {
		const { canvas, ctx, clear } = createCanvas('Time by size');
		const all = job.totalSizes ?? [];
		const list = table('Operations', COLUMNS);
		const rows = all
			.flatMap((row) =>
				row.size === null || row.p50 === null
					? []
					: [{ ...row, min: row.p50, top: row.p99 ?? row.p50 }],
			)
			.sort((a, b) => (a.size ?? 0) - (b.size ?? 0));
		const kinds = Object.keys(KIND_COLOURS).filter((name) =>
			rows.some(({ kind }) => kind === name),
		);
		const scroller = el(
			'div',
			'scroll padded',
			canvas,
			el('h2', {}, `Operations of ${countersScopeText()}`),
			el(
				'p',
				'remark',
				"Each time runs from an operation's call until its completion is read from the CQ. For a receive, that includes waiting for the sender. An inject has no completion and is not timed. Percentiles are accurate to 6.25%.",
			),
			list.element,
		);
		/** @type {ReturnType<typeof drawMarks>} */
		let marks = [];

		list.show(all);
		root.append(
			el(
				'div',
				'toolbar',
				legend(kinds.map((name) => ({ name, colour: KIND_COLOURS[name] }))),
				el('span', 'spacer'),
				el(
					'span',
					'remark',
					`Median (square) to 99th percentile, for ${countersScopeText()}`,
				),
			),
			scroller,
		);
		attachMouse(canvas, (x, y) => {
			const row = marks.find(
				({ middle, top, bottom }) =>
					Math.abs(x - middle) <= MARK_SIZE / 2 + 1 &&
					y >= top - MARK_SIZE &&
					y <= bottom + MARK_SIZE,
			)?.row;

			return row
				? {
						title: `${row.kind}, ${sizeClassText(row.size)}`,
						properties: [
							['timed', countText(row.timed)],
							['median', durationText(row.p50)],
							['99th percentile', durationText(row.p99)],
						],
					}
				: null;
		});
		return {
			draw() {
				const height = rows.length ? Math.max(scroller.clientHeight * 0.55, 260) : 0;
				const width = clear(height);

				if (!rows.length) return;
				marks = drawMarks(
					ctx,
					drawSizeAxes(
						ctx,
						rows.map(({ size, min, top }) => ({ size, min, max: top })),
						width,
						height,
						['operation size (upper limit)', 'time from call to completion'],
					),
					rows,
					kinds,
				);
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

		return openThroughput(
			root,
			'NIC',
			job.nics.map(({ host, nic }, number) => ({ number, host, name: nic })),
			[
				{ title: 'sent', source: { series: job.totalSent ?? none } },
				{ title: 'received', source: { series: job.totalReceived ?? none } },
			],
			'counter samples, each spread evenly over its sampling interval',
		);
	},
};
