// Runs tasks.py in Pyodide, with DIRECTORY as its working directory: node run.js DIRECTORY TASK
import { readFile } from "node:fs/promises";
import { loadPyodide } from "pyodide";

// Node would print the line that threw, and all of Pyodide is one line.
process.on("uncaughtException", (error) => {
  console.error(error.message);
  process.exit(1);
});

const [directory, task] = process.argv.slice(2);
const pyodide = await loadPyodide({ stdLibURL: `${directory}/stdlib.zip` });
pyodide.mountNodeFS("/job", directory);
pyodide.FS.chdir("/job");
pyodide.runPython(await readFile(new URL("tasks.py", import.meta.url), "utf8"));
pyodide.runPython(`${task}()`);
