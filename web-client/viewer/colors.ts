export const COLORS = ["#ff7a59", "#ffc145", "#2ec4b6", "#4d96ff", "#9b7ede", "#ff6b9d", "#7bcf6e"];
export const STONE = "#c3ccd9";
export const SLATE = "#4a586e";

/** Every browser picks the same colour for an id. The id is hashed so that a grid of bodies shows no stripes. */
export function colorOf(id: number): string {
  const mixed = Math.imul(id, 0x9e3779b1);
  return COLORS[(Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 8) % COLORS.length];
}
