import { Moon, Sun } from "lucide-react";

import { toggleTheme, usePalette } from "./theme";

export function ThemeButton() {
  const { dark } = usePalette();
  return (
    <button className="quiet" aria-label={dark ? "Use the light theme" : "Use the dark theme"} onClick={toggleTheme}>
      {dark ? <Sun /> : <Moon />}
    </button>
  );
}
