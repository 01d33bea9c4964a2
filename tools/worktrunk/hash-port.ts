export const FIRST_PORT = 10_000;
export const PORT_COUNT = 10_000;

/** worktrunk's `hash_port`, so that a branch has the same port with and without it. */
export function hashPort(branch: string): number {
  // Rust hashes a string as its bytes and then 0xFF.
  const hash = sipHash13(Buffer.concat([Buffer.from(branch), Buffer.of(0xff)]));
  return FIRST_PORT + Number(hash % BigInt(PORT_COUNT));
}

const add = (a: bigint, b: bigint): bigint => BigInt.asUintN(64, a + b);
const rotate = (word: bigint, bits: bigint): bigint => BigInt.asUintN(64, word << bits) | (word >> (64n - bits));

/** SipHash-1-3 with a key of zeros: Rust's `DefaultHasher`. */
function sipHash13(bytes: Buffer): bigint {
  let [v0, v1, v2, v3] = [0x736f6d6570736575n, 0x646f72616e646f6dn, 0x6c7967656e657261n, 0x7465646279746573n];
  const round = (): void => {
    [v0, v2] = [add(v0, v1), add(v2, v3)];
    [v1, v3] = [rotate(v1, 13n) ^ v0, rotate(v3, 16n) ^ v2];
    [v0, v2] = [add(rotate(v0, 32n), v3), add(v2, v1)];
    [v1, v3, v2] = [rotate(v1, 17n) ^ v2, rotate(v3, 21n) ^ v0, rotate(v2, 32n)];
  };

  const padded = Buffer.concat([bytes, Buffer.alloc(7 - (bytes.length % 8)), Buffer.of(bytes.length % 256)]);
  for (let at = 0; at < padded.length; at += 8) {
    const word = padded.readBigUInt64LE(at);
    v3 ^= word;
    round();
    v0 ^= word;
  }
  v2 ^= 0xffn;
  for (let count = 0; count < 3; count++) round();
  return v0 ^ v1 ^ v2 ^ v3;
}
