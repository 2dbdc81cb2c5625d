// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The table of the events in the time shown. Only the rows in sight are elements.

import { covers, placeOf } from '../core/coverage.js';
import { detailOf } from '../core/data.js';
import { countText, counted } from '../core/format.js';
import { option, redraw, select, selected, setOption, state } from '../core/state.js';
import { button, el, fill, refiller } from '../draw/dom.js';
import { EVENT_COLUMNS, conditionsOf, highlighted, meets, patternOf } from './search.js';

/** @import {Event} from '../core/data.js' */

/** As in the style sheet; the most that every browser scrolls. */
const ROW_HEIGHT = 22, SCROLL_MAX = 1e7;

export function chosenEvent() {
	return option('event') ? detailOf('events').rows[Number(option('event'))] : undefined;
}

/** @returns {[string, string][]} */
const searches = () => EVENT_COLUMNS.map(({ id }) => [id, option(`find-${id}`)]);

/** @returns {[string, string][]} */
const filters = () => state.options.getAll('filter').map((text) => [text.split(':', 1)[0], text.slice(text.indexOf(':') + 1)]);

/** @param {[string, string][]} pairs */
function setFilters(pairs) {
	setOption('filter', '');
	for (const [id, text] of pairs) state.options.append('filter', `${id}:${text}`);
}

function filterBySearch() {
	const pairs = searches().filter(([, text]) => text && patternOf(text));

	setFilters([...filters(), ...pairs]);
	for (const [id] of pairs) setOption(`find-${id}`, '');
}

/**
 * Returns a function that gives the events that meet those conditions, searching anew only when they change.
 * @param {() => [string, string][]} pairsOf
 */
function sieve(pairsOf) {
	/** @type {{key: string, rows: Event[]} | undefined} */
	let last;

	return () => {
		const key = JSON.stringify(pairsOf()), conditions = conditionsOf(pairsOf());

		if (last?.key !== key) last = { key, rows: detailOf('events').rows.filter((event) => meets(event, conditions)) };
		return last.rows;
	};
}

const passing = sieve(filters), matching = sieve(() => [...filters(), ...searches()]);

/**
 * @param {Event[]} rows
 * @returns {[number, number]} the places of the first that is in the time shown, and after the last
 */
function shownOf(rows) {
	return [placeOf(rows, state.range[0]), placeOf(rows, Math.floor(state.range[1]) + 1)];
}

/**
 * @param {Event} event
 * @param {boolean} extend the selection
 */
function chooseEvent(event, extend) {
	const { rows } = detailOf('events');

	setOption('message', '');
	setOption('event', String(rows.indexOf(event, placeOf(rows, event.time))));
	select([extend && state.selection ? state.selection[0] : event.time, event.time]);
}

/**
 * Goes from the chosen event, or else from the selection, to another of `rows`.
 * @param {Event[]} rows
 * @param {number} step
 * @param {{wraps?: boolean, extend?: boolean}} manner
 */
function move(rows, step, { wraps = false, extend = false }) {
	const [first, end] = shownOf(rows), chosen = chosenEvent(), count = end - first;
	const here = chosen ? rows.indexOf(chosen) : -1, next = Math.max(placeOf(rows, chosen?.time ?? selected()?.[0] ?? 0), first);
	const place = (here < 0 ? next - Number(step > 0) : here) + step - first;

	if (count) chooseEvent(rows[first + (wraps ? ((place % count) + count) % count : Math.min(Math.max(place, 0), count - 1))], extend);
}

/** @param {number} step */
function findNext(step) {
	move(matching(), step, { wraps: true });
}

/** @param {(typeof EVENT_COLUMNS)[number]} column */
function searchBox({ id, title }) {
	const input = el('input', { type: 'search', id: `find-${id}`, ariaLabel: `Search ${title}`, spellcheck: false, placeholder: id === 'contents' ? 'regular expression' : '' });

	input.oninput = () => setOption(input.id, input.value);
	input.onkeydown = ({ key, shiftKey, ctrlKey, metaKey }) => {
		if (key === 'Enter' && (ctrlKey || metaKey)) filterBySearch();
		else if (key === 'Enter') findNext(shiftKey ? -1 : 1);
	};
	return input;
}

/**
 * @param {Event[]} rows
 * @param {number} place
 * @param {import('./search.js').Condition[]} conditions
 */
