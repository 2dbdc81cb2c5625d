// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// A time graph, as in Trace Compass: horizontal lanes, with a bar for each interval. To stay fast
// with many rows, it draws only the visible lanes, and skips bars that would add no pixel.

import { detailGaps, rowsOverlapping } from '../core/coverage.js';
import { detailOf } from '../core/data.js';
import { option, redraw, select, setOption, state } from '../core/state.js';
import { maxOf } from '../core/sums.js';
import {
	GUTTER,
	MARGIN,
	createCanvas,
	drawSelection,
	drawText,
	drawTimeAxis,
	fillRect,
	timeScale,
} from './canvas.js';
import { theme } from './colours.js';
import { button, el, legend } from './dom.js';
import { attachTimeMouse } from './mouse.js';

/** @import {DetailRows, Interval, Series} from '../core/data-types.js' */
/** @import {Context, Scale} from './canvas.js' */
/** @import {Properties} from './dom.js' */
/** @import {HitTarget, HitTest} from './mouse.js' */

/**
 * One lane of the graph.
 * @typedef {object} Lane
 * @property {string} label
 * @property {Properties} properties The tooltip of the label.
 * @property {number} [item] The lane's item in the graph's `summary` series.
 * @property {number} [indent] The label's level in a tree.
 * @property {boolean} [continues] The lane continues the lane above, and has no label or separator
 *   of its own.
 */

/**
 * One kind of bar. Later layers are drawn over earlier ones.
 * @template Row
 * @typedef {object} Layer
 * @property {() => Row[]} rows The intervals, in order of time.
 * @property {(row: Row) => number | undefined} lane An index into the graph's lanes, or undefined
 *   to skip the row.
 * @property {[number, number]} band The bars' top and bottom, as fractions of the lane's height.
 * @property {(row: Row) => string} colour
 * @property {(row: Row) => string} [label] The text in a bar that is large enough.
 * @property {(row: Row) => HitTarget} tooltip
 */

/**
 * The geometry of one redraw.
 * @typedef {object} Frame
 * @property {Context} ctx
 * @property {Scale} scale
 * @property {number} height The canvas's height.
 * @property {number} laneHeight
 * @property {(lane: number) => number} y The y coordinate of a lane's top, after scrolling.
 */

/**
 * What a time graph shows.
 * @typedef {object} TimeGraphSpec
 * @property {string} title
 * @property {Lane[]} lanes
 * @property {number} laneHeight The smallest height at which a lane is legible.
 * @property {number} laneHeightMax
 * @property {Layer<any>[]} layers
 * @property {{name: string, colour: string}[]} legendEntries
 * @property {keyof DetailRows} kind The kind of detail that the bars come from.
 * @property {Series} [summary] Shades the lanes where the page lacks that detail.
 * @property {boolean} [fitsAll] Whether the lanes shrink by default so that all are visible.
 * @property {(frame: Frame) => HitTest} [overlay] Draws over the bars, and returns the hit test for
 *   what it drew.
 */

const LABEL_HEIGHT = 13;

/**
 * Returns an image with one pixel for each bin of each lane. A larger sum is more opaque.
 * @param {Series} series
 * @param {Lane[]} lanes
 */
function activityImage({ strips }, lanes) {
	const width = Math.max(maxOf(strips.map((strip) => strip[0] + strip.length - 1)), 1);
	const max = maxOf(strips.map((strip) => maxOf(strip.slice(1))));
	const image = new ImageData(width, lanes.length);
	const canvas = el('canvas', { width, height: lanes.length });

	lanes.forEach(({ item }, lane) => {
		const strip = strips[item ?? -1] ?? [];

		for (let i = 1; i < strip.length; i++)
			if (strip[i] > 0)
				image.data.set(
					[110, 135, 165, 40 + (190 * strip[i]) / max],
					4 * (lane * width + strip[0] + i - 1),
				);
	});
	canvas.getContext('2d')?.putImageData(image, 0, 0);
	return canvas;
}

