// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Puts the page together, and draws it after each change.

import { data } from './core/data.js';
import { counted, momentText } from './core/format.js';
import { goTo, option, redraw, start } from './core/state.js';
import { setTheme } from './draw/colours.js';
import { button, el, fill, part, refiller, showTip } from './draw/dom.js';
import { closeDetails, listenToKeys, showHelp, switchTheme } from './keys.js';
import { groups } from './views/all.js';
import { chosenEvent } from './views/events.js';
import { chosenMessage, revealMessage } from './views/job.js';
import { messageDetails } from './views/message.js';
import { drawNotice } from './views/notice.js';
import { eventDetails, eventName } from './views/search.js';
import { openStrip } from './views/strip.js';

/** @import {Opened, View} from './views/view.js' */

const views = groups.flatMap((group) => group.views), tabs = new Map(views.map((view) => [view, button(view.title, () => goTo(view.id))]));
const prefersDark = matchMedia('(prefers-color-scheme: dark)');
const drawStrip = openStrip(part('#strip')), refillDetails = refiller(part('aside'));
/** @type {(Opened & {view: View}) | undefined} */
let current;

function fillHeader() {
	const { job, directory, ranks, warnings } = data;

	document.title = `${directory} \u2013 efa-trace`;
	fill(part('#title'), directory, ranks && `, ranks ${ranks}`, data.isPart > 0 && `, from ${momentText(0)} to ${momentText(data.span)}`,
		data.events.choice !== '' && ', only the events that --where or --event chose', warnings > 0 && el('span', 'remark', ` (read with ${counted(warnings, 'warning')}, which efa-trace printed)`));
	part('header b').title = `Version ${data.version}`;
	if (job?.device) Object.assign(part('#device'), { textContent: job.isSoftware ? 'software device' : 'device unknown', title: job.device });
	part('#theme').onclick = switchTheme;
	part('#ask').onclick = showHelp;
	fill(part('nav'), ...groups.flatMap((group) => [el('h2', {}, group.title), ...group.views.map((view) => tabs.get(view) ?? null)]));
}

function drawDetails() {
	const message = chosenMessage(), event = chosenEvent();
	const top = (/** @type {string} */ title, /** @type {Node[]} */ ...more) =>
		el('div', 'tools', el('h2', {}, title), el('span', 'gap'), ...more, button('Close', closeDetails));

	part('aside').hidden = !message && !event;
	refillDetails([option('message'), option('event')], () => {
		if (message) return [top(`Message ${message.id}`, button('Zoom to it', () => revealMessage(message))), ...messageDetails(message)];
		return event ? [top(eventName(event)), ...eventDetails(event)] : [];
	});
}

function draw() {
	const view = views.find(({ id }) => id === option('view')) ?? views[0];

	setTheme(['dark', 'light'].find((name) => name === option('theme')) ?? (prefersDark.matches ? 'dark' : 'light'));
	if (current?.view !== view) {
		showTip(null);
		part('#view').replaceChildren();
		current = { ...view.open(part('#view')), view };
		for (const [each, tab] of tabs) tab.ariaCurrent = each === view ? 'page' : null;
	}
	drawDetails();
	drawNotice(view, current.ranks?.());
	drawStrip(view.kind);
	current.draw();
	document.body.dataset.view = view.id;
}

fillHeader();
prefersDark.onchange = redraw;
listenToKeys((step) => goTo(views[(views.findIndex((view) => view === current?.view) + step + views.length) % views.length].id), (event) => current?.key?.(event));
start(draw);
