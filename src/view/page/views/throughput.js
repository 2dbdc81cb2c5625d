// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The layout that the views of NICs and disks share: a chart of the throughput in each of two
// directions, and a table of the devices.

import { data } from '../core/data.js';
import { rateText, sizeText } from '../core/format.js';
import { activeRange } from '../core/state.js';
import { sumByItem } from '../core/sums.js';
import { timeChart, topGroups } from '../draw/chart.js';
import { el, legend } from '../draw/dom.js';
import { table } from '../draw/table.js';
import { activeRangeText, sumsScopeText } from './view.js';

/** @import {SumSource} from '../core/sums.js' */
/** @import {Column} from '../draw/table.js' */
/** @import {ViewInstance} from './view.js' */

/**
 * @param {HTMLElement} root
 * @param {string} noun What a device is called, such as "NIC".
 * @param {{number: number, name: string, host: string}[]} devices `number` is the device's item in
 *   the series.
 * @param {{title: string, source: SumSource}[]} directions Exactly two, such as sent and received.
 * @param {string} [origin] Says where the series come from, if that is coarser than their bins.
 * @returns {ViewInstance}
 */
export function openThroughput(root, noun, devices, directions, origin) {
	const fullTotals = directions.map(({ source }) => sumByItem(source, [0, data.span]).values);
	const manyHosts = devices.some(({ host }) => host !== devices[0].host);
	const grouping = topGroups(
		devices.map(({ number }) => (fullTotals[0][number] ?? 0) + (fullTotals[1][number] ?? 0)),
		(index) =>
			manyHosts ? `${devices[index].host} ${devices[index].name}` : devices[index].name,
	);
	const indexes = new Map(devices.map(({ number }, index) => [number, index]));
	const charts = directions.map(({ title, source }) =>
		timeChart({
			title,
			source,
			height: 160,
			text: rateText,
			isBinary: true,
			convert: (bytes, ns) => (bytes * 1e9) / ns,
			grouping: {
				legendEntries: grouping.legendEntries,
				groupOf: (number) => grouping.groupOf(indexes.get(number) ?? -1),
			},
		}),
	);
	let totals = fullTotals;
	let seconds = 1;
	/** @type {Column<(typeof devices)[number]>[]} */
	const columns = directions.flatMap(({ title }, direction) => [
		{
			title,
			value: ({ number }) => Math.round(totals[direction][number] ?? 0),
			text: sizeText,
		},
		{
			title: 'mean rate',
			value: ({ number }) => Math.round((totals[direction][number] ?? 0) / seconds),
			text: rateText,
		},
	]);
	const list = table(
		noun,
		[
			{ title: 'host', value: ({ host }) => host },
			{ title: noun, value: ({ name }) => name },
			...columns,
		],
		{ sortBy: 2 },
	);
	const heading = el('h2');

	root.append(
		el('div', 'toolbar', legend(grouping.legendEntries)),
		el(
			'div',
			'scroll',
			...charts.map(({ canvas }) => canvas),
			el('div', 'padded', heading, list.element),
		),
	);
	return {
		draw() {
			const range = activeRange();
			const sums = directions.map(({ source }) => sumByItem(source, range));

			totals = sums.map(({ values }) => values);
			seconds = (range[1] - range[0]) / 1e9;
			heading.textContent = `In ${origin ? `${activeRangeText()}, from ${origin}` : sumsScopeText(sums[0].isExact, directions[0].source.series)}`;
			list.show(devices);
			for (const chart of charts) chart.draw();
		},
	};
}
