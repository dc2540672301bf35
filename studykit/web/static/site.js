// Every form works without this script. It posts them in place, keeps what is typed, and tries again when offline.
"use strict";
const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const main = () => one("main");
const box = () => one(".answer :is(input[type=text], textarea)");
const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));
const root = document.documentElement;
const TYPING_PAUSE = 450;
let posting = false, pages = 0, drafts = 0;

if (localStorage.theme) root.dataset.theme = localStorage.theme;
one(".theme").hidden = false;
one(".theme").onclick = () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = localStorage.theme = dark ? "light" : "dark";
};

// A form counts only in the turn that drew it, so sending it again can do nothing twice.
async function request(live, body) {
  for (let tries = 1; ; tries++) {
    try {
      const response = await fetch(location.href, { method: body ? "POST" : "GET", body, headers: { live } });
      if (![429, 502, 503, 504].includes(response.status)) {
        const page = new DOMParser().parseFromString(await response.text(), "text/html");
        one(".offline").textContent = response.ok ? "" : one("[data-refusal]", page)?.textContent ?? "Something went wrong. Reload the page.";
        if (response.redirected) location.assign(response.url);
        return response.ok && !response.redirected ? page : null;
      }
    } catch {}
    if (live === "draft") return null;
    one(".offline").textContent = "The server cannot be reached. Your answer is kept, and will be sent when it is back.";
    await pause(Math.min(tries, 5));
  }
}

function fields(form, command) {
  const body = new URLSearchParams(new FormData(form));
  body.set("do", command);
  return body;
}

function show(page) {
  const old = main(), fresh = one("main", page), focused = document.activeElement;
  const samePage = old.dataset.page === fresh.dataset.page, count = samePage ? all("article .block", old).length : 0;
  for (const details of all("details[id]", old)) one(`#${details.id}`, fresh)?.toggleAttribute("open", details.open);
  const typing = focused.id && focused.matches("input") && one(`#${focused.id}`, fresh);
  if (typing) typing.value = focused.value;
  old.replaceWith(fresh);
  document.title = page.title;
  if (!samePage) scrollTo(0, 0);
  settle(typing, samePage && all("article .block").length > count);
  const news = [...all(".notice, [data-news]"), ...all("article .block").slice(count)];
  one(".spoken[role=status]").textContent = news.map((each) => each.innerText).join(" ");
}

function fit() {
  for (const each of all(".display-math")) each.style.fontSize = "";
  // A formula cannot be broken, so a wide one is made smaller before it has to scroll.
  for (const wide of all(".display-math")) {
    if (wide.scrollWidth > wide.clientWidth) wide.style.fontSize = `${Math.max(0.62, (0.97 * wide.clientWidth) / wide.scrollWidth)}em`;
  }
  for (const wide of all(".body, .display-math, pre, .reading")) if (wide.scrollWidth > wide.clientWidth) wide.tabIndex = 0;
}

function settle(typing, grown) {
  const mine = ++pages;
  fit();
  if (!main().matches("[data-live]")) return;
  for (const keys of all(".keys")) keys.hidden = false;
  if (matchMedia("(min-width: 70rem)").matches) for (const details of all("[data-wide-open]")) details.open = true;
  if (box() && !box().value && (box().value = sessionStorage[box().id] ?? "")) sendDraft();
  const target = one(".aside") || typing || box() || one(".answer input:not([type=hidden])") || one(".default") || one("main:not(.with-tools) #calculation") || main();
  // On a phone the keyboard would cover a question that has yet to be read.
  if (typing || grown || target !== box() || !matchMedia("(pointer: coarse)").matches) target.focus({ preventScroll: true });
  if (target.matches("[data-select]")) target.select();
  if (grown) {
    target.scrollIntoView({ block: "nearest" });
    one("[data-latest]")?.scrollIntoView({ block: "nearest" });
  }
  one(".objection")?.scrollIntoView({ block: "nearest" });
  one(".aside")?.scrollIntoView({ block: "nearest" });
  if (main().matches("[data-waiting]")) request("wait").then((page) => page && mine === pages && !posting && show(page));
}

document.addEventListener("submit", async (event) => {
  if (!main().matches("[data-live]")) return;
  event.preventDefault();
  if (posting) return;
  posting = true;
  const form = event.target, command = (event.submitter ?? one("button[name=do]", form)).value, asked = box();
  if (one(".clock") && command !== "answer") await sendDraft();
  const page = await request("post", fields(form, command));
  posting = false;
  if (!page) return;
  const taken = !one(".objection, .notice.news", page);
  for (const line of taken ? all("input[type=text], textarea", form) : []) {
    line.value = one(`#${line.id || "none"}`, page)?.value ?? "";
    if (line === asked) sessionStorage.removeItem(asked.id);
  }
  show(page);
});

async function sendDraft() {
  const line = box(), mine = ++drafts;
  const page = line && (await request("draft", fields(line.form, "draft")));
  if (page && mine === drafts && line === box() && !posting && one("#reading", page)) one("#reading").replaceWith(one("#reading", page));
}

// A class shares one server, so a draft waits for a pause in the typing, and for the reply to the one before.
let drafting, drafted = Promise.resolve();
document.addEventListener("input", (event) => {
  if (event.target !== box()) return;
  sessionStorage[box().id] = box().value;
  clearTimeout(drafting);
  const mine = (drafting = setTimeout(() => (drafted = drafted.then(() => mine !== drafting || posting || sendDraft())), TYPING_PAUSE));
});

// A math key must not take the focus, or the phone's keyboard would close.
document.addEventListener("mousedown", (event) => event.target.closest(".keys button") && event.preventDefault());
document.addEventListener("click", (event) => {
  const key = event.target.closest(".keys button");
  if (!key) return;
  box().setRangeText(key.value, box().selectionStart, box().selectionEnd, "end");
  box().dispatchEvent(new Event("input", { bubbles: true }));
  box().focus();
});
// Safari lays the keyboard over the page, where other browsers shrink it.
visualViewport.onresize = visualViewport.onscroll = () =>
  root.style.setProperty("--keyboard", `${Math.max(0, innerHeight - visualViewport.height - visualViewport.offsetTop)}px`);

document.addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter") event.preventDefault();
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.key.length === 1 && event.target.matches("input[type=text], textarea")) return;
  if (event.key === "Enter" && event.target.matches("[type=checkbox]")) {
    event.preventDefault();
    return event.target.form.requestSubmit(one(".primary", event.target.form));
  }
  const chosen = all("[data-key]").find((each) => each.dataset.key === event.key) ?? all(".option input").find((each) => each.value === event.key && !each.dataset.key);
  if (chosen) event.preventDefault();
  if (!chosen?.matches("summary")) chosen?.focus();
  chosen?.click();
  if (chosen?.matches("summary")) (chosen.parentElement.open ? chosen : main()).scrollIntoView();
});

// The server keeps the time. This only counts down between its reports.
let ticks = 0;
setInterval(async () => {
  const clock = one(".clock"), [, minutes, seconds, rest] = clock?.textContent.match(/^(\d+):(\d\d)(.*)/) ?? [];
  if (!minutes) return;
  const left = Math.max(0, minutes * 60 + +seconds - 1), mine = pages;
  clock.textContent = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}${rest}`;
  if (posting || (++ticks % 10 && left)) return;
  const page = await request("post", fields(one(".bar form"), "refresh"));
  if (page && mine === pages && !posting) one(".clock", page) ? clock.replaceWith(one(".clock", page)) : show(page);
}, 1000);

settle();
document.fonts.ready.then(() => fit());
