// SPDX-License-Identifier: GPL-2.0-or-later
// speedscope.mjs RELEASE_DIR FILE: has speedscope itself open busy_profile.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { withPage } from "./chromium.mjs";

const [release, file] = process.argv.slice(2);

// Its own command hands a file over in this way.
writeFileSync("load.js", `speedscope.loadFileFromBase64("x.json", "${readFileSync(file, "base64")}")`);

function waitForText(page, pattern) {
	return page.run(async (source) => {
		const deadline = performance.now() + 120000;

		while (!RegExp(source).test(document.body.innerText) && performance.now() < deadline)
			await new Promise((done) => setTimeout(done, 50));
		return document.body.innerText;
	}, pattern);
}

await withPage(async (page) => {
	await page.open(`${release}/index.html`, `#localProfilePath=${resolve("load.js")}`);
	assert.match(await waitForText(page, "\\(1/3\\)|went wrong"), /app \(1\/3\)/);
	await page.press("3");
	const sandwich = (await waitForText(page, "hot_a")).replace(/\s+/g, " ");

	assert.match(sandwich, /400.00ms \(59%\) 400.00ms \(59%\) hot_a/);
	assert.match(sandwich, /680.00ms \(100%\) 0.00ns \(<0.01%\) main/);
});
