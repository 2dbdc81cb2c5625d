// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The "Flame graph" view: the time spent in each call path, summed over all threads.

import { rowsOverlapping } from '../core/coverage.js';
import { detailOf, once } from '../core/data.js';
import { countText, durationText, shareText } from '../core/format.js';
import { option, setOption } from '../core/state.js';
import { maxOf, sumOf } from '../core/sums.js';
import { createCanvas, drawText, fillRect } from '../draw/canvas.js';
import { GREY, pastelColour, theme } from '../draw/colours.js';
import { el } from '../draw/dom.js';
import { attachMouse } from '../draw/mouse.js';
import { functionName, profile } from './profile.js';
import { exactScope } from './view.js';

/** @import {Range} from '../core/coverage.js' */
/** @import {View} from './view.js' */

/**
 * One call path in the tree. The root stands for all threads.
 * @typedef {object} CallNode
 * @property {number} callee The function's number, or -1 in the root.
 * @property {number} count The number of calls.
 * @property {number} total The time in those calls.
 * @property {CallNode} [caller] Missing only in the root.
 * @property {Map<number, CallNode>} callees By function number.
 */

const BAR_HEIGHT = 19;
const TOP_AXIS_HEIGHT = 24;

/** @returns {CallNode} */
const newRoot = () => ({ callee: -1, count: 0, total: 0, callees: new Map() });

/**
 * Adds calls to the node of `callee` under `caller`, creating it if necessary. Returns that node.
 * @param {CallNode} caller
 * @param {number} callee
 * @param {number} count
 * @param {number} total
 */
function addPath(caller, callee, count, total) {
	const path = caller.callees.get(callee) ?? {
		callee,
		count: 0,
		total: 0,
		caller,
		callees: new Map(),
	};

	caller.callees.set(callee, path);
	path.count += count;
	path.total += total;
	if (!caller.caller) caller.total += total;
	return path;
}

/** The tree of the full range, from the summary. */
const fullTree = once(() => {
	const root = newRoot();
	const paths = new Map();

	for (const { number, caller, callee, count, total } of profile.paths) {
		const parent = caller === null ? root : paths.get(caller);

		if (parent) paths.set(number, addPath(parent, callee, count, total));
	}
	return root;
});

/**
 * Builds the tree from the calls that overlap the range, counting only their time within it.
 * @param {Range} range
 */
function treeIn([from, to]) {
	const root = newRoot();
	const stacks = new Map();
	const calls = rowsOverlapping(detailOf('calls').rows, [from, to]).sort(
		(a, b) => a.time - b.time || a.depth - b.depth,
	);

	for (const { thread, depth, callee, time, duration } of calls) {
		const stack = stacks.get(thread) ?? [root];

		stack[depth + 1] = addPath(
			stack[depth] ?? root,
			callee,
			1,
			Math.min(time + duration, to) - Math.max(time, from),
		);
		stacks.set(thread, stack);
	}
	return root;
}

/**
 * Returns the nodes from the root down to `path`.
 * @param {CallNode} path
 * @returns {CallNode[]}
 */
function ancestry(path) {
	return path.caller ? [...ancestry(path.caller), path] : [path];
}

/**
 * Returns the bars to draw. `focus` and its callers take the whole width. Its descendants are in
 * proportion, and those narrower than half a pixel are left out.
 * @param {CallNode} focus
 * @param {number} width
 */
function layOut(focus, width) {
	const bars = ancestry(focus).map((path, depth) => ({ path, depth, x: 0, width }));

	for (let i = bars.length - 1; i < bars.length; i++) {
		let { x } = bars[i];

		for (const path of [...bars[i].path.callees.values()].sort((a, b) => b.total - a.total)) {
			const bar = {
				path,
				depth: bars[i].depth + 1,
				x,
				width: (width * path.total) / focus.total,
			};

			if (bar.width >= 0.5) bars.push(bar);
			x += bar.width;
		}
	}
	return bars;
}

/** @param {CallNode} path */
function pathName({ caller, callee }) {
	return caller ? functionName(callee) : 'all threads';
}

/** @type {View} */
export const flameGraphView = {
	id: 'flame-graph',
	title: 'Flame graph',
	kind: 'calls',
	showsSums: true,
	open(element) {
		const { canvas, ctx, clear } = createCanvas('Flame graph');
		const scope = el('span', 'remark');
		/** @type {ReturnType<typeof layOut>} */
		let bars = [];

		element.append(el('div', 'toolbar', scope), el('div', 'scroll padded', canvas));
		attachMouse(canvas, (x, y) => {
			const path = bars.find(
				(bar) =>
					bar.depth === Math.floor((y - TOP_AXIS_HEIGHT) / BAR_HEIGHT) &&
					x >= bar.x &&
					x < bar.x + bar.width,
			)?.path;

			return path
				? {
						title: pathName(path),
						properties: [
							['calls', path.count > 0 && countText(path.count)],
							['time', durationText(path.total)],
							['share', shareText(path.total / bars[0].path.total)],
							[
								'self time',
								durationText(
									path.total -
										sumOf([...path.callees.values()].map(({ total }) => total)),
								),
							],
						],
						onClick: () =>
							setOption(
								'path',
								ancestry(path)
									.slice(1)
									.map(({ callee }) => callee)
									.join('_'),
							),
					}
				: null;
		});
		return {
			draw() {
				const { range, text } = exactScope('calls');
				const root = range ? treeIn(range) : fullTree();
				const focus = option('path')
					.split('_')
					.reduce((path, callee) => path.callees.get(parseInt(callee)) ?? path, root);

				scope.textContent = `Time by call path in ${text}. Click a bar to zoom in on it.`;
				bars = layOut(focus, canvas.clientWidth);

				const width = clear(
					TOP_AXIS_HEIGHT + BAR_HEIGHT * (maxOf(bars.map(({ depth }) => depth)) + 1),
				);

				for (let i = 0; i <= 4; i++) {
					fillRect(ctx, theme.border, ((width - 1) * i) / 4, TOP_AXIS_HEIGHT - 8, 1, 6);
					drawText(ctx, durationText((focus.total * i) / 4), (width * i) / 4, 8, {
						align: i ? (i < 4 ? 'center' : 'right') : 'left',
					});
				}
				for (const { path, depth, x, width: maxWidth } of bars) {
					fillRect(
						ctx,
						path.caller ? pastelColour(path.callee) : GREY,
						x,
						TOP_AXIS_HEIGHT + depth * BAR_HEIGHT,
						Math.max(maxWidth - 1, 0.5),
						BAR_HEIGHT - 1,
					);
					if (maxWidth > 28)
						drawText(
							ctx,
							pathName(path),
							x + 4,
							TOP_AXIS_HEIGHT + (depth + 0.5) * BAR_HEIGHT,
							{ colour: '#000', maxWidth: maxWidth - 8 },
						);
				}
			},
		};
	},
};