/**
 * Fills the ranges that lack detail with the corresponding parts of the activity image.
 * @param {Frame} frame
 * @param {TimeGraphSpec} spec
 * @param {HTMLCanvasElement} activity
 * @param {number} binWidth
 */
function drawGaps({ ctx, scale, y }, { kind, lanes }, activity, binWidth) {
	ctx.imageSmoothingEnabled = false;
	for (const gap of detailGaps(kind)) {
		const from = Math.max(gap[0], state.range[0]);
		const to = Math.min(gap[1], state.range[1]);

		if (from < to)
			ctx.drawImage(
				activity,
				from / binWidth,
				0,
				(to - from) / binWidth,
				lanes.length,
				scale.x(from),
				y(0),
				scale.x(to) - scale.x(from),
				y(lanes.length) - y(0),
			);
	}
}

/**
 * @param {Frame} frame
 * @param {Layer<Interval>} layer
 */
function drawLayer({ ctx, scale, height, laneHeight, y }, { rows, lane, band, colour, label }) {
	const thickness = Math.max(laneHeight * (band[1] - band[0]), 1);
	const fitsLabel = thickness >= LABEL_HEIGHT - 2;
	// For each y at which bars start: the x at which the rightmost bar ends, and its colour.
	const drawnUpTo = new Float64Array(Math.ceil(height + 2 * laneHeight + 2));
	const colours = new Array(drawnUpTo.length);
	let currentColour = '';

	for (const row of rowsOverlapping(rows(), state.range)) {
		const top = Math.round(y(lane(row) ?? -Infinity) + laneHeight * band[0]);
		const line = Math.floor(top + laneHeight);

		if (top + thickness < 0 || top > height) continue;

		const left = Math.max(Math.floor(scale.x(row.time)), GUTTER);
		const barColour = colour(row);
		const right = Math.max(
			Math.min(Math.floor(scale.x(row.time + row.duration)), scale.right),
			left + 1,
		);

		if (right <= drawnUpTo[line] && (right === left + 1 || barColour === colours[line]))
			continue;
		if (right > drawnUpTo[line]) [drawnUpTo[line], colours[line]] = [right, barColour];
		if (barColour !== currentColour) ctx.fillStyle = currentColour = barColour;
		ctx.fillRect(left, top, right - left - Number(right - left > 3), thickness);
		if (!label || !fitsLabel || right - left < 28) continue;
		drawText(ctx, label(row), left + 3, top + thickness / 2 + 1, {
			colour: '#000',
			maxWidth: right - left - 6,
		});
		currentColour = '';
	}
}

/**
 * @param {Frame} frame
 * @param {Lane[]} lanes
 */
function drawLabels({ ctx, scale, height, laneHeight, y }, lanes) {
	const labelStep = laneHeight >= LABEL_HEIGHT ? 1 : Math.ceil((2 * LABEL_HEIGHT) / laneHeight);

	for (
		let lane = Math.max(Math.floor(-y(0) / laneHeight), 0);
		lane < lanes.length && y(lane) < height;
		lane += labelStep
	) {
		const { label, indent = 0, continues } = lanes[lane];
		const x = MARGIN + Math.min(indent, 8) * 8;

		if (continues) continue;
		if (lane) fillRect(ctx, theme.border, MARGIN, Math.round(y(lane)), scale.right - MARGIN, 1);
		drawText(ctx, label, x, y(lane) + Math.max(laneHeight, LABEL_HEIGHT) / 2 + 1, {
			colour: theme.foreground,
			maxWidth: GUTTER - x - 6,
		});
	}
}

/**
 * Returns the label or the bar at a point. Of overlapping bars, it takes the topmost layer's, and
 * there the one that began last. By default, a click on a bar selects its interval.
 * @param {Frame} frame
 * @param {TimeGraphSpec} spec
 * @param {number} x
 * @param {number} y
 * @returns {HitTarget | null}
 */
