// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The layout that the Matrix and Peers views share: a heat map by sender and receiver, and a table
// of the same cells. In a large job, a row or column is a block of `job.block` lanes.

import { option, setOption } from '../core/state.js';
import { maxOf } from '../core/sums.js';
import { createCanvas, drawText, fillRect, roundStep } from '../draw/canvas.js';
import { heatColour, theme } from '../draw/colours.js';
import { button, el } from '../draw/dom.js';
import { attachMouse } from '../draw/mouse.js';
import { table } from '../draw/table.js';
import { job } from './job.js';

/** @import {Context} from '../draw/canvas.js' */
/** @import {ViewInstance} from './view.js' */

/**
 * A quantity that can colour the cells. It is also a column of the table.
 * @template Cell
 * @typedef {object} Measure
 * @property {string} id The value of `measure` in the URL, which is empty for the default.
 * @property {string} title
 * @property {(cell: Cell) => number | null} value
 * @property {(value: number | null) => string} text
 */

const LEFT = 64;
const TOP = 42;
const LEGEND_HEIGHT = 44;

export const blockOf = (/** @type {number} */ lane) => Math.floor(lane / job.block);
const axisLabel = (/** @type {number} */ lane) =>
	String(job.lanes[lane].rank ?? job.lanes[lane].pid ?? '?');

/** @param {number} block */
function blockName(block) {
	const first = block * job.block;
	const last = Math.min(first + job.block, job.lanes.length - 1) - 1;

	return last > first ? `${job.lanes[first].name} to ${axisLabel(last)}` : job.lanes[first].name;
}

/**
 * @param {Context} ctx
 * @param {number} side The number of rows, and of columns.
 * @param {number} cellSize In pixels.
 */
function drawAxes(ctx, side, cellSize) {
	const unit = job.lanes[0].rank === null ? 'pid' : 'rank';
	const labelStep = Math.max(roundStep(44 / cellSize), 1);

	drawText(ctx, `receiver's ${unit}`, LEFT + (side * cellSize) / 2, 10, {
		align: 'center',
		colour: theme.foreground,
	});
	ctx.save();
	ctx.rotate(-Math.PI / 2);
	drawText(ctx, `sender's ${unit}`, -TOP - (side * cellSize) / 2, 8, {
		align: 'center',
		colour: theme.foreground,
	});
	ctx.restore();
	for (let i = 0; i < side; i += labelStep) {
		drawText(ctx, axisLabel(i * job.block), LEFT + (i + 0.5) * cellSize, TOP - 10, {
			align: 'center',
		});
		drawText(ctx, axisLabel(i * job.block), LEFT - 6, TOP + (i + 0.5) * cellSize, {
			align: 'right',
		});
	}
}

/**
 * Draws the cells on a logarithmic colour scale, and the scale's legend below them.
 * @template {{from: number, to: number}} Cell
 * @param {Context} ctx
 * @param {Cell[]} cells
 * @param {Measure<Cell>} measure
 * @param {number} side
 * @param {number} cellSize
 */
function drawCells(ctx, cells, { value, text }, side, cellSize) {
	const known = cells.flatMap((cell) => value(cell) ?? []);
	const max = maxOf(known);
	const min = known.reduce((low, each) => Math.min(low, each), max);
	const length = side * cellSize;
	const gap = Number(cellSize > 8);
	const y = TOP + length + 12;

	fillRect(ctx, theme.panel, LEFT, TOP, length, length);
	for (const cell of cells) {
		const fraction =
			max > min
				? Math.log(((value(cell) ?? min) + 1) / (min + 1)) / Math.log((max + 1) / (min + 1))
				: 1;
		const left = LEFT + cell.to * cellSize;
		const top = TOP + cell.from * cellSize;

		fillRect(
			ctx,
			value(cell) === null ? theme.border : heatColour(fraction),
			left,
			top,
			cellSize - gap,
			cellSize - gap,
		);
		if (cellSize > 56)
			drawText(ctx, text(value(cell)), left + cellSize / 2, top + cellSize / 2, {
				align: 'center',
				colour: fraction > 0.55 === (theme.name === 'dark') ? '#000' : '#fff',
			});
	}
	if (!known.length) return;
	for (let x = 0; x < length; x += 2)
		fillRect(ctx, heatColour(max > min ? x / length : 1), LEFT + x, y, 2, 10);
	drawText(ctx, text(min), LEFT, y + 20);
	drawText(ctx, 'logarithmic', LEFT + length / 2, y + 20, { align: 'center' });
	drawText(ctx, text(max), LEFT + length, y + 20, { align: 'right' });
}

/**
 * @template {{from: number, to: number}} Cell
 * @param {HTMLElement} root
 * @param {Measure<Cell>[]} measures
 * @param {Cell[]} allCells The cells of the full range, which determine the matrix's size.
 * @param {() => {cells: Cell[], text: string}} currentCells Returns the cells to show now, and a
 *   caption for them.
 * @param {(cell: Cell) => void} [onClick]
 * @returns {ViewInstance}
 */
export function openPairMatrix(root, measures, allCells, currentCells, onClick) {
	const { canvas, ctx, clear } = createCanvas('Matrix');
	const scope = el('span', 'remark');
	const side =
		Math.max(
			blockOf(job.lanes.length - 2),
			...allCells.map(({ from, to }) => Math.max(from, to)),
		) + 1;
	const buttons = measures.map(({ id, title }) => button(title, () => setOption('measure', id)));
	const pairs = table(
		'Pairs',
		[
			{ title: 'from', value: ({ from }) => blockName(from) },
			{ title: 'to', value: ({ to }) => blockName(to) },
			...measures,
		],
		{ sortBy: 2, onClick },
	);
	const scroller = el(
		'div',
		'scroll padded',
		el('div', 'columns', el('div', {}, canvas), pairs.element),
	);
	/** @type {Cell[]} */
	let shownCells = [];
	let cellSize = 1;

	pairs.element.style.flexBasis = '560px';
	root.append(el('div', 'toolbar', 'Colour by', ...buttons, scope), scroller);
	attachMouse(canvas, (x, y) => {
		const cell = shownCells.find(
			({ from, to }) =>
				from === Math.floor((y - TOP) / cellSize) &&
				to === Math.floor((x - LEFT) / cellSize),
		);

		return cell
			? {
					title: `${blockName(cell.from)} \u2192 ${blockName(cell.to)}`,
					properties: measures.map(({ title, value, text }) => [
						title,
						text(value(cell)),
					]),
					onClick: onClick && (() => onClick(cell)),
				}
			: null;
	});
	return {
		draw() {
			const { cells, text } = currentCells();
			const measure = measures.find(({ id }) => id === option('measure')) ?? measures[0];

			if (cells !== shownCells) pairs.show((shownCells = cells));
			scope.textContent = `${text}${job.block > 1 ? `; each row and column covers ${job.block} ranks` : ''}`;
			buttons.forEach((each, i) => (each.ariaPressed = String(measures[i] === measure)));
			cellSize = Math.max(
				Math.floor(
					Math.min(
						canvas.clientWidth - LEFT,
						scroller.clientHeight - TOP - LEGEND_HEIGHT - 16,
					) / side,
				),
				3,
			);
			clear(TOP + side * cellSize + LEGEND_HEIGHT);
			drawAxes(ctx, side, cellSize);
			drawCells(ctx, shownCells, measure, side, cellSize);
		},
	};
}
