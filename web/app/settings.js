/** The settings dialog, as detector options. An empty field selects the detector's default. */

import { detectorLoader } from "./detector-loader.js";
import { getElement } from "./dom.js";
import { openDocuments } from "./open-documents.js";

const dialog = getElement("settings-sheet", HTMLDialogElement);
const form = getElement("settings", HTMLFormElement);
const methodRadios = [...getElement("methods").querySelectorAll("input")];
const parameterFieldset = getElement("paper-parameters", HTMLFieldSetElement);

/** Dispatches "change" when `options` changes. They reset when the last document is closed. */
class Settings extends EventTarget {
  /** @type {import("../glyphspot.js").Options} */
  options = {};

  constructor() {
    super();
    form.addEventListener("change", () => this.#readForm());
    // A form's fields revert to their defaults only after its "reset" event.
    form.addEventListener("reset", () => setTimeout(() => this.#readForm()));
    for (const id of ["open-settings", "choose-method"]) {
      getElement(id).addEventListener("click", () => dialog.showModal());
    }
    // The form fills the dialog, so a click whose target is the dialog is on the backdrop.
    dialog.addEventListener("click", ({ target }) => target === dialog && form.requestSubmit());
    // Escape closes the dialog even with an out-of-range value, which was never applied.
    dialog.addEventListener("close", () =>
      form.checkValidity() ? this.#readForm() : this.#restoreForm(),
    );
    openDocuments.addEventListener("change", () => {
      if (openDocuments.documents.size > 0) return;
      form.reset();
      this.#readForm();
    });
    this.#readForm();
  }

  /** The display name of the selected method, or "" for the default method. */
  get methodLabel() {
    return methodRadios.find(({ value }) => value === this.options.method)?.dataset.label ?? "";
  }

  #readForm() {
    showMethodParameters(String(new FormData(form).get("method")));
    if (!form.reportValidity()) return;
    const entries = [...new FormData(form)].filter(([, value]) => value !== "");
    const options = Object.fromEntries(
      entries.map(([name, value]) => [name, Number.isNaN(Number(value)) ? value : Number(value)]),
    );
    if (JSON.stringify(options) === JSON.stringify(this.options)) return;
    this.options = options;
    getElement("open-settings").classList.toggle("modified", this.methodLabel !== "");
    this.dispatchEvent(new Event("change"));
  }

  #restoreForm() {
    form.reset();
    for (const [name, value] of Object.entries(this.options)) form[name].value = value;
  }
}

/** @param {string} method */
function showMethodParameters(method) {
  const labels = [...parameterFieldset.querySelectorAll("label")];
  for (const label of labels) {
    label.hidden = !label.dataset.methods?.split(" ").includes(method);
    label.control?.toggleAttribute("disabled", label.hidden);
  }
  parameterFieldset.hidden = labels.every((label) => label.hidden);
}

/** Every deployment has the default method. `detector.methods` lists the others that it has. */
async function showAvailableMethods() {
  /** @type {string[]} */
  const availableMethods = (await detectorLoader.getDetector()).methods;
  for (const { value, labels } of methodRadios) {
    labels?.[0].toggleAttribute("hidden", !availableMethods.includes(value));
  }
}

detectorLoader.onReady(showAvailableMethods);

export const settings = new Settings();
