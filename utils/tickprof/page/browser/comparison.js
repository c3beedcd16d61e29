// SPDX-License-Identifier: GPL-2.0-or-later
// The two sides of a diff: what changed, and whether it can be told.

/** A diff's measures. The sample counts follow in the same order. */
const Side = { NEW: 0, OLD: 1 };
const SIDES = [Side.NEW, Side.OLD];
const FIRST_COUNT = 2;
/** A side lacks an image's names if this much more of that image is nameless. */
const UNEVEN_NAMES = 0.2;

/**
 * `old` and `now` are costs for each unit of work, or shares from 0 to 1.
 * @typedef {object} Change
 * @property {number} old
 * @property {number} now
 * @property {"real" | "noise" | "unknown"} verdict
 */

/**
 * Where one side lacks a binary's names, the other side's functions look new or
 * gone though they may not have changed at all.
 * @param {Profile} profile
 * @param {FunctionRow[]} rows
 * @returns {Set<number>} the labels that cannot be compared
 */
function findIncomparable({ labels }, rows) {
	const imagesOn = SIDES.map((side) =>
		new Set(rows.filter(({ total }) => total[side]).map(({ label }) => labels[label].image)));
	/** @type {Map<string | null, FunctionRow[]>} */
	const rowsOfImage = new Map();
	/** @type {Set<number>} */
	const incomparable = new Set();

	for (const row of rows.filter(({ label }) => labels[label].kind !== Kind.PSEUDO)) {
		const { image } = labels[row.label];
		// An image that only one side has may have been renamed.
		const key = imagesOn.every((images) => images.has(image)) ? image : null;

		rowsOfImage.set(key, rowsOfImage.get(key) ?? []).get(key)?.push(row);
	}
	for (const members of rowsOfImage.values()) {
		const nameless = SIDES.map((side) =>
			sumOf(members, ({ label, total }) => labels[label].nameless ? total[side] : 0) /
			sumOf(members, ({ total }) => total[side]));
		const poorer = nameless[Side.OLD] > nameless[Side.NEW] ? Side.OLD : Side.NEW;

		if (Math.abs(nameless[Side.OLD] - nameless[Side.NEW]) > UNEVEN_NAMES)
			for (const { label, total } of members)
				if (labels[label].nameless || !total[poorer])
					incomparable.add(label);
	}
	return incomparable;
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} valueOf
 * @returns {number}
 */
function sumOf(items, valueOf) {
	return items.reduce((sum, item) => sum + valueOf(item), 0);
}

class Comparison {
	/**
	 * @param {DiffData} diff
	 * @param {Tally} tally of all stacks
	 * @param {boolean} byShare
	 */
	constructor(diff, tally, byShare) {
		this.diff = diff;
		this.selected = tally.selected;
		this.byShare = byShare;
		this.divisors = byShare ? tally.selected.sums : diff.work;
		this.incomparable = findIncomparable(tally.profile, tally.functions());
	}

	/**
	 * Both sides add to a width by default, or else what vanished would have none.
	 * @param {string} widths as in State
	 * @returns {Float64Array} by series
	 */
	widths(widths) {
		const [now, old] = this.selected.weights;
		const newScale = widths === "old" ? 0 : 1 / this.divisors[Side.NEW];
		const oldScale = widths === "new" ? 0 : 1 / this.divisors[Side.OLD];

		return now.map((weight, series) => weight * newScale + old[series] * oldScale);
	}

	/**
	 * As tp_diff_change() does.
	 * @param {number[]} weights by measure
	 * @param {number[]} values by side
	 * @returns {number} the largest difference that may be noise
	 */
	noise(weights, values) {
		const { sums } = this.selected;
		const { work, unknown, sigmas } = this.diff;
		const counts = SIDES.map((side) => Math.max(sums[FIRST_COUNT + side], 1));

		if (this.byShare) {
			const pooled = sumOf(SIDES, (side) => values[side] * counts[side]) / sumOf(counts, Number);

			return sigmas * Math.sqrt(Math.max(pooled * (1 - pooled), 0) * sumOf(counts, (count) => 1 / count));
		}
		const lower = values[Side.OLD] < values[Side.NEW] ? Side.OLD : Side.NEW;
		const variance = sumOf(SIDES, (side) => weights[FIRST_COUNT + side] ?
			values[side] ** 2 / weights[FIRST_COUNT + side] :
			(sums[side] / work[side] / counts[side]) ** 2);

		return sigmas * Math.sqrt(variance) + unknown[lower] / work[lower];
	}

	/**
	 * @param {number[]} weights by measure
	 * @param {number[]} labels of the functions that these weights were found by
	 * @returns {Change}
	 */
	change(weights, labels) {
		const values = SIDES.map((side) => weights[side] / this.divisors[side]);
		const [now, old] = values;

		if (labels.some((label) => this.incomparable.has(label)))
			return { old, now, verdict: "unknown" };
		return { old, now, verdict: Math.abs(now - old) > this.noise(weights, values) ? "real" : "noise" };
	}
}
