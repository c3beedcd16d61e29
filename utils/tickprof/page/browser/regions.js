// SPDX-License-Identifier: GPL-2.0-or-later
// The lanes of regions and of marks, and choosing one of the slowest regions.

/** A pointer this many pixels from a bar or a mark is on it. */
const REGION_REACH = 4;

/**
 * @param {number} ns
 * @returns {string}
 */
function formatLength(ns) {
	return formatWeight({ name: "Time", timed: true, unit: 1, weights: [] }, ns);
}

/**
 * @param {{name: string, fromNs: number, lengthNs: number}} region
 * @returns {string}
 */
function regionTitle({ name, fromNs, lengthNs }) {
	return `${printable(name)}: ${formatLength(lengthNs)} at ${formatSeconds(fromNs)} s`;
}

class RegionLanes {
	/** @param {Timeline} timeline */
	constructor(timeline) {
		const { regions = [], slowRegions = [], marks = [] } = timeline.viewer.profile.data;
		const menu = byId("region");

		this.timeline = timeline;
		this.slow = slowRegions;
		/** Those of several inputs come one input after another. */
		this.marks = marks.slice().sort((a, b) => a.ns - b.ns);
		for (const kind of regions)
			this.addKind(kind);
		if (marks.length)
			this.addMarks();
		menu.hidden = !slowRegions.length;
		menu.append(new Option("No region chosen", "0"),
			...slowRegions.map((region, index) => new Option(regionTitle(region), String(index + 1))));
		menu.addEventListener("change", () => this.choose(Number(menu.value)));
	}

	/**
	 * A region has its own thread and time.
	 * @param {number} region as in a State
	 */
	choose(region) {
		this.timeline.viewer.go(region ? { region, range: [], threads: [] } : { region });
	}

	/**
	 * @param {HTMLElement} track
	 * @returns {number} REGION_REACH in nanoseconds
	 */
	reachOn(track) {
		const { fromNs, toNs } = this.timeline.clock;

		return REGION_REACH / track.clientWidth * (toNs - fromNs);
	}

	/** @param {RegionKind} kind */
	addKind(kind) {
		const { timeline } = this;
		const title = make("div", "title", make("span", "text", printable(kind.name)),
			make("span", "share", `\u2264 ${formatLength(kind.longestNs)}`));
		const track = timeline.addLane(byId("pinned"), "gauge regions", title,
			(context, size) => this.paintKind(kind, context, size));
		const isNear = (/** @type {number} */ ns, /** @type {number[]} */ [from, length]) =>
			ns >= from - this.reachOn(track) && ns <= from + length + this.reachOn(track);
		const slowNear = (/** @type {number} */ ns) => 1 + this.slow.findIndex(({ name, fromNs, lengthNs }) =>
			name === kind.name && isNear(ns, [fromNs, lengthNs]));

		timeline.listen(track, (ns) => {
			const [[fromNs, lengthNs] = []] = kind.bars.filter((bar) => isNear(ns, bar)).sort((a, b) => b[1] - a[1]);

			return [
				lengthNs === undefined ? printable(kind.name) : regionTitle({ name: kind.name, fromNs, lengthNs }),
				`${formatCount(kind.count)} in all, with a median of ${formatLength(kind.medianNs)}`,
				...(slowNear(ns) ? ["Click for its samples"] : []),
			];
		}, (ns) => this.choose(slowNear(ns) === timeline.viewer.state.region ? 0 : slowNear(ns)));
	}

	/**
	 * A bar is as high as its region is long.
	 * @param {RegionKind} kind
	 * @param {CanvasRenderingContext2D} context
	 * @param {Size} size
	 */
	paintKind({ name, bars, longestNs }, context, { width, height }) {
		const { clock, viewer } = this.timeline;
		const chosen = this.slow[viewer.state.region - 1];
		const paint = (/** @type {number[]} */ [from, length], least = 1) => {
			const x = clock.across(from) * width;
			const tall = Math.max(1, (height - 2) * length / (longestNs || 1));

			context.fillRect(x, height - tall, Math.max(least, clock.across(from + length) * width - x), tall);
		};

		context.fillStyle = themeColour("faint");
		for (const bar of bars)
			paint(bar);
		context.fillStyle = CHOSEN_COLOUR;
		if (chosen?.name === name)
			paint([chosen.fromNs, chosen.lengthNs], REGION_REACH);
	}

	/**
	 * @param {number} fromNs
	 * @param {number} toNs
	 * @returns {string[]}
	 */
	describeMarks(fromNs, toNs) {
		return this.marks.filter(({ ns }) => ns >= fromNs && ns <= toNs)
			.map(({ ns, text }) => `${formatSeconds(ns)} s: ${printable(text)}`);
	}

	addMarks() {
		const { timeline, marks } = this;
		const title = make("div", "title", make("span", "text", "Marks"));
		const track = timeline.addLane(byId("pinned"), "marks", title, (context, { width, height }) => {
			const xs = marks.map(({ ns }) => Math.min(Math.round(timeline.clock.across(ns) * width), width - 1));

			context.fillStyle = themeColour("faint");
			marks.forEach(({ text }, index) => {
				context.fillRect(xs[index], 0, 1, height);
				if (xs[index] + 8 + context.measureText(text).width < (xs[index + 1] ?? width))
					context.fillText(printable(text), xs[index] + 4, height / 2);
			});
		});

		timeline.listen(track, (ns) =>
			["Marks", ...abridged(this.describeMarks(ns - this.reachOn(track), ns + this.reachOn(track)))]);
	}

	draw() {
		byId("region").value = String(this.timeline.viewer.state.region);
	}
}
