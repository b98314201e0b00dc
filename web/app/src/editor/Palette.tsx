import { useReactFlow } from "@xyflow/react";
import { Lock, Search } from "lucide-react";
import { useState, type KeyboardEvent } from "react";

import type { Type } from "./api";
import { insert } from "./commands";
import { find } from "./graph";
import { box, freePlace, gap } from "./layout";
import { sentence, store, tell, useStore } from "./store";
import { TypeIcon } from "./TypeIcon";

export const dragged = "application/x-driftfront-type";

const kinds = [["source", "Sources"], ["operator", "Operators"], ["sink", "Sinks"]] as const;

/** Those whose names match come before those whose summaries do. */
function search(types: Type[], text: string): [title: string, types: Type[]][] {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return kinds.map(([kind, title]) => [title, types.filter((type) => type.kind === kind)]);
  const has = (where: string) => words.every((word) => where.toLowerCase().includes(word));
  const named = types.filter((type) => has(type.name)).sort((a, b) => a.name.length - b.name.length);
  return [["Matches", [...named, ...types.filter((type) => !has(type.name) && has(`${type.name} ${type.kind} ${type.summary}`))]]];
}

export function Palette() {
  const types = useStore((s) => s.catalog.transforms);
  const flow = useReactFlow();
  const [text, setText] = useState("");
  const [active, setActive] = useState(0);
  const groups = search(types, text);
  const shown = groups.flatMap(([, members]) => members);
  const current = shown[active];

  const type = (next: string) => {
    setText(next);
    setActive(0);
  };
  /** Puts it after the selected transform, or else at the left of what is in sight. */
  const append = (chosen: Type) => {
    if (chosen.forbidden) return tell(sentence(chosen.forbidden), true);
    const sight = document.querySelector(".canvas")?.getBoundingClientRect() ?? new DOMRect();
    const from = chosen.kind === "source" ? undefined : find(store.graph, store.selected[0]);
    const wish = from?.position ? { x: from.position.x + box.width + gap.x, y: from.position.y } : flow.screenToFlowPosition({ x: sight.x + 40, y: sight.y + sight.height / 3 });
    const place = freePlace(store.graph, wish);
    insert(chosen, place, from && { from, output: "" });
    const [near, far] = [flow.flowToScreenPosition(place), flow.flowToScreenPosition({ x: place.x + box.width, y: place.y + box.height })];
    if (near.x < sight.left || near.y < sight.top || far.x > sight.right || far.y > sight.bottom) void flow.fitView({ maxZoom: flow.getZoom(), padding: "20px" });
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      const next = (active + step + shown.length) % shown.length || 0;
      setActive(next);
      document.getElementById(`type-${next}`)?.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter" && current) {
      append(current);
      type("");
    } else if (event.key === "Escape") type("");
  };

  return (
    <aside className="palette" aria-label="Palette">
      <div className="search">
        <Search />
        <input
          id="search"
          role="combobox"
          aria-label="Search the palette"
          aria-expanded
          aria-controls="types"
          aria-activedescendant={current && `type-${active}`}
          placeholder="Search"
          autoComplete="off"
          spellCheck={false}
          value={text}
          onChange={(event) => type(event.target.value)}
          onKeyDown={onKeyDown}
        />
        <kbd>/</kbd>
      </div>
      <div id="types" className="scroll" role="listbox" aria-label="Transforms" tabIndex={-1}>
        {groups.map(([title, members]) => (
          <div key={title} role="group" aria-label={title}>
            <h3 aria-hidden>{members.length > 0 ? title : "Nothing matches"}</h3>
            {members.map((member) => (
              <div
                key={member.name}
                id={`type-${shown.indexOf(member)}`}
                role="option"
                aria-selected={member === current}
                aria-disabled={!!member.forbidden}
                draggable={!member.forbidden}
                onDragStart={(event) => event.dataTransfer.setData(dragged, member.name)}
                onDragEnd={() => type("")}
                onMouseMove={() => setActive(shown.indexOf(member))}
                onClick={() => append(member)}
              >
                <TypeIcon type={member.name} />
                {member.name}
                {member.forbidden && <Lock />}
              </div>
            ))}
          </div>
        ))}
      </div>
      {current && (
        <div className="about">
          <strong>{current.name}</strong>
          <p>{current.forbidden ? sentence(current.forbidden) : current.summary}</p>
        </div>
      )}
    </aside>
  );
}
