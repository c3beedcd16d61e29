// SPDX-License-Identifier: GPL-2.0-or-later
// What a search finds, and what a click on a row chooses.
import assert from "node:assert/strict";
import { cells, clickText, colourAt, tickprof, tipAt } from "../reading.mjs";

// The share of the stacks through any of these functions, by the report's header.
function through(...names) {
	const rows = tickprof("report", "--no-total", "--limit", "0", ...names.flatMap((name) => ["--through", name]), "names.tprof");

	// The profile holds 10 s, and each of these rows less than one.
	return `on ${(rows.reduce((sum, { Time }) => sum + parseFloat(Time), 0) / 100).toFixed(2)}% of stacks`;
}

async function found(page, text) {
	await page.type("#search", text);
	return page.text("#matched");
}

export async function textIsLiteral(page) {
	await page.open("names.html");
	assert.equal(await found(page, "operator()"), through("operator()"));
	assert.equal(await found(page, "operator||"), through("operator||"));
	assert.equal(await found(page, "a.b"), through("a.b"));
	assert.equal(await found(page, "[hH]ot_a"), "no match");
	assert.equal(await found(page, "init"), through("init", "Init"));
	await page.click("#match-case");
	assert.equal(await page.text("#matched"), through("init"));
}

export async function expressionsHaveASwitch(page) {
	await page.open("names.html");
	await page.click("#regex");
	assert.equal(await found(page, "[hH]ot_a"), through("hot_a"));
	assert.equal(await found(page, "^a.b$"), through("a.b", "a_b"));
	assert.match(await found(page, "hot_("), /^broken expression: unterminated/);
	await page.click("#show-table");
	assert.ok((await cells(page, "#rows tr")).length > 5, "a broken expression hides nothing");
}

export async function aSearchFindsNeitherThreadsNorImages(page) {
	await page.open("names.html");
	assert.equal(await found(page, "app"), through("app"));
	await page.open("profile.html");
	await page.click("#in-images");
	assert.equal(await found(page, "[kernel]"), "on 29.00% of stacks");
}

export async function matchesArePainted(page) {
	await page.open("profile.html");
	assert.equal(await colourAt(page, 4, 0.63), "red");
	assert.equal(await found(page, "rec"), "on 8.00% of stacks");
	assert.equal(await colourAt(page, 4, 0.63), "purple");
	assert.equal(await colourAt(page, 4, 0.5), "red");
}

export async function namesAreShortUnlessAsked(page) {
	await page.open("names.html", "#view=table");
	assert.equal(await found(page, "Router::run"), "on 2.50% of stacks");
	assert.match(await page.text("#rows"), /\tgw::Router::run\t/);
	assert.equal(await found(page, "run(int)"), "on 2.50% of stacks, by whole names");
	await page.click("#whole-names");
	assert.match(await page.text("#rows"), /\tgw::Router::run\(int\)\t/);
}

export async function aRowChoosesThatFunctionAlone(page) {
	const report = tickprof("report", "--limit", "0", "names.tprof");

	await page.open("names.html");
	for (const name of ["init", "app", "operator||"]) {
		await page.click("#show-table");
		await clickText(page, "#rows td:nth-child(4)", name);
		assert.equal(await page.text("#chosen-name"), name);
		assert.equal((await cells(page, "#figures tr"))[0][0], report.find((row) => row.Symbol === name).Total);
		await page.hover(await page.point("#cursor"));
		assert.equal((await page.text("#tip")).split("\n")[0], name);
	}
}

export async function functionsOfOneNameStayApart(page) {
	await page.open("names.html", "#view=table");
	await clickText(page, "#rows td", "libother.so");
	assert.deepEqual((await cells(page, "#figures tr"))[0], ["1.10%", "110 ms", "Total"]);
}

export async function aNarrowFunctionIsMerged(page) {
	await page.open("names.html", "#view=table");
	await clickText(page, "#rows td", "tiny");
	assert.match(await page.text("#selection"), /merged calls of tiny/);
	assert.match(await tipAt(page, 1, 0.9), /^tiny\napp\nTime: 3.00 ms, 0.03%/);
	assert.equal(await colourAt(page, 1, 0.9), "green");
	await page.travel(-1);
	assert.ok(await page.run(() => !document.getElementById("functions").hidden), "one Back undoes it all");
}

export async function aDeepFunctionIsScrolledTo(page) {
	await page.open("names.html", "#view=table");
	await clickText(page, "#rows td", "deepest");
	const [top, bottom, height] = await page.run(() => {
		const edges = document.getElementById("cursor").getBoundingClientRect();

		return [edges.top + scrollY, edges.bottom, innerHeight];
	});

	assert.ok(top > height && bottom > 0 && bottom <= height);
}
