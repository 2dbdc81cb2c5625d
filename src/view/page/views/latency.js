// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The "Latency by size" view: a scatter plot of the messages, with percentiles for each size class.

import { rowsBeginningIn } from '../core/coverage.js';
import { detailOf } from '../core/data.js';
import { countText, durationText } from '../core/format.js';
import { activeRange } from '../core/state.js';
import { createCanvas, fillRect } from '../draw/canvas.js';
import { BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY, YELLOW, theme } from '../draw/colours.js';
import { el, legend } from '../draw/dom.js';
import { attachMouse } from '../draw/mouse.js';
import { drawSizeAxes, sizeClassText } from '../draw/size-axes.js';
import { table } from '../draw/table.js';
import { job, messageHitTarget, selectedMessage, showMessageDetails } from './job.js';
import { activeRangeText } from './view.js';

/** @import {Message, SizeStats} from '../core/data-types.js' */
/** @import {Context} from '../draw/canvas.js' */
/** @import {HitTest} from '../draw/mouse.js' */
/** @import {Column} from '../draw/table.js' */
/** @import {View} from './view.js' */

/** @type {Record<string, string>} */
const PROTOCOL_COLOURS = {
	eager: BLUE,
	medium: ORANGE,
	longcts: GREEN,
	longread: PURPLE,
	runtread: RED,
	write: YELLOW,
	direct: BLUE,
	shm: SKY,
};
const DOT_SIZE = 4;

/**
 * Draws the dots and the percentile lines, and returns the messages that got a dot. Of the messages
 * that fall into the same square of 2 by 2 pixels, only the first gets one.
 * @param {Context} ctx
 * @param {ReturnType<typeof drawSizeAxes>} axes
 * @param {SizeStats[]} sizes
 */
function drawDots(ctx, { x, y }, sizes) {
	const occupied = new Set();
	const selected = selectedMessage();
	const dots = rowsBeginningIn(detailOf('messages').rows, activeRange()).filter(
		({ bytes, duration }) => {
			if (bytes === null) return false;

			const square = ((x(bytes) >> 1) << 12) + (y(duration) >> 1);

			if (occupied.has(square)) return false;
			occupied.add(square);
			return true;
		},
	);

	for (const { bytes, duration, protocol } of dots)
		fillRect(
			ctx,
			`${PROTOCOL_COLOURS[protocol ?? ''] ?? GREY}b0`,
			x(bytes) - DOT_SIZE / 2,
			y(duration) - DOT_SIZE / 2,
			DOT_SIZE,
			DOT_SIZE,
		);
	Object.assign(ctx, { strokeStyle: theme.foreground, lineWidth: 1.5 });
	for (const key of /** @type {const} */ (['p50', 'p99'])) {
		ctx.setLineDash(key === 'p50' ? [] : [4, 3]);
		ctx.beginPath();
		for (const row of sizes) {
			ctx.moveTo(Math.min(x((row.size ?? 0) / 2) + 4, x(row.size) - 10), y(row[key]));
			ctx.lineTo(x(row.size) + 4, y(row[key]));
		}
		ctx.stroke();
	}
	ctx.setLineDash([]);
	ctx.strokeStyle = theme.alert;
	if (selected) ctx.strokeRect(x(selected.bytes) - 6, y(selected.duration) - 6, 12, 12);
	return dots;
}

/** @type {View} */
export const latencyView = {
	id: 'latency',
	title: 'Latency by size',
	kind: 'messages',
	open(root) {
		const { canvas, ctx, clear } = createCanvas('Latency by size');
		const scope = el('span', 'remark');
		const sizes = job.sizes.filter(({ size }) => size !== null);
		const protocols = new Set(detailOf('messages').rows.map(({ protocol }) => protocol));
		/** @type {Column<SizeStats>[]} */
		const columns = [
			{ title: 'size', value: ({ size }) => size, text: sizeClassText },
			{ title: 'messages', value: ({ count }) => count, text: countText },
			.../** @type {const} */ (['min', 'p50', 'p99', 'max']).map((key) => ({
				title: key,
				value: (/** @type {SizeStats} */ row) => row[key],
				text: durationText,
			})),
		];
		const list = table('Sizes', columns);
		const scroller = el(
			'div',
			'scroll padded',
			canvas,
			el('h2', {}, 'All messages in the full range'),
			list.element,
		);
		/** @type {HitTest} */
		let hitTest = () => null;

		list.show(job.sizes);
		root.append(
			el(
				'div',
				'toolbar',
				legend(
					[...protocols].map((name) => ({
						name: name ?? 'protocol unknown',
						colour: PROTOCOL_COLOURS[name ?? ''] ?? GREY,
					})),
				),
				el('span', 'spacer'),
				scope,
			),
			scroller,
		);
		attachMouse(canvas, (x, y) => hitTest(x, y));
		return {
			draw() {
				const height = sizes.length ? Math.max(scroller.clientHeight * 0.7, 260) : 0;
				const width = clear(height);

				scope.textContent = `Dots: messages sent in ${activeRangeText()}. Lines: median and 99th percentile (dashed) over the full range.`;
				if (!sizes.length) return;

				const axes = drawSizeAxes(ctx, sizes, width, height, ['message size', 'latency']);
				const dots = drawDots(ctx, axes, sizes);

				hitTest = (x, y) => {
					const distance = (/** @type {Message} */ { bytes, duration }) =>
						Math.hypot(axes.x(bytes) - x, axes.y(duration) - y);
					const [nearest] = dots
						.filter((dot) => distance(dot) < 2 * DOT_SIZE)
						.sort((a, b) => distance(a) - distance(b));

					return nearest
						? {
								...messageHitTarget(nearest),
								onClick: () => showMessageDetails(nearest),
							}
						: null;
				};
			},
		};
	},
};
