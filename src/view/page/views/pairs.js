// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Some measures by sender and receiver: a matrix, and a table.

import { option, setOption } from '../core/state.js';
import { maxOf } from '../core/sums.js';
import { box, roundStep, surface, write } from '../draw/canvas.js';
import { shade, theme } from '../draw/colours.js';
import { button, el } from '../draw/dom.js';
import { pointAt } from '../draw/gestures.js';
import { table } from '../draw/table.js';
import { job } from './job.js';

/**
 * @template Cell
 * @typedef {{id: string, title: string, value: (cell: Cell) => number | null, text: (value: number | null) => string}} Measure
 */

const LEFT = 64, TOP = 42, KEY_HEIGHT = 44;

export const blockOf = (/** @type {number} */ lane) => Math.floor(lane / job.block);
const numberOf = (/** @type {number} */ lane) => String(job.lanes[lane].rank ?? job.lanes[lane].pid ?? '?');

/** @param {number} block */
function blockName(block) {
	const first = block * job.block, last = Math.min(first + job.block, job.lanes.length - 1) - 1;

	return last > first ? `${job.lanes[first].name} to ${numberOf(last)}` : job.lanes[first].name;
}

/**
 * @param {import('../draw/canvas.js').Pen} pen
 * @param {number} side in cells
 * @param {number} size of a cell
 */
function drawAxes(pen, side, size) {
	const unit = job.lanes[0].rank === null ? 'pid' : 'rank', every = Math.max(roundStep(44 / size), 1);

	write(pen, `receiver's ${unit}`, LEFT + (side * size) / 2, 10, { align: 'center', colour: theme.ink });
	pen.save();
	pen.rotate(-Math.PI / 2);
	write(pen, `sender's ${unit}`, -TOP - (side * size) / 2, 8, { align: 'center', colour: theme.ink });
	pen.restore();
	for (let i = 0; i < side; i += every) {
		write(pen, numberOf(i * job.block), LEFT + (i + 0.5) * size, TOP - 10, { align: 'center' });
		write(pen, numberOf(i * job.block), LEFT - 6, TOP + (i + 0.5) * size, { align: 'right' });
	}
}

/**
 * @template {{from: number, to: number}} Cell
 * @param {import('../draw/canvas.js').Pen} pen
 * @param {Cell[]} cells
 * @param {Measure<Cell>} measure
 * @param {number} side
 * @param {number} size
 */
function drawCells(pen, cells, { value, text }, side, size) {
	const known = cells.flatMap((cell) => value(cell) ?? []), most = maxOf(known), least = known.reduce((low, each) => Math.min(low, each), most);
	const length = side * size, gap = Number(size > 8), y = TOP + length + 12;

	box(pen, theme.panel, LEFT, TOP, length, length);
	for (const cell of cells) {
		const share = most > least ? Math.log(((value(cell) ?? least) + 1) / (least + 1)) / Math.log((most + 1) / (least + 1)) : 1;
		const left = LEFT + cell.to * size, top = TOP + cell.from * size;

		box(pen, value(cell) === null ? theme.rule : shade(share), left, top, size - gap, size - gap);
		if (size > 56) write(pen, text(value(cell)), left + size / 2, top + size / 2, { align: 'center', colour: share > 0.55 === (theme.name === 'dark') ? '#000' : '#fff' });
	}
	if (!known.length) return;
	for (let x = 0; x < length; x += 2) box(pen, shade(most > least ? x / length : 1), LEFT + x, y, 2, 10);
	write(pen, text(least), LEFT, y + 20);
	write(pen, 'logarithmic', LEFT + length / 2, y + 20, { align: 'center' });
	write(pen, text(most), LEFT + length, y + 20, { align: 'right' });
}

/**
 * @template {{from: number, to: number}} Cell
 * @param {HTMLElement} root
 * @param {Measure<Cell>[]} measures
 * @param {Cell[]} all of the whole time
 * @param {() => {now: Cell[], text: string}} current those to show, and what they are of
 * @param {(cell: Cell) => void} [pick]
 * @returns {import('./view.js').Opened}
 */
export function openPairs(root, measures, all, current, pick) {
	const { canvas, pen, clear } = surface('Matrix'), scope = el('span', 'remark');
	const side = Math.max(blockOf(job.lanes.length - 2), ...all.map(({ from, to }) => Math.max(from, to))) + 1;
	const buttons = measures.map(({ id, title }) => button(title, () => setOption('measure', id)));
	const pairs = table('Pairs', [{ title: 'from', value: ({ from }) => blockName(from) }, { title: 'to', value: ({ to }) => blockName(to) }, ...measures],
		{ sortBy: 2, pick });
	const scroller = el('div', 'scroll sheet', el('div', 'columns', el('div', {}, canvas), pairs.element));
	/** @type {Cell[]} */
	let cells = [];
	let size = 1;

	pairs.element.style.flexBasis = '560px';
	root.append(el('div', 'tools', 'Colour by', ...buttons, scope), scroller);
	pointAt(canvas, (x, y) => {
		const cell = cells.find(({ from, to }) => from === Math.floor((y - TOP) / size) && to === Math.floor((x - LEFT) / size));

		return cell ? {
			title: `${blockName(cell.from)} \u2192 ${blockName(cell.to)}`,
			facts: measures.map(({ title, value, text }) => [title, text(value(cell))]),
			pick: pick && (() => pick(cell)),
		} : null;
	});
	return {
		draw() {
			const { now, text } = current(), measure = measures.find(({ id }) => id === option('measure')) ?? measures[0];

			if (now !== cells) pairs.show((cells = now));
			scope.textContent = `${text}${job.block > 1 ? `; a row or a column is ${job.block} ranks` : ''}`;
			buttons.forEach((each, i) => (each.ariaPressed = String(measures[i] === measure)));
			size = Math.max(Math.floor(Math.min(canvas.clientWidth - LEFT, scroller.clientHeight - TOP - KEY_HEIGHT - 16) / side), 3);
			clear(TOP + side * size + KEY_HEIGHT);
			drawAxes(pen, side, size);
			drawCells(pen, cells, measure, side, size);
		},
	};
}
