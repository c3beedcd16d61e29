// SPDX-License-Identifier: GPL-2.0-or-later
// The line above the views: what they cover, and what their colours mean.

/**
 * @param {Viewer} viewer
 * @returns {[string, Partial<State>][]} each choice in force, and what undoes it
 */
function choicesInForce(viewer) {
	const { state, profile, clock, selected, zoomed } = viewer;
	const { threads } = profile.data;
	/** @type {[string, Partial<State>][]} */
	const choices = [];

	if (state.threads.length) {
		const count = sumOf(state.threads, (thread) => threads[thread].count);

		choices.push([state.threads.length === 1 ? threadTitle(threads[state.threads[0]]) :
			`${formatCount(count)} threads`, { threads: [] }]);
	}
	if (clock && state.range.length)
		choices.push([formatRange(clock, state.range), { range: [] }]);
	if (state.region && profile.data.slowRegions)
		choices.push([regionTitle(profile.data.slowRegions[state.region - 1]), { region: 0 }]);
	if (state.merged)
		choices.push([`merged calls of ${viewer.nameOf(state.merged)}`, { merged: 0, ...NO_ZOOM }]);
	for (const [field, box] of zoomed) {
		const words = field === "zoom" ? "zoomed to" : "inverted zoom to";

		if (box.parent)
			choices.push([`${words} ${viewer.nameOf(box.label)}, ${viewer.shareOf(selected.weigh(box.stacks))}`,
				{ [field]: [] }]);
	}
	return choices;
}

/**
 * @param {Viewer} viewer
 * @returns {string}
 */
function describeWhole({ profile, state, selected, comparison }) {
	const measure = profile.data.measures[state.measure];
	const weight = formatWeight(measure, selected.sums[state.measure]);

	if (comparison)
		return comparison.byShare ? "Shares are compared" : "Costs are compared";
	if (!selected.stacks.length)
		return "No samples";
	const clock = measure.name === "Time" ? "CPU time" : measure.name.toLowerCase();

	return `100% is ${weight} ${measure.timed ? `of ${clock}` : measure.name}`;
}

/**
 * @param {Viewer} viewer
 * @returns {string[][]}
 */
function boxLegend({ profile, comparison, search, state }) {
	const entries = comparison ? [
		["grew", changeColour({ old: 1, now: 3, verdict: "real" })],
		["shrank", changeColour({ old: 3, now: 1, verdict: "real" })],
		["within noise", NOISE_COLOUR],
	] : ["user", "kernel", "inlined"]
		.map((name, kind) => [name, kindColour(kind)])
		.filter((_, kind) => profile.labels.some((label) => label.kind === kind));

	if (comparison?.incomparable.size)
		entries.push(["cannot be compared", UNKNOWN_COLOUR]);
	if (search.matches)
		entries.push(["match", MATCH_COLOUR]);
	if (state.chosen && !comparison)
		entries.push(["chosen", CHOSEN_COLOUR]);
	return entries;
}

/** @param {Viewer} viewer */
function drawStatus(viewer) {
	const chips = choicesInForce(viewer).map(([text, undo]) => {
		const chip = makeButton(`undo-${Object.keys(undo)[0]}`, text, () => viewer.go(undo));

		chip.title = "Undo this";
		return chip;
	});

	byId("selection").replaceChildren(make("span", "", describeWhole(viewer)), ...chips);
	fillLegend(byId("legend"), viewer.state.view === "table" ? [] : boxLegend(viewer));
}
