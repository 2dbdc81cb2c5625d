// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The page's entry point: fills in the header and the list of views, and redraws after each change
// of state.
//
// The page has three layers, and each imports only from those before it. core/ has the embedded
// data, and the state that all views share: the visible range, the selection and the options. draw/
// has the charts, the tables and the mouse handling. views/ has the views, and the histogram and
// the notice above them. Input only changes the state, and draw() below then redraws the page from
// the state. To add a view, implement View of views/view.js and list it in views/available.js.
//
// The build joins all modules into one script with src/view/embed.awk. So each exported name must
// be unique, and an import cannot rename it.

import { data } from './core/data.js';
import { countedNoun, timestampText } from './core/format.js';
import { goToView, option, redraw, startDrawing } from './core/state.js';
import { setTheme } from './draw/colours.js';
import { button, cachedRenderer, el, pageElement, setChildren, showTooltip } from './draw/dom.js';
import { closeDetails, listenToKeys, showHelp, switchTheme } from './keys.js';
import { viewGroups } from './views/available.js';
import { drawNotice } from './views/detail-notice.js';
import { eventDetails, eventName } from './views/event-search.js';
import { selectedEvent } from './views/events.js';
import { openHistogram } from './views/histogram.js';
import { selectedMessage, zoomToMessage } from './views/job.js';
import { messageDetails } from './views/message-details.js';

/** @import {View, ViewInstance} from './views/view.js' */

const views = viewGroups.flatMap((group) => group.views);
const tabs = new Map(views.map((view) => [view, button(view.title, () => goToView(view.id))]));
const prefersDark = matchMedia('(prefers-color-scheme: dark)');
const drawHistogram = openHistogram(pageElement('#histogram'));
const renderDetails = cachedRenderer(pageElement('aside'));
/**
 * The open view.
 * @type {(ViewInstance & {view: View}) | undefined}
 */
let current;

function fillHeader() {
	const { job, directory, ranks, warnings } = data;

	document.title = `${directory} \u2013 efa-trace`;
	setChildren(
		pageElement('#title'),
		directory,
		ranks && `, ranks ${ranks}`,
		data.isPart > 0 && `, from ${timestampText(0)} to ${timestampText(data.span)}`,
		data.events.choice !== '' && ', events filtered by --where or --event',
		warnings > 0 &&
			el(
				'span',
				'remark',
				` (efa-trace printed ${countedNoun(warnings, 'warning')} while reading the trace)`,
			),
	);
	pageElement('header b').title = `Version ${data.version}`;
	if (job?.device)
		Object.assign(pageElement('#device'), {
			textContent: job.isSoftware ? 'software device' : 'device unknown',
			title: job.device,
		});
	pageElement('#theme').onclick = switchTheme;
	pageElement('#show-help').onclick = showHelp;
	setChildren(
		pageElement('nav'),
		...viewGroups.flatMap((group) => [
			el('h2', {}, group.title),
			...group.views.map((view) => tabs.get(view) ?? null),
		]),
	);
}

/** Draws the side panel, which shows the selected message or event. */
function drawDetails() {
	const message = selectedMessage();
	const event = selectedEvent();
	const titleBar = (/** @type {string} */ title, /** @type {Node[]} */ ...buttons) =>
		el(
			'div',
			'toolbar',
			el('h2', {}, title),
			el('span', 'spacer'),
			...buttons,
			button('Close', closeDetails),
		);

	pageElement('aside').hidden = !message && !event;
	renderDetails([option('message'), option('event')], () => {
		if (message)
			return [
				titleBar(
					`Message ${message.id}`,
					button('Zoom to message', () => zoomToMessage(message)),
				),
				...messageDetails(message),
			];
		return event ? [titleBar(eventName(event)), ...eventDetails(event)] : [];
	});
}

function draw() {
	const view = views.find(({ id }) => id === option('view')) ?? views[0];

	setTheme(
		['dark', 'light'].find((name) => name === option('theme')) ??
			(prefersDark.matches ? 'dark' : 'light'),
	);
	if (current?.view !== view) {
		showTooltip(null);
		pageElement('#view').replaceChildren();
		current = { ...view.open(pageElement('#view')), view };
		for (const [tabView, tab] of tabs) tab.ariaCurrent = tabView === view ? 'page' : null;
	}
	drawDetails();
	drawNotice(view, current.ranks?.());
	drawHistogram(view.kind);
	current.draw();
	document.body.dataset.view = view.id;
}

/** @param {number} step 1 opens the next view, and -1 the previous view. */
function stepView(step) {
	const index = views.findIndex((view) => view === current?.view);

	goToView(views[(index + step + views.length) % views.length].id);
}

fillHeader();
prefersDark.onchange = redraw;
listenToKeys(stepView, (event) => current?.key?.(event));
startDrawing(draw);
