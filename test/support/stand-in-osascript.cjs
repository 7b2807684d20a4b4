// Stands in for `osascript -l JavaScript -e SCRIPT ARG...`. The script itself runs, against the few parts of
// Foundation that it uses and a sysctl that answers from /proc in the layout of Apple's kernel.
const fs = require("node:fs");
const vm = require("node:vm");

const ARG_MAX = 1024 * 1024;
const [, , , script, ...args] = process.argv.slice(2);

function int(value) {
  const bytes = Buffer.alloc(4);
  bytes.writeInt32LE(value);
  return bytes;
}

function procargs(pid) {
  const argv = fs.readFileSync(`/proc/${pid}/cmdline`);
  const count = argv.filter((byte) => byte === 0).length;
  if (count === 0) throw new Error("It has no arguments.");
  const path = Buffer.from(`${fs.readlinkSync(`/proc/${pid}/exe`)}\0\0\0`);
  return Buffer.concat([int(count), path, argv, fs.readFileSync(`/proc/${pid}/environ`)]);
}

function sysctl(name, length, into, size) {
  const words = Array.from({ length }, (_, index) => name.readInt32LE(4 * index));
  const room = Number(size.readBigUInt64LE());
  try {
    const answer = { "1,8": () => int(ARG_MAX), [`1,49,${words[2]}`]: () => procargs(words[2]) }[words]();
    if (answer.length > room || room > Math.min(ARG_MAX, into.length)) return -1;
    size.writeBigUInt64LE(BigInt(answer.copy(into)));
    return 0;
  } catch {
    return -1;
  }
}

const data = (bytes) => ({
  mutableBytes: bytes,
  subdataWithRange: ({ location, length }) => data(bytes.subarray(location, location + length)),
});
const $ = {
  NSData: { alloc: { initWithBase64EncodedStringOptions: (text) => data(Buffer.from(text, "base64")) } },
  NSMutableData: { dataWithData: (other) => other, dataWithLength: (length) => data(Buffer.alloc(length)) },
  NSString: {
    alloc: {
      initWithDataEncoding: ({ mutableBytes }, encoding) => ({
        js: mutableBytes.toString(encoding === 5 ? "latin1" : "utf8"),
      }),
    },
  },
  NSProcessInfo: { processInfo: { processIdentifier: process.pid } },
};
const ObjC = {
  import() {},
  bindFunction: (name) => Object.assign($, { [name]: { sysctl }[name] }),
  unwrap: ({ js }) => js,
};

console.log(vm.runInNewContext(`${script}\nrun(args)`, { $, ObjC, args }));
