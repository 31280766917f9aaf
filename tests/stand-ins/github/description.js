// Holds requests and replies to GitHub's published OpenAPI description of Enterprise Server.

import { readFileSync } from "node:fs";

import Ajv from "ajv";
import addFormats from "ajv-formats";

const FILE = "@octokit/openapi/generated/ghes-3.19.json";
/** GitHub's guides give these for every operation, and the description repeats them for only some. */
const GENERAL_STATUSES = [301, 307, 401, 403, 404, 429];
const API_VERSION = "2022-11-28";

const ajv = addFormats(
  new Ajv({ strict: false, allErrors: true, validateSchema: false, code: { optimize: false } }),
);
// GitHub's own format for `head_repo`, which it does not define.
ajv.addFormat("repo.nwo", true);
let description;

/** The schema with its references filled in, and OpenAPI's `nullable` in JSON Schema's words. */
function plain(schema) {
  if (Array.isArray(schema)) return schema.map(plain);
  if (typeof schema !== "object" || schema === null) return schema;
  if (schema.$ref)
    return plain(
      schema.$ref
        .split("/")
        .slice(1)
        .reduce((part, key) => part[key], description),
    );
  const kept = Object.entries(schema).filter(
    ([key]) => !["nullable", "examples", "discriminator"].includes(key),
  );
  const converted = Object.fromEntries(kept.map(([key, part]) => [key, plain(part)]));
  return schema.nullable ? { anyOf: [{ type: "null" }, converted] } : converted;
}

const operations = new Map();

function operation(name) {
  description ??= JSON.parse(readFileSync(new URL(import.meta.resolve(FILE))));
  if (!operations.has(name)) {
    const [method, path] = name.split(" ");
    const { parameters = [], requestBody, responses } = description.paths[path][method.toLowerCase()];
    const query = plain(parameters).filter((parameter) => parameter.in === "query");
    const general = {
      content: { "application/json": { schema: description.components.schemas["basic-error"] } },
    };
    const statuses = {
      ...Object.fromEntries(GENERAL_STATUSES.map((status) => [status, general])),
      ...responses,
    };
    const schemaOf = (part) => plain(part)?.content?.["application/json"].schema;
    // GitHub ignores a misspelt name, which is the very mistake to catch.
    const closed = { type: "object", additionalProperties: false };
    operations.set(name, {
      query: { ...closed, properties: Object.fromEntries(query.map(({ name, schema }) => [name, schema])) },
      body: requestBody && { ...(schemaOf(requestBody).oneOf?.[0] ?? schemaOf(requestBody)), ...closed },
      replies: Object.fromEntries(
        Object.entries(statuses).map(([status, reply]) => [status, schemaOf(reply) ?? {}]),
      ),
    });
  }
  return operations.get(name);
}

function faults(what, schema, value) {
  const validate = ajv.compile(schema);
  if (validate(value)) return [];
  return validate.errors.map(
    (error) => `${what}${error.instancePath} ${error.message} ${JSON.stringify(error.params)}`,
  );
}

/** What is wrong with one exchange of the operation `name`, such as `GET /user`. */
export function violations(name, { url, headers, body }, reply) {
  const described = operation(name);
  const typed = ([key, value]) => [
    key,
    described.query.properties[key]?.type === "integer" ? Number(value) : value,
  ];
  const found = [
    ...faults("the query", described.query, Object.fromEntries([...url.searchParams].map(typed))),
    ...(described.body ? faults("the request", described.body, JSON.parse(body)) : []),
    ...(described.replies[reply.status]
      ? faults(`the ${reply.status} reply`, described.replies[reply.status], reply.value)
      : [`${reply.status} is not one of its replies`]),
  ];
  if (!headers["user-agent"]) found.push("the request has no User-Agent");
  if (headers.authorization && headers["x-github-api-version"] !== API_VERSION)
    found.push("the request names no known API version");
  return found.map((fault) => `${name}: ${fault}`);
}
