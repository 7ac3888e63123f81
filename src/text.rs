//! Bytes to text, for every file that people may have edited.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::Read;

/// A file with a byte order mark as UTF-8 without it, and any other as it is.
pub fn unmarked(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// A line in whichever encoding it is in. Pasting mixes encodings within one file.
pub fn decode(line: &[u8]) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(line, true);
    detector.guess(None, Utf8Detection::Allow).decode_without_bom_handling(line).0.into_owned()
}

/// What is left of a name for comparing it, since letter case, spaces and punctuation in a name are free.
pub fn key(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_ascii_lowercase()
}
