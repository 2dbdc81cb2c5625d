// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Each message's latency against its size, with the percentiles of all.

import { beginningIn } from '../core/coverage.js';
import { detailOf } from '../core/data.js';
import { countText, durationText } from '../core/format.js';
import { period } from '../core/state.js';
import { box, surface } from '../draw/canvas.js';
import { BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY, YELLOW, theme } from '../draw/colours.js';
import { el, legend } from '../draw/dom.js';
import { pointAt } from '../draw/gestures.js';
import { drawPlane, sizeName } from '../draw/plane.js';
import { table } from '../draw/table.js';
import { chosenMessage, job, messageTarget, showMessage } from './job.js';
import { periodText } from './view.js';

/** @import {Message, Size} from '../core/data.js' */
/** @import {Pen} from '../draw/canvas.js' */

/** @type {Record<string, string>} */
const PROTOCOLS = { eager: BLUE, medium: ORANGE, longcts: GREEN, longread: PURPLE, runtread: RED, write: YELLOW, direct: BLUE, shm: SKY };
const DOT = 4;

/**
 * Returns the messages that got a dot: one for each place.
 * @param {Pen} pen
 * @param {ReturnType<typeof drawPlane>} plane
 * @param {Size[]} sizes
 */
function drawDots(pen, { x, y }, sizes) {
	const taken = new Set(), chosen = chosenMessage();
	const dots = beginningIn(detailOf('messages').rows, period()).filter(({ bytes, duration }) =>
		bytes !== null && taken.size < taken.add(((x(bytes) >> 1) << 12) + (y(duration) >> 1)).size);

	for (const { bytes, duration, protocol } of dots) box(pen, `${PROTOCOLS[protocol ?? ''] ?? GREY}b0`, x(bytes) - DOT / 2, y(duration) - DOT / 2, DOT, DOT);
	Object.assign(pen, { strokeStyle: theme.ink, lineWidth: 1.5 });
	for (const key of /** @type {const} */ (['p50', 'p99'])) {
		pen.setLineDash(key === 'p50' ? [] : [4, 3]);
		pen.beginPath();
		for (const row of sizes) {
			pen.moveTo(Math.min(x((row.size ?? 0) / 2) + 4, x(row.size) - 10), y(row[key]));
			pen.lineTo(x(row.size) + 4, y(row[key]));
		}
		pen.stroke();
	}
	pen.setLineDash([]);
	pen.strokeStyle = theme.alarm;
	if (chosen) pen.strokeRect(x(chosen.bytes) - 6, y(chosen.duration) - 6, 12, 12);
	return dots;
}

/** @type {import('./view.js').View} */
export const latencyView = {
	id: 'latency',
	title: 'Latency by size',
	kind: 'messages',
	open(root) {
		const { canvas, pen, clear } = surface('Latency by size'), scope = el('span', 'remark');
		const sizes = job.sizes.filter(({ size }) => size !== null), protocols = new Set(detailOf('messages').rows.map(({ protocol }) => protocol));
		/** @type {import('../draw/table.js').Column<Size>[]} */
		const columns = [
			{ title: 'size', value: ({ size }) => size, text: sizeName },
			{ title: 'messages', value: ({ count }) => count, text: countText },
			.../** @type {const} */ (['min', 'p50', 'p99', 'max']).map((key) => ({ title: key, value: (/** @type {Size} */ row) => row[key], text: durationText })),
		];
		const list = table('Sizes', columns), scroller = el('div', 'scroll sheet', canvas, el('h2', {}, 'All messages of the whole time'), list.element);
		/** @type {import('../draw/gestures.js').Finder} */
		let find = () => null;

		list.show(job.sizes);
		root.append(el('div', 'tools', legend([...protocols].map((name) => ({ name: name ?? 'protocol unknown', colour: PROTOCOLS[name ?? ''] ?? GREY }))), el('span', 'gap'), scope), scroller);
		pointAt(canvas, (x, y) => find(x, y));
		return {
			draw() {
				const height = sizes.length ? Math.max(scroller.clientHeight * 0.7, 260) : 0, width = clear(height);

				scope.textContent = `Dots: messages sent in ${periodText()}. Lines: median and 99th percentile (dashed) of the whole time.`;
				if (!sizes.length) return;

				const plane = drawPlane(pen, sizes, width, height, ['size of the message', 'latency']), dots = drawDots(pen, plane, sizes);

				find = (x, y) => {
					const distance = (/** @type {Message} */ { bytes, duration }) => Math.hypot(plane.x(bytes) - x, plane.y(duration) - y);
					const [nearest] = dots.filter((dot) => distance(dot) < 2 * DOT).sort((a, b) => distance(a) - distance(b));

					return nearest ? { ...messageTarget(nearest), pick: () => showMessage(nearest) } : null;
				};
			},
		};
	},
};
