/** Leaflet and ECharts take a string for HTML, so users' text goes to them as an element. */
export function textElement(...lines: string[]): HTMLElement {
  const element = document.createElement("div");
  element.style.whiteSpace = "pre-line";
  element.textContent = lines.join("\n");
  return element;
}

const formats = new Map<string, Intl.NumberFormat>();

function formatter(options: Intl.NumberFormatOptions) {
  const key = JSON.stringify(options);
  const format = formats.get(key) ?? new Intl.NumberFormat(undefined, options);
  formats.set(key, format);
  return format;
}

/** Writes a number to some significant digits, or to the unit. */
export function number(value: number, digits = 4): string {
  const size = Math.abs(value);
  if (size >= 1e12 || (size > 0 && size < 1e-4)) return value.toExponential(digits - 2);
  return formatter(size >= 10 ** digits ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits }).format(value);
}

export const fixed = (value: number, decimals: number) =>
  formatter({ minimumFractionDigits: decimals, maximumFractionDigits: decimals }).format(value);

export const compact = (value: number) => formatter({ notation: "compact", maximumSignificantDigits: 3 }).format(value);

export const count = (n: number, thing: string) => `${number(n)} ${thing}${n === 1 ? "" : "s"}`;

export function duration(seconds: number): string {
  const minutes = Math.round(seconds / 60);
  if (seconds < 1) return seconds > 0 ? `${Math.round(1000 * seconds)} ms` : "0 s";
  if (seconds < 59.5) return `${Math.round(seconds)} s`;
  if (minutes < 60) return `${minutes} min`;
  if (minutes < 100 * 60) return `${Math.floor(minutes / 60)} h ${String(minutes % 60).padStart(2, "0")} min`;
  return `${Math.round(minutes / 1440)} days`;
}

export const clock = (time: number) => new Date(time).toLocaleTimeString(undefined, { hourCycle: "h23" });

export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
