// SPDX-License-Identifier: GPL-2.0-or-later
// The samples of the chosen threads, time and region. Every share on the page is of these.

/**
 * @param {Profile} profile
 * @param {State} state
 * @returns {boolean[]} by context
 */
function shownContexts(profile, { hideIdle }) {
	return profile.data.contexts.map(({ idle }) => !(idle && hideIdle));
}

class Selected {
	/**
	 * @param {Profile} profile
	 * @param {State} state
	 */
	constructor(profile, state) {
		const contexts = shownContexts(profile, state);
		const threads = new Set(state.threads);
		const isInRegion = (/** @type {number} */ series) =>
			!state.region || profile.data.seriesRegions[series] & 1 << (state.region - 1);
		/** @type {number[]} */
		const candidates = [];

		for (let series = 0; series < profile.leaf.length; series++)
			if (contexts[profile.context[series]] && (!threads.size || threads.has(profile.thread[series])) &&
				isInRegion(series))
				candidates.push(series);
		/** By measure and series. */
		this.weights = profile.data.measures.map((measure) =>
			Selected.sumCells(profile, measure, candidates, state.range));
		/** The series that have any weight, in the order of their nodes. */
		this.stacks = candidates.filter((series) => this.weights.some((weights) => weights[series]));
		/** By measure. */
		this.sums = this.weigh(this.stacks);
	}

	/**
	 * @param {Profile} profile
	 * @param {Measure} measure
	 * @param {number[]} stacks
	 * @param {number[]} range
	 * @returns {Float64Array} by series
	 */
	static sumCells({ firstCell, bin, leaf }, { weights, unit }, stacks, [from = 0, to = Infinity]) {
		const sums = new Float64Array(leaf.length);

		for (const series of stacks)
			for (let cell = firstCell[series]; cell < firstCell[series + 1]; cell++)
				if (bin[cell] >= from && bin[cell] < to)
					sums[series] += weights[cell] * unit;
		return sums;
	}

	/**
	 * @param {number[]} stacks
	 * @returns {number[]} their weight, by measure
	 */
	weigh(stacks) {
		return this.weights.map((weights) => stacks.reduce((sum, series) => sum + weights[series], 0));
	}
}
