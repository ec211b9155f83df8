// The client library's types, against the JSON Schema that the server makes from its own tables.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { checkTypes, projectWithPackage, run } from "./support/package.mjs";
import { binary } from "./support/serve.mjs";

const { definitions, ...scene } = JSON.parse((await run(binary, ["schema"])).stdout);

/** Keys of files alone, and one that the library adds by itself. */
const LEFT_OUT = ["$schema", "file", "seq"];
/** An operation takes one of these, though its schema cannot say so. */
const SUBJECTS = ["body", "joint", "soft"];

/** A value that the schema accepts: with all its keys if it is `full`, and else with as few as it may have. */
function sample(schema, full = false) {
  if (schema.$ref) return sample(definitions[schema.$ref.split("/").at(-1)]);
  const choices = schema.oneOf ?? (schema.type ? undefined : schema.anyOf);
  if (choices || schema.then) return sample(choices?.[0] ?? schema.then);
  if (schema.const || schema.enum) return schema.const ?? schema.enum.at(-1);
  const type = [schema.type].flat()[0];
  if (type === "array") return Array.from({ length: schema.minItems ?? 0 }, () => sample(schema.items));
  if (type !== "object") return { string: "", boolean: true }[type] ?? 1;
  const wanted = (key) => !LEFT_OUT.includes(key) && (full || schema.required?.includes(key));
  const entries = Object.entries(schema.properties ?? {}).filter(([key]) => wanted(key));
  return Object.fromEntries(entries.map(([key, member]) => [key, sample(member)]));
}

const variants = (name) => definitions[name].oneOf ?? [definitions[name]];
const samples = (schemas) => schemas.flatMap((schema) => [sample(schema), sample(schema, true)]);

/** The schema gives no type to a key that patches something, so that is taken from the key it patches. */
function withPatchTypes(schema) {
  const targets = { set: [...variants("joint"), definitions.body], configure: [scene] }[schema.properties.op.const];
  const patched = Object.assign({}, ...(targets ?? []).map(({ properties }) => properties));
  const typed = Object.entries(schema.properties).map(([key, own]) => [key, own.type ? own : (patched[key] ?? own)]);
  return { ...schema, properties: Object.fromEntries(typed) };
}

function operations() {
  const offered = variants("operation").filter(({ properties }) => properties.op.const !== "subscribe");
  return offered.flatMap((schema) => {
    const subject = SUBJECTS.every((key) => key === "joint" || schema.properties[key]?.type?.includes("string"));
    return samples([withPatchTypes(schema)]).map((operation) => (subject ? { ...operation, body: 1 } : operation));
  });
}

test("the types take every key that the server does, and ask for none that it does not need", async (t) => {
  const lists = {
    Scene: samples([scene]),
    BodyDefinition: samples(variants("body")),
    JointDefinition: samples(variants("joint")),
    SoftDefinition: samples(variants("soft_body")),
    Shape: samples(variants("shape")),
    Field: samples(variants("field")),
    Operation: operations(),
  };
  const checks = Object.entries(lists).flatMap(([type, values]) =>
    values.map((value) => `(${JSON.stringify(value)}) satisfies import("carom-client").${type};`),
  );
  const project = await projectWithPackage(t);
  writeFileSync(join(project, "keys.ts"), checks.join("\n"));
  await checkTypes(project, "keys.ts");
});
