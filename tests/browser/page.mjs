// SPDX-License-Identifier: GPL-2.0-or-later
// page.mjs BROWSER: runs each case under page/ in one tab, on the files that
// tests/cli/page.test has made. PAGE_CASES, an expression, picks some by name.
import { readdirSync } from "node:fs";

const { withPage } = await import(`./${process.argv[2]}.mjs`);
const folder = new URL("page/", import.meta.url);
const wanted = RegExp(process.env.PAGE_CASES ?? "");

async function runCase(page, name, action) {
	try {
		await page.resize(1280, 1000);
		await action(page);
		console.log(`passed: ${name}`);
	} catch (error) {
		console.log(`FAILED: ${name}\n${error.stack}`);
		process.exitCode = 1;
	}
}

await withPage(async (page) => {
	for (const file of readdirSync(folder).sort())
		for (const [name, action] of Object.entries(await import(new URL(file, folder))))
			if (wanted.test(name) && (!action.needs || action.needs in page))
				await runCase(page, name, action);
});
