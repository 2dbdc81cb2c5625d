// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Time by path of calls, summed over all threads.

import { overlapping } from '../core/coverage.js';
import { detailOf, once } from '../core/data.js';
import { countText, durationText, shareText } from '../core/format.js';
import { option, setOption } from '../core/state.js';
import { maxOf, sumOf } from '../core/sums.js';
import { box, surface, write } from '../draw/canvas.js';
import { GREY, theme, tint } from '../draw/colours.js';
import { el } from '../draw/dom.js';
import { pointAt } from '../draw/gestures.js';
import { calleeName, profile } from './profile.js';
import { scopeOf } from './view.js';

/** @typedef {{callee: number, count: number, total: number, caller?: Path, callees: Map<number, Path>}} Path */

const BAR = 19, AXIS = 24;

/** @returns {Path} */
const newRoot = () => ({ callee: -1, count: 0, total: 0, callees: new Map() });

/**
 * @param {Path} caller
 * @param {number} callee
 * @param {number} count
 * @param {number} total
 */
function addPath(caller, callee, count, total) {
	const path = caller.callees.get(callee) ?? { callee, count: 0, total: 0, caller, callees: new Map() };

	caller.callees.set(callee, path);
	path.count += count;
	path.total += total;
	if (!caller.caller) caller.total += total;
	return path;
}

const wholeTree = once(() => {
	const root = newRoot(), paths = new Map();

	for (const { number, caller, callee, count, total } of profile.paths) {
		const above = caller === null ? root : paths.get(caller);

		if (above) paths.set(number, addPath(above, callee, count, total));
	}
	return root;
});

/** @param {import('../core/coverage.js').Range} range */
function treeIn([from, to]) {
	const root = newRoot(), stacks = new Map();
	const calls = overlapping(detailOf('calls').rows, [from, to]).sort((a, b) => a.time - b.time || a.depth - b.depth);

	for (const { thread, depth, callee, time, duration } of calls) {
		const stack = stacks.get(thread) ?? [root];

		stack[depth + 1] = addPath(stack[depth] ?? root, callee, 1, Math.min(time + duration, to) - Math.max(time, from));
		stacks.set(thread, stack);
	}
	return root;
}

/**
 * From the outermost call to that one.
 * @param {Path} path
 * @returns {Path[]}
 */
function lineOf(path) {
	return path.caller ? [...lineOf(path.caller), path] : [path];
}

/**
 * The bars of `focus`, which takes the whole width, of its callers, and of all below it that can be seen.
 * @param {Path} focus
 * @param {number} width
 */
function layOut(focus, width) {
	const bars = lineOf(focus).map((path, depth) => ({ path, depth, x: 0, width }));

	for (let i = bars.length - 1; i < bars.length; i++) {
		let { x } = bars[i];

		for (const path of [...bars[i].path.callees.values()].sort((a, b) => b.total - a.total)) {
			const bar = { path, depth: bars[i].depth + 1, x, width: (width * path.total) / focus.total };

			if (bar.width >= 0.5) bars.push(bar);
			x += bar.width;
		}
	}
	return bars;
}

/** @param {Path} path */
function pathName({ caller, callee }) {
	return caller ? calleeName(callee) : 'all threads';
}

/** @type {import('./view.js').View} */
export const flameGraphView = {
	id: 'flame-graph',
	title: 'Flame graph',
	kind: 'calls',
	sums: true,
	open(element) {
		const { canvas, pen, clear } = surface('Flame graph'), scope = el('span', 'remark');
		/** @type {ReturnType<typeof layOut>} */
		let bars = [];

		element.append(el('div', 'tools', scope), el('div', 'scroll sheet', canvas));
		pointAt(canvas, (x, y) => {
			const path = bars.find((bar) => bar.depth === Math.floor((y - AXIS) / BAR) && x >= bar.x && x < bar.x + bar.width)?.path;

			return path ? {
				title: pathName(path),
				facts: [['calls', path.count > 0 && countText(path.count)], ['time', durationText(path.total)], ['share', shareText(path.total / bars[0].path.total)],
					['in itself', durationText(path.total - sumOf([...path.callees.values()].map(({ total }) => total)))]],
				pick: () => setOption('path', lineOf(path).slice(1).map(({ callee }) => callee).join('_')),
			} : null;
		});
		return {
			draw() {
				const { range, text } = scopeOf('calls'), root = range ? treeIn(range) : wholeTree();
				const focus = option('path').split('_').reduce((path, callee) => path.callees.get(parseInt(callee)) ?? path, root);

				scope.textContent = `Time in each path of calls, in ${text}. Click a bar to widen it.`;
				bars = layOut(focus, canvas.clientWidth);

				const width = clear(AXIS + BAR * (maxOf(bars.map(({ depth }) => depth)) + 1));

				for (let i = 0; i <= 4; i++) {
					box(pen, theme.rule, ((width - 1) * i) / 4, AXIS - 8, 1, 6);
					write(pen, durationText((focus.total * i) / 4), (width * i) / 4, 8, { align: i ? (i < 4 ? 'center' : 'right') : 'left' });
				}
				for (const { path, depth, x, width: room } of bars) {
					box(pen, path.caller ? tint(path.callee) : GREY, x, AXIS + depth * BAR, Math.max(room - 1, 0.5), BAR - 1);
					if (room > 28) write(pen, pathName(path), x + 4, AXIS + (depth + 0.5) * BAR, { colour: '#000', room: room - 8 });
				}
			},
		};
	},
};
