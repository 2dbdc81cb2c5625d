// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// A chart of a quantity over the visible range, drawn as stacked columns.

import { data } from '../core/data.js';
import { durationText, timestampText } from '../core/format.js';
import { state } from '../core/state.js';
import { hasRows, indexesByValue, maxOf, sumByColumn, sumByItem } from '../core/sums.js';
import {
	AXIS_HEIGHT,
	GUTTER,
	MARGIN,
	createCanvas,
	drawSelection,
	drawText,
	drawTimeAxis,
	fillRect,
	roundStep,
	timeScale,
} from './canvas.js';
import { GREY, PALETTE, theme } from './colours.js';
import { el, swatch } from './dom.js';
import { attachTimeMouse } from './mouse.js';

/** @import {SumSource} from '../core/sums.js' */
/** @import {Context} from './canvas.js' */
/** @import {Properties} from './dom.js' */
/** @import {HitTest} from './mouse.js' */

/** @typedef {{name: string, colour: string}} LegendEntry */

/**
 * Draws over a chart that has `count` columns of `width` pixels. Returns a function that gives
 * additional properties for a column's tooltip.
 * @typedef {(ctx: Context, count: number, width: number) => (column: number) => Properties}
 *   Decorator
 */

/**
 * Assigns items to groups. Each group is one colour in the stack.
 * @typedef {object} Grouping
 * @property {LegendEntry[]} legendEntries One for each group.
 * @property {(item: number) => number} groupOf An index into `legendEntries`.
 */

/**
 * What a chart shows.
 * @typedef {object} ChartSpec
 * @property {string} title May have several lines.
 * @property {number} height
 * @property {SumSource} source
 * @property {Grouping} grouping
 * @property {(value: number) => string} text Formats a value for the axis and the tooltip.
 * @property {(sum: number, ns: number) => number} [convert] Turns a column's sum and duration into
 *   the value to draw, such as a rate.
 * @property {boolean} [isCumulative] Each column shows the sum since the start of the page.
 * @property {boolean} [isBinary] The step of the value axis is a power of two.
 * @property {boolean} [wheelZooms] The wheel zooms even without Ctrl.
 * @property {Decorator} [decorate]
 */

const COLUMN_WIDTH = 4;
const TOP = 8;

/**
 * Gives each of the heaviest items its own group, and puts all other items into one grey group.
 * @param {ArrayLike<number>} weights By item.
 * @param {(item: number) => string} nameOf
 * @returns {Grouping}
 */
export function topGroups(weights, nameOf) {
	const order = indexesByValue(weights);
	const top = order.slice(0, PALETTE.length);
	const groupOfItem = new Map(top.map((item, i) => [item, i]));
	const legendEntries = top.map((item, i) => ({ name: nameOf(item), colour: PALETTE[i] }));

	if (order.length > top.length)
		legendEntries.push({ name: `${order.length - top.length} more`, colour: GREY });
	return { legendEntries, groupOf: (item) => groupOfItem.get(item) ?? top.length };
}

/**
 * Returns the values to draw, by group and then by column.
 * @param {ChartSpec} spec
 * @param {number} count The number of columns.
 */
function columnValues(
	{ source, grouping: { legendEntries, groupOf }, convert, isCumulative },
	count,
) {
	const [from, to] = state.range;
	const groups = sumByColumn(source, state.range, count, legendEntries.length, groupOf);
	const levels = new Float64Array(legendEntries.length);

	if (isCumulative)
		sumByItem(source, [0, from]).values.forEach(
			(value, item) => (levels[groupOf(item)] += value),
		);
	return groups.map((sums, group) =>
		sums.map((sum) =>
			isCumulative ? (levels[group] += sum) : (convert?.(sum, (to - from) / count) ?? sum),
		),
	);
}

/**
 * Draws the value axis, its grid lines and the chart's title. Returns the value at the axis's top.
 * @param {Context} ctx
 * @param {ChartSpec} spec
 * @param {number} max The largest value that must fit.
 * @param {number} right The x coordinate at which the grid lines end.
 */
function drawValueAxis(ctx, { title, height, text, isBinary, convert }, max, right) {
	const bottom = height - AXIS_HEIGHT;
	const min = (max || 1) / (height > 130 ? 5 : 3);
	const step = Math.max(
		isBinary ? 2 ** Math.ceil(Math.log2(min)) : roundStep(min),
		convert ? 0 : 1,
	);
	const steps = Math.ceil(max / step - 1e-9) || 1;

	for (let i = 0; i <= steps; i++) {
		const y = Math.round(bottom - ((bottom - TOP) * i) / steps);

		fillRect(ctx, theme.border, GUTTER - 4, y, right - GUTTER + 4, 1);
		drawText(ctx, text(i * step), GUTTER - 8, Math.min(y, bottom - 3), { align: 'right' });
	}
	title
		.split('\n')
		.forEach((line, i) =>
			drawText(ctx, line, MARGIN, TOP + 14 * (i + 1), { colour: theme.foreground }),
		);
	return steps * step;
}

/** @param {ChartSpec} spec */
export function timeChart(spec) {
	const { canvas, ctx, clear } = createCanvas(spec.title.replaceAll('\n', ' '));
	const { legendEntries } = spec.grouping;
	/** @type {HitTest} */
	let hitTest = () => null;

	function draw() {
		const scale = timeScale(clear(spec.height));
		const bottom = spec.height - AXIS_HEIGHT;
		const count = Math.max(Math.floor((scale.right - GUTTER) / COLUMN_WIDTH), 1);
		const width = (scale.right - GUTTER) / count;
		const groups = columnValues(spec, count);
		const heights = new Float64Array(count);

		for (const values of groups)
			values.forEach((value, i) => (heights[i] += Math.max(value, 0)));
		drawTimeAxis(ctx, scale, bottom, true);

		const pixelsPerUnit =
			(bottom - TOP) / drawValueAxis(ctx, spec, maxOf(heights), scale.right);

		if (!spec.convert && !spec.isCumulative)
			drawText(ctx, `per ${durationText(width * scale.nsPerPixel)}`, MARGIN, TOP + 28, {
				colour: theme.foreground,
			});
		heights.fill(0);
		groups.forEach((values, group) => {
			ctx.fillStyle = legendEntries[group].colour;
			values.forEach((value, i) => {
				const left = Math.round(GUTTER + i * width);
				const height = Math.max(value * pixelsPerUnit, heights[i] ? 0 : 1);

				if (value > 0)
					ctx.fillRect(
						left,
						bottom - (heights[i] += height),
						Math.round(GUTTER + (i + 1) * width) - left,
						height,
					);
			});
		});

		const extraProperties = spec.decorate?.(ctx, count, width);

		drawSelection(ctx, scale, bottom);
		hitTest = (x) => {
			const i = Math.floor((x - GUTTER) / width);
			const isEstimate = !hasRows(spec.source, state.range);
			/** @type {Properties} */
			const properties = legendEntries.map(({ name, colour }, group) => [
				name,
				groups[group][i] > 0 && el('span', {}, swatch(colour), spec.text(groups[group][i])),
			]);

			if (i < 0 || i >= count) return null;
			properties.push(...(extraProperties?.(i) ?? []), [
				'estimated from bins of',
				isEstimate && durationText(Math.min(spec.source.series.width, data.span)),
			]);
			return {
				title: `${durationText(width * scale.nsPerPixel)} from ${timestampText(scale.time(GUTTER + i * width))}`,
				properties,
			};
		};
	}

	attachTimeMouse(canvas, (x, y) => hitTest(x, y), spec.wheelZooms ?? false);
	return { canvas, draw };
}
