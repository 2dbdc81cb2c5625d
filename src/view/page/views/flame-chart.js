// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Each thread's calls over time, with a callee below its caller.

import { detailOf } from '../core/data.js';
import { durationText, momentText, threadText } from '../core/format.js';
import { tint } from '../draw/colours.js';
import { laneBoard } from '../draw/lanes.js';
import { calleeName, callees, profile } from './profile.js';

/** @type {import('./view.js').View} */
export const flameChartView = {
	id: 'flame-chart',
	title: 'Flame chart',
	kind: 'calls',
	open(root) {
		const threads = [...profile.threads].sort((a, b) => a.host.localeCompare(b.host) || (a.pid ?? 0) - (b.pid ?? 0) || (a.tid ?? 0) - (b.tid ?? 0));
		/** @type {import('../draw/lanes.js').Track[]} */
		const tracks = [];
		const tops = new Map();

		for (const thread of threads) {
			tops.set(thread.number, tracks.length);
			for (let depth = 0; depth < thread.depth; depth++)
				tracks.push({ label: threadText(thread), continues: depth > 0, facts: [['host', thread.host], ['pid', String(thread.pid ?? 'unknown')]] });
		}

		/** @type {import('../draw/lanes.js').Layer<import('../core/data.js').Call>} */
		const layer = {
			rows: () => detailOf('calls').rows,
			lane: ({ thread, depth }) => (tops.get(thread) ?? -Infinity) + depth,
			band: [0.08, 0.98],
			colour: ({ callee }) => tint(callee),
			label: ({ callee }) => calleeName(callee),
			tip: (call) => ({
				title: calleeName(call.callee),
				facts: [['binary', callees.get(call.callee)?.binary ?? null], ['begins', momentText(call.time)],
					[call.hasReturned ? 'lasts' : 'lasts at least', durationText(call.duration)], ['in itself', durationText(call.self)]],
			}),
		};
		const board = laneBoard(root, { title: 'Flame chart', tracks, laneHeight: 17, laneHeightMax: 22, layers: [layer], keys: [], kind: 'calls' });

		board.remark.textContent = 'A callee lies below its caller';
		return board;
	},
};
