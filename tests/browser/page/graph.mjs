// SPDX-License-Identifier: GPL-2.0-or-later
// The two graphs and the table.
import assert from "node:assert/strict";
import { assertTableIs, boxPoint, cells, pick, tickprof, tipAt } from "../reading.mjs";

export async function aClickZooms(page) {
	await page.open("profile.html");
	assert.match(await tipAt(page, 4, 0.2), /^hot_a\napp\nTime: 400 ms, 40.00%/);
	assert.match(await tipAt(page, 4, 0.5), /^hot_b/);
	await page.click(await boxPoint(page, 4, 0.63));
	assert.match(await page.text("#selection"), /zoomed to rec, 6.00%/);
	assert.match(await tipAt(page, 7, 0.05), /^memcpy/);
	await page.click(await boxPoint(page, 0, 0.5));
	assert.doesNotMatch(await page.text("#selection"), /zoomed/);
}

export async function invertedStartsFromTheLeaves(page) {
	await page.open("profile.html", "#view=inverted");
	assert.match(await tipAt(page, 1, 0.8), /^memcpy\nlibc.so.6\nTime: 90.0 ms/);
	assert.match(await tipAt(page, 2, 0.77), /^rec\napp\nTime: 60.0 ms/);
	assert.match(await tipAt(page, 2, 0.83), /^\[truncated\]/);
}

export async function theTableIsTheReport(page) {
	await page.open("profile.html", "#view=table");
	await assertTableIs(page, "profile.tprof");
	assert.match(await page.text("#rows"), /^40.00%\t40.00%\t400 ms\thot_a\tapp\n/);
	await page.click("th:nth-child(2) button");
	assert.match(await page.text("#rows"), /^0.00%\t68.00%\t0\tmain\t/);
	await page.click("#hide-idle");
	await assertTableIs(page, "--no-idle", "profile.tprof");
}

async function selfTimes(page) {
	return (await cells(page, "#rows tr")).filter((row) => row[2] !== "0").map((row) => `${row[3]} ${row[2]}`);
}

export async function aZoomHoldsInEveryView(page) {
	await page.open("profile.html");
	await page.click(await boxPoint(page, 3, 0.1));
	await page.click("#show-table");
	assert.deepEqual(await selfTimes(page), tickprof("report", "--no-total", "--through", "run", "profile.tprof")
		.map((row) => `${row.Symbol} ${row.Time}`));
	await page.click("#show-inverted");
	assert.match(await tipAt(page, 1, 0.97), /^memcpy\nlibc.so.6\nTime: 60.0 ms/);
	await page.click(await boxPoint(page, 1, 0.97));
	await page.click("#show-table");
	assert.deepEqual(await selfTimes(page), ["memcpy 60.0 ms"]);
	await page.click("#show-flame");
	assert.match(await page.text("#selection"), /inverted zoom to memcpy.*zoomed to run, 6.00%/s);
	await page.click("[data-key=undo-invertedZoom]");
	assert.match(await page.text("#selection"), /CPU time\szoomed to run, 66.00%$/);
}

export async function anEventGivesTheWidths(page) {
	await page.open("events.html");
	assert.match(await tipAt(page, 2, 0.1), /^a\n/);
	await pick(page, "measure", "1");
	assert.match(await tipAt(page, 2, 0.1), /^b\n.*misses: 900, 75.00%/s);
}

export async function usersTextStaysText(page) {
	await page.open("hostile.html");
	assert.match(await tipAt(page, 3, 0.1), /^evil<\/script><script>alert\(1\)/);
	await page.click("#show-table");
	assert.match(await page.text("#rows"), /<img src=x onerror=alert\(2\)>"'\\;_fn=x_\[2J/);
	await page.click("#rows tr");
	assert.match(await page.text("#chosen-name"), /^evil<\/script>/);
	assert.deepEqual(await page.run(() => [document.images.length, document.scripts.length]), [0, 2]);
}

export async function anEmptyPageSaysWhy(page) {
	await page.open("empty.html");
	assert.match(await page.text("#warnings"), /no samples: sampling ended/);
	await page.press("2", "3");
	assert.equal(await page.text("#selection"), "No samples");
}
