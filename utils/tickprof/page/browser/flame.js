// SPDX-License-Identifier: GPL-2.0-or-later
// The flame graph. Only boxes wide enough to see are ever made.

const ROW_HEIGHT = 20;
const MIN_BOX_WIDTH = 0.7;
const MIN_TEXT_WIDTH = 26;

/** @typedef {{box: Box, depth: number, x: number, width: number, above: boolean}} Placed */

class Flame {
	/** @param {Viewer} viewer */
	constructor(viewer) {
		/** @type {HTMLCanvasElement} */
		this.canvas = byId("flame");
		this.viewer = viewer;
		/** @type {Placed[][]} by depth */
		this.rows = [];
		/** @type {Placed | null} the box that the keyboard is on */
		this.cursor = null;
		this.canvas.addEventListener("click", (event) => this.zoomTo(this.boxAt(event)));
		this.canvas.addEventListener("mousemove", (event) => {
			const placed = this.boxAt(event);

			showTip(event, placed ? this.describe(placed.box) : []);
		});
		this.canvas.addEventListener("mouseleave", hideTip);
		this.canvas.addEventListener("blur", hideTip);
		this.canvas.addEventListener("keydown", (event) => this.takeKey(event));
	}

	/**
	 * @param {MouseEvent} event
	 * @returns {Placed | undefined}
	 */
	boxAt({ offsetX, offsetY }) {
		return this.rows[Math.floor(offsetY / ROW_HEIGHT)]?.find(({ x, width }) => offsetX >= x && offsetX < x + width);
	}

	/** @param {Placed | undefined} placed */
	zoomTo(placed) {
		if (!placed)
			return;
		const { viewer } = this;
		const { box } = placed;

		this.cursor = placed;
		viewer.go({ [viewer.zoomField]: box.path(), chosen: viewer.profile.isFunction(box.label) ? box.label : 0 });
	}

	/** @param {KeyboardEvent} event */
	takeKey(event) {
		const { cursor } = this;

		if (!cursor || hasModifier(event))
			return;
		const row = this.rows[cursor.depth];
		const zoomDepth = this.viewer.focus.path().length;
		const action = {
			ArrowLeft: () => this.moveTo(row[row.indexOf(cursor) - 1]),
			ArrowRight: () => this.moveTo(row[row.indexOf(cursor) + 1]),
			ArrowUp: () => this.moveTo(this.rows[cursor.depth - 1]?.find(({ box }) => box === cursor.box.parent)),
			ArrowDown: () => this.moveTo(this.rows[cursor.depth + 1]?.find(({ box }) => box.parent === cursor.box)),
			Enter: () => this.zoomTo(cursor),
			Backspace: () => this.zoomTo(this.rows[zoomDepth - 1]?.[0]),
			" ": () => this.viewer.profile.isFunction(cursor.box.label) && this.viewer.go({ chosen: cursor.box.label }),
		}[event.key];

		if (!action)
			return;
		event.preventDefault();
		action();
		this.showCursor();
		this.describeCursor();
	}

	/** @param {Placed | undefined} placed */
	moveTo(placed) {
		this.cursor = placed ?? this.cursor;
		this.placeCursor();
	}

	placeCursor() {
		const { x = 0, width = 0, depth = 0 } = this.cursor ?? {};

		Object.assign(byId("cursor").style, {
			left: `${x}px`, top: `${depth * ROW_HEIGHT}px`, width: `${width}px`, height: `${ROW_HEIGHT - 1}px`,
		});
	}

	showCursor() {
		byId("cursor").scrollIntoView({ block: "nearest" });
	}

	describeCursor() {
		const { left, bottom } = byId("cursor").getBoundingClientRect();
		const lines = this.cursor ? this.describe(this.cursor.box) : [];

		// A tip straight below would hide the row that the next key may move to.
		showTip({ clientX: left, clientY: bottom + ROW_HEIGHT }, lines);
		byId("spoken").textContent = printable(lines.join(", "));
	}

	/**
	 * Puts the cursor on a function's widest box, and scrolls there.
	 * @param {number} label
	 * @returns {boolean} false if none is wide enough to bear a name
	 */
	reveal(label) {
		const [widest] = this.rows.flat().filter(({ box }) => box.label === label).sort((a, b) => b.width - a.width);

		if (!widest || widest.width < MIN_TEXT_WIDTH)
			return false;
		this.moveTo(widest);
		byId("details").scrollIntoView({ block: "nearest" });
		this.showCursor();
		return true;
	}

