// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The types of the JSON data that the C code in src/view embeds in the page. Only the type checker
// reads this file, so it adds nothing to a page's size.
//
// The data has summaries, which cover all of the page's time, and detail: individual rows such as
// events and messages. Times are in nanoseconds from the start of the page, and durations are in
// nanoseconds. A flag is 0 or 1. Unless a comment says otherwise, null means unknown.

export {};

/**
 * The root object.
 * @typedef {object} Data
 * @property {string} version The version of efa-trace that wrote the page.
 * @property {string} directory The trace's directory.
 * @property {string} directoryWord The same directory, quoted for a shell.
 * @property {string | null} ranks The value of --ranks.
 * @property {number} isPart Whether --begin or --end limits the page's time.
 * @property {string} zero The absolute time of the trace's first event. It is text because a
 *   JavaScript number cannot hold it exactly.
 * @property {number} offset The time from the trace's first event to the start of the page.
 * @property {number} span The length of the page's time.
 * @property {number} maxSize The value of --max-size, in bytes.
 * @property {number[]} moments The times of interest, around which the page keeps detail, in
 *   ascending order: findings, the slowest messages, and the page's start and end.
 * @property {number} warnings How many warnings efa-trace printed while it read the trace.
 * @property {Events} events
 * @property {Job} [job] Only in a trace of libfabric.
 * @property {Profile} [profile] Only in a trace with function entries and exits.
 * @property {Kernel} [kernel] Only with a kernel trace.
 * @property {Record<string, Table & Omit<Detail<never>, 'rows'>>} detail By kind, as in DetailRows.
 *   Read the rows through detailOf().
 */

/**
 * A table as it is embedded. core/data.js turns each row into an object.
 * @typedef {object} Table
 * @property {string} columns The columns' names, separated by spaces.
 * @property {unknown[][]} rows
 */

/**
 * Sums over time, in bins of equal width, for each of several items such as NICs or threads.
 * @typedef {object} Series
 * @property {number} width The duration of a bin.
 * @property {number[][]} strips One array for each item. Its first element is the index of the
 *   item's first bin, and the others are the sums of consecutive bins from there.
 */

/**
 * The individual rows of one kind. To stay within --max-size, the page may have only some of them.
 * @template Row
 * @typedef {object} Detail
 * @property {Row[]} rows In order of time.
 * @property {number | null} reach The page has every row that is at most this far from one of
 *   `data.moments`. It is null if no row is left out, and negative if no range is complete.
 * @property {number | null} longest The page also has every row that lasts longer than this.
 * @property {number} chosen Whether the page also has all rows that belong to the slowest messages.
 */

/**
 * The type of a row, for each kind of detail.
 * @typedef {object} DetailRows
 * @property {Event} events
 * @property {Op} ops
 * @property {Message} messages
 * @property {Packet} packets
 * @property {Call} calls
 * @property {ThreadState} states
 * @property {Interrupt} interrupts
 */

/**
 * Any row of detail.
 * @typedef {object} Timed
 * @property {number} time
 * @property {number} [duration]
 */

/**
 * A row of detail that has a duration.
 * @typedef {object} Interval
 * @property {number} time
 * @property {number} duration
 */

// Events of any trace.

/**
 * The summaries of the trace's events.
 * @typedef {object} Events
 * @property {string[]} names The events' names.
 * @property {string[]} hosts The hosts' names.
 * @property {{name: number, fields: string[]}[]} types Each distinct pair of an index into `names`
 *   and a list of fields.
 * @property {Series} byName The number of events, by index into `names`.
 * @property {Series} byHost The number of events, by index into `hosts`.
 * @property {Series} losses Item 0 counts lost events, and item 1 lost CTF packets.
 * @property {number} lostEvents
 * @property {number} lostPackets CTF packets, not network packets.
 * @property {string} choice The options --event and --where as given, each after a space.
 */

/**
 * One event.
 * @typedef {object} Event
 * @property {number} time
 * @property {number} type An index into `events.types`.
 * @property {number} host An index into `events.hosts`.
 * @property {number | null} cpu
 * @property {number | null} pid
 * @property {number | null} tid
 * @property {(string | number)[]} values One for each field of the event's type.
 */

// A libfabric job. Rows refer to a process by its lane, which is an index into `job.lanes`.

