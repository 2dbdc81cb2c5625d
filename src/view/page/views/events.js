// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The Events view: a table of the events in the visible range, with searches and filters. A search
// highlights the events that match, and a filter hides all others. Only the rows on the screen
// exist as DOM elements.

import { hasFullDetail, lowerBound } from '../core/coverage.js';
import { detailOf } from '../core/data.js';
import { countText, countedNoun } from '../core/format.js';
import { option, redraw, select, selectionRange, setOption, state } from '../core/state.js';
import { button, cachedRenderer, el, setChildren } from '../draw/dom.js';
import {
	EVENT_COLUMNS,
	highlighted,
	matchesAll,
	parseConditions,
	parsePattern,
} from './event-search.js';

/** @import {Event} from '../core/data-types.js' */
/** @import {Condition} from './event-search.js' */
/** @import {View} from './view.js' */

/** In pixels. It must equal the height of an event's row in style.css. */
const ROW_HEIGHT = 22;
/** The greatest height, in pixels, that every browser can scroll through. */
const SCROLL_MAX = 1e7;

export function selectedEvent() {
	return option('event') ? detailOf('events').rows[Number(option('event'))] : undefined;
}

/**
 * Returns each column's ID with the text of its search box.
 * @returns {[string, string][]}
 */
const searches = () => EVENT_COLUMNS.map(({ id }) => [id, option(`find-${id}`)]);

/**
 * Returns each filter as a column's ID and a regular expression.
 * @returns {[string, string][]}
 */
const filters = () =>
	state.options
		.getAll('filter')
		.map((text) => [text.split(':', 1)[0], text.slice(text.indexOf(':') + 1)]);

/** @param {[string, string][]} pairs */
function setFilters(pairs) {
	setOption('filter', '');
	for (const [id, text] of pairs) state.options.append('filter', `${id}:${text}`);
}

/** Turns the valid searches into filters, and clears their boxes. */
function filterBySearch() {
	const pairs = searches().filter(([, text]) => text && parsePattern(text));

	setFilters([...filters(), ...pairs]);
	for (const [id] of pairs) setOption(`find-${id}`, '');
}

/**
 * Returns a function that lists the events that match all of the conditions from `getPairs`. It
 * scans the events again only when the conditions have changed.
 * @param {() => [string, string][]} getPairs
 */
function cachedFilter(getPairs) {
	/** @type {{key: string, rows: Event[]} | undefined} */
	let last;

	return () => {
		const key = JSON.stringify(getPairs());
		const conditions = parseConditions(getPairs());

		if (last?.key !== key)
			last = {
				key,
				rows: detailOf('events').rows.filter((event) => matchesAll(event, conditions)),
			};
		return last.rows;
	};
}

const filteredEvents = cachedFilter(filters);
const matchingEvents = cachedFilter(() => [...filters(), ...searches()]);

/**
 * @param {Event[]} rows
 * @returns {[number, number]} The index of the first row in the visible range, and the index after
 *   the last.
 */
function visibleIndexes(rows) {
	return [lowerBound(rows, state.range[0]), lowerBound(rows, Math.floor(state.range[1]) + 1)];
}

/**
 * @param {Event} event
 * @param {boolean} extend Whether to extend the selection to the event, instead of replacing it.
 */
function selectEvent(event, extend) {
	const { rows } = detailOf('events');

	setOption('message', '');
	setOption('event', String(rows.indexOf(event, lowerBound(rows, event.time))));
	select([extend && state.selection ? state.selection[0] : event.time, event.time]);
}

/**
 * Selects the event that is `step` rows after the selected event, staying within the visible range.
 * If no event is selected, it counts from the start of the selection.
 * @param {Event[]} rows
 * @param {number} step
 * @param {{wraps?: boolean, extend?: boolean}} options
 */
function moveSelection(rows, step, { wraps = false, extend = false }) {
	const [first, end] = visibleIndexes(rows);
	const selected = selectedEvent();
	const count = end - first;
	const selectedIndex = selected ? rows.indexOf(selected) : -1;
	const next = Math.max(lowerBound(rows, selected?.time ?? selectionRange()?.[0] ?? 0), first);
	const index = (selectedIndex < 0 ? next - Number(step > 0) : selectedIndex) + step - first;

	if (count)
		selectEvent(
			rows[
				first +
					(wraps
						? ((index % count) + count) % count
						: Math.min(Math.max(index, 0), count - 1))
			],
			extend,
		);
}

/** @param {number} step */
function findNext(step) {
	moveSelection(matchingEvents(), step, { wraps: true });
}

/** @param {(typeof EVENT_COLUMNS)[number]} column */
function searchBox({ id, title }) {
	const input = el('input', {
		type: 'search',
		id: `find-${id}`,
		ariaLabel: `Search ${title}`,
		spellcheck: false,
		placeholder: id === 'contents' ? 'regular expression' : '',
	});

	input.oninput = () => setOption(input.id, input.value);
	input.onkeydown = ({ key, shiftKey, ctrlKey, metaKey }) => {
		if (key === 'Enter' && (ctrlKey || metaKey)) filterBySearch();
		else if (key === 'Enter') findNext(shiftKey ? -1 : 1);
	};
	return input;
}

/**
 * @param {Event[]} rows
 * @param {number} index
 * @param {Condition[]} conditions The searches, whose matches are highlighted.
 */
