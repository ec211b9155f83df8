// run_wasm.mjs PROGRAM ARGUMENT... FILE runs a WASI program, which may read the folder of that file.
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { WASI } from "node:wasi";

const args = process.argv.slice(2);
const folder = dirname(args.at(-1));
const wasi = new WASI({ version: "preview1", args, preopens: { [folder]: folder }, returnOnExit: true });
const { instance } = await WebAssembly.instantiate(readFileSync(args[0]), { wasi_snapshot_preview1: wasi.wasiImport });
process.exitCode = wasi.start(instance);
