/** The controls that change a run's course. */
import { button, html } from "../dom";
import type { SteeringScene } from "../scenes";

type Request = (kind: string, parameters?: object) => void;

/** A number and a button. Enter in the field presses the button, and the kernel checks the value. */
function numberForm(submit: (value: number | string) => void) {
  const caption = html("span");
  const field = html("input", { type: "text", inputmode: "decimal", required: "", size: 7 });
  const press = html("button", { type: "submit", class: "wb-button" });
  const element = html("form", {}, html("label", {}, caption, field), press);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    const text = field.value.trim();
    submit(text !== "" && Number.isFinite(Number(text)) ? Number(text) : text);
  });
  return { element, caption, field, press };
}

export function steering(request: Request) {
  const rate = numberForm((value) => {
    request("set_learning_rate", { rate: value });
    rate.field.value = "";
  });
  rate.caption.textContent = "Learning rate";
  rate.press.textContent = "Set";
  const more = numberForm((value) => request("add_epochs", { count: value }));
  more.field.value = "10";
  more.field.size = 3;
  more.press.textContent = "Add";
  const rewind = button({ class: "wb-button" }, () => request("rewind"), "Rewind to best");
  const element = html(
    "fieldset",
    { class: "wb-steering", "aria-label": "Steering" },
    rate.element,
    more.element,
    rewind,
  );

  function update(scene: SteeringScene, enabled: boolean) {
    element.disabled = !enabled;
    rate.element.hidden = !scene.hasRate;
    rate.field.placeholder = scene.rate;
    more.caption.textContent = `More ${scene.roundName}s`;
    rewind.disabled = !scene.canRewind;
  }

  return { element, update };
}
