/** What the kernel sends to be drawn; `workbench/plots` makes it. Positions are percentages. */

export interface Bar {
  label: string;
  kind: "value" | "range" | "below" | "above" | "other" | "missing";
  rows: number;
  share: string;
  size: number;
  tip: string;
  /** While some rows are selected: how many of them it has, and their size. */
  selected?: number;
  part?: number;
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

export type Facts = [label: string, value: string][];

export interface ColumnScene {
  name: string;
  type: string;
  isTarget: boolean;
  facts: Facts;
  selectedFacts?: Facts;
  /** Stands in for the chart of a constant or empty column. */
  sentence: string | null;
  hasAxis: boolean;
  bars: Bar[];
  ends: [string, string];
  target: TargetScene | null;
  /** The bars that the column's own filter reaches. */
  brush: { bars: number[]; isRange: boolean } | null;
}

/** What it takes to draw bars. */
export type Chart = Pick<ColumnScene, "name" | "hasAxis" | "bars" | "ends" | "target">;

export interface TextScene {
  type: string;
  /** Which rows were counted. */
  scope: string;
  facts: Facts;
  lengths: Chart;
  lists: { title: string; bars: Bar[]; sentence: string; target: null }[];
}

export interface CorrelationScene {
  names: string[];
  cells: { text: string; exact: string; tone: string; strength: number }[][];
  note: string;
}

export interface Finding {
  kind: string;
  isGrave: boolean;
  message: string;
  action: string;
}

export interface FindingsScene<Item = Finding> {
  first: Item[];
  rest: Item[];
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

export interface Panel {
  title: string;
  isStrip: boolean;
  series: Series[];
  /** The paths of earlier runs. */
  earlier: string[];
  ticks: Tick[];
  marks: (Tick & { kind: "best" | "steered" })[];
}

export interface ChartScene {
  panels: Panel[];
  /** What the numbered marks stand for. */
  pins: string[];
  axis: string;
  key: string;
  ticks: Tick[];
  tips: Tick[];
}

export interface ResultsScene {
  /** `trends` has the path of a small curve for each cell, or an empty one. */
  tables: { title: string; header: string[]; rows: string[][]; trends?: string[][] }[];
  message: string;
}

export interface SteeringScene {
  roundName: string;
  hasRate: boolean;
  rate: string;
  canRewind: boolean;
}

export interface RunScene {
  title: string;
  state: "running" | "paused" | "finished" | "stopped" | "failed";
  status: string;
  progress: number;
  chart: ChartScene;
  results: ResultsScene;
  /** A monitor has none. */
  steering: SteeringScene | null;
  /** Whether a cell is busy with it, so that requests may not get through. */
  holdsKernel: boolean;
  findings: string[];
  notes: string[];
  error: string | null;
}

export interface StudyScene {
  title: string;
  state: string;
  status: string;
  progress: number;
  holdsKernel: boolean;
  /** Markup, as is `summary`. */
  chart: string;
  summary: string;
  error?: string;
}
