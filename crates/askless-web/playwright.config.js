import { browserPath } from "./browser/program.js";

export default {
  testDir: "browser",
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: { launchOptions: { executablePath: browserPath(), args: ["--disable-gpu", "--disable-quic"] } },
};
