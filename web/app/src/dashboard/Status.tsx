import { CircleCheck, Clock, TriangleAlert, Unplug } from "lucide-react";
import type { ReactNode } from "react";

import { capital, clock, count, duration } from "../ui/text";
import type { Stream } from "./useStream";

/** After this long without a result, the page no longer calls itself live. */
const staleAfter = 60_000;

export type Status = "connecting" | "waiting" | "live" | "stale" | "disconnected" | "finished" | "failed";

export function statusOf({ link, job, frame, now }: Stream): Status {
  if (job?.state === "finished" || job?.state === "failed") return job.state;
  if (link === "lost") return "disconnected";
  if (!job) return "connecting";
  if (!frame) return "waiting";
  return now - frame.time > staleAfter ? "stale" : "live";
}

function Banner({ tone, icon, title, children }: { tone: string; icon: ReactNode; title: string; children?: ReactNode }) {
  return (
    <p className={`banner ${tone}`} role="alert">
      {icon}
      <span>
        <strong>{title}</strong> {children}
      </span>
    </p>
  );
}

export function Banners({ stream: { job, frame, now, link, fault }, status, warnings }: { stream: Stream; status: Status; warnings: string[] }) {
  return (
    <>
      {status === "disconnected" && (
        <Banner tone="bad" icon={<Unplug />} title="The connection is lost.">
          {frame && `What you see is from ${clock(frame.time)} and may be out of date. `}The page keeps trying to reconnect.
        </Banner>
      )}
      {status === "stale" && frame && (
        <Banner tone={job?.state === "running" ? "plain" : "warn"} icon={<Clock />} title={`No new result for ${duration((now - frame.time) / 1000)}.`}>
          {job?.state === "running"
            ? "The job is running, but no change has reached this problem and the search has found nothing better."
            : "The job may have ended, or nothing has changed."}
        </Banner>
      )}
      {status === "failed" && (
        <Banner tone="bad" icon={<TriangleAlert />} title="The job has failed.">
          {job?.error}
        </Banner>
      )}
      {status === "finished" && (
        <Banner tone="plain" icon={<CircleCheck />} title="The job has finished.">
          {link === "lost" ? "Its server has stopped too, so this is all that the page can show." : "These are its last results."}
        </Banner>
      )}
      {fault && <Banner tone="bad" icon={<TriangleAlert />} title={fault} />}
      {!!job?.unshown && (
        <Banner tone="warn" icon={<TriangleAlert />} title={`The dashboard follows only the first ${count(job.problems.length, "problem")}.`}>
          It has left out {count(job.unshown, "result")} of others.
        </Banner>
      )}
      {warnings.slice(0, 3).map((warning, i) => (
        <Banner key={i} tone="warn" icon={<TriangleAlert />} title={capital(warning)} />
      ))}
    </>
  );
}
