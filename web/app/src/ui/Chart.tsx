import { ParallelChart, ScatterChart } from "echarts/charts";
import { GridComponent, ParallelComponent, TooltipComponent, VisualMapContinuousComponent } from "echarts/components";
import { init, use as register, type EChartsCoreOption, type EChartsType } from "echarts/core";
import { CanvasRenderer } from "echarts/renderers";
import { useEffect, useEffectEvent, useRef } from "react";

import type { Palette } from "./theme";

register([ScatterChart, ParallelChart, GridComponent, ParallelComponent, TooltipComponent, VisualMapContinuousComponent, CanvasRenderer]);

export interface Click {
  chart: EChartsType;
  x: number;
  y: number;
}

interface Props {
  /** Its shape must stay the same, since it is merged into the last: change the key otherwise. */
  option: EChartsCoreOption;
  onClick?: (click: Click) => void;
  onItemClick?: (series: string, index: number) => void;
}

export function Chart({ option, onClick, onItemClick }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const chart = useRef<EChartsType>(null);
  const clicked = useEffectEvent((click: Click) => onClick?.(click));
  const itemClicked = useEffectEvent((series: string, index: number) => onItemClick?.(series, index));

  useEffect(() => {
    if (!element.current) return;
    const created = init(element.current);
    created.getZr().on("click", (event) => clicked({ chart: created, x: event.offsetX, y: event.offsetY }));
    created.on("click", (event) => itemClicked(event.seriesId ?? "", event.dataIndex));
    const observer = new ResizeObserver(() => created.resize());
    observer.observe(element.current);
    chart.current = created;
    return () => {
      observer.disconnect();
      created.dispose();
    };
  }, []);
  useEffect(() => chart.current?.setOption(option, { lazyUpdate: true }), [option]);

  return <div className="chart" ref={element} />;
}

/** What all charts share. */
export const chartBase = (palette: Palette) => ({
  animation: false,
  textStyle: { fontFamily: palette.font },
  tooltip: {
    confine: true,
    transitionDuration: 0,
    backgroundColor: palette.card,
    borderColor: palette.line,
    padding: [6, 10],
    textStyle: { color: palette.text, fontSize: 12 },
  },
});
