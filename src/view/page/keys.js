// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The keyboard shortcuts that work in every view. The help in index.html lists them.

import { data } from './core/data.js';
import {
	activeRange,
	goToView,
	option,
	pan,
	select,
	setOption,
	setRange,
	state,
	zoom,
	zoomTo,
} from './core/state.js';
import { theme } from './draw/colours.js';
import { pageElement } from './draw/dom.js';
import { stepThroughSlowest } from './views/job.js';

export function showHelp() {
	/** @type {HTMLDialogElement} */ (pageElement('#help')).showModal();
}

export function switchTheme() {
	setOption('theme', theme.name === 'dark' ? 'light' : 'dark');
}

export function closeDetails() {
	setOption('message', '');
	setOption('event', '');
}

/**
 * Moves the selection's end. Without a selection, starts one in the middle of the visible range.
 * @param {number} direction -1 for earlier, 1 for later.
 */
function extendSelection(direction) {
	const [from, to] = state.range;
	const [anchor, end] = state.selection ?? [(from + to) / 2, (from + to) / 2];

	select([anchor, end + direction * Math.max((to - from) / 50, 1)]);
}

/** Opens the Events view and focuses its search box, which exists only after the next redraw. */
function focusSearch() {
	if (option('view') !== 'events') goToView('events');
	requestAnimationFrame(() => pageElement('#find-contents')?.focus());
}

/**
 * @param {(step: number) => void} stepView Opens the previous (-1) or the next (1) view.
 * @param {(event: KeyboardEvent) => boolean | undefined} onViewKey Gets each key first, and returns
 *   true if the open view has handled it.
 */
export function listenToKeys(stepView, onViewKey) {
	/** @type {Record<string, (event: KeyboardEvent) => void>} */
	const actions = {
		'+': () => zoom(0.5),
		'=': () => zoom(0.5),
		'-': () => zoom(2),
		ArrowLeft: ({ shiftKey }) => (shiftKey ? extendSelection(-1) : pan(-0.2)),
		ArrowRight: ({ shiftKey }) => (shiftKey ? extendSelection(1) : pan(0.2)),
		0: () => setRange(0, data.span),
		s: () => select(state.range),
		z: () => state.selection && zoomTo(activeRange()),
		Escape() {
			select(null);
			closeDetails();
		},
		'[': () => stepView(-1),
		']': () => stepView(1),
		n: () => data.job && stepThroughSlowest(1),
		p: () => data.job && stepThroughSlowest(-1),
		'/': focusSearch,
		f: () => pageElement('#fit')?.click(),
		t: switchTheme,
		'?': showHelp,
	};

	addEventListener('keydown', (event) => {
		const { target, key } = event;

		if (target instanceof HTMLInputElement) {
			if (key === 'Escape') target.blur();
			return;
		}
		if (
			((event.ctrlKey || event.altKey) && !event.getModifierState('AltGraph')) ||
			event.metaKey ||
			pageElement('dialog[open]')
		)
			return;
		if (onViewKey(event)) event.preventDefault();
		else if (key in actions) {
			event.preventDefault();
			actions[key](event);
		}
	});
}
