import { Ban, DoorOpen, FireExtinguisher, Flame } from "lucide-react";

import { fixed, number } from "../../ui/text";
import type { Send } from "../api";
import { isPassage, type Passage, type Place } from "./building";

/** What is known of a room, exit or passage, and what can be done to it. */
export function Inspector({ part, send }: { part: Place | Passage; send?: Send }) {
  const tell = (fields: Record<string, unknown>, words: string) => void send?.({ format: "building-events", fields }, words);
  const { name, closed } = part;
  const room = !isPassage(part) && !part.exit ? part : undefined;
  const event = closed ? "reopen" : "close";
  return (
    <div className="actions foot">
      <small title={name}>
        <strong>{name}</strong>
      </small>
      <p className="note">{facts(part)}</p>
      {send && room && (
        <button className="whole" onClick={() => tell({ event: room.fire ? "clear" : "fire", room: name }, room.fire ? `the fire in ${name} is out` : `fire in ${name}`)}>
          {room.fire ? <FireExtinguisher /> : <Flame />} {room.fire ? "Put the fire out" : "Start a fire"}
        </button>
      )}
      {send && !room && (
        <button className="whole" onClick={() => tell({ event, [isPassage(part) ? "passage" : "exit"]: name }, `${event} ${name}`)}>
          {closed ? <DoorOpen /> : <Ban />} {closed ? "Reopen" : "Close"}
        </button>
      )}
    </div>
  );
}

function facts(part: Place | Passage): string {
  if (isPassage(part)) {
    const [there, back] = part.people;
    const flows = [there && `${number(there)} to ${part.to.name}`, back && `${number(back)} to ${part.from.name}`].filter(Boolean);
    return `${number(part.length)} m, ${number(part.capacity)} people a second. ${part.closed ? "Closed" : flows.join(", ") || "Not used"}.`;
  }
  if (part.exit) return part.closed ? "A closed exit." : "An open exit.";
  return `${number(part.occupants)} inside, hazard ${fixed(part.hazard, 2)}.${part.unknown ? " Its sensors are silent." : ""}`;
}
