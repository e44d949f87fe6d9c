// The source panel: a sentence's pages as text, or as scans with its lines outlined.

import { call } from "./calls.js";
import { $, element } from "./drawing.js";

let place, source;
let scanWanted = false;
let drawings = 0; // Answers can come late, and only the latest drawing may reach the page.

export async function showSource(list, { key, collection, document }) {
  if (place?.key === key) return;
  const own = (place = { list, key });
  [source, drawings] = [null, drawings + 1];
  $("source").textContent = [collection, document].filter(Boolean).join(" · ");
  $("context").replaceChildren();
  const found = await call("/source", own).catch((error) => ({ pages: [], problem: error.message }));
  if (own !== place) return;
  source = found;
  const names = new Set(source.pages.map(pageName).filter(Boolean));
  $("source").textContent += [...names].map((name) => ` · ${name}`).join("");
  await draw();
}

export function switchScan() {
  scanWanted = !scanWanted;
  if (source) draw();
}

function pageName({ page, printed_page }) {
  const scan = page === null || String(page) === printed_page ? "" : `scan ${page}`;
  return printed_page ? `p. ${printed_page}${scan && ` (${scan})`}` : scan;
}

async function draw() {
  const own = (drawings += 1);
  $("scan").hidden = !source.pages.some((page) => page.has_scan);
  $("scan").ariaPressed = String(scanWanted);
  const pages = await Promise.all(source.pages.map(async (page, number) => [
    ...(scanWanted && page.has_scan ? [await scanOf(page, number)] : page.blocks.map(blockOf)),
    element("p", page.path, "path"),
  ]));
  if (own !== drawings) return;
  const problem = source.problem ? [element("p", source.problem, "problem")] : [];
  $("context").replaceChildren(...problem, ...pages.flat());
  const box = $("context"), mark = box.querySelector("mark, .outline");
  if (!mark) return;
  mark.id = "marked";
  const { top, height } = mark.getBoundingClientRect();
  box.scrollTop += top - box.getBoundingClientRect().top - Math.max(0, box.clientHeight - height) / 2;
}

function blockOf({ role, read, pieces }) {
  const block = element("p", "", read ? "quote" : "quote skipped");
  if (!read) block.append(element("small", `${role.replaceAll("_", " ")}, not read`), " ");
  block.append(...pieces.map((piece, n) => (n % 2 ? element("mark", piece) : piece)));
  return block;
}

async function scanOf({ size, lines }, page) {
  const picture = Object.assign(new Image(), { alt: "The scan of the page" });
  try {
    picture.src = URL.createObjectURL(await call("/scan", { ...place, page }));
    await picture.decode();
  } catch (error) {
    return element("p", error.message, "problem");
  }
  URL.revokeObjectURL(picture.src);
  const figure = element("figure", "");
  const [width, height] = size ?? [picture.naturalWidth, picture.naturalHeight];
  figure.append(picture, ...lines.map((line) => {
    const [left, top, across, down] = line.map((length, n) => `${(100 * length) / (n % 2 ? height : width)}%`);
    const outline = element("div", "", "outline");
    Object.assign(outline.style, { left, top, width: across, height: down });
    return outline;
  }));
  figure.addEventListener("click", () => figure.classList.toggle("enlarged"));
  return figure;
}
