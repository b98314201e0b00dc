// What buttons and keys do, where that may need a question first.

import { call, own, refused, type Document, type Graph, type Point, type Transform, type Type } from "./api";
import { add, create, find, type Outlet, type Wire } from "./graph";
import { makeRoom } from "./layout";
import { bytes } from "./measures";
import { control, edit, inTurn, load, receive } from "./session";
import { ask, fail, store, tell, update } from "./store";

export function insert(type: Type, position: Point, after?: Outlet | Wire) {
  const made = create(store.graph, type, position);
  const splices = (graph: Graph) => !!after && "to" in after && !!find(graph, after.to.id)?.input.includes(made.name);
  edit((graph) => {
    const added = add(graph, made, after);
    return after && splices(added) ? makeRoom(added, made.id, after.from) : added;
  });
  update({ selected: [made.id] });
}

/** Stopping, and starting again, drop what windows and optimizers hold. */
export async function run(action: "start" | "stop") {
  const items = store.graph.transforms.flatMap(({ id, name }) => {
    const status = own(store.state.transforms, id);
    return status?.stateBytes && status.lifecycle !== "completed" ? [{ name, text: `Holds ${bytes(status.stateBytes)}.` }] : [];
  });
  const verb = action === "stop" ? "Stop" : "Restart";
  const question = { title: `${verb} the pipeline?`, text: "Its state is dropped. To pause and keep it, use Hold.", items, answers: [verb] };
  if (!store.state.running || items.length === 0 || (await ask(question))) control(action);
}

export async function arm({ id, name }: Transform) {
  const text = "From now on it writes for real, until you disarm it or stop the pipeline. What it has only previewed is not written.";
  if (await ask({ title: `Arm “${name}”?`, text, answers: ["Arm"] })) control("arm", id);
}

export async function open(source: { file?: string; example?: string }) {
  const question = { title: "Drop the unsaved edits?", text: `${store.document.file || "This job"} has edits that are not saved.`, answers: ["Drop them"] };
  if (store.document.unsaved && store.graph.transforms.length > 0 && !(await ask(question))) return;
  await load(source).catch(fail);
}

/** Saves under the given name, and throws if the server refuses that. */
export async function saveAs(file: string, overwrite = false) {
  try {
    receive(await inTurn(() => call<Document>("POST", "save", { file, overwrite })));
    update({ dialog: undefined });
    tell(`Saved ${store.document.file}.`);
  } catch (error) {
    if (!refused(error, "changed-on-disk")) throw error;
    const answer = await ask(
      file === store.document.file
        ? { title: `${file} has changed on disk`, text: "Something else has written it since it was opened here. Only one version can stay under this name.", answers: ["Overwrite", "Load theirs", "Save as…"] }
        : { title: `${file} exists already`, text: "Saving under this name replaces it.", answers: ["Overwrite"] },
    );
    if (answer === "Overwrite") await saveAs(file, true);
    if (answer === "Load theirs") await load({ file });
    if (answer === "Save as…") update({ dialog: "save" });
  }
}

export function save() {
  if (store.document.file) saveAs(store.document.file).catch(fail);
  else update({ dialog: "save" });
}

/** Resolves to nothing if the user would rather keep the files that are there. */
export async function exportTo(folder: string, overwrite = false): Promise<{ folder: string; files: string[] } | undefined> {
  try {
    return await inTurn(() => call("POST", "export", { folder, overwrite }));
  } catch (error) {
    if (!refused(error, "changed-on-disk")) throw error;
    return (await ask({ title: "Replace the module?", text: `${error.message}.`, answers: ["Overwrite"] })) ? exportTo(folder, true) : undefined;
  }
}
