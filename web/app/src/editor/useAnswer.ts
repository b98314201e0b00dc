import { useEffect, useState } from "react";

import { call } from "./api";
import { messageOf, useStore } from "./store";

interface Answer<T> {
  data?: T;
  error?: string;
}

/** Gets a path, again after each edit and, while the pipeline runs, after each pause of `every` milliseconds. */
export function useAnswer<T>(path: string | undefined, every?: number): Answer<T> {
  const [answer, setAnswer] = useState<Answer<T>>({});
  const revision = useStore((s) => s.document.revision);
  const running = useStore((s) => s.state.running && s.link === "open");
  useEffect(() => {
    if (!path) return;
    let wanted = true;
    let timer: number | undefined;
    const get = async () => {
      const news = await call<T>("GET", path).then((data) => ({ data }), (error: unknown) => ({ error: messageOf(error) }));
      if (!wanted) return;
      // The same answer again must not draw anything.
      setAnswer((last) => (JSON.stringify(last) === JSON.stringify(news) ? last : news));
      // A hidden tab has no frames, and so asks for nothing.
      if (running && every) timer = window.setTimeout(() => requestAnimationFrame(() => wanted && void get()), every);
    };
    void get();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [path, every, revision, running]);
  return answer;
}
