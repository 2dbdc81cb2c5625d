// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// A table that the user can sort by any column. It shows its first rows, and a button for more.

import { countedNoun } from '../core/format.js';
import { button, el, setChildren } from './dom.js';

/**
 * One column of a table.
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => number | string | null} value The value to sort by, which is also the
 *   cell's tooltip.
 * @property {(value: number | null) => string} [text] Formats a numeric value. Without it, the
 *   value is shown as left-aligned text.
 */

const INITIAL_ROWS = 50;

/**
 * Returns the table's element, and a function that sets its rows.
 * @template Row
 * @param {string} name The table's name for screen readers.
 * @param {Column<Row>[]} columns
 * @param {{sortBy?: number, ascending?: boolean, onClick?: (row: Row) => void}} [options] `sortBy`
 *   is the index of the column to sort by at first. Without it, the rows keep their order.
 */
export function table(name, columns, { sortBy = -1, ascending = false, onClick } = {}) {
	const body = el('tbody');
	const footer = el('p');
	const headers = columns.map(({ title, text }, i) =>
		el(
			'th',
			text ? '' : 'text',
			button(title, () => {
				ascending = sortBy === i ? !ascending : !text;
				sortBy = i;
				show(sortedRows);
			}),
		),
	);
	/** @type {Row[]} */
	let sortedRows = [];
	let limit = INITIAL_ROWS;

	/** @type {(a: Row, b: Row) => number} */
	const compareRows = (a, b) => {
		const first = columns[sortBy].value(a) ?? -Infinity;
		const second = columns[sortBy].value(b) ?? -Infinity;

		return (first < second ? -1 : first > second ? 1 : 0) * (ascending ? 1 : -1);
	};

	/** @param {Row} row */
	function rowElement(row) {
		const element = el(
			'tr',
			{},
			...columns.map(({ value, text }) => {
				const cell = value(row);
				const shown = text ? text(/** @type {number | null} */ (cell)) : String(cell ?? '');

				return el(
					'td',
					{ className: text ? '' : 'text', title: String(cell ?? '') },
					shown,
				);
			}),
		);

		if (onClick) {
			element.tabIndex = 0;
			element.onclick = () => onClick(row);
			element.onkeydown = ({ key }) => {
				if (key === 'Enter') onClick(row);
			};
		}
		return element;
	}

	/** @param {Row[]} rows */
	function show(rows) {
		sortedRows = sortBy < 0 ? rows : [...rows].sort(compareRows);
		headers.forEach(
			(head, i) =>
				(head.ariaSort = i !== sortBy ? null : ascending ? 'ascending' : 'descending'),
		);
		setChildren(body, ...sortedRows.slice(0, limit).map(rowElement));
		setChildren(
			footer,
			sortedRows.length > limit &&
				button(`Show more (${countedNoun(sortedRows.length, 'row')} in total)`, () => {
					limit *= 4;
					show(sortedRows);
				}),
			!sortedRows.length && el('span', 'remark', 'Nothing in this range.'),
		);
	}

	return {
		element: el(
			'div',
			{},
			el('table', { ariaLabel: name }, el('thead', {}, el('tr', {}, ...headers)), body),
			footer,
		),
		show,
	};
}
