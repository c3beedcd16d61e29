// SPDX-License-Identifier: GPL-2.0-or-later
// The timeline: a lane for all threads, for regions and readings, and for each thread by process.

const TICK_SPACING = 90;
const MIN_GAP_WIDTH = 3;
const HATCH_SPACING = 6;

/**
 * @typedef {{width: number, height: number}} Size
 *
 * @typedef {object} Lane
 * @property {HTMLElement} element
 * @property {HTMLCanvasElement} canvas
 * @property {(context: CanvasRenderingContext2D, size: Size) => void} paint
 * @property {boolean} stale
 *
 * @typedef {{threads: number[], element: HTMLElement, box: HTMLInputElement, share: HTMLElement}} Chooser
 */

class Timeline {
	/**
	 * @param {Viewer} viewer
	 * @param {TimelineData} data
	 * @param {Clock} clock
	 */
	constructor(viewer, data, clock) {
		this.viewer = viewer;
		this.data = data;
		this.clock = clock;
		this.picker = new RangePicker(viewer, clock);
		this.allThreads = [...viewer.profile.data.threads.keys()];
		/** @type {Lane[]} */
		this.lanes = [];
		/** @type {Chooser[]} */
		this.choosers = [];
		this.overviewName = make("span", "text");
		byId("timeline").hidden = false;
		this.addLane(byId("pinned"), "axis", make("div", "title"), (context, size) => this.paintAxis(context, size));
		this.addOverview();
		this.regions = new RegionLanes(this);
		this.addGauges();
		if (this.allThreads.length > 1)
			this.addProcesses();
		moveByArrows(byId("threads"), "input");
		byId("lanes").addEventListener("scroll", () => this.paintVisible());
		byId("lanes").style.setProperty("--pinned", `${byId("pinned").offsetHeight}px`);
	}

	/** @returns {Activity} */
	get activity() {
		const { viewer } = this;

		return viewer.cached("activity", [...SEARCH_FIELDS, "chosen", "measure", "hideIdle"], () =>
			new Activity(viewer.profile, this.clock, viewer.state, this.marked()));
	}

	/** @returns {{onStack: Int32Array, label: string, colour: string} | null} */
	marked() {
		const { search, state, profile } = this.viewer;

		if (search.onStack)
			return { onStack: search.onStack, label: "matches", colour: MATCH_COLOUR };
		return state.chosen ? {
			onStack: profile.findOnStacks((label) => label === state.chosen),
			label: "the chosen function",
			colour: CHOSEN_COLOUR,
		} : null;
	}

	/**
	 * @param {HTMLElement} parent
	 * @param {string} className
	 * @param {HTMLElement} title
	 * @param {Lane["paint"]} paint
	 * @returns {HTMLElement} its track
	 */
	addLane(parent, className, title, paint) {
		const canvas = make("canvas", "");
		const track = make("div", "track", canvas);
		const element = parent.appendChild(make("div", `lane ${className}`, title, track));

		this.lanes.push({ element, canvas, paint, stale: true });
		return track;
	}

	/**
	 * @param {HTMLElement} track
	 * @param {(ns: number) => string[]} describe the first line is a title
	 * @param {((ns: number) => void) | null} clicked
	 */
	listen(track, describe, clicked = null) {
		this.picker.listenToPointer(track, clicked);
		track.addEventListener("mouseleave", hideTip);
		track.addEventListener("mousemove", (event) => {
			const ns = this.picker.timeAt(track, event);
			const slack = MIN_GAP_WIDTH / track.clientWidth * (this.clock.toNs - this.clock.fromNs);
			const gap = this.data.gaps.find(({ fromNs, toNs }) => ns >= fromNs - slack && ns <= toNs + slack);

			showTip(event, [...describe(ns), ...(gap ? [`Gap: ${gap.text}`] : [])]);
		});
	}

	/**
	 * @param {string} title
	 * @param {number[]} threads
	 * @param {number} ns
	 * @returns {string[]}
	 */
	describeThreads(title, threads, ns) {
		const bin = this.clock.binAt(ns);

		return [title, formatRange(this.clock, [bin, bin + 1]), ...this.activity.describe(this.activity.of(threads), bin)];
	}

	addOverview() {
		const threads = () => this.viewer.state.threads.length ? this.viewer.state.threads : this.allThreads;
		const track = this.addLane(byId("pinned"), "overview", make("div", "title", this.overviewName), (context, size) => {
			const weights = this.activity.of(threads());

			this.activity.draw(context, size, weights, this.activity.peakRate(weights));
			this.paintGaps(context, size);
		});

		track.id = "overview";
		track.tabIndex = 0;
		track.setAttribute("role", "application");
		track.setAttribute("aria-label", "Activity over time; the arrows move the range, and with Shift resize it");
		this.picker.listenToKeys(track, () => this.showWhatLiesInRange(track));
		track.addEventListener("blur", hideTip);
		this.listen(track, (ns) => this.describeThreads(this.overviewName.textContent ?? "", threads(), ns));
	}

