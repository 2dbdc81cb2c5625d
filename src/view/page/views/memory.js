// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Kernel memory by the thread that allocated it, from the page's beginning on.

import { data } from '../core/data.js';
import { sizeText } from '../core/format.js';
import { period } from '../core/state.js';
import { totalsOf } from '../core/sums.js';
import { timeChart, topGroups } from '../draw/chart.js';
import { el, legend } from '../draw/dom.js';
import { table } from '../draw/table.js';
import { kernel, taskName, tasks } from './kernel.js';
import { totalsText } from './view.js';

/** The series' first thing is no thread. */
const ownerName = (/** @type {number} */ thing) => (thing ? taskName(thing - 1) : 'no known thread');

/** @param {number[]} strip */
function peakOf(strip) {
	let level = 0;

	return strip.slice(1).reduce((peak, change) => Math.max(peak, (level += change)), 0);
}

/** @type {import('./view.js').View} */
export const memoryView = {
	id: 'memory',
	title: 'Kernel memory',
	open(root) {
		const source = { series: kernel.memory }, { strips } = kernel.memory, heading = el('h2');
		const grouping = topGroups(strips.map(peakOf), ownerName), wholes = totalsOf(source, [0, data.span]).values;
		const chart = timeChart({ title: 'allocated\nand not\nyet freed', height: 220, source, grouping, text: sizeText, isLevel: true, isBinary: true });
		let changes = wholes;
		/** @type {import('../draw/table.js').Column<number>[]} */
		const columns = [
			{ title: 'thread', value: ownerName },
			{ title: 'change', value: (thing) => Math.round(changes[thing]), text: sizeText },
			{ title: 'allocated in all', value: (thing) => tasks.get(thing - 1)?.allocated ?? null, text: sizeText },
			{ title: 'freed in all', value: (thing) => tasks.get(thing - 1)?.freed ?? null, text: sizeText },
		];
		const list = table('Memory', columns, { sortBy: 1 });

		root.append(el('div', 'tools', legend(grouping.keys)), el('div', 'scroll', chart.canvas, el('div', 'sheet', heading, list.element)));
		return {
			draw() {
				const { values, isExact } = totalsOf(source, period());

				changes = values;
				heading.textContent = `In ${totalsText(isExact, source.series)}`;
				list.show(strips.flatMap((strip, thing) => (strip.length > 1 ? [thing] : [])));
				chart.draw();
			},
		};
	},
};
