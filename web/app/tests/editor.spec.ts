import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { expect, type Page } from "@playwright/test";

import { hostile, test } from "./product";

function partsOf(page: Page) {
  const canvas = page.getByRole("region", { name: "Canvas" });
  return {
    canvas,
    box: (name: string) => canvas.getByRole("group", { name, exact: true }),
    wires: canvas.getByRole("group", { name: /^Wire from/ }),
    field: (name: string) => page.getByRole("complementary", { name: "Settings" }).getByLabel(name, { exact: true }),
    button: (name: string) => page.getByRole("button", { name, exact: true }),
    data: page.getByRole("region", { name: "Data", exact: true }),
    dialog: page.getByRole("dialog"),
    state: page.getByRole("status", { name: "State" }),
  };
}

test("a pipeline is built by dragging, run, edited and exported", async ({ page, save, start }) => {
  const folder = dirname(save("notes.txt", ""));
  await page.goto((await start(["edit", "--web", "0"])).url);
  const { canvas, box, wires, field, button, data, dialog, state } = partsOf(page);
  const drop = (type: string, x: number, y: number) => page.getByRole("option", { name: type, exact: true }).dragTo(canvas, { targetPosition: { x, y } });
  const wire = (from: string, to: string) => box(from).getByTitle(/^Gives/).dragTo(box(to).getByTitle(/^Takes/));
  const enter = async (name: string, text: string) => {
    await field(name).fill(text);
    await field(name).press("Enter");
  };
  const compute = async (name: string, expression: string) => {
    if ((await field("fields 1").count()) === 0) await field("Add to fields").click();
    await enter("fields 1 name", name);
    await enter("fields 1", expression);
  };

  await test.step("three boxes are dropped, set up and wired", async () => {
    await drop("GenerateRecords", 140, 140);
    await compute("n", "i % 10");
    await enter("rate", "200");
    await drop("Map", 420, 140);
    await compute("n", "n * 0 + 7");
    await page.getByLabel("Search the palette").fill("json");
    await drop("WriteToJson", 700, 140);
    await enter("path", "out.jsonl");
    await wire("generate-records", "map");
    await wire("map", "json");
    await expect(wires).toHaveCount(2);
  });

  await test.step("a wire between unlike flows is explained, and not made", async () => {
    await page.getByLabel("Search the palette").fill("optimize");
    await drop("Optimize", 700, 320);
    await wire("map", "optimize");
    await expect(page.locator(".notices")).toContainText("“map” gives records, but “optimize” takes changes");
    await box("optimize").press("Delete");
    await expect(box("optimize")).toHaveCount(0);
    await expect(wires).toHaveCount(2);
  });

  await button("Run").click();
  await expect(state).toHaveText("Running");
  await box("map").click();
  await expect(data.getByRole("img")).toHaveAccessibleName("Time series, lately n 7");

  await test.step("a mistake shows while it is typed, and is refused", async () => {
    await field("fields 1").fill("sqrtt(n)");
    await expect(field("fields 1")).toHaveAccessibleDescription(/did you mean "sqrt"/);
    await expect(page.locator(".token-wrong")).toHaveText("sqrtt");
    await field("fields 1").press("Enter");
    await expect(page.getByRole("alert")).toContainText("Not applied");
    await expect(box("map")).toContainText("n * 0 + 7");
    await expect(box("map")).toContainText("Running");
  });

  await test.step("the view follows an edit, undo and redo", async () => {
    await enter("fields 1", 'n < 5 ? "low" : "high"');
    await expect(data.getByRole("list", { name: "Word counts" }).getByRole("listitem")).toHaveCount(2);
    await button("Undo").click();
    await expect(data.getByRole("img")).toHaveAccessibleName("Time series, lately n 7");
    await expect(field("fields 1")).toHaveText("n * 0 + 7");
    await button("Redo").click();
    await expect(data.getByRole("list", { name: "Word counts" })).toContainText("high");
  });

  await test.step("the heatmap and the statistics show the flow", async () => {
    await page.getByLabel("Heatmap").selectOption("Data size");
    await expect(canvas.locator('[data-heat="1.00"]').first()).toContainText("B/s");
    await button("Statistics").click();
    await expect(data.getByRole("row", { name: /^map/ })).toContainText(/\d [nµm]s/);
  });

  await test.step("a box that is dropped on a wire goes into it, and the source waits for its settings", async () => {
    const [from, area] = [await box("map").getByTitle(/^Gives/).boundingBox(), await canvas.boundingBox()];
    await drop("Filter", (from?.x ?? 0) - (area?.x ?? 0) + 45, (from?.y ?? 0) - (area?.y ?? 0) + 6);
    await expect(state).toHaveText("Holding");
    await expect(box("generate-records")).toContainText("holding until json is connected again");
    await enter("keep", 'n == "low"');
    await expect(state).toHaveText("Running");
    await expect(canvas.getByLabel("Wire from filter to json")).toBeAttached();
  });

  await test.step("deleting a box joins its wires", async () => {
    await box("filter").press("Delete");
    await expect(canvas.getByLabel("Wire from map to json")).toBeAttached();
    await expect(state).toHaveText("Running");
  });

  await test.step("the export is a Go module with the edit in it", async () => {
    await button("Export").click();
    await dialog.getByLabel("Folder").fill("shipped");
    await dialog.getByRole("button", { name: "Export" }).click();
    await expect(dialog.getByRole("list", { name: "Files" })).toContainText("go.mod");
    expect(readFileSync(join(folder, "shipped", "pipeline.go"), "utf8")).toMatch(/n < 5 \? \\?"low/);
    expect(existsSync(join(folder, "out.jsonl"))).toBe(false);
  });
});

const job = `
name: "${hostile}"
pipeline:
  transforms:
    # Ten sensors.
    - name: readings
      type: GenerateRecords
      config:
        rate: \${RATE:-200}
        fields: {'${hostile}': '"${hostile}"', n: i % 10}
    - {name: sums, type: Aggregate, input: readings, config: {window: {size: 1h}, fields: {total: sum(n)}}}
    - {name: log, type: WriteToJson, input: readings, config: {path: out.jsonl}}
`;

test("a job file is edited by keyboard, with care for state, sinks and the disk", async ({ page, save, start }) => {
  const file = save("job.yaml", job);
  const out = join(dirname(file), "out.jsonl");
  await page.goto((await start(["edit", file, "--web", "0"])).url);
  const { box, wires, field, button, data, dialog, state } = partsOf(page);
  const { keyboard } = page;
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(hostile);
  await keyboard.press("Control+Enter");
  await expect(state).toHaveText("Running");

  await test.step("a transform is added, set up, undone and redone without the mouse", async () => {
    await box("readings").press("Enter");
    await keyboard.press("/");
    await keyboard.type("filt");
    await keyboard.press("Enter");
    await expect(wires).toHaveCount(3);
    await field("keep").focus();
    await keyboard.type("n == 3");
    await keyboard.press("Enter");
    await expect(box("filter")).toContainText("Running");
    await box("filter").press("Control+z");
    await expect(box("filter")).toContainText("Created");
    await keyboard.press("Control+Shift+z");
    await expect(box("filter")).toContainText("Running");
    await keyboard.press("F2");
    await keyboard.type("threes");
    await keyboard.press("Enter");
    await expect(box("threes")).toContainText("n == 3");
  });

  await test.step("records and tables show text as text", async () => {
    await data.getByLabel("View", { exact: true }).selectOption("Table");
    await expect(data.getByRole("columnheader", { name: hostile })).toBeVisible();
    await button("Records").click();
    await data.getByRole("list", { name: "Passed records" }).getByRole("button").first().click();
    expect(JSON.parse(await data.locator("pre").innerText())).toMatchObject({ [hostile]: hostile, n: 3 });
    await expect(page.locator("img[src=x]")).toHaveCount(0);
  });

  await test.step("an edit that loses state asks first", async () => {
    await box("sums").click();
    for (const [answer, result] of [["Cancel", "sum(n)"], ["Apply anyway", "quantile(n, 0.5)"]] as const) {
      await field("fields 1").fill("quantile(n, 0.5)");
      await keyboard.press("Enter");
      await expect(dialog).toContainText(/loses state.*sums/);
      await button(answer).click();
      await expect(dialog).toHaveCount(0);
      await expect(field("fields 1")).toHaveText(result);
    }
  });

  await test.step("a held sink takes one record a step, and writes only once armed", async () => {
    await box("log").click();
    await button("Hold").click();
    await expect(box("log")).toContainText("Holding");
    expect(existsSync(out)).toBe(false);
    await button("Arm").click();
    await dialog.getByRole("button", { name: "Arm" }).click();
    await expect(box("log")).toContainText("Armed");
    await button("Step").click();
    await button("Step").click();
    await expect.poll(() => existsSync(out) && readFileSync(out, "utf8").match(/\n/g)?.length).toBe(2);
    await button("Disarm").click();
    await button("Resume").click();
    await expect(box("log")).toContainText(/Preview.*Running/);
  });

  await test.step("the planner explains itself", async () => {
    await button("Plan").click();
    await expect(data.getByRole("list", { name: "Rewrites" })).toContainText("threes");
  });

  await test.step("saving keeps comments and variables, and spares another's changes", async () => {
    appendFileSync(file, "# theirs\n");
    await keyboard.press("Control+s");
    await expect(dialog).toContainText("job.yaml has changed on disk");
    expect(readFileSync(file, "utf8")).toContain("# theirs");
    await expect(dialog.locator(".primary")).toHaveText("Save as…");
    await button("Overwrite").click();
    await expect(page.getByRole("status", { name: "File" })).toHaveText("job.yaml");
    for (const part of ["# Ten sensors.", "${RATE:-200}", "name: threes"]) expect(readFileSync(file, "utf8")).toContain(part);
  });
});

const pixel = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7";

const pictures = `
pipeline:
  transforms:
    - {name: numbers, type: GenerateRecords, config: {rate: 200, fields: {n: i % 10}}}
    - {name: camera, type: Map, input: numbers, config: {fields: {frame: '"${pixel}"'}}}
    - {name: plan, type: Optimize, config: {problem: {type: city, stops: 8}, mode: live, threads: 1}}
`;

test("each kind of data has its view, and an example runs", async ({ page, save, start }) => {
  await page.goto((await start(["edit", save("job.yaml", pictures), "--web", "0"])).url);
  const { box, button, data, dialog, state } = partsOf(page);
  const view = data.getByLabel("View", { exact: true });
  await button("Run").click();

  await box("numbers").click();
  await view.selectOption("Histogram");
  await expect(data.getByRole("img")).toHaveAccessibleName(/^Histogram of n, from 0 to/);
  await box("camera").click();
  await expect(data.getByRole("img", { name: "The latest frame" })).toHaveJSProperty("naturalWidth", 1);
  await box("plan").click();
  await view.selectOption("Pareto front");
  await expect(data.getByRole("img")).toHaveAccessibleName(/^Pareto front of \d+ point/);
  await view.selectOption("Route");
  await expect(data.locator(".stop")).toHaveCount(8);

  await button("Open").click();
  await dialog.getByRole("list", { name: "Examples" }).getByRole("button").first().click();
  await expect(state).toHaveText("Stopped");
  await button("Run").click();
  await expect(view).toBeVisible();
});

test("a job is wholly in sight on a small screen, wherever it is opened from", async ({ page, save, start }) => {
  const { url } = await start(["edit", save("job.yaml", pictures), "--web", "0"]);
  const { box, button, dialog } = partsOf(page);
  await page.setViewportSize({ width: 1366, height: 768 });
  await page.goto(url);
  await expect(box("camera")).toBeVisible();
  await page.request.post(new URL("api/editor/open", url).href, { data: { example: "deliveries" }, headers: { Origin: new URL(url).origin } });
  await expect(box("log")).toBeInViewport({ ratio: 0.99 });

  await button("Open").click();
  await dialog.getByRole("button", { name: "New job" }).click();
  await button("Drop them").click();
  await expect(dialog).toHaveCount(0);
  await page.getByRole("button", { name: /deliveries/i }).click();
  await expect(box("log")).toBeInViewport({ ratio: 0.99 });
});
