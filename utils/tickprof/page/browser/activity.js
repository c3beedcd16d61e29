// SPDX-License-Identifier: GPL-2.0-or-later
// What each thread did over time, and the bars that show it.

/** However little a thread ran in a bin, its bar can be seen. */
const MIN_BAR_HEIGHT = 1.5;

/**
 * Its layers are the marked stacks, which lie lowest so that their shape is easy
 * to read, and then the contexts, with idle ones on top.
 */
class Activity {
	/**
	 * @param {Profile} profile
	 * @param {Clock} clock
	 * @param {State} state
	 * @param {{onStack: Int32Array, label: string, colour: string} | null} marked
	 */
	constructor(profile, clock, state, marked) {
		const { contexts, measures, threads } = profile.data;
		const { firstCell, bin, leaf, thread, context } = profile;
		const shown = shownContexts(profile, state);
		const order = [...contexts.keys()].sort((a, b) => Number(contexts[a].idle) - Number(contexts[b].idle));
		const layerOf = contexts.map((_, index) => 1 + order.indexOf(index));

		this.clock = clock;
		this.measure = measures[state.measure];
		this.layers = [
			{ label: marked?.label ?? "", colour: marked?.colour ?? "" },
			...order.map((index) => ({ label: contexts[index].label, colour: contextColour(contexts[index].name) })),
		];
		/** By thread, and then by bin and layer. */
		this.weights = threads.map(() => new Float64Array(clock.bins * this.layers.length));
		for (let series = 0; series < leaf.length; series++) {
			if (!shown[context[series]])
				continue;
			const layer = marked?.onStack[leaf[series]] ? 0 : layerOf[context[series]];
			const weights = this.weights[thread[series]];

			for (let cell = firstCell[series]; cell < firstCell[series + 1]; cell++)
				weights[bin[cell] * this.layers.length + layer] += this.measure.weights[cell] * this.measure.unit;
		}
		const busyLayers = 1 + contexts.filter(({ idle }) => !idle).length;
		const peak = Math.max(...this.weights.map((weights) => this.peakRate(weights, busyLayers)));

		/** What fills a thread's lane: the highest rate of any, up to one CPU. */
		this.fullRate = this.measure.timed && peak ? Math.min(peak, 1) : peak || 1;
	}

	/**
	 * @param {number[]} threads
	 * @returns {Float64Array} by bin and layer
	 */
	of(threads) {
		if (threads.length === 1)
			return this.weights[threads[0]];
		const sums = new Float64Array(this.clock.bins * this.layers.length);

		for (const thread of threads)
			for (let i = 0; i < sums.length; i++)
				sums[i] += this.weights[thread][i];
		return sums;
	}

	/**
	 * @param {Float64Array} weights
	 * @param {number} bin
	 * @returns {number}
	 */
	sum(weights, bin) {
		let sum = 0;

		for (let i = bin * this.layers.length; i < (bin + 1) * this.layers.length; i++)
			sum += weights[i];
		return sum;
	}

	/**
	 * A short first or last bin holds few samples, so its rate is not trusted.
	 * @param {Float64Array} weights
	 * @param {number} layers how many count, from the lowest
	 * @returns {number} the most weight for each nanosecond
	 */
	peakRate(weights, layers = this.layers.length) {
		const { bins, binNs, fromNs, toNs } = this.clock;
		let peak = 0;

		for (let bin = 0; bin < bins; bin++) {
			let sum = 0;

			for (let layer = 0; layer < layers; layer++)
				sum += weights[bin * this.layers.length + layer];
			peak = Math.max(peak, sum);
		}
		return peak / Math.min(binNs, toNs - fromNs);
	}

	/**
	 * @param {CanvasRenderingContext2D} context
	 * @param {{width: number, height: number}} size
	 * @param {Float64Array} weights
	 * @param {number} fullRate
	 */
	draw(context, { width, height }, weights, fullRate) {
		const { clock, layers } = this;

		for (let bin = 0; bin < clock.bins; bin++) {
			const sum = this.sum(weights, bin);

			if (!sum)
				continue;
			const [start, end] = [clock.edge(bin), clock.edge(bin + 1)];
			const left = Math.round(clock.across(start) * width);
			const right = Math.max(left + 1, Math.round(clock.across(end) * width));
			const scale = clamp(height * sum / (end - start) / fullRate, MIN_BAR_HEIGHT, height) / sum;
			let y = height;

			layers.forEach(({ colour }, layer) => {
				const rise = weights[bin * layers.length + layer] * scale;

				if (!rise)
					return;
				context.fillStyle = colour;
				context.fillRect(left, y -= rise, right - left, rise);
			});
		}
	}

	/**
	 * @param {Float64Array} weights
	 * @param {number} bin
	 * @returns {string[]}
	 */
	describe(weights, bin) {
		return this.layers.flatMap(({ label }, layer) => {
			const weight = weights[bin * this.layers.length + layer];

			return weight ? [`${label}: ${formatWeight(this.measure, weight)}`] : [];
		});
	}
}
