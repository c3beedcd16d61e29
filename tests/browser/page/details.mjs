// SPDX-License-Identifier: GPL-2.0-or-later
// The chosen function's callers, callees and lines.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { cells, clickText, tickprof, tipAt } from "../reading.mjs";

async function chooseRow(page, file, name) {
	await page.open(file, "#view=table");
	await clickText(page, "#rows td", name);
}

async function assertCalls(page, name, ...filters) {
	for (const side of ["callers", "callees"]) {
		const [, ...calls] = tickprof("report", `--${side}`, name, "--depth", "1", ...filters);

		assert.deepEqual(await cells(page, `#${side} tr`),
			calls.map((row) => [row.Share ?? row.Total, row.Time, Object.values(row).at(-1).replace(/^[^\w[]+/, "")]));
	}
}

export async function callsAreTheReports(page) {
	await chooseRow(page, "threads.html", "send");
	await assertCalls(page, "send", "threads.tprof");
	assert.equal((await cells(page, "#callers tr")).length, 2);
	await clickText(page, ".lane .text", "worker (102)");
	await assertCalls(page, "send", "--thread", "102", "threads.tprof");
	await clickText(page, "#callers button", "work");
	assert.equal(await page.text("#chosen-name"), "work");
}

export async function recursionCountsOnce(page) {
	await chooseRow(page, "profile.html", "rec");
	assert.deepEqual(await cells(page, "#figures tr"), [["8.00%", "80.0 ms", "Total"], ["2.00%", "20.0 ms", "Self"]]);
	await assertCalls(page, "rec", "profile.tprof");
	await page.click("#merge");
	assert.match(await tipAt(page, 1, 0.9), /^rec\napp\nTime: 80.0 ms/);
	await page.click("#show-inverted");
	assert.match(await tipAt(page, 2, 0.9), /^main\napp\nTime: 20.0 ms/);
}

export async function hotLinesAreTheReports(page) {
	const source = readFileSync("src/naming.c", "utf8").split("\n");
	const reported = tickprof("report", "--sysroot", "root", "--by", "symbol,line", "lines.tprof")
		.filter((row) => row.Symbol === "hot_a")
		.map((row) => [row.Self, row.Line.replace("naming.c:", "")]);

	await chooseRow(page, "lines.html", "hot_a");
	assert.equal(reported.length, 3);
	assert.deepEqual((await cells(page, "#lines tr")).filter(([share]) => share).sort(),
		reported.map(([share, number]) => [share, number, source[number - 1]]).sort());
}

export async function sourcesComeOnlyOnRequest(page) {
	assert.ok(readFileSync("lines.html", "utf8").includes("tag: hot_a"));
	assert.ok(!/tag: hot_a|naming\.c/.test(readFileSync("no-lines.html", "utf8")));
	await chooseRow(page, "no-lines.html", "hot_a");
	assert.match(await page.text("#details"), /Export with --sources/);
	await chooseRow(page, "sourceless.html", "hot_a");
	assert.equal((await cells(page, "#lines tr")).length, 3, "lines keep their shares without their text");
}
