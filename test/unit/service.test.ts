import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { describeService } from "../../src/core/supervisor/service.ts";
import { test } from "../support/fixture.ts";

test("a service is neither throttled nor stopped by another process's lack of memory", ({ box }) => {
  expect(describeService(box.env, "darwin").text).toContain(
    "<key>ProcessType</key><string>Interactive</string>",
  );
  expect(describeService(box.env, "linux").text).toMatch(/^\[Service\][^[]*^OOMPolicy=continue$/m);
});

test("a service names Homebrew's Node by the link that outlasts an upgrade, if there is one", ({ box }) => {
  const { execPath } = process;
  onTestFinished(() => {
    process.execPath = execPath;
  });
  process.execPath = box.write("brew/Cellar/node@22/22.1.0_1/bin/node", "");
  expect(describeService(box.env, "darwin").text).toContain(`<string>${process.execPath}</string>`);

  mkdirSync(join(box.root, "brew/opt"));
  symlinkSync("../Cellar/node@22/22.1.0_1", join(box.root, "brew/opt/node@22"));
  expect(describeService(box.env, "darwin").text).toContain(
    `<string>${box.root}/brew/opt/node@22/bin/node</string>`,
  );
});
