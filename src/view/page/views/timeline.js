// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// A lane for each rank, with its operations, and an arrow for each message.

import { overlapping } from '../core/coverage.js';
import { data, detailOf } from '../core/data.js';
import { countText, durationText, momentText, sizeText } from '../core/format.js';
import { option, reveal, state } from '../core/state.js';
import { maxOf } from '../core/sums.js';
import { GUTTER, MARGIN, box } from '../draw/canvas.js';
import { BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY, YELLOW, theme } from '../draw/colours.js';
import { button } from '../draw/dom.js';
import { laneBoard } from '../draw/lanes.js';
import { chooseMessage, chosenMessage, job, laneName, messageTarget, messagesById, slowestMessages } from './job.js';
import { lacksCpu, laneOfThread, stateTarget } from './kernel.js';

/** @import {Message, Op, State} from '../core/data.js' */
/** @import {Frame, Layer} from '../draw/lanes.js' */

const OP_KINDS = [{ name: 'operation', colour: GREY }, { name: 'send', colour: BLUE }, { name: 'receive', colour: SKY },
	{ name: 'read', colour: GREEN }, { name: 'write', colour: PURPLE }, { name: 'atomic', colour: YELLOW }];
const RECEIVE = 2, UNFINISHED = 1;
const LACKS = [null, 'it never finished', 'its end may be among lost events', 'its beginning is not in the trace'];
/** ECANCELED and ENOMSG are everyday answers. */
const HARMLESS = [null, 0, 125, 42];
/** More of them hide the lanes. */
const ARROWS_MAX = 1000;
const SEND_LINE = 0.3, RECEIVE_LINE = 0.7;

/** @param {Op} op */
function colourOf({ status, lack, kind }) {
	return !HARMLESS.includes(status) ? RED : lack === UNFINISHED ? GREY : OP_KINDS[kind].colour;
}

/**
 * @param {Op} op
 * @returns {import('../draw/gestures.js').Target}
 */
function opTarget(op) {
	const message = messagesById().get(op.message ?? -1);

	return {
		title: `${OP_KINDS[op.kind].name} of ${laneName(op.lane)}`,
		facts: [['peer', laneName(op.peer)], ['size', sizeText(op.bytes)], ['tag', op.tag], ['begins', momentText(op.time)],
			['lasts', op.lack ? LACKS[op.lack] : durationText(op.duration)], ['error', !HARMLESS.includes(op.status) && String(op.status)]],
		...(message && { pick: () => chooseMessage(message) }),
	};
}

/**
 * Returns what tells how far a point is from each.
 * @param {Frame} frame
 * @param {Message[]} messages
 * @param {Map<number, number>} places of the lanes
 * @param {string} colour
 * @param {number} width
 */
function drawArrows({ pen, scale, y, laneHeight }, messages, places, colour, width) {
	const head = Math.min(laneHeight / 3, 6) + width;

	pen.beginPath();

	const arrows = messages.map((message) => {
		const y0 = y((places.get(message.from) ?? 0) + SEND_LINE), dy = y((places.get(message.to) ?? 0) + RECEIVE_LINE) - y0;
		const x0 = scale.x(message.time), dx = message.duration / scale.pixel, angle = Math.atan2(dy, dx);
		// A canvas loses a line that is far longer than itself.
		const first = Math.max((GUTTER - x0) / dx || 0, 0), last = Math.min((scale.right - x0) / dx || 1, 1);

		pen.moveTo(x0 + dx * first, y0 + dy * first);
		pen.lineTo(x0 + dx * last, y0 + dy * last);
		for (const turn of last === 1 ? [-0.4, 0.4] : []) {
			pen.moveTo(x0 + dx, y0 + dy);
			pen.lineTo(x0 + dx - head * Math.cos(angle + turn), y0 + dy - head * Math.sin(angle + turn));
		}
		return { message, x0, y0, dx, dy };
	});

	Object.assign(pen, { strokeStyle: colour, lineWidth: width });
	pen.stroke();
	return arrows;
}

/**
 * @param {ReturnType<typeof drawArrows>} arrows
 * @param {number} x
 * @param {number} y
 */
function arrowAt(arrows, x, y) {
	let nearest = null, least = 4;

	for (const { message, x0, y0, dx, dy } of x < GUTTER ? [] : arrows) {
		const along = Math.min(Math.max(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy), 0), 1);
		const distance = Math.hypot(x0 + along * dx - x, y0 + along * dy - y);

		if (distance < least) [nearest, least] = [message, distance];
	}
	return nearest && messageTarget(nearest);
}

