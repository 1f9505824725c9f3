/** Asking, in a run's own row, for its new name or whether to remove it. */
import { button, html } from "../dom";

/** Shows `control` in the place of `usual` until it is answered, left, or dismissed by Escape. */
function prompt<Answer>(
  usual: Element | null | undefined,
  make: (answer: (value: Answer) => void) => HTMLElement,
  returnTo: HTMLElement,
): Promise<Answer | null> {
  return new Promise((resolve) => {
    let isOpen = true;
    const close = (value: Answer | null, refocus = true) => {
      if (!isOpen) return;
      isOpen = false;
      if (usual) control.replaceWith(usual);
      if (refocus) returnTo.focus();
      resolve(value);
    };
    const control = make(close);
    control.addEventListener("blur", () => close(null, false));
    control.addEventListener("keydown", ({ key }) => key === "Escape" && close(null));
    usual?.replaceWith(control);
    control.focus();
  });
}

export function rename(control: HTMLElement, name: string) {
  const make = (answer: (value: string) => void) => {
    const field = html("input", { type: "text", value: name, "aria-label": "New name" });
    field.addEventListener("focus", () => field.select());
    field.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      // Or the key would go on to press the button that gets the focus back.
      event.preventDefault();
      answer(field.value.trim());
    });
    return field;
  };
  return prompt(control.closest("tr")?.querySelector(".wb-name"), make, control);
}

export function confirmRemoval(control: HTMLElement, isKept: boolean) {
  const label = isKept ? "Delete its file?" : "Sure?";
  const make = (answer: (value: true) => void) => {
    const sure = button({ class: "wb-danger" }, () => {}, label);
    // The second half of a double click is no confirmation.
    sure.addEventListener("click", ({ detail }) => detail < 2 && answer(true));
    return sure;
  };
  return prompt(control, make, control);
}
