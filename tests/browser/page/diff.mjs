// SPDX-License-Identifier: GPL-2.0-or-later
// Comparisons, and the warnings that a page must carry.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { cells, colourAt, pick, tickprof, tipAt } from "../reading.mjs";

export async function whatVanishedIsDrawn(page) {
	await page.open("diff.html");
	assert.match(await tipAt(page, 2, 0.1), /^b\napp\nOld: 3.00 s, 25.00%\nNew: 6.99 s.*\+133.0%$/s);
	assert.equal(await colourAt(page, 2, 0.3), "red");
	assert.equal(await colourAt(page, 2, 0.6), "blue");
	assert.equal(await colourAt(page, 2, 0.87), "grey");
	assert.match(await tipAt(page, 2, 0.97), /^vanished\n.*Change: gone$/s);
	assert.equal(await colourAt(page, 2, 0.97), "blue");
	await pick(page, "widths", "new");
	assert.match(await tipAt(page, 2, 0.99), /^c\n/);
}

async function selfColumns(page) {
	return (await cells(page, "#rows tr")).filter((row) => row[2] !== "-")
		.map(([old, now, change, , , , name]) => [name, old, now, change.replace(/ pt| ~/g, "")].join()).sort();
}

export async function theTableComparesLikeWithLike(page) {
	const rows = tickprof("diff", "--limit", "0", "old.tprof", "new.tprof");

	await page.open("diff.html", "#view=table");
	assert.deepEqual(await selfColumns(page),
		rows.map((row) => [row.Symbol, row["Old time"], row["New time"], row.Change].join()).sort());
	await pick(page, "basis", "share");
	assert.deepEqual(await selfColumns(page), rows.map((row) => [row.Symbol, row.Old, row.New, row.Points].join()).sort());
}

export async function whatIsMissingCountsAsNoise(page) {
	await page.open("partial.html");
	assert.match(await tipAt(page, 1, 0.5), /Change: -8.0% ~ noise/);
}

// Each warning that the command printed, which page.test has kept.
async function assertWarned(page, name) {
	const printed = readFileSync(`${name}.stderr`, "utf8").match(/(?<=warning: ).*/g);

	await page.open(`${name}.html`);
	const shown = await page.text("#warnings");

	for (const warning of printed)
		assert.ok(shown.includes(warning), `the page lacks "${warning}"`);
	return shown;
}

export async function warningsReachThePage(page) {
	assert.match(await assertWarned(page, "nameless"), /\/bin\/app.*--sysroot/);
	assert.match(await assertWarned(page, "sourceless"), /cannot find .*naming.c; pass --source-dir/);
}

export async function aSideWithoutNamesIsNotCompared(page) {
	assert.match(await assertWarned(page, "half-named"), /old side: .*one side lacks names in app/s);
	assert.equal(await colourAt(page, 1, 0.2), "yellow");
	assert.equal(await colourAt(page, 1, 0.7), "yellow");
	await page.click("#show-table");
	assert.deepEqual((await cells(page, "#rows tr")).map((row) => row[2]), ["?", "?", "?"]);
}
