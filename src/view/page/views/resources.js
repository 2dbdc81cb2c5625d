// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// What each CPU ran, and its interrupts.

import { detailOf } from '../core/data.js';
import { durationText, momentText, threadText } from '../core/format.js';
import { BLUE, RED, tint } from '../draw/colours.js';
import { laneBoard } from '../draw/lanes.js';
import { cpuName, isOnCpu, kernel, stateTarget, tasks } from './kernel.js';

/** @import {Interrupt, State} from '../core/data.js' */
/** @import {Layer} from '../draw/lanes.js' */

/** A thread's stay on a CPU is one bar, whatever its states there. */
function staysOf() {
	/** @type {Map<number | null, State>} */
	const latest = new Map();
	const stays = [];

	for (const each of detailOf('states').rows.filter(isOnCpu)) {
		const stay = latest.get(each.cpu);

		if (stay?.thread === each.thread && stay.time + stay.duration === each.time) stay.duration += each.duration;
		else latest.set(each.cpu, stays[stays.push({ ...each, activity: 0, syscall: null }) - 1]);
	}
	return stays;
}

/** @type {import('./view.js').View} */
export const resourcesView = {
	id: 'resources',
	title: 'Resources',
	kind: 'states',
	open(root) {
		const cpus = [...kernel.cpus].sort((a, b) => a.host.localeCompare(b.host) || a.id - b.id);
		const places = new Map(cpus.map(({ number }, place) => [number, place])), stays = staysOf();
		/** @type {[Layer<State>, Layer<Interrupt>]} */
		const layers = [{
			rows: () => stays,
			lane: ({ cpu }) => places.get(cpu ?? -1),
			band: [0.1, 0.62],
			colour: ({ thread }) => tint(thread),
			label: ({ thread }) => threadText(tasks.get(thread)),
			tip: stateTarget,
		}, {
			rows: () => detailOf('interrupts').rows,
			lane: ({ cpu }) => places.get(cpu),
			band: [0.68, 0.92],
			colour: ({ isSoft }) => (isSoft ? BLUE : RED),
			tip: ({ isSoft, irq, name, cpu, time, duration }) => ({
				title: `${isSoft ? 'soft interrupt' : 'interrupt'} ${irq} ${name}`,
				facts: [['on', cpuName(cpu)], ['begins', momentText(time)], ['lasts', durationText(duration)]],
			}),
		}];
		const board = laneBoard(root, {
			title: 'Resources',
			tracks: cpus.map(({ number, host }) => ({ label: cpuName(number) ?? '', thing: number, facts: [['host', host]] })),
			laneHeight: 26, laneHeightMax: 52, layers, kind: 'states', summary: kernel.busy,
			keys: [{ name: 'a thread', colour: tint(0) }, { name: 'interrupt', colour: RED }, { name: 'soft interrupt', colour: BLUE }],
		});

		if (detailOf('interrupts').reach !== null) board.remark.textContent = 'Interrupts too are left out, away from the marked times';
		return board;
	},
};