function eventRow(rows, index, conditions) {
	const event = rows[index];
	const [from, to] = selectionRange() ?? [0, -1];
	const matches = matchesAll(event, conditions);
	const followsGap = index > 0 && !hasFullDetail('events', [rows[index - 1].time, event.time]);

	return el(
		'div',
		{
			className: followsGap ? 'event after-gap' : 'event',
			title: followsGap ? 'Some events before this row are left out of the page' : '',
			role: 'row',
			ariaRowIndex: String(index + 1),
			ariaSelected: String(event.time >= from && event.time <= to),
			ariaCurrent: String(event === selectedEvent()),
			onclick: ({ shiftKey }) => selectEvent(event, shiftKey),
		},
		...EVENT_COLUMNS.map((column) =>
			el(
				'span',
				{ role: 'gridcell' },
				...highlighted(
					column.text(event),
					matches
						? conditions.find((each) => each.column === column)?.pattern
						: undefined,
				),
			),
		),
	);
}

/** Returns the table's scrolling body. It scrolls to the selection whenever that changes. */
function eventList() {
	const body = el('div', 'sticky');
	const spacer = el('div');
	const render = cachedRenderer(body);
	const element = el(
		'div',
		{ className: 'scroll', role: 'grid', ariaLabel: 'Events', tabIndex: 0, onscroll: redraw },
		body,
		spacer,
	);
	const visibleRowCount = () => Math.max(Math.floor(element.clientHeight / ROW_HEIGHT), 1);
	let lastFocus = '';

	function draw() {
		const rows = filteredEvents();
		const [first, end] = visibleIndexes(rows);
		const hidden = Math.max(end - first - visibleRowCount(), 0);
		const step = Math.min(ROW_HEIGHT, SCROLL_MAX / hidden);
		const selected = selectedEvent();
		const focus = JSON.stringify([option('event'), state.selection, first]);
		const top = () => first + Math.min(Math.round(element.scrollTop / step), hidden);

		body.style.height = `${element.clientHeight}px`;
		spacer.style.height = `${hidden * step}px`;
		if (lastFocus !== focus && state.selection) {
			const index =
				selected?.time === state.selection[1]
					? rows.indexOf(selected)
					: lowerBound(rows, Math.min(...state.selection));

			if (index >= 0 && (index < top() || index >= top() + visibleRowCount()))
				element.scrollTop = (index - first - (visibleRowCount() >> 1)) * step;
		}
		lastFocus = focus;
		render([top(), end, visibleRowCount(), focus, filters(), searches()], () =>
			Array.from({ length: Math.min(visibleRowCount(), end - top()) }, (_, i) =>
				eventRow(rows, top() + i, parseConditions(searches())),
			),
		);
	}

	return { element, visibleRowCount, draw };
}

/** Returns the number of events in the visible range, and of the matches among them. */
function statusText() {
	const [first, end] = visibleIndexes(filteredEvents());
	const [firstMatch, endMatch] = visibleIndexes(matchingEvents());
	const index = matchingEvents().indexOf(/** @type {Event} */ (selectedEvent()), firstMatch);
	const total = `${countedNoun(end - first, 'event')}${hasFullDetail('events', state.range) ? '' : ' on this page'}`;

	if (!parseConditions(searches()).length) return total;
	return `${index >= 0 && index < endMatch ? `Match ${countText(index - firstMatch + 1)} of` : 'Matches:'} ${countText(endMatch - firstMatch)}, in ${total}`;
}

/** @type {View} */
export const eventsView = {
	id: 'events',
	title: 'Events',
	kind: 'events',
	open(root) {
		const inputs = EVENT_COLUMNS.map(searchBox);
		const list = eventList();
		const filterButtons = el('span', 'legend');
		const renderFilters = cachedRenderer(filterButtons);
		const status = el('span', { className: 'remark', id: 'event-count' });
		const buttons = [
			button('Previous', () => findNext(-1), 'Shift + Enter, or p'),
			button('Next', () => findNext(1), 'Enter, or n'),
			button('Keep only matches', filterBySearch, 'Ctrl + Enter'),
		];

		root.append(
			el('div', 'toolbar', ...buttons, filterButtons, el('span', 'spacer'), status),
			el(
				'div',
				'event heading',
				...EVENT_COLUMNS.map(({ title }, i) => el('label', {}, title, inputs[i])),
			),
			list.element,
		);
		return {
			draw() {
				for (const input of inputs) {
					if (input.value !== option(input.id)) input.value = option(input.id);
					input.ariaInvalid = String(!parsePattern(input.value));
				}
				for (const each of buttons) each.disabled = !parseConditions(searches()).length;
				renderFilters(filters(), () =>
					filters().map(([id, text], i) =>
						button(
							`${id}: ${text} \u00d7`,
							() => setFilters(filters().filter((_, other) => other !== i)),
							'Remove this filter',
						),
					),
				);
				setChildren(
					status,
					inputs.every(({ value }) => parsePattern(value))
						? statusText()
						: 'Invalid regular expression',
				);
				list.draw();
			},
			key({ key, shiftKey }) {
				const step = {
					ArrowDown: 1,
					ArrowUp: -1,
					PageDown: list.visibleRowCount(),
					PageUp: -list.visibleRowCount(),
				}[key];

				if (step) moveSelection(filteredEvents(), step, { extend: shiftKey });
				else if (key === 'n' || key === 'p') findNext(key === 'n' ? 1 : -1);
				else return false;
				return true;
			},
		};
	},
};
