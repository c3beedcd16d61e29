// SPDX-License-Identifier: GPL-2.0-or-later
// The flame graph. Only boxes wide enough to see are ever made.

const ROW_HEIGHT = 20;
const MIN_BOX_WIDTH = 0.7;
const MIN_TEXT_WIDTH = 26;

/** @typedef {{box: Box, x: number, width: number, above: boolean}} Placed */

class Flame {
	/**
	 * @param {HTMLCanvasElement} canvas
	 * @param {Viewer} viewer
	 */
	constructor(canvas, viewer) {
		this.canvas = canvas;
		this.viewer = viewer;
		/** @type {Placed[][]} by depth */
		this.rows = [];
		canvas.addEventListener("click", (event) => {
			const box = this.boxAt(event);

			if (box)
				viewer.update({ zoom: box.path().map(({ label }) => label) });
		});
		canvas.addEventListener("mousemove", (event) => {
			const box = this.boxAt(event);

			showTip(event, box ? this.describe(box) : []);
		});
		canvas.addEventListener("mouseleave", (event) => showTip(event, []));
	}

	/**
	 * @param {MouseEvent} event
	 * @returns {Box | undefined}
	 */
	boxAt({ offsetX, offsetY }) {
		return this.rows[Math.floor(offsetY / ROW_HEIGHT)]
			?.find(({ x, width }) => offsetX >= x && offsetX < x + width)?.box;
	}

	/**
	 * @param {Box} box
	 * @returns {string[]}
	 */
	describe(box) {
		const { model, state } = this.viewer;
		const { labels, measures, diff } = model.data;
		const [name, image, kind] = labels[box.label];
		const lines = [kind === Kind.INLINED ? `${name} (inlined)` : name, image];
		const figures = (/** @type {number} */ measure, work = 1) =>
			`${formatWeight(measures[measure], box.weights[measure] / work)}, ` +
			formatShare(box.weights[measure], model.total[measure][0]);

		if (diff) {
			const change = model.change(box.weights, state.byShare);

			lines.push(`Old: ${figures(1, diff.oldWork)}`, `New: ${figures(0, diff.newWork)}`,
				`Change: ${formatChange(change)}${change.noise ? " noise could explain it" : ""}`);
		} else {
			lines.push(...measures.map((measure, i) => `${measure.name}: ${figures(i)}`));
			if (!box.stacks)
				lines.push(`Self: ${formatShare(model.self[state.measure][box.node],
					model.total[state.measure][0])}`);
		}
		return lines.filter(Boolean);
	}

	/** @param {Box} focus the box that fills the width */
	layOut(focus) {
		const { measure } = this.viewer.state;
		const full = this.canvas.clientWidth;
		const scale = full / focus.weights[measure];

		this.rows = [];
		for (let box = focus.parent; box; box = box.parent)
			this.rows.unshift([{ box, x: 0, width: full, above: true }]);
		for (let row = [{ box: focus, x: 0, width: full, above: false }]; row.length;) {
			/** @type {Placed[]} */
			const next = [];

			this.rows.push(row);
			for (let { box, x } of row) {
				for (const child of box.children(measure)) {
					const width = child.weights[measure] * scale;

					if (width < MIN_BOX_WIDTH)
						break;
					next.push({ box: child, x, width, above: false });
					x += width;
				}
			}
			row = next;
		}
	}

	/**
	 * @param {Box} box
	 * @returns {string}
	 */
	colourOf(box) {
		const { model, state } = this.viewer;
		const [name, , kind] = model.data.labels[box.label];

		if (model.matches?.[box.label])
			return MATCH_COLOUR;
		return model.data.diff ?
			changeColour(model.change(box.weights, state.byShare)) : kindColour(kind, name);
	}

	/**
	 * @param {CanvasRenderingContext2D} context
	 * @param {string} name
	 * @param {number} room
	 * @returns {string}
	 */
	static fit(context, name, room) {
		let text = name;

		for (let length = name.length; length > 0;) {
			const width = context.measureText(text).width;

			if (width <= room)
				return text;
			length = Math.min(length - 1, Math.floor(length * room / width));
			text = `${name.slice(0, length)}\u2026`;
		}
		return "";
	}

	/** @param {Box} focus */
	draw(focus) {
		const { model } = this.viewer;

		this.layOut(focus);
		const context = prepareCanvas(this.canvas, this.rows.length * ROW_HEIGHT);
		const pageInk = getComputedStyle(this.canvas).color;

		this.rows.forEach((row, depth) => {
			const y = depth * ROW_HEIGHT;

			for (const { box, x, width, above } of row) {
				const faded = model.matches ? !model.matches[box.label] : above;

				context.globalAlpha = faded ? 0.4 : 1;
				context.fillStyle = this.colourOf(box);
				context.fillRect(x, y, width > 3 ? width - 1 : width, ROW_HEIGHT - 1);
				if (width < MIN_TEXT_WIDTH)
					continue;
				context.globalAlpha = 1;
				context.fillStyle = faded ? pageInk : BOX_INK;
				context.fillText(Flame.fit(context, model.data.labels[box.label][0], width - 9),
					x + 4, y + ROW_HEIGHT / 2);
			}
		});
	}
}
