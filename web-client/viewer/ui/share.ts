// The link to a world: to copy, and as a QR code for the phones in a room.
import { encode } from "uqr";
import { linkTo } from "../address.ts";
import { button, element, fill, showDialog } from "./dom.ts";

const LOCAL_HOST = /^(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])$/;
const LOCAL_ADVICE =
  "This link works only on this computer. For others, start the server with --host 0.0.0.0 and open it by this computer's address on the network.";

function createCode(link: string): HTMLElement {
  const { data, size } = encode(link, { border: 4 });
  const canvas = element("canvas", { className: "code", width: size, height: size, role: "img", ariaLabel: "QR code" });
  const pixels = data.flat().flatMap((dark) => (dark ? [0, 0, 0, 255] : [255, 255, 255, 255]));
  canvas.getContext("2d")?.putImageData(new ImageData(Uint8ClampedArray.from(pixels), size), 0, 0);
  return canvas;
}

export function showShare(world: string): void {
  const link = linkTo(world);
  const input = element("input", { value: link, readOnly: true, ariaLabel: "Link", autofocus: true });
  const copy = button(
    "Copy",
    () =>
      navigator.clipboard.writeText(link).then(
        () => fill(copy, "Copied"),
        () => input.select(),
      ),
    "primary",
  );
  showDialog(
    "Share this world",
    "narrow",
    LOCAL_HOST.test(location.hostname) ? element("p", "", LOCAL_ADVICE) : createCode(link),
    // A page that is not on HTTPS or loopback has no clipboard.
    element("div", "row", input, isSecureContext && copy),
  );
  input.select();
}
