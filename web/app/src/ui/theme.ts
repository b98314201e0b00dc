import { useSyncExternalStore } from "react";

const colors = ["text", "muted", "line", "card", "accent", "chosen", "before", "danger", "warn", "ghost"] as const;

/** The style sheet's colors, for what is drawn by script. */
export type Palette = Record<(typeof colors)[number], string> & { dark: boolean; font: string };

const system = matchMedia("(prefers-color-scheme: dark)");
const listeners = new Set<() => void>();

let unsaved: string | undefined;

/** Storage throws in a browser that is set to refuse it. The choice then lasts for this visit. */
function stored(choice?: string): string | null | undefined {
  try {
    if (choice) localStorage.setItem("theme", choice);
    return localStorage.getItem("theme");
  } catch {
    return (unsaved = choice ?? unsaved);
  }
}

function apply(choice?: string): Palette {
  const theme = stored(choice) ?? (system.matches ? "dark" : "light");
  document.documentElement.dataset.theme = theme;
  const style = getComputedStyle(document.documentElement);
  const values = Object.fromEntries(colors.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]));
  return { ...values, dark: theme === "dark", font: style.fontFamily } as Palette;
}

let palette = apply();

function change(choice?: string) {
  palette = apply(choice);
  listeners.forEach((listener) => listener());
}

system.addEventListener("change", () => change());
// A canvas does not redraw its text when the font arrives.
document.fonts.addEventListener("loadingdone", () => change());

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const usePalette = () => useSyncExternalStore(subscribe, () => palette);

export const toggleTheme = () => change(palette.dark ? "light" : "dark");
