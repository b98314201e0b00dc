import { ZoomIn, ZoomOut } from "lucide-react";
import { useMemo, useState } from "react";

import { Switch } from "../../ui/Switch";
import { fixed, number } from "../../ui/text";
import type { OwnViewProps } from "../ownViews";
import { buildingOf, idOf, type Building, type Place } from "./building";
import { FloorPlan } from "./FloorPlan";
import { Inspector } from "./Inspector";
import "./evacuation.css";

const maxZoom = 16;

export function EvacuationCard({ view, send }: OwnViewProps) {
  const building = useMemo(() => buildingOf(view), [view]);
  const [selected, setSelected] = useState<string>();
  const [wantedFloor, setFloor] = useState(0);
  const [zoom, setZoom] = useState(1);

  const floors = [...new Set(building.places.map((place) => place.floor))].sort((a, b) => a - b);
  const floor = floors.includes(wantedFloor) ? wantedFloor : (floors[0] ?? 0);
  const part = [...building.places, ...building.passages].find((p) => idOf(p) === selected);
  const chosen = view.shown !== view.recommended;
  const toggle = (id: string) => setSelected(id === selected ? undefined : id);

  return (
    <section className={chosen ? "card route evacuation picked" : "card route evacuation"} aria-label="Building">
      <div className="drawing">
        <header>
          <Risk building={building} />
          <div className="tools">
            {floors.length > 3 ? (
              <select aria-label="Floor" value={floor} onChange={(event) => setFloor(Number(event.target.value))}>
                {floors.map((f) => (
                  <option key={f} value={f}>{`Floor ${f}`}</option>
                ))}
              </select>
            ) : (
              floors.length > 1 && <Switch label="Floor" options={floors.map((f) => `Floor ${f}`)} value={`Floor ${floor}`} onChange={(label) => setFloor(Number(label.split(" ")[1]))} />
            )}
            <button aria-label="Zoom out" disabled={zoom === 1} onClick={() => setZoom(zoom / 2)}>
              <ZoomOut />
            </button>
            <button aria-label="Zoom in" disabled={zoom === maxZoom} onClick={() => setZoom(zoom * 2)}>
              <ZoomIn />
            </button>
          </div>
        </header>
        <div className="plot floor">
          <div className="chart">
            <FloorPlan {...{ building, floor, zoom, selected }} onSelect={toggle} />
          </div>
        </div>
        <ul className="legend">
          <li className={chosen ? "stroke chosen" : "stroke accent"}>People</li>
          <li className="dot way-out">Exit</li>
          <li className="danger">Hazard</li>
          <li className="silent">Sensors silent</li>
          {!building.placed && <li className="remark">The file has no positions, so rooms are drawn in rows.</li>}
        </ul>
        <p className="note foot">{building.notice}</p>
      </div>
      <aside>
        <header>
          <div>
            <h2>Signs</h2>
            <p>Of the recommended plan</p>
          </div>
        </header>
        <Signs
          rooms={building.places.filter((place) => !place.exit)}
          selected={selected}
          onSelect={(room) => {
            toggle(idOf(room));
            setFloor(room.floor);
          }}
        />
        {part ? (
          <Inspector part={part} send={send} />
        ) : (
          <p className="note foot">{send ? "Select a room to start a fire, or a passage or an exit to close it. That changes the job's building." : "Read-only."}</p>
        )}
      </aside>
    </section>
  );
}

function Risk({ building: { risk, nearestExit, places } }: { building: Building }) {
  const trapped = places.reduce((sum, place) => sum + (place.trapped ? place.occupants : 0), 0);
  return (
    <div>
      <h2 className={risk === 1 ? "danger" : undefined}>{risk === undefined ? "No plan" : `Risk index ${fixed(risk, 2)}`}</h2>
      <p>{trapped > 0 ? `${number(trapped)} trapped` : nearestExit !== undefined && `By the nearest exits it would take ${number(nearestExit)} seconds.`}</p>
    </div>
  );
}

function Signs({ rooms, selected, onSelect }: { rooms: Place[]; selected?: string; onSelect: (room: Place) => void }) {
  return (
    <ul className="scroll signs" aria-label="Signs">
      {[...rooms.filter((room) => room.trapped), ...rooms.filter((room) => !room.trapped)].map((room) => (
        <li key={room.name}>
          <button aria-pressed={idOf(room) === selected} onClick={() => onSelect(room)}>
            {room.name}
            <small className={room.trapped ? "danger" : undefined}>{room.sign}</small>
          </button>
        </li>
      ))}
    </ul>
  );
}