/**
 * The summaries of a job.
 * @typedef {object} Job
 * @property {number[]} slowest The IDs of the slowest messages, slowest first.
 * @property {ProcessLane[]} lanes The last lane stands for all unknown processes.
 * @property {{host: string, nic: string}[]} nics
 * @property {Series} activity The number of operations that began, by lane.
 * @property {Series} sent Bytes sent, by index into `nics`.
 * @property {Series} received Bytes received, by index into `nics`.
 * @property {number} block How many consecutive lanes share a row or column of a matrix.
 * @property {Cell[]} matrix
 * @property {number} isSoftware Whether the job ran on the software device.
 * @property {string | null} device A warning that the device was not, or may not have been, an EFA
 *   NIC.
 * @property {number} unjoined The number of sends that were not matched to a receive.
 * @property {string[]} caveats What the trace does not show.
 * @property {Finding[]} findings
 * @property {string[]} unchecked What the doctor could not look for.
 * @property {SizeStats[]} sizes In ascending order of size.
 * @property {number | null} p50 The median latency of all messages.
 * @property {number | null} p99 The 99th percentile of the latency.
 * @property {{count: number, sum: number}[]} phases In the order of PHASES in views/job.js: the
 *   number of messages that show the phase, and their total time in it.
 * @property {CounterTotals} [totals] This and the following keys exist only with counters.
 * @property {CounterSizeStats[]} [totalSizes]
 * @property {CounterCell[]} [totalMatrix]
 * @property {Series} [totalSent] Bytes sent, by index into `nics`.
 * @property {Series} [totalReceived] Bytes received, by index into `nics`.
 */

/**
 * One process of the job.
 * @typedef {object} ProcessLane
 * @property {string} name Such as "rank 3".
 * @property {number | null} rank
 * @property {string} host
 * @property {number | null} pid
 * @property {string | null} command
 * @property {number} isChosen Whether --ranks includes the process. Without that option, it
 *   includes every known process.
 */

/**
 * One libfabric operation, from its call to its completion.
 * @typedef {object} Op
 * @property {number} time
 * @property {number} duration An operation without a completion lasts until the page's end.
 * @property {number} lack What the trace lacks of it: an index into LACKS in views/timeline.js.
 * @property {number} lane
 * @property {number | null} peer The peer's lane.
 * @property {number} kind An index into OP_KINDS in views/timeline.js.
 * @property {number | null} bytes
 * @property {string | null} tag
 * @property {number | null} status The completion's `err`, if the operation has failed.
 * @property {number | null} message The ID of the message that it sent.
 * @property {number | null} source The NIC that sent the data, as an index into `job.nics`.
 * @property {number | null} target The NIC that received the data.
 */

/**
 * A send together with the receive that it matched.
 * @typedef {object} Message
 * @property {number} time When the send was called.
 * @property {number} duration The latency: the time until the receive completed.
 * @property {number} id
 * @property {number} from The sender's lane.
 * @property {number} to The receiver's lane.
 * @property {number | null} bytes
 * @property {string | null} protocol
 * @property {string | null} tag
 * @property {number} isExact Whether packet headers show the match. Otherwise it is inferred from
 *   the order of the calls.
 * @property {number | null} queued The time from the send's call to the post of its first packet.
 * @property {number | null} wire The time from there until the receiver polled that packet.
 * @property {number | null} unmatched The time from there until the receive was posted.
 * @property {number | null} transfer The time from there until the receive completed.
 * @property {number} unpolled The part of `wire` in which the receiver did not poll its CQ.
 * @property {number | null} clockError How far the clocks of the two hosts may differ.
 */

/**
 * One network packet of a message, as one side posted or polled it.
 * @typedef {object} Packet
 * @property {number} time
 * @property {number} message The message's ID.
 * @property {number} lane
 * @property {number} isSent Whether the process of `lane` sent the packet, or else received it.
 * @property {string | null} type
 * @property {number | null} bytes
 * @property {number | null} vendor The NIC's error code. It is null unless the packet failed.
 */

/**
 * The messages from one block of lanes to another. See `job.block`.
 * @typedef {object} Cell
 * @property {number} from The senders' block.
 * @property {number} to The receivers' block.
 * @property {number} count
 * @property {number} bytes
 * @property {number} sum The sum of the latencies.
 * @property {number} max The highest latency.
 */

/**
 * The messages of one size class.
 * @typedef {object} SizeStats
 * @property {number | null} size The upper limit of the class: 0 or a power of two.
 * @property {number} count
 * @property {number} bytes
 * @property {number} min The lowest latency.
 * @property {number} p50 The median latency.
 * @property {number} p99 The 99th percentile of the latency.
 * @property {number} max The highest latency.
 */

/**
 * One finding of `efa-trace doctor`.
 * @typedef {object} Finding
 * @property {string} kind
 * @property {number} isProblem Whether it is a problem, or else a note.
 * @property {number} isInferred Whether it was inferred, or else measured.
 * @property {string | null} cause
 * @property {number | null} lane The process that the finding is about.
 * @property {string | null} host
 * @property {string | null} nic
 * @property {number} processes How many processes have this finding.
 * @property {number | null} time When it began or was worst.
 * @property {number | null} cost The time that it cost.
 * @property {string} summary
 * @property {string} evidence
 * @property {string} advice
 * @property {string} command The command that shows the detail.
 */

// A job's counters. A completion time runs from an operation's call until its completion is read.

/**
 * The totals of all counters.
 * @typedef {object} CounterTotals
 * @property {number} isAll Whether the trace has only counters.
 * @property {number} isCutShort Whether the final sample of some endpoint is missing.
 * @property {number} readings The number of samples, over all endpoints.
 * @property {number} messages The number of messages received.
 * @property {number | null} bytes Their total size.
 * @property {number} errors Operations that completed in error, and calls that returned one.
 * @property {number | null} unfinished Operations still pending at the last sample.
 */

