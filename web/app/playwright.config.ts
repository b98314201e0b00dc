import { execFileSync } from "node:child_process";

import { defineConfig } from "@playwright/test";

export default defineConfig({
  timeout: 120_000,
  expect: { timeout: 45_000 },
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  use: {
    locale: "en-US",
    viewport: { width: 1440, height: 900 },
    launchOptions: { executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim() },
  },
});
