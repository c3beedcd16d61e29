// SPDX-License-Identifier: GPL-2.0-or-later
// draw_time.mjs PAGE: the least of five times, in ms, from navigation to a
// painted flame graph; and then from a click to the inverted one.
import { withPage } from "./chromium.mjs";

function paint(button) {
	const start = button ? performance.now() : 0;

	document.getElementById(button)?.click();
	return new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now() - start))));
}

await withPage(async (page) => {
	const opening = [];
	const inverting = [];

	for (let i = 0; i < 5; i++) {
		await page.open(process.argv[2]);
		opening.push(await page.run(paint));
		inverting.push(await page.run(paint, "show-inverted"));
	}
	console.log(Math.round(Math.min(...opening)), Math.round(Math.min(...inverting)));
});
