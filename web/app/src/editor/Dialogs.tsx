import { FilePlus, FileText } from "lucide-react";
import { useEffect, useRef, useState, type ReactNode, type SubmitEvent } from "react";

import { Dialog } from "../ui/Dialog";
import type { Files } from "./api";
import { exportTo, open, saveAs } from "./commands";
import { keys } from "./keys";
import { messageOf, store, update, useStore, type Question } from "./store";
import { useAnswer } from "./useAnswer";
import { Examples } from "./Welcome";

const close = () => update({ dialog: undefined });

/** The job's name, as far as it is safe in a file's. */
const stem = () => store.graph.name.replace(/[^\p{L}\p{N}_-]+/gu, "-").replace(/^-|-$/g, "") || "job";

export function Dialogs() {
  const dialog = useStore((s) => s.dialog);
  const question = useStore((s) => s.question);
  return (
    <>
      {dialog === "open" && <Open />}
      {dialog === "save" && <SaveAs />}
      {dialog === "export" && <Export />}
      {dialog === "keys" && <Keys />}
      {question && <Ask key={question.title} question={question} />}
    </>
  );
}

function Ask({ question: { title, text, items, answers, settle } }: { question: Question }) {
  // Closing the element, unlike removing it, gives the focus back.
  const answer = useRef<string>(undefined);
  return (
    <Dialog title={title} onClose={() => settle(answer.current)}>
      <form method="dialog" className="asking">
        {items && (
          <ul className="losses">
            {items.map((item, i) => (
              <li key={i}>
                <strong>{item.name}</strong> {item.text}
              </li>
            ))}
          </ul>
        )}
        <p>{text}</p>
        <footer>
          <button>Cancel</button>
          {answers.map((label, i) => (
            <button key={label} className={i === answers.length - 1 ? "primary" : undefined} onClick={() => (answer.current = label)}>
              {label}
            </button>
          ))}
        </footer>
      </form>
    </Dialog>
  );
}

function Open() {
  const { data, error } = useAnswer<Files>("files");
  const notice = useStore((s) => s.notice);
  return (
    <Dialog title="Open" onClose={close}>
      <div className="opening">
        {(error ?? notice?.bad) && <p className="fault danger">{error ?? notice?.text}</p>}
        <h3>Jobs in this folder</h3>
        <ul className="files">
          {data?.files.map((file) => (
            <li key={file}>
              <button onClick={() => void open({ file })}>
                <FileText /> {file}
              </button>
            </li>
          ))}
          <li>
            <button className="accent" onClick={() => void open({})}>
              <FilePlus /> New job
            </button>
          </li>
        </ul>
        <h3>Examples</h3>
        <Examples examples={data?.examples ?? []} />
      </div>
    </Dialog>
  );
}

interface NamingProps {
  label: string;
  initial: string;
  verb: string;
  onSubmit: (name: string) => Promise<void>;
  children: ReactNode;
}

/** Asks for the name of a file or a folder, and shows why the server refuses it. */
function Naming({ label, initial, verb, onSubmit, children }: NamingProps) {
  const input = useRef<HTMLInputElement>(null);
  const [error, setError] = useState<string>();
  const [busy, setBusy] = useState(false);
  // The dialog opens after this effect, and takes the focus then.
  useEffect(() => queueMicrotask(() => (input.current?.focus(), input.current?.select())), []);
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    setBusy(true);
    setError(undefined);
    void onSubmit(input.current?.value.trim() ?? "")
      .catch((cause: unknown) => setError(messageOf(cause)))
      .finally(() => setBusy(false));
  };
  return (
    <form className="asking" onSubmit={submit}>
      <p>{children}</p>
      <label className="setting">
        <span className="label">{label}</span>
        <input ref={input} defaultValue={initial} required spellCheck={false} />
      </label>
      <p className="fault danger" role="alert">
        {error}
      </p>
      <footer>
        <button className="primary" disabled={busy}>
          {verb}
        </button>
      </footer>
    </form>
  );
}

function SaveAs() {
  return (
    <Dialog title="Save as" onClose={close}>
      <Naming label="File" initial={store.document.file || `${stem()}.yaml`} verb="Save" onSubmit={(file) => saveAs(/\.ya?ml$/i.test(file) ? file : `${file}.yaml`)}>
        An ordinary job file, in the folder that the editor was started for.
      </Naming>
    </Dialog>
  );
}

function Export() {
  const [done, setDone] = useState<Awaited<ReturnType<typeof exportTo>>>();
  return (
    <Dialog title={done ? "Exported" : "Export to Beam"} onClose={close}>
      {done ? (
        <form method="dialog" className="asking">
          <p>
            The module is in <strong>{done.folder}</strong>.
          </p>
          <ul className="files" aria-label="Files">
            {done.files.map((file) => (
              <li key={file}>
                <FileText /> {file}
              </li>
            ))}
          </ul>
          <footer>
            <button className="primary" autoFocus>
              Done
            </button>
          </footer>
        </form>
      ) : (
        <Naming label="Folder" initial={`${stem()}-beam`} verb="Export" onSubmit={async (folder) => setDone(await exportTo(folder))}>
          Writes the planned pipeline as a Go module of its own, which runs on the direct runner, Flink or Spark. There every sink writes for real.
        </Naming>
      )}
    </Dialog>
  );
}

function Keys() {
  return (
    <Dialog title="Keys" onClose={close}>
      <dl className="keys">
        {keys.map(([chord, does]) => (
          <div key={does}>
            <dt>
              {chord.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dt>
            <dd>{does}</dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
