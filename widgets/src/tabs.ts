/** Tabs that work by keyboard. A tab's panel is made when it is first opened. */
import { button, html } from "./dom";

export type Tab = [name: string, make: () => HTMLElement];

export function tabs(label: string, items: Tab[], first = items[0]?.[0]) {
  const parts = items.map(([name, make]) => ({
    name,
    make,
    tab: button({ role: "tab" }, () => open(name), name),
    panel: html("div", { role: "tabpanel", "aria-label": name }),
  }));
  const list = html("div", { role: "tablist", "aria-label": label }, ...parts.map((p) => p.tab));
  let current = 0;

  function open(chosen: string | undefined, { focus = false } = {}) {
    current = parts.findIndex(({ name }) => name === chosen);
    parts.forEach(({ make, tab, panel }, index) => {
      const isOpen = index === current;
      tab.ariaSelected = String(isOpen);
      tab.tabIndex = isOpen ? 0 : -1;
      panel.hidden = !isOpen;
      if (isOpen && !panel.firstChild) panel.append(make());
      if (isOpen && focus) tab.focus({ preventScroll: true });
    });
  }

  /** Puts a count after a tab's name, unless it is zero. */
  function count(name: string, number: number) {
    const tab = parts.find((part) => part.name === name)?.tab;
    if (tab) tab.textContent = number ? `${name} (${number})` : name;
  }

  list.addEventListener("keydown", (event) => {
    const moves = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: -1 };
    const next = moves[event.key as keyof typeof moves];
    if (next === undefined) return;
    event.preventDefault();
    open(parts.at(next % parts.length)?.name, { focus: true });
  });
  open(first);
  return { list, panels: parts.map(({ panel }) => panel), open, count };
}
