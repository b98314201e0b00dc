import "@fontsource-variable/inter/wght.css";
import "leaflet/dist/leaflet.css";
import "./ui/base.css";
import "./dashboard/dashboard.css";

import { StrictMode } from "react";
import { createRoot } from "react-dom/client";

import { Dashboard } from "./dashboard/Dashboard";

const app = document.getElementById("app");
if (app) {
  createRoot(app).render(
    <StrictMode>
      <Dashboard />
    </StrictMode>,
  );
}
