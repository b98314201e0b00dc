// The browser's half of bench/dashboard, which gives it the URL of a busy job.

import { expect, test } from "@playwright/test";

import type { Timeline } from "../src/dashboard/api";

test("from publishing to painting", async ({ page }) => {
  await page.goto(process.env.DASHBOARD ?? "");
  await page.locator(".history canvas").first().waitFor();
  const delays = await page.evaluate(async () => {
    const pause = (ms: number) => new Promise((done) => setTimeout(done, ms));
    const published = new Set<number>();
    new EventSource("api/events").addEventListener("timeline", (event: MessageEvent<string>) =>
      (JSON.parse(event.data) as Timeline).marks.forEach((mark) => published.add(mark.time ?? 0)),
    );
    const paints: { shown: number; at: number }[] = [];
    const main = document.querySelector("main") as HTMLElement;
    new MutationObserver(() => {
      const shown = Number(main.dataset.published);
      // A task that is queued from a frame's callback runs once that frame is drawn.
      requestAnimationFrame(() => setTimeout(() => paints.push({ shown, at: Date.now() })));
    }).observe(main, { attributeFilter: ["data-published"] });

    const start = Date.now() + 2000;
    const end = start + 20_000;
    await pause(end + 2000 - Date.now());
    // A result that the page skips counts until a later one is drawn.
    return [...published].filter((time) => time >= start && time < end).map((time) => (paints.find((paint) => paint.shown >= time)?.at ?? Infinity) - time);
  });
  expect(delays.length).toBeGreaterThan(0);
  delays.sort((a, b) => a - b);
  const quantile = (q: number) => delays[Math.floor(q * (delays.length - 1))];
  console.log(`${delays.length} fronts, to Chromium's paint: p50 ${quantile(0.5)} ms, p95 ${quantile(0.95)} ms, worst ${quantile(1)} ms`);
});
