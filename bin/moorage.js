#!/usr/bin/env node
const { existsSync } = require("node:fs");

const built = `${__dirname}/../out/main/cli.cjs`;
if (existsSync(built)) require(built);
else {
  console.error('moorage: it has not been built yet. Run "npm run build" in its folder.');
  process.exitCode = 1;
}
