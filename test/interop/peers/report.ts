// Opens a report, and prints as JSON what a reader would find in it.
// Usage: node report.ts CHROMIUM FILE WORDS [TITLE OF A GRID CELL TO CLICK...]
// WORDS are those of the timeline whose order on the page is wanted.
import { pathToFileURL } from "node:url";
import { inSight, leftToRight, withBrowser } from "./browser.ts";

const [chromium = "", file = "", words = "", ...cells] = process.argv.slice(2);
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
    tools: await texts(".step .head code b"),
    said: await texts(".said"),
    commands: await texts(".trial.bad .commands code"),
    // Each link of a finding is given as the start of what it leads to.
    findings: await page.locator("#findings article").evaluateAll((articles) => articles.map((article) => ({
      kind: article.querySelector("h3")?.textContent,
      text: article.querySelector("div")?.textContent,
      faults: [...article.querySelectorAll(".seen .tag")].map((tag) => tag.textContent),
      targets: [...article.querySelectorAll("a")].map((link) =>
        document.querySelector(link.hash)?.closest("li, details")?.querySelector("code")?.textContent),
    }))),
    hidden: (await Promise.all((await page.locator("pre mark:visible").all()).map(inSight))).filter((seen) => !seen).length,
  };
  await page.locator(".routine").evaluateAll((replies) => replies.forEach((reply) => reply.setAttribute("open", "")));
  const order = await leftToRight(page.locator(".timeline").first(), words.split(" "));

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
  return { ...content, ...look, order, incidents, reached };
});
console.log(JSON.stringify(seen));
