// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// How many events there are of each type, in all and in the period.

import { beginningIn, isWhole } from '../core/coverage.js';
import { data, detailOf } from '../core/data.js';
import { countText, counted, shareText } from '../core/format.js';
import { goTo, period, setOption } from '../core/state.js';
import { ranked, sumOf, totalsOf } from '../core/sums.js';
import { BLUE, GREY, ORANGE } from '../draw/colours.js';
import { barChart, el, fill } from '../draw/dom.js';
import { table } from '../draw/table.js';
import { totalsText } from './view.js';

const BARS = 10;

/** @type {import('../core/sums.js').Source} */
const byName = {
	series: data.events.byName,
	kind: 'events',
	rows: (range, add) => beginningIn(detailOf('events').rows, range).forEach(({ type, time }) => add(data.events.types[type].name, time, time, 1)),
};

/**
 * @param {Float64Array} counts
 * @param {string} when
 * @param {string} colour
 */
function countChart(counts, when, colour) {
	const order = ranked(counts), bars = order.slice(0, BARS).map((name) => ({ name: data.events.names[name], value: counts[name], colour }));

	if (order.length > BARS) bars.push({ name: `${order.length - BARS} more`, value: sumOf(order.slice(BARS).map((name) => counts[name])), colour: GREY });
	return [el('h2', {}, `${counted(Math.round(sumOf(counts)), 'event')} in ${when}`), barChart(bars.map((bar) => ({ ...bar, text: countText(bar.value) })))];
}

/** @param {number} name */
function searchFor(name) {
	goTo('events');
	setOption('find-type', `^${data.events.names[name].replace(/[^\w:]/g, '\\$&')}$`);
}

/** @type {import('./view.js').View} */
export const countsView = {
	id: 'counts',
	title: 'Counts',
	kind: 'events',
	sums: true,
	open(root) {
		const all = totalsOf(byName, [0, data.span]).values, total = sumOf(all), second = el('div');
		let some = all, subtotal = total;
		const list = table('Counts', [
			{ title: 'type', value: (name) => data.events.names[name] },
			{ title: 'in all', value: (name) => Math.round(all[name]), text: countText },
			{ title: 'share', value: (name) => all[name] / total, text: shareText },
			{ title: 'in this time', value: (name) => Math.round(some[name]), text: countText },
			{ title: 'share', value: (name) => some[name] / subtotal, text: shareText },
		], { sortBy: 1, pick: searchFor });

		root.append(el('div', 'scroll sheet', el('div', 'columns', el('div', {}, ...countChart(all, 'the whole time', BLUE)), second), el('h2', {}, 'By type'), list.element));
		return {
			draw() {
				const { values, isExact } = totalsOf(byName, period());

				some = values;
				subtotal = sumOf(some);
				fill(second, ...(isWhole(period()) ? [el('h2', 'remark', 'Select a time above to count its events')] : countChart(some, totalsText(isExact, byName.series), ORANGE)));
				list.show(ranked(all));
			},
		};
	},
};
