// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// A table that sorts by any column, and shows its first rows until it is asked for more.

import { counted } from '../core/format.js';
import { button, el, fill } from './dom.js';

/**
 * A column without `text` holds text itself.
 * @template Row
 * @typedef {{title: string, value: (row: Row) => number | string | null, text?: (value: number | null) => string}} Column
 */

const STEP = 50;

/**
 * @template Row
 * @param {string} name
 * @param {Column<Row>[]} columns
 * @param {{sortBy?: number, rises?: boolean, pick?: (row: Row) => void}} [manner] with no `sortBy`, rows keep their order
 */
export function table(name, columns, { sortBy = -1, rises = false, pick } = {}) {
	const body = el('tbody'), more = el('p');
	const heads = columns.map(({ title, text }, i) => el('th', text ? '' : 'text', button(title, () => {
		rises = sortBy === i ? !rises : !text;
		sortBy = i;
		show(all);
	})));
	/** @type {Row[]} */
	let all = [];
	let limit = STEP;

	/** @type {(a: Row, b: Row) => number} */
	const inOrder = (a, b) => {
		const first = columns[sortBy].value(a) ?? -Infinity, second = columns[sortBy].value(b) ?? -Infinity;

		return (first < second ? -1 : first > second ? 1 : 0) * (rises ? 1 : -1);
	};

	/** @param {Row} row */
	function line(row) {
		const element = el('tr', {}, ...columns.map(({ value, text }) => {
			const cell = value(row), shown = text ? text(/** @type {number | null} */ (cell)) : String(cell ?? '');

			return el('td', { className: text ? '' : 'text', title: String(cell ?? '') }, shown);
		}));

		if (pick) {
			element.tabIndex = 0;
			element.onclick = () => pick(row);
			element.onkeydown = ({ key }) => void (key === 'Enter' && pick(row));
		}
		return element;
	}

	/** @param {Row[]} rows */
	function show(rows) {
		all = sortBy < 0 ? rows : [...rows].sort(inOrder);
		heads.forEach((head, i) => (head.ariaSort = i !== sortBy ? null : rises ? 'ascending' : 'descending'));
		fill(body, ...all.slice(0, limit).map(line));
		fill(more, all.length > limit && button(`Show more of the ${counted(all.length, 'row')}`, () => {
			limit *= 4;
			show(all);
		}), !all.length && el('span', 'remark', 'None in this time.'));
	}

	return { element: el('div', {}, el('table', { ariaLabel: name }, el('thead', {}, el('tr', {}, ...heads)), body), more), show };
}
