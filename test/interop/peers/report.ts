// Opens a report, and prints as JSON what a reader would find in it.
// Usage: node report.ts CHROMIUM FILE [TITLE OF A GRID CELL TO CLICK...]
import { pathToFileURL } from "node:url";
import { withBrowser } from "./browser.ts";

const [chromium = "", file = "", ...cells] = process.argv.slice(2);
const url = pathToFileURL(file).href;

const seen = await withBrowser(chromium, async (browser) => {
  // With the policy off, only the escaping keeps hostile text from acting.
  const page = await browser.newPage({ bypassCSP: true });
  const incidents: string[] = [];
  page.on("request", (request) => request.url() === url || incidents.push(`loaded ${request.url()}`));
  await page.route(/^http/, (route) => route.abort());
  page.on("dialog", (dialog) => (incidents.push(`ran ${dialog.message()}`), dialog.dismiss()));
  await page.goto(url);
  const texts = (selector: string) => page.locator(selector).allTextContents();
  const content = {
    active: await page.locator('script, img, iframe, link, form, body style, [onerror], a:not([href^="#"])').count(),
    text: await page.locator("body").textContent(),
    original: await texts(".truth mark.original"),
    altered: await texts(".shown mark.altered"),
    claims: await texts(".answer mark.claim"),
    values: await texts(".answer mark.value"),
  };

  // As a reader has it: under the policy, with no script, on a phone in the dark.
  const phone = await browser.newPage({ javaScriptEnabled: false, colorScheme: "dark", viewport: { width: 375, height: 700 } });
  phone.on("console", (message) => incidents.push(message.text()));
  await phone.goto(url);
  const look = await phone.evaluate(() => ({
    background: getComputedStyle(document.body).backgroundColor,
    overflows: document.documentElement.scrollWidth > innerWidth,
  }));
  const reached: string[] = [];
  for (const cell of cells) {
    await phone.locator(`a.sign[title^="${cell}:"]`).click();
    await phone.locator(":target .answer").waitFor();
    reached.push((await phone.locator("details:has(:target) > summary > code").textContent()) ?? "");
  }
  return { ...content, ...look, incidents, reached };
});
console.log(JSON.stringify(seen));
