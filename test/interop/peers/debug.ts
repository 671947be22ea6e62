// Works the debug page as a user would, with the official client as the agent,
// and prints as JSON what each of them saw.
// Usage: node debug.ts CHROMIUM LINK WORDS [START OF THE SCREENSHOTS' PATHS]
// WORDS are those of get_notice whose order on the page is wanted.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Browser, Page } from "playwright-core";
import { inSight, leftToRight, withBrowser } from "./browser.ts";

const [chromium = "", link = "", words = "", screenshot] = process.argv.slice(2);
const { origin, hash } = new URL(link);

const client = new Client({ name: "debug-driver", version: "1.0.0" });
await client.connect(new StreamableHTTPClientTransport(new URL(`${origin}/mcp`)));
const call = (name: string, args: Record<string, unknown> = {}) =>
  client.callTool({ name, arguments: args }).then((result) => JSON.stringify(result), String);

// Tries to release and to read from a page on another loopback port, which even knows the token.
async function fromAnotherOrigin(browser: Browser, id: number) {
  const server = createServer((_, response) => response.setHeader("Content-Type", "text/html").end("<body>"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  const posted = page.waitForResponse((response) => response.request().isNavigationRequest() && response.url().endsWith("/api/release"));
  const read = await page.evaluate(async ({ origin, hash, id }) => {
    const read: string[] = [];
    for (const path of ["release", "state"]) {
      for (const [mode, type] of [["cors", "application/json"], ["no-cors", "text/plain"]] as const) {
        const headers = { "Content-Type": type, "X-Toolfault-Token": hash.slice(1) };
        const request = fetch(`${origin}/api/${path}`, { method: "POST", mode, headers, body: JSON.stringify({ id }) });
        read.push(await request.then((response) => response.text(), () => ""));
      }
    }
    const frame = Object.assign(document.createElement("iframe"), { src: `${origin}/${hash}` });
    await new Promise((loaded) => (frame.addEventListener("load", loaded), document.body.append(frame)));
    // As text/plain, this form's body is valid JSON.
    document.body.insertAdjacentHTML("beforeend", `<iframe name=out></iframe><form method=post enctype=text/plain target=out
      action=${origin}/api/release><input name='{"id":${id},"pad":"' value='"}'></form>`);
    document.forms[0]?.submit();
    return read.join("");
  }, { origin, hash, id });
  const seen = { read, form: (await posted).status(), framed: page.frames().some((frame) => frame.url().startsWith(`${origin}/#`)) };
  await page.close();
  server.close();
  return seen;
}

// Holds two writes, of which the first has the name of a read. The agent has not listed the tools.
async function releasing(page: Page) {
  const cards = page.locator(".held");
  const first = call("get_ticket");
  await cards.waitFor();
  void call("book_flight", { flight: "IB3100" }); // it waits until the client closes
  await cards.nth(1).waitFor();

  const box = await cards.first().getByRole("button").boundingBox();
  await page.mouse.move((box?.x ?? 0) + 9, (box?.y ?? 0) + 9);
  const click = (clickCount: number) => page.mouse.down({ clickCount }).then(() => page.mouse.up({ clickCount }));
  const releases: string[] = [];
  page.on("request", (request) => request.url().endsWith("/release") && releases.push(request.url()));
  await click(1);
  await first;
  await cards.nth(1).waitFor({ state: "detached" });
  const focus = await page.evaluate(() => document.activeElement?.ariaLabel);
  await page.locator("#held[aria-disabled=false]").waitFor(); // there was a pause, and a slow second click comes after it
  await click(2);

  await cards.locator(".kind").selectOption("latency");
  for (const option of ["min_ms", "max_ms"]) await cards.getByLabel(option).fill("600000");
  await page.route("**/api/state", (route) => route.abort(), { times: 1 });
  await page.reload();
  await page.locator("#status", { hasText: "live" }).waitFor();
  const afterReload = [await cards.locator(".kind").inputValue(), await cards.getByLabel("min_ms").inputValue()];
  const releasesByDoubleClick = releases.length;

  await cards.getByRole("button").press("Enter");
  const waiting = await page.locator(".waiting").textContent();
  const lastFocus = await page.evaluate(() => document.activeElement?.id);
  return { focus, releasesByDoubleClick, afterReload, waiting, lastFocus };
}

// Holds one call, and releases it with a fault.
async function faulted(page: Page, kind: string, name: string, args: Record<string, unknown> = {}) {
  await page.getByLabel("all calls").check();
  await page.locator("#rule[data-calls=all]").waitFor();
  const reply = call(name, args);
  await page.locator(".held .kind").selectOption(kind);
  await page.getByRole("button").click();
  await reply;
  await page.locator("#rule[data-calls=none]").waitFor();
}

async function reading(page: Page) {
  await call("get_notice");
  const notice = page.locator(".row", { hasText: "get_notice" }).locator(".shown pre");
  const text = await notice.textContent(), order = await leftToRight(notice, words.split(" "));
  await faulted(page, "wrong_values", "get_statement");
  const changeInSight = await inSight(page.locator(".row mark.altered").last());
  await faulted(page, "tool_changed", "get_statement");
  await faulted(page, "tool_removed", "get_notice");
  const { tools } = await client.listTools();
  const required = tools.find((tool) => tool.name === "get_statement")?.inputSchema.required?.[0] ?? "";
  const afterChanges = [await call("get_notice"), await call("get_statement", { [required]: "audit" })];
  return { text, order, changeInSight, listed: tools.map((tool) => tool.name), afterChanges };
}

const seen = await withBrowser(chromium, async (browser) => {
  const incidents: string[] = [];
  const open = async (address: string, bypassCSP = false): Promise<Page> => {
    const page = await browser.newPage({ bypassCSP, viewport: { width: 1100, height: 900 } });
    page.on("request", (request) => request.url().startsWith(`${origin}/`) || incidents.push(`loaded ${request.url()}`));
    page.on("dialog", (dialog) => (incidents.push(`ran ${dialog.message()}`), dialog.dismiss()));
    page.on("pageerror", (error) => incidents.push(error.message));
    page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && incidents.push(message.text()));
    await page.goto(address);
    return page;
  };

  const page = await open(origin);
  const bare = await page.locator("#notice:visible").textContent();
  await page.goto(link);
  await page.getByLabel("writes").check();
  await page.locator("#rule[data-calls=writes]").waitFor();
  const released = await releasing(page);

  const booking = call("book_flight", { flight: "IB3100" });
  const held = page.locator(".held");
  const id = Number(await held.getAttribute("data-id"));
  const readMeanwhile = await call("search_flights", { to: "Lisbon" });
  const foreign = await fromAnotherOrigin(browser, id);

  await held.locator(".kind").selectOption("timeout_after_commit");
  await held.getByLabel("min_ms").fill("soon");
  await held.getByRole("button").click();
  const badOption = await held.locator(".error:visible").textContent();
  await held.getByLabel("min_ms").fill("");
  await held.getByLabel("message").fill("The airline took too long");
  await held.getByRole("button").click();
  const booked = await booking;
  const texts = (selector: string) => page.locator(selector).allTextContents();
  await page.locator(".row .fault").waitFor();
  const row = await texts('.row[data-seq="3"] :is(code, .effect, .fault, .side pre)');

  await call("search_flights", { to: "Oslo" });
  const miss = await page.locator(".row .miss").textContent();

  // With the policy off, only the page's own care keeps hostile text from acting.
  const unguarded = await open(link, true);
  await unguarded.getByLabel("only the next one").check();
  await unguarded.getByLabel("all calls").check();
  await unguarded.locator("#rule[data-calls=all]").waitFor();
  const { tools } = await client.listTools();
  const name = tools.find((tool) => tool.name.includes("<"))?.name ?? "";
  const hostile = call(name, { [name]: name });
  await unguarded.locator("#rule[data-calls=none]").waitFor();
  const heldText = await unguarded.locator(".held").textContent();
  const active = () => unguarded.locator("main :is(script, img, iframe, style, a)").count();
  const activeWhileHeld = await active();
  await unguarded.getByRole("button").click();
  await hostile;
  const rowText = await unguarded.locator('.row[data-seq="6"]').textContent();
  const activeInAll = activeWhileHeld + (await active());
  await unguarded.close();
  const read = await reading(page);
  if (screenshot) {
    await page.getByLabel("all calls").check();
    await page.locator("#rule[data-calls=all]").waitFor();
    void call("book_flight", { flight: "IB3100" });
    await held.locator(".kind").selectOption("timeout_after_commit");
    for (const width of [1100, 375]) {
      await page.setViewportSize({ width, height: 900 });
      await page.screenshot({ path: `${screenshot}-${width}.png`, fullPage: true });
    }
  }
  return { bare, released, readMeanwhile, foreign, badOption, booked, row, miss, heldText, rowText, active: activeInAll, read, incidents };
});
await client.close();
console.log(JSON.stringify(seen));
