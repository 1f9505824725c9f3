/** What the explorer is sent; `workbench/plots/explorer` makes it. */
import type { Bar, ColumnScene, CorrelationScene, Facts, Finding, FindingsScene } from "../scenes";

/** The columns. An edit makes a new edition. */
export interface TableScene {
  edition: number;
  rows: number;
  /** As wide as any row's number. */
  lastNumber: string;
  names: string[];
  types: string[];
  notes: string[];
}

export interface Chip {
  kind: "edit" | "pick" | "filter" | "sort";
  key: string | number;
  subject: string;
  words: string;
}

export interface Status {
  /** These three count the changes, the picks and the second tables so far. */
  revision: number;
  picks: number;
  others: number;
  rows: number;
  count: string;
  isFiltered: boolean;
  chips: Chip[];
  sort: { column: string; descending: boolean } | null;
  target: string | null;
  canUndo: boolean;
  canRedo: boolean;
  hasOther: boolean;
}

export interface Screen {
  start: number;
  names: string[];
  numbers: string[];
  /** By column, with null for missing. */
  cells: (string | null)[][];
  charts: ColumnScene[];
}

export interface ValuesScene {
  items: { value: string; rows: string; isOn: boolean | null }[];
  note: string;
}

export interface MatrixScene extends CorrelationScene {
  pair?: [string, string];
}

export interface Axis {
  name: string;
  labels: string[];
  kinds: Bar["kind"][];
  ends: [string, string] | null;
}

export interface DensityScene {
  x: Axis;
  y: Axis;
  rows: number[][];
  selected: number[][] | null;
  note: string;
}

export interface GapsScene {
  /** The first row of each strip, and the end of the last. */
  bounds: number[];
  lines: { name: string; text: string; gaps: number[]; isOn: boolean; sharesGaps: boolean }[];
  note: string;
}

export interface RankingScene {
  items: { name: string; text: string; size: number }[];
  charts: ColumnScene[];
  note: string;
}

export interface OverlayScene {
  name: string;
  type: string;
  bars: { kind: string; label: string; shares: string; a: number; b: number; tip: string }[];
  ends: [string, string] | null;
  facts: Facts;
}

export interface ComparisonScene {
  keys: string[];
  cards: OverlayScene[];
  findings: FindingsScene | null;
  note: string;
}

export interface Mendable extends Finding {
  column: string | null;
  isAboutGaps: boolean;
  remedies: { token: string; label: string }[];
}

export interface MendableScene extends FindingsScene<Mendable> {
  notes: string[];
}
