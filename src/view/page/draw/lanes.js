// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Lanes of bars over time. Only those in sight are drawn, and no pixel twice.

import { gapsOf, overlapping } from '../core/coverage.js';
import { detailOf } from '../core/data.js';
import { option, redraw, select, setOption, state } from '../core/state.js';
import { maxOf } from '../core/sums.js';
import { GUTTER, MARGIN, box, drawSelection, surface, timeAxis, timeScale, write } from './canvas.js';
import { theme } from './colours.js';
import { button, el, legend } from './dom.js';
import { steerTime } from './gestures.js';

/** @import {Lasting, Rows, Series} from '../core/data.js' */
/** @import {Target} from './gestures.js' */
/**
 * `thing` is its strip of the summary. One that `continues` belongs with the lane above.
 * @typedef {{label: string, facts: import('./dom.js').Facts, thing?: number, indent?: number, continues?: boolean}} Track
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
 * @property {(row: Row) => Target} tip
 */
/** @typedef {{pen: import('./canvas.js').Pen, scale: import('./canvas.js').Scale, height: number, laneHeight: number, y: (lane: number) => number}} Frame */
/**
 * Where the page lacks the detail `kind`, it shades the lanes by `summary`.
 * @typedef {object} Board
 * @property {string} title
 * @property {Track[]} tracks
 * @property {number} laneHeight the least at which a lane can be read
 * @property {number} laneHeightMax
 * @property {Layer<any>[]} layers
 * @property {{name: string, colour: string}[]} keys
 * @property {keyof Rows} kind
 * @property {Series} [summary]
 * @property {boolean} [fits] all lanes on the screen, to begin with
 * @property {(frame: Frame) => import('./gestures.js').Finder} [overlay]
 */

const LABEL_HEIGHT = 13;

/**
 * A pixel for each bin of each lane, the darker the more.
 * @param {Series} series
 * @param {Track[]} tracks
 */
function heatOf({ strips }, tracks) {
	const width = Math.max(maxOf(strips.map((strip) => strip[0] + strip.length - 1)), 1);
	const most = maxOf(strips.map((strip) => maxOf(strip.slice(1))));
	const image = new ImageData(width, tracks.length), canvas = el('canvas', { width, height: tracks.length });

	tracks.forEach(({ thing }, lane) => {
		const strip = strips[thing ?? -1] ?? [];

		for (let i = 1; i < strip.length; i++)
			if (strip[i] > 0) image.data.set([110, 135, 165, 40 + (190 * strip[i]) / most], 4 * (lane * width + strip[0] + i - 1));
	});
	canvas.getContext('2d')?.putImageData(image, 0, 0);
	return canvas;
}

/**
 * @param {Frame} frame
 * @param {Board} board
 * @param {HTMLCanvasElement} heat
 * @param {number} binWidth
 */
function drawGaps({ pen, scale, y }, { kind, tracks }, heat, binWidth) {
	pen.imageSmoothingEnabled = false;
	for (const gap of gapsOf(kind)) {
		const from = Math.max(gap[0], state.range[0]), to = Math.min(gap[1], state.range[1]);

		if (from < to)
			pen.drawImage(heat, from / binWidth, 0, (to - from) / binWidth, tracks.length,
				scale.x(from), y(0), scale.x(to) - scale.x(from), y(tracks.length) - y(0));
	}
}

/**
 * @param {Frame} frame
 * @param {Layer<Lasting>} layer
 */
function drawLayer({ pen, scale, height, laneHeight, y }, { rows, lane, band, colour, label }) {
	const thickness = Math.max(laneHeight * (band[1] - band[0]), 1), hasRoom = thickness >= LABEL_HEIGHT - 2;
	// By row of pixels: how far it is drawn, and in which colour.
	const reached = new Float64Array(Math.ceil(height + 2 * laneHeight + 2)), colours = new Array(reached.length);
	let current = '';

	for (const row of overlapping(rows(), state.range)) {
		const top = Math.round(y(lane(row) ?? -Infinity) + laneHeight * band[0]), line = Math.floor(top + laneHeight);

		if (top + thickness < 0 || top > height) continue;

		const left = Math.max(Math.floor(scale.x(row.time)), GUTTER), paint = colour(row);
		const right = Math.max(Math.min(Math.floor(scale.x(row.time + row.duration)), scale.right), left + 1);

		if (right <= reached[line] && (right === left + 1 || paint === colours[line])) continue;
		if (right > reached[line]) [reached[line], colours[line]] = [right, paint];
		if (paint !== current) pen.fillStyle = current = paint;
		pen.fillRect(left, top, right - left - Number(right - left > 3), thickness);
		if (!label || !hasRoom || right - left < 28) continue;
		write(pen, label(row), left + 3, top + thickness / 2 + 1, { colour: '#000', room: right - left - 6 });
		current = '';
	}
}

