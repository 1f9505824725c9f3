/** What the kernel sends to be drawn; `workbench/plots` makes it. Positions are percentages. */

export interface Bar {
  label: string;
  kind: "value" | "range" | "below" | "above" | "other" | "missing";
  rows: number;
  share: string;
  size: number;
  tip: string;
  target: { at: number; low: number; high: number; text: string } | null;
}

export interface TargetScene {
  label: string;
  line: string;
  band: string;
  overall: number;
  low: string;
  high: string;
}

export interface ColumnScene {
  name: string;
  type: string;
  isTarget: boolean;
  facts: [label: string, value: string][];
  /** Stands in for the chart of a constant or empty column. */
  sentence: string | null;
  hasAxis: boolean;
  bars: Bar[];
  ends: [string, string];
  target: TargetScene | null;
}

export interface CorrelationScene {
  names: string[];
  cells: { text: string; exact: string; tone: string; strength: number }[][];
  note: string;
}

export interface RankingScene {
  items: { name: string; text: string; size: number }[];
  note: string;
}

export interface Finding {
  kind: string;
  isGrave: boolean;
  message: string;
  action: string;
}

export interface FindingsScene {
  first: Finding[];
  rest: Finding[];
  restLabel: string;
  count: number;
}

export interface Tick {
  at: number;
  text: string;
}

export interface Series {
  name: string;
  tone: string;
  line: string;
  dots: [x: number, y: number][];
  label: string;
  labelAt: number;
}

export interface ChartScene {
  panels: { title: string; isStrip: boolean; series: Series[]; ticks: Tick[]; marks: Tick[] }[];
  ticks: Tick[];
  tips: Tick[];
}

export interface ResultsScene {
  tables: { title: string; header: string[]; rows: string[][] }[];
  message: string;
}

export interface RunScene {
  title: string;
  state: "running" | "paused" | "finished" | "stopped" | "failed";
  status: string;
  progress: number;
  chart: ChartScene;
  results: ResultsScene;
  notes: string[];
  error: string | null;
}
