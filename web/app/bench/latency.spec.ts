// The browser's half of bench/dashboard, which gives it the URL of a busy job.

import { expect, test } from "@playwright/test";

import type { Frame, Timeline } from "../src/dashboard/api";

/** The page had, at some time, the result that was published at another. */
interface Sighting {
  at: number;
  shown: number;
}

test("from publishing to painting", async ({ page }) => {
  await page.goto(process.env.DASHBOARD ?? "");
  await page.locator(".history .line").first().waitFor({ state: "attached" });
  const delays = await page.evaluate(async () => {
    const pause = (ms: number) => new Promise((done) => setTimeout(done, ms));
    const published = new Set<number>();
    const arrivals: Sighting[] = [];
    const paints: Sighting[] = [];
    const stream = new EventSource("api/events");
    stream.addEventListener("front", (event: MessageEvent<string>) => arrivals.push({ at: Date.now(), shown: (JSON.parse(event.data) as Frame).time }));
    stream.addEventListener("timeline", (event: MessageEvent<string>) =>
      (JSON.parse(event.data) as Timeline).marks.forEach((mark) => published.add(mark.time ?? 0)),
    );
    const main = document.querySelector("main") as HTMLElement;
    new MutationObserver(() => {
      const shown = Number(main.dataset.published);
      // A task that is queued from a frame's callback runs once that frame is drawn.
      requestAnimationFrame(() => setTimeout(() => paints.push({ shown, at: Date.now() })));
    }).observe(main, { attributeFilter: ["data-published"] });

    const start = Date.now() + 2000;
    const end = start + 20_000;
    await pause(end + 2000 - Date.now());
    // A result that the page skips counts until a later one comes.
    const times = [...published].filter((time) => time >= start && time < end);
    const until = (sightings: Sighting[]) => times.map((time) => (sightings.find(({ shown }) => shown >= time)?.at ?? Infinity) - time);
    return { received: until(arrivals), drawn: until(paints) };
  });
  for (const [stage, list] of Object.entries(delays)) {
    expect(list.length).toBeGreaterThan(0);
    const quantile = (q: number) => list.toSorted((a, b) => a - b)[Math.floor(q * (list.length - 1))];
    console.log(`${list.length} fronts, until ${stage} in Chromium: p50 ${quantile(0.5)} ms, p95 ${quantile(0.95)} ms, worst ${quantile(1)} ms`);
  }
});
