// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The "Kernel memory" view: what each thread has allocated since the start of the page and not
// freed.

import { data } from '../core/data.js';
import { sizeText } from '../core/format.js';
import { activeRange } from '../core/state.js';
import { sumByItem } from '../core/sums.js';
import { timeChart, topGroups } from '../draw/chart.js';
import { el, legend } from '../draw/dom.js';
import { table } from '../draw/table.js';
import { kernel, kernelThreadName, kernelThreads } from './kernel.js';
import { sumsScopeText } from './view.js';

/** @import {Column} from '../draw/table.js' */
/** @import {View} from './view.js' */

/** Item 0 of the series stands for unknown threads, and item n for thread n - 1. */
const ownerName = (/** @type {number} */ item) =>
	item ? kernelThreadName(item - 1) : 'no known thread';

/**
 * Returns the highest running total of an item's bins.
 * @param {number[]} strip
 */
function peakOf(strip) {
	let level = 0;

	return strip.slice(1).reduce((peak, change) => Math.max(peak, (level += change)), 0);
}

/** @type {View} */
export const memoryView = {
	id: 'memory',
	title: 'Kernel memory',
	open(root) {
		const source = { series: kernel.memory };
		const { strips } = kernel.memory;
		const heading = el('h2');
		const grouping = topGroups(strips.map(peakOf), ownerName);
		const fullTotals = sumByItem(source, [0, data.span]).values;
		const chart = timeChart({
			title: 'allocated\nand not\nyet freed',
			height: 220,
			source,
			grouping,
			text: sizeText,
			isCumulative: true,
			isBinary: true,
		});
		let changes = fullTotals;
		/** @type {Column<number>[]} */
		const columns = [
			{ title: 'thread', value: ownerName },
			{ title: 'change', value: (item) => Math.round(changes[item]), text: sizeText },
			{
				title: 'total allocated',
				value: (item) => kernelThreads.get(item - 1)?.allocated ?? null,
				text: sizeText,
			},
			{
				title: 'total freed',
				value: (item) => kernelThreads.get(item - 1)?.freed ?? null,
				text: sizeText,
			},
		];
		const list = table('Memory', columns, { sortBy: 1 });

		root.append(
			el('div', 'toolbar', legend(grouping.legendEntries)),
			el('div', 'scroll', chart.canvas, el('div', 'padded', heading, list.element)),
		);
		return {
			draw() {
				const { values, isExact } = sumByItem(source, activeRange());

				changes = values;
				heading.textContent = `In ${sumsScopeText(isExact, source.series)}`;
				list.show(strips.flatMap((strip, item) => (strip.length > 1 ? [item] : [])));
				chart.draw();
			},
		};
	},
};
