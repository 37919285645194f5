// Graft's child process for TensorFlow.js. It speaks the protocol of graft_runner.py, with tensors as graft_consumers.py
// has them. Its one argument is a private folder, which it deletes when standard input closes.
"use strict";
const fs = require("fs");
const path = require("path");
const readline = require("readline");

// The user's packages lie in the working folder or on NODE_PATH, and not beside this file.
const requireOwn = require("module").createRequire(path.join(process.cwd(), "graft.js"));
// Whatever a library prints must not mix with the answers.
console.log = console.info = console.error;

const arrayTypes = {
  float32: Float32Array,
  float64: Float64Array,
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int64: BigInt64Array,
  bool: Uint8Array,
};
let tf, converter, loaded;

function unpacked({ dtype, shape, path: file, strings }) {
  if (dtype === "string") {
    return tf.tensor(strings.map((text) => new Uint8Array(Buffer.from(text, "base64"))), shape, "string");
  }
  if (!arrayTypes[dtype]) throw new Error(`it takes no input of ${dtype}`);
  const numbers = new arrayTypes[dtype](new Uint8Array(fs.readFileSync(file)).buffer);
  const own = dtype === "bool" ? "bool" : dtype.startsWith("float") ? "float32" : "int32";
  return tf.tensor(arrayTypes[own].from(numbers, Number), shape, own);
}

async function packed(tensor, file) {
  const { dtype, shape } = tensor;
  if (dtype === "string") {
    return { dtype, shape, strings: (await tensor.bytes()).map((bytes) => Buffer.from(bytes).toString("base64")) };
  }
  const numbers = await tensor.data();
  fs.writeFileSync(file, (arrayTypes[dtype] || Float32Array).from(numbers));
  return { dtype, shape };
}

function load(file) {
  const json = JSON.parse(fs.readFileSync(file, "utf8").replace(/^\uFEFF/, ""));
  const shards = json.weightsManifest.flatMap((group) => group.paths);
  const weights = Buffer.concat(shards.map((shard) => fs.readFileSync(path.join(path.dirname(file), shard))));
  return { file, model: converter.loadGraphModelSync([json, new Uint8Array(weights).buffer]) };
}

const methods = {
  start() {
    try {
      tf = requireOwn("@tensorflow/tfjs-core");
      converter = requireOwn("@tensorflow/tfjs-converter");
      requireOwn("@tensorflow/tfjs-backend-cpu");
    } catch (error) {
      return { error: error.message.split("\n")[0], missing: true };
    }
    tf.enableProdMode();
    return { version: tf.version_core };
  },

  async consume({ path: file, restart, feeds, fetches, repeats, prefix }) {
    if (restart || loaded?.file !== file) {
      loaded?.model.dispose();
      loaded = undefined;
      loaded = load(file);
    }
    const inputs = Object.fromEntries(Object.entries(feeds).map(([name, tensor]) => [name, unpacked(tensor)]));
    const call = async () => [await loaded.model.executeAsync(inputs, fetches.map((names) => names[0]))].flat();
    const outputs = await call();
    const results = await Promise.all(outputs.map((tensor, index) => packed(tensor, prefix + index)));
    const times = [];
    while (times.length < repeats) {
      const start = performance.now();
      outputs.push(...(await call()));
      times.push(performance.now() - start);
    }
    // A result may be one of the model's own constants.
    const own = new Set(Object.values(loaded.model.weights).flat());
    tf.dispose([...Object.values(inputs), ...outputs].filter((tensor) => !own.has(tensor)));
    return { results, milliseconds: times.sort((a, b) => a - b)[times.length >> 1] ?? null };
  },
};

(async () => {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    let answer;
    try {
      answer = await methods[request.do](request);
    } catch (error) {
      answer = { error: String(error.message ?? error) };
    }
    process.stdout.write(JSON.stringify(answer) + "\n");
  }
  fs.rmSync(process.argv[2], { recursive: true, force: true });
})();
