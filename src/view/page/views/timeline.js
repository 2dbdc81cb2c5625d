// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The Timeline view: a lane for each process with its operations, and an arrow for each message.
//
// A lane's position is its index among the lanes that are shown. It differs from the index in
// `job.lanes` if --ranks has left processes out.

import { rowsOverlapping } from '../core/coverage.js';
import { data, detailOf } from '../core/data.js';
import { countText, durationText, sizeText, timestampText } from '../core/format.js';
import { option, state, zoomTo } from '../core/state.js';
import { maxOf } from '../core/sums.js';
import { GUTTER, MARGIN, fillRect } from '../draw/canvas.js';
import { BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY, YELLOW, theme } from '../draw/colours.js';
import { button } from '../draw/dom.js';
import { timeGraph } from '../draw/time-graph.js';
import {
	job,
	laneName,
	messageHitTarget,
	messagesById,
	selectMessage,
	selectedMessage,
	slowestMessages,
} from './job.js';
import { isWaitingForCpu, laneOfThread, stateTooltip } from './kernel.js';

/** @import {Range} from '../core/coverage.js' */
/** @import {Message, Op, ThreadState} from '../core/data-types.js' */
/** @import {HitTarget} from '../draw/mouse.js' */
/** @import {Frame, Layer} from '../draw/time-graph.js' */
/** @import {View} from './view.js' */

/** In the order of the C code's enum op_kind. */
const OP_KINDS = [
	{ name: 'operation', colour: GREY },
	{ name: 'send', colour: BLUE },
	{ name: 'receive', colour: SKY },
	{ name: 'read', colour: GREEN },
	{ name: 'write', colour: PURPLE },
	{ name: 'atomic', colour: YELLOW },
];
/** An index into OP_KINDS. */
const RECEIVE = 2;
/** An index into LACKS. */
const UNFINISHED = 1;
/** Why an operation's duration is unknown, by the value of its `lack`. */
const LACKS = [
	null,
	'unknown: it never completed',
	'unknown: its completion may be among the lost events',
	'unknown: its start is not in the trace',
];
/** More arrows would hide the lanes, so beyond this only the slowest messages get one. */
const ARROWS_MAX = 1000;
/** The middle of the bars of sends, as a fraction of a lane's height. */
const SEND_LINE = 0.3;
/** The middle of the bars of receives. */
const RECEIVE_LINE = 0.7;

/** @param {Op} op */
function opColour({ status, lack, kind }) {
	if (status !== null) return RED;
	return lack === UNFINISHED ? GREY : OP_KINDS[kind].colour;
}

/**
 * @param {Op} op
 * @returns {HitTarget}
 */
function opHitTarget(op) {
	const message = messagesById().get(op.message ?? -1);

	return {
		title: `${OP_KINDS[op.kind].name} of ${laneName(op.lane)}`,
		properties: [
			['peer', laneName(op.peer)],
			['size', sizeText(op.bytes)],
			['tag', op.tag],
			['start', timestampText(op.time)],
			['duration', op.lack ? LACKS[op.lack] : durationText(op.duration)],
			['error', op.status !== null && String(op.status)],
		],
		...(message && { onClick: () => selectMessage(message) }),
	};
}

/**
 * Draws an arrow for each message, and returns the arrows' coordinates for arrowAt().
 * @param {Frame} frame
 * @param {Message[]} messages
 * @param {Map<number, number>} positions Each lane's position.
 * @param {string} colour
 * @param {number} width The line width.
 */
