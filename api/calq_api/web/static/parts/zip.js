// A browser cannot upload a folder. As a zip, the server reads it just as it would on disk.

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, byte) => {
  for (let bit = 0; bit < 8; bit++) byte = byte & 1 ? 0xedb88320 ^ (byte >>> 1) : byte >>> 1;
  return byte;
});
const [MOST_FILES, MOST_BYTES] = [0xffff, 0xffffffff];
const [VERSION, UTF8_NAMES, STORED, FIRST_DAY] = [20, 0x800, 0, 0x21];

// Files are { name, file }. Those with a `path` from a folder become one zip for each folder.
export async function withFoldersZipped(files) {
  const groups = Map.groupBy(files, ({ path }) => path?.slice(0, path.indexOf("/") + 1));
  const packed = [];
  for (const [folder, members] of groups) {
    if (!folder) packed.push(...members);
    else packed.push({ name: `${folder.slice(0, -1)}.zip`, file: await zipped(folder, members) });
  }
  return packed;
}

// The records of PKWARE's APPNOTE.TXT, section 4.3, with no compression.
async function zipped(folder, members) {
  const [entries, directory] = [[], []];
  let offset = 0;
  for (const { path: fullPath, file } of members) {
    const path = new TextEncoder().encode(fullPath.slice(folder.length));
    const about = [
      ...shorts(VERSION, UTF8_NAMES, STORED, 0, FIRST_DAY),
      ...longs(crc32(new Uint8Array(await file.arrayBuffer())), file.size, file.size),
      ...shorts(path.length, 0),
    ];
    const header = Uint8Array.from([...longs(0x04034b50), ...about, ...path]);
    const place = [...shorts(0, 0, 0), ...longs(0, offset)];
    entries.push(header, file);
    directory.push(
      Uint8Array.from([...longs(0x02014b50), ...shorts(VERSION), ...about, ...place, ...path]),
    );
    offset += header.length + file.size;
    if (members.length > MOST_FILES || offset > MOST_BYTES) {
      throw new Error(`${folder} holds more than one upload may. Give it in parts.`);
    }
  }
  const counts = shorts(0, 0, members.length, members.length);
  const end = [
    ...longs(0x06054b50),
    ...counts,
    ...longs(new Blob(directory).size, offset),
    ...shorts(0),
  ];
  return new Blob([...entries, ...directory, Uint8Array.from(end)]);
}

const shorts = (...values) => values.flatMap((value) => [value & 0xff, (value >>> 8) & 0xff]);
const longs = (...values) => values.flatMap((value) => shorts(value, value >>> 16));

const crc32 = (bytes) =>
  ~bytes.reduce((crc, byte) => CRC_TABLE[(crc ^ byte) & 0xff] ^ (crc >>> 8), ~0);
