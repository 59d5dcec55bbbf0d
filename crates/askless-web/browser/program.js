// Running the real program in a scratch folder, and finding a browser. The tests and the benchmark share this.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";

export { chromium } from "@playwright/test";

const ROOT = resolve(import.meta.dirname, "../../..");
const PROGRAM =
  process.env.ASKLESS ?? resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/askless");

/** The browser that `CHROMIUM` names, or one on the path. With neither, Playwright uses its own. */
export function browserPath() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const places = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)));
  return process.env.CHROMIUM ?? places.find(existsSync);
}

/** A folder in which the project is called `name`. */
export class Scratch {
  folder = mkdtempSync(join(tmpdir(), "askless-"));
  /** @type {import("node:child_process").ChildProcess | null} */
  server = null;
  link = new URL("about:blank");

  constructor(name = "project") {
    this.name = name;
  }

  /** Runs a verb on the project, and gives its output. */
  run(verb, ...words) {
    const options = { cwd: this.folder, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 30 };
    return execFileSync(PROGRAM, [verb, this.name, ...words], options);
  }

  /** Makes the project from a list of rows, each an object of cells. */
  init(rows, ...flags) {
    const line = (cells) => cells.map((cell) => `"${String(cell).replaceAll('"', '""')}"`).join(",");
    const lines = [Object.keys(rows[0]), ...rows.map(Object.values)].map(line);
    writeFileSync(join(this.folder, "pool.csv"), lines.join("\n"));
    return this.run("init", "--pool", "pool.csv", "--embed", "none", ...flags);
  }

  status() {
    return JSON.parse(this.run("status", "--json"));
  }

  /** Starts `askless label`, or `askless demo`, on a free port of loopback, and gives its link. */
  async serve(verb = "label", ...flags) {
    const words = [
      verb,
      ...(verb === "demo" ? [] : [this.name]),
      "--no-open",
      "--port",
      this.link.port || "0",
      ...flags,
    ];
    const server = spawn(PROGRAM, words, { cwd: this.folder, stdio: ["ignore", "pipe", "pipe"] });
    this.server = server;
    let said = "";
    server.stderr.on("data", (text) => {
      said += text;
    });
    for await (const line of createInterface(server.stdout)) {
      this.link = new URL(line);
      return line;
    }
    throw new Error(`askless ${verb} did not start: ${said}`);
  }

  /** Calls the API: a POST if there is a body. */
  async call(path, body) {
    const headers = {
      Authorization: `Bearer ${this.link.searchParams.get("token")}`,
      "Content-Type": "application/json",
    };
    const options = { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) };
    const response = await fetch(new URL(`api/${path}`, this.link), options);
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
    return response.json();
  }

  /** Ends the server with no warning, as a crash would. */
  async kill() {
    const { server } = this;
    this.server = null;
    if (server?.kill("SIGKILL")) await once(server, "exit");
  }

  async remove() {
    await this.kill();
    rmSync(this.folder, { recursive: true });
  }
}