function drawArrows({ ctx, scale, y, laneHeight }, messages, positions, colour, width) {
	const head = Math.min(laneHeight / 3, 6) + width;

	ctx.beginPath();

	const arrows = messages.map((message) => {
		const y0 = y((positions.get(message.from) ?? 0) + SEND_LINE);
		const dy = y((positions.get(message.to) ?? 0) + RECEIVE_LINE) - y0;
		const x0 = scale.x(message.time);
		const dx = message.duration / scale.nsPerPixel;
		const angle = Math.atan2(dy, dx);
		// Clip the line, since a canvas drops lines that are far longer than itself.
		const first = Math.max((GUTTER - x0) / dx || 0, 0);
		const last = Math.min((scale.right - x0) / dx || 1, 1);

		ctx.moveTo(x0 + dx * first, y0 + dy * first);
		ctx.lineTo(x0 + dx * last, y0 + dy * last);
		for (const turn of last === 1 ? [-0.4, 0.4] : []) {
			ctx.moveTo(x0 + dx, y0 + dy);
			ctx.lineTo(
				x0 + dx - head * Math.cos(angle + turn),
				y0 + dy - head * Math.sin(angle + turn),
			);
		}
		return { message, x0, y0, dx, dy };
	});

	Object.assign(ctx, { strokeStyle: colour, lineWidth: width });
	ctx.stroke();
	return arrows;
}

/**
 * Returns the hit target of the nearest arrow within a few pixels of the point.
 * @param {ReturnType<typeof drawArrows>} arrows
 * @param {number} x
 * @param {number} y
 */
function arrowAt(arrows, x, y) {
	let nearest = null;
	let min = 4;

	for (const { message, x0, y0, dx, dy } of x < GUTTER ? [] : arrows) {
		const along = Math.min(
			Math.max(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy), 0),
			1,
		);
		const distance = Math.hypot(x0 + along * dx - x, y0 + along * dy - y);

		if (distance < min) [nearest, min] = [message, distance];
	}
	return nearest && messageHitTarget(nearest);
}

/**
 * Returns the layers of CPU waits, sends and receives, and a legend of the colours in use.
 * @param {Map<number, number>} positions
 */
function createLayers(positions) {
	const ops = detailOf('ops').rows;
	const sends = ops.filter(({ kind }) => kind !== RECEIVE);
	const receives = ops.filter(({ kind }) => kind === RECEIVE);
	const waits = detailOf('states').rows.filter(
		(threadState) =>
			isWaitingForCpu(threadState) && laneOfThread(threadState.thread) !== undefined,
	);
	const common = {
		lane: (/** @type {Op} */ op) => positions.get(op.lane),
		colour: opColour,
		tooltip: opHitTarget,
	};
	/** @type {[Layer<ThreadState>, Layer<Op>, Layer<Op>]} */
	const layers = [
		{
			rows: () => waits,
			lane: ({ thread }) => positions.get(laneOfThread(thread) ?? -1),
			band: [0.03, 0.99],
			colour: () => `${ORANGE}90`,
			tooltip: stateTooltip,
		},
		{ ...common, rows: () => sends, band: [SEND_LINE - 0.13, SEND_LINE + 0.13] },
		{ ...common, rows: () => receives, band: [RECEIVE_LINE - 0.13, RECEIVE_LINE + 0.13] },
	];
	const colours = new Set(ops.map(opColour));
	const legendEntries = [
		...OP_KINDS.slice(1),
		{ name: 'unfinished', colour: GREY },
		{ name: 'failed', colour: RED },
	].filter(({ colour }) => colours.has(colour));

	return {
		layers,
		legendEntries: waits.length
			? [...legendEntries, { name: 'waiting for a CPU', colour: ORANGE }]
			: legendEntries,
	};
}

/**
 * Returns the range in which operations begin. A job's startup and exit may take far longer.
 * @returns {Range}
 */
function busyRange() {
	const { width, strips } = job.activity;
	const active = strips.filter((strip) => strip.length > 1);

	return [
		width * active.reduce((min, [first]) => Math.min(min, first), Infinity),
		width * maxOf(active.map((strip) => strip[0] + strip.length - 1)),
	];
}

/**
 * Formats the lanes' ranks as a value for --ranks, such as "0,4-7". Skips the lanes that are shown
 * only because they are peers of the chosen ranks.
 * @param {number[]} lanes
 */