/**
 * @param {Frame} frame
 * @param {Track[]} tracks
 */
function drawLabels({ pen, scale, height, laneHeight, y }, tracks) {
	const every = laneHeight >= LABEL_HEIGHT ? 1 : Math.ceil((2 * LABEL_HEIGHT) / laneHeight);

	for (let lane = Math.max(Math.floor(-y(0) / laneHeight), 0); lane < tracks.length && y(lane) < height; lane += every) {
		const { label, indent = 0, continues } = tracks[lane], x = MARGIN + Math.min(indent, 8) * 8;

		if (continues) continue;
		if (lane) box(pen, theme.rule, MARGIN, Math.round(y(lane)), scale.right - MARGIN, 1);
		write(pen, label, x, y(lane) + Math.max(laneHeight, LABEL_HEIGHT) / 2 + 1, { colour: theme.ink, room: GUTTER - x - 6 });
	}
}

/**
 * The shortest bar at that place, of the topmost layer that has one. A click selects its time.
 * @param {Frame} frame
 * @param {Board} board
 * @param {number} x
 * @param {number} y
 * @returns {Target | null}
 */
function barAt({ scale, laneHeight, y: yOf }, { layers, tracks }, x, y) {
	const place = (y - yOf(0)) / laneHeight, lane = Math.floor(place), time = scale.time(x);

	if (!tracks[lane] || x > scale.right) return null;
	if (x < GUTTER) return { title: tracks[lane].label, facts: tracks[lane].facts };
	for (const layer of [...layers].reverse()) {
		/** @type {Lasting[]} */
		const near = overlapping(layer.rows(), [time - 2 * scale.pixel, time + 2 * scale.pixel]).filter((row) => layer.lane(row) === lane);
		const [row] = near.filter((each) => each.time <= time && time <= each.time + each.duration).reverse().concat(near);

		if (row && (laneHeight < LABEL_HEIGHT || (place - lane > layer.band[0] - 0.1 && place - lane < layer.band[1] + 0.1)))
			return { pick: () => select([row.time, row.time + row.duration]), ...layer.tip(row) };
	}
	return null;
}

/**
 * @param {HTMLElement} root
 * @param {Board} board
 */
export function laneBoard(root, board) {
	const { canvas, pen, clear } = surface(board.title), { tracks, summary } = board;
	const hasGaps = detailOf(board.kind).reach !== null, heat = summary && hasGaps && tracks.length ? heatOf(summary, tracks) : null;
	const spacer = el('div'), scroller = el('div', { className: 'scroll', tabIndex: 0, onscroll: redraw }, canvas, spacer);
	const fits = () => (option('lanes') || (board.fits ? 'fit' : '')) === 'fit';
	const toggle = button('Fit all lanes', () => setOption('lanes', fits() ? 'tall' : 'fit'), 'f'), remark = el('span', 'remark');
	/** @type {import('./gestures.js').Finder} */
	let find = () => null;

	function heightOfLane() {
		const even = scroller.clientHeight / tracks.length;

		return Math.min(fits() ? even : Math.max(even, board.laneHeight), board.laneHeightMax);
	}

	toggle.id = 'fit';
	canvas.className = 'pinned';
	root.append(el('div', 'tools', legend([...board.keys, ...(heat ? [{ name: 'activity, where detail is left out', colour: '#6e87a5' }] : [])]), el('span', 'gap'), remark, toggle), scroller);
	steerTime(canvas, (x, y) => find(x, y), false);

	function draw() {
		const height = scroller.clientHeight, laneHeight = heightOfLane();

		spacer.style.height = `${Math.max(tracks.length * laneHeight - height, 0)}px`;
		toggle.ariaPressed = String(fits());
		toggle.hidden = height >= tracks.length * board.laneHeight;

		const scale = timeScale(clear(height)), top = scroller.scrollTop;
		/** @type {Frame} */
		const frame = { pen, scale, height, laneHeight, y: (lane) => lane * laneHeight - top };

		timeAxis(pen, scale, height, false);
		drawLabels(frame, tracks);
		if (heat && summary) drawGaps(frame, board, heat, summary.width);
		for (const layer of board.layers) drawLayer(frame, layer);
		drawSelection(pen, scale, height);

		const findAbove = board.overlay?.(frame);

		find = (x, y) => findAbove?.(x, y) ?? barAt(frame, board, x, y);
	}

	return {
		draw,
		remark,
		/** @returns {[number, number]} the first lane in sight, and the one after the last */
		inSight: () => [Math.floor(scroller.scrollTop / heightOfLane()), Math.ceil((scroller.scrollTop + scroller.clientHeight) / heightOfLane())],
		scrollTo: (/** @type {number} */ lane) => scroller.scrollTo(0, (lane + 0.5) * heightOfLane() - scroller.clientHeight / 2),
	};
}
