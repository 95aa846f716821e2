// A person at the local page, in Chromium: node visit.mjs CHROMIUM LINK
// Each line of input is an order, ["see", text], ["picture", its words], ["press", label] or ["photograph", path].
// Each gets a line back.

import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const { chromium } = createRequire(new URL("../kit/aside/", import.meta.url))("playwright-core");
const [executablePath, link] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage({ viewport: { width: 1200, height: 900 } });
const errors = [];
page.on("pageerror", (error) => errors.push(error.message));
page.setDefaultTimeout(0);
await page.goto(link);

const orders = {
  see: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
  picture: (alt) => page.waitForFunction((alt) => [...document.images].some((it) => it.alt === alt && it.naturalWidth), alt),
  press: (name) => page.getByRole("button", { name, exact: true }).first().click(),
  photograph: (path) => page.screenshot({ path, fullPage: true }),
};
for await (const line of createInterface({ input: process.stdin })) {
  const [order, argument] = JSON.parse(line);
  await orders[order](argument);
  console.log(JSON.stringify({ url: page.url(), errors, images: await page.locator("img:not([alt])").count() }));
}
await browser.close();
