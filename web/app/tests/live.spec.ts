import { expect } from "@playwright/test";

import { hostile, test } from "./product";

const job = `
name: town
pipeline:
  transforms:
    - {name: plan, type: Optimize, config: {problem: {type: city, stops: 8}, mode: live, threads: 1}}
`;

test("the buttons steer a running job", async ({ page, save, start }) => {
  const server = await start(["run", save("job.yaml", job), "--web", "0"]);
  await page.goto(server.url);
  const stops = page.getByRole("list", { name: "Stops in order" }).getByRole("button");
  await expect(page.getByRole("status", { name: "State" })).toHaveText("Live");
  await expect(stops).toHaveCount(8);

  await test.step("a reference point moves the recommendation to the shortest route", async () => {
    await page.getByLabel("distance (km)").fill("0");
    await page.getByLabel("time (min)").fill("100000");
    await page.getByRole("button", { name: "Set", exact: true }).click();
    await expect(page.locator(".legend").first()).toContainText("Reference point");
    await expect(page.getByRole("slider", { name: "Point of the front" })).toHaveAttribute("aria-valuenow", "1");
    await page.getByRole("button", { name: "Clear" }).click();
    await expect(page.locator(".legend").first()).not.toContainText("Reference point");
  });

  await test.step("a slowed road is listed, and a closed one is avoided", async () => {
    await stops.first().click();
    await page.getByRole("button", { name: "Slow ×3" }).click();
    await expect(page.getByRole("region", { name: "Route", exact: true })).toContainText("Slowed");
    await page.getByRole("button", { name: "Close", exact: true }).click();
    await page.getByRole("button", { name: "Roads" }).click();
    const closed = page.getByRole("listitem").filter({ has: page.getByRole("button", { name: "Reopen" }) });
    const to = /0 ↔ (\d)/.exec(await closed.innerText())?.[1];
    expect(to).toBeDefined();
    await page.getByRole("button", { name: "Stops", exact: true }).click();
    await expect(stops.nth(1)).not.toContainText(`Stop ${to}`);
    await expect(stops.last()).not.toContainText(`Stop ${to}`);
  });

  await test.step("an added stop joins the route, and its name stays text", async () => {
    await page.getByRole("button", { name: "Add stop" }).click();
    await page.getByLabel("Name").fill(hostile);
    await page.getByRole("application").click({ position: { x: 90, y: 20 } });
    await page.getByRole("button", { name: "Add", exact: true }).click();
    await expect(stops).toHaveCount(9);
    await expect(stops.filter({ hasText: hostile })).toHaveCount(1);
    await expect(page.locator("img[src=x]")).toHaveCount(0);
  });

  await test.step("the job's refusal is shown", async () => {
    await page.getByRole("button", { name: "Roads" }).click();
    await page.getByLabel("From", { exact: true }).fill("Nowhere");
    await page.getByLabel("To", { exact: true }).fill("1");
    await page.getByRole("button", { name: "Slow", exact: true }).click();
    await expect(page.locator(".notices")).toContainText(/refused.*Nowhere/);
    await page.getByRole("button", { name: "1 rejected" }).click();
    await expect(page.getByRole("dialog")).toContainText("Nowhere");
    await page.keyboard.press("Escape");
  });

  await server.stop();
  await expect(page.getByRole("status", { name: "State" })).toHaveText("Finished");
  await expect(page.getByRole("button", { name: "Add stop" })).toHaveCount(0);
});