function rankList(lanes) {
	const ranks = new Set(
		lanes.flatMap((lane) => (job.lanes[lane].isChosen ? (job.lanes[lane].rank ?? []) : [])),
	);

	return [...ranks]
		.filter((rank) => !ranks.has(rank - 1))
		.map((first) => {
			let last = first;

			while (ranks.has(last + 1)) last++;
			return last > first ? `${first}-${last}` : first;
		})
		.join();
}

/** @type {View} */
export const timelineView = {
	id: 'timeline',
	title: 'Timeline',
	// The view needs both kinds of detail, so the notice is about the less complete kind.
	kind:
		data.detail.ops?.reach !== null &&
		(data.detail.messages?.reach ?? Infinity) >= (data.detail.ops?.reach ?? 0)
			? 'ops'
			: 'messages',
	open(root) {
		const peers = new Set(detailOf('messages').rows.flatMap(({ from, to }) => [from, to]));
		const shown = job.lanes.flatMap(({ isChosen }, lane) =>
			isChosen || peers.has(lane) || job.activity.strips[lane]?.length > 1 ? [lane] : [],
		);
		const positions = new Map(shown.map((lane, position) => [lane, position]));
		const slowest = [...slowestMessages()].sort((a, b) => a.time - b.time);
		// The marked lane is the selected message's sender, or else a finding's process.
		const markedPosition = () =>
			positions.get(selectedMessage()?.from ?? parseInt(option('lane')));
		const graph = timeGraph(root, {
			title: 'Timeline',
			lanes: shown.map((lane) => {
				const { name, host, pid, command } = job.lanes[lane];

				return {
					label: name,
					item: lane,
					properties: [
						['host', host],
						['pid', pid !== null && String(pid)],
						['command', command],
					],
				};
			}),
			laneHeight: 22,
			laneHeightMax: 110,
			fitsAll: shown.length > 100,
			kind: 'ops',
			summary: job.activity,
			...createLayers(positions),
			overlay(frame) {
				const [first, end] = graph.visibleLanes();
				const selected = selectedMessage();
				const position = markedPosition();
				const isVisible = (/** @type {number} */ lane) =>
					(positions.get(lane) ?? 0) >= first && (positions.get(lane) ?? 0) < end;
				const visible = rowsOverlapping(detailOf('messages').rows, state.range).filter(
					({ from, to }) => isVisible(from) || isVisible(to),
				);
				const drawn =
					visible.length > ARROWS_MAX ? rowsOverlapping(slowest, state.range) : visible;

				graph.remark.textContent =
					visible === drawn
						? ''
						: 'Only the slowest messages have arrows. Zoom in to see all.';
				graph.remark.title = `${countText(visible.length)} messages are in view`;
				if (position !== undefined)
					fillRect(
						frame.ctx,
						theme.accent,
						MARGIN - 8,
						frame.y(position),
						4,
						Math.max(frame.laneHeight, 4),
					);

				const arrows = drawArrows(
					frame,
					drawn,
					positions,
					`${theme.foreground}${drawn.length > 200 ? '55' : 'b0'}`,
					1,
				);

				if (selected)
					arrows.push(
						...drawArrows(
							frame,
							rowsOverlapping([selected], state.range),
							positions,
							theme.alert,
							2.5,
						),
					);
				return (x, y) => arrowAt(arrows, x, y);
			},
		});
		const busy = busyRange();
		let lastFocus = '';

		if (!data.isPart && busy[1] - busy[0] < data.span / 2)
			graph.remark.after(button('Zoom to the operations', () => zoomTo(busy)));
		return {
			draw() {
				const position = markedPosition();
				const focus = `${position} ${option('lanes')}`;

				graph.draw();

				const [first, end] = graph.visibleLanes();

				// Scroll only after a change, so that the user can scroll away.
				if (
					focus !== lastFocus &&
					position !== undefined &&
					(position < first || position >= end)
				)
					graph.scrollTo(position);
				lastFocus = focus;
			},
			ranks() {
				const lanes = shown.slice(...graph.visibleLanes());

				return lanes.length < shown.length ? rankList(lanes) : '';
			},
		};
	},
};
