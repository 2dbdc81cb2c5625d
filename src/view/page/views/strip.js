// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The histogram of events, which stays above every view and steers them all.

import { beginningIn, windowsOf } from '../core/coverage.js';
import { data, detailOf } from '../core/data.js';
import { countText, durationText, momentText, secondsText } from '../core/format.js';
import { period, reveal, select, selected, setRange, state, zoom } from '../core/state.js';
import { columnsOf, maxOf, totalsOf } from '../core/sums.js';
import { GUTTER, MARGIN, box, surface, timeScale, write } from '../draw/canvas.js';
import { timeChart, topGroups } from '../draw/chart.js';
import { GREEN, GREY, RED, theme } from '../draw/colours.js';
import { button, el, legend } from '../draw/dom.js';

/** @import {Rows} from '../core/data.js' */

const { events } = data;
const MAP_HEIGHT = 26;

/** @type {import('../core/sums.js').Source} */
const byHost = {
	series: events.byHost,
	kind: 'events',
	rows: (range, add) => beginningIn(detailOf('events').rows, range).forEach(({ host, time }) => add(host, time, time, 1)),
};

/** @type {import('../draw/chart.js').Decorator} */
function markLosses(pen, count, width) {
	const [lost, packets] = columnsOf({ series: events.losses }, state.range, count, 2, (thing) => thing), most = maxOf(lost);

	for (let i = 0; i < count; i++)
		if (lost[i] || packets[i]) box(pen, RED, GUTTER + i * width, 0, width + 0.5, packets[i] ? 10 : 3 + (7 * lost[i]) / most);
	return (i) => [['lost events', lost[i] > 0 && `about ${countText(Math.ceil(lost[i]))}`], ['lost packets of events', packets[i] > 0 && 'some']];
}

/** All of the page's time, with the part that is shown and the parts that have detail. */
function wholeMap() {
	const { canvas, pen, clear } = surface('The whole time');

	canvas.title = 'Drag to move in time';
	canvas.onpointerdown = canvas.onpointermove = ({ buttons, offsetX }) => {
		const middle = timeScale(canvas.clientWidth, [0, data.span]).time(offsetX), half = (state.range[1] - state.range[0]) / 2;

		if (buttons === 1) setRange(middle - half, middle + half);
	};

	/** @param {keyof Rows | undefined} kind */
	function draw(kind) {
		const scale = timeScale(clear(MAP_HEIGHT), [0, data.span]), [left, right] = state.range.map(scale.x);
		const [sums] = columnsOf({ series: events.byHost }, [0, data.span], Math.max(scale.right - GUTTER, 1), 1, () => 0), most = maxOf(sums);

		write(pen, `all ${durationText(data.span)}`, MARGIN, 10);
		box(pen, theme.panel, GUTTER, 2, scale.right - GUTTER, 16);
		sums.forEach((sum, i) => sum > 0 && box(pen, GREY, GUTTER + i, 18, 1, -1 - (13 * sum) / most));
		for (const [begin, end] of kind && data.detail[kind].reach !== null ? windowsOf(kind) : [])
			box(pen, GREEN, scale.x(begin) - 1, 20, scale.x(end) - scale.x(begin) + 2, 4);
		pen.strokeStyle = theme.accent;
		pen.strokeRect(Math.round(left) + 0.5, 1.5, Math.max(Math.round(right - left), 1), 17);
	}

	return { canvas, draw };
}

/** @param {HTMLElement} root */
export function openStrip(root) {
	const grouping = topGroups(totalsOf(byHost, [0, data.span]).values, (host) => events.hosts[host] || 'events');
	const chart = timeChart({ title: 'events', height: 96, source: byHost, grouping, text: countText, wheelZooms: true, decorate: markLosses });
	const losses = [events.lostEvents && `${countText(events.lostEvents)} lost events`, events.lostPackets && `${countText(events.lostPackets)} lost packets`];
	const map = wholeMap(), readout = el('span', { className: 'remark', id: 'selection' });
	const toSelection = button('To selection', () => reveal(period()), 'z'), clear = button('Clear', () => select(null), 'Esc');

	root.append(el('div', 'tools', legend([...grouping.keys, ...losses.flatMap((name) => (name ? [{ name, colour: RED }] : []))]),
		el('span', 'gap'), readout, toSelection, clear, button('+', () => zoom(0.5), 'Zoom in (+)'), button('\u2212', () => zoom(2), 'Zoom out (-)'),
		button('All', () => setRange(0, data.span), 'Show all (0)')), map.canvas, chart.canvas);

	return (/** @type {keyof Rows | undefined} */ kind) => {
		const [from, to] = selected() ?? [];

		toSelection.disabled = clear.disabled = from === undefined;
		if (from === undefined || to === undefined) readout.textContent = 'Drag to select';
		else readout.textContent = from === to ? momentText(from) : `${durationText(to - from)} from ${secondsText(from)} s`;
		map.draw(kind);
		chart.draw();
	};
}
