// SPDX-License-Identifier: GPL-2.0-or-later
// Choosing a range of time: by dragging across a lane, by the arrows, or by typing.

/** A pointer that moves less than this many pixels has clicked. */
const MIN_DRAG = 4;

class RangePicker {
	/**
	 * @param {Viewer} viewer
	 * @param {Clock} clock
	 */
	constructor(viewer, clock) {
		this.viewer = viewer;
		this.clock = clock;
		/** The end of the range that Shift and the arrows leave alone. */
		this.anchor = 0;
		byId("range-from").addEventListener("change", () => this.takeTyped("range-from"));
		byId("range-to").addEventListener("change", () => this.takeTyped("range-to"));
	}

	/** @returns {number[]} */
	get range() {
		const [from = 0, to = this.clock.bins] = this.viewer.state.range;

		return [from, to];
	}

	/**
	 * @param {number} one a bin
	 * @param {number} other
	 * @returns {number[]} a State's range that holds both
	 */
	between(one, other) {
		const range = [Math.min(one, other), Math.max(one, other) + 1];

		return range[1] - range[0] < this.clock.bins ? range : [];
	}

	/**
	 * @param {HTMLElement} track
	 * @param {MouseEvent} event
	 * @returns {number} in nanoseconds
	 */
	timeAt(track, { clientX }) {
		const { left, width } = track.getBoundingClientRect();

		return this.clock.timeAt((clientX - left) / width);
	}

	/**
	 * @param {HTMLElement} track
	 * @param {((ns: number) => void) | null} clicked without it, a click chooses one bin
	 */
	listenToPointer(track, clicked) {
		const binAt = (/** @type {MouseEvent} */ event) => this.clock.binAt(this.timeAt(track, event));
		/** @type {MouseEvent | null} */
		let start = null;
		let dragged = false;

		track.addEventListener("pointerdown", (event) => {
			if (event.button)
				return;
			start = event;
			dragged = false;
			track.setPointerCapture(event.pointerId);
		});
		track.addEventListener("pointermove", (event) => {
			if (start && (dragged ||= Math.abs(event.clientX - start.clientX) >= MIN_DRAG))
				this.shade(this.between(binAt(start), binAt(event)));
		});
		track.addEventListener("pointerup", (event) => {
			if (start && clicked && !dragged)
				clicked(this.timeAt(track, event));
			else if (start)
				this.viewer.go({ range: this.between(binAt(start), binAt(event)) });
			start = null;
		});
		track.addEventListener("pointercancel", () => {
			start = null;
			this.draw();
		});
		track.addEventListener("dblclick", () => clicked ?? this.viewer.go({ range: [] }, true));
	}

	/**
	 * @param {HTMLElement} track
	 * @param {() => void} moved
	 */
	listenToKeys(track, moved) {
		track.addEventListener("keydown", (event) => {
			const last = this.clock.bins - 1;
			const leap = Math.ceil(this.clock.bins / 10);
			const step = {
				ArrowLeft: -1, ArrowRight: 1, PageUp: -leap, PageDown: leap, Home: -last, End: last,
			}[event.key];

			if (step === undefined || hasModifier(event))
				return;
			event.preventDefault();
			this.viewer.go({ range: this.stepped(step, event.shiftKey) }, event.repeat);
			moved();
		});
	}

	/**
	 * @param {number} step in bins
	 * @param {boolean} extend
	 * @returns {number[]}
	 */
	stepped(step, extend) {
		const [from, to] = this.range;
		const last = this.clock.bins - 1;

		if (!this.viewer.state.range.length) {
			// An arrow enters from the side that it comes from; Home and End go all the way.
			this.anchor = (step > 0) === (Math.abs(step) < last) ? 0 : last;
			return this.between(this.anchor, this.anchor);
		}
		if (!extend) {
			const shift = clamp(step, -from, last + 1 - to);

			return this.between(from + shift, to - 1 + shift);
		}
		if (this.anchor !== to - 1)
			this.anchor = from;
		return this.between(this.anchor, clamp((this.anchor === from ? to - 1 : from) + step, 0, last));
	}

	/**
	 * As --time does, it takes every bin that overlaps what was typed.
	 * @param {"range-from" | "range-to"} id
	 */
	takeTyped(id) {
		const text = byId(id).value.trim();
		const ns = Math.round(Number(text) * 1e9);
		const last = this.clock.bins - 1;
		const [from, to] = this.range;

		if (Number.isNaN(ns)) {
			this.draw();
		} else if (id === "range-from") {
			const first = this.clock.binAt(ns);

			this.viewer.go({ range: this.between(first, first < to ? to - 1 : last) });
		} else {
			const final = text ? this.clock.binAt(ns - 1) : last;

			this.viewer.go({ range: this.between(final >= from ? from : 0, final) });
		}
	}

	/** @param {number[]} range */
	shade([from = 0, to = this.clock.bins]) {
		const { style, classList } = byId("timeline");
		const percent = (/** @type {number} */ bin) => `${100 * this.clock.across(this.clock.edge(bin))}%`;

		style.setProperty("--from", percent(from));
		style.setProperty("--to", percent(to));
		classList.toggle("ranged", to - from < this.clock.bins);
		byId("range-from").value = formatSeconds(this.clock.edge(from));
		byId("range-to").value = formatSeconds(this.clock.edge(to));
	}

	draw() {
		this.shade(this.viewer.state.range);
	}
}
