import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "./serve.mjs";

/** Makes a self-signed certificate for 127.0.0.1. `flags` serves with it, and `ca` trusts it. */
export function makeCertificate(t, type = "ec") {
  const folder = temporaryFolder(t);
  const [certificate, key] = [join(folder, "cert.pem"), join(folder, "key.pem")];
  const newKey = type === "ec" ? "ec -pkeyopt ec_paramgen_curve:P-256" : type;
  const request = `req -x509 -newkey ${newKey} -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1`.split(" ");
  execFileSync("openssl", [...request, "-out", certificate, "-keyout", key], { stdio: "ignore" });
  return { certificate, key, ca: readFileSync(certificate), flags: ["--cert", certificate, "--key", key] };
}
