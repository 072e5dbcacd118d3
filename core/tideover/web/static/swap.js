// Every link and form works without this. With it, those marked data-swap replace the page's
// content in place, and a form marked data-live replaces #results as it is filled in.
"use strict";

const TYPING_PAUSE_MS = 120;
const notice = document.getElementById("notice");
let reading = new AbortController();
let typing;
let posting = false;

// Keep the token, and a notice that has been shown, out of the address bar.
function setAddress(address) {
  const url = new URL(address, location.href);
  for (const name of ["token", "done", "count", "undo"]) url.searchParams.delete(name);
  history.replaceState(null, "", url);
}

function say(text, className) {
  const line = Object.assign(document.createElement("div"), { className, textContent: text });
  notice.replaceChildren(line);
}

async function load(url, { body, part = "main" } = {}) {
  clearTimeout(typing);
  reading.abort();
  reading = new AbortController();
  let response, page;
  try {
    response = await fetch(url, body ? { method: "POST", body } : { signal: reading.signal });
    page = new DOMParser().parseFromString(await response.text(), "text/html");
  } catch (error) {
    if (error.name !== "AbortError") say("Tideover does not answer. Is it still running?", "notice bad");
    return;
  }
  const fault = page.getElementById("error");
  if (fault || !page.getElementById(part)) {
    // The form stays as it is, so that nothing typed is lost.
    if (!fault && response.redirected) location.assign(response.url);
    else say(fault?.textContent ?? `The server answered ${response.status}.`, "notice bad");
    return;
  }
  if (body && !response.redirected) scrollTo(0, 0);
  else if (new URL(response.url).pathname !== location.pathname) return location.assign(response.url);
  else setAddress(response.url);
  replace(part, page);
}

function replace(part, page) {
  const rows = () => [...document.querySelectorAll("[data-row]")];
  const row = document.activeElement.closest("[data-row]");
  const place = rows().indexOf(row);
  document.getElementById(part).replaceChildren(...page.getElementById(part).childNodes);
  if (part === "main") {
    notice.replaceChildren(...page.getElementById("notice").childNodes);
    const sameRow = row && (document.getElementById(row.id) ?? rows()[place] ?? rows().at(-1));
    const next = document.querySelector("main [autofocus]") ?? sameRow ?? document.getElementById("main");
    next.focus({ preventScroll: next.id === "main" });
    next.setSelectionRange?.(next.value.length, next.value.length);
  } else {
    say(document.querySelector("[data-summary], #results .empty h2")?.textContent ?? "", "unseen");
  }
}

function refresh(form) {
  const fields = [...new FormData(form)].filter(([, value]) => value !== "");
  load(`${form.action}?${new URLSearchParams(fields)}`, { part: "results" });
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!form.matches("[data-live], [data-swap]")) return;
  event.preventDefault();
  if (form.matches("[data-live]")) return refresh(form);
  if (posting) return;
  posting = true;
  const body = new URLSearchParams(new FormData(form, submitter));
  await load(submitter?.getAttribute("formaction") ?? form.action, { body }).finally(() => (posting = false));
});

document.addEventListener("click", (event) => {
  if (event.target.closest(".notice")) {
    if (!event.target.closest("form")) notice.replaceChildren();
  }
  const link = event.target.closest("a[data-swap]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  load(link.href);
});

document.addEventListener("input", ({ target }) => {
  const { form } = target;
  if (form?.matches("[data-live]")) {
    if (target.type === "range") form.querySelector("output").value = Number(target.value).toLocaleString("en");
    clearTimeout(typing);
    typing = setTimeout(refresh, TYPING_PAUSE_MS, form);
  } else if (form?.id === "act") {
    const boxes = [...document.querySelectorAll("[form=act][type=checkbox]")];
    if (target.id === "all") for (const box of boxes) box.checked = target.checked;
    const count = boxes.filter((box) => box.checked).length;
    document.getElementById("selected").textContent = `${count} selected`;
    document.getElementById("all").checked = count === boxes.length;
  }
});

setAddress(location.href);
