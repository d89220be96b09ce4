// The form's entries are the address, and the server draws the page for any address. So this only
// keeps the two in step, sends files, and follows a job.
"use strict";

const PAUSE_IN_TYPING = 400, RETRY = 1000; // milliseconds
const form = document.querySelector("#form");
const all = (selector) => [...document.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const sleep = (time) => new Promise((resolve) => setTimeout(resolve, time));
let edits = 0; // what the server drew for an earlier count is out of date
let following = false;

// A blank entry is left out, unless its field starts with a value. A menu for many columns waits
// for its button, since arrow keys pass through every one of its choices.
function address({ waiting = false } = {}) {
  const query = new URLSearchParams();
  for (const { name, value, type, checked, dataset } of form.elements) {
    const unticked = ["checkbox", "radio"].includes(type) && !checked;
    if (!name || unticked || ("wait" in dataset && !waiting)) continue;
    if (value || "keep" in dataset) query.set(name, value);
  }
  return `${form.dataset.journey}?${query}`;
}

// A draft is overwritten, but a result keeps its place in the history, with its own settings.
function remember({ draft = true, step = !history.state?.draft } = {}) {
  history[step ? "pushState" : "replaceState"]({ draft }, "", address());
  sessionStorage.setItem(form.dataset.journey, address());
}

function setEntries(entries, how = { step: true }) {
  for (const [name, value] of Object.entries(entries)) {
    if (!form.elements[name]) one("#carried").append(Object.assign(document.createElement("input"), { type: "hidden", name }));
    form.elements[name].value = value;
  }
  remember(how);
  return redraw();
}

function say(trouble) {
  Object.assign(one("#trouble"), { textContent: trouble, hidden: !trouble });
}

// Tries until the server answers, so that a loss of connection ends nothing.
async function ask(url, options) {
  for (;;) {
    try {
      const response = await fetch(url, options);
      const text = await response.text();
      say(response.ok || response.status === 422 ? "" : text);
      return response.ok ? text : null;
    } catch {
      say("tocluster does not answer. Is it still running in its terminal? Trying again.");
      await sleep(RETRY);
    }
  }
}

async function redraw(url = address(), pause = 0) {
  const count = ++edits;
  form.ariaBusy = "true";
  await sleep(pause);
  const page = count === edits && (await ask(url));
  if (count !== edits) return;
  form.ariaBusy = null;
  if (!page) return;
  const drawn = new DOMParser().parseFromString(page, "text/html").querySelector("#form");
  const folds = all("details"); // stay as the user left them
  Idiomorph.morph(form, drawn, {
    callbacks: {
      beforeAttributeUpdated: (name, node) => name !== "open" || !folds.includes(node),
      beforeNodeMorphed: (old, fresh) => !(old.matches?.("article, [data-wait]") && old.id === fresh.id),
    },
  });
  settle();
}

function settle() {
  remember({ draft: Boolean(history.state?.draft), step: false });
  one("#error")?.closest("details")?.setAttribute("open", "");
  all("article :is(blockquote, pre):not(:has(+ .copy))").forEach(addCopyButton);
  if ("run" in form.dataset) run({ step: false });
  if (!following) follow();
}

function showError() {
  (one("[aria-invalid]") ?? one("#error"))?.focus();
  one("#error")?.scrollIntoView({ block: "nearest" });
}

async function run(how = {}) {
  const byButton = document.activeElement === one("#go");
  edits++;
  form.ariaBusy = "true";
  const result = await ask(address(), { method: "POST" });
  const isNew = result && result !== form.elements.result?.value;
  await (isNew ? setEntries({ result }, { draft: false, ...how }) : redraw());
  if (one("#error")) return showError();
  one(".columns")?.removeAttribute("open");
  one("#outcome").scrollIntoView();
  if (byButton) one("#outcome").focus({ preventScroll: true });
}

async function follow() {
  if (!one("#running")) return;
  following = true;
  for (let card; (card = one("#running")); ) {
    const { address, stage } = card.dataset;
    const news = JSON.parse(await ask(`${address}/progress?since=${stage}`));
    if (news && news.stage !== stage) {
      await Promise.all([redraw(), sleep(100)]);
    } else if (news) {
      card.querySelector("label span").textContent = news.label;
      card.querySelector("label small").textContent = news.notice;
      if (news.share === null) card.querySelector("progress").removeAttribute("value");
      else card.querySelector("progress").value = news.share;
    } else {
      await sleep(RETRY);
    }
  }
  following = false;
  one("#announcement").textContent = one("#cancelled, #outcome:not(:has(#stale)) .headline")?.textContent ?? "";
  if (document.activeElement === document.body) one("#outcome").focus({ preventScroll: true });
  if (document.activeElement === one("#outcome")) showError();
}

async function upload(input, file) {
  if (file.size > Number(input.dataset.most)) return say(input.dataset.tooLarge);
  const body = await file.arrayBuffer().catch(() => say(`${file.name} cannot be opened. Is it a folder?`));
  input.value = ""; // so that choosing the same file again, mended, is a change
  if (!body) return;
  form.ariaBusy = "true";
  const key = await ask("uploads", { method: "POST", body, headers: { "File-Name": encodeURIComponent(file.name) } });
  const cleared = file.name === input.dataset.name ? {} : JSON.parse(input.dataset.clears);
  await (key ? setEntries({ ...cleared, [input.dataset.entry]: key, result: "" }) : redraw());
}

function addCopyButton(block) {
  const button = Object.assign(document.createElement("button"), { type: "button", className: "copy", textContent: "Copy" });
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(block.textContent.trim());
    button.textContent = "Copied";
  });
  block.after(button);
}

form.addEventListener("input", ({ target }) => {
  if (target.type === "file") return target.files.length && upload(target, target.files[0]);
  if ("wait" in target.dataset) return;
  remember();
  redraw(address(), ["text", "search", "textarea"].includes(target.type) ? PAUSE_IN_TYPING : 0);
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (document.activeElement.type !== "search") run();
});

form.addEventListener("click", async ({ target }) => {
  if (target.dataset.set) setEntries(JSON.parse(target.dataset.set));
  if ("apply" in target.dataset) redraw(address({ waiting: true }));
  if (target.id === "cancel") {
    target.textContent = "Cancelling";
    ask(`${one("#running").dataset.address}/cancel`, { method: "POST" });
  }
  if (target.dataset.reuse) {
    const model = await ask(target.dataset.reuse, { method: "POST" });
    if (model) location.assign(`apply?model=${model}`);
  }
});

// A file may be dropped anywhere: outside a box, the browser would leave the page to show it.
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  const [file] = event.dataTransfer.files;
  if (!file) return;
  event.preventDefault();
  const input = (file.name.endsWith(".json") && one("#upload-model")) || one("#upload-file");
  if (input) upload(input, file);
  else say("To plan from a file, first set “The groups differ by” to “What my pilot data show”.");
});

addEventListener("popstate", () => redraw(location.href));
for (const link of all("header nav a:not([aria-current])")) link.href = sessionStorage.getItem(link.dataset.journey) ?? link.href;
settle();
// A file may have been chosen while this script was still on its way.
for (const input of all("input[type=file]")) if (input.files.length && !input.dataset.name) upload(input, input.files[0]);
