// SPDX-License-Identifier: GPL-2.0-or-later
// draw_time.mjs PAGE: the time from navigation to a painted flame graph, and
// from each of some clicks to its result; the least and the most of five.
import { withPage } from "./chromium.mjs";

const CLICKS = {
	"inverted": "#show-inverted",
	"table": "#show-table",
	"a function": "#rows tr",
	"reset": "#reset",
	"a thread": "#threads input",
};

function paint(selector) {
	const start = selector ? performance.now() : 0;

	if (selector)
		document.querySelector(selector).click();
	return new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now() - start))));
}

await withPage(async (page) => {
	const times = {};

	for (let i = 0; i < 5; i++) {
		await page.open(process.argv[2]);
		for (const [name, selector] of Object.entries({ "drawn": "", ...CLICKS }))
			(times[name] ??= []).push(Math.round(await page.run(paint, selector)));
	}
	console.log(Object.entries(times).map(([name, ms]) => `${name} ${Math.min(...ms)}-${Math.max(...ms)} ms`).join(", "));
});