/** @param {Map<number, number>} places */
function layersOf(places) {
	const ops = detailOf('ops').rows, sends = ops.filter(({ kind }) => kind !== RECEIVE), receives = ops.filter(({ kind }) => kind === RECEIVE);
	const waits = detailOf('states').rows.filter((each) => lacksCpu(each) && laneOfThread(each.thread) !== undefined);
	const common = { lane: (/** @type {Op} */ op) => places.get(op.lane), colour: colourOf, tip: opTarget };
	/** @type {[Layer<State>, Layer<Op>, Layer<Op>]} */
	const layers = [
		{ rows: () => waits, lane: ({ thread }) => places.get(laneOfThread(thread) ?? -1), band: [0.03, 0.99], colour: () => `${ORANGE}90`, tip: stateTarget },
		{ ...common, rows: () => sends, band: [SEND_LINE - 0.13, SEND_LINE + 0.13] },
		{ ...common, rows: () => receives, band: [RECEIVE_LINE - 0.13, RECEIVE_LINE + 0.13] },
	];
	const colours = new Set(ops.map(colourOf));
	const keys = [...OP_KINDS.slice(1), { name: 'unfinished', colour: GREY }, { name: 'failed', colour: RED }].filter(({ colour }) => colours.has(colour));

	return { layers, keys: waits.length ? [...keys, { name: 'waits for a CPU', colour: ORANGE }] : keys };
}

/** @returns {import('../core/coverage.js').Range} in which operations begin; a job's start and end may take far longer */
function busyTime() {
	const { width, strips } = job.activity, active = strips.filter((strip) => strip.length > 1);

	return [width * active.reduce((least, [first]) => Math.min(least, first), Infinity), width * maxOf(active.map((strip) => strip[0] + strip.length - 1))];
}

/**
 * As --ranks takes them. Lanes that are there only as peers are left out.
 * @param {number[]} lanes
 */
function rankList(lanes) {
	const ranks = new Set(lanes.flatMap((lane) => (job.lanes[lane].isChosen ? (job.lanes[lane].rank ?? []) : [])));

	return [...ranks].filter((rank) => !ranks.has(rank - 1)).map((first) => {
		let last = first;

		while (ranks.has(last + 1)) last++;
		return last > first ? `${first}-${last}` : first;
	}).join();
}

/** @type {import('./view.js').View} */
export const timelineView = {
	id: 'timeline',
	title: 'Timeline',
	kind: data.detail.ops?.reach !== null && (data.detail.messages?.reach ?? Infinity) >= (data.detail.ops?.reach ?? 0) ? 'ops' : 'messages',
	open(root) {
		const peers = new Set(detailOf('messages').rows.flatMap(({ from, to }) => [from, to]));
		const shown = job.lanes.flatMap(({ isChosen }, lane) => (isChosen || peers.has(lane) || job.activity.strips[lane]?.length > 1 ? [lane] : []));
		const places = new Map(shown.map((lane, place) => [lane, place]));
		const slowest = [...slowestMessages()].sort((a, b) => a.time - b.time);
		const marked = () => places.get(chosenMessage()?.from ?? parseInt(option('lane')));
		const board = laneBoard(root, {
			title: 'Timeline',
			tracks: shown.map((thing) => {
				const { name, host, pid, command } = job.lanes[thing];

				return { label: name, thing, facts: [['host', host], ['pid', pid !== null && String(pid)], ['command', command]] };
			}),
			laneHeight: 22,
			laneHeightMax: 110,
			fits: shown.length > 100,
			kind: 'ops',
			summary: job.activity,
			...layersOf(places),
			overlay(frame) {
				const [first, end] = board.inSight(), chosen = chosenMessage(), place = marked();
				const isNear = (/** @type {number} */ lane) => (places.get(lane) ?? 0) >= first && (places.get(lane) ?? 0) < end;
				const all = overlapping(detailOf('messages').rows, state.range).filter(({ from, to }) => isNear(from) || isNear(to));
				const drawn = all.length > ARROWS_MAX ? overlapping(slowest, state.range) : all;

				board.remark.textContent = all === drawn ? '' : 'Arrows of the slowest messages only: zoom in for all';
				board.remark.title = `${countText(all.length)} in sight`;
				if (place !== undefined) box(frame.pen, theme.accent, MARGIN - 8, frame.y(place), 4, Math.max(frame.laneHeight, 4));

				const arrows = drawArrows(frame, drawn, places, `${theme.ink}${drawn.length > 200 ? '55' : 'b0'}`, 1);

				if (chosen) arrows.push(...drawArrows(frame, overlapping([chosen], state.range), places, theme.alarm, 2.5));
				return (x, y) => arrowAt(arrows, x, y);
			},
		});
		const busy = busyTime();
		let followed = '';

		if (!data.isPart && busy[1] - busy[0] < data.span / 2) board.remark.after(button('Zoom to the operations', () => reveal(busy)));
		return {
			draw() {
				const place = marked(), focus = `${place} ${option('lanes')}`;

				board.draw();

				const [first, end] = board.inSight();

				if (focus !== followed && place !== undefined && (place < first || place >= end)) board.scrollTo(place);
				followed = focus;
			},
			ranks() {
				const lanes = shown.slice(...board.inSight());

				return lanes.length < shown.length ? rankList(lanes) : '';
			},
		};
	},
};
