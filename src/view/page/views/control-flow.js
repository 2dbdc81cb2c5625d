// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The tree of processes and threads, with each one's states.

import { detailOf } from '../core/data.js';
import { durationText } from '../core/format.js';
import { option, setOption } from '../core/state.js';
import { button, el } from '../draw/dom.js';
import { laneBoard } from '../draw/lanes.js';
import { ACTIVITIES, isOnCpu, kernel, stateTarget, taskName, tasks } from './kernel.js';

/** @import {Task} from '../core/data.js' */

/**
 * Each thread comes after its parent, one step further in.
 * @param {boolean} hasSleepers also those that never ran, and are above none that did
 */
function treeOf(hasSleepers) {
	/** @type {Map<number | null, Task[]>} */
	const children = new Map();
	const shown = new Set(), tree = [];

	for (const task of kernel.threads.filter(({ ran }) => ran || hasSleepers))
		for (let each = tasks.get(task.number); each && !shown.has(each); each = tasks.get(each.parent ?? -1)) shown.add(each);
	for (const task of kernel.threads.filter((each) => shown.has(each)).sort((a, b) => b.host.localeCompare(a.host) || (b.tid ?? 0) - (a.tid ?? 0))) {
		const parent = tasks.has(task.parent ?? -1) ? task.parent : null;

		if (!children.get(parent)?.push(task)) children.set(parent, [task]);
	}

	const stack = (children.get(null) ?? []).map((task) => ({ task, indent: 0 }));

	for (let next; (next = stack.pop());) {
		tree.push(next);
		for (const task of children.get(next.task.number) ?? []) stack.push({ task, indent: next.indent + 1 });
	}
	return tree;
}

/**
 * @param {HTMLElement} root
 * @param {boolean} hasSleepers
 */
function openBoard(root, hasSleepers) {
	const tree = treeOf(hasSleepers), places = new Map(tree.map(({ task }, place) => [task.number, place]));
	// Where several share a pixel, it shows that the thread ran, and not the wait before that.
	const states = [false, true].map((runs) => detailOf('states').rows.filter((each) => isOnCpu(each) === runs));
	/** @type {import('../draw/lanes.js').Layer<import('../core/data.js').State>[]} */
	const layers = states.map((rows) => ({
		rows: () => rows,
		lane: ({ thread }) => places.get(thread),
		band: [0.2, 0.85],
		colour: ({ activity }) => ACTIVITIES[activity].colour,
		tip: stateTarget,
	}));

	root.replaceChildren();

	const board = laneBoard(root, {
		title: 'Control flow',
		tracks: tree.map(({ task, indent }) => ({
			label: taskName(task.number), thing: task.number, indent,
			facts: [['host', task.host], ['pid', String(task.pid ?? 'unknown')], ['parent', task.parent !== null && taskName(task.parent)], ['CPU time', durationText(task.ran)]],
		})),
		laneHeight: 17, laneHeightMax: 30, layers, keys: ACTIVITIES, kind: 'states', summary: kernel.running,
	});
	const toggle = button('Threads that never ran', () => setOption('sleepers', hasSleepers ? '' : 'yes'));

	toggle.ariaPressed = String(hasSleepers);
	board.remark.replaceWith(el('span', {}, toggle));
	return { ...board, hasSleepers };
}

/** @type {import('./view.js').View} */
export const controlFlowView = {
	id: 'control-flow',
	title: 'Control flow',
	kind: 'states',
	open(root) {
		let board = openBoard(root, Boolean(option('sleepers')));

		return {
			draw() {
				if (board.hasSleepers !== Boolean(option('sleepers'))) board = openBoard(root, !board.hasSleepers);
				board.draw();
			},
		};
	},
};
