// The page. What a user or a model wrote only ever goes in as text, and never as HTML.

const MESSAGE_CHARACTERS = 4000; // as in settings.py
const FORGOTTEN = "[forgotten]"; // as in redacting.py
const PAGE = 100;
const OFFLINE = "The connection to the service was lost.";

// `tab` is what a reload keeps. A turn is a message with no whole reply yet, at most one a thread.
let tab = JSON.parse(sessionStorage.getItem("assistant")) ?? {}; // token, user, thread, draft, turns
let visit = new AbortController(); // ends a user's requests, so that none lands on the next user
let messages = null; // of the open thread, once they have come
let pages = 1; // of memories
let poll, fade; // timers

const $ = (id) => document.getElementById(id);
const save = () => sessionStorage.setItem("assistant", JSON.stringify(tab));
const openTurn = () => tab.turns.find((turn) => turn.thread === tab.thread);
const threadPath = (name) => `/threads/${encodeURIComponent(name)}`;
const scrollToEnd = () => ($("transcript").scrollTop = 0); // it scrolls from the bottom
const newName = () => new Date().toISOString();

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children); // a string becomes a text node
  return node;
}

function when(time, more) {
  const date = new Date(time);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const parts = { year, month: "short", day: "numeric", hour: "numeric", minute: "2-digit" };
  return date.toLocaleString([], { ...parts, ...more });
}

function notify(text) {
  $("notice").textContent = text;
  clearTimeout(fade);
  fade = setTimeout(() => $("notice").replaceChildren(), 5000);
}

function report(error) {
  if (error.name !== "AbortError") notify(error.status ? error.message : OFFLINE);
}

// Talking to the service

async function request(method, path, body) {
  const { signal } = visit;
  const headers = { Authorization: `Bearer ${tab.token}`, "Content-Type": "application/json" };
  const options = { method, headers, signal, body: JSON.stringify(body), cache: "no-store" };
  const response = await fetch(path, options);
  if (response.ok) return response;
  const { status } = response;
  if (status === 401) signOut("That sign-in has expired, or is not for this server.");
  const { detail } = await response.json().catch(() => ({}));
  signal.throwIfAborted();
  throw Object.assign(new Error(detail ?? `The service answered with error ${status}.`), { status });
}

const get = async (path) => (await request("GET", path)).json();

/** A response's server-sent events. EventSource can send neither a POST nor a token. */
async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const blocks = (rest + chunk.value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) {
      const [, name, data] = block.match(/event: (\w+)\ndata: (.*)/s) ?? [];
      if (name) yield { name, ...JSON.parse(data) };
    }
  }
}

/** Makes a function that loads and then draws. If two calls overlap, only the later one draws. */
function loader(load, draw) {
  let calls = 0;
  return async () => {
    const call = ++calls;
    try {
      const result = await load();
      if (call === calls) draw(result);
    } catch (error) {
      report(error);
    }
  };
}

// Signing in

/** Only for display: it is the service that checks the signature. */
function userIn(token) {
  try {
    const claims = token.match(/^[\w-]+\.([\w-]+)\.[\w-]*$/)[1];
    const binary = atob(claims.replaceAll("-", "+").replaceAll("_", "/"));
    return JSON.parse(new TextDecoder().decode(Uint8Array.from(binary, (c) => c.charCodeAt(0)))).sub;
  } catch {
    return null;
  }
}

function signIn(link) {
  const token = link.split("#token=").at(-1).trim();
  const user = userIn(token);
  if (!user) return signOut("That is not a whole sign-in link or token.");
  if (user !== tab.user) tab = { user, thread: newName(), draft: "", turns: [] };
  tab.token = token;
  for (const turn of tab.turns) turn.error ??= "The reply was interrupted.";
  reset();
  $("user").textContent = $("user").title = user;
  setDraft(tab.draft);
  openThread(tab.thread);
  loadMemories();
  loadModel();
}

/** Keeps what was typed, for if the same user signs in again. */
function signOut(why = "") {
  delete tab.token;
  reset();
  $("why").textContent = why;
  $("link").focus();
}

function reset() {
  visit.abort();
  visit = new AbortController();
  clearTimeout(poll);
  pages = 1;
  save();
  const filled = "#user, #messages, #thread-list, #memory-list, .count, #saving, #notice, #spoken";
  for (const node of document.querySelectorAll(filled)) node.replaceChildren();
  $("link").value = $("draft").value = "";
  $("confirm").close();
  $("app").hidden = $("account").hidden = !tab.token;
  $("signed-out").hidden = Boolean(tab.token);
}

function arrive() {
  const link = location.hash.startsWith("#token=") ? location.hash : tab.token;
  history.replaceState(null, "", location.pathname);
  if (link) signIn(link);
  else signOut();
}

const loadModel = loader(
  () => get("/health"),
  ({ model }) => ($("model").textContent = model),
);

// Threads

function show(view) {
  $("app").dataset.view = view;
  for (const button of $("views").children) {
    button.setAttribute("aria-current", button.value === view);
  }
}

