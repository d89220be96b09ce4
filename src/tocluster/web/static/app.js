// What htmx does not do: switching journeys, placing errors, dropping, presets and copying.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const journeyOf = (element) => element.closest(".journey");

function showJourney() {
  const name = location.hash === "#plan" ? "plan" : "analyse";
  for (const journey of all(".journey")) journey.hidden = journey.dataset.journey !== name;
  for (const link of all("header nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  if (name === "plan" && !document.querySelector("#picture img")) htmx.trigger("#picture", "shown");
}

function cancelJobs(root) {
  for (const button of all("[data-cancel]", root)) navigator.sendBeacon(button.dataset.cancel);
}

function clearErrors(journey) {
  for (const error of all("[data-field] > .error", journey)) error.remove();
  for (const input of all("[aria-invalid]", journey)) input.ariaInvalid = null;
}

// An error names its option, and moves to that field if the journey shows one.
function placeError(error, journey) {
  const field = all("[data-field]", journey).find((one) => one.dataset.field === error.dataset.for);
  const live = error.closest("#picture");
  delete error.dataset.for;
  if (!field || getComputedStyle(field).display === "none") {
    if (!live) error.scrollIntoView({ block: "nearest" });
    return;
  }
  field.querySelector(":scope > .error")?.remove();
  field.append(error);
  field.closest("details")?.setAttribute("open", "");
  const input = field.querySelector("input, select");
  input.ariaInvalid = "true";
  if (!live) input.focus();
}

function complain(text, target, option = "") {
  const error = Object.assign(document.createElement("p"), { className: "error", textContent: text });
  error.role = "alert";
  error.dataset.for = option;
  target.replaceChildren(error);
  placeError(error, journeyOf(target));
}

function addCopyButton(block) {
  const button = Object.assign(document.createElement("button"), { className: "copy", textContent: "Copy" });
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(block.textContent.trim());
    button.textContent = "Copied";
  });
  block.dataset.copy = "";
  block.after(button);
}

addEventListener("hashchange", showJourney);
addEventListener("pagehide", () => cancelJobs(document));
addEventListener("load", showJourney);

document.addEventListener("htmx:beforeRequest", (event) => {
  const { elt, target } = event.detail;
  if (event.detail.requestConfig.verb !== "post") return;
  const journey = journeyOf(elt);
  const results = journey.querySelector(".results");
  const file = elt.querySelector("input[type=file]");
  clearErrors(journey);
  if (file && !file.files.length) return event.preventDefault();
  journey.classList.toggle("editing", elt.id === "picture");
  if (elt.id === "picture") return;
  cancelJobs(results);
  results.replaceChildren();
  if (file && file.files[0].size > Number(file.dataset.most)) {
    event.preventDefault();
    document.querySelector("#preview").replaceChildren();
    complain(file.dataset.tooLarge, target, "file");
  }
  if (file) file.value = ""; // so that choosing the same file again is a change
});

// The last picture stays while the form holds an error.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target.id !== "picture" || detail.xhr.status !== 422) return;
  detail.target.querySelector(".error")?.remove();
  detail.swapOverride = "afterbegin";
});

document.addEventListener("htmx:afterSettle", (event) => {
  if (event.target.matches(".results") && event.target.querySelector(".status")) {
    event.target.scrollIntoView({ block: "start" });
    event.target.querySelector("[data-cancel]").focus({ preventScroll: true });
  }
  // The Cancel button had the focus, and is gone: hand it to the answer, for keys and screen readers.
  if (event.target.matches("[data-done]") && document.activeElement === document.body) {
    event.target.parentElement.querySelector("article, [role=status]")?.focus({ preventScroll: true });
  }
  for (const error of all(".error[data-for]")) placeError(error, journeyOf(error));
  all(".results :is(blockquote, pre):not([data-copy])").forEach(addCopyButton);
});

for (const name of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(name, ({ detail }) => {
    const text = detail.xhr.responseText || "tocluster does not answer. Is it still running in its terminal?";
    complain(text, detail.target.closest(".status") ?? detail.target);
  });
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.cancel) {
    cancelJobs(target.parentElement);
    target.textContent = "Cancelling";
  }
  if (target.dataset.tick) {
    for (const box of all(".ticks :enabled", target.form)) box.checked = target.dataset.tick === "all" && box.defaultChecked;
    target.dispatchEvent(new Event("input", { bubbles: true }));
  }
  if (target.dataset.preset) {
    target.form.reset();
    for (const [name, value] of Object.entries(JSON.parse(target.dataset.preset))) {
      target.form.elements[name].value = value;
    }
    htmx.trigger("#picture", "shown");
  }
});

document.addEventListener("input", ({ target }) => {
  if (target.closest("form[data-job]")) journeyOf(target).classList.add("editing");
});

// A file may be dropped anywhere: outside the box, the browser would leave the page to show it.
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  location.hash = "#analyse";
  const input = document.querySelector("#file");
  const first = new DataTransfer();
  first.items.add(event.dataTransfer.files[0]);
  input.files = first.files;
  input.dispatchEvent(new Event("change", { bubbles: true }));
});
