// Games in and out of the page: opening, dropping, pasting and saving.

import { button, byId, html, put } from "../dom.js";
import { counted, playersIn } from "../logic/words.js";

const HEAD_BYTES = 20_000; // All that a list of moves may have.

export function handleFiles(session, mostBytes, showError) {
  const dialog = byId("opener");
  const close = () => {
    dialog.close();
    byId("stage").focus({ preventScroll: true });
  };
  const load = async (source) => {
    const isLoaded = await session.load(source);
    if (isLoaded) close();
    return isLoaded;
  };
  const open = async (file) => {
    if (file.size <= mostBytes) return load(await sourceOf(file));
    return showError(new Error(`${file.name} is past the limit of ${mostBytes / 2 ** 20} MB.`));
  };
  byId("open").onclick = () => {
    put(byId("earlier"), earlierGames(session, close));
    put(byId("fault"));
    dialog.showModal();
  };
  byId("close").onclick = () => dialog.close();
  byId("choose").onclick = () => byId("file").click();
  byId("file").onchange = async ({ target }) => {
    await open(target.files[0]);
    target.value = "";
  };
  byId("paste").onsubmit = async (event) => {
    event.preventDefault();
    if (await load({ text: byId("text").value })) byId("text").value = "";
  };
  addEventListener("paste", ({ target, clipboardData: data }) => {
    if (target.closest?.("input, textarea")) return;
    if (data.files.length) open(data.files[0]);
    else if (data.getData("text").trim()) load({ text: data.getData("text") });
  });
  // Left to the browser, a dropped file would replace the page.
  const hasFile = ({ dataTransfer }) => dataTransfer.types.includes("Files");
  for (const name of ["dragover", "dragleave", "drop"]) {
    addEventListener(name, (event) => {
      if (!hasFile(event)) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", name === "dragover");
      if (name === "drop") open(event.dataTransfer.files[0]);
    });
  }
}

/** The service decodes it, since a record may name its own charset. */
async function sourceOf(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const head = new TextDecoder().decode(bytes.subarray(0, HEAD_BYTES));
  const content = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return { file: content, name: file.name, head };
}

function earlierGames(session, close) {
  const games = session.earlierGames;
  const entry = ({ id, title, league, length }) =>
    button(id, async () => (await session.restore(id)) && close(), [
      html("b", {}, title),
      html("small", {}, `${league} · ${counted(length, "move")}`),
    ]);
  return games.length > 0 && [html("h3", {}, "Earlier games of this tab"), games.map(entry)];
}

export async function save(session, suffix) {
  const name = playersIn(session.record.tags).join(" - ").slice(0, 80) || "game";
  const text = await session.save();
  if (text === null) return;
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  html("a", { href, download: `${name}.${suffix}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}