	/**
	 * For the keyboard, what the pointer finds by hovering over marks and gaps.
	 * @param {HTMLElement} track
	 */
	showWhatLiesInRange(track) {
		const [from, to] = this.picker.range;
		const fromNs = this.clock.edge(from);
		const toNs = to < this.clock.bins ? this.clock.edge(to) - 1 : Infinity;
		const { left, width } = track.getBoundingClientRect();
		const lines = abridged([
			...this.data.gaps.filter((gap) => gap.fromNs <= toNs && gap.toNs >= fromNs).map(({ text }) => `Gap: ${text}`),
			...this.regions.describeMarks(fromNs, toNs),
		]);
		const place = { clientX: left + width * this.clock.across(fromNs), clientY: byId("pinned").getBoundingClientRect().bottom };

		showTip(place, lines.length ? [formatRange(this.clock, [from, to]), ...lines] : []);
		byId("spoken").textContent = lines.join(", ");
	}

	addGauges() {
		for (const kind of GAUGE_KINDS) {
			const gauges = this.data.gauges.filter((gauge) => gauge.kind === kind.kind);

			if (!gauges.length)
				continue;
			const lane = new GaugeLane(kind, gauges, this.clock);
			const title = make("div", "title", make("span", "text", kind.title),
				make("span", "share", lane.formatValues(lane.low, lane.high)));
			const track = this.addLane(byId("pinned"), `gauge ${kind.kind}`, title, (context, size) => lane.draw(context, size));

			this.listen(track, (ns) => [`${kind.title} at ${formatSeconds(ns)} s`, ...lane.describe(ns)]);
		}
	}

	/** @returns {number[]} by thread; views/busyness.h has the reasoning */
	busyness() {
		const { profile } = this.viewer;
		const { contexts, measures } = profile.data;
		const running = this.allThreads.map(() => 0);
		const offCpu = this.allThreads.map(() => 0);

		for (let series = 0; series < profile.leaf.length; series++) {
			const { idle, onCpu } = contexts[profile.context[series]];

			if (!idle)
				for (let cell = profile.firstCell[series]; cell < profile.firstCell[series + 1]; cell++)
					(onCpu ? running : offCpu)[profile.thread[series]] += measures[0].weights[cell];
		}
		const factor = Math.max(1, sumOf(offCpu, Number) / (sumOf(running, Number) || 1));

		return running.map((weight, thread) => factor * weight + offCpu[thread]);
	}

	/** @returns {number[][]} the threads of each process; the busiest come first */
	processes() {
		const { profile } = this.viewer;
		const busy = this.busyness();
		/** @type {Map<number | undefined, number[]>} */
		const members = new Map();

		for (const thread of this.allThreads.slice().sort((a, b) => busy[b] - busy[a])) {
			const group = profile.groups.process?.[thread];

			members.set(group, [...members.get(group) ?? [], thread]);
		}
		return [...members.values()].sort((a, b) => sumOf(b, (thread) => busy[thread]) - sumOf(a, (thread) => busy[thread]));
	}

	addProcesses() {
		const { threads } = this.viewer.profile.data;

		for (const members of this.processes()) {
			const first = threads[members[0]];
			const standsAlone = members.length === 1 && processTitle(first) === threadTitle(first);

			this.addThreads("process", processTitle(first), members);
			for (const thread of standsAlone ? [] : members)
				this.addThreads("thread", threadTitle(threads[thread]), [thread]);
		}
	}

	/**
	 * @param {string} className
	 * @param {string} name
	 * @param {number[]} threads
	 */
	addThreads(className, name, threads) {
		const { viewer } = this;
		const box = Object.assign(make("input", ""), { type: "checkbox", tabIndex: this.choosers.length ? -1 : 0 });
		const share = make("span", "share");
		const title = make("label", "title", box, make("span", "text", name), share);
		const isOne = threads.length === 1 && viewer.profile.data.threads[threads[0]].count === 1;
		const track = this.addLane(byId("threads"), className, title, (context, size) => {
			const { activity } = this;
			const weights = activity.of(threads);

			activity.draw(context, size, weights, Math.max(activity.fullRate, isOne ? 0 : activity.peakRate(weights)));
			this.paintGaps(context, size);
		});

		title.title = printable(name);
		box.addEventListener("change", () => {
			const others = viewer.state.threads.filter((thread) => !threads.includes(thread));

			viewer.go({ threads: box.checked ? [...others, ...threads] : others });
		});
		this.listen(track, (ns) => this.describeThreads(name, threads, ns), () =>
			viewer.go({ threads: String(viewer.state.threads) === String(threads) ? [] : threads }));
		this.choosers.push({ threads, element: this.lanes[this.lanes.length - 1].element, box, share });
	}

