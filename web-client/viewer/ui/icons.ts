// Line icons, as paths on a 24 × 24 grid.

const circle = (x: number, y: number, radius: number) =>
  `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;

const PATHS = {
  worlds: "M4 4h6.5v6.5h-6.5zM13.5 4h6.5v6.5h-6.5zM4 13.5h6.5v6.5h-6.5zM13.5 13.5h6.5v6.5h-6.5z",
  menu: "M4 7h16M4 12h16M4 17h16",
  close: "M6 6l12 12M18 6L6 18",
  share: `${circle(6, 12, 2.5)}${circle(17, 6, 2.5)}${circle(17, 18, 2.5)}M8.3 10.8l6.4-3.6M8.3 13.2l6.4 3.6`,
  upload: "M12 15V4M8 8l4-4 4 4M5 14v5h14v-5",
  play: "M8 5l11 7-11 7z",
  pause: "M8.5 5v14M15.5 5v14",
  step: "M6 6l9 6-9 6zM18 6v12",
  look: `${circle(12, 12, 3)}M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5`,
  remove: "M5 7h14M9.5 7V4.5h5V7M7 7l1 12.5h8L17 7",
  reset: "M5 4v5h5M5.4 9a7.5 7.5 0 1 1-.6 5.5",
  undo: "M9 5L4 10l5 5M4 10h10.5a5 5 0 0 1 0 10H11",
  translate:
    "M12 3v18M3 12h18M9.5 5.5L12 3l2.5 2.5M9.5 18.5L12 21l2.5-2.5M5.5 9.5L3 12l2.5 2.5M18.5 9.5L21 12l-2.5 2.5",
  rotate: `${circle(12, 12, 8.5)}M3.5 12a8.5 3.5 0 0 0 17 0`,
  join: `${circle(5.5, 18.5, 2)}${circle(18.5, 5.5, 2)}M7 17l1.5-1.5-1-3.5 5.5 2.5-2-5.5 5 1 .5-2.5.5-.5`,
  grab: "M6 3l13 8.5-6 1.5-2.5 6z",
  shoot: `${circle(12, 12, 6.5)}M12 2.5v5M12 16.5v5M2.5 12h5M16.5 12h5`,
  walk: `${circle(13, 4.5, 1.6)}M12.5 8l-1.5 6 3.5 2.5.5 4.5M11 14l-3 7M7.5 12l1.5-3 3.5-1 2 3.5 3 1`,
  drive: `${circle(7.5, 16, 2)}${circle(16.5, 16, 2)}M5.5 16H3v-4l3-1 2.5-4h6l3 4 3.5 1v4h-2.5M9.5 16h5M6 11h11.5`,
  box: "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
  ball: `${circle(12, 12, 8.5)}M7.5 11A4.5 4.5 0 0 1 11 7.5`,
  capsule: "M5.3 12.3l7-7a4.5 4.5 0 0 1 6.4 6.4l-7 7a4.5 4.5 0 0 1-6.4-6.4z",
  cylinder: "M5.5 6.5a6.5 3 0 1 0 13 0a6.5 3 0 1 0-13 0v11a6.5 3 0 0 0 13 0v-11",
  rock: "M9 4l8 1.5 4 8-5 6.5-10-1.5-3-8zM9 4l1.5 7.5L21 13.5M10.5 11.5L6 18.5",
  jack: "M12 3v18M4.2 7.5l15.6 9M19.8 7.5l-15.6 9",
  ring: circle(12, 12, 8.5) + circle(12, 12, 4),
  brittle: "M4 6h16v12H4zM13 6l-3 4.5 4 2.5-2.5 5",
  rope: "M4 19c9 2 13-3 8-6.5S9 3.5 20 5",
  cloth: "M4 6c5-4 11 4 16 0v12c-5 4-11-4-16 0zM12 6v12",
  jelly: "M3 19h18M5 19c1.5-4-.5-6 1.5-10s9-4 11 0 0 6 1.5 10M10 10.5V15",
  hair: `${circle(12, 12, 4)}M12 8q-1-3 2-5M16 12q3-1 5 2M12 16q1 3-2 5M8 12q-3 1-5-2M15 9q1-3 5-2M15 15q3 1 2 5M9 15q-1 3-5 2M9 9q-3-1-2-5`,
};

export type Icon = keyof typeof PATHS;

const SVG = "http://www.w3.org/2000/svg";

export function createIcon(icon: Icon): SVGElement {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[icon]);
  return svg;
}
