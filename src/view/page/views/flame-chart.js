// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The "Flame chart" view: each thread's call stack over time, with one lane for each depth.

import { detailOf } from '../core/data.js';
import { durationText, threadText, timestampText } from '../core/format.js';
import { pastelColour } from '../draw/colours.js';
import { timeGraph } from '../draw/time-graph.js';
import { functionName, functionsByNumber, profile } from './profile.js';

/** @import {Call} from '../core/data-types.js' */
/** @import {Lane, Layer} from '../draw/time-graph.js' */
/** @import {View} from './view.js' */

/** @type {View} */
export const flameChartView = {
	id: 'flame-chart',
	title: 'Flame chart',
	kind: 'calls',
	open(root) {
		const threads = [...profile.threads].sort(
			(a, b) =>
				a.host.localeCompare(b.host) ||
				(a.pid ?? 0) - (b.pid ?? 0) ||
				(a.tid ?? 0) - (b.tid ?? 0),
		);
		/** @type {Lane[]} */
		const lanes = [];
		const firstLanes = new Map();

		for (const thread of threads) {
			firstLanes.set(thread.number, lanes.length);
			for (let depth = 0; depth < thread.depth; depth++)
				lanes.push({
					label: threadText(thread),
					continues: depth > 0,
					properties: [
						['host', thread.host],
						['pid', String(thread.pid ?? 'unknown')],
					],
				});
		}

		/** @type {Layer<Call>} */
		const layer = {
			rows: () => detailOf('calls').rows,
			lane: ({ thread, depth }) => (firstLanes.get(thread) ?? -Infinity) + depth,
			band: [0.08, 0.98],
			colour: ({ callee }) => pastelColour(callee),
			label: ({ callee }) => functionName(callee),
			tooltip: (call) => ({
				title: functionName(call.callee),
				properties: [
					['binary', functionsByNumber.get(call.callee)?.binary ?? null],
					['start', timestampText(call.time)],
					[
						call.hasReturned ? 'duration' : 'duration at least',
						durationText(call.duration),
					],
					['self time', durationText(call.self)],
				],
			}),
		};
		const graph = timeGraph(root, {
			title: 'Flame chart',
			lanes,
			laneHeight: 17,
			laneHeightMax: 22,
			layers: [layer],
			legendEntries: [],
			kind: 'calls',
		});

		graph.remark.textContent = 'Each callee is drawn below its caller';
		return graph;
	},
};
