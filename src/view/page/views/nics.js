// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The NICs view: each NIC's throughput. An operation's bytes are spread evenly over its duration.

import { rowsOverlapping } from '../core/coverage.js';
import { detailOf } from '../core/data.js';
import { job } from './job.js';
import { openThroughput } from './throughput.js';

/** @import {Series} from '../core/data-types.js' */
/** @import {SumSource} from '../core/sums.js' */
/** @import {View} from './view.js' */

/**
 * @param {Series} series
 * @param {'source' | 'target'} side
 * @returns {SumSource}
 */
function nicSource(series, side) {
	return {
		series,
		kind: 'ops',
		rows(range, add) {
			for (const op of rowsOverlapping(detailOf('ops').rows, range))
				if (op[side] !== null) add(op[side], op.time, op.time + op.duration, op.bytes ?? 0);
		},
	};
}

/** @type {View} */
export const nicsView = {
	id: 'nics',
	title: 'NICs',
	kind: 'ops',
	showsSums: true,
	open: (root) =>
		openThroughput(
			root,
			'NIC',
			job.nics.map(({ host, nic }, number) => ({ number, host, name: nic })),
			[
				{ title: 'sent', source: nicSource(job.sent, 'source') },
				{ title: 'received', source: nicSource(job.received, 'target') },
			],
		),
};
