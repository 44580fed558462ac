/* node warming.js [CPU_SECONDS]: prints "op" for each operation. Nearly all of an op is in
 * checksum(), which V8 optimises, and the many stages give its compilers work at the start. */
'use strict';

function checksum(count) {
  let sum = 0;
  for (let i = 0; i < count; i++) sum = (sum * 31 + i) % 1000003;
  return sum;
}

function makeStage(index) {
  return new Function('n', `let s = ${index};
    for (let i = 0; i < n; i++) s = (s + Math.imul(i, ${index}) + (i % 3 ? i >> 1 : s & 7)) | 0;
    return s;`);
}

/* A caller that has inlined it would take the blame. */
const checksums = [checksum, (count) => checksum(count >> 10), Math.abs, Math.sign, Math.sqrt];
const stages = Array.from({length: 60}, (_, index) => makeStage(index));
const seconds = Number(process.argv[2] || 2);
let total = 0;
while (process.cpuUsage().user < seconds * 1e6) {
  for (const stage of stages) total += stage(1000);
  for (const each of checksums) total += each(500000);
  require('fs').writeSync(1, 'op\n');
}
console.log(`total=${total}`);