function openThread(name) {
  tab.thread = name;
  messages = null;
  save();
  show("chat");
  drawMessages();
  scrollToEnd();
  loadMessages();
  loadThreads();
  // On a touch screen, the keyboard would cover the thread.
  $(matchMedia("(pointer: coarse)").matches ? "transcript" : "draft").focus();
}

const loadThreads = loader(
  () => get("/threads"),
  ({ threads }) => {
    const names = new Set([...threads, ...tab.turns.map((turn) => turn.thread)]);
    $("thread-list").replaceChildren(...[...names].sort().reverse().map(threadItem));
  },
);

function threadItem(name) {
  const isTime = new Date(name).toJSON() === name;
  const title = isTime ? when(name, { second: "2-digit" }) : name;
  const button = element("button", { dir: "auto", onclick: () => openThread(name) }, title);
  button.setAttribute("aria-current", name === tab.thread);
  return element("li", {}, button);
}

// Chat

const loadMessages = loader(
  () => get(threadPath(tab.thread)),
  (thread) => {
    messages = thread.messages;
    // The service may have the open turn too: unanswered, answered unseen, or since forgotten.
    const turn = openTurn();
    const [said, reply] = turn ? messages.slice(turn.position) : [];
    if (said && (said.text === turn.text || said.text.includes(FORGOTTEN))) {
      if (turn.error && (reply?.role === "assistant" || said.text !== turn.text)) drop(turn);
      else messages.length = turn.position;
    }
    drawMessages();
  },
);

function bubble({ role, text }) {
  const parts = text.split(FORGOTTEN).flatMap((part, index) => {
    return index ? [element("span", { className: "forgotten" }, FORGOTTEN), part] : [part];
  });
  const speaker = element("span", { className: "unseen" }, role === "user" ? "You:" : "Assistant:");
  const body = element("p", { className: "text", dir: "auto" }, ...parts);
  return element("li", { className: role }, speaker, body);
}

function drawMessages() {
  const turn = openTurn();
  const bubbles = (messages ?? []).map(bubble);
  if (turn) bubbles.push(bubble({ role: "user", text: turn.text }));
  if (turn && !turn.error) {
    bubbles.push(bubble({ role: "assistant", text: turn.reply }));
    bubbles.at(-1).classList.add("streaming");
  }
  $("messages").replaceChildren(...bubbles);
  $("welcome").hidden = !messages || bubbles.length > 0;
  $("failure").hidden = !turn?.error;
  $("failure-text").textContent = turn?.error ?? "";
  $("send").disabled = Boolean(turn && !turn.error);
}

function setDraft(text) {
  const box = $("draft");
  if (box.value !== text) box.value = text;
  tab.draft = text;
  save();
  box.style.height = "auto";
  if (box.scrollHeight) box.style.height = `${box.scrollHeight}px`;
  const length = [...text].length; // as Python counts
  const isNearLimit = length > 0.9 * MESSAGE_CHARACTERS;
  $("length").textContent = isNearLimit ? `${length} / ${MESSAGE_CHARACTERS}` : "";
  $("length").classList.toggle("problem", length > MESSAGE_CHARACTERS);
  $("refusal").textContent = "";
}

async function submit(event) {
  event.preventDefault();
  const { thread, draft } = tab;
  if (!messages) await loadMessages();
  const text = draft.trim();
  if (!text || !messages || $("send").disabled) return;
  if (thread !== tab.thread || draft !== tab.draft) return; // changed during that wait
  if ([...text].length > MESSAGE_CHARACTERS) {
    $("refusal").textContent = `A message can have ${MESSAGE_CHARACTERS} characters at most.`;
    return;
  }
  const failed = openTurn();
  if (failed) {
    messages.push({ role: "user", text: failed.text }); // it stays in view, unanswered
    drop(failed);
  }
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-"); // randomUUID needs HTTPS
  tab.turns.push({ id, thread, text, position: messages.length });
  setDraft("");
  send(openTurn());
}

/** A retry sends the same turn. The service knows its id, and does not answer it twice. */
async function send(turn) {
  const { signal } = visit;
  const isOpen = () => turn.thread === tab.thread;
  Object.assign(turn, { reply: "", error: null });
  save();
  drawMessages();
  scrollToEnd();
  $("draft").focus();
  let ending = { text: OFFLINE };
  try {
    const body = { text: turn.text, id: turn.id };
    const response = await request("POST", `${threadPath(turn.thread)}/messages`, body);
    loadThreads();
    for await (const event of events(response)) {
      signal.throwIfAborted();
      if (event.name === "token") {
        turn.reply += event.text;
        if (isOpen()) document.querySelector(".streaming .text").append(event.text);
      } else ending = event;
    }
  } catch (error) {
    if (error.status) ending = { text: error.message, isRefusal: [413, 422].includes(error.status) };
  }
  if (signal.aborted) return;

  if (ending.name === "done") {
    drop(turn);
    if (isOpen()) {
      messages?.push({ role: "user", text: turn.text }, { role: "assistant", text: turn.reply });
      $("spoken").textContent = turn.reply;
      loadMessages(); // the service has the last word, as something may have been forgotten since
    }
    loadMemories();
  } else if (ending.isRefusal && isOpen()) {
    edit(turn);
    $("refusal").textContent = `That was not sent. ${ending.text}`;
  } else {
    turn.error = ending.text;
    save();
  }
  if (isOpen()) drawMessages();
}

