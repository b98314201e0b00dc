import "@fontsource-variable/inter/wght.css";
import "leaflet/dist/leaflet.css";
import "./ui/base.css";
import "./dashboard/dashboard.css";

import { lazy, StrictMode } from "react";
import { createRoot } from "react-dom/client";

import { Dashboard } from "./dashboard/Dashboard";

// The editor's code is fetched only from a server that is one.
const Page = lazy(async () => {
  const response = await fetch("api/editor/document", { method: "HEAD" }).catch(() => undefined);
  return { default: response?.status === 200 ? (await import("./editor/Editor")).Editor : Dashboard };
});

const app = document.getElementById("app");
if (app) {
  createRoot(app).render(
    <StrictMode>
      <Page />
    </StrictMode>,
  );
}
