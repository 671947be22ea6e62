// Starts a headless Chromium that reaches for no network by itself.
import { chromium, type Browser, type Locator } from "playwright-core";

export async function withBrowser<T>(executablePath: string, use: (browser: Browser) => Promise<T>): Promise<T> {
  const browser = await chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
  });
  try {
    return await use(browser);
  } finally {
    await browser.close();
  }
}

// Returns the words in the order in which an element shows them, from left to right.
export const leftToRight = (element: Locator, words: string[]): Promise<string[]> =>
  element.evaluate((root, words) => {
    const left = new Map<string, number>();
    for (const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT); walker.nextNode(); ) {
      for (const word of words) {
        const at = walker.currentNode.textContent?.indexOf(word) ?? -1, range = new Range();
        if (at < 0) continue;
        range.setStart(walker.currentNode, at);
        range.setEnd(walker.currentNode, at + word.length);
        left.set(word, range.getBoundingClientRect().left);
      }
    }
    return [...left].sort(([, a], [, b]) => a - b).map(([word]) => word);
  }, words);

// Reports whether a mark can be seen without scrolling its reply.
export const inSight = (mark: Locator): Promise<boolean> =>
  mark.evaluate((node) => node.getBoundingClientRect().bottom <= (node.closest("pre")?.getBoundingClientRect().bottom ?? 0) + 1);
