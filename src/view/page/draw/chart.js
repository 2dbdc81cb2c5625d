// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Amounts over time, as stacked columns.

import { data } from '../core/data.js';
import { durationText, momentText } from '../core/format.js';
import { state } from '../core/state.js';
import { columnsOf, hasRows, maxOf, ranked, totalsOf } from '../core/sums.js';
import { AXIS_HEIGHT, GUTTER, MARGIN, box, drawSelection, roundStep, surface, timeAxis, timeScale, write } from './canvas.js';
import { GREY, KINDS, theme } from './colours.js';
import { el, swatch } from './dom.js';
import { steerTime } from './gestures.js';

/** @import {Source} from '../core/sums.js' */
/** @typedef {{name: string, colour: string}} Key */
/** @typedef {(pen: import('./canvas.js').Pen, count: number, width: number) => (column: number) => import('./dom.js').Facts} Decorator */
/** @typedef {{keys: Key[], groupOf: (thing: number) => number}} Grouping */
/**
 * `convert` makes a column's sum and time into what is drawn. With `isLevel`, that is the sum so far.
 * @typedef {object} Plot
 * @property {string} title
 * @property {number} height
 * @property {Source} source
 * @property {Grouping} grouping
 * @property {(value: number) => string} text
 * @property {(sum: number, ns: number) => number} [convert]
 * @property {boolean} [isLevel]
 * @property {boolean} [isBinary] its axis goes by powers of two
 * @property {boolean} [wheelZooms]
 * @property {Decorator} [decorate]
 */

const COLUMN_WIDTH = 4, TOP = 8;

/**
 * The few things that have most get a colour each, and the others share one.
 * @param {ArrayLike<number>} weights by thing
 * @param {(thing: number) => string} nameOf
 * @returns {Grouping}
 */
export function topGroups(weights, nameOf) {
	const order = ranked(weights), top = order.slice(0, KINDS.length), places = new Map(top.map((thing, i) => [thing, i]));
	const keys = top.map((thing, i) => ({ name: nameOf(thing), colour: KINDS[i] }));

	if (order.length > top.length) keys.push({ name: `${order.length - top.length} more`, colour: GREY });
	return { keys, groupOf: (thing) => places.get(thing) ?? top.length };
}

/**
 * @param {Plot} plot
 * @param {number} count
 */
function valuesOf({ source, grouping: { keys, groupOf }, convert, isLevel }, count) {
	const [from, to] = state.range, groups = columnsOf(source, state.range, count, keys.length, groupOf);
	const levels = new Float64Array(keys.length);

	if (isLevel) totalsOf(source, [0, from]).values.forEach((value, thing) => (levels[groupOf(thing)] += value));
	return groups.map((sums, group) => sums.map((sum) => (isLevel ? (levels[group] += sum) : (convert?.(sum, (to - from) / count) ?? sum))));
}

/**
 * Returns the value at the top.
 * @param {import('./canvas.js').Pen} pen
 * @param {Plot} plot
 * @param {number} most
 * @param {number} right
 */
function valueAxis(pen, { title, height, text, isBinary, convert }, most, right) {
	const bottom = height - AXIS_HEIGHT, least = (most || 1) / (height > 130 ? 5 : 3);
	const step = Math.max(isBinary ? 2 ** Math.ceil(Math.log2(least)) : roundStep(least), convert ? 0 : 1), steps = Math.ceil(most / step - 1e-9) || 1;

	for (let i = 0; i <= steps; i++) {
		const y = Math.round(bottom - ((bottom - TOP) * i) / steps);

		box(pen, theme.rule, GUTTER - 4, y, right - GUTTER + 4, 1);
		write(pen, text(i * step), GUTTER - 8, Math.min(y, bottom - 3), { align: 'right' });
	}
	title.split('\n').forEach((line, i) => write(pen, line, MARGIN, TOP + 14 * (i + 1), { colour: theme.ink }));
	return steps * step;
}

/** @param {Plot} plot */
export function timeChart(plot) {
	const { canvas, pen, clear } = surface(plot.title.replaceAll('\n', ' ')), { keys } = plot.grouping;
	/** @type {import('./gestures.js').Finder} */
	let find = () => null;

	function draw() {
		const scale = timeScale(clear(plot.height)), bottom = plot.height - AXIS_HEIGHT;
		const count = Math.max(Math.floor((scale.right - GUTTER) / COLUMN_WIDTH), 1), width = (scale.right - GUTTER) / count;
		const groups = valuesOf(plot, count), heights = new Float64Array(count);

		for (const values of groups) values.forEach((value, i) => (heights[i] += Math.max(value, 0)));
		timeAxis(pen, scale, bottom, true);

		const unit = (bottom - TOP) / valueAxis(pen, plot, maxOf(heights), scale.right);

		if (!plot.convert && !plot.isLevel) write(pen, `per ${durationText(width * scale.pixel)}`, MARGIN, TOP + 28, { colour: theme.ink });
		heights.fill(0);
		groups.forEach((values, group) => {
			pen.fillStyle = keys[group].colour;
			values.forEach((value, i) => {
				const left = Math.round(GUTTER + i * width), height = Math.max(value * unit, heights[i] ? 0 : 1);

				if (value > 0) pen.fillRect(left, bottom - (heights[i] += height), Math.round(GUTTER + (i + 1) * width) - left, height);
			});
		});

		const moreFacts = plot.decorate?.(pen, count, width);

		drawSelection(pen, scale, bottom);
		find = (x) => {
			const i = Math.floor((x - GUTTER) / width), isRough = !hasRows(plot.source, state.range);
			/** @type {import('./dom.js').Facts} */
			const facts = keys.map(({ name, colour }, group) => [name, groups[group][i] > 0 && el('span', {}, swatch(colour), plot.text(groups[group][i]))]);

			if (i < 0 || i >= count) return null;
			facts.push(...(moreFacts?.(i) ?? []), ['from bins of', isRough && durationText(Math.min(plot.source.series.width, data.span))]);
			return { title: `${durationText(width * scale.pixel)} from ${momentText(scale.time(GUTTER + i * width))}`, facts };
		};
	}

	steerTime(canvas, (x, y) => find(x, y), plot.wheelZooms ?? false);
	return { canvas, draw };
}
