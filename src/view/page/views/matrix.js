// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Who sent how much to whom, and how long it took.

import { beginningIn } from '../core/coverage.js';
import { detailOf } from '../core/data.js';
import { countText, durationText, sizeText } from '../core/format.js';
import { period } from '../core/state.js';
import { job, showMessage } from './job.js';
import { blockOf, openPairs } from './pairs.js';
import { scopeOf } from './view.js';

/** @import {Cell} from '../core/data.js' */

/** @type {import('./pairs.js').Measure<Cell>[]} */
const MEASURES = [
	{ id: '', title: 'bytes', value: ({ bytes }) => bytes, text: sizeText },
	{ id: 'count', title: 'messages', value: ({ count }) => count, text: countText },
	{ id: 'mean', title: 'mean latency', value: ({ sum, count }) => sum / count, text: durationText },
	{ id: 'max', title: 'longest', value: ({ max }) => max, text: durationText },
];

/** @param {import('../core/coverage.js').Range} range */
function cellsIn(range) {
	/** @type {Map<number, Cell>} */
	const cells = new Map();

	for (const { from, to, bytes, duration } of beginningIn(detailOf('messages').rows, range)) {
		const key = blockOf(from) * job.lanes.length + blockOf(to);
		const cell = cells.get(key) ?? { from: blockOf(from), to: blockOf(to), count: 0, bytes: 0, sum: 0, max: 0 };

		cell.count++;
		cell.bytes += bytes ?? 0;
		cell.sum += duration;
		cell.max = Math.max(cell.max, duration);
		cells.set(key, cell);
	}
	return [...cells.values()];
}

/** @param {Cell} cell */
function chooseSlowest(cell) {
	const [slowest] = beginningIn(detailOf('messages').rows, period())
		.filter(({ from, to }) => blockOf(from) === cell.from && blockOf(to) === cell.to).sort((a, b) => b.duration - a.duration);

	if (slowest) showMessage(slowest);
}

function current() {
	const { range, text } = scopeOf('messages');

	return { now: range ? cellsIn(range) : job.matrix, text: `Messages sent in ${text}` };
}

/** @type {import('./view.js').View} */
export const matrixView = {
	id: 'matrix',
	title: 'Matrix',
	kind: 'messages',
	sums: true,
	open: (root) => openPairs(root, MEASURES, job.matrix, current, chooseSlowest),
};
