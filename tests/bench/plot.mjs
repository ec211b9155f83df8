// A grouped bar chart, as SVG.

const COLOURS = ["#e4572e", "#4c78a8", "#72b7b2", "#9d9d9d", "#b279a2"];
const [WIDTH, LEFT, RIGHT, TOP, BAR, GAP] = [760, 90, 130, 62, 14, 12];

const escapeText = (words) => words.replace(/[&<>]/g, (letter) => `&#${letter.charCodeAt(0)};`);
const text = (x, y, words, more = "") => `<text x="${x}" y="${y}" ${more}>${escapeText(words)}</text>`;
const bar = (x, y, length, series) =>
  `<rect x="${x}" y="${y}" width="${length}" height="${BAR - 2}" fill="${COLOURS[series % COLOURS.length]}"/>`;

/** `groups` is a list of { name, bars: [{ series, value, label }] }. Each group has its own scale, from zero. */
export function barChart(title, seriesNames, groups) {
  const parts = [text(12, 22, title, 'font-size="15" font-weight="bold"')];
  for (const [series, name] of seriesNames.entries()) {
    parts.push(bar(LEFT + 110 * series, 36, BAR, series), text(LEFT + 110 * series + 20, 46, name));
  }
  let y = TOP;
  for (const { name, bars } of groups) {
    const longest = Math.max(...bars.map(({ value }) => value));
    parts.push(text(LEFT - 8, y + (bars.length * BAR) / 2 + 3, name, 'text-anchor="end"'));
    for (const { series, value, label } of bars) {
      const length = Math.ceil(((WIDTH - LEFT - RIGHT) * value) / longest);
      parts.push(bar(LEFT, y, length, series), text(LEFT + length + 5, y + 10, label));
      y += BAR;
    }
    y += GAP;
  }
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${y}" font-family="sans-serif" font-size="12">
<title>${escapeText(title)}</title>
<rect width="100%" height="100%" fill="white"/>
${parts.join("\n")}
</svg>
`;
}
