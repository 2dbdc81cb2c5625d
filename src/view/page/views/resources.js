// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The Resources view: a lane for each CPU, with the threads that it ran and its interrupts.

import { detailOf } from '../core/data.js';
import { durationText, threadText, timestampText } from '../core/format.js';
import { BLUE, RED, pastelColour } from '../draw/colours.js';
import { timeGraph } from '../draw/time-graph.js';
import { cpuName, isOnCpu, kernel, kernelThreads, stateTooltip } from './kernel.js';

/** @import {Interrupt, ThreadState} from '../core/data-types.js' */
/** @import {Layer} from '../draw/time-graph.js' */
/** @import {View} from './view.js' */

/** Merges a thread's consecutive states on one CPU into a single interval. */
function runIntervals() {
	/** @type {Map<number | null, ThreadState>} */
	const latest = new Map();
	const runs = [];

	for (const threadState of detailOf('states').rows.filter(isOnCpu)) {
		const run = latest.get(threadState.cpu);

		if (run?.thread === threadState.thread && run.time + run.duration === threadState.time) {
			run.duration += threadState.duration;
		} else {
			const newRun = { ...threadState, activity: 0, syscall: null };

			runs.push(newRun);
			latest.set(threadState.cpu, newRun);
		}
	}
	return runs;
}

/** @type {View} */
export const resourcesView = {
	id: 'resources',
	title: 'Resources',
	kind: 'states',
	open(root) {
		const cpus = [...kernel.cpus].sort((a, b) => a.host.localeCompare(b.host) || a.id - b.id);
		const positions = new Map(cpus.map(({ number }, position) => [number, position]));
		const runs = runIntervals();
		/** @type {[Layer<ThreadState>, Layer<Interrupt>]} */
		const layers = [
			{
				rows: () => runs,
				lane: ({ cpu }) => positions.get(cpu ?? -1),
				band: [0.1, 0.62],
				colour: ({ thread }) => pastelColour(thread),
				label: ({ thread }) => threadText(kernelThreads.get(thread)),
				tooltip: stateTooltip,
			},
			{
				rows: () => detailOf('interrupts').rows,
				lane: ({ cpu }) => positions.get(cpu),
				band: [0.68, 0.92],
				colour: ({ isSoft }) => (isSoft ? BLUE : RED),
				tooltip: ({ isSoft, irq, name, cpu, time, duration }) => ({
					title: `${isSoft ? 'softirq' : 'IRQ'} ${irq} ${name}`,
					properties: [
						['on', cpuName(cpu)],
						['start', timestampText(time)],
						['duration', durationText(duration)],
					],
				}),
			},
		];
		const graph = timeGraph(root, {
			title: 'Resources',
			lanes: cpus.map(({ number, host }) => ({
				label: cpuName(number) ?? '',
				item: number,
				properties: [['host', host]],
			})),
			laneHeight: 26,
			laneHeightMax: 52,
			layers,
			kind: 'states',
			summary: kernel.busy,
			legendEntries: [
				{ name: 'thread', colour: pastelColour(0) },
				{ name: 'IRQ', colour: RED },
				{ name: 'softirq', colour: BLUE },
			],
		});

		if (detailOf('interrupts').reach !== null)
			graph.remark.textContent = 'Outside the green ranges, some interrupts are left out too';
		return graph;
	},
};
