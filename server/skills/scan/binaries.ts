import { isUtf8 } from "node:buffer";

const PROGRAM = "It is a compiled program, which cannot be read.";
const ARCHIVE = "It is an archive, and what it holds was not scanned.";

/** First bytes, in hex: ELF, Mach-O, Java, WebAssembly, Dalvik, Lua, static libraries. */
const PROGRAM_START = /^(?:7f454c46|feedfac[ef]|c[ef]faedfe|cafebab[ef]|0061736d|6465780a30|1b4c7561|213c617263683e)/;
/** Windows programs, Python's bytecode and pickles. Text can start like these. */
const WEAK_PROGRAM_START = /^(?:4d5a|..0[a-e]0d0a0[0-3]000000|800[2-5])/;
/** gzip, bzip2, xz, zstd, 7z, RAR, cabinet, LZ4, RPM, xar. */
const ARCHIVE_START =
  /^(?:1f8b|425a683.3141|fd377a585a|28b52ffd|377abcaf|526172211a|4d53434600|04224d18|edabeedb|78617221)/;
const PROGRAM_NAME = /\.(?:exe|dll|so|dylib|node|py[cod]|class|wasm|msi|scpt|jsc)$/i;
const ARCHIVE_NAME = /\.(?:zip|jar|whl|tar|t?gz|bz2|xz|zst|7z|rar|br|dmg|iso)$/i;

const OFFICE_PART =
  /(?:^mimetype|\/|printerSettings\d{1,3}\.bin|\.(?:xml|rels|rdf|vml|png|jpe?g|gif|svg|[ew]mf|tiff?|wdp|odttf|fntdata|[ot]tf|xlsx|mp[34]|xhtml|css|opf|ncx))$/i;
const ZIP_ENTRY = Buffer.from("PK\x01\x02", "latin1");
const MAX_OFFICE_PARTS = 5000;

export const isProgram = (bytes: Buffer) => PROGRAM_START.test(bytes.toString("hex", 0, 8));

/** Why the file is beyond a scan of its text, if it is. Its content decides, and its name can only add to that. */
export function whyUnreadable(path: string, bytes: Buffer): string | undefined {
  const start = bytes.toString("hex", 0, 8);
  const isBinary = bytes.includes(0) || !isUtf8(bytes);
  if (isProgram(bytes) || (isBinary && (WEAK_PROGRAM_START.test(start) || PROGRAM_NAME.test(path)))) return PROGRAM;
  if (!isBinary) return undefined;
  // A zip is read from its end, so it also works behind a picture.
  const endsAsZip = bytes.subarray(-66_000).includes("PK\x05\x06\0\0\0\0", 0, "latin1");
  if (start.startsWith("504b0304") || endsAsZip) return isOfficeFile(bytes) ? undefined : ARCHIVE;
  const isTar = bytes.toString("latin1", 257, 262) === "ustar";
  return isTar || ARCHIVE_START.test(start) || ARCHIVE_NAME.test(path) ? ARCHIVE : undefined;
}

/** A zip with the manifest of an office file, and with neither macros nor anything else that runs. */
function isOfficeFile(bytes: Buffer) {
  if (!bytes.includes("[Content_Types].xml") && !bytes.includes("mimetypeapplication/")) return false;
  let parts = 0;
  for (let at = bytes.indexOf(ZIP_ENTRY); at >= 0 && at + 46 < bytes.length; at = bytes.indexOf(ZIP_ENTRY, at + 4)) {
    const name = bytes.toString("latin1", at + 46, at + 46 + Math.min(bytes.readUInt16LE(at + 28), 300));
    if (++parts > MAX_OFFICE_PARTS || !OFFICE_PART.test(name)) return false;
  }
  return true;
}