	/**
	 * @param {CanvasRenderingContext2D} context
	 * @param {Size} size
	 */
	paintAxis(context, { width, height }) {
		const { fromNs, toNs } = this.clock;
		const least = Math.max(1e6, (toNs - fromNs) * TICK_SPACING / width);
		const decade = 10 ** Math.floor(Math.log10(least));
		const step = decade * ([1, 2, 5].find((factor) => decade * factor >= least) ?? 10);

		context.fillStyle = themeColour("faint");
		for (let tick = Math.ceil(fromNs / step); tick * step < toNs; tick++) {
			const x = Math.round(this.clock.across(tick * step) * width);
			const text = `${formatSeconds(tick * step)} s`;

			context.fillRect(x, height / 2, 1, height / 2);
			if (x + 4 + context.measureText(text).width < width)
				context.fillText(text, x + 4, height / 2);
		}
	}

	/**
	 * @param {CanvasRenderingContext2D} context
	 * @param {Size} size
	 */
	paintGaps(context, { width, height }) {
		if (!this.data.gaps.length)
			return;
		context.beginPath();
		for (const { fromNs, toNs } of this.data.gaps) {
			const length = Math.max(MIN_GAP_WIDTH, (this.clock.across(toNs) - this.clock.across(fromNs)) * width);

			context.rect(Math.min(this.clock.across(fromNs) * width, width - length), 0, length, height);
		}
		context.clip();
		context.beginPath();
		for (let x = -height; x < width; x += HATCH_SPACING) {
			context.moveTo(x, height);
			context.lineTo(x + height, 0);
		}
		context.strokeStyle = themeColour("gap");
		context.stroke();
	}

	/** There may be hundreds of lanes, so each is painted as it scrolls into view. */
	paintVisible() {
		const { top, bottom } = byId("lanes").getBoundingClientRect();
		const due = this.lanes.filter(({ stale, canvas }) => {
			const edges = stale && canvas.getBoundingClientRect();

			return edges && edges.width && edges.bottom >= top && edges.top <= bottom;
		}).map((lane) => ({ lane, width: lane.canvas.clientWidth, height: lane.canvas.clientHeight }));

		for (const { lane, width, height } of due) {
			lane.paint(prepareCanvas(lane.canvas, width, height), { width, height });
			lane.stale = false;
		}
	}

	/** @returns {number[]} by thread, whether it is chosen or not, within the chosen time and region */
	threadWeights() {
		const { profile, state } = this.viewer;
		const selected = state.threads.length ? new Selected(profile, { ...state, threads: [] }) : this.viewer.selected;
		const weights = this.allThreads.map(() => 0);

		for (const series of selected.stacks)
			weights[profile.thread[series]] += selected.weights[state.measure][series];
		return weights;
	}

	drawChoosers() {
		const chosen = new Set(this.viewer.state.threads);
		const weights = this.threadWeights();
		const whole = sumOf(weights, Number);

		for (const { threads, element, box, share } of this.choosers) {
			const count = threads.filter((thread) => chosen.has(thread)).length;

			box.checked = count === threads.length;
			box.indeterminate = count > 0 && !box.checked;
			element.classList.toggle("left-out", chosen.size > 0 && !count);
			share.textContent = formatShare(sumOf(threads, (thread) => weights[thread]), whole);
		}
	}

	drawLegend() {
		const { profile, state } = this.viewer;
		const shown = shownContexts(profile, state);
		const entries = profile.data.contexts
			.filter((_, index) => shown[index] && profile.context.includes(index))
			.map(({ name, label }) => [label, contextColour(name)]);

		if (this.data.gaps.length)
			entries.push(["gap", "var(--hatch)"]);
		fillLegend(byId("contexts"), entries);
	}

	draw() {
		const { profile, state } = this.viewer;
		const several = state.threads.length ? "Chosen threads" : "All threads";

		this.overviewName.textContent =
			this.allThreads.length > 1 ? several : printable(threadTitle(profile.data.threads[0]));
		this.drawChoosers();
		this.drawLegend();
		this.picker.draw();
		this.regions.draw();
		for (const lane of this.lanes)
			lane.stale = true;
		this.paintVisible();
	}
}
