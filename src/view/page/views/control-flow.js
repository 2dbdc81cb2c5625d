// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The "Control flow" view: a lane for each thread with its states, ordered as the process tree.

import { detailOf } from '../core/data.js';
import { durationText } from '../core/format.js';
import { option, setOption } from '../core/state.js';
import { button, el } from '../draw/dom.js';
import { timeGraph } from '../draw/time-graph.js';
import {
	ACTIVITIES,
	isOnCpu,
	kernel,
	kernelThreadName,
	kernelThreads,
	stateTooltip,
} from './kernel.js';

/** @import {KernelThread, ThreadState} from '../core/data-types.js' */
/** @import {Layer} from '../draw/time-graph.js' */
/** @import {View} from './view.js' */

/**
 * Returns the threads in depth-first order, each with its depth as `indent`.
 * @param {boolean} showsIdle Whether to include all threads that never ran. Otherwise such a thread
 *   is included only if one of its descendants ran.
 */
function threadTree(showsIdle) {
	/** @type {Map<number | null, KernelThread[]>} */
	const children = new Map();
	const shown = new Set();
	const tree = [];

	for (const thread of kernel.threads.filter(({ ran }) => ran || showsIdle))
		for (
			let each = kernelThreads.get(thread.number);
			each && !shown.has(each);
			each = kernelThreads.get(each.parent ?? -1)
		)
			shown.add(each);
	for (const thread of kernel.threads
		.filter((each) => shown.has(each))
		.sort((a, b) => b.host.localeCompare(a.host) || (b.tid ?? 0) - (a.tid ?? 0))) {
		const parent = kernelThreads.has(thread.parent ?? -1) ? thread.parent : null;

		if (!children.has(parent)) children.set(parent, []);
		children.get(parent)?.push(thread);
	}

	const stack = (children.get(null) ?? []).map((thread) => ({ thread, indent: 0 }));

	for (let next; (next = stack.pop());) {
		tree.push(next);
		for (const thread of children.get(next.thread.number) ?? [])
			stack.push({ thread, indent: next.indent + 1 });
	}
	return tree;
}

/**
 * @param {HTMLElement} root
 * @param {boolean} showsIdle
 */
function openGraph(root, showsIdle) {
	const tree = threadTree(showsIdle);
	const positions = new Map(tree.map(({ thread }, position) => [thread.number, position]));
	// States on a CPU are drawn last, so they win where several states share a pixel.
	const states = [false, true].map((runs) =>
		detailOf('states').rows.filter((each) => isOnCpu(each) === runs),
	);
	/** @type {Layer<ThreadState>[]} */
	const layers = states.map((rows) => ({
		rows: () => rows,
		lane: ({ thread }) => positions.get(thread),
		band: [0.2, 0.85],
		colour: ({ activity }) => ACTIVITIES[activity].colour,
		tooltip: stateTooltip,
	}));

	root.replaceChildren();

	const graph = timeGraph(root, {
		title: 'Control flow',
		lanes: tree.map(({ thread, indent }) => ({
			label: kernelThreadName(thread.number),
			item: thread.number,
			indent,
			properties: [
				['host', thread.host],
				['pid', String(thread.pid ?? 'unknown')],
				['parent', thread.parent !== null && kernelThreadName(thread.parent)],
				['CPU time', durationText(thread.ran)],
			],
		})),
		laneHeight: 17,
		laneHeightMax: 30,
		layers,
		legendEntries: ACTIVITIES,
		kind: 'states',
		summary: kernel.running,
	});
	const toggle = button('Threads that never ran', () =>
		setOption('sleepers', showsIdle ? '' : 'yes'),
	);

	toggle.ariaPressed = String(showsIdle);
	graph.remark.replaceWith(el('span', {}, toggle));
	return { ...graph, showsIdle };
}

/** @type {View} */
export const controlFlowView = {
	id: 'control-flow',
	title: 'Control flow',
	kind: 'states',
	open(root) {
		let graph = openGraph(root, Boolean(option('sleepers')));

		return {
			draw() {
				if (graph.showsIdle !== Boolean(option('sleepers')))
					graph = openGraph(root, !graph.showsIdle);
				graph.draw();
			},
		};
	},
};
