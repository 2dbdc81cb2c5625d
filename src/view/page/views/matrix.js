// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The Matrix view: the bytes, number and latency of messages, by sender and receiver.

import { rowsBeginningIn } from '../core/coverage.js';
import { detailOf } from '../core/data.js';
import { countText, durationText, sizeText } from '../core/format.js';
import { activeRange } from '../core/state.js';
import { job, showMessageDetails } from './job.js';
import { blockOf, openPairMatrix } from './pair-matrix.js';
import { exactScope } from './view.js';

/** @import {Range} from '../core/coverage.js' */
/** @import {Cell} from '../core/data-types.js' */
/** @import {Measure} from './pair-matrix.js' */
/** @import {View} from './view.js' */

/** @type {Measure<Cell>[]} */
const MEASURES = [
	{ id: '', title: 'bytes', value: ({ bytes }) => bytes, text: sizeText },
	{ id: 'count', title: 'messages', value: ({ count }) => count, text: countText },
	{
		id: 'mean',
		title: 'mean latency',
		value: ({ sum, count }) => sum / count,
		text: durationText,
	},
	{ id: 'max', title: 'max latency', value: ({ max }) => max, text: durationText },
];

/**
 * Computes the cells from the messages that were sent in the range.
 * @param {Range} range
 */
function cellsIn(range) {
	/** @type {Map<number, Cell>} */
	const cells = new Map();

	for (const { from, to, bytes, duration } of rowsBeginningIn(detailOf('messages').rows, range)) {
		const key = blockOf(from) * job.lanes.length + blockOf(to);
		const cell = cells.get(key) ?? {
			from: blockOf(from),
			to: blockOf(to),
			count: 0,
			bytes: 0,
			sum: 0,
			max: 0,
		};

		cell.count++;
		cell.bytes += bytes ?? 0;
		cell.sum += duration;
		cell.max = Math.max(cell.max, duration);
		cells.set(key, cell);
	}
	return [...cells.values()];
}

/**
 * Opens the cell's slowest message of the active range in the side panel.
 * @param {Cell} cell
 */
function showSlowestMessage(cell) {
	const [slowest] = rowsBeginningIn(detailOf('messages').rows, activeRange())
		.filter(({ from, to }) => blockOf(from) === cell.from && blockOf(to) === cell.to)
		.sort((a, b) => b.duration - a.duration);

	if (slowest) showMessageDetails(slowest);
}

function currentCells() {
	const { range, text } = exactScope('messages');

	return { cells: range ? cellsIn(range) : job.matrix, text: `Messages sent in ${text}` };
}

/** @type {View} */
export const matrixView = {
	id: 'matrix',
	title: 'Matrix',
	kind: 'messages',
	showsSums: true,
	open: (root) => openPairMatrix(root, MEASURES, job.matrix, currentCells, showSlowestMessage),
};
