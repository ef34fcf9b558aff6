// The API and MCP, as other people's clients and checkers see them. It needs Node 22 and schemathesis on PATH.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { Served } from "./served.mjs";

const CONFORMANCE = fileURLToPath(new URL("../../node_modules/.bin/conformance", import.meta.url));
/** The others need capabilities that the server does not declare, or tools and prompts of the suite's own naming. */
const SCENARIOS = [
  "server-initialize",
  "ping",
  "tools-list",
  "prompts-list",
  "server-sse-multiple-streams",
  "dns-rebinding-protection",
];

const served = await new Served().fill().start();
after(() => served.end());

function run(program, words) {
  const running = promisify(execFile)(program, words, { cwd: served.folder, env: served.env, maxBuffer: Infinity });
  return running.then(
    (it) => it.stdout,
    (it) => assert.fail(`${it.message}\n${it.stdout}`),
  );
}

test("the official client lists and calls tools and prompts", async () => {
  const client = new Client({ name: "test", version: "0" });
  await client.connect(new StreamableHTTPClientTransport(new URL(`${served.url}/mcp?toolsets=graph`)));
  assert.deepEqual(Object.keys(client.getServerCapabilities()).sort(), ["prompts", "tools"]);
  assert.ok((await client.listTools()).tools.some((it) => it.name === "callers"));
  const called = await client.callTool({ name: "callers", arguments: { target: "tax_rate" } });
  assert.deepEqual(called.content, [{ type: "text", text: served.run("callers", "tax_rate") }]);
  assert.equal((await client.callTool({ name: "callers", arguments: {} })).isError, true);
  const prompt = await client.getPrompt({ name: "refactor", arguments: { goal: "rename tax_rate" } });
  assert.match(prompt.messages[0].content.text, /rename tax_rate/);
  await client.close();
});

for (const scenario of SCENARIOS) {
  test(`conformance: ${scenario}`, async () => {
    const url = `${served.url}/mcp?toolsets=graph,health,security,notes,ask`;
    assert.match(
      await run(process.execPath, [CONFORMANCE, "server", "--url", url, "--scenario", scenario]),
      /, 0 failed/,
    );
  });
}

test("schemathesis finds no server error, and no answer outside the document", async () => {
  const checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance";
  served.write("../schemathesis.toml", '[parameters]\nrepo = "project"\n');
  const examples = process.env.CALLWEAVE_TEST_EXAMPLES ?? "10";
  const words = [
    "run",
    `${served.url}/api/v1/openapi.json`,
    "--checks",
    checks,
    "--max-examples",
    examples,
    "--seed",
    "13",
  ];
  const output = await run("schemathesis", [...words, "--phases", "examples,coverage,fuzzing"]);
  assert.match(output, /\d+ generated, \d+ passed/);
});