function eventRow(rows, place, conditions) {
	const event = rows[place], [from, to] = selected() ?? [0, -1], matches = meets(event, conditions);
	const followsGap = place > 0 && !covers('events', [rows[place - 1].time, event.time]);

	return el('div', {
		className: followsGap ? 'event after-gap' : 'event',
		title: followsGap ? 'The page leaves out events before this one' : '',
		role: 'row',
		ariaRowIndex: String(place + 1),
		ariaSelected: String(event.time >= from && event.time <= to),
		ariaCurrent: String(event === chosenEvent()),
		onclick: ({ shiftKey }) => chooseEvent(event, shiftKey),
	}, ...EVENT_COLUMNS.map((column) => el('span', { role: 'gridcell' },
		...highlighted(column.text(event), matches ? conditions.find((each) => each.column === column)?.pattern : undefined))));
}

/** The rows, which scroll to the selection when that changes. */
function eventList() {
	const body = el('div', 'pinned'), spacer = el('div'), refill = refiller(body);
	const element = el('div', { className: 'scroll', role: 'grid', ariaLabel: 'Events', tabIndex: 0, onscroll: redraw }, body, spacer);
	const fitting = () => Math.max(Math.floor(element.clientHeight / ROW_HEIGHT), 1);
	let followed = '';

	function draw() {
		const rows = passing(), [first, end] = shownOf(rows), hidden = Math.max(end - first - fitting(), 0);
		const step = Math.min(ROW_HEIGHT, SCROLL_MAX / hidden), chosen = chosenEvent(), focus = JSON.stringify([option('event'), state.selection, first]);
		const top = () => first + Math.min(Math.round(element.scrollTop / step), hidden);

		body.style.height = `${element.clientHeight}px`;
		spacer.style.height = `${hidden * step}px`;
		if (followed !== focus && state.selection) {
			const place = chosen?.time === state.selection[1] ? rows.indexOf(chosen) : placeOf(rows, Math.min(...state.selection));

			if (place >= 0 && (place < top() || place >= top() + fitting())) element.scrollTop = (place - first - (fitting() >> 1)) * step;
		}
		followed = focus;
		refill([top(), end, fitting(), focus, filters(), searches()], () =>
			Array.from({ length: Math.min(fitting(), end - top()) }, (_, i) => eventRow(rows, top() + i, conditionsOf(searches()))));
	}

	return { element, fitting, draw };
}

function tally() {
	const [first, end] = shownOf(passing()), [firstMatch, endMatch] = shownOf(matching());
	const place = matching().indexOf(/** @type {Event} */ (chosenEvent()), firstMatch);
	const all = `${counted(end - first, 'event')}${covers('events', state.range) ? '' : ' on this page'}`;

	if (!conditionsOf(searches()).length) return all;
	return `${place >= 0 && place < endMatch ? `Match ${countText(place - firstMatch + 1)} of` : 'Matches:'} ${countText(endMatch - firstMatch)}, in ${all}`;
}

/** @type {import('./view.js').View} */
export const eventsView = {
	id: 'events',
	title: 'Events',
	kind: 'events',
	open(root) {
		const inputs = EVENT_COLUMNS.map(searchBox), list = eventList(), chips = el('span', 'legend'), refillChips = refiller(chips);
		const status = el('span', { className: 'remark', id: 'tally' });
		const buttons = [button('Previous', () => findNext(-1), 'Shift + Enter, or p'), button('Next', () => findNext(1), 'Enter, or n'),
			button('Keep only matches', filterBySearch, 'Ctrl + Enter')];

		root.append(el('div', 'tools', ...buttons, chips, el('span', 'gap'), status),
			el('div', 'event heading', ...EVENT_COLUMNS.map(({ title }, i) => el('label', {}, title, inputs[i]))), list.element);
		return {
			draw() {
				for (const input of inputs) {
					if (input.value !== option(input.id)) input.value = option(input.id);
					input.ariaInvalid = String(!patternOf(input.value));
				}
				for (const each of buttons) each.disabled = !conditionsOf(searches()).length;
				refillChips(filters(), () => filters().map(([id, text], i) =>
					button(`${id}: ${text} \u00d7`, () => setFilters(filters().filter((_, other) => other !== i)), 'Remove this filter')));
				fill(status, inputs.every(({ value }) => patternOf(value)) ? tally() : 'That is no regular expression');
				list.draw();
			},
			key({ key, shiftKey }) {
				const step = { ArrowDown: 1, ArrowUp: -1, PageDown: list.fitting(), PageUp: -list.fitting() }[key];

				if (step) move(passing(), step, { extend: shiftKey });
				else if (key === 'n' || key === 'p') findNext(key === 'n' ? 1 : -1);
				else return false;
				return true;
			},
		};
	},
};
