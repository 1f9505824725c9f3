/** The table as the browser knows it: tiles of cells and columns, fetched as they are needed. */
import type { Kernel } from "../kernel";
import type { ColumnScene, FindingsScene } from "../scenes";

/** Each column's cells as text, with null for missing. */
type Tile = (string | null)[][];

export interface Overview {
  rows: number;
  names: string[];
  size: string;
  target: string | null;
  notes: string[];
  findings: FindingsScene;
  tileRows: number;
  tileColumns: number;
  columns: ColumnScene[];
  cells: Tile;
}

const MOST_TILES = 64;

export class Table {
  readonly overview: Overview;
  readonly kernel: Kernel;
  readonly #tiles = new Map<string, Tile>();
  readonly #columns: ColumnScene[][];
  readonly #requests: Promise<ColumnScene[]>[];

  constructor(overview: Overview, kernel: Kernel) {
    this.overview = overview;
    this.kernel = kernel;
    this.#tiles.set("0 0", overview.cells);
    this.#columns = [overview.columns];
    this.#requests = [Promise.resolve(overview.columns)];
  }

  /** A column's scene, if it has arrived. */
  column(index: number): ColumnScene | undefined {
    const { tileColumns } = this.overview;
    return this.#columns[Math.floor(index / tileColumns)]?.[index % tileColumns];
  }

  /** The scenes of the tile of columns that holds this one. */
  async fetchColumns(index: number): Promise<ColumnScene[]> {
    const across = Math.floor(index / this.overview.tileColumns);
    this.#requests[across] ??= this.kernel.ask("columns", { across });
    this.#columns[across] = await this.#requests[across];
    return this.#columns[across];
  }

  /** A cell's text, null if it is missing, or undefined if it has not arrived. */
  cell(row: number, column: number): string | null | undefined {
    const { tileRows, tileColumns } = this.overview;
    const key = `${Math.floor(row / tileRows)} ${Math.floor(column / tileColumns)}`;
    return this.#tiles.get(key)?.[column % tileColumns]?.[row % tileRows];
  }

  async fetchCell(row: number, column: number): Promise<void> {
    const down = Math.floor(row / this.overview.tileRows);
    const across = Math.floor(column / this.overview.tileColumns);
    this.#tiles.set(`${down} ${across}`, await this.kernel.ask("cells", { down, across }));
    const [oldest] = this.#tiles.keys();
    if (oldest && this.#tiles.size > MOST_TILES) this.#tiles.delete(oldest);
  }
}
