import "@xyflow/react/base.css";
import "./editor.css";

import { ReactFlowProvider } from "@xyflow/react";
import { Unplug } from "lucide-react";
import { useEffect } from "react";

import { Canvas } from "./Canvas";
import { Dialogs } from "./Dialogs";
import { Dock } from "./Dock";
import { Inspector } from "./Inspector";
import { onKey } from "./keys";
import { Palette } from "./Palette";
import { connect } from "./session";
import { useStore } from "./store";
import { Toolbar } from "./Toolbar";

export function Editor() {
  const lost = useStore((s) => s.link === "lost");
  const loaded = useStore((s) => s.document.revision >= 0);
  const opened = useStore((s) => s.opened);
  const notice = useStore((s) => s.notice);
  useEffect(connect, []);
  useEffect(() => {
    document.addEventListener("keydown", onKey, true);
    return () => document.removeEventListener("keydown", onKey, true);
  }, []);
  return (
    <div className="editor">
      <Toolbar />
      {lost && (
        <p className="banner bad" role="alert">
          <Unplug /> <span>The editor’s server cannot be reached. This page keeps trying.</span>
        </p>
      )}
      {loaded && (
        <main inert={lost}>
          <ReactFlowProvider key={opened}>
            <Palette />
            <Canvas />
            <Inspector />
          </ReactFlowProvider>
          <Dock />
        </main>
      )}
      <Dialogs />
      <div className="notices" role="status">
        {notice && <p className={notice.bad ? "bad" : undefined}>{notice.text}</p>}
      </div>
    </div>
  );
}
