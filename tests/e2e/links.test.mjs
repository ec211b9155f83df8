import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { root } from "./support/serve.mjs";

const manual = readdirSync(join(root, "docs")).filter((name) => name.endsWith(".md"));
const prose = (path) => readFileSync(path, "utf8").replace(/^```[\s\S]*?^```/gm, "");
const linksOf = (path) => prose(path).match(/(?<=\]\()(?!https?:)[^)\s]+(?=\))/g) ?? [];
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");

function leadsSomewhere(page, link) {
  const [file, anchor] = link.split("#");
  const target = file ? join(dirname(page), file) : page;
  return (
    existsSync(target) &&
    (!anchor ||
      prose(target)
        .match(/(?<=^#+ ).*/gm)
        .map(anchorOf)
        .includes(anchor))
  );
}

test("every link between the pages leads to a file and a heading", () => {
  const pages = ["README.md", "examples/README.md", ...manual.map((name) => `docs/${name}`)];
  const broken = (page) => linksOf(join(root, page)).filter((link) => !leadsSomewhere(join(root, page), link));
  assert.deepEqual(
    pages.flatMap((page) => broken(page).map((link) => `${page}: ${link}`)),
    [],
  );
});

test("the README lists every page of the manual", () => {
  const listed = linksOf(join(root, "README.md"));
  assert.deepEqual(
    manual.filter((name) => !listed.includes(`docs/${name}`)),
    [],
  );
});