function barAt({ scale, laneHeight, y: yOf }, { layers, lanes }, x, y) {
	const position = (y - yOf(0)) / laneHeight;
	const lane = Math.floor(position);
	const time = scale.time(x);

	if (!lanes[lane] || x > scale.right) return null;
	if (x < GUTTER) return { title: lanes[lane].label, properties: lanes[lane].properties };
	for (const layer of [...layers].reverse()) {
		/** @type {Interval[]} */
		const near = rowsOverlapping(layer.rows(), [
			time - 2 * scale.nsPerPixel,
			time + 2 * scale.nsPerPixel,
		]).filter((row) => layer.lane(row) === lane);
		const [row] = near
			.filter((each) => each.time <= time && time <= each.time + each.duration)
			.reverse()
			.concat(near);

		if (
			row &&
			(laneHeight < LABEL_HEIGHT ||
				(position - lane > layer.band[0] - 0.1 && position - lane < layer.band[1] + 0.1))
		)
			return {
				onClick: () => select([row.time, row.time + row.duration]),
				...layer.tooltip(row),
			};
	}
	return null;
}

/**
 * Appends a time graph and its toolbar to `root`. The caller may put text into the returned
 * `remark`, which is part of the toolbar.
 * @param {HTMLElement} root
 * @param {TimeGraphSpec} spec
 */
export function timeGraph(root, spec) {
	const { canvas, ctx, clear } = createCanvas(spec.title);
	const { lanes, summary } = spec;
	const hasGaps = detailOf(spec.kind).reach !== null;
	const activity = summary && hasGaps && lanes.length ? activityImage(summary, lanes) : null;
	const spacer = el('div');
	const scroller = el(
		'div',
		{ className: 'scroll', tabIndex: 0, onscroll: redraw },
		canvas,
		spacer,
	);
	const fitsAll = () => (option('lanes') || (spec.fitsAll ? 'fit' : '')) === 'fit';
	const toggle = button(
		'Fit all lanes',
		() => setOption('lanes', fitsAll() ? 'tall' : 'fit'),
		'f',
	);
	const remark = el('span', 'remark');
	/** @type {HitTest} */
	let hitTest = () => null;

	function currentLaneHeight() {
		const evenHeight = scroller.clientHeight / lanes.length;

		return Math.min(
			fitsAll() ? evenHeight : Math.max(evenHeight, spec.laneHeight),
			spec.laneHeightMax,
		);
	}

	toggle.id = 'fit';
	canvas.className = 'sticky';
	root.append(
		el(
			'div',
			'toolbar',
			legend([
				...spec.legendEntries,
				...(activity ? [{ name: 'activity (no detail)', colour: '#6e87a5' }] : []),
			]),
			el('span', 'spacer'),
			remark,
			toggle,
		),
		scroller,
	);
	attachTimeMouse(canvas, (x, y) => hitTest(x, y), false);

	function draw() {
		const height = scroller.clientHeight;
		const laneHeight = currentLaneHeight();

		spacer.style.height = `${Math.max(lanes.length * laneHeight - height, 0)}px`;
		toggle.ariaPressed = String(fitsAll());
		toggle.hidden = height >= lanes.length * spec.laneHeight;

		const scale = timeScale(clear(height));
		const top = scroller.scrollTop;
		/** @type {Frame} */
		const frame = { ctx, scale, height, laneHeight, y: (lane) => lane * laneHeight - top };

		drawTimeAxis(ctx, scale, height, false);
		drawLabels(frame, lanes);
		if (activity && summary) drawGaps(frame, spec, activity, summary.width);
		for (const layer of spec.layers) drawLayer(frame, layer);
		drawSelection(ctx, scale, height);

		const overlayHitTest = spec.overlay?.(frame);

		hitTest = (x, y) => overlayHitTest?.(x, y) ?? barAt(frame, spec, x, y);
	}

	return {
		draw,
		remark,
		/**
		 * @returns {[number, number]} The first visible lane, and the lane after the last.
		 */
		visibleLanes: () => [
			Math.floor(scroller.scrollTop / currentLaneHeight()),
			Math.ceil((scroller.scrollTop + scroller.clientHeight) / currentLaneHeight()),
		],
		scrollTo: (/** @type {number} */ lane) =>
			scroller.scrollTo(0, (lane + 0.5) * currentLaneHeight() - scroller.clientHeight / 2),
	};
}
