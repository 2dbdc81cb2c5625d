// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The histogram of events above every view, with the controls for the visible range and the
// selection.

import { detailRanges, rowsBeginningIn } from '../core/coverage.js';
import { data, detailOf } from '../core/data.js';
import { countText, durationText, secondsText, timestampText } from '../core/format.js';
import {
	activeRange,
	select,
	selectionRange,
	setRange,
	state,
	zoom,
	zoomTo,
} from '../core/state.js';
import { maxOf, sumByColumn, sumByItem } from '../core/sums.js';
import { GUTTER, MARGIN, createCanvas, drawText, fillRect, timeScale } from '../draw/canvas.js';
import { timeChart, topGroups } from '../draw/chart.js';
import { GREEN, GREY, RED, theme } from '../draw/colours.js';
import { button, el, legend } from '../draw/dom.js';

/** @import {DetailRows} from '../core/data-types.js' */
/** @import {SumSource} from '../core/sums.js' */
/** @import {Decorator} from '../draw/chart.js' */

const { events } = data;
const BAR_HEIGHT = 26;

/** @type {SumSource} */
const byHost = {
	series: events.byHost,
	kind: 'events',
	rows: (range, add) =>
		rowsBeginningIn(detailOf('events').rows, range).forEach(({ host, time }) =>
			add(host, time, time, 1),
		),
};

/**
 * Marks in red the columns in which the tracer lost events or CTF packets.
 * @type {Decorator}
 */
function markLosses(ctx, count, width) {
	const [lost, packets] = sumByColumn(
		{ series: events.losses },
		state.range,
		count,
		2,
		(item) => item,
	);
	const max = maxOf(lost);

	for (let i = 0; i < count; i++)
		if (lost[i] || packets[i])
			fillRect(
				ctx,
				RED,
				GUTTER + i * width,
				0,
				width + 0.5,
				packets[i] ? 10 : 3 + (7 * lost[i]) / max,
			);
	return (i) => [
		['lost events', lost[i] > 0 && `about ${countText(Math.ceil(lost[i]))}`],
		['lost CTF packets', packets[i] > 0 && 'some'],
	];
}

/**
 * Returns a small histogram of the full range. A frame marks the visible range, and green lines
 * mark the ranges that have full detail.
 */
function fullRangeBar() {
	const { canvas, ctx, clear } = createCanvas('Full range');

	canvas.title = 'Drag to pan';
	canvas.onpointerdown = canvas.onpointermove = ({ buttons, offsetX }) => {
		const middle = timeScale(canvas.clientWidth, [0, data.span]).time(offsetX);
		const half = (state.range[1] - state.range[0]) / 2;

		if (buttons === 1) setRange(middle - half, middle + half);
	};

	/** @param {keyof DetailRows | undefined} kind */
	function draw(kind) {
		const scale = timeScale(clear(BAR_HEIGHT), [0, data.span]);
		const [left, right] = state.range.map(scale.x);
		const [sums] = sumByColumn(
			{ series: events.byHost },
			[0, data.span],
			Math.max(scale.right - GUTTER, 1),
			1,
			() => 0,
		);
		const max = maxOf(sums);

		drawText(ctx, `full range: ${durationText(data.span)}`, MARGIN, 10);
		fillRect(ctx, theme.panel, GUTTER, 2, scale.right - GUTTER, 16);
		sums.forEach(
			(sum, i) => sum > 0 && fillRect(ctx, GREY, GUTTER + i, 18, 1, -1 - (13 * sum) / max),
		);
		for (const [begin, end] of kind && data.detail[kind].reach !== null
			? detailRanges(kind)
			: [])
			fillRect(ctx, GREEN, scale.x(begin) - 1, 20, scale.x(end) - scale.x(begin) + 2, 4);
		ctx.strokeStyle = theme.accent;
		ctx.strokeRect(Math.round(left) + 0.5, 1.5, Math.max(Math.round(right - left), 1), 17);
	}

	return { canvas, draw };
}

/**
 * Builds the histogram in `root`. Returns the function that draws it, which takes the kind of
 * detail that the open view shows.
 * @param {HTMLElement} root
 */
export function openHistogram(root) {
	const grouping = topGroups(
		sumByItem(byHost, [0, data.span]).values,
		(host) => events.hosts[host] || 'events',
	);
	const chart = timeChart({
		title: 'events',
		height: 96,
		source: byHost,
		grouping,
		text: countText,
		wheelZooms: true,
		decorate: markLosses,
	});
	const losses = [
		events.lostEvents && `${countText(events.lostEvents)} lost events`,
		events.lostPackets && `${countText(events.lostPackets)} lost CTF packets`,
	];
	const rangeBar = fullRangeBar();
	const readout = el('span', { className: 'remark', id: 'selection' });
	const toSelection = button('To selection', () => zoomTo(activeRange()), 'z');
	const clear = button('Clear', () => select(null), 'Esc');

	root.append(
		el(
			'div',
			'toolbar',
			legend([
				...grouping.legendEntries,
				...losses.flatMap((name) => (name ? [{ name, colour: RED }] : [])),
			]),
			el('span', 'spacer'),
			readout,
			toSelection,
			clear,
			button('+', () => zoom(0.5), 'Zoom in (+)'),
			button('\u2212', () => zoom(2), 'Zoom out (-)'),
			button('All', () => setRange(0, data.span), 'Show the full range (0)'),
		),
		rangeBar.canvas,
		chart.canvas,
	);

	return (/** @type {keyof DetailRows | undefined} */ kind) => {
		const [from, to] = selectionRange() ?? [];

		toSelection.disabled = clear.disabled = from === undefined;
		if (from === undefined || to === undefined) readout.textContent = 'Drag to select';
		else
			readout.textContent =
				from === to
					? timestampText(from)
					: `${durationText(to - from)} from ${secondsText(from)} s`;
		rangeBar.draw(kind);
		chart.draw();
	};
}
