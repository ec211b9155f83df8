// Hands the chosen models to the benchmark of trees and mesh files.
import { spawnSync } from "node:child_process";
import { dirname, join } from "node:path";
import { carom, options } from "./measure.mjs";

const { status } = spawnSync(join(dirname(carom), "tests/trees_bench"), options.models, { stdio: "inherit" });
process.exitCode = status ?? 1;
