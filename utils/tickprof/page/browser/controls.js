// SPDX-License-Identifier: GPL-2.0-or-later
// The toolbar. Its controls only mirror the state, so they cannot disagree with it.

/** @type {Record<string, keyof State>} by the id of a select or a checkbox */
const FIELD_OF_CONTROL = {
	"measure": "measure", "widths": "widths", "basis": "basis", "grouping": "grouping",
	"hide-idle": "hideIdle", "whole-names": "wholeNames",
};

/** @type {Record<string, keyof State>} by the id of a button beside the search box */
const FIELD_OF_SWITCH = { "regex": "regex", "match-case": "matchCase", "in-images": "inImages" };

class Controls {
	/** @param {Viewer} viewer */
	constructor(viewer) {
		this.viewer = viewer;
		/** The history gets one entry for a search, and not one for each letter. */
		this.typing = false;
		this.offerWhatApplies();
		this.listenToControls();
		addEventListener("keydown", (event) => this.takeShortcut(event));
	}

	offerWhatApplies() {
		const { data, context } = this.viewer.profile;
		const { measures, diff, contexts, labels, threads } = data;

		measures.forEach(({ name }, index) => byId("measure").append(new Option(printable(name), String(index))));
		byId("measure").hidden = !!diff || measures.length < 2;
		byId("widths").hidden = !diff;
		byId("basis").hidden = !diff || diff.sharesOnly;
		byId("grouping").hidden = threads.length < 2;
		byId("hide-idle").parentNode.hidden = !context.some((index) => contexts[index].idle);
		byId("whole-names").parentNode.hidden = !labels.some(({ whole }) => whole);
	}

	listenToControls() {
		const { viewer } = this;

		for (const view of VIEWS)
			byId(`show-${view}`).addEventListener("click", () => viewer.go({ view }));
		for (const [id, field] of Object.entries(FIELD_OF_CONTROL)) {
			byId(id).addEventListener("change", () => {
				const { type, checked, value } = byId(id);

				viewer.go({
					[field]: type === "checkbox" ? checked : Address.parse(value, DEFAULT_STATE[field]),
					// A zoom's path goes through the row of threads.
					...(field === "grouping" ? NO_ZOOM : {}),
				});
			});
		}
		for (const [id, field] of Object.entries(FIELD_OF_SWITCH))
			byId(id).addEventListener("click", () => viewer.go({ [field]: !viewer.state[field] }));
		byId("search").addEventListener("input", () => {
			viewer.go({ search: byId("search").value }, this.typing);
			this.typing = true;
		});
		byId("search").addEventListener("keydown", (/** @type {KeyboardEvent} */ { key }) => {
			if (key === "Enter")
				viewer.chooseBestMatch();
		});
		byId("reset").addEventListener("click", () => viewer.go(NOTHING_CHOSEN));
	}

	/** @param {KeyboardEvent} event */
	takeShortcut(event) {
		const { target, key } = event;
		const isTyped = target instanceof Element && target.matches("input:not([type=checkbox]), select");
		const view = VIEWS[Number(key) - 1];

		if (key === "Escape")
			this.viewer.go(NOTHING_CHOSEN);
		else if (isTyped || hasModifier(event))
			return;
		else if (key === "/")
			byId("search").focus();
		else if (view)
			this.viewer.go({ view });
		else
			return;
		event.preventDefault();
	}

	/** @returns {string} */
	describeMatches() {
		const { profile, search, selected } = this.viewer;
		const { onStack, matches } = search;

		if (search.fault)
			return `broken expression: ${search.fault}`;
		if (!onStack)
			return "";
		if (!matches?.includes(true))
			return "no match";
		const stacks = selected.stacks.filter((series) => onStack[profile.leaf[series]]);

		return `on ${this.viewer.shareOf(selected.weigh(stacks))} of stacks` +
			(search.inWholeNames ? ", by whole names" : "");
	}

	draw() {
		const { state, search } = this.viewer;

		this.typing = false;
		for (const view of VIEWS)
			byId(`show-${view}`).setAttribute("aria-pressed", view === state.view);
		for (const [id, field] of Object.entries(FIELD_OF_CONTROL))
			byId(id)[byId(id).type === "checkbox" ? "checked" : "value"] = state[field];
		for (const [id, field] of Object.entries(FIELD_OF_SWITCH))
			byId(id).setAttribute("aria-pressed", state[field]);
		if (byId("search").value !== state.search)
			byId("search").value = state.search;
		byId("search").placeholder = `Search ${state.inImages ? "images" : "functions"}  ( / )`;
		byId("search").setAttribute("aria-invalid", !!search.fault);
		byId("matched").textContent = printable(this.describeMatches());
		byId("matched").classList.toggle("fault", !!search.fault);
		byId("reset").disabled = Object.entries(NOTHING_CHOSEN).every(([key, value]) =>
			String(state[/** @type {keyof State} */ (key)]) === String(value));
	}
}
