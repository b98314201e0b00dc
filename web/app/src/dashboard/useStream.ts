import { useEffect, useState } from "react";

import { address, type Frame, type Job, type Timeline } from "./api";

const retryAfter = 1500;
/** The server tells the time every five seconds. */
const silenceLimit = 16_000;

export interface Stream {
  link: "connecting" | "open" | "lost";
  /** The server's time when it was last heard. */
  now: number;
  job?: Job;
  frame?: Frame;
  timeline?: Timeline;
  fault?: string;
}

/** Follows the job and one of its problems; "" is the first. */
export function useStream(problem: string): Stream {
  const [stream, setStream] = useState<Stream>({ link: "connecting", now: 0 });

  useEffect(() => {
    let source: EventSource | undefined;
    let timer: number | undefined;
    const stop = () => {
      source?.close();
      clearTimeout(timer);
    };
    const lose = () => {
      stop();
      setStream((last) => ({ ...last, link: "lost" }));
      timer = window.setTimeout(connect, retryAfter);
    };
    const listen = <T>(event: string, update: (data: T) => Partial<Stream>) =>
      source?.addEventListener(event, (message: MessageEvent<string>) => {
        clearTimeout(timer);
        timer = window.setTimeout(lose, silenceLimit);
        const data = JSON.parse(message.data) as T;
        setStream((last) => ({ ...last, link: "open", ...update(data) }));
      });
    function connect() {
      stop();
      // A browser has only six connections to a server, which tabs in the background would use up.
      if (document.hidden) return;
      source = new EventSource(address("events", problem));
      source.onerror = lose;
      timer = window.setTimeout(lose, silenceLimit);
      listen<number>("clock", (now) => ({ now }));
      listen<string>("fault", (fault) => ({ fault }));
      listen<Timeline>("timeline", (timeline) => ({ timeline }));
      listen<Frame>("front", (frame) => ({ frame, fault: undefined }));
      // A server that was started again may have no result yet.
      listen<Job>("job", (job) => (job.problems.length > 0 ? { job } : { job, frame: undefined }));
    }
    connect();
    document.addEventListener("visibilitychange", connect);
    return () => {
      stop();
      document.removeEventListener("visibilitychange", connect);
    };
  }, [problem]);

  const frame = problem === "" || stream.frame?.problem === problem ? stream.frame : undefined;
  return { ...stream, frame, timeline: stream.timeline?.problem === frame?.problem ? stream.timeline : undefined };
}
