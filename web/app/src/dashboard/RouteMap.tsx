import * as L from "leaflet";
import { Maximize } from "lucide-react";
import { useEffect, useEffectEvent, useMemo, useRef } from "react";

import { textElement } from "../ui/text";
import { usePalette } from "../ui/theme";
import type { Job } from "./api";
import type { Road, Routes, Stop } from "./view";

interface Props {
  routes: Routes;
  job: Pick<Job, "tiles" | "credit">;
  /** The stops in the order of driving, with the start again if the route returns there. */
  path: Stop[];
  before: Stop[];
  chosen: boolean;
  selected?: Stop;
  /** Where a stop is about to be added. */
  pin?: [x: number, y: number];
  onSelect: (stop: Stop) => void;
  onPlace: (x: number, y: number) => void;
}

const arrows = 14;
/** Above this many stops, a canvas is quicker than elements. */
const manyStops = 600;
/** Up to this many, each has its place in the route written on it. */
const fewStops = 30;

export const hasPlaces = (routes: Routes) => [...routes.stops.values()].every((stop) => stop.x !== undefined);

/** Stops without coordinates stand in a ring, in the order of their ids. */
function placesOf(routes: Routes): [id: number, y: number, x: number][] {
  const placed = hasPlaces(routes);
  return [...routes.stops.values()].map(({ id, x = 0, y = 0 }, i, all) => {
    const angle = (2 * Math.PI * i) / all.length;
    return placed ? [id, y, x] : [id, Math.cos(angle), Math.sin(angle)];
  });
}

export function RouteMap({ routes, job, path, before, chosen, selected, pin, onSelect, onPlace }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const map = useRef<L.Map>(null);
  const fit = useRef<() => void>(null);
  const moved = useRef(false); // by the user, whose view then stays
  const palette = usePalette();
  const { geographic } = routes;
  const many = routes.stops.size > manyStops;

  // Each frame brings the stops anew. Layers are redrawn only if they differ.
  const placesText = JSON.stringify(placesOf(routes));
  const places = useMemo(() => new Map((JSON.parse(placesText) as ReturnType<typeof placesOf>).map(([id, y, x]) => [id, L.latLng(y, x)])), [placesText]);
  const ids = (stops: Stop[]) => stops.map((stop) => stop.id);
  const roads = (list: Road[]) => list.map(ids);
  const linesText = JSON.stringify({ path: ids(path), before: ids(before), closed: roads(routes.closed), slowed: roads(routes.slowed) });

  const place = useEffectEvent((at: L.LatLng) => onPlace(at.lng, at.lat));
  const nameOf = useEffectEvent((id: number) => textElement(routes.stops.get(id)?.name ?? ""));
  const select = useEffectEvent((id?: number) => {
    const stop = routes.stops.get(id ?? -1);
    if (stop) onSelect(stop);
  });

  useEffect(() => {
    if (!element.current) return;
    const created = L.map(element.current, {
      ...(geographic ? { maxZoom: 19 } : { crs: L.CRS.Simple, minZoom: -40, maxZoom: 40 }),
      preferCanvas: many,
      zoomSnap: 0,
      zoomAnimation: false,
      attributionControl: false,
    }).setView([0, 0], 0);
    created.createPane("lines").style.zIndex = "390";
    if (geographic) L.control.scale({ imperial: false }).addTo(created);
    if (geographic && job.tiles) {
      L.tileLayer(job.tiles, { maxZoom: 19 }).addTo(created);
      if (job.credit) {
        const credit = Object.assign(textElement(job.credit), { className: "leaflet-control-attribution" });
        Object.assign(new L.Control({ position: "bottomright" }), { onAdd: () => credit }).addTo(created);
      }
    }
    created.on("click", (event) => place(geographic ? event.latlng.wrap() : event.latlng));
    created.on("dragend zoomend keydown", () => (moved.current = true));
    const observer = new ResizeObserver(() => {
      created.invalidateSize();
      if (!moved.current) fit.current?.();
    });
    observer.observe(element.current);
    [map.current, moved.current] = [created, false];
    return () => {
      observer.disconnect();
      created.remove();
    };
  }, [geographic, many, job.tiles, job.credit]);

  // The effects below also depend on what makes a new map.
  const edition = [geographic, many, job.tiles, job.credit].join();

  useEffect(() => {
    fit.current = () => {
      if (places.size === 0) return;
      map.current?.fitBounds(L.latLngBounds([...places.values()]), { padding: [26, 26], animate: false, maxZoom: geographic ? 17 : 30 });
      moved.current = false;
    };
    if (!moved.current) fit.current();
  }, [places, geographic, edition]);

  const start = path[0]?.id;
  useEffect(() => {
    const radius = places.size > 200 ? 2.5 : places.size > fewStops ? 4 : 9;
    const markers = [...places].map(([id, at]) =>
      L.circleMarker(at, {
        ...(id === start ? { radius: Math.max(7.5, radius), color: palette.card, fillColor: palette.text, weight: 2.5 } : { radius, color: palette.text, fillColor: palette.card, weight: 1.5 }),
        fillOpacity: 1,
        className: "stop",
        bubblingMouseEvents: false,
      })
        .bindTooltip(() => nameOf(id), { direction: "top", offset: [0, -4] })
        .on("click", () => select(id)),
    );
    return show(map.current, markers);
  }, [places, start, palette, edition]);

  useEffect(() => {
    const { path, before, closed, slowed } = JSON.parse(linesText) as Record<"path" | "before", number[]> & Record<"closed" | "slowed", number[][]>;
    const through = (stops: number[]) => stops.flatMap((id) => places.get(id) ?? []);
    const line = (stops: number[][], style: L.PolylineOptions) => L.polyline(stops.map(through), { pane: "lines", interactive: false, ...style });
    const color = chosen ? palette.chosen : palette.accent;
    const points = through(path);
    const route = line([path], { color, weight: many ? 1.2 : 2.75, className: "route-line", interactive: true, bubblingMouseEvents: false });
    route.on("click", (event) => select(path[nearestLeg(map.current, points, event.layerPoint)]));
    return show(map.current, [
      line([before], { color: palette.before, weight: 1.5, dashArray: "4 5", opacity: 0.85, className: "before-line" }),
      line(slowed, { color: palette.warn, weight: 8, opacity: 0.45 }),
      line(closed, { color: palette.danger, weight: 4, dashArray: "1 7" }),
      route,
      ...arrowsOn(map.current, points, color),
      ...(places.size > fewStops ? [] : numbersOn(through(path.filter((id) => id !== path[0])))),
    ]);
  }, [linesText, places, chosen, many, palette, edition]);

  const selectedId = selected?.id;
  const [pinX, pinY] = pin ?? [];
  useEffect(() => {
    const at = pinX !== undefined && pinY !== undefined ? L.latLng(pinY, pinX) : places.get(selectedId ?? -1);
    if (!at) return;
    map.current?.panInside(at, { padding: [20, 20], animate: false });
    return show(map.current, [L.circleMarker(at, { radius: 13, color: palette.chosen, weight: 2.5, fillOpacity: 0.2, interactive: false })]);
  }, [selectedId, pinX, pinY, places, palette, edition]);

  return (
    <div className="plot map">
      <div ref={element} className="chart" role="application" aria-label="Map of the route" />
      <button className="fit" aria-label="Show all stops" title="Show all stops" onClick={() => fit.current?.()}>
        <Maximize />
      </button>
    </div>
  );
}

