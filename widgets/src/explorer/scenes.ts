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
  /** The columns of free text, and whether a model may be named to read them. */
  texts: string[];
  takesModels: boolean;
  notes: string[];
}

export interface Chip {
  kind: "edit" | "pick" | "filter" | "sort";
  key: string | number;
  subject: string;
  words: string;
}

/** The pass that is reading a scan. */
export interface Sweep {
  state: "working" | "paused" | "failed" | "done";
  share: number | null;
  error: string | null;
}

export interface Status {
  /** These three count the changes, the picks and the second tables so far. */
  revision: number;
  picks: number;
  others: number;
  rows: number;
  count: string;
  /** Which of the things shown are not of every row. */
  provenance: string;
  /** Only a scan has one. */
  sweep?: Sweep;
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
  /** Where the rows are in the edited table, and their numbers in the original. */
  rows: number[];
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

/** The cells of a map that have rows, counted across from the bottom left, and how many each has. */
export interface Points {
  cells: number[];
  rows: number[];
}

/** In cells, with both ends included. */
export type Box = [left: number, bottom: number, right: number, top: number];

export interface GroundScene {
  across: number;
  up: number;
  points: Points;
  landmarks: { word: string; x: number; y: number }[];
  note: string;
}

export interface LitScene {
  points: Points | null;
  box: Box | null;
}

export interface ListedText {
  row: number;
  number: string;
  text: string;
  copies: string;
  score: string;
}

export interface TextsScene {
  items: ListedText[];
  note: string;
  /** For the chip, if these are rows worth picking. */
  label: string;
}
