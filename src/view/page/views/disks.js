// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The Disks view: each disk's throughput. A request's bytes are spread evenly over its duration.

import { kernel } from './kernel.js';
import { openThroughput } from './throughput.js';

/** @import {View} from './view.js' */

/** @type {View} */
export const disksView = {
	id: 'disks',
	title: 'Disks',
	open: (root) =>
		openThroughput(
			root,
			'disk',
			kernel.disks
				.filter(({ number }) =>
					[kernel.read, kernel.written].some(({ strips }) => strips[number]?.length > 1),
				)
				.map((disk) => ({ ...disk, name: disk.name ?? '' })),
			[
				{ title: 'read', source: { series: kernel.read } },
				{ title: 'written', source: { series: kernel.written } },
			],
		),
};