function drop(turn) {
  tab.turns = tab.turns.filter((other) => other !== turn);
  save();
}

function edit(turn) {
  drop(turn);
  setDraft([turn.text, tab.draft].filter(Boolean).join("\n"));
  drawMessages();
  $("draft").focus();
}

// Memories

const loadMemories = loader(async () => {
  pollIn(10_000); // in case this fails
  const found = { memories: [], pending: 0, hasMore: true };
  for (let page = 0; page < pages && found.hasMore; page++) {
    const { memories, pending } = await get(`/memories?limit=${PAGE + 1}&offset=${page * PAGE}`);
    found.memories.push(...memories.slice(0, PAGE));
    found.pending += pending;
    found.hasMore = memories.length > PAGE;
  }
  return found;
}, drawMemories);

function drawMemories({ memories, pending, hasMore }) {
  // A memory never changes, so its card can stay, and keep the focus if it has it.
  const list = $("memory-list");
  const ids = new Set(memories.map(({ id }) => `memory-${id}`));
  for (const card of [...list.children]) if (!ids.has(card.id)) card.remove();
  memories.forEach((memory, index) => {
    if (!$(`memory-${memory.id}`)) list.insertBefore(card(memory), list.children[index] ?? null);
  });
  for (const count of document.querySelectorAll(".count")) {
    count.textContent = hasMore ? `${memories.length}+` : memories.length || "";
  }
  $("more").hidden = !hasMore;
  const status = pending ? "Saving…" : "";
  if ($("saving").textContent !== status) $("saving").textContent = status;
  if (pending) pollIn(500);
  else clearTimeout(poll);
}

function pollIn(milliseconds) {
  clearTimeout(poll);
  poll = setTimeout(loadMemories, milliseconds);
}

function card({ id, text, said_at, pinned, replaced }) {
  const item = $("memory").content.firstElementChild.cloneNode(true);
  const part = (selector) => item.querySelector(selector);
  item.id = `memory-${id}`;
  part(".text").textContent = text;
  part(".pinned").hidden = !pinned;
  Object.assign(part("time"), { dateTime: said_at, textContent: when(said_at) });
  for (const old of replaced) {
    part(".replaced").prepend(element("li", {}, "Replaced: ", element("bdi", {}, old)));
  }
  part("button").setAttribute("aria-label", `Forget: ${text}`);
  part("button").onclick = () => working(part("button"), () => forget(id));
  return item;
}

/** These wait for any reply that is being written, so the button shows that it is busy. */
async function working(button, action) {
  button.disabled = true;
  await action().catch(report);
  button.disabled = false;
  if (document.activeElement === document.body) {
    (button.isConnected ? button : $("memories-title")).focus();
  }
}

async function forget(id) {
  try {
    await request("DELETE", `/memories/${encodeURIComponent(id)}`);
    notify("Forgotten, here and in every thread.");
  } catch (error) {
    if (error.status !== 404) throw error;
    notify("That memory was already replaced or forgotten.");
  }
  $("spoken").replaceChildren();
  await Promise.all([loadMemories(), loadMessages()]);
}

async function download() {
  const json = JSON.stringify(await get("/export"), null, 2);
  const href = URL.createObjectURL(new Blob([json], { type: "application/json" }));
  element("a", { href, download: "support-assistant.json" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function erase() {
  await request("DELETE", "/me");
  tab = { token: tab.token };
  signIn(tab.token);
  notify("Everything was erased.");
}

// Controls

$("sign-in").onsubmit = (event) => {
  event.preventDefault();
  signIn($("link").value);
};
$("sign-out").onclick = () => {
  tab = {};
  signOut();
};
for (const button of $("views").children) button.onclick = () => show(button.value);
for (const button of $("suggestions").children) {
  button.onclick = () => {
    setDraft([tab.draft, button.textContent].filter(Boolean).join(" "));
    $("draft").focus();
  };
}
$("new-thread").onclick = () => openThread(newName());
$("composer").onsubmit = submit;
$("draft").oninput = () => setDraft($("draft").value);
$("draft").onkeydown = (event) => {
  const isComposing = event.isComposing || event.keyCode === 229; // Safari gives only the second
  if (event.key === "Enter" && !event.shiftKey && !isComposing) submit(event);
};
$("retry").onclick = () => send(openTurn());
$("edit").onclick = () => edit(openTurn());
$("more").onclick = () => {
  pages++;
  loadMemories();
};
$("export").onclick = () => working($("export"), download);
$("erase").onclick = () => $("confirm").showModal();
$("really-erase").onclick = () => working($("erase"), erase);
addEventListener("focus", () => tab.token && loadMemories()); // another tab may have changed them
addEventListener("hashchange", arrive);
arrive();