/**
 * The counted operations that moved data from one block of lanes to another.
 * @typedef {object} CounterCell
 * @property {number} from
 * @property {number} to
 * @property {number} count
 * @property {number} bytes
 * @property {number} timed How many of the operations have a completion time.
 * @property {number} sum The sum of the completion times.
 * @property {number | null} max The longest completion time.
 */

/**
 * The counted operations of one kind and size class.
 * @typedef {object} CounterSizeStats
 * @property {string} kind Such as "send" or "recv".
 * @property {number | null} size The upper limit of the size class.
 * @property {number} count
 * @property {number | null} bytes
 * @property {number} timed How many of the operations have a completion time.
 * @property {number | null} mean The mean completion time.
 * @property {number | null} p50 The median completion time.
 * @property {number | null} p99 The 99th percentile of the completion time.
 * @property {number | null} max The longest completion time.
 */

// Function tracing. Rows refer to a function, a thread or a call path by its `number`.

/**
 * The summaries of function tracing.
 * @typedef {object} Profile
 * @property {FunctionStats[]} functions
 * @property {number} functionsLeftOut How many functions took too little time to be listed.
 * @property {(Thread & {depth: number})[]} threads `depth` is the size of the deepest stack.
 * @property {number} strays The number of function exits that have no entry in the trace.
 * @property {CallPath[]} paths
 */

/**
 * The calls of one function.
 * @typedef {object} FunctionStats
 * @property {number} number
 * @property {string} name
 * @property {string | null} binary
 * @property {number} count
 * @property {number} total The sum of the calls' durations.
 * @property {number} self The part of `total` that was not spent in callees.
 * @property {number} min The shortest duration.
 * @property {number} p50 The median duration.
 * @property {number} p99 The 99th percentile of the duration.
 * @property {number} max The longest duration.
 * @property {number[]} spread A histogram, flattened from pairs of n and the number of calls that
 *   took 2^n to 2^(n+1) ns.
 */

/**
 * The calls of one function through one chain of callers.
 * @typedef {object} CallPath
 * @property {number} number
 * @property {number | null} caller The caller's path, or null for an outermost call.
 * @property {number} callee The function.
 * @property {number} count
 * @property {number} total The sum of the calls' durations within the page's time.
 */

/**
 * One call of a function.
 * @typedef {object} Call
 * @property {number} time
 * @property {number} duration
 * @property {number} thread
 * @property {number} depth 0 for an outermost call.
 * @property {number} callee The function.
 * @property {number} self The part of `duration` that was not spent in callees.
 * @property {number} hasReturned Whether the trace has the exit. Otherwise `duration` is a lower
 *   bound.
 */

/**
 * One thread.
 * @typedef {object} Thread
 * @property {number} number
 * @property {string} host
 * @property {number | null} pid
 * @property {number | null} tid
 * @property {string} name
 */

// A kernel trace. Rows and series refer to a thread, a CPU or a disk by its `number`.

/**
 * The summaries of a kernel trace.
 * @typedef {object} Kernel
 * @property {[number, number]} watched The range from the first thread state to the last. With a
 *   job's trace, the page's time may be longer.
 * @property {KernelThread[]} threads
 * @property {Device[]} cpus
 * @property {Device[]} disks
 * @property {Series} busy The time spent running threads, by CPU.
 * @property {Series} serving The time spent serving interrupts, by CPU.
 * @property {Series} running The time on a CPU, by thread.
 * @property {Series} memory The change in allocated bytes, by thread number plus 1. Item 0 stands
 *   for unknown threads.
 * @property {Series} read Bytes read, by disk.
 * @property {Series} written Bytes written, by disk.
 */

/**
 * One thread, with its totals over the page's time.
 * @typedef {object} KernelThread
 * @property {number} number
 * @property {string} host
 * @property {number | null} pid
 * @property {number | null} tid
 * @property {number | null} vtid The tid in the thread's own PID namespace, as in a container.
 * @property {string} name
 * @property {number | null} parent The parent thread's `number`.
 * @property {number} ran The time on a CPU.
 * @property {number} preempted The time spent preempted.
 * @property {number} allocated Bytes of kernel memory allocated.
 * @property {number} freed Bytes of kernel memory freed.
 */

/**
 * One CPU or disk.
 * @typedef {object} Device
 * @property {number} number
 * @property {string} host
 * @property {number} id The kernel's number for it.
 * @property {string | null} name
 */

/**
 * An interval that a thread spent in one state.
 * @typedef {object} ThreadState
 * @property {number} time
 * @property {number} duration
 * @property {number} thread
 * @property {number} activity The state: an index into ACTIVITIES in views/kernel.js.
 * @property {number | null} cpu
 * @property {number | null} successor The thread that preempted this thread.
 * @property {string | null} syscall
 */

/**
 * One run of an IRQ or softirq handler.
 * @typedef {object} Interrupt
 * @property {number} time
 * @property {number} duration
 * @property {number} cpu
 * @property {number} isSoft Whether it is a softirq.
 * @property {number} irq
 * @property {string} name
 */