/** Adds layers to a map, and returns what takes them off again. */
function show(map: L.Map | null, layers: L.Layer[]) {
  const group = L.layerGroup(layers);
  map?.addLayer(group);
  return () => void group.remove();
}

function nearestLeg(map: L.Map | null, points: L.LatLng[], to: L.Point): number {
  const pixels = map ? points.map((point) => map.latLngToLayerPoint(point)) : [];
  const distances = pixels.slice(1).map((end, i) => L.LineUtil.pointToSegmentDistance(to, pixels[i] ?? end, end));
  return distances.indexOf(Math.min(...distances));
}

const numbersOn = (points: L.LatLng[]) =>
  points.map((at, i) => L.marker(at, { icon: L.divIcon({ html: textElement(String(i + 1)), className: "order", iconSize: [18, 18] }), interactive: false, keyboard: false }));

/** Shows the direction of driving, on the longest legs. */
function arrowsOn(map: L.Map | null, points: L.LatLng[], color: string): L.Layer[] {
  if (!map) return [];
  const pixels = points.map((point) => map.project(point));
  return pixels
    .slice(1)
    .map((end, i) => ({ middle: end.add(pixels[i] ?? end).divideBy(2), step: end.subtract(pixels[i] ?? end) }))
    .sort((a, b) => Math.hypot(b.step.x, b.step.y) - Math.hypot(a.step.x, a.step.y))
    .slice(0, arrows)
    .map(({ middle, step }) => {
      const html = document.createElement("i");
      Object.assign(html.style, { background: color, rotate: `${Math.atan2(step.y, step.x)}rad` });
      return L.marker(map.unproject(middle), { icon: L.divIcon({ html, className: "arrow", iconSize: [11, 11] }), pane: "lines", interactive: false, keyboard: false });
    });
}