	/**
	 * @param {Box} box
	 * @returns {string[]}
	 */
	describe(box) {
		const { profile, selected, comparison, state } = this.viewer;
		const { image, kind } = profile.labels[box.label];
		const name = this.viewer.nameOf(box.label);
		const weights = selected.weigh(box.stacks);
		const lines = [kind === Kind.INLINED ? `${name} (inlined)` : name, image];

		if (comparison) {
			const change = comparison.change(weights, box.path());
			const doubt = { real: "", noise: " noise could explain it", unknown: " one side lacks these names" };

			lines.push(`Old: ${this.viewer.figuresOf(weights, Side.OLD)}`, `New: ${this.viewer.figuresOf(weights, Side.NEW)}`,
				`Change: ${formatChange(change, comparison.byShare)}${doubt[change.verdict]}`);
		} else {
			lines.push(...profile.data.measures.map((measure, i) => `${measure.name}: ${this.viewer.figuresOf(weights, i)}`));
			if (state.view === "flame" && kind !== Kind.TASK) {
				const ending = box.stacks.filter((series, i) => box.nodes[i] === profile.leaf[series]);

				lines.push(`Self: ${this.viewer.shareOf(selected.weigh(ending))}`);
			}
		}
		return lines.filter(Boolean);
	}

	/** @param {number} full the width to fill */
	layOut(full) {
		const { focus, tree } = this.viewer;
		const scale = full / focus.width;
		let depth = focus.path().length;

		this.rows = [];
		for (let box = focus.parent, up = depth - 1; box; box = box.parent, up--)
			this.rows[up] = [{ box, depth: up, x: 0, width: full, above: true }];
		for (let row = [{ box: focus, depth, x: 0, width: full, above: false }]; row.length;) {
			/** @type {Placed[]} */
			const next = [];

			this.rows[depth++] = row;
			for (let { box, x } of row) {
				for (const child of tree.childrenOf(box)) {
					const width = child.width * scale;

					if (width < MIN_BOX_WIDTH)
						break;
					next.push({ box: child, depth, x, width, above: false });
					x += width;
				}
			}
			row = next;
		}
	}

	/** Keeps the cursor on the same stack through a new layout, if it is still drawn. */
	findCursor() {
		const { focus, tree } = this.viewer;
		const wanted = tree.follow(this.cursor?.box.path() ?? []);
		const placedOf = (/** @type {Box} */ sought) => this.rows[sought.path().length]?.find(({ box }) => box === sought);

		this.moveTo(placedOf(wanted) ?? placedOf(focus));
	}

	/**
	 * @param {CanvasRenderingContext2D} context
	 * @param {string} name
	 * @param {number} room
	 * @returns {string} a C++ or Rust name loses its scopes before its own end
	 */
	static fit(context, name, room) {
		const scope = name.search(/[<(]|$/);
		const own = name.lastIndexOf("::", scope);
		let text = name;

		if (own > 0 && context.measureText(name).width > room)
			text = name = name.slice(own + 2);
		for (let length = name.length; length > 0;) {
			const width = context.measureText(text).width;

			if (width <= room)
				return text;
			length = Math.min(length - 1, Math.floor(length * room / width));
			text = `${name.slice(0, length)}\u2026`;
		}
		return "";
	}

	/** @returns {(box: Box) => string} */
	painter() {
		const { profile, selected, comparison, search, state } = this.viewer;

		return (box) => {
			const { name, kind } = profile.labels[box.label];

			// A diff's colours are its result, so there the chosen function is only outlined.
			if (box.label === state.chosen && state.chosen && !comparison)
				return CHOSEN_COLOUR;
			if (search.matches?.[box.label])
				return MATCH_COLOUR;
			return comparison ?
				changeColour(comparison.change(selected.weigh(box.stacks), comparison.incomparable.size ? box.path() : [])) :
				kindColour(kind, name);
		};
	}

	draw() {
		const { search: { matches }, state } = this.viewer;
		const full = this.canvas.clientWidth;

		this.layOut(full);
		this.findCursor();
		this.canvas.style.height = `${this.rows.length * ROW_HEIGHT}px`;
		const context = prepareCanvas(this.canvas, full, this.rows.length * ROW_HEIGHT);
		const pageInk = themeColour("ink");
		const colourOf = this.painter();

		context.strokeStyle = pageInk;
		for (const { box, depth, x, width, above } of this.rows.flat()) {
			const isChosen = state.chosen > 0 && box.label === state.chosen;
			const faded = !isChosen && (matches ? !matches[box.label] : above);
			const inner = width > 3 ? width - 1 : width;
			const y = depth * ROW_HEIGHT;

			context.globalAlpha = faded ? 0.35 : 1;
			context.fillStyle = colourOf(box);
			context.fillRect(x, y, inner, ROW_HEIGHT - 1);
			context.globalAlpha = 1;
			if (isChosen && width > 3)
				context.strokeRect(x + 0.5, y + 0.5, inner - 1, ROW_HEIGHT - 2);
			if (width < MIN_TEXT_WIDTH)
				continue;
			context.fillStyle = faded ? pageInk : BOX_INK;
			context.fillText(Flame.fit(context, printable(this.viewer.nameOf(box.label)), width - 9),
				x + 4, y + ROW_HEIGHT / 2);
		}
	}
}
