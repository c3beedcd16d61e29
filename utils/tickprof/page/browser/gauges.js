// SPDX-License-Identifier: GPL-2.0-or-later
// A lane of readings: each CPU's frequency, or each zone's temperature.

const GAUGE_KINDS = [
	{ kind: "frequency", title: "Frequency", unit: "MHz", source: "CPU" },
	{ kind: "temperature", title: "Temperature", unit: "\u00b0C", source: "zone" },
];
/** Keeps the highest and the lowest line inside the lane. */
const GAUGE_MARGIN = 3;

class GaugeLane {
	/**
	 * @param {typeof GAUGE_KINDS[0]} kind
	 * @param {Gauge[]} gauges
	 * @param {Clock} clock
	 */
	constructor(kind, gauges, clock) {
		const steps = gauges.flatMap((gauge) => gauge.steps);

		this.kind = kind;
		this.gauges = gauges;
		this.clock = clock;
		this.low = Math.min(...steps.map(([, low]) => low));
		this.high = Math.max(...steps.map(([, , high]) => high));
	}

	/**
	 * @param {number} low
	 * @param {number} high
	 * @returns {string}
	 */
	formatValues(low, high) {
		const [from, to] = [low.toFixed(0), high.toFixed(0)];

		return `${from === to ? from : `${from}\u2013${to}`} ${this.kind.unit}`;
	}

	/**
	 * @param {CanvasRenderingContext2D} context
	 * @param {{width: number, height: number}} size
	 */
	draw(context, { width, height }) {
		const yOf = (/** @type {number} */ value) => this.high === this.low ? height / 2 :
			GAUGE_MARGIN + (height - 2 * GAUGE_MARGIN) * (this.high - value) / (this.high - this.low);

		context.lineWidth = 1.5;
		context.lineJoin = "round";
		this.gauges.forEach(({ steps }, index) => {
			context.strokeStyle = GAUGE_COLOURS[index % GAUGE_COLOURS.length];
			context.beginPath();
			steps.forEach(([ns, low, high, last], step) => {
				const x = this.clock.across(ns) * width;

				for (const value of [low, high, last])
					context.lineTo(x, yOf(value));
				context.lineTo(this.clock.across(steps[step + 1]?.[0] ?? this.clock.toNs) * width, yOf(last));
			});
			context.stroke();
		});
	}

	/**
	 * @param {number} ns
	 * @returns {string[]}
	 */
	describe(ns) {
		return this.gauges.flatMap(({ name, index, steps }) => {
			const last = steps.filter(([start]) => start <= ns).pop()?.[3];

			return last === undefined ? [] :
				[`${name || `${this.kind.source} ${index}`}: ${this.formatValues(last, last)}`];
		});
	}
}
