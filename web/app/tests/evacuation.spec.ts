import { expect } from "@playwright/test";

import { hostile, test } from "./product";

const building = `
rooms: [{name: "${hostile}", occupants: 100}, {name: Hall}]
exits: [{name: Street}, {name: Yard}]
passages:
  - {name: front door, from: "${hostile}", to: Street, length: 12, capacity: 1}
  - {from: "${hostile}", to: Hall, length: 12, capacity: 1}
  - {from: Hall, to: Yard, length: 24, capacity: 1}
`;

const job = `
name: shop
pipeline:
  transforms:
    - {name: plan, type: Optimize, config: {problem: {type: evacuation, files: [building.yaml]}, mode: live}}
`;

test("a closure and a fire change the evacuation", async ({ page, save, start }) => {
  save("building.yaml", building);
  await page.goto((await start(["run", save("job.yaml", job), "--web", "0"])).url);
  const card = page.getByRole("region", { name: "Building" });
  const summary = page.getByRole("region", { name: "Summary" });
  const part = (name: string) => card.getByRole("group", { name: "Floor plan" }).getByRole("button", { name, exact: true });
  await expect(summary).toContainText("69 seconds");
  await expect(card).toContainText("Risk index 0.30");
  await expect(card).toContainText("not a life-safety system");
  await expect(card.locator(".flow")).toHaveCount(3);

  await part("front door").press("Enter");
  await card.getByRole("button", { name: "Close", exact: true }).click();
  await expect(summary).toContainText("129 seconds");
  await expect(card.locator(".flow")).toHaveCount(2);

  await part("Hall").click();
  await card.getByRole("button", { name: "Start a fire" }).click();
  await expect(card).toContainText("100 trapped");
  await expect(card).toContainText("Risk index 1.00");
  await expect(card.getByRole("list", { name: "Signs" }).getByRole("button").first()).toHaveText(`${hostile}No way out`);

  await card.getByRole("button", { name: "Put the fire out" }).click();
  await expect(summary).toContainText("129 seconds");
  await expect(page.locator("img[src=x]")).toHaveCount(0);
});
