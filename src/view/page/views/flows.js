// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Bytes that go two ways through some devices: a chart of each way's rate, and a table.

import { data } from '../core/data.js';
import { rateText, sizeText } from '../core/format.js';
import { period } from '../core/state.js';
import { totalsOf } from '../core/sums.js';
import { timeChart, topGroups } from '../draw/chart.js';
import { el, legend } from '../draw/dom.js';
import { table } from '../draw/table.js';
import { periodText, totalsText } from './view.js';

/**
 * @param {HTMLElement} root
 * @param {string} noun
 * @param {{number: number, name: string, host: string}[]} devices
 * @param {{title: string, source: import('../core/sums.js').Source}[]} ways
 * @param {string} [origin] of the series, where that is coarser than its bins
 * @returns {import('./view.js').Opened}
 */
export function openFlows(root, noun, devices, ways, origin) {
	const wholes = ways.map(({ source }) => totalsOf(source, [0, data.span]).values), manyHosts = devices.some(({ host }) => host !== devices[0].host);
	const grouping = topGroups(devices.map(({ number }) => (wholes[0][number] ?? 0) + (wholes[1][number] ?? 0)),
		(place) => (manyHosts ? `${devices[place].host} ${devices[place].name}` : devices[place].name));
	const places = new Map(devices.map(({ number }, place) => [number, place]));
	const charts = ways.map(({ title, source }) => timeChart({
		title, source, height: 160, text: rateText, isBinary: true, convert: (bytes, ns) => (bytes * 1e9) / ns,
		grouping: { keys: grouping.keys, groupOf: (number) => grouping.groupOf(places.get(number) ?? -1) },
	}));
	let totals = wholes, seconds = 1;
	/** @type {import('../draw/table.js').Column<(typeof devices)[number]>[]} */
	const columns = ways.flatMap(({ title }, way) => [
		{ title, value: ({ number }) => Math.round(totals[way][number] ?? 0), text: sizeText },
		{ title: 'mean rate', value: ({ number }) => Math.round((totals[way][number] ?? 0) / seconds), text: rateText },
	]);
	const list = table(noun, [{ title: 'host', value: ({ host }) => host }, { title: noun, value: ({ name }) => name }, ...columns], { sortBy: 2 });
	const heading = el('h2');

	root.append(el('div', 'tools', legend(grouping.keys)), el('div', 'scroll', ...charts.map(({ canvas }) => canvas), el('div', 'sheet', heading, list.element)));
	return {
		draw() {
			const range = period(), sums = ways.map(({ source }) => totalsOf(source, range));

			totals = sums.map(({ values }) => values);
			seconds = (range[1] - range[0]) / 1e9;
			heading.textContent = `In ${origin ? `${periodText()}, from ${origin}` : totalsText(sums[0].isExact, ways[0].source.series)}`;
			list.show(devices);
			for (const chart of charts) chart.draw();
		},
	};
}
