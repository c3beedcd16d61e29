// SPDX-License-Identifier: GPL-2.0-or-later
// Activity over time, from which a range is chosen by dragging.

const BAR_HEIGHT = 52;
const AXIS_HEIGHT = 22;
const TICK_SPACING = 110;

// From the bottom up. The matches come first, where their shape is easy to read.
const LAYER_COLOURS = [MATCH_COLOUR, ...TINTS.map((_, kind) => kindColour(kind)), IDLE_COLOUR];
const Layer = { MATCHES: 0, FIRST_KIND: 1, IDLE: LAYER_COLOURS.length - 1 };

class Strip {
	/**
	 * @param {HTMLCanvasElement} canvas
	 * @param {Viewer} viewer
	 */
	constructor(canvas, viewer) {
		this.canvas = canvas;
		this.viewer = viewer;
		/** @type {Float64Array[]} by Layer and bin */
		this.layers = [];
		/** The bin in which a drag began, or -1. */
		this.anchor = -1;
		canvas.addEventListener("pointerdown", (event) => {
			this.anchor = this.binAt(event);
			canvas.setPointerCapture(event.pointerId);
			this.draw(this.dragged(event));
		});
		canvas.addEventListener("pointermove", (event) => {
			if (this.anchor >= 0)
				this.draw(this.dragged(event));
		});
		canvas.addEventListener("lostpointercapture", (event) => {
			const range = this.dragged(event);

			this.anchor = -1;
			viewer.update({ range });
		});
		canvas.addEventListener("dblclick", () => viewer.update({ range: viewer.wholeRange }));
	}

	/**
	 * @param {MouseEvent} event
	 * @returns {number}
	 */
	binAt({ clientX }) {
		const { left, width } = this.canvas.getBoundingClientRect();
		const { bins } = this.viewer.model.data;

		return Math.max(0, Math.min(bins - 1, Math.floor((clientX - left) / width * bins)));
	}

	/**
	 * @param {MouseEvent} event
	 * @returns {BinRange}
	 */
	dragged(event) {
		const bin = this.binAt(event);

		return [Math.min(bin, this.anchor), Math.max(bin, this.anchor) + 1];
	}

	sum() {
		const { model, state } = this.viewer;
		const { bins, cellNode, cellBin, labels, measures } = model.data;
		const { weights } = measures[state.measure];

		this.layers = LAYER_COLOURS.map(() => new Float64Array(bins));
		for (let cell = 0; cell < weights.length; cell++) {
			const node = cellNode[cell];
			const busy = model.idle[cell] ? Layer.IDLE : Layer.FIRST_KIND + labels[model.label[node]][2];

			if (!(state.hideIdle && model.idle[cell]))
				this.layers[model.underMatch[node] ? Layer.MATCHES : busy][cellBin[cell]] += weights[cell];
		}
	}

	/** @param {CanvasRenderingContext2D} context */
	drawAxis(context) {
		const { bins, binNs } = this.viewer.model.data;
		const width = this.canvas.clientWidth;
		const least = bins * binNs * TICK_SPACING / width;
		const decade = 10 ** Math.floor(Math.log10(least));
		const step = decade * ([1, 2, 5].find((factor) => decade * factor >= least) ?? 10);

		context.globalAlpha = 1;
		context.fillStyle = getComputedStyle(this.canvas).getPropertyValue("--faint");
		for (let ns = 0; ns < bins * binNs; ns += step) {
			const x = Math.round(ns / binNs / bins * width);

			context.fillRect(x, BAR_HEIGHT, 1, 5);
			if (x + 50 < width)
				context.fillText(`${Number((ns / 1e9).toPrecision(6))} s`, x + 4, BAR_HEIGHT + 12);
		}
	}

	/** @param {BinRange} range */
	draw([from, to]) {
		const { bins } = this.viewer.model.data;
		const context = prepareCanvas(this.canvas, BAR_HEIGHT + AXIS_HEIGHT);
		const width = this.canvas.clientWidth / bins;
		const heights = this.layers[0].map((_, bin) =>
			this.layers.reduce((sum, layer) => sum + layer[bin], 0));
		const scale = BAR_HEIGHT / Math.max(1, ...heights);

		for (let bin = 0; bin < bins; bin++) {
			const x = Math.round(bin * width);
			let y = BAR_HEIGHT;

			context.globalAlpha = bin >= from && bin < to ? 1 : 0.25;
			for (const [layer, colour] of LAYER_COLOURS.entries()) {
				const height = this.layers[layer][bin] * scale;

				y -= height;
				context.fillStyle = colour;
				context.fillRect(x, y, Math.round((bin + 1) * width) - x - Number(width > 3), height);
			}
		}
		this.drawAxis(context);
	}
}
