// SPDX-License-Identifier: GPL-2.0-or-later
// Drives headless Chromium over its debugging pipe: no port, and no package.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const FLAGS = [
	"--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic", "--no-first-run",
	"--disable-background-networking", "--disable-component-update", "--disable-sync",
	"--window-size=1280,860", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

class Page {
	constructor(browser) {
		this.pipe = browser.stdio[3];
		this.waiting = new Map();
		this.sent = 0;
		// Uncaught errors, dialogs, and requests for anything but a file.
		this.problems = [];
		let pending = "";

		browser.stdio[4].setEncoding("utf8").on("data", (text) => {
			const messages = (pending + text).split("\0");

			pending = messages.pop();
			messages.forEach((message) => this.receive(JSON.parse(message)));
		});
	}

	receive({ id, method, params, result, error }) {
		if (method === "Runtime.exceptionThrown")
			this.problems.push(params.exceptionDetails.exception?.description);
		if (method === "Network.requestWillBeSent" && /^(http|ws)/.test(params.request.url))
			this.problems.push(`a request for ${params.request.url}`);
		if (method === "Page.javascriptDialogOpening") {
			this.problems.push("a dialog");
			this.send("Page.handleJavaScriptDialog", { accept: false });
		}
		this.waiting.get(id ?? method)?.(error ? Promise.reject(new Error(error.message)) : result);
		this.waiting.delete(id ?? method);
	}

	send(method, params = {}) {
		this.pipe.write(`${JSON.stringify({ id: ++this.sent, method, params, sessionId: this.session })}\0`);
		return new Promise((done) => this.waiting.set(this.sent, done));
	}

	async attach() {
		const { targetId } = await this.send("Target.createTarget", { url: "about:blank" });

		this.session = (await this.send("Target.attachToTarget", { targetId, flatten: true })).sessionId;
		for (const domain of ["Page", "Runtime", "Network"])
			await this.send(`${domain}.enable`);
	}

	async open(path, fragment = "") {
		const loaded = new Promise((done) => this.waiting.set("Page.loadEventFired", done));

		await this.send("Page.navigate", { url: pathToFileURL(path) + fragment });
		await loaded;
	}

	// Runs a function in the page, and returns its result.
	async run(action, ...args) {
		const { result, exceptionDetails } = await this.send("Runtime.evaluate", {
			expression: `(${action})(...${JSON.stringify(args)})`, returnByValue: true, awaitPromise: true,
		});

		if (exceptionDetails)
			throw new Error(exceptionDetails.exception?.description);
		return result.value;
	}

	text(selector) {
		return this.run((s) => document.querySelector(s).innerText, selector);
	}

	// The point that lies these fractions across and down an element.
	point(selector, across = 0.5, down = 0.5) {
		return this.run((s, a, d) => {
			const { left, top, width, height } = document.querySelector(s).getBoundingClientRect();

			return { x: left + a * width, y: top + d * height };
		}, selector, across, down);
	}

	async mouse(type, point, held = false) {
		await this.send("Input.dispatchMouseEvent", {
			type, ...point, clickCount: 1, buttons: Number(held),
			button: type === "mouseMoved" && !held ? "none" : "left",
		});
		await this.run(() => new Promise(requestAnimationFrame));
	}

	async drag(from, to) {
		await this.mouse("mousePressed", from, true);
		await this.mouse("mouseMoved", to, true);
		await this.mouse("mouseReleased", to);
	}

	async click(target) {
		const point = typeof target === "string" ? await this.point(target) : target;

		await this.drag(point, point);
	}

	async type(selector, text) {
		await this.click(selector);
		await this.send("Input.insertText", { text });
	}

	async screenshot(path) {
		writeFileSync(path, (await this.send("Page.captureScreenshot")).data, "base64");
	}
}

export async function withPage(action) {
	const browser = spawn(process.env.CHROMIUM ?? "chromium",
		[...FLAGS, `--user-data-dir=${resolve(mkdtempSync("chromium."))}`],
		{ stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
	const page = new Page(browser);
	const ended = once(browser, "exit");

	try {
		await Promise.race([
			page.attach().then(() => action(page)),
			ended.then(() => Promise.reject(new Error("Chromium ended early"))),
		]);
		if (page.problems.length)
			throw new Error(page.problems.join("\n"));
	} finally {
		browser.kill();
		await ended;
	}
}
