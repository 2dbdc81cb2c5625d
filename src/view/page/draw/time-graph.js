// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Lanes of bars over time. Only those in sight are drawn, and no pixel twice.

import { detailGaps, rowsOverlapping } from '../core/coverage.js';
import { detailOf } from '../core/data.js';
import { option, redraw, select, setOption, state } from '../core/state.js';
import { maxOf } from '../core/sums.js';
import { GUTTER, MARGIN, fillRect, drawSelection, createCanvas, drawTimeAxis, timeScale, drawText } from './canvas.js';
import { theme } from './colours.js';
import { button, el, legend } from './dom.js';
import { attachTimeMouse } from './mouse.js';

/** @import {DetailRows, Interval, Series} from '../core/data-types.js' */
/** @import {Context, Scale} from './canvas.js' */
/** @import {Properties} from './dom.js' */
/** @import {HitTarget, HitTest} from './mouse.js' */

/**
 * `thing` is its strip of the summary. One that `continues` belongs with the lane above.
 * @typedef {{label: string, properties: Properties, item?: number, indent?: number, continues?: boolean}} Lane
 */
/**
 * One kind of bar. `band` is the part of the lane's height that it takes.
 * @template Row
 * @typedef {object} Layer
 * @property {() => Row[]} rows
 * @property {(row: Row) => number | undefined} lane
 * @property {[number, number]} band
 * @property {(row: Row) => string} colour
 * @property {(row: Row) => string} [label]
 * @property {(row: Row) => HitTarget} tooltip
 */
/** @typedef {{ctx: Context, scale: Scale, height: number, laneHeight: number, y: (lane: number) => number}} Frame */
/**
 * Where the page lacks the detail `kind`, it shades the lanes by `summary`.
 * @typedef {object} TimeGraphSpec
 * @property {string} title
 * @property {Lane[]} lanes
 * @property {number} laneHeight the least at which a lane can be read
 * @property {number} laneHeightMax
 * @property {Layer<any>[]} layers
 * @property {{name: string, colour: string}[]} legendEntries
 * @property {keyof DetailRows} kind
 * @property {Series} [summary]
 * @property {boolean} [fitsAll] all lanes on the screen, to begin with
 * @property {(frame: Frame) => HitTest} [overlay]
 */

const LABEL_HEIGHT = 13;

/**
 * A pixel for each bin of each lane, the darker the more.
 * @param {Series} series
 * @param {Lane[]} lanes
 */
function activityImage({ strips }, lanes) {
	const width = Math.max(maxOf(strips.map((strip) => strip[0] + strip.length - 1)), 1);
	const max = maxOf(strips.map((strip) => maxOf(strip.slice(1))));
	const image = new ImageData(width, lanes.length), canvas = el('canvas', { width, height: lanes.length });

	lanes.forEach(({ item }, lane) => {
		const strip = strips[item ?? -1] ?? [];

		for (let i = 1; i < strip.length; i++)
			if (strip[i] > 0) image.data.set([110, 135, 165, 40 + (190 * strip[i]) / max], 4 * (lane * width + strip[0] + i - 1));
	});
	canvas.getContext('2d')?.putImageData(image, 0, 0);
	return canvas;
}

/**
 * @param {Frame} frame
 * @param {TimeGraphSpec} spec
 * @param {HTMLCanvasElement} activity
 * @param {number} binWidth
 */
function drawGaps({ ctx, scale, y }, { kind, lanes }, activity, binWidth) {
	ctx.imageSmoothingEnabled = false;
	for (const gap of detailGaps(kind)) {
		const from = Math.max(gap[0], state.range[0]), to = Math.min(gap[1], state.range[1]);

		if (from < to)
			ctx.drawImage(activity, from / binWidth, 0, (to - from) / binWidth, lanes.length,
				scale.x(from), y(0), scale.x(to) - scale.x(from), y(lanes.length) - y(0));
	}
}

/**
 * @param {Frame} frame
 * @param {Layer<Interval>} layer
 */
function drawLayer({ ctx, scale, height, laneHeight, y }, { rows, lane, band, colour, label }) {
	const thickness = Math.max(laneHeight * (band[1] - band[0]), 1), fitsLabel = thickness >= LABEL_HEIGHT - 2;
	// By row of pixels: how far it is drawn, and in which colour.
	const drawnUpTo = new Float64Array(Math.ceil(height + 2 * laneHeight + 2)), colours = new Array(drawnUpTo.length);
	let currentColour = '';

	for (const row of rowsOverlapping(rows(), state.range)) {
		const top = Math.round(y(lane(row) ?? -Infinity) + laneHeight * band[0]), line = Math.floor(top + laneHeight);

		if (top + thickness < 0 || top > height) continue;

		const left = Math.max(Math.floor(scale.x(row.time)), GUTTER), barColour = colour(row);
		const right = Math.max(Math.min(Math.floor(scale.x(row.time + row.duration)), scale.right), left + 1);

		if (right <= drawnUpTo[line] && (right === left + 1 || barColour === colours[line])) continue;
		if (right > drawnUpTo[line]) [drawnUpTo[line], colours[line]] = [right, barColour];
		if (barColour !== currentColour) ctx.fillStyle = currentColour = barColour;
		ctx.fillRect(left, top, right - left - Number(right - left > 3), thickness);
		if (!label || !fitsLabel || right - left < 28) continue;
		drawText(ctx, label(row), left + 3, top + thickness / 2 + 1, { colour: '#000', maxWidth: right - left - 6 });
		currentColour = '';
	}
}

