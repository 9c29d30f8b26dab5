// SPDX-License-Identifier: GPL-2.0
// The shapes of what the server sends. This file has only types, and is in no page.

/**
 * @typedef {object} Health
 * @property {number} lost
 * @property {number} dropped
 * @property {number} late
 * @property {number} [coverage]
 * @property {number} [stack_coverage]
 * @property {number} [syscall_coverage]
 * @property {number} [overhead]
 *
 * @typedef {object} Run the JSON of the front page
 * @property {boolean} ended
 * @property {boolean} exited
 * @property {string} kind
 * @property {number} start_ns
 * @property {number} end_ns
 * @property {string[]} views
 * @property {string[]} warnings
 *
 * @typedef {{from: string, to: string}} Range in nanoseconds
 *
 * @typedef {object} Facts what util/http/pages.c tells each page
 * @property {string} view empty for the front page
 * @property {Run} run
 * @property {boolean} has_times
 * @property {boolean} follows whether asking again gives newer data
 * @property {number} [age_ns] of the end of the range, in a live run
 * @property {Range} range
 * @property {Range} [base]
 * @property {Health} health
 * @property {number} [table_ns] the time that the goroutine table has for this profile
 * @property {{tid: number, name: string}[]} threads
 * @property {string[]} names
 * @property {string} [answer] the text of why
 *
 * @typedef {object} Strip one number for each column
 * @property {number[]} [samples]
 * @property {Record<string, number[]>} states
 *
 * @typedef {object} ActivityHead
 * @property {number} start_ns
 * @property {number} end_ns
 * @property {number} first_ns
 * @property {number} step_ns
 * @property {number} columns
 * @property {number} rows
 * @property {number} exact_from_ns
 * @property {string} heat_unit
 * @property {number[]} [heat]
 * @property {(Strip & {tid: number, name: string})[]} threads
 * @property {number} more_threads
 *
 * @typedef {ActivityHead & Strip} Activity
 *
 * @typedef {object} TimesRow a thread, a goroutine or a group
 * @property {string} name
 * @property {number} total_ns
 * @property {number} exec_ns
 * @property {number} sched_wait_ns
 * @property {number} syscall_ns
 * @property {Record<string, number>} block_ns
 *
 * @typedef {TimesRow & {pid: number, tid: number, start_ns: number, unknown_ns: number, max_latency_ns: number}} Thread
 * @typedef {TimesRow & {id: number, count: number, syscall_blocked_ns: number}} Goroutines
 * @typedef {{name: string, count: number, total_ns: number, min_ns: number, mean_ns: number, max_ns: number}} Latencies
 * @typedef {{groups: Goroutines[], goroutines: Goroutines[], tasks: Latencies[], regions: Latencies[]}} GoSummary
 *
 * @typedef {{ns: number, name: string, state: string, stack: string[]}} Cause
 * @typedef {{tid: number, name: string, start_ns: number, end_ns: number, usual_ns: number, causes: Cause[]}} Stall
 * @typedef {{stalls: Stall[], more_stalls: number, warnings: string[]}} Why
 */
export {};
