// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The Functions view: statistics of each function's durations, and a histogram for one function.

import { rowsOverlapping } from '../core/coverage.js';
import { detailOf } from '../core/data.js';
import { countText, countedNoun, durationText } from '../core/format.js';
import { option, setOption } from '../core/state.js';
import { sumOf } from '../core/sums.js';
import { BLUE } from '../draw/colours.js';
import { barChart, el, setChildren } from '../draw/dom.js';
import { table } from '../draw/table.js';
import { functionName, profile } from './profile.js';
import { exactScope } from './view.js';

/** @import {Range} from '../core/coverage.js' */
/** @import {Call, FunctionStats} from '../core/data-types.js' */
/** @import {Column} from '../draw/table.js' */
/** @import {View} from './view.js' */

/**
 * Computes the statistics of one function from its calls.
 * @param {number} number
 * @param {Call[]} calls
 * @returns {FunctionStats}
 */
function statsOf(number, calls) {
	const times = Float64Array.from(calls, ({ duration }) => duration).sort();
	const percentile = (/** @type {number} */ percent) =>
		times[Math.ceil((times.length * percent) / 100) - 1];

	return {
		number,
		name: functionName(number),
		binary: null,
		count: times.length,
		total: sumOf(times),
		self: sumOf(calls.map(({ self }) => self)),
		min: times[0],
		p50: percentile(50),
		p99: percentile(99),
		max: percentile(100),
		spread: [...times].flatMap((time) => [Math.floor(Math.log2(Math.max(time, 1))), 1]),
	};
}

/** @param {Range} range */
function functionsIn(range) {
	/** @type {Map<number, Call[]>} */
	const groups = new Map();

	for (const call of rowsOverlapping(detailOf('calls').rows, range)) {
		if (!groups.has(call.callee)) groups.set(call.callee, []);
		groups.get(call.callee)?.push(call);
	}
	return [...groups].map(([number, calls]) => statsOf(number, calls));
}

/**
 * Returns a heading and a histogram of the durations, with a bar for each power of two.
 * @param {FunctionStats} callee
 */
function distribution({ name, count, spread }) {
	/** @type {number[]} */
	const counts = [];

	for (let i = 0; i < spread.length; i += 2)
		counts[spread[i]] = (counts[spread[i]] ?? 0) + spread[i + 1];
	return [
		el('h2', {}, `${name}: ${countedNoun(count, 'call')} by duration`),
		barChart(
			Array.from(counts, (value = 0, power) => ({
				name: `${durationText(power && 2 ** power)} to ${durationText(2 ** (power + 1))}`,
				value,
				text: countText(value),
				colour: BLUE,
			})).slice(spread[0]),
		),
	];
}

/** @type {View} */
export const functionsView = {
	id: 'functions',
	title: 'Functions',
	kind: 'calls',
	showsSums: true,
	open(root) {
		const scope = el('span', 'remark');
		const chart = el('div', { id: 'distribution' });
		/** @type {Column<FunctionStats>[]} */
		const columns = [
			{ title: 'function', value: ({ name }) => name },
			{ title: 'calls', value: ({ count }) => count, text: countText },
			.../** @type {const} */ (['total', 'self', 'min', 'p50', 'p99', 'max']).map((key) => ({
				title: key,
				value: (/** @type {FunctionStats} */ row) => row[key],
				text: durationText,
			})),
		];
		const list = table('Functions', columns, {
			sortBy: 2,
			onClick({ number }) {
				setOption('function', String(number));
				requestAnimationFrame(() => chart.scrollIntoView({ block: 'nearest' }));
			},
		});
		/** @type {FunctionStats[]} */
		let rows = [];
		let shownRange = '';

		list.element.style.flex = '2 1 620px';
		root.append(
			el('div', 'toolbar', scope),
			el('div', 'scroll padded', el('div', 'columns', list.element, chart)),
		);
		return {
			draw() {
				const { range, text } = exactScope('calls');

				if (shownRange !== String(range))
					list.show((rows = range ? functionsIn(range) : profile.functions));
				shownRange = String(range);

				const selected =
					rows.find(({ number }) => String(number) === option('function')) ??
					rows.reduce((a, b) => (b.count > a.count ? b : a), rows[0]);

				setChildren(
					scope,
					`Calls that overlap ${text}. Click a function for its distribution.`,
					profile.functionsLeftOut > 0 &&
						` The ${countedNoun(profile.functionsLeftOut, 'function')} with the least time are left out.`,
					profile.strays > 0 &&
						` The trace lacks the entry event of ${countedNoun(profile.strays, 'call')}.`,
				);
				setChildren(chart, ...(selected ? distribution(selected) : []));
			},
		};
	},
};