/**
 * @param {Frame} frame
 * @param {Lane[]} lanes
 */
function drawLabels({ ctx, scale, height, laneHeight, y }, lanes) {
	const labelStep = laneHeight >= LABEL_HEIGHT ? 1 : Math.ceil((2 * LABEL_HEIGHT) / laneHeight);

	for (let lane = Math.max(Math.floor(-y(0) / laneHeight), 0); lane < lanes.length && y(lane) < height; lane += labelStep) {
		const { label, indent = 0, continues } = lanes[lane], x = MARGIN + Math.min(indent, 8) * 8;

		if (continues) continue;
		if (lane) fillRect(ctx, theme.border, MARGIN, Math.round(y(lane)), scale.right - MARGIN, 1);
		drawText(ctx, label, x, y(lane) + Math.max(laneHeight, LABEL_HEIGHT) / 2 + 1, { colour: theme.foreground, maxWidth: GUTTER - x - 6 });
	}
}

/**
 * The shortest bar at that place, of the topmost layer that has one. A click selects its time.
 * @param {Frame} frame
 * @param {TimeGraphSpec} spec
 * @param {number} x
 * @param {number} y
 * @returns {HitTarget | null}
 */
function barAt({ scale, laneHeight, y: yOf }, { layers, lanes }, x, y) {
	const position = (y - yOf(0)) / laneHeight, lane = Math.floor(position), time = scale.time(x);

	if (!lanes[lane] || x > scale.right) return null;
	if (x < GUTTER) return { title: lanes[lane].label, properties: lanes[lane].properties };
	for (const layer of [...layers].reverse()) {
		/** @type {Interval[]} */
		const near = rowsOverlapping(layer.rows(), [time - 2 * scale.nsPerPixel, time + 2 * scale.nsPerPixel]).filter((row) => layer.lane(row) === lane);
		const [row] = near.filter((each) => each.time <= time && time <= each.time + each.duration).reverse().concat(near);

		if (row && (laneHeight < LABEL_HEIGHT || (position - lane > layer.band[0] - 0.1 && position - lane < layer.band[1] + 0.1)))
			return { onClick: () => select([row.time, row.time + row.duration]), ...layer.tooltip(row) };
	}
	return null;
}

/**
 * @param {HTMLElement} root
 * @param {TimeGraphSpec} spec
 */
export function timeGraph(root, spec) {
	const { canvas, ctx, clear } = createCanvas(spec.title), { lanes, summary } = spec;
	const hasGaps = detailOf(spec.kind).reach !== null, activity = summary && hasGaps && lanes.length ? activityImage(summary, lanes) : null;
	const spacer = el('div'), scroller = el('div', { className: 'scroll', tabIndex: 0, onscroll: redraw }, canvas, spacer);
	const fitsAll = () => (option('lanes') || (spec.fitsAll ? 'fit' : '')) === 'fit';
	const toggle = button('Fit all lanes', () => setOption('lanes', fitsAll() ? 'tall' : 'fit'), 'f'), remark = el('span', 'remark');
	/** @type {HitTest} */
	let hitTest = () => null;

	function currentLaneHeight() {
		const evenHeight = scroller.clientHeight / lanes.length;

		return Math.min(fitsAll() ? evenHeight : Math.max(evenHeight, spec.laneHeight), spec.laneHeightMax);
	}

	toggle.id = 'fit';
	canvas.className = 'sticky';
	root.append(el('div', 'toolbar', legend([...spec.legendEntries, ...(activity ? [{ name: 'activity, where detail is left out', colour: '#6e87a5' }] : [])]), el('span', 'spacer'), remark, toggle), scroller);
	attachTimeMouse(canvas, (x, y) => hitTest(x, y), false);

	function draw() {
		const height = scroller.clientHeight, laneHeight = currentLaneHeight();

		spacer.style.height = `${Math.max(lanes.length * laneHeight - height, 0)}px`;
		toggle.ariaPressed = String(fitsAll());
		toggle.hidden = height >= lanes.length * spec.laneHeight;

		const scale = timeScale(clear(height)), top = scroller.scrollTop;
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
		/** @returns {[number, number]} the first lane in sight, and the one after the last */
		visibleLanes: () => [Math.floor(scroller.scrollTop / currentLaneHeight()), Math.ceil((scroller.scrollTop + scroller.clientHeight) / currentLaneHeight())],
		scrollTo: (/** @type {number} */ lane) => scroller.scrollTo(0, (lane + 0.5) * currentLaneHeight() - scroller.clientHeight / 2),
	};
}
