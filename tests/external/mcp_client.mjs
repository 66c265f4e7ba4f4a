// usage: node mcp_client.mjs PACKAGE MODE PROFQ CALLS
// Prints the tools that an official client finds, and its results for CALLS, as JSON.
const [name, mode, command, calls] = process.argv.slice(2);
const isOld = name === "sdk";
const root = `@modelcontextprotocol/${name}`;
const { Client } = await import(isOld ? `${root}/client/index.js` : root);
const { StdioClientTransport } = await import(isOld ? `${root}/client/stdio.js` : `${root}/stdio`);

const negotiation = { mode: /^\d/.test(mode) ? { pin: mode } : mode };
const client = new Client(
  { name: "profq-tests", version: "1" },
  isOld ? {} : { versionNegotiation: negotiation },
);
await client.connect(new StdioClientTransport({ command, args: ["mcp"] }));
const { tools } = await client.listTools();
const results = [];
for (const call of JSON.parse(calls)) {
  results.push(await client.callTool(call));
}
const version = isOld ? null : client.getNegotiatedProtocolVersion();
await client.close();
console.log(JSON.stringify({ version, tools: tools.map((tool) => tool.name), results }));
