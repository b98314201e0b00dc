import { acceptCompletion, autocompletion, closeBrackets, type CompletionContext } from "@codemirror/autocomplete";
import { history, historyKeymap, standardKeymap } from "@codemirror/commands";
import { Compartment } from "@codemirror/state";
import { Decoration, EditorView, keymap, MatchDecorator, placeholder, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { createContext, use, useEffect, useEffectEvent, useId, useRef, useState } from "react";

import { call, type Syntax } from "./api";
import { sentence, store } from "./store";

/** The fields of the records that reach the transform being edited. */
export const KnownFields = createContext<string[]>([]);

interface Verdict {
  error?: string;
  column?: number;
}

const checkAfter = 120;

const check = (syntax: Syntax, text: string) => (text.trim() ? call<Verdict>("POST", "check", { syntax, text }).catch((): Verdict => ({})) : Promise.resolve<Verdict>({}));

const tokens = new MatchDecorator({
  regexp: /("(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?)|\b(\d[\d_.]*(?:e[+-]?\d+)?|true|false|nil)\b|\b(and|or|not|in|let|if|else|matches|contains|startsWith|endsWith)\b|(\w+)(?=\()/g,
  decoration: ([, text, constant, keyword]) => Decoration.mark({ class: text ? "token-text" : constant ? "token-constant" : keyword ? "token-keyword" : "token-function" }),
});

const colors = ViewPlugin.define(
  (view) => ({
    marks: tokens.createDeco(view),
    update(news: ViewUpdate) {
      this.marks = tokens.updateDeco(news, this.marks);
    },
  }),
  { decorations: (plugin) => plugin.marks },
);

const underlining = new Compartment();

/** Marks the word at a column, or the last character if the text ends too soon. */
function underline(text: string, column = 0) {
  if (column < 1 || text === "" || text.includes("\n")) return [];
  const letters = Array.from(text);
  const from = letters.slice(0, Math.min(column, letters.length) - 1).join("").length;
  const length = /^(\w+|.)/u.exec(text.slice(from))?.[0].length ?? 1;
  return EditorView.decorations.of(Decoration.set(Decoration.mark({ class: "token-wrong" }).range(from, from + length)));
}

interface Props {
  label: string;
  syntax: Syntax;
  value: string;
  hint?: string;
  onCommit: (text: string) => void;
}

/** An expression is checked as it is typed. It takes effect on Enter or on leaving it, since half of one is often valid too. */
export function Expression({ label, syntax, value, hint, onCommit }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const known = use(KnownFields);
  const [text, setText] = useState(value);
  const [verdict, setVerdict] = useState<Verdict & { text: string }>();
  const message = useId();
  const error = verdict?.text === text ? verdict.error : undefined;

  const replace = useEffectEvent((view: EditorView) => {
    if (view.state.doc.toString() !== value) view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: value } });
  });
  const commit = useEffectEvent((view: EditorView) => {
    if (view.state.doc.toString() !== value) onCommit(view.state.doc.toString());
  });
  const complete = useEffectEvent((context: CompletionContext) => {
    const word = context.matchBefore(/[$\p{L}_][\p{L}\w]*/u);
    const quoted = /["']/.test(context.state.sliceDoc(0, context.pos).replace(/"(\\.|[^"\\])*"|'(\\.|[^'\\])*'/g, ""));
    if (quoted || (!word && !context.explicit)) return null;
    const fields = known.map((name) => ({ label: name, detail: "field", boost: 1, apply: /^[\p{L}_][\p{L}\w]*$/u.test(name) ? name : `$env[${JSON.stringify(name)}]` }));
    const functions = store.catalog.functions[syntax].map((name) => ({ label: name, detail: "function" }));
    return { from: word?.from ?? context.pos, options: [...fields, ...functions] };
  });

  useEffect(() => {
    const handled = (act: (view: EditorView) => void) => (view: EditorView) => (act(view), true);
    const view = new EditorView({
      parent: element.current ?? undefined,
      extensions: [
        history(),
        closeBrackets(),
        autocompletion({ override: [(context) => complete(context)], icons: false, selectOnOpen: false }),
        keymap.of([{ key: "Tab", run: acceptCompletion }, { key: "Enter", run: handled((v) => commit(v)) }, { key: "Escape", run: handled((v) => replace(v)) }, ...standardKeymap, ...historyKeymap]),
        colors,
        underlining.of([]),
        placeholder(hint ?? (syntax === "aggregate" ? "such as mean(x)" : "expression")),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": label, "aria-describedby": message }),
        EditorView.domEventHandlers({ blur: (_, v) => commit(v) }),
        EditorView.updateListener.of((news) => news.docChanged && setText(news.state.doc.toString())),
      ],
    });
    editor.current = view;
    return () => view.destroy();
  }, [label, syntax, hint, message]);

  useEffect(() => {
    if (editor.current) replace(editor.current);
  }, [value, label, syntax, hint]);

  useEffect(() => {
    let wanted = true;
    editor.current?.dispatch({ effects: underlining.reconfigure([]) });
    const timer = setTimeout(async () => {
      const found = await check(syntax, text);
      if (!wanted || editor.current?.state.doc.toString() !== text) return;
      setVerdict({ ...found, text });
      editor.current.dispatch({ effects: underlining.reconfigure(underline(text, found.column)) });
    }, checkAfter);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [syntax, text]);

  return (
    <div className="expression" data-wrong={!!error}>
      <div ref={element} />
      <p id={message} className={error ? "fault danger" : "fault"} aria-live="polite">
        {error ? sentence(error) : text !== value && "Enter applies it."}
      </p>
    </div>
  );
}
