import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";

import { test as base, expect } from "@playwright/test";

const binary = process.env.DRIFTFRONT ?? resolve("../../bin/driftfront");

export interface Server {
  url: string;
  stop: () => Promise<void>;
}

interface Fixtures {
  /** Writes a file in the test's folder, and returns its path. */
  save: (name: string, text: string) => string;
  /** Runs a command line there until the test ends, and waits for its page. */
  start: (args: string[], env?: Record<string, string>) => Promise<Server>;
}

export const test = base.extend<Fixtures>({
  // Whatever a test does, the page may not throw, run a user's text, or leave this machine.
  page: async ({ page }, provide) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`));
    page.on("console", (message) => /Content Security Policy|Error:/.test(message.text()) && faults.push(message.text()));
    page.on("request", (request) => /^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url()) || faults.push(request.url()));
    await provide(page);
    expect(faults).toEqual([]);
  },
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from the pattern
  save: async ({}, provide, { outputDir }) => {
    mkdirSync(outputDir, { recursive: true });
    await provide((name, text) => {
      writeFileSync(resolve(outputDir, name), text);
      return resolve(outputDir, name);
    });
  },
  // eslint-disable-next-line no-empty-pattern -- as above
  start: async ({}, provide, { outputDir }) => {
    const stops: Server["stop"][] = [];
    await provide((args, env) => {
      const child = spawn(binary, args, { cwd: outputDir, env: { ...process.env, DRIFTFRONT_WEB_TOKEN: "", ...env }, stdio: ["ignore", "ignore", "pipe"] });
      const ended = once(child, "exit");
      const stop = async () => {
        child.kill("SIGINT");
        await ended;
      };
      stops.push(stop);
      return new Promise((found, failed) => {
        let log = "";
        child.stderr.on("data", (text) => {
          const url = /(?:dashboard|editor): (\S+)\n/.exec((log += String(text)))?.[1];
          if (url) found({ url, stop });
        });
        ended.then(() => failed(new Error(log)), failed);
      });
    });
    await Promise.all(stops.map((stop) => stop()));
  },
});

export const hostile = "<img src=x onerror=alert(1)>";

/** A line of a results file: two routes through four stops, of which the first is recommended. */
export function routeResult(fields: object = {}, details: object = {}): string {
  const stops = ["Depot", hostile, "=Bakery", "Clinic"].map((name, id) => ({ id, name, x: -0.1 + 0.02 * (id % 2), y: 51.5 + 0.01 * id }));
  const result = {
    format: 1,
    problemName: "van",
    numberOfObjectives: 2,
    objectives: [
      [12_000, 3600],
      [15_000, 1800],
    ],
    variables: [
      [0, 1, 2, 3],
      [0, 2, 1, 3],
    ],
    recommended: 0,
    details: { objectiveNames: ["distance", "time"], units: ["m", "s"], stops, geographic: true, open: false, arrivals: [0, 600, 1500, 2400], ...details },
  };
  return `${JSON.stringify({ ...result, ...fields })}\n`;
}
