// SPDX-License-Identifier: GPL-2.0-or-later
// Uses the pages that tests/cli/page.test has made, with mouse and keyboard.
import assert from "node:assert/strict";
import { withPage } from "./chromium.mjs";

const ROW_HEIGHT = 20;

async function boxPoint(page, row, across) {
	const { x, y } = await page.point("#flame", across, 0);

	return { x, y: y + (row + 0.5) * ROW_HEIGHT };
}

async function tipAt(page, row, across) {
	await page.mouse("mouseMoved", await boxPoint(page, row, across));
	return page.text("#tip");
}

// The hue that is painted there, roughly.
function colourAt(page, row, across) {
	return page.run((y, share) => {
		const canvas = document.getElementById("flame");
		const [red, green, blue] = canvas.getContext("2d").getImageData(share * canvas.width, y, 1, 1).data;

		if (Math.abs(red - blue) < 8)
			return "grey";
		return red > blue ? "red" : green < red ? "purple" : "blue";
	}, row * ROW_HEIGHT + 1, across);
}

async function zoom(page) {
	assert.match(await tipAt(page, 4, 0.2), /^hot_a\napp\nTime: 400 ms, 40.00%/);
	assert.match(await tipAt(page, 4, 0.5), /^hot_b/);
	await page.click(await boxPoint(page, 4, 0.63));
	assert.match(await page.text("#selection"), /zoomed to rec, 6.00%/);
	assert.match(await tipAt(page, 7, 0.05), /^memcpy/);
	await page.click(await boxPoint(page, 0, 0.5));
	assert.doesNotMatch(await page.text("#selection"), /zoomed/);
}

async function search(page) {
	assert.equal(await colourAt(page, 4, 0.63), "red");
	await page.type("#search", "^(rec|hot_a)$");
	assert.equal(await page.text("#matched"), "on 48.00% of stacks");
	assert.equal(await colourAt(page, 4, 0.63), "purple");
	assert.equal(await colourAt(page, 4, 0.5), "red");
	await page.click("#reset");
	await page.type("#search", "[kernel]");
	assert.equal(await page.text("#matched"), "on 29.00% of stacks");
	await page.click("#reset");
}

async function timeRange(page) {
	await page.drag(await page.point("#strip", 0.02), await page.point("#strip", 0.38));
	assert.match(await page.text("#selection"), /^500 ms of CPU time.*from 0 to 800 ms/);
	assert.match(await tipAt(page, 4, 0.7), /^hot_a\napp\nTime: 400 ms, 80.00%/);
	await page.click("#reset");
	assert.match(await page.text("#selection"), /^1.00 s of CPU time/);
}

async function idle(page) {
	await page.click("#hide-idle");
	assert.match(await page.text("#selection"), /^850 ms of CPU time/);
	assert.match(await tipAt(page, 3, 0.99), /^tasklet/);
	await page.click("#hide-idle");
}

async function inversion(page) {
	await page.click("#show-inverted");
	assert.match(await tipAt(page, 1, 0.8), /^memcpy\nlibc.so.6\nTime: 90.0 ms/);
	assert.match(await tipAt(page, 2, 0.77), /^rec\napp\nTime: 60.0 ms/);
	assert.match(await tipAt(page, 2, 0.83), /^\[truncated\]/);
}

async function table(page) {
	await page.click("#show-table");
	assert.match(await page.text("#rows"), /^40.00%\t40.00%\t400 ms\thot_a\tapp\n/);
	assert.match(await page.text("#rows"), /\n2.00%\t8.00%\t20.0 ms\trec\t/);
	await page.click("th:nth-child(2) button");
	assert.match(await page.text("#rows"), /^0.00%\t68.00%\t0\tmain\t/);
	await page.click("#rows tr");
	assert.equal(await page.text("#matched"), "on 68.00% of stacks");
}

async function events(page) {
	await page.open("events.html");
	assert.match(await tipAt(page, 2, 0.1), /^a\n/);
	await page.run(() => document.getElementById("measure").focus());
	await page.send("Input.dispatchKeyEvent", { type: "keyDown", key: "ArrowDown", windowsVirtualKeyCode: 40 });
	assert.match(await tipAt(page, 2, 0.1), /^b\n.*misses: 900, 75.00%/s);
}

async function hostile(page) {
	await page.open("hostile.html");
	assert.match(await tipAt(page, 3, 0.1), /^evil<\/script><script>alert\(1\)/);
	await page.click("#show-table");
	assert.match(await page.text("#rows"), /<img src=x onerror=alert\(2\)>"'\\;_fn=x_\[2J/);
	assert.deepEqual(await page.run(() => [document.images.length, document.scripts.length]), [0, 2]);
}

async function diff(page) {
	await page.open("diff.html");
	assert.match(await tipAt(page, 2, 0.1), /^b\napp\nOld: 3.00 s, 30.00%\nNew: 5.99 s.*\+99.7%$/s);
	assert.equal(await colourAt(page, 2, 0.3), "red");
	assert.equal(await colourAt(page, 2, 0.8), "blue");
	assert.equal(await colourAt(page, 2, 0.98), "grey");
	await page.click("#show-table");
	assert.match(await page.text("#rows"), /^60.00%\t30.00%\t-50.0%\t.*\ta\t/);
}

async function empty(page) {
	await page.open("empty.html");
	assert.match(await page.text("#facts"), /no samples: sampling ended/);
}

await withPage(async (page) => {
	await page.open("profile.html");
	for (const step of [zoom, search, timeRange, idle, inversion, table, events, hostile, diff, empty])
		await step(page);
});
