// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The Counts view: the number of events of each type, in the full range and in the active range.

import { isFullRange, rowsBeginningIn } from '../core/coverage.js';
import { data, detailOf } from '../core/data.js';
import { countText, countedNoun, shareText } from '../core/format.js';
import { activeRange, goToView, setOption } from '../core/state.js';
import { indexesByValue, sumByItem, sumOf } from '../core/sums.js';
import { BLUE, GREY, ORANGE } from '../draw/colours.js';
import { barChart, el, setChildren } from '../draw/dom.js';
import { table } from '../draw/table.js';
import { sumsScopeText } from './view.js';

/** @import {SumSource} from '../core/sums.js' */
/** @import {View} from './view.js' */

/** How many event types get their own bar. */
const BARS = 10;

/** @type {SumSource} */
const byName = {
	series: data.events.byName,
	kind: 'events',
	rows: (range, add) =>
		rowsBeginningIn(detailOf('events').rows, range).forEach(({ type, time }) =>
			add(data.events.types[type].name, time, time, 1),
		),
};

/**
 * @param {Float64Array} counts
 * @param {string} scopeText
 * @param {string} colour
 */
function countChart(counts, scopeText, colour) {
	const order = indexesByValue(counts);
	const bars = order
		.slice(0, BARS)
		.map((name) => ({ name: data.events.names[name], value: counts[name], colour }));

	if (order.length > BARS)
		bars.push({
			name: `${order.length - BARS} more`,
			value: sumOf(order.slice(BARS).map((name) => counts[name])),
			colour: GREY,
		});
	return [
		el('h2', {}, `${countedNoun(Math.round(sumOf(counts)), 'event')} in ${scopeText}`),
		barChart(bars.map((bar) => ({ ...bar, text: countText(bar.value) }))),
	];
}

/**
 * Opens the Events view with a search for one event type.
 * @param {number} name An index into `data.events.names`.
 */
function searchFor(name) {
	goToView('events');
	setOption('find-type', `^${data.events.names[name].replace(/[^\w:]/g, '\\$&')}$`);
}

/** @type {View} */
export const countsView = {
	id: 'counts',
	title: 'Counts',
	kind: 'events',
	showsSums: true,
	open(root) {
		const fullCounts = sumByItem(byName, [0, data.span]).values;
		const total = sumOf(fullCounts);
		const rangeChart = el('div');
		let rangeCounts = fullCounts;
		let subtotal = total;
		const list = table(
			'Counts',
			[
				{ title: 'type', value: (name) => data.events.names[name] },
				{ title: 'total', value: (name) => Math.round(fullCounts[name]), text: countText },
				{ title: 'share', value: (name) => fullCounts[name] / total, text: shareText },
				{
					title: 'in this range',
					value: (name) => Math.round(rangeCounts[name]),
					text: countText,
				},
				{ title: 'share', value: (name) => rangeCounts[name] / subtotal, text: shareText },
			],
			{ sortBy: 1, onClick: searchFor },
		);

		root.append(
			el(
				'div',
				'scroll padded',
				el(
					'div',
					'columns',
					el('div', {}, ...countChart(fullCounts, 'the full range', BLUE)),
					rangeChart,
				),
				el('h2', {}, 'By type'),
				list.element,
			),
		);
		return {
			draw() {
				const { values, isExact } = sumByItem(byName, activeRange());

				rangeCounts = values;
				subtotal = sumOf(rangeCounts);
				setChildren(
					rangeChart,
					...(isFullRange(activeRange())
						? [el('h2', 'remark', 'Select a range above to count its events')]
						: countChart(rangeCounts, sumsScopeText(isExact, byName.series), ORANGE)),
				);
				list.show(indexesByValue(fullCounts));
			},
		};
	},
};
